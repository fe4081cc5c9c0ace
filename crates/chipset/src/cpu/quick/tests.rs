//! Every opcode that has a short path makes the interpreter's accesses, in its slots.

use std::collections::BTreeMap;

use blitbob_blitter::{ChipAddr, Slots};

use crate::cpu::bus::{Board, Bus};
use crate::cpu::{Context, Cpu};
use crate::{Chipset, Config};

/// When, where, and what is written.
type Access = (Slots, ChipAddr, Option<[u16; 2]>);

/// Memory of noise, which notes its accesses.
#[derive(Default)]
struct Noise {
    seed: u32,
    word: [u8; 2],
    accesses: Vec<Access>,
}

impl Noise {
    /// As an address, two of its words are on the board again.
    fn word(&self, address: ChipAddr) -> u16 {
        let noise = (address.0 ^ self.seed).wrapping_mul(0x9E37_79B1);
        (noise >> 16) as u16 & if noise & 0x300 == 0 { 0xFF7F } else { 0x007E } | 0x20
    }
}

impl Board for Noise {
    fn read(&mut self, chips: &mut Chipset, address: ChipAddr) -> u16 {
        self.accesses.push((chips.cpu_ready(), address, None));
        chips.delay(Slots(2));
        self.word(address)
    }

    fn write(&mut self, chips: &mut Chipset, address: ChipAddr, word: u16, lanes: u16) {
        self.accesses.push((chips.cpu_ready(), address, Some([word, lanes])));
        chips.delay(Slots(2));
    }

    fn memory(&mut self, address: ChipAddr) -> Option<&mut [u8; 2]> {
        self.word = self.word(address).to_be_bytes();
        Some(&mut self.word)
    }
}

#[test]
fn each_opcode_equals_the_interpreters() {
    const EDGES: [u32; 8] = [0, 1, 0x7F, 0x80, 0x7FFF, 0xFFFF, 0x8000_0000, !0];
    let mut machines =
        [(); 2].map(|()| (Chipset::new(Config::default()), Cpu::new(ChipAddr(0), ChipAddr(0))));
    let (mut seed, mut count, mut wrong) = (1u32, 0, BTreeMap::new());
    let mut random = move || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        seed ^ seed >> 15
    };
    for opcode in (0..=0xFFFF).flat_map(|opcode| [opcode; 8]) {
        let registers = std::array::from_fn(|n| match random() {
            address if n >= 8 => {
                0x40_0000 + (address & if address >> 29 == 0 { 0xFF } else { 0xFE })
            }
            edge if edge & 8 == 0 => EDGES[edge as usize % 8],
            _ => random(),
        });
        let (sr, seed) = (0x2000 | random() as u16 & 31, random());
        let prefetch = [opcode, Noise { seed, ..Noise::default() }.word(ChipAddr(0))];
        let context =
            Context { registers, pc: 0x30_1800, sr, prefetch, prefetched: 2, ..Context::default() };
        let mut outcomes = Vec::new();
        for (chips, cpu) in &mut machines {
            cpu.set_context(&context);
            let (mut board, start) = (Noise { seed, ..Noise::default() }, chips.cpu_ready());
            let mut bus = Bus::new(chips, &mut board, crate::beam::NEVER);
            if !outcomes.is_empty() {
                cpu.step(&mut bus).unwrap();
            } else if cpu.quick_step(&mut bus).is_none() {
                assert_eq!(
                    (cpu.context(), bus.chips.cpu_ready()),
                    (context, start),
                    "{opcode:04X}"
                );
                break;
            }
            let times = [start, bus.sample, bus.chips.cpu_ready()];
            drop(bus);
            outcomes.push((cpu.context(), times, board.accesses, chips.log.calls.callers()));
        }
        if let [quick, plain] = &outcomes[..] {
            count += 1;
            if quick != plain {
                let text = || format!("{opcode:04X}\n{quick:X?}\n{plain:X?}");
                wrong.entry(opcode & 0xF1F8).or_insert_with(text);
                machines[0].0 = machines[1].0.clone();
            }
        }
    }
    assert!(wrong.is_empty(), "{:04X?}\n{}", wrong.keys(), wrong.values().next().unwrap());
    assert!(count > 150_000, "{count}");
}
