//! The pass in 68000 code gives the pictures, the fields and the calls that the native one gives.

use std::sync::{Arc, Mutex};

use blitbob::harness::{HandlerKind, Source};
use blitbob::helios::{
    Buffering, DisplayMode, FieldType, Helios, HookCall, Layout, Motor, Slice, Sprite, SpriteAnim,
};
use blitbob::{AnimCtrl, ChipAddr, Error, Machine, Picture, Rect, Scene, SpriteCtrl};
use blitbob_tests::in_repository;

use crate::KINDS;

const WORLDS: u64 = 120;
const PASSES: u32 = 10;
/// `addq.l #1,$200.w; add.l d0,$204.w; rts`.
const COUNTING_CODE: [u8; 10] = [0x52, 0xB8, 0x02, 0x00, 0xD1, 0xB8, 0x02, 0x04, 0x4E, 0x75];
const CODE: ChipAddr = ChipAddr(0x400);
const COUNTS: ChipAddr = ChipAddr(0x200);
/// Words for position pointers, and two collision tables.
const SPARE: ChipAddr = ChipAddr(0x500);
const TABLES: [ChipAddr; 2] = [ChipAddr(0x600), ChipAddr(0x640)];

struct Random(u64);

impl Random {
    fn below(&mut self, end: i32) -> i32 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as i32 % end
    }

    fn within(&mut self, least: i32, most: i32) -> i32 {
        least + self.below(most - least + 1)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as i32) as usize]
    }

    fn picture(&mut self, width: i32, height: i32, depth: i32) -> Picture {
        let pixels = (0..width * height)
            .map(|_| (self.below(1 << depth) * self.below(3).min(1)) as u8)
            .collect();
        let palette = (0..1 << depth).map(|n: u8| [n * 17 % 255, n * 5, 255 - n * 7]).collect();
        Picture::from_indices(width as usize, height as usize, pixels, palette).unwrap()
    }
}

#[derive(Clone, Copy)]
struct Object {
    address: ChipAddr,
    layout: Layout,
    is_freed: bool,
}

/// What the hooks share with the test.
struct Shared {
    random: Random,
    objects: Vec<Object>,
    slices: Vec<Slice>,
    hook: u16,
    log: Vec<String>,
}

impl Shared {
    fn name(&self, address: ChipAddr) -> String {
        self.objects
            .iter()
            .position(|it| it.address == address)
            .map_or(address.to_string(), |n| n.to_string())
    }

    /// A field of any kind, and a value that it might well have.
    fn setting(&mut self, object: Object) -> (&'static str, i32) {
        let (random, hook) = (&mut self.random, i32::from(self.hook));
        let spare = SPARE.0 as i32 + 2 * random.below(8);
        let flags = random.pick(&[1, 1, 1, 0, -1, -2, -3, 6, 7, 8, 9]);
        let forth = [
            "BeforeForth",
            "AfterForth",
            "CDForth",
            "VisiForth",
            "DispForth",
            "CollForth",
            "RemForth",
        ];
        let code =
            ["BeforeCode", "AfterCode", "CDCode", "VisiCode", "DispCode", "CollCode", "RemCode"];
        match (random.below(24), object.layout.name == "SpriteAnim") {
            (0, _) => (random.pick(&["Flags", "CDFlags"]), flags),
            (1, _) => (random.pick(&["XPos", "YPos"]), random.within(-40, 120)),
            (2, _) => (random.pick(&["XPosPtr", "YPosPtr", "XAdd", "YAdd"]), spare),
            (3, _) => (
                random.pick(&["XOrigin", "YOrigin", "UserData1", "UserData2"]),
                random.within(-20, 20),
            ),
            (4, _) => (
                random.pick(&["LeftZone", "RightZone", "UpZone", "DownZone"]),
                random.within(-9, 30),
            ),
            (5, _) => (
                random.pick(&["Relativity", "PtrUpdate", "CollideAlways", "DummyFlag"]),
                random.below(2),
            ),
            (6, _) => ("WrapCorrect", random.below(4)),
            (7, _) => ("VisiZone", random.pick(&[1, 1, -4, -4, -2, -3])),
            (8, _) => ("DispZone", random.pick(&[1, -2, -3])),
            (9, _) => ("FrameMask", random.pick(&[0x5555_5555, 0x0EEE_EEED, 0])),
            (10, _) => {
                (random.pick(&["Flash", "FlashBit", "CountDown", "CountDown"]), random.below(6))
            }
            (11..=13, _) => (random.pick(&forth), hook),
            (14, _) => (random.pick(&code), CODE.0 as i32),
            (15, _) => (random.pick(&["HitMask", "MeMask"]), random.below(8)),
            (16, _) => ("CollTable", random.pick(&TABLES).0 as i32),
            (17..=20, true) => random.pick(&[
                ("Speed", 2),
                ("Skip", -1),
                ("Skip", 5),
                ("Skip", 0),
                ("AnimControl", 1),
                ("AnimControl", 7),
                ("Current", 4),
            ]),
            (17, false) => ("Minterm", random.pick(&[0xCA, 0x6A, 0xEA, 0x0A])),
            (18, false) => ("PlaneOnOff", random.below(32)),
            _ => ("CollFlag", random.below(4).min(1)),
        }
    }

