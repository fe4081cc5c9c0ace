//! Each word against a value worked out by hand.

use crate::rig::Rig;

/// Checks lines of the form `code ==> the stack that it leaves`, the top on the right.
#[track_caller]
fn check(lines: &str) {
    let mut rig = Rig::new();
    rig.eval(": SHOW BEGIN DEPTH WHILE DEPTH ROLL . REPEAT ;");
    for line in lines.lines().filter(|line| !line.trim().is_empty()) {
        let (code, stack) = line.split_once("==>").unwrap();
        assert_eq!(rig.eval(&format!("{code}\nDECIMAL SHOW")), stack.trim(), "{code}");
    }
}

#[test]
fn numbers_and_comments() {
    check(
        r"
        40000 -5 ==> -25536 -5
        1. -2. 65536. 1,000 12-34 .5 ==> 1 0 -2 -1 0 1 1000 0 1234 0 5 0
        1.25 DPL @L 7 DPL @L ==> 125 0 2 7 -1
        HEX FF 10 BIN 101 OCTAL 17 ==> 255 16 5 15
        10 BASE @L STATE @L ==> 10 10 0
        : T #H 1F #B 11. #D 12 ; T ==> 31 3 0 12
        : T [ HEX ] 10 [ DECIMAL 2 3 + ] LITERAL [ 7. ] DLITERAL ; T ==> 16 5 7 0
        1 ( a(b) c) 2 ) 3 \ 4 ==> 1 3
        : (X) 9 ; (x) 1 dUp ==> 9 1 1
        ASCII A : T ASCII b ; T ==> 65 98
        SpriteCtrl_XPos SpriteAnim_SIZEOF ==> 204 0 178 0
        : T WORDINCLUDE SpriteAnim_XPos LONGINCLUDE SpriteCtrl_SIZEOF ; T ==> 62 320 0
        ",
    );
}

#[test]
fn stack_words() {
    check(
        "
        1 2 OVER SWAP DROP DUP ==> 1 1 1
        1 2 3 ROT 4 5 6 -ROT ==> 2 3 1 6 4 5
        1 2 NIP 3 TUCK 0 ?DUP 4 ?DUP ==> 3 2 3 0 4 4
        1 2 3 3DUP 3DROP 3PICK TRIP ==> 1 2 3 1 1 1
        1 2 3 4 DSWAP DOVER DDUP DDROP ==> 3 4 1 2 3 4
        1. 2. 3. DROT ==> 2 0 3 0 1 0
        1. 2. 3. D-ROT DNIP DTUCK ==> 2 0 3 0 2 0
        1. 2. DDDUP DDDROP 3. 4. DDSWAP ==> 3 0 4 0 1 0 2 0
        1 2 3 4 5 6 7 2 DDROPS 1 DROPS ==> 1 2
        7 8 9 1 PICK 4 PICK 4 ROLL ==> 7 9 9 7 8
        1 2 3 4 2 DPICK ==> 1 2 3 4 1 2
        5. DFLAG 0. DFLAG0= 3 FLAG0= ==> 5 0 1 0 0 1 3 0
        : T 1 >R 2 DUP>R 3 4 D>R DI DR> R> R> ; T ==> 2 3 4 3 4 2 1
        ",
    );
}

#[test]
fn arithmetic() {
    check(
        "
        32767 1 + 3 5 - 300 300 * ==> -32768 -2 24464
        -7 2 / -7 2 MOD 7 -2 /MOD -32768 -1 / ==> -3 -1 1 -3 -32768
        -1 2 MAX -1 2 MIN 3 NEGATE -4 ABS ==> 2 -1 -3 4
        5 1+ 5 1- 5 2+ 5 2- 5 2* 5 4* -5 2/ -5 4/ ==> 6 4 7 3 10 20 -3 -2
        65535. 1. D+ 1. 2. D- -3 S->D ==> 0 1 -1 -1 -3 -1
        -1. 2. DMAX -1. 2. DMIN 1. DNEGATE -4. DABS ==> 2 0 -1 -1 -1 -1 4 0
        8. D1+ D2+ D2* D4* D1- D2- D2/ D4/ ==> 10 0
        20000 3 4 */ 20000 3 7 */MOD ==> 15000 3 8571
        -2 3 M* 65535 2 U* 1. -2 M+ 1. -2 M- ==> -6 -1 -2 1 -1 -1 3 0
        -100000. 7 M/ 100000. 40000 U/ -7. 2 M/MOD 100000. 40000 U/MOD ==> -14285 2 -1 -3 20000 2
        6 3 AND 6 3 OR 6 3 XOR 6. 3. DAND 6. 3. DOR 6. 3. DXOR ==> 2 7 5 2 0 7 0 5 0
        1 4 LSL -1 12 LSR -16 2 ASR 1 99 LSL 16384 1 ASL 1 1 ASL ==> 16 15 -4 0 -32768 1 2 0
        1. 16 DLSL -1. 28 DLSR -16. 2 DASR ==> 0 1 15 0 -4 -1
        5 2 BTST 5 1 BTST 5 1 BSET 5 0 BCLR ==> 5 1 5 0 7 4
        0. 17 DBSET 17 DBTST -1. 16 DBCLR ==> 0 2 1 -1 -2
        ",
    );
}

