//! The wires between the CIAs, the keyboard, the drive and the chips.

use blitbob_blitter::Slots;
use blitbob_chipset::{Chipset, NEVER, Pins};
use blitbob_snapshot::{amiga as form, stored};

use crate::cia::{CRA, Cia, DDRB, PRA, PRB};
use crate::drive::Drive;
use crate::keyboard::Keyboard;
use crate::{Address, Key};

const A: usize = 0;
const B: usize = 1;
/// Where in a line CIA-B's time of day counts, and where in a frame CIA-A's does.
const LINE_PULSE: u16 = 0x66;
const FRAME_PULSE: (u16, u16) = (5, 84);

/// The two CIAs, and what hangs on them.
#[derive(Clone, Debug, Default)]
pub struct Devices {
    cias: [Cia; 2],
    /// From when the chipset expects each to interrupt.
    promised: [Option<Slots>; 2],
    keyboard: Keyboard,
    /// The first button of each game port.
    pub(crate) fire: [bool; 2],
    drive: Drive,
    /// The video frame to whose end the CIAs have looked ahead.
    frame: u64,
}

impl Devices {
    /// Puts a disk into the drive. In `real_time` it spins up and turns as slowly as a real one.
    pub fn insert_disk(&mut self, sectors: Vec<u8>, real_time: bool) {
        self.drive.sectors = sectors;
        self.drive.real_time = real_time;
    }

    /// The sectors of the disk in the drive, which are none if it is empty.
    pub fn sectors(&mut self) -> &mut [u8] {
        &mut self.drive.sectors
    }

    /// Whether there is a disk in the drive.
    pub fn has_disk(&self) -> bool {
        !self.drive.sectors.is_empty()
    }

    /// Whether the program is talking to the drive.
    pub fn is_drive_selected(&self) -> bool {
        self.drive.is_selected()
    }

    /// Whether CIA-A and CIA-B are each on their way to an interrupt.
    pub fn are_cias_counting_down(&self) -> [bool; 2] {
        self.cias.each_ref().map(Cia::is_counting_down)
    }

    /// The flags of CIA-A and of CIA-B that interrupt.
    pub fn cia_masks(&self) -> [u8; 2] {
        self.cias.each_ref().map(Cia::mask)
    }

    /// Holds just these keys.
    pub(crate) fn hold_keys(&mut self, chips: &mut Pins, keys: &[Key]) {
        self.run_cia(chips, A);
        self.keyboard.hold(keys, chips.now());
        self.schedule_interrupt(chips, A);
    }

    /// The CIAs look no further ahead than a frame, so they do it again in each.
    #[inline]
    pub(crate) fn follow_frame(&mut self, chips: &mut Pins) {
        let frame = chips.position().frame;
        if std::mem::replace(&mut self.frame, frame) != frame {
            self.look_ahead(chips);
        }
    }

    fn look_ahead(&mut self, chips: &mut Pins) {
        for cia in [A, B] {
            self.run_cia(chips, cia);
            self.schedule_interrupt(chips, cia);
        }
    }

    /// Stored ones beside these chips, if they can go on there.
    pub(crate) fn resumed(self, chips: &Chipset) -> Option<Self> {
        let is_possible = self.cias.iter().all(|cia| cia.is_possible(chips.now()));
        is_possible.then_some(Self { frame: chips.position().frame, ..self })
    }

    fn run_cia(&mut self, chips: &Pins, cia: usize) {
        let (now, beam) = (chips.now(), chips.position());
        let pulses = match cia {
            A => beam.frame + u64::from((beam.line, beam.slot) > FRAME_PULSE),
            _ => chips.lines_passed() + u64::from(beam.slot > LINE_PULSE),
        };
        self.cias[cia].run(now, pulses);
        while let Some((byte, time)) = self.keyboard.send(if cia == A { now } else { Slots(0) }) {
            self.cias[A].receive(byte, time);
        }
    }

