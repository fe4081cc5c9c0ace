//! Which of a game's passes each video frame shows.
//!
//! A picture appears some time after the pass that drew it, and how long after depends on the
//! build's speed. So each word of memory is stamped with the pass that wrote it, and a frame is known
//! by the stamps of what is new in it. A write that shows nothing new must not count, since whether
//! it comes before the beam or after depends on speed too.

use std::ops::Range;

use blitbob_blitter::{Channel, ChipAddr, Reg, Registers, Slots};
use blitbob_chipset::{FetchedLine, LINE};
use blitbob_system::{Access, Address};

use crate::blit::written;

/// A blit that an interrupt starts so soon after the last is the next of a queue.
const QUEUE_GAP: Slots = Slots(4 * LINE.0);
/// So many whole lines of a plane that were not on show are another buffer. Scrolling brings fewer.
const LINES_OF_A_SWAP: u32 = 24;
/// In a stamp. What an interrupt keeps for itself is no news to the next one.
const BY_INTERRUPT: u32 = 1 << 31;
const PAGE_WORDS: usize = 1 << 15;
/// DMACON: BPLEN, COPEN and SPREN; and DMAEN.
const DISPLAY_DMA: u16 = 0x01A0;
const ALL_DMA: u16 = 0x0200;

/// The latest passes whose work has been shown, as a video frame ends. Pass 0 is the start-up.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShownPasses {
    /// In a buffer that this frame has swapped in, if it has.
    pub swapped: Option<u64>,
    /// In any other change of the planes, the Copper's list, the sprites or the display's registers.
    pub changed: u64,
}

/// A word of chip RAM as the display last fetched it.
#[derive(Clone, Copy, Debug, Default)]
struct Seen {
    word: u16,
    /// The low bits of the video frame's number.
    frame: u16,
}

/// The lines of one plane that were not on show in the frame before, and their latest pass.
#[derive(Clone, Copy, Debug, Default)]
struct NewLines {
    count: u32,
    pass: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct PassStamps {
    pass: u32,
    /// How many interrupts the 68000 is in as a pass begins.
    depth: u8,
    /// For each 64 KiB that has been written.
    pages: Vec<Vec<u32>>,
    /// The latest pass whose data the present interrupt has read, and any earlier one has.
    read_in_interrupt: u32,
    read_before: u32,
    /// It is stamped when it ends, since it may be following the beam down the screen.
    running: Option<(Registers, u32)>,
    /// The end and the pass of the blit before.
    last_blit: (Slots, u32),
    frame: u16,
    /// Counts only the frames that show planes, so that a display that comes back is no swap.
    shown_frame: u16,
    seen: Vec<Seen>,
    /// What the 68000 last wrote to each register.
    registers: [u16; 256],
    new_lines: [NewLines; 6],
    /// The latest change, which shows from the next line that is fetched; and the latest so shown.
    pending: u32,
    shown: Option<u32>,
    /// The latest pass to choose a Copper list, which shows from the next frame.
    list: u32,
    pub finished: ShownPasses,
}

impl PassStamps {
    /// For so many bytes of chip RAM.
    pub fn new(ram: usize) -> Self {
        Self {
            pass: 0,
            depth: 0,
            pages: vec![Vec::new(); 256],
            read_in_interrupt: 0,
            read_before: 0,
            running: None,
            last_blit: (Slots(0), 0),
            frame: 2,
            shown_frame: 2,
            seen: vec![Seen::default(); ram / 2],
            registers: [0; 256],
            new_lines: Default::default(),
            pending: 0,
            shown: None,
            list: 0,
            finished: ShownPasses::default(),
        }
    }

    pub fn begin_pass(&mut self, depth: u8) {
        self.pass += 1;
        self.depth = depth;
    }

    /// The pass for which the 68000 works, in `depth` interrupts. An interrupt that shows what a
    /// pass has left for it works for that pass, whichever is running by then.
    fn author(&self, depth: u8) -> u32 {
        let has_news = depth > self.depth && self.read_in_interrupt > self.read_before;
        if has_news { self.read_in_interrupt } else { self.pass }
    }

    fn stamp_of(&self, address: u32) -> u32 {
        self.raw_stamp_of(address) & !BY_INTERRUPT
    }

    fn raw_stamp_of(&self, address: u32) -> u32 {
        let word = address as usize / 2;
        self.pages[word / PAGE_WORDS % 256].get(word % PAGE_WORDS).copied().unwrap_or(0)
    }

    fn stamp(&mut self, bytes: Range<u32>, pass: u32) {
        for word in bytes.start as usize / 2..bytes.end as usize / 2 {
            let page = &mut self.pages[word / PAGE_WORDS % 256];
            page.resize(PAGE_WORDS, 0);
            page[word % PAGE_WORDS] = pass;
        }
    }

    pub fn interrupted(&mut self, depth: u8) {
        if depth == self.depth + 1 {
            self.read_before = self.read_before.max(std::mem::take(&mut self.read_in_interrupt));
        }
    }

