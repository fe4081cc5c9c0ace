//! The text of a `[SPRITE]` file.

use std::ops::RangeInclusive;

use crate::{Axis, Error, Place, Result, Zoom};

/// What one line asks for.
#[derive(Default)]
pub struct Line<'a> {
    pub bitmap: &'a str,
    pub ticks: Option<u32>,
    pub zoom: Option<(Zoom, Zoom)>,
    pub degrees: Option<i32>,
    pub mirror: Option<Axis>,
    pub sound: Option<&'a str>,
    pub volume: Option<u8>,
}

/// The lines that are neither blank nor comments, each with its place.
pub fn lines(text: &str) -> impl Iterator<Item = (Place, &str)> {
    let lines = text.trim_start_matches('\u{FEFF}').lines().flat_map(|line| line.split('\r'));
    (1..).map(Place::Line).zip(lines.map(uncommented)).filter(|(_, line)| !line.is_empty())
}

/// A `#` starts a comment only at the start of a word, since a file name may hold one.
fn uncommented(line: &str) -> &str {
    let starts_word = |&at: &usize| at == 0 || line[..at].ends_with(char::is_whitespace);
    let comment = line.match_indices('#').map(|(at, _)| at).find(starts_word);
    line[..comment.unwrap_or(line.len())].trim()
}

/// Whether a line is the header of a sprite file of any version.
pub fn is_header(line: &str) -> bool {
    line.get(..7).is_some_and(|start| start.eq_ignore_ascii_case("[SPRITE"))
}

pub fn later_version() -> Error {
    Error::unsupported(
        "this looks like a sprite file of VgaGames 3 or 4, with `KEY: value` blocks; only those of VgaGames 2 are read",
    )
}

impl<'a> Line<'a> {
    /// The word before each `=` is a key, and what stands between keys is a value. So file names
    /// may hold spaces, and so may the arguments.
    pub fn parse(text: &'a str) -> Result<Self> {
        let first_word = text.split_whitespace().next().unwrap_or_default();
        if first_word.ends_with(':') || (text.starts_with('[') && text.ends_with(']')) {
            return Err(if text.eq_ignore_ascii_case("[SPRITE]") {
                Error::malformed("a second [SPRITE] header")
            } else {
                later_version()
            });
        }
        let mut line = Self::default();
        let mut key = None;
        let mut pieces = text.split('=').map(str::trim).peekable();
        while let Some(piece) = pieces.next() {
            let (value, next_key) = match pieces.peek() {
                Some(_) => piece.rsplit_once(char::is_whitespace).unwrap_or(("", piece)),
                None => (piece, ""),
            };
            let value = unquoted(value);
            match key.replace(unquoted(next_key)) {
                None if value.is_empty() => {
                    return Err(Error::malformed("a line must start with the name of a bitmap"));
                }
                None => line.bitmap = value,
                Some(key) => line
                    .set(key, value)
                    .map_err(|cause| Error::malformed(format!("`{key}={value}`: {cause}")))?,
            }
        }
        Ok(line)
    }

    fn set(&mut self, key: &str, value: &'a str) -> Result<()> {
        let number = |range: RangeInclusive<i32>, expected: &str| {
            let number = value.parse().ok().filter(|number| range.contains(number));
            number.ok_or_else(|| Error::malformed(format!("expected {expected}")))
        };
        let repeated = match key.to_ascii_uppercase().as_str() {
            "LOOP" => {
                let ticks = number(1..=i32::MAX, "a whole number of ticks, at least 1")?;
                self.ticks.replace(ticks as u32).is_some()
            }
            "ZOOM" => {
                let (x, y) = value
                    .split_once(',')
                    .ok_or_else(|| Error::malformed("expected two factors, as in ZOOM=2,0.5"))?;
                self.zoom.replace((x.trim().parse()?, y.trim().parse()?)).is_some()
            }
            "ROTATE" => {
                let degrees = number(i32::MIN..=i32::MAX, "a whole number of degrees")?;
                self.degrees.replace(degrees).is_some()
            }
            "MIRROR" => {
                let axis = number(1..=2, "1 (swap left and right) or 2 (swap top and bottom)")?;
                self.mirror
                    .replace(if axis == 1 { Axis::Vertical } else { Axis::Horizontal })
                    .is_some()
            }
            "SOUND" if value.is_empty() => return Err(Error::malformed("expected a file name")),
            "SOUND" => self.sound.replace(value).is_some(),
            "SNDVOL" => {
                let volume = number(0..=200, "a volume from 0 to 200")?;
                self.volume.replace(volume as u8).is_some()
            }
            _ => {
                let known = "the arguments are LOOP, ZOOM, ROTATE, MIRROR, SOUND and SNDVOL";
                return Err(Error::malformed(known));
            }
        };
        if repeated {
            return Err(Error::malformed("this argument is given twice"));
        }
        Ok(())
    }
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches('"')
}
