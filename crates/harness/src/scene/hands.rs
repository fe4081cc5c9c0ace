//! Presses such as `fire@100`, and what a player holds while they and the events take their course.

use std::collections::BTreeSet;
use std::fmt;

use blitbob_system::{Button, Key, Switch};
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

/// Something that a player can hold. It prints as in a press.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Control {
    /// On the joystick in the usual port.
    Joystick(Switch),
    /// On one in the mouse's port.
    Joystick0(Switch),
    /// A button of the mouse.
    Mouse(Button),
    /// A key.
    Key(Key),
}

/// A frame, and how many video frames have ended in it. That is 0 but in a game's pass or start-up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Moment {
    pub frame: u64,
    pub into: u64,
}

/// Something that is held for some frames.
#[derive(Clone, Debug)]
pub(super) struct Press {
    control: Control,
    first: Moment,
    last: Moment,
    /// It is held in the first half of every so many frames.
    period: u64,
    is_tap: bool,
    /// The symbol from whose arrival its frames count.
    pub cue: Option<String>,
}

impl Moment {
    /// Reads `12+3`, or `12`, which is so far `into` that frame.
    fn parse(text: &str, into: u64) -> Option<Self> {
        let (frame, into) =
            text.split_once('+').map_or((text, Ok(into)), |(frame, it)| (frame, it.parse()));
        Some(Self { frame: frame.parse().ok().filter(|&it| it < MAX_FRAMES)?, into: into.ok()? })
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.into {
            0 | u64::MAX => write!(f, "{}", self.frame),
            into => write!(f, "{}+{into}", self.frame),
        }
    }
}

impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match *self {
            Self::Joystick(switch) => format!("{switch:?}"),
            Self::Joystick0(switch) => format!("joystick0.{switch:?}"),
            Self::Mouse(button) => format!("mouse.{button:?}"),
            Self::Key(key) => format!("key.{}", name_of(key)),
        };
        f.write_str(&text.to_lowercase())
    }
}

fn name_of(key: Key) -> &'static str {
    Key::all().find(|&(known, _)| known == key).map_or("", |(_, name)| name)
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
            ("key", name) => Self::Key(input::key(name)?),
            (other, _) => {
                return Err(
                    unknown("device", other, ["joystick", "joystick0", "mouse", "key"]).into()
                );
            }
        })
    }

    /// Makes an event name this one's device, and hold this if it `is_held`.
    fn add_to(self, event: &mut EventKeys, is_held: bool) {
        fn add<T>(list: &mut Option<Vec<T>>, what: Option<T>) {
            list.get_or_insert_default().extend(what);
        }
        match self {
            Self::Joystick(switch) => add(&mut event.joystick, is_held.then_some(switch)),
            Self::Joystick0(switch) => add(&mut event.joystick0, is_held.then_some(switch)),
            Self::Mouse(button) => add(&mut event.mouse, is_held.then_some(button)),
            Self::Key(key) => {
                add(&mut event.keys, is_held.then(|| At::nowhere(name_of(key).into())));
            }
        }
    }

    fn is_on_device_of(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }
}

impl Press {
    /// Reads `fire`, `fire@100`, `right@200-260`, `fire@100-900/8`, `fire@TitleLoop` or
    /// `fire@0+80-0+85`.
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
            let first = Moment::parse(first, 0).filter(|&first| first > Moment::default())?;
            let tap_end = Moment { frame: first.frame + TAP_FRAMES - 1, into: u64::MAX };
            let is_tap = last.is_none();
            let last = last.map_or(Some(tap_end), |last| Moment::parse(last, u64::MAX))?;
            let period = match period {
                Some(period) => period.parse().ok().filter(|&it| it > 1 && !is_tap)?,
                None => 1,
            };
            (first <= last).then_some(Self { control, first, last, period, is_tap, cue })
        };
        timed().ok_or_else(|| Invalid::Press(text.into()))
    }

    pub fn first(&self) -> u64 {
        self.first.frame
    }

    /// The frame before which it is let go, unless it waits for something.
    pub fn end(&self) -> Option<u64> {
        self.cue.is_none().then_some(self.last.frame + 1)
    }

    /// An event that names its device, for the check that anything reads that.
    pub fn as_event(&self) -> EventKeys {
        let mut event = EventKeys::default();
        self.control.add_to(&mut event, true);
        event
    }

    fn is_held_in(&self, frame: u64) -> bool {
        (frame - self.first.frame) % self.period < self.period.div_ceil(2)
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
    /// What a player holds in a window.
    pub live: BTreeSet<Control>,
    by_presses: BTreeSet<Control>,
}

impl Hands {
    /// Takes in presses whose frame 1 is the run's `frame`.
    pub fn add(&mut self, presses: impl IntoIterator<Item = Press>, frame: u64) {
        let later = |it: Moment| Moment { frame: (it.frame + frame).saturating_sub(1), ..it };
        let moved = |it: Press| Press { first: later(it.first), last: later(it.last), ..it };
        let known = self.coming.len();
        self.coming.extend(presses.into_iter().map(moved));
        if self.coming.len() > known {
            self.coming.sort_by_key(|press| std::cmp::Reverse(press.first));
        }
    }

    /// Notes what an event holds, and gives it with what the presses hold on the same devices.
    pub fn follow(&mut self, event: &EventKeys) -> EventKeys {
        let mut with_presses = event.clone();
        let mut hold = |device: Control, held: Option<Vec<Control>>| {
            let Some(held) = held else { return };
            self.by_events.retain(|it| !it.is_on_device_of(device));
            self.by_events.extend(held);
            let pressed = self.by_presses.iter().filter(|it| it.is_on_device_of(device));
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
            .map(|it| it.iter().filter_map(|name| Key::named(name)).map(Control::Key).collect());
        hold(Control::Key(Key(0)), keys);
        with_presses
    }

    /// Presses and lets go as is due.
    pub fn update(&mut self, machine: &mut Machine, now: Moment) -> Result {
        let video_frame = machine.chips().position().frame;
        while let Some(press) = self.coming.pop_if(|press| press.first <= now) {
            self.begun.push((press, video_frame));
        }
        self.begun.retain(|(press, since)| {
            let has_lapsed = press.is_tap && now.into.min(video_frame - since) >= TAP_VIDEO_FRAMES;
            now <= press.last && !has_lapsed
        });
        let held = self.begun.iter().filter(|(press, _)| press.is_held_in(now.frame));
        let held = held.map(|(press, _)| press.control).chain(self.live.iter().copied()).collect();
        let before = std::mem::replace(&mut self.by_presses, held);
        let changed: Vec<_> = before.symmetric_difference(&self.by_presses).copied().collect();
        if changed.is_empty() {
            return Ok(());
        }
        let mut event = EventKeys::default();
        for control in &changed {
            control.add_to(&mut event, false);
        }
        let all = self.by_events.iter().chain(&self.by_presses);
        for control in all.filter(|it| changed.iter().any(|other| other.is_on_device_of(**it))) {
            control.add_to(&mut event, true);
        }
        input::give(machine, &event)
    }
}
