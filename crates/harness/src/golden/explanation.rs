//! Saying how a picture differs from the one that was expected, and who has made it so.

use crate::machine::culprit::Suspect;
use std::fmt::Write;
use std::path::Path;

use blitbob_art::{Format, Picture, Rgb};

use super::difference::{self, Difference, Pixel};
use super::write_into_folder;
use crate::machine::{capture, culprit};
use crate::{Failure, Machine, Result, Source};

/// So many of the wrong pixels, evenly spread, are traced to their writers.
const PIXELS_TRACED: usize = 48;
const OTHER_WRITERS_NAMED: usize = 3;

/// Two pictures that differ.
pub(crate) struct Mismatch<'a> {
    expected: &'a Picture,
    actual: &'a Picture,
    difference: Difference,
}

impl<'a> Mismatch<'a> {
    pub fn between(expected: &'a Picture, actual: &'a Picture) -> Option<Self> {
        Some(Self { expected, actual, difference: Difference::between(expected, actual)? })
    }

    /// Its cause, as far as the pictures alone tell that.
    pub fn plain_cause(&self) -> Option<String> {
        match self.difference {
            Difference::Pixels { .. } => {
                let [old, new] = difference::recolouring(self.expected, self.actual)?;
                Some(format!("every {old} became {new}"))
            }
            other => Some(other.to_string()),
        }
    }

    /// Adds all that is known to a failure. The `witness` has just shown the actual picture.
    pub fn explain(&self, failure: &mut Failure, witness: &Machine, source: &Source) -> Result {
        let _ = write!(failure.text, "{}", self.difference);
        failure.cause = self.plain_cause();
        let Difference::Pixels { first, expected: wanted, .. } = self.difference else {
            return Ok(());
        };
        let at @ [x, y] = first.map(|n| n as i32);
        if let Some(recolouring) = &failure.cause {
            let _ = write!(
                failure.text,
                "\n  {recolouring} and nothing else differs, as when a colour register changes"
            );
        }
        let name = match source {
            Source::Named(name) => Some(name.as_str()),
            Source::Screen => Some("screen"),
            Source::View => None,
        };
        failure.pixel = Some((at, name.map(String::from)));
        let (Source::Screen, Pixel::Colour(colour)) = (source, wanted) else {
            let words = capture::words_behind(witness, name, x, y)?;
            let blame = culprit::blame_words(witness, &words, self.difference.planes());
            let _ = write!(failure.text, "\n  {blame}");
            failure
                .cause
                .get_or_insert_with(|| blame.split(", at ").next().unwrap_or_default().into());
            return Ok(());
        };
        let blame = culprit::blame_screen(witness, at, colour, failure.cause.is_some());
        if failure.cause.is_none() {
            let suspects = culprit::suspects(witness, &self.wrong_pixels());
            let first =
                suspects.iter().find(|it| blame.contains(&it.who)).and_then(|it| it.started);
            let is_later = |it: &&Suspect| it.started.is_none_or(|started| Some(started) > first);
            let others = suspects.iter().filter(|it| !blame.contains(&it.who)).filter(is_later);
            let mut lead = "";
            for Suspect { pixel: [x, y], who, started } in others.take(OTHER_WRITERS_NAMED) {
                let pass = started.and_then(|started| witness.pass_at(started));
                let pass = pass.map(|pass| format!(", in pass {pass}")).unwrap_or_default();
                let _ = write!(
                    failure.text,
                    "\n  the wrong pixel at ({x}, {y}) was set by {who}{pass}"
                );
                lead = "\n  the first wrong pixel has another writer:";
            }
            failure.text += lead;
            failure.started = suspects.first().and_then(|suspect| suspect.started);
            failure.cause = suspects.into_iter().next().map(|suspect| suspect.who);
        }
        let _ = write!(failure.text, "\n  {blame}");
        Ok(())
    }

    /// Some of them, with the colours that they should have.
    fn wrong_pixels(&self) -> Vec<([i32; 2], Rgb)> {
        let (wanted, found, width) =
            (self.expected.to_rgb(), self.actual.to_rgb(), self.actual.width());
        let wrong: Vec<_> = (0..wanted.len()).filter(|&n| wanted[n] != found[n]).collect();
        let some = wrong.iter().step_by(wrong.len().div_ceil(PIXELS_TRACED).max(1));
        some.map(|&n| ([(n % width) as i32, (n / width) as i32], wanted[n])).collect()
    }

    /// Writes both pictures and their difference, under these `names`, and lists them in the failure.
    pub fn save(&self, failure: &mut Failure, stem: &Path, names: [&'static str; 2]) -> Result {
        let marked = difference::picture(self.expected, self.actual)?;
        let pictures =
            [(names[0], self.expected), (names[1], self.actual), ("difference", &marked)];
        pictures.into_iter().try_for_each(|(kind, picture)| save(failure, stem, kind, picture))
    }

    /// The expected picture, the actual one and their difference, in a row.
    pub fn side_by_side(&self) -> Result<Picture> {
        const GAP: usize = 8;
        const GROUND: Rgb = [96; 3];
        let marked = difference::picture(self.expected, self.actual)?;
        let all = [self.expected, self.actual, &marked];
        let width = all.iter().map(|it| it.width() + GAP).sum::<usize>() - GAP;
        let height = self.expected.height().max(self.actual.height());
        let (mut pixels, mut left) = (vec![GROUND; width * height], 0);
        for picture in all {
            for (y, row) in picture.to_rgb().chunks(picture.width().max(1)).enumerate() {
                pixels[y * width + left..][..row.len()].copy_from_slice(row);
            }
            left += picture.width() + GAP;
        }
        Ok(Picture::from_rgb(width, height, pixels)?)
    }
}

/// Writes a picture as `STEM.KIND.png`, and lists it in the failure.
pub(crate) fn save(
    failure: &mut Failure,
    stem: &Path,
    kind: &'static str,
    picture: &Picture,
) -> Result {
    let path = stem.with_added_extension(kind).with_added_extension("png");
    write_into_folder(&path, &picture.to_bytes(Format::Png)?)?;
    let _ = write!(failure.text, "\n  {kind:<10} {}", path.display());
    failure.pictures.push((kind, path));
    Ok(())
}
