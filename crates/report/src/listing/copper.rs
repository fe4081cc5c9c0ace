//! The Copper's instructions in words.

use std::collections::BTreeSet;
use std::fmt::Write;

use blitbob_blitter::{ChipAddr, Reg};
use blitbob_chipset::Chipset;

use crate::Names;

const END: [u16; 2] = [0xFFFF, 0xFFFE];
const MOST_LISTED: usize = 4096;

/// The manual's name of a register, also of one that the blitter's own table leaves out.
fn register_name(reg: Reg) -> String {
    const SINGLE: [(u16, &str); 9] = [
        (0x034, "POTGO"),
        (0x07E, "DSKSYNC"),
        (0x098, "CLXCON"),
        (0x09E, "ADKCON"),
        (0x106, "BPLCON3"),
        (0x10C, "BPLCON4"),
        (0x1E4, "DIWHIGH"),
        (0x1FC, "FMODE"),
        (0x1FE, "NO-OP"),
    ];
    let at = usize::from(reg.0);
    match at {
        0x0A0..0x0E0 if at % 16 < 12 => format!(
            "AUD{}{}",
            (at - 0x0A0) / 16,
            ["LCH", "LCL", "LEN", "PER", "VOL", "DAT"][at % 16 / 2]
        ),
        0x110..0x11C => format!("BPL{}DAT", (at - 0x110) / 2 + 1),
        0x140..0x180 => {
            format!("SPR{}{}", (at - 0x140) / 8, ["POS", "CTL", "DATA", "DATB"][at % 8 / 2])
        }
        _ => {
            SINGLE.iter().find(|it| it.0 == reg.0).map_or_else(|| reg.to_string(), |it| it.1.into())
        }
    }
}

pub(crate) fn copper_instruction(words @ [first, second]: [u16; 2]) -> String {
    if first & 1 == 0 {
        return format!("MOVE ${second:04X} to {}", register_name(Reg(first & 0x1FE)));
    } else if words == END {
        return "WAIT for ever: the end".into();
    }
    let verb = if second & 1 == 0 { "WAIT for" } else { "SKIP from" };
    let mask = if second & 0x7FFE == 0x7FFE {
        String::new()
    } else {
        format!(", under the mask ${:04X}", second & 0x7FFE)
    };
    let blitter = if second & 0x8000 == 0 { ", and the blitter" } else { "" };
    format!("{verb} line {}, slot {}{mask}{blitter}", first >> 8, first & 0xFE)
}

/// A list up to its end, through its jumps. With no `start`, the one that begins each frame.
pub fn copper_list(chips: &Chipset, names: Names, start: Option<ChipAddr>) -> String {
    let (mut lists, next) = chips.copper_pointers();
    let (mut text, mut seen) = (String::new(), BTreeSet::new());
    let mut at = start.unwrap_or(lists[0]);
    while seen.len() < MOST_LISTED && seen.insert(at) {
        let words @ [first, second] = [at, at + 2].map(|at| chips.ram().word(at));
        let (place, arrow) = (names.place(at), if at == next { "=>" } else { "  " });
        let label = place.symbol.filter(|it| it.1 == 0).map(|it| it.0.to_owned());
        let source: Vec<_> = place.short_line().into_iter().chain(label).collect();
        let line = format!(
            "{arrow}{at}  {first:04x} {second:04x}  {:<34} {}",
            copper_instruction(words),
            source.join(" ")
        );
        let _ = writeln!(text, "{}", line.trim_end());
        at = at + 4;
        match Reg(first & 0x1FF) {
            _ if words == END => return text,
            Reg::COPJMP1 => at = lists[0],
            Reg::COPJMP2 => at = lists[1],
            reg if first & 1 != 0 || reg > Reg::COP2LCL => {}
            reg if reg >= Reg::COP1LCH => {
                let list = &mut lists[usize::from(reg >= Reg::COP2LCH)];
                let shift = if reg.0 & 2 == 0 { 16 } else { 0 };
                list.0 = list.0 & !(0xFFFF << shift) | u32::from(second) << shift;
            }
            _ if first == 0 && second == 0 => {
                return text + "the list has no end: that MOVE stops the Copper\n";
            }
            _ => {}
        }
    }
    text + &format!("and on at {at}\n")
}
