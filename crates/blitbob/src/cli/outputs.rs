//! The files that a run writes.

use blitbob::harness::ContactSheet;
use std::io::Write;
use std::path::{Path, PathBuf};

use blitbob::art::{AtomicFile, FrameRate, Mixer, Movie, write_file};
use blitbob::chipset::Video;
use blitbob::harness::Detail;
use blitbob::harness::{Needs, Play, Profile, Sink, Timeline, Trace};
use blitbob::{Error, Picture, Scene};

use crate::arguments::RunOptions;
use crate::frame_files::{FrameFiles, frame_file};
use crate::{complain, say, with_folder};

type Result<T = ()> = std::result::Result<T, Error>;

pub struct Outputs<'a> {
    scene: &'a Scene,
    options: &'a RunOptions,
    rate: FrameRate,
    hashes: Option<AtomicFile>,
    frame_files: Option<FrameFiles>,
    movies: Vec<Movie>,
    /// The size that fits every frame so far, and whether they have all had it.
    canvas: Option<([usize; 2], bool)>,
    sheet: Option<ContactSheet>,
    mixer: Option<Mixer>,
    timeline: Option<Timeline>,
    traces: Vec<Trace>,
    pub tally: Tally,
}

/// What the frames that ended came to.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub frames: u64,
    /// The handler's passes that overran.
    pub overruns: u64,
    /// The most raster lines that a frame's work took.
    pub longest: u64,
}

fn paths(options: &RunOptions) -> impl Iterator<Item = &PathBuf> + Clone {
    let RunOptions {
        png_dir,
        hashes,
        movie,
        sheet,
        wav,
        profile,
        perfetto,
        report,
        vcd,
        jsonl,
        ..
    } = options;
    movie.iter().chain(
        [png_dir, hashes, sheet, wav, profile, perfetto, report, vcd, jsonl].into_iter().flatten(),
    )
}

/// Starts a file, if it was asked for.
fn start<'a, T, E: Into<Error>>(
    path: Option<&'a PathBuf>,
    create: impl FnOnce(&'a Path) -> std::result::Result<T, E>,
) -> Result<Option<T>> {
    path.map(|path| create(with_folder(path)?).map_err(Into::into)).transpose()
}

fn fault_in(path: &Path) -> impl FnOnce(std::io::Error) -> blitbob::art::Error {
    move |error| blitbob::art::Error::from(error).in_file(path)
}

impl Sink for Outputs<'_> {
    fn needs(&self, frame: u64) -> Needs {
        Needs {
            detail: if self.traces_frame(frame) { Detail::Slots } else { Detail::Off },
            next_picture: (self.takes_pictures() || self.hashes.is_some() || self.sheet.is_some())
                .then_some(frame),
            is_reported: false,
        }
    }

    fn frame(&mut self, play: &mut Play) -> Result {
        self.add_records(play)?;
        let frame = play.machine().frame();
        self.tally.frames += 1;
        self.tally.overruns += u64::from(frame.overran);
        self.tally.longest = self.tally.longest.max(frame.lines());
        if self.takes_pictures() {
            self.add_picture(play.picture()?, frame.number)?;
        }
        if let Some((file, path)) = self.hashes.as_mut().zip(self.options.hashes.as_ref()) {
            writeln!(file, "{}", play.hash()?).map_err(fault_in(path))?;
        }
        let is_wrong = play.failures().last().is_some_and(|it| it.frame() == frame.number);
        self.sheet
            .iter_mut()
            .try_for_each(|sheet| sheet.add(frame.number, is_wrong, || play.picture()))?;
        if let Some(mixer) = &mut self.mixer {
            let read = |path: &Path| self.scene.inputs().read(path).map_err(fault_in(path));
            frame.sounds.iter().try_for_each(|it| mixer.play_with(frame.number - 1, it, read))?;
        }
        Ok(())
    }

    fn broken_frame(&mut self, play: &mut Play) -> Result {
        // An event can fail before its frame has begun.
        if play.machine().frame().number > self.tally.frames {
            self.add_records(play)?;
        }
        Ok(())
    }
}

impl<'a> Outputs<'a> {
    pub fn create(scene: &'a Scene, play: &Play, options: &'a RunOptions) -> Result<Self> {
        scene.inputs().spare(paths(options))?;
        let ntsc = play.machine().chips().config().video == Video::Ntsc;
        let rate = if ntsc { FrameRate::Ntsc } else { FrameRate::Pal };
        let traces = [
            start(options.vcd.as_ref(), Trace::vcd)?,
            start(options.jsonl.as_ref(), Trace::json_lines)?,
        ];
        Ok(Self {
            scene,
            options,
            rate,
            hashes: start(options.hashes.as_ref(), AtomicFile::create)?,
            frame_files: start(options.png_dir.as_ref(), FrameFiles::start)?,
            movies: movies(options, rate)?,
            canvas: None,
            sheet: options.sheet.as_ref().map(|_| ContactSheet::default()),
            mixer: start(options.wav.as_ref(), |path| Mixer::create(path, rate))?,
            timeline: start(options.perfetto.as_ref(), Timeline::create)?,
            traces: traces.into_iter().flatten().collect(),
            tally: Tally::default(),
        })
    }

    fn takes_pictures(&self) -> bool {
        self.options.png_dir.is_some() || !self.movies.is_empty()
    }

    fn traces_frame(&self, frame: u64) -> bool {
        frame >= self.options.record_from.unwrap_or(1) && !self.traces.is_empty()
    }

