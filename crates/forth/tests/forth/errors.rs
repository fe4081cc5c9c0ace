//! Every fault names its file, line and word, in bounded time.

use blitbob_forth::{Error, Fault};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::rig::Rig;

/// The error from starting a program and running a frame.
#[track_caller]
fn failure(text: &str) -> String {
    let mut rig = Rig::new();
    let started = rig.forth.start(&mut rig, "game.fs", text).map_err(Into::into);
    let message = started.and_then(|_| rig.frame()).expect_err(text).to_string();
    assert_eq!(rig.eval(": FINE 1 . ; FINE"), "1", "the system is still usable");
    message
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (text, start) in cases {
        let message = failure(text);
        assert!(message.starts_with(&format!("game.fs:{start}")), "{text}\ngave {message}");
    }
}

#[test]
fn unknown_words() {
    check(&[
        ("\n\nball INSTALSPRITE", "3: `INSTALSPRITE`: unknown word; did you mean `INSTALLSPRITE`?"),
        (": T\n 2dup ;", "2: `2dup` in T: unknown word; did you mean `DDUP`?"),
        ("spritectrl_xpos", "1: `spritectrl_xpos`: unknown word; did you mean `SpriteCtrl_XPos`?"),
        ("' NOSUCHTHING", "1: `NOSUCHTHING`: unknown word"),
        ("showtiming", "1: `showtiming`: this display or operating-system word"),
        ("SliceControl_DWidth", "1: `SliceControl_DWidth`: this display"),
        ("70000", "1: `70000`: the number does not fit 16 bits"),
        ("9999999999.", "1: `9999999999.`: the number does not fit 32 bits"),
    ]);
    let mut rig = Rig::new();
    let error = rig.forth.find(&mut rig, "BONCE").unwrap_err();
    assert!(matches!(*error.fault, Fault::Unknown { nearest: Some(word) } if word == "BOUNCE"));
}

#[test]
fn malformed_text() {
    check(&[
        (": T\nIF\n;", "3: `;` in T: IF on line 2 is still open"),
        (": T THEN ;", "1: `THEN` in T: there is no IF before it"),
        (": T DO IF LOOP ;", "1: `LOOP` in T: it needs DO, but IF on line 1 is still open"),
        ("1 IF", "1: `IF`: this word works only inside a definition"),
        ("\n: T 1\n2\n", "2: `:` in T: the definition has no `;`"),
        (": T 1\n: U ;", "2: `:` in T: the definition before it has no `;`"),
        ("( open)\n1", "1: `(`: the comment has no `)`"),
        (".\" open\n\"", "1: `.\"`: a `\"` is missing"),
        ("1 CONSTANT", "1: `CONSTANT`: a name or a value must follow"),
        ("FORGET DUP", "1: `DUP`: only the program's own"),
    ]);
}

#[test]
fn faults_at_run_time() {
    check(&[
        (": HALVE\n 0\n / ;\n4 HALVE", "3: `/` in HALVE: division by zero"),
        ("VARIABLE V", "1: `VARIABLE`: the data stack is empty"),
        (": T BEGIN 1 AGAIN ; T", "1: `LITERAL` in T: the data stack is full"),
        (": T MYSELF ; T", "1: `T` in T: the return stack is full"),
        (": T 5 >R ; T", "1: `;` in T: the return stack is unbalanced"),
        (": T R> R> ; T", "1: `R>` in T: the return stack is empty"),
        ("1 9000000. !L", "1: `!L`: address $895440 is odd or outside chip RAM"),
        ("3. @L", "1: `@L`: address $000003 is odd"),
        ("0. -1. 0 FILLL", "1: `FILLL`: address"),
        ("1234 EXECUTE", "1: `EXECUTE`: 1234 is not the CFA of a word"),
        ("\n30000 ALLOT 30000 ALLOT", "2: `ALLOT`: the dictionary is full"),
        (
            "HeliOS_Off : T BEGIN AGAIN ; T",
            "1: `ELSE, AGAIN or REPEAT` in T: still running after 10000000",
        ),
        (": T 1 ERROR\" no gun\" ; T", "1: `(ERROR\")` in T: no gun"),
        ("FIND (ERROR\") VARIABLE V V SETERROR\" 1 ERROR\" x\"", "1: `ERROR\"`: the return stack"),
        ("ball FREESPRITE\nball FREESPRITE", "2: `FREESPRITE`: $"),
        (": T\n9000000. BOUNCE ; T", "2: `BOUNCE` in T: address"),
    ]);
}

