//! Programs written against release 0.1, and files stored with it. This file and
//! `fixtures/released/0.1` are never edited: if they fail, a promise is broken.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use blitbob::art::{self, Animation, Axis, ColourMode, Format, PlaneLayout, Zoom};
use blitbob::blitter::{
    Activity, Agnus, Blitter, Channel, Engine, FreeSlots, Memory, SnapshotError, Writer,
};
use blitbob::chipset::{Chipset, Config, Cpu, CpuError, Detail, RamSize, Video};
use blitbob::forth::Fault;
use blitbob::harness::{Buffer, DiagnosticKind, Golden, Report, Source, TestOptions, find_scenes};
use blitbob::helios::{self, Buffering, Helios, HookCall, Host, SliceSpec, Sprite};
use blitbob::vectors::{Outcome, Vector};
use blitbob::{AnimCtrl, Check, ChipAddr, Machine, Picture, Rect, Reg, Scene, Slots, SpriteCtrl};
use serde_json::Value;

type Tested = Result<(), Box<dyn Error>>;

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/released/0.1").join(name)
}

fn out() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("release-0.1")
}

/// Shifts the words from address 0 right by four, into four words at 0x10.
const SHIFT: [(Reg, u16); 6] = [
    (Reg::DMACON, 0x8240),
    (Reg::BLTCON0, 0x49F0),
    (Reg::BLTAFWM, 0xFFFF),
    (Reg::BLTALWM, 0xFFFF),
    (Reg::BLTDPTL, 0x10),
    (Reg::BLTSIZE, 1 << 6 | 4),
];
const SOURCE: [u8; 8] = [0x12, 0x34, 0x56, 0x78, 0x9A, 0xBC, 0xDE, 0xF0];
const SHIFTED: [u8; 8] = [0x01, 0x23, 0x45, 0x67, 0x89, 0xAB, 0xCD, 0xEF];

fn shifting() -> (Blitter, Vec<u8>) {
    let mut blitter = Blitter::new(Agnus::Ocs);
    for (reg, value) in SHIFT {
        blitter.write(reg, value, Writer::Copper);
    }
    (blitter, [&SOURCE[..], &[0; 24]].concat())
}

#[test]
fn an_emulator_drives_the_blitter_in_three_ways() {
    struct Ones(Vec<(ChipAddr, u16)>);
    impl Memory for Ones {
        fn read_word(&mut self, _: ChipAddr) -> u16 {
            0xFFFF
        }
        fn write_word(&mut self, address: ChipAddr, word: u16) {
            self.0.push((address, word));
        }
    }
    let (mut blitter, mut memory, mut channels) = (shifting().0, Ones(Vec::new()), Vec::new());
    while !blitter.is_idle() && !blitter.is_stuck() {
        if let Activity::Transfer(transfer) = blitter.tick(&mut memory, true) {
            channels.push(transfer.channel);
        }
    }
    assert_eq!(
        (memory.0[0], &channels[..3]),
        ((ChipAddr(0x10), 0x0FFF), &[Channel::A, Channel::A, Channel::D][..])
    );

    let (mut blitter, mut ram) = shifting();
    let free = FreeSlots::new(&[!0], Slots(64));
    assert!(
        free.time_for(blitter.free_slots_needed()).is_some()
            && blitter.registers().uses(Channel::A)
    );
    let mut done = Slots(0);
    while !blitter.signals().interrupt {
        done += blitter.run(&mut ram, free.skip(done));
    }
    let signals = blitter.signals();
    assert_eq!([signals.busy, signals.zero, signals.copper_busy, signals.working], [false; 4]);
    assert_eq!((done, &ram[0x10..0x18]), (Slots(3 + 8 + 3), &SHIFTED[..]));

    let (mut blitter, mut ram) = shifting();
    assert!(blitter.finish(&mut ram) && ram[0x10..0x18] == SHIFTED);
    assert_eq!(Reg::from_name("BLTSIZE"), Some(Reg(0x58)));
}

#[test]
fn an_emulator_runs_the_chipset_and_its_68000() {
    let mut config = Config::default();
    (config.agnus, config.video) = (Agnus::Ocs, Video::Ntsc);
    (config.ram, config.engine) = (RamSize::Kib512, Engine::Stepped);
    let mut chips = Chipset::new(config);
    chips.ram_mut()[..8].copy_from_slice(&SOURCE);
    for (reg, value) in SHIFT {
        chips.write(reg, value);
    }
    assert!(chips.wait_blitter(Slots(100)) && chips.read(Reg::DMACONR) & 0x4000 == 0);
    assert_eq!(chips.ram().long(ChipAddr(0x14)), 0x89AB_CDEF);

    chips.ram_mut().set_long(ChipAddr(0x400), 0x702A_60FE);
    let (mut cpu, blank) =
        (Cpu::new(ChipAddr(0x400), ChipAddr(0x8000)), chips.next_vertical_blank());
    let ran: Result<(), CpuError> = cpu.run_until(&mut chips, blank);
    assert!(ran.is_ok() && cpu.registers()[0] == 42 && chips.position().frame == 1);
}