#[test]
fn comparisons_give_1_for_true() {
    let mut rig = Rig::new();
    // The results for -1 against 1, 1 against 1, and 1 against -1.
    let binary = [
        ("=", "0 1 0"),
        ("<>", "1 0 1"),
        ("<", "1 0 0"),
        (">", "0 0 1"),
        ("<=", "1 1 0"),
        (">=", "0 1 1"),
        ("U<", "0 0 1"),
        ("U>", "1 0 0"),
        ("U<=", "0 1 1"),
        ("U>=", "1 1 0"),
    ];
    for (d, dot) in [("", ""), ("D", ".")] {
        for (word, flags) in binary {
            let code =
                [(-1, 1), (1, 1), (1, -1)].map(|(a, b)| format!("{a}{dot} {b}{dot} {d}{word} ."));
            assert_eq!(rig.eval(&code.join(" ")), flags, "{d}{word}");
        }
        for (word, flags) in [("0=", "0 1 0"), ("0<", "1 0 0"), ("0>", "0 0 1"), ("0<>", "1 0 1")] {
            let code = [-1, 0, 1].map(|a| format!("{a}{dot} {d}{word} ."));
            assert_eq!(rig.eval(&code.join(" ")), flags, "{d}{word}");
        }
        let code = [-2, -1, 3, 4].map(|a| format!("{a}{dot} -1{dot} 3{dot} {d}WITHIN ."));
        assert_eq!(rig.eval(&code.join(" ")), "0 1 1 0");
    }
}

#[test]
fn memory_words_for_both_kinds_of_address() {
    let lines = "
        5 VARIABLE~ V 70000. DVARIABLE~ W 7 CVARIABLE~ B V @~ W D@~ B C@~ ==> 5 4464 1 7
        258 V !~ V C@~ 9 V C!~ V @~ 1. W D!~ W @~ ==> 1 2306 0
        V 2!~ 5 V +!~ 1 V -!~ V INC~ V INC~ V DEC~ V @~ ==> 7
        V 0!~ V @~ V 1!~ V @~ V -1!~ V @~ ==> 0 1 -1
        W D0!~ 65536. W D+!~ 2. W D-!~ W DINC~ W DINC~ W DDEC~ W D@~ ==> -1 0
        V 1!~ 9 0 5 V LIMIT+!~ V @~ 7 8 V LIMIT~ V @~ -20 -3 5 V LIMIT+!~ V @~ ==> 5 7 -3
        V W MOVE~ W @~ ==> -3
        W 4^ 1 FILL~ W D@~ W 1^ ERASE~ W @~ W V 2^ CMOVE~ V @~ ==> 257 257 1 1
        CREATE~ T 1 C, 2 C, 3 , 4. D, T D@~ ==> 3 258";
    check(&lines.replace(['~', '^'], ""));
    check(&lines.replace('~', "L").replace('^', "."));
    check(
        "
        CREATEL T 8 3 ALLOTFILL T 2. INDEX@L 2. T INDEXC@L ==> 771 3
        5 T 2. INDEX!L 3 T 2. INDEX+!L 1 T 2. INDEX-!L T 1 WORDOFFSET @L ==> 7
        9. T 4. INDEXD!L 1 T 4. INDEXC!L T 4. INDEXD@L T 1 LONGOFFSET @L ==> 9 256 256
        T L>W W>L T D= T L>W ' T = ==> 1 1
        T SETSTRUCTURE16 100. SETSTRUCTURE1 2. STRUCTURE16 @L 5. STRUCTURE1 ==> 7 105 0
        HERE 6 ALLOT -2 ALLOT HERE SWAP - ==> 4
        10. MAKESTRUCTURE DDUP D@L DSWAP FREEMEMORY 0. FREEMEMORY 9000000. MAKESTRUCTURE ==> 0 0 0 0
        ",
    );
}

