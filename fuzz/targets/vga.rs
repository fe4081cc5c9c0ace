//! The `.vga` reader. The palette is put in here, so that the input is all header and pixels.
#![no_main]

mod picture;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (size, rest) = bytes.split_at(bytes.len().min(10));
    picture::exercise(&[b"VG", size, &[17; 760], rest].concat());
});
