//! The shape of a bitmap in chip RAM.

use std::ops::Range;

use blitbob_blitter::ChipAddr;
use blitbob_snapshot::{machine as form, stored};

use crate::Pixel;

/// Planes of equal size.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bitmap {
    /// What messages call it.
    pub name: String,
    /// Where each plane begins.
    pub planes: Vec<ChipAddr>,
    /// The bytes of one row of one plane.
    pub row_bytes: u32,
    /// From one row of a plane to its next.
    pub stride: u32,
    /// How many.
    pub rows: u32,
}

stored!(Bitmap as form::Bitmap { name, planes, row_bytes, stride, rows });

impl Bitmap {
    /// Whether a row of each plane comes in turn.
    pub fn is_interleaved(&self) -> bool {
        self.stride > self.row_bytes
    }

    pub(crate) fn plane_bytes(&self) -> u32 {
        self.rows.saturating_sub(1).saturating_mul(self.stride).saturating_add(self.row_bytes)
    }

    /// From its lowest byte to the end of its highest.
    pub fn extent(&self) -> Range<u32> {
        let starts = || self.planes.iter().map(|plane| plane.0);
        starts().min().unwrap_or(0)..starts().max().unwrap_or(0).saturating_add(self.plane_bytes())
    }

    /// The plane that holds an address, and how far into it that is.
    pub(crate) fn plane_of(&self, address: u32) -> Option<(usize, u32)> {
        let offsets = self.planes.iter().map(|plane| address.wrapping_sub(plane.0));
        let holds = |offset: u32| {
            offset < self.plane_bytes() && offset % self.stride.max(1) < self.row_bytes
        };
        offsets.enumerate().find(|&(_, offset)| holds(offset))
    }

    /// The first of `bits` in the word at an address.
    pub(crate) fn pixel(&self, address: u32, bits: u16) -> Option<Pixel> {
        let ((plane, offset), stride) = (self.plane_of(address)?, self.stride.max(1));
        let at = [offset % stride * 8 + bits.leading_zeros() % 16, offset / stride];
        Some(Pixel { bitmap: self.name.clone(), plane, at })
    }
}
