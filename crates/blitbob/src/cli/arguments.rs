//! The command line. The doc comments here are the `--help` text.

use crate::shared::{CheckingOptions, MachineArguments, PlayingOptions, target};
use std::path::PathBuf;

use blitbob::Address;
use blitbob::blitter::Engine;
use blitbob::harness::Target;
use clap::{Args, Parser, Subcommand, ValueEnum};

/// A cycle-accurate Amiga blitter and BOB core, with a headless test harness
#[derive(Parser)]
#[command(
    name = "blitbob",
    version,
    after_help = "Exit status: 0 good; 1 a mismatch, a missing golden, a failed assertion or a warning of `check`;\n2 bad input, bad usage or a crash.\n\nExample:\n  blitbob demo"
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Play the built-in scene, and write its animation, its report and its files
    #[command(after_help = "Example:\n  blitbob demo --out blitbob-out/demo")]
    Demo {
        /// The folder to write to
        #[arg(long, value_name = "DIR", default_value = "blitbob-out/demo")]
        out: PathBuf,
    },
    /// Write a first scene and goldens beside an executable or a disk
    #[command(after_help = "Example:\n  blitbob init fixtures/game/game.exe --frames 100")]
    Init(InitOptions),
    /// Run one scene to look at it: write its pictures, a profile or a report, and compare no goldens
    #[command(
        after_help = "Example:\n  blitbob run fixtures/scenes/bounce.toml --frames 10 --png-dir frames"
    )]
    Run {
        /// The scene file
        scene: PathBuf,
        /// Take pictures of the screen as the beam showed it, tearing included
        #[arg(long)]
        screen: bool,
        #[command(flatten)]
        playing: PlayingOptions,
        #[command(flatten)]
        gdb: GdbOptions,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Run scenes as tests, against their assertions and goldens
    #[command(
        after_help = "Example:\n  blitbob test fixtures/scenes --junit results.xml --shard 1/4"
    )]
    Test(TestOptions),
    /// Run an Amiga executable, a disk image or raw 68000 code, with no ROM
    #[command(
        after_help = "Example:\n  blitbob exec fixtures/game/game.exe --frames 100 --press right@40-70 --gif game.gif"
    )]
    Exec {
        #[command(flatten)]
        program: ExecOptions,
        #[command(flatten)]
        gdb: GdbOptions,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Say whether a program would run on real Amigas, by running it on several machines
    #[command(
        after_help = "Example:\n  blitbob check fixtures/portability/faults/sound.exe --target a500,ntsc"
    )]
    Check(CheckOptions),
    /// Say whether two builds show the same pictures, and what has become quicker or slower
    #[command(
        after_help = "Example:\n  blitbob compare fixtures/passes/triple.exe fixtures/passes/triple-slow.exe --step MainLoop --frames 50"
    )]
    Compare(CompareOptions),
    /// Play a program or a scene in a window, and record a test
    #[command(after_help = concat!(include_str!("play/keys.txt"), "\nExample:\n  blitbob play fixtures/game/game.exe --record level1.toml"))]
    Play(PlayOptions),
    /// Stop a program anywhere, look inside it, and step back
    #[command(
        after_help = "Example:\n  blitbob debug fixtures/game/game.exe 'until DrawBob' where back blitter"
    )]
    Debug(DebugOptions),
    /// Make a scene into a stand-alone Amiga program
    #[command(
        after_help = "Example:\n  blitbob export fixtures/scenes/bounce.toml --out bounce.exe"
    )]
    Export {
        /// The scene file
        scene: PathBuf,
        /// A disk image if the name ends in .adf, else an executable
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Convert a picture, or preview a .sprite file, by the output's extension
    #[command(after_help = "Example:\n  blitbob convert crates/blitbob/demo/lake.iff lake.png")]
    Convert(ConvertOptions),
    /// Describe pictures and .sprite files
    #[command(after_help = "Example:\n  blitbob info crates/blitbob/demo/lake.iff")]
    Info {
        /// The files
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        raw: RawOptions,
    },
    /// Run or judge blitter test vectors
    #[command(
        subcommand,
        after_help = "Example:\n  blitbob vectors check fixtures/vectors/area.jsonl"
    )]
    Vectors(VectorsCommand),
    /// Print the layout of a HeliOS structure
    #[command(after_help = "Example:\n  blitbob layout SpriteCtrl --format asm")]
    Layout {
        /// Which
        #[arg(ignore_case = true)]
        structure: Structure,
        /// A table, an assembler include or a C header
        #[arg(long, default_value = "tsv")]
        format: LayoutFormat,
    },
    /// Print the JSON Schema of scene files
    #[command(after_help = "Example:\n  blitbob schema > scene.schema.json")]
    Schema,
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  blitbob completions bash > blitbob.bash")]
    Completions {
        /// Which shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct ExecOptions {
    /// A hunk executable, an ADF or raw code; in hexadecimal if its name ends in .hex
    pub program: PathBuf,
    /// The executable's arguments, after `--`
    #[arg(last = true, value_name = "ARGUMENT")]
    pub arguments: Vec<String>,
    /// Where raw code is loaded and started: 65536, 0x10000 or $10000 [default: 0x10000]
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    pub at: Option<Address>,
    #[command(flatten)]
    pub playing: PlayingOptions,
}