    fn change(&mut self, machine: &mut Machine, object: Object) {
        let (name, value) = self.setting(object);
        object.layout.field(name).unwrap().set(machine, object.address, value.into()).unwrap();
    }
}

/// Does one thing that a game might do, in a hook or between passes.
fn meddle(machine: &mut Machine, shared: &Mutex<Shared>) -> Result<(), Error> {
    let helios = machine.helios()?;
    let mut world = shared.lock().unwrap();
    let count = world.objects.len() as i32;
    let place = world.random.below(count) as usize;
    let object @ Object { address, layout, .. } = world.objects[place];
    let choice = world.random.below(40);
    match choice {
        _ if object.is_freed => return Ok(()),
        0 => world.objects[place].is_freed = true,
        1..=8 => {}
        9 => helios.set(
            machine,
            Helios::SPRITEFLAGS,
            world.random.pick(&[0, 0, 0, 9, 8, 6, -1, -2, 1]),
        ),
        10..=15 => {
            let slices = world.slices.clone();
            let slice = world.random.pick(&slices);
            slice.scroll_to(
                machine,
                world.random.within(-30, 130),
                world.random.within(-30, 70),
            )?;
        }
        _ => world.change(machine, object),
    }
    // Removal hooks come back here.
    drop(world);
    match (choice, layout.name == "SpriteAnim") {
        (0, _) => helios.free(machine, address)?,
        (1..=2, false) => helios.remove_sprite(machine, Sprite::at(address))?,
        (1..=2, true) => helios.remove_anim(machine, SpriteAnim::at(address))?,
        (3..=8, false) => helios.install_sprite(machine, Sprite::at(address))?,
        (3..=8, true) => helios.install_anim(machine, SpriteAnim::at(address))?,
        _ => {}
    }
    Ok(())
}

fn add_slice(machine: &mut Machine, random: &mut Random) -> Result<Slice, Error> {
    let size = [random.within(70, 150), random.within(40, 70)];
    let depth = random.within(1, 4);
    let slice = machine.add_slice(&random.picture(size[0], size[1], depth), |spec| {
        spec.buffering = random.pick(&[Buffering::Single, Buffering::Double, Buffering::Triple]);
        spec.view = Some([random.within(20, 50), random.within(10, 25)]);
        spec.margin = [random.below(9), random.below(6)];
        spec.wrap = [random.below(2) == 0, random.below(3) == 0];
        spec.mode = random.pick(&[DisplayMode::Lores, DisplayMode::Hires]);
    })?;
    if random.below(2) == 0 {
        machine.helios()?.make_slice_mask(machine, slice)?;
    }
    Ok(slice)
}

fn add_object(machine: &mut Machine, shared: &mut Shared) -> Result<(), Error> {
    let (helios, random) = (machine.helios()?, &mut shared.random);
    let slice = random.pick(&shared.slices);
    let [width, height] = [random.within(1, 40), random.within(1, 12)];
    let depth = random.within(1, slice.depth(machine)?.into());
    let set = machine.add_set(
        slice,
        &random.picture(3 * width, height, depth),
        Rect::new(0, 0, width, height),
        3,
    )?;
    let (address, layout) = if random.below(3) == 0 {
        let anim = helios.make_anim(machine, set)?;
        anim.set_velocity(machine, random.within(-7, 7) as i16, random.within(-4, 4) as i16);
        helios.install_anim(machine, anim)?;
        (anim.address(), AnimCtrl::LAYOUT)
    } else {
        let sprite = set.sprite(machine, 0)?;
        sprite.set_velocity(machine, random.within(-7, 7) as i16, random.within(-4, 4) as i16);
        helios.install_sprite(machine, sprite)?;
        (sprite.address(), SpriteCtrl::LAYOUT)
    };
    let corner = [("XPos", random.within(-20, 60)), ("YPos", random.within(-8, 25))];
    for (name, value) in
        corner.into_iter().chain([("CollHandler", 2), ("HitMask", 7), ("MeMask", 6)])
    {
        layout.field(name).unwrap().set(machine, address, value.into())?;
    }
    let object = Object { address, layout, is_freed: false };
    (0..shared.random.below(12)).for_each(|_| shared.change(machine, object));
    shared.objects.push(object);
    Ok(())
}

