//! A strict host. A blit runs only when it is waited for, so a missing wait shows.

use std::rc::Rc;

use blitbob_blitter::{Agnus, Blitter, ChipAddr, Reg, Writer};
use blitbob_helios::{
    BitMap, Buffering, Error, Event, Field, Helios, HookCall, Host, Rect, Routine, Slice,
    SliceSpec, Sprite, SpriteCtrl, SpriteSet, Value,
};

pub const MODES: [Buffering; 3] = [Buffering::Single, Buffering::Double, Buffering::Triple];
pub const SAVING_MODES: [Buffering; 2] = [Buffering::Single, Buffering::Double];
pub const RAM: u32 = 0x20_0000;

type Closure = Rc<dyn Fn(&mut Rig, HookCall) -> Result<(), Error>>;

pub struct Rig {
    pub ram: Vec<u8>,
    blitter: Blitter,
    busy: bool,
    closures: Vec<Closure>,
    pub helios: Helios,
    pub slice: Slice,
    pub calls: Vec<HookCall>,
    pub events: Vec<Event>,
    pub writes: Vec<(Reg, u16)>,
}

impl Host for Rig {
    fn ram(&self) -> &[u8] {
        &self.ram
    }

    fn ram_mut(&mut self) -> &mut [u8] {
        &mut self.ram
    }

    fn write_register(&mut self, reg: Reg, value: u16) {
        assert!(!self.busy, "{reg} was written without a wait");
        self.busy = reg == Reg::BLTSIZE;
        self.writes.push((reg, value));
        self.blitter.write(reg, value, Writer::Cpu);
    }

    fn wait_blitter(&mut self) -> bool {
        self.blitter.finish(&mut self.ram);
        self.busy = false;
        self.blitter.signals().zero
    }

