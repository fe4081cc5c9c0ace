//! The address map, and the wires between the CIAs, the devices and the chipset.

use blitbob_blitter::{ChipAddr, Slots};
use blitbob_chipset::wiring::{self, BUS_CYCLE, Board, NEVER, Wiring};
use blitbob_chipset::{Chipset, Lacking};
use serde::{Deserialize, Serialize};

use crate::cia::{CRA, Cia, DDRB, PRA, PRB};
use crate::drive::Drive;
use crate::keyboard::Keyboard;
use crate::{Bank, Banks, Key};

const A: usize = 0;
const B: usize = 1;
const CIA_SPACE: std::ops::Range<u32> = 0xA0_0000..0xC0_0000;
/// Programs look here for an emulator's debugger, and expect to find none.
const DEBUGGER: u32 = 0xF0_FF60;
/// Where in a line CIA-B's time of day counts, and where in a frame CIA-A's does.
const LINE_PULSE: u16 = 0x66;
const FRAME_PULSE: (u16, u16) = (5, 84);

/// The Amiga without its chipset and its 68000.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Motherboard {
    /// Its memory.
    pub banks: Banks,
    cias: [Cia; 2],
    /// From when the chipset expects each to interrupt.
    promised: [Option<Slots>; 2],
    keyboard: Keyboard,
    /// The first button of each game port.
    pub(crate) fire: [bool; 2],
    drive: Drive,
    /// The 68000 is running, and holds fast RAM.
    #[serde(skip)]
    has_lent_fast: bool,
}

impl Motherboard {
    /// Puts a disk into the drive. In `real_time` it spins up and turns as slowly as a real one.
    pub fn insert_disk(&mut self, sectors: Vec<u8>, real_time: bool) {
        self.drive.sectors = sectors;
        self.drive.real_time = real_time;
    }

    /// The sectors of the disk in the drive, which are none if it is empty.
    pub fn sectors(&mut self) -> &mut [u8] {
        &mut self.drive.sectors
    }

    /// Whether there is one.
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

    /// Holds just these keys.
    pub fn hold_keys(&mut self, chips: &mut Chipset, keys: &[Key]) {
        self.run_cia(chips, A);
        self.keyboard.hold(keys, chips.now());
        self.foretell(chips, A);
    }

    /// Must be called once in each frame, since the CIAs look only so far ahead.
    pub fn begin_frame(&mut self, chips: &mut Chipset) {
        for cia in [A, B] {
            self.run_cia(chips, cia);
            self.foretell(chips, cia);
        }
    }

    /// Whether a saved one can go on beside these chips.
    pub fn is_possible(&self, chips: &Chipset) -> bool {
        self.banks.is_possible() && self.cias.iter().all(|cia| cia.is_possible(chips.now()))
    }

    fn run_cia(&mut self, chips: &Chipset, cia: usize) {
        let (now, beam) = (chips.now(), chips.position());
        let pulses = match cia {
            A => beam.frame + u64::from((beam.line, beam.slot) > FRAME_PULSE),
            _ => wiring::lines_passed(chips) + u64::from(beam.slot > LINE_PULSE),
        };
        self.cias[cia].run(now, pulses);
        while let Some((byte, time)) = self.keyboard.send(if cia == A { now } else { Slots(0) }) {
            self.cias[A].receive(byte, time);
        }
    }

