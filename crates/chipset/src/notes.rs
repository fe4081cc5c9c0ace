//! Writing the log's entries about blits and the Copper. Nothing here changes what is emulated.

use blitbob_blitter::{Channel, ChipAddr, Reg, Registers};

use crate::copper::Step;
use crate::registers::COPEN;
use crate::wiring::with_width;
use crate::{Chipset, Detail, Event, Origin};

/// How far past the start of an instruction the 68000 can fetch, in bytes.
#[cfg(feature = "m68k")]
const PREFETCHED: u32 = 12;
/// In words. The log does not keep what a larger blit covers.
const LARGEST_BOB: usize = 1 << 15;
/// Nor more than this in a frame, which only blits that are cut short or instant can reach.
const MOST_COVERED: usize = 1 << 18;

impl Chipset {
    #[inline(never)]
    pub(crate) fn note_blitter_write(
        &mut self,
        reg: Reg,
        value: u16,
        disturbs: bool,
        starts: bool,
    ) {
        let (at, origin) = (self.beam.now, self.log.origin);
        if disturbs {
            self.log.events.push(Event::BlitDisturbed { reg, origin });
            self.log.running = None;
        }
        if origin != Origin::Host {
            self.log.register_written(at, reg, value);
        }
        if starts {
            let (position, registers) = (self.beam.position(), self.port.blitter.registers());
            let covered = self.covered_by(&registers);
            let callers = self.log.callers_of(origin);
            self.log.events.push(Event::BlitStarted {
                at,
                position,
                origin,
                registers,
                covered,
                callers,
            });
            self.log.running = Some(registers).filter(|it| !it.is_line() && !disturbs);
            if self.log.writers.is_started() {
                self.note_overwritten(&registers);
                self.note_written_rows(&registers);
            }
        }
    }

    fn covered_by(&mut self, registers: &Registers) -> Box<[u16]> {
        let (width, rows) = (u32::from(registers.width), usize::from(registers.height));
        let bob_like =
            registers.uses(Channel::C) && registers.uses(Channel::D) && !registers.is_line();
        if !bob_like || !registers.uses(Channel::A) || width as usize * rows > LARGEST_BOB {
            return Box::default();
        }
        let (frame, words) = &mut self.log.covered;
        *words = width as usize * rows + if *frame == self.beam.frame { *words } else { 0 };
        *frame = self.beam.frame;
        if *words > MOST_COVERED {
            return Box::default();
        }
        let (mut covered, ram) = (vec![0; width as usize * rows], &self.ram);
        with_width(
            registers.width,
            #[inline(always)]
            |width| {
                for (words, row) in covered.chunks_exact_mut(width).zip(registers.rows(Channel::D))
                {
                    if let Some(found) = ram.as_chunks().0[ram.index(row) / 2..].get(..width) {
                        words
                            .iter_mut()
                            .zip(found)
                            .for_each(|(word, it)| *word = u16::from_be_bytes(*it));
                    } else {
                        (0..).zip(&mut *words).for_each(|(n, word)| *word = ram.word(row + 2 * n));
                    }
                    if registers.is_descending() {
                        words.reverse();
                    }
                }
            },
        );
        covered.into()
    }

    fn note_written_rows(&mut self, registers: &Registers) {
        let (ram, writers, origin) = (&self.ram, &mut self.log.writers, self.log.origin);
        let row = usize::from(registers.width);
        match registers.rows(Channel::D).next() {
            _ if registers.is_line() => {
                crate::wiring::plotted(registers).for_each(|at| writers.blit(at, 1, origin, ram));
            }
            _ if !registers.uses(Channel::D) => {}
            Some(first)
                if registers.modulos[Channel::D as usize] == 0 && !registers.is_descending() =>
            {
                writers.blit(first, row * usize::from(registers.height), origin, ram);
            }
            _ => with_width(
                registers.width,
                #[inline(always)]
                |width| {
                    for start in registers.rows(Channel::D) {
                        writers.blit(start, width, origin, ram);
                    }
                },
            ),
        }
    }

    /// As a frame ends.
    pub(crate) fn note_copper_end(&mut self) {
        let (first, last) = (self.log.copper_list, self.copper.instruction());
        let has_run = self.dma_on(COPEN) && self.copper.step != Step::Restart && last >= first;
        if has_run && self.log.detail >= Detail::Blits {
            let halted = self.copper.step == Step::Halted;
            self.log.events.push(Event::CopperRan { list: first, last, halted });
        }
    }

    /// Follows the first word of an instruction in chip RAM, which `runner` is about to run.
    #[inline]
    pub(crate) fn note_instruction(&mut self, address: ChipAddr, runner: Origin) {
        if self.log.writers.is_fresh(self.ram.index(address)) {
            self.note_fresh_instruction(address, runner);
        }
    }

    #[cold]
    fn note_fresh_instruction(&mut self, address: ChipAddr, runner: Origin) {
        let (index, word) = (self.ram.index(address), self.read_ram(address));
        let replaced = self.log.writers.run(index).is_some_and(|old| old != word);
        // Blits write Copper lists on purpose, but never a MOVE that stops the Copper.
        let stops_copper = word & 1 == 0 && word & 0x1FE < 0x80 && !self.copper.danger;
        let matters = matches!(runner, Origin::Cpu(_)) || stops_copper && replaced;
        if let Some(write) = self.log.writers.last(index).filter(|write| write.blitted && matters) {
            self.log.events.push(Event::RanBlitted { runner, origin: write.origin, replaced });
        }
    }

    /// Logs an access by the 68000 to a word that the running blit, which is level, still needs.
    #[cfg(feature = "m68k")]
    pub(crate) fn note_early_access(&mut self, address: ChipAddr, writes: bool) {
        let blitter = &self.port.blitter;
        let Some(started) = self.log.running.filter(|_| blitter.signals().busy) else { return };
        // The 68000 prefetches past a branch, into whatever data follows the code.
        let pc = self.log.origin.address().unwrap_or_default();
        if !writes && address.0.wrapping_sub(pc.0) <= PREFETCHED {
            return;
        }
        let (word, pointers) = (self.ram.index(address) as i64 & !1, blitter.registers().pointers);
        let is_ahead = |&channel: &Channel| {
            let row = 2 * i64::from(started.width);
            let stride = row + i64::from(started.modulos[channel as usize]);
            let from = |pointer: ChipAddr| {
                (word - i64::from(pointer.0)) * if started.is_descending() { -1 } else { 1 }
            };
            let offset = from(started.pointers[channel as usize]);
            started.uses(channel)
                && (writes || channel == Channel::D)
                && stride > 0
                && from(pointers[channel as usize]) >= 0
                && offset / stride < started.height.into()
                && (0..row).contains(&(offset % stride))
        };
        if let Some(channel) = Channel::ALL.into_iter().rev().find(is_ahead) {
            let (address, origin) = (ChipAddr(word as u32), self.log.origin);
            let callers = self.log.callers_of(origin);
            self.log.events.push(Event::EarlyAccess { address, channel, writes, origin, callers });
            self.log.running = None;
        }
    }
}
