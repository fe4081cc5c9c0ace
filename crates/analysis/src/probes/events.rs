//! Which observer hears of what.

use super::Label;
use crate::checker::Here;
use crate::record::{CopperStep, SpriteWord};
use blitbob_system::Access;
use std::ops::Range;

use blitbob_blitter::{Blitter, Channel, ChipAddr, Reg, Slots};
use blitbob_chipset::{
    BlitStart, ChipProbe, CopperEnd, FetchedLine, Interest, Lacking, LineRecord, Master, NEVER,
    PlaneWord, RegisterWrite, SlotRecord,
};
use blitbob_system::{Address, Callers, Instruction, Probe, Turns};

use super::bands::Band;
use super::early::channel_ahead;
use super::{BlittedCode, Lack, Probes, Ran};
use crate::rules::{CopperRun, EarlyAccess};
use crate::set_up::Write;
use crate::{Blit, Detail, Origin};

const BPLCON3: Reg = Reg(0x106);
/// `move sr,-(sp)`, which stands for what an interrupt does with its stack.
const PUSH_STATUS: u16 = 0x40E7;
/// How far past the start of an instruction the 68000 can fetch, in bytes.
const PREFETCHED: u32 = 12;

impl ChipProbe for Probes {
    #[inline]
    fn wants(&self) -> Interest {
        self.wants
    }

    #[inline]
    fn register_written(&mut self, write: &RegisterWrite) {
        if write.reg == BPLCON3 {
            self.colours.write_bplcon3(write.value);
        }

        if self.records_blits() {
            follow_write(self, write);
        } else if self.checker.is_on() {
            self.checker.register_written(write, self.origin(write.by), self.calls.interrupts());
        }
    }

    #[inline]
    fn colour_written(&mut self, index: usize, colour: u16, slot: u16, by: Master) {
        let origin = self.origin(by);
        self.colours.write(index, colour, origin);

        if let Some(provenance) = &mut self.provenance {
            provenance.colour_written(index, slot, origin);
        }
    }

    fn write_only_read(&mut self, reg: Reg, by: Master) {
        if self.records_blits() && by == Master::Cpu {
            self.rules.races.write_only_read(reg, Origin::Cpu(self.pc), self.calls.callers());
        }
    }

    #[inline]
    fn blit_started(&mut self, start: &BlitStart) {
        self.firsts.blit = true;
        if let Some(passes) = &mut self.passes {
            let depth = (start.by == Master::Cpu).then(|| self.calls.interrupts());
            passes.blit_started(start.blitter.registers(), start.at, depth);
        }
        if self.records_blits() {
            follow_blit(self, start);
        } else {
            self.checker.blit_unseen(&start.blitter.registers());
        }
    }

    #[inline]
    fn blit_ended(&mut self, at: Slots) {
        self.passes.iter_mut().for_each(|passes| passes.blit_ended(at));
        if self.records_blits() {
            self.recorder.end_blit(at);
            self.rules.blit_ended(at);
            self.profiler.iter_mut().for_each(|profiler| profiler.blit_ended(at));
        }
    }

    #[inline]
    fn transferred(&mut self, channel: Channel, bytes: Range<ChipAddr>) {
        self.profiler.iter_mut().for_each(|profiler| profiler.words.transferred(channel, &bytes));
    }

    #[inline]
    fn left_unchanged(&mut self, words: u32) {
        self.profiler.iter_mut().for_each(|profiler| profiler.words.unchanged += u64::from(words));
    }

    #[inline]
    fn read_in_blit(&mut self, address: ChipAddr, blitter: &Blitter) {
        // The 68000 prefetches past a branch, into whatever data follows the code.
        if address.0.wrapping_sub(self.pc.0) > PREFETCHED {
            follow_early_access(self, address, blitter, &[Channel::D]);
        }
    }

    #[inline]
    fn write_in_blit(&mut self, address: ChipAddr, blitter: &Blitter) {
        follow_early_access(self, address, blitter, &Channel::ALL);
    }

