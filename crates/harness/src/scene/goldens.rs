//! A scene's goldens: holding its frames against them, and blessing new ones.

use super::review::WrongHashes;
use super::shift;
use crate::golden::film::{FilmReader, FilmWriter};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::find::entries;
use super::length::Length;
use super::{Needs, Play, Scene, Sink, Verdict};
use crate::failure::Subject;
use crate::golden::{BlitList, Update};
use crate::{Error, Failure, FrameHash, Golden, Result};

const HASHES: &str = "hashes.txt";
const BLITS: &str = "blits.json";
const FILM: &str = "hashes.film";

impl Scene {
    pub(super) fn golden_folder(&self) -> PathBuf {
        self.path.with_extension("golden")
    }

    /// The scene as its goldens were blessed. Timing of version 1 holds for the default costs of its day.
    pub(super) fn as_blessed(&self) -> Self {
        let mut scene = self.clone();
        let mut frames = self.file.golden.iter().flat_map(|keys| &keys.frames).peekable();
        if self.has_helios()
            && frames.peek().is_some()
            && frames.all(|frame| self.golden(**frame).has_timing_of_version_1())
        {
            let costs = scene.file.costs.get_or_insert_default().0.get_mut();
            for (cost, slots) in
                [(&mut costs.sprite, 100), (&mut costs.blit, 8), (&mut costs.pair, 40)]
            {
                cost.get_or_insert(slots);
            }
        }
        scene
    }

    pub(super) fn golden(&self, frame: u64) -> Golden {
        let path = self.golden_folder().join(format!("frame-{frame:04}.png"));
        let golden = Golden::new(path).of(self.source.clone());
        let timed = self.file.golden.as_ref().is_some_and(|keys| keys.timing);
        if timed { golden.with_timing() } else { golden }
    }
}

/// What a run shows, beside its goldens.
pub(super) struct Goldens<'a> {
    scene: &'a Scene,
    frames: BTreeSet<u64>,
    hashes_path: Option<PathBuf>,
    /// The frames that differ.
    pub wrong: BTreeSet<u64>,
    /// Their new files, if they are to be blessed.
    updates: Option<Vec<Update>>,
    hashes: Vec<FrameHash>,
    /// Warnings about new goldens that show nothing.
    pub blank: Vec<String>,
}

impl Sink for Goldens<'_> {
    fn needs(&self, frame: u64) -> Needs {
        let hashed = self.is_hashed(frame).then_some(frame);
        Needs {
            next_picture: hashed.or(self.frames.range(frame..).next().copied()),
            ..Needs::default()
        }
    }

    fn frame(&mut self, play: &mut Play) -> Result {
        let frame = play.machine.frame().number;
        if self.is_hashed(frame) {
            self.hashes.push(play.hash()?);
        }
        if !self.frames.contains(&frame) {
            return Ok(());
        }
        let differing = self.scene.golden(frame).updates(&play.machine, &play.picture()?)?;
        if differing.is_empty() {
            return Ok(());
        }
        self.wrong.insert(frame);
        if let Some(updates) = &mut self.updates {
            updates.extend(differing);
            let colours = play.picture()?.to_rgb();
            if self.scene.file.program.is_some() && colours.iter().all(|it| *it == colours[0]) {
                let waiting =
                    play.machine.waiting().map(|it| format!("; {it}")).unwrap_or_default();
                self.blank.push(format!("frame {frame}: the picture is blank{waiting}"));
            }
        }
        Ok(())
    }
}

impl<'a> Goldens<'a> {
    pub fn new(scene: &'a Scene, is_blessing: bool) -> Self {
        let keys = scene.file.golden.as_ref();
        Self {
            scene,
            frames: keys.iter().flat_map(|keys| &keys.frames).map(|frame| **frame).collect(),
            hashes_path: keys
                .filter(|keys| keys.hashes)
                .map(|_| scene.golden_folder().join(HASHES)),
            wrong: BTreeSet::new(),
            updates: is_blessing.then(Vec::new),
            hashes: Vec::new(),
            blank: Vec::new(),
        }
    }

    /// How many pictures and hashes a run of so many frames has looked at.
    pub fn count(&self, frames: u64) -> u64 {
        (self.frames.range(..=frames).count() + self.hashes.len()) as u64
    }

