//! Which bits of a loop's state can depend on which, so that its turns need not all be worked out.

use super::ops::{Op, Operation, Source, State};
use super::script::Step;

/// Whether a loop's going on is settled by the polled bits that stay as they are through a
/// line, and a turn's outcome by what that turn polls. Then only the last of many turns counts.
pub(super) fn is_steady(steps: &[Step], values: &State) -> bool {
    let mut written = State::default();
    for step in steps {
        step.operation.mark_written(&mut written);
    }
    let (mut earlier, mut moving) = (written, State::default());
    let settled = steps.iter().all(|step| {
        step.operation.spread(&mut earlier, 0, values, &written)
            && step.operation.spread(&mut moving, step.moving_bits, values, &written)
    });
    settled && earlier == State::default()
}

impl Operation {
    /// Whether any of these bits of what it polls can change a register or a flag.
    pub fn reads(self, polled: u32) -> bool {
        let (mut marked, any) = (State::default(), State { data: [!0; 8], ccr: !0 });
        self.spread(&mut marked, polled, &any, &any);
        marked != State::default()
    }

    /// The flags that it sets, and the register with its bits.
    fn outputs(self) -> (u8, Option<(usize, u32)>) {
        let mask = self.mask;
        match self.op {
            Op::Move(_, to) | Op::And(_, to) => (0x0F, Some((to % 8, mask))),
            Op::ShiftRight(_, to) => (0x1F, Some((to % 8, mask))),
            Op::Compare(..) => (0x0F, None),
            Op::TestBit(..) => (0x04, None),
            Op::Branch(_) => (0, None),
        }
    }

    fn mark_written(self, written: &mut State) {
        let (flags, register) = self.outputs();
        written.ccr |= flags;
        if let Some((to, mask)) = register {
            written.data[to] |= mask;
        }
    }

    /// Carries the set bits of `marked`, and those of what is `polled`, to all that they can affect.
    /// Says whether the loop's going on is free of them. What is not `written` has its `values`.
    fn spread(self, marked: &mut State, polled: u32, values: &State, written: &State) -> bool {
        let mask = self.mask;
        let of = |source: Source| match source {
            Source::Data(n) => marked.data[n % 8],
            Source::Constant(_) => 0,
            Source::Polled(shift) => polled >> shift,
        };
        let may_be_set = |source: Source| match source {
            Source::Data(n) => values.data[n % 8] | written.data[n % 8],
            Source::Constant(value) => value,
            Source::Polled(_) => !0,
        };
        let (inputs, result) = match self.op {
            Op::Move(from, _) => (of(from) & mask, of(from)),
            Op::And(with, to) => {
                let own = Source::Data(to);
                let bits = of(with) & may_be_set(own) | of(own) & may_be_set(with);
                (bits & mask, bits)
            }
            Op::Compare(first, second) => ((of(first) | of(second)) & mask, 0),
            Op::TestBit(source, bit) => (of(source) & bit, 0),
            Op::ShiftRight(count, to) => {
                let bits = of(Source::Data(to)) & mask;
                (bits >> (count - 1), bits >> count)
            }
            Op::Branch(goes_on) => {
                let cleared = |ccr: u8| ccr & !marked.ccr;
                return (0..16).all(|ccr| (goes_on >> ccr ^ goes_on >> cleared(ccr)) & 1 == 0);
            }
        };
        let (flags, register) = self.outputs();
        marked.ccr = marked.ccr & !flags | if inputs == 0 { 0 } else { flags };
        if let Some((to, mask)) = register {
            marked.data[to] = marked.data[to] & !mask | result & mask;
        }
        true
    }
}
