//! The keys of a scene file. The doc comments here are the JSON Schema's descriptions.

use crate::Invalid;
use crate::wanted::Wanted;
use crate::{Buffers, HandlerKind};
use std::fmt;
use std::ops::Range;

use blitbob_analysis::{Checks, DiagnosticKind, Target};
use blitbob_system::{Button, Switch};
use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, MapAccess};
use serde::{Deserialize, Deserializer};

pub(super) use super::places::{At, Table, in_order};

macro_rules! tables {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, rename_all = "snake_case")]
        $item
    )*};
}

tables! {
    /// A blitbob scene. Paths are relative to the scene file.
    #[schemars(title = "blitbob scene")]
    pub struct File {
        /// How many frames to run. By default up to the last one that the scene mentions, and at least 500 if a program is judged in every frame or by its end.
        pub frames: Option<At<u64>>,
        /// A Forth file. It starts before frame 1, and resumes after each frame if it waits.
        pub forth: Option<At<String>>,
        /// The folder that every `Volume:` in a Forth program's paths stands for. By default, the Forth file's.
        pub volumes: Option<At<String>>,
        /// The seed of Forth's RND.
        #[serde(default)]
        pub seed: u32,
        /// FRAMERATE: video frames to a pass.
        pub framerate: Option<u16>,
        /// What runs the sprite handler: "native" by default, or "68000".
        pub handler: Option<At<HandlerKind>>,
        /// What a frame's picture shows: "view", "screen", or the name of a slice or bitmap.
        pub capture: Option<At<String>>,
        /// Which Amiga.
        pub machine: Option<At<MachineKeys>>,
        /// The CPU time charged for native work, in slots.
        pub costs: Option<At<CostKeys>>,
        /// The one slice.
        pub slice: Option<At<SliceKeys>>,
        /// Several slices, by name, from the top of the display down.
        #[serde(default)]
        pub slices: Table<SliceKeys>,
        /// Sprite sets, by name.
        #[serde(default)]
        pub sets: Table<SetKeys>,
        /// Sprites and animations, installed in this order.
        #[serde(default)]
        pub sprites: Vec<At<SpriteKeys>>,
        /// Bitplanes at addresses of your own, by name.
        #[serde(default)]
        pub bitmaps: Table<BitmapKeys>,
        /// Raw data to put into chip RAM.
        #[serde(default)]
        pub load: Vec<At<LoadKeys>>,
        /// A 68000 program.
        pub program: Option<At<ProgramKeys>>,
        /// What is pressed when, as in "fire@100", "right@200-260", "fire@100-900/8" for autofire, or "fire@TitleLoop".
    #[serde(default)]
    pub press: Vec<At<String>>,
    /// Changes, each applied just before its frame.
        #[serde(default)]
        pub events: Vec<At<EventKeys>>,
        /// Assertions, each judged just after its frame.
        #[serde(default)]
        pub assert: Vec<At<AssertKeys>>,
        /// Which diagnostics fail the scene. The others are warnings.
        #[serde(default)]
        pub diagnostics: DiagnosticKeys,
        /// Golden pictures, kept beside NAME.toml in NAME.golden.
        pub golden: Option<GoldenKeys>,
    }

    #[derive(Default)]
    pub struct MachineKeys {
        /// One of the machines of `blitbob check`. The other keys go on top of it.
        pub like: Option<Target>,
        /// "ecs" by default.
        pub chipset: Option<ChipsetName>,
        /// "pal" by default.
        pub video: Option<VideoName>,
        /// Chip RAM in KiB: 512, 1024 or 2048. By default all that the chipset reaches.
        pub ram: Option<At<u32>>,
        /// Slow RAM at $C00000, in KiB, up to 1792. None by default.
        pub slow: Option<At<u32>>,
        /// Fast RAM at $200000, in KiB, up to 8192. None by default.
        pub fast: Option<At<u32>>,
        /// How fast the floppy drive is. "instant" by default.
        pub drive: Option<DriveName>,
        /// The first address of HeliOS's heap and the one after its last.
        pub heap: Option<At<[u32; 2]>>,
    }

    pub enum ChipsetName { A1000, Ocs, Ecs }
    pub enum VideoName { Pal, Ntsc }
    pub enum BufferingName { Single, Double, Triple }
    pub enum PlayName { Once, Loop, PingPong }


    pub enum DriveName { Instant, Real }

    #[derive(Default)]
    pub struct CostKeys {
        /// For each sprite in each pass, as work in chip RAM. It is 0 if only `sprite` is given.
        pub contended: Option<u64>,
        /// For each sprite in each pass, as work that overlaps a blit.
        pub sprite: Option<u64>,
        /// For working out each blit.
        pub blit: Option<u64>,
        /// For each pair whose masks are compared.
        pub pair: Option<u64>,
        /// For each step of Forth.
        pub forth_step: Option<u64>,
    }

    pub struct SliceKeys {
        /// A picture, which gives the raster's size, depth and palette.
        pub background: Option<At<String>>,
        /// The size of a blank raster, instead of a background.
        pub size: Option<[u16; 2]>,
        /// Planes, from 1 to 6.
        pub depth: Option<At<u8>>,
        /// A picture or palette file whose colours replace the background's.
        pub palette: Option<At<String>>,
        /// Map the background to the nearest colours of `palette` instead of keeping its indices.
        #[serde(default)]
        pub remap: bool,
        /// The view's size. By default the raster, at most 320 x 256.
        pub view: Option<[u16; 2]>,
        /// "double" by default.
        pub buffering: Option<BufferingName>,
        /// The border on each side of the playfield.
        #[serde(default)]
        pub margin: [u16; 2],
        /// Whether the raster scrolls like a barrel, in x and in y.
        #[serde(default)]
        pub wrap: [bool; 2],
        /// Where the view's corner starts.
        pub scroll: Option<[i16; 2]>,
        /// Display in hires. By default lores, whatever the picture says.
        #[serde(default)]
        pub hires: bool,
        /// Make the slice mask, for collisions with the background.
        #[serde(default)]
        pub mask: bool,
    }

    pub struct SetKeys {
        /// A picture, or a `[SPRITE]` animation file.
        pub image: At<String>,
        /// The first image's corner in the picture.
        pub origin: Option<[u16; 2]>,
        /// Each image's size. By default the whole picture.
        pub size: Option<[u16; 2]>,
        /// How many images, left to right and then down. 1 by default.
        pub count: Option<u16>,
        /// Map to the nearest colours of the slice instead of keeping the indices.
        #[serde(default)]
        pub remap: bool,
        /// Let XPos and YPos place the brush's hot spot, or else the image's centre.
        #[serde(default)]
        pub hot_spot: bool,
        /// The slice that it is for. By default the first.
        pub slice: Option<At<String>>,
    }

    pub struct SpriteKeys {
        /// For events, assertions, messages and Forth.
        pub name: Option<At<String>>,
        /// The set to take it from.
        pub set: At<String>,
        /// Which image, from 0.
        pub index: Option<At<u16>>,
        /// Stored in `UserData1` and `UserData2`, with `XAdd` and `YAdd` pointing there.
        pub velocity: Option<[i16; 2]>,
        /// Play the set's images. A `[SPRITE]` file is played without this, unless `index` is given.
        pub animate: Option<AnimateKeys>,
        /// Set `CollFlag`, give it a `CollHandler`, and set `HitMask` and `MeMask` to 2.
        #[serde(default)]
        pub collide: bool,
        /// false leaves it for an event or Forth to install.
        pub install: Option<bool>,
        /// Any fields of SpriteCtrl, or of SpriteAnim for an animation.
        #[serde(default)]
        pub fields: Table<FieldValue>,
    }

    pub struct AnimateKeys {
        /// Frames that pass between two images.
        pub speed: Option<u16>,
        /// The step through the images. 1 by default.
        pub skip: Option<i16>,
        /// "loop" by default.
        pub play: Option<PlayName>,
    }

    pub struct BitmapKeys {
        /// Where its first plane begins.
        pub address: At<Location>,
        /// A picture to load into it, which gives its size, depth and palette.
        pub image: Option<At<String>>,
        /// Load the picture's mask, as one plane, instead of its colours.
        #[serde(default)]
        pub mask: bool,
        /// Its size in pixels.
        pub size: Option<[u16; 2]>,
        /// Its planes. 1 by default.
        pub depth: Option<u8>,
        /// A row of each plane in turn, instead of one plane after another.
        #[serde(default)]
        pub interleaved: bool,
        /// A picture or palette file that gives its colours.
        pub palette: Option<At<String>>,
    }

    pub struct LoadKeys {
        /// Where.
        pub address: At<Location>,
        /// A binary file, or hexadecimal text if its name ends in .hex.
        pub file: Option<At<String>>,
        /// Words, instead of a file.
        pub words: Option<Vec<u16>>,
    }

    #[derive(Default)]
    pub struct ProgramKeys {
        /// A hunk executable, a disk image or raw code; in hexadecimal if its name ends in .hex.
        pub file: At<String>,
        /// Where raw code is loaded and started. 0x10000 by default.
        pub address: Option<u32>,
        /// An executable's command line, after its name.
        pub arguments: Option<String>,
        /// Frame 1 is the first whole one after this: "first blit", "take-over", or a symbol reached.
        pub start: Option<At<String>>,
        /// A symbol that the program reaches once in each pass. Frames then count those passes, whatever the build's speed.
        pub step: Option<At<String>>,
    }

    /// A number in memory, of one size.
    pub enum Number { Byte(i64), Word(i64), Long(i64) }

    /// What a byte, a word or a long in memory should be.
    pub enum Peek { Byte(Expected), Word(Expected), Long(Expected) }

    #[derive(Copy, PartialEq)]
    pub enum Holds { Always, Eventually }

    #[derive(Default)]
    pub struct EventKeys {
        /// The frame, from 1. With `when`, the first in which that is looked for.
        pub frame: Option<At<u64>>,
        /// Waits until the program reaches this symbol, or memory holds these numbers.
        pub when: Option<At<When>>,
        /// Waits so many frames more.
        pub after: Option<At<u64>>,
        /// Presses, as in "fire" or "right@1-40", whose frames count from this event's as 1.
        #[serde(default)]
        pub press: Vec<At<String>>,
        /// The sprite that `fields`, `velocity` and `install` apply to.
        pub sprite: Option<At<String>>,
        /// Fields to set.
        #[serde(default)]
        pub fields: Table<FieldValue>,
        /// A new velocity.
        pub velocity: Option<[i16; 2]>,
        /// true installs the sprite, false removes it.
        pub install: Option<bool>,
        /// The slice that `scroll` applies to. By default the first.
        pub slice: Option<At<String>>,
        /// Moves the view's corner here.
        pub scroll: Option<[i16; 2]>,
        /// Sets SPRITEFLAGS.
        pub sprite_flags: Option<i16>,
        /// Switches HeliOS on or off.
        pub helios: Option<bool>,
        /// What is held on the joystick from now on.
        pub joystick: Option<Vec<Switch>>,
        /// What is held from now on on a joystick in the mouse's port.
        pub joystick0: Option<Vec<Switch>>,
        /// The mouse buttons that are held from now on.
        pub mouse: Option<Vec<Button>>,
        /// Moves the mouse right and down, by -128 to 127 counts.
        pub mouse_move: Option<[i8; 2]>,
        /// The keys that are held from now on, by name.
        pub keys: Option<Vec<At<String>>>,
        /// Numbers to store, by address, as in { lives.word = 3 }.
        #[serde(default)]
        pub poke: Table<Number>,
        /// The raw key code from now on.
        pub key: Option<u8>,
        /// A character for ?TERMINAL.
        pub typed: Option<u8>,
        /// Custom registers to write, in this order. A pointer such as BLTAPT is written whole.
        #[serde(default)]
        pub registers: Table<RegisterValue>,
        /// false writes the registers without waiting for the blitter first.
        pub wait: Option<bool>,
        /// Forth to run.
        pub forth: Option<At<String>>,
    }

    pub struct AssertKeys {
        /// The frame. Without it, every frame. With `when` or `holds`, the first that counts.
        pub frame: Option<At<u64>>,
        /// Waits until the program reaches this symbol, or memory holds these numbers.
        pub when: Option<At<When>>,
        /// Waits so many frames more.
        pub after: Option<At<u64>>,
        /// From its frame on it holds "always", or "eventually" in at least one frame.
        pub holds: Option<Holds>,
        /// For how many frames `holds` looks. By default up to the end.
        pub within: Option<At<u64>>,
        /// The slice or bitmap to look at. By default the first.
        pub on: Option<At<String>>,
        /// Which of a slice's buffers. By default "finished", but for `clean` "both".
        pub buffer: Option<Buffers>,
        /// The pixel, or the region's corner, in the raster.
        pub at: Option<[i32; 2]>,
        /// The pixel has this colour index.
        pub pixel: Option<u8>,
        /// The region matches this text picture.
        pub picture: Option<At<String>>,
        /// Compare `picture` with this plane alone, counted from 0.
        pub plane: Option<u8>,
        /// Whether the region, or the whole raster, holds only its background.
        pub clean: Option<bool>,
        /// The size of the region for `clean`.
        pub size: Option<[u16; 2]>,
        /// The sprite that `fields`, `hits` and `misses` apply to.
        pub sprite: Option<At<String>>,
        /// Its fields have these values.
        #[serde(default)]
        pub fields: Table<i64>,
        /// It collided with this sprite, or with "background".
        pub hits: Option<At<String>>,
        /// It did not.
        pub misses: Option<At<String>>,
        /// A sound whose path ends like this started.
        pub sound: Option<String>,
        /// That sound's volume.
        pub volume: Option<u8>,
        /// Memory holds these numbers, as in { lives.word = 3, score.long = ">= 100", x.word = "0..319" }.
        #[serde(default)]
        pub peek: Table<Peek>,
        /// This text has been printed: by `frame`, or else by the end.
        pub output: Option<String>,
        /// The program has exited with this result: by `frame`, or else by the end.
        pub exit: Option<i32>,
        /// Whether the program is waiting for ever: after `frame`, or else at the end. Unless this says that it is, a hang fails.
        pub hangs: Option<bool>,
        /// The blits took at most this many slots in all.
        pub max_slots: Option<u64>,
        /// The frame's work was done within this many raster lines.
        pub max_lines: Option<u64>,
        /// The program's own frame, from one idle wait to the next, took at most this many raster lines.
        pub max_load: Option<u64>,
    }

    #[derive(Default)]
    pub struct DiagnosticKeys {
        /// The scene fails if any of these appears.
        #[serde(default)]
        pub deny: Vec<Rule>,
        /// The scene fails on any warning but those of these kinds.
        pub deny_warnings_except: Option<Vec<DiagnosticKind>>,
        /// The scene fails unless each of these appears.
        #[serde(default)]
        pub expect: Vec<DiagnosticKind>,
        /// These are not reported.
        #[serde(default)]
        pub allow: Vec<Rule>,
        /// The machines that the program must run on. What would go wrong there is a warning, not a hint.
        #[serde(default)]
        pub targets: Vec<Target>,
        /// How much is checked of whether it would run on a real Amiga. "ordinary" by default.
        #[serde(default)]
        pub checks: Checks,
    }

    /// A kind of diagnostic, in one routine or some frames.
    pub struct Limited {
        /// Which.
        pub kind: DiagnosticKind,
        /// Only in the routine of this symbol, or in what that calls.
        pub routine: Option<At<String>>,
        /// Only from the first of these frames to the second.
        pub frames: Option<At<[u64; 2]>>,
    }

    pub struct GoldenKeys {
        /// The frames to compare.
        #[serde(default)]
        pub frames: Vec<At<u64>>,
        /// Also compare a hash of every frame.
        #[serde(default)]
        pub hashes: bool,
        /// false keeps no film of the hashed frames, which then have no expected picture when they fail.
        pub film: Option<bool>,
        /// Also compare each blit's start and length.
        #[serde(default)]
        pub timing: bool,
    }
}

