//! The HTML report: the page in `report/`, with a run's frames packed into it.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use blitbob_blitter::{Activity, Channel};
use blitbob_chipset::{ChipRam, Owner, SlotRecord};
use blitbob_helios::Rect;
use serde_json::{Value, json};

use crate::golden::write_into_folder;
use crate::limits::MAX_REPORT_FRAMES;
use crate::{Blit, Buffer, Failure, Frame, Machine, Result};

/// Both buffers of a swap have been on show within so many frames.
const SWAP_FRAMES: u64 = 8;
const PAGE: &str = include_str!("../report/index.html");
const STYLE: &str = include_str!("../report/report.css");
const SCRIPTS: [(&str, &str); 6] = [
    ("data.js", include_str!("../report/data.js")),
    ("dom.js", include_str!("../report/dom.js")),
    ("picture.js", include_str!("../report/picture.js")),
    ("slots.js", include_str!("../report/slots.js")),
    ("panels.js", include_str!("../report/panels.js")),
    ("main.js", include_str!("../report/main.js")),
];

/// One self-contained HTML file that shows frames with their buffers, DMA slots and blits.
///
/// ```
/// use blitbob_chipset::Detail;
/// use blitbob_harness::{Machine, Report};
///
/// let (mut machine, mut report) = (Machine::default(), Report::new("An idle frame"));
/// machine.set_detail(Detail::Slots);
/// machine.run_frame()?;
/// report.add_frame(&machine)?;
/// assert!(report.to_html().starts_with("<!doctype html>"));
/// # Ok::<(), blitbob_harness::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Report {
    title: String,
    machine: String,
    total_frames: u64,
    frames: Vec<Value>,
    failures: Vec<String>,
}

impl Report {
    /// An empty report.
    pub fn new(title: &str) -> Self {
        Self {
            title: title.into(),
            machine: String::new(),
            total_frames: 0,
            frames: Vec::new(),
            failures: Vec::new(),
        }
    }

    /// Whether it has its [`MAX_REPORT_FRAMES`]. Further frames are only counted.
    pub fn is_full(&self) -> bool {
        self.frames.len() >= MAX_REPORT_FRAMES
    }

    /// Adds the latest frame, which should have been recorded at `Detail::Slots`.
    pub fn add_frame(&mut self, machine: &Machine) -> Result {
        let (frame, chips) = (machine.frame(), machine.chips());
        self.total_frames = self.total_frames.max(frame.number);
        if self.is_full() {
            return Ok(());
        }
        let config = chips.config();
        let names = format!("{:?}, {:?}", config.video, config.agnus).to_uppercase();
        self.machine = format!("{names}, {} KiB", chips.ram().len() >> 10);

        let mut buffers = Vec::new();
        for slice in machine.slices()? {
            let view = slice.finished_view(machine)?;
            let both = machine.slice_buffers(slice)?;
            buffers.extend(
                (0..)
                    .zip(both)
                    .map(|(n, buffer)| describe_buffer(&buffer, view, n == 0, chips.ram())),
            );
        }
        buffers.extend(
            (machine.declared().iter().chain(&machine.shown_bitmaps(SWAP_FRAMES)))
                .map(|it| describe_buffer(it, it.bounds(), false, chips.ram())),
        );
        let screen = chips.screen().map(|screen| {
            json!({ "width": screen.width, "height": screen.height, "rgb": BASE64.encode(screen.pixels.as_flattened()) })
        });
        let lines = frame.slots.chunk_by(|a, b| a.position.line == b.position.line);
        let warnings = frame.diagnostics.iter().map(|it| (it, it.kind.to_string()));
        let hints = frame.hints.iter().map(|it| (it, format!("{} (hint)", it.kind)));
        let diagnostics = (warnings.chain(hints))
            .map(|(it, kind)| json!({ "kind": kind, "text": it.text, "blit": it.blit }));
        self.frames.push(json!({
            "number": frame.number,
            "start": frame.start,
            "end": chips.now(),
            "blitterSlots": frame.blitter_time(),
            "handlerSlots": frame.modelled,
            "diagnostics": diagnostics.collect::<Vec<_>>(),
            "buffers": buffers,
            "screen": screen,
            "lines": lines.map(describe_line).collect::<Vec<_>>(),
            "blits": frame.blits.iter().map(|blit| describe_blit(blit, frame)).collect::<Vec<_>>(),
        }));
        Ok(())
    }

