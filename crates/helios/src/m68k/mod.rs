//! The pass in 68000 code, whose source is in the crate's `m68k` folder.
//!
//! A host [loads](Helios::load_code) the code, points the level 3 vector at it, and runs it on its
//! own processor. At each [`Label`] that is a stop it calls [`serve`](Code::serve). There the fields
//! are checked as the native pass checks them, buffers are allocated, and Forth and Rust hooks run.

mod offsets;
mod program;

use blitbob_blitter::ChipAddr;

pub use self::offsets::include_file;
pub use self::program::{Action, CODE_SYMBOL, READY_WORDS, StandAlone, Timed};
use crate::draw::{COLLISION, MASK};
use crate::error::Result;
use crate::extras::TABLE;
use crate::field::{NULL, handle, peek, poke};
use crate::heap::{self, Block, Kind};
use crate::object::Object;
use crate::pass::STILL;
use crate::stage::{INSTALLED, Stage};
use crate::system::IN_PASS;
use crate::{
    Error, Event, Helios, Hook, Host, Purpose, Slice, SpriteAnim, SpriteCtrl, erase, hook,
};

// An entry of the table, as in macros.i.
const ENTRY_SLICE: u32 = 8;
const ENTRY_RECORD: u32 = 12;
const ENTRY_SPRITE: u32 = 32;
const ENTRY_SIZE: u32 = 40;

/// The occasions of hooks, by their numbers. The one after the last is an entry of `CollTable`.
const HOOKS: [Hook; 7] = [
    Hook::Before,
    Hook::After,
    Hook::CountDown,
    Hook::VisiZone,
    Hook::DispZone,
    Hook::Collision,
    Hook::Remove,
];

/// A place in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Label {
    /// The routine for the level 3 vector.
    Interrupt,
    /// A main program that only waits.
    Idle,
    /// A vertical blank has been acknowledged. This and the rest are stops.
    Blank,
    /// A pass begins.
    Start,
    /// The table of objects is about to be filled.
    Table,
    /// A pass has ended.
    Finish,
    /// The interrupt is about to end.
    Leave,
    /// An object is about to be moved.
    Place,
    /// An animation has chosen its image.
    Image,
    /// The background is about to be saved.
    Save,
    /// A sprite is about to be drawn.
    Draw,
    /// The background is about to be put back.
    Restore,
    /// A backdrop is about to be copied.
    Backdrop,
    /// Two planes are about to be compared.
    Compare,
    /// They have a pixel in common.
    Hit,
    /// A Forth word or a closure is due.
    Word,
    /// A hook in 68000 code is about to be called.
    Code,
    /// A `CollTable` is about to be read.
    Entry,
    /// The buffers have been swapped.
    Relist,
}

impl Label {
    /// Those at which the host must stop.
    pub const STOPS: [Self; 17] = [
        Self::Blank,
        Self::Start,
        Self::Table,
        Self::Finish,
        Self::Leave,
        Self::Place,
        Self::Image,
        Self::Save,
        Self::Draw,
        Self::Restore,
        Self::Backdrop,
        Self::Compare,
        Self::Hit,
        Self::Word,
        Self::Code,
        Self::Entry,
        Self::Relist,
    ];
}

fn bytes_of(digits: &str) -> Vec<u8> {
    hex::decode(digits.split_whitespace().collect::<String>()).unwrap_or_default()
}

handle! {
    /// The address of the 68000 code.
    Code
}

/// An object as the code's table has it.
struct Entry {
    object: Object,
    sprite: Object,
    slice: Slice,
}

impl Entry {
    fn at<H: Host + ?Sized>(host: &H, at: ChipAddr) -> Result<Self> {
        let object = Object::load(host, peek(host, at + ENTRY_RECORD));
        Ok(Self {
            object: object.ok_or(Error::Damaged { what: "table of sprites", near: at })?,
            sprite: Object::unrecorded(peek(host, at + ENTRY_SPRITE)),
            slice: Slice(peek(host, at + ENTRY_SLICE)),
        })
    }
}

/// A hook's occasion and the name of its field, from its number.
fn occasion(number: u32, name: impl Fn(Hook) -> &'static str) -> (Hook, &'static str) {
    HOOKS
        .get(usize::from(number as u16))
        .map_or((Hook::Collision, SpriteCtrl::CollTable.name()), |&hook| (hook, name(hook)))
}

impl Code {
    /// Where a label is.
    pub fn label<H: Host + ?Sized>(self, host: &H, label: Label) -> ChipAddr {
        self.0 + peek::<u16, H>(host, self.0 + 4 + 2 * label as u32).into()
    }

    /// At the stop [`Label::Code`], the owner of the hook, its field and its routine. `registers`
    /// are D0 to D7 and then A0 to A7.
    pub fn hook(registers: &[u32; 16]) -> (ChipAddr, &'static str, ChipAddr) {
        let (_, field) = occasion(registers[2], |hook| hook.code_field().name());
        (ChipAddr(registers[11]), field, ChipAddr(registers[1]))
    }

