//! Telling that a program only waits, and what for, by running a copy of it a little further.

use std::collections::BTreeSet;

use blitbob_blitter::{ChipAddr, Reg, Slots};
use blitbob_chipset::wiring::{self, Wiring};
use blitbob_chipset::{Cpu, Detail, Event, Origin};
use blitbob_os::Os;

use super::Machine;

/// Long enough for a wait for the beam to end.
const FRAMES_WATCHED: u64 = 3;
/// After so many instructions of a loop, it is enough to see that nothing more is written.
const CLOSE_LOOK: u32 = 300;
const LONGEST_LOOP: usize = 24;

/// What a loop was seen to do.
#[derive(Default)]
struct Loop {
    instructions: BTreeSet<ChipAddr>,
    registers: BTreeSet<Reg>,
    /// The addresses of the CIA registers that it read.
    cias: BTreeSet<u32>,
    steps: u32,
    interrupted: bool,
    /// It came to the same instruction with the same registers.
    repeats: bool,
    /// It wrote something, or is too long.
    works: bool,
}

impl Machine {
    /// If the program does nothing but wait, a sentence that says where and for what.
    pub fn waiting(&self) -> Option<String> {
        let mut copy = Self {
            cpu: Some(self.cpu.clone()?),
            board: self.board.clone(),
            os: self.os.clone(),
            ..Self::around(wiring::without_history(&self.chips))
        };
        let seen = copy.watch_loop()?;
        let reads =
            |offsets: &[u16]| offsets.iter().any(|&offset| seen.registers.contains(&Reg(offset)));
        let chips = &copy.chips;
        let in_call = seen.instructions.iter().find_map(|&address| Os::call_at(address));
        let what = match in_call {
            Some(call) => format!("in {call}"),
            None if wiring::awaits_disk(chips) => "for a disk transfer that does not end".into(),
            None if seen.cias.contains(&0xBF_E000) && copy.board.is_drive_selected() => {
                "for the disk drive".into()
            }
            None if seen.cias.contains(&0xBF_E000) || reads(&[0x00A, 0x00C, 0x016]) => {
                "for the mouse or a joystick".into()
            }
            None if seen.cias.contains(&0xBF_EC00) => "for a key".into(),
            None if !seen.cias.is_empty() => "for a CIA".into(),
            None if reads(&[Reg::DMACONR.0]) => "for a blit that does not end".into(),
            None if reads(&[Reg::VPOSR.0, Reg::VHPOSR.0]) => "for the beam".into(),
            None if reads(&[Reg::INTREQR.0]) => {
                "for an interrupt request that does not come".into()
            }
            None if seen.interrupted || !seen.registers.is_empty() => {
                "for something to change".into()
            }
            None => "for ever".into(),
        };
        let places = seen.instructions.iter().copied().chain(wiring::callers(chips));
        let place =
            places.into_iter().find(|address| address.0 != 0 && !Os::addresses().contains(address));
        let meanwhile = if seen.interrupted { ", while interrupts run" } else { "" };
        Some(format!("the program is waiting {what} at {}{meanwhile}", self.place(place?)))
    }

    fn watch_loop(&mut self) -> Option<Loop> {
        let end = self.chips.position().frame + FRAMES_WATCHED;
        let (mut seen, mut states) = (Loop::default(), BTreeSet::new());
        self.chips.set_scan_out(false);
        self.chips.set_detail(Detail::Slots);
        self.chips.drain_log().for_each(drop);
        // The loop is in the outermost code that runs, which may itself be an interrupt's.
        let mut outermost = u8::MAX;
        while self.chips.position().frame < end && (seen.steps < CLOSE_LOOK || seen.works) {
            let (before, depth) =
                (self.cpu.as_ref().map(Cpu::context)?, wiring::interrupt_depth(&self.chips));
            if depth < outermost {
                outermost = depth;
                seen = Loop::default();
            }
            Wiring(&mut self.chips).take_access();
            self.run_cpu(self.chips.cpu_ready() + Slots(1), None).ok()??;
            let (wrote, device) = Wiring(&mut self.chips).take_access();
            let in_loop = depth == outermost && wiring::interrupt_depth(&self.chips) == depth;
            seen.interrupted |= !in_loop;
            for event in self.chips.drain_log() {
                match event {
                    Event::BlitStarted { origin: Origin::Cpu(_), .. } => return None,
                    Event::Slot(slot) if in_loop => {
                        seen.registers.extend(slot.read.map(|(reg, _)| reg));
                    }
                    _ => {}
                }
            }
            if in_loop {
                seen.instructions.insert(ChipAddr(before.pc.wrapping_sub(if before.stopped {
                    4
                } else {
                    0
                })));
                seen.cias.extend(device.map(|address| address.0));
                // A loop that counts is a delay, and will end.
                seen.repeats |= !states.insert((before.pc, before.registers));
                seen.steps += 1;
                seen.works |= wrote != 0 || seen.instructions.len() > LONGEST_LOOP;
                if seen.works && depth == 0 {
                    return None;
                }
            }
        }
        self.chips.set_detail(Detail::Off);
        while self.chips.position().frame < end && seen.repeats {
            self.run_cpu(wiring::NEVER, None).ok()??;
        }
        let (wrote, outer) =
            (Wiring(&mut self.chips).take_access().0, !0 >> (7 - outermost.min(7)));
        seen.interrupted |= wrote & !outer != 0;
        (seen.repeats && !seen.works && wrote & outer == 0).then_some(seen)
    }
}
