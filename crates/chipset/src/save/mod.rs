//! Saving the chipset through serde, and refusing a state that it could never have been in.
//!
//! Every field has a name and a default, so in a format that keeps names one can be added freely.
//! Renaming a field, here or in a unit, breaks the snapshots that people have stored.

pub(crate) mod v1;

use blitbob_blitter::{Blitter, Slots};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::audio::Audio;
use crate::beam::Beam;
use crate::bitplanes::Bitplanes;
use crate::blitter_port::BlitterPort;
use crate::copper::Copper;
use crate::denise::Denise;
use crate::disk::Disk;
use crate::interrupts::Interrupts;
use crate::ports::Ports;
use crate::sprites::Sprites;
use crate::{Chipset, Config};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Saved {
    config: Config,
    #[serde(with = "serde_bytes")]
    ram: Vec<u8>,
    beam: Beam,
    dmacon: u16,
    adkcon: u16,
    interrupts: Interrupts,
    /// The blitter's own snapshot.
    #[serde(with = "serde_bytes")]
    blitter: Vec<u8>,
    copper: Copper,
    planes: Bitplanes,
    sprites: Sprites,
    audio: Audio,
    disk: Disk,
    denise: Denise,
    ports: Ports,
    cpu_ready: Slots,
    last_bus_word: u16,
}

impl Saved {
    fn restore(mut self) -> Result<Chipset, String> {
        let blitter = Blitter::from_snapshot(&self.blitter).map_err(|error| error.to_string())?;
        self.planes.replan(self.config.agnus);
        let possible = self.ram.len() == self.config.ram_len()
            && blitter.agnus() == self.config.agnus
            && self.beam.is_possible()
            && self.planes.fetched <= self.planes.plan.fetches.len()
            && self.planes.changes.len() < 1 << 12
            && self.denise.restore()
            && (self.cpu_ready - self.beam.now).0 < 1 << 24;
        if !possible {
            return Err("the chips cannot be in this state".into());
        }
        self.beam.find_frame_end();
        let mut chips = Chipset {
            ram: crate::ChipRam(self.ram.into()),
            port: BlitterPort::new(blitter, self.beam.now),
            config: self.config,
            beam: self.beam,
            dmacon: self.dmacon,
            adkcon: self.adkcon,
            interrupts: self.interrupts,
            copper: self.copper,
            planes: self.planes,
            sprites: self.sprites,
            audio: self.audio,
            disk: self.disk,
            denise: self.denise,
            ports: self.ports,
            cpu_ready: self.cpu_ready,
            last_bus_word: self.last_bus_word,
            due: Slots(0),
            free: crate::free_map::FreeMap::default(),
            log: crate::log::Log::default(),
        };
        chips.lay_plan();
        chips.find_next_due();
        Ok(chips)
    }
}

impl Serialize for Chipset {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let saved = Saved {
            config: self.config,
            ram: self.ram.to_vec(),
            beam: self.beam.clone(),
            dmacon: self.dmacon,
            adkcon: self.adkcon,
            interrupts: self.interrupts.clone(),
            blitter: self.port.blitter.snapshot().into(),
            copper: self.copper.clone(),
            planes: self.planes.clone(),
            sprites: self.sprites.clone(),
            audio: self.audio.clone(),
            disk: self.disk.clone(),
            denise: self.denise.clone(),
            ports: self.ports.clone(),
            cpu_ready: self.cpu_ready,
            last_bus_word: self.last_bus_word,
        };
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Chipset {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Saved::deserialize(deserializer)?.restore().map_err(de::Error::custom)
    }
}
