//! Drawing one line: its pixels, its collisions, or both.

use std::ops::Range;

use super::colours::{Palette, Rgb};
use super::line::Line;
use super::shifters::PlaneBits;
use super::sprites::SpriteLine;
use super::{WIDTH, vector};

/// Where the pixels of some positions go.
pub(super) struct Row<'a> {
    pub positions: Range<usize>,
    /// Whether it has two for each.
    pub hires: bool,
    pub pixels: &'a mut [Rgb],
}

impl Row<'_> {
    /// Its pixels for those of these positions that it has, and the number of the first in a whole line.
    #[inline]
    fn part(&mut self, span: &Range<usize>) -> Option<(&mut [Rgb], usize)> {
        let (left, scale) = (self.positions.start, u8::from(self.hires));
        let (start, end) = (span.start.max(left), span.end.min(self.positions.end));
        (start < end).then(|| {
            (&mut self.pixels[(start - left) << scale..(end - left) << scale], start << scale)
        })
    }
}

/// What drawing needs, kept from one line to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Painter {
    palette: Palette,
    planes: PlaneBits,
    sprites: SpriteLine,
    vectors: vector::Unit,
    whole_row: Vec<Rgb>,
}

impl Painter {
    /// The bits that a line sets in CLXDAT.
    pub fn collisions(&mut self, line: &Line) -> u16 {
        self.draw(line, None)
    }

    /// Paints part of a line, and gives its collisions. A hires line needs a hires row.
    #[inline]
    pub fn paint(&mut self, line: &Line, hires: bool, row: Row) -> u16 {
        if hires == row.hires && !line.may_be_ham() {
            return self.draw(line, Some(row));
        }
        let mut pixels = std::mem::take(&mut self.whole_row);
        pixels.resize(2 * WIDTH, [0; 3]);
        let Range { start, end } = row.positions;
        let collisions =
            self.draw(line, Some(Row { positions: 0..end, hires, pixels: &mut pixels }));
        let own = &pixels[start << u8::from(hires)..end << u8::from(hires)];
        if hires == row.hires {
            row.pixels.copy_from_slice(own);
        } else {
            row.pixels.as_chunks_mut().0.iter_mut().zip(own).for_each(|(two, &it)| *two = [it; 2]);
        }
        self.whole_row = pixels;
        collisions
    }

    #[inline(never)]
    fn draw(&mut self, line: &Line, mut row: Option<Row>) -> u16 {
        let Self { palette, planes, sprites, vectors, .. } = self;
        let mut hires = false;
        if row.is_some() || line.may_choose_planes() {
            planes.clear();
            if let Some(shifting) = line.shifting() {
                hires = shifting.is_hires();
                shifting.shift(line, planes, *vectors);
            }
        }
        if row.is_some() {
            palette.follow(&line.registers.palette);
        }
        sprites.begin(line.first_load.filter(|_| line.is_drawn));
        let (mut held, mut collisions) = (0, 0);
        line.registers.clone().walk(&line.writes, |registers, writes, span| {
            sprites.start(&registers.sprites, &span);
            if registers.window_open && line.is_drawn {
                collisions |= sprites.collide(registers, planes, hires, &span);
            }
            let Some(row) = &mut row else { return };
            for (index, write) in writes.iter().filter_map(|it| Some((it.colour()?, it))) {
                palette.set(index, write.value);
            }
            let Some((pixels, first)) = row.part(&span) else { return };
            if registers.window_open && line.is_shown {
                palette.paint(
                    registers,
                    &planes[first..][..pixels.len()],
                    pixels,
                    &mut held,
                    *vectors,
                );
                sprites.paint(registers, palette, planes, hires, first, pixels);
            } else {
                held = palette.paint_border(pixels);
            }
        });
        collisions
    }
}