/// The diagnostics that are allowed or denied.
#[derive(Clone, Debug, JsonSchema)]
#[serde(untagged)]
pub enum Rule {
    Kind(DiagnosticKind),
    Limited(Limited),
}

impl Rule {
    pub fn kind(&self) -> DiagnosticKind {
        match self {
            Self::Kind(kind) | Self::Limited(Limited { kind, .. }) => *kind,
        }
    }

    pub fn routine(&self) -> Option<&At<String>> {
        if let Self::Limited(limited) = self { limited.routine.as_ref() } else { None }
    }

    pub fn frames(&self) -> Option<&At<[u64; 2]>> {
        if let Self::Limited(limited) = self { limited.frames.as_ref() } else { None }
    }
}

impl DiagnosticKeys {
    /// Whether any diagnostic can decide the verdict.
    pub fn judges(&self) -> bool {
        !self.deny.is_empty() || !self.expect.is_empty() || self.deny_warnings_except.is_some()
    }

    /// Whether a warning of this kind fails the scene, at least in some places.
    pub fn denies(&self, kind: DiagnosticKind) -> bool {
        self.deny.iter().any(|rule| rule.kind() == kind) || self.denies_as_warning(kind)
    }

    pub fn denies_as_warning(&self, kind: DiagnosticKind) -> bool {
        let is_spared = |except: &Vec<_>| except.contains(&kind) || self.expect.contains(&kind);
        self.deny_warnings_except.as_ref().is_some_and(|except| !is_spared(except))
    }
}