#[test]
fn an_emulator_hosts_the_handler() -> Tested {
    struct Own(Vec<u8>, Blitter);
    impl Host for Own {
        fn ram(&self) -> &[u8] {
            &self.0
        }
        fn ram_mut(&mut self) -> &mut [u8] {
            &mut self.0
        }
        fn write_register(&mut self, reg: Reg, value: u16) {
            self.1.write(reg, value, Writer::Cpu);
        }
        fn wait_blitter(&mut self) -> bool {
            self.1.finish(&mut self.0);
            self.1.signals().zero
        }
        fn call(&mut self, _: HookCall) -> Result<(), helios::Error> {
            Ok(())
        }
    }
    let host = &mut Own(vec![0; 0x8_0000], Blitter::new(Agnus::Ocs));
    let helios = Helios::new(host, ChipAddr(0x1000)..ChipAddr(0x8_0000))?;
    let [background, sheet] =
        [helios.make_bitmap(host, 16, 1, 1)?, helios.make_bitmap(host, 2, 1, 1)?];
    let slice = helios.make_slice(host, &SliceSpec::new(background))?;
    helios.install_slice(host, slice)?;
    sheet.load_plane(host, 0, &[0xC0, 0])?;
    let set = helios.make_sprite_set(host, sheet, Rect::new(0, 0, 2, 1), 1)?;
    helios.init_sprite_set(host, slice, set)?;
    let original = set.sprite(host, 0)?;
    let sprite = helios.clone_sprite(host, original)?;
    sprite.set(host, SpriteCtrl::XPos, 1);
    helios.install_sprite(host, sprite)?;
    helios.pass(host)?;
    assert_eq!(slice.finished(host)?.pixels(host, Rect::new(0, 0, 4, 1))?, [0, 1, 1, 0]);
    helios.remove_sprite(host, sprite)?;
    helios.free(host, sprite)?;
    assert!(helios.free(host, sprite).is_err());
    assert_eq!((SpriteCtrl::XPos.offset(), size_of::<SpriteCtrl>()), (204, 320));
    assert!(AnimCtrl::LAYOUT.field("XPos").is_some());
    Ok(())
}

#[test]
fn a_test_writer_asserts_frames() -> Tested {
    let mut machine = Machine::new(Config::default());
    machine.set_detail(Detail::Slots);
    let sky = Picture::load(stored("sky.png"))?;
    let slice = machine.add_slice(&sky, |spec| spec.buffering = Buffering::Triple)?;
    let arrow = machine.add_sprite(slice, &Picture::load(stored("arrow.png"))?, [20, 20])?;
    machine.set_name(arrow, "arrow")?;
    arrow.set_velocity(&mut machine, 2, 0);
    let drop_down = machine.add_hook(|machine, call| {
        Sprite::at(call.this).set(machine, SpriteCtrl::YPos, 30);
        Ok(())
    })?;
    arrow.set(&mut machine, SpriteCtrl::BeforeForth, drop_down);
    let frame = machine.run_frame()?;
    assert!(
        frame.number == 1 && !frame.overran && frame.blits[0].duration() <= frame.blitter_time()
    );
    for check in [
        Check::field(arrow, SpriteCtrl::XPos, 22),
        Check::region(22, 31, "66665"),
        Check::plane(0, 22, 31, "....#"),
        Check::pixel(26, 31, 5),
        Check::clean(Some(Rect::new(0, 0, 160, 30))),
        !Check::background_collision(arrow),
        Check::within_lines(100),
    ] {
        machine.assert(&check);
    }
    assert_eq!(
        machine.check(&Check::within_slots(Slots(1)))?.map(|failure| failure.frame()),
        Some(1)
    );
    assert_eq!(machine.picture(&Source::View)?.width(), sky.width());
    let mut report = Report::new("a title");
    report.add_frame(&machine)?;
    assert!(report.to_html().contains("<html"));

    let error = machine.forth()?.evaluate(&mut machine, "typed", "1 0 /").unwrap_err();
    assert!(matches!(*error.fault, Fault::DivisionByZero));
    Ok(())
}

#[test]
fn a_programmer_has_a_blit_diagnosed() -> Tested {
    let mut machine = Machine::default();
    machine.load(ChipAddr(0), &SOURCE)?;
    machine.declare(Buffer::new("small", ChipAddr(0x10), [32, 1], 1)?, None)?;
    for (reg, value) in SHIFT {
        machine.chips_mut().write(reg, value);
    }
    assert_eq!(machine.run_frame()?.diagnostics[0].kind, DiagnosticKind::Stray);
    Ok(())
}

