//! Disks of our own making: both file systems, the startup-sequence, and a trackloader.

use blitbob::ChipAddr;
use blitbob_tests::from_hex;

use crate::running::{CALLS_OUTPUT, LEVEL};
use crate::{Folder, assert_mentions, failures, finish, fixture, longs, refusal};

const ROOT: usize = 880;
/// lea name(pc),a1; jsr FindResident(a6); move.l d0,a0; move.l 22(a0),a0; moveq #0,d0; rts; "dos.library"
const BOOTS_DOS: &str = "43fa0010 4eaeffa0 2040 20680016 7000 4e75 646f732e6c696272617279 00";

/// Blocks of 128 longs, of which the next free one is known.
struct Disk {
    blocks: Vec<[u32; 128]>,
    free: usize,
    fast: bool,
}

impl Disk {
    fn put_bytes(&mut self, block: usize, first_long: usize, bytes: &[u8]) {
        for (long, bytes) in self.blocks[block][first_long..].iter_mut().zip(bytes.chunks(4)) {
            *long = bytes
                .iter()
                .zip([24, 16, 8, 0])
                .map(|(&byte, shift)| u32::from(byte) << shift)
                .sum();
        }
    }

    fn seal(&mut self, block: usize) {
        let sum = self.blocks[block].iter().fold(0, |sum: u32, long| sum.wrapping_add(*long));
        self.blocks[block][5] = self.blocks[block][5].wrapping_sub(sum);
    }

    fn take_block(&mut self) -> usize {
        self.free += 1;
        self.free
    }

    /// Enters a header in its folder's hash table.
    fn entry(&mut self, folder: usize, name: &str, kind: i32) -> usize {
        let mix =
            |hash: usize, byte: u8| (hash * 13 + usize::from(byte.to_ascii_uppercase())) & 0x7FF;
        let (block, slot) = (self.take_block(), 6 + name.bytes().fold(name.len(), mix) % 72);
        let next = std::mem::replace(&mut self.blocks[folder][slot], block as u32);
        self.blocks[block][..2].copy_from_slice(&[2, block as u32]);
        self.blocks[block][124..].copy_from_slice(&[next, folder as u32, 0, kind as u32]);
        self.put_bytes(block, 108, &[&[name.len() as u8], name.as_bytes()].concat());
        self.seal(folder);
        self.seal(block);
        block
    }

    fn file(&mut self, folder: usize, name: &str, bytes: &[u8]) {
        let (header, chunks) =
            (self.entry(folder, name, -3), bytes.chunks(if self.fast { 512 } else { 488 }));
        let count = chunks.len();
        self.blocks[header][2..5].copy_from_slice(&[count as u32, 0, header as u32 + 1]);
        self.blocks[header][81] = bytes.len() as u32;
        for (n, chunk) in chunks.enumerate() {
            let block = self.take_block();
            self.blocks[header][77 - n] = block as u32;
            self.put_bytes(block, if self.fast { 0 } else { 6 }, chunk);
            if !self.fast {
                let next = if n + 1 == count { 0 } else { block + 1 };
                self.blocks[block][..5]
                    .copy_from_slice(&[8, header, n + 1, chunk.len(), next].map(|it| it as u32));
                self.seal(block);
            }
        }
        self.seal(header);
    }
}

/// Puts a boot block at the front of an image, with its checksum.
fn bootable(mut image: Vec<u8>, boot: &[u8]) -> Vec<u8> {
    image[..boot.len()].copy_from_slice(boot);
    let sum: u64 =
        image[..1024].as_chunks().0.iter().map(|&long| u64::from(u32::from_be_bytes(long))).sum();
    image[4..8].copy_from_slice(&(!((sum % 0xFFFF_FFFF) as u32)).to_be_bytes());
    image
}

pub fn dos_disk(fast: bool, script: &str) -> Vec<u8> {
    let mut disk = Disk { blocks: vec![[0; 128]; 1760], free: ROOT + 1, fast };
    (disk.blocks[ROOT][0], disk.blocks[ROOT][3], disk.blocks[ROOT][127]) = (2, 72, 1);
    let [s, c, data] = ["S", "c", "data"].map(|name| disk.entry(ROOT, name, 2));
    disk.file(s, "Startup-Sequence", script.as_bytes());
    disk.file(c, "calls", &fixture("programs/calls.exe"));
    disk.file(data, "level.txt", LEVEL);
    disk.file(ROOT, "game", &fixture("game/game.exe"));
    let boot =
        [&[b'D', b'O', b'S', fast.into()], &longs(&[0, ROOT as u32])[..], &from_hex(BOOTS_DOS)]
            .concat();
    bootable(longs(disk.blocks.as_flattened()), &boot)
}

#[test]
fn both_file_systems_run_their_startup_sequence() {
    for fast in [false, true] {
        let script = "; a comment\r\ncls\r\nEcho \"Loading\"\r\n\r\nCalls >NIL: one two ; the test\r\nEndrun sys:GAME";
        let folder = Folder::with(&[("disk.adf", &dos_disk(fast, script))]);
        let scene = folder.scene(
            "program = { file = 'disk.adf', start = 'MainLoop' }
            events = [{ frame = 2, poke = { score.word = 9 }, mouse = ['left'] }]
            frames = 20",
        );
        let mut play = scene.start().unwrap();
        assert_eq!(finish(&mut play).unwrap(), format!("Loading\n{CALLS_OUTPUT}You caught 9.\n"));
        assert_eq!(play.machine().exit(), Some(0));
    }
}