    /// The 68000, which is in `depth` interrupts, uses its bus.
    #[inline(never)]
    pub fn access(&mut self, Access { address, word, lanes, .. }: Access, depth: u8) {
        if lanes == 0 {
            let stamp = self.raw_stamp_of(address.0);
            if depth > self.depth && stamp & BY_INTERRUPT == 0 {
                self.read_in_interrupt = self.read_in_interrupt.max(stamp);
            }
        } else if let Some(offset @ ..0x200) = address.0.checked_sub(Address::CUSTOM.0) {
            self.register_written(Reg(offset as u16), word, self.author(depth));
        } else {
            let mark = if depth > self.depth { BY_INTERRUPT } else { 0 };
            self.stamp(address.0..address.0 + 2, self.author(depth) | mark);
        }
    }

    /// The disk or the stand-in has filled some bytes.
    pub fn loaded(&mut self, bytes: &Range<ChipAddr>) {
        self.stamp(bytes.start.0..bytes.end.0, self.pass);
    }

    fn register_written(&mut self, reg: Reg, value: u16, pass: u32) {
        let is_new = std::mem::replace(&mut self.registers[usize::from(reg.0 / 2)], value) != value;
        let switches = if value & 0x8000 == 0 { DISPLAY_DMA | ALL_DMA } else { DISPLAY_DMA };
        let is_of_display = (Reg::DIWSTRT..=Reg::DDFSTOP).contains(&reg) || reg >= Reg::BPL1PTH;
        if is_new && (Reg::COP1LCH..=Reg::COP2LCL).contains(&reg) {
            self.list = self.list.max(pass);
        } else if is_new && is_of_display || reg == Reg::DMACON && value & switches != 0 {
            self.pending = self.pending.max(pass);
        }
    }

    /// The 68000, which is in `depth` interrupts, or else the Copper has started a blit.
    pub fn blit_started(&mut self, registers: Registers, at: Slots, depth: Option<u8>) {
        self.blit_ended(at);
        let (end, earlier) = self.last_blit;
        let is_queued = depth.is_some_and(|depth| depth > self.depth) && at - end < QUEUE_GAP;
        self.running =
            Some((registers, if is_queued { earlier } else { self.author(depth.unwrap_or(0)) }));
    }

    pub fn blit_ended(&mut self, at: Slots) {
        if let Some((registers, pass)) = self.running.take() {
            self.last_blit = (at, pass);
            for row in written(&registers) {
                self.stamp(row, pass);
            }
        }
    }

    /// Notes a word that the display fetches, and gives what it was if it was on show in this
    /// `frame` or the one before.
    fn see(&mut self, address: ChipAddr, word: u16, frame: u16) -> Option<u16> {
        let place = address.0 as usize / 2 % self.seen.len();
        let before = std::mem::replace(&mut self.seen[place], Seen { word, frame });
        (frame.wrapping_sub(before.frame) <= 1).then_some(before.word)
    }

    /// The Copper or a sprite has fetched a word.
    #[inline(never)]
    pub fn list_fetched(&mut self, address: ChipAddr, word: u16) {
        if self.see(address, word, self.frame) != Some(word) {
            self.pending = self.pending.max(self.stamp_of(address.0));
        }
    }

    #[inline(never)]
    pub fn line_fetched(&mut self, line: &FetchedLine) {
        let now = line.blitter().registers().pointers[Channel::D as usize].0;
        let (blitted, blit_pass) = self.running.map_or((0..0, 0), |(started, pass)| {
            let first = started.pointers[Channel::D as usize].0;
            (first.min(now)..first.max(now), pass)
        });
        for plane in 0..6 {
            let (mut is_new, mut latest) = (None, 0);
            for (address, word) in line.visible_words(plane) {
                let before = self.see(address, word, self.shown_frame);
                let pass =
                    if blitted.contains(&address.0) { blit_pass } else { self.stamp_of(address.0) };
                if before.is_some_and(|before| before != word) {
                    self.pending = self.pending.max(pass);
                }
                is_new = Some(is_new.unwrap_or(true) && before.is_none());
                latest = pass.max(latest);
            }
            if is_new == Some(true) {
                let NewLines { count, pass } = self.new_lines[plane];
                self.new_lines[plane] = NewLines { count: count + 1, pass: pass.max(latest) };
            }
        }
        self.shown = Some(self.pending);
    }

    pub fn end_frame(&mut self) {
        let swaps = std::mem::take(&mut self.new_lines)
            .into_iter()
            .filter(|it| it.count >= LINES_OF_A_SWAP);
        self.shown_frame = self.shown_frame.wrapping_add(self.shown.is_some().into());
        self.finished = ShownPasses {
            swapped: swaps.map(|it| it.pass.into()).max(),
            changed: self.shown.take().unwrap_or(self.pending).into(),
        };
        self.pending = self.pending.max(self.list);
        self.frame = self.frame.wrapping_add(1);
    }
}
