//! Presses such as `fire@100`, and what a player holds while they and the events take their course.

use std::ops::RangeInclusive;

use blitbob_system::{Button, Switch};
use serde::Deserialize;
use serde::de::value::{Error as ValueError, StrDeserializer};

use super::input;
use super::keys::{At, EventKeys};
use crate::invalid::unknown;
use crate::limits::MAX_FRAMES;
use crate::{Invalid, Machine, Result};

/// How long a press lasts if no end is given: long enough for a game that looks 25 times a second.
const TAP_FRAMES: u64 = 5;
/// A tap also ends when a pass has lasted so many video frames, as one that waits for it does.
const TAP_VIDEO_FRAMES: u64 = 25;

#[derive(Clone, Debug, PartialEq, Eq)]
enum Control {
    Joystick(Switch),
    Joystick0(Switch),
    Mouse(Button),
    Key(String),
}

/// Something that is held for some frames.
#[derive(Clone, Debug)]
pub(super) struct Press {
    control: Control,
    frames: RangeInclusive<u64>,
    /// It is held in the first half of every so many frames.
    period: u64,
    is_tap: bool,
    /// The symbol from whose arrival its frames count.
    pub cue: Option<String>,
}

fn named<'a, T: Deserialize<'a>>(name: &'a str) -> std::result::Result<T, Invalid> {
    let named = T::deserialize(StrDeserializer::<ValueError>::new(name));
    named.map_err(|error| Invalid::Key(error.to_string().replace("variant", "press")))
}

impl Control {
    fn parse(text: &str) -> std::result::Result<Self, Invalid> {
        Ok(match text.split_once('.').unwrap_or(("joystick", text)) {
            ("joystick", name) => Self::Joystick(named(name)?),
            ("joystick0", name) => Self::Joystick0(named(name)?),
            ("mouse", name) => Self::Mouse(named(name)?),
            ("key", name) => input::key(name).map(|_| Self::Key(name.into()))?,
            (other, _) => {
                return Err(
                    unknown("device", other, ["joystick", "joystick0", "mouse", "key"]).into()
                );
            }
        })
    }

    /// Makes an event name this one's device, and hold this if it `is_held`.
    fn add_to(&self, event: &mut EventKeys, is_held: bool) {
        fn add<T>(list: &mut Option<Vec<T>>, what: Option<T>) {
            list.get_or_insert_default().extend(what);
        }
        match self {
            &Self::Joystick(switch) => add(&mut event.joystick, is_held.then_some(switch)),
            &Self::Joystick0(switch) => add(&mut event.joystick0, is_held.then_some(switch)),
            &Self::Mouse(button) => add(&mut event.mouse, is_held.then_some(button)),
            Self::Key(name) => add(&mut event.keys, is_held.then(|| At::nowhere(name.clone()))),
        }
    }

    fn is_on_device_of(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }
}

impl Press {
    /// Reads `fire`, `fire@100`, `right@200-260`, `fire@100-900/8` or `fire@TitleLoop`.
    pub fn parse(text: &str) -> std::result::Result<Self, Invalid> {
        let (what, when) = text.rsplit_once('@').unwrap_or((text, "1"));
        let is_symbol = when.starts_with(|it: char| it.is_alphabetic() || it == '_');
        let (cue, when) = if is_symbol { (Some(when.into()), "1") } else { (None, when) };
        let control = Control::parse(what)?;
        let timed = || {
            let (range, period) =
                when.split_once('/').map_or((when, None), |(range, it)| (range, Some(it)));
            let (first, last) =
                range.split_once('-').map_or((range, None), |(first, it)| (first, Some(it)));
            let first = first.parse().ok().filter(|first| (1..=MAX_FRAMES).contains(first))?;
            let end = last.map_or(Ok(first + TAP_FRAMES - 1), str::parse).ok()?;
            let period = match period {
                Some(period) => period.parse().ok().filter(|&it| it > 1 && last.is_some())?,
                None => 1,
            };
            let press = Self { control, frames: first..=end, period, is_tap: last.is_none(), cue };
            (first..MAX_FRAMES).contains(&end).then_some(press)
        };
        timed().ok_or_else(|| Invalid::Press(text.into()))
    }

    pub fn first(&self) -> u64 {
        *self.frames.start()
    }