#[derive(Args)]
pub struct GdbOptions {
    /// Wait for GDB on this port of 127.0.0.1, before the first instruction; 0 takes any free port
    #[arg(
        long,
        value_name = "PORT",
        conflicts_with_all = ["png_dir", "hashes", "movie", "sheet", "wav", "profile", "what_if", "perfetto", "report", "vcd", "jsonl"]
    )]
    pub gdb: Option<u16>,
    /// Also write the symbols and lines that GDB is given, as an ELF file
    #[arg(long, value_name = "FILE", requires = "gdb")]
    pub symbols: Option<PathBuf>,
}

#[derive(Args)]
pub struct PlayOptions {
    /// An executable, a disk or a scene
    pub file: PathBuf,
    /// Write what is played as a scene, with its goldens
    #[arg(long, value_name = "SCENE")]
    pub record: Option<PathBuf>,
    /// End after this frame [default: when the window is closed]
    #[arg(long, value_name = "N")]
    pub frames: Option<u64>,
    /// Begin at the end of the scene
    #[arg(long)]
    pub resume: bool,
    /// The game pad, as a Linux joystick device [default: /dev/input/js0, if it is there]
    #[arg(long, value_name = "DEVICE")]
    pub pad: Option<PathBuf>,
    #[command(flatten)]
    pub playing: PlayingOptions,
    #[command(flatten)]
    pub machine: MachineArguments,
}

#[derive(Args)]
pub struct DebugOptions {
    /// An executable, a disk or a scene
    pub file: PathBuf,
    /// What to do, in turn; `help` lists the commands [default: those on standard input]
    #[arg(value_name = "COMMAND")]
    pub commands: Vec<String>,
    /// Give up after this frame [default: the scene's last, or 500]
    #[arg(long, value_name = "N")]
    pub frames: Option<u64>,
    #[command(flatten)]
    pub playing: PlayingOptions,
    #[command(flatten)]
    pub machine: MachineArguments,
}

#[derive(Args)]
pub struct CheckOptions {
    /// An executable, a disk or a scene
    pub file: PathBuf,
    /// How many frames to run [default: the scene's, or 500]
    #[arg(long, value_name = "N")]
    pub frames: Option<u64>,
    /// The program must run on this machine, so what goes wrong there is a warning
    #[arg(long, value_name = "MACHINE", ignore_case = true, value_delimiter = ',', value_parser = target())]
    pub target: Vec<Target>,
    #[command(flatten)]
    pub playing: PlayingOptions,
    /// Write the result as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write the result as JUnit XML, with a test for each machine
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    #[command(flatten)]
    pub machine: MachineArguments,
}

