//! Scenes: files that set a machine up, change it as it runs, and say what it must show.

mod again;
mod assertions;
mod camera;
mod colours;
mod compare;
mod cues;
mod ending;
mod events;
mod evidence;
mod export;
mod find;
mod findings;
mod goldens;
mod hands;
mod history;
mod input;
mod judge;
mod keys;
mod length;
mod loads;
mod memory;
mod options;
mod places;
mod play;
mod portability;
mod post_mortem;
mod program;
mod recording;
mod review;
mod session;
mod shift;
mod sink;
mod sprites;
mod start;
mod step;
mod test;
mod unchecked;

use crate::HandlerKind;
use crate::Invalid;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use self::keys::{At, File, in_order};
use blitbob_art::Picture;
use blitbob_blitter::Engine;
use blitbob_files::{Files, Inputs};

pub use self::compare::Comparison;
pub use self::evidence::evidence_folder;
pub use self::export::Export;
pub use self::find::find_scenes;
pub use self::hands::Control;
pub use self::options::{MachineOptions, ProgramOptions};
pub use self::play::Play;
pub use self::portability::{Portability, Problem, Tried};
pub use self::recording::Player;
pub use self::session::{Halt, Session};
pub use self::sink::{Needs, Sink};
pub use self::test::{Outcome, TestOptions, Verdict};
use crate::invalid::unknown;
use crate::limits::MAX_SOURCE_BYTES;
use crate::{Error, Result, SceneError, Source};

/// A scene file, read and understood. [`start`](Self::start) runs it; [`test`](Self::test) judges it.
///
/// ```
/// use blitbob_harness::Scene;
///
/// let scene = Scene::parse("stripe.toml", r#"
///     bitmaps.screen = { address = 0x20000, size = [32, 4] }
///     events = [{ frame = 1, registers = { BLTCON0 = 0x01FF, BLTDPT = "screen", BLTSIZE = [1, 1] } }]
///     assert = [{ at = [14, 0], picture = "11.." }]
/// "#)?;
/// let mut play = scene.start()?;
/// while play.run_frame()? {}
/// assert!(play.failures().is_empty());
/// # Ok::<(), blitbob_harness::Error>(())
/// ```
#[derive(Clone)]
pub struct Scene {
    path: PathBuf,
    text: String,
    file: File,
    uses_forth: bool,
    frames: u64,
    /// What the file itself asks for.
    own: length::Length,
    engine: Engine,
    source: Source,
    inputs: Inputs,
    /// The build that is run in the place of the one that the file names.
    other_program: Option<PathBuf>,
}

