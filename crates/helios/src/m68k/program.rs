//! Making a handler ready to run with no host, as part of the program in `program.s`.

use std::ops::Range;

use blitbob_blitter::ChipAddr;

use super::bytes_of;
use crate::error::Result;
use crate::extras::WORDS;
use crate::field::{peek, poke};
use crate::heap::Kind;
use crate::object::Object;
use crate::stage::{CORNER, Stage};
use crate::system::{DISPLAY, HEAP_END, INDEX, ON};
use crate::{AnimCtrl, Buffering, Error, Helios, Host, Rect, Slice, Sprite, SpriteAnim, copper};

/// The Forth hooks that the program has in 68000 code. Their values are 2, 4, 6 and 8.
pub const READY_WORDS: [&str; 4] = ["BOUNCE", "VANISH", "HALT", "BLINK"];

/// The symbol of the program's code, by which an emulator knows the handler's own blits.
pub const CODE_SYMBOL: &str = "blitbob_handler";

// The start of program.s.
const EVENTS: usize = 2;
const HANDLER_OFFSET: usize = 6;
const WORDS_OFFSET: usize = 8;
// Its table of events.
const NEXT_EVENT: u32 = 4;
const FIRST_EVENT: u32 = 10;
const EVENT_SIZE: u32 = 14;

/// Something that the program does by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Stores a number of 1, 2 or 4 bytes.
    #[expect(missing_docs, reason = "they are plain words")]
    Store { address: ChipAddr, bytes: u32, value: u32 },
    /// Installs a sprite or an animation.
    Install(ChipAddr),
    /// Removes one.
    Remove(ChipAddr),
    /// Moves a view's corner.
    Scroll(Slice, [i16; 2]),
    /// Switches the handler on or off.
    Switch(bool),
}

/// An action, and the frame just before which it is taken.
pub type Timed = (u32, Action);

/// A program, but for the addresses that a loader must fill in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StandAlone {
    /// Its code, which starts at its first byte and can be anywhere.
    pub code: Vec<u8>,
    /// Where that holds an address in `data`.
    pub code_to_data: Vec<u32>,
    /// Its data: the part of chip RAM that the handler uses.
    pub data: Range<ChipAddr>,
    /// Where that holds an offset in `code`.
    pub data_to_code: ChipAddr,
    /// The part of the data that holds no address that the program follows.
    pub without_addresses: Range<ChipAddr>,
}

impl Helios {
    /// Allocates all that a pass could ask a host for, and writes out the `events`, which are in the
    /// order of their frames. The handler is then fit only to be copied into a file.
    pub fn stand_alone<H: Host + ?Sized>(
        self,
        host: &mut H,
        events: &[Timed],
    ) -> Result<StandAlone> {
        let mut objects = self.installed(host)?;
        let table = self.allocate(host, FIRST_EVENT + EVENT_SIZE * (events.len() as u32 + 1))?;
        poke(host, table + NEXT_EVENT, FIRST_EVENT);
        for (n, &(frame, action)) in (0..).zip(events) {
            let (kind, address, value) = match action {
                Action::Store { address, bytes, value } => (bytes as u16 / 2, address, value),
                Action::Scroll(slice, [x, y]) => {
                    (2, slice.0 + CORNER.offset(), u32::from(x as u16) << 16 | u32::from(y as u16))
                }
                Action::Switch(on) => (1, self.0 + ON.offset(), on.into()),
                Action::Install(address) | Action::Remove(address) => {
                    let object = self
                        .find(host, address)?
                        .map_or_else(|| self.enrol(host, address, true), Ok)?;
                    objects.push(object);
                    (3, object.record, matches!(action, Action::Install(_)).into())
                }
            };
            let at = table + FIRST_EVENT + EVENT_SIZE * n;
            poke(host, at, frame);
            poke(host, at + 4, kind);
            poke(host, at + 6, address);
            poke(host, at + 10, value);
        }
        objects.sort_by_key(|object| object.record);
        objects.dedup_by_key(|object| object.record);
        objects.iter().try_for_each(|&object| self.make_saves(host, object))?;
        self.make_table_for(host, objects.len())?;
        [false, true].into_iter().try_for_each(|second| self.build_list(host, second))?;

        let mut code = bytes_of(include_str!("../../m68k/program.hex"));
        let [handler, words] =
            [HANDLER_OFFSET, WORDS_OFFSET].map(|at| u16::from_be_bytes([code[at], code[at + 1]]));
        let extras = self.make_extras(host)?;
        WORDS.set(host, extras, ChipAddr(words.into()));
        let pointers = [(EVENTS, table), (handler.into(), extras)];
        for (at, address) in pointers {
            code[at..at + 4].copy_from_slice(&address.0.to_be_bytes());
        }
        let unused = self.blocks(host, Kind::Free)?;
        for block in &unused {
            host.ram_mut()[block.at.0 as usize..][..block.room() as usize].fill(0);
        }
        let end = HEAP_END.get(host, self.0);
        let end =
            unused.last().filter(|last| last.at + last.size == end).map_or(end, |last| last.at);
        Ok(StandAlone {
            code,
            code_to_data: pointers.map(|(at, _)| at as u32).into(),
            data: self.0..end,
            data_to_code: extras + WORDS.offset(),
            without_addresses: self.0 + INDEX..self.0 + DISPLAY + copper::SIZE,
        })
    }

    /// Gives an object save buffers that hold the largest sprite that it can show.
    fn make_saves<H: Host + ?Sized>(self, host: &mut H, object: Object) -> Result {
        let mut sprites = vec![Sprite(object.address)];
        if object.is_anim {
            let anim = SpriteAnim(object.address);
            let images = 0..u32::from(anim.get(host, AnimCtrl::Frames));
            sprites = images
                .map(|n| Sprite(peek(host, anim.get(host, AnimCtrl::Image) + 4 * n)))
                .collect();
        }
        let sizes = sprites.iter().map(|it| Object::unrecorded(it.0).size(host));
        let size = sizes.collect::<Result<Vec<_>>>()?.into_iter().fold(Rect::default(), Rect::hull);
        let first = sprites.first().ok_or(Error::Uninitialised { address: object.address })?;
        let stage = Object::unrecorded(first.0).stage(host)?;
        let buffers = match stage.buffering {
            Buffering::Single => 1,
            Buffering::Double => 2,
            Buffering::Triple => 0,
        };
        (0..buffers).try_for_each(|buffer| {
            self.save_buffer(host, object, &Stage { buffer, ..stage }, size).map(drop)
        })
    }
}
