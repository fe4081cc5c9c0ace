//! A copy of the registers for debuggers, and its decoding into words.

use core::fmt;

use crate::control::{Con0, Con1};
use crate::sequencer::P1;
use crate::state::Course;
use crate::{Blitter, Channel, ChipAddr, Reg, Writer};

/// What the blitter's registers hold. The hardware cannot read them back; a debugger can.
///
/// It prints decoded, a line for each register or channel. Arrays are in the order A, B, C, D.
///
/// ```
/// use blitbob_blitter::{Agnus, Blitter, Reg, Writer};
///
/// let mut blitter = Blitter::new(Agnus::Ocs);
/// blitter.write(Reg::BLTDMOD, 36, Writer::Cpu);
/// assert_eq!(blitter.registers().modulos, [0, 0, 0, 36]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Registers {
    /// BLTCON0.
    pub con0: u16,
    /// BLTCON1.
    pub con1: u16,
    /// BLTAFWM.
    pub first_mask: u16,
    /// BLTALWM.
    pub last_mask: u16,
    /// Where each channel will next read or write.
    pub pointers: [ChipAddr; 4],
    /// In bytes.
    pub modulos: [i16; 4],
    /// BLTADAT, BLTBDAT and BLTCDAT.
    pub data: [u16; 3],
    /// Words in a row.
    pub width: u16,
    /// Rows, or the pixels of a line.
    pub height: u16,
}

impl Blitter {
    /// How many words each channel has moved so far, if it is in the body of an undisturbed area blit.
    #[inline]
    pub fn words_moved(&self) -> Option<[u32; 4]> {
        let state = Some(&self.0).filter(|state| state.course == Course::Area)?;
        let done =
            u32::from(state.row) * u32::from(state.late.now().width) + u32::from(state.column);
        let is_owed = state.d_due || state.word_ended.is_coming();
        Some(Channel::ALL.map(|channel| match channel {
            _ if !state.con0.uses(channel) => 0,
            Channel::D => done.saturating_sub(is_owed.into()),
            _ => done + u32::from(state.markers < P1 >> channel as u8),
        }))
    }

    /// The registers, with every write so far applied. Looking disturbs nothing.
    pub fn registers(&self) -> Registers {
        let (state, late) = (&self.0, self.0.late.newest());
        let mut pointers = state.pointers;
        if let Some(write) = state.pointer_write {
            pointers[write.channel as usize] = state.pointer_after(write);
        }
        Registers {
            con0: state.con0.0,
            con1: state.con1.0,
            first_mask: state.first_mask,
            last_mask: state.last_mask,
            pointers,
            modulos: late.modulos,
            data: state.data,
            width: late.width,
            height: late.height,
        }
    }

    /// Loads an idle blitter, as from another emulator's save state, without starting a blit. Take
    /// the [`registers`](Self::registers) and change them. DMACON is not among them: write that.
    ///
    /// Returns `false`, and changes nothing, if the blitter is not idle or a size is impossible.
    #[must_use]
    pub fn set_registers(&mut self, registers: &Registers) -> bool {
        let Registers { con0, con1, first_mask, last_mask, width, height, .. } = *registers;
        if !self.is_idle() || !(1..=2048).contains(&width) || !(1..=32768).contains(&height) {
            return false;
        }
        let controls = [Reg::BLTCON0, Reg::BLTCON1, Reg::BLTAFWM, Reg::BLTALWM];
        for (reg, value) in controls.into_iter().zip([con0, con1, first_mask, last_mask]) {
            self.write(reg, value, Writer::Cpu);
        }
        let state = &mut self.0;
        state.pointer_write = None;
        state.pointers = registers.pointers.map(|pointer| state.offset(pointer, 0));
        state.previous_b = 0;
        for (channel, word) in Channel::ALL.into_iter().zip(registers.data) {
            state.load(channel, word);
        }
        state.late.change(0, |late| {
            late.modulos = registers.modulos.map(|modulo| modulo & !1);
            late.width = width;
            late.height = height;
        });
        true
    }
}

impl Registers {
    /// Whether BLTCON0 enables the channel's DMA.
    pub fn uses(&self, channel: Channel) -> bool {
        Con0(self.con0).uses(channel)
    }

    /// Whether BLTCON1 asks for line mode.
    pub fn is_line(&self) -> bool {
        Con1(self.con1).has(Con1::LINE)
    }

    /// Whether this is an area blit that runs towards lower addresses.
    pub fn is_descending(&self) -> bool {
        !self.is_line() && Con1(self.con1).has(Con1::DESC)
    }

    /// The lowest address of each row that a channel visits in an area blit. They are not wrapped.
    pub fn rows(&self, channel: Channel) -> impl Iterator<Item = ChipAddr> + Clone + use<> {
        let row = 2 * i32::from(self.width);
        let stride = row + i32::from(self.modulos[channel as usize]);
        let (first, stride) = if self.is_descending() { (2 - row, -stride) } else { (0, stride) };
        let start = self.pointers[channel as usize] + first as u32;
        (0..i32::from(self.height)).map(move |n| start + n.wrapping_mul(stride) as u32)
    }

    /// The address of each word that a channel visits in an area blit, in order.
    pub fn addresses(&self, channel: Channel) -> impl Iterator<Item = ChipAddr> + use<> {
        let (width, descending) = (u32::from(self.width), self.is_descending());
        let offset = move |n: u32| 2 * if descending { width - 1 - n } else { n };
        self.rows(channel).flat_map(move |row| (0..width).map(move |n| row + offset(n)))
    }

    fn write_flags(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: &[&str] = if self.is_line() {
            &["LINE", "SING", "AUL", "SUL", "SUD", "OVF", "SIGN", "DOFF"]
        } else {
            &["", "DESC", "FCI", "IFE", "EFE", "", "", "DOFF"]
        };
        (0..)
            .zip(names)
            .filter(|(bit, name)| self.con1 >> bit & 1 != 0 && !name.is_empty())
            .try_for_each(|(_, name)| write!(f, ", {name}"))
    }
}

impl fmt::Display for Registers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let con0 = Con0(self.con0);
        write!(f, "BLTCON0 ${:04X}  ASH {}, channels ", self.con0, con0.shift())?;
        for channel in Channel::ALL {
            if self.uses(channel) { write!(f, "{channel}") } else { f.write_str("-") }?;
        }
        let meaning = match con0.minterm() {
            0x00 => " (0)",
            0xFF => " (1)",
            0xF0 => " (A)",
            0xCC => " (B)",
            0xAA => " (C)",
            0xCA => " (B where A, else C)",
            0x0A => " (C where not A)",
            0xFA => " (A or C)",
            0xC0 => " (A and B)",
            _ => "",
        };
        writeln!(f, ", minterm ${:02X}{meaning}", con0.minterm())?;
        write!(f, "BLTCON1 ${:04X}  BSH {}", self.con1, Con1(self.con1).shift())?;
        self.write_flags(f)?;
        writeln!(f, "\nBLTAFWM ${:04X}  BLTALWM ${:04X}", self.first_mask, self.last_mask)?;
        for channel in Channel::ALL {
            let n = channel as usize;
            write!(f, "BLT{channel}PT {}  BLT{channel}MOD {}", self.pointers[n], self.modulos[n])?;
            if let Some(data) = self.data.get(n).filter(|_| !self.uses(channel) || self.is_line()) {
                write!(f, "  BLT{channel}DAT ${data:04X}")?;
            }
            writeln!(f)?;
        }
        write!(f, "BLTSIZE {} words x {} rows", self.width, self.height)
    }
}
