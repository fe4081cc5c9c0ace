//! The 68000 and a running blit in each other's way, and the 68000's other misuse of the chips.

use crate::Origin;
use blitbob_blitter::{Channel, ChipAddr, Reg, Slots};
use blitbob_chipset::LINE;
use blitbob_system::Callers;

use crate::World;
use crate::blit::Blit;
use crate::finding::{Cause, Certainty, Finding, Findings};
use crate::set_up::{SetUp, matters};

/// The blit that an early write belongs to starts within this time.
const PATIENCE: Slots = Slots(100 * LINE.0);
const MOST_KEPT: usize = 64;

/// The 68000 has used a word that the running blit has yet to reach with this channel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EarlyAccess {
    pub address: ChipAddr,
    pub channel: Channel,
    pub writes: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Races {
    /// The latest blit, without what it covered, and whether it has yet to end.
    latest: Option<Blit>,
    running: bool,
    /// DMACON, if the latest blit had not begun for want of DMA as the last frame ended.
    held_by: Option<u16>,
    /// The write that has just come too early.
    disturbing: Option<Reg>,
    /// The first harmful such write since the blit started, or else the first.
    early_write: Option<(Certainty, Reg, Origin)>,
    /// These wait for the frame's end, when their instructions can be looked at.
    accesses: Vec<Finding>,
}

impl Races {
    pub fn disturbed(&mut self, reg: Reg, origin: Origin) {
        if origin == Origin::Host {
            self.write_early(Certainty::Warning, reg, origin);
        } else {
            self.disturbing = Some(reg);
        }
    }

    pub fn early_access(
        &mut self,
        EarlyAccess { address, channel, writes }: EarlyAccess,
        origin: Origin,
        callers: Callers,
    ) {
        let Some(blit) = &self.latest else { return };
        // What it reads is not the result, whereas a write may be kept, or be the same.
        let certainty =
            if writes || blit.uses(Channel::C) { Certainty::Hint } else { Certainty::Warning };
        let cause = Cause::EarlyAccess { address, channel, writes, running: blit.site() };
        self.keep(Finding {
            blit: Some(blit.start),
            callers,
            ..Finding::at(origin, certainty, cause)
        });
    }

    pub fn write_only_read(&mut self, reg: Reg, origin: Origin, callers: Callers) {
        // Strobes answer to any access, and the others store nothing.
        if (0x020..0x1C0).contains(&reg.0) && !matches!(reg, Reg::COPJMP1 | Reg::COPJMP2) {
            let cause = Cause::WriteOnly { reg, writes: false };
            self.keep(Finding { callers, ..Finding::at(origin, Certainty::Hint, cause) });
        }
    }

    fn keep(&mut self, finding: Finding) {
        let room = self.accesses.len() < MOST_KEPT;
        match self.accesses.iter_mut().find(|kept| kept.instruction == finding.instruction) {
            Some(kept) => kept.count += 1,
            None if room => self.accesses.push(finding),
            None => {}
        }
    }

    /// Follows a write, which `set_up` has not yet seen.
    pub fn written(&mut self, reg: Reg, value: u16, origin: Origin, set_up: &SetUp) {
        for read in self.accesses.iter_mut().filter(|read| read.instruction == origin) {
            if matches!(read.cause, Cause::WriteOnly { reg: was_read, .. } if was_read == reg) {
                read.cause = Cause::WriteOnly { reg, writes: true };
                read.certainty = Certainty::Warning;
            }
        }
        if reg == Reg::DMACON {
            self.held_by = None;
        }
        if let (Some(_), Some(blit)) = (self.disturbing.take_if(|it| *it == reg), &self.latest) {
            // A pointer has moved on, and a size starts again, whatever their values.
            let stays = matches!(reg.0, 0x040..0x048 | 0x060..0x068) && !blit.registers.is_line();
            let same = stays && set_up.last(reg).is_some_and(|write| write.value == value);
            let harms = !same && matters(reg, &blit.registers);
            self.write_early(if harms { Certainty::Warning } else { Certainty::Hint }, reg, origin);
        }
    }

    fn write_early(&mut self, certainty: Certainty, reg: Reg, origin: Origin) {
        if self.early_write.is_none_or(|(known, ..)| certainty < known) {
            self.early_write = Some((certainty, reg, origin));
        }
    }

    /// Says whether the blit's set-up spoilt the one before.
    pub fn started(&mut self, blit: &Blit, findings: &mut Findings) -> bool {
        // A blit that waited for DMA will now never run.
        self.take_unrun().into_iter().for_each(|finding| findings.add(finding));
        let spoilt = self.report_early_write(Some(blit), findings);
        self.latest = Some(Blit { covered: Box::default(), sprite: None, ..*blit });
        self.running = true;
        spoilt
    }

    pub fn ended(&mut self) {
        self.running = false;
        self.held_by = None;
    }

    /// When the blit that waits for DMA started, if one does.
    pub fn unrun(&self) -> Option<Slots> {
        self.held_by.and(self.latest.as_ref()).map(|blit| blit.start)
    }

    /// Gives up on the blit that waits for DMA.
    pub fn take_unrun(&mut self) -> Option<Finding> {
        let dmacon = self.held_by.take()?;
        self.running = false;
        Some(Finding::of(self.latest.as_ref()?, Certainty::Warning, Cause::DmaOff { dmacon }))
    }

    /// The wait that is missing belongs to the `next` blit, so that tells one cause from another.
    fn report_early_write(&mut self, next: Option<&Blit>, findings: &mut Findings) -> bool {
        let (Some((certainty, reg, instruction)), Some(running)) =
            (self.early_write.take(), &self.latest)
        else {
            return false;
        };
        let cause = Cause::BusyWrite { reg, running: running.site(), next: next.map(Blit::site) };
        let finding = Finding::of(next.unwrap_or(running), certainty, cause);
        findings.add(Finding { instruction, blit: Some(running.start), ..finding });
        certainty == Certainty::Warning
    }

    pub fn end_frame(&mut self, world: &World, findings: &mut Findings) {
        let now = world.chips.now();
        let dmacon = world.chips.peek(Reg::DMACONR) & 0x07FF;
        // The blit that an early write belongs to may start in the next frame.
        if self.latest.as_ref().is_some_and(|blit| now - blit.start > PATIENCE) {
            self.report_early_write(None, findings);
        }
        let unmoved =
            |blit: &&Blit| world.chips.blitter().registers().pointers == blit.registers.pointers;
        let waiting = self.latest.as_ref().filter(|_| self.running).filter(unmoved);
        self.held_by = (waiting.is_some() && dmacon & 0x0240 != 0x0240).then_some(dmacon);
        for mut finding in self.accesses.drain(..) {
            // CLR, Scc and a move from SR read only because a 68000 does.
            let Origin::Cpu(address) = finding.instruction else { continue };
            let opcode = world.memory.word(address);
            let only_writes =
                opcode & 0xFF00 == 0x4200 || opcode & 0xF0C0 == 0x50C0 || opcode & 0xFFC0 == 0x40C0;
            match &mut finding.cause {
                Cause::WriteOnly { .. } if only_writes => continue,
                Cause::EarlyAccess { writes, .. } if only_writes => {
                    *writes = true;
                    finding.certainty = Certainty::Hint;
                }
                _ => {}
            }
            findings.add(finding);
        }
    }
}