    /// Takes what even a part of a frame has: its output and its use of the bus.
    fn add_records(&mut self, play: &mut Play) -> Result {
        print_output(play);
        let frame = &play.machine().shot();
        self.timeline.iter_mut().try_for_each(|timeline| timeline.add_frame(frame))?;
        if self.traces_frame(frame.number) {
            self.traces.iter_mut().try_for_each(|trace| trace.add_frame(frame))?;
        }
        Ok(())
    }

    fn add_picture(&mut self, picture: Picture, frame: u64) -> Result {
        let size = [picture.width(), picture.height()];
        let (canvas, steady) = self.canvas.get_or_insert((size, true));
        *steady &= *canvas == size;
        *canvas = [canvas[0].max(size[0]), canvas[1].max(size[1])];
        if *steady {
            self.movies.iter_mut().try_for_each(|movie| movie.push(&picture))?;
        }
        if let Some((files, folder)) = self.frame_files.as_mut().zip(self.options.png_dir.as_ref())
        {
            let path = frame_file(folder, frame);
            let namesakes = paths(self.options).filter(|it| it.file_name() == path.file_name());
            if namesakes.clone().next().is_some() {
                self.scene.inputs().spare(namesakes.chain([&path]))?;
            }
            files.push(picture, frame)?;
        }
        Ok(())
    }

    /// Writes the report, and whatever else there is something to put in. A run that broke off
    /// keeps the frames before that.
    pub fn finish(mut self, play: &Play, profile: Option<&Profile>) -> crate::Result<()> {
        let (options, last) = (self.options, play.machine().frame().number);
        if let Some(first) = options.record_from.filter(|&first| first > last) {
            return Err(format!("--record-from {first} is past the last frame, {last}").into());
        }
        // Making the report reads the program's sources, which no output may replace.
        let report = options.report.as_ref().map(|_| play.report(options.record_from, profile));
        let report = report.transpose()?.zip(options.report.as_ref());
        self.scene.inputs().spare(paths(options))?;
        self.frame_files.take().map_or(Ok(()), |files| files.finish(self.scene.inputs()))?;
        report.map_or(Ok(()), |(report, path)| report.save(path))?;
        if let Some((path, profile)) = options.profile.as_ref().zip(profile) {
            write_file(with_folder(path)?, profile.to_json())?;
        }
        self.timeline.take().map_or(Ok(()), |timeline| timeline.finish(&play.machine().shot()))?;
        self.traces.drain(..).try_for_each(Trace::finish)?;

        let RunOptions { png_dir, hashes, movie, sheet, wav, .. } = options;
        let of_frames: Vec<_> =
            movie.iter().chain([png_dir, hashes, sheet, wav].into_iter().flatten()).collect();
        let frames = self.tally.frames;
        if frames > 0 {
            self.finish_frames()?;
        }
        for path in paths(options) {
            if frames == 0 && of_frames.contains(&path) {
                say!("{} is left as it was: no frame ended", path.display());
            } else {
                say!("wrote {}", path.display());
            }
        }
        let older = png_dir.as_ref().map(|folder| frame_file(folder, frames + 1));
        if let Some(older) = older.filter(|path| path.exists()) {
            say!("{} and those after it are of an earlier run", older.display());
        }
        Ok(())
    }

    fn finish_frames(mut self) -> Result {
        let frames = self.tally.frames;
        if let (Some((canvas, false)), false) = (self.canvas, self.movies.is_empty()) {
            let mut again = Refilming { movies: movies(self.options, self.rate)?, canvas, frames };
            self.scene.start()?.run(&mut again)?;
            self.movies = again.movies;
        }
        if let Some((sheet, path)) = self.sheet.zip(self.options.sheet.as_ref()) {
            write_file(with_folder(path)?, sheet.to_picture()?.to_quick_png()?)?;
        }
        self.hashes.map_or(Ok(()), AtomicFile::commit)?;
        self.movies.into_iter().try_for_each(Movie::finish)?;
        let unmixed = self.mixer.map(|mixer| mixer.finish(frames)).transpose()?;
        unmixed.iter().flatten().for_each(|warning| complain!("warning: {warning}"));
        Ok(())
    }
}

/// Passes on what the program has printed. A reader that has gone away does not stop the run.
pub fn print_output(play: &mut Play) {
    let _ = std::io::stdout().write_all(play.take_output().as_bytes());
}

/// Makes the movies again, now that the size of their canvas is known.
struct Refilming {
    movies: Vec<Movie>,
    canvas: [usize; 2],
    frames: u64,
}

impl Sink for Refilming {
    fn needs(&self, frame: u64) -> Needs {
        Needs { next_picture: Some(frame), ..Needs::default() }
    }

    fn frame(&mut self, play: &mut Play) -> Result {
        let picture = on_canvas(&play.picture()?, self.canvas)?;
        Ok(self.movies.iter_mut().try_for_each(|movie| movie.push(&picture))?)
    }

    fn last_frame(&self) -> u64 {
        self.frames
    }
}

fn movies(options: &RunOptions, rate: FrameRate) -> Result<Vec<Movie>> {
    options.movie.iter().map(|path| Ok(Movie::create(with_folder(path)?, rate)?)).collect()
}

/// In the middle of black. Where it fits at twice its width, as lores among hires, it has that.
fn on_canvas(picture: &Picture, [width, height]: [usize; 2]) -> Result<Picture> {
    let scale = if 2 * picture.width() <= width { 2 } else { 1 };
    let (left, top) = ((width - scale * picture.width()) / 2, (height - picture.height()) / 2);
    let mut pixels = vec![[0; 3]; width * height];
    for (y, row) in picture.to_rgb().chunks(picture.width()).enumerate() {
        let target = pixels[(top + y) * width + left..].chunks_mut(scale);
        target.zip(row).for_each(|(wide, &colour)| wide.fill(colour));
    }
    Ok(Picture::from_rgb(width, height, pixels)?)
}
