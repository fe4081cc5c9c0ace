//! Every opcode that has a short path makes the interpreter's accesses, in its slots.

use std::collections::BTreeMap;

use blitbob_chipset::{ChipProbe, Chipset, Config, NEVER};

use crate::cpu::{Bus, Context, Cpu, quick};
use crate::{Access, Address, Bank, Breaks, Devices, InstructionKind, MemoryMap, Probe};

/// The word at an address of fast RAM. As an address, two of these are in fast RAM again.
fn noise(address: Address) -> u16 {
    let noise = address.0.wrapping_mul(0x9E37_79B1);
    (noise >> 16) as u16 & if noise & 0x300 == 0 { 0xFF7F } else { 0x007E } | 0x20
}

#[derive(Debug, Default, PartialEq)]
struct Notes {
    accesses: Vec<Access>,
    calls: Vec<(Option<Address>, Address)>,
}

impl ChipProbe for Notes {}

impl Probe for Notes {
    fn access(&mut self, access: Access) {
        self.accesses.push(access);
    }

    fn fetch(&mut self, access: Access) {
        self.accesses.push(access);
    }

    fn called(&mut self, site: Address, stack: Address) {
        self.calls.push((Some(site), stack));
    }

    fn returned(&mut self, stack: Address) {
        self.calls.push((None, stack));
    }
}

#[derive(Clone)]
struct Bench {
    chips: Chipset,
    map: MemoryMap,
    devices: Devices,
    cpu: Cpu,
}

impl Bench {
    fn new() -> Self {
        let mut map = MemoryMap::default();
        let offsets = (0..Bank::Fast.room()).step_by(2);
        map.fit(
            Bank::Fast,
            offsets.flat_map(|it| noise(Bank::Fast.start() + it).to_be_bytes()).collect(),
        );
        Self {
            chips: Chipset::new(Config::default()),
            map,
            devices: Devices::default(),
            cpu: Cpu::new(&Context::default()),
        }
    }

    /// All that an instruction does, unless `step` declines it.
    fn run(
        &mut self,
        context: &Context,
        step: fn(&mut Cpu, &mut Bus<Notes>) -> Option<()>,
    ) -> Option<impl std::fmt::Debug + PartialEq + use<>> {
        self.cpu.set_context(context);
        let mut notes = Notes::default();
        let breaks = Breaks::default();
        let start = self.chips.cpu_ready();
        let mut bus = Bus::new(
            &mut self.chips,
            &mut self.map,
            &mut self.devices,
            &breaks,
            crate::Processor::Stock,
            &mut notes,
            NEVER,
        );
        let ran = step(&mut self.cpu, &mut bus);
        let times = [bus.sample, bus.chips.time()];
        let usage = (bus.usage.clocks, bus.usage.digest);
        drop(bus);
        for &Access { address, .. } in &notes.accesses {
            self.map
                .words()
                .word(Bank::Fast, address)
                .into_iter()
                .for_each(|word| *word = noise(address).to_be_bytes());
        }
        assert!(
            ran.is_some() || (self.cpu.context(), times[1]) == (context.clone(), start),
            "{context:X?}"
        );
        ran.map(|()| (self.cpu.context(), times, usage, notes))
    }
}

#[test]
fn each_opcode_equals_the_interpreters() {
    const EDGES: [u32; 8] = [0, 1, 0x7F, 0x80, 0x7FFF, 0xFFFF, 0x8000_0000, !0];
    let mut short = Bench::new();
    let mut plain = short.clone();
    let mut seed = 1u32;
    let mut random = move || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        seed ^ seed >> 15
    };
    let mut count = 0;
    let mut wrong = BTreeMap::new();
    for opcode in (0..=0xFFFF).flat_map(|opcode| [opcode; 8]) {
        let registers = std::array::from_fn(|n| match random() {
            address if n >= 8 => {
                0x40_0000 + (address & if address >> 29 == 0 { 0xFF } else { 0xFE })
            }
            edge if edge & 8 == 0 => EDGES[edge as usize % 8],
            _ => random(),
        });
        let pc = 0x30_0400 + (random() & 0xF_F7FE);
        let sr = 0x2700 | random() as u16 & 31;
        let prefetch = [opcode, noise(Address(pc + 2))];
        let context = Context { registers, pc, sr, prefetch, prefetched: 2, ..Context::default() };
        let shortly = short.run(&context, |cpu, bus| {
            let start = bus.chips.time();
            quick::run::<true>(&mut cpu.core, bus, &cpu.loops);
            (bus.chips.time() > start).then(|| cpu.level = bus.level())
        });
        if shortly.is_some() {
            let plainly =
                plain.run(&context, |cpu, bus| cpu.go_on(bus, InstructionKind::Ordinary).ok());
            count += 1;
            if shortly != plainly {
                wrong
                    .entry(opcode & 0xF1F8)
                    .or_insert_with(|| format!("{opcode:04X}\n{shortly:X?}\n{plainly:X?}"));
                short.chips = plain.chips.clone();
            }
        }
    }
    assert!(wrong.is_empty(), "{:04X?}\n{}", wrong.keys(), wrong.values().next().unwrap());
    assert!(count > 250_000, "{count}");
}
