//! Writes a still GIF.

use gif::{Encoder, Frame};

use crate::{Error, Picture, Result};

pub fn encode(picture: &Picture) -> Result<Vec<u8>> {
    let picture = picture.keyed()?;
    let (width, height) = (picture.width as u16, picture.height as u16);
    let indices = picture.indices().unwrap_or_default();
    let frame = Frame::from_indexed_pixels(width, height, indices, picture.transparent_index());
    let write = || {
        let mut encoder = Encoder::new(Vec::new(), width, height, picture.palette.as_flattened())?;
        encoder.write_frame(&frame)?;
        encoder.into_inner()
    };
    write().map_err(Error::output)
}