    #[inline]
    fn word_read(&mut self, address: ChipAddr) {
        if let Some(profiler) = &mut self.profiler {
            profiler.words.read(address, 2);
        }
    }

    #[inline]
    fn word_written(&mut self, address: ChipAddr) {
        self.writers.store(address, Origin::Cpu(self.pc));
    }

    fn loaded(&mut self, bytes: Range<ChipAddr>) {
        self.passes.iter_mut().for_each(|passes| passes.loaded(&bytes));
        self.checker.loaded(bytes.start.into()..bytes.end.into());
        for address in (bytes.start.0..bytes.end.0).step_by(2) {
            self.writers.store(ChipAddr(address), Origin::Host);
        }
    }

    fn loaded_elsewhere(&mut self, bytes: Range<u32>) {
        self.checker.loaded(Address(bytes.start)..Address(bytes.end));
    }

    #[inline]
    fn copper_jumped(&mut self, list: ChipAddr) {
        self.copper_list = list;
        self.copper_unwritten = None;
        self.copper_chosen_by = self.checker.list_chosen_by(list);
        self.checker.copper_jumped(list);
    }

    #[inline]
    fn copper_fetched(&mut self, address: ChipAddr, word: u16, danger: bool) {
        if !self.checker.is_written(address) {
            self.copper_unwritten.get_or_insert(address);
        }
        if self.writers.is_fresh(address) {
            // Blits write Copper lists on purpose, but never a MOVE that stops the Copper.
            let stops_copper = word & 1 == 0 && word & 0x1FE < 0x80 && !danger;
            if self.writers.run(address).is_some_and(|old| old != word && stops_copper) {
                follow_overwritten(self, address, Origin::Copper(address));
            }
        }
    }

    #[inline]
    fn copper_ran(&mut self, address: ChipAddr, words: [u16; 2], at: Slots) {
        self.checker.copper_ran(address, words, at);
        if let Some(passes) = &mut self.passes {
            passes.list_fetched(address, words[0]);
            passes.list_fetched(address + 2, words[1]);
        }
        if self.asked == Detail::Slots && !self.recorder.open.is_partial {
            self.recorder.open.copper.push(CopperStep { at, address, words });
        }
    }

    #[inline]
    fn sprite_fetched(&mut self, reg: Reg, address: ChipAddr, word: u16, at: Slots) {
        self.profiler.iter_mut().for_each(|profiler| profiler.words.sprite_fetched(at));
        self.checker.sprite_fetched(reg, address);
        self.passes.iter_mut().for_each(|passes| passes.list_fetched(address, word));
        if self.asked == Detail::Slots && !self.recorder.open.is_partial {
            self.recorder.open.sprite_words.push(SpriteWord { reg, address, word });
        }
        if let Some(provenance) = &mut self.provenance {
            provenance.sprite_fetched(reg, address);
        }
    }

    #[inline]
    fn line_fetched(&mut self, line: &FetchedLine) {
        self.passes.iter_mut().for_each(|passes| passes.line_fetched(line));
        self.profiler.iter_mut().for_each(|profiler| profiler.line_fetched(line));
        if self.records_blits() && !self.band.grow(line) {
            begin_band(self, line);
        }
    }

    fn plane_word(&mut self, word: &PlaneWord) {
        if let Some(provenance) = &mut self.provenance {
            provenance.fetched(word, &self.writers);
        }
    }

    fn line_drawn(&mut self, line: u16, record: LineRecord) {
        if let Some(provenance) = &mut self.provenance {
            provenance.end_line(line, record, &self.colours.writers);
        }
    }

    fn frame_ended(&mut self, copper: Option<CopperEnd>) {
        self.video_frame += 1;
        self.passes.iter_mut().for_each(|passes| passes.end_frame());
        self.provenance.iter_mut().for_each(|provenance| provenance.end_frame());
        if let Some(origin) = self.colours.writer_for_aga() {
            self.lack(Lack { feature: Lacking::AgaDisplay, origin, callers: Callers::default() });
        }
        let list = self.copper_list;
        if let Some(CopperEnd { last, halted }) =
            copper.filter(|it| it.last >= list && self.records_blits())
        {
            let (chosen_by, unwritten) = (self.copper_chosen_by, self.copper_unwritten);
            self.rules.copper.latest = Some(CopperRun { list, chosen_by, last, halted, unwritten });
        }
    }

