//! One blit an iteration, register writes included, with every slot free.

use std::hint::black_box;
use std::time::Duration;

use blitbob_blitter::{Agnus, Blitter, FreeSlots, Reg, Slots, Writer};
use criterion::Criterion;

/// The chipset hands the blitter up to a frame of slots at once; a simpler host, a line.
const FRAME: Slots = Slots(313 * 227);
const LINE: Slots = Slots(227);

/// Arrays are in the order A, B, C, D.
struct Workload {
    name: &'static str,
    control: [u16; 2],
    pointers: [Option<u32>; 4],
    modulos: [i16; 4],
    other: &'static [(Reg, u16)],
    words: u16,
    rows: u16,
}

const SCREEN: Option<u32> = Some(0x3_0000);
const COPY: [Option<u32>; 4] = [Some(0x1_0000), None, None, SCREEN];
const BOB: [Option<u32>; 4] = [Some(0x1_0000), Some(0x1_2000), SCREEN, SCREEN];
const SPARE_WORD: &[(Reg, u16)] = &[(Reg::BLTALWM, 0)];

#[rustfmt::skip]
const WORKLOADS: [Workload; 9] = [
    Workload { name: "bob16", control: [0x5FCA, 0x5000], pointers: BOB, modulos: [-2, -2, 36, 36], other: SPARE_WORD, words: 2, rows: 16 },
    Workload { name: "bob32x5", control: [0x5FCA, 0x5000], pointers: BOB, modulos: [-2, -2, 34, 34], other: SPARE_WORD, words: 3, rows: 160 },
    Workload { name: "restore", control: [0x09F0, 0], pointers: COPY, modulos: [0, 0, 0, 34], other: &[], words: 3, rows: 160 },
    Workload { name: "clear", control: [0x0100, 0], pointers: [None, None, None, SCREEN], modulos: [0; 4], other: &[], words: 20, rows: 1024 },
    Workload { name: "copy", control: [0x09F0, 0], pointers: COPY, modulos: [0; 4], other: &[], words: 20, rows: 1024 },
    Workload { name: "scroll", control: [0x39F0, 0], pointers: COPY, modulos: [2, 0, 0, 2], other: &[], words: 20, rows: 1024 },
    Workload { name: "cookie", control: [0x5FCA, 0x5000], pointers: [Some(0x1_0000), Some(0x2_0000), SCREEN, SCREEN], modulos: [0; 4], other: &[], words: 20, rows: 1024 },
    Workload { name: "fill", control: [0x09F0, 0x0012], pointers: [Some(0x1_27FE), None, None, Some(0x3_27FE)], modulos: [0; 4], other: &[], words: 20, rows: 256 },
    Workload { name: "line", control: [0x0BCA, 0x0051], pointers: [Some(0xFF38), None, SCREEN, SCREEN], modulos: [-800, 400, 40, 40], other: &[(Reg::BLTADAT, 0x8000), (Reg::BLTBDAT, 0xFFFF)], words: 2, rows: 301 },
];

impl Workload {
    fn writes(&self) -> Vec<(Reg, u16)> {
        let mut writes = vec![(Reg::BLTCON0, self.control[0]), (Reg::BLTCON1, self.control[1])];
        let given = |reg| self.other.iter().any(|&(other, _)| other == reg);
        writes.extend(
            [Reg::BLTAFWM, Reg::BLTALWM]
                .into_iter()
                .filter(|&reg| !given(reg))
                .map(|reg| (reg, !0)),
        );
        writes.extend(self.other);
        for (high, pointer) in
            [Reg::BLTAPTH, Reg::BLTBPTH, Reg::BLTCPTH, Reg::BLTDPTH].into_iter().zip(self.pointers)
        {
            if let Some(pointer) = pointer {
                writes.extend([(high, (pointer >> 16) as u16), (Reg(high.0 + 2), pointer as u16)]);
            }
        }
        let modulos = [Reg::BLTAMOD, Reg::BLTBMOD, Reg::BLTCMOD, Reg::BLTDMOD];
        writes.extend(modulos.into_iter().zip(self.modulos.map(|modulo| modulo as u16)));
        writes.push((Reg::BLTSIZE, self.rows << 6 | self.words));
        writes
    }
}

fn stepped(blitter: &mut Blitter, ram: &mut [u8]) {
    while !blitter.is_idle() {
        black_box(blitter.tick(ram, black_box(true)).took_bus());
    }
}

fn batched(blitter: &mut Blitter, ram: &mut [u8], span: FreeSlots) {
    while !blitter.is_idle() {
        blitter.run(ram, black_box(span));
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(3))
        .nresamples(1001)
        .configure_from_args();
    let free = vec![u64::MAX; FRAME.0.div_ceil(64) as usize];
    for workload in &WORKLOADS {
        let mut group = criterion.benchmark_group(workload.name);
        let writes = workload.writes();
        let mut measure = |name: &str, engine: &dyn Fn(&mut Blitter, &mut [u8])| {
            let mut ram = blitbob_vectors::seeded_ram(1, 512 << 10);
            let mut blitter = Blitter::new(Agnus::Ocs);
            blitter.write(Reg::DMACON, 0x8640, Writer::Cpu);
            group.bench_function(name, |bencher| {
                bencher.iter(|| {
                    for &(reg, value) in black_box(&writes) {
                        blitter.write(reg, value, Writer::Cpu);
                    }
                    engine(&mut blitter, black_box(&mut ram));
                });
            });
        };
        measure("stepped", &stepped);
        measure("batched", &|blitter, ram| batched(blitter, ram, FreeSlots::new(&free, FRAME)));
        measure("by-line", &|blitter, ram| batched(blitter, ram, FreeSlots::new(&free, LINE)));
        measure("instant", &|blitter, ram| assert!(blitter.finish(ram)));
        if workload.name == "copy" {
            let mut ram = blitbob_vectors::seeded_ram(1, 512 << 10);
            let source = 0x1_0000..0x1_0000 + 2 * 20 * 1024;
            group.bench_function("memcpy", |bencher| {
                bencher.iter(|| black_box(&mut ram).copy_within(source.clone(), 0x3_0000));
            });
        }
        group.finish();
    }
    criterion.final_summary();
}
