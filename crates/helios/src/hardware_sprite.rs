//! Hardware sprites, which the display draws by itself, and the mouse pointer, which is one.

use blitbob_blitter::ChipAddr;

use crate::copper::{FIRST_LINE, LEFT_EDGE};
use crate::error::{Result, require};
use crate::extras::{
    CHANNEL_COUNT, CHANNELS, FOLLOWS_MOUSE, MOUSE, NO_SPRITE, POINTER, USES_SPRITES,
};
use crate::field::{NULL, handle, peek, poke, private_fields};
use crate::heap::{Block, Kind};
use crate::{BitMap, Error, Helios, Host, Rect};

const MOST_IMAGES: u16 = 128;
const MOST_ROWS: usize = 256;
/// Sprite DMA begins in the line before this one.
const FIRST_SPRITE_LINE: i32 = 26;
const LAST_SPRITE_LINE: i32 = 311;
const ATTACH: u32 = 0x80;
const SCREEN: [i32; 2] = [320, 256];
/// The mouse pointer: each row's two planes.
const ARROW: [[u16; 2]; 7] = [
    [0xC000, 0xC000],
    [0xE000, 0xA000],
    [0xF000, 0x9000],
    [0xF800, 0x8800],
    [0xFC00, 0x9C00],
    [0xF000, 0xF000],
    [0x1800, 0x1800],
];

// The control words of each image follow these, or 0 for one that is not placed. Then comes the
// data that DMA reads, which has those that are placed, from the top down.
private_fields! { 0;
    ID: u16,
    IMAGES: u16,
    ROWS: u16,
    => PLACES
}

handle! {
    /// The address of a hardware sprite's data. It has one or more images, which are alike and are
    /// each placed on their own.
    ///
    /// ```
    /// # use blitbob_helios::{Error, Helios, Host};
    /// # fn example(host: &mut impl Host, helios: Helios) -> Result<(), Error> {
    /// let dash = helios.make_sprite_block(host, 1, 1, &[[0xFF00, 0]])?;
    /// helios.install_sprite_block(host, dash, 2)?;
    /// dash.place(host, 0, [40, 30], false)?;
    /// # Ok(()) }
    /// ```
    #[doc(alias = "HSprite")]
    SpriteBlock
}

fn first_line(control: u32) -> u32 {
    control >> 24 | (control >> 2 & 1) << 8
}

impl SpriteBlock {
    fn bytes(images: u32, rows: u32) -> u32 {
        PLACES + 4 * images + 4 * (images * (rows + 1) + 1)
    }

    /// The numbers of its images and of their rows.
    fn shape<H: Host + ?Sized>(self, host: &H) -> Result<[u32; 2]> {
        let shape @ [images, rows] = [IMAGES, ROWS].map(|field| u32::from(field.get(host, self.0)));
        let is_sound = images <= MOST_IMAGES.into()
            && Block::find(host, self.0).is_some_and(|block| {
                block.kind == Kind::SpriteBlock && block.room() >= Self::bytes(images, rows)
            });
        is_sound
            .then_some(shape)
            .ok_or(Error::BadHandle { address: self.0, expected: "a hardware sprite block" })
    }

    fn data(self, images: u32) -> ChipAddr {
        self.0 + PLACES + 4 * images
    }

    /// Shows an image with its corner so far from the display's. One channel cannot show two images
    /// in the same lines, or with no line between them, so this takes the place of any such.
    #[doc(alias = "HSPRITE_PLACE")]
    pub fn place<H: Host + ?Sized>(
        self,
        host: &mut H,
        image: u16,
        [x, y]: [i16; 2],
        is_attached: bool,
    ) -> Result {
        let [images, rows] = self.shape(host)?;
        require(u32::from(image) < images, || {
            format!("a block of {images} has no image number {image}")
        })?;
        let left = LEFT_EDGE - 1 + i32::from(x);
        let top = FIRST_LINE + i32::from(y);
        let is_in_sight =
            (0..0x200).contains(&left) && (FIRST_SPRITE_LINE..=LAST_SPRITE_LINE).contains(&top);
        let [left, top] = [left, top].map(|it| it as u32 & 0x1FF);
        let stop = (top + rows).min(LAST_SPRITE_LINE as u32 + 1);
        let high_bits = (top >> 8) << 2 | (stop >> 8) << 1 | left & 1;
        let control = top << 24
            | (left >> 1) << 16
            | (stop & 0xFF) << 8
            | high_bits
            | if is_attached { ATTACH } else { 0 };

        let mut placed = Vec::new();
        for n in 0..images {
            let place = self.0 + PLACES + 4 * n;
            let old: u32 = peek(host, place);
            let is_displaced = is_in_sight && first_line(old).abs_diff(top) <= rows;
            let new = if n == u32::from(image) {
                Some(control).filter(|_| is_in_sight)
            } else {
                Some(old).filter(|_| old != 0 && !is_displaced)
            };
            poke(host, place, new.unwrap_or(0));
            placed.extend(new);
        }
        placed.sort_by_key(|&control| first_line(control));
        for (n, control) in (0..).zip(placed.into_iter().chain([0])) {
            poke(host, self.data(images) + 4 * n * (rows + 1), control);
        }
        Ok(())
    }
}

impl BitMap {
    /// The rows of a hardware sprite: two planes from `plane` on, of an area up to 16 pixels wide.
    pub fn sprite_rows<H: Host + ?Sized>(
        self,
        host: &H,
        area: Rect,
        plane: u8,
    ) -> Result<Vec<[u16; 2]>> {
        require((1..=16).contains(&area.width), || {
            format!("a hardware sprite is 1 to 16 pixels wide, not {}", area.width)
        })?;
        let word = |row: &[u8], plane: u8| {
            row.iter()
                .zip((0..16).rev())
                .map(|(index, bit)| u16::from(index >> plane & 1) << bit)
                .sum()
        };
        let pixels = self.pixels(host, area)?;
        Ok(pixels
            .chunks(area.width as usize)
            .map(|row| [word(row, plane), word(row, plane + 1)])
            .collect())
    }
}

