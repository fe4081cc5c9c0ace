//! How long whole turns of a waiting loop take, while the chips have nothing due.
//!
//! How long a turn takes depends only on the free slots and the blit's pattern ahead of it. Those
//! repeat from line to line, so each case is worked out once.

use blitbob_blitter::{Reg, Slots};

use super::contest::Contest;
use super::stretches::Stretches;

/// A 68000's bus cycle is four clocks.
pub const BUS_CYCLE: Slots = Slots(2);
/// A tick of the E clock, which the CIAs go by, is so many slots.
pub const E_CLOCK: u64 = 5;
/// The most instructions in a turn.
pub const LONGEST_TURN: usize = 24;
/// Spreads the bits of a case over the top of its product.
pub(super) const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;
const REMEMBERED: usize = 1 << 11;

/// For each instruction of a turn, its slots in many turns.
pub type TurnTimes = [u32; LONGEST_TURN];

/// An access to a CIA that is due at `ready` waits for the E clock, and is made in the slot after a tick.
#[inline]
pub fn e_clock_slot(ready: Slots) -> Slots {
    Slots((ready.0 + 2).next_multiple_of(E_CLOCK) + 1)
}

/// One thing that the 68000 asks of the bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BusStep {
    /// Time off the chip bus.
    Wait(Slots),
    /// It samples the interrupt pins.
    Sample,
    /// A slot of the chip bus, for a word that is known.
    Memory,
    /// A slot of the chip bus, to read a register.
    Register(Reg),
    /// A read of a CIA.
    Cia,
    /// The access before this was a write.
    Stored,
    /// An instruction ends.
    End,
}

/// The use that one turn of a waiting loop makes of the bus.
#[derive(Clone, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a separate fact about the loop")]
pub struct TurnPattern {
    /// It tells this pattern from all others that share a [`TurnCache`].
    pub number: u32,
    /// In order.
    pub steps: Vec<BusStep>,
    /// The place among them of a read of VHPOSR whose slot number the loop keeps.
    pub keeps_beam: Option<usize>,
    /// The loop keeps BZERO, in a register or a flag.
    pub keeps_zero: bool,
    /// It reads VPOSR or VHPOSR.
    pub polls_beam: bool,
    /// How often it reads VHPOSR.
    pub reads_of_line: u8,
    /// It changes words of chip RAM, which the next line might show.
    pub stays_in_line: bool,
    /// It reads a CIA.
    pub polls_cia: bool,
    /// No turn takes less time.
    pub shortest: Slots,
}

/// The pattern's number with the modes and the E clock's phase, the blit's pattern, and the free slots.
type Case = [u64; 3];

/// The course of one turn, or of as many as a [`Contest`] can see, in slots from the start.
#[derive(Clone, Copy, Default)]
pub(crate) struct Turn {
    case: Case,
    pub yielded: u64,
    /// 0 if it is too long to work out.
    pub len: u8,
    pub steps: u8,
    /// Where its last access leaves the beam.
    pub reached: u8,
    /// Where it reads VHPOSR.
    pub reads_beam: u8,
    /// The slots of each instruction.
    pub times: [u8; LONGEST_TURN],
}

/// The turns that have been worked out.
#[derive(Clone, Default)]
pub struct TurnCache {
    turns: Vec<Turn>,
    pub(crate) stretches: Stretches,
}

impl TurnCache {
    #[inline]
    pub(crate) fn prepare(&mut self) {
        if self.turns.is_empty() {
            self.turns = vec![Turn::default(); REMEMBERED];
        }
    }

    /// One turn, or as `many` as the contest can see.
    #[inline]
    pub(crate) fn get(
        &mut self,
        pattern: &TurnPattern,
        contest: Contest,
        phase: u64,
        many: bool,
    ) -> &Turn {
        let modes =
            u64::from(many) << 2 | u64::from(contest.priority) << 1 | u64::from(contest.blitting);
        let case =
            [u64::from(pattern.number) << 8 | phase << 3 | modes, contest.takes, contest.free];
        let mixed = case
            .iter()
            .fold(0, |mixed: u64, part| (mixed.rotate_left(29) ^ part).wrapping_mul(MIXER));
        let turn = &mut self.turns[(mixed >> 53) as usize % REMEMBERED];
        // Comparing the arrays would wait for the case to be stored first.
        if (0..3).fold(0, |differ, n| differ | turn.case[n] ^ case[n]) != 0 {
            *turn = Turn { case, ..work_out(pattern, contest, phase, many) };
        }
        turn
    }
}

#[inline(never)]
fn work_out(pattern: &TurnPattern, mut contest: Contest, phase: u64, many: bool) -> Turn {
    let turns = std::iter::successors(Some(Turn::default()), |&turn| {
        one_more(pattern, &mut contest, phase, turn)
    });
    turns.take(if many { usize::MAX } else { 2 }).last().unwrap_or_default()
}

fn one_more(
    pattern: &TurnPattern,
    contest: &mut Contest,
    phase: u64,
    mut turn: Turn,
) -> Option<Turn> {
    let mut ready = u32::from(turn.len);
    let (mut instruction, mut began) = (0, ready);
    for (place, &access) in pattern.steps.iter().enumerate() {
        let (slot, reached) = match access {
            BusStep::Wait(time) => {
                ready += time.0 as u32;
                continue;
            }
            BusStep::Stored => continue,
            BusStep::End => {
                turn.times[instruction] =
                    turn.times[instruction].wrapping_add((ready - began) as u8);
                (instruction, began) = (instruction + 1, ready);
                continue;
            }
            // Sampling the pins brings the beam that far.
            BusStep::Sample => {
                turn.reached = turn.reached.max(ready as u8);
                continue;
            }
            BusStep::Cia => {
                let slot = (e_clock_slot(Slots(phase + u64::from(ready))).0 - phase) as u32;
                (slot, slot)
            }
            BusStep::Memory | BusStep::Register(_) => {
                contest.access(ready).map(|it| (it, it + 1))?
            }
        };
        if pattern.keeps_beam == Some(place) {
            turn.reads_beam = slot as u8;
        }
        turn.reached = reached as u8;
        ready = slot + 2;
    }
    contest.pass(ready)?;
    Some(Turn { len: ready as u8, steps: contest.steps as u8, yielded: contest.yielded, ..turn })
}
