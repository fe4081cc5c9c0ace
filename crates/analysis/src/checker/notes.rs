//! The faults of a frame, with each cause told of one instruction.

use std::collections::BTreeMap;

use blitbob_system::{Address, Callers};

use super::fault::Fault;
use super::opcode::Opcode;
use crate::finding::{Cause, Certainty, Finding};
use crate::probes::Calls;
use crate::{DiagnosticKind, Origin};

const MOST_CAUSES: usize = 1 << 10;

/// The 68000's present instruction.
#[derive(Clone, Copy)]
pub(crate) struct Here<'a> {
    pub pc: Address,
    pub words: [u16; 2],
    pub calls: &'a Calls,
}

impl Here<'_> {
    pub(super) fn opcode(&self) -> Opcode {
        Opcode(self.words[0])
    }

    /// The call of the routine that it is in.
    pub fn routine(&self) -> Address {
        self.calls.latest().map_or(Address(0), |(site, _)| site)
    }
}

/// What the faults of one kind and one cause have in common, such as a block and a routine.
pub(super) type Subject = [Address; 2];

#[derive(Clone, Debug, Default)]
pub(super) struct Notes {
    /// The first finding of each cause, and how often that has come again in this frame.
    causes: BTreeMap<(DiagnosticKind, Certainty, Subject), Finding>,
    is_any_new: bool,
}

pub(super) fn finding(
    instruction: Origin,
    callers: Callers,
    certainty: Certainty,
    fault: Fault,
) -> Finding {
    Finding { callers, ..Finding::at(instruction, certainty, Cause::Unportable(fault)) }
}

impl Notes {
    /// Counts a fault. Only for the first of its cause is the finding made.
    pub fn count(
        &mut self,
        kind: DiagnosticKind,
        certainty: Certainty,
        subject: Subject,
        make: impl FnOnce() -> Finding,
    ) {
        let (key, has_room) = ((kind, certainty, subject), self.causes.len() < MOST_CAUSES);
        self.is_any_new = true;
        if let Some(known) = self.causes.get_mut(&key) {
            known.count = known.count.saturating_add(1);
        } else if has_room {
            self.causes.insert(key, make());
        }
    }

    /// A fault of the present instruction.
    pub fn add(&mut self, here: Here, certainty: Certainty, subject: Subject, fault: Fault) {
        self.add_at(here.pc, here.calls, certainty, subject, fault);
    }

    /// A fault of an instruction in the present routine.
    pub fn add_at(
        &mut self,
        pc: Address,
        calls: &Calls,
        certainty: Certainty,
        subject: Subject,
        fault: Fault,
    ) {
        // While the stand-in answers, its caller is the innermost call.
        let callers = || calls.callers().all().skip_while(|&site| site == pc).collect();
        self.count(fault.kind(), certainty, subject, || {
            finding(Origin::Cpu(pc), callers(), certainty, fault)
        });
    }

    /// A fault of an earlier instruction, whose callers are not known.
    pub fn add_of(
        &mut self,
        instruction: Origin,
        certainty: Certainty,
        subject: Subject,
        fault: Fault,
    ) {
        self.count(fault.kind(), certainty, subject, || {
            finding(instruction, Callers::default(), certainty, fault)
        });
    }

    /// Those that have come since the last call.
    pub fn take(&mut self) -> Vec<Finding> {
        if !std::mem::take(&mut self.is_any_new) {
            return Vec::new();
        }
        let new = self.causes.values_mut().filter(|it| it.count > 0);
        new.map(|it| Finding { count: std::mem::take(&mut it.count), ..it.clone() }).collect()
    }
}
