//! The machine as the handler's host: its bus, its hooks and what its own work is taken to cost.

use std::sync::Arc;

use blitbob_blitter::{ChipAddr, Reg, Slots};
use blitbob_chipset::{Cpu, Subroutine};
use blitbob_helios::{Event, HookCall, Host, Routine};
use serde::{Deserialize, Serialize};

use super::Machine;
use crate::limits::{MAX_BLIT_TIME, MAX_HOOK_TIME};
use crate::{Collision, DiagnosticKind, Error, Result};

const HOOK_STACK_BYTES: u32 = 4096;
const BZERO: u16 = 1 << 13;

/// The CPU time of work that is done natively. These are estimates, not emulation.
///
/// The time delays the next register access, and so overlaps a blit that is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Costs {
    /// For each sprite or animation in each pass. 100 by default.
    pub sprite: Slots,
    /// For working out each blit, apart from its register writes. 8 by default.
    pub blit: Slots,
    /// For each pair whose masks are compared. 40 by default.
    pub pair: Slots,
    /// For each step of Forth. 0 by default, so that logic never moves a picture.
    pub forth_step: Slots,
}

impl Default for Costs {
    fn default() -> Self {
        Self { sprite: Slots(100), blit: Slots(8), pair: Slots(40), forth_step: Slots(0) }
    }
}

impl Costs {
    /// The most that any one of them may be.
    pub const MAX: Slots = Slots(10_000);

    pub(super) fn is_possible(self) -> bool {
        [self.sprite, self.blit, self.pair, self.forth_step].iter().all(|&cost| cost <= Self::MAX)
    }
}

impl Machine {
    /// Changes what native work is taken to cost.
    pub fn set_costs(&mut self, costs: Costs) -> Result {
        if !costs.is_possible() {
            return Err(Error::Argument(format!("a cost is at most {} slots", Costs::MAX)));
        }
        self.costs = costs;
        Ok(())
    }

    /// Keeps a closure, and gives the handle to store in a `*Forth` field or a collision table.
    /// Handles are 1, 3, 5 and so on. The closure may call the handler.
    pub fn add_hook(
        &mut self,
        hook: impl Fn(&mut Self, HookCall) -> Result + Send + Sync + 'static,
    ) -> Result<u16> {
        let handle = u16::try_from(2 * self.closures.len() + 1)
            .map_err(|_| Error::Argument("a machine holds at most 32768 closures".into()))?;
        self.closures.push(Some(Arc::new(hook)));
        Ok(handle)
    }

    /// Gives a handle its closure again, which a snapshot cannot hold.
    pub fn bind_hook(
        &mut self,
        handle: u16,
        hook: impl Fn(&mut Self, HookCall) -> Result + Send + Sync + 'static,
    ) -> Result {
        let place = self.closures.get_mut(usize::from(handle / 2)).filter(|_| handle % 2 == 1);
        *place.ok_or_else(|| unbound(handle))? = Some(Arc::new(hook));
        Ok(())
    }

    #[inline]
    pub(super) fn spend(&mut self, time: Slots) {
        self.recorder.frame.modelled += time;
        self.chips.delay(time);
    }

    fn run_hook(&mut self, call: HookCall) -> Result {
        match call.routine {
            Routine::Closure(handle) => {
                let closure = self.closures.get(usize::from(handle / 2)).cloned().flatten();
                closure.ok_or_else(|| unbound(handle))?(self, call)
            }
            Routine::Code(entry) => self.call_code(entry, call),
            Routine::Forth(cfa) => self.call_forth(cfa, call),
            other => Err(Error::Argument(format!("this machine cannot run {other:?}"))),
        }
    }

    fn call_code(&mut self, entry: ChipAddr, call: HookCall) -> Result {
        let stack = match self.hook_stack {
            Some(stack) => stack,
            None => self.helios()?.allocate(self, HOOK_STACK_BYTES + 4)? + HOOK_STACK_BYTES,
        };
        self.hook_stack = Some(stack);
        let mut routine = Subroutine::new(entry, stack);
        routine.registers[0] = call.mask;
        routine.registers[8..10].copy_from_slice(&[call.this.0, call.other.0]);
        Ok(Cpu::call_on(&mut self.chips, &mut self.board, &routine, MAX_HOOK_TIME)?)
    }
}

fn unbound(handle: u16) -> Error {
    Error::Argument(format!(
        "no closure has the handle {handle}; an odd value in a *Forth field is such a handle"
    ))
}

impl Host for Machine {
    #[inline]
    fn ram(&self) -> &[u8] {
        self.chips.ram()
    }

    #[inline]
    fn ram_mut(&mut self) -> &mut [u8] {
        self.chips.ram_mut()
    }

    #[inline]
    fn write_register(&mut self, reg: Reg, value: u16) {
        self.chips.write(reg, value);
    }

    #[inline]
    fn wait_blitter(&mut self) -> bool {
        if !self.chips.blitter().signals().working {
            return self.chips.blitter().signals().zero;
        }
        self.stuck = self.stuck || !self.chips.wait_blitter(MAX_BLIT_TIME);
        let zero = self.chips.read(Reg::DMACONR) & BZERO != 0;
        if self.recorder.in_frame {
            self.serve_missed_blanks(self.chips.position().frame + 1);
            // A server may have started a blit of its own.
            self.stuck = self.stuck || !self.chips.wait_blitter(MAX_BLIT_TIME);
        }
        zero
    }

    fn call(&mut self, call: HookCall) -> std::result::Result<(), blitbob_helios::Error> {
        self.run_hook(call).map_err(|error| {
            let (owner, error) = (self.name_of(call.owner), Box::new(self.with_name(error)));
            let error = Error::Hook { owner: format!("`{owner}`"), field: call.field, error };
            blitbob_helios::Error::Host(Box::new(error))
        })
    }

    #[inline]
    fn note(&mut self, event: Event) {
        match event {
            Event::Blit { purpose, object, plane } => {
                self.spend(self.costs.blit);
                self.label_next_blit(purpose, object, plane);
            }
            Event::Processed { .. } => self.spend(self.costs.sprite),
            Event::PairExamined { .. } => self.spend(self.costs.pair),
            Event::Collision { this, other, mask, .. } => {
                self.recorder.frame.collisions.push(Collision { this, other, mask });
            }
            Event::Image { anim, index, first_tick: true } => {
                let sound = self.cues.get(&anim.address()).and_then(|cues| cues.get(&index));
                self.recorder.frame.sounds.extend(sound.cloned());
            }
            Event::ClonePointer { original, field, .. } => {
                let name = self.name_of(original.address());
                let text = format!("{field} of a clone of `{name}` still points into the original");
                self.recorder.report(DiagnosticKind::ClonePointer, text);
            }
            _ => {}
        }
    }
}
