//! Chip RAM in either layout.

use core::ffi::c_void;

/// Big-endian bytes.
pub const BLITBOB_RAM_BYTES: u32 = 0;
/// `uint16_t` words in the host's byte order.
pub const BLITBOB_RAM_WORDS: u32 = 1;

/// Chip RAM as one array.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BlitbobRam {
    /// Its first byte or word.
    pub start: *mut c_void,
    /// In bytes, whatever the layout.
    pub len: usize,
    /// A `BLITBOB_RAM_` constant.
    pub layout: u32,
    /// After how many bytes the addresses repeat; 0 stands for `len`. Between `len` and there
    /// nothing is fitted: a read gives 0, and a write is dropped.
    pub period: u32,
}

/// Gives a `Result` of `$body`, in which `$ram` is the `Ram` that a [`BlitbobRam`] describes.
macro_rules! with_ram {
    ($described:expr, |$ram:ident| $body:expr) => {{
        use blitbob_blitter::Ram;
        use $crate::raw::array_mut;
        let $crate::BlitbobRam { start, len, layout, period } = $described;
        match layout {
            _ if period != 0 && (period as usize) < len => Err($crate::BLITBOB_ERROR_ARGUMENT),
            $crate::BLITBOB_RAM_BYTES => unsafe { array_mut(start.cast(), len) }.map(|bytes| {
                let $ram = &mut Ram::bytes(bytes).repeating_every(period);
                $body
            }),
            $crate::BLITBOB_RAM_WORDS if len % 2 == 0 => {
                unsafe { array_mut(start.cast(), len / 2) }.map(|words| {
                    let $ram = &mut Ram::words(words).repeating_every(period);
                    $body
                })
            }
            _ => Err($crate::BLITBOB_ERROR_ARGUMENT),
        }
    }};
}
pub(crate) use with_ram;