    fn lacks(&mut self, feature: Lacking, by: Master) {
        self.lack(Lack { feature, origin: self.origin(by), callers: self.callers_of(by) });
    }

    #[inline]
    fn slot(&mut self, slot: &SlotRecord) {
        if self.asked == Detail::Slots {
            self.recorder.slot(slot);
        }
    }
}

impl Probe for Probes {
    #[inline]
    fn access(&mut self, access: Access) {
        let is_followed = self.follows_every_access
            && (self.passes.is_some() || access.lanes == 0 && access.address < Address::CHIP_END);
        if is_followed || self.checker.minds(access) {
            follow_access(self, access);
        }
    }

    #[inline]
    fn device_used(&mut self, access: Access) {
        self.checker
            .device_used(access, Here { pc: self.pc, words: self.words, calls: &self.calls });
    }

    #[inline]
    fn indexed(&mut self, word: u16) {
        self.checker.indexed(word);
    }

    #[inline]
    fn instruction(&mut self, pc: Address, words: [u16; 2]) {
        self.pc = pc;
        self.words = words;
        if self.checker.is_close() {
            follow_closely(self);
        }
        if pc < Address::CHIP_END && self.writers.is_fresh(ChipAddr(pc.0)) {
            follow_fresh_code(self, words[0]);
        }
    }

    #[inline]
    fn called(&mut self, site: Address, stack: Address) {
        self.calls.enter(Some(site), stack);
    }

    #[inline]
    fn returned(&mut self, stack: Address) {
        self.calls.unwind(stack);
    }

    fn interrupted(&mut self, pc: Address, stack: Address) {
        self.pc = pc;
        self.words = [PUSH_STATUS, 0];
        self.checker.interrupt(Here { pc, words: self.words, calls: &self.calls });
        self.calls.enter(None, stack);
        self.passes.iter_mut().for_each(|passes| passes.interrupted(self.calls.interrupts()));
    }

    fn left_exception(&mut self, stack: Address) {
        let depth = self.calls.interrupts();
        self.calls.leave_interrupt(stack);
        self.has_left_interrupt = self.calls.interrupts() < depth
            && self.wants.has(Interest::INSTRUCTIONS | Interest::TIMES);
    }

    fn skipped(&mut self, turns: Turns) {
        if let Some(profiler) = &mut self.profiler {
            profiler.skipped(turns, self.calls.interrupts());
        }
    }

    #[expect(clippy::inline_always, reason = "the instruction is then built where it is kept")]
    #[inline(always)]
    fn ran(&mut self, &instruction: &Instruction) {
        let depth =
            self.calls.interrupts() + u8::from(std::mem::take(&mut self.has_left_interrupt));
        let ran = Ran { instruction, depth };
        if let Some(listing) = &mut self.listing {
            listing.push(ran);
        }
        if let Some(profiler) = &mut self.profiler {
            profiler.ran(ran);
        }
    }
}

#[inline(never)]
fn follow_access(probes: &mut Probes, access: Access) {
    if let Some(passes) = &mut probes.passes {
        passes.access(access, probes.calls.interrupts());
    }
    if let Some(profiler) = probes.profiler.as_mut().filter(|_| access.lanes == 0) {
        profiler.cpu_read(access.address, 2);
    }
    if probes.checker.minds(access) {
        probes
            .checker
            .access(access, Here { pc: probes.pc, words: probes.words, calls: &probes.calls });
    }
}

#[inline(never)]
fn follow_closely(probes: &mut Probes) {
    probes.checker.instruction(Here { pc: probes.pc, words: probes.words, calls: &probes.calls });
}