#[test]
fn an_artist_converts_pictures() -> Tested {
    let arrow = Picture::load(stored("arrow.png"))?;
    let iff = Picture::from_bytes(&arrow.mirror(Axis::Vertical).to_bytes(Format::Ilbm)?, "memory")?;
    assert_eq!((iff.mode(), iff.to_planar(PlaneLayout::new(3))?[2]), (ColourMode::Plain, 0x80));
    assert_eq!(arrow.zoom(Zoom::ratio(2, 1)?, Zoom::ONE)?.rotate(90)?.height(), 10);
    let mut animation = Animation::load(stored("turn.sprite"))?;
    assert_eq!(std::iter::from_fn(|| animation.advance().map(drop)).count(), 5);
    let error = Picture::load(stored("absent")).unwrap_err();
    assert!(matches!(error.kind(), art::ErrorKind::Io(_)) && error.path().is_some());
    Ok(())
}

#[test]
fn the_stored_scene_matches_its_stored_goldens() -> Tested {
    let (scenes, _) = find_scenes(stored(""))?;
    let verdict = Scene::load(&scenes[0])?.test(&TestOptions::new(out()))?;
    assert_eq!((verdict.failures, verdict.orphans), (vec![], vec![]));
    Ok(())
}

/// It was taken after frame 5.
#[test]
fn the_stored_machine_goes_on_to_the_stored_golden() -> Tested {
    let scene = Scene::load(stored("game.toml"))?;
    let mut play = scene.resume(Machine::from_snapshot(&fs::read(stored("machine.snapshot"))?)?)?;
    assert_eq!(play.machine().frame().number, 5);
    play.machine_mut().set_detail(Detail::Blits);
    let count = |machine: &Machine| machine.chips().ram().word(ChipAddr(0x200));
    let before = count(play.machine());
    while play.run_frame()? {}
    assert!(play.failures().is_empty() && count(play.machine()) != before);
    let golden = Golden::new(stored("game.golden/frame-0012.png")).with_timing();
    assert_eq!(golden.check(play.machine(), &out())?, None);
    blitbob::assert_golden!(play.machine(), stored("game.golden/frame-0012.png"), of(Source::View));
    Ok(())
}

/// It was taken seven slots into `SHIFT`, with two words read and one written.
#[test]
fn the_stored_blitter_finishes_its_blit() -> Tested {
    let (bytes, mut ram) = (fs::read(stored("blitter.snapshot"))?, shifting().1);
    assert!(Blitter::from_snapshot(&bytes)?.finish(&mut ram));
    assert_eq!((&ram[0x10..0x12], &ram[0x12..0x18]), (&[0, 0][..], &SHIFTED[2..]));
    assert_eq!(Blitter::from_snapshot(b"other"), Err(SnapshotError::NotASnapshot));
    Ok(())
}

#[test]
fn the_stored_vectors_and_results_still_agree() -> Tested {
    let vectors = Vector::parse_all(&fs::read_to_string(stored("vectors.jsonl"))?)?;
    let results = Outcome::parse_all(&fs::read_to_string(stored("results.jsonl"))?)?;
    assert_eq!((vectors.len(), results.len()), (5, 5));
    for (vector, result) in vectors.iter().zip(&results) {
        assert!(vector.compare(vector.expected().ok_or("no result")?, result).is_none());
        assert_eq!(vector.run(Engine::Stepped), *result);
    }
    Ok(())
}

#[test]
fn every_scene_key_is_still_known() -> Tested {
    /// The keys of the table that a value is, or is a collection of.
    fn keys<'a>(schema: &'a Value, value: &'a Value) -> Option<&'a Value> {
        if let Some(target) = value["$ref"].as_str() {
            return keys(schema, schema.pointer(&target[1..])?);
        }
        let inner = [value.get("items"), value.get("additionalProperties"), value["anyOf"].get(0)];
        value.get("properties").or_else(|| inner.into_iter().find_map(|it| keys(schema, it?)))
    }
    let schema: Value = Scene::schema().parse()?;
    for line in fs::read_to_string(stored("scene-keys.txt"))?.lines() {
        let (path, names) = line.split_once(": ").ok_or(line)?;
        let mut table = &schema["properties"];
        for part in path.split('.').filter(|part| !part.is_empty()) {
            table = keys(&schema, &table[part]).ok_or(path)?;
        }
        assert_eq!(names.split(' ').find(|name| table.get(name).is_none()), None, "in {path}");
    }
    Ok(())
}
