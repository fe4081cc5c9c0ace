//! Arithmetic and its flags, for the short path.

use m68k::CpuCore;

/// A byte, a word or a long, as the number of bits that it lacks. Moved up by those, any value
/// carries and overflows as a long does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Size(u32);

impl Size {
    pub const BYTE: Self = Self(24);
    pub const WORD: Self = Self(16);
    pub const LONG: Self = Self(0);

    /// From bits 6 and 7 of an opcode, which are not both set.
    #[inline(always)]
    pub fn of(opcode: u16) -> Self {
        Self(0x00_10_18 >> (opcode >> 3 & 0x18) & 0xFF)
    }

    #[inline(always)]
    pub fn bytes(self) -> u32 {
        4 - self.0 / 8
    }

    /// `register` with its low part replaced.
    #[inline(always)]
    pub fn merge(self, register: u32, value: u32) -> u32 {
        register ^ (register ^ value) & !0 >> self.0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Op {
    Or,
    And,
    Eor,
    Add,
    Sub,
    Compare,
}

// The core keeps N and V in bit 7, and C and X in bit 8.
#[inline(always)]
pub(super) fn test(core: &mut CpuCore, size: Size, value: u32) -> u32 {
    core.n_flag = value << size.0 >> 31 << 7;
    core.not_z_flag = value << size.0;
    core.v_flag = 0;
    core.c_flag = 0;
    value
}

#[inline(always)]
pub(super) fn compute(core: &mut CpuCore, op: Op, size: Size, to: u32, value: u32) -> u32 {
    let (first, second) = (to << size.0, value << size.0);
    let ((sum, carries), overflows) = match op {
        Op::Or => return test(core, size, to | value),
        Op::And => return test(core, size, to & value),
        Op::Eor => return test(core, size, to ^ value),
        Op::Add => (first.overflowing_add(second), (first as i32).overflowing_add(second as i32).1),
        _ => (first.overflowing_sub(second), (first as i32).overflowing_sub(second as i32).1),
    };
    test(core, Size::LONG, sum);
    core.v_flag = u32::from(overflows) << 7;
    core.c_flag = u32::from(carries) << 8;
    if op != Op::Compare {
        core.x_flag = core.c_flag;
    }
    sum >> size.0
}

/// `ASd` or `LSd`, by 1 to 8 bits.
#[inline(always)]
pub(super) fn shift(core: &mut CpuCore, opcode: u16, size: Size, value: u32, count: u32) -> u32 {
    let (top, left, logical) = (value << size.0, opcode & 0x100 != 0, opcode & 8 != 0);
    let (result, out) = match (left, logical) {
        (true, _) => (value << count, top >> (32 - count)),
        (false, true) => (top >> size.0 >> count, value >> (count - 1)),
        (false, false) => ((top as i32 >> size.0 >> count) as u32, value >> (count - 1)),
    };
    test(core, size, result);
    if left && !logical {
        core.v_flag = u32::from((top << count) as i32 >> count != top as i32) << 7;
    }
    core.c_flag = (out & 1) << 8;
    core.x_flag = core.c_flag;
    result
}

/// Whether a Bcc is taken.
#[inline(always)]
pub(super) fn is_taken(core: &CpuCore, condition: u16) -> bool {
    let (carry, zero) = (core.c_flag & 0x100 != 0, core.not_z_flag == 0);
    let less = (core.n_flag ^ core.v_flag) & 0x80 != 0;
    let holds = match condition >> 1 & 7 {
        0 => true,
        1 => !carry && !zero,
        2 => !carry,
        3 => !zero,
        4 => core.v_flag & 0x80 == 0,
        5 => core.n_flag & 0x80 == 0,
        6 => !less,
        _ => !less && !zero,
    };
    holds != (condition & 1 != 0)
}
