//! A game pad, through Linux's joystick device.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::mpsc::{Receiver, channel};

use blitbob::harness::Switch;

use crate::Result;

const USUAL: &str = "/dev/input/js0";
// The kinds of event, and the bit that marks those which tell the first state.
const BUTTON: u8 = 1;
const AXIS: u8 = 2;
const INITIAL: u8 = 0x80;
const HALFWAY: i16 = 0x4000;

/// What an event's button or axis now holds. The left stick is axes 0 and 1, and the cross 6 and 7.
fn switch(kind: u8, number: u8, value: i16) -> Option<Switch> {
    let ends = match (kind, number) {
        (BUTTON, 0) if value != 0 => return Some(Switch::Fire),
        (BUTTON, 1) if value != 0 => return Some(Switch::Fire2),
        (AXIS, 0 | 6) => [Switch::Left, Switch::Right],
        (AXIS, 1 | 7) => [Switch::Up, Switch::Down],
        _ => return None,
    };
    (!(-HALFWAY..=HALFWAY).contains(&value)).then_some(ends[usize::from(value > 0)])
}

/// Gives all that is held after each event. Unless a `device` is named, there need be none.
pub fn open(device: Option<&Path>) -> Result<Receiver<Vec<Switch>>> {
    let (sender, states) = channel();
    let mut file = match (File::open(device.unwrap_or(USUAL.as_ref())), device) {
        (Ok(file), _) => file,
        (Err(error), Some(path)) => return Err(format!("{}: {error}", path.display()).into()),
        (Err(_), None) => return Ok(states),
    };
    std::thread::spawn(move || {
        let (mut event, mut held) = ([0; 8], BTreeMap::new());
        while file.read_exact(&mut event).is_ok() {
            let [.., first, second, kind, number] = event;
            let kind = kind & !INITIAL;
            held.insert((kind, number), switch(kind, number, i16::from_ne_bytes([first, second])));
            if sender.send(held.values().flatten().copied().collect()).is_err() {
                return;
            }
        }
        // One that is unplugged holds nothing.
        let _ = sender.send(Vec::new());
    });
    Ok(states)
}
