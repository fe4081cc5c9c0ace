//! Forth, with a slice and a sprite to work on. It can poke anything, so this reaches the handler.
#![no_main]

use std::sync::LazyLock;

use blitbob::chipset::{Config, RamSize};
use blitbob::{Error, Machine, Picture};

fn machine() -> Result<Machine, Error> {
    let mut config = Config::default();
    config.ram = RamSize::Kib512;
    let mut machine = Machine::new(config);
    let picture = |side: usize| Picture::from_indices(side, side, vec![3; side * side], Vec::new());
    let slice = machine.add_slice(&picture(48)?, |_| {})?;
    let sprite = machine.add_sprite(slice, &picture(5)?, [7, 9])?;
    machine.set_name(slice, "slice")?;
    machine.set_name(sprite, "ball")?;
    machine.forth()?;
    Ok(machine)
}

fn run(mut machine: Machine, text: &str) -> Result<(), Error> {
    machine.forth()?.start(&mut machine, "input", text)?;
    machine.run_frame()?;
    machine.run_frame().map(drop)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    static READY: LazyLock<Machine> = LazyLock::new(|| machine().expect("a fixed set-up"));
    let _ = run(READY.clone(), text).map_err(|error| error.to_string());
});