    fn call(&mut self, call: HookCall) -> Result<(), Error> {
        assert!(!self.busy, "a hook was called during a blit");
        self.calls.push(call);
        match call.routine {
            Routine::Closure(handle) => match self.closures.get(usize::from(handle / 2)).cloned() {
                Some(closure) => closure(self, call),
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }

    fn note(&mut self, event: Event) {
        self.events.push(event);
    }
}

/// Rows of digits, with `.` for colour 0, as a width and pixels.
fn parse(rows: &[&str]) -> (i32, Vec<u8>) {
    let pixels = rows.concat().chars().map(|c| c.to_digit(16).unwrap_or(0) as u8).collect();
    (rows[0].len() as i32, pixels)
}

impl Rig {
    /// A handler with no slice.
    pub fn bare() -> Self {
        let mut rig = Self {
            ram: vec![0; RAM as usize],
            blitter: Blitter::new(Agnus::Ecs),
            busy: false,
            closures: Vec::new(),
            helios: Helios::at(ChipAddr(0)),
            slice: Slice::at(ChipAddr(0)),
            calls: Vec::new(),
            events: Vec::new(),
            writes: Vec::new(),
        };
        rig.helios = Helios::new(&mut rig, ChipAddr(0x1000)..ChipAddr(RAM)).unwrap();
        rig
    }

    /// A blank 12 x 8 slice of three planes.
    pub fn new(buffering: Buffering) -> Self {
        Self::sized(12, 8, |spec| spec.buffering = buffering)
    }

    pub fn sized(width: i32, height: i32, adjust: impl FnOnce(&mut SliceSpec)) -> Self {
        let mut rig = Self::bare();
        let background = rig.helios.make_bitmap(&mut rig, width, height, 3).unwrap();
        rig.slice = rig.add_slice(background, adjust);
        rig
    }

    pub fn over(buffering: Buffering, rows: &[&str]) -> Self {
        let mut rig = Self::bare();
        let background = rig.art(3, rows);
        rig.slice = rig.add_slice(background, |spec| spec.buffering = buffering);
        rig
    }

    pub fn add_slice(&mut self, background: BitMap, adjust: impl FnOnce(&mut SliceSpec)) -> Slice {
        let mut spec = SliceSpec::new(background);
        adjust(&mut spec);
        let slice = self.run(|helios, rig| helios.make_slice(rig, &spec));
        self.run(|helios, rig| helios.install_slice(rig, slice));
        slice
    }

    /// Calls the handler, which must leave the blitter idle.
    pub fn attempt<T>(
        &mut self,
        action: impl FnOnce(Helios, &mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let result = action(self.helios, self);
        assert!(!self.busy, "the handler returned during a blit");
        result
    }

    #[track_caller]
    pub fn run<T>(&mut self, action: impl FnOnce(Helios, &mut Self) -> Result<T, Error>) -> T {
        self.attempt(action).unwrap()
    }

    /// The message of a call that must fail.
    #[track_caller]
    pub fn refusal<T>(
        &mut self,
        action: impl FnOnce(Helios, &mut Self) -> Result<T, Error>,
    ) -> String {
        self.attempt(action).err().expect("the call should fail").to_string()
    }

    pub fn bitmap(&mut self, width: i32, depth: u8, pixels: &[u8]) -> BitMap {
        let height = pixels.len() as i32 / width;
        let bitmap = self.run(|helios, rig| helios.make_bitmap(rig, width, height, depth));
        self.paint(bitmap, pixels);
        bitmap
    }

    /// Loads pixels, with every bit of the rows' padding set.
    pub fn paint(&mut self, bitmap: BitMap, pixels: &[u8]) {
        let width = bitmap.bounds(self).unwrap().width as usize;
        for plane in 0..bitmap.depth(self).unwrap() {
            let mut bytes = Vec::new();
            for row in pixels.chunks(width) {
                let bit = |x: usize| row.get(x).map_or(1, |pixel| pixel >> plane & 1);
                let byte = |at: usize| (0..8).fold(0, |byte, x| byte << 1 | bit(8 * at + x));
                bytes.extend((0..width.div_ceil(16) * 2).map(byte));
            }
            bitmap.load_plane(self, plane, &bytes).unwrap();
        }
    }

    pub fn art(&mut self, depth: u8, rows: &[&str]) -> BitMap {
        let (width, pixels) = parse(rows);
        self.bitmap(width, depth, &pixels)
    }

    /// An initialised set of images that stand side by side.
    pub fn set_of(&mut self, count: u16, rows: &[&str]) -> SpriteSet {
        let sheet = self.art(3, rows);
        let first = Rect::new(0, 0, rows[0].len() as i32 / i32::from(count), rows.len() as i32);
        let set = self.run(|helios, rig| helios.make_sprite_set(rig, sheet, first, count));
        self.run(|helios, rig| helios.init_sprite_set(rig, rig.slice, set));
        self.free(sheet);
        set
    }

    /// An installed sprite.
    pub fn sprite(&mut self, x: i16, y: i16, rows: &[&str]) -> Sprite {
        let sprite = self.set_of(1, rows).sprite(self, 0).unwrap();
        self.put(sprite, SpriteCtrl::XPos, x);
        self.put(sprite, SpriteCtrl::YPos, y);
        self.install(sprite);
        sprite
    }

    /// An installed pixel of colour 1 that starts at (0, 0) and moves right by one each pass.
    pub fn walker(&mut self) -> Sprite {
        let sprite = self.sprite(0, 0, &["1"]);
        sprite.set_velocity(self, 1, 0);
        sprite
    }

    pub fn install(&mut self, sprite: Sprite) {
        self.run(|helios, rig| helios.install_sprite(rig, sprite));
    }

    pub fn remove(&mut self, sprite: Sprite) {
        self.run(|helios, rig| helios.remove_sprite(rig, sprite));
    }

    pub fn free(&mut self, what: impl Into<ChipAddr>) {
        self.run(|helios, rig| helios.free(rig, what));
    }

    pub fn free_bytes(&self) -> u32 {
        self.helios.free_bytes(self).unwrap()
    }

    pub fn put<T: Value>(&mut self, sprite: Sprite, field: Field<SpriteCtrl, T>, value: T) {
        sprite.set(self, field, value);
    }

    pub fn set_sprite_flags(&mut self, flags: i16) {
        self.helios.set(self, Helios::SPRITEFLAGS, flags);
    }

    /// Allocates some words.
    pub fn words(&mut self, words: &[i16]) -> ChipAddr {
        let at = self.run(|helios, rig| helios.allocate(rig, 2 * words.len() as u32));
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
        self.ram[at.0 as usize..][..bytes.len()].copy_from_slice(&bytes);
        at
    }

    pub fn word(&self, at: ChipAddr) -> i16 {
        i16::from_be_bytes([self.ram[at.0 as usize], self.ram[at.0 as usize + 1]])
    }

    /// The value for a *Forth field that runs `closure`.
    pub fn closure(
        &mut self,
        closure: impl Fn(&mut Self, HookCall) -> Result<(), Error> + 'static,
    ) -> u16 {
        self.closures.push(Rc::new(closure));
        2 * self.closures.len() as u16 - 1
    }

    #[track_caller]
    pub fn pass(&mut self) {
        self.run(Helios::pass);
    }

    /// The finished view as text.
    pub fn picture(&self) -> Vec<String> {
        let view = self.slice.finished_view(self).unwrap();
        let pixels = self.slice.finished(self).unwrap().pixels(self, view).unwrap();
        let digit = |&pixel: &u8| char::from(b".123456789abcdef"[usize::from(pixel)]);
        pixels.chunks(view.width as usize).map(|row| row.iter().map(digit).collect()).collect()
    }

    /// Runs a pass and gives the top row of its view.
    #[track_caller]
    pub fn row(&mut self) -> String {
        self.pass();
        self.picture().swap_remove(0)
    }

    /// Runs a pass for each text, which must begin the top row of its view, with the rest blank.
    #[track_caller]
    pub fn shows(&mut self, rows: &[&str]) {
        let seen: Vec<String> =
            rows.iter().map(|_| self.row().trim_end_matches('.').into()).collect();
        assert_eq!(seen, rows, "with {:?} buffering", self.slice.buffering(self).unwrap());
    }

    /// The fields whose hooks ran since the last look.
    pub fn fired(&mut self) -> Vec<&'static str> {
        self.calls.drain(..).map(|call| call.field).collect()
    }

    /// The values of one field after each of some passes.
    pub fn track<T: Value, const N: usize>(
        &mut self,
        sprite: Sprite,
        field: Field<SpriteCtrl, T>,
    ) -> [T; N] {
        [(); N].map(|()| {
            self.pass();
            sprite.get(self, field)
        })
    }

    /// Lets a sprite collide.
    pub fn arm(&mut self, sprite: Sprite, hit: u32, me: u32) {
        let handler = self.run(Helios::make_collision_handler);
        self.put(sprite, SpriteCtrl::CollHandler, handler);
        self.put(sprite, SpriteCtrl::CollFlag, 1);
        self.put(sprite, SpriteCtrl::HitMask, hit);
        self.put(sprite, SpriteCtrl::MeMask, me);
    }

    /// Runs a pass and gives its collisions.
    pub fn collisions(&mut self) -> Vec<(Sprite, Option<Sprite>)> {
        self.events.clear();
        self.pass();
        let pair = |event: &Event| match *event {
            Event::Collision { this, other, .. } => Some((Sprite::at(this), other.map(Sprite::at))),
            _ => None,
        };
        self.events.iter().filter_map(pair).collect()
    }
}