#[derive(Args)]
pub struct CompareOptions {
    /// The earlier build: an executable or a disk
    pub old: PathBuf,
    /// The later one
    pub new: PathBuf,
    /// Take the machine, the step and the input from this scene
    #[arg(long, value_name = "FILE")]
    pub scene: Option<PathBuf>,
    /// How many frames to compare [default: the scene's, or 500]
    #[arg(long, value_name = "N")]
    pub frames: Option<u64>,
    #[command(flatten)]
    pub playing: PlayingOptions,
    /// The folder for the report, and for the pictures that differ
    #[arg(long, value_name = "DIR", default_value = "blitbob-out/compare")]
    pub out: PathBuf,
    /// Write the result as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    #[command(flatten)]
    pub machine: MachineArguments,
}

#[derive(Args, Default)]
pub struct RunOptions {
    /// How many frames to run [default: the scene's; 500 for an executable or a disk; 10 for raw code]
    #[arg(long, value_name = "N")]
    pub frames: Option<u64>,
    /// How the blitter is driven
    #[arg(long, default_value = "batched")]
    pub engine: EngineName,
    /// Also print what is legal and sometimes meant, but looks wrong
    #[arg(long)]
    pub hints: bool,
    /// Write frame-0001.png and on into this folder
    #[arg(long, value_name = "DIR")]
    pub png_dir: Option<PathBuf>,
    /// Write each frame's number, the CRC-32 of its picture, and its size
    #[arg(long, value_name = "FILE")]
    pub hashes: Option<PathBuf>,
    /// Write the frames as one animation: GIF if the name ends in .gif, else APNG
    #[arg(long, value_name = "FILE", visible_alias = "gif")]
    pub movie: Vec<PathBuf>,
    /// Write a contact sheet: up to 64 small pictures of the whole run, as one PNG
    #[arg(long, value_name = "FILE")]
    pub sheet: Option<PathBuf>,
    /// Mix the animations' sounds into a WAV file
    #[arg(long, value_name = "FILE")]
    pub wav: Option<PathBuf>,
    /// Print where the time went, and write it as JSON
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,
    /// Print the profile, with the loads of further runs: BLTPRI on and off, and fast RAM
    #[arg(long)]
    pub what_if: bool,
    /// Write a timeline of frames, blits and waits, for Perfetto
    #[arg(long, value_name = "FILE")]
    pub perfetto: Option<PathBuf>,
    /// Write an HTML report: the profile, and up to 50 frames that matter
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Write the bus, slot by slot, as a Value Change Dump
    #[arg(long, value_name = "FILE")]
    pub vcd: Option<PathBuf>,
    /// Write the bus, slot by slot, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub jsonl: Option<PathBuf>,
    /// Begin the report and the bus traces at this frame
    #[arg(long, value_name = "FRAME")]
    pub record_from: Option<u64>,
    #[command(flatten)]
    pub checking: CheckingOptions,
    #[command(flatten)]
    pub machine: MachineArguments,
}

#[derive(Args)]
pub struct InitOptions {
    /// A hunk executable, an ADF or raw code
    pub program: PathBuf,
    /// How many frames the scene runs, unless the program exits sooner [default: 500, after any time that it takes to unpack]
    #[arg(long, value_name = "N")]
    pub frames: Option<u64>,
    /// Count the game's own passes, which each reach this symbol once, instead of video frames
    #[arg(long, value_name = "SYMBOL")]
    pub step: Option<String>,
    #[command(flatten)]
    pub machine: MachineArguments,
}

#[derive(Args)]
pub struct TestOptions {
    /// Scene files, or folders to search for them
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    /// Make the goldens match, and list what that changed
    #[arg(long)]
    pub bless: bool,
    /// The folder for the pictures and reports of failures
    #[arg(long, value_name = "DIR", default_value = "blitbob-out")]
    pub out: PathBuf,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Run only every Nth scene, beginning with the Ith; I counts from 1
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<(usize, usize)>,
    /// How the blitter is driven
    #[arg(long, default_value = "batched")]
    pub engine: EngineName,
    /// Fail if a golden belongs to no scene or frame
    #[arg(long)]
    pub deny_orphans: bool,
    /// Count the passes that reach this symbol, as every scene's `program.step`
    #[arg(long, value_name = "SYMBOL")]
    pub step: Option<String>,
    #[command(flatten)]
    pub checking: CheckingOptions,
    #[command(flatten)]
    pub machine: MachineArguments,
}

