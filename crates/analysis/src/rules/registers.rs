//! Mistakes that show in how a blit's registers were written.

use crate::Origin;
use blitbob_blitter::{Channel, ChipAddr, Reg, Registers, Slots};

use crate::blit::Blit;
use crate::finding::{Cause, Certainty, Finding, Findings};
use crate::set_up::{SetUp, Write, low_word, matters, registers_of};

const LINE: u16 = 1;
const DESC: u16 = 2;
const FILL: u16 = 0x18;
/// A register set longer ago than two frames was not set for this blit.
const RECENT: Slots = Slots(142_102);
/// A BOB's source that has run on for so long has left its art.
const FORGOTTEN: Slots = Slots(2 * RECENT.0);

/// The sources that go on from where the last blit has left them.
pub(crate) fn running_on(blit: &Blit, set_up: &SetUp) -> [bool; 2] {
    [Channel::A, Channel::B].map(|channel| {
        let low = low_word(registers_of(channel)[0]);
        let has_moved =
            set_up.last(low).is_some_and(|write| write.value & !1 != blit.pointer(channel) as u16);
        blit.uses(channel)
            && blit.origin != Origin::Host
            && set_up.fresh(low).is_none()
            && has_moved
    })
}

pub(crate) fn check_set_up(blit: &Blit, set_up: &SetUp, ram: u32, findings: &mut Findings) {
    // The log has native code's blits, but not its writes.
    if blit.origin != Origin::Host {
        if let Some(cause) = clobbered(blit, set_up) {
            return findings.warn(blit, cause);
        }
        written_bytes(blit, set_up, findings);
        addresses(blit, set_up, ram, findings);
        if left_over(blit, set_up, findings) {
            return;
        }
    }
    modes(blit, findings);
}

fn clobbered(blit: &Blit, set_up: &SetUp) -> Option<Cause> {
    let depth = set_up.fresh(Reg::BLTSIZE).or(set_up.fresh(Reg::BLTSIZH))?.depth;
    set_up.all().find_map(|(reg, last, under)| {
        let under = under.filter(|under| {
            under.depth == depth && last.depth > depth && blit.start - under.at < RECENT
        })?;
        let by_68000 =
            [blit.origin, last.origin].iter().all(|origin| matches!(origin, Origin::Cpu(_)));
        let harms = by_68000 && under.value != last.value && matters(reg, &blit.registers);
        harms.then_some(Cause::Clobbered { reg, set_by: under.origin, changed_by: last.origin })
    })
}

fn written_bytes(blit: &Blit, set_up: &SetUp, findings: &mut Findings) {
    let registers = &blit.registers;
    for (reg, write, _) in
        set_up.all().filter(|(reg, write, _)| write.byte && set_up.fresh(*reg).is_some())
    {
        // In a solid line the texture's shift does nothing.
        let harmless = reg == Reg::BLTCON0L
            || matches!(write.value, 0 | 0xFFFF)
            || reg == Reg::BLTCON1 && registers.is_line() && registers.data[1] == 0xFFFF;
        if !harmless && matters(reg, registers) {
            let finding =
                Finding::of(blit, Certainty::Warning, Cause::ByteWrite { reg, value: write.value });
            findings.add(Finding { instruction: write.origin, ..finding });
        }
    }
}

fn addresses(blit: &Blit, set_up: &SetUp, ram: u32, findings: &mut Findings) {
    let registers = &blit.registers;
    // A line keeps its error term in A's pointer.
    let has_address = |channel: &Channel| {
        registers.uses(*channel) && !(registers.is_line() && *channel == Channel::A)
    };
    for channel in Channel::ALL.into_iter().rev().filter(has_address) {
        let [pointer, modulo, _] = registers_of(channel);
        if let Some((high, low)) = set_up.fresh(pointer).zip(set_up.last(low_word(pointer))) {
            let written =
                ChipAddr((u32::from(high.value) << 16 | u32::from(low.value)) & 0xFF_FFFF);
            if written.0 >= ram {
                return findings.warn(blit, Cause::NotChip { channel, written, by: high.origin });
            }
        }
        // x / 8 is the usual way to a destination, and is odd just when the shift is 8 or more.
        let from_x = registers.is_line() || channel >= Channel::C && registers.con0 >> 12 >= 8;
        let regs = [
            (!from_x).then(|| low_word(pointer)),
            (registers.height > 1 && !registers.is_line()).then_some(modulo),
        ];
        for reg in regs.into_iter().flatten() {
            if let Some(write) = set_up.fresh(reg).filter(|write| write.value % 2 == 1) {
                findings.hint(blit, Cause::Odd { reg, value: write.value, by: write.origin });
            }
        }
    }
}

