//! Which bits of a loop's state can depend on which, so that its turns need not all be worked out.

use super::ops::{Op, Operation, Source, State, VARIABLES};
use super::script::Step;

/// Whether a loop's going on is settled by the polled bits that stay as they are through a
/// line, and a turn's outcome by what that turn polls. Then only the last of many turns counts.
pub(super) fn is_steady(steps: &[Step], values: &State) -> bool {
    let written = written(steps);
    let mut may_be_set =
        State { data: std::array::from_fn(|n| values.data[n] | written.data[n]), ccr: !0 };
    let (mut earlier, mut moving) = (written, State::default());
    let settled = steps.iter().all(|&Step { operation, moving_bits, .. }| {
        let is_free = operation.spread(&mut earlier, 0, &may_be_set)
            && operation.spread(&mut moving, moving_bits, &may_be_set);
        operation.narrow(&mut may_be_set);
        is_free
    });
    settled && earlier == State::default()
}

/// The bits that a turn may change.
fn written(steps: &[Step]) -> State {
    let mut written = State::default();
    for step in steps {
        let (flags, bits) = step.operation.outputs();
        written.ccr |= flags;
        written.data[usize::from(step.operation.target) % VARIABLES] |= bits;
    }
    written
}

/// The bits that a steady loop reads and leaves alone.
pub(super) fn inputs(steps: &[Step]) -> State {
    let (written, mut inputs) = (written(steps), State::default());
    let mut reads = |n: u8, bits: u32| {
        let n = usize::from(n) % VARIABLES;
        inputs.data[n] |= bits & !written.data[n];
    };
    for &Step { operation, .. } in steps {
        let sources = match operation.op {
            Op::Move(it) | Op::And(it) | Op::Or(it) | Op::Eor(it) | Op::Add(it) | Op::Sub(it) => {
                [it; 2]
            }
            Op::Compare(first, second) | Op::TestBit(first, second) => [first, second],
            Op::Shift(_) | Op::Branch(_) | Op::Nothing => continue,
        };
        for source in sources {
            if let Source::Variable(n, shift) = source {
                reads(n, operation.mask << shift);
            }
        }
    }
    State { ccr: !written.ccr, ..inputs }
}

impl Operation {
    /// Whether any of these bits of what it polls can change a variable or a flag.
    pub fn reads(self, polled: u32) -> bool {
        let mut marked = State::default();
        self.spread(&mut marked, polled, &State::ALL_SET);
        marked != State::default()
    }

    /// Follows which bits can be set at all, since AND lets no others through.
    fn narrow(self, may_be_set: &mut State) {
        match self.op {
            Op::Move(_) | Op::And(_) => self.apply(may_be_set, !0),
            _ => may_be_set.data[usize::from(self.target) % VARIABLES] |= self.outputs().1,
        }
    }

    /// Carries the set bits of `marked`, and those of what is `polled`, to all that they can affect.
    /// Says whether the loop's going on is free of them.
    fn spread(self, marked: &mut State, polled: u32, may_be_set: &State) -> bool {
        let of = |source: Source| match source {
            Source::Constant(_) => 0,
            _ => marked.value(source, polled) & self.mask,
        };
        let own = Source::Variable(self.target, 0);
        let mut is_carried = false;
        let result = match self.op {
            Op::Move(from) => of(from),
            Op::And(with) => {
                of(with) & may_be_set.value(own, !0) | of(own) & may_be_set.value(with, !0)
            }
            Op::Or(with) | Op::Eor(with) => of(with) | of(own),
            // A carry can reach every higher bit.
            Op::Add(with) | Op::Sub(with) => {
                (of(with) | of(own)).wrapping_neg() | of(with) | of(own)
            }
            Op::Shift(shift) => {
                let (bits, carry) = shift.apply(of(own), self.mask);
                is_carried = carry;
                bits
            }
            Op::Compare(first, second) => of(first) | of(second),
            Op::TestBit(source, Source::Constant(number)) => of(source) & self.bit(number),
            Op::TestBit(source, number) => of(source) | of(number),
            Op::Branch(goes_on) => {
                let cleared = |ccr: u8| ccr & !marked.ccr;
                return (0..16).all(|ccr| (goes_on >> ccr ^ goes_on >> cleared(ccr)) & 1 == 0);
            }
            Op::Nothing => 0,
        };
        let (flags, bits) = self.outputs();
        marked.ccr = marked.ccr & !flags | if result != 0 || is_carried { flags } else { 0 };
        let target = &mut marked.data[usize::from(self.target) % VARIABLES];
        *target = *target & !bits | result & bits;
        true
    }
}