impl File {
    /// Reads a scene, or gives the place and the cause of its first fault.
    pub fn parse(text: &str) -> Result<Self, (Range<usize>, String)> {
        toml::from_str(text)
            .map_err(|error| (error.span().unwrap_or_default(), error.message().into()))
    }

    pub fn uses_forth(&self) -> bool {
        let tables =
            self.sprites.iter().map(|it| &it.fields).chain(self.events.iter().map(|it| &it.fields));
        self.forth.is_some()
            || self.events.iter().any(|event| event.forth.is_some())
            || tables.flat_map(Table::values).any(|value| matches!(**value, FieldValue::Word(_)))
    }

    /// The JSON Schema.
    pub fn schema() -> String {
        // Sorted, so that the text does not depend on serde_json's `preserve_order` feature.
        let mut schema = schemars::schema_for!(File).to_value();
        schema.sort_all_objects();
        format!("{schema:#}\n")
    }
}

impl Peek {
    pub fn wanted(&self) -> Result<Wanted, Invalid> {
        let (bytes, expected) = match self {
            Self::Byte(expected) => (1, expected),
            Self::Word(expected) => (2, expected),
            Self::Long(expected) => (4, expected),
        };
        match *expected {
            Expected::Number(value) if value.unsigned_abs() > u32::MAX.into() => {
                Err(Invalid::Width { value, bits: 8 * bytes })
            }
            Expected::Number(value) => Wanted::parse(bytes, &value.to_string()),
            Expected::Comparison(ref text) => Wanted::parse(bytes, text),
        }
    }
}

