//! Putting a finding into words: what is wrong, and what to change where that is sure.

use crate::Origin;
use crate::rules::Stop;
use blitbob_blitter::{Channel, ChipAddr, Registers};
use blitbob_system::Address;

use crate::blit::Site;
use crate::finding::{Bounds, Cause, Finding, Pixel};

/// What a message calls instructions and addresses.
pub trait Naming {
    /// As in "the 68000 at $0101EE".
    fn origin(&self, origin: Origin) -> String;
    /// As in "$0101EE".
    fn place(&self, address: Address) -> String;
}

impl Finding {
    /// One sentence.
    pub fn advice(&self, names: &dyn Naming) -> String {
        let who = &|origin| names.origin(origin);
        let blit = |site: Site| match site {
            Site::Host(target) => format!("blit to {target}"),
            site => format!("blit started by {}", who(site.origin())),
        };
        let culprit = who(self.instruction);
        match (&self.cause, &self.registers) {
            (&Cause::BusyWrite { reg, running, next }, _) => {
                let next = next.filter(|next| !matches!(next, Site::Host(_)));
                let next = next.map_or(" first".into(), |next| {
                    format!(" before setting up the {}", blit(next))
                });
                format!(
                    "{reg} written by {culprit} while the {} was still running; wait for the blitter{next}",
                    blit(running)
                )
            }
            (&Cause::EarlyAccess { address, channel, writes, running }, _) => format!(
                "{culprit} {} {address}, which the {} has yet to reach with channel {channel}; wait for the blitter first",
                if writes { "writes" } else { "reads" },
                blit(running)
            ),
            (&Cause::WriteOnly { reg, writes }, _) => format!(
                "{culprit} {} {reg}, which is write-only: the read gives, and stores, whatever was last on the bus",
                if writes { "reads, modifies and writes" } else { "reads" }
            ),
            (&Cause::ByteWrite { reg, value }, _) => {
                format!(
                    "{culprit} writes a byte to {reg}; it reaches both halves and makes ${value:04X}, so write a word"
                )
            }
            (&Cause::Overwrote { runner: runner @ Origin::Copper(_) }, _) => {
                format!(
                    "it wrote over a Copper list, and left an illegal MOVE that stops {}",
                    who(runner)
                )
            }
            (&Cause::Overwrote { runner }, _) => {
                format!("it wrote over code, which was then run by {}", who(runner))
            }
            (&Cause::Unstarted { again_by }, _) => format!(
                "{culprit} sets BLTDPT, but no write to BLTSIZE starts that blit before {} sets it again",
                who(again_by)
            ),
            (Cause::Unportable(fault), _) => format!("{culprit} {}", fault.advice(names)),
            (&Cause::NoCopperEnd { list, last, stop, ended_by }, _) => {
                let start = match self.instruction {
                    Origin::Cpu(_) => format!(
                        "{culprit} chooses the Copper list at {}, which",
                        names.place(list.into())
                    ),
                    _ => format!("the list that {culprit} begins"),
                };
                format!(
                    "{start} {}",
                    lost_copper(stop, &who(Origin::Copper(last)), ended_by.map(who))
                )
            }
            (&Cause::DmaOff { dmacon }, _) => {
                let flag = if dmacon & 0x0040 == 0 { "BLTEN" } else { "DMAEN" };
                format!("it never runs, as {flag} is off in DMACON; write $8240 there first")
            }
            (&Cause::Clobbered { reg, set_by, changed_by }, _) => format!(
                "{reg} was set by {}, but then changed in an interrupt by {}; keep that interrupt out from the set-up to BLTSIZE",
                who(set_by),
                who(changed_by)
            ),
            (&Cause::NotChip { channel, written, by }, _) => {
                format!(
                    "BLT{channel}PT was written as {written} by {}; that is outside chip RAM, so it wraps",
                    who(by)
                )
            }
            (&Cause::Odd { reg, value, by }, _) => {
                format!(
                    "{reg} was written odd, ${value:04X}, by {}; bit 0 is ignored, so it is a byte less",
                    who(by)
                )
            }
            (_, Some(registers)) => self
                .about_registers(registers, &blit)
                .or_else(|| self.about_pixels(registers, who, &blit))
                .unwrap_or_default(),
            (_, None) => String::new(),
        }
    }

