//! The base structure: the handler's variables, and the root of everything else.

use crate::{Motor, SpriteBlock, set};
use std::ops::Range;

use blitbob_blitter::{ChipAddr, Reg};

use crate::error::{Result, require};
use crate::field::{NULL, fits, handle, private_fields};
use crate::heap::{self, Block, Kind};
use crate::{Error, Field, Host, Slice, SpriteSet, copper, object};

const MAGIC: u32 = u32::from_be_bytes(*b"Heli");
/// DMACON: set DMAEN, BLTEN and BLTPRI.
const BLITTER_ON: u16 = 0x8640;

private_fields! { 12;
    SIGNATURE: u32,
    pub(crate) ON: bool,
    /// Vertical blanks since the latest pass began.
    pub(crate) WAITED: u16,
    pub(crate) IN_PASS: bool,
    pub(crate) HOOK_DEPTH: u16,
    SERIAL: u32,
    pub(crate) HEAP_END: ChipAddr,
    /// Where the allocator's next search begins.
    pub(crate) ROVER: ChipAddr,
    pub(crate) FIRST_INSTALLED: ChipAddr,
    pub(crate) LAST_INSTALLED: ChipAddr,
    pub(crate) TOP_SLICE: ChipAddr,
    => VARIABLES_END
}
pub(crate) const INDEX: u32 = VARIABLES_END;
pub(crate) const DISPLAY: u32 = INDEX + object::INDEX_SIZE;

handle! {
    /// The sprite handler, as the address of its base structure.
    ///
    /// ```
    /// use blitbob_blitter::{Agnus, Blitter, ChipAddr, Reg, Writer};
    /// use blitbob_helios::{Error, Helios, HookCall, Host, Rect, SliceSpec, SpriteCtrl};
    ///
    /// struct Amiga(Vec<u8>, Blitter);
    ///
    /// impl Host for Amiga {
    ///     fn ram(&self) -> &[u8] { &self.0 }
    ///     fn ram_mut(&mut self) -> &mut [u8] { &mut self.0 }
    ///     fn write_register(&mut self, reg: Reg, value: u16) {
    ///         self.1.write(reg, value, Writer::Cpu);
    ///     }
    ///     fn wait_blitter(&mut self) -> bool {
    ///         self.1.finish(&mut self.0[..]);
    ///         self.1.signals().zero
    ///     }
    ///     fn call(&mut self, _: HookCall) -> Result<(), Error> { Ok(()) }
    /// }
    ///
    /// let host = &mut Amiga(vec![0; 0x20_0000], Blitter::new(Agnus::Ecs));
    /// let helios = Helios::new(host, ChipAddr(0x1000)..ChipAddr(0x20_0000))?;
    /// let background = helios.make_bitmap(host, 320, 256, 2)?;
    /// let slice = helios.make_slice(host, &SliceSpec::new(background))?;
    /// helios.install_slice(host, slice)?;
    ///
    /// let sheet = helios.make_bitmap(host, 2, 1, 1)?;
    /// sheet.load_plane(host, 0, &[0b1100_0000, 0])?;
    /// let set = helios.make_sprite_set(host, sheet, Rect::new(0, 0, 2, 1), 1)?;
    /// helios.init_sprite_set(host, slice, set)?;
    /// let sprite = set.sprite(host, 0)?;
    /// sprite.set(host, SpriteCtrl::XPos, 1);
    /// helios.install_sprite(host, sprite)?;
    ///
    /// helios.pass(host)?;
    /// assert_eq!(slice.finished(host)?.pixels(host, Rect::new(0, 0, 4, 1))?, [0, 1, 1, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    Helios with Helios
}

impl Helios {
    /// If not 0, overrides the Flags of every object. 9 steps to 8, and 8 to 0.
    pub const SPRITEFLAGS: Field<Self, i16> = Field::new("SPRITEFLAGS", 0);
    /// Video frames to a pass; 0 counts as 1.
    pub const FRAMERATE: Field<Self, u16> = Field::new("FRAMERATE", 2);
    /// Passes finished.
    pub const FRAMECOUNT: Field<Self, u32> = Field::new("FRAMECOUNT", 4);
    /// Vertical blanks counted.
    pub const VBCOUNT: Field<Self, u32> = Field::new("VBCOUNT", 8);

    /// How deeply hooks may set off further hooks.
    pub const MAX_HOOK_DEPTH: u16 = 16;

    /// A pass may still start this late after its vertical blank.
    pub const LAST_BLANK_LINE: u16 = 25;

    /// The last long of the second Copper list points to the extras. Snapshots fix all the rest.
    pub(crate) const EXTRAS: u32 = DISPLAY + copper::SIZE - 4;
    pub(crate) const SIZE: u32 = (DISPLAY + copper::SIZE).next_multiple_of(4);

