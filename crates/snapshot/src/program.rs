//! What the stand-in for the operating system knows of a program.

use std::collections::BTreeMap;
use std::ops::Range;

choices! {
    enum HunkKind { Code, Data, Bss }
}

/// Where a program's files come from.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub enum Volume {
    #[default]
    Empty,
    Disk(#[serde(with = "serde_bytes")] Vec<u8>),
    /// A folder of the host. Which one is never stored.
    Folder,
}

forms! {
    struct Os {
        files: Files,
        elf: Option<Elf>,
        symbols: Symbols,
        resources: Vec<Resource>,
        exit: Option<i32>,
        /// The video frame, and the message.
        missing_library: Option<(u64, String)>,
        habits: Habits,
        version_asked: u16,
    }

    struct Habits {
        is_stock: bool,
        is_dirty: bool,
    }

    struct Files {
        volume: Volume,
        nodes: Vec<Node>,
        assigns: BTreeMap<String, Vec<String>>,
    }

    struct Node {
        path: Vec<String>,
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
        names: Option<Vec<String>>,
        deleted: bool,
    }

    struct Elf {
        /// Address and size.
        sections: Vec<(u32, u32)>,
        checksums: Vec<u32>,
        /// Section, address, name and size.
        symbols: Vec<(usize, u32, String, u32)>,
        files: Vec<String>,
        /// Address, file and line.
        rows: Vec<(u32, u32, u32)>,
        offsets: Vec<(String, u32)>,
    }

    struct Symbols {
        sections: Vec<Section>,
        names: Vec<Symbol>,
        /// Address, file and line.
        lines: Vec<(u32, u32, u32)>,
        files: Vec<String>,
        offsets: Vec<(String, u32)>,
    }

    struct Section {
        range: Range<u32>,
        kind: HunkKind,
    }

    struct Symbol {
        address: u32,
        name: String,
        size: Option<u32>,
    }

    struct Resource {
        name: String,
        address: u32,
        size: [u16; 2],
        depth: u16,
        interleaved: bool,
        masked: bool,
    }
}
