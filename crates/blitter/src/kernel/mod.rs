//! Kernels: many words of an undisturbed blit at once.
//!
//! `block` decides what a kernel may do and brings the chip's state up to date, `rows` is the one
//! loop that does it, and `lanes` and `vector` are the word sizes that the loop runs on.

mod block;
mod lanes;
mod pixels;
mod rows;
#[cfg(feature = "simd")]
mod vector;

pub(crate) use self::rows::Loops;

/// Which kernels to use. Only tests ask for less than the best.
#[derive(Clone, Copy, Debug)]
pub enum Kernels {
    Best,
    #[cfg(test)]
    Scalar,
    #[cfg(all(test, feature = "simd"))]
    Level(fearless_simd::Level),
}

#[cfg(feature = "simd")]
impl Kernels {
    #[inline]
    #[cfg_attr(not(test), expect(clippy::unnecessary_wraps))]
    fn level(self) -> Option<fearless_simd::Level> {
        match self {
            Self::Best => Some(fearless_simd::Level::new()),
            #[cfg(test)]
            Self::Scalar => None,
            #[cfg(test)]
            Self::Level(level) => Some(level),
        }
    }
}
