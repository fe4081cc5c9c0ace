//! Runs the handler on a host of its own: some RAM, an instant blitter and one hook.
//!
//! A ball bounces across a small slice, which is printed after every fourth pass.

use blitbob_blitter::{Agnus, Blitter, ChipAddr, Reg, Writer};
use blitbob_helios::{Error, Helios, HookCall, Host, Rect, Routine, SliceSpec, Sprite, SpriteCtrl};

/// Odd values in a *Forth field are the host's to interpret.
const BOUNCE: u16 = 1;

struct Amiga {
    ram: Vec<u8>,
    blitter: Blitter,
}

impl Host for Amiga {
    fn ram(&self) -> &[u8] {
        &self.ram
    }

    fn ram_mut(&mut self) -> &mut [u8] {
        &mut self.ram
    }

    fn write_register(&mut self, reg: Reg, value: u16) {
        self.blitter.write(reg, value, Writer::Cpu);
    }

    fn wait_blitter(&mut self) -> bool {
        self.blitter.finish(&mut self.ram);
        self.blitter.signals().zero
    }

    fn call(&mut self, call: HookCall) -> Result<(), Error> {
        if call.routine != Routine::Closure(BOUNCE) {
            return Err(Error::Host(format!("no routine for {}", call.field).into()));
        }
        let ball = Sprite::at(call.this);
        for (edges, speed) in [(0b0011, SpriteCtrl::UserData1), (0b1100, SpriteCtrl::UserData2)] {
            if ball.get(self, SpriteCtrl::VisiHit) & edges != 0 {
                ball.set(self, speed, -ball.get(self, speed));
            }
        }
        Ok(())
    }
}

fn main() -> Result<(), Error> {
    let host = &mut Amiga { ram: vec![0; 0x20_0000], blitter: Blitter::new(Agnus::Ecs) };
    let helios = Helios::new(host, ChipAddr(0x1000)..ChipAddr(0x20_0000))?;
    let background = helios.make_bitmap(host, 32, 8, 1)?;
    let slice = helios.make_slice(host, &SliceSpec::new(background))?;
    helios.install_slice(host, slice)?;

    let sheet = helios.make_bitmap(host, 4, 3, 1)?;
    sheet.load_plane(host, 0, &[0x60, 0, 0xF0, 0, 0x60, 0])?;
    let set = helios.make_sprite_set(host, sheet, Rect::new(0, 0, 4, 3), 1)?;
    helios.init_sprite_set(host, slice, set)?;
    let ball = set.sprite(host, 0)?;
    ball.set_velocity(host, 3, 1);
    ball.set(host, SpriteCtrl::VisiZone, 1);
    ball.set(host, SpriteCtrl::VisiForth, BOUNCE);
    helios.install_sprite(host, ball)?;

    for _ in 0..4 {
        for _ in 0..4 {
            helios.pass(host)?;
        }
        let pixels = slice.finished(host)?.pixels(host, slice.finished_view(host)?)?;
        for row in pixels.chunks(32) {
            println!(
                "{}",
                row.iter().map(|&on| if on == 0 { '.' } else { '#' }).collect::<String>()
            );
        }
        println!();
    }
    // Ten steps out to x = 30, and six back.
    assert_eq!(ball.get(host, SpriteCtrl::XPos), 12);
    Ok(())
}

#[test]
fn the_ball_bounces() -> Result<(), Error> {
    main()
}
