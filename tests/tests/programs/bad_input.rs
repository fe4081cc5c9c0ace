//! Damaged files, and calls with arguments that make no sense.

use blitbob::Scene;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_mentions, executable, finish, fixture, longs, refusal};

#[test]
fn a_bad_executable_says_what_is_wrong_and_where() {
    let (game, rts) = (fixture("game/game.exe"), 0x4E75_0000);
    let one_hunk = |rest: &[u32]| longs(&[&[0x3F3, 0, 1, 0, 0, 1, 0x3E9, 1, rts], rest].concat());
    let cases = [
        (game[..600].to_vec(), "at byte 40: the file is cut short"),
        (longs(&[0x3E7, 0, 0x3E9, 1, rts]), "object file"),
        (fixture("programs/lines.elf"), "ELF file"),
        (one_hunk(&[0x3F2, 0x3F5, 0]), "at byte 40: the program has an overlay"),
        (one_hunk(&[0x3EC, 1, 0, 2, 0]), "a relocation at 2 is outside its hunk of 4 bytes"),
        (one_hunk(&[0x3F7, 0x0001_0005, 0]), "refers to hunk 5, and there are 1"),
        (one_hunk(&[0x3EF, 0]), "a block of type $3EF"),
        (longs(&[0x3F3, 0, 9, 0, 8]), "cannot be in this file"),
        (
            longs(&[0x3F3, 0, 1, 0, 0, 0x4008_0000, 0x3EB, 0x8_0000]),
            "hunk 0 needs 2097152 bytes of chip RAM",
        ),
        (
            longs(&[&[0x3F3, 0, 20_000, 0, 19_999][..], &vec![1; 20_000]].concat()),
            "the limit is 10000",
        ),
        (Vec::new(), "it is empty"),
    ];
    for (bytes, cause) in cases {
        assert_mentions(&refusal(&bytes), &["program: ", cause]);
    }
}

/// Any end will do but a panic or a hang. An error must say something.
fn survives(bytes: Vec<u8>, elf: Option<Vec<u8>>) -> bool {
    let read = move |path: &std::path::Path| match path.extension() {
        Some(_) => elf.clone().ok_or(std::io::ErrorKind::NotFound.into()),
        None => Ok(bytes.clone()),
    };
    let scene = Scene::parse("absent/a.toml", "frames = 1\nprogram.file = 'program'")
        .unwrap()
        .with_files(read);
    scene
        .start()
        .and_then(|mut play| finish(&mut play))
        .err()
        .is_none_or(|error| error.to_string().len() > 20)
}

fn damaged(mut bytes: Vec<u8>, changes: &[(prop::sample::Index, u8)]) -> Vec<u8> {
    for (place, byte) in changes {
        *place.get_mut(&mut bytes) = *byte;
    }
    bytes
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1985),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_files_are_survived(changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..6)) {
        prop_assert!(survives(damaged(fixture("game/game.exe"), &changes), None));
        prop_assert!(survives(executable("6102 4e75 4afc"), Some(damaged(fixture("programs/lines.elf"), &changes))));
    }

    #[test]
    fn any_call_with_any_registers_is_survived(
        calls in prop::collection::vec((0..12u32, 1..160u32, prop::array::uniform8(prop_oneof![
            any::<u32>(), 0..70u32, 0x1000..0x1100u32, 0xF0_0000..0xF0_3000u32, 0xF4_0000..0xF4_0020u32, Just(!0),
        ])), 1..12),
    ) {
        let call = |(library, entry, registers): &(u32, u32, [u32; 8])| {
            // Loads D0 to D3 and A0 to A3, and calls an entry of exec, graphics, dos or another.
            let opcodes = [0x203C, 0x223C, 0x243C, 0x263C, 0x207C, 0x227C, 0x247C, 0x267C];
            let loads: Vec<_> = opcodes.iter().zip(registers).map(|(opcode, value)| format!("{opcode:04x}{value:08x}")).collect();
            let (library, entry) = match library {
                0..5 => (0, 18 + entry % 105),
                5..9 => (2, 5 + entry % 32),
                _ => (entry % 9, entry / 2),
            };
            format!("{} 4eb9{:08x}", loads.concat(), 0xF1_0800 + 0x1000 * library - 6 * entry)
        };
        let code: Vec<_> = calls.iter().map(call).collect();
        prop_assert!(survives(executable(&(code.concat() + "4e75")), None));
    }
}
