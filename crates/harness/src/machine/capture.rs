//! Pictures of the machine, and the way back from one of their pixels to chip RAM.

use blitbob_art::{Picture, Rgb};
use blitbob_blitter::ChipAddr;
use blitbob_helios::{Rect, Slice};

use super::Machine;
use crate::error::unknown;
use crate::{Buffer, Error, Result};

/// What to take a picture of.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// The view of the buffer that the latest pass finished, indexed. Slices are stacked.
    #[default]
    View,
    /// The display window as the beam showed it, in RGB. Needs
    /// [`set_scan_out`](blitbob_chipset::Chipset::set_scan_out).
    Screen,
    /// The whole raster of a named slice or declared bitmap, indexed.
    Named(String),
}

impl Machine {
    /// A picture of the latest frame.
    pub fn picture(&self, source: &Source) -> Result<Picture> {
        match source {
            Source::View => self.view(),
            Source::Named(name) => self.buffer(Some(name))?.picture(self.chips.ram()),
            Source::Screen => {
                let complaint = || {
                    Error::Argument("no frame has been scanned out; turn scan-out on first".into())
                };
                let screen = self.chips.screen().ok_or_else(complaint)?;
                Ok(Picture::from_rgb(
                    screen.width as usize,
                    screen.height as usize,
                    screen.pixels.clone(),
                )?)
            }
        }
    }

    pub(crate) fn slices(&self) -> Result<Vec<Slice>> {
        Ok(self.helios.map(|helios| helios.slices(self)).transpose()?.unwrap_or_default())
    }

    /// A slice's finished buffer, then its other one if it has two.
    pub(crate) fn slice_buffers(&self, slice: Slice) -> Result<Vec<Buffer>> {
        let name = self.names.get(&slice.address()).map_or("slice", String::as_str);
        let (finished, drawing) = (slice.finished(self)?, slice.drawing(self)?);
        let mut buffers = vec![Buffer::of_bitmap(self, finished, name, slice.palette(self)?)?];
        if drawing != finished {
            buffers.push(Buffer::of_bitmap(
                self,
                drawing,
                &format!("{name}, other buffer"),
                slice.palette(self)?,
            )?);
        }
        Ok(buffers)
    }

    pub(crate) fn declared(&self) -> &[Buffer] {
        &self.declared
    }

    pub(crate) fn buffers(&self) -> Result<Vec<Buffer>> {
        let finished = self.views()?.into_iter().map(|(buffer, _)| buffer);
        Ok(finished
            .chain(self.declared.iter().cloned())
            .chain(self.shown_bitmaps(u64::MAX))
            .collect())
    }

    /// The finished buffer of a slice, or a bitmap. With no name, the first that was declared or
    /// else the one on show.
    pub(crate) fn buffer(&self, name: Option<&str>) -> Result<Buffer> {
        let mut all = self.buffers()?;
        match all.iter().position(|buffer| name.is_none_or(|name| name == buffer.name)) {
            Some(place) => Ok(all.swap_remove(place)),
            None => Err(Error::Argument(
                name.map_or("there is no slice and no bitmap to look at".into(), |name| {
                    unknown("slice or bitmap", name, all.iter().map(Buffer::name))
                }),
            )),
        }
    }

    pub(crate) fn background(&self, buffer: &Buffer) -> Option<&[u8]> {
        let pixels = usize::from(buffer.size[0]) * usize::from(buffer.size[1]);
        self.backgrounds
            .get(&buffer.planes[0])
            .map(|indices| &indices[..])
            .filter(|it| it.len() == pixels)
    }

    fn views(&self) -> Result<Vec<(Buffer, Rect)>> {
        let view = |slice: Slice| {
            Ok((self.slice_buffers(slice)?.swap_remove(0), slice.finished_view(self)?))
        };
        self.slices()?.into_iter().map(view).collect()
    }

    fn view(&self) -> Result<Picture> {
        let views = self.views()?;
        let width = views.iter().map(|(_, view)| view.width as usize).max();
        let width = width
            .ok_or_else(|| Error::Argument("there is no slice to take a picture of".into()))?;
        // Slices with other colours get further entries in one palette.
        let (mut palette, mut pixels) = (Vec::<Rgb>::new(), Vec::<u16>::new());
        for (buffer, view) in &views {
            let base = if palette.starts_with(&buffer.palette) { 0 } else { palette.len() as u16 };
            if base > 0 || palette.is_empty() {
                palette.extend(&buffer.palette);
            }
            for row in buffer.indices(self.chips.ram(), *view).chunks(view.width as usize) {
                pixels.extend(row.iter().map(|&index| base + u16::from(index)));
                pixels.resize(pixels.len().next_multiple_of(width), base);
            }
        }
        let height = pixels.len() / width;
        Ok(if palette.len() <= 256 {
            Picture::from_indices(
                width,
                height,
                pixels.iter().map(|&index| index as u8).collect(),
                palette,
            )?
        } else {
            Picture::from_rgb(
                width,
                height,
                pixels.iter().map(|&index| palette[usize::from(index)]).collect(),
            )?
        })
    }

    /// The word in each plane that holds a pixel of a named raster or else of the view, and its bit.
    pub(crate) fn words_behind(
        &self,
        name: Option<&str>,
        x: i32,
        mut y: i32,
    ) -> Result<Vec<(ChipAddr, u16)>> {
        if name.is_some() {
            return Ok(self.buffer(name)?.words_of(x, y));
        }
        for (buffer, view) in self.views()? {
            if y < view.height {
                return Ok(if x < view.width {
                    buffer.words_of(view.x + x, view.y + y)
                } else {
                    Vec::new()
                });
            }
            y -= view.height;
        }
        Ok(Vec::new())
    }
}
