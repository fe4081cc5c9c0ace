//! What the display fetched in a frame, as runs of rows.

use blitbob_blitter::{ChipAddr, Slots};

use crate::Bitmap;

/// Fewer rows with one stride are an effect, and say nothing of a bitmap.
const FEWEST_ROWS: u32 = 4;
const LINE: u64 = blitbob_chipset::LINE.0;

/// Rows of one plane that were fetched in consecutive lines, equally far apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Strip {
    pub plane: u8,
    pub line: u16,
    pub start: u32,
    pub stride: u32,
    pub rows: u32,
    pub bytes: u32,
    /// When its first row was fetched.
    pub at: Slots,
}

impl Strip {
    pub fn end(&self) -> u32 {
        self.start + (self.rows - 1) * self.stride + self.bytes
    }

    /// When the row with this address was fetched, or else the nearest.
    pub fn time_near(&self, address: u32) -> Slots {
        let row = (address.saturating_sub(self.start) / self.stride).min(self.rows - 1);
        self.at + Slots(u64::from(row) * LINE)
    }

    /// The line and the time at which any of these bytes were fetched.
    pub fn fetch_of(&self, start: u32, end: u32) -> Option<(u16, Slots)> {
        let row = ((end - 1).checked_sub(self.start)? / self.stride).min(self.rows - 1);
        let overlaps = start < self.start + row * self.stride + self.bytes;
        overlaps.then(|| (self.line + row as u16, self.at + Slots(u64::from(row) * LINE)))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Display {
    open: [Option<Strip>; 6],
    closed: Vec<Strip>,
    /// The line in which the window opened as the last frame ended.
    first_line: u16,
    /// The last frame's, and those of the frames before, in which a swap's other buffers were shown.
    pub strips: Vec<Strip>,
    pub earlier: [Vec<Strip>; 3],
    /// The last frame's strips, joined where they were fetched together.
    pub views: Vec<Bitmap>,
}

impl Display {
    #[inline]
    pub fn fetched(&mut self, mut new: Strip) {
        let open = &mut self.open[usize::from(new.plane % 6)];
        let is_next = |it: &&mut Strip| {
            it.bytes == new.bytes && u32::from(it.line) + it.rows == u32::from(new.line)
        };
        if let Some(strip) = open.as_mut().filter(is_next) {
            if strip.rows == 1 {
                strip.stride = new.start.wrapping_sub(strip.start);
            }
            if new.start == strip.start.wrapping_add(strip.rows.wrapping_mul(strip.stride)) {
                if new.rows == 1 || new.stride == strip.stride {
                    strip.rows += new.rows;
                    return;
                }
                // Only its first row goes on with the strip.
                strip.rows += 1;
                new.line += 1;
                new.rows -= 1;
                new.start = new.start.wrapping_add(new.stride);
                new.at += Slots(LINE);
            }
        }
        self.closed.extend(open.replace(new).filter(is_regular));
    }

    /// Leaves out all that this frame has fetched.
    pub fn forget_frame(&mut self) {
        self.open = Default::default();
        self.closed.clear();
    }

    /// `first_line` is the one in which the window now opens.
    pub fn end_frame(&mut self, first_line: u16) {
        self.closed.extend(self.open.iter_mut().filter_map(Option::take).filter(is_regular));
        // Until DIWSTRT is written the window opens in line 0, and fetches from wherever it is aimed.
        if std::mem::replace(&mut self.first_line, first_line) == 0 {
            self.closed.retain(|strip| strip.line >= first_line);
        }
        self.closed.sort_by_key(|strip| (strip.line, strip.rows, strip.stride, strip.plane));
        self.earlier.rotate_right(1);
        self.earlier[0] = std::mem::replace(&mut self.strips, std::mem::take(&mut self.closed));
        self.views.clear();
        for band in
            self.strips.chunk_by(|a, b| (a.line, a.rows, a.stride) == (b.line, b.rows, b.stride))
        {
            // Two playfields have bitmaps of their own, which only their distances give away.
            let field = |odd: u8| {
                band.iter().filter(|strip| strip.plane % 2 == odd).copied().collect::<Vec<_>>()
            };
            let evenly_spaced = band.windows(3).all(|it| {
                it[1].start.wrapping_sub(it[0].start) == it[2].start.wrapping_sub(it[1].start)
            });
            if evenly_spaced {
                self.views.push(view_of(band));
            } else {
                self.views.extend(
                    [field(0), field(1)].iter().filter(|it| !it.is_empty()).map(|it| view_of(it)),
                );
            }
        }
    }
}

/// A stride may be a word or two short of what is fetched, where that is scrolled out of sight.
fn is_regular(strip: &Strip) -> bool {
    strip.rows >= FEWEST_ROWS
        && (strip.bytes.saturating_sub(4).max(2)..0x8000).contains(&strip.stride)
}

fn view_of(band: &[Strip]) -> Bitmap {
    let Strip { stride, rows, bytes, start, .. } = band[0];
    let gaps = band.iter().map(|strip| strip.start.abs_diff(start));
    let gap = gaps
        .filter(|&gap| gap + 4 >= bytes && gap < stride && stride.is_multiple_of(gap.max(1)))
        .min();
    let planes = band.iter().map(|strip| ChipAddr(strip.start)).collect();
    Bitmap {
        name: String::new(),
        planes,
        row_bytes: gap.filter(|&gap| gap > 0).unwrap_or(stride),
        stride,
        rows,
    }
}
