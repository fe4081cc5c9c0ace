//! Files stored with release 0.2. This file and `fixtures/released/0.2` are never edited.

use std::error::Error;
use std::path::Path;

use blitbob::harness::{Golden, Source, TestOptions};
use blitbob::{Machine, Scene};
use blitbob_tests::in_repository;

/// The snapshot has format version 2, and was taken after frame 20.
#[test]
fn the_stored_scene_and_machine_reach_the_stored_goldens() -> Result<(), Box<dyn Error>> {
    let stored = in_repository("fixtures/released/0.2");
    let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join("release-0.2");
    let scene = Scene::load(stored.join("game.toml"))?;
    assert_eq!(scene.test(&TestOptions::new(&out))?.failures, []);

    let machine = Machine::from_snapshot(&std::fs::read(stored.join("machine.snapshot"))?)?;
    let mut play = scene.resume(machine)?;
    assert_eq!(play.machine().frame().number, 20);
    play.want_pictures(true);
    while play.run_frame()? {}
    let golden = Golden::new(stored.join("game.golden/frame-0040.png")).of(Source::Screen);
    assert_eq!(golden.check(play.machine(), &out)?, None);
    Ok(())
}

mod embedding {
    use blitbob::blitter::{Activity, Agnus, Blitter, Channel, FreeSlots, Lookahead, Ram, Writer};
    use blitbob::{ChipAddr, Reg, Slots};

    /// It is AGA's, setting two words, just after the slot that computed the last of them.
    #[test]
    fn the_stored_blitter_finishes_late() {
        let file = super::in_repository("fixtures/released/0.2/blitter.snapshot");
        let blitter = Blitter::from_snapshot(&std::fs::read(file).unwrap()).unwrap();
        assert_eq!(blitter.agnus(), Agnus::Aga);
        let (mut ahead, mut words) = (Lookahead::new(blitter), [0; 64]);
        let ram = &mut Ram::words(&mut words).repeating_every(1 << 20);
        let slots = [(); 5].map(|()| (ahead.slot(ram, true), ahead.signals()));
        assert_eq!(slots.map(|it| it.0), [false, true, false, false, false]);
        assert_eq!(slots.map(|it| it.1.busy), [true, false, false, false, false]);
        assert_eq!(slots.map(|it| it.1.interrupt), [false, false, false, false, true]);
        ahead.before_read(ram, ChipAddr(2));
        ahead.before_write(ram, ChipAddr(4));
        ahead.write(ram, Reg::BLTAFWM, 7, Writer::Cpu);
        assert!(!ahead.zero(ram) && ahead.blitter(ram).registers().first_mask == 7);
        assert_eq!(words[..3], [0, 0xFFFF, 0]);
    }

    #[test]
    fn a_debugger_loads_a_blit_and_looks_at_it() {
        let (mut blitter, mut bytes) = (Blitter::new(Agnus::Ecs), [0; 64]);
        let mut registers = blitter.registers();
        (registers.con0, registers.pointers[3]) = (0x01FF, ChipAddr(8));
        assert!(blitter.set_registers(&registers));
        blitter.write(Reg::DMACON, 0x8240, Writer::Cpu);
        blitter.write(Reg::BLTSIZE, 1 << 6 | 2, Writer::Cpu);
        let reach = blitter.reach().within(bytes.len());
        assert_eq!(reach.of(Channel::D), ChipAddr(8)..ChipAddr(12));
        assert!(reach.writes(ChipAddr(10)) && !reach.touches(ChipAddr(12)));
        assert_eq!(blitter.request(), Activity::None);

        let ram = &mut Ram::bytes(&mut bytes);
        assert_eq!(blitter.run_in(ram, FreeSlots::new(&[!0], Slots(4))), Slots(4));
        assert!(blitter.finish_in(ram));
        assert_eq!(bytes[7..13], [0, 0xFF, 0xFF, 0xFF, 0xFF, 0]);
        blitter.reset();
        assert_eq!(blitter, Blitter::new(Agnus::Ecs));
    }
}

mod programs {
    use std::fs;

    use blitbob::harness::{DiagnosticKind, ProgramOptions, Source, TestOptions};
    use blitbob::{Error, Scene};
    use serde_json::Value;

    use super::in_repository;

    type Tested = Result<(), Box<dyn std::error::Error>>;

