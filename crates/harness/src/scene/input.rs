//! What a player does: the events that press things, and `exec`'s short way to write them.

use crate::{Invalid, UnknownName};
use blitbob_system::Button;
use std::collections::BTreeSet;

use super::keys::{At, EventKeys};
use blitbob_forth::Forth;
use blitbob_system::{Key, Switch};
use serde::Deserialize;
use serde::de::value::{Error as ValueError, StrDeserializer};

use super::Scene;
use crate::invalid::unknown;
use crate::limits::MAX_FRAMES;
use crate::{Machine, Result};

/// How long a press lasts if no end is given: long enough for a game that looks 25 times a second.
const TAP_FRAMES: u64 = 5;

fn key(name: &str) -> std::result::Result<Key, UnknownName> {
    Key::named(name).ok_or_else(|| unknown("key", name, Key::all().map(|(_, name)| name)))
}

impl Scene {
    pub(super) fn check_input(&self, event: &At<EventKeys>) -> Result {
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

    /// The events that do more than let go of what is held, in the order of their frames. It is no
    /// loss if one of the others never comes.
    pub(super) fn telling_events(&self) -> Vec<&At<EventKeys>> {
        let mut events: Vec<_> = self.file.events.iter().collect();
        events.sort_by_key(|event| *event.frame);
        let mut held: [BTreeSet<String>; 4] = Default::default();
        events.retain(|event| {
            let mut presses = false;
            for (held, now) in held.iter_mut().zip(held_by(event)) {
                let Some(now) = now else { continue };
                presses |= !now.is_subset(held);
                *held = now;
            }
            presses || changes_more_than_input(event)
        });
        events
    }
}

impl EventKeys {
    pub(super) fn drop_input(&mut self) {
        (self.joystick, self.joystick0, self.mouse, self.keys) = (None, None, None, None);
        (self.mouse_move, self.key, self.typed) = (None, None, None);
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

/// The events that make presses such as `fire@100`, `mouse.left@5` and `key.space@200-260`.
pub(super) fn events_for(presses: &[String]) -> std::result::Result<Vec<EventKeys>, Invalid> {
    let parsed = presses.iter().map(|press| {
        let frames = || {
            let (what, when) = press.rsplit_once('@')?;
            let (first, last) =
                when.split_once('-').map_or((when, None), |(first, last)| (first, Some(last)));
            let first = first.parse().ok().filter(|first| (1..=MAX_FRAMES).contains(first))?;
            let last = last.map_or(Ok(first + TAP_FRAMES - 1), str::parse).ok()?;
            (first..MAX_FRAMES).contains(&last).then_some((what, first..last + 1))
        };
        frames().ok_or_else(|| Invalid::Press(press.clone()))
    });
    let parsed = parsed.collect::<std::result::Result<Vec<_>, _>>()?;
    let changes: BTreeSet<u64> =
        parsed.iter().flat_map(|(_, frames)| [frames.start, frames.end]).collect();
    let event = |frame: u64| {
        let mut event = EventKeys { frame: At::nowhere(frame), ..EventKeys::default() };
        for (what, frames) in &parsed {
            let (device, name) = what.split_once('.').unwrap_or(("joystick", what));
            let held = frames.contains(&frame);
            match device {
                "joystick" => hold(&mut event.joystick, named(name)?, held),
                "joystick0" => hold(&mut event.joystick0, named(name)?, held),
                "mouse" => hold(&mut event.mouse, named(name)?, held),
                "key" => hold(&mut event.keys, key(name).map(|_| At::nowhere(name.into()))?, held),
                other => {
                    return Err(unknown(
                        "device",
                        other,
                        ["joystick", "joystick0", "mouse", "key"],
                    )
                    .into());
                }
            }
        }
        Ok(event)
    };
    changes.into_iter().map(event).collect()
}

fn hold<T>(list: &mut Option<Vec<T>>, what: T, held: bool) {
    list.get_or_insert_default().extend(held.then_some(what));
}

fn named<'a, T: Deserialize<'a>>(name: &'a str) -> std::result::Result<T, Invalid> {
    let named = T::deserialize(StrDeserializer::<ValueError>::new(name));
    named.map_err(|error| Invalid::Key(error.to_string().replace("variant", "press")))
}
