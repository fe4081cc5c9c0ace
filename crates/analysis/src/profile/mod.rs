//! Where the time goes: by instruction, by sprite and by frame.

mod loads;
mod pace;
mod swaps;
mod waits;

use std::collections::BTreeMap;
use std::ops::Range;

use blitbob_blitter::{Activity, Channel, ChipAddr, Registers, Slots};
use blitbob_chipset::{Chipset, Owner, SlotRecord};
use blitbob_system::{Address, InstructionKind};

pub use self::loads::{OwnFrame, OwnFrames};
use self::pace::Pace;
use self::swaps::Swaps;
pub use self::waits::Doing;
use self::waits::{Judged, Waits};
use crate::display::Strip;
use crate::{Blit, Detail, Ran, is_cookie_cut};

/// To whom a cost is charged.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Payer {
    /// An instruction of the 68000 or the Copper.
    Instruction(Address),
    /// The blits that one starts for one caller.
    Blit {
        /// The instruction.
        at: Address,
        /// The call that led to it, or 0.
        caller: Address,
    },
    /// A sprite of the handler's.
    Sprite(String),
    /// Other native code, or a blit that began before the profile.
    Host,
}

macro_rules! costs {
    ($($(#[$doc:meta])* $field:ident,)*) => {
        /// Counts of blits, words and slots.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
        pub struct Costs {
            $($(#[$doc])* pub $field: u64,)*
        }

        impl std::ops::AddAssign for Costs {
            fn add_assign(&mut self, other: Self) {
                $(self.$field += other.$field;)*
            }
        }
    };
}

costs! {
    /// Blits started.
    blits,
    /// The words that they read and wrote.
    transfers,
    /// The slots from their starts to their ends.
    blitter_slots,
    /// Those of them that bitplanes and sprites took.
    lost_to_display,
    /// The 68000's slots of work.
    cpu_working,
    /// Its slots in loops that poll BBUSY.
    cpu_waiting_for_blitter,
    /// The slots by which others' use of the bus held up its work.
    cpu_waiting_for_bus,
    /// Its slots in waits for the beam, an interrupt or a button.
    cpu_idle,
    /// Words written, and blitted over before anything showed or read them.
    words_unseen,
    /// Words written as they already were.
    words_unchanged,
    /// Words fetched by a channel that the minterm ignores.
    words_ignored,
    /// Words moved for the spare column of a BOB that is not shifted.
    words_spare,
}

/// Adds up a run.
#[derive(Clone, Debug)]
pub struct Profiler {
    /// The 68000's waits, since this was last cleared.
    pub waited: Vec<(Doing, Range<Slots>)>,
    /// Blits' words and slots are counted only with every slot.
    pub(crate) detail: Detail,
    pace: Pace,
    places: BTreeMap<Payer, u32>,
    costs: Vec<Costs>,
    /// Who pays for the latest blit, and the channels that it ignores.
    blit: (u32, [bool; 4]),
    is_blitting: bool,
    /// For each word of chip RAM, who blitted it, if nothing has read it since.
    unread: Vec<Option<u32>>,
    waits: Waits,
    swaps: Swaps,
    ran_until: Option<Slots>,
    /// How many interrupts the 68000 is in.
    depth: u8,
    judged: Vec<Judged>,
    /// The end of the last instruction whose kind is known.
    judged_until: Slots,
    /// When the 68000 last left an idle loop.
    woke: Slots,
}

impl Profiler {
    /// For a machine with these chips, whose next frame is `frame`.
    pub(crate) fn new(chips: &Chipset, frame: u64) -> Self {
        Self {
            waited: Vec::new(),
            detail: Detail::Blits,
            pace: Pace::new(frame, chips.frame_start()..chips.next_vertical_blank()),
            places: BTreeMap::from([(Payer::Host, 0)]),
            costs: vec![Costs::default()],
            blit: (0, [false; 4]),
            is_blitting: false,
            unread: vec![None; chips.ram().len() / 2],
            waits: Waits::default(),
            swaps: Swaps::default(),
            ran_until: None,
            depth: 0,
            judged: Vec::new(),
            judged_until: chips.now(),
            woke: chips.now(),
        }
    }

    /// All that has been charged, in order of payer.
    pub fn costs(&self) -> impl Iterator<Item = (&Payer, Costs)> {
        let all = self.places.iter().map(|(payer, &place)| (payer, self.costs[place as usize]));
        all.filter(|(_, costs)| *costs != Costs::default())
    }

    fn place_of(&mut self, payer: Payer) -> u32 {
        *self.places.entry(payer).or_insert_with(|| {
            self.costs.push(Costs::default());
            self.costs.len() as u32 - 1
        })
    }

    pub(crate) fn blit_started(&mut self, blit: &Blit) {
        let place = self.place_of(match (blit.origin.address(), &blit.sprite) {
            (Some(at), _) => Payer::Blit { at, caller: blit.callers.first().unwrap_or_default() },
            (_, Some(name)) => Payer::Sprite(name.clone()),
            _ => Payer::Host,
        });
        self.blit = (place, Channel::ALL.map(|channel| ignores(&blit.registers, channel)));
        self.is_blitting = true;
        self.pace.totals.blits += 1;
        self.costs[place as usize].blits += 1;
        self.costs[place as usize].words_spare += spare_words(&blit.registers);
    }

    pub(crate) fn blit_ended(&mut self) {
        self.is_blitting = false;
    }

    /// What leads up to the program's own display is start-up, even after a wait.
    pub(crate) fn taken_over(&mut self) {
        self.pace.begin_again();
    }

    /// The display has fetched one line of a plane.
    pub(crate) fn fetched(&mut self, &Strip { at, line, plane, start, bytes, .. }: &Strip) {
        let since = self.swaps.fetched(at, line, plane, ChipAddr(start));
        // Between two swaps with no idle wait, the swaps are all there is to go by.
        if since.is_some_and(|since| self.woke < since) && self.is_never_idle() {
            self.pace.swapped(at);
        }
        (start..start + bytes).step_by(2).for_each(|address| self.read(ChipAddr(address)));
    }

    #[inline]
    pub(crate) fn read(&mut self, address: ChipAddr) {
        *self.word(address) = None;
    }

    pub(crate) fn ran(&mut self, mut ran: Ran) {
        let instruction = &mut ran.instruction;
        // The time that the stand-in takes for a call counts as the next instruction's.
        let start = self.ran_until.replace(instruction.end).unwrap_or(instruction.start);
        instruction.unhindered += instruction.start - start;
        instruction.start = start;
        self.depth = ran.depth;
        self.waits.feed(ran, &mut self.judged);
        self.charge_judged();
    }

    fn is_never_idle(&self) -> bool {
        self.ran_until.is_some() && !self.pace.has_passes() && !self.waits.is_idling()
    }

    fn word(&mut self, address: ChipAddr) -> &mut Option<u32> {
        let index = address.0 as usize / 2 % self.unread.len();
        &mut self.unread[index]
    }

    pub(crate) fn slot(&mut self, slot: &SlotRecord) {
        let (place, ignored) = self.blit;
        let costs = &mut self.costs[place as usize];
        if slot.signals.working || slot.blitter != Activity::None {
            costs.blitter_slots += 1;
            costs.lost_to_display +=
                u64::from(matches!(slot.owner, Owner::Bitplane(_) | Owner::Sprite));
        }
        let Activity::Transfer(transfer) = slot.blitter else { return };
        let writes = transfer.channel == Channel::D;
        costs.transfers += 1;
        costs.words_ignored += u64::from(ignored[transfer.channel as usize]);
        costs.words_unchanged += u64::from(writes && slot.replaced == transfer.word);
        let earlier = std::mem::replace(self.word(transfer.address), writes.then_some(place));
        if let Some(earlier) = earlier.filter(|_| writes) {
            self.costs[earlier as usize].words_unseen += 1;
        }
    }

    fn charge_judged(&mut self) {
        let mut judged = std::mem::take(&mut self.judged);
        for Judged { ran: Ran { instruction, depth }, doing, ends_idling } in judged.drain(..) {
            let (start, end) = (instruction.start, instruction.end);
            self.judged_until = end;
            if ends_idling {
                self.woke = start;
                self.pace.wakes(start);
            } else if instruction.kind == InstructionKind::Interrupt
                && self.waits.idles_at(depth.wrapping_sub(1))
            {
                self.pace.interrupted(start);
            }
            let (place, slots) =
                (self.place_of(Payer::Instruction(instruction.address)), end - start);
            let costs = &mut self.costs[place as usize];
            match doing {
                Doing::Work => {
                    if depth == 0 {
                        self.pace.totals.main_work += slots;
                    }
                    costs.cpu_working += instruction.unhindered.min(slots).0;
                    costs.cpu_waiting_for_bus += (slots - instruction.unhindered).0;
                    continue;
                }
                Doing::BlitterWait => costs.cpu_waiting_for_blitter += slots.0,
                Doing::Idle => {
                    costs.cpu_idle += slots.0;
                    self.pace.waits(start);
                }
            }
            if doing == Doing::Idle && !self.is_blitting {
                self.pace.totals.idle += slots;
            }
            match self.waited.last_mut() {
                Some((kind, span)) if *kind == doing && span.end == start => span.end = end,
                _ => self.waited.push((doing, start..end)),
            }
        }
        self.judged = judged;
    }

    /// Ends a frame of a program.
    pub fn end_frame(&mut self, chips: &Chipset) {
        let is_idle = self.waits.idles_at(self.depth);
        self.pace.end_frame(self.judged_until, chips.frame_start(), is_idle);
    }

    /// A game's pass begins, which is the run's `frame`. The passes are then its own frames.
    pub(crate) fn begin_pass(&mut self, frame: u64, at: Slots) {
        self.pace.begin_pass(frame, at);
    }

    /// Ends a frame of the sprite handler's, which was `allowed` so many video frames.
    pub fn end_pass(&mut self, pass: OwnFrame, allowed: u32, chips: &Chipset) {
        self.pace.end_pass(pass, allowed, chips.next_vertical_blank());
    }

    /// The program's own frames so far.
    pub fn own_frames(&self) -> OwnFrames {
        self.pace.frames(self.judged_until)
    }

    /// Charges the last few instructions, of which it is too early to tell, as work.
    pub fn settle(&mut self) {
        self.waits.end_turn(Doing::Work, &mut self.judged);
        self.charge_judged();
    }
}

fn ignores(registers: &Registers, channel: Channel) -> bool {
    let (minterm, line) = (registers.con0 as u8, registers.is_line());
    let differs = |shift: u8, half: u8| (minterm ^ minterm >> shift) & half != 0;
    match channel {
        Channel::A => !line && !differs(4, 0x0F),
        Channel::B => !line && !differs(2, 0x33),
        Channel::C => !line && !differs(1, 0x55),
        Channel::D => false,
    }
}

fn spare_words(registers: &Registers) -> u64 {
    let is_unshifted = (registers.con0 | registers.con1) >> 12 == 0;
    let has_spare = is_cookie_cut(registers) && registers.last_mask == 0 && registers.width > 1;
    let channels = (registers.con0 >> 8 & 15).count_ones();
    u64::from(has_spare && is_unshifted) * u64::from(channels) * u64::from(registers.height)
}
