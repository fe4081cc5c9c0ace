//! What each instruction's blits were like, over a whole run.

use std::collections::BTreeMap;

use blitbob_blitter::{Channel, Reg};
use blitbob_system::Address;

use crate::blit::Blit;
use crate::set_up::matters;

const MOST_SITES: usize = 1024;

/// The settings that are followed. Shifts and pointers are not, as they change when things move.
pub const SETTINGS: [&str; 10] = [
    "BLTCON0", "BLTCON1", "BLTAFWM", "BLTALWM", "width", "height", "BLTAMOD", "BLTBMOD", "BLTCMOD",
    "BLTDMOD",
];

/// The blits that one instruction started for one caller.
#[derive(Clone, Debug)]
pub struct Tally {
    /// How many.
    pub blits: u64,
    /// The least and the greatest of each of the [`SETTINGS`].
    pub ranges: [[i32; 2]; SETTINGS.len()],
}

/// By the instruction and its caller, which is 0 if there is none.
pub type Census = BTreeMap<[Address; 2], Tally>;

/// A register that has no part in the blit counts as 0: it holds what some other blit left.
fn settings(blit: &Blit) -> [i32; SETTINGS.len()] {
    let registers = &blit.registers;
    let mask = |reg, value: u16| if matters(reg, registers) { value.into() } else { 0 };
    let modulo = |channel: Channel| {
        let counts = blit.uses(channel) || registers.is_line() && channel == Channel::C;
        if counts { registers.modulos[channel as usize].into() } else { 0 }
    };
    // A line's octant and SIGN are no setting, but ONEDOT is.
    let modes = if registers.is_line() { 0x03 } else { 0x1F };
    [
        (registers.con0 & 0x0FFF).into(),
        (registers.con1 & modes).into(),
        mask(Reg::BLTAFWM, registers.first_mask),
        mask(Reg::BLTALWM, registers.last_mask),
        registers.width.into(),
        registers.height.into(),
        modulo(Channel::A),
        modulo(Channel::B),
        modulo(Channel::C),
        modulo(Channel::D),
    ]
}

pub(crate) fn count(census: &mut Census, blit: &Blit) {
    let Some(address) = blit.origin.address() else { return };
    let key = [address, blit.callers.first().unwrap_or_default()];
    if census.len() < MOST_SITES || census.contains_key(&key) {
        let values = settings(blit);
        let tally =
            census.entry(key).or_insert(Tally { blits: 0, ranges: values.map(|it| [it; 2]) });
        tally.blits += 1;
        for ([least, greatest], value) in tally.ranges.iter_mut().zip(values) {
            *least = value.min(*least);
            *greatest = value.max(*greatest);
        }
    }
}