/// A number, a comparison such as ">= 10" or "!= 0", or a range such as "1..9".
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a whole number, or a comparison or a range in quotes")]
pub enum Expected {
    Number(i64),
    Comparison(String),
}

/// A symbol that the program reaches, or numbers in memory as in { lives.word = 0 }.
#[derive(Clone, Debug, JsonSchema)]
#[serde(untagged)]
pub enum When {
    Reached(String),
    Memory(Table<Peek>),
}

/// By hand, so that the table keeps its places.
impl<'de> Deserialize<'de> for When {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = When;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a symbol in quotes, or a table such as { lives.word = 0 }")
            }

            fn visit_str<E: de::Error>(self, symbol: &str) -> Result<When, E> {
                Ok(When::Reached(symbol.into()))
            }

            fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<When, M::Error> {
                Table::deserialize(MapAccessDeserializer::new(map)).map(When::Memory)
            }
        }

        deserializer.deserialize_any(Visitor)
    }
}

impl AssertKeys {
    /// Whether the run decides in which frames it is judged.
    pub fn waits(&self) -> bool {
        self.when.is_some() || self.holds.is_some()
    }
}

impl EventKeys {
    /// Its frame, unless it waits for something.
    pub fn fixed_frame(&self) -> Option<u64> {
        self.frame.as_deref().copied().filter(|_| self.when.is_none())
    }
}

