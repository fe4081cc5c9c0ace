//! The files that a run writes.

use std::io::Write;
use std::path::PathBuf;

use blitbob::art::{AtomicFile, FrameRate, Mixer, Movie, write_file};
use blitbob::chipset::{Detail, Video};
use blitbob::harness::{Play, Profile, Timeline, Trace};
use blitbob::{Picture, Scene};

use crate::arguments::RunOptions;
use crate::frame_files::FrameFiles;
use crate::inputs::Inputs;
use crate::{Result, complain, make_folder, say, with_folder};

pub struct Outputs<'a> {
    scene: &'a Scene,
    options: &'a RunOptions,
    inputs: &'a Inputs,
    rate: FrameRate,
    hashes: Option<AtomicFile>,
    frame_files: Option<FrameFiles>,
    movies: Vec<Movie>,
    /// The size that fits every frame so far, and whether they have all had it.
    canvas: Option<([usize; 2], bool)>,
    mixer: Option<Mixer>,
    timeline: Option<Timeline>,
    traces: Vec<Trace>,
    /// What the scene itself needs recorded.
    usual: Detail,
    tracing: bool,
}

fn paths(options: &RunOptions) -> impl Iterator<Item = &PathBuf> {
    let RunOptions { png_dir, hashes, movie, wav, profile, perfetto, report, vcd, jsonl, .. } =
        options;
    movie
        .iter()
        .chain([png_dir, hashes, wav, profile, perfetto, report, vcd, jsonl].into_iter().flatten())
}

/// Starts a file, if it was asked for.
fn start<'a, T, E: std::error::Error + Send + Sync + 'static>(
    path: Option<&'a PathBuf>,
    create: impl FnOnce(&'a std::path::Path) -> std::result::Result<T, E>,
) -> Result<Option<T>> {
    path.map(|path| Ok(create(with_folder(path)?)?)).transpose()
}

impl<'a> Outputs<'a> {
    pub fn create(
        scene: &'a Scene,
        play: &Play,
        options: &'a RunOptions,
        inputs: &'a Inputs,
    ) -> Result<Self> {
        inputs.spare(paths(options))?;
        let ntsc = play.machine().chips().config().video == Video::Ntsc;
        let rate = if ntsc { FrameRate::Ntsc } else { FrameRate::Pal };
        options.png_dir.as_deref().map_or(Ok(()), make_folder)?;
        let traces = [
            start(options.vcd.as_ref(), Trace::vcd)?,
            start(options.jsonl.as_ref(), Trace::json_lines)?,
        ];
        Ok(Self {
            scene,
            options,
            inputs,
            rate,
            hashes: start(options.hashes.as_ref(), AtomicFile::create)?,
            frame_files: options.png_dir.is_some().then(FrameFiles::start),
            movies: movies(options, rate)?,
            canvas: None,
            mixer: start(options.wav.as_ref(), |path| Mixer::create(path, rate))?,
            timeline: start(options.perfetto.as_ref(), Timeline::create)?,
            traces: traces.into_iter().flatten().collect(),
            usual: play.machine().detail(),
            tracing: false,
        })
    }

    fn takes_pictures(&self) -> bool {
        self.options.png_dir.is_some() || !self.movies.is_empty()
    }

    /// Turns on only the recording that the next frame needs.
    pub fn prepare(&mut self, play: &mut Play) {
        let next = play.machine().frame().number + 1;
        self.tracing = next >= self.options.record_from.unwrap_or(1) && !self.traces.is_empty();
        play.machine_mut().set_detail(if self.tracing { Detail::Slots } else { self.usual });
        play.want_pictures(self.takes_pictures() || self.hashes.is_some());
    }

    pub fn add_frame(&mut self, play: &Play) -> Result<()> {
        let (machine, frame) = (play.machine(), play.machine().frame());
        if self.takes_pictures() {
            self.add_picture(play.picture()?, frame.number)?;
        }
        if let Some((file, path)) = self.hashes.as_mut().zip(self.options.hashes.as_ref()) {
            writeln!(file, "{}", play.hash()?)
                .map_err(|error| format!("{}: {error}", path.display()))?;
        }
        if let Some(mixer) = &mut self.mixer {
            for sound in &frame.sounds {
                mixer.play_with(frame.number - 1, sound, |path| self.scene.read(path))?;
            }
        }
        self.timeline.iter_mut().try_for_each(|timeline| timeline.add_frame(machine))?;
        if self.tracing {
            self.traces.iter_mut().try_for_each(|trace| trace.add_frame(frame))?;
        }
        Ok(())
    }

    fn add_picture(&mut self, picture: Picture, frame: u64) -> Result<()> {
        let size = [picture.width(), picture.height()];
        let (canvas, steady) = self.canvas.get_or_insert((size, true));
        *steady &= *canvas == size;
        *canvas = [canvas[0].max(size[0]), canvas[1].max(size[1])];
        if *steady {
            self.movies.iter_mut().try_for_each(|movie| movie.push(&picture))?;
        }
        if let Some((files, folder)) = self.frame_files.as_mut().zip(self.options.png_dir.as_ref())
        {
            let path = folder.join(format!("frame-{frame:04}.png"));
            let namesakes =
                paths(self.options).filter(|other| other.file_name() == path.file_name());
            self.inputs.spare(namesakes.chain([&path]))?;
            files.push(picture, path)?;
        }
        Ok(())
    }

    /// Makes the movies again, now that the size of their canvas is known.
    fn film_again(&mut self, canvas: [usize; 2]) -> Result<()> {
        self.movies = movies(self.options, self.rate)?;
        let mut play = self.scene.start()?;
        play.want_pictures(true);
        while play.run_frame()? {
            let picture = on_canvas(&play.picture()?, canvas)?;
            self.movies.iter_mut().try_for_each(|movie| movie.push(&picture))?;
        }
        Ok(())
    }

    /// Writes the report alone, as a run that broke off does.
    pub fn write_report(&self, play: &Play, profile: Option<&Profile>) -> Result<()> {
        let Some(path) = &self.options.report else { return Ok(()) };
        self.inputs.spare([path])?;
        Ok(play.report(self.options.record_from, profile)?.save(path)?)
    }

    pub fn finish(mut self, play: &Play, profile: Option<&Profile>) -> Result<()> {
        let last = play.machine().frame().number;
        self.frame_files.iter_mut().try_for_each(FrameFiles::finish)?;
        self.inputs.spare(paths(self.options))?;
        if let Some(first) = self.options.record_from.filter(|&first| first > last) {
            return Err(format!("--record-from {first} is past the last frame, {last}").into());
        }
        if let (Some((canvas, false)), false) = (self.canvas, self.movies.is_empty()) {
            self.film_again(canvas)?;
        }
        self.write_report(play, profile)?;
        if let Some((path, profile)) = self.options.profile.as_ref().zip(profile) {
            write_file(with_folder(path)?, profile.to_json())?;
        }
        self.hashes.map_or(Ok(()), AtomicFile::commit)?;
        self.movies.into_iter().try_for_each(Movie::finish)?;
        self.timeline.map_or(Ok(()), Timeline::finish)?;
        self.traces.into_iter().try_for_each(Trace::finish)?;
        let unmixed = self.mixer.map(|mixer| mixer.finish(last)).transpose()?;
        unmixed.iter().flatten().for_each(|warning| complain!("warning: {warning}"));
        paths(self.options).for_each(|path| say!("wrote {}", path.display()));
        Ok(())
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
