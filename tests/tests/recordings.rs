//! The chipset against the whole-machine recordings, slot for slot.

use blitbob::blitter::{Agnus, ChipAddr, Engine, Reg, Slots};
use blitbob::chipset::{
    ChipProbe, Chipset, Config, Interest, NEVER, Owner, SlotRecord, Video, Watched,
};
use blitbob::harness::MachineOptions;
use blitbob::harness::ProgramOptions;
use blitbob::vectors::seeded_ram;
use blitbob::{Picture, Scene};
use blitbob_system::{Address, Amiga, Context, Model, Probe, Stop};
use blitbob_tests::{files, read};
use serde_json::{Value, json};

/// Where a hardware sprite's words are. A sprite that bitplanes rob of one slot reads its own data
/// as a position, so five recordings depend on this; it is the one round address that fits them.
fn sprite_data(number: u32) -> ChipAddr {
    ChipAddr(0x7_C000 + 0x800 * number)
}

const PROGRAM: ChipAddr = ChipAddr(0x6_0000);

/// Keeps every slot, once it has been started.
#[derive(Clone, Default)]
struct SlotList(Option<Vec<SlotRecord>>);

impl ChipProbe for SlotList {
    fn wants(&self) -> Interest {
        Interest::SLOTS.when(self.0.is_some())
    }

    fn slot(&mut self, slot: &SlotRecord) {
        self.0.iter_mut().for_each(|slots| slots.push(*slot));
    }
}

impl Probe for SlotList {}

#[derive(Clone)]
struct Rig {
    amiga: Amiga,
    slots: SlotList,
}

impl std::ops::Deref for Rig {
    type Target = Chipset;

    fn deref(&self) -> &Chipset {
        self.amiga.chips()
    }
}

impl Rig {
    fn new(chips: Config) -> Self {
        Self { amiga: Amiga::new(Model { chips, ..Model::default() }), slots: SlotList::default() }
    }

    fn chips(&mut self) -> Watched<'_, SlotList> {
        self.amiga.chips_mut(&mut self.slots)
    }

    fn record(&mut self) {
        self.slots.0 = Some(Vec::new());
    }

    fn recorded(&mut self) -> Vec<SlotRecord> {
        self.slots.0.take().unwrap()
    }

    fn run_until(&mut self, time: Slots) {
        self.chips().run_until(time);
    }

    fn run_cpu_until(&mut self, time: Slots) {
        while self.amiga.run(time, &mut self.slots) == Stop::FrameEnd {}
        self.run_until(time);
    }
}

fn number(value: &Value) -> u32 {
    value.as_u64().unwrap() as u32
}

fn assert_all(file: &str, count: usize, check: impl Fn(&Value) -> Result<(), String>) {
    let text = read(format!("fixtures/chipset/{file}.jsonl"));
    let cases: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(cases.len(), count);
    let judge = |case: &Value| check(case).err().map(|why| format!("{}: {why}\n", case["name"]));
    let failures: Vec<_> = cases.iter().filter_map(judge).collect();
    assert!(
        failures.is_empty(),
        "{} differ\n{}",
        failures.len(),
        failures[..failures.len().min(6)].concat()
    );
}

fn same(what: &str, recorded: &Value, ours: impl Into<Value>) -> Result<(), String> {
    let ours = ours.into();
    if *recorded == ours { Ok(()) } else { Err(format!("{what}\n  {recorded}\n  {ours}")) }
}

fn poke(rig: &mut Rig, name: &str, value: u32) {
    if let Some(high) = Reg::from_name(&format!("{name}H")).filter(|_| name != "BLTSIZ") {
        poke_long(rig, high, value);
    } else {
        let set = if name == "DMACON" { 0x8000 } else { 0 };
        rig.chips().poke(Reg::from_name(name).unwrap(), value as u16 | set);
    }
}

fn poke_long(rig: &mut Rig, high: Reg, value: u32) {
    rig.chips().poke(high, (value >> 16) as u16);
    rig.chips().poke(Reg(high.0 + 2), value as u16);
}

