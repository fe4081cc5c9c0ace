//! Sprite pointers that are set too late in a frame, or not at all.

use blitbob_blitter::{ChipAddr, Reg};

use crate::Origin;

/// One frame may be spoilt as a display is set up.
const FRAMES_OF_GRACE: u8 = 2;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sprite {
    /// Where it has fetched its first control words in this frame.
    pub first: Option<ChipAddr>,
    /// The same for the latest frames in which that differed, as two buffers take turns.
    controls: [Option<ChipAddr>; 2],
    /// Who has set its pointer since that fetch, unless its position was then set by hand.
    moved_by: Option<Origin>,
    /// Its pointer has been set since it last fetched.
    is_aimed: bool,
    /// That was so at this frame's first fetch.
    pub was_aimed: bool,
    /// In how many frames it has shown its control words.
    spoilt: u8,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sprites(pub [Sprite; 8]);

impl Sprites {
    /// The program writes a sprite's pointer or one of its four registers.
    pub fn written(&mut self, reg: Reg, by: Origin) {
        if reg.0 < 0x140 {
            let sprite = &mut self.0[usize::from(reg.0 / 4 % 8)];
            sprite.is_aimed = true;
            sprite.moved_by = sprite.first.and(sprite.moved_by.or(Some(by)));
        } else {
            self.0[usize::from(reg.0 / 8 % 8)].moved_by = None;
        }
    }

    /// Gives the sprite's number and who is to blame, if it takes its control words for pixels.
    #[inline]
    pub fn fetched(&mut self, reg: Reg, address: ChipAddr) -> Option<(u8, Origin)> {
        let number = (reg.0 / 8 % 8) as u8;
        let sprite = &mut self.0[usize::from(number)];
        let is_aimed = std::mem::take(&mut sprite.is_aimed);
        if sprite.first.is_none() {
            sprite.first = Some(address);
            sprite.was_aimed = is_aimed;
            if is_aimed && sprite.controls[0] != sprite.first {
                sprite.controls = [sprite.first, sprite.controls[0]];
            }
        }
        let is_data = reg.0 & 4 != 0;
        let by = sprite
            .moved_by
            .filter(|_| is_aimed && is_data && sprite.controls.contains(&Some(address)))?;
        sprite.spoilt = sprite.spoilt.saturating_add(1);
        (sprite.spoilt > FRAMES_OF_GRACE).then_some((number, by))
    }

    /// Gives them as they were in the frame.
    pub fn end_frame(&mut self) -> [Sprite; 8] {
        let finished = self.0;
        for sprite in &mut self.0 {
            sprite.first = None;
            sprite.moved_by = None;
        }
        finished
    }
}