fn set_up(seed: u64) -> Result<(Machine, Arc<Mutex<Shared>>), Error> {
    let mut machine = Machine::default();
    let shared = Arc::new(Mutex::new(Shared {
        random: Random(seed),
        objects: vec![],
        slices: vec![],
        hook: 0,
        log: vec![],
    }));
    let in_hook = shared.clone();
    let hook =
        machine.add_hook(move |machine, HookCall { field, owner, this, other, mask, .. }| {
            let mut world = in_hook.lock().unwrap();
            let call = format!("{field} {} {this} {other} {mask}", world.name(owner));
            world.log.push(call);
            let meddles = world.random.below(3) == 0;
            drop(world);
            if meddles { meddle(machine, &in_hook) } else { Ok(()) }
        })?;
    let mut world = shared.lock().unwrap();
    world.hook = hook;
    machine.load(CODE, &COUNTING_CODE)?;
    machine.load(SPARE, &[0, 3, 0xFF, 0xFE, 0, 30, 0, 9, 0, 0, 0xFF, 0xF0, 0, 1, 0, 17])?;
    machine.load(TABLES[0], &[0, 3, 0, 0, 4, 0, 0, 0, 0, 0, 0, 0, 4, 0])?;
    machine.load(TABLES[1], &[0xFF, 0xFE, 0, 1, 0, 1])?;
    for _ in 0..world.random.within(1, 2) {
        let slice = add_slice(&mut machine, &mut world.random)?;
        world.slices.push(slice);
    }
    (0..world.random.within(1, 9)).try_for_each(|_| add_object(&mut machine, &mut world))?;
    let helios = machine.helios()?;
    for _ in 0..world.random.below(3) {
        let motor = Motor::at(helios.allocate(&mut machine, Motor::SIZE)?);
        for field in [Motor::BeforeForth, Motor::AfterForth, Motor::CDForth] {
            motor.set(&mut machine, field, hook);
        }
        motor.set(&mut machine, Motor::AfterCode, CODE);
        for field in [Motor::CountDown, Motor::SkipTimer] {
            motor.set(&mut machine, field, world.random.below(4) as u16);
        }
        for field in [Motor::Flags, Motor::CDFlags] {
            motor.set(&mut machine, field, world.random.pick(&[0, 1, 1, -3]));
        }
        helios.install_motor(&mut machine, motor)?;
    }
    drop(world);
    Ok((machine, shared))
}

/// Every field. The code is in the heap too, so the save buffers that are made later are elsewhere.
fn fields(machine: &Machine, object: Object) -> Vec<(&'static str, i64)> {
    let value = |field: &blitbob::helios::FieldInfo| match field.get(machine, object.address) {
        address if field.kind == FieldType::Pointer && field.name.starts_with("Save") => {
            address.min(1)
        }
        value => value,
    };
    object.layout.fields.iter().map(|field| (field.name, value(field))).collect()
}

/// All that can be seen after each pass, and then the screen.
fn history(seed: u64, kind: HandlerKind) -> Result<Vec<String>, Error> {
    let (mut machine, shared) = set_up(seed)?;
    machine.set_handler(kind)?;
    let mut facts = Vec::new();
    for pass in 1..=PASSES {
        (0..3).try_for_each(|_| meddle(&mut machine, &shared))?;
        machine.run_frame()?;
        let mut world = shared.lock().unwrap();
        facts.push(format!("pass {pass} calls {:?}", std::mem::take(&mut world.log)));
        facts.push(format!("pass {pass} collisions {:?}", machine.frame().collisions));
        facts.push(format!(
            "pass {pass} code {:?}",
            &machine.chips().ram()[COUNTS.0 as usize..][..8]
        ));
        for (n, &object) in world.objects.iter().enumerate().filter(|(_, it)| !it.is_freed) {
            facts.extend(
                fields(&machine, object)
                    .iter()
                    .map(|field| format!("pass {pass} object {n} {field:?}")),
            );
        }
        for buffer in world.slices.iter().flat_map(|slice| slice.buffers(&machine).unwrap()) {
            let pixels = buffer.pixels(&machine, buffer.bounds(&machine)?)?;
            facts.push(format!("pass {pass} buffer {:08x}", crc32fast::hash(&pixels)));
        }
    }
    machine.helios()?.set_on(&mut machine, false);
    machine.chips_mut().set_scan_out(true);
    crate::run(&mut machine, 2);
    facts.push(format!(
        "screen {:08x}",
        crc32fast::hash(machine.picture(&Source::Screen)?.to_rgb().as_flattened())
    ));
    Ok(facts)
}

