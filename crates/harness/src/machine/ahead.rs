//! What a report needs to know of the frames after one, found by running a copy of the machine.

use blitbob_analysis::Detail;
use blitbob_blitter::{Activity, Slots};
use blitbob_chipset::{LINE, NEVER, SlotRecord};

use super::Machine;
use super::running::{self, Pause};

/// A copy with none of the machine's past but what it has shown. That past is most of its size.
pub(super) fn copy(machine: &Machine, detail: Detail) -> Machine {
    let probes = machine.probes.for_look_ahead(machine.chips());
    let mut copy = Machine {
        os: machine.os.clone(),
        goals: machine.goals.clone(),
        handler: machine.handler.clone(),
        declared: machine.declared.clone(),
        ..Machine::around(machine.amiga.clone(), probes)
    };
    copy.frames.passes = machine.frames.passes.clone();
    copy.set_detail(detail);
    copy.chips_mut().set_scan_out(false);
    copy
}

/// The slots in which the running blit will go on, if they are being recorded.
pub(super) fn rest_of_blit(machine: &Machine) -> Vec<SlotRecord> {
    const MOST_FRAMES: u64 = 8;
    const STRIDE: Slots = Slots(4 * LINE.0);
    let mut rest: Vec<SlotRecord> = Vec::new();
    // A copy would call the handler's closures, which may count their calls.
    let runs_on = machine.chips().blitter().signals().working && !machine.handler.wants_blanks();
    if machine.detail() < Detail::Slots || !runs_on {
        return rest;
    }
    let mut copy = copy(machine, Detail::Slots);
    let end = copy.chips().position().frame + MOST_FRAMES;
    while copy.chips().position().frame < end {
        let until = copy.chips().cpu_ready() + STRIDE;
        let record = match running::run_part(&mut copy, until) {
            Ok(Pause::FrameOver) => &copy.frame().record,
            Ok(_) => copy.probes.open_record(),
            Err(_) => break,
        };
        let next = record.blits.first().map_or(NEVER, |blit| blit.start);
        let is_own = |slot: &&SlotRecord| {
            slot.at < next && (slot.signals.working || slot.blitter != Activity::None)
        };
        let seen =
            rest.last().map_or(0, |last| record.slots.partition_point(|it| it.at <= last.at));
        let mut fresh = record.slots[seen..].iter().peekable();
        rest.extend(std::iter::from_fn(|| fresh.next_if(is_own)));
        if fresh.peek().is_some() {
            break;
        }
    }
    rest
}