    fn about_registers(
        &self,
        registers: &Registers,
        blit: &dyn Fn(Site) -> String,
    ) -> Option<String> {
        let Registers { con0, con1, width, first_mask, last_mask, .. } = *registers;
        let (ash, minterm) = (con0 >> 12, con0 as u8);
        Some(match self.cause {
            Cause::StalePointer { channel, data_written } => format!(
                "channel {channel} is on, but BLT{channel}PT was not set for this blit and goes on from where the last one ended{}",
                if data_written { format!("; to use BLT{channel}DAT, clear USE{channel} in BLTCON0") } else { String::new() }
            ),
            Cause::StaleError { left, written } => format!(
                "the line starts with BLTAPT left over from the last line: the error term is {left}, and {written} was written; \
                 load it, and SIGN in BLTCON1, for each line"
            ),
            Cause::StaleControl { left_by } => {
                let modes = [(1, "LINE"), (2, "DESC"), (0x18, "fill")].into_iter();
                let modes: Vec<_> = modes.filter(|mode| con1 & mode.0 != 0).map(|mode| mode.1).take(if con1 & 1 == 0 { 2 } else { 1 }).collect();
                format!("BLTCON1 was not written, and still has {} from the {}", modes.join(" and "), blit(left_by))
            }
            Cause::LineWidth => format!("BLTCON1 has LINE on, but BLTSIZE is {width} words wide where a line has 2; clear LINE"),
            Cause::FillAscending => {
                "BLTCON1 has fill without DESC; a fill runs from right to left, so set DESC and start at the last word".into()
            }
            Cause::MintermDropsC => format!(
                "BLTCON0's minterm ${minterm:02X} drops C where A is 0, so the background is lost beside the masks; ${:02X} keeps it",
                minterm & 0xF0 | 0x0A
            ),
            Cause::LostShift => format!(
                "ASH is {ash}, which shifts pixels out of each row's last word and into the next row; mask that word with BLTALWM 0 if \
                 it is a spare one, or else make BLTSIZE one word wider than {width}, with BLTALWM 0 and the modulos 2 less"
            ),
            Cause::SpareWord => {
                format!("BLTALWM is ${last_mask:04X} and should be 0, to mask the spare word, which BLTAMOD -2 takes from the next row")
            }
            Cause::FirstMask => format!(
                "BLTAFWM ${first_mask:04X} removes set bits of the mask; it acts before the shift of {ash}, so unless this clips it should be $FFFF"
            ),
            Cause::Shifts => format!(
                "BSH in BLTCON1 is {} but ASH is {ash}, so the image and its mask move apart; a cookie cut shifts both alike",
                con1 >> 12
            ),
            Cause::Swapped => format!(
                "BLTAPT and BLTBPT look swapped: minterm ${minterm:02X} takes the mask from {}, but that lies inside the other source's shape",
                if minterm == 0xCA { 'A' } else { 'B' }
            ),
            Cause::AsInterleaved { ref target, planes, target_is_interleaved: true } => format!(
                "it goes through the {planes} interleaved planes of `{target}` at once, but its mask does not have each row \
                 {planes} times; interleave the art and its mask, or blit one plane at a time"
            ),
            Cause::AsInterleaved { ref target, planes, .. } => format!(
                "BLTSIZE has {} rows, which are those of {planes} planes, but the planes of `{target}` are separate and \
                 not interleaved; blit one plane at a time",
                registers.height
            ),
            _ => return None,
        })
    }

