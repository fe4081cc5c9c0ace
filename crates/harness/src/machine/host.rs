//! The machine as the handler's host: its bus, its hooks and what its own work is taken to cost.

use blitbob_analysis::Label;
use blitbob_blitter::ChipAddr;
use blitbob_blitter::{Reg, Slots};
use blitbob_helios::{Event, HookCall, Host, Routine};
use blitbob_system::{Address, Subroutine};

use super::{Machine, blanks, forth};
use crate::limits::{MAX_BLIT_TIME, MAX_HOOK_TIME};
use crate::{Collision, DiagnosticKind, Result};

const HOOK_STACK_BYTES: u32 = 4096;
const BZERO: u16 = 1 << 13;

/// Charges the CPU for native work.
#[inline]
pub(super) fn spend(machine: &mut Machine, time: Slots) {
    machine.frames.open.modelled += time;
    machine.chips_mut().delay(time);
}

/// Charges the CPU for native work that a 68000 would do in chip RAM, and so not during a blit.
#[inline]
fn work(machine: &mut Machine, time: Slots) {
    if time > Slots(0) {
        machine.frames.open.modelled += time;
        wait_for_blit(machine);
        machine.chips_mut().work(time);
    }
}

#[inline]
fn label(machine: &mut Machine, object: Option<ChipAddr>, label: impl FnOnce() -> Label) {
    if machine.probes.records_blits() {
        let sprite = object.map(|it| machine.handler.name_of(it));
        machine.probes.label_next_blit(Some(Label { sprite, ..label() }));
    }
}

fn run_hook(machine: &mut Machine, call: HookCall) -> Result {
    match call.routine {
        Routine::Closure(handle) => machine.handler.hook(handle)?(machine, call),
        Routine::Code(entry) => call_code(machine, entry.into(), call),
        Routine::Forth(cfa) => forth::call_forth(machine, cfa, call),
    }
}

fn call_code(machine: &mut Machine, entry: Address, call: HookCall) -> Result {
    let stack = match machine.handler.hook_stack {
        Some(stack) => stack,
        None => machine.helios()?.allocate(machine, HOOK_STACK_BYTES + 4)? + HOOK_STACK_BYTES,
    };
    machine.handler.hook_stack = Some(stack);
    let mut routine = Subroutine { entry, stack, registers: [0; 15] };
    routine.registers[0] = call.mask;
    routine.registers[8..10].copy_from_slice(&[call.this.0, call.other.0]);
    Ok(machine.probes.call(&mut machine.amiga, &routine, MAX_HOOK_TIME)?)
}

#[inline]
fn wait_for_blit(machine: &mut Machine) {
    machine.handler.is_stuck =
        machine.handler.is_stuck || !machine.chips_mut().wait_blitter(MAX_BLIT_TIME);
}

impl Host for Machine {
    #[inline]
    fn ram(&self) -> &[u8] {
        self.chips().ram()
    }

    #[inline]
    fn ram_mut(&mut self) -> &mut [u8] {
        self.chips_mut().into_ram()
    }

    #[inline]
    fn write_register(&mut self, reg: Reg, value: u16) {
        self.chips_mut().write(reg, value);
    }

    #[inline]
    fn wait_blitter(&mut self) -> bool {
        if !self.chips().blitter().signals().working {
            return self.chips().blitter().signals().zero;
        }
        wait_for_blit(self);
        let zero = self.chips_mut().read(Reg::DMACONR) & BZERO != 0;
        if self.frames.is_running {
            blanks::serve_missed(self, self.chips().position().frame + 1);
            // A server may have started a blit of its own.
            wait_for_blit(self);
        }
        zero
    }

    fn call(&mut self, call: HookCall) -> std::result::Result<(), blitbob_helios::Error> {
        let in_hook =
            |machine: &Self, error| machine.handler.in_hook(call.owner, call.field, error);
        run_hook(self, call)
            .map_err(|error| blitbob_helios::Error::Host(Box::new(in_hook(self, error))))
    }

    fn enable_vertical_blank(&mut self) {
        blanks::enable(self);
    }

    #[inline]
    fn note(&mut self, event: Event) {
        match event {
            Event::Blit { purpose, object, plane } => {
                spend(self, self.handler.costs.blit);
                label(self, object, || Label { purpose, plane, planes: None, sprite: None });
            }
            Event::Blits { purpose, object, planes } => {
                label(self, object, || Label {
                    purpose,
                    plane: 0,
                    planes: Some(planes),
                    sprite: None,
                });
            }
            Event::Processed { .. } => {
                work(self, self.handler.costs.contended);
                spend(self, self.handler.costs.sprite);
            }
            // In the 68000 code that takes these shares of an object's turn.
            Event::Scanned { others } => {
                work(self, Slots(self.handler.costs.contended.0 * (8 + u64::from(others)) / 100));
            }
            Event::PairExamined { .. } => spend(self, self.handler.costs.pair),
            Event::Collision { this, other, mask, .. } => {
                self.frames.open.collisions.push(Collision { this, other, mask });
            }
            Event::Image { anim, index, first_tick: true } => {
                let sound =
                    self.handler.cues.get(&anim.address()).and_then(|cues| cues.get(&index));
                self.frames.open.sounds.extend(sound.cloned());
            }
            Event::ClonePointer { original, field, .. } => {
                let name = self.handler.name_of(original.address());
                let text = format!("{field} of a clone of `{name}` still points into the original");
                self.frames.warn(DiagnosticKind::ClonePointer, text);
            }
            _ => {}
        }
    }
}