#[test]
fn random_worlds_come_to_the_same() {
    let mut collisions = 0;
    for seed in 0..WORLDS {
        let [native, emulated] = KINDS.map(|kind| {
            history(seed, kind).unwrap_or_else(|error| panic!("seed {seed}, {kind:?}: {error}"))
        });
        if let Some((native, emulated)) = native.iter().zip(&emulated).find(|(a, b)| a != b) {
            panic!("seed {seed}\nnative: {native}\n68000:  {emulated}");
        }
        collisions += native.iter().filter(|line| line.contains("Collision {")).count();
    }
    assert!(collisions > 100, "only {collisions} passes had a collision");
}

/// The view after each frame, and what was printed.
pub fn views(scene: &Scene) -> Vec<(String, String)> {
    let scene = scene.clone().with_source(Source::View);
    let mut play = scene.start().unwrap();
    let mut views = Vec::new();
    while play.run_frame().unwrap() {
        views.push((play.hash().map(|it| it.to_string()).unwrap_or_default(), play.take_output()));
    }
    views
}

#[test]
fn every_fixture_scene_with_sprites_gives_the_same_pictures() {
    let (mut paths, _) = blitbob::harness::find_scenes(in_repository("fixtures/scenes")).unwrap();
    paths.extend(
        ["crates/blitbob/demo/lake.toml", "fixtures/released/0.1/game.toml"].map(in_repository),
    );
    paths.retain(|path| std::fs::read_to_string(path).unwrap().contains("sets"));
    assert!(paths.len() > 20);
    for path in paths {
        let scene = Scene::load(&path).unwrap();
        let scene = scene.clone().with_frames(scene.frames().min(60)).unwrap();
        let [native, emulated] = KINDS.map(|kind| views(&scene.clone().with_handler(kind)));
        assert!(native == emulated, "{}", path.display());
    }
}

#[test]
fn a_field_that_cannot_be_used_is_refused_alike_and_the_next_pass_goes_on() {
    for (field, value) in [
        ("XAdd", 3),
        ("Width", 0),
        ("MaskPlane", 0x30_0000),
        ("DSControl", 0),
        ("BeforeCode", 1),
        ("BeforeForth", 7),
        ("Depth", 9),
    ] {
        let messages = KINDS.map(|kind| {
            let (mut machine, _, sprite) = crate::walker(kind);
            let field = SpriteCtrl::LAYOUT.field(field).unwrap();
            let old = field.get(&machine, sprite.address());
            field.set(&mut machine, sprite.address(), value).unwrap();
            let message = machine.run_frame().unwrap_err().to_string();
            field.set(&mut machine, sprite.address(), old).unwrap();
            machine.run_frame().unwrap();
            assert_eq!(machine.helios().unwrap().get(&machine, Helios::FRAMECOUNT), 1);
            message.replace("structure", "sprite")
        });
        assert_eq!(messages[0], messages[1]);
    }
}

#[test]
fn a_hook_that_crashes_or_never_returns_is_named() {
    for (code, cause) in [([0x60, 0xFE], "did not return"), ([0x4A, 0xFC], "illegal instruction")] {
        for kind in KINDS {
            let (mut machine, _, sprite) = crate::walker(kind);
            machine.load(CODE, &code).unwrap();
            sprite.set(&mut machine, SpriteCtrl::AfterCode, CODE);
            let message = machine.run_frame().unwrap_err().to_string();
            assert!(message.starts_with("AfterCode of") && message.contains(cause), "{message}");
        }
    }
}

#[test]
fn a_snapshot_goes_on_with_the_68000_handler() {
    let (mut machine, _, sprite) = crate::walker(HandlerKind::M68000);
    crate::run(&mut machine, 3);
    let mut restored = Machine::from_snapshot(&machine.snapshot().unwrap()).unwrap();
    for machine in [&mut machine, &mut restored] {
        crate::run(machine, 3);
        assert_eq!((sprite.get(machine, SpriteCtrl::XPos), machine.frame().modelled.0), (6, 0));
    }
    assert_eq!(machine.snapshot().unwrap(), restored.snapshot().unwrap());
}
