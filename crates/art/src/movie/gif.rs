//! Animated GIF, with a palette for each frame.

use std::collections::BTreeSet;

use gif::{DisposalMethod, Encoder, Frame, Repeat};

use super::{FrameRate, Patch, Screen};
use crate::{AtomicFile, Error, Result};

/// Hundredths of a second a frame. Browsers play anything shorter much too slowly.
const DELAY: u16 = 2;

/// Whether a frame is left out to keep time, since a GIF plays at 50 Hz at most.
pub fn drops(frame: u64, rate: FrameRate) -> bool {
    rate == FrameRate::Ntsc && frame % 6 == 5
}

/// The file goes to the encoder with the first frame, when the size is known.
pub struct Writer {
    file: Option<AtomicFile>,
    encoder: Option<Encoder<AtomicFile>>,
}

impl Writer {
    pub fn new(file: AtomicFile) -> Self {
        Self { file: Some(file), encoder: None }
    }

    pub fn write(&mut self, mut patch: Patch, screen: &Screen) -> Result<()> {
        if let Some(file) = self.file.take() {
            let mut encoder = Encoder::new(file, screen.width as u16, screen.height as u16, &[])
                .map_err(Error::output)?;
            encoder.set_repeat(Repeat::Infinite).map_err(Error::output)?;
            self.encoder = Some(encoder);
        }
        // "Unchanged" takes a place in the palette, which a full one cannot spare.
        let colours: BTreeSet<_> = patch.pixels.chunk_by(|a, b| a == b).map(|run| run[0]).collect();
        if colours.len() > 256 && !screen.see_through {
            for (y, row) in patch.pixels.chunks_mut(patch.width).enumerate() {
                row.copy_from_slice(
                    &screen.pixels[(patch.top + y) * screen.width + patch.left..][..patch.width],
                );
            }
        }
        // Exact up to 256 colours, and quantised beyond.
        let pixels = patch.pixels.as_flattened_mut();
        let frame = Frame {
            left: patch.left as u16,
            top: patch.top as u16,
            delay: DELAY,
            dispose: if screen.see_through {
                DisposalMethod::Background
            } else {
                DisposalMethod::Keep
            },
            ..Frame::from_rgba_speed(patch.width as u16, patch.height as u16, pixels, 10)
        };
        self.encoder.as_mut().ok_or_else(broken)?.write_frame(&frame).map_err(Error::output)
    }

    pub fn finish(self) -> Result<()> {
        self.encoder.ok_or_else(broken)?.into_inner().map_err(Error::output)?.commit()
    }
}

fn broken() -> Error {
    Error::argument("the first frame could not be written")
}
