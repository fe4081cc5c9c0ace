//! Branches, calls and stack frames, for the short path.

use super::alu::{Size, holds};
use super::decode::{Decoded, Form, Mode, SP};
use super::stream::{Order, Stream, extend};
use crate::cpu::later;
use crate::{Address, Probe};

/// All of a branch, a jump or a return but its last prefetch. `value` is its source.
#[inline(always)]
pub(super) fn go<const IS_WATCHED: bool>(
    stream: &mut Stream<impl Probe, IS_WATCHED>,
    decoded: &Decoded,
    value: u32,
) -> Option<()> {
    let (site, condition) = (stream.pc, decoded.target.number);
    let far = site.wrapping_add(2).wrapping_add(extend(stream.prefetched));
    let near = if value == 0 { far } else { site.wrapping_add(2).wrapping_add(value) };
    let target = match decoded.form {
        Form::Branch if holds(stream.core, condition) => {
            let target = stream.code_at(near)?;
            stream.pause(1);
            target
        }
        Form::Branch => {
            stream.pause(2);
            if value != 0 {
                return Some(());
            }
            site.wrapping_add(4)
        }
        Form::CountDown if condition != FALSE && holds(stream.core, condition) => {
            stream.pause(2);
            site.wrapping_add(4)
        }
        Form::CountDown => {
            let target = stream.code_at(far)?;
            let counter = (value as u16).wrapping_sub(1);
            *stream.register(decoded.source.number) = value & !0xFFFF | u32::from(counter);
            stream.pause(1);
            if counter == u16::MAX {
                // The branch's first fetch has already begun.
                stream.fetch(site.wrapping_add(4));
                site.wrapping_add(4)
            } else {
                target
            }
        }
        Form::Return => return_address(stream)?,
        _ => leave(stream, decoded, near, if value == 0 { 4 } else { 2 })?,
    };
    stream.jump(target);
    Some(())
}

/// DBF's condition.
const FALSE: u8 = 1;

/// BSR, of so many bytes to `near`, or JSR or JMP. Gives where it goes.
#[inline(always)]
fn leave<const IS_WATCHED: bool>(
    stream: &mut Stream<impl Probe, IS_WATCHED>,
    decoded: &Decoded,
    near: u32,
    bytes: u32,
) -> Option<u32> {
    let (site, mode, word) = (stream.pc, decoded.target.mode, stream.prefetched);
    let (base, here) = (*stream.register(decoded.target.number), site.wrapping_add(2));
    let target = match mode {
        Mode::Register => near,
        Mode::Displacement => base.wrapping_add(extend(word)),
        Mode::PcDisplacement => here.wrapping_add(extend(word)),
        Mode::Indexed => base.wrapping_add(stream.index(word)),
        Mode::PcIndexed => here.wrapping_add(stream.index(word)),
        Mode::AbsoluteWord => extend(word),
        Mode::AbsoluteLong => u32::from(word) << 16 | u32::from(stream.look_ahead(1)?),
        _ => base,
    };
    stream.code_at(target).filter(|_| *stream.register(SP) & 1 == 0)?;
    match mode {
        Mode::Register => stream.pause(1),
        Mode::AbsoluteLong => _ = stream.next_word(),
        Mode::Indexed | Mode::PcIndexed => later::check_index(stream.bus, word, &stream.core.dar),
        _ => {}
    }
    stream.pause(decoded.pause.into());
    if decoded.form != Form::Jump {
        let bytes = if mode == Mode::Register { bytes } else { 2 + 2 * mode.extension_words() };
        let stack = push(stream, site.wrapping_add(bytes));
        stream.bus.probe().called(Address(site), Address(stack));
    }
    Some(target)
}

/// Gives the new stack pointer.
#[inline(always)]
pub(super) fn push<const IS_WATCHED: bool>(
    stream: &mut Stream<impl Probe, IS_WATCHED>,
    long: u32,
) -> u32 {
    let stack = stream.register(SP).wrapping_sub(4);
    *stream.register(SP) = stack;
    stream.store(stack, Size::LONG, long, Order::HighFirst);
    stack
}

#[inline(always)]
fn return_address<const IS_WATCHED: bool>(
    stream: &mut Stream<impl Probe, IS_WATCHED>,
) -> Option<u32> {
    let stack = *stream.register(SP);
    let high = stream.bus.peek_settled(stack)?;
    let low = stream.bus.peek_settled(stack.wrapping_add(2))?;
    let target = stream.code_at(u32::from(high) << 16 | u32::from(low))?;
    stream.load(stack, Size::LONG);
    *stream.register(SP) = stack.wrapping_add(4);
    stream.bus.probe().returned(Address(stack.wrapping_add(4)));
    Some(target)
}

/// LINK but for its last prefetch. It samples the pins at its first write.
#[inline(always)]
pub(super) fn link<const IS_WATCHED: bool>(
    stream: &mut Stream<impl Probe, IS_WATCHED>,
    register: u8,
) {
    let (bytes, old) = (extend(stream.next_word()), *stream.register(register));
    stream.sample();
    let frame = push(stream, old);
    *stream.register(register) = frame;
    *stream.register(SP) = frame.wrapping_add(bytes);
}

/// UNLK but for its last prefetch. It samples the pins at its last read.
#[inline(always)]
pub(super) fn unlink<const IS_WATCHED: bool>(
    stream: &mut Stream<impl Probe, IS_WATCHED>,
    register: u8,
) {
    let frame = *stream.register(register);
    *stream.register(register) = stream.load(frame, Size::LONG);
    *stream.register(SP) = frame.wrapping_add(4);
}
