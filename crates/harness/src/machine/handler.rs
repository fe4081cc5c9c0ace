//! What the machine keeps for the sprite handler and Forth, beside their structures in chip RAM.

use super::emulated::Emulated;
use crate::Invalid;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use blitbob_art::Sound;
use blitbob_blitter::{ChipAddr, Slots};
use blitbob_chipset::Scheduler;
use blitbob_files::Folder;
use blitbob_forth::{Forth, Sources};
use blitbob_helios::{Helios, HookCall};
use blitbob_snapshot::{Stored, machine as form, stored};

use super::Machine;
use crate::{Error, Result};

pub(super) type Hook = Arc<dyn Fn(&mut Machine, HookCall) -> Result + Send + Sync>;
pub(super) type Server = Arc<dyn Fn(&mut Machine) + Send + Sync>;

/// The CPU time of work that is done natively. The defaults are fitted to the 68000 handler.
///
/// All but `contended` delay the next register access, and so overlap a blit that is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Costs {
    /// For each sprite or animation in each pass, as work in chip RAM: it waits for the blitter, and
    /// the display slows it down. 2920 by default.
    pub contended: Slots,
    /// For each of those too, as work off the chip bus. 0 by default.
    pub sprite: Slots,
    /// For working out each blit, apart from its register writes. 60 by default.
    pub blit: Slots,
    /// For each pair whose masks are compared. 3150 by default.
    pub pair: Slots,
    /// For each step of Forth. 0 by default, so that logic never moves a picture.
    pub forth_step: Slots,
}

stored!(Costs as form::Costs { sprite, blit, pair, forth_step; ..Self::default() });

impl Default for Costs {
    fn default() -> Self {
        Self {
            contended: Slots(2920),
            sprite: Slots(0),
            blit: Slots(60),
            pair: Slots(3150),
            forth_step: Slots(0),
        }
    }
}

impl Costs {
    /// The most that any one of them may be.
    pub const MAX: Slots = Slots(10_000);

