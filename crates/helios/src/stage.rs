//! A slice's private structure, and one of its buffers as a pass sees it.

use blitbob_blitter::ChipAddr;

use crate::bitmap::Raster;
use crate::error::Result;
use crate::field::{Private, private_fields};
use crate::{BitMap, Buffering, Error, Host, Rect, Slice};

private_fields! { 0;
    /// Where the view's corner is wanted. Each pass latches it for the buffer that it draws.
    pub(crate) CORNER: [i32; 2],
    pub(crate) VIEW_SIZE: [i32; 2],
    pub(crate) MARGIN: [i32; 2],
    /// Not 0 along an axis that wraps. Each pass stores the length of the playfield there.
    pub(crate) PERIOD: [i32; 2],
    pub(crate) BUFFERING: u16,
    pub(crate) MODE: u16,
    pub(crate) INSTALLED: bool,
    pub(crate) BELOW: ChipAddr,
    pub(crate) NEXT_BUFFER: bool,
    pub(crate) BACKDROP: ChipAddr,
    pub(crate) MASK: ChipAddr,
    BUFFER_1: ChipAddr,
    BUFFER_2: ChipAddr,
    CORNER_1: [i32; 2],
    CORNER_2: [i32; 2],
    ERASES_1: ChipAddr,
    ERASES_2: ChipAddr,
    DIRTY_1: Rect,
    DIRTY_2: Rect,
    LISTED_1: u32,
    LISTED_2: u32,
    pub(crate) COLOURS: u16,
    => FIELDS_END
}
pub(crate) const BUFFERS: [Private<ChipAddr>; 2] = [BUFFER_1, BUFFER_2];
pub(crate) const CORNERS: [Private<[i32; 2]>; 2] = [CORNER_1, CORNER_2];
/// Each buffer's newest pending erase.
pub(crate) const ERASES: [Private<ChipAddr>; 2] = [ERASES_1, ERASES_2];
/// With triple buffering, the hull of all that was drawn in each buffer.
pub(crate) const DIRTY: [Private<Rect>; 2] = [DIRTY_1, DIRTY_2];
/// What each Copper list shows of this slice, or 0 if it must be rebuilt.
pub(crate) const LISTED: [Private<u32>; 2] = [LISTED_1, LISTED_2];
pub(crate) const PALETTE: u32 = FIELDS_END;
/// Six planes show no more.
pub(crate) const MAX_COLOURS: usize = 64;
pub(crate) const SIZE: u32 = PALETTE + 768;

/// The fields at the end of a slice. A snapshot of 0.1 or 0.2 may have colours there, which
/// [`Helios::upgrade`](crate::Helios::upgrade) clears.
pub(crate) mod band {
    use blitbob_blitter::ChipAddr;

    use crate::field::{Private, private_fields};

    private_fields! { super::SIZE - 32;
        /// In both of two playfields, the front one. Otherwise null.
        pub(crate) FRONT: ChipAddr,
        pub(crate) REAR: ChipAddr,
        pub(crate) BPLCON2: u16,
        pub(crate) BEFORE_FORTH: u16,
        /// The beam line of its top row, or 0 to follow the slice above.
        pub(crate) TOP_LINE: u16,
        /// It is no part of the display that is on show.
        pub(crate) OFF_SHOW: bool,
        MOVES_1: ChipAddr,
        MOVES_2: ChipAddr,
        => END
    }
    const _: () = assert!(END <= super::SIZE);

    /// Where each Copper list has the MOVEs that place its view, or null.
    pub(crate) const MOVES: [Private<ChipAddr>; 2] = [MOVES_1, MOVES_2];
}

#[inline]
pub(crate) fn drawing_buffer<H: Host + ?Sized>(host: &H, slice: Slice) -> usize {
    NEXT_BUFFER.get(host, slice.0).into()
}

pub(crate) fn finished_buffer<H: Host + ?Sized>(host: &H, slice: Slice) -> usize {
    let single = BUFFERING.get(host, slice.0) == Buffering::Single as u16;
    if single { 0 } else { 1 - drawing_buffer(host, slice) }
}

/// Has both Copper lists rebuilt before they are next used.
pub(crate) fn unlist<H: Host + ?Sized>(host: &mut H, slice: Slice) {
    for listed in LISTED {
        listed.set(host, slice.0, 0);
    }
}

/// One buffer of a slice, checked, and good until the next hook runs.
#[derive(Clone, Copy)]
pub(crate) struct Stage {
    pub slice: Slice,
    pub buffering: Buffering,
    pub buffer: usize,
    pub raster: Raster,
    pub view: Rect,
    pub period: [i32; 2],
}

impl Stage {
    #[inline]
    pub fn drawing<H: Host + ?Sized>(host: &H, slice: Slice) -> Result<Self> {
        Self::load(host, slice, drawing_buffer(host, slice))
    }

    pub fn finished<H: Host + ?Sized>(host: &H, slice: Slice) -> Result<Self> {
        Self::load(host, slice, finished_buffer(host, slice))
    }

    #[inline]
    pub fn load<H: Host + ?Sized>(host: &H, slice: Slice, buffer: usize) -> Result<Self> {
        let buffering = slice.buffering(host)?;
        let raster = BitMap(BUFFERS[buffer].get(host, slice.0)).raster(host)?;
        let [width, height] = VIEW_SIZE.get(host, slice.0);
        let view = Rect::new(0, 0, width, height);
        if !raster.bounds.contains(view) || raster.depth > 6 {
            return Err(Error::Damaged { what: "slice", near: slice.0 });
        }
        let [wraps, margin] = [PERIOD, MARGIN].map(|field| field.get(host, slice.0));
        let room = [raster.bounds.width - width, raster.bounds.height - height];
        let period = [0, 1]
            .map(|axis| if wraps[axis] == 0 { 0 } else { (room[axis] - 2 * margin[axis]).max(0) });
        let mut stage = Self { slice, buffering, buffer, raster, view, period };
        stage.view = stage.view_from(CORNERS[buffer].get(host, slice.0));
        Ok(stage)
    }

    /// The view with its corner as near to the given one as the raster allows.
    #[inline]
    pub fn view_from(&self, [x, y]: [i32; 2]) -> Rect {
        let settle = |at: i32, most: i32, period: i32| {
            let goes_round = period > 0 && !(0..=most).contains(&at);
            if goes_round { at.rem_euclid(period) } else { at }.clamp(0, most)
        };
        let x = settle(x, self.raster.bounds.width - self.view.width, self.period[0]);
        let y = settle(y, self.raster.bounds.height - self.view.height, self.period[1]);
        Rect { x, y, ..self.view }
    }
}
