//! DMA from memory that is not fit for it, and with registers that the program has never set.

use std::collections::BTreeMap;

use blitbob_blitter::{Channel, ChipAddr, Reg};
use blitbob_system::Address;

use super::fault::{Fault, Touch};
use super::ledger::{FREED, Ledger, NOT_CHIP, UNWRITTEN};
use super::notes::{Notes, Subject};
use super::written::Written;
use crate::Certainty::{self, Hint, Warning};
use crate::display::{Display, Strip};
use crate::set_up::{matters, registers_of};
use crate::{Blit, Origin, World};

/// A display may be half set up, or half taken down, for so many frames.
const FRAMES_OF_GRACE: u32 = 4;
pub(super) const DSKPTH: Reg = Reg(0x020);
pub(super) const AUD0LCH: Reg = Reg(0x0A0);
const DMAEN: u16 = 1 << 9;

/// What is wrong with aiming a pointer at an address, if anything is. `chip` is chip RAM's size.
pub(super) fn misaimed(
    pointer: Reg,
    address: Address,
    ledger: &Ledger,
    chip: u32,
) -> Option<(Certainty, Subject, Fault)> {
    let flags = ledger.flags(address);
    if flags & FREED != 0 {
        let freed_by = ledger.freed_by(address);
        let fault = Fault::Freed { touch: Touch::Dma(pointer), address, freed_by };
        return Some((Warning, [freed_by.unwrap_or_default(); 2], fault));
    }
    let (block, is_in_chip) =
        ((flags & NOT_CHIP != 0).then(|| ledger.block(address))??, address.0 < chip);
    let fault = Fault::NotChip { pointer, address, holder: block.holder, is_in_chip };
    Some((if is_in_chip { Hint } else { Warning }, [block.bytes.start; 2], fault))
}

/// Checks the audio `channels` that play. One word is how replayers play silence.
pub(super) fn check_audio(
    channels: u16,
    written: &Written,
    ledger: &Ledger,
    chip: u32,
    notes: &mut Notes,
) {
    let playing = if written.dmacon.bits & DMAEN == 0 { 0 } else { channels & written.dmacon.bits };
    for pointer in (0..4).filter(|n| playing >> n & 1 != 0).map(|n| Reg(AUD0LCH.0 + 16 * n)) {
        if written.last(Reg(pointer.0 + 4)).is_some_and(|(words, _)| words > 1) {
            check_pointer(pointer, written, ledger, chip, notes);
        }
    }
}

pub(super) fn check_pointer(
    pointer: Reg,
    written: &Written,
    ledger: &Ledger,
    chip: u32,
    notes: &mut Notes,
) {
    let fault =
        written.pointer(pointer).and_then(|address| misaimed(pointer, address, ledger, chip));
    if let Some(((certainty, subject, fault), (_, by))) = fault.zip(written.last(pointer)) {
        notes.add_of(by, certainty, subject, fault);
    }
}

/// What is wrong with a blit's memory. A pointer beyond chip RAM is the blitter's own rule.
pub(super) fn of_blit(blit: &Blit, ledger: &Ledger) -> Option<(Certainty, Subject, Fault)> {
    let mut channels = Channel::ALL.into_iter().rev().filter(|&channel| blit.uses(channel));
    channels.find_map(|channel| {
        let start = Address(blit.pointer(channel));
        (ledger.flags(start) & (FREED | NOT_CHIP) != 0).then_some(())?;
        // One that is clipped by its masks may begin before its own block.
        let hull = blit.hull(channel);
        let [first, last] = [hull.start, hull.end - 1].map(|end| ledger.flags(Address(end)));
        (first & last & (FREED | NOT_CHIP) != 0)
            .then(|| misaimed(registers_of(channel)[0], start, ledger, u32::MAX))?
    })
}

/// A cookie cut through a mask of which some is unwritten. Its last column may be a spare one.
pub(super) fn of_mask(blit: &Blit, ledger: &Ledger) -> Option<(Certainty, Subject, Fault)> {
    let (registers, mask) = (&blit.registers, blit.mask_channel());
    // With other minterms, either source may be the mask.
    (blit.is_cookie_cut() && matches!(registers.con0 as u8, 0xCA | 0xE2)).then_some(())?;
    let block = ledger.block(Address(blit.pointer(mask))).filter(|block| block.has_unwritten)?;
    let width = u32::from(registers.width);
    let drawn = (0..width * u32::from(registers.height))
        .filter(|n| registers.last_mask != 0 || n % width != width - 1);
    let mut words = drawn.map(|n| Address::from(crate::blit::address(registers, mask, n)));
    let address =
        words.find(|&at| block.bytes.contains(&at) && ledger.flags(at) & UNWRITTEN == UNWRITTEN)?;
    let fault = Fault::Unwritten {
        touch: Touch::Dma(registers_of(mask)[0]),
        address,
        holder: block.holder,
    };
    Some((Warning, [block.caller().unwrap_or_default(); 2], fault))
}