    /// Tells the chipset when a CIA that is level will interrupt.
    fn foretell(&mut self, chips: &mut Chipset, cia: usize) {
        let (now, beam) = (chips.now(), chips.position());
        let in_line =
            |lines: u64, slot: u16| wiring::start_of_later_line(chips, lines) + Slots(slot.into());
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
            Wiring(chips).set_interrupt_line(cia, from);
        }
    }

    /// Reads a register of CIA-A (0) or CIA-B (1), with no time passing.
    pub fn read_cia(&mut self, chips: &mut Chipset, cia: usize, register: u8) -> u8 {
        if register > DDRB {
            self.run_cia(chips, cia);
        }
        let value = self.cias[cia].read(register);
        if register == crate::cia::ICR {
            self.foretell(chips, cia);
        } else if (cia, register) == (A, PRA) {
            return value & !self.fire_bits() & !self.drive.status(chips.now());
        }
        value
    }

    fn fire_bits(&self) -> u8 {
        u8::from(self.fire[0]) << 6 | u8::from(self.fire[1]) << 7
    }

    /// Writes one.
    pub fn write_cia(&mut self, chips: &mut Chipset, cia: usize, register: u8, value: u8) {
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
        if Cia::lacks(register, value) {
            Wiring(chips).lack(Lacking::CiaPins);
        }
        self.foretell(chips, cia);
    }

    /// Takes the time of an access to memory, and gives the word if there is one.
    #[inline]
    fn access_memory(
        &mut self,
        chips: &mut Chipset,
        address: ChipAddr,
    ) -> Option<(Bank, &mut [u8; 2])> {
        let on_chip_bus = Banks::is_on_chip_bus(address, self.has_lent_fast);
        let (bank, bytes) = self.banks.rest_mut(address)?;
        let word = bytes.first_chunk_mut()?;
        if on_chip_bus {
            Wiring(chips).take_slot();
        } else {
            chips.delay(BUS_CYCLE);
        }
        Some((bank, word))
    }

    /// Takes the time of any other access, and gives the CIAs that it selects, with the register.
    fn access_device(
        chips: &mut Chipset,
        address: ChipAddr,
    ) -> impl Iterator<Item = (usize, u8)> + use<> {
        let is_cia = CIA_SPACE.contains(&address.0);
        if is_cia {
            let slot = wiring::e_clock_slot(chips.cpu_ready());
            Wiring(chips).access_at(slot);
        } else {
            chips.delay(BUS_CYCLE);
            if address.0 != DEBUGGER {
                Wiring(chips).lack(Lacking::OtherMemory);
            }
        }
        let selected =
            [A, B].into_iter().filter(move |cia| is_cia && address.0 >> (12 + cia) & 1 == 0);
        selected.map(move |cia| (cia, (address.0 >> 8) as u8 & 15))
    }

    #[inline(never)]
    fn read_device(&mut self, chips: &mut Chipset, address: ChipAddr) -> u16 {
        let mut bytes = [if CIA_SPACE.contains(&address.0) { 0xFF } else { 0 }; 2];
        for (cia, register) in Self::access_device(chips, address) {
            Wiring(chips).note_device(address);
            bytes[cia] = self.read_cia(chips, cia, register);
        }
        u16::from_le_bytes(bytes)
    }
}

impl Board for Motherboard {
    fn read(&mut self, chips: &mut Chipset, address: ChipAddr) -> u16 {
        match self.access_memory(chips, address) {
            Some((_, word)) => u16::from_be_bytes(*word),
            None => self.read_device(chips, address),
        }
    }

    fn write(&mut self, chips: &mut Chipset, address: ChipAddr, word: u16, lanes: u16) {
        match self.access_memory(chips, address) {
            Some((Bank::Rom, _)) => {}
            Some((_, old)) => {
                *old = (u16::from_be_bytes(*old) & !lanes | word & lanes).to_be_bytes();
            }
            None => {
                for (cia, register) in Self::access_device(chips, address) {
                    self.write_cia(chips, cia, register, word.to_le_bytes()[cia]);
                }
            }
        }
    }

    fn memory(&mut self, address: ChipAddr) -> Option<&mut [u8; 2]> {
        self.banks.rest_mut(address)?.1.first_chunk_mut()
    }

    fn is_on_chip_bus(&self, address: ChipAddr) -> bool {
        Banks::is_on_chip_bus(address, self.has_lent_fast)
    }

    fn swap_ram(&mut self, fast: &mut Vec<u8>, slow: &mut Vec<u8>) {
        self.banks.swap_ram(fast, slow);
        self.has_lent_fast = !fast.is_empty();
    }

    fn steady(&self, address: ChipAddr) -> Option<u16> {
        /// CIA-A's port A, which has the buttons. A selected drive's lines change with time.
        const BUTTONS: u32 = 0xBF_E000;
        let is_steady = address.0 == BUTTONS && !self.drive.is_selected();
        is_steady.then(|| 0xFF00 | u16::from(self.cias[A].pins(PRA) & !self.fire_bits()))
    }

    fn is_trap(&self, address: ChipAddr) -> bool {
        (Bank::System.start().0..1 << 24).contains(&address.0)
    }

    fn reset(&mut self, chips: &mut Chipset) {
        self.cias.iter_mut().for_each(Cia::reset);
        self.drive.control(chips, 0xFF);
        self.begin_frame(chips);
    }
}
