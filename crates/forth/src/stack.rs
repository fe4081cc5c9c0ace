//! The stacks, and the Rust types that stand for what is on them.

use blitbob_blitter::ChipAddr;

use crate::Fault;
use crate::error::Result;
use crate::vm::Vm;

pub(crate) const CELLS: u16 = 512;
pub(crate) const BYTES: u32 = 2 * CELLS as u32;

/// An integer as it lies in memory.
pub(crate) trait Cell: Copy {
    fn read(bytes: &[u8]) -> Self;
    fn write(self, bytes: &mut [u8]);
}

macro_rules! cells {
    ($($int:ty),*) => {$(
        impl Cell for $int {
            #[inline]
            fn read(bytes: &[u8]) -> Self {
                bytes.first_chunk().map_or(0, |bytes| Self::from_be_bytes(*bytes))
            }

            #[inline]
            fn write(self, bytes: &mut [u8]) {
                bytes[..size_of::<Self>()].copy_from_slice(&self.to_be_bytes());
            }
        }
    )*};
}
cells!(u8, i16, u16, i32, u32);

impl Cell for ChipAddr {
    fn read(bytes: &[u8]) -> Self {
        Self(u32::read(bytes))
    }

    fn write(self, bytes: &mut [u8]) {
        self.0.write(bytes);
    }
}

/// A stack in emulated memory. It grows upwards.
#[derive(Clone, Copy)]
pub(crate) struct Stack {
    name: &'static str,
    pub base: ChipAddr,
    pub depth: u16,
}

impl Stack {
    pub fn new(name: &'static str) -> Self {
        Self { name, base: ChipAddr(0), depth: 0 }
    }

    /// The address of a cell, counted from 1 at the top.
    #[inline]
    pub fn nth(self, nth: u16) -> Result<ChipAddr> {
        match self.depth.checked_sub(nth) {
            Some(below) => Ok(self.base + 2 * u32::from(below)),
            None => Err(Fault::Underflow(self.name)),
        }
    }

    /// Drops cells, and returns the address of the deepest.
    #[inline]
    pub fn shrink(&mut self, cells: u16) -> Result<ChipAddr> {
        let at = self.nth(cells)?;
        self.depth -= cells;
        Ok(at)
    }

    #[inline]
    fn grow(&mut self) -> Result<ChipAddr> {
        if self.depth >= CELLS {
            return Err(Fault::Overflow(self.name));
        }
        self.depth += 1;
        self.nth(1)
    }
}

/// A dictionary address taken from the stack, as the machine address that it means.
#[derive(Clone, Copy)]
pub(crate) struct Near(pub ChipAddr);

impl From<Near> for ChipAddr {
    fn from(near: Near) -> Self {
        near.0
    }
}

/// An argument of a word. In a tuple the last is on top.
pub(crate) trait Pop: Sized {
    fn pop(vm: &mut Vm) -> Result<Self>;
}

/// A result of a word.
pub(crate) trait Push {
    fn push(self, vm: &mut Vm) -> Result;
}

impl Pop for u16 {
    #[inline]
    fn pop(vm: &mut Vm) -> Result<Self> {
        vm.data.shrink(1).map(|at| vm.peek(at))
    }
}

impl Push for u16 {
    #[inline]
    fn push(self, vm: &mut Vm) -> Result {
        vm.data.grow().map(|at| vm.poke(at, self))
    }
}

/// Lets a type travel on the stack as another.
macro_rules! travels_as {
    ($($type:ty: $carrier:ty, |$raw:pat_param| $unpack:expr, |$value:ident| $pack:expr;)*) => {$(
        impl Pop for $type {
            #[inline]
            fn pop(vm: &mut Vm) -> Result<Self> {
                <$carrier>::pop(vm).map(|$raw| $unpack)
            }
        }

        impl Push for $type {
            #[inline]
            fn push(self, vm: &mut Vm) -> Result {
                let $value = self;
                <$carrier>::push($pack, vm)
            }
        }
    )*};
}

travels_as! {
    u8: u16, |raw| raw as u8, |byte| byte.into();
    i16: u16, |raw| raw as i16, |number| number as u16;
    bool: u16, |raw| raw != 0, |flag| flag.into();
    u32: (u16, u16), |(low, high)| u32::from(high) << 16 | u32::from(low),
        |double| (double as u16, (double >> 16) as u16);
    i32: u32, |raw| raw as i32, |double| double as u32;
    ChipAddr: u32, |raw| ChipAddr(raw), |address| address.0;
}

impl Pop for Near {
    #[inline]
    fn pop(vm: &mut Vm) -> Result<Self> {
        u16::pop(vm).map(|address| Self(vm.far(address)))
    }
}

impl Pop for () {
    fn pop(_: &mut Vm) -> Result {
        Ok(())
    }
}

impl Push for () {
    fn push(self, _: &mut Vm) -> Result {
        Ok(())
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        #[allow(non_snake_case, reason = "each value is named after its type")]
        impl<$first: Pop, $($rest: Pop),*> Pop for ($first, $($rest,)*) {
            #[inline]
            fn pop(vm: &mut Vm) -> Result<Self> {
                let ($($rest,)*) = vm.pop()?;
                Ok((vm.pop()?, $($rest,)*))
            }
        }

        #[allow(non_snake_case, reason = "each value is named after its type")]
        impl<$first: Push, $($rest: Push),*> Push for ($first, $($rest,)*) {
            #[inline]
            fn push(self, vm: &mut Vm) -> Result {
                let ($first, $($rest,)*) = self;
                vm.push($first)?;
                vm.push(($($rest,)*))
            }
        }

        tuples!($($rest)*);
    };
}
tuples!(A B C D E F);

impl Vm<'_> {
    #[inline]
    pub fn pop<T: Pop>(&mut self) -> Result<T> {
        T::pop(self)
    }

    #[inline]
    pub fn push(&mut self, value: impl Push) -> Result {
        value.push(self)
    }

    #[inline]
    pub fn push_return(&mut self, value: u16) -> Result {
        self.returns.grow().map(|at| self.poke(at, value))
    }

    #[inline]
    pub fn pop_return(&mut self) -> Result<u16> {
        self.returns.shrink(1).map(|at| self.peek(at))
    }

    /// A cell of the return stack, counted from 1 at the top.
    #[inline]
    pub fn nth_return(&self, nth: u16) -> Result<u16> {
        self.returns.nth(nth).map(|at| self.peek(at))
    }
}
