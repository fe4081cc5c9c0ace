//! Turning the chipset's log into the record of a frame.

use std::collections::{BTreeMap, VecDeque};

use blitbob_analysis::{Analysis, Certainty, OwnFrame, OwnFrames, Profiler, Site};
use blitbob_blitter::{ChipAddr, Reg, Slots};
use blitbob_chipset::wiring::Wiring;
use blitbob_chipset::{Callers, Chipset, Detail, Event, Lacking, Origin};
use blitbob_helios::Purpose;
use blitbob_os::Printed;

use super::{Machine, Start};
use crate::diagnostic::Cause;
use crate::frame::Fetched;
use crate::limits::{MAX_FINDINGS, MAX_RECORDED_SLOTS};
use crate::{Blit, Diagnostic, DiagnosticKind, Frame, Profile};

/// How many blits of earlier frames are kept, to name the one behind a pixel.
const EARLIER_BLITS: usize = 4096;

/// How long the log may grow between two reads. One instruction can wait through many frames.
const MOST_EVENTS: usize = 1 << 20;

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
    pub earlier: VecDeque<Blit>,
    pub analysis: Analysis,
    pub profiler: Option<Profiler>,
    /// The least that the chipset must log for the profiler.
    pub profiled_detail: Detail,
    /// The first message of each kind about each instruction's blits.
    pub known: BTreeMap<(Site, DiagnosticKind), (Certainty, String)>,
    lacking: Vec<(Lacking, Origin, Callers)>,
    /// What Forth has printed in the frame.
    pub printed: Printed,
    /// The video frame in which the program first wrote COP1LC.
    pub taken_over: Option<u64>,
    /// Since when a blit that began in an earlier frame has run on in this one.
    carried_from: Option<Slots>,
    /// The start of the last blit without DMA for which a hang was looked for.
    pub unrun_blit: Option<Slots>,
    /// The first word of the frame that the 68000 ran as a blit had left it, and who started that.
    pub ran_blitted: Option<(ChipAddr, Origin)>,
}

impl Recorder {
    pub fn new(chips: &Chipset) -> Self {
        Self { analysis: Analysis::new(chips), ..Self::default() }
    }

    pub fn report(&mut self, kind: DiagnosticKind, text: String) {
        let mut of_kind = self.frame.diagnostics.iter().filter(|old| old.kind == kind);
        if of_kind.clone().count() < MAX_FINDINGS && !of_kind.any(|old| old.text == text) {
            self.frame.diagnostics.push(Diagnostic::plain(kind, Origin::Host, text));
        }
    }

    fn end_blit(&mut self, at: Slots) {
        if let Some(from) = self.carried_from.take() {
            self.frame.carried = at - from;
        }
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
        self.chips.set_detail(detail.max(self.recorder.profiled_detail));
    }

    /// Keeps a [`profile`](Self::profile) from now on, which makes frames several times slower.
    pub fn start_profile(&mut self) {
        self.recorder.profiled_detail = Detail::Slots;
        self.start_loads();
    }

    /// The same for the 68000's time and the frames' loads alone, which is quicker.
    pub(crate) fn start_loads(&mut self) {
        self.read_log();
        let recorder = &mut self.recorder;
        let (next, has_taken_over) = (recorder.finished.number + 1, recorder.taken_over.is_some());
        recorder.profiler.get_or_insert_with(|| Profiler::new(&self.chips, next, has_taken_over));
        recorder.profiled_detail = recorder.profiled_detail.max(Detail::Blits);
        Wiring(&mut self.chips).watch_instructions();
        self.set_detail(self.detail());
    }

    /// Where the time has gone, if a profile was [started](Self::start_profile).
    pub fn profile(&self) -> Option<Profile> {
        let mut profiler = self.profiler()?.clone();
        profiler.settle();
        Some(Profile::new(&profiler, self))
    }

    pub(crate) fn profiler(&self) -> Option<&Profiler> {
        self.recorder.profiler.as_ref()
    }

    /// The program's own frames so far, if loads are being kept.
    pub(crate) fn own_frames(&self) -> Option<OwnFrames> {
        Some(self.profiler()?.own_frames())
    }

    /// The last blit before the latest frame's.
    pub(crate) fn earlier_blit(&self) -> Option<&Blit> {
        self.recorder.earlier.back()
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
        recorder.frame.has_blits = recorder.detail.max(recorder.profiled_detail) >= Detail::Blits;
        recorder.had_pass = false;
        recorder.profiler.iter_mut().for_each(|profiler| profiler.waited.clear());
        recorder.ran_blitted = None;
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
        if let Some(profiler) = &mut recorder.profiler {
            let Frame { number: frame, start, busy: load, .. } = recorder.frame;
            let fields = video_frames.max(allowed) as u32;
            let pass = OwnFrame { frame, start, load, fields, rested: false };
            profiler.end_pass(pass, allowed as u32, &self.chips);
        }
        if recorder.frame.overran {
            self.read_log();
            let deadline = self.chips.position().frame + allowed + 1 - video_frames;
            let frame = &mut self.recorder.frame;
            // The one that was running at the deadline, or else the first after it.
            let after = frame.blits.iter().position(|blit| blit.position.frame >= deadline);
            let start_of = |blit: &Blit| {
                blit.start
                    - Slots(u64::from(blit.position.line) * 227 + u64::from(blit.position.slot))
            };
            let time =
                after.map_or(self.chips.frame_start(), |place| start_of(&frame.blits[place]));
            let blit = frame
                .blits
                .iter()
                .position(|blit| blit.end >= time)
                .or(frame.blits.len().checked_sub(1));
            let culprit = blit.map_or(String::new(), |place| {
                format!("; time ran out at the {}", frame.blits[place])
            });
            let text = format!(
                "the pass overran: it took {} raster lines, in {video_frames} video frames where FRAMERATE allows {allowed}, \
                 so the swap is late{culprit}",
                frame.lines()
            );
            let overrun = Diagnostic::plain(DiagnosticKind::Overrun, Origin::Host, text);
            frame.diagnostics.push(Diagnostic { blit, cause: Cause::Only, ..overrun });
        }
    }

