//! A small host with its own RAM and arbiter. It shifts a diamond four pixels to the right, and
//! prints who had each slot: r refresh, 1 and 2 bitplanes, A and D the blitter, p the CPU.

use blitbob_blitter::{Activity, Agnus, Blitter, ChipAddr, Memory, Reg, Writer};

const LINE: u32 = 227;
const SOURCE: u16 = 0x100;
const TARGET: u16 = 0x200;
const DIAMOND: [u16; 7] = [0x1000, 0x3800, 0x7C00, 0xFE00, 0x7C00, 0x3800, 0x1000];

/// Chip RAM as native words. Big-endian bytes would need no `impl`.
struct Words(Vec<u16>);

impl Memory for Words {
    fn read_word(&mut self, address: ChipAddr) -> u16 {
        self.0[address.0 as usize / 2]
    }

    fn write_word(&mut self, address: ChipAddr, word: u16) {
        self.0[address.0 as usize / 2] = word;
    }
}

/// The DMA that outranks the blitter in this slot of a line.
fn other_dma(slot: u32) -> Option<char> {
    match (slot, slot % 8) {
        (1 | 3 | 5 | 226, _) => Some('r'),
        (0x38..0xD8, 3) => Some('2'),
        (0x38..0xD8, 7) => Some('1'),
        _ => None,
    }
}

fn main() {
    let mut ram = Words(vec![0; Agnus::Ocs.reach() as usize / 2]);
    ram.0[usize::from(SOURCE / 2)..][..DIAMOND.len()].copy_from_slice(&DIAMOND);

    let mut blitter = Blitter::new(Agnus::Ocs);
    for (reg, value) in [
        (Reg::DMACON, 0x8240),  // DMAEN and BLTEN, but not BLTPRI
        (Reg::BLTCON0, 0x49F0), // D = A, shifted right by four
        (Reg::BLTAFWM, 0xFFFF),
        (Reg::BLTALWM, 0xFFFF),
        (Reg::BLTAPTL, SOURCE),
        (Reg::BLTDPTL, TARGET),
        (Reg::BLTSIZE, (DIAMOND.len() as u16) << 6 | 1),
    ] {
        blitter.write(reg, value, Writer::Cpu);
    }

    // This CPU always wants the bus. The blitter yields once it has waited for three slots.
    let (mut slot, mut waited) = (208, 0);
    while !blitter.is_idle() {
        let other = other_dma(slot);
        let activity = blitter.tick(&mut ram, other.is_none() && waited < 3);
        waited = if other.is_some() || activity.took_bus() { waited + 1 } else { 0 };
        match activity {
            Activity::Transfer(transfer) => print!("{}", transfer.channel),
            _ => print!("{}", other.unwrap_or('p')),
        }
        if blitter.signals().interrupt {
            println!("\ninterrupt in slot {slot}");
        }
        slot = (slot + 1) % LINE;
    }

    for word in &ram.0[usize::from(TARGET / 2)..][..DIAMOND.len()] {
        println!("{}", format!("{word:016b}").replace('0', ".").replace('1', "#"));
    }
}
