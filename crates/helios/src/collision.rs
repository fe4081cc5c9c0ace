//! Pixel-exact collisions.
//!
//! Objects are tested where this pass drew them, in the order of installation: each against the
//! background, then against every later one. The broad phase knows only those rectangles. Flags,
//! masks and planes are read as each pair comes up, so a hook's changes count at once.

use std::ops::Range;

use crate::bitmap::Raster;
use crate::blit::Transfer;
use crate::draw::COLLISION;
use crate::error::Result;
use crate::field::NULL;
use crate::object::Object;
use crate::stage::Stage;
use crate::{Event, Helios, Hook, Host, Purpose, Rect, Slice, SpriteCtrl};

/// The bit of `HitMask` that meets the background.
const BACKGROUND: u32 = 1;

/// An object as this pass placed it.
#[derive(Clone, Copy)]
pub(crate) struct Body {
    pub object: Object,
    pub sprite: Object,
    pub slice: Slice,
    pub place: Rect,
    pub on_screen: bool,
}

impl Body {
    /// Whether its collision plane has a pixel in common with `other`, which lies at `place`.
    fn touches<H: Host + ?Sized>(&self, host: &mut H, other: &Raster, place: Rect) -> Result<bool> {
        let Some(shared) = self.place.overlap(place) else { return Ok(false) };
        let own = self.plane(host)?;
        let transfer = Transfer {
            purpose: Purpose::Collision,
            object: Some(self.object.address),
            from: [shared.x - self.place.x, shared.y - self.place.y],
            to: Rect { x: shared.x - place.x, y: shared.y - place.y, ..shared },
        };
        Ok(transfer.touches(host, &own, other))
    }

    fn plane<H: Host + ?Sized>(&self, host: &H) -> Result<Raster> {
        self.sprite.plane(host, COLLISION, self.place)
    }
}

/// For each 16-pixel band along one axis, a bit for each body that reaches into it. Bands 1024
/// pixels apart share their bits.
struct Bands {
    bits: Vec<u64>,
    words: usize,
}

impl Bands {
    const COUNT: usize = 64;

    fn new(extents: impl ExactSizeIterator<Item = Range<i32>>) -> Self {
        let words = extents.len().div_ceil(64);
        let mut bits = vec![0; Self::COUNT * words];
        for (index, extent) in extents.enumerate() {
            for band in Self::covering(&extent) {
                bits[band * words + index / 64] |= 1 << (index % 64);
            }
        }
        Self { bits, words }
    }

    #[inline]
    fn covering(extent: &Range<i32>) -> impl Iterator<Item = usize> + use<> {
        ((extent.start >> 4)..((extent.end + 15) >> 4)).map(|band| band as usize % Self::COUNT)
    }

    /// One word of the set of bodies that share a band with `extent`.
    #[inline]
    fn near(&self, extent: &Range<i32>, word: usize) -> u64 {
        Self::covering(extent).fold(0, |near, band| near | self.bits[band * self.words + word])
    }
}

impl Helios {
    /// Clears the `CollFlag` of every installed object.
    #[doc(alias = "CLEARCOLLISIONS")]
    pub fn clear_collisions<H: Host + ?Sized>(self, host: &mut H) -> Result {
        self.installed(host)?
            .into_iter()
            .for_each(|object| object.set(host, SpriteCtrl::CollFlag, 0));
        Ok(())
    }

