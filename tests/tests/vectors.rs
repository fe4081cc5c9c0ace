//! The blitter against the recorded vectors.

use blitbob::blitter::{Engine, Slots};
use blitbob::vectors::{Outcome, Vector};
use blitbob_tests::{files, read};

fn vectors() -> Vec<Vector> {
    let parse = |path| Vector::parse_all(&read(path)).unwrap();
    files("fixtures/vectors", "jsonl").into_iter().flat_map(parse).collect()
}

fn assert_all_pass(vectors: &[Vector], engine: Engine) {
    let judge = |vector: &Vector| vector.compare(vector.expected().unwrap(), &vector.run(engine));
    let failures: Vec<_> = vectors.iter().filter_map(judge).map(|why| why.to_string()).collect();
    assert!(
        failures.is_empty(),
        "{} differ\n{}",
        failures.len(),
        failures[..failures.len().min(5)].concat()
    );
}

#[test]
fn stepped_matches_the_vectors() {
    let vectors = vectors();
    assert_eq!(vectors.len(), 3246);
    assert_all_pass(&vectors, Engine::Stepped);
}

#[test]
fn batched_matches_the_vectors() {
    assert_all_pass(&vectors(), Engine::Batched);
}

#[test]
fn instant_matches_where_nothing_is_written_during_a_blit() {
    let mut vectors = vectors();
    let timed = ["midblit", "rewired", "back_to_back", "reported"];
    vectors.retain(|vector| !timed.contains(&vector.group()));
    vectors.retain(|vector| vector.group() != "aga" || vector.name() < "aga/0248");
    assert_all_pass(&vectors, Engine::Instant);
}

#[test]
fn a_transfer_one_slot_late_is_found_and_shown() {
    let vector = &Vector::parse_all(&read("fixtures/vectors/reported.jsonl")).unwrap()[0];
    let expected = vector.expected().unwrap();
    let mut late = expected.clone();
    late.bus.as_mut().unwrap()[2].0 += Slots(1);
    let mismatch = vector.compare(expected, &late).unwrap();
    assert_eq!(mismatch.first_slot(), Some(Slots(7)));
    let text = mismatch.to_string();
    assert!(text.contains("D $002000 $0000, BBUSY 0    BBUSY 0"), "{text}");
    assert!(text.contains("ASH 4, channels A--D, minterm $F0"), "{text}");
}

#[test]
fn a_malformed_vector_is_refused_with_its_line() {
    let good = r#"{"name":"a","chipset":"ocs","seed":0,"writes":[],"slots":9,"blocked":"."}"#;
    for (from, to, cause) in [
        ("\"ocs\"", "\"aaa\"", "unknown variant `aaa`"),
        ("[]", r#"[[0,"BLTSIZ",1]]"#, "no register is called `BLTSIZ`"),
        ("[]", r#"[[3,"BLTSIZE",1],[3,"BLTCON0",1]]"#, "two writes in slot 3"),
        (":9", ":99999999999", "the limit is"),
        ("\".\"", "\"\"", "`blocked`"),
        ("}", "", "EOF"),
    ] {
        let text = format!("\u{FEFF}{good}\r\n\r\n{}\r\n", good.replace(from, to));
        let error = Vector::parse_all(&text).unwrap_err();
        assert!(error.line == 3 && error.cause.contains(cause), "{error}");
    }
}

#[test]
fn two_different_results_for_one_vector_are_refused() {
    let results =
        |crc| [1, crc].map(|crc| format!("{{\"name\":\"a\",\"zero\":0,\"crc\":{crc}}}\n"));
    assert_eq!(Outcome::parse_all(&results(1).concat()).unwrap().len(), 2);
    assert_eq!(Outcome::parse_all(&results(2).concat()).unwrap_err().line, 2);
}