#[test]
fn faults_in_hooks() {
    let install = "LATESTCFA ball SpriteCtrl_BeforeForth INDEX!L ball INSTALLSPRITE";
    for (hook, start) in [
        (": H\nBEGIN 0 UNTIL ;", "2: `LITERAL` in H: still running after 1000000 steps"),
        (": H DDROP\nDROP ;", "2: `DROP` in H: the data stack is empty"),
        (": H DDROP WAITFRAME ;", "1: `WAITFRAME` in H: only the main program can wait"),
        ("\n: H ;", "2: `H` in BeforeForth of $"),
    ] {
        check(&[(&format!("1 2 3 {hook} {install}"), start)]);
    }
    let message = failure("1234 ball SpriteCtrl_BeforeForth INDEX!L ball INSTALLSPRITE");
    assert!(message.ends_with("BeforeForth = 1234 is not the CFA of a Forth word"), "{message}");
}

#[test]
fn nested_hooks_share_one_budget_and_report_the_innermost_place() {
    let hook = |body: &str| {
        format!(
            ": H {body} ;\nFIND H ball SpriteCtrl_RemForth INDEX!L\n\
             HeliOS_Off : T BEGIN ball INSTALLSPRITE ball REMOVESPRITE AGAIN ; T"
        )
    };
    check(&[
        (&hook("DDROP 30000 0 DO LOOP"), "1: `LOOP` in H: still running"),
        (&hook("0 /"), "1: `/` in H: division by zero"),
        (&hook("DDUP INSTALLSPRITE REMOVESPRITE"), "1: `REMOVESPRITE` in H: $"),
    ]);
}

#[test]
fn a_hooks_error_can_be_matched_through_the_handler() {
    let mut rig = Rig::new();
    rig.start(": H 0 / ; FIND H ball SpriteCtrl_AfterForth INDEX!L ball INSTALLSPRITE");
    let Err(blitbob_helios::Error::Host(error)) = rig.frame() else { panic!("no host error") };
    let error = error.downcast::<Error>().unwrap();
    assert!(matches!(*error.fault, Fault::DivisionByZero));
    assert_eq!((error.word.as_str(), error.place.unwrap().line), ("/", 1));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(79),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_words_on_any_values_end_in_a_result_or_an_error(
        lines in proptest::collection::vec(
            (any::<[Index; 6]>(), any::<[Index; 3]>(), any::<bool>()),
            1..30,
        ),
    ) {
        let values = ["0", "1", "-1", "300", "HERE", "LATESTCFA", "0.", "-1.", "BASE", "ball", "set", "slice"];
        let mut rig = Rig::new();
        let words = rig.forth.words(&mut rig)?;
        for (arguments, picks, compiled) in lines {
            let arguments = arguments.map(|index| *index.get(&values)).join(" ");
            let body = picks.map(|index| index.get(&words).as_str()).join(" ");
            let text = if compiled { format!(": T {body} ; {arguments} T") } else { format!("{arguments} {body}") };
            if let Err(error) = rig.forth.start(&mut rig, "game.fs", &text) {
                prop_assert!(error.place.is_some() || matches!(*error.fault, Fault::Unusable(_)), "{}", error);
            }
            rig.frame().ok();
        }
    }
}
