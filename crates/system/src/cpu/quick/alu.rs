//! Arithmetic and its flags, for the short path.

use m68k::CpuCore;

/// A byte, a word or a long, as the number of bits that it lacks. Moved up by those, any value
/// carries and overflows as a long does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Size(u8);

impl Size {
    pub const BYTE: Self = Self(24);
    pub const WORD: Self = Self(16);
    pub const LONG: Self = Self(0);

    /// From bits 6 and 7 of an opcode, unless both are set.
    pub fn of(opcode: u16) -> Option<Self> {
        [Self::BYTE, Self::WORD, Self::LONG].get(usize::from(opcode >> 6 & 3)).copied()
    }

    #[inline(always)]
    pub fn bytes(self) -> u32 {
        self.bits() / 8
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        32 - u32::from(self.0)
    }

    #[inline(always)]
    fn up(self, value: u32) -> u32 {
        value << self.0
    }

    #[inline(always)]
    fn down(self, value: u32) -> u32 {
        value >> self.0
    }

    /// The low part of `value`, with its sign spread over the rest.
    #[inline(always)]
    pub fn extend(self, value: u32) -> u32 {
        (self.up(value) as i32 >> self.0) as u32
    }

    /// `register` with its low part replaced.
    #[inline(always)]
    fn merge(self, register: u32, value: u32) -> u32 {
        register ^ (register ^ value) & self.down(!0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Op {
    Move,
    Or,
    And,
    Eor,
    Add,
    Sub,
    Compare,
    AddExtended,
    SubExtended,
    /// These four work on a whole register, with a source whose sign is extended.
    MoveAddress,
    AddAddress,
    SubAddress,
    CompareAddress,
    Negate,
    Not,
    Swap,
    Extend,
    /// Scc, whose source is its condition.
    Set,
    TestBit,
    ChangeBit,
    ClearBit,
    SetBit,
    MultiplyUnsigned,
    MultiplySigned,
    Asl,
    Asr,
    Lsl,
    Lsr,
    Rol,
    Ror,
}

/// What an operation leaves in a whole register, and the slots that its data then add to it.
#[derive(Clone, Copy)]
pub(super) struct Computed {
    pub result: u32,
    pub pause: u32,
}

// The core keeps N and V in bit 7, and C and X in bit 8.
#[inline(always)]
pub(super) fn test(core: &mut CpuCore, size: Size, value: u32) -> u32 {
    core.n_flag = size.up(value) >> 31 << 7;
    core.not_z_flag = size.up(value);
    core.v_flag = 0;
    core.c_flag = 0;
    value
}

#[inline(always)]
fn set_flags(core: &mut CpuCore, (sum, carries): (u32, bool), overflows: bool) -> u32 {
    test(core, Size::LONG, sum);
    core.v_flag = u32::from(overflows) << 7;
    core.c_flag = u32::from(carries) << 8;
    sum
}

#[inline(always)]
fn add(core: &mut CpuCore, size: Size, to: u32, value: u32) -> u32 {
    let (first, second) = (size.up(to), size.up(value));
    let overflows = (first as i32).overflowing_add(second as i32).1;
    size.down(set_flags(core, first.overflowing_add(second), overflows))
}

#[inline(always)]
fn subtract(core: &mut CpuCore, size: Size, from: u32, value: u32) -> u32 {
    let (first, second) = (size.up(from), size.up(value));
    let overflows = (first as i32).overflowing_sub(second as i32).1;
    size.down(set_flags(core, first.overflowing_sub(second), overflows))
}

#[inline(always)]
fn with_x(core: &mut CpuCore, result: u32) -> u32 {
    core.x_flag = core.c_flag;
    result
}

/// `old` is the target, and `value` the source.
#[inline(always)]
pub(super) fn compute(core: &mut CpuCore, op: Op, size: Size, old: u32, value: u32) -> Computed {
    let whole = |result: u32| Computed { result, pause: 0 };
    let part = match op {
        Op::Move => test(core, size, value),
        Op::Or => test(core, size, old | value),
        Op::And => test(core, size, old & value),
        Op::Eor => test(core, size, old ^ value),
        Op::Not => test(core, size, !old),
        Op::Swap => test(core, size, old.rotate_left(16)),
        Op::Extend => {
            test(core, size, if size == Size::WORD { Size::BYTE } else { Size::WORD }.extend(old))
        }
        Op::Add => {
            let sum = add(core, size, old, value);
            with_x(core, sum)
        }
        Op::Sub => {
            let difference = subtract(core, size, old, value);
            with_x(core, difference)
        }
        Op::Negate => {
            let difference = subtract(core, size, 0, old);
            with_x(core, difference)
        }
        Op::Compare => {
            subtract(core, size, old, value);
            return whole(old);
        }
        Op::AddExtended | Op::SubExtended => extended(core, op, size, old, value),
        Op::MoveAddress => return whole(size.extend(value)),
        Op::AddAddress => return whole(old.wrapping_add(size.extend(value))),
        Op::SubAddress => return whole(old.wrapping_sub(size.extend(value))),
        Op::CompareAddress => {
            subtract(core, Size::LONG, old, size.extend(value));
            return whole(old);
        }
        Op::Set => {
            let is_set = holds(core, value as u8);
            return Computed {
                result: old & !0xFF | (0xFF * u32::from(is_set)),
                pause: is_set.into(),
            };
        }
        Op::TestBit => {
            core.not_z_flag = old & 1 << (value & (size.bits() - 1));
            return whole(old);
        }
        Op::ChangeBit | Op::ClearBit | Op::SetBit => return change_bit(core, op, size, old, value),
        Op::MultiplyUnsigned | Op::MultiplySigned => return multiply(core, op, old, value as u16),
        Op::Asl | Op::Lsl => return shift_left(core, op, size, old, value % 64),
        Op::Asr => {
            return shift_right(core, size, old, (size.extend(old) as i32).into(), value % 64);
        }
        Op::Lsr => return shift_right(core, size, old, size.down(size.up(old)).into(), value % 64),
        Op::Rol | Op::Ror => return rotate(core, op, size, old, value % 64),
    };
    whole(size.merge(old, part))
}

/// ADDX and SUBX, which never set Z.
#[inline]
fn extended(core: &mut CpuCore, op: Op, size: Size, old: u32, value: u32) -> u32 {
    let (step, was_not_zero) =
        (if op == Op::AddExtended { add } else { subtract }, core.not_z_flag);
    let first = step(core, size, old, value);
    let (carry, overflow) = (core.c_flag, core.v_flag);
    let result = step(core, size, first, core.x_flag >> 8 & 1);
    core.c_flag |= carry;
    core.v_flag ^= overflow;
    core.not_z_flag |= was_not_zero;
    with_x(core, result)
}

#[inline]
fn change_bit(core: &mut CpuCore, op: Op, size: Size, old: u32, number: u32) -> Computed {
    let bit = 1 << (number & (size.bits() - 1));
    core.not_z_flag = old & bit;
    let result = match op {
        Op::ChangeBit => old ^ bit,
        Op::ClearBit => old & !bit,
        _ => old | bit,
    };
    Computed { result, pause: (bit > 0xFFFF).into() }
}

/// It takes a slot more for each bit that is set or, if signed, that differs from the one below.
#[inline]
fn multiply(core: &mut CpuCore, op: Op, old: u32, by: u16) -> Computed {
    let (product, bits) = match op {
        Op::MultiplyUnsigned => (u32::from(old as u16) * u32::from(by), by),
        _ => ((i32::from(old as i16) * i32::from(by as i16)) as u32, by ^ by << 1),
    };
    Computed { result: test(core, Size::LONG, product), pause: bits.count_ones() }
}

/// Ends a shift, which leaves X alone if it is by nothing.
#[inline(always)]
fn shifted(core: &mut CpuCore, size: Size, old: u32, part: u32, out: u64, count: u32) -> Computed {
    test(core, size, part);
    core.c_flag = (out as u32 & 1) << 8;
    if count > 0 {
        core.x_flag = core.c_flag;
    }
    Computed { result: size.merge(old, part), pause: count }
}

#[inline(always)]
fn shift_left(core: &mut CpuCore, op: Op, size: Size, old: u32, count: u32) -> Computed {
    let wide = u64::from(size.down(size.up(old))) << count;
    let computed = shifted(core, size, old, wide as u32, wide >> size.bits(), count);
    if op == Op::Asl {
        let signed = |value: u32| i64::from(size.extend(value) as i32);
        core.v_flag = u32::from(signed(old) << count.min(32) != signed(wide as u32)) << 7;
    }
    computed
}

/// `wide` is the low part of `old`, with what is to come in from the left.
#[inline(always)]
fn shift_right(core: &mut CpuCore, size: Size, old: u32, wide: i64, count: u32) -> Computed {
    let with_carry = wide << 1 >> count;
    shifted(core, size, old, (with_carry >> 1) as u32, with_carry as u64, count)
}

#[inline]
fn rotate(core: &mut CpuCore, op: Op, size: Size, old: u32, count: u32) -> Computed {
    let bits = u64::from(size.down(size.up(old)));
    let right = if op == Op::Ror { count } else { count.wrapping_neg() } & (size.bits() - 1);
    let part = test(core, size, ((bits << size.bits() | bits) >> right) as u32);
    let out = if op == Op::Ror { size.up(part) >> 31 } else { part & 1 };
    core.c_flag = if count > 0 { out << 8 } else { 0 };
    Computed { result: size.merge(old, part), pause: count }
}

/// Whether the condition of a Bcc, a DBcc or an Scc is met.
#[inline(always)]
pub(super) fn holds(core: &CpuCore, condition: u8) -> bool {
    let even_one_holds = match condition >> 1 & 7 {
        0 => true,
        1 => core.c_flag & 0x100 == 0 && core.not_z_flag != 0,
        2 => core.c_flag & 0x100 == 0,
        3 => core.not_z_flag != 0,
        4 => core.v_flag & 0x80 == 0,
        5 => core.n_flag & 0x80 == 0,
        6 => (core.n_flag ^ core.v_flag) & 0x80 == 0,
        _ => (core.n_flag ^ core.v_flag) & 0x80 == 0 && core.not_z_flag != 0,
    };
    even_one_holds != (condition & 1 != 0)
}
