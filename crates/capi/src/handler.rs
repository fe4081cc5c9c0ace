//! The sprite handler. Sprites, slices and bitmaps are addresses in the host's chip RAM.

use core::ffi::{CStr, c_char};

use blitbob_blitter::ChipAddr;
use blitbob_helios::{
    BitMap, Buffering, Helios, Layout, Rect, Slice, SliceSpec, Sprite, SpriteAnim, SpriteSet,
};

use crate::host::{asking, telling};
use crate::raw::{array, check_array, guarded, must_give};
use crate::{BLITBOB_ERROR_ARGUMENT, BLITBOB_ERROR_NULL, BlitbobHost, BlitbobStatus};

/// What `blitbob_helios_make_slice` needs. Clear it first.
#[repr(C)]
pub struct BlitbobSliceSpec {
    /// A `BitMap`, which gives the raster's size, depth and first contents. It is copied.
    pub background: u32,
    /// 1 or 2 buffers, or 3 for two and a backdrop.
    pub buffers: u32,
    /// The view's width and height. With 0 it is the raster less its margins, at most one screen.
    pub view: [i32; 2],
    /// The border on each side of the playfield.
    pub margin: [i32; 2],
    /// Whether the raster scrolls like a barrel, in x and in y.
    pub wrap: [bool; 2],
    /// Red, green and blue bytes for each colour, or null.
    pub palette: *const u8,
    /// How many colours.
    pub colours: usize,
}

/// A rectangle of pixels.
#[repr(C)]
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "they are plain words")]
pub struct BlitbobRect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

/// Starts a handler that owns the chip RAM from `start` up to `end`. It enables blitter DMA and the
/// vertical-blank interrupt.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_init(
    host: *mut BlitbobHost,
    start: u32,
    end: u32,
) -> BlitbobStatus {
    unsafe {
        telling(host, |_, host| {
            (*host.0).base = Helios::new(host, ChipAddr(start)..ChipAddr(end))?.address().0;
            Ok(())
        })
    }
}

/// Counts a vertical blank, and says whether a pass should start. Call it from that interrupt.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_vertical_blank(
    host: *mut BlitbobHost,
    is_due: *mut bool,
) -> BlitbobStatus {
    unsafe { asking(host, is_due, |helios, host| Ok(helios.vertical_blank(host))) }
}

/// Runs one game frame: restores, moves, draws, tests for collisions and swaps the buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_pass(host: *mut BlitbobHost) -> BlitbobStatus {
    unsafe { telling(host, blitbob_helios::Helios::pass) }
}

/// Switches the handler on or off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_set_on(host: *mut BlitbobHost, on: bool) -> BlitbobStatus {
    unsafe {
        telling(host, |helios, host| {
            helios.set_on(host, on);
            Ok(())
        })
    }
}

/// Allocates cleared chip RAM. Any such address also serves as a `CollHandler`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_allocate(
    host: *mut BlitbobHost,
    bytes: u32,
    address: *mut u32,
) -> BlitbobStatus {
    unsafe { asking(host, address, |helios, host| Ok(helios.allocate(host, bytes)?.0)) }
}

/// Frees anything that the handler has made, after removing it. 0 is accepted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_free(
    host: *mut BlitbobHost,
    address: u32,
) -> BlitbobStatus {
    unsafe { telling(host, |helios, host| helios.free(host, ChipAddr(address))) }
}

/// Allocates a blank `BitMap` of 1 to 8 planes, with rows padded to words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_make_bitmap(
    host: *mut BlitbobHost,
    width: i32,
    height: i32,
    depth: u8,
    bitmap: *mut u32,
) -> BlitbobStatus {
    unsafe {
        asking(host, bitmap, |helios, host| {
            Ok(helios.make_bitmap(host, width, height, depth)?.address().0)
        })
    }
}

/// The address of a plane of a `BitMap`, counted from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_plane(
    host: *mut BlitbobHost,
    bitmap: u32,
    plane: u8,
    address: *mut u32,
) -> BlitbobStatus {
    unsafe {
        asking(host, address, |_, host| Ok(BitMap::at(ChipAddr(bitmap)).plane(host, plane)?.0))
    }
}

/// Makes a slice, and installs it at the bottom of the display.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_make_slice(
    host: *mut BlitbobHost,
    spec: *const BlitbobSliceSpec,
    slice: *mut u32,
) -> BlitbobStatus {
    match unsafe { spec_of(spec) } {
        Ok(spec) => unsafe {
            asking(host, slice, |helios, host| {
                let slice = helios.make_slice(host, &spec)?;
                helios.install_slice(host, slice).map(|()| slice.address().0)
            })
        },
        Err(status) => status,
    }
}

unsafe fn spec_of(given: *const BlitbobSliceSpec) -> Result<SliceSpec, BlitbobStatus> {
    check_array(given, 1)?;
    let given = unsafe { &*given };
    let mut spec = SliceSpec::new(BitMap::at(ChipAddr(given.background)));
    spec.buffering = match given.buffers {
        1 => Buffering::Single,
        2 => Buffering::Double,
        3 => Buffering::Triple,
        _ => return Err(BLITBOB_ERROR_ARGUMENT),
    };
    spec.view = Some(given.view).filter(|&view| view != [0; 2]);
    spec.margin = given.margin;
    spec.wrap = given.wrap;
    if given.colours > 0 {
        spec.palette = unsafe { array(given.palette.cast::<[u8; 3]>(), given.colours) }?.into();
    }
    Ok(spec)
}

