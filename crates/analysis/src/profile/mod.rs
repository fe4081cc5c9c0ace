//! Where the time goes: by instruction, by sprite and by frame.

mod blits;
mod loads;
mod pace;
mod swaps;
mod waits;

use std::collections::BTreeMap;
use std::ops::Range;

use blitbob_blitter::Slots;
use blitbob_chipset::{Chipset, FetchedLine};
use blitbob_system::{Address, Instruction, InstructionKind, Turns};

use self::blits::BlitCosts;
pub use self::loads::{OwnFrame, OwnFrames};
use self::pace::Pace;
use self::swaps::Swaps;
pub use self::waits::Doing;
use self::waits::Waits;
use crate::{Blit, Ran};

const RECENT: usize = 1 << 12;
/// An instruction has read at least so many bytes from its address on.
const PREFETCHED: u32 = 6;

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
    pub(crate) words: BlitCosts,
    pace: Pace,
    /// The costs of the 68000's instructions.
    instructions: BTreeMap<Payer, u32>,
    costs: Vec<Costs>,
    /// Spares most instructions the search for their place among those.
    recent: Vec<(Address, u32)>,
    is_blitting: bool,
    waits: Waits,
    swaps: Swaps,
    ran_until: Option<Slots>,
    /// How many interrupts the 68000 is in.
    depth: u8,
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
            words: BlitCosts::default(),
            pace: Pace::new(frame, chips.frame_start()..chips.next_vertical_blank()),
            instructions: BTreeMap::new(),
            costs: Vec::new(),
            recent: vec![(Address(!0), 0); RECENT],
            is_blitting: false,
            waits: Waits::default(),
            swaps: Swaps::default(),
            ran_until: None,
            depth: 0,
            judged_until: chips.now(),
            woke: chips.now(),
        }
    }

    /// All that has been charged, in order of payer.
    pub fn costs(&self) -> impl Iterator<Item = (&Payer, Costs)> {
        let of_cpu =
            self.instructions.iter().map(|(payer, &place)| (payer, self.costs[place as usize]));
        of_cpu.chain(self.words.costs()).filter(|(_, costs)| *costs != Costs::default())
    }

    #[inline]
    fn costs_of(&mut self, instruction: Address) -> &mut Costs {
        let recent = &mut self.recent[instruction.0 as usize / 2 % RECENT];
        if recent.0 != instruction {
            *recent = (instruction, place_of(instruction, &mut self.instructions, &mut self.costs));
        }
        &mut self.costs[recent.1 as usize]
    }

    pub(crate) fn blit_started(&mut self, blit: &Blit) {
        self.words.blit_started(blit);
        self.is_blitting = true;
        self.pace.totals.blits += 1;
    }

    pub(crate) fn blit_ended(&mut self, at: Slots) {
        self.words.blit_ended(at);
        self.is_blitting = false;
    }

    /// What leads up to the program's own display is start-up, even after a wait.
    pub(crate) fn taken_over(&mut self) {
        self.pace.begin_again();
    }

    pub(crate) fn line_fetched(&mut self, line: &FetchedLine) {
        let at = line.time();
        let since = self.swaps.fetched(at, line.number(), line.start(0));
        // Between two swaps with no idle wait, the swaps are all there is to go by.
        if since.is_some_and(|since| self.woke < since) && self.is_never_idle() {
            self.pace.swapped(at);
        }
        self.words.line_fetched(line);
    }

    /// The chips tell of the reads during a blit, each in its place among the blit's words.
    #[inline]
    pub(crate) fn cpu_read(&mut self, address: Address, bytes: u32) {
        if let Some(address) = address.in_chip_ram().filter(|_| !self.is_blitting) {
            self.words.read(address, bytes);
        }
    }

    #[expect(clippy::inline_always, reason = "the instruction is then built where it is kept")]
    #[inline(always)]
    pub(crate) fn ran(&mut self, mut ran: Ran) {
        let instruction = &mut ran.instruction;
        // The time that the stand-in takes for a call counts as the next instruction's.
        let start = self.ran_until.replace(instruction.end).unwrap_or(instruction.start);
        instruction.unhindered += instruction.start - start;
        instruction.start = start;
        self.depth = ran.depth;
        self.cpu_read(instruction.address, PREFETCHED);
        if let Some(doing) = self.waits.ends_turn(&ran) {
            self.charge_turn(doing);
        }
        self.waits.turn.push(ran);
    }

    /// Charges many turns as one, whose instructions each take the time of all theirs.
    pub(crate) fn skipped(&mut self, Turns { first, awaited, instructions }: Turns, depth: u8) {
        if let Some(doing) = self.waits.ends_turn(&Ran { instruction: first, depth }) {
            self.charge_turn(doing);
        }
        let mut end = first.start;
        for (address, time) in instructions {
            let start = end;
            end += time;
            self.waits
                .turn
                .push(Ran { instruction: Instruction { address, start, end, ..first }, depth });
        }
        self.ran_until = Some(end);
        self.charge_turn(Doing::waiting_for(awaited));
    }

    fn is_never_idle(&self) -> bool {
        self.ran_until.is_some() && !self.pace.has_passes() && !self.waits.is_idling()
    }

    /// Charges the instructions since the last branch back, now that their kind is known.
    #[inline(never)]
    fn charge_turn(&mut self, doing: Doing) {
        let mut turn = self.waits.take_turn(doing);
        let may_wake = self.waits.is_idling();
        for ran @ &Ran { ref instruction, depth } in &turn {
            let (start, end) = (instruction.start, instruction.end);
            self.judged_until = end;
            if may_wake {
                self.follow_idling(ran);
            }
            let slots = end - start;
            if doing == Doing::Work && depth == 0 {
                self.pace.totals.main_work += slots;
            }
            let costs = self.costs_of(instruction.address);
            match doing {
                Doing::Work => {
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
        turn.clear();
        self.waits.turn = turn;
    }

    /// Tells the pace if this instruction leaves the idle loop, or interrupts it.
    #[inline(never)]
    fn follow_idling(&mut self, ran @ &Ran { ref instruction, depth }: &Ran) {
        if self.waits.ends_idling(ran) {
            self.woke = instruction.start;
            self.pace.wakes(instruction.start);
        } else if instruction.kind == InstructionKind::Interrupt
            && self.waits.idles_at(depth.wrapping_sub(1))
        {
            self.pace.interrupted(instruction.start);
        }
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
        self.charge_turn(Doing::Work);
    }
}

#[cold]
fn place_of(
    instruction: Address,
    places: &mut BTreeMap<Payer, u32>,
    costs: &mut Vec<Costs>,
) -> u32 {
    let place = *places.entry(Payer::Instruction(instruction)).or_insert(costs.len() as u32);
    costs.resize(places.len(), Costs::default());
    place
}
