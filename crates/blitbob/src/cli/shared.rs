//! The options that several commands share. The doc comments here are the `--help` text.

use blitbob::Scene;
use blitbob::blitter::Agnus;
use blitbob::chipset::Video;
use blitbob::harness::{MachineOptions, ProgramOptions};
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
        let sizes =
            [("ram", self.ram), ("slow", self.slow.or(Some(0))), ("fast", self.fast.or(Some(0)))];
        let sizes = sizes.map(|(key, kib)| Some(format!("{key} = {}", kib?)));
        let keys =
            [word("chipset", self.chipset), word("video", self.video)].into_iter().chain(sizes);
        format!("{{ {} }}", keys.flatten().collect::<Vec<_>>().join(", "))
    }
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
