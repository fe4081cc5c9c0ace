//! A 68000's registers, apart from the core that runs them: for snapshots and for calls.

use blitbob_snapshot::{amiga as form, stored};
use m68k::CpuCore;

use crate::Address;

/// All that a 68000 remembers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are the manual's names")]
pub struct Context {
    /// D0 to D7, then A0 to A7.
    pub registers: [u32; 16],
    /// The stack pointer that A7 is not.
    pub other_stack: u32,
    pub pc: u32,
    pub sr: u16,
    pub prefetch: [u16; 2],
    pub prefetched: u8,
    pub stopped: bool,
    /// The interrupt level that the last instruction sampled.
    pub level: u8,
}

/// Where the core keeps the user's and the supervisor's stack pointer while it is not A7.
fn other_stack_index(core: &CpuCore) -> usize {
    if core.is_supervisor() { 0 } else { 4 }
}

impl Context {
    /// About to run the code at `entry`, with SR = $2000 and the other registers zero.
    pub fn at(entry: Address, stack: Address) -> Self {
        let mut context = Self { pc: entry.0, sr: 0x2000, ..Self::default() };
        context.registers[15] = stack.0;
        context
    }

    pub(super) fn of(core: &CpuCore, level: u8) -> Self {
        Self {
            registers: core.dar,
            other_stack: core.sp[other_stack_index(core)],
            pc: core.pc,
            sr: core.get_sr(),
            prefetch: core.prefetch_queue,
            prefetched: core.prefetch_count,
            stopped: core.is_stopped(),
            level,
        }
    }

    pub(super) fn put_into(&self, core: &mut CpuCore) {
        core.stopped = 0;
        core.set_sr(self.sr);
        if self.stopped {
            core.stop(self.sr);
        }
        core.dar = self.registers;
        core.sp[other_stack_index(core)] = self.other_stack;
        (core.pc, core.ppc) = (self.pc, self.pc);
        (core.prefetch_queue, core.prefetch_count) = (self.prefetch, self.prefetched.min(2));
    }
}

stored!(Context as form::Cpu { registers, other_stack, pc, sr, prefetch, prefetched, stopped, level });