    fn about_pixels(
        &self,
        registers: &Registers,
        who: &dyn Fn(Origin) -> String,
        blit: &dyn Fn(Site) -> String,
    ) -> Option<String> {
        let Registers { width, height, modulos, pointers, .. } = *registers;
        let place = self.pixel.as_ref().map(|Pixel { bitmap, plane, at: [x, y] }| {
            format!(" at ({x}, {y}) in plane {plane} of `{bitmap}`")
        });
        let place = place.unwrap_or_default();
        Some(match &self.cause {
            Cause::Askew { channel, bitmap, fits } => askew(registers, *channel, bitmap, fits),
            Cause::Outside { channel, at, rows_inside, bounds } => {
                outside(registers, *channel, *at, *rows_inside, bounds)
            }
            Cause::OverSide { bitmap } => format!(
                "from BLTDPT {}, the {width} words of BLTSIZE cross the side edge of `{bitmap}`, so pixels come out at the other side; clip it",
                pointers[3]
            ),
            Cause::OverBottom { bitmap, rows_inside: 0 } => {
                format!("BLTDPT {} is below the last row of `{bitmap}`; clip it", pointers[3])
            }
            Cause::OverBottom { bitmap, rows_inside } => format!(
                "BLTSIZE has {height} rows, but from BLTDPT {} only {rows_inside} are before the edge of that plane of `{bitmap}`; clip it",
                pointers[3]
            ),
            Cause::RowShort { bitmap, rows, planes: 1 } => {
                format!(
                    "BLTSIZE has {height} rows, and stops one short of the end of `{bitmap}`; {rows} would reach it"
                )
            }
            Cause::RowShort { bitmap, rows, planes } => format!(
                "BLTSIZE has {height} rows, which go through the {planes} interleaved planes of `{bitmap}` and leave \
                 the last row of pixels unfinished; {rows} would finish it"
            ),
            Cause::Interleaving { channel, source, target, source_is_interleaved } => {
                let source = source
                    .as_ref()
                    .map_or(format!("what channel {channel} reads"), |name| format!("`{name}`"));
                let (interleaved, planar) = if *source_is_interleaved {
                    (source, format!("`{target}`"))
                } else {
                    (format!("`{target}`"), source)
                };
                format!(
                    "the planes of {interleaved} are interleaved and those of {planar} are separate, but BLT{channel}MOD and BLTDMOD \
                     treat them as laid out alike; blit one plane at a time"
                )
            }
            Cause::SourceModulo { channel, better } => format!(
                "BLT{channel}MOD is {}, with which the rows of its source do not line up; they would with {better}",
                modulos[*channel as usize]
            ),
            Cause::WrittenOtherwise { channel, writer, step } => format!(
                "with BLT{channel}MOD {} it reads rows that are {} bytes apart, but the {} wrote them {step} apart; one of the two modulos is wrong",
                modulos[*channel as usize],
                i32::from(modulos[*channel as usize]) + 2 * i32::from(width),
                blit(*writer)
            ),
            Cause::RowSkipped { channel } => format!(
                "BLTSIZE has {height} rows, but BLT{channel}PT moves on by {} from blit to blit, so a row is left out",
                height + 1
            ),
            Cause::PartRow { channel, bytes, stride } => format!(
                "BLT{channel}PT moves on by {bytes} bytes from blit to blit, which is no whole number of the {stride}-byte \
                 rows that BLT{channel}MOD {} gives; check that modulo",
                modulos[*channel as usize]
            ),
            Cause::DrawnShort { restore, rows } => {
                format!(
                    "BLTSIZE has {height} rows, but the mask goes on, and its restore, the {}, has {rows}",
                    blit(*restore)
                )
            }
            Cause::RestoreDiffers { save, size: [words, rows], modulo } => format!(
                "it restores {width} words by {height} rows in BLTSIZE with BLTAMOD {}, but the {} saved {words} by {rows} with BLTDMOD {modulo}",
                modulos[0],
                blit(*save)
            ),
            &Cause::Trail { draw, caller, size, corners } => {
                let call = caller.map(|at| format!(" for the call by {}", who(Origin::Cpu(at))));
                let draw = blit(draw) + &call.unwrap_or_default();
                format!(
                    "this restore leaves a trail{place}: {}",
                    trail(registers, &draw, size, corners)
                )
            }
            Cause::SavedOver { earlier, restore } => format!(
                "this save, to BLTDPT {}, goes over an earlier one ({} to {}) that the {} has yet to put back; \
                 each save needs a buffer of its own, of BLTSIZE's words by its rows in every plane",
                pointers[3],
                ChipAddr(earlier.start),
                ChipAddr(earlier.end),
                blit(*restore)
            ),
            Cause::NeverRestored => format!(
                "it moves on and leaves a trail{place}: no restore or clear removes what it drew"
            ),
            Cause::Torn { line } => format!(
                "BLTDPT points into the bitmap on show, and the beam caught it half drawn in line {line}; draw in a hidden buffer, or behind the beam"
            ),
            _ => return None,
        })
    }
}