    pub(crate) fn collide<H: Host + ?Sized>(self, host: &mut H, bodies: &[Body]) -> Result {
        if bodies.iter().all(|body| body.object.get(host, SpriteCtrl::CollFlag) == 0) {
            return Ok(());
        }
        let across = |body: &Body| body.place.x..body.place.right();
        let down = |body: &Body| body.place.y..body.place.bottom();
        let columns = Bands::new(bodies.iter().map(across));
        let rows = Bands::new(bodies.iter().map(down));
        for (index, this) in bodies.iter().enumerate() {
            if !self.is_solid(host, this) {
                continue;
            }
            host.note(Event::Scanned { others: (bodies.len() - index - 1) as u32 });
            self.meet_background(host, this)?;
            for word in index / 64..columns.words {
                let mut near = columns.near(&across(this), word) & rows.near(&down(this), word);
                while near != 0 {
                    let other = 64 * word + near.trailing_zeros() as usize;
                    near &= near - 1;
                    if other > index {
                        self.meet(host, this, &bodies[other])?;
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn is_solid<H: Host + ?Sized>(self, host: &H, body: &Body) -> bool {
        let Body { object, sprite, on_screen, .. } = *body;
        object.get(host, SpriteCtrl::CollFlag) != 0
            && (on_screen || object.get(host, SpriteCtrl::CollideAlways) != 0)
            && self.is_present(host, object)
            && sprite.exists(host)
            && sprite.get(host, SpriteCtrl::CollPlane) != NULL
    }

    fn meet_background<H: Host + ?Sized>(self, host: &mut H, this: &Body) -> Result {
        let Body { object, sprite, slice, .. } = *this;
        if object.get(host, SpriteCtrl::HitMask) & BACKGROUND == 0
            || sprite.get(host, SpriteCtrl::TgtMaskPlane) == NULL
        {
            return Ok(());
        }
        let mut mask = Stage::drawing(host, slice)?.raster;
        mask.planes[0] =
            sprite.pointer(host, SpriteCtrl::TgtMaskPlane, mask.extent())?.unwrap_or(NULL);
        if this.touches(host, &mask, mask.bounds)? {
            let (this, mask) = (object.address, BACKGROUND);
            host.note(Event::Collision { this, other: None, mask, slice });
            object.lend(host, sprite);
            keep_masks(host, sprite);
            self.run_hooks_with(host, object, Hook::Collision, (sprite.address, slice.0, mask))?;
            self.survives(host, object)?;
        }
        Ok(())
    }

    #[inline]
    fn meet<H: Host + ?Sized>(self, host: &mut H, a: &Body, b: &Body) -> Result {
        if a.slice != b.slice || a.place.overlap(b.place).is_none() {
            return Ok(());
        }
        let hits = |this: &Body, other: &Body| {
            this.object.get(host, SpriteCtrl::HitMask) & other.object.get(host, SpriteCtrl::MeMask)
        };
        let mask = hits(a, b) | hits(b, a);
        let ready = |body: &Body| {
            body.object.get(host, SpriteCtrl::CollHandler) != NULL && self.is_solid(host, body)
        };
        if mask == 0 || !ready(a) || !ready(b) {
            return Ok(());
        }
        let (this, other) = (a.object.address, b.object.address);
        host.note(Event::PairExamined { this, other });
        // The one further right goes through the shifter, so that its edge starts a word.
        let (left, right) = if a.place.x <= b.place.x { (a, b) } else { (b, a) };
        if !right.touches(host, &left.plane(host)?, left.place)? {
            return Ok(());
        }
        host.note(Event::Collision { this, other: Some(other), mask, slice: a.slice });
        for (this, other) in [(a, b), (b, a)] {
            for body in [other, this] {
                body.object.lend(host, body.sprite);
                keep_masks(host, body.sprite);
            }
            let arguments = (this.sprite.address, other.sprite.address, mask);
            self.run_hooks_with(host, this.object, Hook::Collision, arguments)?;
        }
        self.survives(host, a.object)?;
        self.survives(host, b.object).map(drop)
    }
}

fn keep_masks<H: Host + ?Sized>(host: &mut H, sprite: Object) {
    sprite.set(host, SpriteCtrl::CollHitMask, sprite.get(host, SpriteCtrl::HitMask));
    sprite.set(host, SpriteCtrl::CollMeMask, sprite.get(host, SpriteCtrl::MeMask));
}
