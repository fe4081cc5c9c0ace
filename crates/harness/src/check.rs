//! Assertions about the latest frame.

use crate::Invalid;
use crate::wanted::Wanted;
use std::path::PathBuf;

use crate::machine::{addresses, capture, culprit};
use blitbob_blitter::{ChipAddr, Engine, Slots};
use blitbob_helios::{Field, Rect, Value};

use crate::failure::Subject;
use crate::text_picture::{self, letter};
use crate::{Buffer, Error, Failure, Machine, Result};

/// Something that should be true after a frame, for [`Machine::assert`] and [`Machine::check`].
///
/// Coordinates are those of the raster, as XPos and YPos are. Pixels come from the finished buffer
/// of the first slice, or else the first declared bitmap, unless [`on`](Self::on) names another.
///
/// ```
/// use blitbob_harness::Check;
///
/// let arrow = Check::region(40, 30, "..3.
///                                    3333
///                                    ..3.");
/// let its_mask = Check::plane(0, 40, 30, "..#. #### ..#.").on("playfield");
/// ```
#[derive(Clone, Debug)]
pub struct Check {
    kind: Kind,
    buffer: Option<String>,
    buffers: Buffers,
    negated: bool,
}

/// Which of a slice's two buffers a check looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Buffers {
    /// The one that the latest pass finished.
    Finished,
    /// The one that the pass before finished, and that the next will draw in.
    Other,
    /// The check must hold in each.
    Both,
}

#[derive(Clone, Debug)]
enum Kind {
    Pixel { at: [i32; 2], index: u8 },
    Region { at: [i32; 2], plane: Option<u8>, text: String },
    Clean(Option<Rect>),
    Field { object: ChipAddr, name: &'static str, offset: u32, bytes: u32, value: i64 },
    Memory { place: String, wanted: Wanted },
    Collision(ChipAddr, Option<ChipAddr>),
    Sound(PathBuf, Option<u8>),
    Slots(Slots),
    Lines(u64),
}

impl Check {
    fn of(kind: Kind) -> Self {
        Self { kind, buffer: None, buffers: Buffers::Finished, negated: false }
    }

    /// A pixel has this colour index.
    pub fn pixel(x: i32, y: i32, index: u8) -> Self {
        Self::of(Kind::Pixel { at: [x, y], index })
    }

    /// The pixels from a corner on match a text picture. Rows are parted by any white space. `.`,
    /// `1`-`9`, `a`-`z`, `A`-`Z`, `+` and `*` are colours 0 to 63; `#` is any but 0; `?` is any.
    pub fn region(x: i32, y: i32, text: &str) -> Self {
        Self::of(Kind::Region { at: [x, y], plane: None, text: text.into() })
    }

    /// The bits of one plane, counted from 0, match a text picture as in [`region`](Self::region).
    pub fn plane(plane: u8, x: i32, y: i32, text: &str) -> Self {
        Self::of(Kind::Region { at: [x, y], plane: Some(plane), text: text.into() })
    }

    /// An area, or with `None` the whole raster, holds the background that it was made with, in both
    /// buffers.
    pub fn clean(area: Option<Rect>) -> Self {
        Self::of(Kind::Clean(area)).in_buffers(Buffers::Both)
    }

    /// A field of a sprite or an animation has this value, read as signed or as unsigned.
    pub fn field<S, T: Value>(
        object: impl Into<ChipAddr>,
        field: Field<S, T>,
        value: impl Into<i64>,
    ) -> Self {
        Self::field_at(
            object.into(),
            field.name(),
            field.offset(),
            size_of::<T>() as u32,
            value.into(),
        )
    }

    pub(crate) fn field_at(
        object: ChipAddr,
        name: &'static str,
        offset: u32,
        bytes: u32,
        value: i64,
    ) -> Self {
        Self::of(Kind::Field { object, name, offset, bytes, value })
    }

    pub(crate) fn memory(place: &str, wanted: Wanted) -> Self {
        Self::of(Kind::Memory { place: place.into(), wanted })
    }

    /// Two sprites or animations collided in this frame.
    pub fn collision(this: impl Into<ChipAddr>, other: impl Into<ChipAddr>) -> Self {
        Self::of(Kind::Collision(this.into(), Some(other.into())))
    }

    /// A sprite or an animation hit the slice's mask in this frame.
    pub fn background_collision(this: impl Into<ChipAddr>) -> Self {
        Self::of(Kind::Collision(this.into(), None))
    }

    /// A sound whose path ends in `file` started in this frame, at this volume if one is given.
    pub fn sound(file: impl Into<PathBuf>, volume: Option<u8>) -> Self {
        Self::of(Kind::Sound(file.into(), volume))
    }

    /// The frame's [blitter time](crate::Record::blitter_time) is at most this.
    pub fn within_slots(budget: Slots) -> Self {
        Self::of(Kind::Slots(budget))
    }

    /// The frame's work is done within this many [raster lines](crate::Frame::lines).
    pub fn within_lines(budget: u64) -> Self {
        Self::of(Kind::Lines(budget))
    }

