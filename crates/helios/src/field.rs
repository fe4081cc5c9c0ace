//! Typed, big-endian access to structures in chip RAM.
//!
//! These accesses never fail: outside RAM a read gives zero and a write does nothing. Pointers
//! that come from users are checked with [`fits`] first, so that they get an error.

use std::fmt;
use std::marker::PhantomData;

use blitbob_blitter::ChipAddr;

use crate::{Host, Rect};

pub(crate) const NULL: ChipAddr = ChipAddr(0);

mod sealed {
    pub trait Stored: Copy {
        const BYTES: u32;
        fn load(ram: &[u8], at: usize) -> Self;
        fn store(self, ram: &mut [u8], at: usize);
    }
}
pub(crate) use sealed::Stored;

/// What a [`Field`] can hold: `i16`, `u16`, `u32` or `ChipAddr`.
pub trait Value: Stored {}

macro_rules! integers {
    ($($int:ty),*) => {$(
        impl Value for $int {}

        impl Stored for $int {
            const BYTES: u32 = <$int>::BITS / 8;

            #[inline]
            fn load(ram: &[u8], at: usize) -> Self {
                ram.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |b| Self::from_be_bytes(*b))
            }

            #[inline]
            fn store(self, ram: &mut [u8], at: usize) {
                if let Some(bytes) = ram.get_mut(at..).and_then(<[u8]>::first_chunk_mut) {
                    *bytes = self.to_be_bytes();
                }
            }
        }
    )*};
}
integers!(i16, u16, u32);

impl Value for ChipAddr {}

impl Stored for ChipAddr {
    const BYTES: u32 = 4;

    #[inline]
    fn load(ram: &[u8], at: usize) -> Self {
        Self(u32::load(ram, at))
    }

    #[inline]
    fn store(self, ram: &mut [u8], at: usize) {
        self.0.store(ram, at);
    }
}

impl Stored for bool {
    const BYTES: u32 = 2;

    #[inline]
    fn load(ram: &[u8], at: usize) -> Self {
        u16::load(ram, at) != 0
    }

    #[inline]
    fn store(self, ram: &mut [u8], at: usize) {
        u16::from(self).store(ram, at);
    }
}

/// An (x, y) pair of words.
impl Stored for [i32; 2] {
    const BYTES: u32 = 4;

    #[inline]
    fn load(ram: &[u8], at: usize) -> Self {
        let both = u32::load(ram, at);
        [i32::from((both >> 16) as i16), i32::from(both as i16)]
    }

    #[inline]
    fn store(self, ram: &mut [u8], at: usize) {
        ((self[0] as u32) << 16 | self[1] as u32 & 0xFFFF).store(ram, at);
    }
}

impl Stored for Rect {
    const BYTES: u32 = 8;

    #[inline]
    fn load(ram: &[u8], at: usize) -> Self {
        let [[x, y], [width, height]] = [at, at.wrapping_add(4)].map(|at| Stored::load(ram, at));
        Self::new(x, y, width, height)
    }

    #[inline]
    fn store(self, ram: &mut [u8], at: usize) {
        [self.x, self.y].store(ram, at);
        [self.width, self.height].store(ram, at.wrapping_add(4));
    }
}

#[inline]
pub(crate) fn peek<T: Stored, H: Host + ?Sized>(host: &H, at: ChipAddr) -> T {
    T::load(host.ram(), at.0 as usize)
}

#[inline]
pub(crate) fn poke<T: Stored, H: Host + ?Sized>(host: &mut H, at: ChipAddr, value: T) {
    value.store(host.ram_mut(), at.0 as usize);
}

/// Whether `at` is an even address, not null, with that many bytes of RAM behind it.
#[inline]
pub(crate) fn fits<H: Host + ?Sized>(host: &H, at: ChipAddr, bytes: u32) -> bool {
    at != NULL && at.0 & 1 == 0 && u64::from(at.0) + u64::from(bytes) <= host.ram().len() as u64
}

/// What an error says of a pointer that fails [`fits`].
pub(crate) const WILD: &str = "is null, odd or runs outside chip RAM";

