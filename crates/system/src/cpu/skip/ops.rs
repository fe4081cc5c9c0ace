//! The few instructions that waiting loops are made of. None of them stores to memory.

const C: u8 = 1;
const V: u8 = 2;
const Z: u8 = 4;
const N: u8 = 8;
const X: u8 = 16;

/// All that such instructions can change.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct State {
    pub data: [u32; 8],
    pub ccr: u8,
}

impl State {
    pub fn of(core: &m68k::CpuCore) -> Self {
        Self { data: std::array::from_fn(|n| core.dar[n]), ccr: core.get_sr() as u8 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    Data(usize),
    /// Immediate, or in memory that nothing changes during the wait.
    Constant(u32),
    /// The register that the instruction reads, moved down by so many bits.
    Polled(u8),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Op {
    Move(Source, usize),
    And(Source, usize),
    /// The second less the first.
    Compare(Source, Source),
    TestBit(Source, u32),
    ShiftRight(u32, usize),
    /// For each value of NZVC, a bit that says whether the loop goes on.
    Branch(u16),
}

/// An operation on a byte, a word or a long.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operation {
    pub op: Op,
    /// The bits of a register that it works on.
    pub mask: u32,
}

/// Whether a Bcc is taken.
#[inline]
fn holds(condition: u16, ccr: u8) -> bool {
    let [carry, overflow, zero, negative] = [C, V, Z, N].map(|flag| ccr & flag != 0);
    let less = negative != overflow;
    let tests = [true, !carry && !zero, !carry, !zero, !overflow, !negative, !less, !less && !zero];
    tests[usize::from(condition >> 1)] != (condition & 1 != 0)
}

impl Operation {
    /// `operand` takes the extension words of an effective address of so many bytes. A branch is
    /// one that `jumps` while the loop goes on, or one that then falls through.
    pub fn decode(
        opcode: u16,
        jumps: bool,
        mut operand: impl FnMut(u16, u32) -> Option<Source>,
    ) -> Option<Self> {
        const IMMEDIATE: u16 = 0x3C;
        let (address, high, low) =
            (opcode & 0x3F, usize::from(opcode >> 9 & 7), usize::from(opcode & 7));
        let mut bytes = 1 << (opcode >> 6 & 3);
        let op = match opcode >> 8 {
            0x10..0x40 if opcode & 0x1C0 == 0 => {
                bytes = [0, 1, 4, 2][usize::from(opcode >> 12)];
                Op::Move(operand(address, bytes)?, high)
            }
            condition @ (0x60 | 0x62..0x70) => {
                let goes_on = (0..16).filter(|&ccr| holds(condition & 15, ccr) == jumps);
                bytes = 1;
                Op::Branch(goes_on.fold(0, |set, ccr| set | 1 << ccr))
            }
            _ if bytes == 8 => return None,
            0x02 if address < 8 => Op::And(operand(IMMEDIATE, bytes)?, low),
            0x08 if bytes == 1 => {
                let Source::Constant(bit) = operand(IMMEDIATE, 1)? else { return None };
                Op::TestBit(operand(address, 1)?, 1 << (bit % if address < 8 { 32 } else { 8 }))
            }
            0x0C => Op::Compare(operand(IMMEDIATE, bytes)?, operand(address, bytes)?),
            0x4A => Op::Compare(Source::Constant(0), operand(address, bytes)?),
            _ if opcode & 0xF100 == 0xB000 => {
                Op::Compare(operand(address, bytes)?, Source::Data(high))
            }
            _ if opcode & 0xF100 == 0xC000 => Op::And(operand(address, bytes)?, high),
            _ if opcode & 0xF138 == 0xE008 => Op::ShiftRight((high as u32 + 7) % 8 + 1, low),
            _ => return None,
        };
        Some(Self { op, mask: u32::MAX >> (32 - 8 * bytes) })
    }

    #[inline]
    pub fn leaves_loop(self, ccr: u8) -> bool {
        matches!(self.op, Op::Branch(goes_on) if goes_on >> (ccr & 15) & 1 == 0)
    }

    /// `polled` is what the instruction read from the chips.
    #[expect(clippy::inline_always, reason = "a call costs as much as most operations")]
    #[inline(always)]
    pub fn apply(self, state: &mut State, polled: u32) {
        let State { data, ccr } = state;
        let mask = self.mask;
        let sign = mask ^ mask >> 1;
        let value = |source: Source| match source {
            Source::Data(n) => data[n % 8],
            Source::Constant(value) => value,
            Source::Polled(shift) => polled >> shift,
        };
        let flag = |flag: u8, is_set: bool| flag * u8::from(is_set);
        let (result, target, flags) = match self.op {
            Op::Move(from, to) => (value(from) & mask, Some(to), *ccr & X),
            Op::And(with, to) => (value(with) & data[to % 8] & mask, Some(to), *ccr & X),
            Op::Compare(first, second) => {
                let (first, second) = (value(first) & mask, value(second) & mask);
                let result = second.wrapping_sub(first) & mask;
                let overflows = (first ^ second) & (result ^ second) & sign != 0;
                (result, None, *ccr & X | flag(V, overflows) | flag(C, first > second))
            }
            Op::ShiftRight(count, to) => {
                let before = data[to % 8] & mask;
                (before >> count, Some(to), flag(X | C, before >> (count - 1) & 1 != 0))
            }
            Op::TestBit(source, bit) => {
                return *ccr = *ccr & !Z | flag(Z, value(source) & bit == 0);
            }
            Op::Branch(..) => return,
        };
        *ccr = flags | flag(N, result & sign != 0) | flag(Z, result == 0);
        if let Some(to) = target {
            data[to % 8] = data[to % 8] & !mask | result;
        }
    }
}
