//! Forth driving the handler: the manual's examples, hooks, waiting, input and the ready words.

use blitbob_forth::Forth;
use blitbob_helios::Helios;
use blitbob_snapshot::Stored;

use crate::rig::Rig;

/// Words that set a sprite's field and velocity, and let it collide.
const HELPERS: &str = "
    : F! STRUCTURE1 !L ;  : F. STRUCTURE1 @L . ;
    : SPEED ( dx dy -- ) SpriteCtrl_UserData2 F! SpriteCtrl_UserData1 F!
      SpriteCtrl_UserData1 STRUCTURE1 SpriteCtrl_XAdd STRUCTURE1 D!L
      SpriteCtrl_UserData2 STRUCTURE1 SpriteCtrl_YAdd STRUCTURE1 D!L ;
    : ARM ( -- ) GETCOLLHANDLER SpriteCtrl_CollHandler STRUCTURE1 D!L 1 SpriteCtrl_CollFlag F!
      2. SpriteCtrl_HitMask STRUCTURE1 D!L 2. SpriteCtrl_MeMask STRUCTURE1 D!L ;";

fn playing(program: &str) -> Rig {
    let mut rig = Rig::new();
    rig.eval(HELPERS);
    rig.start(program);
    rig
}

fn rows<const N: usize>(rig: &mut Rig) -> [String; N] {
    [(); N].map(|()| {
        rig.frames(1);
        rig.row()
    })
}

#[test]
fn the_set_up_from_the_manual() {
    let mut rig = playing(
        "ball CLONESPRITE DCONSTANT MyNewSprite
         35 CONSTANT MySpriteStartXPos  0 CONSTANT MySpriteStartYPos
         MyNewSprite SETSTRUCTURE1
         SpriteCtrl_Flags STRUCTURE1 1!L
         MySpriteStartXPos SpriteCtrl_XPos STRUCTURE1 !L
         MySpriteStartYPos SpriteCtrl_YPos STRUCTURE1 !L
         SpriteCtrl_WrapCorrect STRUCTURE1 1!L
         MyNewSprite INSTALLSPRITE",
    );
    assert_eq!(rows(&mut rig), ["...11", "...11"]);
    rig.eval("7 SPRITEFLAGS !L  6 SpriteCtrl_XPos F!");
    assert_eq!(rows(&mut rig), ["...11.11", "...11.11"]);
    rig.eval("SPRITEFLAGS 0!L  MyNewSprite REMOVESPRITE");
    assert_eq!(rows(&mut rig), ["...11", "...11"]);
}

#[test]
fn sets_are_made_and_freed_from_forth() {
    let mut rig = playing("");
    let before = rig.helios.free_bytes(&rig).unwrap();
    assert_eq!(
        rig.eval("sheet 0 0 2 2 3 MAKESPRITESET D. sheet 0 0 0 2 1 MAKESPRITESET D."),
        "0 0"
    );
    rig.eval(
        "sheet 1 0 3 1 1 MAKESPRITESET DCONSTANT S  slice S INITSPRITESET
         S 8. INDEXD@L DCONSTANT A  slice A INITSPRITE  A INSTALLSPRITE  A 0 3 FLASHSPRITE",
    );
    assert_eq!(rows(&mut rig), ["122", "", "122"]);
    rig.eval(
        "CLEARSPRITES S FREESPRITESET GETCOLLHANDLER FREECOLLHANDLER slice MAKESLICEMASK CLOSEBMAP",
    );
    assert_eq!(rows(&mut rig), ["", ""]);
    assert_eq!(rig.helios.free_bytes(&rig).unwrap(), before);
}

#[test]
fn a_collision_table_gets_this_other_and_mask() {
    let mut rig = playing(
        ": HIT D. bat D= . ball D= . ball REMOVESPRITE ;  : GONE ball D= . ;
         CREATEL TABLE -2 , 0 , FIND HIT ,
         bat SETSTRUCTURE1 ARM 4 SpriteCtrl_XPos F! bat INSTALLSPRITE
         ball SETSTRUCTURE1 ARM 1 0 SPEED TABLE SpriteCtrl_CollTable STRUCTURE1 D!L
         : SET-UP ' GONE CFA SpriteCtrl_RemForth F! ; SET-UP ball INSTALLSPRITE",
    );
    assert_eq!(rows(&mut rig), [".11.22", "..1122", "...112", "....22"]);
    assert_eq!(rig.output(), "2 1 1 1");
}

#[test]
fn the_main_program_waits_at_top_level_and_inside_loops() {
    let mut rig =
        playing("7 1 . WAITFRAME : T 2 0 DO I . 2 DELAY LOOP ; T 0 DELAY . FRAMECOUNT@ .");
    let seen = [(); 7].map(|()| {
        let printed = rig.output();
        rig.eval("HEX 1 2 3");
        rig.frames(1);
        printed
    });
    assert_eq!(seen, ["1", "0", "", "1", "", "7 5", ""]);
    assert!(!rig.forth.is_waiting(&mut rig).unwrap());
}

#[test]
fn delay_counts_video_frames() {
    let mut rig =
        playing("5 FRAMERATE !L 10 FRAMECOUNT! 9 VBCOUNT! 20 DELAY FRAMECOUNT@ . VBCOUNT@ .");
    rig.frames(9);
    assert_eq!((rig.output().as_str(), rig.helios.get(&rig, Helios::FRAMERATE)), ("14 9", 5));
    rig.start("HeliOS_Off WAITFRAME FRAMECOUNT@ . HeliOS_On WAITFRAME FRAMECOUNT@ .");
    rig.frames(2);
    assert_eq!(rig.output(), "19 1");
}

