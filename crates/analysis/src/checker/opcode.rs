//! The little that the checks need to know of an instruction.

pub(super) const POST_INCREMENT: u16 = 3;
const PUSH: u16 = 0x27;

/// An instruction's first word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Opcode(pub u16);

impl Opcode {
    /// The effective address that most instructions end with.
    pub fn operand(self) -> u16 {
        self.0 & 0x3F
    }

    pub fn is_move(self) -> bool {
        (0x1000..0x4000).contains(&self.0)
    }

    /// The effective address that it writes, if it writes any.
    pub fn destination(self) -> u16 {
        if self.is_move() { self.0 >> 3 & 0x38 | self.0 >> 9 & 7 } else { self.operand() }
    }

    pub fn is_movem(self) -> bool {
        self.0 & 0xFB80 == 0x4880 && self.operand() >= 0x10
    }

    /// Whether it is a Bcc or a DBcc that tests something.
    pub fn is_conditional_branch(self) -> bool {
        (0x6200..0x7000).contains(&self.0) || self.0 & 0xF0F8 == 0x50C8
    }

    /// Whether it writes below A7: BSR, JSR, PEA, LINK and whatever goes to -(A7).
    pub fn pushes(self) -> bool {
        matches!(self.0, 0x6100..0x6200 | 0x4E80..0x4EC0 | 0x4850..0x4880 | 0x4E50..0x4E58)
            || self.destination() == PUSH
    }

    /// Whether what it reads is surely meant. MOVEM reads a word too many, CLR and Scc read what
    /// they are about to write, and a return or an exception reads for the processor itself.
    pub fn means_its_reads(self) -> bool {
        let only_writes =
            matches!(self.0, 0x4200..0x42C0 | 0x40C0..0x4100) || self.0 & 0xF0C0 == 0x50C0;
        !only_writes && !self.is_movem() && !matches!(self.0, 0x4E40..0x4F00)
    }

    /// The bytes of its operand in memory.
    pub fn size(self) -> u8 {
        let by_field = [1, 2, 4, 2][usize::from(self.0 >> 6 & 3)];
        match self.0 >> 12 {
            1..4 => [0, 1, 4, 2][usize::from(self.0 >> 12)],
            0 if self.0 & 0x0100 != 0 || self.0 >> 8 == 8 => 1,
            4 if self.is_movem() => 2 << (self.0 >> 6 & 1),
            4 if self.pushes() && self.destination() != PUSH || self.0 >> 8 == 0x4E => 4,
            5 if self.0 & 0xC0 == 0xC0 => 1,
            6 => 4,
            0x9 | 0xB | 0xD if self.0 & 0x1C0 == 0x1C0 => 4,
            _ => by_field,
        }
    }
}
