//! A blit: who started it, what it is for, and which words it moves.

use std::fmt;
use std::ops::Range;

use blitbob_blitter::{Channel, ChipAddr, Registers, Slots};
use blitbob_chipset::{ChipRam, Position};
use blitbob_helios::Purpose;
use blitbob_system::{Address, Callers};

use crate::Origin;
use crate::eights::{self, EIGHT};

/// Where blits come from. Native code has no instructions, so its blits go by their destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "they are those of `Origin`")]
pub enum Site {
    Cpu(Address),
    Copper(ChipAddr),
    Host(ChipAddr),
}

impl Site {
    /// The site of a blit to `target`.
    pub fn of(origin: Origin, target: ChipAddr) -> Self {
        match origin {
            Origin::Cpu(address) => Self::Cpu(address),
            Origin::Copper(address) => Self::Copper(address),
            Origin::Host => Self::Host(target),
        }
    }

    /// Its instruction.
    pub fn origin(self) -> Origin {
        match self {
            Self::Cpu(address) => Origin::Cpu(address),
            Self::Copper(address) => Origin::Copper(address),
            Self::Host(_) => Origin::Host,
        }
    }
}

/// One blit. It prints as who started it and why.
#[derive(Clone, Debug)]
pub struct Blit {
    /// The slot of the write that started it.
    pub start: Slots,
    /// The slot of its last word, or the end of the frame if it was still running then.
    pub end: Slots,
    /// Where the beam was at its start.
    pub position: Position,
    /// Who started it.
    pub origin: Origin,
    /// What it started with.
    pub registers: Registers,
    /// What the handler wanted of it, and in which plane.
    pub purpose: Option<(Purpose, u8)>,
    /// The name, or else the address, of the sprite that it served.
    pub sprite: Option<String>,
    /// The calls that led to it.
    pub callers: Callers,
    /// The words that D covers, as they were, if it is like a BOB. Only the rules' copy has them.
    pub(crate) covered: Box<[u16]>,
    /// A write came while it or the one before ran, so its registers say little.
    pub(crate) disturbed: bool,
    /// A and B go on from where the last blit left them. Only the rules' copy knows.
    pub(crate) runs_on: [bool; 2],
}

impl fmt::Display for Blit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((purpose, plane)) = self.purpose else {
            return match self.origin {
                Origin::Host => write!(f, "blit to {}", self.registers.pointers[3]),
                origin => write!(f, "blit started by {origin}"),
            };
        };
        f.write_str(match purpose {
            Purpose::Restore => "restore",
            Purpose::Save => "save",
            Purpose::Draw => "draw",
            Purpose::Collision => "collision test",
            Purpose::Backdrop => "backdrop copy",
            _ => "set-up",
        })?;
        if let Some(sprite) = &self.sprite {
            write!(f, " of `{sprite}`")?;
        }
        write!(f, ", plane {plane}")
    }
}

impl Blit {
    /// From its start to its end.
    pub fn duration(&self) -> Slots {
        self.end - self.start
    }

    /// Whether the sprite handler started it. It is then held only against the beam.
    pub fn is_trusted(&self) -> bool {
        self.purpose.is_some()
    }

    pub(crate) fn site(&self) -> Site {
        Site::of(self.origin, self.registers.pointers[Channel::D as usize])
    }

    pub(crate) fn pointer(&self, channel: Channel) -> u32 {
        self.registers.pointers[channel as usize].0
    }

    pub(crate) fn row_bytes(&self) -> i32 {
        2 * i32::from(self.registers.width)
    }

    /// From one row of a channel to its next, in the blit's direction.
    pub(crate) fn stride(&self, channel: Channel) -> i32 {
        self.row_bytes() + i32::from(self.registers.modulos[channel as usize])
    }

    pub(crate) fn size(&self) -> [u16; 2] {
        [self.registers.width, self.registers.height]
    }

    pub(crate) fn uses(&self, channel: Channel) -> bool {
        !self.registers.is_line() && self.registers.uses(channel)
    }

    /// From the lowest byte of a channel's rows to the end of the highest.
    pub(crate) fn hull(&self, channel: Channel) -> Range<u32> {
        let sign = if self.registers.is_descending() { -1 } else { 1 };
        let first =
            i64::from(self.pointer(channel)) + i64::from(sign.min(0) * (self.row_bytes() - 2));
        let last =
            first + i64::from(sign * self.stride(channel)) * i64::from(self.registers.height - 1);
        let clamp = |at: i64| at.clamp(0, u32::MAX.into()) as u32;
        clamp(first.min(last))..clamp(first.max(last) + i64::from(self.row_bytes()))
    }

    /// Whether D writes the word at `address`.
    pub(crate) fn writes(&self, address: u32) -> bool {
        let (hull, stride) = (self.hull(Channel::D), self.stride(Channel::D).unsigned_abs().max(1));
        hull.contains(&address) && (address - hull.start) % stride < self.row_bytes() as u32
    }

    pub(crate) fn is_cookie_cut(&self) -> bool {
        is_cookie_cut(&self.registers)
    }

    /// Whether it copies one source unchanged, or clears.
    pub(crate) fn is_plain_copy(&self) -> bool {
        self.uses(Channel::D) && matches!(self.registers.con0 as u8, 0x00 | 0xF0 | 0xCC | 0xAA)
    }

    /// The channel that says which pixels a cookie cut draws.
    pub(crate) fn mask_channel(&self) -> Channel {
        if keeps_c_without_a(&self.registers) { Channel::A } else { Channel::B }
    }

    /// The nth word of that channel, as it meets the destination.
    pub(crate) fn shifted_mask(&self, ram: &ChipRam, n: u32) -> u16 {
        shifted_mask(&self.registers, ram, n)
    }