#[test]
fn ram_and_sources_are_a_whole_snapshot() {
    let mut rig = playing(": T 3 0 DO 1000 RND . WAITFRAME LOOP ;\n42 T .\n0 0 /");
    rig.frames(1);
    rig.output();
    let mut copy = Rig::bare(99);
    copy.ram.clone_from(&rig.ram);
    copy.sources = Stored::restore(rig.sources.store());
    let [first, second] = [rig, copy].map(|mut rig| {
        rig.frames(1);
        (rig.frame().unwrap_err().to_string(), rig.output())
    });
    assert_eq!(first, second);
    assert!(first.0.starts_with("game.fs:3: `/`") && first.1.ends_with(" 42"));
}

#[test]
fn snippets_that_define_nothing_are_not_kept() {
    let mut rig = playing("WAITFRAME");
    let before = rig.sources.clone();
    rig.eval("1 2 + .");
    assert_eq!(rig.sources, before);
    assert_eq!(rig.forth.evaluate(&mut rig, "event", "1 2 + DROP").unwrap(), 4);
}

#[test]
fn joystick_and_keys() {
    let mut rig = Rig::new();
    let read = "JOY1LEFTRIGHT . JOY1UPDOWN . JOY1FIRE . JOY1STATE . RAWKEY @ . ?TERMINAL .";
    rig.forth.set_joystick(&mut rig, Forth::LEFT | Forth::DOWN | Forth::FIRE).unwrap();
    rig.forth.set_raw_key(&mut rig, 64).unwrap();
    rig.forth.type_character(&mut rig, 27).unwrap();
    assert_eq!(rig.eval(read), "-1 1 1 134 64 27");
    rig.forth.set_joystick(&mut rig, Forth::RIGHT | Forth::UP).unwrap();
    assert_eq!(rig.eval(read), "1 -1 0 9 64 0");
}

#[test]
fn forth_scrolls_a_slice() {
    let mut rig = Rig::new();
    let mut spec = blitbob_helios::SliceSpec::new(rig.slice.finished(&rig).unwrap());
    spec.view = Some([8, 8]);
    let small = rig.helios.make_slice(&mut rig, &spec).unwrap();
    rig.forth.define(&mut rig, "small", small.address()).unwrap();
    rig.eval("5 3 small SETFIELD1POS 2 -1 small SETFIELD1SCROLL");
    assert_eq!(small.view(&rig).unwrap(), blitbob_helios::Rect::new(7, 2, 8, 8));
}

#[test]
fn bounce_turns_round_at_all_four_edges() {
    let mut rig = playing(
        "ball SETSTRUCTURE1 12 -8 SPEED 1 SpriteCtrl_VisiZone F! FIND BOUNCE SpriteCtrl_VisiForth F!
         ball INSTALLSPRITE
         : T BEGIN WAITFRAME SpriteCtrl_XPos F. SpriteCtrl_YPos F. AGAIN ; T",
    );
    rig.frames(8);
    assert_eq!(rig.output(), "12 -8 24 0 36 8 24 16 12 8 0 0 -12 -8 0 0");
}

#[test]
fn the_ready_collision_words() {
    for (word, expected) in [
        ("VANISH", ["...112", "....22", "....22"]),
        ("HALT", ["...112", "...112", "...112"]),
        ("BLINK", ["...112", "....22", "....22"]),
    ] {
        let mut rig = playing(&format!(
            "bat SETSTRUCTURE1 ARM 4 SpriteCtrl_XPos F! bat INSTALLSPRITE
             ball SETSTRUCTURE1 ARM 3 0 SPEED FIND {word} SpriteCtrl_CollForth F!
             ball INSTALLSPRITE WAITFRAME 1 0 SPEED"
        ));
        assert_eq!(rows(&mut rig), expected, "{word}");
        assert_eq!(rig.eval("SpriteCtrl_Flash F."), if word == "BLINK" { "14" } else { "0" });
    }
}

#[test]
fn the_ready_words_reach_an_animation_through_its_image() {
    let mut rig = playing(
        "SpriteAnim_SIZEOF MAKESTRUCTURE DCONSTANT A  A SETSTRUCTURE1  20 VARIABLEL DX
         set 8. D+ SpriteAnim_Image STRUCTURE1 D!L  2 SpriteAnim_Frames F!  1 SpriteAnim_Skip F!
         DX SpriteAnim_XAdd STRUCTURE1 D!L  1 SpriteAnim_VisiZone F!
         FIND BOUNCE SpriteAnim_VisiForth F!  A INSTALLSPRITEANIM",
    );
    rig.frames(3);
    assert_eq!(rows(&mut rig), ["22"]);
    rig.eval("bat 0. 0. BLINK");
    assert_eq!(
        rig.eval("DX @L . SpriteAnim_Flash F. A 0 0 FLASHSPRITEANIM bat 0. 0. VANISH"),
        "-20 16"
    );
    assert_eq!(rows(&mut rig), [""]);
    let again = "1 SpriteAnim_Flags F! A INSTALLSPRITEANIM SpriteAnim_Running F.";
    assert_eq!(rig.eval(&format!("{again} A REMOVESPRITEANIM SpriteAnim_Running F.")), "1 0");
    assert_eq!(rig.eval(&format!("{again} CLEARSPRITEANIMS SpriteAnim_Running F.")), "1 1");
}
