//! The symbols that HeliOS takes from its include files.

use blitbob_helios::Layout;
use blitbob_helios::{Motor, Slice};

pub(crate) const SL_COLOR_MAP: u32 = 4;
/// `SL_DspIns`, which is the system's own, holds the slice of a band that has no control.
pub(crate) const SL_STILL: u32 = 8;
pub(crate) const SL_TOP: u32 = 30;
pub(crate) const SL_CONTROL: u32 = 20;
pub(crate) const SL_WIDTH: u32 = 24;
pub(crate) const SL_MODES: u32 = 32;
pub(crate) const SL_RAS_INFO: u32 = 36;
pub(crate) const RI_BITMAP: u32 = 4;
pub(crate) const RI_OFFSETS: u32 = 8;
pub(crate) const RI_SIZE: u32 = 12;
pub(crate) const V_HIRES: u32 = 0x8000;
pub(crate) const V_HAM: u32 = 0x0800;
pub(crate) const V_DUALPF: u32 = 0x0400;

/// Those of `Display`, `Slice`, `RasInfo` and `BitMap`, and the modes.
#[rustfmt::skip]
pub(crate) const DISPLAY: &[(&str, u32)] = &[
    ("DS_Slice", 0), ("DS_LOFCop", 4), ("DS_SHFCop", 8), ("DS_XOff", 12), ("DS_YOff", 14),
    ("DS_Modes", 16), ("DS_SIZEOF", 18),

    ("SL_Next", 0), ("SL_ColorMap", SL_COLOR_MAP), ("SL_DspIns", SL_STILL), ("SL_SprIns", 12),
    ("SL_ClrIns", 16), ("SL_DSControl", SL_CONTROL), ("SL_DWidth", SL_WIDTH), ("SL_DHeight", 26),
    ("SL_DxOffset", 28), ("SL_DyOffset", SL_TOP), ("SL_Modes", SL_MODES), ("SL_SpritePriorities", 34),
    ("SL_Flags", 35), ("SL_RasInfo", SL_RAS_INFO), ("SL_SIZEOF", 40),

    ("ri_Next", 0), ("ri_BitMap", RI_BITMAP), ("ri_RxOffset", RI_OFFSETS), ("ri_RyOffset", 10),
    ("ri_SIZEOF", RI_SIZE),

    ("bm_BytesPerRow", 0), ("bm_Rows", 2), ("bm_Flags", 4), ("bm_Depth", 5), ("bm_Pad", 6),
    ("bm_Planes", 8), ("bm_SIZEOF", 40),

    ("V_HIRES", V_HIRES), ("V_HAM", V_HAM), ("V_DUALPF", V_DUALPF),
];

pub(crate) fn symbol(token: &str) -> Option<u32> {
    let (structure, field) = token.split_once('_')?;
    let Some(layout) = Layout::named(structure) else {
        let (table, wanted) = match structure {
            "SliceControl" => (&Slice::FIELDS[..], field),
            "Coder" => (Motor::FIELDS, field),
            _ => (DISPLAY, token),
        };
        return table.iter().find(|(name, _)| *name == wanted).map(|(_, value)| *value);
    };
    if field == "SIZEOF" { Some(layout.size) } else { layout.field(field).map(|it| it.offset) }
}
