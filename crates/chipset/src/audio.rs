//! The audio channels, as far as their slots and interrupts go. Nothing is heard, so no sample is
//! read and the pointers are not kept.
//!
//! The end of a byte mostly shows only in the next line's fetch, so a voice catches up with those late.
//!
//! Evidence: vAmiga. Pinned by the `audio-*` programs. Not modelled: one channel modulating another.

use blitbob_blitter::{Reg, Slots};
use blitbob_snapshot::{Stored, chips as form, stored};

use crate::arbiter::beam::{Beam, NEVER};
use crate::interrupts::Ticked;

const FIRST_SLOT: u16 = 13;
/// Channel 0's bit in INTREQ.
const AUD0: u16 = 1 << 7;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Idle,
    /// Waiting for a word that is thrown away.
    Starting,
    /// Waiting for the first word that is played.
    Loading,
    HighByte,
    LowByte,
}

#[derive(Clone, Copy, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flip-flop of the chip")]
struct Voice {
    length: u16,
    period: u16,
    count: u16,
    stage: Stage,
    dma_on: bool,
    /// What DMACON says, which arrives at `switch`.
    dma_wanted: bool,
    /// It has asked for a word, which comes in the next line.
    requesting: bool,
    /// The count ran out, so the end of the word now playing interrupts.
    reloaded: bool,
    switch: Slots,
    fetch: Slots,
    byte_end: Slots,
    interrupt: Slots,
}

impl Default for Voice {
    fn default() -> Self {
        Self {
            length: 0,
            period: 0,
            count: 0,
            stage: Stage::Idle,
            dma_on: false,
            dma_wanted: false,
            requesting: false,
            reloaded: false,
            switch: NEVER,
            fetch: NEVER,
            byte_end: NEVER,
            interrupt: NEVER,
        }
    }
}

/// Whether `due` has come. If so, it is over.
fn has_come(due: &mut Slots, now: Slots) -> bool {
    let come = *due <= now;
    if come {
        *due = NEVER;
    }
    come
}

impl Voice {
    fn play(&mut self, stage: Stage, now: Slots) {
        self.stage = stage;
        // A period of 0 is the longest.
        self.byte_end = now + Slots(u64::from(self.period.wrapping_sub(1)) + 1);
        self.requesting |= self.dma_on && stage == Stage::HighByte;
    }

    /// Whether the ends of its bytes can do no more than ask for a word.
    #[inline]
    fn plays_on(&self) -> bool {
        self.dma_on && !self.reloaded
    }

    /// Ends all such bytes before the slot `time`.
    #[inline]
    fn catch_up(&mut self, time: Slots) {
        while self.byte_end < time && self.plays_on() {
            self.end_byte(self.byte_end, false);
        }
    }

    /// When it must next be ticked.
    #[inline]
    fn due(&self) -> Slots {
        let byte_end = if self.plays_on() { NEVER } else { self.byte_end };
        self.switch.min(self.fetch).min(self.interrupt).min(byte_end)
    }

    fn switch_dma(&mut self) {
        self.dma_on = self.dma_wanted;
        match self.stage {
            Stage::Idle if self.dma_on => {
                self.stage = Stage::Starting;
                self.requesting = true;
            }
            Stage::Starting | Stage::Loading if !self.dma_on => self.stage = Stage::Idle,
            _ => {}
        }
    }

    fn word_arrives(&mut self, now: Slots) {
        match self.stage {
            Stage::Idle => {}
            Stage::Starting => {
                self.count = if self.length == 1 { 1 } else { self.length.wrapping_sub(1) };
                self.interrupt = now + Slots(1);
                self.stage = Stage::Loading;
                self.requesting = true;
            }
            Stage::Loading => self.play(Stage::HighByte, now),
            _ if self.count == 1 => {
                self.count = self.length;
                self.reloaded = true;
            }
            _ => self.count = self.count.wrapping_sub(1),
        }
    }

