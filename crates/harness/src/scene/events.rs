//! Applying a scene's events.

use blitbob_blitter::Reg;
use blitbob_forth::Forth;
use blitbob_helios::Helios;

use super::Scene;
use super::format::{At, EventKeys, RegisterValue, Switch, in_order};
use super::sprites::Cast;
use crate::error::unknown;
use crate::limits::MAX_BLIT_TIME;
use crate::{Error, Machine, Result};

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
        if (event.joystick.is_some() || event.key.is_some() || event.typed.is_some())
            && !self.uses_forth()
        {
            return self.refuse(
                event,
                "only Forth reads `joystick`, `key` and `typed`, and this scene has none",
            );
        }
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
        give_input(machine, event)?;

        let (writes, chips) = (self.register_writes(machine, event)?, machine.chips_mut());
        if !writes.is_empty() && event.wait != Some(false) && !chips.wait_blitter(MAX_BLIT_TIME) {
            return Err(Error::BlitterStuck);
        }
        for (reg, value) in writes {
            chips.write(reg, value);
        }
        match &event.forth {
            Some(code) => {
                let name = format!("the event of frame {}", *event.frame);
                self.blame(code, machine.forth()?.evaluate(machine, &name, code)).map(drop)
            }
            None => Ok(()),
        }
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
                RegisterValue::Address(ref text) => self.blame(value, address(machine, text))?,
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

fn give_input(machine: &mut Machine, event: &EventKeys) -> Result {
    let Some(forth) = machine.running_forth() else { return Ok(()) };
    if let Some(held) = &event.joystick {
        let bit = |switch: &Switch| match switch {
            Switch::Up => Forth::UP,
            Switch::Down => Forth::DOWN,
            Switch::Left => Forth::LEFT,
            Switch::Right => Forth::RIGHT,
            Switch::Fire => Forth::FIRE,
        };
        forth.set_joystick(machine, held.iter().map(bit).fold(0, |all, bit| all | bit))?;
    }
    event.key.map_or(Ok(()), |code| forth.set_raw_key(machine, code.into()))?;
    Ok(event.typed.map_or(Ok(()), |character| forth.type_character(machine, character))?)
}

/// The value of "name" or "name + 42".
fn address(machine: &Machine, text: &str) -> Result<i64> {
    let (name, offset) = text.rsplit_once('+').unwrap_or((text, "0"));
    let offset: u32 = offset.trim().parse().map_err(|_| {
        Error::Argument(format!("`{}` is not a decimal number of bytes", offset.trim()))
    })?;
    Ok(i64::from(machine.buffer(Some(name.trim()))?.planes[0].0) + i64::from(offset))
}
