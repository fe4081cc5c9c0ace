//! A slower build never looks quicker. Each pass of these programs takes a known time.

use serde_json::Value;

use crate::Shell;

fn paced(shell: &Shell, program: &str, poke: &str, keys: &str) {
    let events = format!("events = [{{ frame = 1, poke = {{ {poke} }} }}]");
    shell.scene(
        &format!("paces/{program}"),
        &format!("frames = 60\nmachine.fast = 512\n{events}\n{keys}"),
    );
}

fn load(shell: &Shell, program: &str, poke: &str) -> Value {
    paced(shell, program, poke, "");
    shell.run(0, "blitbob run s.toml --profile p.json");
    shell.json("p.json")["load"].take()
}

#[test]
fn the_load_is_the_work_of_a_pass_however_the_program_waits() {
    let shell = Shell::new();
    let programs = ["beam", "twice", "flag", "interrupt", "stack"].map(|name| (name, 0.0));
    for (program, more) in programs.into_iter().chain([("twolines", 10.0)]) {
        for lines in [100, 280, 330, 700] {
            let mean = load(&shell, program, &format!("lines.word = {lines}"))["mean"].as_f64();
            // The first pass may have begun before the poke.
            let error = mean.unwrap() / (f64::from(lines) + more) - 1.0;
            assert!(error.abs() < 0.04, "{program}, {lines} lines: {mean:?}");
        }
    }
}

#[test]
fn a_long_pass_in_an_interrupt_is_one_frame() {
    let worst = &load(&Shell::new(), "interrupt", "lines.word = 1400")["worst"][0];
    assert!((1400.0..1410.0).contains(&worst["lines"].as_f64().unwrap()), "{worst}");
}

#[test]
fn a_drop_is_booked_to_the_frame_that_caused_it() {
    let shell = Shell::new();
    for program in ["beam", "flag", "stack"] {
        let load = load(&shell, program, "tenth.word = 300");
        let worst = &load["worst"][0];
        assert!((400.0..405.0).contains(&worst["lines"].as_f64().unwrap()), "{program}: {worst}");
        assert_eq!(load["dropped"], Value::from(vec![worst["frame"].clone()]), "{program}");
    }
}

#[test]
fn a_light_title_hides_no_drop() {
    let load = load(&Shell::new(), "title", "lines.word = 330");
    assert!(load["dropped"].as_array().unwrap().len() >= 8, "{load}");
}

#[test]
fn the_budget_holds_for_a_pass_of_two_frames() {
    let shell = Shell::new();
    for (lines, status) in [(280, 0), (330, 1), (700, 1)] {
        paced(&shell, "beam", &format!("lines.word = {lines}"), "assert = [{ max_load = 300 }]");
        shell.run(status, "blitbob test s.toml");
    }
}

#[test]
fn a_what_if_that_is_quicker_is_shown_so() {
    let shell = Shell::new();
    // A display of six planes holds the 68000 up in chip RAM, so that it misses its line.
    let poke = "{ lines.word = 305, 'plane + 10'.word = 0x6200 }";
    shell.scene("paces/stack", &format!("frames = 60\nevents = [{{ frame = 1, poke = {poke} }}]"));
    shell.run(0, "blitbob run s.toml --what-if --profile p.json");
    let profile = shell.json("p.json");
    let fast = profile["what_ifs"].as_array().unwrap().last().unwrap();
    let [now, then] = [&profile["load"], fast].map(|it| it["mean"].as_f64().unwrap());
    assert!(now > 313.0 && (300.0..313.0).contains(&then), "{now} and {then}");
}

#[test]
fn the_slices_of_a_timeline_do_not_overlap_in_whole_nanoseconds() {
    let shell = Shell::new();
    shell.run(0, "blitbob exec fixtures/verdicts/bars/ok.exe --frames 60 --perfetto t.json");
    let timeline = shell.json("t.json");
    let events = timeline.as_array().or(timeline["traceEvents"].as_array()).unwrap();
    let nanoseconds = |value: &Value| (value.as_f64().unwrap() * 1000.0).round() as u64;
    let slices = events.iter().filter(|it| it["ph"] == "X");
    let mut slices: Vec<_> = slices
        .map(|it| (it["tid"].as_u64(), nanoseconds(&it["ts"]), nanoseconds(&it["dur"])))
        .collect();
    slices.sort_unstable();
    assert!(slices.len() > 100);
    for pair in slices.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        assert!(pair[0].1 + pair[0].2 <= pair[1].1, "{pair:?}");
    }
}
