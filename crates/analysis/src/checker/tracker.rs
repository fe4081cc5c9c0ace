//! Handing each instruction to the search for unset values, for as long as there are any about.

use blitbob_system::{Access, Address, STAND_IN};

use super::accesses::misuse;
use super::fault::{Fault, Touch};
use super::flow;
use super::ledger::{Ledger, UNOWNED};
use super::notes::{Here, Notes};
use super::values::{Source, Step, Unset, Use, Values};
use crate::Certainty;

/// Unless it is [tireless](Tracker::is_tireless), a value is followed for so many instructions.
const PATIENCE: u32 = 200;

#[derive(Clone, Debug, Default)]
pub(super) struct Tracker {
    pub values: Values,
    /// It follows every instruction, and registers that were never set.
    pub is_tireless: bool,
    patience: u32,
    /// The present instruction, if it is being followed.
    step: Step,
    is_in_step: bool,
}

impl Tracker {
    #[inline]
    pub fn is_following(&self) -> bool {
        self.is_in_step || self.is_tireless
    }

    fn begin(&mut self, here: Here) {
        let step = &mut self.step;
        step.pc = here.pc;
        step.opcode = here.opcode();
        step.second_word = here.words[1];
        step.index = Unset::default();
        step.reads.clear();
        step.writes.clear();
        self.is_in_step = true;
    }

    /// The present instruction reads a word with these unset `bytes`.
    pub fn read(&mut self, address: Address, bytes: u8, here: Here) {
        if bytes != 0 {
            self.patience = PATIENCE;
            if !self.is_in_step {
                self.begin(here);
            }
        }
        if self.is_in_step {
            self.step.reads.push((address, self.values.of_word(address, bytes, here.pc)));
        }
    }

    #[inline]
    pub fn written(&mut self, access: Access) {
        if self.is_in_step {
            self.step.writes.push((access.address, access.lanes));
        }
    }

    #[inline]
    pub fn indexed(&mut self, word: u16) {
        self.step.index = self.step.index.or(self.values.of_index(word));
    }

    /// The next instruction is about to run.
    pub fn instruction(&mut self, here: Here, ledger: &mut Ledger, notes: &mut Notes) {
        if self.is_in_step && self.step.pc == here.pc {
            return;
        }
        self.finish(here, ledger, notes);
        self.patience = self.patience.saturating_sub(1);
        if self.patience == 0 && !self.is_tireless {
            self.values.forget_registers();
        }
        if !self.values.are_all_set() {
            self.begin(here);
        }
    }

    /// Follows the instruction that has run.
    pub fn finish(&mut self, here: Here, ledger: &mut Ledger, notes: &mut Notes) {
        if !std::mem::take(&mut self.is_in_step) {
            return;
        }
        self.step.reads.sort_by_key(|read| read.0);
        self.step.writes.sort_unstable();
        flow::follow(&self.step, &mut self.values, ledger);
        let Some((source, purpose)) = self.values.used.take() else { return };
        // What follows from one use is no news.
        self.values.flags = Unset::default();
        self.values
            .registers
            .iter_mut()
            .filter(|it| it.source == Some(source))
            .for_each(|it| it.bytes = 0);
        if let Some((pc, subject, fault)) =
            blame(source, purpose, self.step.pc, ledger).filter(|it| !STAND_IN.contains(&it.0))
        {
            // A loop that looks for a change may begin with any value as the old one.
            let may_be_meant = purpose == Use::Comparison && matches!(source, Source::Start(_));
            let certainty = if may_be_meant { Certainty::Hint } else { Certainty::Warning };
            notes.add_at(pc, here.calls, certainty, subject, fault);
        }
    }

    /// An interrupt comes, which keeps the flags to itself.
    pub fn interrupt(&mut self, here: Here, ledger: &mut Ledger, notes: &mut Notes) {
        self.finish(here, ledger, notes);
        self.values.flags = Unset::default();
    }
}

/// The instruction at fault when the one at `user` uses an unset value.
fn blame(
    source: Source,
    purpose: Use,
    user: Address,
    ledger: &Ledger,
) -> Option<(Address, [Address; 2], Fault)> {
    let (register, lost_in) = match source {
        Source::Start(register) => (register, None),
        Source::Scratch { register, caller } => (register, Some(caller)),
        Source::Memory { address, reader } => {
            let touch = Touch::Use(purpose, user);
            if ledger.flags(address) & UNOWNED != 0 {
                let (subject, fault) = misuse(ledger, address, touch)?;
                return Some((reader, [subject, reader], fault));
            }
            let block = ledger.block(address)?;
            let subject = [block.caller().unwrap_or(reader); 2];
            return Some((
                reader,
                subject,
                Fault::Unwritten { touch, address, holder: block.holder },
            ));
        }
    };
    let subject = [Address(register.into()), lost_in.unwrap_or_default()];
    Some((user, subject, Fault::UnsetRegister { register, lost_in, purpose }))
}
