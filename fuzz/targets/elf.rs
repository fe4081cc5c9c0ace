//! Any bytes as an ELF file.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = blitbob_program::Elf::parse(bytes);
});
