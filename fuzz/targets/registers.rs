//! Any writes to any custom registers at any times: nothing panics, and batched equals stepped.
#![no_main]

use blitbob::blitter::{Agnus, Engine};
use blitbob::chipset::{Chipset, Config, RamSize, Video};
use blitbob::{Reg, Slots};

/// A register, its value, and how time passes afterwards.
type Write = (u8, u16, u8);

libfuzzer_sys::fuzz_target!(|input: (u8, Vec<Write>, &[u8])| {
    let (options, writes, ram) = input;
    let run = |engine| {
        let mut config = Config::default();
        config.agnus = [Agnus::A1000, Agnus::Ocs, Agnus::Ecs][usize::from(options % 3)];
        config.video = if options & 4 == 0 { Video::Pal } else { Video::Ntsc };
        (config.ram, config.engine) = (RamSize::Kib512, engine);
        let mut chips = Chipset::new(config);
        chips.ram_mut()[..ram.len()].copy_from_slice(ram);
        chips.set_scan_out(options >= 240);

        chips.poke(Reg::DMACON, 0x8240);
        for &(reg, value, wait) in writes.iter().take(64) {
            chips.poke(Reg(2 * u16::from(reg)), value);
            match wait {
                0..200 => chips.run_until(chips.now() + Slots(wait.into())),
                200..250 => _ = chips.wait_blitter(Slots(2000)),
                _ => chips.run_until(chips.next_vertical_blank()),
            }
        }
        chips
    };
    let (stepped, batched) = (run(Engine::Stepped), run(Engine::Batched));
    assert_eq!((stepped.now(), stepped.blitter()), (batched.now(), batched.blitter()));
    assert!(stepped.ram() == batched.ram() && stepped.screen() == batched.screen());
    assert_eq!(stepped.peek(Reg::INTREQR), batched.peek(Reg::INTREQR));
});
