//! One frame as the report's page wants it. `report/data.js` describes each field.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use blitbob_blitter::{Activity, Channel, ChipAddr, Slots};
use blitbob_chipset::{Owner, SlotRecord, wiring};
use blitbob_helios::Rect;
use serde_json::{Value, json};

use crate::limits::MAX_REPORT_BLITS;
use crate::{Blit, Buffer, Diagnostic, Machine, Result};

/// Both buffers of a swap have been on show within so many frames.
const SWAP_FRAMES: u64 = 8;
const CALLERS_LISTED: usize = 4;
/// The words of a channel that are pictured, and of a frame.
const BLIT_WORDS: usize = 2048;
const FRAME_WORDS: usize = 1 << 16;

pub(super) fn describe(machine: &Machine) -> Result<Value> {
    let (frame, chips) = (machine.frame(), machine.chips());
    let mut writers = Writers { machine, names: Vec::new(), places: BTreeMap::new() };
    let mut buffers = Vec::new();
    for slice in machine.slices()? {
        let (view, both) = (slice.finished_view(machine)?, machine.slice_buffers(slice)?);
        buffers.extend((0..).zip(both).map(|(n, it)| writers.describe_buffer(&it, view, n == 0)));
    }
    let shown = machine.shown_bitmaps(SWAP_FRAMES);
    let others = machine.declared().iter().chain(&shown);
    buffers.extend(others.map(|it| writers.describe_buffer(it, it.bounds(), false)));

    let mut room = FRAME_WORDS;
    let blits = frame.blits.iter().take(MAX_REPORT_BLITS).cloned().chain(carried_over(machine));
    let blits: Vec<_> = blits.map(|blit| describe_blit(&blit, machine, &mut room)).collect();
    let warnings = frame.diagnostics.iter().map(|it| describe_diagnostic(it, false));
    let hints = frame.hints.iter().map(|it| describe_diagnostic(it, true));
    let lines = frame.slots.chunk_by(|a, b| a.position.line == b.position.line);
    Ok(json!({
        "number": frame.number,
        "start": frame.start,
        "end": chips.now(),
        "blitterSlots": frame.blitter_time(),
        "handlerSlots": frame.modelled,
        "overran": frame.overran,
        "partial": frame.is_partial || frame.blits.len() > MAX_REPORT_BLITS,
        "diagnostics": warnings.chain(hints).collect::<Vec<_>>(),
        "buffers": buffers,
        "writers": writers.names,
        "screen": describe_screen(machine),
        "lines": lines.map(describe_line).collect::<Vec<_>>(),
        "blits": blits,
    }))
}

/// The blit of an earlier frame that was still running as this one began.
fn carried_over(machine: &Machine) -> Option<Blit> {
    let frame = machine.frame();
    let first = frame.blits.first().map_or(Slots(u64::MAX), |blit| blit.start);
    let running = frame.slots.iter().take_while(|slot| slot.signals.working && slot.at < first);
    Some(Blit { end: running.last()?.at + Slots(1), ..machine.earlier_blit()?.clone() })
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

fn describe_screen(machine: &Machine) -> Option<Value> {
    let screen = machine.chips().screen()?;
    let fetches = machine.frame().fetches.iter().flat_map(|fetch| {
        let row = i64::from(fetch.line) - i64::from(screen.first_line);
        let left = i64::from(fetch.place) - 2 * i64::from(screen.first_column);
        [row, left, fetch.hires.into(), fetch.bytes.start.into(), fetch.bytes.len() as i64]
    });
    Some(json!({
        "width": screen.width,
        "height": screen.height,
        "hires": screen.hires,
        "firstLine": screen.first_line,
        "firstColumn": screen.first_column,
        "rgb": BASE64.encode(screen.pixels.as_flattened()),
        "fetches": fetches.collect::<Vec<_>>(),
    }))
}

/// Numbers the last writers of a frame's words. 0 is nobody that is known.
struct Writers<'a> {
    machine: &'a Machine,
    names: Vec<String>,
    places: BTreeMap<(bool, ChipAddr), usize>,
}