#[derive(Args)]
pub struct ConvertOptions {
    /// IFF, PNG, BMP, PPM, .vga, a .sprite file, or raw planes with --size and --depth
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// .iff, .png, .vga, .gif or .raw; for a .sprite file, .gif or .png
    #[arg(value_name = "OUT")]
    pub output: PathBuf,
    /// Map to the nearest colours of this picture's palette; raw planes just take its colours
    #[arg(long, value_name = "FILE")]
    pub palette: Option<PathBuf>,
    #[command(flatten)]
    pub raw: RawOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Raw bitplanes")]
pub struct RawOptions {
    /// Read the input as raw planes of this size
    #[arg(long, value_name = "WxH", value_parser = size, requires = "depth")]
    pub size: Option<(usize, usize)>,
    /// The number of planes, not counting a mask
    #[arg(long, value_name = "N")]
    pub depth: Option<u8>,
    /// A row of each plane in turn, instead of one plane after another
    #[arg(long)]
    pub interleaved: bool,
    /// A mask plane follows the others
    #[arg(long)]
    pub mask: bool,
}

#[derive(Subcommand)]
pub enum VectorsCommand {
    /// Run stimuli and print one result a line
    #[command(
        after_help = "Example:\n  blitbob vectors run fixtures/vectors/line.jsonl > results.jsonl"
    )]
    Run {
        /// Files of vectors
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Only stepped reports transfers; instant reports no times
        #[arg(long, default_value = "stepped")]
        engine: EngineName,
    },
    /// Print stimuli as lines of numbers, for a player that has no JSON
    #[command(
        after_help = "Example:\n  blitbob vectors script fixtures/vectors/fill.jsonl > fill.script"
    )]
    Script {
        /// Files of vectors
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Hold our results, or another emulator's, against the recordings
    #[command(
        after_help = "Example:\n  blitbob vectors check fixtures/vectors/line.jsonl --engine batched"
    )]
    Check {
        /// Files of vectors
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Judge the results in this file instead of running our blitter
        #[arg(long, value_name = "FILE")]
        results: Option<PathBuf>,
        /// The engine to judge
        #[arg(long, default_value = "stepped", conflicts_with = "results")]
        engine: EngineName,
        /// Explain this many failures in full
        #[arg(long, value_name = "N", default_value_t = 5)]
        explain: usize,
    },
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum EngineName {
    Stepped,
    #[default]
    Batched,
    Instant,
}

impl From<EngineName> for Engine {
    fn from(name: EngineName) -> Self {
        match name {
            EngineName::Stepped => Self::Stepped,
            EngineName::Batched => Self::Batched,
            EngineName::Instant => Self::Instant,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "verbatim")]
pub enum Structure {
    SpriteCtrl,
    SpriteAnim,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum LayoutFormat {
    Tsv,
    Asm,
    C,
}

fn address(text: &str) -> Result<Address, std::num::ParseIntError> {
    let hexadecimal = ["0x", "0X", "$"].iter().find_map(|prefix| text.strip_prefix(prefix));
    hexadecimal.map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16)).map(Address)
}

fn pair(text: &str, between: char) -> Option<(usize, usize)> {
    let (first, second) = text.split_once(between)?;
    first.parse().ok().zip(second.parse().ok())
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    pair(text, '/')
        .filter(|&(this, all)| (1..=all).contains(&this))
        .ok_or("expected I/N with I from 1 to N, such as 2/4")
}

fn size(text: &str) -> Result<(usize, usize), &'static str> {
    pair(text, 'x').ok_or("expected a width and a height, such as 320x256")
}
