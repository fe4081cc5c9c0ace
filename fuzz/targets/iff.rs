//! The IFF reader.
#![no_main]

mod picture;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"FORM") {
        picture::exercise(bytes);
    }
});