/// The case's machine at the top of its second frame.
fn machine(case: &Value, engine: Engine) -> Rig {
    let mut config = Config::default();
    config.agnus = if case["chipset"] == "ocs" { Agnus::Ocs } else { Agnus::Ecs };
    config.video = if case["tv"] == "ntsc" { Video::Ntsc } else { Video::Pal };
    config.engine = engine;
    let mut rig = Rig::new(config);
    if case.get("blit").is_some() {
        // The 68000 recordings give no seed; their BZERO shows only that RAM was not zero.
        let (seed, len) = (case.get("seed").map_or(1, number), 512 << 10);
        rig.chips().ram_mut()[..len].copy_from_slice(&seeded_ram(seed, len));
    }
    for sprite in 0..8 {
        rig.chips().ram_mut().set_long(sprite_data(sprite), 0);
    }
    for sprite in case["sprites"].as_array().into_iter().flatten() {
        let (start, stop) = (number(&sprite["vstart"]), number(&sprite["vstop"]));
        let control = (start & 255) << 24 | (stop & 255) << 8 | start >> 8 << 2 | stop >> 8 << 1;
        let data = sprite_data(number(&sprite["nr"]));
        rig.chips().ram_mut().set_long(data, control);
        rig.chips().ram_mut().set_long(data + 4 * (1 + stop - start), 0);
    }
    for channel in 0..4 {
        rig.chips()
            .poke(Reg(0x0A6 + 16 * channel), case["audio_period"].as_u64().unwrap_or(0) as u16);
    }
    for (word, offset) in case["words"].as_array().into_iter().flatten().zip((0..).step_by(2)) {
        let list = ChipAddr(number(&case["address"]));
        rig.chips().ram_mut().set_word(list + offset, number(word) as u16);
        poke(&mut rig, "COP1LC", list.0);
    }
    for (name, value) in case["regs"].as_object().unwrap() {
        poke(&mut rig, name, number(value));
    }
    if case["bltpri"] == 1 {
        poke(&mut rig, "DMACON", 0x0400);
    }
    for (name, value) in case["blit"].as_object().into_iter().flatten() {
        if name != "BLTSIZE" {
            poke(&mut rig, name, number(value));
        }
    }
    next_frame(&mut rig);
    rig
}

fn next_frame(rig: &mut Rig) {
    let time = rig.next_vertical_blank();
    rig.run_until(time);
    for sprite in 0..8 {
        poke_long(rig, Reg(Reg::SPR0PTH.0 + 4 * sprite), sprite_data(sprite.into()).0);
    }
}

fn record_frame(rig: &mut Rig) -> Vec<SlotRecord> {
    rig.record();
    next_frame(rig);
    rig.recorded()
}

fn letters(slots: &[SlotRecord]) -> String {
    slots.iter().map(|slot| slot.owner.letter()).collect()
}

#[test]
fn every_slot_of_an_idle_frame_has_its_recorded_owner() {
    assert_all("slots", 61, |case| {
        let mut rig = machine(case, Engine::Batched);
        // An NTSC frame has an odd number of lines, so only every other one begins with a short one.
        next_frame(&mut rig);
        rig.chips().poke(Reg::INTREQ, 0x7FFF);
        let frame = record_frame(&mut rig);
        same("length", &case["frame_clocks"], frame.len())?;
        for (v, line) in frame.chunk_by(|a, b| a.position.line == b.position.line).enumerate() {
            let pattern = number(&case["frame"]["index"][v]) as usize;
            same(&format!("line {v}"), &case["frame"]["patterns"][pattern], letters(line))?;
        }
        let position = rig.position();
        same("VERTB", &case["vertb"], vec![position.line, position.slot])?;
        same("INTREQR", &json!(0x20), rig.chips().read(Reg::INTREQR))
    });
}

/// Runs up to `early` slots before the case's BLTSIZE write.
fn approach(case: &Value, engine: Engine, early: u32) -> Rig {
    let (start, mut rig) = (&case["start"], machine(case, engine));
    let (line, slot) = (number(&start["v"]), number(&start["h"]));
    if case["tv"] == "ntsc" && line % 2 == number(&start["long_line"]) {
        next_frame(&mut rig);
    }
    let long_lines =
        if case["tv"] == "ntsc" { (line + 1 - number(&start["long_line"])) / 2 } else { 0 };
    let time = rig.now() + Slots((227 * line + long_lines + slot - early).into());
    rig.run_until(time);
    rig
}

fn same_moments(case: &Value, slots: &[SlotRecord]) -> Result<(), String> {
    let moment = |t: Option<usize>| {
        t.map_or(
            Value::Null,
            |t| json!({"v": slots[t].position.line, "h": slots[t].position.slot, "t": t}),
        )
    };
    let transfers = |slot: &SlotRecord| slot.blitter.took_bus();
    same("first", &case["first_bus"], moment(slots.iter().position(transfers)))?;
    same("last", &case["last_bus"], moment(slots.iter().rposition(transfers)))?;
    same("count", &case["bus_count"], slots.iter().filter(|slot| transfers(slot)).count())?;
    let fall = slots.iter().rposition(|slot| slot.signals.busy).map(|t| t + 1);
    same("BBUSY", &case["busy_fall"], moment(fall))?;
    same("interrupt", &case["irq"], moment(slots.iter().position(|slot| slot.signals.interrupt)))
}

