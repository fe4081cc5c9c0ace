//! Applying a scene's events.

use super::keys::{At, EventKeys, Number, RegisterValue, in_order};
use crate::machine::{addresses, program};
use blitbob_blitter::Reg;
use blitbob_helios::Helios;

use super::sprites::Cast;
use super::{Scene, input};
use crate::invalid::unknown;
use crate::limits::MAX_BLIT_TIME;
use crate::{Address, Error, Machine, Result};

impl Scene {
    /// Finds the mistakes that show without running, so that a long run does not end in one.
    pub(super) fn check_event(
        &self,
        machine: &Machine,
        cast: &Cast,
        event: &At<EventKeys>,
    ) -> Result {
        if let Some(name) = &event.sprite {
            let actor = self.actor(cast, name)?;
            event.fields.keys().try_for_each(|name| self.field(actor, name).map(drop))?;
        } else if !event.fields.is_empty() || event.velocity.is_some() || event.install.is_some() {
            return self.refuse(event, "`fields`, `velocity` and `install` need a `sprite`");
        }
        if event.scroll.is_some() || event.sprite_flags.is_some() || event.helios.is_some() {
            self.slice(machine, event.slice.as_ref(), event)?;
        }
        self.check_input(event)?;
        if event.frame.is_none() && event.when.is_none() {
            return self.refuse(event, "missing key `frame`, or `when` for an event that waits");
        }
        if program::has_symbols_to_come(machine) {
            return Ok(());
        }
        self.pokes(machine, event)?;
        self.register_writes(machine, event).map(drop)
    }

    pub(super) fn apply(
        &self,
        machine: &mut Machine,
        cast: &Cast,
        event: &At<EventKeys>,
    ) -> Result {
        if let Some(name) = &event.sprite {
            let actor = self.actor(cast, name)?;
            if let Some(velocity) = event.velocity {
                actor.set_velocity(machine, velocity);
            }
            self.set_fields(machine, actor, &event.fields, |_| true)?;
            event.install.map_or(Ok(()), |install| actor.set_installed(machine, install))?;
        }
        if let Some([x, y]) = event.scroll {
            self.slice(machine, event.slice.as_ref(), event)?.scroll_to(
                machine,
                x.into(),
                y.into(),
            )?;
        }
        if let Some(flags) = event.sprite_flags {
            machine.helios()?.set(machine, Helios::SPRITEFLAGS, flags);
        }
        if let Some(on) = event.helios {
            machine.helios()?.set_on(machine, on);
        }
        input::give(machine, event)?;
        for (address, bytes) in self.pokes(machine, event)? {
            addresses::store(machine, address, &bytes)?;
        }

        let writes = self.register_writes(machine, event)?;
        let mut chips = machine.chips_mut();
        if !writes.is_empty() && event.wait != Some(false) && !chips.wait_blitter(MAX_BLIT_TIME) {
            return Err(Error::BlitterStuck);
        }
        for (reg, value) in writes {
            chips.write(reg, value);
        }
        match &event.forth {
            Some(code) => {
                let name = format!("the event of frame {}", machine.frame().number + 1);
                self.blame(code, machine.forth()?.evaluate(machine, &name, code)).map(drop)
            }
            None => Ok(()),
        }
    }

    fn pokes(&self, machine: &Machine, event: &EventKeys) -> Result<Vec<(Address, Vec<u8>)>> {
        let poke = |(place, number): (&At<String>, &At<Number>)| {
            let (bytes, value) = number.parts().or_else(|why| self.refuse(number, why))?;
            Ok((
                self.blame(place, addresses::address(machine, place))?,
                value.to_be_bytes()[8 - bytes..].to_vec(),
            ))
        };
        in_order(&event.poke).into_iter().map(poke).collect()
    }

    fn register_writes(&self, machine: &Machine, event: &EventKeys) -> Result<Vec<(Reg, u16)>> {
        let mut writes = Vec::new();
        for (name, value) in in_order(&event.registers) {
            let pointer =
                Reg::from_name(&format!("{}H", **name)).filter(|&high| high != Reg::BLTSIZH);
            let Some(reg) = pointer.or_else(|| Reg::from_name(name)) else {
                let names: Vec<_> = Reg::all().map(|reg| reg.to_string()).collect();
                let known =
                    names.iter().flat_map(|name| [name.strip_suffix('H').unwrap_or(name), name]);
                return self.refuse(
                    name,
                    unknown("register", name, known.filter(|&name| name != "BLTSIZ")),
                );
            };
            let number = match **value {
                RegisterValue::Number(number) => number,
                RegisterValue::Address(ref text) => {
                    self.blame(value, addresses::address(machine, text))?.0.into()
                }
                RegisterValue::Size([words @ 1..=64, rows @ 1..=1024]) if reg == Reg::BLTSIZE => {
                    ((rows % 1024) << 6 | (words % 64)).into()
                }
                RegisterValue::Size(_) => {
                    return self
                        .refuse(value, "only BLTSIZE takes [words, rows], up to [64, 1024]");
                }
            };
            let bits = if pointer.is_some() { 32 } else { 16 };
            if !(-(1 << (bits - 1))..1 << bits).contains(&number) {
                return self
                    .refuse(value, format!("{number} does not fit the {bits} bits of {}", **name));
            }
            if pointer.is_some() {
                writes.extend([(reg, (number >> 16) as u16), (Reg(reg.0 + 2), number as u16)]);
            } else {
                writes.push((reg, number as u16));
            }
        }
        Ok(writes)
    }
}
