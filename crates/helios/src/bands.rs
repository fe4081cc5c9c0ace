//! Which slices the display shows, where, and in pairs as two playfields.

use crate::error::{Result, require};
use crate::field::NULL;
use crate::heap::{self, Kind};
use crate::stage::{self, COLOURS, INSTALLED, MAX_COLOURS, PALETTE, PERIOD, band};
use crate::{DisplayMode, Helios, Host, Slice};

impl Slice {
    /// The fields that a HeliOS program may use, by their names after `SliceControl_`.
    pub const FIELDS: [(&str, u32); 6] = [
        ("HWrapFlag", PERIOD.offset()),
        ("VWrapFlag", PERIOD.offset() + 2),
        ("DPSControl1", band::FRONT.offset()),
        ("DPSControl2", band::REAR.offset()),
        ("BPLCON2", band::BPLCON2.offset()),
        ("BeforeForth", band::BEFORE_FORTH.offset()),
    ];

    /// The front and the rear playfield, if it is one of two.
    pub fn playfields<H: Host + ?Sized>(self, host: &H) -> Option<[Self; 2]> {
        let fields = [band::FRONT, band::REAR].map(|field| Self(field.get(host, self.0)));
        let is_sound =
            fields.contains(&self) && fields.iter().all(|it| heap::holds(host, it.0, Kind::Slice));
        is_sound.then_some(fields)
    }

    /// Whether the rear playfield has been given priority over the front one.
    pub fn shows_rear_first<H: Host + ?Sized>(self, host: &H) -> bool {
        const PF2PRI: u16 = 0x40;
        self.playfields(host)
            .is_some_and(|[front, _]| band::BPLCON2.get(host, front.0) & PF2PRI != 0)
    }

    /// Puts its top row on a beam line, or as soon after it as the slice above allows.
    pub fn set_top_line<H: Host + ?Sized>(self, host: &mut H, line: u16) -> Result {
        band::TOP_LINE.set(host, self.check(host)?, line);
        stage::unlist(host, self);
        Ok(())
    }
}

impl Helios {
    /// Makes two slices the playfields of one band. The front one's palette has the colours of
    /// both: eight for itself, and then eight for the rear. Each is still installed on its own.
    #[doc(alias = "MAKEDPSLICECONTROL")]
    pub fn join_playfields<H: Host + ?Sized>(
        self,
        host: &mut H,
        front: Slice,
        rear: Slice,
    ) -> Result {
        let [near, far] = [front.depth(host)?, rear.depth(host)?];
        let mode = front.mode(host)?;
        let most = if mode == DisplayMode::Hires { 2 } else { 3 };
        require(near <= most && (far == near || far + 1 == near), || {
            format!(
                "the front playfield has up to {most} planes and the rear as many or one fewer, not {near} and {far}"
            )
        })?;
        let size = |slice: Slice| slice.view(host).map(super::rect::Rect::at_origin);
        require(front != rear && mode == rear.mode(host)? && size(front)? == size(rear)?, || {
            "two playfields are two slices with the same mode and the same size of view".into()
        })?;
        for slice in [front, rear] {
            band::FRONT.set(host, slice.0, front.0);
            band::REAR.set(host, slice.0, rear.0);
        }
        let installed = self.slices(host)?;
        if installed.is_empty() { Ok(()) } else { self.stack(host, &installed) }
    }

    /// Shows just these of the installed slices, from the top down. The others go on unseen.
    #[doc(alias = "SHOWDISPLAY")]
    pub fn show_only<H: Host + ?Sized>(self, host: &mut H, shown: &[Slice]) -> Result {
        let before = self.slices(host)?;
        let place = |host: &H, slice: Slice| {
            let front = slice.playfields(host).map_or(slice, |[front, _]| front);
            shown.iter().position(|&it| it == front)
        };
        let mut slices = before.clone();
        slices.sort_by_key(|&slice| place(host, slice).unwrap_or(usize::MAX));
        let mut has_changed = slices != before;
        for &slice in &slices {
            let is_off = place(host, slice).is_none();
            has_changed |= band::OFF_SHOW.get(host, slice.0) != is_off;
            band::OFF_SHOW.set(host, slice.0, is_off);
        }
        if has_changed { self.stack(host, &slices) } else { Ok(()) }
    }

    /// A slice for each band of the display, from the top down. Of two playfields it is the front one.
    pub fn bands<H: Host + ?Sized>(self, host: &H) -> Result<Vec<Slice>> {
        let shown = self.slices(host)?.into_iter().filter(|it| !band::OFF_SHOW.get(host, it.0));
        let mut bands: Vec<_> =
            shown.map(|it| it.playfields(host).map_or(it, |[front, _]| front)).collect();
        bands.dedup();
        Ok(bands)
    }

    /// Whether a slice is installed.
    pub fn has_installed<H: Host + ?Sized>(self, host: &H, slice: Slice) -> bool {
        slice.0 != NULL && slice.check(host).is_ok() && INSTALLED.get(host, slice.0)
    }

    /// Brings a handler that release 0.1 or 0.2 left in this RAM up to date: its slices could have
    /// 256 colours. It does nothing to a later one.
    pub fn upgrade<H: Host + ?Sized>(self, host: &mut H) -> Result {
        for block in self.blocks(host, Kind::Slice)? {
            if usize::from(COLOURS.get(host, block.at)) > MAX_COLOURS && block.room() >= stage::SIZE
            {
                COLOURS.set(host, block.at, MAX_COLOURS as u16);
                let slice = &mut host.ram_mut()[block.at.0 as usize..][..stage::SIZE as usize];
                slice[PALETTE as usize + 3 * MAX_COLOURS..].fill(0);
            }
        }
        Ok(())
    }
}