/// Copies within RAM, if both ends lie in it.
pub(crate) fn copy<H: Host + ?Sized>(host: &mut H, from: ChipAddr, to: ChipAddr, bytes: u32) {
    if fits(host, from, bytes) && fits(host, to, bytes) {
        host.ram_mut().copy_within(from.0 as usize..(from.0 + bytes) as usize, to.0 as usize);
    }
}

/// A field of structure `S` that holds a `T`.
///
/// ```
/// use blitbob_helios::SpriteCtrl;
///
/// assert_eq!((SpriteCtrl::XPos.name(), SpriteCtrl::XPos.offset()), ("XPos", 204));
/// ```
pub struct Field<S, T> {
    name: &'static str,
    offset: u32,
    types: PhantomData<fn(S) -> T>,
}

impl<S, T> Field<S, T> {
    pub(crate) const fn new(name: &'static str, offset: u32) -> Self {
        Self { name, offset, types: PhantomData }
    }

    /// The manual's name, without the structure's prefix.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// Bytes from the start of the structure.
    pub const fn offset(self) -> u32 {
        self.offset
    }

    #[inline]
    pub(crate) fn get<H: Host + ?Sized>(self, host: &H, base: ChipAddr) -> T
    where
        T: Stored,
    {
        peek(host, base + self.offset)
    }

    #[inline]
    pub(crate) fn set<H: Host + ?Sized>(self, host: &mut H, base: ChipAddr, value: T)
    where
        T: Stored,
    {
        poke(host, base + self.offset, value);
    }
}

impl<S, T> Clone for Field<S, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S, T> Copy for Field<S, T> {}

impl<S, T> fmt::Debug for Field<S, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// A field of one of the handler's own structures.
pub(crate) type Private<T> = Field<(), T>;

/// Lays private fields end to end from `$start`, and names the offset that follows them.
macro_rules! private_fields {
    (@from $start:expr; $(#[$doc:meta])* $vis:vis $name:ident: $type:ty, $($rest:tt)*) => {
        $(#[$doc])*
        $vis const $name: $crate::field::Private<$type> = $crate::Field::new(stringify!($name), $start);
        $crate::field::private_fields!(
            @from $name.offset() + <$type as $crate::field::Stored>::BYTES; $($rest)*
        );
    };
    (@from $start:expr; => $vis:vis $end:ident) => {
        $vis const $end: u32 = $start;
    };
    ($start:expr; $($(#[$doc:meta])* $vis:vis $name:ident: $type:ty,)* => $end_vis:vis $end:ident) => {
        $crate::field::private_fields!(@from $start; $($(#[$doc])* $vis $name: $type,)* => $end_vis $end);
        /// The names and the offsets, for the 68000 code.
        #[allow(dead_code, reason = "that code needs only some of the structures")]
        pub(crate) const OFFSETS: &[(&str, u32)] = &[$((stringify!($name), $name.offset())),*];
    };
}
pub(crate) use private_fields;

/// Declares a typed address, and accessors if it has a table of fields.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident $(with $table:ty)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) ChipAddr);

        impl $name {
            /// The handle for an address. It is checked when the handler is given it.
            pub const fn at(address: ChipAddr) -> Self {
                Self(address)
            }

            /// Its address in chip RAM.
            pub const fn address(self) -> ChipAddr {
                self.0
            }

            $(
            /// Reads a field.
            #[inline]
            pub fn get<T: $crate::Value, H: $crate::Host + ?Sized>(
                self,
                host: &H,
                field: $crate::Field<$table, T>,
            ) -> T {
                field.get(host, self.0)
            }

            /// Writes a field.
            #[inline]
            pub fn set<T: $crate::Value, H: $crate::Host + ?Sized>(
                self,
                host: &mut H,
                field: $crate::Field<$table, T>,
                value: T,
            ) {
                field.set(host, self.0, value);
            }

            /// Where a field is, for pointers that aim at it.
            pub fn address_of<T>(self, field: $crate::Field<$table, T>) -> ChipAddr {
                self.0 + field.offset()
            }
            )?
        }

        impl From<$name> for ChipAddr {
            fn from(handle: $name) -> Self {
                handle.0
            }
        }
    };
}
pub(crate) use handle;
