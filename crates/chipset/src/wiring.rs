//! What the rest of a machine is wired to: for the project's other crates, and with no promise to
//! stay as it is.

use blitbob_blitter::{Channel, ChipAddr, Reg, Registers, Slots};

pub use crate::beam::NEVER;
#[cfg(feature = "m68k")]
pub use crate::cpu::{Board, Context, Pause};
pub use crate::log::Instruction;
use crate::log::Log;
use crate::registers::DSKEN;
pub use crate::save::v1::ChipsetV1;
pub use crate::writers::LastWrite;
use crate::{Chipset, Lacking};

/// A 68000's bus cycle is four clocks.
pub const BUS_CYCLE: Slots = Slots(2);
/// A tick of the E clock, which the CIAs go by, is so many slots.
pub const E_CLOCK: u64 = 5;
/// Where fast RAM begins.
pub const FAST_RAM: ChipAddr = ChipAddr(0x20_0000);
/// Where slow RAM does.
pub const SLOW_RAM: ChipAddr = ChipAddr(0xC0_0000);

/// An access to a CIA that is due at `ready` waits for the E clock, and is made in the slot after a tick.
#[inline]
pub fn e_clock_slot(ready: Slots) -> Slots {
    Slots((ready.0 + 2).next_multiple_of(E_CLOCK) + 1)
}

/// The chipset's pins.
#[derive(Debug)]
pub struct Wiring<'a>(pub &'a mut Chipset);

impl Wiring<'_> {
    /// Makes an access of the CPU's that needs a slot of the chip bus, though not chip RAM.
    #[inline]
    pub fn take_slot(&mut self) {
        self.0.cpu_access(|_| ());
    }

    /// Lets time pass until the CPU makes an access off the chip bus, in slot `time`.
    #[inline]
    pub fn access_at(&mut self, time: Slots) {
        self.0.advance(time);
        self.0.hear_blitter(time);
        self.0.cpu_ready = time + BUS_CYCLE;
    }

    /// Releases the interrupt line of CIA-A (0) or CIA-B (1), until it is pulled in slot `from`.
    pub fn set_interrupt_line(&mut self, cia: usize, from: Slots) {
        self.0.interrupts.set_line(cia, from);
        self.0.find_next_due();
    }

    /// JOY0DAT and JOY1DAT.
    pub fn counters(&mut self) -> &mut [u16; 2] {
        &mut self.0.ports.counters
    }

    /// The bits of POTINP that buttons pull low.
    pub fn pot_buttons(&mut self) -> &mut u16 {
        &mut self.0.ports.pressed
    }

    /// Gives the disk controller the MFM words that pass under the head, if any.
    pub fn set_track(&mut self, track: Vec<u16>, real_time: bool) {
        let chips = &mut *self.0;
        chips.disk.set_track(track);
        chips.disk.real_time = real_time;
        let dma_on = chips.dma_on(DSKEN);
        chips.disk.resume(&chips.beam, dma_on);
        chips.find_next_due();
    }

    /// Logs the first use of something that is not emulated.
    pub fn lack(&mut self, feature: Lacking) {
        self.0.log.lack(feature);
    }

    /// What the 68000's RESET does to the custom chips.
    pub fn reset(&mut self) {
        const ADKCON: Reg = Reg(0x09E);
        let origin = self.0.log.origin;
        self.0.level_blitter();
        for reg in [Reg::DMACON, Reg::INTENA, Reg::INTREQ, ADKCON] {
            self.0.poke(reg, 0x7FFF);
        }
        self.0.poke(Reg::COPCON, 0);
        self.0.log.origin = origin;
    }

    /// Notes that the 68000 reads a device.
    pub fn note_device(&mut self, address: ChipAddr) {
        self.0.log.device = Some(address);
    }

    /// Logs each instruction and each read from now on.
    pub fn watch_instructions(&mut self) {
        self.0.log.profiles = true;
    }

    /// Leaves slots and fetches out of a log that has so many entries, and says whether it has.
    pub fn limit_log(&mut self, entries: usize) -> bool {
        self.0.log.limit = Some(entries);
        self.0.log.is_full()
    }

    /// Takes BLTPRI to be on or off, whatever DMACON says.
    pub fn hold_priority(&mut self, priority: Option<bool>) {
        self.0.log.held_priority = priority;
    }

    /// Keeps the [`last_write`] of each word from now on.
    pub fn watch_writers(&mut self) {
        self.0.log.writers.start(self.0.ram.len());
    }

    /// Chip RAM from `start`, to be filled by native code.
    pub fn load(&mut self, start: usize, len: usize) -> Option<&mut [u8]> {
        self.0.level_ram();
        let bytes = self.0.ram.get_mut(start..)?.get_mut(..len)?;
        for index in (start..start + len).step_by(2) {
            self.0.log.writers.store(index, crate::Origin::Host);
        }
        Some(bytes)
    }
}

