//! Snapshots of the blitter and of the machine. The input is a list of changes to a good one, whose
//! checksum is then mended, so that the checks behind the checksum are reached.
#![no_main]

use std::sync::LazyLock;

use blitbob::blitter::{Blitter, FreeSlots};
use blitbob::chipset::{Config, RamSize};
use blitbob::harness::{Buffer, Source};
use blitbob::{ChipAddr, Error, Machine, Picture, Reg, Slots};

const HEADER: usize = 8;
const BEFORE_RAM: usize = 80;
const RAM: usize = 512 << 10;

fn machine() -> Result<Machine, Error> {
    let mut config = Config::default();
    config.ram = RamSize::Kib512;
    let mut machine = Machine::new(config);
    let picture = Picture::from_indices(16, 4, vec![1; 64], Vec::new())?;
    let slice = machine.add_slice(&picture, |_| {})?;
    machine.add_sprite(slice, &picture, [3, 1])?;
    machine.declare(Buffer::new("own", ChipAddr(0x200), [16, 2], 1)?, None)?;
    machine.load(ChipAddr(0x100), &[0x4E, 0x72, 0x20, 0x00, 0x60, 0xFA])?;
    machine.start_program(ChipAddr(0x100));
    machine.forth()?.start(&mut machine, "main", ": A BEGIN WAITFRAME AGAIN ; A")?;
    machine.run_frame()?;
    machine.chips_mut().write(Reg::BLTSIZE, 0x0404);
    Ok(machine)
}

fn try_blitter(mut bytes: [u8; Blitter::SNAPSHOT_LEN], changes: &[(u16, u8)]) {
    for &(at, byte) in changes {
        bytes[usize::from(at) % 128] = byte;
    }
    let (body, checksum) = bytes.split_at_mut(Blitter::SNAPSHOT_LEN - 4);
    checksum.copy_from_slice(&crc32fast::hash(body).to_be_bytes());
    if let Ok(mut blitter) = Blitter::from_snapshot(&bytes) {
        for _ in 0..8 {
            let _ = (blitter.free_slots_needed(), blitter.registers().to_string());
            blitter.run(&mut [0; 4096], FreeSlots::new(&[!5; 8], Slots(500)));
        }
    }
}

fn try_machine(good: &[u8], mut plain: Vec<u8>, changes: &[(u16, u8)]) -> Result<(), Error> {
    // Chip RAM comes nearly first; the other targets cover it.
    let state = plain.len() - RAM;
    for &(at, byte) in changes {
        let at = usize::from(at) % state;
        plain[if at < BEFORE_RAM { at } else { at + RAM }] = byte;
    }
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(&plain, 0);
    let mut machine = Machine::from_snapshot(&[&good[..HEADER], &packed].concat())?;
    machine.run_frame()?;
    machine.picture(&Source::Named("own".into())).map(drop)
}

libfuzzer_sys::fuzz_target!(|input: (bool, Vec<(u16, u8)>)| {
    static GOOD: LazyLock<(Machine, Vec<u8>, Vec<u8>)> = LazyLock::new(|| {
        let machine = machine().expect("a fixed set-up");
        let bytes = machine.snapshot().expect("it can be saved");
        let plain = miniz_oxide::inflate::decompress_to_vec_zlib(&bytes[HEADER..]);
        (machine, bytes, plain.expect("it is zlib"))
    });
    let ((machine, bytes, plain), (whole, changes)) = (&*GOOD, input);
    if whole {
        let _ = try_machine(bytes, plain.clone(), &changes).map_err(|error| error.to_string());
    } else {
        try_blitter(machine.chips().blitter().snapshot(), &changes);
    }
});