#[test]
fn a_startup_sequence_stops_at_a_command_that_fails() {
    // `calls` gives 7, which is a failure only below the usual limit of 10.
    for (limit, goes_on) in [("", true), ("FailAt 5", false), ("failat 8", true)] {
        let script = format!("{limit}\ncalls one two\necho later");
        let folder = Folder::with(&[("disk.adf", &dos_disk(false, &script))]);
        let scene = folder.scene("program.file = 'disk.adf'");
        let mut play = scene.start().unwrap();
        assert_eq!(finish(&mut play).unwrap().ends_with("later\n"), goes_on, "{limit}");
        assert!(goes_on || play.machine().exit() == Some(7));
    }
}

#[test]
fn the_small_commands_of_workbench_are_built_in() {
    let script = "SetPatch >NIL:\ntype data/level.txt\nmakedir RAM:d\ncopy data to RAM:d all\n\
        if exists RAM:d/level.txt\necho \"a*Nb\" noline\nelse\necho never\nendif\n\
        delete RAM:d/level.txt\nif not exists data/level.txt\necho lost\nendif\ncalls one two\nendcli\necho late";
    let folder = Folder::with(&[("disk.adf", &dos_disk(false, script))]);
    let scene = folder.scene("program.file = 'disk.adf'");
    let level = String::from_utf8_lossy(LEVEL);
    assert_eq!(finish(&mut scene.start().unwrap()).unwrap(), format!("{level}a\nb{CALLS_OUTPUT}"));
}

#[test]
fn a_gzipped_disk_opens_unless_it_is_cut_short() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut gzip, &dos_disk(false, "calls one two")).unwrap();
    let packed = gzip.finish().unwrap();
    let folder = Folder::with(&[("disk.adz", &packed)]);
    let scene = folder.scene("program.file = 'disk.adz'");
    assert_eq!(finish(&mut scene.start().unwrap()).unwrap(), CALLS_OUTPUT);
    assert_mentions(&refusal(&packed[..packed.len() / 2]), &["program", "gzip"]);
}

#[test]
fn a_trackloader_reads_its_sector_at_once_or_in_real_time() {
    let image: Vec<u8> =
        (0..901_120u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    let sector = image[(5 * 11 + 3) * 512..][..512].to_vec();
    let folder = Folder::with(&[("disk.adf", &bootable(image, &fixture("programs/loader.bin")))]);
    // Spinning up takes 19 frames, and 6,900 words of 112 slots another 11 or 12.
    for (drive, frames) in [("instant", 1..=3), ("real", 30..=34)] {
        let scene = folder
            .scene(&format!("frames = 40\nprogram.file = 'disk.adf'\nmachine.drive = '{drive}'"));
        let mut play = scene.start().unwrap();
        while play.machine().chips().ram().word(ChipAddr(0x4_0200)) == 0
            && play.run_frame().unwrap()
        {}
        assert!(
            frames.contains(&play.machine().frame().number),
            "{drive}: {}",
            play.machine().frame().number
        );
        assert_eq!(play.machine().chips().ram()[0x4_0000..][..512], sector);
    }
}

#[test]
fn a_boot_block_reads_through_trackdisk() {
    // Sets io_Length, io_Data and io_Offset, calls DoIO, and jumps to what it read: moveq #0,d0; bra.s *
    let boot = "444f5300 00000000 00000000 237c000002000024 237c000500000028 237c00000400002c 4eaefe38 4ef900050000";
    let mut image = vec![0; 901_120];
    image[1024..1028].copy_from_slice(&[0x70, 0, 0x60, 0xFE]);
    let folder = Folder::with(&[("disk.adf", &bootable(image, &from_hex(boot)))]);
    let text = "program.file = 'disk.adf'\nassert = [{ frame = 1, hangs = true, peek = { '$50000'.long = 0x700060FE } }]";
    assert_eq!(failures(&folder.scene(text)), "");
}

#[test]
fn a_bad_disk_says_what_is_wrong() {
    let good = dos_disk(false, "game");
    let flipped = |at: usize| [&good[..at], &[good[at] ^ 1], &good[at + 1..]].concat();
    let cases = [
        (good[..500_000].to_vec(), "cut short: it has 500000 bytes of 901120"),
        (good.repeat(2), "only double density"),
        (flipped(100), "checksum is wrong"),
        (flipped(ROOT * 512 + 40), "the file system is damaged"),
        (vec![0; 901_120], "no boot block"),
        (dos_disk(false, "cls\nabsent"), "s/startup-sequence:2: the disk has no command `absent`"),
        (dos_disk(false, "data/level.txt"), "data/level.txt: at byte 0: this is not the header"),
        (dos_disk(false, "cls"), "starts no program"),
    ];
    for (bytes, cause) in cases {
        assert_mentions(&refusal(&bytes), &["program", cause]);
    }
}
