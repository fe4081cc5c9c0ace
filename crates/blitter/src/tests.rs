//! Every fast path equals stepping, and stepping gives the manual's timing.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::kernel::Kernels;
use crate::{
    Activity, Agnus, Blitter, Channel, ChipAddr, Contender, FreeSlots, Lookahead, Memory, Ram,
};
use crate::{Reg, Signals, Slots, Writer};

type Writes = Vec<(Reg, u16)>;

fn all_kernels() -> Vec<Kernels> {
    #[cfg_attr(not(feature = "simd"), expect(unused_mut))]
    let mut all = vec![Kernels::Best, Kernels::Scalar];
    #[cfg(all(feature = "simd", target_arch = "x86_64"))]
    {
        use fearless_simd::Level;
        let best = Level::new();
        let lower = [
            best.as_sse2().map(Level::Sse2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_avx2().map(Level::Avx2),
        ];
        all.extend(lower.into_iter().flatten().map(Kernels::Level));
    }
    all
}

fn started(agnus: Agnus, writes: &[(Reg, u16)]) -> Blitter {
    let mut blitter = Blitter::new(agnus);
    blitter.write(Reg::DMACON, 0x8240, Writer::Cpu);
    for &(reg, value) in writes {
        blitter.write(reg, value, Writer::Cpu);
    }
    blitter
}

/// Small RAM makes overlap and wrap-around common; sparse RAM makes BZERO interesting.
fn any_ram() -> impl Strategy<Value = Vec<u8>> {
    let len = prop_oneof![4 => Just(8192), 1 => Just(1024), 1 => Just(6001)];
    (len, any::<u32>(), prop_oneof![3 => Just(1), 1 => Just(400)]).prop_map(
        |(len, seed, rarity)| {
            let noise = |n: u32| {
                (n ^ seed).wrapping_mul(0x9E37_79B1).rotate_left(13).wrapping_mul(0x85EB_CA77)
            };
            (0..len)
                .map(|n| if noise(n) % rarity == 0 { (noise(n) >> 24) as u8 } else { 0 })
                .collect()
        },
    )
}

fn any_blit() -> impl Strategy<Value = Writes> {
    let everyday = prop::sample::select(vec![0x100, 0x9F0, 0xFCA, 0xBCA, 0xB4A, 0xCC0]);
    let shift = prop_oneof![Just(0), 0..16u16];
    let con0 =
        prop_oneof![any::<u16>(), (everyday, shift).prop_map(|(low, shift)| shift << 12 | low)];
    let con1 = (any::<u16>(), prop::sample::select(vec![0xF002, 0xF002, 0xF01E, 0xF05F, 0xFFFF]));
    let mask = || prop_oneof![2 => Just(0xFFFF), 1 => any::<u16>()];
    let modulo = || prop_oneof![Just(0), -12..60i16, -200..200i16];
    let modulos = prop_oneof![modulo().prop_map(|m| [m; 4]), prop::array::uniform4(modulo())];
    let offset = prop_oneof![Just(0), -8..8i32, -100..100i32, -4000..4000i32];
    let base = prop_oneof![6 => 0..8192i32, 1 => Just(0x1F_FF00)];
    let width = prop_oneof![Just(2), 1..6u16, 1..41u16];
    let rest = (modulos, base, prop::array::uniform4(offset), any::<[u16; 3]>(), width, 1..24u16);
    (con0, con1, mask(), mask(), rest).prop_map(|(con0, (con1, kept), first, last, rest)| {
        let (modulos, base, offsets, data, width, height) = rest;
        let mut writes = vec![(Reg::BLTCON0, con0), (Reg::BLTCON1, con1 & kept)];
        writes.extend([(Reg::BLTAFWM, first), (Reg::BLTALWM, last)]);
        for n in 0..4u16 {
            let pointer = base + offsets[usize::from(n)];
            writes.push((Reg(0x48 + 4 * n), (pointer >> 16) as u16));
            writes.push((Reg(0x4A + 4 * n), pointer as u16));
            writes.push((Reg(0x60 + 2 * n), modulos[usize::from(n)] as u16));
        }
        writes.extend([Reg::BLTCDAT, Reg::BLTBDAT, Reg::BLTADAT].into_iter().zip(data));
        writes.push((Reg::BLTSIZE, height << 6 | width));
        writes
    })
}

/// Slots, and the write that may follow them.
#[derive(Clone, Debug)]
struct Span {
    bits: Vec<u64>,
    len: usize,
    write: Option<(Reg, u16, Writer)>,
}

impl Span {
    fn is_free(&self, slot: usize) -> bool {
        self.bits[slot / 64] >> (slot % 64) & 1 != 0
    }
}

fn any_spans() -> impl Strategy<Value = Vec<Span>> {
    let word = prop_oneof![3 => Just(!0), 3 => any::<u64>(), 1 => Just(0)];
    let reg = prop_oneof![6 => (0x20..0x3Bu16).prop_map(|n| Reg(2 * n)), 1 => Just(Reg::DMACON)];
    let writer = prop::sample::select(vec![Writer::Cpu, Writer::Copper]);
    let write = prop::option::weighted(0.25, (reg, any::<u16>(), writer));
    let len = prop_oneof![1..8usize, 1..230usize, 1..2048usize];
    let span = (prop::collection::vec(word, 32), len, write);
    prop::collection::vec(span.prop_map(|(bits, len, write)| Span { bits, len, write }), 1..8)
}

fn any_agnus() -> impl Strategy<Value = Agnus> {
    prop::sample::select(vec![Agnus::A1000, Agnus::Ocs, Agnus::Ecs, Agnus::Aga])
}

fn timing(blitter: &Blitter) -> Signals {
    Signals { zero: false, ..blitter.signals() }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1985),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn batched_equals_stepped(
        agnus in any_agnus(), blit in any_blit(), ram in any_ram(), spans in any_spans(),
    ) {
        for kernels in all_kernels() {
            let (mut stepped, mut stepped_ram) = (started(agnus, &blit), ram.clone());
            let (mut batched, mut batched_ram) = (stepped.clone(), ram.clone());
            for span in &spans {
                let mut at = 0;
                while at < span.len {
                    let slots = FreeSlots::new(&span.bits, Slots(span.len as u64));
                    let slots = slots.skip(Slots(at as u64));
                    let ran = batched.run_with(&mut Ram::bytes(&mut batched_ram), slots, kernels).0 as usize;
                    let before = timing(&stepped);
                    let (needed, mut free) = (stepped.free_slots_needed().0, 0);
                    for slot in at..at + ran {
                        prop_assert_eq!(timing(&stepped), before, "ran past a signal");
                        stepped.tick(&mut stepped_ram[..], span.is_free(slot));
                        free += u64::from(span.is_free(slot));
                    }
                    prop_assert!(!before.busy || stepped.signals().busy || free >= needed);
                    prop_assert_eq!(&batched, &stepped, "{:?}", kernels);
                    prop_assert!(batched_ram == stepped_ram, "RAM differs with {kernels:?}");
                    at += ran;
                }
                if let Some((reg, value, writer)) = span.write {
                    stepped.write(reg, value, writer);
                    batched.write(reg, value, writer);
                }
            }
        }
    }

    #[test]
    fn instant_equals_an_uncontended_blit(
        agnus in any_agnus(), blits in [any_blit(), any_blit()], ram in any_ram(),
    ) {
        for kernels in all_kernels() {
            let (mut stepped, mut stepped_ram) = (started(agnus, &[]), ram.clone());
            let (mut instant, mut instant_ram) = (stepped.clone(), ram.clone());
            for blit in &blits {
                for &(reg, value) in blit {
                    stepped.write(reg, value, Writer::Cpu);
                    instant.write(reg, value, Writer::Cpu);
                }
                while !stepped.is_idle() {
                    stepped.tick(&mut stepped_ram[..], true);
                }
                prop_assert!(instant.finish_with(&mut Ram::bytes(&mut instant_ram), kernels));
                prop_assert_eq!(&instant, &stepped, "{:?}", kernels);
                prop_assert!(instant_ram == stepped_ram, "RAM differs with {kernels:?}");
            }
        }
    }

    #[test]
    fn the_short_paths_of_tick_equal_the_general_one(
        agnus in any_agnus(), blit in any_blit(), mut ram in any_ram(), spans in any_spans(),
    ) {
        let mut short = started(agnus, &blit);
        let (mut general, mut general_ram) = (short.clone(), ram.clone());
        for span in &spans {
            for free in (0..span.len.min(300)).map(|slot| span.is_free(slot)) {
                general.0.course = crate::state::Course::Disturbed;
                let copied = free.then(|| short.tick_if_copying(&mut Ram::bytes(&mut ram))).flatten();
                let did = copied.unwrap_or_else(|| short.tick(&mut ram[..], free));
                prop_assert_eq!(did, general.tick(&mut general_ram[..], free));
                prop_assert_eq!(&short, &general);
            }
            if let Some((reg, value, writer)) = span.write {
                short.write(reg, value, writer);
                general.write(reg, value, writer);
            }
        }
        prop_assert!(ram == general_ram);
    }

    #[test]
    fn a_forecast_comes_true(
        agnus in any_agnus(), blit in any_blit(), mut ram in any_ram(), spans in any_spans(),
    ) {
        let mut blitter = started(agnus, &blit);
        for span in &spans {
            let (mut forecast, mut made, mut steps) = Default::default();
            for free in (0..span.len).map(|slot| span.is_free(slot)) {
                if crate::Forecast::steps(&forecast) == Slots(0) {
                    made = blitter.forecast();
                    (forecast, steps) = (made, Slots(0));
                }
                let (before, foreseen) = (timing(&blitter), forecast.steps() > Slots(0));
                let took_bus = blitter.tick(&mut ram[..], free).took_bus();
                if foreseen && free {
                    prop_assert_eq!((forecast.step(), before), (took_bus, timing(&blitter)));
                    steps += Slots(1);
                    let mut skipped = made;
                    skipped.skip(steps);
                    prop_assert_eq!(skipped, forecast);
                }
            }
            if let Some((reg, value, writer)) = span.write {
                blitter.write(reg, value, writer);
            }
        }
    }

    #[test]
    fn word_ram_with_a_hole_equals_stepped_bytes(
        agnus in any_agnus(), blit in any_blit(), mut bytes in any_ram(),
        period in prop::sample::select(vec![0, 10_000, 16_384, 1 << 21]),
    ) {
        let words_of = |bytes: &[u8]| -> Vec<_> { bytes.as_chunks().0.iter().map(|it| u16::from_be_bytes(*it)).collect() };
        let (start, mut stepped) = (words_of(&bytes), started(agnus, &blit));
        while !stepped.is_idle() {
            stepped.tick(&mut Ram::bytes(&mut bytes).repeating_every(period), true);
        }
        for kernels in all_kernels() {
            let (mut words, mut instant) = (start.clone(), started(agnus, &blit));
            instant.finish_with(&mut Ram::words(&mut words).repeating_every(period), kernels);
            prop_assert_eq!(&instant, &stepped);
            prop_assert!(words == words_of(&bytes), "RAM differs with {kernels:?}");
        }
    }

    #[test]
    fn lookahead_equals_stepped_whatever_is_read_or_written(
        agnus in any_agnus(), blit in any_blit(), mut bytes in any_ram(), spans in any_spans(),
        mut seed: u32, rarity in 3..300u32,
    ) {
        let (mut stepped, mut stepped_ram) = (started(agnus, &blit), bytes.clone());
        let (mut ahead, len) = (Lookahead::new(stepped.clone()), bytes.len() as u32 - 1);
        let ram = &mut Ram::bytes(&mut bytes);
        for span in &spans {
            for free in (0..span.len).map(|slot| span.is_free(slot)) {
                prop_assert_eq!(ahead.slot(ram, free), stepped.tick(&mut stepped_ram[..], free).took_bus());
                prop_assert_eq!(ahead.signals(), timing(&stepped));
                seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                // Near a pointer, where it is most likely to matter.
                let pointer = stepped.registers().pointers[(seed >> 8) as usize % 4];
                let at = ChipAddr((pointer.0 + (seed >> 12) % 16).wrapping_sub(10) % len);
                match (seed >> 20) % rarity {
                    0 => {
                        ahead.before_read(ram, at);
                        prop_assert_eq!(ram.read_word(at), stepped_ram.read_word(at));
                    }
                    1 => {
                        ahead.before_write(ram, at);
                        ram.write_word(at, seed as u16);
                        stepped_ram.write_word(at, seed as u16);
                    }
                    2 => prop_assert_eq!(ahead.zero(ram), stepped.signals().zero),
                    _ => {}
                }
            }
            if let Some((reg, value, writer)) = span.write {
                stepped.write(reg, value, writer);
                ahead.write(ram, reg, value, writer);
            }
        }
        prop_assert_eq!(&*ahead.blitter(ram), &stepped);
        prop_assert!(bytes == stepped_ram, "RAM differs");
    }

    #[test]
    fn a_host_that_sleeps_equals_one_that_steps(
        agnus in any_agnus(), blit in any_blit(), mut bytes in any_ram(), spans in any_spans(),
        pauses in prop::collection::vec(0..4u8, 0..7), patience in prop::option::of(0..5u8),
    ) {
        let (mut stepped, mut stepped_ram) = (started(agnus, &blit), bytes.clone());
        let (mut ahead, mut cpu) = (Lookahead::new(stepped.clone()), Contender::new(&pauses, patience));
        let (ram, mut accesses, mut waited) = (&mut Ram::bytes(&mut bytes), 0, 0);
        let mut due_in = pauses.first().map_or(u32::MAX, |&pause| pause.into());
        for span in &spans {
            let mut bits = vec![0; span.len / 64 + 1];
            (0..span.len).for_each(|slot| bits[slot / 64] |= u64::from(span.is_free(slot)) << (slot % 64));
            let mut done = 0;
            while done < span.len {
                let (rest, before) = (FreeSlots::new(&bits, Slots(span.len as _)).skip(Slots(done as _)), timing(&stepped));
                let mut quiet = ahead.quiet_slots().map_or(u64::MAX, |slots| slots.0);
                let ran = match &mut cpu {
                    Some(cpu) => ahead.share(ram, rest, cpu),
                    None => ahead.pass(ram, rest),
                };
                for _ in 0..ran.0 {
                    prop_assert_eq!(timing(&stepped), before, "it has run past a change");
                    let yields = due_in == 0 && patience.is_some_and(|patience| waited >= u32::from(patience));
                    let is_taken = stepped.tick(&mut stepped_ram[..], span.is_free(done) && !yields).took_bus();
                    prop_assert!(quiet == 0 || timing(&stepped) == before);
                    quiet = quiet.saturating_sub(span.is_free(done).into());
                    if due_in > 0 {
                        due_in -= 1;
                    } else if is_taken || !span.is_free(done) {
                        waited += 1;
                    } else {
                        accesses += 1;
                        (due_in, waited) = (pauses[accesses % pauses.len()].into(), 0);
                    }
                    done += 1;
                }
                prop_assert_eq!(ahead.signals(), timing(&stepped));
                prop_assert!(done == span.len || timing(&stepped) != before);
                prop_assert_eq!(cpu.as_ref().map_or(0, Contender::accesses), accesses as u64);
            }
            if let Some((reg, value, writer)) = span.write {
                stepped.write(reg, value, writer);
                ahead.write(ram, reg, value, writer);
            }
        }
        prop_assert_eq!(&*ahead.blitter(ram), &stepped);
        prop_assert!(bytes == stepped_ram, "RAM differs");
    }

    #[test]
    fn requests_and_reaches_come_true(
        agnus in any_agnus(), blit in any_blit(), mut ram in any_ram(), spans in any_spans(),
    ) {
        let mut blitter = started(agnus, &blit);
        for span in &spans {
            let reach = blitter.reach();
            for free in (0..span.len.min(300)).map(|slot| span.is_free(slot)) {
                let request = blitter.request();
                let mut activity = blitter.tick(&mut ram[..], free);
                if let Activity::Transfer(transfer) = &mut activity {
                    prop_assert!(reach.of(transfer.channel).contains(&transfer.address));
                    transfer.word *= u16::from(transfer.channel == Channel::D);
                }
                prop_assert!(!free || request == activity);
            }
            if let Some((reg, value, writer)) = span.write {
                blitter.write(reg, value, writer);
            }
        }
    }

    #[test]
    fn loaded_registers_blit_as_written_ones_do(
        agnus in any_agnus(), mut blit in any_blit(), mut ram in any_ram(),
    ) {
        let (start, size) = blit.pop().unwrap();
        let (mut written, mut loaded) = (started(agnus, &blit), started(agnus, &[]));
        prop_assert!(loaded.set_registers(&written.registers()) && loaded.is_idle());
        let mut loaded_ram = ram.clone();
        for (blitter, ram) in [(&mut written, &mut ram), (&mut loaded, &mut loaded_ram)] {
            blitter.write(start, size, Writer::Cpu);
            prop_assert!(!blitter.set_registers(&blitter.registers()) && blitter.finish(ram));
        }
        prop_assert!(written.registers() == loaded.registers() && ram == loaded_ram);
    }

    #[cfg(feature = "snapshot")]
    #[test]
    fn a_snapshot_on_any_slot_loses_nothing(
        agnus in any_agnus(), blit in any_blit(), mut ram in any_ram(), spans in any_spans(),
    ) {
        let mut blitter = started(agnus, &blit);
        for span in &spans {
            for slot in 0..span.len.min(12) {
                prop_assert_eq!(Blitter::from_snapshot(&blitter.snapshot()), Ok(blitter.clone()));
                blitter.tick(&mut ram[..], span.is_free(slot));
            }
            if let Some((reg, value, writer)) = span.write {
                blitter.write(reg, value, writer);
            }
        }
    }
}

