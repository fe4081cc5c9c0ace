//! The player's hands: the joysticks, the mouse and the keyboard.

use blitbob_chipset::Pins;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Devices, Key};

/// Something on a joystick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "they are plain words")]
pub enum Switch {
    Up,
    Down,
    Left,
    Right,
    Fire,
    Fire2,
}

/// A button of the mouse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "they are plain words")]
pub enum Button {
    Left,
    Right,
    Middle,
}

/// The buttons of one game port that are down.
#[derive(Clone, Copy)]
struct Buttons {
    first: bool,
    second: bool,
    third: bool,
}

/// What is plugged into an [`Amiga`](crate::Amiga).
#[derive(Debug)]
pub struct Input<'a> {
    pub(crate) devices: &'a mut Devices,
    pub(crate) pins: Pins<'a>,
}

impl Input<'_> {
    /// Holds just these on the joystick in port 0, the mouse's, or in port 1.
    pub fn hold_joystick(&mut self, port: usize, held: &[Switch]) {
        let on = |switch: Switch, bits: u16| if held.contains(&switch) { bits } else { 0 };
        let across = on(Switch::Right, 0x0003) | on(Switch::Left, 0x0300);
        let counter = &mut self.pins.counters()[port];
        *counter = *counter & !0x0303 | across ^ on(Switch::Down, 0x0001) ^ on(Switch::Up, 0x0100);
        let [first, second] = [Switch::Fire, Switch::Fire2].map(|it| held.contains(&it));
        self.hold_buttons(port, Buttons { first, second, third: false });
    }

    /// Holds just these buttons of the mouse.
    pub fn hold_mouse(&mut self, held: &[Button]) {
        let [first, second, third] =
            [Button::Left, Button::Right, Button::Middle].map(|it| held.contains(&it));
        self.hold_buttons(0, Buttons { first, second, third });
    }

    /// Moves the mouse right and down.
    pub fn move_mouse(&mut self, [x, y]: [i8; 2]) {
        let counter = &mut self.pins.counters()[0];
        let [old_y, old_x] = counter.to_be_bytes();
        *counter = u16::from_be_bytes([old_y.wrapping_add_signed(y), old_x.wrapping_add_signed(x)]);
    }

    /// Holds just these keys.
    pub fn hold_keys(&mut self, keys: &[Key]) {
        self.devices.hold_keys(&mut self.pins, keys);
    }

    fn hold_buttons(&mut self, port: usize, Buttons { first, second, third }: Buttons) {
        self.devices.fire[port] = first;
        let shift = 8 + 4 * port;
        let pins = self.pins.pot_buttons();
        *pins = *pins & !(5 << shift) | (u16::from(second) << 2 | u16::from(third)) << shift;
    }
}