/// The registers that have a part in a blit, and that the program has never written.
pub(super) fn inherited_by_blit(blit: &Blit, written: &Written) -> Vec<Reg> {
    use Reg as R;
    let all = [R::BLTCON1, R::BLTAFWM, R::BLTALWM, R::BLTAMOD, R::BLTBMOD, R::BLTCMOD, R::BLTDMOD];
    let counts = |&reg: &Reg| {
        matters(reg, &blit.registers) && !(reg == R::BLTALWM && blit.registers.is_line())
    };
    all.into_iter().filter(|&reg| written.last(reg).is_none()).filter(counts).collect()
}

/// What the display, the Copper and the sprites use in frame after frame.
#[derive(Clone, Debug, Default)]
pub(super) struct Shown {
    /// For how many frames in a row each fault has lasted.
    lasting: BTreeMap<(crate::DiagnosticKind, Subject), u32>,
    /// This frame's.
    faults: Vec<(Origin, Certainty, Subject, Fault)>,
}

/// A word of a strip that is surely inside the window, and has never been written.
fn first_unwritten(strip: &Strip, ledger: &Ledger) -> Option<Address> {
    const SCROLLED_OUT: u32 = 4;
    ledger.block(Address(strip.start)).filter(|block| block.has_unwritten)?;
    let rows = (0..strip.rows).map(|row| Address(strip.start + row * strip.stride));
    let mut rows =
        rows.map(|row| row + SCROLLED_OUT..row + strip.bytes.saturating_sub(SCROLLED_OUT));
    let row = rows.find(|row| ledger.has_unwritten(row))?;
    (row.start.0..row.end.0)
        .step_by(2)
        .map(Address)
        .find(|&at| ledger.flags(at) & UNWRITTEN == UNWRITTEN)
}

impl Shown {
    pub fn add(&mut self, by: Option<Origin>, found: Option<(Certainty, Subject, Fault)>) {
        self.faults.extend(
            by.zip(found).map(|(by, (certainty, subject, fault))| (by, certainty, subject, fault)),
        );
    }

    /// DMA has fetched through a `pointer` from an address.
    pub fn fetched(
        &mut self,
        pointer: Reg,
        address: ChipAddr,
        written: &Written,
        ledger: &Ledger,
        world: &World,
    ) {
        let chip = world.chips.ram().len() as u32;
        let aimed =
            written.pointer(pointer).filter(|aimed| aimed.0 >= chip).unwrap_or(address.into());
        if let Some(found) = misaimed(pointer, aimed, ledger, chip) {
            self.add(written.author(pointer, world), Some(found));
        }
    }

    pub fn check_planes(
        &mut self,
        display: &Display,
        written: &Written,
        ledger: &Ledger,
        world: &World,
    ) {
        let colours = world.chips.colours();
        let is_visible = colours.iter().any(|&colour| colour != colours[0]);
        for strip in &display.strips {
            let pointer = Reg(Reg::BPL1PTH.0 + 4 * u16::from(strip.plane));
            self.fetched(pointer, ChipAddr(strip.start), written, ledger, world);
            let address = is_visible.then(|| first_unwritten(strip, ledger)).flatten();
            if let Some((address, block)) = address.and_then(|it| Some((it, ledger.block(it)?))) {
                let fault =
                    Fault::Unwritten { touch: Touch::Dma(pointer), address, holder: block.holder };
                // The buffers of a swap take turns.
                self.add(written.author(pointer, world), Some((Warning, [Address(0); 2], fault)));
            }
        }
    }

    /// The display's registers are the system's until the program sets them.
    pub fn check_inherited(&mut self, display: &Display, written: &Written) {
        use Reg as R;
        let Some(planes) = display.strips.iter().map(|strip| strip.plane + 1).max() else { return };
        let all =
            [R::DIWSTRT, R::DIWSTOP, R::DDFSTRT, R::DDFSTOP, R::BPLCON1, R::BPL1MOD, R::BPL2MOD];
        let used = all.into_iter().filter(|&reg| reg != R::BPL2MOD || planes > 1);
        let unset: Vec<_> = used.filter(|&reg| written.last(reg).is_none()).collect();
        let by = written.last(R::COP1LCH).or(written.last(R::BPLCON0)).map(|(_, by)| by);
        self.add(
            by,
            (!unset.is_empty()).then_some((Hint, [Address(0); 2], Fault::Inherited(unset))),
        );
    }

    /// Tells of the faults that have lasted.
    pub fn end_frame(&mut self, notes: &mut Notes) {
        let before = std::mem::take(&mut self.lasting);
        for (by, certainty, subject, fault) in self.faults.drain(..) {
            let key = (fault.kind(), subject);
            let frames = before.get(&key).map_or(1, |frames| frames + 1);
            if self.lasting.insert(key, frames).is_none() && frames > FRAMES_OF_GRACE {
                notes.add_of(by, certainty, subject, fault);
            }
        }
    }
}