/// Says whether it found BLTCON1 to be the last blit's.
fn left_over(blit: &Blit, set_up: &SetUp, findings: &mut Findings) -> bool {
    let (registers, is_fresh) = (&blit.registers, |reg: Reg| set_up.fresh(reg).is_some());
    let Some((left_by, before)) = &set_up.previous else { return false };
    let is_other_job = *left_by != blit.site()
        && (before.width != registers.width
            || before.modulos != registers.modulos
            || (before.con0 ^ registers.con0) & 0x0FFF != 0);
    let modes = registers.con1 & if registers.is_line() { LINE } else { DESC | FILL };
    if modes != 0 && is_other_job && is_fresh(Reg::BLTCON0) && !is_fresh(Reg::BLTCON1) {
        let certainty = if registers.is_line() && registers.width != 2 {
            Certainty::Warning
        } else {
            Certainty::Hint
        };
        findings.add(Finding::of(blit, certainty, Cause::StaleControl { left_by: *left_by }));
        return true;
    }
    if registers.is_line() {
        // A line that goes on from the last one keeps its place as well as its error.
        let starts_anew = is_fresh(Reg::BLTCPTL) && !is_fresh(Reg::BLTAPTL) && before.is_line();
        let left = registers.pointers[0].0 as i16;
        let written = set_up.last(Reg::BLTAPTL).map_or(left, |write| write.value as i16 & !1);
        if starts_anew && registers.uses(Channel::A) && left != written {
            findings.warn(blit, Cause::StaleError { left, written });
        }
        return false;
    }
    for channel in Channel::ALL.into_iter().filter(|&channel| registers.uses(channel)) {
        let ([pointer, _, data], n) = (registers_of(channel), channel as usize);
        let goes_on = before.uses(channel)
            && (before.width, before.modulos[n]) == (registers.width, registers.modulos[n]);
        let (data_written, is_set) = (
            channel != Channel::D && is_fresh(data),
            is_fresh(pointer) || is_fresh(low_word(pointer)),
        );
        // One that was set for an earlier blit, which did not use it, is still where it was put.
        let unmoved = set_up
            .last(low_word(pointer))
            .is_some_and(|write| write.value & !1 == blit.pointer(channel) as u16);
        // C and D have gone through the same words, and only one of them has been set anew.
        let other = if channel == Channel::C { Channel::D } else { Channel::C };
        let has_parted = channel >= Channel::C
            && [before, registers].iter().all(|it| it.uses(other) && it.uses(channel))
            && before.pointers[2] == before.pointers[3]
            && registers.pointers[2] != registers.pointers[3];
        let is_forgotten =
            set_up.last(low_word(pointer)).is_some_and(|write| blit.start - write.at > FORGOTTEN)
                && channel < Channel::C
                && blit.is_cookie_cut();
        if !is_set
            && !unmoved
            && (data_written || has_parted || is_forgotten || !goes_on && is_other_job)
        {
            findings.hint(blit, Cause::StalePointer { channel, data_written });
        }
    }
    false
}

fn modes(blit: &Blit, findings: &mut Findings) {
    let Registers { con0, con1, width, first_mask, last_mask, pointers, .. } = blit.registers;
    if con1 & LINE != 0 {
        if width != 2 {
            findings.warn(blit, Cause::LineWidth);
        }
        return;
    }
    let has_source =
        [Channel::A, Channel::B, Channel::C].into_iter().any(|channel| blit.uses(channel));
    if con1 & FILL != 0 && con1 & DESC == 0 && width > 1 && has_source {
        findings.warn(blit, Cause::FillAscending);
    }
    let in_place = blit.uses(Channel::C) && blit.uses(Channel::D) && pointers[2] == pointers[3];
    // A is nothing but a mask for the edges, or shapes B.
    let masks_edges = !blit.uses(Channel::A) && first_mask & last_mask != 0xFFFF
        || blit.uses(Channel::A) && blit.uses(Channel::B);
    if in_place
        && masks_edges
        && matches!(con0 & 0x0F, 0x0 | 0xF)
        && matters(Reg::BLTBDAT, &blit.registers)
    {
        findings.hint(blit, Cause::MintermDropsC);
    }
}

/// A destination that is set again before any blit has gone there: BLTSIZE was never written.
pub(crate) fn check_unstarted(reg: Reg, write: Write, set_up: &SetUp, findings: &mut Findings) {
    let Some(earlier) = set_up.fresh(reg).filter(|_| reg == Reg::BLTDPTL) else { return };
    // An interrupt that does this is `clobbered`, and code that clears all registers means no blit.
    if earlier.depth == write.depth && earlier.value != 0 && earlier.origin != Origin::Host {
        let cause = Cause::Unstarted { again_by: write.origin };
        findings.add(Finding::at(earlier.origin, Certainty::Hint, cause));
    }
}
