//! Events and assertions that wait, comparisons, and presses.

use crate::Shell;

fn verdict(status: i32, keys: &str, parts: &[&str]) {
    Shell::in_steps("double-slow", &format!("frames = 30\n{keys}")).says(
        status,
        "blitbob test s.toml",
        parts,
    );
}

#[test]
fn an_event_waits_for_a_value_and_then_for_some_frames() {
    // Passes 13, 14 and 15 see the stick.
    let keys = "events = [{ when = { passes.word = '>= 10' }, after = 3, press = ['right@1-3'] }]
        assert = [{ frame = 12, peek = { hero.word = 10 } }, { frame = 13, peek = { hero.word = 12 } },
                  { frame = 16, holds = 'always', peek = { hero.word = 16 } }]";
    verdict(0, keys, &[]);
}

#[test]
fn an_event_comes_at_the_very_routine() {
    let keys = "events = [{ frame = 7, when = 'Draw', poke = { hero.word = 100 } }]
        assert = [{ when = { hero.word = 100 }, peek = { passes.word = 7, 'records + 20'.long = 4000 } },
                  { frame = 9, when = 'DrawBox', after = 2, peek = { passes.word = 11 } },
                  { when = 'MainLoop', after = 3, peek = { passes.word = 4 } }]";
    verdict(0, keys, &["checks: 4"]);
}

#[test]
fn always_and_eventually_look_at_many_frames() {
    verdict(
        0,
        "assert = [{ holds = 'eventually', within = 8, peek = { passes.word = '8..9' } }]",
        &[],
    );
    verdict(
        1,
        "assert = [{ holds = 'eventually', within = 7, peek = { passes.word = '8..9' } }]",
        &["none of the frames from 1 to 7", "holds 7, not 8..9"],
    );
    verdict(
        1,
        "assert = [{ holds = 'eventually', peek = { shots.word = '!= 0' } }]",
        &["from 1 to 30"],
    );
    verdict(
        1,
        "assert = [{ holds = 'always', peek = { passes.word = '< 20' } }]",
        &["frame 20: ", "10 more frames: 21-30"],
    );
}

#[test]
fn what_never_comes_fails_with_the_reason() {
    verdict(
        1,
        "events = [{ when = 'AskForFire', joystick = [] }]",
        &["s.toml:3", "`AskForFire` was not reached"],
    );
    verdict(
        1,
        "assert = [{ when = { shots.word = 1 }, peek = { hero.word = 10 } }]",
        &["never came", "holds 0, not 1"],
    );
    verdict(
        1,
        "assert = [{ when = { passes.word = 29 }, after = 2, peek = { hero.word = 10 } }]",
        &["before this assertion is settled"],
    );
    verdict(
        1,
        "events = [{ when = { passes.word = 29 }, after = 2, press = ['fire'] }]",
        &["due in frame 31"],
    );
    verdict(1, "press = ['fire@31']", &["before the events from frame 31"]);
}

#[test]
fn bad_conditions_are_refused_before_the_run() {
    verdict(2, "events = [{ when = 'Drw', joystick = [] }]", &["did you mean `Draw`"]);
    verdict(2, "events = [{ frame = 1, after = 2, joystick = [] }]", &["`after` needs a `when`"]);
    verdict(2, "events = [{ joystick = [] }]", &["missing key `frame`"]);
    verdict(2, "assert = [{ peek = { hero.word = '=> 3' } }]", &["not a comparison"]);
    verdict(2, "assert = [{ peek = { hero.byte = '0..255' } }]", &["every value"]);
    verdict(2, "press = ['fire@1-9/1']", &["not a press"]);
}

#[test]
fn autofire_goes_on_beside_the_events() {
    // Held in passes 3, 4, 7, 8 and 11.
    let keys = "press = ['fire@3-11/4']
        events = [{ frame = 4, joystick = ['right'] }, { frame = 8, joystick = [] }]
        assert = [{ frame = 20, peek = { shots.word = 5, hero.word = 18 } }]";
    verdict(0, keys, &[]);
}

#[test]
fn offsets_have_the_names_that_the_build_gives_them() {
    let shell = Shell::new();
    let scene = |peek: &str| {
        format!(
            "program.file = 'fixtures/programs/members.exe'\nassert = [{{ frame = 1, peek = {{ {peek} }} }}, {{ hangs = true }}]"
        )
    };
    shell.write(
        "s.toml",
        &scene(
            "'hero.at.y'.word = 22, 'hero + Ship.fuel'.long = 300, 'hero + SHIP_LIVES'.word = 3",
        ),
    );
    shell.says(0, "blitbob test s.toml", &["checks: 4"]);
    shell.write("s.toml", &scene("'hero.feul'.long = 300"));
    shell.says(2, "blitbob test s.toml", &["did you mean `hero.fuel`"]);
    verdict(
        2,
        "assert = [{ peek = { 'records + boxWas'.long = 0 } }]",
        &["the build names no offsets"],
    );
}