impl Scene {
    /// Reads a scene file. The files that it names are read when it starts. A `.src` or `.fs` file
    /// is taken for a whole HeliOS program, which gets 500 frames.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_from(path, &Inputs::default())
    }

    /// Reads a scene file through `inputs`, as it will the files that it names.
    pub fn load_from(path: impl AsRef<Path>, inputs: &Inputs) -> Result<Self> {
        let ending = path.as_ref().extension().unwrap_or_default();
        if ["src", "fs"].iter().any(|it| ending.eq_ignore_ascii_case(it)) {
            let mut scene = Self::parse(&path, "")?.reading(inputs);
            scene.file.forth = Some(At::nowhere(String::new()));
            scene.uses_forth = true;
            return scene.with_frames(length::PROGRAM_FRAMES);
        }
        let bytes = inputs.read(path.as_ref()).map_err(|error| Error::io(error, path.as_ref()))?;
        let text = source_text(path.as_ref(), &bytes)?;
        if text.contains('\0') {
            return Err(Invalid::NotAScene(path.as_ref().into()).into());
        }
        // What a failed save leaves behind must not pass as a test.
        if text.trim_start_matches('\u{FEFF}').trim().is_empty() {
            let error = SceneError::new(path.as_ref(), "", 0..0, "the scene is empty");
            return Err(Error::Scene(Box::new(error)));
        }
        Ok(Self::parse(&path, &text)?.reading(inputs))
    }

    /// The scene that `text` would be if it stood in the file at `path`.
    pub fn parse(path: impl AsRef<Path>, text: &str) -> Result<Self> {
        let (path, text) = (path.as_ref(), text.trim_start_matches('\u{FEFF}'));
        let file = File::parse(text).map_err(|(span, cause)| {
            Error::Scene(Box::new(SceneError::new(path, text, span, &with_suggestion(&cause))))
        })?;
        let source = match file.capture.as_deref().map(String::as_str) {
            Some("screen")
                if !file.bitmaps.keys().any(|name| **name == "screen")
                    || file.program.is_some() =>
            {
                Source::Screen
            }
            Some("view") => Source::View,
            Some(name) => Source::Named(name.into()),
            None if file.slice.is_some() || !file.slices.is_empty() => Source::View,
            None => match in_order(&file.bitmaps).first().filter(|_| file.program.is_none()) {
                Some((name, _)) => Source::Named(String::clone(name)),
                None => Source::Screen,
            },
        };
        let mut scene = Self {
            path: path.into(),
            text: text.into(),
            uses_forth: file.uses_forth(),
            file,
            frames: 0,
            own: length::Length::default(),
            engine: Engine::default(),
            source,
            inputs: Inputs::default(),
            other_program: None,
        };
        for press in std::mem::take(&mut scene.file.press) {
            scene.add_press(press)?;
        }
        scene.own = scene.count_frames()?;
        scene.frames = scene.own.frames;
        Ok(scene)
    }

    /// Reads its files from `files` instead of from the disk.
    #[must_use]
    pub fn with_files(self, files: impl Files + 'static) -> Self {
        self.reading(&Inputs::new(files))
    }

    fn reading(self, inputs: &Inputs) -> Self {
        inputs.add_golden_folder(&self.golden_folder());
        Self { inputs: inputs.clone(), ..self }
    }

    /// Runs it on another engine.
    #[must_use]
    pub fn with_engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Runs its sprite handler in this way.
    #[must_use]
    pub fn with_handler(mut self, kind: HandlerKind) -> Self {
        self.file.handler = Some(At::nowhere(kind));
        self
    }

    /// Takes its pictures of something else.
    #[must_use]
    pub fn with_source(self, source: Source) -> Self {
        Self { source, ..self }
    }

    /// Runs it for another number of frames.
    pub fn with_frames(self, frames: u64) -> Result<Self> {
        length::check_frame(frames)?;
        Ok(Self { frames, ..self })
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The symbol whose arrivals its frames count, if they are not video frames.
    pub fn step(&self) -> Option<&str> {
        self.step_key().map(|step| step.as_str())
    }

    fn step_key(&self) -> Option<&At<String>> {
        self.file.program.as_ref()?.step.as_ref()
    }

    fn title(&self) -> String {
        self.path.display().to_string()
    }

    /// How many frames it runs.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Its way to files, which knows those that it has read.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// Whether it was read from a scene file, rather than made around a program.
    fn has_text(&self) -> bool {
        !self.text.is_empty()
    }

    /// Whether a value stands in its file, rather than on a command line.
    fn holds(&self, span: &Range<usize>) -> bool {
        self.has_text() && !span.is_empty()
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.inputs.read(path).map_err(|error| Error::io(error, path))
    }

    /// The JSON Schema of scene files, for editors.
    pub fn schema() -> String {
        File::schema()
    }

    /// An error with a caret under `place`.
    fn refuse<T, U>(&self, place: &At<U>, message: impl fmt::Display) -> Result<T> {
        Err(self.refusal(place.span(), &message))
    }

    fn refusal(&self, span: Range<usize>, message: &dyn fmt::Display) -> Error {
        let message = message.to_string();
        if !self.holds(&span) {
            return Error::from(Invalid::Key(message));
        }
        Error::Scene(Box::new(SceneError::new(&self.path, &self.text, span, &message)))
    }

    /// Puts the blame for a failed step on a place in the file.
    fn blame<T, E: Into<Error>, U>(
        &self,
        place: &At<U>,
        result: std::result::Result<T, E>,
    ) -> Result<T> {
        result.map_err(|error| self.placed(place.span(), error.into()))
    }

    fn placed(&self, span: Range<usize>, error: Error) -> Error {
        if !self.holds(&span) || matches!(error, Error::Scene(_)) {
            return error;
        }
        let mut placed = SceneError::new(&self.path, &self.text, span, &error.to_string());
        placed.cause = Some(error);
        Error::Scene(Box::new(placed))
    }

    /// A message that begins with the scene's file and a line of it.
    fn located(&self, span: &Range<usize>, text: &str) -> String {
        if !self.holds(span) {
            return text.into();
        }
        format!("{}:{}: {text}", self.path.display(), self.line_of(span))
    }

    fn line_of(&self, span: &Range<usize>) -> usize {
        self.text.as_bytes()[..span.start].split(|&byte| byte == b'\n').count()
    }

    /// The path of a file that the scene names. With no text, the scene is that file.
    fn beside(&self, name: &str) -> PathBuf {
        if self.has_text() { self.path.with_file_name("").join(name) } else { self.path.clone() }
    }

    /// The path and the bytes of a file that the scene names.
    fn open(&self, name: &At<String>) -> Result<(PathBuf, Vec<u8>)> {
        let other = self.other_program.clone().filter(|_| name.span().is_empty());
        let path = other.unwrap_or_else(|| self.beside(name));
        let bytes = self.blame(name, self.read(&path))?;
        Ok((path, bytes))
    }

    fn picture(&self, name: &At<String>, warnings: &mut Vec<String>) -> Result<Picture> {
        let (path, bytes) = self.open(name)?;
        let picture = self.blame(name, Picture::from_bytes(&bytes, &path))?;
        warnings.extend(
            picture.warnings().iter().map(|warning| format!("{}: {warning}", path.display())),
        );
        Ok(picture)
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scene").field(&self.path).finish()
    }
}

pub(crate) fn source_text(path: &Path, bytes: &[u8]) -> Result<String> {
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(Invalid::LongSource { path: path.into(), len: bytes.len() }.into());
    }
    Ok(String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace('\r', "\n"))
}

/// Turns serde's "unknown field `a`, expected one of `b`, `c`" into a suggestion.
fn with_suggestion(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match (message.split_once(" `"), quoted.next()) {
        (Some(("unknown field", _)), Some(name)) if is_top_level(name) => {
            format!("`{name}` belongs at the top of the file, before the first [table]")
        }
        (Some(("unknown field", _)), Some(name)) => unknown("key", name, quoted).to_string(),
        (Some(("unknown variant", _)), Some(name)) if name.eq_ignore_ascii_case("aga") => {
            Invalid::Aga.to_string()
        }
        (Some(("unknown variant", _)), Some(name)) => {
            let all: Vec<_> = quoted.collect();
            format!(
                "{} The values are {}.",
                unknown("value", name, all.iter().copied()),
                all.join(", ")
            )
        }
        _ if message.ends_with("map, expected a sequence") => {
            "this is a list: write [[name]] for each entry, or name = [{ ... }]".into()
        }
        _ => message.replace("missing field", "missing key"),
    }
}

/// `frames` is left out, since in a table it is more often a slip for `frame`.
fn is_top_level(key: &str) -> bool {
    ["forth", "volumes", "seed", "framerate", "capture", "handler", "press"].contains(&key)
}
