//! What an instruction of a waiting loop does to the loop's variables.

const C: u8 = 1;
const V: u8 = 2;
const Z: u8 = 4;
const N: u8 = 8;
const X: u8 = 16;

/// D0 to D7, and then the places on the stack that the loop stores to.
pub(super) const VARIABLES: usize = 16;

/// All that can differ from turn to turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct State {
    pub data: [u32; VARIABLES],
    pub ccr: u8,
}

impl State {
    pub const ALL_SET: Self = Self { data: [!0; VARIABLES], ccr: !0 };

    /// `polled` is what the instruction has read from the chips.
    #[inline]
    pub fn value(&self, source: Source, polled: u32) -> u32 {
        match source {
            Source::Variable(n, shift) => self.data[usize::from(n) % VARIABLES] >> shift,
            Source::Constant(value) => value,
            Source::Polled(shift) => polled >> shift,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    /// One of the variables, moved down by so many bits.
    Variable(u8, u8),
    /// Immediate, an address register, or memory that nothing changes during the wait.
    Constant(u32),
    /// The register that the instruction reads, moved down by so many bits.
    Polled(u8),
}

/// A way to move a variable's bits about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shift {
    Asr(u8),
    Lsr(u8),
    Lsl(u8),
    Ror(u8),
    Rol(u8),
    Swap,
    Ext,
}

impl Shift {
    /// The bits within `mask` once they are moved, and the carry.
    #[inline]
    pub fn apply(self, value: u32, mask: u32) -> (u32, bool) {
        let (value, width) = (value & mask, 32 - mask.leading_zeros() as u8);
        let (wide, signed) =
            (u64::from(value), |bits: u8| (value << (32 - bits)) as i32 >> (32 - bits));
        let (result, carry) = match self {
            Self::Asr(count) => ((signed(width) >> count) as u32, value >> (count - 1)),
            Self::Lsr(count) => (value >> count, value >> (count - 1)),
            Self::Lsl(count) => (value << count, value >> (width - count)),
            Self::Ror(count) => (((wide << width | wide) >> count) as u32, value >> (count - 1)),
            Self::Rol(count) => {
                (value << count | value >> (width - count), value >> (width - count))
            }
            Self::Swap => (value.rotate_left(16), 0),
            Self::Ext => (signed(width / 2) as u32, 0),
        };
        (result & mask, carry & 1 != 0)
    }

    #[inline]
    fn sets_x(self) -> bool {
        matches!(self, Self::Asr(_) | Self::Lsr(_) | Self::Lsl(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Op {
    Move(Source),
    And(Source),
    Or(Source),
    Eor(Source),
    Add(Source),
    Sub(Source),
    Shift(Shift),
    /// The second less the first.
    Compare(Source, Source),
    /// A value, and the number of its bit.
    TestBit(Source, Source),
    /// For each value of NZVC, a bit that says whether the loop goes on.
    Branch(u16),
    /// It changes only address registers and the PC, which are the same in every turn.
    Nothing,
}

/// An operation on a byte, a word or a long.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operation {
    pub op: Op,
    /// The bits that it works on.
    pub mask: u32,
    /// The variable that it changes, if it changes one.
    pub target: u8,
}

impl Operation {
    /// The flags that it sets, and the bits of its target.
    #[inline]
    pub fn outputs(self) -> (u8, u32) {
        match self.op {
            Op::Add(_) | Op::Sub(_) => (X | N | Z | V | C, self.mask),
            Op::Shift(shift) if shift.sets_x() => (X | N | Z | V | C, self.mask),
            Op::Compare(..) => (N | Z | V | C, 0),
            Op::TestBit(..) => (Z, 0),
            Op::Branch(_) | Op::Nothing => (0, 0),
            _ => (N | Z | V | C, self.mask),
        }
    }

    #[inline]
    pub fn leaves_loop(self, ccr: u8) -> bool {
        matches!(self.op, Op::Branch(goes_on) if goes_on >> (ccr & 15) & 1 == 0)
    }

    /// The bit that BTST looks at.
    #[inline]
    pub fn bit(self, number: u32) -> u32 {
        1 << (number % if self.mask == 0xFF { 8 } else { 32 })
    }

    /// `polled` is what the instruction read from the chips.
    #[expect(clippy::inline_always, reason = "a call costs as much as most operations")]
    #[inline(always)]
    pub fn apply(self, state: &mut State, polled: u32) {
        let (mask, target) = (self.mask, usize::from(self.target) % VARIABLES);
        let (sign, own, x) = (mask ^ mask >> 1, state.data[target] & mask, state.ccr & X);
        let value = |source: Source| state.value(source, polled) & mask;
        let flag = |flag: u8, is_set: bool| flag * u8::from(is_set);
        let less = |second: u32, first: u32, carry: u8| {
            let result = second.wrapping_sub(first) & mask;
            let overflows = (first ^ second) & (result ^ second) & sign != 0;
            (result, flag(V, overflows) | flag(carry, first > second))
        };
        let sign_and_zero = |result: u32| flag(N, result & sign != 0) | flag(Z, result == 0);
        let (result, flags) = match self.op {
            Op::Move(from) => (value(from), x),
            Op::And(with) => (own & value(with), x),
            Op::Or(with) => (own | value(with), x),
            Op::Eor(with) => (own ^ value(with), x),
            Op::Add(with) => {
                let result = own.wrapping_add(value(with)) & mask;
                let overflows = (own ^ result) & (value(with) ^ result) & sign != 0;
                (result, flag(V, overflows) | flag(X | C, result < own))
            }
            Op::Sub(first) => less(own, value(first), X | C),
            Op::Shift(shift) => {
                let (result, carry) = shift.apply(own, mask);
                (result, if shift.sets_x() { flag(X | C, carry) } else { x | flag(C, carry) })
            }
            Op::Compare(first, second) => {
                let (result, flags) = less(value(second), value(first), C);
                return state.ccr = x | flags | sign_and_zero(result);
            }
            Op::TestBit(source, number) => {
                return state.ccr =
                    state.ccr & !Z | flag(Z, value(source) & self.bit(value(number)) == 0);
            }
            Op::Branch(_) | Op::Nothing => return,
        };
        state.ccr = flags | sign_and_zero(result);
        state.data[target] = state.data[target] & !mask | result;
    }
}

/// Whether a Bcc is taken.
pub(super) fn holds(condition: u16, ccr: u8) -> bool {
    let [carry, overflow, zero, negative] = [C, V, Z, N].map(|flag| ccr & flag != 0);
    let less = negative != overflow;
    let tests = [true, !carry && !zero, !carry, !zero, !overflow, !negative, !less, !less && !zero];
    tests[usize::from(condition >> 1)] != (condition & 1 != 0)
}
