//! The one font that is always there, and those of a disk.
//!
//! Programs open topaz.font to copy its letters. Ours has its name and its size, but its own shapes.

use blitbob_system::Address;

use crate::call::{Answer, Call};
use crate::functions::DiskFont;
use crate::layout::{FONT, gfx_base, node};
use crate::libraries::Library;
use crate::{Result, dos, lists, loader};

const NAME: &str = "topaz.font";
const FIRST: u8 = b' ';
/// From the space to 255, and one for all others.
const GLYPHS: usize = 225;
/// From one row of all the glyphs to the next.
const MODULO: usize = 226;
const SIDE: u16 = 8;

// The offsets in a `TextFont`, and of the parts that follow ours.
const Y_SIZE: u32 = 20;
const OWN_NAME: u32 = 52;
const PLACES: u32 = 64;
const PIXELS: u32 = PLACES + 4 * GLYPHS as u32;

/// A row of a glyph. `font.txt` has blocks of 16 glyphs from the space on, and a box as its last.
fn row_of(glyph: usize, row: usize) -> u8 {
    let glyph = glyph.min(95);
    let line =
        include_str!("font.txt").lines().filter(|line| !line.is_empty()).nth(glyph / 16 * 8 + row);
    let pixels = line.and_then(|line| line.split(' ').nth(glyph % 16)).unwrap_or_default();
    let thin = pixels.bytes().fold(0, |bits, pixel| bits << 1 | u8::from(pixel == b'#'));
    thin << 2 | thin << 1
}

pub(crate) fn set_up_font(call: &mut Call) {
    const A_FONT: u8 = 12;
    /// In the ROM, and designed at this size.
    const FLAGS: u16 = 0x41;
    let graphics = Library::GRAPHICS.base();
    let places =
        (0..GLYPHS as u16).flat_map(|glyph| [glyph * SIDE, SIDE]).flat_map(u16::to_be_bytes);
    let pixels = (0..8).flat_map(|row| (0..MODULO).map(move |glyph| row_of(glyph, row)));
    // The height, the flags, the width, the baseline, the smear, the users, and the characters.
    let words = [SIDE, FLAGS, SIDE, 6, 1, 1, u16::from_be_bytes([FIRST, u8::MAX])];
    let memory = &mut call.memory;
    memory.set_byte(FONT + node::TYPE, A_FONT);
    memory.set_pointer(FONT + node::NAME, FONT + OWN_NAME);
    memory.store(FONT + Y_SIZE, words.map(u16::to_be_bytes).as_flattened());
    memory.set_pointer(FONT + 34, FONT + PIXELS);
    memory.set_word(FONT + 38, MODULO as u16);
    memory.set_pointer(FONT + 40, FONT + PLACES);
    memory.store(FONT + OWN_NAME, NAME.as_bytes());
    memory.store(FONT + PLACES, &places.chain(pixels).collect::<Vec<_>>());
    memory.set_pointer(graphics + gfx_base::DEFAULT_FONT, FONT);
    lists::new_list(call, graphics + gfx_base::FONT_LIST);
    lists::add_tail(call, graphics + gfx_base::FONT_LIST, FONT);
}

/// The font in memory that the `TextAttr` in A0 names, of whatever size.
pub(crate) fn open(call: &Call) -> Option<Address> {
    (call.text(call.memory.pointer(call.a(0))) == NAME).then_some(FONT)
}

pub(crate) fn diskfont(call: &mut Call, function: DiskFont) -> Result<Answer> {
    /// A font's file is an executable that begins with two instructions and a header.
    const FONT_IN_HUNK: u32 = 4 + 4 + 54;
    if function != DiskFont::OpenDiskFont {
        return Ok(Answer::Lacking);
    } else if let Some(font) = open(call) {
        return Ok(font.into());
    }
    let (name, height) =
        (call.text(call.memory.pointer(call.a(0))), call.memory.word(call.a(0) + 4));
    let volume = if name.contains(':') { "" } else { "fonts:" };
    let file = format!("{volume}{}/{height}", name.strip_suffix(".font").unwrap_or(&name));
    let Some(program) = dos::executable(call, &dos::path(call, &file).unwrap_or_default())? else {
        // Games ask for a font that their player was to install, and crash without it.
        call.remark(format!(
            "there is no font `{}`, so the built-in one is given",
            file.escape_debug()
        ));
        return Ok(FONT.into());
    };
    let font = loader::load(call, program).ok().map(|seglist| Address(seglist << 2) + FONT_IN_HUNK);
    Ok(font.into())
}
