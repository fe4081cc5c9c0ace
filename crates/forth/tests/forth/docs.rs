//! The manual against the interpreter.

use std::collections::BTreeSet;

use blitbob_forth::Forth;

use crate::rig::Rig;

fn page(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../docs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn the_word_list_is_exactly_the_dictionary() {
    let page = page("forth-words.md");
    let first_cells = page.lines().filter_map(|line| line.strip_prefix("| `")?.split("` |").next());
    let listed: BTreeSet<_> = first_cells.flat_map(|cell| cell.split("` `")).collect();
    let mut rig = Rig::bare(0);
    let words = rig.forth.words(&mut rig).unwrap();
    let known: BTreeSet<_> = words.iter().map(String::as_str).collect();
    assert_eq!(listed.symmetric_difference(&known).collect::<Vec<_>>(), [&""; 0]);
    assert_eq!(known.len(), words.len(), "a word is defined twice");
}

#[test]
fn the_tutorials_programs_do_what_it_says() {
    let page = page("forth.md");
    let blocks = page
        .split("```forth")
        .skip(1)
        .filter_map(|rest| rest.split_once('\n')?.1.split("```").next());
    let mut rig = Rig::new();
    rig.eval(
        "15 VARIABLEL DX  DX ball SpriteCtrl_XAdd INDEXD!L  1 ball SpriteCtrl_VisiZone INDEX!L
         ball INSTALLSPRITE bat INSTALLSPRITE",
    );
    rig.start(&blocks.collect::<String>());
    rig.eval("FIND COUNTED ball SpriteCtrl_VisiForth INDEX!L");
    rig.forth.set_joystick(&mut rig, Forth::RIGHT).unwrap();
    rig.frames(12);
    let state = "BOUNCES @ . ball SpriteCtrl_Running INDEX@L . bat SpriteCtrl_XPos INDEX@L .";
    assert_eq!(rig.eval(state), "3 0 24");
}
