//! Showing the rules the machine as a frame ends, and the warnings that need a look further ahead.

use super::Goals;
use blitbob_analysis::{Bitmap, Lack, Surroundings};
use blitbob_os::Resource;
use blitbob_program::Symbols;
use blitbob_report::Names;
use blitbob_system::Awaited;

use super::crash::missing_library;
use super::{Machine, Waiting, program, waiting};
use crate::{Buffer, Diagnostic, DiagnosticKind, Origin};

/// How long after the end of a run a blit may yet get its DMA, in video frames.
const DMA_GRACE: u64 = 250;

fn registered(resource: &Resource) -> Option<Bitmap> {
    let Resource { name, address, size, depth, interleaved, masked } = resource;
    // Beside a mask, a row is twice as long.
    let size = [size[0].next_multiple_of(16).checked_mul(1 + u16::from(*masked))?, size[1]];
    let buffer =
        Buffer::new(name, address.in_chip_ram()?, size, u8::try_from(*depth).ok()?).ok()?;
    let buffer = if *interleaved { buffer.interleaved() } else { buffer };
    Some(Bitmap::clone(&buffer))
}

/// Adds what has looked wrong since the last call to the frame that is running.
pub(super) fn judge_video_frame(machine: &mut Machine) {
    let Machine { amiga, probes, os, declared, frames, .. } = machine;

    let symbols = os.as_ref().map(|os| &os.symbols);
    let resources = os.iter().flat_map(|os| &os.resources);
    let findings = probes.judge(&Surroundings {
        chips: amiga.chips(),
        memory: amiga.peek(),
        symbols: symbols.unwrap_or(&Symbols::default()),
        allocations: &blitbob_os::allocations(amiga.peek()).collect::<Vec<_>>(),
        declared: &declared.iter().map(|it| Bitmap::clone(it)).collect::<Vec<_>>(),
        registered: &resources.filter_map(registered).collect::<Vec<_>>(),
    });
    let names = Names(symbols);
    for finding in findings {
        frames.add(
            finding.site,
            finding.certainty,
            Diagnostic::of(&finding, &probes.open_record().blits, names),
        );
    }
    frames
        .open
        .diagnostics
        .extend(probes.take_lacks().iter().map(|lack| tell_of_lack(lack, names)));
    if let Some(os) = os {
        frames.open.hints.extend(os.missing.drain(..).map(|missing| {
            let plain = Diagnostic::plain(
                DiagnosticKind::NoFile,
                Origin::Cpu(missing.caller),
                missing.text,
            );
            Diagnostic { callers: missing.callers, ..plain }
        }));
    }
    if let Some(profiler) = probes.profiler_mut().filter(|_| !frames.had_pass) {
        profiler.end_frame(amiga.chips());
    }
}

/// The program's latest request for memory that has failed.
pub(crate) fn refusal(machine: &Machine) -> Option<Diagnostic> {
    Some(Diagnostic::of(&machine.probes.refusal()?, &[], machine.names()))
}

fn tell_of_lack(&Lack { feature, origin, callers }: &Lack, names: Names) -> Diagnostic {
    let text = format!("{feature} (first used by {})", names.origin(origin));
    Diagnostic {
        callers,
        is_unmet_need: feature.needs_later_machine(),
        ..Diagnostic::plain(DiagnosticKind::Lacking, origin, text)
    }
}

fn give_up_unrun_blit(machine: &mut Machine) -> Option<Diagnostic> {
    let finding = machine.probes.give_up_unrun_blit()?;
    Some(Diagnostic::of(&finding, &[], machine.names()))
}

/// A blit without DMA never runs if the program does nothing but wait for it.
pub(super) fn look_for_hang_on_unrun_blit(machine: &mut Machine) {
    let unrun = machine.probes.unrun_blit();
    if unrun.is_some()
        && std::mem::replace(&mut machine.frames.unrun_blit, unrun) != unrun
        && machine.waiting().is_some_and(|it| it.is_hang())
        && let Some(diagnostic) = give_up_unrun_blit(machine)
    {
        machine.frames.finished.diagnostics.push(diagnostic);
    }
}

/// Whether the blit that waits for DMA would get it, or could if the player did something.
fn may_yet_blit(machine: &Machine) -> bool {
    let is_for_player = |it: Waiting| matches!(it.awaited, Awaited::Ports | Awaited::Key);
    let Some(mut copy) = waiting::copy_for_trial(machine) else { return false };
    let end = copy.chips().position().frame + DMA_GRACE;
    while copy.chips().position().frame < end && copy.chips().blitter().is_stuck() {
        if program::run_towards_blank(&mut copy).is_err() || copy.exit().is_some() {
            return false;
        }
    }
    !copy.chips().blitter().is_stuck() || copy.waiting().is_some_and(is_for_player)
}

/// The warnings about a last pass that has ended within a video frame.
fn rest_of_video_frame(machine: &Machine) -> Vec<Diagnostic> {
    if machine.goals.step.is_none() || machine.exit().is_some() {
        return Vec::new();
    }
    let (mut copy, now) = (machine.clone(), machine.chips().now());
    copy.goals = Goals::default();
    while copy.chips().position().frame < copy.handler.next_blank {
        if program::run_towards_blank(&mut copy).is_err() {
            break;
        }
    }
    judge_video_frame(&mut copy);
    let mut warnings = copy.frames.open.diagnostics;
    warnings.retain(|warning| warning.started.is_some_and(|started| started < now));
    warnings
}

/// The warnings that can be given only once the run is over.
pub(crate) fn last_diagnostics(machine: &mut Machine) -> Vec<Diagnostic> {
    let never_runs = machine.probes.unrun_blit().is_some() && !may_yet_blit(machine);
    let unrun = never_runs.then(|| give_up_unrun_blit(machine)).flatten();
    // Many programs can do without a library. One that cannot goes no further.
    let has_begun = machine.probes.firsts().take_over.is_some();
    let missing = missing_library(machine).filter(|missing| match machine.exit() {
        Some(result) => !has_begun || missing.is_recent && (result != 0 || missing.is_late),
        None => !has_begun && machine.waiting().is_some(),
    });
    let missing = missing.map(|missing| {
        let text = format!("the program has given up, after {}", missing.text);
        let plain = Diagnostic::plain(DiagnosticKind::Lacking, Origin::Host, text);
        Diagnostic { is_unmet_need: true, ..plain }
    });
    rest_of_video_frame(machine).into_iter().chain(unrun).chain(missing).collect()
}
