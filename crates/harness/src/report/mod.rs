//! The HTML report: the page in `report/`, with a run's frames packed into it.

mod frame;
mod sources;

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value, json};

use crate::golden::write_into_folder;
use crate::limits::MAX_REPORT_FRAMES;
use crate::{Failure, Machine, Profile, Result, Scene};

/// How many failures have their pictures in the page.
const PICTURED_FAILURES: usize = 8;
const PAGE: &str = include_str!("../../report/index.html");
const STYLE: &str = include_str!("../../report/report.css");
const SCRIPTS: [(&str, &str); 8] = [
    ("data.js", include_str!("../../report/data.js")),
    ("dom.js", include_str!("../../report/dom.js")),
    ("picture.js", include_str!("../../report/picture.js")),
    ("slots.js", include_str!("../../report/slots.js")),
    ("panels.js", include_str!("../../report/panels.js")),
    ("profile.js", include_str!("../../report/profile.js")),
    ("viewer.js", include_str!("../../report/viewer.js")),
    ("main.js", include_str!("../../report/main.js")),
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
    /// Each as JSON text, which is many times smaller than its tree.
    frames: Vec<String>,
    failures: Vec<Value>,
    profile: Option<Profile>,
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
            sources: sources::Excerpts::new(),
        }
    }

    /// An empty one of a run that had so many frames.
    pub(crate) fn of_run(scene: &Scene, total_frames: u64, profile: Option<&Profile>) -> Self {
        Self {
            total_frames,
            profile: profile.cloned(),
            ..Self::new(&scene.path().display().to_string())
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
        self.frames.push(frame::describe(machine)?.to_string());
        Ok(())
    }

    /// Adds the source lines of the latest frame's blits.
    pub(crate) fn add_sources(&mut self, scene: &Scene, machine: &Machine) {
        sources::add_frame(&mut self.sources, scene, machine);
    }

    /// Adds a failure to show at the top.
    pub fn add_failure(&mut self, failure: &Failure) {
        let files = failure.pictures.iter().filter(|_| self.failures.len() < PICTURED_FAILURES);
        let pictures = files.filter_map(|(name, path)| {
            Some(json!({ "name": name, "png": BASE64.encode(std::fs::read(path).ok()?) }))
        });
        let pixel = failure.pixel.as_ref();
        self.failures.push(json!({
            "frame": failure.frame(),
            "text": failure.to_string(),
            "pixel": pixel.map(|([x, y], buffer)| json!({ "buffer": buffer, "x": x, "y": y })),
            "pictures": pictures.collect::<Vec<_>>(),
        }));
    }

    /// The page.
    pub fn to_html(&self) -> String {
        let data = json!({
            "title": self.title,
            "machine": self.machine,
            "totalFrames": self.total_frames,
            "failures": self.failures,
            "profile": self.profile,
            "sources": self.sources,
        });
        let data = format!(r#"{{"run":{data},"frames":[{}]}}"#, self.frames.join(","));
        // As base64, no text of the user's can be taken for markup.
        let data = BASE64.encode(miniz_oxide::deflate::compress_to_vec_zlib(data.as_bytes(), 3));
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

    /// Whether a file's bytes are such a page.
    pub(crate) fn is_page(bytes: &[u8]) -> bool {
        let has = |part: &str| bytes.windows(part.len()).any(|it| it == part.as_bytes());
        bytes.starts_with(b"<!doctype html>") && has("function readReport(")
    }

    /// Writes the page, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
        write_into_folder(path.as_ref(), self.to_html().as_bytes())
    }
}