impl Helios {
    /// Makes a block of so many `images`, each with these `rows`. The `id` is only kept.
    #[doc(alias = "MAKEHSPRITEBLOCK")]
    pub fn make_sprite_block<H: Host + ?Sized>(
        self,
        host: &mut H,
        id: u16,
        images: u16,
        rows: &[[u16; 2]],
    ) -> Result<SpriteBlock> {
        require(
            (1..=MOST_IMAGES).contains(&images) && (1..=MOST_ROWS).contains(&rows.len()),
            || format!("a sprite block has 1 to {MOST_IMAGES} images of 1 to {MOST_ROWS} rows"),
        )?;
        let height = rows.len() as u32;
        let block = SpriteBlock(self.claim(
            host,
            SpriteBlock::bytes(images.into(), height).into(),
            Kind::SpriteBlock,
        )?);
        ID.set(host, block.0, id);
        IMAGES.set(host, block.0, images);
        ROWS.set(host, block.0, height as u16);
        for image in 0..u32::from(images) {
            for (row, &[first, second]) in (1..).zip(rows) {
                let at = block.data(images.into()) + 4 * (image * (height + 1) + row);
                poke(host, at, u32::from(first) << 16 | u32::from(second));
            }
        }
        Ok(block)
    }

    /// Has a channel, from 0 to 7, show a block from the next video frame on.
    #[doc(alias = "HSPRITE_INSTALL")]
    pub fn install_sprite_block<H: Host + ?Sized>(
        self,
        host: &mut H,
        block: SpriteBlock,
        channel: u16,
    ) -> Result {
        block.shape(host)?;
        require(u32::from(channel) < CHANNEL_COUNT, || {
            format!("the sprite channels are 0 to 7, not {channel}")
        })?;
        let extras = self.make_extras(host)?;
        poke(host, extras + CHANNELS + 4 * u32::from(channel), block.0);
        if !USES_SPRITES.get(host, extras) {
            USES_SPRITES.set(host, extras, true);
            let slices = self.slices(host)?;
            self.stack(host, &slices)?;
        }
        self.point_at_sprites(host);
        Ok(())
    }

    /// Takes a block off any channel that shows it.
    #[doc(alias = "HSPRITE_REMOVE")]
    pub fn remove_sprite_block<H: Host + ?Sized>(self, host: &mut H, block: SpriteBlock) {
        let Some(extras) = self.extras(host) else { return };
        for channel in (0..CHANNEL_COUNT).map(|n| extras + CHANNELS + 4 * n) {
            if peek::<ChipAddr, H>(host, channel) == block.0 {
                poke(host, channel, NULL);
            }
        }
        self.point_at_sprites(host);
    }

    /// Where each channel's data is, once any hardware sprite has been installed.
    pub(crate) fn sprite_pointers<H: Host + ?Sized>(self, host: &H) -> Option<[ChipAddr; 8]> {
        let extras = self.extras(host).filter(|&at| USES_SPRITES.get(host, at))?;
        Some(std::array::from_fn(|channel| {
            let block = SpriteBlock(peek(host, extras + CHANNELS + 4 * channel as u32));
            block.shape(host).map_or(extras + NO_SPRITE.offset(), |[images, _]| block.data(images))
        }))
    }

    /// Where the mouse is, from the display's corner.
    #[doc(alias = "MOUSEX", alias = "MOUSEY")]
    pub fn mouse<H: Host + ?Sized>(self, host: &H) -> [i32; 2] {
        self.extras(host).map_or([0; 2], |extras| MOUSE.get(host, extras))
    }

    /// Says whether [`move_mouse`](Self::move_mouse) is heeded. At first it is not.
    #[doc(alias = "REPORTMOUSE")]
    pub fn follow_mouse<H: Host + ?Sized>(self, host: &mut H, on: bool) -> Result {
        self.make_extras(host).map(|extras| FOLLOWS_MOUSE.set(host, extras, on))
    }

    /// Tells the handler that the mouse has moved right and down. It stops at the display's edges.
    pub fn move_mouse<H: Host + ?Sized>(self, host: &mut H, distance: [i32; 2]) -> Result {
        let Some(extras) = self.extras(host) else { return Ok(()) };
        let pointer = SpriteBlock(POINTER.get(host, extras));
        if FOLLOWS_MOUSE.get(host, extras) || pointer.0 != NULL {
            let old = MOUSE.get(host, extras);
            MOUSE.set(
                host,
                extras,
                [0, 1].map(|axis| {
                    old[axis].saturating_add(distance[axis]).clamp(0, SCREEN[axis] - 1)
                }),
            );
        }
        if pointer.0 == NULL {
            Ok(())
        } else {
            pointer.place(host, 0, self.mouse(host).map(|it| it as i16), false)
        }
    }

    /// Shows or hides an arrow at the mouse, on channel 0 and in colours 17 and 19.
    #[doc(alias = "HELIOSMPOINTER")]
    pub fn show_pointer<H: Host + ?Sized>(self, host: &mut H, on: bool) -> Result {
        let extras = self.make_extras(host)?;
        self.free(host, POINTER.get(host, extras))?;
        POINTER.set(host, extras, NULL);
        if on {
            let pointer = self.make_sprite_block(host, 0, 1, &ARROW)?;
            POINTER.set(host, extras, pointer.0);
            self.install_sprite_block(host, pointer, 0)?;
        }
        self.move_mouse(host, [0; 2])
    }
}