    /// Looks at the slice or declared bitmap of this name.
    #[must_use]
    pub fn on(self, name: &str) -> Self {
        Self { buffer: Some(name.into()), ..self }
    }

    /// Looks at these buffers of the slice.
    #[must_use]
    pub fn in_buffers(self, buffers: Buffers) -> Self {
        Self { buffers, ..self }
    }

    /// An error means that the check itself makes no sense.
    pub(crate) fn judge(&self, machine: &Machine) -> Result<Option<Failure>> {
        let fail = |text| Failure::new(Subject::Check, machine.frame().number, text);
        if let Some(why) = why_unjudged(machine, self) {
            return Ok(Some(fail(why)));
        }
        let finished = || capture::buffer(machine, self.buffer.as_deref());
        let other = || capture::other_buffer(machine, &finished()?);
        let (holds, found) = match self.buffers {
            Buffers::Finished => find(machine, self, &finished)?,
            Buffers::Other => find(machine, self, &|| {
                other()?.ok_or(Invalid::OneBuffer(finished()?.name.clone()).into())
            })?,
            Buffers::Both => match (find(machine, self, &finished)?, other()?) {
                ((true, _), Some(other)) => find(machine, self, &|| Ok(other.clone()))?,
                (found, _) => found,
            },
        };
        let text = if self.negated { format!("{found}, which should not be so") } else { found };
        Ok((holds == self.negated).then(|| fail(text)))
    }
}

impl std::ops::Not for Check {
    type Output = Self;

