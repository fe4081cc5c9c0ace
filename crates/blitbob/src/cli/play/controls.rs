//! From the host's keyboard, mouse and game pad to the Amiga's, and to the window's own orders.

use std::sync::mpsc::{Receiver, Sender, channel};

use blitbob::harness::{self, Button, Control, Player, Switch};
use minifb::{InputCallback, Key, MouseButton};

use super::screen::Screen;

/// What a key tells the window itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Pause,
    Forward,
    Back,
    Mark,
    Quit,
}

/// The host's keys whose names are not the Amiga's.
const RENAMED: [(Key, &str); 28] = [
    (Key::Apostrophe, "'"),
    (Key::Backquote, "`"),
    (Key::Backslash, "\\"),
    (Key::Comma, ","),
    (Key::Equal, "="),
    (Key::LeftBracket, "["),
    (Key::Minus, "-"),
    (Key::Period, "."),
    (Key::RightBracket, "]"),
    (Key::Semicolon, ";"),
    (Key::Slash, "/"),
    (Key::Enter, "return"),
    (Key::Insert, "help"),
    (Key::CapsLock, "caps_lock"),
    (Key::LeftShift, "left_shift"),
    (Key::RightShift, "right_shift"),
    (Key::LeftCtrl, "ctrl"),
    (Key::RightCtrl, "ctrl"),
    (Key::LeftAlt, "left_alt"),
    (Key::RightAlt, "right_alt"),
    (Key::LeftSuper, "left_amiga"),
    (Key::RightSuper, "right_amiga"),
    (Key::NumPadDot, "keypad_point"),
    (Key::NumPadMinus, "keypad_minus"),
    (Key::NumPadPlus, "keypad_plus"),
    (Key::NumPadSlash, "keypad_slash"),
    (Key::NumPadAsterisk, "keypad_star"),
    (Key::NumPadEnter, "enter"),
];

fn amiga_key(key: Key) -> Option<harness::Key> {
    let plain = format!("{key:?}").replace("Key", "").replace("NumPad", "keypad");
    harness::Key::named(RENAMED.iter().find(|it| it.0 == key).map_or(&plain, |it| it.1))
}

fn switch(key: Key) -> Option<Switch> {
    Some(match key {
        Key::Up => Switch::Up,
        Key::Down => Switch::Down,
        Key::Left => Switch::Left,
        Key::Right => Switch::Right,
        Key::LeftCtrl | Key::RightCtrl => Switch::Fire,
        Key::RightAlt => Switch::Fire2,
        _ => return None,
    })
}

fn order(key: Key) -> Option<Order> {
    Some(match key {
        Key::F12 | Key::Pause => Order::Pause,
        Key::PageDown => Order::Forward,
        Key::PageUp => Order::Back,
        Key::F11 => Order::Mark,
        Key::End => Order::Quit,
        _ => return None,
    })
}

/// Passes on each press, also one that is over before the window is next looked at.
struct Presses(Sender<Key>);

impl InputCallback for Presses {
    fn add_char(&mut self, _: u32) {}

    fn set_key_state(&mut self, key: Key, is_down: bool) {
        if is_down {
            let _ = self.0.send(key);
        }
    }
}

pub struct Controls {
    pub player: Player,
    /// Forward or back, while that key is held.
    pub winding: Option<Order>,
    pub arrows_are_keys: bool,
    presses: Receiver<Key>,
    /// Each new state of the game pad, and the latest.
    pad: (Receiver<Vec<Switch>>, Vec<Switch>),
    pointer: Option<[i32; 2]>,
}

impl Controls {
    pub fn new(screen: &mut Screen, pad: Receiver<Vec<Switch>>) -> Self {
        let (sender, presses) = channel();
        screen.window.set_input_callback(Box::new(Presses(sender)));
        Self {
            player: Player::default(),
            winding: None,
            arrows_are_keys: false,
            presses,
            pad: (pad, Vec::new()),
            pointer: None,
        }
    }

    fn control(&self, key: Key) -> Option<Control> {
        let on_joystick = switch(key).filter(|_| !self.arrows_are_keys).map(Control::Joystick);
        on_joystick.or(amiga_key(key).map(Control::Key))
    }

    /// Brings the player up to date, and gives the orders since the last call.
    pub fn read(&mut self, screen: &Screen) -> Vec<Order> {
        let pressed: Vec<_> = self.presses.try_iter().collect();
        self.arrows_are_keys ^= pressed.contains(&Key::Home);
        let tapped: Vec<_> = pressed.iter().filter_map(|&key| self.control(key)).collect();
        self.player.tapped.extend(tapped);
        for state in self.pad.0.try_iter() {
            self.player.tapped.extend(state.iter().copied().map(Control::Joystick));
            self.pad.1 = state;
        }

        let down = screen.window.get_keys();
        let buttons = [
            (MouseButton::Left, Button::Left),
            (MouseButton::Right, Button::Right),
            (MouseButton::Middle, Button::Middle),
        ];
        let buttons = buttons
            .into_iter()
            .filter(|it| screen.window.get_mouse_down(it.0))
            .map(|it| Control::Mouse(it.1));
        let switches = self.pad.1.iter().copied().map(Control::Joystick);
        self.player.held = down
            .iter()
            .filter_map(|&key| self.control(key))
            .chain(buttons)
            .chain(switches)
            .collect();
        self.winding = down
            .into_iter()
            .filter_map(order)
            .find(|it| matches!(it, Order::Forward | Order::Back));

        let pointer = screen.pointer();
        if let Some((old, new)) = std::mem::replace(&mut self.pointer, pointer).zip(pointer) {
            self.player.motion =
                [0, 1].map(|axis| self.player.motion[axis] + new[axis] - old[axis]);
        }
        pressed.into_iter().filter_map(order).collect()
    }
}
