//! Writing an executable, and a disk that starts it.
//!
//! Evidence: *The AmigaDOS Manual*, on the binary file structure and on the filing system.

const HUNK_CODE: u32 = 0x3E9;
const HUNK_DATA: u32 = 0x3EA;
const HUNK_RELOC32: u32 = 0x3EC;
const HUNK_SYMBOL: u32 = 0x3F0;
const HUNK_END: u32 = 0x3F2;
const HUNK_HEADER: u32 = 0x3F3;
const IN_CHIP_RAM: u32 = 1 << 30;
/// Kickstart's loader counts a run of relocations in a word.
const LONGEST_RUN: usize = 0x7FFF;

/// A hunk for [`write_executable`].
#[derive(Clone, Debug)]
pub struct NewHunk {
    /// What it holds. An address is an offset in the hunk that it leads to.
    pub bytes: Vec<u8>,
    /// For each hunk that addresses lead to, its number and where they are.
    pub relocations: Vec<(u32, Vec<u32>)>,
    is_chip_data: bool,
    symbol: &'static str,
}

impl NewHunk {
    /// Code for any memory, with a symbol for its start.
    pub fn code(bytes: Vec<u8>, symbol: &'static str) -> Self {
        Self { bytes, relocations: Vec::new(), is_chip_data: false, symbol }
    }

    /// Data for chip RAM, with a symbol for its start.
    pub fn chip_data(bytes: Vec<u8>, symbol: &'static str) -> Self {
        Self { is_chip_data: true, ..Self::code(bytes, symbol) }
    }
}

/// The last is filled up with zeros.
fn longs(bytes: &[u8]) -> impl ExactSizeIterator<Item = u32> {
    bytes.chunks(4).map(|long| {
        long.iter().zip([24, 16, 8, 0]).map(|(&byte, shift)| u32::from(byte) << shift).sum()
    })
}

fn bytes(longs: &[u32]) -> Vec<u8> {
    longs.iter().flat_map(|long| long.to_be_bytes()).collect()
}

/// An executable that Kickstart 1.3 can load.
pub fn write_executable(hunks: &[NewHunk]) -> Vec<u8> {
    let count = hunks.len() as u32;
    let mut file = vec![HUNK_HEADER, 0, count, 0, count - 1];
    file.extend(
        hunks.iter().map(|it| {
            longs(&it.bytes).len() as u32 | if it.is_chip_data { IN_CHIP_RAM } else { 0 }
        }),
    );
    for hunk in hunks {
        file.extend([
            if hunk.is_chip_data { HUNK_DATA } else { HUNK_CODE },
            longs(&hunk.bytes).len() as u32,
        ]);
        file.extend(longs(&hunk.bytes));
        file.push(HUNK_RELOC32);
        for (target, offsets) in &hunk.relocations {
            for run in offsets.chunks(LONGEST_RUN) {
                file.extend([run.len() as u32, *target].iter().chain(run));
            }
        }
        let name = longs(hunk.symbol.as_bytes());
        file.extend(
            [0, HUNK_SYMBOL, name.len() as u32].into_iter().chain(name).chain([0, 0, HUNK_END]),
        );
    }
    bytes(&file)
}

const BLOCKS: usize = 1760;
const ROOT: usize = 880;
const BITMAP: usize = 881;
const TABLE: std::ops::Range<usize> = 6..78;
const DATA_BYTES: usize = 488;
// The kinds of block, and of header.
const T_HEADER: u32 = 2;
const T_DATA: u32 = 8;
const T_LIST: u32 = 16;
const ST_ROOT: u32 = 1;
const ST_FOLDER: u32 = 2;
const ST_FILE: u32 = -3i32 as u32;
// The longs of a block.
const KEY: usize = 1;
const COUNT: usize = 2;
const FIRST_DATA: usize = 4;
const CHECKSUM: usize = 5;
const SIZE: usize = 81;
const NAME: usize = 108;
const CHAIN: usize = 124;
const PARENT: usize = 125;
const EXTENSION: usize = 126;
const SUBTYPE: usize = 127;

/// Finds dos.library and gives its start to the system:
/// `lea name(pc),a1; jsr FindResident(a6); move.l d0,a0; move.l RT_INIT(a0),a0; moveq #0,d0; rts`.
const BOOT_CODE: &[u8] =
    b"\x43\xFA\x00\x10\x4E\xAE\xFF\xA0\x20\x40\x20\x68\x00\x16\x70\x00\x4E\x75dos.library\0";