#[test]
fn defining_words() {
    check(
        "
        3 CONSTANT C 4. DCONSTANT DC C DC ==> 3 4 0
        1. DPOINTER P 2. DPOINTER Q 7. P MAKEPOINTER P Q ==> 7 0 2 0
        : T P DDUP DDROP CLEARPOINTER ; T P Q ==> 0 0 2 0
        : ARRAY CREATE 2* ALLOT DOES> SWAP 2* + ; 3 ARRAY A 9 2 A ! 2 A @ 0 A @ ==> 9 0
        : FAR CREATEL , DOES> @L 1+ ; 4 FAR F F ==> 5
        : T 1 ; : T T 2 ; T ==> 1 2
        : NOW 5 ; IMMEDIATE : T NOW LITERAL ; T ==> 5
        : SIX 6 ; FIND SIX EXECUTE ' SIX CFA LATESTCFA = FIND SIX PFA ' SIX = FIND NONE ==> 6 1 1 0
        : T ' SIX CFA ; T VARIABLE X X @EXECUTE X 0! X @EXECUTE ==> 6
        : FACT DUP 1 > IF DUP 1- MYSELF * THEN ; 7 FACT ==> 5040
        HERE : A1 ; : A2 ; FORGET A1 HERE = FIND A2 ==> 1 0
        ",
    );
    let mut rig = Rig::new();
    assert_eq!(rig.eval(": T ; FORGET **CORE** FIND T . FIND ball 0> ."), "0 1");
    assert_eq!(rig.eval("CAPS @ . 0 CAPS ! FIND dup . 1 CAPS ! FIND dup 0> ."), "1 0 1");
}

#[test]
fn control_structures() {
    check(
        "
        : T IF 1 ELSE 2 THEN ; -5 T 0 T ==> 1 2
        : T BEGIN DUP 1- DUP 0= UNTIL ; 2 T ==> 2 1 0
        : T BEGIN DUP WHILE 1- REPEAT ; 0 T 3 T ==> 0 0
        : T DO I LOOP ; 3 0 T 0 5 T -1 -3 T 0 32767 T ==> 0 1 2 5 -3 -2 32767
        : T 7 0 DO I 3 +LOOP 0 4 DO I -2 +LOOP ; T ==> 0 3 6 4 2 0
        : T 50000 0 DO I 20000 /LOOP ; T ==> 0 20000 -25536
        : T 6 5 DO 4 3 DO 2 1 DO I I' J J' K K' LOOP LOOP LOOP ; T ==> 1 2 3 4 5 6
        : T 9 0 DO I 1 = IF LEAVE THEN I LOOP 7 ; T ==> 0 1 7
        : T 9 0 DO 9 0 DO I DUP IF LEAP THEN LOOP LOOP 7 ; : U T 8 ; U ==> 0 1 8
        : T 0 BEGIN 1+ DUP 3 = IF R> DROP THEN 1 0 DO DUP 3 = IF LEAP THEN LOOP AGAIN ; : U T 9 ; U ==> 3
        ",
    );
}

#[test]
fn strings_and_printing() {
    let mut rig = Rig::new();
    for (code, text) in [
        (r#": T ." two  words" CR 33 EMIT SPACE ; T ." now""#, "two  words\n! now"),
        (r#"" abc" TYPE : T " de" ; T TYPE T . DROP"#, "abcde2"),
        ("$CONSTANT S $a b$ S COUNT TYPE S 4 + C@ .", "a b0"),
        ("$CONSTANTL S $xy$ S C@L . : T LIT$ $z$ LIT$L $odd$ ; T C@L . COUNT TYPE", "2 3 z"),
        ("ASCII / DEL! $CONSTANT S /$5/ S COUNT TYPE", "$5"),
        ("-1 U. -70000. D. 255 HEX .", "65535 -70000 FF"),
        (r#"0 ERROR" no" 0 ABORT" no" 1 . QUIT 2 ."#, "1"),
        (
            r#": H . TYPE ; FIND H VARIABLE V V SETERROR" : T ERROR" e" ; 0 T 5 T RESETERROR" 0 T"#,
            "0 e5 e",
        ),
    ] {
        assert_eq!(rig.eval(code), text);
    }
}

#[test]
fn a_file_with_a_bom_and_crlf_reads_like_a_clean_one() {
    let mut rig = Rig::new();
    assert_eq!(rig.eval("\u{FEFF}\\ note\r\n( one\r\n\ttwo )\r\n: T\r\n 1 . ;\r\n\\\r\nT"), "1");
}

#[test]
fn redefining_warns_except_for_ready_words() {
    let mut rig = Rig::new();
    rig.start(": BOUNCE ;\n: DUP ;");
    assert_eq!(rig.warnings, ["game.fs:2: `DUP` is defined again"]);
}

#[test]
fn rnd_includes_its_limit_and_follows_the_seed() {
    let rolls = |seed| Rig::bare(seed).eval(": T 200 0 DO 3 RND . LOOP ; T");
    assert_eq!(rolls(7), rolls(7));
    assert_ne!(rolls(7), rolls(8));
    let counts = ['0', '1', '2', '3'].map(|face| rolls(7).matches(face).count());
    assert!(counts.iter().sum::<usize>() == 200 && counts.iter().all(|&count| count > 30));
}