#[test]
fn blits_under_display_load_take_the_recorded_slots() {
    assert_all("contended", 213, |case| {
        let len = number(&case["owners_len"]);
        let [mut stepped, mut batched] =
            [Engine::Stepped, Engine::Batched].map(|e| approach(case, e, 0));
        let start = stepped.now();
        stepped.record();
        for rig in [&mut stepped, &mut batched] {
            rig.chips().write(Reg::BLTSIZE, number(&case["blit"]["BLTSIZE"]) as u16);
        }
        let end = start + Slots(len.into());
        while stepped.next_vertical_blank() < end {
            next_frame(&mut stepped);
        }
        stepped.run_until(end);
        let slots = stepped.recorded();
        let owners = letters(&slots);
        same("head", &case["head"], &owners[..case["head"].as_str().unwrap().len()])?;
        same("owners", &case["owners_crc"], crc32fast::hash(owners.as_bytes()))?;
        same_moments(case, &slots)?;

        // Left to itself, the lazy engine must end in the same slot with the same RAM.
        let ended = slots.iter().rfind(|slot| slot.signals.working).unwrap().at + Slots(2);
        while batched.next_vertical_blank() < ended {
            next_frame(&mut batched);
        }
        assert!(batched.chips().wait_blitter(Slots(len.into())));
        same("batched end", &json!(ended.0), batched.now().0)?;
        same("batched RAM", &json!(true), batched.ram() == stepped.ram())
    });
}

#[test]
fn a_68000_against_the_blitter_takes_the_recorded_slots() {
    const NOP: u16 = 0x4E71;
    const LEAD_IN: u32 = 240;
    assert_all("cpu", 192, |case| {
        let (body, filler): (&[u16], u16) = match case["program"].as_str().unwrap() {
            "nop (repeated)" => (&[], NOP),
            "move.w d1,(a0) (repeated)" => (&[], 0x3081),
            "loop: bra.s loop" => (&[0x60FE], NOP),
            text if text.contains("btst") => (&[0x082E, 6, 2, 0x66F8], NOP),
            _ => (&[0x342E, 2, 0xD442, 0x6BF8], NOP),
        };
        // lea $dff000,a6; move.w #size,d0. These run beforehand, on a spare machine.
        let size = number(&case["blit"]["BLTSIZE"]) as u16;
        let set_up = [0x4DF9, 0x00DF, 0xF000, 0x303C, size];
        let start = [NOP, NOP, NOP, NOP, 0x3D40, 0x0058];
        let code = set_up.iter().chain(&start).chain(body).copied().chain([filler; 2000]);
        let owners = case["owners"].as_str().unwrap();

        let mut rig = approach(case, Engine::Batched, LEAD_IN);
        let write = rig.now() + Slots(LEAD_IN.into());
        for (word, offset) in code.zip((0..).step_by(2)) {
            rig.chips().ram_mut().set_word(PROGRAM + offset, word);
        }
        let mut spare = rig.clone();
        spare.amiga.start_cpu(&Context::at(PROGRAM.into(), PROGRAM.into()));
        spare.amiga.breaks_mut().breakpoints.push(Address::from(PROGRAM) + 2 * set_up.len() as u32);
        while spare.amiga.run(NEVER, &mut ()) == Stop::FrameEnd {}
        rig.amiga.start_cpu(&spare.amiga.cpu().unwrap().context());
        rig.record();

        // The recording dates the write, not the first NOP: find the start that leads to it.
        let attempt = |wait: u32| {
            let mut rig = rig.clone();
            rig.chips().delay(Slots(wait.into()));
            rig.run_cpu_until(write + Slots(owners.len() as u64));
            let slots = rig.recorded()[LEAD_IN as usize..][..owners.len()].to_vec();
            slots[0].write.is_some().then_some(slots)
        };
        let slots = (0..LEAD_IN).rev().find_map(attempt).ok_or("no start leads to the write")?;
        same("owners", &json!(owners.replace('-', ".")), letters(&slots))?;
        if !case["dmaconr_reads"].as_array().unwrap().is_empty() {
            let read =
                |(t, slot): (usize, &SlotRecord)| slot.read.map(|(_, value)| json!([t, value]));
            let reads: Vec<_> = slots.iter().enumerate().filter_map(read).collect();
            same("DMACONR", &case["dmaconr_reads"], reads)?;
        }
        same_moments(case, &slots)
    });
}