    fn is_possible(self) -> bool {
        [self.contended, self.sprite, self.blit, self.pair, self.forth_step]
            .iter()
            .all(|&cost| cost <= Self::MAX)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Handler {
    pub(super) helios: Option<Helios>,
    pub(super) forth: Option<Forth>,
    pub(super) sources: Sources,
    /// What every volume in Forth's paths stands for.
    pub volumes: Option<Folder>,
    pub(super) costs: Costs,
    pub(super) hook_stack: Option<ChipAddr>,
    pub(super) names: BTreeMap<ChipAddr, String>,
    /// The sounds of each animation, by image.
    pub(super) cues: BTreeMap<ChipAddr, BTreeMap<u16, Sound>>,
    closures: Vec<Option<Hook>>,
    pub(super) servers: Scheduler<Server>,
    /// The first vertical blank that has not been served.
    pub(super) next_blank: u64,
    /// Set by a wait that had to give up, which cannot fail on the spot.
    pub(super) is_stuck: bool,
    pub(super) is_serving: bool,
    pub(super) emulated: Option<Emulated>,
    /// The 68000 has been started for the handler alone.
    pub(super) idles: bool,
}

/// A snapshot goes to other computers, and says nothing of this one.
fn without_host_folders(path: &Path) -> String {
    let name = path.file_name().filter(|_| path.has_root()).map_or(path, Path::new);
    name.display().to_string()
}

fn unbound(handle: u16) -> Error {
    Error::from(Invalid::UnboundHook(handle))
}

impl Handler {
    pub(super) fn store(&self) -> form::Handler {
        let mut sources = self.sources.clone();
        sources.rename(|name| without_host_folders(name.as_ref()));
        let cues = self.cues.iter().flat_map(|(anim, sounds)| {
            sounds.iter().map(|(&image, sound)| form::Cue {
                anim: anim.0,
                image,
                file: without_host_folders(&sound.path),
                volume: sound.volume,
            })
        });
        form::Handler {
            helios: self.helios.map(Helios::address).store(),
            forth: form::Forth {
                system: self.forth.map(Forth::address).store(),
                sources: sources.store(),
            },
            costs: self.costs.store(),
            contended_cost: self.costs.contended.0,
            hook_stack: self.hook_stack.store(),
            closures: self.closures.len() as u16,
            names: self.names.store(),
            cues: cues.collect(),
            code: self.emulated.as_ref().map(|it| it.code.address().0),
            idles: self.idles,
        }
    }

    pub(super) fn restore(form: form::Handler) -> Option<Self> {
        let mut handler = Self {
            helios: form.helios.map(ChipAddr).map(Helios::at),
            forth: form.forth.system.map(ChipAddr).map(Forth::at),
            sources: Stored::restore(form.forth.sources),
            hook_stack: Stored::restore(form.hook_stack),
            names: Stored::restore(form.names),
            closures: vec![None; form.closures.into()],
            idles: form.idles,
            ..Self::default()
        };
        for cue in form.cues {
            handler
                .cues
                .entry(ChipAddr(cue.anim))
                .or_default()
                .insert(cue.image, Sound::new(cue.file, cue.volume));
        }
        handler
            .set_costs(Costs {
                contended: Slots(form.contended_cost),
                ..Stored::restore(form.costs)
            })
            .ok()
            .map(|()| handler)
    }

    /// Takes the paths of the sounds from a machine that was set up alike.
    pub fn take_sounds_from(&mut self, fresh: &Self) {
        for (anim, cues) in &mut self.cues {
            fresh.cues.get(anim).into_iter().for_each(|fresh| cues.clone_from(fresh));
        }
    }

    /// Whether any animation starts a sound.
    pub fn has_sounds(&self) -> bool {
        self.cues.values().any(|cues| !cues.is_empty())
    }

    /// The Forth system, if it has been started.
    pub fn forth(&self) -> Option<Forth> {
        self.forth
    }

    pub fn set_costs(&mut self, costs: Costs) -> Result {
        if !costs.is_possible() {
            return Err(Invalid::Cost.into());
        }
        self.costs = costs;
        Ok(())
    }

    pub(super) fn add_hook(&mut self, hook: Hook) -> Result<u16> {
        let handle = u16::try_from(2 * self.closures.len() + 1)
            .map_err(|_| Error::from(Invalid::TooManyHooks))?;
        self.closures.push(Some(hook));
        Ok(handle)
    }

    pub(super) fn bind_hook(&mut self, handle: u16, hook: Hook) -> Result {
        let place = self.closures.get_mut(usize::from(handle / 2)).filter(|_| handle % 2 == 1);
        *place.ok_or_else(|| unbound(handle))? = Some(hook);
        Ok(())
    }

    pub(super) fn hook(&self, handle: u16) -> Result<Hook> {
        self.closures.get(usize::from(handle / 2)).cloned().flatten().ok_or_else(|| unbound(handle))
    }

    /// Whether native code has anything to do at a vertical blank.
    pub(super) fn wants_blanks(&self) -> bool {
        self.helios.is_some() || self.servers.get(0).is_some()
    }

    /// An error, as that of a hook.
    pub(super) fn in_hook(&self, owner: ChipAddr, field: &'static str, error: Error) -> Error {
        Error::Hook {
            owner: format!("`{}`", self.name_of(owner)),
            field,
            error: Box::new(self.with_name(error)),
        }
    }

    /// A name for messages alone.
    pub fn label(&mut self, address: ChipAddr, name: String) {
        self.names.insert(address, name);
    }

    /// The address of what has this name.
    pub fn named(&self, name: &str) -> Option<ChipAddr> {
        self.names.iter().find(|(_, known)| *known == name).map(|(&address, _)| address)
    }

    pub fn name_of(&self, address: ChipAddr) -> String {
        self.names.get(&address).cloned().unwrap_or_else(|| address.to_string())
    }

    /// Adds the name of the sprite that an error of the handler is about.
    pub fn with_name(&self, error: Error) -> Error {
        match error {
            Error::Handler { name: None, error } => {
                let name = error.address().and_then(|address| self.names.get(&address)).cloned();
                Error::Handler { name, error }
            }
            other => other,
        }
    }
}
