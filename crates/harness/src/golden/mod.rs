//! Golden pictures: comparing a frame with the one on file, and blessing a new one.

mod blits;
mod difference;
pub(crate) mod explanation;
pub(crate) mod film;
mod hashes;
mod timing;

use self::explanation::Mismatch;
use std::path::{Path, PathBuf};

use blitbob_art::{Format, Picture, read_file, write_file};
use blitbob_blitter::Engine;

pub(crate) use self::blits::BlitList;
use self::difference::Difference;
pub use self::hashes::FrameHash;
use crate::failure::Subject;
use crate::{Error, Failure, Machine, Result, Source};

/// A PNG file that a frame must equal, in its indices and, apart from them, in its palette.
///
/// [`assert_golden!`](crate::assert_golden) is the short way to use one.
///
/// ```
/// # use blitbob_harness::{Golden, Machine};
/// # let folder = std::env::temp_dir().join(format!("blitbob-doc-{}", std::process::id()));
/// # let mut machine = Machine::default();
/// # machine.add_slice(&blitbob_art::Picture::from_indices(16, 1, vec![0; 16], vec![])?, |_| {})?;
/// machine.run_frame()?;
/// let golden = Golden::new(folder.join("title.png")).with_timing();
/// assert!(golden.check(&machine, &folder)?.is_some(), "a missing golden fails");
/// golden.bless(&machine)?;
/// assert_eq!(golden.check(&machine, &folder)?, None);
/// # std::fs::remove_dir_all(folder)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Golden {
    path: PathBuf,
    source: Source,
    timing: bool,
}

/// A file that blessing would write.
pub(crate) struct Update {
    pub path: PathBuf,
    bytes: Box<[u8]>,
}

impl Update {
    /// Thousands may wait for the end of a run, so each keeps no more than its bytes.
    pub fn new(path: PathBuf, bytes: &[u8]) -> Self {
        Self { path, bytes: bytes.into() }
    }

    pub fn apply(&self) -> Result {
        write_into_folder(&self.path, &self.bytes)
    }
}

/// Writes a file atomically, making its folder first.
pub(crate) fn write_into_folder(path: &Path, bytes: &[u8]) -> Result {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder).map_err(|error| Error::io(error, folder))?;
    }
    Ok(write_file(path, bytes)?)
}

/// How `cargo test`, which takes no flags of ours, is told to bless.
pub(crate) fn blessing_is_asked_for() -> bool {
    std::env::var_os("BLITBOB_BLESS").is_some_and(|value| value == "1")
}

