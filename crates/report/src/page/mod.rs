//! The HTML report: the page in `page/`, with a run's frames packed into it.

mod frame;
mod lists;
mod sources;

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use blitbob_blitter::Slots;
use blitbob_chipset::SlotRecord;
use serde_json::{Value, json};
use zlib_rs::DeflateConfig;

pub use self::frame::ShownBuffer;
pub use self::sources::Project;
use crate::{ContactSheet, Contrast, Profile, Result, Shot, fault_in};

/// Frames in a report.
pub const MAX_REPORT_FRAMES: usize = 50;
/// Blits of one frame in a report.
pub const MAX_REPORT_BLITS: usize = 2048;
/// How many failures have their pictures in the page.
const PICTURED_FAILURES: usize = 8;
const PAGE: &str = include_str!("../../page/index.html");
const STYLE: &str = include_str!("../../page/report.css");
const SCRIPTS: [(&str, &str); 10] = [
    ("data.js", include_str!("../../page/data.js")),
    ("dom.js", include_str!("../../page/dom.js")),
    ("picture.js", include_str!("../../page/picture.js")),
    ("slots.js", include_str!("../../page/slots.js")),
    ("panels.js", include_str!("../../page/panels.js")),
    ("profile.js", include_str!("../../page/profile.js")),
    ("lists.js", include_str!("../../page/lists.js")),
    ("review.js", include_str!("../../page/review.js")),
    ("viewer.js", include_str!("../../page/viewer.js")),
    ("main.js", include_str!("../../page/main.js")),
];

/// A failure to show at the top of a report.
#[derive(Clone, Debug)]
pub struct ShownFailure<'a> {
    /// The frame in which it came.
    pub frame: u64,
    /// Its message.
    pub text: String,
    /// The first pixel that is wrong, and the buffer that it is in unless that is the usual one.
    pub pixel: Option<([i32; 2], Option<&'a str>)>,
    /// When the blit that is to blame started.
    pub started: Option<Slots>,
    /// The names and the files of its pictures.
    pub pictures: &'a [(&'static str, PathBuf)],
    /// Its frames that are beside what was expected, in the folder `review` next to the report.
    pub reviewed: Vec<u64>,
}

/// One self-contained HTML file that shows frames with their buffers, DMA slots and blits.
#[derive(Clone, Debug)]
pub struct Report {
    title: String,
    machine: String,
    total_frames: u64,
    /// Each as JSON text, which is many times smaller than its tree.
    frames: Vec<String>,
    failures: Vec<Value>,
    profile: Option<Profile>,
    comparison: Option<Value>,
    /// A PNG in base64.
    sheet: Option<String>,
    sources: sources::Excerpts,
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
            profile: None,
            comparison: None,
            sheet: None,
            sources: sources::Excerpts::new(),
        }
    }

    /// An empty one of a run that had so many frames.
    pub fn of_run(title: &str, total_frames: u64, profile: Option<&Profile>) -> Self {
        Self { total_frames, profile: profile.cloned(), ..Self::new(title) }
    }

    /// Gives it the profile of its run.
    pub fn set_profile(&mut self, profile: &Profile) {
        self.profile = Some(profile.clone());
    }

    /// Whether it has its [`MAX_REPORT_FRAMES`]. Further frames are only counted.
    pub fn is_full(&self) -> bool {
        self.frames.len() >= MAX_REPORT_FRAMES
    }

    /// Adds the latest frame, which should have been recorded at `Detail::Slots`. `overrun` has the
    /// slots in which its last blit goes on after it.
    pub fn add_frame(&mut self, frame: &Shot, buffers: &[ShownBuffer], overrun: &[SlotRecord]) {
        let chips = frame.chips;
        self.total_frames = self.total_frames.max(frame.number);
        if self.is_full() {
            return;
        }
        let config = chips.config();
        let names = format!("{:?}, {:?}", config.video, config.agnus).to_uppercase();
        self.machine = format!("{names}, {} KiB", chips.ram().len() >> 10);
        self.frames.push(frame::describe(frame, buffers, overrun));
    }

    /// Adds the source lines of the latest frame's blits.
    pub fn add_sources(&mut self, project: &Project, frame: &Shot) {
        sources::add_frame(&mut self.sources, project, frame);
    }

    /// Adds a failure to show at the top.
    pub fn add_failure(&mut self, failure: &ShownFailure) {
        let files = failure.pictures.iter().filter(|_| self.failures.len() < PICTURED_FAILURES);
        let pictures = files.filter_map(|(name, path)| {
            Some(json!({ "name": name, "png": BASE64.encode(std::fs::read(path).ok()?) }))
        });
        let pixel = failure.pixel.as_ref();
        self.failures.push(json!({
            "frame": failure.frame,
            "text": failure.text,
            "started": failure.started,
            "pixel": pixel.map(|([x, y], buffer)| json!({ "buffer": buffer, "x": x, "y": y })),
            "pictures": pictures.collect::<Vec<_>>(),
            "reviewed": failure.reviewed,
        }));
    }

    /// Adds a contact sheet of the run.
    pub fn add_sheet(&mut self, sheet: &ContactSheet) -> Result {
        self.sheet = Some(BASE64.encode(sheet.to_picture()?.to_quick_png()?));
        Ok(())
    }

    /// Makes it the report of a new build beside an old one. `summary` is about their pictures.
    pub fn add_comparison(&mut self, summary: &str, contrast: &Contrast) {
        self.comparison =
            Some(json!({ "summary": [summary, &contrast.verdict()], "time": contrast }));
    }

    /// The page.
    pub fn to_html(&self) -> String {
        let data = json!({
            "title": self.title,
            "machine": self.machine,
            "totalFrames": self.total_frames,
            "failures": self.failures,
            "profile": self.profile,
            "comparison": self.comparison,
            "sheet": self.sheet,
            "sources": self.sources,
        });
        // As base64, no text of the user's can be taken for markup.
        let data = BASE64.encode(self.pack(&data));
        let style = format!("<style>\n{STYLE}</style>");
        let page = PAGE.replace(r#"<link rel="stylesheet" href="report.css">"#, &style);
        let page = SCRIPTS.iter().fold(page, |page, (name, code)| {
            page.replace(
                &format!(r#"<script src="{name}"></script>"#),
                &format!("<script>\n{code}</script>"),
            )
        });
        page.replace("{{DATA}}", &data)
    }

    /// The page's data, as JSON that is compressed.
    fn pack(&self, run: &Value) -> Vec<u8> {
        let mut text = format!(r#"{{"run":{run},"frames":["#);
        for (number, frame) in self.frames.iter().enumerate() {
            text.extend([if number == 0 { "" } else { "," }, frame]);
        }
        text.push_str("]}");
        let mut packed = vec![0; zlib_rs::compress_bound(text.len())];
        zlib_rs::compress_slice(&mut packed, text.as_bytes(), DeflateConfig::new(2)).0.to_vec()
    }

    /// Whether a file's bytes are such a page.
    pub fn is_page(bytes: &[u8]) -> bool {
        let has = |part: &str| bytes.windows(part.len()).any(|it| it == part.as_bytes());
        bytes.starts_with(b"<!doctype html>") && has("function readReport(")
    }

    /// Writes the page, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
        let path = path.as_ref();
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(fault_in(path))?;
        blitbob_art::write_file(path, self.to_html())
    }
}