    /// Does the native part of a stop. It takes no time, unless it allocates or runs a hook.
    /// `registers` are D0 to D7 and then A0 to A7.
    pub fn serve<H: Host + ?Sized>(
        host: &mut H,
        helios: Helios,
        stop: Label,
        registers: &[u32; 16],
    ) -> Result {
        let [d0, d1, d2, _, _, d5, d6, ..] = *registers;
        let [a0, a1, a2, a3, a4] = [8, 9, 10, 11, 12].map(|n| ChipAddr(registers[n]));
        let blits = |purpose, object, planes| Event::Blits { purpose, object, planes };
        match stop {
            Label::Start => helios
                .slices(host)?
                .into_iter()
                .try_for_each(|it| Stage::drawing(host, it).map(drop))?,
            Label::Table => helios.make_table_for(host, helios.installed(host)?.len())?,
            Label::Place => helios.check_motion(host, Entry::at(host, a2)?.object)?,
            Label::Image => {
                let anim = SpriteAnim(a3);
                let index = d1 as u16;
                let is_new = d6 as u16 != index + 1 || !anim.may_rest(host);
                host.note(Event::Image { anim, index, first_tick: d5 != 0 && is_new });
            }
            Label::Save | Label::Draw => {
                let Entry { object, sprite, slice } = Entry::at(host, a2)?;
                let (stage, size) = (Stage::drawing(host, slice)?, sprite.size(host)?);
                sprite.image(host, size).and(sprite.plane(host, MASK, size))?;
                if stop == Label::Save {
                    helios.save_buffer(host, object, &stage, size)?;
                }
                let purpose = if stop == Label::Save { Purpose::Save } else { Purpose::Draw };
                host.note(blits(purpose, Some(object.address), stage.raster.depth));
            }
            Label::Restore => {
                let stage = Stage::drawing(host, Slice(a4))?;
                erase::contents(host, &stage, a3)?;
                host.note(blits(
                    Purpose::Restore,
                    Some(erase::DRAWN.get(host, a3)),
                    stage.raster.depth,
                ));
            }
            Label::Backdrop => host.note(blits(Purpose::Backdrop, None, Slice(a4).depth(host)?)),
            Label::Compare => {
                let this = Entry::at(host, a2)?;
                check_collision(host, &this, a1)?;
                host.note(blits(Purpose::Collision, Some(this.object.address), 1));
            }
            Label::Hit => {
                let Entry { object, slice, .. } = Entry::at(host, a2)?;
                let other = (a1 != NULL)
                    .then(|| Entry::at(host, a1))
                    .transpose()?
                    .map(|it| it.object.address);
                host.note(Event::Collision { this: object.address, other, mask: d0, slice });
            }
            Label::Word => {
                let (hook, field) = occasion(d2, |hook| hook.forth_field().name());
                helios.call(host, a3, hook, hook::forth(d1 as u16, field), (a0, a1, d0))?;
            }
            Label::Code => {
                let (owner, field, routine) = Self::hook(registers);
                hook::check_code(host, owner, field, routine)?;
            }
            Label::Entry => {
                Entry::at(host, a2)?.object.table_entry(host, 1 << (registers[3] & 31))?;
            }
            Label::Relist => helios.renew_next_list(host)?,
            Label::Interrupt | Label::Idle | Label::Blank | Label::Finish | Label::Leave => {}
        }
        Ok(())
    }
}

/// Checks the planes of an entry, and of the `other` or else of the background.
fn check_collision<H: Host + ?Sized>(host: &H, this: &Entry, other: ChipAddr) -> Result {
    let check = |sprite: Object| sprite.plane(host, COLLISION, sprite.size(host)?).map(drop);
    if other == NULL {
        let extent = Stage::drawing(host, this.slice)?.raster.extent();
        this.sprite.pointer(host, SpriteCtrl::TgtMaskPlane, extent)?;
    } else {
        check(Entry::at(host, other)?.sprite)?;
    }
    check(this.sprite)
}

impl Helios {
    /// Copies the 68000 code into the heap.
    pub fn load_code<H: Host + ?Sized>(self, host: &mut H) -> Result<Code> {
        let bytes = bytes_of(include_str!("../../m68k/handler.hex"));
        let extras = self.make_extras(host)?;
        let at = self.allocate(host, bytes.len() as u32)?;
        host.ram_mut()[at.0 as usize..][..bytes.len()].copy_from_slice(&bytes);
        poke(host, at, extras);
        Ok(Code(at))
    }

    /// Follows an error that has stopped the 68000 code in mid-pass, so that another pass can start.
    pub fn abandon_pass<H: Host + ?Sized>(self, host: &mut H) {
        IN_PASS.set(host, self.0, false);
    }

    /// Makes sure that the table has room for so many objects.
    fn make_table_for<H: Host + ?Sized>(self, host: &mut H, objects: usize) -> Result {
        let extras = self.make_extras(host)?;
        let table = TABLE.get(host, extras);
        let bytes = |objects: usize| objects as u32 * ENTRY_SIZE;
        if Block::find(host, table)
            .is_none_or(|it| it.kind != Kind::User || it.room() < bytes(objects))
        {
            heap::release(host, table, Kind::User);
            let table = self.allocate(host, bytes(objects + objects / 4 + 4))?;
            TABLE.set(host, extras, table);
        }
        Ok(())
    }

    fn check_motion<H: Host + ?Sized>(self, host: &mut H, object: Object) -> Result {
        let sprite = self.sprite_of(host, object)?;
        let stage = sprite.stage(host)?;
        sprite.size(host)?;
        let pointers =
            [SpriteCtrl::XPosPtr, SpriteCtrl::YPosPtr, SpriteCtrl::XAdd, SpriteCtrl::YAdd];
        let followed = match self.flags(host, Some(object)).presence {
            _ if !INSTALLED.get(host, stage.slice.0) => 0,
            STILL => 2,
            _ => 4,
        };
        pointers[..followed].iter().try_for_each(|&field| object.pointer(host, field, 2).map(drop))
    }
}