impl Golden {
    /// The golden at `path`, of the [view](Source::View).
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), source: Source::View, timing: false }
    }

    /// Compares another picture than the view.
    #[must_use]
    pub fn of(self, source: Source) -> Self {
        Self { source, ..self }
    }

    /// Also compares each blit's start and length, which are kept beside it as `.timing`.
    #[must_use]
    pub fn with_timing(self) -> Self {
        Self { timing: true, ..self }
    }

    /// Compares the latest frame. On a mismatch, expected, actual and difference pictures go into
    /// the folder `out`. The golden itself is never changed.
    pub fn check(&self, machine: &Machine, out: &Path) -> Result<Option<Failure>> {
        self.judge(machine, &machine.picture(&self.source)?, machine, out)
    }

    /// Compares the `actual` picture of a machine's latest frame, which the `witness` has just shown.
    pub(crate) fn judge(
        &self,
        machine: &Machine,
        actual: &Picture,
        witness: &Machine,
        out: &Path,
    ) -> Result<Option<Failure>> {
        let fail = |text: String| Failure::new(Subject::Golden, machine.frame().number, text);
        let stem = out.join(self.path.file_stem().unwrap_or_default());
        if let Some(missing) = self.files().find(|file| !file.exists()) {
            let mut failure = fail(format!("the golden {} is missing", missing.display()));
            return explanation::save(&mut failure, &stem, "actual", actual)
                .map(|()| Some(failure));
        }
        let expected = Picture::load(&self.path)?;
        if let Some(mismatch) = Mismatch::between(&expected, actual) {
            let mut failure = fail(format!("differs from {}: ", self.path.display()));
            mismatch.explain(&mut failure, witness, &self.source)?;
            return mismatch
                .save(&mut failure, &stem, ["expected", "actual"])
                .map(|()| Some(failure));
        }
        if self.timing {
            let path = self.timing_path();
            if let Some(why) = timing::compare(&read_file(&path)?, &timing::describe(machine)?) {
                let path = path.display();
                let text =
                    format!("the picture matches, but the timing differs from {path}: {why}");
                return Ok(Some(fail(text)));
            }
        }
        Ok(None)
    }

    /// Makes the latest frame the golden, and lists the files that this changed.
    pub fn bless(&self, machine: &Machine) -> Result<Vec<PathBuf>> {
        if machine.chips().config().engine == Engine::Instant {
            return Err(Error::InstantBlessing);
        }
        self.updates(machine, &machine.picture(&self.source)?)?
            .into_iter()
            .map(|update| update.apply().map(|()| update.path))
            .collect()
    }

    /// Checks it, or blesses it if `BLITBOB_BLESS` is 1 in the environment.
    ///
    /// # Panics
    /// Unless it matches.
    #[track_caller]
    pub fn assert(&self, machine: &Machine, out: &Path) {
        if blessing_is_asked_for() {
            for path in self.bless(machine).unwrap_or_else(|error| panic!("{error}")) {
                println!("blessed {}", path.display());
            }
        } else if let Some(failure) =
            self.check(machine, out).unwrap_or_else(|error| panic!("{error}"))
        {
            panic!("{failure}\nIf the new frame is right, run the test with BLITBOB_BLESS=1.");
        }
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = PathBuf> + use<> {
        [self.path.clone()].into_iter().chain(self.timing.then(|| self.timing_path()))
    }

    /// Whether it has a timing file that release 0.1 or 0.2 wrote.
    pub(crate) fn has_timing_of_version_1(&self) -> bool {
        self.timing
            && read_file(self.timing_path())
                .is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(timing::VERSION_1))
    }

    pub(crate) fn picture(&self) -> Option<Picture> {
        Picture::load(&self.path).ok()
    }

    fn timing_path(&self) -> PathBuf {
        self.path.with_extension("timing")
    }

    /// The files that differ from the latest frame, or cannot be read.
    pub(crate) fn updates(&self, machine: &Machine, actual: &Picture) -> Result<Vec<Update>> {
        let mut updates = Vec::new();
        if !Picture::load(&self.path)
            .is_ok_and(|expected| Difference::between(&expected, actual).is_none())
        {
            updates.push(Update::new(self.path.clone(), &actual.to_bytes(Format::Png)?));
        }
        if self.timing {
            let (path, actual) = (self.timing_path(), timing::describe(machine)?);
            if !read_file(&path).is_ok_and(|expected| timing::compare(&expected, &actual).is_none())
            {
                updates.push(Update::new(path, actual.as_bytes()));
            }
        }
        Ok(updates)
    }
}

/// Asserts that a machine's latest frame equals a golden PNG, whose path is relative to the
/// calling crate. Further arguments are methods of [`Golden`].
///
/// With `BLITBOB_BLESS=1` in the environment it blesses instead. Pictures of a mismatch go to
/// `target/blitbob` in the calling crate.
///
/// ```no_run
/// # use blitbob_harness::{Machine, Source, assert_golden};
/// # let machine = Machine::default();
/// assert_golden!(machine, "tests/goldens/title.png");
/// assert_golden!(machine, "tests/goldens/bars.png", of(Source::Screen), with_timing());
/// ```
#[macro_export]
macro_rules! assert_golden {
    ($machine:expr, $path:expr $(, $method:ident($($argument:expr),*))* $(,)?) => {{
        let root = ::std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
        $crate::Golden::new(root.join($path))
            $(.$method($($argument),*))*
            .assert(&$machine, &root.join("target/blitbob"));
    }};
}
