//! Saving the chipset through serde, and refusing a state that it could never have been in.

use blitbob_blitter::{Blitter, Slots};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::beam::Beam;
use crate::bitplanes::Bitplanes;
use crate::copper::Copper;
use crate::fixed_dma::{Audio, Sprites};
use crate::interrupts::Interrupts;
use crate::line_plan::{FreeMap, LinePlan};
use crate::log::Log;
use crate::scan_out::ScanOut;
use crate::{ChipRam, Chipset, Config};

/// The order of these fields is part of the snapshot format.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Chipset")]
struct Saved {
    config: Config,
    ram: ChipRam,
    beam: Beam,
    dmacon: u16,
    interrupts: Interrupts,
    #[serde(with = "blitter")]
    blitter: Blitter,
    copper: Copper,
    planes: Bitplanes,
    sprites: Sprites,
    audio: Audio,
    colours: [u16; 32],
    plan: LinePlan,
    cpu_ready: Slots,
    #[serde(skip)]
    blitter_at: Slots,
    #[serde(skip)]
    blitter_awake: bool,
    #[serde(skip)]
    free: FreeMap,
    #[serde(skip)]
    scan_out: Option<Box<ScanOut>>,
    #[serde(skip)]
    log: Log,
}

impl Serialize for Chipset {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Saved::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Chipset {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut chips = Saved::deserialize(deserializer)?;
        let possible = chips.ram.len() == chips.config.ram_len()
            && chips.blitter.agnus() == chips.config.agnus
            && chips.beam.is_possible(chips.config.video)
            && chips.plan.is_possible()
            && chips.planes.fetch_start.max(chips.planes.fetch_stop) < 256
            && (chips.cpu_ready - chips.beam.now).0 < 1 << 24;
        if !possible {
            return Err(D::Error::custom("the chips cannot be in this state"));
        }
        (chips.blitter_at, chips.blitter_awake) = (chips.beam.now, true);
        chips.plan.derive_free();
        chips.lay_plan();
        Ok(chips)
    }
}

/// The blitter goes as its own snapshot.
mod blitter {
    use blitbob_blitter::Blitter;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(blitter: &Blitter, serializer: S) -> Result<S::Ok, S::Error> {
        blitter.snapshot()[..].serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Blitter, D::Error> {
        Blitter::from_snapshot(&Vec::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}
