//! RawDoFmt, the system's `printf`.

use crate::memory_calls;
use blitbob_system::Address;
use blitbob_system::Memory;

use crate::Result;
use crate::call::{Answer, Call};
use crate::heap::REVERSE;
use crate::rom::Routine;

/// For a format, a field and a result.
const MOST_BYTES: usize = 1 << 14;

/// Takes the digits at the front.
fn number(format: &mut &[u8]) -> usize {
    let digits = format.split_off(..format.iter().take_while(|it| it.is_ascii_digit()).count());
    digits
        .unwrap_or_default()
        .iter()
        .fold(0, |value, digit| (10 * value + usize::from(digit - b'0')).min(MOST_BYTES))
}

fn takes(format: &mut &[u8], wanted: u8) -> bool {
    format.first() == Some(&wanted) && format.split_off_first().is_some()
}

/// The text, and the end of the data that it used.
pub(crate) fn format(memory: &Memory, format: Address, mut data: Address) -> (Vec<u8>, Address) {
    let (mut format, mut text) = (memory.string(format, MOST_BYTES), Vec::new());
    while let Some(&byte) = format.split_off_first().filter(|_| text.len() < MOST_BYTES) {
        if byte != b'%' {
            text.push(byte);
            continue;
        }
        let (left, zeros) = (takes(&mut format, b'-'), takes(&mut format, b'0'));
        let width = number(&mut format);
        let limit = if takes(&mut format, b'.') { number(&mut format) } else { MOST_BYTES };
        let (long, kind) =
            (takes(&mut format, b'l'), format.split_off_first().copied().unwrap_or(b'%'));
        // Numbers and characters are words unless they are said to be long.
        let is_word = !long && !matches!(kind, b's' | b'b');
        let value = if is_word { memory.word(data).into() } else { memory.long(data) };
        let mut field = match kind {
            b'd' if is_word => (value as i16).to_string().into_bytes(),
            b'd' => (value as i32).to_string().into_bytes(),
            b'u' => value.to_string().into_bytes(),
            b'x' | b'X' => format!("{value:X}").into_bytes(),
            b'c' => vec![value as u8],
            b's' | b'b' if value == 0 => Vec::new(),
            b's' => memory.string(Address(value), limit).into(),
            b'b' => {
                let counted = Address(value << 2);
                memory.string(counted + 1, limit.min(memory.byte(counted).into())).into()
            }
            other => {
                text.push(other);
                continue;
            }
        };
        data = data + if is_word { 2 } else { 4 };
        let padding =
            vec![if zeros && !left { b'0' } else { b' ' }; width.saturating_sub(field.len())];
        let place =
            if left { field.len() } else { usize::from(zeros && kind == b'd' && field[0] == b'-') };
        field.splice(place..place, padding);
        text.extend(field);
    }
    (text, data)
}

/// The text is made here, and `rom.s` hands it to the program's routine.
pub(crate) fn raw_do_fmt(call: &mut Call) -> Result<Answer> {
    let (mut text, end) = format(&call.memory, call.a(0), call.a(1));
    text.push(0);
    if call.a(2).0 == 0 {
        call.store(call.a(3), &text)?;
        return Ok(end.into());
    }
    let buffer = memory_calls::allocate_vec(call, text.len() as u32, REVERSE)
        .ok_or_else(|| call.refuse("no memory is left"))?;
    call.store(buffer, &text)?;
    call.cpu.registers[..2].copy_from_slice(&[end.0, text.len() as u32]);
    call.set_a(0, buffer);
    Ok(call.go_to(Routine::Emit))
}
