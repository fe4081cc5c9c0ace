//! Recognising code for a later processor, so that it is not taken for the program's own bug.
//!
//! Evidence: the opcode maps of Motorola's *M68000 Family Programmer's Reference Manual*.

use std::fmt;

use blitbob_chipset::Lacking;

use super::bus::Bus;
use crate::Probe;

/// An instruction that a 68000 does not have. It prints as its name and what it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaterInstruction {
    name: &'static str,
    needs: &'static str,
}

const MC68010: &str = "a 68010 or 68020";
const MC68020: &str = "a 68020";

/// The bits of an opcode that count, their value, its name and its first processor.
const LATER: [(u16, u16, &str, &str); 23] = [
    (0xF0FF, 0x60FF, "a branch with a long displacement", MC68020),
    (0xFFC0, 0x4C00, "MULU.L or MULS.L", MC68020),
    (0xFFC0, 0x4C40, "DIVU.L or DIVS.L", MC68020),
    (0xFFF8, 0x49C0, "EXTB.L", MC68020),
    (0xFFF8, 0x4808, "LINK.L", MC68020),
    (0xF8C0, 0xE8C0, "a bit field instruction", MC68020),
    (0xF1C0, 0x4100, "CHK.L", MC68020),
    (0xF9C0, 0x00C0, "CHK2 or CMP2", MC68020),
    (0xFFC0, 0x0AC0, "CAS", MC68020),
    (0xFDC0, 0x0CC0, "CAS", MC68020),
    (0xF1F0, 0x8140, "PACK", MC68020),
    (0xF1F0, 0x8180, "UNPK", MC68020),
    (0xF0FE, 0x50FA, "TRAPcc", MC68020),
    (0xF0FF, 0x50FC, "TRAPcc", MC68020),
    (0xFFF8, 0x4A48, "TST of an address register", MC68020),
    (0xFFF8, 0x4A88, "TST of an address register", MC68020),
    (0xFF3E, 0x4A3A, "TST relative to the PC", MC68020),
    (0xFF3E, 0x0C3A, "CMPI relative to the PC", MC68020),
    (0xFE00, 0xF200, "a floating-point instruction", "a 68020 with an FPU"),
    (0xFFFE, 0x4E7A, "MOVEC", MC68010),
    (0xFFFF, 0x4E74, "RTD", MC68010),
    (0xFFC0, 0x42C0, "MOVE from CCR", MC68010),
    (0xFF00, 0x0E00, "MOVES", MC68010),
];

impl LaterInstruction {
    /// The one that begins with this word, if any does.
    pub fn of(opcode: u16) -> Option<Self> {
        let &(.., name, needs) = LATER.iter().find(|(mask, value, ..)| opcode & mask == *value)?;
        Some(Self { name, needs })
    }
}

impl fmt::Display for LaterInstruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, which needs {}", self.name, self.needs)
    }
}

#[inline]
fn is_indexed(ea: u16) -> bool {
    ea >> 3 == 6 || ea == 0x3B
}

/// For each of an instruction's indexed operands, how many words lie between it and the opcode.
fn index_words(opcode: u16) -> [Option<u32>; 2] {
    let (source, is_long) = (opcode & 0x3F, opcode >> 6 & 3 == 2);
    let before = match opcode {
        0x4E70..0x4E80 | 0x6000..0x8000 | 0xA000..0xB000 | 0xF000.. => None,
        0xE000.. => (opcode >> 6 & 3 == 3).then_some(0),
        // A bit's number or MOVEM's mask, and then immediate data.
        _ if opcode & 0xFF00 == 0x0800 || opcode & 0xFB80 == 0x4880 => Some(1),
        _ if opcode & 0xF100 == 0 => Some(1 + u32::from(is_long)),
        _ => Some(0),
    };
    let moves_to_index = (0x1000..0x4000).contains(&opcode) && opcode >> 6 & 7 == 6;
    let has_long = source == 0x39 || source == 0x3C && opcode >> 12 == 2;
    let source_words = u32::from(source >= 0x28) + u32::from(has_long);
    [before.filter(|_| is_indexed(source)), moves_to_index.then_some(source_words)]
}

/// Looks at the operands of the instruction at `pc`, which is about to run.
#[inline]
pub(super) fn check_operands(
    bus: &mut Bus<impl Probe>,
    pc: u32,
    opcode: u16,
    registers: &[u32; 16],
) {
    if !is_indexed(opcode & 0x3F) && opcode >> 6 & 7 != 6 {
        return;
    }
    for before in index_words(opcode).into_iter().flatten() {
        if let Some(word) = bus.peek_settled(pc.wrapping_add(2 + 2 * before)) {
            check_index(bus, word, registers);
        }
    }
}

/// Looks at an index's extension word, in which a 68020 reads three more bits.
#[inline]
pub(super) fn check_index(bus: &mut Bus<impl Probe>, word: u16, registers: &[u32; 16]) {
    const SCALE: u16 = 0x0600;
    const FULL_FORMAT: u16 = 0x0100;
    bus.probe().indexed(word);
    if word & (SCALE | FULL_FORMAT) != 0 {
        let index = registers[usize::from(word >> 12)] << if word & 0x800 == 0 { 16 } else { 0 };
        if index != 0 || word & FULL_FORMAT != 0 {
            bus.lack(Lacking::ScaledIndex);
        }
    }
}
