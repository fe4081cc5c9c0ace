//! Rectangles of pixels.

/// A rectangle of pixels, by its top left corner and its size.
///
/// ```
/// use blitbob_helios::Rect;
///
/// assert_eq!(Rect::new(16, 16, 320, 256).right(), 336);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Rect {
    /// The leftmost column.
    pub x: i32,
    /// The top row.
    pub y: i32,
    /// The number of columns.
    pub width: i32,
    /// The number of rows.
    pub height: i32,
}

impl Rect {
    /// The rectangle with that corner and size.
    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width, height }
    }

    /// The first column past it.
    pub const fn right(self) -> i32 {
        self.x.saturating_add(self.width)
    }

    /// The first row past it.
    pub const fn bottom(self) -> i32 {
        self.y.saturating_add(self.height)
    }

    pub(crate) fn is_empty(self) -> bool {
        self.width <= 0 || self.height <= 0
    }

    pub(crate) fn contains(self, inner: Self) -> bool {
        self.overlap(inner) == Some(inner)
    }

    #[inline]
    pub(crate) fn overlap(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        (x < right && y < bottom).then(|| Self::new(x, y, right - x, bottom - y))
    }

    /// The smallest rectangle that holds both.
    pub(crate) fn hull(self, other: Self) -> Self {
        if self.is_empty() {
            return other;
        }
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Self::new(x, y, right - x, bottom - y)
    }

    /// Widened to the words that it touches.
    #[inline]
    pub(crate) fn whole_words(self) -> Self {
        let x = self.x & !15;
        Self { x, width: ((self.right() + 15) & !15) - x, ..self }
    }

    /// The same size with its corner at (0, 0).
    #[inline]
    pub(crate) fn at_origin(self) -> Self {
        Self { x: 0, y: 0, ..self }
    }
}
