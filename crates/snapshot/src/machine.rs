//! The whole machine, with the sprite handler and Forth.
//!
//! Version 1 has `Forth`, `Costs` and `Buffer` with these fields in this order. To add a field to
//! one of them, first copy it to `v1.rs`.

use std::collections::BTreeMap;

use crate::amiga::Amiga;
use crate::program::Os;

forms! {
    struct Machine {
        amiga: Amiga,
        os: Option<Os>,
        handler: Handler,
        frame: u64,
        next_blank: u64,
        found: Found,
        declared: Vec<Buffer>,
        backgrounds: Vec<Background>,
    }

    struct Handler {
        helios: Option<u32>,
        forth: Forth,
        costs: Costs,
        contended_cost: u64,
        hook_stack: Option<u32>,
        closures: u16,
        names: BTreeMap<u32, String>,
        cues: Vec<Cue>,
        /// The 68000 code of the pass, if that is in use.
        code: Option<u32>,
        /// The 68000 runs nothing but that.
        idles: bool,
    }

    struct Forth {
        system: Option<u32>,
        sources: Sources,
    }

    struct Sources {
        files: Vec<SourceFile>,
        marks: Vec<SourceMark>,
    }

    struct SourceFile {
        name: String,
        text: String,
    }

    struct SourceMark {
        address: u16,
        file: u32,
        line: u32,
    }

    struct Costs {
        sprite: u64,
        blit: u64,
        pair: u64,
        forth_step: u64,
    }

    /// A sound that an image of an animation starts.
    struct Cue {
        anim: u32,
        image: u16,
        file: String,
        volume: u8,
    }

    struct Buffer {
        name: String,
        size: [u16; 2],
        stride: u32,
        planes: Vec<u32>,
        palette: Vec<[u8; 3]>,
    }

    /// What the buffer with this first plane holds with no BOBs in it.
    struct Background {
        plane: u32,
        #[serde(with = "serde_bytes")]
        indices: Vec<u8>,
    }

    struct Found {
        entries: Vec<FoundBitmap>,
        numbered: u32,
    }

    struct FoundBitmap {
        bitmap: Bitmap,
        shown: u64,
    }

    struct Bitmap {
        name: String,
        planes: Vec<u32>,
        row_bytes: u32,
        stride: u32,
        rows: u32,
    }
}