impl Number {
    /// Its size in bytes and its value, if that fits either signed or unsigned.
    pub fn parts(&self) -> Result<(usize, i64), String> {
        let (bytes, value) = match *self {
            Self::Byte(value) => (1, value),
            Self::Word(value) => (2, value),
            Self::Long(value) => (4, value),
        };
        let fits = (-(1 << (8 * bytes - 1))..1 << (8 * bytes)).contains(&value);
        if fits {
            Ok((bytes, value))
        } else {
            Err(format!("{value} does not fit in {} bits", 8 * bytes))
        }
    }
}

/// A number, or a symbol such as "screen", "screen + 42" or, for the pointer stored there, "*screen".
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected an address, or a symbol in quotes")]
#[schemars(rename = "Address")]
pub enum Location {
    Number(u32),
    Symbol(String),
}

/// A number, or for a *Forth field the name of a Forth word.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a whole number, or for a *Forth field the name of a word")]
pub enum FieldValue {
    Number(i64),
    Word(String),
}

/// A number, a symbol or a bitmap's name with an optional offset such as "screen + 42", or for BLTSIZE the
/// words in a row and the rows.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a whole number, a bitmap's name, or [words, rows]")]
pub enum RegisterValue {
    Number(i64),
    Address(String),
    Size([u16; 2]),
}

/// By hand, so that a misspelt kind or key gets its own message.
impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Rule;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a kind of diagnostic, or { kind, routine, frames }")
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<Rule, E> {
                DiagnosticKind::deserialize(StrDeserializer::new(name)).map(Rule::Kind)
            }

            fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<Rule, M::Error> {
                Limited::deserialize(MapAccessDeserializer::new(map)).map(Rule::Limited)
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}