/// One character a slot, from the start of a three-word blit to its last transfer.
fn bus_use(channels: u16, con1: u16) -> String {
    let writes = [(Reg::BLTCON0, channels << 8), (Reg::BLTCON1, con1), (Reg::BLTSIZE, 64 + 3)];
    let mut blitter = started(Agnus::Ocs, &writes);
    let mut slots = String::from(".");
    while blitter.signals().working {
        slots += &match blitter.tick(&mut [0u8; 16][..], true) {
            Activity::Transfer(transfer) => transfer.channel.to_string(),
            Activity::None => ".".into(),
            _ => "-".into(),
        };
    }
    slots
}

#[test]
fn the_mechanism_gives_the_manuals_slot_table() {
    assert_eq!(bus_use(0x9, 0), "..--A-ADAD-D");
    assert_eq!(bus_use(0x9, 0x08), "..--A--AD-AD--D");
    assert_eq!(bus_use(0xF, 0), "..--ABC-ABCDABCD-D");
    assert_eq!(bus_use(0x5, 0), "..---B--BD-BD-D");
}

#[test]
fn an_a1000_looks_idle_until_its_first_step() {
    for (agnus, seen) in [(Agnus::A1000, [false, false, true]), (Agnus::Ocs, [true; 3])] {
        let mut blitter = started(agnus, &[(Reg::BLTSIZE, 64 + 8)]);
        let busy = [true, false, true].map(|free| {
            blitter.tick(&mut [0u8; 2][..], free);
            blitter.signals().busy
        });
        assert_eq!(busy, seen);
    }
}

