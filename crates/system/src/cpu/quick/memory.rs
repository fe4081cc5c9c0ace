//! The instructions whose target is an address, for the short path.

use super::alu::{Size, compute, test};
use super::decode::{Decoded, Form, Mode, SP};
use super::jumps::push;
use super::stream::{Order, Stream};
use crate::Probe;

/// All of an instruction after its source, which gave `value`. The target has been checked.
#[inline(always)]
pub(super) fn use_target<const IS_WATCHED: bool>(
    stream: &mut Stream<impl Probe, IS_WATCHED>,
    decoded: &Decoded,
    value: u32,
) -> Option<()> {
    let &Decoded { form, op, size, source, target, .. } = decoded;
    if form == Form::PushAddress && *stream.register(SP) & 1 != 0 {
        return None;
    }
    let address = stream.address(target, size, Some)?;
    match form {
        Form::Move | Form::MoveAndSample => {
            test(stream.core, size, value);
            let due = stream.store(address, size, value, Order::HighFirst);
            if target.mode == Mode::EarlyAbsoluteLong {
                stream.next_word();
            }
            stream.bus.sample = if form == Form::MoveAndSample { due } else { stream.time() };
            stream.finish();
            return Some(());
        }
        Form::MoveDownwards | Form::Read | Form::Modify | Form::ModifyAndSample => {
            let old = if form == Form::MoveDownwards { 0 } else { stream.load(address, size) };
            let result = compute(stream.core, op, size, old, value).result;
            stream.sample();
            stream.finish();
            if form != Form::Read {
                let due = stream.store(address, size, result, Order::LowFirst);
                if form == Form::ModifyAndSample {
                    stream.bus.sample = due;
                }
            }
            return Some(());
        }
        Form::LoadAddress => {
            *stream.register(source.number) = address;
            stream.pause(decoded.pause.into());
        }
        Form::PushAddress => {
            stream.pause(decoded.pause.into());
            let is_absolute = matches!(target.mode, Mode::AbsoluteWord | Mode::AbsoluteLong);
            if !is_absolute {
                stream.sample();
                stream.finish();
            }
            push(stream, address);
            if !is_absolute {
                return Some(());
            }
        }
        Form::Save | Form::SaveDownwards => save(stream, decoded, address, value as u16),
        _ => restore(stream, decoded, address, value as u16),
    }
    stream.sample();
    stream.finish();
    Some(())
}

/// The numbers of the bits that are set, from the lowest on.
#[inline(always)]
fn numbers(mask: u16) -> impl Iterator<Item = u8> {
    let rest = std::iter::successors(Some(mask), |bits| Some(bits & bits.wrapping_sub(1)));
    rest.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as u8)
}

/// MOVEM to memory.
#[inline(always)]
fn save<const IS_WATCHED: bool>(
    stream: &mut Stream<impl Probe, IS_WATCHED>,
    &Decoded { form, size, target, .. }: &Decoded,
    mut address: u32,
    mask: u16,
) {
    for number in numbers(mask) {
        if form == Form::SaveDownwards {
            address = address.wrapping_sub(size.bytes());
            let value = *stream.register(15 - number);
            stream.store(address, size, value, Order::LowFirst);
        } else {
            let value = *stream.register(number);
            stream.store(address, size, value, Order::HighFirst);
            address = address.wrapping_add(size.bytes());
        }
    }
    if form == Form::SaveDownwards {
        *stream.register(target.number) = address;
    }
}

/// MOVEM from memory, which reads a word too many.
#[inline(always)]
fn restore<const IS_WATCHED: bool>(
    stream: &mut Stream<impl Probe, IS_WATCHED>,
    &Decoded { form, size, target, .. }: &Decoded,
    mut address: u32,
    mask: u16,
) {
    for number in numbers(mask) {
        *stream.register(number) = size.extend(stream.load(address, size));
        address = address.wrapping_add(size.bytes());
    }
    stream.load(address, Size::WORD);
    if form == Form::RestoreUpwards {
        *stream.register(target.number) = address;
    }
}
