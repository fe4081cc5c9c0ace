//! The keyboard: the names of its keys, and the bytes that it sends to CIA-A.

use std::collections::VecDeque;

use blitbob_blitter::Slots;
use blitbob_chipset::NEVER;
use blitbob_snapshot::{amiga as form, stored};

/// A byte takes about half a millisecond.
const BYTE_TIME: Slots = Slots(1800);
/// With no answer, the next is sent after 143 ms.
const PATIENCE: Slots = Slots(507_000);
const RELEASED: u8 = 0x80;
/// It is sent as pressed when its light goes on, as released when that goes off, and never else.
const CAPS_LOCK: u8 = 0x62;

/// Runs of raw key codes, each from its first code, as on the American keyboard.
const KEYS: [(u8, &str); 9] = [
    (0x00, "` 1 2 3 4 5 6 7 8 9 0 - = \\"),
    (0x0F, "keypad0 q w e r t y u i o p [ ]"),
    (0x1D, "keypad1 keypad2 keypad3 a s d f g h j k l ; '"),
    (0x2D, "keypad4 keypad5 keypad6 < z x c v b n m , . /"),
    (0x3C, "keypad_point keypad7 keypad8 keypad9 space backspace tab enter return escape delete"),
    (0x4A, "keypad_minus"),
    (0x5A, "keypad_open keypad_close keypad_slash keypad_star keypad_plus"),
    (0x4C, "up down right left f1 f2 f3 f4 f5 f6 f7 f8 f9 f10"),
    (0x5F, "help left_shift right_shift caps_lock ctrl left_alt right_alt left_amiga right_amiga"),
];

/// A key, by its raw code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(pub u8);

impl Key {
    /// Every key that has a name.
    pub fn all() -> impl Iterator<Item = (Self, &'static str)> {
        KEYS.into_iter().flat_map(|(first, names)| (first..).map(Self).zip(names.split(' ')))
    }

    /// The key of this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|(_, known)| known.eq_ignore_ascii_case(name)).map(|(key, _)| key)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Keyboard {
    held: Vec<Key>,
    waiting: VecDeque<u8>,
    /// No byte can arrive before this.
    ready: Slots,
    is_locked: bool,
}

impl Keyboard {
    /// Releases and presses keys so that just these are held.
    pub fn hold(&mut self, keys: &[Key], now: Slots) {
        if self.waiting.is_empty() {
            self.ready = self.ready.max(now + BYTE_TIME);
        }
        let released =
            self.held.iter().filter(|key| !keys.contains(key)).map(|key| key.0 | RELEASED);
        let pressed =
            keys.iter().filter(|key| !self.held.contains(key)).map(|key| key.0 & !RELEASED);
        for code in released.chain(pressed).filter(|&code| code != CAPS_LOCK | RELEASED) {
            self.is_locked ^= code == CAPS_LOCK;
            self.waiting.push_back(if code == CAPS_LOCK && !self.is_locked {
                code | RELEASED
            } else {
                code
            });
        }
        self.held = keys.into();
    }

    /// When the next byte arrives.
    pub fn due(&self) -> Slots {
        if self.waiting.is_empty() { NEVER } else { self.ready }
    }

    /// A byte that has arrived by `now`, as the serial register gets it, and when.
    pub fn send(&mut self, now: Slots) -> Option<(u8, Slots)> {
        let (time, code) = (self.ready, self.waiting.pop_front_if(|_| self.ready <= now)?);
        self.ready = time + PATIENCE;
        Some((!code.rotate_left(1), time))
    }

    /// The program has answered the last byte.
    pub fn acknowledge(&mut self, now: Slots) {
        self.ready = self.ready.min(now + BYTE_TIME);
    }
}

stored!(Keyboard as form::Keyboard { held, waiting, ready, is_locked });
blitbob_snapshot::stored_newtype!(Key(u8));