impl Writers<'_> {
    fn number_of(&mut self, word: ChipAddr) -> usize {
        let Some(write) = wiring::last_write(self.machine.chips(), word) else { return 0 };
        let Some(instruction) = write.origin.address() else { return 0 };
        *self.places.entry((write.blitted, instruction)).or_insert_with(|| {
            self.names.push(self.machine.describe_writer(write));
            self.names.len()
        })
    }

    fn describe_buffer(&mut self, buffer: &Buffer, view: Rect, finished: bool) -> Value {
        let ([width, height], ram) = (buffer.size.map(i32::from), self.machine.chips().ram());
        let words = |plane: usize| {
            let places = (0..height).flat_map(move |y| (0..width).step_by(16).map(move |x| (x, y)));
            places.map(move |(x, y)| buffer.word_of(plane, x, y))
        };
        let data = |plane: usize| {
            BASE64
                .encode(words(plane).flat_map(|at| ram.word(at).to_be_bytes()).collect::<Vec<_>>())
        };
        let planes = 0..buffer.planes.len();
        let writers: Vec<_> = planes.clone().flat_map(words).map(|at| self.number_of(at)).collect();
        let runs = writers.chunk_by(|a, b| a == b).flat_map(|run| [run[0], run.len()]);
        let palette = buffer.palette.iter().map(|[r, g, b]| format!("#{r:02x}{g:02x}{b:02x}"));
        json!({
            "name": buffer.name,
            "finished": finished,
            "width": width,
            "height": height,
            "bytesPerRow": buffer.row_bytes(),
            "stride": buffer.stride,
            "planes": buffer.planes,
            "data": planes.map(data).collect::<Vec<_>>(),
            "writers": runs.collect::<Vec<_>>(),
            "palette": palette.collect::<Vec<_>>(),
            "view": { "x": view.x, "y": view.y, "width": view.width, "height": view.height },
        })
    }
}

fn describe_line(slots: &[SlotRecord]) -> Value {
    let letter = |slot: &SlotRecord| match (slot.owner, slot.blitter) {
        (Owner::Free, Activity::Internal) => 'i',
        (owner, _) => owner.letter(),
    };
    // A frame's record may begin some slots into its first line.
    let (first, missed) = (slots[0], slots[0].position.slot);
    let owners: String =
        std::iter::repeat_n('.', missed.into()).chain(slots.iter().map(letter)).collect();
    json!({ "line": first.position.line, "start": first.at.0 - u64::from(missed), "owners": owners })
}

/// `room` is how many words of the frame may still be pictured.
fn describe_blit(blit: &Blit, machine: &Machine, room: &mut usize) -> Value {
    let (slots, registers) = (blit.slots(machine.frame()), &blit.registers);
    let working = slots.iter().filter(|slot| slot.blitter != Activity::None).count();
    // A, B, C, D as written, and D as it was.
    let mut words: [Vec<u8>; 5] = Default::default();
    let is_pictured = !registers.is_line() && blit.start >= machine.frame().start;
    for slot in slots.iter().filter(|_| is_pictured) {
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
    let wrap = machine.chips().ram().len() as u32 - 1;
    let writes = rows.iter().flat_map(|row| [row.start & wrap, row.len() as u32 / 2]);
    let places = blit.origin.address().into_iter().chain(blit.callers.all().take(CALLERS_LISTED));
    json!({
        "label": machine.describe_blit(blit).replace('`', "").replace("blit started by ", ""),
        "sprite": blit.sprite,
        "places": places.map(|at| machine.place(at).to_string()).collect::<Vec<_>>(),
        "start": blit.start,
        "end": blit.end,
        "line": blit.position.line,
        "slot": blit.position.slot,
        "working": working,
        "waiting": slots.len() - working,
        "registers": registers.to_string(),
        "width": registers.width,
        "descending": registers.is_descending(),
        "words": words.map(|bytes| BASE64.encode(bytes)),
        "writes": writes.collect::<Vec<_>>(),
    })
}
