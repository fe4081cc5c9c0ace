//! The sprite handler on the whole machine: its interrupt, its two passes, and its export.

mod costs;
mod demos;
mod equal;
mod export;
mod interrupt;

use blitbob::harness::HandlerKind;
use blitbob::helios::{Slice, Sprite};
use blitbob::{Machine, Picture};

const KINDS: [HandlerKind; 2] = [HandlerKind::Native, HandlerKind::M68000];

fn plain(width: usize, height: usize, index: u8, colours: usize) -> Picture {
    Picture::from_indices(width, height, vec![index; width * height], vec![[0; 3]; colours])
        .unwrap()
}

/// A pixel of colour 1 that starts at (0, 0) and moves right by one in each pass.
fn walker(kind: HandlerKind) -> (Machine, Slice, Sprite) {
    let mut machine = Machine::default();
    let slice = machine.add_slice(&plain(64, 8, 0, 2), |_| {}).unwrap();
    let sprite = machine.add_sprite(slice, &plain(1, 1, 1, 2), [0, 0]).unwrap();
    sprite.set_velocity(&mut machine, 1, 0);
    machine.set_handler(kind).unwrap();
    (machine, slice, sprite)
}

fn run(machine: &mut Machine, frames: u32) {
    for _ in 0..frames {
        machine.run_frame().unwrap();
    }
}
