//! A machine with a 32 x 16 slice, a set of two 2 x 2 sprites, and Forth.

use blitbob_blitter::{Agnus, Blitter, ChipAddr, Reg, Writer};
use blitbob_forth::{Forth, ForthHost, Sources};
use blitbob_helios::{Error, Helios, HookCall, Host, Rect, Routine, Slice, SliceSpec};

#[derive(Clone)]
pub struct Rig {
    pub ram: Vec<u8>,
    pub sources: Sources,
    blitter: Blitter,
    pub helios: Helios,
    pub forth: Forth,
    pub slice: Slice,
    pub printed: String,
    pub warnings: Vec<String>,
}

impl Host for Rig {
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
        match call.routine {
            Routine::Forth(cfa) => self.forth.run_hook(self, cfa, call).map(drop),
            _ => Ok(()),
        }
    }
}

impl ForthHost for Rig {
    fn sources(&self) -> &Sources {
        &self.sources
    }

    fn sources_mut(&mut self) -> &mut Sources {
        &mut self.sources
    }

    fn print(&mut self, text: &str) {
        self.printed += text;
    }

    fn warn(&mut self, message: &str) {
        self.warnings.push(message.into());
    }
}

impl Rig {
    /// Only the built-in and ready words.
    pub fn bare(seed: u32) -> Self {
        let mut rig = Self {
            ram: vec![0; 0x8_0000],
            sources: Sources::default(),
            blitter: Blitter::new(Agnus::Ecs),
            helios: Helios::at(ChipAddr(0)),
            forth: Forth::at(ChipAddr(0)),
            slice: Slice::at(ChipAddr(0)),
            printed: String::new(),
            warnings: Vec::new(),
        };
        let helios = Helios::new(&mut rig, ChipAddr(0x1000)..ChipAddr(0x8_0000)).unwrap();
        (rig.helios, rig.forth) = (helios, Forth::new(&mut rig, helios, seed).unwrap());
        rig
    }

    /// Also defines `slice`, `sheet`, `set`, and its sprites `ball` and `bat`.
    pub fn new() -> Self {
        let mut rig = Self::bare(1);
        let (helios, forth, host) = (rig.helios, rig.forth, &mut rig);
        let background = helios.make_bitmap(host, 32, 16, 2).unwrap();
        let slice = helios.make_slice(host, &SliceSpec::new(background)).unwrap();
        helios.install_slice(host, slice).unwrap();
        let sheet = helios.make_bitmap(host, 4, 2, 2).unwrap();
        sheet.load_plane(host, 0, &[0xC0, 0, 0xC0, 0]).unwrap();
        sheet.load_plane(host, 1, &[0x30, 0, 0x30, 0]).unwrap();
        let set = helios.make_sprite_set(host, sheet, Rect::new(0, 0, 2, 2), 2).unwrap();
        helios.init_sprite_set(host, slice, set).unwrap();
        let [ball, bat] = [0, 1].map(|index| set.sprite(host, index).unwrap().address());
        let addresses = [slice.address(), sheet.address(), set.address(), ball, bat];
        for (name, address) in ["slice", "sheet", "set", "ball", "bat"].into_iter().zip(addresses) {
            forth.define(host, name, address).unwrap();
        }
        rig.slice = slice;
        rig
    }

    #[track_caller]
    pub fn start(&mut self, text: &str) {
        self.forth.start(self, "game.fs", text).unwrap_or_else(|error| panic!("{error}"));
    }

    /// What has been printed since the last look.
    pub fn output(&mut self) -> String {
        std::mem::take(&mut self.printed).trim_end().into()
    }

    /// Evaluates a snippet and gives what it prints.
    #[track_caller]
    pub fn eval(&mut self, text: &str) -> String {
        self.forth.evaluate(self, "event", text).unwrap_or_else(|error| panic!("{text}: {error}"));
        self.output()
    }

    pub fn frame(&mut self) -> Result<(), Error> {
        self.helios.pass(self)?;
        self.forth.resume(self)?;
        Ok(())
    }

    #[track_caller]
    pub fn frames(&mut self, count: usize) {
        for _ in 0..count {
            self.frame().unwrap_or_else(|error| panic!("{error}"));
        }
    }

    /// The top row of the finished buffer, without its blank end.
    pub fn row(&self) -> String {
        let pixels = self.slice.finished(self).unwrap().pixels(self, Rect::new(0, 0, 32, 1));
        let row: String =
            pixels.unwrap().iter().map(|&it| char::from(b".123"[usize::from(it)])).collect();
        row.trim_end_matches('.').into()
    }
}
