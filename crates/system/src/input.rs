//! The mouse and the joysticks.

use blitbob_chipset::Chipset;
use blitbob_chipset::wiring::Wiring;

use crate::Motherboard;

/// Something on a joystick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are plain words")]
pub enum Switch {
    Up,
    Down,
    Left,
    Right,
    Fire,
    SecondFire,
}

/// A button of the mouse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are plain words")]
pub enum Button {
    Left,
    Right,
    Middle,
}

impl Motherboard {
    /// Holds just these on the joystick in port 0, the mouse's, or in port 1.
    pub fn hold_joystick(&mut self, chips: &mut Chipset, port: usize, held: &[Switch]) {
        let on = |switch: Switch, bits: u16| if held.contains(&switch) { bits } else { 0 };
        let across = on(Switch::Right, 0x0003) | on(Switch::Left, 0x0300);
        let mut wiring = Wiring(chips);
        let counter = &mut wiring.counters()[port];
        *counter = *counter & !0x0303 | across ^ on(Switch::Down, 0x0001) ^ on(Switch::Up, 0x0100);
        self.hold_buttons(
            chips,
            port,
            [Switch::Fire, Switch::SecondFire].map(|it| held.contains(&it)),
            false,
        );
    }

    /// Holds just these buttons of the mouse.
    pub fn hold_mouse(&mut self, chips: &mut Chipset, held: &[Button]) {
        let both = [Button::Left, Button::Right].map(|it| held.contains(&it));
        self.hold_buttons(chips, 0, both, held.contains(&Button::Middle));
    }

    /// Moves the mouse right and down.
    pub fn move_mouse(chips: &mut Chipset, [x, y]: [i8; 2]) {
        let mut wiring = Wiring(chips);
        let [old_y, old_x] = wiring.counters()[0].to_be_bytes();
        wiring.counters()[0] =
            u16::from_be_bytes([old_y.wrapping_add_signed(y), old_x.wrapping_add_signed(x)]);
    }

    fn hold_buttons(
        &mut self,
        chips: &mut Chipset,
        port: usize,
        [first, second]: [bool; 2],
        third: bool,
    ) {
        self.fire[port] = first;
        let (mut wiring, shift) = (Wiring(chips), 8 + 4 * port);
        let pins = wiring.pot_buttons();
        *pins = *pins & !(5 << shift) | (u16::from(second) << 2 | u16::from(third)) << shift;
    }
}
