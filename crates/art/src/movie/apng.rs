//! APNG. Its header needs the number of frames and one palette for them all, so patches wait
//! in a scratch file, as runs of one colour, until both are known.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use png::{BlendOp, ColorType, Encoder, EncodingError, Filter};

use super::{FrameRate, Patch, Screen};
use crate::colour::{CLEAR, Rgba};
use crate::file::folder_of;
use crate::{AtomicFile, Error, Result, Rgb};

pub struct Writer {
    file: AtomicFile,
    scratch: BufWriter<File>,
    frames: u32,
    colours: Colours,
}

/// The colours so far, up to one more than a palette holds.
#[derive(Default)]
struct Colours {
    palette: Vec<Rgba>,
    indices: BTreeMap<Rgba, u8>,
}

impl Colours {
    fn fit(&self) -> bool {
        self.palette.len() <= 256
    }

    fn push(&mut self, colour: Rgba) {
        self.indices.entry(colour).or_insert(self.palette.len() as u8);
        self.palette.push(colour);
    }

    fn note(&mut self, colour: Rgba) {
        if self.fit() && !self.indices.contains_key(&colour) {
            self.push(colour);
        }
    }
}

impl Writer {
    pub fn create(path: &Path) -> Result<Self> {
        let file = AtomicFile::create(path)?;
        let scratch = BufWriter::new(tempfile::tempfile_in(folder_of(path))?);
        Ok(Self { file, scratch, frames: 0, colours: Colours::default() })
    }

    pub fn write(&mut self, patch: &Patch, palette: &[Rgb]) -> Result<()> {
        // The first frame's colours keep their numbers, if that leaves room for a clear one.
        if self.frames == 0 && palette.len() < 256 {
            for &[r, g, b] in palette {
                self.colours.push([r, g, b, 255]);
            }
        }
        for number in [patch.left, patch.top, patch.width, patch.height] {
            self.scratch.write_all(&(number as u32).to_le_bytes())?;
        }
        for run in patch.pixels.chunk_by(|a, b| a == b) {
            self.colours.note(run[0]);
            self.scratch.write_all([(run.len() as u32).to_le_bytes(), run[0]].as_flattened())?;
        }
        self.frames += 1;
        Ok(())
    }

    pub fn finish(mut self, screen: &Screen, rate: FrameRate) -> Result<()> {
        self.encode(screen, rate).map_err(Error::output)?;
        self.file.commit()
    }

    fn encode(
        &mut self,
        screen: &Screen,
        rate: FrameRate,
    ) -> std::result::Result<(), EncodingError> {
        let mut encoder = Encoder::new(&mut self.file, screen.width as u32, screen.height as u32);
        encoder.set_animated(self.frames, 0)?;
        encoder.set_frame_delay(1, rate.hertz())?;
        encoder.set_filter(Filter::NoFilter);
        encoder.set_color(ColorType::Rgba);
        if self.colours.fit() {
            let palette = &self.colours.palette;
            encoder.set_color(ColorType::Indexed);
            encoder.set_palette(palette.iter().flat_map(|c| &c[..3]).copied().collect::<Vec<_>>());
            if palette.contains(&CLEAR) {
                encoder.set_trns(palette.iter().map(|colour| colour[3]).collect::<Vec<_>>());
            }
        }
        let mut writer = encoder.write_header()?;
        self.scratch.rewind()?;
        let mut scratch = BufReader::new(self.scratch.get_ref());
        for frame in 0..self.frames {
            let mut number = || read_four(&mut scratch).map(u32::from_le_bytes);
            let (left, top, width, height) = (number()?, number()?, number()?, number()?);
            // Each call is checked against what the others last set.
            writer.reset_frame_position()?;
            writer.set_frame_dimension(width, height)?;
            writer.set_frame_position(left, top)?;
            if frame > 0 && !screen.see_through {
                writer.set_blend_op(BlendOp::Over)?;
            }
            writer.write_image_data(&read_runs(&mut scratch, width * height, &self.colours)?)?;
        }
        writer.finish()
    }
}

fn read_four(scratch: &mut impl Read) -> io::Result<[u8; 4]> {
    let mut bytes = [0; 4];
    scratch.read_exact(&mut bytes).map(|()| bytes)
}

fn read_runs(scratch: &mut impl Read, mut pixels: u32, colours: &Colours) -> io::Result<Vec<u8>> {
    let mut data = Vec::new();
    while pixels > 0 {
        let (count, colour) = (u32::from_le_bytes(read_four(scratch)?), read_four(scratch)?);
        if colours.fit() {
            data.resize(data.len() + count as usize, colours.indices[&colour]);
        } else {
            data.extend((0..count).flat_map(|_| colour));
        }
        pixels -= count;
    }
    Ok(data)
}