    /// Adds a failure to show at the top.
    pub fn add_failure(&mut self, failure: &Failure) {
        self.failures.push(failure.to_string());
    }

    /// The page.
    pub fn to_html(&self) -> String {
        let data = json!({
            "title": self.title,
            "machine": self.machine,
            "totalFrames": self.total_frames,
            "failures": self.failures,
            "frames": self.frames,
        });
        // As base64, no text of the user's can be taken for markup.
        let data = BASE64
            .encode(miniz_oxide::deflate::compress_to_vec_zlib(data.to_string().as_bytes(), 6));
        let page = PAGE.replace("{{DATA}}", &data).replace(
            r#"<link rel="stylesheet" href="report.css">"#,
            &format!("<style>\n{STYLE}</style>"),
        );
        SCRIPTS.iter().fold(page, |page, (name, code)| {
            page.replace(
                &format!(r#"<script src="{name}"></script>"#),
                &format!("<script>\n{code}</script>"),
            )
        })
    }

    /// Writes the page, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
        write_into_folder(path.as_ref(), self.to_html().as_bytes())
    }
}

fn describe_buffer(buffer: &Buffer, view: Rect, finished: bool, ram: &ChipRam) -> Value {
    let [width, height] = buffer.size.map(i32::from);
    let data = |plane: usize| {
        let places = (0..height).flat_map(|y| (0..width).step_by(16).map(move |x| (x, y)));
        BASE64.encode(
            places
                .flat_map(|(x, y)| ram.word(buffer.word_of(plane, x, y)).to_be_bytes())
                .collect::<Vec<_>>(),
        )
    };
    json!({
        "name": buffer.name,
        "finished": finished,
        "width": width,
        "height": height,
        "bytesPerRow": buffer.row_bytes(),
        "stride": buffer.stride,
        "planes": buffer.planes,
        "data": (0..buffer.planes.len()).map(data).collect::<Vec<_>>(),
        "palette": buffer.palette.iter().map(|[r, g, b]| format!("#{r:02x}{g:02x}{b:02x}")).collect::<Vec<_>>(),
        "view": { "x": view.x, "y": view.y, "width": view.width, "height": view.height },
    })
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

fn describe_blit(blit: &Blit, frame: &Frame) -> Value {
    let slots = blit.slots(frame);
    let working = slots.iter().filter(|slot| slot.blitter != Activity::None).count();
    let mut runs: Vec<[u32; 2]> = Vec::new();
    for slot in slots {
        let Activity::Transfer(transfer) = slot.blitter else { continue };
        match runs.last_mut() {
            _ if transfer.channel != Channel::D => {}
            Some([start, count]) if *start + 2 * *count == transfer.address.0 => *count += 1,
            _ => runs.push([transfer.address.0, 1]),
        }
    }
    if slots.is_empty() {
        runs.extend(
            blitbob_analysis::written(&blit.registers)
                .iter()
                .map(|row| [row.start, row.len() as u32 / 2]),
        );
    }
    json!({
        "label": blit.to_string().replace('`', ""),
        "sprite": blit.sprite,
        "start": blit.start,
        "end": blit.end,
        "line": blit.position.line,
        "slot": blit.position.slot,
        "working": working,
        "waiting": slots.len() - working,
        "registers": blit.registers.to_string(),
        "writes": runs.as_flattened(),
    })
}