#[inline(never)]
fn follow_write(probes: &mut Probes, write: &RegisterWrite) {
    let &RegisterWrite { at, reg, value, by, is_byte, disturbs_blit } = write;
    let origin = probes.origin(by);
    if probes.checker.is_on() {
        probes.checker.register_written(write, origin, probes.calls.interrupts());
    }
    if disturbs_blit {
        probes.running = None;
        probes.rules.blit_disturbed(reg, origin);
    }
    let is_of_blitter = (Reg::BLTCON0..=Reg::BLTADAT).contains(&reg);
    if by == Master::Host || by != Master::Cpu && !is_of_blitter {
        return;
    }
    if matches!(reg, Reg::COP1LCH | Reg::COP1LCL) && probes.firsts.take_over.is_none() {
        probes.firsts.take_over = Some(probes.video_frame);
        probes.profiler.iter_mut().for_each(|profiler| profiler.taken_over());
    }
    probes
        .rules
        .written(reg, Write { at, value, origin, byte: is_byte, depth: probes.calls.interrupts() });
}

#[inline(never)]
fn follow_blit(probes: &mut Probes, start: &BlitStart) {
    let registers = start.blitter.registers();
    let origin = probes.origin(start.by);
    let label = match &mut probes.label {
        Some(label) if let Some(planes) = label.planes => {
            let next = Label { plane: (label.plane + 1) % planes.max(1), ..label.clone() };
            Some(std::mem::replace(label, next))
        }
        label => label.take_if(|_| origin == Origin::Host),
    };
    let blit = Blit {
        start: start.at,
        end: NEVER,
        position: start.position,
        origin,
        registers,
        purpose: label.as_ref().map(|label| (label.purpose, label.plane)),
        sprite: None,
        callers: probes.callers_of(start.by),
        covered: Box::default(),
        disturbed: false,
        runs_on: [false; 2],
    };
    if probes.checker.is_on() {
        probes.checker.blit_started(&blit);
    }
    probes
        .rules
        .blit_started(Blit { covered: probes.covered.by(start, &registers), ..blit.clone() });
    let blit = Blit { sprite: label.and_then(|label| label.sprite), ..blit };
    probes.profiler.iter_mut().for_each(|profiler| profiler.blit_started(&blit));
    probes.running = Some(registers).filter(|it| !it.is_line() && !start.disturbs_blit);
    if probes.writers.is_started() {
        if let Some(provenance) = &mut probes.provenance {
            provenance.blit_started(start, &probes.writers);
        }
        probes.writers.blit(&blit, start.ram);
    }
    probes.recorder.start_blit(blit);
}

/// A read is early only for D, and a write for any of the `channels`.
#[inline(never)]
fn follow_early_access(
    probes: &mut Probes,
    address: ChipAddr,
    blitter: &Blitter,
    channels: &[Channel],
) {
    let ahead =
        probes.running.and_then(|started| channel_ahead(address, &started, blitter, channels));
    if let Some(channel) = ahead {
        probes.running = None;
        let access = EarlyAccess { address, channel, writes: channels.len() > 1 };
        probes.rules.races.early_access(access, Origin::Cpu(probes.pc), probes.calls.callers());
    }
}

#[cold]
fn follow_fresh_code(probes: &mut Probes, opcode: u16) {
    let address = ChipAddr(probes.pc.0);
    if probes.writers.run(address).is_some_and(|old| old != opcode) {
        follow_overwritten(probes, address, Origin::Cpu(probes.pc));
    }
    if let Some(write) = probes.writers.last(address).filter(|write| write.blitted) {
        probes.blitted_code.get_or_insert(BlittedCode { address: probes.pc, blit: write.origin });
    }
}

/// `runner` runs a word that a blit may have put in the place of another instruction.
#[cold]
fn follow_overwritten(probes: &mut Probes, address: ChipAddr, runner: Origin) {
    if let Some(write) = probes.writers.last(address).filter(|write| write.blitted) {
        probes.rules.overwritten(runner, write.origin);
    }
}

#[inline(never)]
fn begin_band(probes: &mut Probes, line: &FetchedLine) {
    probes.end_band();
    probes.band = Band::of(line);
    // A close look needs each line, in its place among the slots.
    if probes.wants.has(Interest::SLOTS) {
        probes.end_band();
    }
}
