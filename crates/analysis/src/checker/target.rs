//! The Amigas that a program may be meant for, and how hard it is checked.

use std::fmt;

/// An Amiga that differs from the usual one in a way that breaks programs. It prints as its name
/// in scene files.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Target {
    /// An A500 under Kickstart 1.3: 512 KiB each of chip and slow RAM, less what the system uses.
    A500,
    /// One with 8 MiB of fast RAM.
    FastRam,
    /// An NTSC machine.
    Ntsc,
    /// One whose processor is four times as quick, and has a cache.
    Quick,
    /// One whose free memory and registers hold rubbish.
    Dirty,
}

impl Target {
    /// Each of them.
    pub const ALL: [Self; 5] = [Self::A500, Self::FastRam, Self::Ntsc, Self::Quick, Self::Dirty];

    /// Its name in scene files.
    pub const fn name(self) -> &'static str {
        ["a500", "fast-ram", "ntsc", "quick", "dirty"][self as usize]
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// How much is checked of whether a program would run on a real Amiga.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Checks {
    /// Nothing. The rules for blits stay.
    None,
    /// All that costs little.
    #[default]
    Ordinary,
    /// Also what needs a look at every instruction, and the exit.
    All,
}
