//! Any bytes as the hunks of an executable, which is then run for a frame.
#![no_main]

use blitbob::Scene;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = [&[0, 0, 3, 0xF3], bytes.get(4..).unwrap_or_default()].concat();
    let read = move |path: &std::path::Path| match path.extension() {
        Some(_) => Err(std::io::ErrorKind::NotFound.into()),
        None => Ok(file.clone()),
    };
    let scene = Scene::parse("absent/a.toml", "program.file = 'program'").unwrap().with_files(read);
    let _ = scene.start().and_then(|mut play| play.run_frame());
});
