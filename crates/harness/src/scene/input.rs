//! What a player does: the events that press things.

use super::hands::Press;
use super::keys::When;
use crate::{Invalid, UnknownName};
use blitbob_system::Button;
use std::collections::BTreeSet;

use super::keys::{At, EventKeys};
use blitbob_forth::Forth;
use blitbob_system::{Key, Switch};

use super::Scene;
use crate::invalid::unknown;
use crate::{Machine, Result};

pub(super) fn key(name: &str) -> std::result::Result<Key, UnknownName> {
    Key::named(name).ok_or_else(|| unknown("key", name, Key::all().map(|(_, name)| name)))
}

impl Scene {
    /// Makes a press of the top level into an event, unless it begins before any event could.
    pub(super) fn add_press(&mut self, text: At<String>) -> Result {
        let press = Press::parse(&text).or_else(|why| self.refuse(&text, why))?;
        if !text.contains('@') {
            return self.refuse(&text, Invalid::Press(text.to_string()));
        }
        if press.first() == 0 {
            self.file.press.push(text);
            return Ok(());
        }
        let span = text.span();
        let mut event = EventKeys::default();
        match press.cue {
            Some(symbol) => event.when = Some(At::spanning(span.clone(), When::Reached(symbol))),
            None => event.frame = Some(At::spanning(span.clone(), 1)),
        }
        event.press = vec![text];
        self.file.events.push(At::spanning(span, event));
        Ok(())
    }

    pub(super) fn presses(&self, event: &EventKeys) -> Result<Vec<Press>> {
        let parse = |text: &At<String>| Press::parse(text).or_else(|why| self.refuse(text, why));
        event.press.iter().map(parse).collect()
    }

    pub(super) fn check_input(&self, event: &At<EventKeys>) -> Result {
        for (text, press) in event.press.iter().zip(self.presses(event)?) {
            if press.cue.is_some() && text.span() != event.span() {
                return self.refuse(text, "an event waits for a symbol by its `when`");
            }
            self.check_input(&At::spanning(text.span(), press.as_event()))?;
        }
        for name in event.keys.iter().flatten() {
            key(name).or_else(|why| self.refuse(name, why))?;
        }
        let for_either = event.joystick.is_some()
            || event.key.is_some()
            || event.mouse.is_some()
            || event.mouse_move.is_some()
            || event.keys.is_some();
        let has_program = self.file.program.is_some() || !self.file.load.is_empty();
        if event.typed.is_some() && !self.uses_forth {
            self.refuse(event, "only Forth reads `typed`, and this scene has none")
        } else if for_either && !has_program && !self.uses_forth {
            self.refuse(event, "only Forth or 68000 code reads the joystick, the mouse and keys, and this scene has neither")
        } else if event.joystick0.is_some() && !has_program {
            self.refuse(event, "only 68000 code reads `joystick0`, and this scene has none")
        } else {
            Ok(())
        }
    }

    /// The frames of the fixed events and presses that do more than let go of what is held. It is
    /// no loss if one of the others never comes.
    pub(super) fn telling_frames(&self) -> Vec<At<u64>> {
        let fixed = self.file.events.iter().filter_map(|event| Some((event.fixed_frame()?, event)));
        let mut events: Vec<_> = fixed.collect();
        events.sort_by_key(|&(frame, _)| frame);
        let mut held: [BTreeSet<String>; 4] = Default::default();
        let mut frames = Vec::new();
        for (frame, event) in events {
            let mut presses = false;
            for (held, now) in held.iter_mut().zip(held_by(event)) {
                let Some(now) = now else { continue };
                presses |= !now.is_subset(held);
                *held = now;
            }
            if presses || changes_more_than_input(event) {
                frames.push(At::spanning(event.span(), frame));
            }
            let spelt = event.press.iter().zip(self.presses(event).unwrap_or_default());
            frames.extend(
                spelt.map(|(text, press)| At::spanning(text.span(), frame + press.first() - 1)),
            );
        }
        frames
    }
}

impl EventKeys {
    pub(super) fn does_more_than_let_go(&self) -> bool {
        let holds = held_by(self).iter().flatten().any(|held| !held.is_empty());
        holds || !self.press.is_empty() || changes_more_than_input(self)
    }

    pub(super) fn drop_input(&mut self) {
        (self.joystick, self.joystick0, self.mouse, self.keys) = (None, None, None, None);
        (self.mouse_move, self.key, self.typed) = (None, None, None);
        self.press.clear();
    }
}

/// What an event holds from now on, for each joystick, the mouse and the keyboard that it names.
fn held_by(event: &EventKeys) -> [Option<BTreeSet<String>>; 4] {
    fn names<T: std::fmt::Debug>(held: Option<&Vec<T>>) -> Option<BTreeSet<String>> {
        Some(held?.iter().map(|it| format!("{it:?}")).collect())
    }
    [
        names(event.joystick.as_ref()),
        names(event.joystick0.as_ref()),
        names(event.mouse.as_ref()),
        event.keys.as_ref().map(|keys| keys.iter().map(|key| key.to_lowercase()).collect()),
    ]
}

fn changes_more_than_input(event: &EventKeys) -> bool {
    event.sprite.is_some()
        || event.scroll.is_some()
        || event.sprite_flags.is_some()
        || event.helios.is_some()
        || event.mouse_move.is_some()
        || event.key.is_some_and(|code| code != 0)
        || event.typed.is_some()
        || event.forth.is_some()
        || !event.poke.is_empty()
        || !event.registers.is_empty()
}

pub(super) fn give(machine: &mut Machine, event: &EventKeys) -> Result {
    let mut input = machine.input();
    for (port, held) in [&event.joystick0, &event.joystick].into_iter().enumerate() {
        if let Some(held) = held {
            input.hold_joystick(port, held);
        }
    }
    if let Some(held) = &event.mouse {
        input.hold_mouse(held);
    }
    if let Some(distance) = event.mouse_move {
        input.move_mouse(distance);
    }
    if event.keys.is_some() || event.key.is_some() {
        let named = event.keys.iter().flatten().filter_map(|name| Key::named(name));
        // 0 is no key to Forth, and a code with bit 7 is a release.
        let raw = event.key.filter(|code| (1..0x80).contains(code)).map(Key);
        input.hold_keys(&named.chain(raw).collect::<Vec<_>>());
    }

    let Some(forth) = machine.handler().forth() else { return Ok(()) };
    if let Some(held) = &event.joystick {
        forth.set_joystick(machine, held.iter().fold(0, |all, &it| all | forth_bit(it)))?;
    }
    if let Some(held) = &event.mouse {
        forth.set_left_button(machine, held.contains(&Button::Left))?;
    }
    if let Some(distance) = event.mouse_move {
        machine.helios()?.move_mouse(machine, distance.map(i32::from))?;
    }
    if let Some(names) = &event.keys {
        let codes: Vec<_> =
            names.iter().filter_map(|name| Key::named(name)).map(|key| key.0).collect();
        forth.hold_keys(machine, &codes)?;
    }
    event.key.map_or(Ok(()), |code| forth.set_raw_key(machine, code.into()))?;
    Ok(event.typed.map_or(Ok(()), |character| forth.type_character(machine, character))?)
}

fn forth_bit(switch: Switch) -> u16 {
    match switch {
        Switch::Up => Forth::UP,
        Switch::Down => Forth::DOWN,
        Switch::Left => Forth::LEFT,
        Switch::Right => Forth::RIGHT,
        Switch::Fire => Forth::FIRE,
        Switch::Fire2 => 0,
    }
}