    fn has_keys_of(now: &Value, then: &Value) -> bool {
        match then {
            Value::Object(keys) => keys.iter().all(|(key, value)| has_keys_of(&now[key], value)),
            Value::Array(items) => items.iter().all(|item| has_keys_of(&now[0], item)),
            _ => std::mem::discriminant(now) == std::mem::discriminant(then),
        }
    }

    /// The stored profile has the first entry of each list.
    #[test]
    fn a_profile_still_has_every_key() -> Tested {
        let mut options = ProgramOptions::default();
        (options.slow, options.fast, options.presses) = (512, 0, vec!["right@2-4".into()]);
        let game = in_repository("fixtures/released/0.2/game.exe");
        let scene = Scene::of_program_with(game, &options)?.with_frames(8)?;
        let mut play = scene.start()?;
        play.machine_mut().start_profile();
        play.want_pictures(true);
        while play.run_frame()? {}
        assert!(play.hash()?.to_string().starts_with("8 ") && play.hints().is_empty());
        let machine = play.machine();
        assert!(machine.exit().is_none() && machine.symbol("DrawBob").is_some());
        assert!(machine.found_bitmaps().len() == 2 && machine.frame().hints.is_empty());

        let mut profile = machine.profile().ok_or("no profile")?;
        play.add_what_ifs(&mut profile);
        let stored = fs::read_to_string(in_repository("fixtures/released/0.2/profile.json"))?;
        assert!(has_keys_of(&profile.to_json().parse()?, &stored.parse()?));
        Ok(())
    }

    #[test]
    fn the_stored_list_of_blits_explains_a_failure() -> Tested {
        let buggy = in_repository("fixtures/game/buggy.exe");
        let scene = Scene::load(in_repository("fixtures/released/0.2/game.toml"))?;
        let out = tempfile::tempdir()?;
        let scene = scene.with_files(move |path: &std::path::Path| {
            fs::read(if path.ends_with("game.exe") { &buggy } else { path })
        });
        let verdict = scene.test(&TestOptions::new(out.path()))?;
        let failures: String = verdict.failures.iter().map(ToString::to_string).collect();
        assert!(failures.contains("BLTDMOD is 38, and was 36"), "{failures}");
        assert_eq!((verdict.frames, verdict.checks, verdict.goldens), (40, 0, 41));
        Ok(())
    }

    /// The harness's enums, by name.
    #[test]
    fn every_kind_of_diagnostic_is_still_known() {
        use DiagnosticKind as Kind;
        #[rustfmt::skip]
        let kinds = [
            Kind::BusyWrite, Kind::Stray, Kind::ShiftWord, Kind::Beam, Kind::Trail, Kind::Overrun,
            Kind::ClonePointer, Kind::Forth, Kind::Lacking, Kind::Edge, Kind::NotChip, Kind::OddAddress,
            Kind::ByteWrite, Kind::DmaOff, Kind::Stale, Kind::Unstarted, Kind::Clobbered, Kind::CpuEarly,
            Kind::Mode, Kind::Mask, Kind::Layout, Kind::Overwrite, Kind::WriteOnly, Kind::NoFile,
        ];
        let names = "busy_write stray shift_word beam trail overrun clone_pointer forth lacking edge \
            not_chip odd_address byte_write dma_off stale unstarted clobbered cpu_early mode mask \
            layout overwrite write_only no_file";
        assert_eq!(kinds.map(|kind| kind.to_string()).join(" "), names);
        let refused = Scene::parse("a.toml", "frames = 0").map(|it| it.with_source(Source::View));
        assert!(matches!(refused, Err(Error::Scene(_))));
    }

    #[test]
    fn every_scene_key_is_still_known() -> Tested {
        let stored = fs::read_to_string(in_repository("fixtures/released/0.2/scene-keys.txt"))?;
        for line in stored.lines() {
            let (path, names) = line.split_once(": ").ok_or(line)?;
            let table = match path {
                "." => String::new(),
                ".assert" | ".events" | ".load" | ".sprites" => format!("[[{}]]", &path[1..]),
                ".bitmaps" | ".sets" | ".slices" => format!("[{}.a]", &path[1..]),
                ".sprites.animate" => "[[sprites]]\n[sprites.animate]".into(),
                _ => format!("[{}]", &path[1..]),
            };
            let is_unknown = |name: &str| {
                let parsed = Scene::parse("a.toml", &format!("{table}\n{name} = 1"));
                parsed.is_err_and(|error| error.to_string().contains("unknown key"))
            };
            assert!(is_unknown("absent") && !names.split(' ').any(is_unknown), "{line}");
        }
        Ok(())
    }
}
