//! The libraries, resources and devices that can be opened.
//!
//! One that every Amiga has opens even if none of its calls is there, so that a program is stopped
//! at the call, by name, rather than giving up without a word.

use crate::functions::{
    Cia, Console, Device, Disk, DiskFont, Dos, Exec, Expansion, Function, GadTools, Graphics, Icon,
    IffParse, Intuition, Keymap, Layers, MathFfp, MathTrans, Misc, Potgo, Utility,
};
use crate::layout::LIBRARIES;
use blitbob_system::Address;

const ROOM: u32 = 0x1000;
pub(crate) const TABLE_BYTES: u32 = ROOM / 2;

/// Finds the function so many bytes below a base.
type Table = fn(u32) -> Option<Function>;

/// Snapshots hold the bases, so new ones go at the end.
const ALL: [(&str, Table); 31] = [
    ("exec.library", Exec::at),
    ("graphics.library", Graphics::at),
    ("dos.library", Dos::at),
    ("ciaa.resource", Cia::at),
    ("ciab.resource", Cia::at),
    ("trackdisk.device", Device::at),
    ("intuition.library", Intuition::at),
    ("utility.library", Utility::at),
    ("misc.resource", Misc::at),
    ("audio.device", Device::at),
    ("input.device", Device::at),
    ("potgo.resource", Potgo::at),
    ("disk.resource", Disk::at),
    ("timer.device", Device::at),
    ("keyboard.device", Device::at),
    ("gameport.device", Device::at),
    ("console.device", Console::at),
    ("layers.library", Layers::at),
    ("mathffp.library", MathFfp::at),
    ("mathtrans.library", MathTrans::at),
    ("mathieeesingbas.library", |_| None),
    ("mathieeesingtrans.library", |_| None),
    ("mathieeedoubbas.library", |_| None),
    ("mathieeedoubtrans.library", |_| None),
    ("diskfont.library", DiskFont::at),
    ("icon.library", Icon::at),
    ("gadtools.library", GadTools::at),
    ("keymap.library", Keymap::at),
    ("asl.library", |_| None),
    ("iffparse.library", IffParse::at),
    ("expansion.library", Expansion::at),
];

/// A library, a resource or a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Library(usize);

impl Library {
    pub const EXEC: Self = Self(0);
    pub const GRAPHICS: Self = Self(1);
    pub const DOS: Self = Self(2);
    pub const CIAS: [Self; 2] = [Self(3), Self(4)];
    pub const TRACKDISK: Self = Self(5);
    pub const AUDIO: Self = Self(9);
    pub const INPUT: Self = Self(10);
    pub const TIMER: Self = Self(13);
    pub const KEYBOARD: Self = Self(14);
    pub const GAMEPORT: Self = Self(15);
    pub const EXPANSION: Self = Self(30);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..ALL.len()).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|library| library.name() == name)
    }

    /// The one whose base or table holds an address.
    pub fn at(address: Address) -> Option<Self> {
        Some(Self((address.0.checked_sub(LIBRARIES.0)? / ROOM) as usize))
            .filter(|it| it.0 < ALL.len())
    }

    pub const fn base(self) -> Address {
        Address(LIBRARIES.0 + self.0 as u32 * ROOM + TABLE_BYTES)
    }

    pub fn name(self) -> &'static str {
        ALL[self.0].0
    }

    /// The function `offset` bytes below the base.
    pub fn function(self, offset: u32) -> Option<Function> {
        ALL[self.0].1(offset)
    }

    /// Whether it came after Kickstart and Workbench 1.3.
    pub fn is_later(self) -> bool {
        let later = [
            "utility",
            "gadtools",
            "keymap",
            "asl",
            "iffparse",
            "mathieeesingbas",
            "mathieeesingtrans",
        ];
        self.name().strip_suffix(".library").is_some_and(|name| later.contains(&name))
    }
}

#[cfg(test)]
mod tests {
    use super::Library;

    /// The last call of each list and some between, from Commodore's function lists.
    #[test]
    fn the_calls_are_at_their_offsets() {
        let known = [
            ("exec.library", [(198, "AllocMem"), (522, "RawDoFmt"), (732, "StackSwap")]),
            ("graphics.library", [(222, "LoadView"), (492, "AllocRaster"), (708, "VideoControl")]),
            ("dos.library", [(198, "Delay"), (576, "GetProgramName"), (954, "VPrintf")]),
            (
                "intuition.library",
                [(198, "OpenScreen"), (510, "LockPubScreen"), (612, "OpenScreenTagList")],
            ),
        ];
        for (library, calls) in known {
            for (offset, name) in calls {
                let function = Library::named(library).and_then(|it| it.function(offset));
                assert_eq!(function.unwrap().to_string(), name);
            }
        }
    }
}