    fn is_hashed(&self, frame: u64) -> bool {
        let Length { frames, hashed } = self.scene.own;
        self.hashes_path.is_some() && (frame <= hashed || hashed == frames)
    }

    fn blits_path(&self) -> Option<PathBuf> {
        let file = &self.scene.file;
        (file.golden.is_some() && file.program.is_some())
            .then(|| self.scene.golden_folder().join(BLITS))
    }

    fn film_path(&self) -> Option<PathBuf> {
        let keys = self.scene.file.golden.as_ref()?;
        (keys.hashes && keys.film != Some(false)).then(|| self.scene.golden_folder().join(FILM))
    }

    fn film(&self, hashes: &[FrameHash]) -> Option<FilmReader> {
        FilmReader::open(&self.film_path()?, hashes)
    }

    /// A new film, unless the one on file is of this run's pictures.
    fn film_update(&self, verdict: &mut Verdict, has_new_hashes: bool) -> Result<Option<Update>> {
        let Some(path) = self.film_path() else { return Ok(None) };
        let last = self.hashes.len() as u64;
        if self.film(&self.hashes).is_some_and(|mut film| film.picture(last).is_some())
            && !has_new_hashes
        {
            return Ok(None);
        }
        let mut filming =
            Filming { film: FilmWriter::new(), path: &path, hashes: &self.hashes, frames: 0 };
        self.scene.start()?.run(&mut filming)?;
        if filming.film.is_full {
            verdict.warnings.push(format!(
                "{} is full after frame {}, so later frames have no picture to be shown beside if they fail",
                path.display(),
                filming.frames
            ));
        }
        let bytes = filming.film.finish().map_err(|error| Error::io(error, &path))?;
        let is_new = !blitbob_art::read_file(&path).is_ok_and(|old| old == bytes);
        Ok(is_new.then(|| Update::new(path, &bytes)))
    }

    fn known_hashes(&self) -> Option<Result<Vec<FrameHash>>> {
        self.hashes_path.as_deref().filter(|path| path.exists()).map(FrameHash::load_all)
    }

    /// Fails a run that has ended before a golden, which blessing does not mend.
    pub fn judge_unreached(&self, play: &mut Play) {
        let last = play.machine.frame().number;
        let is_cut_short = self.scene.frames < self.scene.own.frames;
        // Hashes are for as many frames as there were. An exit that moves must be meant.
        let is_early = is_cut_short || last < self.scene.frames && !play.asserts_exit();
        let known = self.known_hashes().filter(|_| is_early).and_then(Result::ok);
        let hash = known.filter(|known| known.len() as u64 > last).map(|_| last + 1);
        if let Some(frame) = self.frames.range(last + 1..).next().copied().or(hash) {
            play.fail(match play.machine.exit() {
                Some(result) => {
                    format!("the program exited with {result} before the golden of frame {frame}")
                }
                None => format!("the run ends before the golden of frame {frame}"),
            });
        }
        if self.frames.is_empty() && self.scene.file.golden.as_ref().is_some_and(|it| it.timing) {
            play.fail(
                "`timing` could not be judged: it is compared only in the golden `frames`".into(),
            );
        }
    }

    /// The frames whose hashes are not the ones on file.
    pub fn wrong_hashes(&self) -> Result<Option<WrongHashes>> {
        let Some(path) = self.hashes_path.as_deref().map(Path::display) else { return Ok(None) };
        let fail = |frame, text| Failure::new(Subject::Golden, frame, text);
        let alone =
            |first| WrongHashes { first, frames: BTreeSet::new(), film: None, is_shifted: false };
        let Some(known) = self.known_hashes().transpose()? else {
            return Ok(Some(alone(fail(1, format!("the golden {path} is missing")))));
        };
        let wrong: Vec<_> =
            known.iter().zip(&self.hashes).filter(|(known, actual)| known != actual).collect();
        let (held, ran) = (known.len(), self.hashes.len());
        let first = match wrong.first() {
            Some((known, actual)) => fail(
                known.frame(),
                format!(
                    "differs from {path}: expected `{known}`, actual `{actual}`; frames that differ: {} of {ran}",
                    wrong.len()
                ),
            ),
            None if held == ran => return Ok(None),
            None => fail(
                ran.min(held + 1) as u64,
                format!("{path} has {held} frames, and the run {ran}"),
            ),
        };
        Ok(Some(WrongHashes {
            first,
            frames: wrong.iter().map(|(known, _)| known.frame()).collect(),
            film: self.film(&known),
            is_shifted: shift::is_shifted(&known, &self.hashes),
        }))
    }

