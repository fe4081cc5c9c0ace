//! One frame as the report's page wants it. `page/data.js` describes each field.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use blitbob_analysis::{Blit, Buffer, LastWrite};
use blitbob_blitter::{Activity, Channel, Slots};
use blitbob_chipset::{LINE, Owner, SlotRecord, Video};
use blitbob_helios::Rect;
use blitbob_system::Address;
use serde_json::{Value, json};

use super::{MAX_REPORT_BLITS, lists};
use crate::{Diagnostic, Shot};

const CALLERS_LISTED: usize = 4;
/// The words of a channel that are pictured, and of a frame.
const BLIT_WORDS: usize = 2048;
const FRAME_WORDS: usize = 1 << 16;

/// A buffer to show in a frame of a report.
#[derive(Clone, Debug)]
pub struct ShownBuffer {
    /// Its planes and colours.
    pub buffer: Buffer,
    /// The part of it that is on show.
    pub view: Rect,
    /// It is the one that the sprite handler's pass has finished.
    pub is_finished: bool,
}

pub(super) fn describe(shot: &Shot, buffers: &[ShownBuffer], overrun: &[SlotRecord]) -> String {
    let &Shot { record: frame, chips, .. } = shot;
    let mut writers = Writers { shot, names: Vec::new(), places: BTreeMap::new() };
    let buffers: Vec<_> = buffers.iter().map(|it| writers.describe_buffer(it)).collect();
    let mut room = FRAME_WORDS;
    let blits = frame.blits.iter().take(MAX_REPORT_BLITS).cloned().chain(carried_over(shot));
    let blits: Vec<_> = blits.map(|blit| describe_blit(blit, shot, overrun, &mut room)).collect();
    let warnings = shot.warnings.iter().map(|it| describe_diagnostic(it, false));
    let hints = shot.hints.iter().map(|it| describe_diagnostic(it, true));
    let lines = frame.slots.chunk_by(|a, b| a.position.line == b.position.line);
    let mut described = json!({
        "number": shot.number,
        "start": frame.start,
        "end": chips.now(),
        "blitterSlots": frame.blitter_time(),
        "handlerSlots": shot.modelled,
        "overran": shot.overran,
        "partial": frame.is_partial || frame.blits.len() > MAX_REPORT_BLITS,
        "diagnostics": warnings.chain(hints).collect::<Vec<_>>(),
        "writers": writers.names,
    });
    // `json!` would copy each of these.
    described["buffers"] = buffers.into();
    described["screen"] = describe_screen(shot).into();
    described["lines"] = lines.map(describe_line).collect();
    described["blits"] = blits.into();
    described["copper"] = lists::copper(shot);
    described["sprites"] = lists::sprites(shot).into();
    serde_json::to_string(&described).expect("all its keys are text")
}

/// The blit of an earlier frame that was still running as this one began.
fn carried_over(shot: &Shot) -> Option<Blit> {
    let frame = shot.record;
    let first = frame.blits.first().map_or(Slots(u64::MAX), |blit| blit.start);
    let running = frame.slots.iter().take_while(|slot| slot.signals.working && slot.at < first);
    let mut blit = shot.probes.earlier_blits().next_back()?.clone();
    blit.end = running.last()?.at + Slots(1);
    Some(blit)
}

fn describe_diagnostic(diagnostic: &Diagnostic, hint: bool) -> Value {
    let pixel = diagnostic.pixel.as_ref();
    json!({
        "kind": diagnostic.kind.to_string(),
        "hint": hint,
        "text": diagnostic.text,
        "count": diagnostic.count,
        "started": diagnostic.started,
        "blit": diagnostic.blit,
        "pixel": pixel.map(|it| json!({ "buffer": it.bitmap, "x": it.at[0], "y": it.at[1] })),
    })
}

fn describe_screen(shot: &Shot) -> Option<Value> {
    let screen = shot.chips.screen()?;
    // It is of the last video frame that has ended. NTSC's lines are of two lengths by turns.
    let video = shot.chips.config().video;
    let half_slots = 2 * LINE.0 + u64::from(video == Video::Ntsc);
    let shown = shot.chips.frame_start() - Slots(u64::from(video.lines()) * half_slots / 2)
        ..shot.chips.frame_start();
    let mut fetches: Vec<_> =
        shot.record.fetches.iter().filter(|it| shown.contains(&it.at)).collect();
    if fetches.is_empty() {
        fetches.extend(&shot.record.fetches);
    }
    let fetches = fetches.into_iter().flat_map(|fetch| {
        let row = i64::from(fetch.line) - i64::from(screen.first_line);
        let left = i64::from(fetch.place) - 2 * i64::from(screen.first_column);
        [row, left, fetch.hires.into(), fetch.bytes.start.into(), fetch.bytes.len() as i64]
    });
    let mut described = json!({
        "width": screen.width,
        "height": screen.height,
        "hires": screen.hires,
        "start": shown.start,
        "halfSlots": half_slots,
        "firstLine": screen.first_line,
        "firstColumn": screen.first_column,
    });
    described["rgb"] = BASE64.encode(screen.pixels.as_flattened()).into();
    described["fetches"] = fetches.collect();
    Some(described)
}

