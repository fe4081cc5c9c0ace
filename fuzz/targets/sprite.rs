//! `[SPRITE]` files, in which every bitmap is the same small one.
#![no_main]

use std::path::Path;

use blitbob::art::Animation;
use blitbob::harness::Inputs;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = [b"[SPRITE]\n", bytes].concat();
    let read = move |path: &Path| {
        let bitmap = b"P6 3 2 255 abcdefghi\0\0\0jklmno".to_vec();
        Ok(if path == "input" { text.clone() } else { bitmap })
    };
    if let Ok(mut animation) = Animation::load_from("input", &Inputs::new(read)) {
        let _ = (animation.to_string(), animation.frames());
        for _ in 0..8 {
            animation.advance();
        }
    }
});