    fn end_byte(&mut self, now: Slots, unanswered: bool) {
        if self.stage == Stage::HighByte {
            self.play(Stage::LowByte, now);
        } else if !self.dma_on && unanswered {
            self.stage = Stage::Idle;
            self.reloaded = false;
        } else {
            if std::mem::take(&mut self.reloaded) || !self.dma_on {
                self.interrupt = now + Slots(1);
            }
            self.play(Stage::HighByte, now);
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Audio {
    voices: [Voice; 4],
    /// When a channel next has something to do.
    pub due: Slots,
    /// When each has.
    dues: [Slots; 4],
    /// Unless this is set, none is `requesting`, nor will be once it has caught up.
    requesting: bool,
}

impl Default for Audio {
    fn default() -> Self {
        Self { voices: Default::default(), due: NEVER, dues: [NEVER; 4], requesting: false }
    }
}

impl Audio {
    #[inline]
    pub fn begin_line(&mut self, beam: &Beam) {
        if self.requesting {
            self.plan_fetches(beam);
        }
    }

    #[inline(never)]
    fn plan_fetches(&mut self, beam: &Beam) {
        self.requesting = false;
        for (number, (voice, due)) in (0..).zip(self.voices.iter_mut().zip(&mut self.dues)) {
            voice.catch_up(beam.now);
            if std::mem::take(&mut voice.requesting) {
                voice.fetch = beam.time_of(FIRST_SLOT + 2 * number);
                *due = voice.fetch.min(*due);
                self.due = voice.fetch.min(self.due);
            }
            self.requesting |= voice.dma_on;
        }
    }

    fn schedule(&mut self) {
        self.dues = self.voices.each_ref().map(Voice::due);
        self.due = self.dues.into_iter().fold(NEVER, Slots::min);
    }

    /// Does what is due.
    pub fn tick(&mut self, now: Slots, intreq: u16) -> Ticked {
        let (mut takes_slot, mut interrupts) = (false, 0);
        for (number, (voice, due)) in self.voices.iter_mut().zip(&mut self.dues).enumerate() {
            if *due > now {
                continue;
            }
            voice.catch_up(now);
            if has_come(&mut voice.interrupt, now) {
                interrupts |= AUD0 << number;
            }
            if has_come(&mut voice.switch, now) {
                voice.switch_dma();
            }
            if has_come(&mut voice.byte_end, now) {
                voice.end_byte(now, (intreq | interrupts) & AUD0 << number != 0);
            }
            if has_come(&mut voice.fetch, now) && voice.dma_on {
                takes_slot = true;
                voice.word_arrives(now);
            }
            *due = voice.due();
            self.requesting |= voice.requesting || voice.dma_on;
        }
        self.due = self.dues.into_iter().fold(NEVER, Slots::min);
        Ticked { takes_slot, interrupts }
    }

    /// Turns on the DMA of the channels in the low four bits, and off that of the others.
    pub fn switch(&mut self, channels: u16, from: Slots) {
        for (number, voice) in self.voices.iter_mut().enumerate() {
            let wanted = channels >> number & 1 != 0;
            if std::mem::replace(&mut voice.dma_wanted, wanted) != wanted {
                voice.switch = voice.switch.min(from);
            }
        }
        self.schedule();
    }

    /// A write in slot `now`, which acts from slot `next`.
    pub fn write(&mut self, reg: Reg, value: u16, now: Slots, next: Slots, intreq: u16) {
        const LEN: u16 = 4;
        const PER: u16 = 6;
        const DAT: u16 = 10;
        let number = usize::from(reg.0 / 16 - 10);
        let voice = &mut self.voices[number];
        voice.catch_up(next);
        match reg.0 % 16 {
            LEN => voice.length = value,
            PER => voice.period = value,
            DAT if voice.stage == Stage::Idle && !voice.dma_on && intreq & AUD0 << number == 0 => {
                voice.interrupt = now + Slots(1);
                voice.play(Stage::HighByte, now);
                self.schedule();
            }
            _ => {}
        }
    }
}

impl Stored for Audio {
    type Form = form::Audio;

    fn store(&self) -> form::Audio {
        let requesting = self.voices.iter().any(|voice| voice.requesting);
        form::Audio { voices: self.voices.store(), due: self.due.0, requesting }
    }

    fn restore(form: form::Audio) -> Self {
        let mut audio =
            Self { voices: Stored::restore(form.voices), requesting: true, ..Self::default() };
        audio.schedule();
        audio
    }
}

stored!(Voice as form::Voice {
    length, period, count, stage, dma_on, dma_wanted, requesting, reloaded, switch, fetch,
    byte_end, interrupt
});
stored!(enum Stage as form::VoiceStage { Idle, Starting, Loading, HighByte, LowByte });
