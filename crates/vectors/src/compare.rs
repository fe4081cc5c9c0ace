//! Holding a result against the recording, and explaining where they part.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use blitbob_blitter::{Blitter, Slots, Writer};

use crate::format::Named;
use crate::{Outcome, Vector};

/// Slots shown on each side of the first difference.
const CONTEXT: u64 = 6;

/// How a result differs from the recording. It prints as both traces side by side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    first_slot: Option<Slots>,
    text: String,
}

impl Mismatch {
    /// The first slot that differs, unless only the totals do.
    pub fn first_slot(&self) -> Option<Slots> {
        self.first_slot
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Vector {
    /// How `actual` differs from `expected`, in the fields that both report.
    pub fn compare(&self, expected: &Outcome, actual: &Outcome) -> Option<Mismatch> {
        let (want, got) = (trace(expected, actual), trace(actual, expected));
        let first = want.keys().chain(got.keys()).filter(|at| want.get(at) != got.get(at)).min();
        let totals = totals(expected, actual);
        if first.is_none() && totals.is_empty() {
            return None;
        }
        let mut text = match first {
            Some(slot) => format!("{}: first differs in slot {slot}\n", self.name()),
            None => format!("{}: differs in its totals\n", self.name()),
        };
        if let Some(&slot) = first {
            text += &self.side_by_side(&want, &got, slot);
        }
        text += &totals;
        text += &self.registers(first.map_or(Slots(0), |&slot| Slots(slot)));
        if !self.same_trace.is_empty() {
            let _ =
                writeln!(text, "  the recording is confirmed by {}", self.same_trace.join(" and "));
        }
        Some(Mismatch { first_slot: first.map(|&slot| Slots(slot)), text })
    }

    fn side_by_side(&self, want: &Trace, got: &Trace, first: u64) -> String {
        let mut text = format!("  {:>8}  {:<18}{:<28}actual\n", "slot", "stimulus", "expected");
        for slot in first.saturating_sub(CONTEXT)..=first.saturating_add(CONTEXT) {
            let blocked = self.blocked.as_bytes()[(slot % self.blocked.len() as u64) as usize];
            let stimulus = match self.writes.iter().find(|write| write.0 == Slots(slot)) {
                Some((_, Named(reg), value)) => format!("{reg} ${value:04X}"),
                None if blocked == b'x' => "other DMA".into(),
                None => String::new(),
            };
            let [left, right] =
                [want, got].map(|t| t.get(&slot).map_or("-".into(), |e| e.join(", ")));
            let mark = if left == right { ' ' } else { '>' };
            let _ = writeln!(text, "{mark} {slot:>8}  {stimulus:<18}{left:<27} {right}");
        }
        text
    }

    /// The registers as written up to `slot`, and at least up to the first start.
    fn registers(&self, slot: Slots) -> String {
        let mut blitter = Blitter::new(self.chipset.agnus());
        let setup = self.setup.iter().map(|&(reg, value)| (Slots(0), reg, value));
        let mut started = false;
        for (at, Named(reg), value) in setup.chain(self.writes.iter().copied()) {
            if started && at > slot {
                break;
            }
            blitter.write(reg, value, Writer::Copper);
            started |= blitter.signals().busy;
        }
        let lines: Vec<_> =
            blitter.registers().to_string().lines().map(|line| format!("    {line}\n")).collect();
        format!("  registers as written:\n{}", lines.concat())
    }
}

type Trace = BTreeMap<u64, Vec<String>>;

/// The timed events of `outcome`, leaving out the kinds that `other` does not report.
fn trace(outcome: &Outcome, other: &Outcome) -> Trace {
    let mut trace = Trace::new();
    let mut add = |slot: u64, event: String| trace.entry(slot).or_default().push(event);
    for (slot, channel, address, word) in
        other.bus.as_ref().and(outcome.bus.as_ref()).into_iter().flatten()
    {
        add(slot.0, format!("{channel} {address} ${word:04X}"));
    }
    for (slot, level) in other.busy.as_ref().and(outcome.busy.as_ref()).into_iter().flatten() {
        add(*slot, format!("BBUSY {level}"));
    }
    for slot in other.irq.as_ref().and(outcome.irq.as_ref()).into_iter().flatten() {
        add(*slot, "interrupt".into());
    }
    trace
}

fn totals(expected: &Outcome, actual: &Outcome) -> String {
    let fields = |o: &Outcome| {
        [
            ("bus_count", o.bus_count.map(i128::from)),
            ("last_bus", o.last_bus.map(i128::from)),
            ("zero", Some(o.zero.into())),
            ("crc", Some(o.crc.into())),
        ]
    };
    let mut text = String::new();
    for ((name, want), (_, got)) in fields(expected).into_iter().zip(fields(actual)) {
        if let Some((want, got)) = want.zip(got).filter(|(want, got)| want != got) {
            let _ = writeln!(text, "  {name}: expected {want}, actual {got}");
        }
    }
    text
}