/// Who last wrote a word of chip RAM, if that was watched.
pub fn last_write(chips: &Chipset, address: ChipAddr) -> Option<LastWrite> {
    chips.log.writers.last(chips.ram.index(address))
}

/// The calls that led to the 68000's next instruction.
pub fn callers(chips: &Chipset) -> crate::Callers {
    chips.log.calls.callers()
}

/// The twelve-bit colour registers.
pub fn colours(chips: &Chipset) -> [u16; 32] {
    chips.denise.colours()
}

/// The display window's first line and the one after its last, as DIWSTRT and DIWSTOP now say.
pub fn window_lines(chips: &Chipset) -> std::ops::Range<u16> {
    let (first, stop) = chips.planes.window_lines();
    first..stop
}

/// DMACONR without the blitter's bits, and INTENAR.
pub fn enables(chips: &Chipset) -> (u16, u16) {
    (chips.dmacon, chips.interrupts.enabled)
}

/// Whether a disk transfer has been started and has not ended.
pub fn awaits_disk(chips: &Chipset) -> bool {
    chips.disk.is_transferring()
}

/// How many lines have begun before the present one.
pub fn lines_passed(chips: &Chipset) -> u64 {
    chips.beam.lines_passed
}

/// When the line that is this many after the present one begins.
pub fn start_of_later_line(chips: &Chipset, lines: u64) -> Slots {
    chips.beam.start_of_later(lines)
}

/// The word of each pixel of a line that is set up as the manual says.
pub fn plotted(registers: &Registers) -> impl Iterator<Item = ChipAddr> + use<> {
    let flag = |bit: u16| registers.con1 >> bit & 1 != 0;
    let toward = |backwards: bool| if backwards { -1 } else { 1 };
    let (major, minor, major_is_x) = (toward(flag(2)), toward(flag(3)), flag(4));
    let ([a_modulo, b_modulo, stride, _], adds) = (registers.modulos, registers.uses(Channel::A));
    let [error, _, start, first] = registers.pointers;
    let (mut error, mut negative) = (error.0 as i16, flag(6));
    let (mut x, mut y) = (i32::from(registers.con0 >> 12), 0i32);
    let pixels = if registers.uses(Channel::C) { registers.height } else { 0 };
    (0..pixels).map(move |n| {
        let word = start + y.wrapping_mul(stride.into()).wrapping_add(x >> 4 << 1) as u32;
        let aside = if negative { 0 } else { minor };
        x += if major_is_x { major } else { aside };
        y += if major_is_x { aside } else { major };
        if adds {
            error = error.wrapping_add(if negative { b_modulo } else { a_modulo });
        }
        negative = error < 0;
        if n == 0 { first } else { word }
    })
}

/// Calls `work` with a blit's `width` in words, as a constant if it is a BOB's. Loops over so few
/// words are otherwise mostly their own overhead.
#[expect(clippy::inline_always, reason = "the constants must reach the loops")]
#[inline(always)]
pub fn with_width(width: u16, mut work: impl FnMut(usize)) {
    match width {
        1 => work(1),
        2 => work(2),
        3 => work(3),
        4 => work(4),
        _ => work(width.into()),
    }
}

/// A copy to run ahead in. It lacks who wrote each word, which is twice the size of RAM.
pub fn without_history(chips: &Chipset) -> Chipset {
    let mut log = Log::default();
    log.calls.clone_from(&chips.log.calls);
    log.held_priority = chips.log.held_priority;
    Chipset {
        ram: chips.ram.clone(),
        beam: chips.beam.clone(),
        interrupts: chips.interrupts.clone(),
        port: chips.port.clone(),
        copper: chips.copper.clone(),
        planes: chips.planes.clone(),
        sprites: chips.sprites.clone(),
        audio: chips.audio.clone(),
        disk: chips.disk.clone(),
        denise: chips.denise.clone(),
        ports: chips.ports.clone(),
        free: chips.free.clone(),
        log,
        ..*chips
    }
}
