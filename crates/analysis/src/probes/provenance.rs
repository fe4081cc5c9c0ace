//! What was behind each pixel at the moment that the beam showed it.
//!
//! By the end of a frame its bitmap may have been cleared and its colours changed, so each line
//! keeps who had written the words that it fetched and the colours that it used.

use std::collections::BTreeMap;

use blitbob_blitter::{Channel, ChipAddr, Reg, Slots};

use blitbob_chipset::{BlitStart, LineRecord, Painted, PlaneWord, Screen};

use super::writers::{LastWrite, Writers};
use crate::Origin;
use crate::blit::plotted;

/// Of a larger blit, the later words are taken to be written as it starts.
const MOST_OVERWRITTEN: usize = 1 << 16;

/// One pixel of the screen, as the beam showed it.
#[derive(Clone, Debug)]
pub struct ShownPixel {
    /// Its raster line.
    pub line: u16,
    /// What Denise made of it.
    pub painted: Painted,
    /// Who had last written its colour register.
    pub colour_writer: Origin,
    /// The hardware sprite that it is a part of.
    pub sprite: Option<ShownSprite>,
    /// Whether any sprite had pixels in that frame.
    pub has_sprites: bool,
    /// Its word in each plane.
    pub words: Vec<ShownWord>,
}

/// A hardware sprite in one line.
#[derive(Clone, Copy, Debug)]
pub struct ShownSprite {
    /// From 0 to 7.
    pub number: u8,
    /// Where DMA fetched its position from.
    pub control: Option<ChipAddr>,
}

/// A word of a bitplane, as the display fetched it.
#[derive(Clone, Copy, Debug)]
pub struct ShownWord {
    /// From 0.
    pub plane: u8,
    /// Where it is.
    pub address: ChipAddr,
    /// The pixel's bit in it.
    pub bit: u16,
    /// Who had last written it.
    pub writer: Option<LastWrite>,
    /// Only blits that started before this slot had written it.
    pub before: Slots,
}

#[derive(Clone, Debug, Default)]
struct Line {
    /// Each with the slot of its fetch.
    words: Vec<(u16, ShownWord)>,
    /// As the line began.
    colour_writers: [Origin; 32],
    /// The register, the slot and the writer of each later write.
    colour_writes: Vec<(usize, u16, Origin)>,
    sprite_controls: [Option<ChipAddr>; 8],
}

/// The latest blit, whose words were all booked to it as it started.
#[derive(Clone, Debug)]
struct Overwritten {
    start: Slots,
    /// Of chip RAM, after which addresses repeat.
    last_byte: u32,
    /// Each word's first place in the order of writing, and its writer before the blit.
    words: BTreeMap<ChipAddr, (usize, Option<LastWrite>)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Provenance {
    present: Line,
    lines: BTreeMap<u16, (Line, LineRecord)>,
    finished: BTreeMap<u16, (Line, LineRecord)>,
    overwritten: Option<Overwritten>,
}

impl Provenance {
    pub fn new(colour_writers: [Origin; 32]) -> Self {
        Self { present: Line { colour_writers, ..Line::default() }, ..Self::default() }
    }

    pub fn colour_written(&mut self, index: usize, slot: u16, writer: Origin) {
        self.present.colour_writes.push((index, slot, writer));
    }

    pub fn sprite_fetched(&mut self, reg: Reg, address: ChipAddr) {
        let is_position = reg.0.is_multiple_of(8);
        if is_position {
            self.present.sprite_controls[usize::from(reg.0 / 8 % 8)] = Some(address);
        }
    }

    pub fn end_line(&mut self, line: u16, record: LineRecord, colour_writers: &[Origin; 32]) {
        let sprite_controls = self.present.sprite_controls;
        let next = Line { colour_writers: *colour_writers, sprite_controls, ..Line::default() };
        self.lines.insert(line, (std::mem::replace(&mut self.present, next), record));
    }

    pub fn end_frame(&mut self) {
        self.finished = std::mem::take(&mut self.lines);
        self.present.sprite_controls = Default::default();
    }

    /// Comes before a starting blit is booked as the writer of its words.
    pub fn blit_started(&mut self, start: &BlitStart, writers: &Writers) {
        let registers = start.blitter.registers();
        let addresses: Vec<_> = match (registers.is_line(), registers.uses(Channel::D)) {
            (true, _) => plotted(&registers).collect(),
            (false, true) => registers.addresses(Channel::D).take(MOST_OVERWRITTEN).collect(),
            (false, false) => Vec::new(),
        };
        let words = addresses
            .into_iter()
            .enumerate()
            .rev()
            .map(|(place, address)| (start.ram.place(address), (place, writers.last(address))));
        self.overwritten = Some(Overwritten {
            start: start.at,
            last_byte: start.ram.len() as u32 - 1,
            words: words.collect(),
        });
    }

    pub fn fetched(
        &mut self,
        &PlaneWord { at, slot, plane, address, blitter }: &PlaneWord,
        writers: &Writers,
    ) {
        let mut word =
            ShownWord { plane, address, bit: 0, writer: writers.last(address), before: at };
        if let Some(blit) = self.overwritten.as_ref().filter(|_| blitter.signals().working)
            && let Some(&(place, earlier)) = blit.words.get(&address)
        {
            let next =
                ChipAddr(blitter.registers().pointers[Channel::D as usize].0 & blit.last_byte);
            if blit.words.get(&next).is_some_and(|&(reached, _)| reached <= place) {
                word.writer = earlier;
                word.before = word.before.min(blit.start);
            }
        }
        self.present.words.push((slot, word));
    }

    /// What was behind a pixel of the last finished frame.
    pub fn pixel(&self, screen: &Screen, x: u32, y: u32) -> Option<ShownPixel> {
        let number = screen.first_line + u16::try_from(y).ok()?;
        let lines = &self.finished;
        let (line, record) = lines.get(&number)?;
        let place = 2 * screen.first_column + (u16::try_from(x).ok()? << u8::from(!screen.hires));
        let painted = record.paint(place);

        let register = usize::from(painted.register);
        let mut writes = line.colour_writes.iter().rev();
        let write = writes.find(|&&(index, slot, _)| index == register && 4 * slot <= place);
        let word_of = |plane: u8| {
            let (loaded, bit) = record.load_behind(place, plane)?;
            let mut words = line.words.iter().rev();
            let (_, word) = words.find(|(slot, word)| word.plane == plane && *slot <= loaded)?;
            Some(ShownWord { bit, ..*word })
        };
        Some(ShownPixel {
            line: number,
            colour_writer: write.map_or(line.colour_writers[register], |write| write.2),
            sprite: painted.sprite.map(|number| ShownSprite {
                number,
                control: line.sprite_controls[usize::from(number)],
            }),
            has_sprites: lines.values().any(|(_, record)| record.has_sprite()),
            words: (0..painted.depth).filter_map(word_of).collect(),
            painted,
        })
    }
}
