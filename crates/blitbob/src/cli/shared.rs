//! The options that several commands share. The doc comments here are the `--help` text.

use blitbob::Scene;
use blitbob::blitter::Agnus;
use blitbob::chipset::Video;
use blitbob::harness::{Checks, MachineOptions, ProgramOptions, Target};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use std::path::Path;

#[derive(Args, Clone, Default)]
pub struct PlayingOptions {
    /// Count frames from "first blit", "take-over", or a symbol reached
    #[arg(long, value_name = "WHEN")]
    pub start: Option<String>,
    /// Count the game's own passes, which each reach this symbol once, instead of video frames
    #[arg(long, value_name = "SYMBOL")]
    pub step: Option<String>,
    /// Press something: fire@100, right@200-260, fire@100-900/8, fire@TitleLoop, mouse.left@50 or key.space@80
    #[arg(long, value_name = "WHAT@FRAMES")]
    pub press: Vec<String>,
}

impl From<&PlayingOptions> for ProgramOptions {
    fn from(playing: &PlayingOptions) -> Self {
        let mut options = Self::default();
        let PlayingOptions { start, step, press } = playing.clone();
        options.start = start;
        options.step = step;
        options.presses = press;
        options
    }
}

#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "The machine, in the place of a scene's")]
pub struct MachineArguments {
    /// One of the machines of `check`
    #[arg(long, value_name = "MACHINE", ignore_case = true, value_parser = target())]
    pub like: Option<Target>,
    /// The chipset [default: ecs]
    #[arg(long, ignore_case = true)]
    pub chipset: Option<ChipsetName>,
    /// The video standard [default: pal]
    #[arg(long, ignore_case = true)]
    pub video: Option<VideoName>,
    /// Chip RAM: 512, or with ECS also 1024 or 2048 [default: all that the chipset reaches]
    #[arg(long, value_name = "KIB", visible_alias = "chip")]
    pub ram: Option<u32>,
    /// Slow RAM at $C00000, up to 1792 [default: 0]
    #[arg(long, value_name = "KIB")]
    pub slow: Option<u32>,
    /// Fast RAM at $200000, up to 8192 [default: 0]
    #[arg(long, value_name = "KIB")]
    pub fast: Option<u32>,
}

impl MachineArguments {
    pub fn fit(self, scene: Scene) -> Result<Scene, blitbob::Error> {
        let mut options = MachineOptions::default();
        options.agnus = self.chipset.map(|name| match name {
            ChipsetName::A1000 => Agnus::A1000,
            ChipsetName::Ocs => Agnus::Ocs,
            ChipsetName::Ecs => Agnus::Ecs,
        });
        options.video = self.video.map(|name| match name {
            VideoName::Pal => Video::Pal,
            VideoName::Ntsc => Video::Ntsc,
        });
        options.like = self.like;
        options.ram = self.ram;
        options.slow = self.slow;
        options.fast = self.fast;
        scene.with_machine(&options)
    }

    /// As a scene's inline table.
    pub fn to_toml(self) -> String {
        fn word(key: &str, value: Option<impl ValueEnum>) -> Option<String> {
            Some(format!("{key} = \"{}\"", value?.to_possible_value()?.get_name()))
        }
        let none = Some(0).filter(|_| self.like.is_none());
        let sizes = [("ram", self.ram), ("slow", self.slow.or(none)), ("fast", self.fast.or(none))];
        let sizes = sizes.map(|(key, kib)| Some(format!("{key} = {}", kib?)));
        let keys = [
            self.like.map(|it| format!("like = \"{it}\"")),
            word("chipset", self.chipset),
            word("video", self.video),
        ]
        .into_iter()
        .chain(sizes);
        format!("{{ {} }}", keys.flatten().collect::<Vec<_>>().join(", "))
    }
}

pub fn target() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(Target::ALL.map(Target::name)).try_map(|name| {
        Target::ALL
            .into_iter()
            .find(|it| it.name().eq_ignore_ascii_case(&name))
            .ok_or("no such machine")
    })
}

#[derive(Args, Clone, Default)]
pub struct CheckingOptions {
    /// The program must run on this machine, so what would go wrong there is a warning
    #[arg(long, value_name = "MACHINE", ignore_case = true, value_delimiter = ',', value_parser = target())]
    pub target: Vec<Target>,
    /// How much is checked of whether it would run on a real Amiga [default: ordinary]
    #[arg(long, ignore_case = true)]
    pub checks: Option<ChecksName>,
}

impl CheckingOptions {
    pub fn fit(&self, scene: Scene) -> Scene {
        let scene = scene.with_targets(&self.target);
        match self.checks {
            Some(ChecksName::None) => scene.with_checks(Checks::None),
            Some(ChecksName::Ordinary) => scene.with_checks(Checks::Ordinary),
            Some(ChecksName::All) => scene.with_checks(Checks::All),
            None => scene,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ChecksName {
    None,
    Ordinary,
    All,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ChipsetName {
    A1000,
    Ocs,
    Ecs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum VideoName {
    Pal,
    Ntsc,
}

/// The scene of a file that is either a scene, by its ending, or a program.
pub fn scene_of(
    file: &Path,
    playing: &PlayingOptions,
    machine: MachineArguments,
) -> Result<Scene, blitbob::Error> {
    let ending = file.extension().unwrap_or_default();
    machine.fit(if ["toml", "src", "fs"].iter().any(|it| ending.eq_ignore_ascii_case(it)) {
        Scene::load(file)?.with_options(&playing.into())?
    } else {
        Scene::of_program(file, &playing.into())?
    })
}