    /// Tells the chipset when a CIA that is level will interrupt.
    fn schedule_interrupt(&mut self, chips: &mut Pins, cia: usize) {
        let (now, beam) = (chips.now(), chips.position());
        let in_line = |lines: u64, slot: u16| chips.start_of_later_line(lines) + Slots(slot.into());
        let pulse_time = |n: u64| match cia {
            A if n == 1 && (beam.line, beam.slot) <= FRAME_PULSE => {
                in_line((FRAME_PULSE.0 - beam.line).into(), FRAME_PULSE.1)
            }
            A => NEVER,
            _ => in_line(n - u64::from(beam.slot <= LINE_PULSE), LINE_PULSE),
        };
        let from = self.cias[cia]
            .next_interrupt(pulse_time, if cia == A { self.keyboard.due() } else { NEVER });
        let promised = self.promised[cia].unwrap_or(NEVER);
        if from != promised && from.max(promised) >= now {
            self.promised[cia] = Some(from);
            chips.set_interrupt_line(cia, from);
        }
    }

    /// Reads a register of CIA-A (0) or CIA-B (1), with no time passing.
    pub(crate) fn read_cia(&mut self, chips: &mut Pins, cia: usize, register: u8) -> u8 {
        if register > DDRB {
            self.run_cia(chips, cia);
        }
        let value = self.cias[cia].read(register);
        if register == crate::cia::ICR {
            self.schedule_interrupt(chips, cia);
        } else if (cia, register) == (A, PRA) {
            return value & !self.fire_bits() & !self.drive.status(chips.now());
        }
        value
    }

    fn fire_bits(&self) -> u8 {
        u8::from(self.fire[0]) << 6 | u8::from(self.fire[1]) << 7
    }

    /// Writes a register of CIA-A (0) or CIA-B (1), with no time passing.
    pub(crate) fn write_cia(&mut self, chips: &mut Pins, cia: usize, register: u8, value: u8) {
        if register <= DDRB {
            self.cias[cia].write(register, value);
            return self.drive.control(chips, self.cias[B].pins(PRB));
        }
        self.run_cia(chips, cia);
        let was_answering = self.cias[A].drives_serial();
        self.cias[cia].write(register, value);
        if register == CRA && was_answering && !self.cias[A].drives_serial() {
            self.keyboard.acknowledge(chips.now());
        }

        self.schedule_interrupt(chips, cia);
    }

    /// The CIAs that an address selects, each with the register.
    fn selected(address: Address) -> impl Iterator<Item = (usize, u8)> {
        let selected = [A, B].into_iter().filter(move |cia| address.0 >> (12 + cia) & 1 == 0);
        selected.map(move |cia| (cia, Self::register(address)))
    }

    fn register(address: Address) -> u8 {
        (address.0 >> 8) as u8 & 15
    }

    /// A read by the 68000. CIA-A answers on the low byte, and CIA-B on the high one.
    pub(crate) fn read(&mut self, chips: &mut Pins, address: Address) -> u16 {
        let mut bytes = [0xFF; 2];
        for (cia, register) in Self::selected(address) {
            bytes[cia] = self.read_cia(chips, cia, register);
        }
        u16::from_le_bytes(bytes)
    }

    /// A write by the 68000. Says whether all that it asks for is modelled.
    pub(crate) fn write(&mut self, chips: &mut Pins, address: Address, word: u16) -> bool {
        let mut is_modelled = true;
        for (cia, register) in Self::selected(address) {
            let value = word.to_le_bytes()[cia];
            self.write_cia(chips, cia, register, value);
            is_modelled &= !Cia::lacks(register, value);
        }
        is_modelled
    }

    /// What a read here gives, if that stays the same until the 68000 writes or the frame ends.
    pub(crate) fn steady(&self, address: Address) -> Option<u16> {
        /// CIA-A's port A, which has the buttons. A selected drive's lines change with time.
        const BUTTONS: Address = Address(0xBF_E000);
        let is_steady = address == BUTTONS && !self.drive.is_selected();
        is_steady.then(|| 0xFF00 | u16::from(self.cias[A].pins(PRA) & !self.fire_bits()))
    }

    /// The 68000's RESET instruction.
    pub(crate) fn reset(&mut self, chips: &mut Pins) {
        self.cias.iter_mut().for_each(Cia::reset);
        self.drive.control(chips, 0xFF);
        self.look_ahead(chips);
    }
}

stored!(Devices as form::Devices { cias, promised, keyboard, fire, drive; ..Self::default() });