#[test]
fn the_signals_end_one_after_another() {
    let mut blitter = started(Agnus::Ocs, &[(Reg::BLTCON0, 0x01FF), (Reg::BLTSIZE, 64 + 1)]);
    let seen: Vec<String> = (1..=9)
        .map(|_| {
            blitter.tick(&mut [0u8; 2][..], true);
            let s = blitter.signals();
            let wires = [s.busy, s.copper_busy, s.working, s.zero, s.interrupt];
            "bcwzi".chars().zip(wires).filter_map(|(name, on)| on.then_some(name)).collect()
        })
        .collect();
    // L is slot 5.
    assert_eq!(seen, ["bcw", "bcw", "bcwz", "bcwz", "cwz", "w", "", "i", ""]);
}

#[test]
fn a_host_that_also_polls_after_writes_sees_one_interrupt() {
    let mut blitter = started(Agnus::Ocs, &[(Reg::BLTSIZE, 64 + 1)]);
    while !blitter.is_idle() {
        blitter.tick(&mut [0u8; 2][..], true);
    }
    assert!(blitter.signals().interrupt);
    blitter.write(Reg::COLOR00, 0, Writer::Cpu);
    assert!(!blitter.signals().interrupt);
}

#[test]
fn the_reach_of_a_new_blit_is_exact() {
    let writes = [
        (Reg::BLTCON0, 0x100),
        (Reg::BLTDPTL, 100),
        (Reg::BLTDMOD, 36),
        (Reg::BLTSIZE, 3 * 64 + 2),
    ];
    let reach = started(Agnus::Ocs, &writes).reach();
    assert_eq!(reach.of(Channel::D), ChipAddr(100)..ChipAddr(184));
    assert!(reach.of(Channel::A).is_empty());
}

