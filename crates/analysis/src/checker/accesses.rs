//! The 68000 in memory that is not its program's, or no longer is.

use blitbob_blitter::Slots;
use blitbob_os::{Holder, Refusal};
use blitbob_system::{Access, Address};

use super::fault::{Fault, Touch};
use super::ledger::{Block, EXEC_POINTER, FREED, Ledger};
use super::notes::{Here, Notes};
use super::opcode::POST_INCREMENT;
use crate::Certainty::{self, Hint, Warning};

/// What a shell gives a program unless it is told otherwise.
pub(super) const SHELL_STACK: u32 = 4000;
/// The 68000's own vectors end here, and those that no Amiga uses at `USER_VECTORS_END`.
const VECTORS_END: Address = Address(0x100);
const USER_VECTORS_END: Address = Address(0x400);
const LOW_END: Address = Address(0x1000);
/// An instruction's own exception reads one of these.
const OWN_VECTORS: std::ops::Range<Address> = Address(0x0C)..Address(0x30);
/// An access within so many bytes of a block was meant for it.
const NEAR: u32 = 1024;
/// The turns of a loop that fills memory are no further apart.
const TURN: Slots = Slots(48);

#[derive(Clone, Debug, Default)]
pub(super) struct Accesses {
    /// The latest write to the edge of a block: when, where, by which instruction and in which routine.
    edge: (Slots, Address, Address, Address),
    /// The latest request for memory that has failed.
    pub refusal: Option<Refusal>,
    /// The program has shut the system out, and so may mean to take its memory.
    pub is_shut_out: bool,
    /// The first such write, and its instruction.
    pub trampled: Option<(Address, Address)>,
}

fn is_own(block: &Block) -> bool {
    block.holder != Holder::System
}

/// The program's block that an unowned address is near.
fn near_block(ledger: &Ledger, address: Address) -> Option<&Block> {
    let [before, after] = ledger.neighbours(address).map(|block| block.filter(|it| is_own(it)));
    before
        .filter(|it| address < it.bytes.end + NEAR)
        .or(after.filter(|it| it.bytes.start < address + NEAR))
}

/// What is wrong with touching an unowned address near a block, or a freed one.
pub(super) fn misuse(ledger: &Ledger, address: Address, touch: Touch) -> Option<(Address, Fault)> {
    if ledger.flags(address) & FREED != 0 {
        let freed_by = ledger.freed_by(address);
        return Some((freed_by.unwrap_or_default(), Fault::Freed { touch, address, freed_by }));
    }
    let block = near_block(ledger, address).filter(|_| address >= LOW_END)?;
    Some((
        block.bytes.start,
        Fault::Outside { touch, address, block: block.bytes.clone(), holder: block.holder },
    ))
}

impl Accesses {
    /// Says whether the value is worth following, to see whether it is used.
    pub fn read_unowned(
        &mut self,
        address: Address,
        here: Here,
        ledger: &Ledger,
        notes: &mut Notes,
    ) -> bool {
        let (opcode, touch) = (here.opcode(), Touch::Read);
        let misuse = misuse(ledger, address, touch);
        let is_followed = misuse.is_some();
        match misuse {
            _ if !opcode.means_its_reads() => {}
            // Reading a word too many does no harm until it is used.
            Some((_, Fault::Outside { .. })) => {}
            Some((subject, fault)) => notes.add(here, Warning, [subject, here.routine()], fault),
            None if address >= LOW_END => notes.add(
                here,
                Hint,
                [ledger.gap(address).start; 2],
                Fault::Unasked { touch, address },
            ),
            None => {
                let is_copying = opcode.operand() >> 3 == POST_INCREMENT;
                let is_vector = opcode.size() == 4
                    && (address >= EXEC_POINTER.end && address < VECTORS_END || is_copying);
                if !is_vector && !OWN_VECTORS.contains(&address) {
                    notes.add(
                        here,
                        Hint,
                        [Address(0), here.routine()],
                        Fault::Low { touch, address, after: self.refusal },
                    );
                }
            }
        }
        is_followed
    }

