//! Hardware sprites and audio, as far as taking their slots goes. Neither is shown or heard.
//!
//! Both decide a line's slots when the line begins. Evidence: vAmiga, pinned by the `slots`
//! recordings; the rate of audio fetches at periods above 113 is our own arithmetic.

use blitbob_blitter::{Agnus, ChipAddr};
use serde::{Deserialize, Serialize};

use crate::bitplanes::Fetch;
use crate::line_plan::FIRST_SPRITE_SLOT;
use crate::registers::{DMAEN, SPREN};
use crate::{Chipset, Video};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Sprite {
    pub pointer: ChipAddr,
    /// `SPRxPOS` and `SPRxCTL`.
    pub control: [u16; 2],
    showing: bool,
}

impl Sprite {
    fn lines(self) -> (u16, u16) {
        let [position, control] = self.control;
        (position >> 8 | (control & 4) << 6, control >> 8 | (control & 2) << 7)
    }
}

pub(crate) type Sprites = [Sprite; 8];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Voice {
    pub period: u16,
    /// Slots until the word that is playing runs out.
    left: u32,
}

pub(crate) type Audio = [Voice; 4];

impl Chipset {
    /// Makes the sprites' fetches for this line, and gives a bit for each slot that they take.
    #[inline]
    pub(crate) fn sprite_line(&mut self, planes: Fetch) -> u16 {
        if self.dma_on(SPREN) { self.fetch_sprites(planes) } else { 0 }
    }

    #[inline(never)]
    fn fetch_sprites(&mut self, planes: Fetch) -> u16 {
        let (line, video) = (self.beam.line, self.config.video);
        let first_line = if video == Video::Pal { 25 } else { 19 };
        if line < first_line || line + 1 == video.lines() {
            return 0;
        }
        self.catch_up(self.beam.now);
        // Early bitplanes cost the last sprites their slots; on OCS one slot more.
        let margin = u16::from(self.config.agnus != Agnus::Ecs);
        let limit = if planes.runs() { planes.start.saturating_sub(margin) } else { u16::MAX };
        let mut taken = 0;
        for (number, sprite) in (0..).zip(&mut self.sprites) {
            let (start, stop) = sprite.lines();
            let reloads = line == first_line || line == stop;
            sprite.showing = !reloads && (sprite.showing || line == start);
            for word in 0..if reloads || sprite.showing { 2 } else { 0 } {
                let slot = 2 * number + word;
                if FIRST_SPRITE_SLOT + 2 * slot < limit {
                    if reloads {
                        sprite.control[usize::from(word)] = self.ram.word(sprite.pointer);
                    }
                    sprite.pointer = sprite.pointer + 2;
                    taken |= 1 << slot;
                }
            }
        }
        taken
    }

    /// A bit for each audio channel that fetches in this line.
    #[inline]
    pub(crate) fn audio_line(&mut self) -> u8 {
        if self.dmacon & DMAEN == 0 || self.dmacon.trailing_zeros() >= 4 {
            return 0;
        }
        let line = u32::from(self.beam.line_len);
        let mut taken = 0;
        for (number, voice) in self.audio.iter_mut().enumerate() {
            if self.dmacon >> number & 1 != 0 && voice.left < line {
                // A word is two samples, and a period of 0 is the longest.
                voice.left += 2 * (u32::from(voice.period.wrapping_sub(1)) + 1);
                taken |= 1 << number;
            }
            voice.left = voice.left.saturating_sub(line);
        }
        taken
    }
}
