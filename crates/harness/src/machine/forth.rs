//! The machine as Forth's host.

use blitbob_blitter::{ChipAddr, Slots};
use blitbob_forth::{Forth, ForthHost, Sources};
use blitbob_helios::HookCall;
use serde::{Deserialize, Serialize};

use super::Machine;
use crate::{DiagnosticKind, Error, Result};

/// What a frame keeps of Forth's output, in bytes.
const MOST_PRINTED: usize = 1 << 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct State {
    system: Option<ChipAddr>,
    sources: Sources,
}

impl Machine {
    /// The Forth system. The first call starts it, with seed 0.
    ///
    /// Its main program resumes after each frame, and its words serve as hooks.
    pub fn forth(&mut self) -> Result<Forth> {
        self.running_forth().map_or_else(|| self.start_forth(0), Ok)
    }

    /// Starts Forth with a seed for `RND`. Each [name](Self::set_name) is a word in it.
    pub fn start_forth(&mut self, seed: u32) -> Result<Forth> {
        if self.forth.system.is_some() {
            return Err(Error::Argument("Forth has already been started".into()));
        }
        let helios = self.helios()?;
        let forth = Forth::new(self, helios, seed)?;
        self.forth.system = Some(forth.address());
        for (address, name) in self.names.clone() {
            forth.define(self, &name, address)?;
        }
        Ok(forth)
    }

    pub(crate) fn running_forth(&self) -> Option<Forth> {
        self.forth.system.map(Forth::at)
    }

    pub(super) fn resume_forth(&mut self) -> Result {
        if let Some(forth) = self.running_forth() {
            let steps = forth.resume(self)?;
            self.spend_steps(steps);
        }
        Ok(())
    }

    pub(super) fn call_forth(&mut self, cfa: u16, call: HookCall) -> Result {
        let complaint = || {
            Error::Argument(format!(
                "{cfa} would be the CFA of a Forth word, but no Forth is running"
            ))
        };
        let steps = self.running_forth().ok_or_else(complaint)?.run_hook(self, cfa, call)?;
        self.spend_steps(steps);
        Ok(())
    }

    fn spend_steps(&mut self, steps: u32) {
        self.spend(
            Slots(self.costs.forth_step.0 * u64::from(steps)).min(crate::limits::MAX_HOOK_TIME),
        );
    }
}

impl ForthHost for Machine {
    fn sources(&self) -> &Sources {
        &self.forth.sources
    }

    fn sources_mut(&mut self) -> &mut Sources {
        &mut self.forth.sources
    }

    fn print(&mut self, text: &str) {
        let printed = &mut self.recorder.frame.printed;
        if printed.len() < MOST_PRINTED {
            *printed += text;
        }
    }

    fn warn(&mut self, message: &str) {
        self.recorder.report(DiagnosticKind::Forth, message.into());
    }
}
