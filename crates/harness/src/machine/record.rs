//! Turning the chipset's log into the record of a frame.

use blitbob_blitter::{ChipAddr, Reg, Slots};
use blitbob_chipset::{Detail, Event, Origin};
use blitbob_helios::Purpose;

use super::{Machine, Start};
use crate::diagnostics::{self, Trails};
use crate::frame::Fetched;
use crate::limits::MAX_FINDINGS;
use crate::{Blit, Diagnostic, DiagnosticKind, Frame};

#[derive(Clone, Debug, Default)]
pub(super) struct Recorder {
    /// What is being recorded, which includes whatever was done since the last frame ended.
    pub frame: Frame,
    pub finished: Frame,
    pub detail: Detail,
    /// Between the frame's vertical blank and its end.
    pub in_frame: bool,
    had_pass: bool,
    /// What the handler said of the blit that it is about to start.
    label: Option<(Purpose, Option<ChipAddr>, u8)>,
    /// A blit of an earlier frame that is still running.
    running: Option<String>,
    trails: Trails,
    /// The first word of the frame that the 68000 ran as a blit had left it, and who started that.
    pub ran_blitted: Option<(ChipAddr, Origin)>,
}

impl Recorder {
    pub fn report(&mut self, kind: DiagnosticKind, blit: Option<usize>, text: String) {
        let found = &mut self.frame.diagnostics;
        if found.len() < MAX_FINDINGS && !found.iter().any(|old| old.text == text) {
            found.push(Diagnostic { kind, blit, text });
        }
    }

    fn end_blit(&mut self, at: Slots) {
        self.running = None;
        if let Some(blit) = self.frame.blits.last_mut() {
            blit.end = blit.end.min(at);
        }
    }
}

impl Machine {
    /// Chooses how much each [`Frame`] records. Diagnostics, budgets in slots and the naming of
    /// blits need `Blits`; reports and traces need `Slots`; `Off` is the fastest.
    pub fn set_detail(&mut self, detail: Detail) {
        self.recorder.detail = detail;
        self.chips.set_detail(detail);
    }

    /// Makes the next frame frame 1.
    pub(crate) fn restart_count(&mut self) {
        self.recorder.finished.number = 0;
    }

    /// How much is being recorded.
    pub fn detail(&self) -> Detail {
        self.recorder.detail
    }

    pub(super) fn begin_record(&mut self) {
        self.read_log();
        let recorder = &mut self.recorder;
        recorder.frame.number = recorder.finished.number + 1;
        recorder.frame.has_blits = recorder.detail >= Detail::Blits;
        recorder.had_pass = false;
    }

    /// At each vertical blank that may be the frame's own.
    pub(super) fn mark_frame_start(&mut self) {
        self.read_log();
        let recorder = &mut self.recorder;
        recorder.in_frame = true;
        recorder.frame.start = self.chips.frame_start();
        let start = recorder.frame.start;
        // What the handler did between frames, such as making sprites, is no part of this one.
        let blits = &mut recorder.frame.blits;
        if blits.iter().any(|blit| blit.purpose.is_some()) {
            blits.retain(|blit| blit.purpose.is_none());
            recorder.frame.diagnostics.iter_mut().for_each(|found| found.blit = None);
        }
        recorder.frame.modelled = Slots(0);
        recorder.frame.slots.retain(|slot| slot.at >= start);
        recorder.frame.fetches.retain(|fetch| fetch.at >= start);
    }

    pub(super) fn mark_pass_end(&mut self, video_frames: u64, allowed: u64) {
        let recorder = &mut self.recorder;
        recorder.had_pass = true;
        recorder.frame.busy = self.chips.now() - recorder.frame.start;
        recorder.frame.overran = video_frames > allowed;
        if recorder.frame.overran {
            self.read_log();
            let deadline = self.chips.position().frame + allowed + 1 - video_frames;
            let overrun =
                diagnostics::overrun(&self.recorder.frame, deadline, video_frames, allowed);
            self.recorder.report(overrun.kind, overrun.blit, overrun.text);
        }
    }