    /// The check that holds when this one does not.
    fn not(self) -> Self {
        Self { negated: !self.negated, ..self }
    }
}

pub(crate) const NO_TIME: &str = "could not be judged: blits take no time on the `instant` engine";

/// Whether a check holds, and what was found either way.
type Finding = (bool, String);

/// Why a check would hold whatever happened.
fn why_unjudged(machine: &Machine, check: &Check) -> Option<String> {
    match check.kind {
        Kind::Slots(_) | Kind::Lines(_) if machine.chips().config().engine == Engine::Instant => {
            Some(format!("a budget {NO_TIME}"))
        }
        _ => None,
    }
}

fn find(machine: &Machine, check: &Check, buffer: &dyn Fn() -> Result<Buffer>) -> Result<Finding> {
    let frame = machine.frame();
    Ok(match &check.kind {
        &Kind::Pixel { at: [x, y], index } => {
            let buffer = buffer()?;
            let found = pixels(machine, &buffer, Rect::new(x, y, 1, 1))?[0];
            let plane = (found ^ index).trailing_zeros();
            let instead = if found == index {
                String::new()
            } else {
                format!(
                    ", not {index}; plane {plane} is the first to differ{}",
                    behind(machine, &buffer, [x, y], found ^ index)
                )
            };
            (
                found == index,
                format!(
                    "pixel ({x}, {y}){} is colour {found}{instead}",
                    if check.buffers == Buffers::Finished {
                        String::new()
                    } else {
                        format!(" of `{}`", buffer.name)
                    }
                ),
            )
        }
        Kind::Region { at, plane, text } => compare(
            machine,
            &buffer()?,
            *at,
            *plane,
            &text_picture::parse(text).map_err(Invalid::Key)?,
            "the text picture",
        )?,
        Kind::Clean(area) => compare_with_background(machine, &buffer()?, *area)?,
        &Kind::Field { object, name, offset, bytes, value } => {
            let (ram, at) = (machine.chips().ram(), object + offset);
            let (unsigned, signed): (i64, i64) = match bytes {
                2 => (ram.word(at).into(), (ram.word(at) as i16).into()),
                _ => (ram.long(at).into(), (ram.long(at) as i32).into()),
            };
            let holds = value == unsigned || value == signed;
            let instead = if holds { String::new() } else { format!(", not {value}") };
            (
                holds,
                format!("{name} of `{}` is {signed}{instead}", machine.handler().name_of(object)),
            )
        }
        Kind::Memory { place, wanted } => judge_memory(machine, place, wanted)?,
        &Kind::Collision(this, other) => {
            let holds = frame.collisions.iter().any(|hit| {
                (hit.this, hit.other) == (this, other)
                    || (Some(hit.this), hit.other) == (other, Some(this))
            });
            let other = other.map_or("the background".into(), |other| {
                format!("`{}`", machine.handler().name_of(other))
            });
            (
                holds,
                format!(
                    "`{}` {} {other}",
                    machine.handler().name_of(this),
                    if holds { "hit" } else { "did not hit" }
                ),
            )
        }
        Kind::Sound(file, volume) => {
            let holds = frame
                .sounds
                .iter()
                .any(|s| s.path.ends_with(file) && volume.is_none_or(|v| v == s.volume));
            let started: Vec<_> = frame
                .sounds
                .iter()
                .map(|s| format!("{} at volume {}", s.path.display(), s.volume))
                .collect();
            let started =
                if started.is_empty() { "no sound".into() } else { started.join(" and ") };
            (holds, format!("looking for {}: {started} started", file.display()))
        }
        &Kind::Slots(budget) => judge_slots(machine, budget)?,
        Kind::Lines(budget) => (
            frame.lines() <= *budget,
            format!(
                "the frame's work ended {} raster lines after the vertical blank, of a budget of {budget}",
                frame.lines()
            ),
        ),
    })
}

fn judge_slots(machine: &Machine, budget: Slots) -> Result<Finding> {
    let frame = machine.frame();
    if !frame.has_blits {
        return Err(Invalid::NeedsBlits("a budget in slots").into());
    }
    let time = frame.blitter_time();
    let longest = frame.blits.iter().max_by_key(|blit| blit.duration());
    let longest = longest.map_or(String::new(), |blit| {
        format!("; the longest is the {blit}, with {}", blit.duration())
    });
    let count = frame.blits.len();
    Ok((
        time <= budget,
        format!("{count} blits took {time} slots of a budget of {budget}{longest}"),
    ))
}

fn judge_memory(machine: &Machine, place: &str, wanted: &Wanted) -> Result<Finding> {
    let address = addresses::address(machine, place)?;
    let bits = addresses::number_at(machine, address, wanted.bytes)?;
    let last = address.in_chip_ram().and_then(|at| machine.probes().last_write(at));
    let writer = last.map_or(String::new(), |write| {
        format!("; it was last written by {}", machine.names().writer(write))
    });
    let holds = wanted.allows(bits);
    let instead = if holds { String::new() } else { format!(", not {wanted}{writer}") };
    Ok((holds, format!("`{place}` at {address} holds {}{instead}", wanted.value_of(bits))))
}

/// Who wrote the `planes` of a pixel, on lines of its own, if blits are recorded.
fn behind(machine: &Machine, buffer: &Buffer, [x, y]: [i32; 2], planes: u8) -> String {
    if machine.frame().has_blits {
        format!("\n  {}", culprit::blame_words(machine, &buffer.words_of(x, y), planes))
    } else {
        String::new()
    }
}

fn pixels(machine: &Machine, buffer: &Buffer, area: Rect) -> Result<Vec<u8>> {
    let Rect { x, y, width, height, .. } = area;
    let fits = |start: i32, len: i32, side: u16| {
        start >= 0 && len > 0 && i64::from(start) + i64::from(len) <= side.into()
    };
    if !fits(x, width, buffer.size()[0]) || !fits(y, height, buffer.size()[1]) {
        return Err(Invalid::OutsideBitmap {
            area,
            name: buffer.name.clone(),
            size: buffer.size(),
        }
        .into());
    }
    Ok(buffer.indices(machine.chips().ram(), area))
}

fn compare(
    machine: &Machine,
    buffer: &Buffer,
    at: [i32; 2],
    plane: Option<u8>,
    rows: &[Vec<char>],
    what: &str,
) -> Result<Finding> {
    let width = rows[0].len();
    let mut actual =
        pixels(machine, buffer, Rect::new(at[0], at[1], width as i32, rows.len() as i32))?;
    if let Some(plane) = plane {
        if usize::from(plane) >= buffer.planes.len() {
            return Err(Invalid::Plane {
                name: buffer.name.clone(),
                last: buffer.planes.len() - 1,
            }
            .into());
        }
        for index in &mut actual {
            *index = *index >> plane & 1;
        }
    }
    let mut pairs = rows.iter().flatten().zip(&actual);
    let Some(first) = pairs.position(|(&wanted, &found)| !text_picture::matches(wanted, found))
    else {
        return Ok((true, format!("`{}` matches {what} at ({}, {})", buffer.name, at[0], at[1])));
    };
    let (column, row) = (first % width, first / width);
    let differing =
        text_picture::index_of(rows[row][column]).map_or(1, |wanted| wanted ^ actual[first]);
    let first_plane = plane.unwrap_or(differing.trailing_zeros() as u8);
    let (x, y) = (at[0] + column as i32, at[1] + row as i32);
    let pictures = text_picture::side_by_side(rows, &actual, at, [column, row], plane.is_some());
    Ok((
        false,
        format!(
            "`{}` differs from {what}, first in plane {first_plane} at ({x}, {y})\n{pictures}{}",
            buffer.name,
            behind(machine, buffer, [x, y], plane.map_or(differing, |plane| 1 << plane))
        ),
    ))
}

fn compare_with_background(
    machine: &Machine,
    buffer: &Buffer,
    area: Option<Rect>,
) -> Result<Finding> {
    let complaint = || Error::from(Invalid::NoBackground(buffer.name.clone()));
    let (background, area) = (
        capture::background(machine, buffer).ok_or_else(complaint)?,
        area.unwrap_or(buffer.bounds()),
    );
    pixels(machine, buffer, area)?;
    let rows =
        background.chunks(buffer.size()[0].into()).skip(area.y as usize).take(area.height as usize);
    let text = |row: &[u8]| {
        row[area.x as usize..area.right() as usize].iter().map(|&index| letter(index)).collect()
    };
    compare(
        machine,
        buffer,
        [area.x, area.y],
        None,
        &rows.map(text).collect::<Vec<_>>(),
        "its background",
    )
}