    /// How the run's blits differ from the blessed ones, as lines for a failed golden.
    pub fn changed_blits(&self, play: &Play) -> String {
        let path = self.blits_path().filter(|path| path.exists());
        let Some((path, list)) = path.zip(BlitList::of(&play.machine)) else {
            return String::new();
        };
        let changes = match BlitList::load(&path) {
            Ok(known) => list.changes_since(&known),
            Err(error) => vec![format!("not known: {error}")],
        };
        changes.iter().flat_map(|change| ["\n  since it was blessed, ", change]).collect()
    }

    /// The files in the scene's folder of goldens that it does not use.
    pub fn orphans(&self) -> Result<Vec<PathBuf>> {
        let folder = self.scene.golden_folder();
        let mut files = if folder.is_dir() { entries(&folder)? } else { Vec::new() };
        let pictures = self.frames.iter().flat_map(|&frame| self.scene.golden(frame).files());
        let used: BTreeSet<_> = pictures
            .chain(self.hashes_path.clone())
            .chain(self.film_path())
            .chain(self.blits_path())
            .collect();
        files.retain(|file| !used.contains(file) && !self.scene.inputs.has_read(file));
        Ok(files)
    }

    /// Writes what differs, and removes the frames that are no longer used.
    pub fn bless(mut self, play: &Play, verdict: &mut Verdict) -> Result {
        let mut updates = Vec::new();
        if let Some(path) = self.hashes_path.clone()
            && self.known_hashes().and_then(Result::ok).as_ref() != Some(&self.hashes)
        {
            let lines: Vec<_> = self.hashes.iter().map(|hash| format!("{hash}\n")).collect();
            updates.push(Update::new(path, lines.concat().as_bytes()));
        }
        updates.extend(self.film_update(verdict, !updates.is_empty())?);
        if let Some((path, list)) = self.blits_path().zip(BlitList::of(&play.machine))
            && !BlitList::load(&path).is_ok_and(|known| known == list)
        {
            updates.push(Update::new(path, list.to_json().as_bytes()));
        }
        updates.extend(self.updates.take().unwrap_or_default());
        if let Some(input) = updates.iter().find(|it| self.scene.inputs.has_read(&it.path)) {
            return Err(blitbob_files::Clash::Input(input.path.clone()).into());
        }
        for update in updates {
            update.apply()?;
            verdict.blessed.push(update.path);
        }
        (verdict.removed, verdict.orphans) =
            verdict.orphans.drain(..).partition(|path| is_golden_file(path));
        let remove = |path: &PathBuf| std::fs::remove_file(path).map_err(|it| Error::io(it, path));
        verdict.removed.iter().try_for_each(remove)
    }
}

/// Makes the film of a run whose hashes are known.
struct Filming<'a> {
    film: FilmWriter,
    path: &'a Path,
    hashes: &'a [FrameHash],
    /// How many it holds.
    frames: u64,
}

impl Sink for Filming<'_> {
    fn needs(&self, frame: u64) -> Needs {
        Needs { next_picture: (!self.film.is_full).then_some(frame), ..Needs::default() }
    }

    fn frame(&mut self, play: &mut Play) -> Result {
        let so_far = self.hashes.get(..play.machine.frame().number as usize).unwrap_or_default();
        let is_repeat = matches!(so_far, [.., before, now] if before.shows_the_same(now));
        if !is_repeat && !self.film.is_full {
            self.film.push(&play.picture()?).map_err(|error| Error::io(error, self.path))?;
        }
        self.frames += u64::from(!self.film.is_full);
        Ok(())
    }

    fn last_frame(&self) -> u64 {
        self.hashes.len() as u64
    }
}

/// Blessing removes only files that it could have written.
fn is_golden_file(path: &Path) -> bool {
    let number = path
        .file_stem()
        .and_then(|stem| stem.to_str()?.strip_prefix("frame-")?.parse::<u64>().ok());
    let of_a_frame =
        path.extension().is_some_and(|extension| extension == "png" || extension == "timing");
    number.is_some() && of_a_frame || [HASHES, FILM, BLITS].iter().any(|name| path.ends_with(name))
}
