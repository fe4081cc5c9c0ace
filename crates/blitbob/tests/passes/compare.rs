//! `compare`.

use serde_json::Value;

use crate::{SHAPES, Shell, presses};

fn compare(shape: &str, build: &str) -> String {
    format!(
        "blitbob compare fixtures/passes/{shape}.exe fixtures/passes/{shape}-{build}.exe --frames 34"
    )
}

#[test]
fn builds_are_compared_pass_by_pass() {
    let shell = Shell::new();
    for shape in SHAPES {
        let options = format!("--step MainLoop --press {}", presses(shape).join(" --press "));
        shell.says(
            0,
            &format!("{} {options}", compare(shape, "slow")),
            &["same: the pictures of 34 passes", "is slower", "Churn"],
        );
        shell.says(
            1,
            &format!("{} {options}", compare(shape, "wrong")),
            &["in pass 23", "Mistake", "frame-0023.old.png"],
        );
    }
}

#[test]
fn with_no_step_the_order_of_the_pictures_counts() {
    let shell = Shell::new();
    for shape in ["double", "triple", "sprite"] {
        shell.says(0, &compare(shape, "slow"), &["in the same order"]);
        shell.says(1, &compare(shape, "wrong"), &["DIFFERENT", "Mistake"]);
    }
    shell.says(
        0,
        "blitbob compare fixtures/passes/double{-slow,}.exe --frames 60",
        &["is quicker"],
    );
    shell.says(
        1,
        &format!("{} --press right@9-20", compare("double", "slow")),
        &["try --step MainLoop"],
    );
}

#[test]
fn a_scene_gives_the_input_and_json_the_result() {
    let shell = Shell::in_steps(
        "title",
        "press = ['fire@AskForFire', 'fire@GameOver']\nassert = [{ peek = { hero.word = 0 } }]",
    );
    shell.run(1, &format!("{} --scene s.toml --json c.json", compare("title", "wrong")));
    let result: Value =
        serde_json::from_slice(&std::fs::read(shell.path("c.json")).unwrap()).unwrap();
    assert_eq!((&result["same"], &result["pictures"]), (&false.into(), &22.into()));
    assert_eq!(result["difference"]["pixel"], serde_json::json!([160, 69]));
    assert!(shell.path(result["difference"]["pictures"]["new"].as_str().unwrap()).exists());
    shell.run(2, &format!("{} --scene s.toml --json s.toml", compare("title", "slow")));
}

#[test]
fn a_build_that_stops_short_is_not_the_same() {
    let shell = Shell::new();
    let both = "blitbob compare fixtures/passes/{halved,title}.exe --frames 34 --step MainLoop";
    shell.says(1, &format!("{both} --press fire@WaitLine"), &["DIFFERENT", "did not come again"]);
    shell.says(
        2,
        &format!("{} --step Mistake", compare("double", "wrong")),
        &["double.exe", "unknown symbol"],
    );
    shell.says(2, "blitbob compare fixtures/passes/double.exe nothing.exe", &["nothing.exe"]);
}

#[test]
fn a_pass_that_draws_in_no_plane_has_the_picture_that_its_interrupt_made() {
    let shell = Shell::new();
    shell.run(0, &format!("{} --step MainLoop", compare("shadow", "slow")));
    shell.says(
        1,
        &format!("{} --step MainLoop", compare("shadow", "wrong")),
        &["in pass 23", "sprite 0"],
    );
}

#[test]
fn input_that_never_comes_is_no_agreement() {
    let shell = Shell::new();
    shell.says(
        2,
        &format!("{} --press fire@AskForFire", compare("double", "slow")),
        &["was not reached"],
    );
    shell.says(
        0,
        &format!("{} --step MainLoop --press fire@99", compare("double", "slow")),
        &["from frame 99 on"],
    );
}
