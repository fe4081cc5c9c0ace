//! Settings that reach a running blit some slots after they are written.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Settings {
    pub modulos: [i16; 4],
    pub width: u16,
    pub height: u16,
    /// DMAEN and BLTEN.
    pub dmacon: u16,
    /// DESC as the pointers see it. The shifters see BLTCON1 itself.
    pub descending: bool,
}

impl Settings {
    pub const DMA_ON: u16 = 0x0240;

    #[inline]
    pub fn dma_on(&self) -> bool {
        self.dmacon == Self::DMA_ON
    }
}

/// A delay line: stage 0 is what the coming slot sees, stage 1 the slot after it, and so on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Late {
    stages: [Settings; 4],
    /// The last stage in use: the slots until the newest settings are seen.
    settling: u8,
}

impl Late {
    pub fn new() -> Self {
        // A size field of zero means the largest size.
        let reset =
            Settings { modulos: [0; 4], width: 2048, height: 32768, dmacon: 0, descending: false };
        Self { stages: [reset; 4], settling: 0 }
    }

    #[inline]
    pub fn now(&self) -> &Settings {
        &self.stages[0]
    }

    #[inline]
    pub fn next(&self) -> &Settings {
        &self.stages[usize::from(self.settling.min(1))]
    }

    #[inline]
    pub fn newest(&self) -> &Settings {
        &self.stages[usize::from(self.settling % 4)]
    }

    #[inline]
    pub fn is_settled(&self) -> bool {
        self.settling == 0
    }

    /// The settings, of which no newer ones may be on their way.
    #[inline]
    pub fn settled_mut(&mut self) -> &mut Settings {
        &mut self.stages[0]
    }

    /// Makes a change that the next `delay` slots do not see.
    #[inline]
    pub fn change(&mut self, delay: u8, change: impl Fn(&mut Settings)) {
        if delay == 0 && self.is_settled() {
            change(&mut self.stages[0]);
        } else {
            self.change_later(delay, change);
        }
    }

    #[cold]
    #[inline(never)]
    fn change_later(&mut self, delay: u8, change: impl Fn(&mut Settings)) {
        let (newest, last) = (*self.newest(), self.settling.max(delay));
        self.stages[usize::from(self.settling)..].fill(newest);
        self.stages[usize::from(delay)..].iter_mut().for_each(change);
        self.settling = last;
    }

    /// Ends a slot. New modulos are held back only by an unbroken run of steps.
    #[inline]
    pub fn advance(&mut self, stepped: bool) {
        if self.settling > 0 {
            self.settling -= 1;
            self.stages.copy_within(1.., 0);
            if !stepped {
                let modulos = self.newest().modulos;
                self.change(0, |settings| settings.modulos = modulos);
            }
        }
    }

    #[cfg(feature = "snapshot")]
    pub fn is_possible(&self) -> bool {
        let sized = |s: &Settings| (1..=2048).contains(&s.width) && (1..=32768).contains(&s.height);
        let even = |s: &Settings| s.modulos.iter().all(|modulo| modulo % 2 == 0);
        self.stages.iter().all(|stage| sized(stage) && even(stage)) && self.settling < 4
    }
}
