//! The floppy drive, DF0. All its lines are active low.
//!
//! Not modelled: the time that a step takes, the index pulse, and other drives.

use blitbob_blitter::Slots;
use blitbob_chipset::Pins;
use blitbob_snapshot::{amiga as form, stored};

use crate::mfm::{self, SECTOR_BYTES, SECTORS};

// CIA-B's port B.
const STEP: u8 = 1;
const OUTWARDS: u8 = 1 << 1;
const SIDE: u8 = 1 << 2;
const SELECT: u8 = 1 << 3;
const MOTOR: u8 = 1 << 7;
// CIA-A's port A.
const REMOVED: u8 = 1 << 2;
const PROTECTED: u8 = 1 << 3;
const AT_CYLINDER_0: u8 = 1 << 4;
const READY: u8 = 1 << 5;

const LAST_CYLINDER: u8 = 83;
/// 380 ms.
const SPIN_UP: Slots = Slots(1_348_000);

#[derive(Clone, Default)]
pub(crate) struct Drive {
    /// Empty if there is no disk.
    pub sectors: Vec<u8>,
    pub real_time: bool,
    cylinder: u8,
    /// The control lines that are low.
    low: u8,
    /// While the motor is on, when it is up to speed.
    spinning: Option<Slots>,
    /// The track that the disk controller has been given.
    reading: Option<u8>,
}

impl std::fmt::Debug for Drive {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Drive(cylinder {})", self.cylinder)
    }
}

impl Drive {
    /// The status lines that it pulls low.
    pub fn status(&self, now: Slots) -> u8 {
        let when = |holds: bool, line: u8| if holds && self.is_selected() { line } else { 0 };
        let empty = self.sectors.is_empty();
        when(!empty && self.spinning.is_some_and(|from| from <= now), READY)
            | when(self.cylinder == 0, AT_CYLINDER_0)
            | when(empty, PROTECTED)
            | when(empty, REMOVED)
    }

    pub fn is_selected(&self) -> bool {
        self.low & SELECT != 0
    }

    /// Follows the pins of CIA-B's port B.
    pub fn control(&mut self, chips: &mut Pins, port: u8) {
        let (was_low, low) = (std::mem::replace(&mut self.low, !port), !port);
        // The motor line is latched as the drive is selected.
        if low & !was_low & SELECT != 0 {
            let up_to_speed = chips.now() + if self.real_time { SPIN_UP } else { Slots(0) };
            self.spinning =
                ((low | was_low) & MOTOR != 0).then(|| self.spinning.unwrap_or(up_to_speed));
        }
        if was_low & !low & STEP != 0 && was_low & SELECT != 0 {
            let step = if was_low & OUTWARDS == 0 { -1 } else { 1 };
            self.cylinder = self.cylinder.saturating_add_signed(step).min(LAST_CYLINDER);
        }
        let track = 2 * self.cylinder.min(LAST_CYLINDER) + u8::from(low & SIDE != 0);
        let reading = Some(track).filter(|_| self.is_selected() && self.spinning.is_some());
        if std::mem::replace(&mut self.reading, reading) != reading {
            let sectors = reading.and_then(|track| {
                self.sectors.chunks_exact(SECTORS * SECTOR_BYTES).nth(track.into())
            });
            let words = sectors.map(|sectors| mfm::encode(track, sectors));
            chips.set_track(words.unwrap_or_default(), self.real_time);
        }
    }
}

stored!(Drive as form::Drive { sectors, real_time, cylinder, low, spinning, reading });