#[test]
fn doff_takes_the_slot_and_writes_nothing_on_ecs_only() {
    for (agnus, written) in [(Agnus::Ecs, 0), (Agnus::Ocs, 0xFF)] {
        let writes = [(Reg::BLTCON0, 0x01FF), (Reg::BLTCON1, 0x80), (Reg::BLTSIZE, 64 + 1)];
        let (mut blitter, mut ram) = (started(agnus, &writes), [0u8; 2]);
        let taken = (0..9).filter(|_| blitter.tick(&mut ram[..], true).took_bus()).count();
        assert_eq!((taken, ram, blitter.signals().zero), (1, [written; 2], false));
    }
}

#[test]
fn a_blit_waits_for_dma_and_needs_no_ram() {
    let mut blitter = started(Agnus::Ecs, &[(Reg::DMACON, 0x40), (Reg::BLTCON0, 0x0FCA)]);
    blitter.write(Reg::BLTSIZE, 0x0208, Writer::Cpu);
    assert!(!blitter.finish(&mut []) && blitter.is_stuck());
    blitter.write(Reg::DMACON, 0x8040, Writer::Cpu);
    assert!(blitter.finish(&mut []) && blitter.is_idle());
}

#[cfg(feature = "snapshot")]
#[test]
fn a_bad_snapshot_says_what_is_wrong() {
    use crate::SnapshotError::{Damaged, Length, NotASnapshot, Version};
    let good = Blitter::new(Agnus::Ecs).snapshot();
    let with = |at: usize, byte: u8| {
        let mut bytes = good;
        bytes[at] = byte;
        Blitter::from_snapshot(&bytes)
    };
    assert_eq!([with(0, 0), with(7, 9), with(12, 1)], [NotASnapshot, Version(9), Damaged].map(Err));
    assert_eq!(Blitter::from_snapshot(&good[..20]), Err(Length(20)));
}