    pub(super) fn end_record(&mut self) {
        self.read_log();
        let recorder = &mut self.recorder;
        if let Some(blit) =
            recorder.frame.blits.last_mut().filter(|blit| blit.end > self.chips.now())
        {
            blit.end = self.chips.now();
            recorder.running = Some(blit.to_string());
        }
        let frame = &recorder.frame;
        let mut found = Vec::new();
        if frame.has_blits {
            found = diagnostics::examine(frame, self.chips.ram(), &self.declared);
            found.extend(recorder.trails.follow(frame, self.chips.ram(), &self.declared));
        }
        if !recorder.had_pass {
            // The 68000 finishes its instruction, so time may have run past the blank.
            let end = frame.blits.last().map_or(frame.start, |blit| blit.end);
            recorder.frame.busy = end.min(self.chips.frame_start()) - frame.start;
        }
        for Diagnostic { kind, blit, text } in found {
            recorder.report(kind, blit, text);
        }
        if let Some(os) = &mut self.os {
            recorder.frame.printed += &std::mem::take(&mut os.printed);
        }
        recorder.in_frame = false;
        std::mem::swap(&mut recorder.frame, &mut recorder.finished);
        recorder.frame.reset();
    }

    #[inline]
    pub(super) fn label_next_blit(
        &mut self,
        purpose: Purpose,
        object: Option<ChipAddr>,
        plane: u8,
    ) {
        if self.recorder.detail >= Detail::Blits {
            self.read_log();
            self.recorder.label = Some((purpose, object, plane));
        }
    }

    pub(super) fn read_log(&mut self) {
        let Self { chips, recorder, names, awaited, .. } = self;
        for event in chips.drain_log() {
            match event {
                Event::Slot(slot) => recorder.frame.slots.push(slot),
                Event::PlaneFetched { at, line, address, bytes, place, hires, .. } => {
                    let bytes = address.0..address.0 + bytes;
                    recorder.frame.fetches.push(Fetched { at, line, bytes, place, hires });
                }
                Event::BlitStarted { at, position, origin, registers, covered, .. } => {
                    awaited.take_if(|start| *start == Start::FirstBlit);
                    recorder.end_blit(at);
                    let label = recorder.label.take_if(|_| origin == Origin::Host);
                    let name =
                        |at: ChipAddr| names.get(&at).cloned().unwrap_or_else(|| at.to_string());
                    recorder.frame.blits.push(Blit {
                        start: at,
                        end: Slots(u64::MAX),
                        position,
                        origin,
                        registers,
                        purpose: label.map(|(purpose, _, plane)| (purpose, plane)),
                        sprite: label.and_then(|(_, object, _)| object).map(name),
                        covered,
                    });
                }
                Event::RegisterWritten { reg: Reg::COP1LCH | Reg::COP1LCL, .. } => {
                    awaited.take_if(|start| *start == Start::TakeOver);
                }
                Event::RanBlitted { runner: Origin::Cpu(address), origin, .. } => {
                    recorder.ran_blitted.get_or_insert((address, origin));
                }
                Event::BlitEnded { at, .. } => recorder.end_blit(at),
                Event::BlitDisturbed { reg, origin, .. } => {
                    let blits = &recorder.frame.blits;
                    let running =
                        blits.last().map(ToString::to_string).or(recorder.running.clone());
                    let running = running.unwrap_or("blit".into());
                    let text = format!(
                        "{reg} written by {origin} while the {running} was still running; wait for the blitter first"
                    );
                    recorder.report(DiagnosticKind::BusyWrite, blits.len().checked_sub(1), text);
                }
                Event::Lacking { feature, origin, .. } => {
                    recorder.report(
                        DiagnosticKind::Lacking,
                        None,
                        format!("{feature} (first used by {origin})"),
                    );
                }
                _ => {}
            }
        }
    }
}
