//! Sprites as they lie in chip RAM: their structures as `bytemuck` views, their planes as `bitvec` slices.

use bitvec::order::Msb0;
use bitvec::slice::BitSlice;
use blitbob_blitter::ChipAddr;
use bytemuck::Pod;

use crate::bitmap::Raster;
use crate::draw::{COLLISION, MASK};
use crate::error::{Result, require};
use crate::object::Object;
use crate::{AnimCtrl, Error, Host, Sprite, SpriteAnim, SpriteCtrl};

/// The rows of one plane, each as bits from left to right.
pub type Rows<'a> = Vec<&'a BitSlice<u8, Msb0>>;

fn place<T: Pod>(ram: &[u8], address: ChipAddr) -> Result<std::ops::Range<usize>> {
    let bytes = address.0 as usize..address.0 as usize + size_of::<T>();
    ram.get(bytes.clone())
        .map(|_| bytes)
        .ok_or(Error::BadHandle { address, expected: "in chip RAM" })
}

macro_rules! views {
    ($($handle:ident: $structure:ident),*) => {$(
        impl $handle {
            /// Its structure, in place.
            pub fn view<H: Host + ?Sized>(self, host: &H) -> Result<&$structure> {
                Ok(bytemuck::from_bytes(&host.ram()[place::<$structure>(host.ram(), self.0)?]))
            }

            /// Its structure, to change in place.
            pub fn view_mut<H: Host + ?Sized>(self, host: &mut H) -> Result<&mut $structure> {
                let bytes = place::<$structure>(host.ram(), self.0)?;
                Ok(bytemuck::from_bytes_mut(&mut host.ram_mut()[bytes]))
            }
        }
    )*};
}

views!(Sprite: SpriteCtrl, SpriteAnim: AnimCtrl);

impl Raster {
    pub(crate) fn rows<'a>(&self, ram: &'a [u8], plane: u8) -> Result<Rows<'a>> {
        require(plane < self.depth, || {
            format!("there are {} planes, counted from 0, and no plane {plane}", self.depth)
        })?;
        let bytes = &ram[self.planes[usize::from(plane)].0 as usize..][..self.extent() as usize];
        let rows = bytes.chunks(self.stride as usize).map(BitSlice::from_slice);
        Ok(rows.map(|row| &row[..self.bounds.width as usize]).collect())
    }
}

impl Sprite {
    /// A plane of its image, counted from 0.
    pub fn image<H: Host + ?Sized>(self, host: &H, plane: u8) -> Result<Rows<'_>> {
        let sprite = Object::unrecorded(self.0);
        sprite.image(host, sprite.size(host)?)?.rows(host.ram(), plane)
    }

    /// The plane that cuts its image out.
    pub fn mask<H: Host + ?Sized>(self, host: &H) -> Result<Rows<'_>> {
        let sprite = Object::unrecorded(self.0);
        sprite.plane(host, MASK, sprite.size(host)?)?.rows(host.ram(), 0)
    }

    /// The plane that collides.
    pub fn collision_mask<H: Host + ?Sized>(self, host: &H) -> Result<Rows<'_>> {
        let sprite = Object::unrecorded(self.0);
        sprite.plane(host, COLLISION, sprite.size(host)?)?.rows(host.ram(), 0)
    }
}