    pub fn write_unowned(
        &mut self,
        address: Address,
        here: Here,
        ledger: &mut Ledger,
        notes: &mut Notes,
    ) {
        let (touch, gap) = (Touch::Write, ledger.gap(address));
        let stack_pointer = here.calls.latest().map(|(_, stack)| stack);
        let is_below_stack = gap.end == ledger.stack.start
            && (here.opcode().pushes() || stack_pointer.is_some_and(|it| gap.contains(&it)))
            && gap.end.0 - address.0 < 1 << 16;
        let overflown = ledger.neighbours(address)[1].filter(|it| {
            is_below_stack
                || here.opcode().pushes() && it.bytes.start < address + NEAR && is_own(it)
        });
        if address < LOW_END {
            self.write_low(address, here, ledger, notes);
        } else if let Some(block) = overflown {
            notes.add(here, Warning, [gap.end; 2], Fault::StackOverflow { bytes: block.size() });
            ledger.give_up(&(gap.start.max(LOW_END)..gap.end));
        } else if let Some((subject, fault)) = misuse(ledger, address, touch) {
            notes.add(here, Warning, [subject, here.routine()], fault);
            // The rest of a long overrun follows from its start.
            if here.opcode().destination() >> 3 == POST_INCREMENT && address >= gap.start + NEAR / 2
            {
                ledger.give_up(&gap);
            }
        } else {
            let certainty = self.take(address, here.pc);
            notes.add(here, certainty, [Address(0); 2], Fault::Unasked { touch, address });
            ledger.give_up(&(gap.start.max(LOW_END)..gap.end));
        }
    }

    /// A program that never returns to the system may use all memory as it likes.
    pub fn take(&mut self, address: Address, instruction: Address) -> Certainty {
        if !self.is_shut_out {
            return Warning;
        }
        self.trampled.get_or_insert((address, instruction));
        Hint
    }

    fn write_low(&mut self, address: Address, here: Here, ledger: &mut Ledger, notes: &mut Notes) {
        let size = here.opcode().size();
        let certainty = match address {
            _ if size == 4 && (EXEC_POINTER.end..VECTORS_END).contains(&address) => return,
            _ if self.refusal.is_some() || size == 1 && address < VECTORS_END => Warning,
            _ if address >= USER_VECTORS_END || EXEC_POINTER.contains(&address) => {
                self.take(address, here.pc)
            }
            _ => Hint,
        };
        let fault = Fault::Low { touch: Touch::Write, address, after: self.refusal };
        notes.add(here, certainty, [Address(1), here.routine()], fault);
        if address >= VECTORS_END && certainty == Hint {
            ledger.give_up(&(VECTORS_END..LOW_END));
        }
    }

    /// Blocks lie side by side, so an overrun is seen as a loop that goes from one into the next.
    pub fn write_edge(
        &mut self,
        Access { due, address, .. }: Access,
        here: Here,
        ledger: &mut Ledger,
        notes: &mut Notes,
    ) {
        if EXEC_POINTER.contains(&address) {
            return self.write_low(address, here, ledger, notes);
        }
        let (then, last, pc, routine) =
            std::mem::replace(&mut self.edge, (due, address, here.pc, here.routine()));
        let steps = matches!(here.opcode().destination() >> 3, POST_INCREMENT | 4);
        let is_same_loop = steps
            && pc.0.abs_diff(here.pc.0) < 64
            && routine == here.routine()
            && due - then <= TURN;
        let left = ledger
            .block(last)
            .filter(|it| last.0.abs_diff(address.0) <= 6 && !it.bytes.contains(&address));
        if let Some(block) = left.filter(|_| is_same_loop) {
            let fault = if here.opcode().pushes() {
                Fault::StackOverflow { bytes: block.size() }
            } else {
                Fault::Outside {
                    touch: Touch::Write,
                    address,
                    block: block.bytes.clone(),
                    holder: block.holder,
                }
            };
            notes.add(here, Warning, [block.bytes.start, here.routine()], fault);
        }
    }
}

/// Follows the first write to a word.
pub(super) fn measure_stack(address: Address, here: Here, ledger: &mut Ledger, notes: &mut Notes) {
    // Start-up code marks the bottom of the stack, to see later whether that was reached.
    if !ledger.stack.contains(&address) || !here.opcode().pushes() {
        return;
    }
    let depth = ledger.stack.end.0 - address.0;
    if depth > SHELL_STACK && ledger.peaks.stack <= SHELL_STACK {
        notes.add(here, Hint, [Address(0); 2], Fault::DeepStack);
    }
    ledger.peaks.stack = ledger.peaks.stack.max(depth);
}