/// Moves the corner of a slice's view, from the next pass on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_scroll(
    host: *mut BlitbobHost,
    slice: u32,
    x: i32,
    y: i32,
) -> BlitbobStatus {
    unsafe { telling(host, |_, host| Slice::at(ChipAddr(slice)).scroll_to(host, x, y)) }
}

/// The `BitMap` of the buffer that a slice's latest pass finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_finished(
    host: *mut BlitbobHost,
    slice: u32,
    bitmap: *mut u32,
) -> BlitbobStatus {
    unsafe {
        asking(host, bitmap, |_, host| Ok(Slice::at(ChipAddr(slice)).finished(host)?.address().0))
    }
}

/// Makes the mask of a slice's background, with which its sprites can collide.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_make_slice_mask(
    host: *mut BlitbobHost,
    slice: u32,
    bitmap: *mut u32,
) -> BlitbobStatus {
    unsafe {
        asking(host, bitmap, |helios, host| {
            Ok(helios.make_slice_mask(host, Slice::at(ChipAddr(slice)))?.address().0)
        })
    }
}

/// Cuts `count` sprites from a sheet, the first at `first`, and initialises them for a slice.
/// Colour 0 is transparent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_make_sprite_set(
    host: *mut BlitbobHost,
    slice: u32,
    sheet: u32,
    first: BlitbobRect,
    count: u16,
    set: *mut u32,
) -> BlitbobStatus {
    unsafe {
        asking(host, set, |helios, host| {
            let first = Rect::new(first.x, first.y, first.width, first.height);
            let set = helios.make_sprite_set(host, BitMap::at(ChipAddr(sheet)), first, count)?;
            helios.init_sprite_set(host, Slice::at(ChipAddr(slice)), set).map(|()| set.address().0)
        })
    }
}

/// The `SpriteCtrl` of one sprite of a set, counted from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_sprite(
    host: *mut BlitbobHost,
    set: u32,
    index: u16,
    sprite: *mut u32,
) -> BlitbobStatus {
    unsafe {
        asking(host, sprite, |_, host| {
            Ok(SpriteSet::at(ChipAddr(set)).sprite(host, index)?.address().0)
        })
    }
}

/// Initialises a `SpriteCtrl` that was built by hand, or moves a sprite to another slice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_init_sprite(
    host: *mut BlitbobHost,
    slice: u32,
    sprite: u32,
) -> BlitbobStatus {
    unsafe {
        telling(host, |helios, host| {
            helios.init_sprite(host, Slice::at(ChipAddr(slice)), Sprite::at(ChipAddr(sprite)))
        })
    }
}

/// Copies a sprite with its image. The copy is not installed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_clone_sprite(
    host: *mut BlitbobHost,
    sprite: u32,
    clone: *mut u32,
) -> BlitbobStatus {
    unsafe {
        asking(host, clone, |helios, host| {
            Ok(helios.clone_sprite(host, Sprite::at(ChipAddr(sprite)))?.address().0)
        })
    }
}

/// Installs a sprite on top of all others, or removes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_install_sprite(
    host: *mut BlitbobHost,
    sprite: u32,
    is_installed: bool,
) -> BlitbobStatus {
    unsafe {
        telling(host, |helios, host| {
            let sprite = Sprite::at(ChipAddr(sprite));
            if is_installed {
                helios.install_sprite(host, sprite)
            } else {
                helios.remove_sprite(host, sprite)
            }
        })
    }
}

/// Makes a `SpriteAnim` that loops through a set, one image a pass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_make_anim(
    host: *mut BlitbobHost,
    set: u32,
    anim: *mut u32,
) -> BlitbobStatus {
    unsafe {
        asking(host, anim, |helios, host| {
            Ok(helios.make_anim(host, SpriteSet::at(ChipAddr(set)))?.address().0)
        })
    }
}

/// Installs an animation on top of all others, or removes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_install_anim(
    host: *mut BlitbobHost,
    anim: u32,
    is_installed: bool,
) -> BlitbobStatus {
    unsafe {
        telling(host, |helios, host| {
            let anim = SpriteAnim::at(ChipAddr(anim));
            if is_installed {
                helios.install_anim(host, anim)
            } else {
                helios.remove_anim(host, anim)
            }
        })
    }
}

/// The offset and the size in bytes of a field such as `"SpriteCtrl_XPos"` or `"SpriteAnim_Speed"`.
/// Fields are big-endian. `blitbob layout` prints them all as a header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_helios_field(
    name: *const c_char,
    offset: *mut u32,
    bytes: *mut u32,
) -> BlitbobStatus {
    guarded(|| {
        if name.is_null() || bytes.is_null() {
            return Err(BLITBOB_ERROR_NULL);
        }
        let name = unsafe { CStr::from_ptr(name) }.to_str().unwrap_or_default();
        let field = name
            .split_once('_')
            .and_then(|(structure, field)| Layout::named(structure)?.field(field));
        let field = field.ok_or(BLITBOB_ERROR_ARGUMENT)?;
        unsafe {
            must_give(offset, field.offset).and_then(|()| must_give(bytes, field.kind.size()))
        }
    })
}
