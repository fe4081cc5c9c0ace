//! VgaGames' sprites: lists of bitmaps, each shown for some ticks and perhaps with a sound.

mod load;
mod syntax;

use std::fmt;
use std::num::NonZeroU32;
use std::path::Path;

use crate::colour::darkest;
use crate::limits::{self, MAX_ELEMENTS, MAX_PIXELS, MAX_PREVIEW_FRAMES};
use crate::{Axis, Error, Format, FrameRate, Movie, Picture, Result, Rgb, Sound, Zoom};

/// One step of an [`Animation`]: a line of a `[SPRITE]` file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Element {
    /// The bitmap, already zoomed, rotated and mirrored.
    pub picture: Picture,
    /// For how many ticks it is shown.
    #[doc(alias = "LOOP")]
    pub ticks: NonZeroU32,
    /// What is played on its first tick.
    pub sound: Option<Sound>,
}

/// What an [`Animation`] shows and plays on one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tick<'a> {
    /// The number of the element, from 0.
    pub element: usize,
    /// Its bitmap.
    pub picture: &'a Picture,
    /// The sound that starts on this tick.
    pub sound: Option<&'a Sound>,
}

/// An animated bitmap, as a `[SPRITE]` file describes it. `Display` prints a summary.
///
/// `clone` duplicates it, place in the cycle included, and dropping frees it.
///
/// ```
/// use blitbob_art::{Animation, Picture};
///
/// let blade = Picture::from_rgb(3, 1, vec![[255; 3]; 3])?;
/// let mut propeller = Animation::new();
/// propeller.add(blade.clone(), 2, None)?;
/// propeller.add(blade.rotate(90)?, 1, None)?;
///
/// let mut width = || propeller.advance().map(|tick| tick.picture.width());
/// assert_eq!([width(), width(), width(), width()], [Some(3), Some(3), Some(1), None]);
/// assert_eq!(width(), Some(3));
/// # Ok::<(), blitbob_art::Error>(())
/// ```
#[doc(alias("vg_sprite_duplicate", "vg_sprite_free", "duplicate", "free"))]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Animation {
    elements: Vec<Element>,
    /// The element on show, and how many of its ticks came before this one.
    position: Option<(usize, u32)>,
}

impl Animation {
    /// An animation with no elements.
    #[doc(alias("vg_sprite_createnew", "createnew"))]
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends an element that lasts `ticks`, at least 1.
    #[doc(alias = "vg_sprite_add")]
    pub fn add(&mut self, picture: Picture, ticks: u32, sound: Option<Sound>) -> Result<()> {
        let ticks = NonZeroU32::new(ticks)
            .ok_or_else(|| Error::argument("an element must last at least one tick"))?;
        if picture.is_empty() {
            return Err(Error::argument("the bitmap has no pixels"));
        }
        let count = self.elements.len() + 1;
        limits::check("the number of elements", count as u64, MAX_ELEMENTS as u64)?;
        let pixels: usize = self.elements.iter().map(|element| element.picture.area()).sum();
        check_pixels((pixels + picture.area()) as u64)?;
        self.elements.push(Element { picture, ticks, sound });
        Ok(())
    }

    /// The elements, in order.
    pub fn elements(&self) -> &[Element] {
        &self.elements
    }

    /// The ticks in one cycle, not counting the empty result at its end.
    pub fn cycle_ticks(&self) -> u64 {
        self.elements.iter().map(|element| u64::from(element.ticks.get())).sum()
    }