    /// The frame before which it is let go, unless it waits for something.
    pub fn end(&self) -> Option<u64> {
        self.cue.is_none().then_some(self.frames.end() + 1)
    }

    /// An event that names its device, for the check that anything reads that.
    pub fn as_event(&self) -> EventKeys {
        let mut event = EventKeys::default();
        self.control.add_to(&mut event, true);
        event
    }

    fn is_held_in(&self, frame: u64) -> bool {
        self.frames.contains(&frame)
            && (frame - self.first()) % self.period < self.period.div_ceil(2)
    }
}

/// What the player holds: what the latest events have said, and the presses on top of that.
#[derive(Clone, Debug, Default)]
pub(super) struct Hands {
    by_events: Vec<Control>,
    /// Those that have yet to begin, the next one last.
    coming: Vec<Press>,
    /// Each with the video frame in which it began.
    begun: Vec<(Press, u64)>,
    by_presses: Vec<Control>,
}

impl Hands {
    /// Takes in presses whose frame 1 is the run's `frame`.
    pub fn add(&mut self, presses: impl IntoIterator<Item = Press>, frame: u64) {
        let moved = |it: Press| Press {
            frames: it.first() + frame - 1..=it.frames.end() + frame - 1,
            ..it
        };
        let known = self.coming.len();
        self.coming.extend(presses.into_iter().map(moved));
        if self.coming.len() > known {
            self.coming.sort_by_key(|press| std::cmp::Reverse(press.first()));
        }
    }

    /// Notes what an event holds, and gives it with what the presses hold on the same devices.
    pub fn follow(&mut self, event: &EventKeys) -> EventKeys {
        let mut with_presses = event.clone();
        let mut hold = |device: Control, held: Option<Vec<Control>>| {
            let Some(held) = held else { return };
            self.by_events.retain(|it| !it.is_on_device_of(&device));
            self.by_events.extend(held);
            let pressed = self.by_presses.iter().filter(|it| it.is_on_device_of(&device));
            pressed.for_each(|control| control.add_to(&mut with_presses, true));
        };
        let switches = |held: &Option<Vec<Switch>>, port: fn(Switch) -> Control| {
            held.as_ref().map(|it| it.iter().copied().map(port).collect())
        };
        hold(Control::Joystick(Switch::Fire), switches(&event.joystick, Control::Joystick));
        hold(Control::Joystick0(Switch::Fire), switches(&event.joystick0, Control::Joystick0));
        let buttons =
            event.mouse.as_ref().map(|it| it.iter().copied().map(Control::Mouse).collect());
        hold(Control::Mouse(Button::Left), buttons);
        let keys = event
            .keys
            .as_ref()
            .map(|it| it.iter().map(|key| Control::Key(key.to_string())).collect());
        hold(Control::Key(String::new()), keys);
        with_presses
    }

    /// Presses and lets go as is due in a frame.
    pub fn update(&mut self, machine: &mut Machine, frame: u64) -> Result {
        let video_frame = machine.chips().position().frame;
        let is_stalled = machine.video_frames_in_pass() >= TAP_VIDEO_FRAMES;
        while let Some(press) = self.coming.pop_if(|press| press.first() <= frame) {
            self.begun.push((press, video_frame));
        }
        self.begun.retain(|(press, since)| {
            let has_lapsed = press.is_tap && is_stalled && video_frame - since >= TAP_VIDEO_FRAMES;
            frame <= *press.frames.end() && !has_lapsed
        });
        let held = self.begun.iter().filter(|(press, _)| press.is_held_in(frame));
        let held: Vec<_> = held.map(|(press, _)| press.control.clone()).collect();
        let before = std::mem::replace(&mut self.by_presses, held);
        if before == self.by_presses {
            return Ok(());
        }
        let mut event = EventKeys::default();
        for changed in before.iter().chain(&self.by_presses) {
            changed.add_to(&mut event, false);
        }
        let is_changed = |it: &&Control| {
            before.iter().chain(&self.by_presses).any(|other| other.is_on_device_of(it))
        };
        for control in self.by_events.iter().filter(is_changed).chain(&self.by_presses) {
            control.add_to(&mut event, true);
        }
        input::give(machine, &event)
    }
}
