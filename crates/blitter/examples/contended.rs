//! A host whose CPU contends for the bus, on the fast exact path. The CPU starts BOBs, polls BBUSY,
//! and reads and writes chip RAM meanwhile. It all runs once more by plain stepping, to the same end.

use blitbob_blitter::{Agnus, Blitter, ChipAddr, Lookahead, Memory, Ram, Reg, Writer};

const LINE: u64 = 227;
/// Without BLTPRI, the blitter gives way to a CPU that has waited this many slots.
const PATIENCE: u32 = 3;
const BBUSY: u16 = 1 << 14;

enum Chip {
    Fast(Lookahead),
    Stepped(Blitter),
}

struct Host<'a> {
    chip: Chip,
    ram: Ram<'a, u16>,
    now: u64,
    interrupts: u32,
}

impl Host<'_> {
    /// Runs one slot, and says whether any DMA took it.
    fn slot(&mut self, yields: bool) -> bool {
        let slot = self.now % LINE;
        let other_dma =
            matches!(slot, 1 | 3 | 5 | 226) || (0x38..0xD8).contains(&slot) && slot % 2 == 1;
        let free = !other_dma && !yields;
        let (took_bus, signals) = match &mut self.chip {
            Chip::Fast(chip) => (chip.slot(&mut self.ram, free), chip.signals()),
            Chip::Stepped(chip) => (chip.tick(&mut self.ram, free).took_bus(), chip.signals()),
        };
        self.interrupts += u32::from(signals.interrupt);
        self.now += 1;
        other_dma || took_bus
    }

    /// A 68000's bus cycle: a slot for the address, and then the first that it can get.
    fn win_slot(&mut self) {
        self.slot(false);
        let mut waited = 0;
        while self.slot(waited >= PATIENCE) {
            waited += 1;
        }
    }

    fn read(&mut self, address: ChipAddr) -> u16 {
        self.win_slot();
        if let Chip::Fast(chip) = &mut self.chip {
            chip.before_read(&mut self.ram, address);
        }
        self.ram.read_word(address)
    }

    fn write(&mut self, address: ChipAddr, word: u16) {
        self.win_slot();
        if let Chip::Fast(chip) = &mut self.chip {
            chip.before_write(&mut self.ram, address);
        }
        self.ram.write_word(address, word);
    }

    fn read_dmaconr(&mut self) -> u16 {
        self.win_slot();
        let (busy, zero) = match &mut self.chip {
            Chip::Fast(chip) => (chip.signals().busy, chip.zero(&mut self.ram)),
            Chip::Stepped(chip) => (chip.signals().busy, chip.signals().zero),
        };
        u16::from(busy) << 14 | u16::from(zero) << 13
    }

    fn write_register(&mut self, reg: Reg, value: u16) {
        self.win_slot();
        match &mut self.chip {
            Chip::Fast(chip) => chip.write(&mut self.ram, reg, value, Writer::Cpu),
            Chip::Stepped(chip) => chip.write(reg, value, Writer::Cpu),
        }
    }
}

/// Gives the slots that passed, the interrupts, a sum of all that the CPU read, and RAM.
fn run(chip: Chip) -> (u64, u32, u16, Vec<u16>) {
    let mut words: Vec<_> = (0..=0x7FFFu16).map(|n| n.wrapping_mul(40_503)).collect();
    let (mut host, mut sum) =
        (Host { chip, ram: Ram::words(&mut words), now: 0, interrupts: 0 }, 0u16);
    for bob in 0..16 {
        let place = 0x8000 + 90 * bob;
        for (reg, value) in [
            (Reg::DMACON, 0x8240),
            (Reg::BLTCON0, bob << 12 | 0x0FCA),
            (Reg::BLTCON1, bob << 12),
            (Reg::BLTAFWM, 0xFFFF),
            (Reg::BLTAPTL, 0x1000),
            (Reg::BLTBPTL, 0x2000),
            (Reg::BLTCPTL, place),
            (Reg::BLTDPTL, place),
            (Reg::BLTCMOD, 34),
            (Reg::BLTDMOD, 34),
            (Reg::BLTSIZE, 64 << 6 | 3),
        ] {
            host.write_register(reg, value);
        }
        // This program is careless: it also touches the BOB that is being drawn.
        let mut status = BBUSY;
        while status & BBUSY != 0 {
            let address = ChipAddr(sum.into());
            sum = sum.wrapping_mul(31).wrapping_add(host.read(address)).wrapping_add(status);
            host.write(address, sum);
            status = host.read_dmaconr();
        }
    }
    // The last word and the interrupt come after BBUSY falls.
    (0..4).for_each(|_| host.win_slot());
    (host.now, host.interrupts, sum, words)
}

fn main() {
    let fast = run(Chip::Fast(Lookahead::new(Blitter::new(Agnus::Ocs))));
    assert!(fast == run(Chip::Stepped(Blitter::new(Agnus::Ocs))));
    println!("{} slots, {} interrupts, sum ${:04X}, as by stepping", fast.0, fast.1, fast.2);
}

#[test]
fn the_fast_path_equals_stepping() {
    main();
}
