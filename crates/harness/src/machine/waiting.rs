//! Telling that a program only waits, and what for, by running a copy of it further.

use std::fmt;

use blitbob_analysis::{LoopWatch, Wait};
use blitbob_blitter::{Reg, Slots};
use blitbob_os::Os;
use blitbob_system::{Awaited, Breaks, Key, STAND_IN};

use super::{Machine, program};
use crate::Detail;

/// Long enough for a wait for the beam or a blit to end, and for a CIA's timer to run out.
const FIRST_LOOK: u64 = 8;
/// What looks like a hang gets so many frames more, in which a drive can spin up.
const SECOND_LOOK: u64 = 50;
/// Most programs are seen to be working within this time.
const GLANCE: Slots = Slots(4096);
/// DMACON: the audio channels.
const AUDIO: u16 = 0x000F;
// The bits of INTENA.
const INTEN: u16 = 1 << 14;
const AUDIO_INTERRUPTS: u16 = 0x0780;
const CIA_INTERRUPTS: [u16; 2] = [1 << 3, 1 << 13];

/// A program that does nothing but wait. It prints as a sentence that says where and for what.
#[derive(Clone, Debug)]
pub struct Waiting {
    pub(crate) awaited: Awaited,
    is_hang: bool,
    text: String,
}

impl Waiting {
    /// Whether nothing can end the wait: no input, no interrupt and no passing of time.
    pub fn is_hang(&self) -> bool {
        self.is_hang
    }

    /// Whether the loop has no way out, as that which ends raw code has.
    pub fn is_closing_loop(&self) -> bool {
        self.awaited == Awaited::Nothing
    }
}

impl fmt::Display for Waiting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A copy of the machine that runs ahead, with every instruction watched.
struct Trial {
    machine: Machine,
    watch: LoopWatch,
}

impl Trial {
    /// Nothing, once it is seen to work, to crash or to exit.
    fn run(&mut self, frames: u64) -> Option<Wait> {
        let machine = &mut self.machine;
        let end = machine.chips().position().frame + frames;
        while machine.chips().position().frame < end {
            program::run(machine, machine.chips().cpu_ready() + GLANCE).ok()?;
            for ran in machine.probes.take_instructions() {
                self.watch.feed(&ran, machine.amiga.peek());
            }
            if machine.exit().is_some() || self.watch.is_working() {
                return None;
            }
        }
        self.watch.wait()
    }

    fn has_blitted(&self) -> bool {
        self.machine.probes.firsts().blit
    }

    fn is_hang(&self, wait: &Wait) -> bool {
        let chips = self.machine.chips();
        let [dmacon, intena] = [Reg::DMACONR, Reg::INTENAR].map(|reg| chips.peek(reg));
        let is_enabled = |bits: u16| intena & INTEN != 0 && intena & bits != 0;
        // A long sample interrupts only when it ends, and so does a long count of a CIA.
        let is_playing = dmacon & AUDIO != 0;
        let counts = self.machine.amiga.devices().are_cias_counting_down();
        let is_interrupt_coming = is_playing && is_enabled(AUDIO_INTERRUPTS)
            || counts
                .into_iter()
                .zip(CIA_INTERRUPTS)
                .any(|(counts, bit)| counts && is_enabled(bit));
        let is_left_alone = !wait.interrupts_work && !self.has_blitted();
        wait.is_in_vain
            && match wait.awaited {
                Awaited::Beam => true,
                Awaited::Blit => chips.blitter().is_stuck() || !chips.blitter().signals().working,
                Awaited::Request => !is_playing && !counts.contains(&true),
                Awaited::Memory => is_left_alone && !is_interrupt_coming,
                Awaited::Nothing => is_left_alone,
                Awaited::Register => chips.awaits_disk(),
                Awaited::Ports | Awaited::Key | Awaited::Cia => false,
            }
    }

