//! Which of a game's passes each video frame shows.
//!
//! A picture appears some time after the pass that drew it, and how long after depends on the
//! build's speed. So each word of chip RAM is stamped with the pass that wrote it, and a frame is
//! known by the stamps of the words that the display has fetched.

use std::ops::Range;

use blitbob_blitter::{Channel, ChipAddr, Reg, Registers, Slots};
use blitbob_chipset::{FetchedLine, LINE, Video};

use crate::blit::written;

/// A blit that an interrupt starts so soon after the last is the next of a queue.
const QUEUE_GAP: Slots = Slots(4 * LINE.0);
const LINES: usize = Video::Pal.lines() as usize;

/// The latest passes whose work a video frame has shown. Pass 0 is the start-up.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShownPasses {
    /// In any bitplane.
    pub planes: u64,
    /// In the bitplanes that are not where they were in the frame before.
    pub swapped_planes: u64,
    /// In the Copper's list, the sprites and the display's registers.
    pub rest: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct PassStamps {
    pass: u32,
    /// How many interrupts the 68000 is in as a pass begins.
    depth: u8,
    words: Vec<u32>,
    /// It is stamped when it ends, since it may be following the beam down the screen.
    running: Option<(Registers, u32)>,
    /// The end and the pass of the blit before.
    last_blit: (Slots, u32),
    /// Where each line fetched each plane from.
    starts: Vec<[ChipAddr; 6]>,
    /// The latest pass of all but the planes, which shows from the next line that is fetched.
    rest: u32,
    /// The latest to choose a Copper list, which shows from the next frame.
    list: u32,
    has_fetched: bool,
    open: ShownPasses,
    pub finished: ShownPasses,
}

impl PassStamps {
    /// For so many bytes of RAM.
    pub fn new(ram: usize) -> Self {
        Self {
            pass: 0,
            depth: 0,
            words: vec![0; ram / 2],
            running: None,
            last_blit: (Slots(0), 0),
            starts: vec![[ChipAddr(0); 6]; LINES],
            rest: 0,
            list: 0,
            has_fetched: false,
            open: ShownPasses::default(),
            finished: ShownPasses::default(),
        }
    }

    pub fn begin_pass(&mut self, depth: u8) {
        self.pass += 1;
        self.depth = depth;
    }

    fn stamps(&mut self, bytes: Range<u32>) -> &mut [u32] {
        let first = bytes.start as usize / 2 % self.words.len();
        let end = self.words.len().min(first + bytes.len() / 2);
        &mut self.words[first..end]
    }

    fn latest(&mut self, bytes: Range<u32>) -> u32 {
        self.stamps(bytes).iter().copied().max().unwrap_or(0)
    }

    #[inline(never)]
    pub fn word_written(&mut self, word: ChipAddr) {
        let pass = self.pass;
        self.stamps(word.0..word.0 + 2).fill(pass);
    }

    /// The 68000, which is in `depth` interrupts, or else the Copper has started a blit.
    pub fn blit_started(&mut self, registers: Registers, at: Slots, depth: Option<u8>) {
        self.blit_ended(at);
        let (end, earlier) = self.last_blit;
        let is_queued = depth.is_some_and(|depth| depth > self.depth) && at - end < QUEUE_GAP;
        self.running = Some((registers, if is_queued { earlier } else { self.pass }));
    }

    pub fn blit_ended(&mut self, at: Slots) {
        if let Some((registers, pass)) = self.running.take() {
            self.last_blit = (at, pass);
            for row in written(&registers) {
                self.stamps(row).fill(pass);
            }
        }
    }

    /// The 68000 has written a register.
    pub fn register_written(&mut self, reg: Reg) {
        if (Reg::COP1LCH..=Reg::COP2LCL).contains(&reg) {
            self.list = self.pass;
        } else if (Reg::DIWSTRT..=Reg::DDFSTOP).contains(&reg) || reg >= Reg::BPL1PTH {
            self.rest = self.pass;
        }
    }

    /// The Copper or a sprite has fetched so many bytes.
    #[inline(never)]
    pub fn list_fetched(&mut self, address: ChipAddr, bytes: u32) {
        self.rest = self.rest.max(self.latest(address.0..address.0 + bytes));
    }

    #[inline(never)]
    pub fn line_fetched(&mut self, line: &FetchedLine) {
        let shape = line.shape();
        for plane in (0..6).filter(|&plane| shape.bytes(plane) > 0) {
            let start = line.start(plane);
            let bytes = start.0..start.0 + shape.bytes(plane);
            let pass = u64::from(self.running_over(&bytes, line).max(self.latest(bytes)));
            self.open.planes = self.open.planes.max(pass);
            let before = &mut self.starts[usize::from(line.number()) % LINES][plane];
            if std::mem::replace(before, start) != start {
                self.open.swapped_planes = self.open.swapped_planes.max(pass);
            }
        }
        self.has_fetched = true;
        self.open.rest = self.rest.into();
    }

    /// The pass of the running blit if that has been over some bytes, and otherwise 0.
    fn running_over(&self, bytes: &Range<u32>, line: &FetchedLine) -> u32 {
        let Some((started, pass)) = &self.running else { return 0 };
        let [from, to] =
            [started, &line.blitter().registers()].map(|it| it.pointers[Channel::D as usize].0);
        if from.min(to) < bytes.end && bytes.start < from.max(to) { *pass } else { 0 }
    }

    pub fn end_frame(&mut self) {
        if !std::mem::take(&mut self.has_fetched) {
            self.open.rest = self.rest.into();
        }
        self.finished = std::mem::take(&mut self.open);
        self.rest = self.rest.max(self.list);
    }
}