/// Numbers the last writers of a frame's words. 0 is nobody that is known.
struct Writers<'a> {
    shot: &'a Shot<'a>,
    names: Vec<String>,
    places: BTreeMap<(bool, Address), usize>,
}

impl Writers<'_> {
    fn number_of(&mut self, write: Option<LastWrite>) -> usize {
        let Some(write) = write else { return 0 };
        let Some(instruction) = write.origin.address() else { return 0 };
        *self.places.entry((write.blitted, instruction)).or_insert_with(|| {
            self.names.push(self.shot.names.writer(write));
            self.names.len()
        })
    }

    fn describe_buffer(
        &mut self,
        ShownBuffer { buffer, view, is_finished }: &ShownBuffer,
    ) -> Value {
        let ([width, height], ram) = (buffer.size(), self.shot.chips.ram());
        let (mut data, mut runs) = (Vec::new(), Vec::<(Option<LastWrite>, usize)>::new());
        for plane in 0..buffer.planes.len() {
            let mut bytes = Vec::new();
            for y in 0..height {
                let first = buffer.word_of(plane, 0, y.into());
                for word in (0..u32::from(width).div_ceil(16)).map(|n| first + 2 * n) {
                    bytes.extend_from_slice(&ram.word(word).to_be_bytes());
                    match (self.shot.probes.last_write(word), runs.last_mut()) {
                        (write, Some((latest, len))) if write == *latest => *len += 1,
                        (write, _) => runs.push((write, 1)),
                    }
                }
            }
            data.push(BASE64.encode(bytes));
        }
        let runs = runs.into_iter().flat_map(|(write, len)| [self.number_of(write), len]);
        let palette = buffer.palette().iter().map(|[r, g, b]| format!("#{r:02x}{g:02x}{b:02x}"));
        json!({
            "name": buffer.name,
            "finished": is_finished,
            "width": width,
            "height": height,
            "bytesPerRow": buffer.row_bytes,
            "stride": buffer.stride,
            "planes": buffer.planes,
            "data": data,
            "writers": runs.collect::<Vec<_>>(),
            "palette": palette.collect::<Vec<_>>(),
            "view": { "x": view.x, "y": view.y, "width": view.width, "height": view.height },
        })
    }
}

fn describe_line(slots: &[SlotRecord]) -> Value {
    let letter = |slot: &SlotRecord| match (slot.owner, slot.blitter) {
        (Owner::Free, Activity::Internal) => b'i',
        (owner, _) => owner.letter() as u8,
    };
    // A frame's record may begin some slots into its first line.
    let (first, missed) = (slots[0], slots[0].position.slot);
    let mut owners = vec![b'.'; missed.into()];
    owners.extend(slots.iter().map(letter));
    let owners = String::from_utf8_lossy(&owners);
    json!({ "line": first.position.line, "start": first.at.0 - u64::from(missed), "owners": owners })
}

/// `room` is how many words of the frame may still be pictured.
fn describe_blit(mut blit: Blit, shot: &Shot, overrun: &[SlotRecord], room: &mut usize) -> Value {
    let own = shot.record.slots_of(&blit);
    let is_last = shot.record.blits.last().is_none_or(|last| last.start == blit.start);
    let overrun = if is_last { overrun } else { &[] };
    blit.end = overrun.last().map_or(blit.end, |last| last.at);
    let slots = || own.iter().chain(overrun);
    let (blit, registers) = (&blit, &blit.registers);
    let working = slots().filter(|slot| slot.blitter != Activity::None).count();
    // A, B, C, D as written, and D as it was.
    let mut words: [Vec<u8>; 5] = Default::default();
    let is_pictured = !registers.is_line() && blit.start >= shot.record.start;
    for slot in slots().take_while(|_| is_pictured) {
        let Activity::Transfer(transfer) = slot.blitter else { continue };
        if *room > 0 && words[transfer.channel as usize].len() < 2 * BLIT_WORDS {
            *room -= 1;
            words[transfer.channel as usize].extend(transfer.word.to_be_bytes());
            if transfer.channel == Channel::D {
                words[4].extend(slot.replaced.to_be_bytes());
            }
        }
    }
    let rows = blitbob_analysis::written(registers);
    let wrap = shot.chips.ram().len() as u32 - 1;
    let writes = rows.iter().flat_map(|row| [row.start & wrap, row.len() as u32 / 2]);
    let places = blit.origin.address().into_iter().chain(blit.callers.all().take(CALLERS_LISTED));
    json!({
        "label": shot.names.blit(blit).replace('`', "").replace("blit started by ", ""),
        "sprite": blit.sprite,
        "places": places.map(|at| shot.names.place(at).to_string()).collect::<Vec<_>>(),
        "start": blit.start,
        "end": blit.end,
        "line": blit.position.line,
        "slot": blit.position.slot,
        "working": working,
        "waiting": own.len() + overrun.len() - working,
        "registers": registers.to_string(),
        "width": registers.width,
        "height": registers.height,
        "descending": registers.is_descending(),
        "words": words.map(|bytes| BASE64.encode(bytes)),
        "writes": writes.collect::<Vec<_>>(),
    })
}
