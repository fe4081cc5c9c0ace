//! A host with an event queue, which sleeps through each blit while its CPU polls BBUSY. A display
//! reads chip RAM once a line meanwhile. It all runs once more by plain stepping, to the same end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use blitbob_blitter::{
    Agnus, Blitter, ChipAddr, Contender, FreeSlots, Lookahead, Memory, Ram, Reg, Slots, Writer,
};

const LINE: u64 = 227;
const END: u64 = 100 * LINE;
/// The slots before each access of `btst #6,2(a6)` and `bne`.
const WAIT_LOOP: [u8; 6] = [1, 1, 1, 1, 2, 1];
/// Without BLTPRI, the blitter gives way to a CPU that has waited this many slots.
const PATIENCE: u8 = 3;

/// What a run has seen: when each interrupt came, the CPU's accesses, and the words on show.
#[derive(Debug, Default, PartialEq)]
struct Seen {
    interrupts: Vec<u64>,
    accesses: u64,
    shown: Vec<u16>,
}

/// Refresh and four bitplanes have the other slots.
fn is_free(time: u64) -> bool {
    let slot = time % LINE;
    !(matches!(slot, 1 | 3 | 5 | 226) || (0x38..0xD8).contains(&slot) && slot % 2 == 1)
}

/// The word that the display looks at as a line ends.
fn on_show(time: u64) -> ChipAddr {
    ChipAddr(0x8000 + 40 * (time / LINE) as u32)
}

/// The registers of a BOB. Each interrupt starts the next.
fn bob(number: usize) -> [(Reg, u16); 9] {
    let place = 0x8000 + 600 * number as u16;
    [
        (Reg::DMACON, 0x8240),
        (Reg::BLTCON0, 0x3BCA),
        (Reg::BLTAFWM, 0xFFFF),
        (Reg::BLTAPTL, 0x1000),
        (Reg::BLTCPTL, place),
        (Reg::BLTDPTL, place),
        (Reg::BLTCMOD, 34),
        (Reg::BLTDMOD, 34),
        (Reg::BLTSIZE, 100 << 6 | 3),
    ]
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    /// A signal of the blitter's may have changed.
    Blitter,
    LineEnd,
}

fn by_events(ram: &mut Ram<u16>) -> Option<Seen> {
    let (mut chip, mut seen) = (Lookahead::new(Blitter::new(Agnus::Ocs)), Seen::default());
    let mut cpu = Contender::new(&WAIT_LOOP, Some(PATIENCE))?;
    let mut line = [0; 4];
    (0..LINE).for_each(|slot| line[slot as usize / 64] |= u64::from(is_free(slot)) << (slot % 64));
    for (reg, value) in bob(0) {
        chip.write(ram, reg, value, Writer::Cpu);
    }

    let mut queue =
        BinaryHeap::from([Reverse((1, Event::Blitter)), Reverse((LINE, Event::LineEnd))]);
    let mut now = 0;
    while let Some(Reverse((time, event))) = queue.pop().filter(|next| next.0.0 <= END) {
        // Whatever has woken the host, the blitter first gets the slots that it has slept through.
        while now < time {
            let slots =
                FreeSlots::new(&line, Slots(time - now / LINE * LINE)).skip(Slots(now % LINE));
            now += chip.share(ram, slots, &mut cpu).0;
            if chip.signals().interrupt {
                seen.interrupts.push(now);
                for (reg, value) in bob(seen.interrupts.len()) {
                    chip.write(ram, reg, value, Writer::Cpu);
                }
            }
        }
        if event == Event::LineEnd {
            chip.before_read(ram, on_show(now));
            seen.shown.push(ram.read_word(on_show(now)));
            queue.push(Reverse((now + LINE, Event::LineEnd)));
        } else if let Some(quiet) = chip.quiet_slots() {
            // Not every slot is free, so it may wake too early, but never too late.
            queue.push(Reverse((now + quiet.0 + 1, Event::Blitter)));
        }
    }
    chip.catch_up(ram);
    Some(Seen { accesses: cpu.accesses(), ..seen })
}

fn by_stepping(ram: &mut Ram<u16>) -> Seen {
    let (mut chip, mut seen) = (Blitter::new(Agnus::Ocs), Seen::default());
    let mut due = u64::from(WAIT_LOOP[0]);
    for (reg, value) in bob(0) {
        chip.write(reg, value, Writer::Cpu);
    }
    for now in 0..END {
        let yields = now >= due + u64::from(PATIENCE);
        let took_bus = chip.tick(ram, is_free(now) && !yields).took_bus();
        if now >= due && is_free(now) && !took_bus {
            seen.accesses += 1;
            due = now + 1 + u64::from(WAIT_LOOP[seen.accesses as usize % WAIT_LOOP.len()]);
        }
        if chip.signals().interrupt {
            seen.interrupts.push(now + 1);
            for (reg, value) in bob(seen.interrupts.len()) {
                chip.write(reg, value, Writer::Cpu);
            }
        }
        if (now + 1) % LINE == 0 {
            seen.shown.push(ram.read_word(on_show(now + 1)));
        }
    }
    seen
}

fn main() {
    let mut words: Vec<_> = (0..=0x7FFFu16).map(|n| n.wrapping_mul(40_503)).collect();
    let mut stepped_words = words.clone();
    let seen = by_stepping(&mut Ram::words(&mut stepped_words));
    assert_eq!(by_events(&mut Ram::words(&mut words)).as_ref(), Some(&seen));
    assert!(words == stepped_words);
    println!(
        "{} blits and {} accesses of the CPU, as by stepping",
        seen.interrupts.len(),
        seen.accesses
    );
}

#[test]
fn sleeping_equals_stepping() {
    main();
}
