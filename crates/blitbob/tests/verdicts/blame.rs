//! A pixel is blamed on what the beam showed, and a program that is right on nothing.

use crate::Shell;

/// What is said of `shown/ok` once this is poked into it.
fn failure(poke: &str) -> String {
    let shell = Shell::new();
    shell.scene("shown/ok", "golden.frames = [6]");
    shell.run(0, "blitbob test s.toml --bless");
    shell.scene(
        "shown/ok",
        &format!("golden.frames = [6]\nevents = [{{ frame = 2, poke = {poke} }}]"),
    );
    shell.run(1, "blitbob test s.toml")
}

#[test]
fn a_blit_that_came_after_the_beam_is_not_blamed() {
    let text = failure("{ box.word = 0xFF80 }");
    assert!(text.contains("(88, 20)") && text.contains("DrawBox"), "{text}");
    assert!(!text.contains("Clear"), "{text}");
}

#[test]
fn a_sprite_is_blamed_for_its_pixel() {
    let text = failure("{ ship.word = 0x907E }");
    assert!(text.contains("sprite 0") && !text.contains("Clear"), "{text}");
    // Here the first wrong pixel is one that the sprite has left.
    let text = failure("{ ship.word = 0x9082 }");
    assert!(text.contains("no sprite shows there") && !text.contains("Clear"), "{text}");
}

#[test]
fn the_copper_is_blamed_for_its_colour() {
    for poke in ["{ barTop.byte = 0xC6 }", "{ 'barColour + 2'.word = 0x0FF }"] {
        let text = failure(poke);
        assert!(text.contains("COLOR00") && text.contains("barColour"), "{text}");
        assert!(!text.contains("Clear"), "{text}");
    }
}

#[test]
fn what_only_looks_like_a_mistake_is_not_reported() {
    let shell = Shell::new();
    for program in ["latedma", "reshaped", "repainted", "dithered"] {
        shell.build(&format!("innocent/{program}"));
        let text = shell.is_quiet("blitbob exec g.exe --frames 100 --hints");
        assert!(text.contains("320 x 256, 1 plane"), "{text}");
    }
}

#[test]
fn a_bitmap_is_as_tall_as_it_is_shown() {
    let text = Shell::new().run(0, "blitbob exec fixtures/verdicts/bars/beyond.exe --frames 20");
    assert!(text.contains("320 x 256, 1 plane"), "{text}");
}

#[test]
fn a_copper_list_with_no_end_is_blamed_and_no_blit() {
    let script = "blitbob exec fixtures/verdicts/bars/noend.exe --frames 40 --hints";
    let text = Shell::new().says(0, script, &["[copper]", "has no end"]);
    assert!(!text.contains("blit started"), "{text}");
}
