//! The shifter, the minterm and the fill as the manual tells them, a bit at a time.
//!
//! Read this before `datapath`, which does the same a word at a time and is tested against it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::datapath;

fn bit(word: u16, place: u32) -> bool {
    word >> place & 1 != 0
}

fn word_of(mut bit_at: impl FnMut(u32) -> bool) -> u16 {
    (0..16).map(|place| u16::from(bit_at(place)) << place).sum()
}

/// Pixels move right, or left when descending. Those that left the `previous` word come in.
fn shift(previous: u16, word: u16, count: u32, descending: bool) -> u16 {
    word_of(|place| match descending {
        false if place + count < 16 => bit(word, place + count),
        false => bit(previous, place + count - 16),
        true if place >= count => bit(word, place - count),
        true => bit(previous, place + 16 - count),
    })
}

/// The minterm is a truth table: A, B and C, read as a number, choose one of its eight bits.
fn combine(minterm: u8, a: u16, b: u16, c: u16) -> u16 {
    word_of(|place| {
        let [a, b, c] = [a, b, c].map(|source| u32::from(bit(source, place)));
        bit(minterm.into(), 4 * a + 2 * b + c)
    })
}

/// From right to left, each set bit is an edge that takes the fill `inside` the shape or out.
/// An inclusive fill keeps both edges, and an exclusive one drops the left.
fn fill(word: u16, inside: &mut bool, exclusive: bool) -> u16 {
    word_of(|place| {
        let is_edge = bit(word, place);
        *inside ^= is_edge;
        *inside || is_edge && !exclusive
    })
}

#[test]
fn these_give_what_the_manual_shows() {
    assert_eq!(shift(0x000F, 0xABCD, 4, false), 0xFABC);
    assert_eq!(shift(0xF000, 0xABCD, 4, true), 0xBCDF);
    assert_eq!(combine(0xCA, 0xFF00, 0x1234, 0xABCD), 0x12CD);
    assert_eq!(fill(0b0010_0100, &mut false, false), 0b0011_1100);
    assert_eq!(fill(0b0010_0100, &mut false, true), 0b0001_1100);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1985),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_data_path_equals_them([a, b, c] in any::<[u16; 3]>(), flag: bool, carry: bool) {
        for count in 0..16 {
            prop_assert_eq!(datapath::shift(a, b, count, flag), shift(a, b, count, flag));
        }
        for minterm in 0..=255 {
            let plain = combine(minterm, a, b, c);
            prop_assert_eq!(datapath::combine(minterm, a, b, c), plain);
            prop_assert_eq!(datapath::Minterm::new(minterm, 0, !0).apply(a, b, c), plain);
        }
        let [mut quick, mut plain] = [carry; 2];
        prop_assert_eq!(datapath::fill(a.into(), &mut quick, flag) as u16, fill(a, &mut plain, flag));
        prop_assert_eq!(quick, plain);
    }
}