    /// Starts a handler, switched on, that owns `heap`, and enables blitter DMA.
    pub fn new<H: Host + ?Sized>(host: &mut H, heap: Range<ChipAddr>) -> Result<Self> {
        let this = Self(ChipAddr(heap.start.0.max(4)) + (heap.start.0 & 1));
        let bytes = heap.end.0.saturating_sub(this.0.0);
        let least = Self::SIZE + 16;
        require(bytes >= least && fits(host, this.0, bytes), || {
            format!("the heap {heap:?} must be at least {least} bytes of chip RAM")
        })?;
        host.wait_blitter();
        host.ram_mut()[this.0.0 as usize..][..Self::SIZE as usize].fill(0);
        SIGNATURE.set(host, this.0, MAGIC);
        this.clear_heap(host, heap.end);
        this.set(host, Self::FRAMERATE, 1);
        this.set_on(host, true);
        host.write_register(Reg::DMACON, BLITTER_ON);
        Ok(this)
    }

    pub(crate) fn check<H: Host + ?Sized>(self, host: &H) -> Result {
        if SIGNATURE.get(host, self.0) == MAGIC && fits(host, self.0, Self::SIZE) {
            return Ok(());
        }
        Err(Error::BadHandle { address: self.0, expected: "a HeliOS base structure" })
    }

    /// Whether passes do anything.
    pub fn is_on<H: Host + ?Sized>(self, host: &H) -> bool {
        ON.get(host, self.0)
    }

    /// Switches the handler off, or on together with its interrupt. The display stays as it is.
    #[doc(alias = "HeliOS_On", alias = "HeliOS_Off")]
    pub fn set_on<H: Host + ?Sized>(self, host: &mut H, on: bool) {
        ON.set(host, self.0, on);
        if on {
            host.enable_vertical_blank();
        }
    }

    /// Counts a vertical blank, and says whether a pass should start now: the handler is on, is
    /// not in a pass, and has seen FRAMERATE blanks since the last one began.
    pub fn vertical_blank<H: Host + ?Sized>(self, host: &mut H) -> bool {
        self.set(host, Self::VBCOUNT, self.get(host, Self::VBCOUNT).wrapping_add(1));
        let waited = WAITED.get(host, self.0).saturating_add(1);
        WAITED.set(host, self.0, waited);
        self.is_on(host) && !IN_PASS.get(host, self.0) && waited >= self.get(host, Self::FRAMERATE)
    }

    /// A new number, never 0.
    pub(crate) fn serial<H: Host + ?Sized>(self, host: &mut H) -> u32 {
        let serial = SERIAL.get(host, self.0).wrapping_add(1).max(1);
        SERIAL.set(host, self.0, serial);
        serial
    }

    /// Makes the value that a `CollHandler` field needs. [`free`](Self::free) frees it.
    #[doc(alias = "GETCOLLHANDLER")]
    pub fn make_collision_handler<H: Host + ?Sized>(self, host: &mut H) -> Result<ChipAddr> {
        self.allocate(host, 4)
    }

    /// Frees anything that the handler made or allocated, with its parts. Null is accepted.
    ///
    /// What is installed is removed first, and its image is still erased. A sprite or animation
    /// built outside the heap loses only what the handler added to it.
    #[doc(alias = "FREEMEMORY", alias = "FREESPRITE", alias = "FREESPRITESET")]
    #[doc(alias = "FREECOLLHANDLER", alias = "CLOSEBMAP", alias = "CLOSESLICECONTROL")]
    pub fn free<H: Host + ?Sized>(self, host: &mut H, what: impl Into<ChipAddr>) -> Result {
        let address = what.into();
        if address == NULL {
            return Ok(());
        }
        if let Some(object) = self.find(host, address)? {
            return self.free_object(host, object);
        }
        match Block::find(host, address).map(|block| block.kind) {
            Some(kind @ (Kind::User | Kind::BitMap | Kind::Strip)) => {
                self.remove_motor(host, Motor(address));
                heap::release(host, address, kind);
            }
            Some(Kind::SpriteBlock) => {
                self.remove_sprite_block(host, SpriteBlock(address));
                heap::release(host, address, Kind::SpriteBlock);
            }
            Some(Kind::ImageSet) => set::free_images(host, address),
            Some(Kind::SliceMask) => self.free_slice_mask(host, address)?,
            Some(Kind::Slice) => self.free_slice(host, Slice(address))?,
            Some(Kind::Set) => self.free_set(host, SpriteSet(address))?,
            _ => return Err(Error::BadHandle { address, expected: "allocated memory" }),
        }
        Ok(())
    }
}
