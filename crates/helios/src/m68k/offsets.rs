//! The include file from which the 68000 code has the layout of every structure.

use std::fmt::Write;

use super::{ENTRY_SIZE, HOOKS};
use crate::heap::Kind;
use crate::{
    AnimCtrl, DisplayMode, Helios, SpriteCtrl, copper, erase, extras, motor, object, stage, system,
};

/// The text of `offsets.i`.
pub fn include_file() -> String {
    let mut text =
        "* Made from the Rust structures: BLITBOB_BLESS=1 cargo test -p blitbob-helios offsets\n"
            .to_owned();
    let mut equate =
        |name: String, value: u32| writeln!(text, "{name}\tequ\t{value}").unwrap_or_default();
    for layout in [SpriteCtrl::LAYOUT, AnimCtrl::LAYOUT] {
        layout
            .fields
            .iter()
            .for_each(|it| equate(format!("{}_{}", layout.name, it.name), it.offset));
    }
    let control = SpriteCtrl::XPos.offset();
    for field in SpriteCtrl::LAYOUT.fields.iter().filter(|it| it.offset >= control) {
        equate(format!("C_{}", field.name), field.offset - control);
    }
    let variables = [
        ("SPRITEFLAGS", Helios::SPRITEFLAGS.offset()),
        ("FRAMERATE", Helios::FRAMERATE.offset()),
        ("FRAMECOUNT", Helios::FRAMECOUNT.offset()),
        ("VBCOUNT", Helios::VBCOUNT.offset()),
    ];
    let structures: [(&str, u32, &[_]); 12] = [
        ("Base", 0, &variables),
        ("Base", 0, system::OFFSETS),
        ("Display", system::DISPLAY, copper::OFFSETS),
        ("Display", system::DISPLAY, &[("LISTS", copper::LISTS)]),
        ("Record", 0, object::OFFSETS),
        ("Slice", 0, stage::OFFSETS),
        ("Slice", 0, stage::band::OFFSETS),
        ("Save", 0, erase::OFFSETS),
        ("Save", 0, &[("BITMAP", erase::BITMAP)]),
        ("Extras", 0, extras::OFFSETS),
        ("Extras", 0, &[("MOTORS", extras::MOTORS)]),
        ("Motor", 0, motor::OFFSETS),
    ];
    for (prefix, start, fields) in structures {
        for (name, offset) in fields {
            equate(format!("{prefix}_{name}"), start + offset);
        }
    }
    for (number, hook) in (0..).zip(HOOKS) {
        equate(format!("HOOK_{hook:?}").to_uppercase(), number);
    }
    for (name, value) in [
        ("HOOK_TABLE", HOOKS.len() as u32),
        ("E_SIZEOF", ENTRY_SIZE),
        ("KIND_SAVE", Kind::Save as u32),
        ("LAST_BLANK_LINE", Helios::LAST_BLANK_LINE.into()),
        ("LIST_SIZE", copper::LIST_SIZE),
        ("MODE_HIRES", DisplayMode::Hires as u32),
    ] {
        equate(name.into(), value);
    }
    text
}
