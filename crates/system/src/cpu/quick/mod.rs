//! The common instructions, without the general interpreter's costs.
//!
//! Whatever is unusual, such as an odd address or tracing, is left to that: each function here
//! gives `None` before it has changed anything. A test holds every opcode equal to it.
#![expect(clippy::inline_always, reason = "only a single function keeps the stream in registers")]

mod alu;
mod decode;
mod jumps;
mod memory;
mod stream;
#[cfg(test)]
mod tests;

use m68k::CpuCore;

use self::alu::{Computed, compute, test};
use self::decode::{Decoded, Form, Mode, TABLE};
use self::stream::Stream;
use super::bus::{Bus, Usage};
use super::skip::Loops;
use super::watch::Begun;
use crate::{Address, InstructionKind, Probe};

/// Why a run of instructions has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    /// The next is for the interpreter.
    Declined,
    /// The last may have sampled another interrupt level, or ended the run.
    Unsteady,
    /// The last was a branch at this address, which may close a waiting loop.
    Loop(u32),
}

/// Runs instructions for as long as they are of these kinds, and the pins show the level that the
/// chips were told to expect.
#[inline(always)]
pub(super) fn run<const IS_WATCHED: bool>(
    core: &mut CpuCore,
    bus: &mut Bus<impl Probe>,
    loops: &Loops,
) -> End {
    if u32::from(core.prefetch_count ^ 2) | core.t1_flag | core.stopped != 0 {
        return End::Declined;
    }
    let table = &**TABLE;
    let mut stream = Stream::<_, IS_WATCHED>::new(core, bus);
    let end = loop {
        let pc = stream.pc;
        if stream.bus.must_interpret(pc) {
            break End::Declined;
        }
        let begun = IS_WATCHED.then(|| {
            stream.bus.usage = Usage::default();
            Begun::of(stream.core, stream.bus)
        });
        stream.bus.probe().instruction(Address(pc), [stream.opcode, stream.prefetched]);
        let decoded = &table[usize::from(stream.opcode)];
        if execute(&mut stream, decoded).is_none() {
            break End::Declined;
        }
        if let Some(begun) = begun {
            stream.put_back();
            begun.tell(InstructionKind::Ordinary, Address(pc), stream.bus);
        }
        if decoded.form == Form::Branch && loops.may_wait(stream.bus, pc, stream.pc) {
            break End::Loop(pc);
        } else if !stream.bus.chips.is_steady_at(stream.time()) {
            break End::Unsteady;
        }
    };
    stream.put_back();
    end
}

#[inline(always)]
fn execute<const IS_WATCHED: bool>(
    stream: &mut Stream<impl Probe, IS_WATCHED>,
    decoded: &Decoded,
) -> Option<()> {
    let value = if decoded.form == Form::InRegisters {
        let number = decoded.source.number;
        let is_quick = decoded.source.mode == Mode::Quick;
        std::hint::select_unpredictable(is_quick, number as i8 as u32, *stream.register(number))
    } else {
        if decoded.target.mode != Mode::Register {
            stream.check_target(decoded)?;
        }
        stream.source(decoded)?
    };
    let pause = if matches!(decoded.form, Form::InRegisters | Form::ToRegister) {
        let old = *stream.register(decoded.target.number);
        let Computed { result, pause } = compute(stream.core, decoded.op, decoded.size, old, value);
        *stream.register(decoded.target.number) = result;
        pause + u32::from(decoded.pause)
    } else {
        match decoded.form {
            Form::Other => return None,
            Form::Test | Form::Link | Form::Unlink => {
                match decoded.form {
                    Form::Link => jumps::link(stream, decoded.source.number),
                    Form::Unlink => jumps::unlink(stream, decoded.source.number),
                    _ => _ = test(stream.core, decoded.size, value),
                }
                // They have sampled the pins already.
                stream.finish();
                return Some(());
            }
            Form::Exchange => {
                let other = std::mem::replace(stream.register(decoded.target.number), value);
                *stream.register(decoded.source.number) = other;
                decoded.pause.into()
            }
            Form::Branch
            | Form::BranchToSubroutine
            | Form::CountDown
            | Form::Jump
            | Form::JumpToSubroutine
            | Form::Return => jumps::go(stream, decoded, value).map(|()| 0)?,
            _ => return memory::use_target(stream, decoded, value),
        }
    };
    stream.sample();
    stream.finish();
    stream.pause(pause);
    Some(())
}
