//! Real workloads: blits that were logged from real programs, and frames with a 68000 running.

use std::hint::black_box;
use std::path::Path;
use std::time::Duration;

use blitbob::Scene;
use blitbob::harness::ProgramOptions;
use blitbob_blitter::{Agnus, Blitter, FreeSlots, Lookahead, Ram, Reg, Slots, Word, Writer};
use criterion::Criterion;

type Writes = Vec<(Reg, u16)>;

const RAM_WORDS: usize = 1 << 20;

/// A row has the controls and masks, four pointers, four modulos, three data words and the size.
fn writes_of(row: &str) -> Writes {
    let cells: Vec<_> = row.split('\t').map(|it| u32::from_str_radix(it, 16).unwrap()).collect();
    let controls = [Reg::BLTCON0, Reg::BLTCON1, Reg::BLTAFWM, Reg::BLTALWM];
    let mut writes: Writes = controls.into_iter().zip(cells.iter().map(|&it| it as u16)).collect();
    let pointers = [Reg::BLTAPTH, Reg::BLTBPTH, Reg::BLTCPTH, Reg::BLTDPTH];
    for (high, &pointer) in pointers.into_iter().zip(&cells[4..]) {
        writes.extend([(high, (pointer >> 16) as u16), (Reg(high.0 + 2), pointer as u16)]);
    }
    let modulos = [Reg::BLTAMOD, Reg::BLTBMOD, Reg::BLTCMOD, Reg::BLTDMOD];
    let words = modulos.into_iter().chain([Reg::BLTADAT, Reg::BLTBDAT, Reg::BLTCDAT]);
    writes.extend(words.zip(cells[8..].iter().map(|&it| it as u16)));
    writes.extend([(Reg::BLTSIZV, cells[16] as u16), (Reg::BLTSIZH, cells[15] as u16)]);
    writes
}

/// As in the logs, other DMA or the CPU has a third of the slots.
fn is_free(slot: u32) -> bool {
    black_box(!slot.is_multiple_of(3))
}

/// An iteration is all the blits, register writes included.
fn blits<W: Word>(criterion: &mut Criterion, name: &str, ram: &mut Ram<'_, W>) {
    let table = include_str!("../workloads/real-blits.tsv");
    let blits: Vec<_> = table.lines().skip(1).map(writes_of).collect();
    let mut fresh = Blitter::new(Agnus::Ecs);
    fresh.write(Reg::DMACON, 0x8240, Writer::Cpu);

    let mut group = criterion.benchmark_group(name);
    let mut measure = |name: &str, engine: &dyn Fn(&mut Blitter, &mut Ram<'_, W>)| {
        let mut blitter = fresh.clone();
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                for writes in &blits {
                    for &(reg, value) in writes {
                        blitter.write(reg, value, Writer::Cpu);
                    }
                    engine(&mut blitter, ram);
                }
            });
        });
    };
    measure("stepped", &|blitter, ram| {
        for slot in 0.. {
            black_box(blitter.tick(ram, is_free(slot)).took_bus());
            if blitter.is_idle() {
                break;
            }
        }
    });
    measure("lookahead", &|blitter, ram| {
        let mut ahead = Lookahead::new(blitter.clone());
        for slot in 0.. {
            black_box(ahead.slot(ram, is_free(slot)));
            if ahead.signals().interrupt {
                break;
            }
        }
        blitter.clone_from(ahead.blitter(ram));
    });
    measure("by-line", &|blitter, ram| {
        let line = FreeSlots::new(&[0x6DB6_DB6D_B6DB_6DB6; 4], Slots(227));
        while !blitter.is_idle() {
            blitter.run_in(ram, black_box(line));
        }
    });
    measure("instant", &|blitter, ram| assert!(blitter.finish_in(ram)));
    group.finish();
}

/// An iteration is a frame under four planes; with `scan-out`, its picture is made and hashed too.
fn programs(criterion: &mut Criterion) -> Result<(), blitbob::Error> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("workloads");
    let mut group = criterion.benchmark_group("program");
    for (name, file, pictures) in [
        ("cpu-heavy", "cpu-heavy.hex", false),
        ("beam-poll", "beam-poll.hex", false),
        ("bob-loop", "bob-loop.hex", false),
        ("scan-out", "beam-poll.hex", true),
    ] {
        let scene = Scene::of_program(folder.join(file), &ProgramOptions::default())?;
        let scene = scene.with_frames(10_000_000)?;
        let mut play = scene.start()?;
        play.want_pictures(pictures);
        group.bench_function(name, |bencher| {
            bencher.iter(|| (play.run_frame().unwrap(), pictures.then(|| play.hash().unwrap())));
        });
    }
    group.finish();
    Ok(())
}

fn main() -> Result<(), blitbob::Error> {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2))
        .sample_size(30)
        .nresamples(1001)
        .configure_from_args();
    let mut bytes = blitbob_vectors::seeded_ram(1, 2 * RAM_WORDS);
    let mut words: Vec<_> = bytes.as_chunks().0.iter().map(|&it| u16::from_be_bytes(it)).collect();
    blits(&mut criterion, "real-blits", &mut Ram::bytes(&mut bytes));
    blits(&mut criterion, "real-blits-in-words", &mut Ram::words(&mut words));
    programs(&mut criterion)?;
    criterion.final_summary();
    Ok(())
}
