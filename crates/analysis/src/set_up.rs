//! Who last wrote each of the blitter's registers, and whether that was for the coming blit.

use crate::Origin;
use blitbob_blitter::{Channel, Reg, Registers, Slots};

use crate::blit::{Blit, Site};

/// From BLTCON0 to BLTADAT.
const REGISTERS: usize = 27;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Write {
    pub at: Slots,
    pub value: u16,
    pub origin: Origin,
    pub byte: bool,
    /// How many interrupts the 68000 was in.
    pub depth: u8,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SetUp {
    last: [Option<Write>; REGISTERS],
    /// The write of the interrupted code that an interrupt's has replaced.
    under: [Option<Write>; REGISTERS],
    /// A bit for each that was written since the last blit started.
    fresh: u32,
    pub previous: Option<(Site, Registers)>,
}

fn index(reg: Reg) -> Option<usize> {
    reg.0
        .checked_sub(Reg::BLTCON0.0)
        .map(|offset| usize::from(offset / 2))
        .filter(|&it| it < REGISTERS)
}

/// A channel's pointer (its high word), its modulo and its data register. D has none of the last.
pub(crate) fn registers_of(channel: Channel) -> [Reg; 3] {
    let n = [2, 1, 0, 3][channel as usize];
    [Reg(Reg::BLTCPTH.0 + 4 * n), Reg(Reg::BLTCMOD.0 + 2 * n), Reg(Reg::BLTCDAT.0 + 2 * n)]
}

pub(crate) fn low_word(pointer: Reg) -> Reg {
    Reg(pointer.0 + 2)
}

/// Whether a register has any part in a blit.
pub(crate) fn matters(reg: Reg, registers: &Registers) -> bool {
    let minterm = registers.con0 as u8;
    let depends_on = |channel| match channel {
        Channel::A => minterm >> 4 != minterm & 15,
        Channel::B => minterm >> 2 & 0x33 != minterm & 0x33,
        _ => minterm >> 1 & 0x55 != minterm & 0x55,
    };
    let of_channel = Channel::ALL.into_iter().find_map(|channel| {
        let [pointer, modulo, data] = registers_of(channel);
        let (moves, in_line) = (registers.uses(channel), registers.is_line());
        match reg {
            _ if reg == pointer || reg == low_word(pointer) => Some(moves),
            _ if reg == modulo => {
                Some(moves && registers.height > 1 || in_line && channel != Channel::D)
            }
            _ if reg == data => Some(channel != Channel::D && depends_on(channel)),
            _ => None,
        }
    });
    of_channel.unwrap_or(!matches!(reg, Reg::BLTAFWM | Reg::BLTALWM) || depends_on(Channel::A))
}

impl SetUp {
    pub fn write(&mut self, reg: Reg, write: Write) {
        let Some(n) = index(reg) else { return };
        self.under[n] = match self.last[n].replace(write) {
            Some(old) if old.depth < write.depth => Some(old),
            _ => self.under[n].filter(|under| under.depth < write.depth),
        };
        self.fresh |= 1 << n;
    }

    pub fn started(&mut self, blit: &Blit) {
        self.fresh = 0;
        self.previous = Some((blit.site(), blit.registers));
    }

    pub fn last(&self, reg: Reg) -> Option<Write> {
        self.last[index(reg)?]
    }

    /// The last write, if it came since the last blit started.
    pub fn fresh(&self, reg: Reg) -> Option<Write> {
        self.last(reg).filter(|_| index(reg).is_some_and(|n| self.fresh >> n & 1 != 0))
    }

    /// Each register that has been written, with that write and the one that it replaced.
    pub fn all(&self) -> impl Iterator<Item = (Reg, Write, Option<Write>)> {
        let regs = (Reg::BLTCON0.0..).step_by(2).map(Reg);
        regs.zip(self.last.iter().zip(&self.under))
            .filter_map(|(reg, (last, under))| Some((reg, (*last)?, *under)))
    }
}