    /// The nth word that it writes, if it is like a BOB and its sources are as they were.
    pub(crate) fn result(&self, ram: &ChipRam, n: u32) -> u16 {
        let [a, b] =
            [Channel::A, Channel::B].map(|channel| shifted(&self.registers, channel, ram, n));
        let inputs = [a, b, self.covered[n as usize]];
        let term = |term: u16| {
            (0..3).fold(!0, |all, i| {
                all & if term >> (2 - i) & 1 == 0 { !inputs[i] } else { inputs[i] }
            })
        };
        (0..8)
            .filter(|term| self.registers.con0 >> term & 1 != 0)
            .map(term)
            .fold(0, |all, bits| all | bits)
    }
}

fn keeps_c_without_a(registers: &Registers) -> bool {
    registers.con0 & 0x0F == 0x0A
}

/// Whether a blit cuts a shape into what is there, rather than replacing a rectangle.
pub fn is_cookie_cut(registers: &Registers) -> bool {
    let mask_in_b = registers.con0 & 0x33 == 0x22 && registers.uses(Channel::B);
    !registers.is_line()
        && [Channel::A, Channel::C, Channel::D].iter().all(|&channel| registers.uses(channel))
        && registers.pointers[2] == registers.pointers[3]
        && (keeps_c_without_a(registers) || mask_in_b)
}

/// The address of the nth word of a channel in an area blit.
pub(crate) fn address(registers: &Registers, channel: Channel, n: u32) -> ChipAddr {
    let offset = (n / u32::from(registers.width))
        .wrapping_mul(registers.modulos[channel as usize] as u32)
        .wrapping_add(2 * n);
    registers.pointers[channel as usize]
        + if registers.is_descending() { offset.wrapping_neg() } else { offset }
}

/// The nth word of A, after the masks, or of B.
pub(crate) fn fetched(registers: &Registers, channel: Channel, ram: &ChipRam, n: u32) -> u16 {
    let (width, constant) = (u32::from(registers.width), registers.data[channel as usize]);
    let word =
        if registers.uses(channel) { ram.word(address(registers, channel, n)) } else { constant };
    let first =
        if channel == Channel::A && n.is_multiple_of(width) { registers.first_mask } else { !0 };
    let last =
        if channel == Channel::A && n % width == width - 1 { registers.last_mask } else { !0 };
    word & first & last
}

/// The words of a channel's first `rows`, in the order in which it moves them.
pub(crate) fn read_rows(
    registers: &Registers,
    channel: Channel,
    ram: &ChipRam,
    rows: usize,
) -> Vec<u16> {
    let (width, rows) = (usize::from(registers.width), rows.min(registers.height.into()));
    let mut all = vec![0; width * rows + EIGHT];
    for (row, start) in registers.rows(channel).take(rows).enumerate() {
        let first = ram.place(start).0 as usize / 2;
        if first + width <= ram.len() / 2 {
            // What is too much gives way to the next row.
            for (column, _) in eights::of_row(width) {
                *eights::place(&mut all, row * width + column) =
                    eights::load_words(ram, first + column);
            }
        } else {
            (0..)
                .zip(&mut all[row * width..][..width])
                .for_each(|(n, word)| *word = ram.word(start + 2 * n));
        }
    }
    all.truncate(width * rows);
    if registers.is_descending() {
        all.chunks_exact_mut(width).for_each(<[u16]>::reverse);
    }
    all
}

/// What [`fetched`] gives for the first `rows`.
pub(crate) fn fetched_rows(
    registers: &Registers,
    channel: Channel,
    ram: &ChipRam,
    rows: usize,
) -> Vec<u16> {
    let mut all = read_rows(registers, channel, ram, rows);
    if !registers.uses(channel) {
        all.fill(registers.data[channel as usize]);
    }
    if channel == Channel::A && registers.first_mask & registers.last_mask != !0 {
        for row in all.chunks_exact_mut(registers.width.into()) {
            row[0] &= registers.first_mask;
            row[row.len() - 1] &= registers.last_mask;
        }
    }
    all
}

fn shifted(registers: &Registers, channel: Channel, ram: &ChipRam, n: u32) -> u16 {
    let word = |n: u32| u32::from(fetched(registers, channel, ram, n));
    let shift = if channel == Channel::A { registers.con0 } else { registers.con1 } >> 12;
    let previous = n.checked_sub(1).map_or(0, word);
    if registers.is_descending() {
        ((word(n) << 16 | previous) >> (16 - shift)) as u16
    } else {
        ((previous << 16 | word(n)) >> shift) as u16
    }
}

/// The nth word of a cookie cut's mask, as it meets the destination.
pub fn shifted_mask(registers: &Registers, ram: &ChipRam, n: u32) -> u16 {
    shifted(registers, if keeps_c_without_a(registers) { Channel::A } else { Channel::B }, ram, n)
}

/// The bytes that D writes, a range for each row or, in a line, each pixel.
pub fn written(registers: &Registers) -> Vec<Range<u32>> {
    let bytes = |start: ChipAddr, words: u16| start.0..start.0.saturating_add(2 * u32::from(words));
    if registers.is_line() {
        return plotted(registers).map(|word| bytes(word, 1)).collect();
    }
    let rows = registers.rows(Channel::D).filter(|_| registers.uses(Channel::D));
    rows.map(|row| bytes(row, registers.width)).collect()
}

/// The word of each pixel of a line that is set up as the manual says.
pub(crate) fn plotted(registers: &Registers) -> impl Iterator<Item = ChipAddr> + use<> {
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
