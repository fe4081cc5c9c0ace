//! Where an object is: pointers, velocity, wrapping and the zone. The two axes are independent.

use blitbob_blitter::ChipAddr;

use crate::error::Result;
use crate::field::{peek, poke};
use crate::object::Object;
use crate::stage::Stage;
use crate::{Field, Host, Rect, SpriteCtrl};

/// The `VisiZone` that keeps an object inside.
pub(crate) const CLAMP: i16 = -4;

struct AxisFields {
    position: Field<SpriteCtrl, i16>,
    render: Field<SpriteCtrl, i16>,
    pointer: Field<SpriteCtrl, ChipAddr>,
    velocity: Field<SpriteCtrl, ChipAddr>,
    origin: Field<SpriteCtrl, i16>,
    insets: [Field<SpriteCtrl, i16>; 2],
}

const FIELDS: [AxisFields; 2] = [
    AxisFields {
        position: SpriteCtrl::XPos,
        render: SpriteCtrl::RenderXPos,
        pointer: SpriteCtrl::XPosPtr,
        velocity: SpriteCtrl::XAdd,
        origin: SpriteCtrl::XOrigin,
        insets: [SpriteCtrl::LeftZone, SpriteCtrl::RightZone],
    },
    AxisFields {
        position: SpriteCtrl::YPos,
        render: SpriteCtrl::RenderYPos,
        pointer: SpriteCtrl::YPosPtr,
        velocity: SpriteCtrl::YAdd,
        origin: SpriteCtrl::YOrigin,
        insets: [SpriteCtrl::UpZone, SpriteCtrl::DownZone],
    },
];

/// One object along x (`N` = 0) or y (1).
struct Axis<const N: usize> {
    object: Object,
    length: i32,
    /// The view's first pixel, and the first past it.
    view: [i32; 2],
    /// What `WrapCorrect` wraps at, if it is on.
    period: Option<i32>,
    /// Whether the raster repeats after that period.
    repeats: bool,
}

impl<const N: usize> Axis<N> {
    const FIELDS: &AxisFields = &FIELDS[N];

    #[inline]
    fn new<H: Host + ?Sized>(host: &H, object: Object, stage: &Stage, size: Rect) -> Self {
        let Stage { view, raster, period, .. } = stage;
        let repeats = period[N] > 0;
        let period =
            if repeats { period[N] } else { [raster.bounds.width, raster.bounds.height][N] };
        Self {
            object,
            length: [size.width, size.height][N],
            view: [[view.x, view.right()], [view.y, view.bottom()]][N],
            period: (object.get(host, SpriteCtrl::WrapCorrect) >> N & 1 != 0).then_some(period),
            repeats,
        }
    }

    #[inline]
    fn wrap(&self, position: i16) -> i16 {
        self.period.map_or(position, |period| i32::from(position).rem_euclid(period) as i16)
    }

    /// The raster coordinate for a position: on a barrel, the repeat that meets the view.
    #[inline]
    fn render<H: Host + ?Sized>(&self, host: &H, position: i16) -> i32 {
        let relative = self.object.get(host, SpriteCtrl::Relativity) != 0;
        let corner = if relative { self.view[0] as i16 } else { 0 };
        let origin = self.object.get(host, Self::FIELDS.origin);
        let at = i32::from(position.wrapping_add(origin).wrapping_add(corner));
        let Some(period) = self.period.filter(|_| self.repeats) else { return at };
        let meets_view = |&at: &i32| at < self.view[1] && at + self.length > self.view[0];
        [at, at + period, at - period].into_iter().find(meets_view).unwrap_or(at)
    }

    /// Fetches, adds, wraps and clamps the position. Returns it and this axis's `VisiHit` bits.
    #[inline]
    fn advance<H: Host + ?Sized>(&self, host: &mut H, moves: bool) -> Result<(i16, u16)> {
        let (object, fields) = (self.object, Self::FIELDS);
        let source = object.pointer(host, fields.pointer, 2)?;
        let mut position: i16 = peek(host, source.unwrap_or(object.address_of(fields.position)));
        if moves && let Some(velocity) = object.pointer(host, fields.velocity, 2)? {
            position = position.wrapping_add(peek(host, velocity));
        }
        position = self.wrap(position);
        let (zone, mut hit) = (object.get(host, SpriteCtrl::VisiZone), 0);
        if zone != 0 {
            let [near, far] = fields.insets.map(|inset| i32::from(object.get(host, inset)));
            let (least, most) = (self.view[0] + near, self.view[1] - far - self.length);
            let at = self.render(host, position);
            hit = (u16::from(at < least) | u16::from(at > most) << 1) << (2 * N);
            if zone == CLAMP {
                position = self.wrap(position.wrapping_add((at.min(most).max(least) - at) as i16));
            }
        }
        self.store(host, position)?;
        Ok((position, hit))
    }

    #[inline]
    fn store<H: Host + ?Sized>(&self, host: &mut H, position: i16) -> Result {
        self.object.set(host, Self::FIELDS.position, position);
        if self.object.get(host, SpriteCtrl::PtrUpdate) != 0
            && let Some(at) = self.object.pointer(host, Self::FIELDS.pointer, 2)?
        {
            poke(host, at, position);
        }
        Ok(())
    }

    /// Sets the render position, taking up any change that a hook made since the move.
    #[inline]
    fn place<H: Host + ?Sized>(&self, host: &mut H, moved_to: i16) -> Result<i32> {
        let mut position = self.object.get(host, Self::FIELDS.position);
        if position != moved_to {
            position = self.wrap(position);
            self.store(host, position)?;
        }
        let at = self.render(host, position);
        self.object.set(host, Self::FIELDS.render, at as i16);
        Ok(at)
    }
}

impl Object {
    /// Moves it. Returns the new position and the edges of the zone that it is beyond.
    #[inline]
    pub(crate) fn advance<H: Host + ?Sized>(
        self,
        host: &mut H,
        stage: &Stage,
        size: Rect,
        moves: bool,
    ) -> Result<([i16; 2], u16)> {
        let (x, across) = Axis::<0>::new(host, self, stage, size).advance(host, moves)?;
        let (y, down) = Axis::<1>::new(host, self, stage, size).advance(host, moves)?;
        Ok(([x, y], across | down))
    }

    /// Its rectangle in the raster.
    #[inline]
    pub(crate) fn place<H: Host + ?Sized>(
        self,
        host: &mut H,
        stage: &Stage,
        size: Rect,
        moved_to: [i16; 2],
    ) -> Result<Rect> {
        let x = Axis::<0>::new(host, self, stage, size).place(host, moved_to[0])?;
        let y = Axis::<1>::new(host, self, stage, size).place(host, moved_to[1])?;
        Ok(Rect { x, y, ..size })
    }
}