    /// Moves on by one tick. After the last there is one `None`, and then the cycle starts again.
    #[doc(alias("vg_sprite_getnext", "getnext"))]
    pub fn advance(&mut self) -> Option<Tick<'_>> {
        let next = match self.position {
            None => (0, 0),
            Some((at, tick)) if tick + 1 < self.elements[at].ticks.get() => (at, tick + 1),
            Some((at, _)) => (at + 1, 0),
        };
        self.position = (next.0 < self.elements.len()).then_some(next);
        self.current()
    }

    /// What [`advance`](Self::advance) last gave; `None` before its first call.
    #[doc(alias("vg_sprite_getcurrent", "getcurrent"))]
    pub fn current(&self) -> Option<Tick<'_>> {
        let (element, tick) = self.position?;
        let Element { picture, sound, .. } = &self.elements[element];
        Some(Tick { element, picture, sound: sound.as_ref().filter(|_| tick == 0) })
    }

    /// Goes back to before the first tick.
    #[doc(alias = "vg_sprite_reset")]
    pub fn reset(&mut self) {
        self.position = None;
    }

    /// The animation with every bitmap [rotated](Picture::rotate).
    #[doc(alias = "vg_sprite_rotate")]
    pub fn rotate(&self, degrees: i32) -> Result<Self> {
        self.map(|picture| picture.rotate(degrees))
    }

    /// The animation with every bitmap [zoomed](Picture::zoom).
    #[doc(alias = "vg_sprite_zoom")]
    pub fn zoom(&self, x: Zoom, y: Zoom) -> Result<Self> {
        self.map(|picture| picture.zoom(x, y))
    }

    /// The animation with every bitmap [mirrored](Picture::mirror).
    #[doc(alias = "vg_sprite_mirror")]
    #[must_use]
    pub fn mirror(&self, axis: Axis) -> Self {
        let mut mirrored = self.clone();
        for element in &mut mirrored.elements {
            element.picture = element.picture.mirror(axis);
        }
        mirrored
    }

    fn map(&self, change: impl Fn(&Picture) -> Result<Picture>) -> Result<Self> {
        let mut changed = Self { elements: Vec::new(), position: self.position };
        for Element { picture, ticks, sound } in &self.elements {
            changed.add(change(picture)?, ticks.get(), sound.clone())?;
        }
        Ok(changed)
    }

    /// The width and height of the smallest canvas that holds every bitmap.
    pub fn size(&self) -> (usize, usize) {
        let pictures = self.elements.iter().map(|element| &element.picture);
        pictures.fold((0, 0), |(w, h), picture| (w.max(picture.width), h.max(picture.height)))
    }

    /// Each element's bitmap, centred on a canvas of the common [`size`](Self::size), with a mask
    /// of its own and [cut out](Picture::cut_out).
    pub fn frames(&self) -> Result<Vec<Picture>> {
        let (width, height) = self.size();
        check_pixels((width * height) as u64 * self.elements.len() as u64)?;
        let centred = |element: &Element| element.picture.centred(width, height).cut_out();
        Ok(self.elements.iter().map(centred).collect())
    }

    /// The same [`frames`](Self::frames) in a game's palette. Those in VgaGames' own formats, and
    /// with `remap` all, get its nearest colours; in the former its darkest is transparent.
    pub fn frames_in(&self, palette: &[Rgb], remap: bool) -> Result<Vec<Picture>> {
        let clear = palette.get(usize::from(darkest(palette))).copied();
        let convert = |(frame, element): (Picture, &Element)| {
            if element.picture.format.is_some_and(Format::is_of_vgagames) {
                let mapped = frame.remap_bob(palette)?;
                let shows = |(colour, opaque): (Rgb, bool)| opaque && Some(colour) != clear;
                let mask = mapped.to_rgb().into_iter().zip(mapped.mask()).map(shows).collect();
                Ok(mapped.with_mask(mask)?.cut_out())
            } else if remap || frame.indices().is_none() {
                frame.remap_bob(palette)
            } else {
                Ok(frame)
            }
        };
        self.frames()?.into_iter().zip(&self.elements).map(convert).collect()
    }

    /// Writes one cycle as a [`Movie`], a frame for each tick.
    pub fn save_preview(&self, path: impl AsRef<Path>, rate: FrameRate) -> Result<()> {
        let frames = limits::check("the number of frames", self.cycle_ticks(), MAX_PREVIEW_FRAMES)
            .and_then(|()| self.frames())
            .map_err(|error| error.in_file(&path))?;
        let mut movie = Movie::create(path, rate)?;
        for (frame, element) in frames.iter().zip(&self.elements) {
            for _ in 0..element.ticks.get() {
                movie.push(frame)?;
            }
        }
        movie.finish()
    }
}

fn check_pixels(pixels: u64) -> Result<()> {
    limits::check("the number of pixels in the animation", pixels, MAX_PIXELS as u64)
}

impl fmt::Display for Animation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (width, height) = self.size();
        writeln!(f, "format        [SPRITE] animation")?;
        writeln!(f, "size          {width} x {height}")?;
        write!(f, "cycle         {} ticks", self.cycle_ticks())?;
        for (number, Element { picture, ticks, sound }) in self.elements.iter().enumerate() {
            write!(f, "\nelement {number:<6}{} x {}, LOOP={ticks}", picture.width, picture.height)?;
            if let Some(Sound { path, volume }) = sound {
                write!(f, ", SOUND={}, SNDVOL={volume}", path.display())?;
            }
        }
        Ok(())
    }
}