#[test]
fn the_copper_takes_the_recorded_slots() {
    assert_all("copper", 328, |case| {
        let mut rig = machine(case, Engine::Batched);
        next_frame(&mut rig);
        let frame = record_frame(&mut rig);
        let at = |slot: &SlotRecord| json!([slot.position.line, slot.position.slot]);
        let owned =
            |owner| frame.iter().filter(|slot| slot.owner == owner).map(at).collect::<Vec<_>>();
        let listed = |field: &str| case.get(field).cloned().unwrap_or(json!([]));
        let write = |slot: &SlotRecord| {
            slot.write
                .map(|(reg, value)| json!([slot.position.line, slot.position.slot, reg.0, value]))
        };
        same("moves", &case["moves"], frame.iter().filter_map(write).collect::<Vec<_>>())?;
        same("slots", &case["slots"], owned(Owner::Copper))?;
        same("blocked", &listed("blocked"), owned(Owner::Blocked))?;
        let ends =
            frame.windows(2).filter(|pair| pair[0].signals.working && !pair[1].signals.working);
        same("blit ends", &listed("blit_end"), ends.map(|pair| at(&pair[1])).collect::<Vec<_>>())
    });
}

#[test]
fn each_program_shows_its_recorded_picture() {
    let start = ChipAddr(0x1_0000);
    let mut wrong = Vec::new();
    for path in files("fixtures/chipset/programs", "hex") {
        let code = blitbob_tests::from_hex(&read(&path));
        let picture = Picture::load(path.with_extension("png")).unwrap();
        let (recorded, width) = (picture.to_rgb(), picture.width() as u32);
        for engine in [Engine::Stepped, Engine::Batched] {
            let mut config = Config::default();
            config.engine = engine;
            let mut rig = Rig::new(config);
            rig.chips().ram_mut()[start.0 as usize..][..code.len()].copy_from_slice(&code);
            rig.amiga.start_cpu(&Context::at(start.into(), Address::CHIP_END));
            for frame in 0..=10 {
                rig.chips().set_scan_out(frame >= 9);
                assert_eq!(rig.amiga.run(NEVER, &mut ()), Stop::FrameEnd);
            }
            let screen = rig.screen().unwrap();
            let first = screen.pixels.iter().zip(&recorded).position(|(a, b)| a != b);
            if first.is_some() || (screen.width, screen.pixels.len()) != (width, recorded.len()) {
                wrong.push((
                    path.clone(),
                    engine,
                    first.map(|n| (n as u32 % width, n as u32 / width)),
                ));
            }
        }
    }
    assert_eq!(wrong, []);
}

/// Sprites, CIAs, audio, interlace, other RAM and writes in mid-line: the tenth frame of each.
#[test]
fn each_program_for_the_whole_system_shows_its_recorded_picture() {
    let paths = files("fixtures/chipset/system", "hex");
    assert_eq!(paths.len(), 45);
    for path in paths {
        let (mut options, recorded) =
            (MachineOptions::default(), Picture::load(path.with_extension("png")).unwrap());
        options.slow = path.ends_with("slow-ram-a.hex").then_some(512);
        options.fast = path.ends_with("fast-ram-a.hex").then_some(512);
        for engine in [Engine::Stepped, Engine::Batched] {
            let scene = Scene::of_program(&path, &ProgramOptions::default()).unwrap();
            let scene = scene.with_machine(&options).unwrap().with_engine(engine);
            let mut play = scene.start().unwrap();
            for frame in 1..=10 {
                play.want_pictures(frame >= 9);
                assert!(play.run_frame().unwrap());
            }
            let shown = play.picture().unwrap();
            let same = shown.width() == recorded.width() && shown.to_rgb() == recorded.to_rgb();
            assert!(same, "{} on {engine:?}", path.display());
        }
    }
}

#[test]
fn the_probes_read_the_values_published_for_real_hardware() {
    let paths = files("fixtures/chipset/probes", "toml");
    assert_eq!(paths.len(), 13);
    for (path, engine) in
        paths.iter().flat_map(|path| [(path, Engine::Stepped), (path, Engine::Batched)])
    {
        Scene::load(path).unwrap().with_engine(engine).assert();
    }
}
