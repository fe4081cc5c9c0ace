//! The keyboard as the system hands it on: events for input handlers, and their characters.

use blitbob_system::Address;

use crate::Result;
use crate::call::{Answer, Call};
use crate::layout::{INPUT_EVENT, device_base};
use crate::libraries::Library;

pub(crate) const MATRIX_BYTES: u32 = 16;
const RAW_KEY: u8 = 1;
const RELEASED: u8 = 0x80;
// An `InputEvent`.
const CLASS: u32 = 4;
const CODE: u32 = 6;
const QUALIFIER: u32 = 8;
// The qualifiers, which are the keys from $60 on.
const SHIFT: u16 = 0b11;
const CAPS_LOCK: u16 = 1 << 2;
const CONTROL: u16 = 1 << 3;
const CSI: u8 = 0x9B;
/// The characters of the keys up to $46 on the American keyboard, without and with Shift.
const PLAIN: &[u8; 0x47] = b"`1234567890-=\\\x000qwertyuiop[]\x00123asdfghjkl;'\0\x00456\0zxcvbnm,./\0.789 \x08\t\r\r\x1B\x7F";
const SHIFTED: &[u8; 0x47] = b"~!@#$%^&*()_+|\x000QWERTYUIOP{}\x00123ASDFGHJKL:\"\0\x00456\0ZXCVBNM<>?\0.789 \x08\t\r\r\x1B\x7F";
/// A program's chain of events may be a circle.
const MOST_EVENTS: usize = 64;

pub(crate) fn matrix() -> Address {
    Library::KEYBOARD.base() + device_base::KEY_MATRIX
}

/// Takes the byte in D0 that the keyboard has sent, and gives its event there.
pub(crate) fn receive(call: &mut Call) {
    let code = (!call.d(0) as u8).rotate_right(1);
    let (row, bit) = (matrix() + u32::from(code & !RELEASED) / 8, 1 << (code % 8));
    let memory = &mut call.memory;
    memory.set_byte(row, memory.byte(row) & !bit | if code & RELEASED == 0 { bit } else { 0 });
    let (qualifier, frame) =
        (memory.byte(matrix() + 0x60 / 8), memory.chips.position().frame as u32);
    let time = [frame / 50, frame % 50 * 20_000].map(u32::to_be_bytes);
    memory.store(
        INPUT_EVENT,
        &[&[0, 0, 0, 0, RAW_KEY, 0, 0, code, 0, qualifier, 0, 0, 0, 0], time.as_flattened()]
            .concat(),
    );
    call.cpu.registers[0] = INPUT_EVENT.0;
}

fn characters(code: u16, qualifier: u16) -> Vec<u8> {
    let is_shifted = qualifier & SHIFT != 0;
    let key = usize::from(code);
    match code {
        ..0x47 => {
            let is_letter = PLAIN[key].is_ascii_lowercase();
            let character = if is_shifted || is_letter && qualifier & CAPS_LOCK != 0 {
                SHIFTED[key]
            } else {
                PLAIN[key]
            };
            let character =
                if is_letter && qualifier & CONTROL != 0 { character & 0x1F } else { character };
            Some(character).filter(|&it| it != 0).into_iter().collect()
        }
        0x4A => vec![b'-'],
        0x5A..=0x5E => vec![b"()/*+"[key - 0x5A]],
        // The cursor keys, F1 to F10, and Help.
        0x4C..=0x4F if is_shifted => [&[CSI], [&b"T"[..], b"S", b" @", b" A"][key - 0x4C]].concat(),
        0x4C..=0x4F => vec![CSI, b"ABCD"[key - 0x4C]],
        0x50..=0x59 => {
            [&[CSI], format!("{}~", key - 0x50 + if is_shifted { 10 } else { 0 }).as_bytes()]
                .concat()
        }
        0x5F => vec![CSI, b'?', b'~'],
        _ => Vec::new(),
    }
}

/// RawKeyConvert, for the events at A0 and the D1 bytes at A1. Every keymap is taken for the American one.
pub(crate) fn convert(call: &mut Call) -> Result<Answer> {
    let memory = &call.memory;
    let events = std::iter::successors(Some(call.a(0)), |&event| Some(memory.pointer(event)));
    let keys = events
        .take_while(|event| event.0 != 0)
        .take(MOST_EVENTS)
        .filter(|&event| memory.byte(event + CLASS) == RAW_KEY);
    let text: Vec<_> = keys
        .flat_map(|event| characters(memory.word(event + CODE), memory.word(event + QUALIFIER)))
        .collect();
    if text.len() > call.d(1) as usize {
        return Ok(Answer::Value(u32::MAX));
    }
    call.store(call.a(1), &text)?;
    Ok(Answer::Value(text.len() as u32))
}

#[cfg(test)]
mod tests {
    use blitbob_system::Key;

    use super::*;

    #[test]
    fn each_key_gives_the_character_that_it_is_named_for() {
        for (Key(code), name) in Key::all().filter(|(_, name)| name.len() == 1 && *name != "<") {
            assert_eq!(characters(code.into(), 0), name.as_bytes());
        }
        let a = Key::named("a").unwrap().0.into();
        assert_eq!([SHIFT, CAPS_LOCK, CONTROL].map(|it| characters(a, it)[0]), [b'A', b'A', 1]);
        assert_eq!(characters(a | u16::from(RELEASED), 0), b"");
        assert_eq!((characters(0x01, SHIFT), characters(0x59, 0)), (b"!".into(), b"\x9B9~".into()));
    }
}
