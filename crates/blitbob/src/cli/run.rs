//! `run` and `exec`: playing a scene into the files that were asked for.

use std::io::Write;
use std::path::Path;

use blitbob::Scene;
use blitbob::art::{AtomicFile, FrameRate, Mixer, Movie};
use blitbob::chipset::{Detail, Video};
use blitbob::harness::{Play, ProgramOptions, Report, Source, Trace};

use crate::arguments::{ExecOptions, RunOptions};
use crate::{Result, Status, make_folder, say, with_folder};

const BITMAPS_LISTED: usize = 8;

pub fn scene(path: &Path, screen: bool, options: &RunOptions) -> Result {
    let scene = Scene::load(path)?;
    play(if screen { scene.with_source(Source::Screen) } else { scene }, options)
}

pub fn program(exec: ExecOptions, options: &RunOptions) -> Result {
    let quoted =
        |word: &String| if word.contains(' ') { format!("\"{word}\"") } else { word.clone() };
    let arguments: Vec<_> = exec.arguments.iter().map(quoted).collect();
    let mut program = ProgramOptions::default();
    program.address = Some(exec.at);
    program.slow = exec.slow;
    program.fast = exec.fast;
    program.arguments = (!arguments.is_empty()).then(|| arguments.join(" "));
    program.start = exec.start;
    program.presses = exec.press;
    play(Scene::of_program_with(&exec.program, &program)?, options)
}

pub fn play(mut scene: Scene, options: &RunOptions) -> Result {
    if let Some(frames) = options.frames {
        scene = scene.with_frames(frames)?;
    }
    let scene = scene.with_engine(options.engine.into());
    let mut play = scene.start()?;
    let mut outputs = Outputs::create(&scene, &play, options)?;
    let (mut overruns, mut longest) = (0, 0);
    let ran = loop {
        outputs.prepare(&mut play);
        let more = play.run_frame();
        crate::print(play.take_output().as_bytes())?;
        if !matches!(more, Ok(true)) {
            break more;
        }
        let frame = play.machine().frame();
        overruns += u64::from(frame.overran);
        longest = longest.max(frame.lines());
        outputs.add_frame(&play)?;
    };
    // They come last, when their counts are known.
    let hints = play.hints().iter().filter(|_| options.hints);
    play.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
    hints.for_each(|hint| eprintln!("hint: {hint}"));
    for failure in play.failures() {
        say!("FAILED {failure}");
    }
    ran?;
    let (machine, name) = (play.machine(), scene.path().display());
    let (frames, plural) =
        (machine.frame().number, if machine.frame().number == 1 { "" } else { "s" });
    let overruns = if overruns == 0 { String::new() } else { format!("; {overruns} overran") };
    say!(
        "{name}: {frames} frame{plural}; work ended at most {longest} raster lines into a frame{overruns}"
    );
    let found = machine.found_bitmaps();
    found.iter().take(BITMAPS_LISTED).for_each(|bitmap| say!("{name}: found {bitmap}"));
    if let Some(more @ 1..) = found.len().checked_sub(BITMAPS_LISTED) {
        say!("{name}: and {more} more bitmaps");
    }
    if let Some(result) = machine.exit() {
        say!("{name}: the program exited with result {result} in frame {frames}");
    } else if let Some(waiting) = machine.waiting() {
        say!("{name}: {waiting}");
    }
    outputs.finish(&play)?;
    Ok(Status::failed_if(!play.failures().is_empty()))
}

struct Outputs<'a> {
    scene: &'a Scene,
    options: &'a RunOptions,
    hashes: Option<AtomicFile>,
    movies: Vec<Movie>,
    mixer: Option<Mixer>,
    report: Option<Report>,
    traces: Vec<Trace>,
    /// What the scene itself needs recorded.
    usual: Detail,
    recording: bool,
}

impl<'a> Outputs<'a> {
    fn create(scene: &'a Scene, play: &Play, options: &'a RunOptions) -> Result<Self> {
        let ntsc = play.machine().chips().config().video == Video::Ntsc;
        let rate = if ntsc { FrameRate::Ntsc } else { FrameRate::Pal };
        options.png_dir.as_deref().map_or(Ok(()), make_folder)?;
        let (mut movies, mut mixer, mut traces) = (Vec::new(), None, Vec::new());
        for path in &options.movie {
            movies.push(Movie::create(with_folder(path)?, rate)?);
        }
        if let Some(path) = &options.wav {
            mixer = Some(Mixer::create(with_folder(path)?, rate)?);
        }
        if let Some(path) = &options.vcd {
            traces.push(Trace::vcd(with_folder(path)?)?);
        }
        if let Some(path) = &options.jsonl {
            traces.push(Trace::json_lines(with_folder(path)?)?);
        }
        let report =
            options.report.as_ref().map(|_| Report::new(&scene.path().display().to_string()));
        Ok(Self {
            scene,
            options,
            hashes: options
                .hashes
                .as_deref()
                .map(with_folder)
                .transpose()?
                .map(AtomicFile::create)
                .transpose()?,
            movies,
            mixer,
            report,
            traces,
            usual: play.machine().detail(),
            recording: false,
        })
    }

    fn takes_pictures(&self) -> bool {
        self.options.png_dir.is_some() || !self.movies.is_empty()
    }

    /// Turns on only the recording that the next frame needs.
    fn prepare(&mut self, play: &mut Play) {
        let next = play.machine().frame().number + 1;
        let reporting = self.report.as_ref().is_some_and(|report| !report.is_full());
        self.recording =
            next >= self.options.record_from.unwrap_or(1) && (reporting || !self.traces.is_empty());
        play.machine_mut().set_detail(if self.recording { Detail::Slots } else { self.usual });
        play.want_pictures(self.takes_pictures() || self.hashes.is_some() || reporting);
    }

    fn add_frame(&mut self, play: &Play) -> Result<()> {
        let (machine, frame) = (play.machine(), play.machine().frame());
        if self.takes_pictures() {
            let picture = play.picture()?;
            if let Some(folder) = &self.options.png_dir {
                picture.save(folder.join(format!("frame-{:04}.png", frame.number)))?;
            }
            self.movies.iter_mut().try_for_each(|movie| movie.push(&picture))?;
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
        if let Some(report) =
            self.report.as_mut().filter(|report| self.recording || report.is_full())
        {
            report.add_frame(machine)?;
        }
        if self.recording {
            self.traces.iter_mut().try_for_each(|trace| trace.add_frame(frame))?;
        }
        Ok(())
    }

    fn finish(self, play: &Play) -> Result<()> {
        self.hashes.map_or(Ok(()), AtomicFile::commit)?;
        self.movies.into_iter().try_for_each(Movie::finish)?;
        self.traces.into_iter().try_for_each(Trace::finish)?;
        for warning in self
            .mixer
            .map(|mixer| mixer.finish(play.machine().frame().number))
            .transpose()?
            .into_iter()
            .flatten()
        {
            eprintln!("warning: {warning}");
        }
        let RunOptions { png_dir, hashes, movie, wav, report, vcd, jsonl, .. } = self.options;
        if let Some((mut page, path)) = self.report.zip(report.as_ref()) {
            play.failures().iter().for_each(|failure| page.add_failure(failure));
            page.save(path)?;
        }
        for path in
            movie.iter().chain([png_dir, hashes, wav, report, vcd, jsonl].into_iter().flatten())
        {
            say!("wrote {}", path.display());
        }
        Ok(())
    }
}