/// A disk of the old file system, which every Kickstart reads.
struct NewDisk {
    blocks: Vec<[u32; 128]>,
    /// The blocks that are still free, last first.
    free: Vec<usize>,
}

impl NewDisk {
    fn name(&mut self, block: usize, name: &str) {
        let counted = [&[name.len() as u8], name.as_bytes()].concat();
        self.blocks[block][NAME..]
            .iter_mut()
            .zip(longs(&counted))
            .for_each(|(long, text)| *long = text);
    }

    fn header(&mut self, kind: u32, subtype: u32, parent: usize) -> Option<usize> {
        let key = self.free.pop()?;
        let block = &mut self.blocks[key];
        block[0] = kind;
        block[KEY] = key as u32;
        block[PARENT] = parent as u32;
        block[SUBTYPE] = subtype;
        Some(key)
    }

    fn entry(&mut self, folder: usize, name: &str, subtype: u32) -> Option<usize> {
        let key = self.header(T_HEADER, subtype, folder)?;
        self.name(key, name);
        let hash = name.bytes().fold(name.len(), |hash, byte| {
            (hash * 13 + usize::from(byte.to_ascii_uppercase())) & 0x7FF
        });
        let first = &mut self.blocks[folder][TABLE.start + hash % TABLE.len()];
        self.blocks[key][CHAIN] = std::mem::replace(first, key as u32);
        Some(key)
    }

    fn file(&mut self, folder: usize, name: &str, contents: &[u8]) -> Option<()> {
        let header = self.entry(folder, name, ST_FILE)?;
        self.blocks[header][SIZE] = contents.len() as u32;
        let (mut list, mut previous) = (header, header);
        for (n, piece) in contents.chunks(DATA_BYTES).enumerate() {
            if n > 0 && n % TABLE.len() == 0 {
                let next = self.header(T_LIST, ST_FILE, header)?;
                self.blocks[list][EXTENSION] = next as u32;
                list = next;
            }
            let key = self.free.pop()?;
            let head = [T_DATA, header as u32, n as u32 + 1, piece.len() as u32, 0, 0];
            self.blocks[key]
                .iter_mut()
                .zip(head.into_iter().chain(longs(piece)))
                .for_each(|(long, value)| *long = value);
            // A header's first block and a data block's next are in the same place.
            self.blocks[std::mem::replace(&mut previous, key)][FIRST_DATA] = key as u32;
            self.blocks[list][TABLE.end - 1 - n % TABLE.len()] = key as u32;
            self.blocks[list][COUNT] += 1;
        }
        Some(())
    }

    fn finish(mut self) -> Vec<u8> {
        for key in &self.free {
            self.blocks[BITMAP][1 + (key - 2) / 32] |= 1 << ((key - 2) % 32);
        }
        for (key, block) in self.blocks.iter_mut().enumerate() {
            let sum = block.iter().fold(0u32, |sum, long| sum.wrapping_add(*long));
            block[if key == BITMAP { 0 } else { CHECKSUM }] = sum.wrapping_neg();
        }
        let boot = [b"DOS\0", &bytes(&[0, ROOT as u32])[..], BOOT_CODE].concat();
        self.blocks[0].iter_mut().zip(longs(&boot)).for_each(|(long, value)| *long = value);
        self.blocks[0][1] = !crate::disk::boot_sum(&bytes(&self.blocks[0]));
        bytes(self.blocks.as_flattened())
    }
}

/// A bootable disk image whose startup-sequence runs `executable`, if that fits. Of the `name`
/// only letters, digits and `_` are kept.
pub fn write_disk(name: &str, executable: &[u8]) -> Option<Vec<u8>> {
    let name: String =
        name.chars().filter(|it| it.is_ascii_alphanumeric() || *it == '_').take(30).collect();
    let name = if name.len() > 1 { &name } else { "game" };
    let free = (BITMAP + 1..BLOCKS).chain(2..ROOT).rev().collect();
    let mut disk = NewDisk { blocks: vec![[0; 128]; BLOCKS], free };
    let root = &mut disk.blocks[ROOT];
    root[0] = T_HEADER;
    root[3] = TABLE.len() as u32;
    // The bitmap is valid, and is in this block.
    root[TABLE.end..][..2].copy_from_slice(&[u32::MAX, BITMAP as u32]);
    root[SUBTYPE] = ST_ROOT;
    disk.name(ROOT, name);
    let scripts = disk.entry(ROOT, "s", ST_FOLDER)?;
    disk.file(scripts, "startup-sequence", format!("{name}\n").as_bytes())?;
    disk.file(ROOT, name, executable)?;
    Some(disk.finish())
}