fn lost_copper(stop: Stop, copper: &str, ended_by: Option<String>) -> String {
    let after =
        ended_by.map(|by| format!(", after the last word written by {by}")).unwrap_or_default();
    let how = match stop {
        Stop::OutOfStep => {
            return format!(
                "is out of step, with a word too many or too few: {copper} takes values for registers"
            );
        }
        Stop::Halted => "stops at a MOVE that it may not make",
        Stop::Outside => "is outside the list's memory",
        Stop::Unwritten => "runs into memory that was never written",
    };
    format!("has no end: {copper} {how}{after}; end it with $FFFF,$FFFE")
}

fn trail(
    restore: &Registers,
    draw: &str,
    size: [u16; 2],
    corners: [Option<[u32; 2]>; 2],
) -> String {
    let (Registers { width, height, pointers, .. }, [words, rows]) = (*restore, size);
    let [own, drawn] =
        corners.map(|it| it.map_or(String::new(), |[x, y]| format!(" from ({x}, {y})")));
    let advice = if own != drawn && restore.is_descending() {
        "a descending blit's BLTDPT is its last word"
    } else if own != drawn {
        "check the position that is kept for this buffer, and that every BOB has a restore"
    } else if width < words || height < rows {
        "restore all that was drawn"
    } else {
        "so what it puts back is not the background; restore BOBs in reverse order, and check what else writes there"
    };
    format!(
        "its BLTSIZE is {width} words by {height} rows{own}, with BLTDPT {}, and the {draw} drew {words} by {rows}{drawn}; {advice}",
        pointers[3]
    )
}

fn askew(registers: &Registers, channel: Channel, bitmap: &str, fits: &[i32]) -> String {
    let shared = channel == Channel::D
        && registers.uses(Channel::C)
        && registers.modulos[2] == registers.modulos[3];
    let advice = match fits {
        [only] => format!("it should be {only}"),
        [one, all] => format!("it should be {one} for one plane, or {all} for all planes at once"),
        _ => "no modulo fits, as BLTSIZE is wider than a row".into(),
    };
    format!(
        "BLT{channel}MOD is {}{}; for this BLTSIZE in `{bitmap}` {advice}",
        registers.modulos[channel as usize],
        if shared { ", like BLTCMOD" } else { "" }
    )
}

fn outside(
    registers: &Registers,
    channel: Channel,
    at: ChipAddr,
    rows_inside: u32,
    bounds: &Bounds,
) -> String {
    let (pointer, modulo) =
        (registers.pointers[channel as usize], registers.modulos[channel as usize]);
    let bounds = format!(
        "{} ({} to {})",
        bounds.name,
        ChipAddr(bounds.range.start),
        ChipAddr(bounds.range.end)
    );
    if registers.is_line() {
        return format!(
            "the line writes {at}, outside {bounds}; check BLTSIZE, BLTCMOD and the octant in BLTCON1"
        );
    }
    let advice = match (rows_inside, registers.height) {
        _ if registers.is_descending() => {
            format!(
                "BLT{channel}PT is {pointer}; a descending blit starts at its last word and works back"
            )
        }
        (0, _) => format!("BLT{channel}PT is {pointer}"),
        (_, rows) => format!(
            "BLTSIZE has {rows} rows{}, but from BLT{channel}PT {pointer} only {rows_inside} fit with BLT{channel}MOD {modulo}",
            if rows == 1024 { ", which a height of 0 means" } else { "" }
        ),
    };
    format!(
        "channel {channel} {} {at}, outside {bounds}: {advice}",
        if channel == Channel::D { "writes" } else { "reads" }
    )
}
