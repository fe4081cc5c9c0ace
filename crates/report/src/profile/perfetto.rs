//! A run as a timeline, in the Trace Event format.

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use blitbob_analysis::{Doing, OwnFrames, Profiler};
use blitbob_art::AtomicFile;
use blitbob_blitter::Slots;
use serde_json::{Value, json};

use crate::{Result, Shot, fault_in};

/// A PAL slot.
const SLOT_PICOSECONDS: u128 = 281_937;
const TRACKS: [&str; 4] = ["video frames", "own frames", "blitter", "68000 waits"];

/// A file for Perfetto that grows frame by frame, and appears when it is [finished](Self::finish).
pub struct Timeline {
    path: PathBuf,
    file: AtomicFile,
}

#[expect(clippy::cast_precision_loss, reason = "no run has 2^52 nanoseconds")]
fn span(track: usize, name: &str, time: Range<Slots>) -> Value {
    // Perfetto rounds to nanoseconds, and drops a span that then overlaps its neighbour.
    let [start, end] = [time.start, time.end].map(|it| u128::from(it.0) * SLOT_PICOSECONDS / 1000);
    let [start, length] = [start, end.saturating_sub(start)].map(|it| it as f64 / 1000.0);
    json!({ "ph": "X", "pid": 1, "tid": track + 1, "name": name, "ts": start, "dur": length })
}

impl Timeline {
    /// Starts one.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let mut timeline = Self { path: path.as_ref().into(), file: AtomicFile::create(path)? };
        let names = (1..).zip(TRACKS).map(|(track, name)| {
            json!({ "ph": "M", "pid": 1, "tid": track, "name": "thread_name", "args": { "name": name } })
        });
        let names: Vec<_> = names.map(|it| it.to_string()).collect();
        timeline.write(&format!("[{}", names.join(",\n"))).map(|()| timeline)
    }

    /// Adds the latest frame of a machine that is being profiled.
    pub fn add_frame(
        &mut self,
        &Shot { number, record: frame, probes, names, .. }: &Shot,
    ) -> Result {
        let whole = frame.start..frame.end;
        let mut spans = vec![span(0, &format!("frame {number}"), whole)];
        spans.extend(frame.blits.iter().map(|it| span(2, &names.blit(it), it.start..it.end)));
        if let Some(profiler) = probes.profiler() {
            spans.extend(profiler.waited.iter().map(|(doing, time)| {
                span(3, if *doing == Doing::Idle { "idle" } else { "blitter wait" }, time.clone())
            }));
        }
        spans.iter().try_for_each(|span| self.write(&format!(",\n{span}")))
    }

    /// Adds the program's own frames, which can be told only now, and ends the file.
    pub fn finish(mut self, shot: &Shot) -> Result {
        for own in shot.probes.profiler().map(Profiler::own_frames).iter().flat_map(OwnFrames::all)
        {
            let name = format!("{} raster lines", own.lines());
            self.write(&format!(",\n{}", span(1, &name, own.start..own.start + own.load)))?;
        }
        self.write("]\n")?;
        self.file.commit()
    }

    fn write(&mut self, text: &str) -> Result {
        self.file.write_all(text.as_bytes()).map_err(fault_in(&self.path))
    }
}
