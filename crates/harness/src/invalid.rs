//! What can be wrong with what a caller or a scene asks for.

use crate::limits::MAX_START_FRAMES;
use std::path::PathBuf;

use blitbob_blitter::ChipAddr;
use blitbob_helios::Rect;
use blitbob_system::Address;

use crate::Costs;
use crate::limits::{MAX_FRAMES, MAX_OPERATORS, MAX_SOURCE_BYTES};

/// A request that makes no sense.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is explained by its message")]
pub enum Invalid {
    #[error(transparent)]
    Name(#[from] UnknownName),
    #[error(
        "{0}; no symbols are loaded: the program was built without them, is packed, or has yet to be read from its disk"
    )]
    NoSymbols(UnknownName),
    #[error("`{0}` is not the symbol of a routine")]
    NotARoutine(String),
    #[error("an address has at most {MAX_OPERATORS} operators")]
    LongAddress,
    #[error(
        "`{0}` is not a number of bytes, and the build names no offsets: they are read from its ELF file"
    )]
    Offset(String),
    #[error(
        "the offset `{0}` is ambiguous: the build gives it several values, so write the number"
    )]
    AmbiguousOffset(String),
    #[error("`{0}` is not a comparison such as \">= 10\" or \"!= 0\", or a range such as \"1..9\"")]
    Comparison(String),
    #[error(
        "the step, `{0}`, is reached several times in a raster line, as a waiting loop is; put a label after the wait, and use that"
    )]
    SpinningStep(String),
    #[error("no code is known at `{0}` or in the lines after it; the build must have source lines")]
    NoLine(String),
    #[error("{}: a scene that goes on from another must be in the same folder", .0.display())]
    OtherFolder(PathBuf),
    #[error("{}: the scene has no `program`", .0.display())]
    NoProgram(PathBuf),
    #[error("{}: the scene has no program to check; `blitbob export` makes one of it", .0.display())]
    NothingToCheck(PathBuf),
    #[error("the machine is OCS or ECS; only the blitter, as a library, can be AGA's")]
    Aga,
    #[error("`{0}` holds for every value, or for none")]
    Foregone(String),
    #[error("{value} does not fit in {bits} bits")]
    Width { value: i64, bits: usize },
    #[error("the step, `{symbol}`, {what} in {MAX_START_FRAMES} video frames{waiting}")]
    NoStep { symbol: String, what: &'static str, waiting: String },
    #[error("the {what}, `{symbol}`, did not come in {MAX_START_FRAMES} frames{waiting}")]
    NoStart { what: &'static str, symbol: String, waiting: String },
    #[error("there is no memory at {0}")]
    NoMemory(Address),
    #[error("{len} bytes at {address} do not fit in chip RAM, which ends at {top}")]
    PastChipRam { len: usize, address: ChipAddr, top: ChipAddr },
    #[error("frames count from 1 to at most {MAX_FRAMES}, not {0}")]
    Frame(u64),
    #[error(
        "`{0}` is not a press such as fire@100, key.space@200-260, fire@100-900/8 or fire@TitleLoop"
    )]
    Press(String),
    #[error("a cost is at most {} slots", Costs::MAX)]
    Cost,

    #[error("{0} has already been started")]
    StartedTwice(&'static str),
    #[error("no closure has the handle {0}; an odd value in a *Forth field is such a handle")]
    UnboundHook(u16),
    #[error("a machine holds at most 32768 closures")]
    TooManyHooks,
    #[error("{0} would be the CFA of a Forth word, but no Forth is running")]
    NoForth(u16),

    #[error("{0} needs `Detail::Blits`")]
    NeedsBlits(&'static str),
    #[error("no frame has been scanned out; turn scan-out on first")]
    NoScreen,
    #[error("there is no slice to take a picture of")]
    NoSlice,
    #[error("there is no slice and no bitmap to look at")]
    NoBitmap,
    #[error("{} x {} pixels at ({}, {}) are not inside `{name}`, which is {} x {}", area.width, area.height, area.x, area.y, size[0], size[1])]
    OutsideBitmap { area: Rect, name: String, size: [u16; 2] },
    #[error("`{name}` has planes 0 to {last}")]
    Plane { name: String, last: usize },
    #[error("`{0}` has only one buffer")]
    OneBuffer(String),
    #[error("the background of `{0}` is not known: it was not made from a picture")]
    NoBackground(String),

    #[error(
        "the background uses colour {0}, but a slice shows at most 64; reduce its colours in a paint \
         program, or give the slice a `palette` of up to 64 colours with `remap = true`"
    )]
    BackgroundColour(u8),
    #[error(
        "the images use colour {highest}, but the slice has {depth} planes and ends at colour {}; \
         set `remap = true` to use the nearest of its colours, or give the slice more `depth`",
        (1u32 << depth) - 1
    )]
    ImageColour { highest: u8, depth: u8 },
    #[error("a set needs a size and a count of 1 or more, and an origin of 0 or more")]
    EmptySet,
    #[error("out of chip RAM: {count} images of {width} x {height} do not fit")]
    LargeAnimation { count: usize, width: usize, height: usize },
    #[error("the animation's LOOPs add up to more than 65535 steps")]
    LongAnimation,
    #[error("bitmap `{name}` ends at {end}, past the end of chip RAM")]
    LargeBitmap { name: String, end: ChipAddr },
    #[error("the picture is {} x {}, but the bitmap {} x {}", picture[0], picture[1], bitmap[0], bitmap[1])]
    PictureSize { picture: [usize; 2], bitmap: [u16; 2] },

    #[error("{}: a scene is UTF-8 text, and this is not; `exec` runs a 68000 program", .0.display())]
    NotAScene(PathBuf),
    #[error("{}: the machine was not made by this scene", .0.display())]
    OtherMachine(PathBuf),
    #[error("{}: it has {len} bytes, and the limit is {MAX_SOURCE_BYTES}", path.display())]
    LongSource { path: PathBuf, len: usize },
    #[error("{}:{line}: expected `{frame} CRC WIDTHxHEIGHT`", path.display())]
    HashLine { path: PathBuf, line: u64, frame: u64 },
    #[error("{}: version {version} is not known", path.display())]
    Version { path: PathBuf, version: u32 },
    #[error("{}: the exported program draws frame {frame} otherwise than the scene does; code in [[load]] must reach its own data relative to the PC, as it is moved", path.display())]
    ExportDiffers { path: PathBuf, frame: u64 },
    #[error("{}: in the exported program, {diagnostic}; code in [[load]] must reach its own data relative to the PC, as it is moved", path.display())]
    ExportStrays { path: PathBuf, diagnostic: String },
    #[error("the program has {0} bytes, and does not fit on a disk")]
    LargeForDisk(usize),
    /// The `cause` is in the words of the file's parser.
    #[error("{}: {cause}", path.display())]
    Syntax { path: PathBuf, cause: String },
    /// What a scene file would have shown with a caret, where there is no file to point into.
    #[error("{0}")]
    Key(String),
}

/// A name that is not known, with the nearest that is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown {kind} `{name}`{}", nearest.as_ref().map_or(String::new(), |it| format!("; did you mean `{it}`?")))]
pub struct UnknownName {
    kind: String,
    name: String,
    nearest: Option<String>,
}

pub(crate) fn unknown<'a>(
    kind: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> UnknownName {
    let lower = name.to_lowercase();
    let distance = |other: &&str| strsim::damerau_levenshtein(&lower, &other.to_lowercase());
    let nearest = known.into_iter().min_by_key(distance).map(String::from);
    UnknownName { kind: kind.into(), name: name.into(), nearest }
}