    fn describe(&self, wait: &Wait, is_hang: bool) -> Option<Waiting> {
        let chips = self.machine.chips();
        let call = wait.instructions.iter().find_map(|&address| Os::call_at(address));
        let what = match (wait.awaited, is_hang) {
            (Awaited::Beam, true) => {
                let video = format!("{:?}", chips.config().video).to_uppercase();
                format!(", for a beam position that never comes on this {video} machine,")
            }
            (Awaited::Blit, true) => ", for a blit that does not end,".into(),
            (_, true) if chips.awaits_disk() => ", for a disk transfer that does not end,".into(),
            (Awaited::Request, true) => ", for an interrupt request that does not come,".into(),
            (Awaited::Memory, _) if let Some(call) = call => format!(" in {call}"),
            (_, true) => String::new(),
            (Awaited::Ports, _) if self.machine.amiga.devices().is_drive_selected() => {
                " for the disk drive".into()
            }
            (Awaited::Ports, _) => " for the mouse or a joystick".into(),
            (Awaited::Key, _) => " for a key".into(),
            (Awaited::Cia, _) => " for a CIA".into(),
            (Awaited::Blit, _) => " for a blit".into(),
            (Awaited::Beam, _) => " for the beam".into(),
            (Awaited::Request, _) => " for an interrupt request".into(),
            _ => " for something to change".into(),
        };
        let mut places =
            wait.instructions.iter().copied().chain(self.machine.probes.callers().all());
        let place = places.find(|address| !STAND_IN.contains(address))?;
        let text = format!(
            "the program is waiting{}{what} at {}{}",
            if is_hang { " for ever" } else { "" },
            self.machine.names().place(place),
            if wait.is_interrupted { ", while interrupts run" } else { "" },
        );
        Some(Waiting { awaited: wait.awaited, is_hang, text })
    }
}

/// A copy of what the program runs on, which records nothing and stops nowhere.
pub(super) fn copy_for_trial(machine: &Machine) -> Option<Machine> {
    machine.cpu().filter(|_| machine.exit().is_none())?;
    let mut copy =
        Machine::around(machine.amiga.clone(), machine.probes.for_trial(machine.chips()));
    copy.os.clone_from(&machine.os);
    *copy.amiga.breaks_mut() = Breaks::default();
    copy.chips_mut().set_scan_out(false);
    copy.set_detail(Detail::Off);
    Some(copy)
}

/// Where a program is, if it shows nothing and works on without looking at the machine.
pub(super) fn preparing(machine: &Machine) -> Option<String> {
    let mut copy = copy_for_trial(machine).filter(|_| !machine.runs_raw_code())?;
    copy.chips_mut().set_scan_out(true);
    copy.probes.take_instructions();
    let (mut watch, mut place) = (LoopWatch::default(), None);
    let end = copy.chips().position().frame + 3;
    while copy.chips().position().frame < end {
        let until = copy.chips().cpu_ready() + GLANCE;
        program::run(&mut copy, until).ok().filter(|_| copy.exit().is_none())?;
        for ran in copy.probes.take_instructions().iter().filter(|ran| ran.depth == 0) {
            watch.feed(ran, copy.amiga.peek());
            place = Some(ran.instruction.address).filter(|at| !STAND_IN.contains(at)).or(place);
            // A packer may look at a button, but never at the beam.
            if matches!(ran.instruction.polls, Some(Awaited::Beam | Awaited::Request)) {
                return None;
            }
        }
    }
    let pixels = &copy.chips().screen()?.pixels;
    // Packers flash the background.
    let is_blank = machine.found_bitmaps().is_empty() || pixels.iter().all(|it| *it == pixels[0]);
    let is_at_work = watch.wait().is_none();
    place.filter(|_| is_blank && is_at_work).map(|place| machine.names().place(place).to_string())
}

pub(super) fn of(machine: &Machine) -> Option<Waiting> {
    let mut trial = Trial { machine: copy_for_trial(machine)?, watch: LoopWatch::default() };
    trial.machine.probes.take_instructions();
    let wait = trial.run(FIRST_LOOK)?;
    if !trial.is_hang(&wait) {
        return trial.describe(&wait, false).filter(|_| !trial.has_blitted());
    }
    // A program may learn of the keyboard from an interrupt alone.
    let [hang, patient] = [true, false].map(|is_hang| trial.describe(&wait, is_hang));
    trial.machine.input().hold_keys(Key::named("space").as_slice());
    if trial.run(SECOND_LOOK).is_some_and(|later| trial.is_hang(&later)) { hang } else { patient }
}
