//! Playing a vector's stimulus to our blitter.

use blitbob_blitter::{Activity, Blitter, Engine, FreeSlots, Memory, Reg, Slots, Writer};

use crate::format::Named;
use crate::{Outcome, Vector};

const TRANSFERS_KEPT: usize = 64;
/// DMAEN, BLTEN and BLTPRI.
const DMA_ON: u16 = 0x8640;

/// The `len` bytes of noise that a vector's `seed` stands for. Seed 0 is all zero.
pub fn seeded_ram(seed: u32, len: usize) -> Vec<u8> {
    let mut ram = vec![0; len];
    if seed != 0 {
        for (index, word) in ram.as_chunks_mut::<2>().0.iter_mut().enumerate() {
            let x = (index as u32).wrapping_add(seed.wrapping_mul(0x1_0001));
            let x = x.wrapping_mul(0x9E37_79B1);
            *word = (((x ^ x >> 15).wrapping_mul(0x85EB_CA77) >> 16) as u16).to_be_bytes();
        }
    }
    ram
}

impl Vector {
    /// Runs the stimulus. Only `Stepped` reports transfers, and `Instant` reports no times.
    pub fn run(&self, engine: Engine) -> Outcome {
        let mut bench = Bench::new(self);
        let writes = self.writes.iter().filter(|(slot, ..)| *slot < self.slots);
        for &(slot, Named(reg), value) in writes {
            bench.run_to(slot, engine);
            if engine != Engine::Instant {
                bench.tick(false);
            }
            bench.blitter.write(reg, value, Writer::Copper);
        }
        bench.run_to(self.slots, engine);

        let Bench { blitter, ram, mut outcome, .. } = bench;
        outcome.zero = blitter.signals().zero.into();
        outcome.crc = crc32fast::hash(&ram);
        if engine != Engine::Stepped {
            (outcome.bus, outcome.bus_count, outcome.last_bus) = (None, None, None);
        }
        if engine == Engine::Instant {
            (outcome.busy, outcome.irq) = (None, None);
        }
        outcome
    }
}

struct Bench<'a> {
    blocked: &'a [u8],
    blitter: Blitter,
    ram: Vec<u8>,
    /// The coming slot.
    now: u64,
    was_busy: bool,
    outcome: Outcome,
}

impl<'a> Bench<'a> {
    fn new(vector: &'a Vector) -> Self {
        let agnus = vector.chipset.agnus();
        let mut ram = seeded_ram(vector.seed, agnus.reach() as usize);
        for &(address, word) in &vector.ram {
            ram.write_word(address, word);
        }
        let mut blitter = Blitter::new(agnus);
        blitter.write(Reg::DMACON, DMA_ON, Writer::Copper);
        for &(Named(reg), value) in &vector.setup {
            blitter.write(reg, value, Writer::Copper);
        }
        let outcome = Outcome {
            name: vector.name().into(),
            bus: Some(Vec::new()),
            bus_count: Some(0),
            last_bus: Some(-1),
            busy: Some(Vec::new()),
            irq: Some(Vec::new()),
            ..Outcome::default()
        };
        Self { blocked: vector.blocked.as_bytes(), blitter, ram, now: 0, was_busy: false, outcome }
    }

    fn is_free(&self, slot: u64) -> bool {
        self.blocked[(slot % self.blocked.len() as u64) as usize] == b'.'
    }

    fn run_to(&mut self, end: Slots, engine: Engine) {
        if engine == Engine::Instant {
            self.blitter.finish(&mut self.ram);
            return;
        }
        while self.now < end.0 {
            // BBUSY rises with the write itself, so `run` would not stop for it.
            if engine == Engine::Stepped || self.blitter.signals().busy != self.was_busy {
                self.tick(self.is_free(self.now));
            } else {
                self.run_span((end.0 - self.now).min(1024));
            }
        }
    }

    fn run_span(&mut self, len: u64) {
        let mut bits = [0u64; 16];
        for n in 0..len {
            bits[n as usize / 64] |= u64::from(self.is_free(self.now + n)) << (n % 64);
        }
        self.now += self.blitter.run(&mut self.ram, FreeSlots::new(&bits, Slots(len))).0;
        self.note_signals();
    }

    fn tick(&mut self, free: bool) {
        if let Activity::Transfer(transfer) = self.blitter.tick(&mut self.ram[..], free) {
            let bus = self.outcome.bus.get_or_insert_default();
            if bus.len() < TRANSFERS_KEPT {
                bus.push((Slots(self.now), transfer.channel, transfer.address, transfer.word));
            }
            *self.outcome.bus_count.get_or_insert_default() += 1;
            self.outcome.last_bus = Some(self.now as i64);
        }
        self.now += 1;
        self.note_signals();
    }

    fn note_signals(&mut self) {
        let (slot, signals) = (self.now - 1, self.blitter.signals());
        if signals.busy != self.was_busy {
            self.was_busy = signals.busy;
            self.outcome.busy.get_or_insert_default().push((slot, signals.busy.into()));
        }
        if signals.interrupt {
            self.outcome.irq.get_or_insert_default().push(slot);
        }
    }
}