    pub(super) fn end_record(&mut self) {
        self.read_log();
        self.recorder.end_blit(self.chips.now());
        if self.recorder.frame.has_blits {
            self.diagnose();
        }
        for (feature, origin, callers) in std::mem::take(&mut self.recorder.lacking) {
            let text = format!("{feature} (first used by {})", self.describe_origin(origin));
            self.recorder.frame.diagnostics.push(Diagnostic {
                callers,
                is_unmet_need: feature.needs_later_machine(),
                ..Diagnostic::plain(DiagnosticKind::Lacking, origin, text)
            });
        }
        let recorder = &mut self.recorder;
        let frame = &recorder.frame;
        if !recorder.had_pass {
            // The 68000 finishes its instruction, so time may have run past the blank.
            let end = frame.blits.last().map_or(frame.start + frame.carried, |blit| blit.end);
            recorder.frame.busy = end.min(self.chips.frame_start()) - frame.start;
            if let Some(profiler) = &mut recorder.profiler {
                profiler.end_frame(&self.chips);
            }
        }
        recorder.frame.printed = std::mem::take(&mut recorder.printed).since(0);
        if let Some(os) = &mut self.os {
            recorder.frame.printed += &std::mem::take(&mut os.printed).since(0);
            recorder.frame.hints.extend(os.missing.drain(..).map(|missing| {
                let caller = Origin::Cpu(missing.caller);
                let plain = Diagnostic::plain(DiagnosticKind::NoFile, caller, missing.text);
                Diagnostic { callers: missing.callers, ..plain }
            }));
        }
        let runs_on = recorder.frame.has_blits && self.chips.blitter().signals().working;
        recorder.carried_from = runs_on.then(|| self.chips.now());
        recorder.in_frame = false;
        std::mem::swap(&mut recorder.frame, &mut recorder.finished);
        recorder.earlier.extend(recorder.frame.blits.drain(..));
        recorder.earlier.drain(..recorder.earlier.len().saturating_sub(EARLIER_BLITS));
        recorder.frame.reset();
        // The 68000 finishes its instruction, whose last slots belong to the next frame.
        let (slots, blank) = (&mut recorder.finished.slots, self.chips.frame_start());
        if blank > recorder.finished.start {
            recorder.frame.slots.extend(slots.drain(slots.partition_point(|it| it.at < blank)..));
        }
    }

    #[inline]
    pub(super) fn label_next_blit(
        &mut self,
        purpose: Purpose,
        object: Option<ChipAddr>,
        plane: u8,
    ) {
        if self.recorder.detail.max(self.recorder.profiled_detail) >= Detail::Blits {
            self.read_log();
            self.recorder.label = Some((purpose, object, plane));
        }
    }

    pub(super) fn read_log(&mut self) {
        let Self { chips, recorder, names, awaited, .. } = self;
        let video_frame = chips.position().frame;
        recorder.frame.is_partial |= Wiring(chips).limit_log(MOST_EVENTS);
        for event in chips.drain_log() {
            let mut by_handler = false;
            match event {
                Event::Slot(_) if recorder.detail < Detail::Slots => {}
                Event::Slot(slot) if recorder.frame.slots.len() < MAX_RECORDED_SLOTS => {
                    recorder.frame.slots.push(slot);
                }
                Event::Slot(_) => recorder.frame.is_partial = true,
                Event::PlaneFetched { at, line, address, bytes, place, hires, .. }
                    if recorder.detail == Detail::Slots =>
                {
                    let bytes = address.0..address.0 + bytes;
                    recorder.frame.fetches.push(Fetched { at, line, bytes, place, hires });
                }
                Event::BlitStarted { at, position, origin, registers, callers, .. } => {
                    awaited.take_if(|start| *start == Start::FirstBlit);
                    recorder.end_blit(at);
                    let label = recorder.label.take_if(|_| origin == Origin::Host);
                    by_handler = label.is_some();
                    let name =
                        |at: ChipAddr| names.get(&at).cloned().unwrap_or_else(|| at.to_string());
                    recorder.frame.blits.push(Blit {
                        start: at,
                        end: Slots(u64::MAX),
                        position,
                        origin,
                        registers,
                        callers,
                        purpose: label.map(|(purpose, _, plane)| (purpose, plane)),
                        sprite: label.and_then(|(_, object, _)| object).map(name),
                    });
                }
                Event::RegisterWritten { reg: Reg::COP1LCH | Reg::COP1LCL, .. } => {
                    awaited.take_if(|start| *start == Start::TakeOver);
                    recorder.taken_over.get_or_insert(video_frame);
                }
                Event::RanBlitted { runner: Origin::Cpu(address), origin, .. } => {
                    recorder.ran_blitted.get_or_insert((address, origin));
                }
                Event::BlitEnded { at, .. } => recorder.end_blit(at),
                Event::Lacking { feature, origin, callers, .. } => {
                    recorder.lacking.push((feature, origin, callers));
                }
                _ => {}
            }
            if let Some(profiler) = &mut recorder.profiler {
                let sprite = recorder.frame.blits.last().and_then(|blit| blit.sprite.as_deref());
                profiler.feed(&event, sprite);
            }
            if !matches!(event, Event::Slot(_) | Event::Ran(_) | Event::Read(_)) {
                recorder.analysis.feed(event, by_handler);
            }
        }
    }
}
