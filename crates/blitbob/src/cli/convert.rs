//! `convert` and `info`.

use std::path::{Path, PathBuf};

use blitbob::Picture;
use blitbob::art::{Animation, Format, FrameRate, PlaneLayout, Rgb, write_file};
use blitbob::harness::Inputs;

use crate::arguments::{ConvertOptions, RawOptions};
use crate::{Result, Status, say, with_folder};

enum Art {
    Picture(Picture),
    Animation(Animation),
}

impl RawOptions {
    fn layout(&self, depth: u8) -> PlaneLayout {
        let mut layout = PlaneLayout::new(self.depth.unwrap_or(depth));
        (layout.interleaved, layout.mask) = (self.interleaved, self.mask);
        layout
    }
}

fn read(path: &Path, inputs: &Inputs) -> Result<Vec<u8>> {
    Ok(inputs.read(path).map_err(|error| blitbob::art::Error::from(error).in_file(path))?)
}

fn load(path: &Path, inputs: &Inputs, raw: &RawOptions, palette: &[Rgb]) -> Result<Art> {
    let bytes = read(path, inputs)?;
    let picture = match raw.size {
        Some((width, height)) => {
            Picture::from_planar(&bytes, width, height, raw.layout(1), palette)
                .map_err(|error| error.in_file(path))?
        }
        None if Animation::is_sprite_file(&bytes) => {
            return Ok(Art::Animation(Animation::load_from(path, inputs)?));
        }
        None => Picture::from_bytes(&bytes, path)?,
    };
    Ok(Art::Picture(picture))
}

pub fn convert(options: &ConvertOptions) -> Result {
    let ConvertOptions { input, output, raw, .. } = options;
    let format = Format::from_extension(output)?;
    let inputs = Inputs::default();
    let palette = match &options.palette {
        Some(path) => Picture::from_bytes(&read(path, &inputs)?, path)?
            .to_indexed()
            .map_err(|error| error.in_file(path))?
            .palette()
            .to_vec(),
        None => Vec::new(),
    };
    let art = load(input, &inputs, raw, &palette)?;
    inputs.spare([output])?;
    let mut picture = match art {
        Art::Picture(picture) => picture,
        Art::Animation(animation) => {
            animation.save_preview(with_folder(output)?, FrameRate::Pal)?;
            return Ok(Status::Good);
        }
    };
    picture
        .warnings()
        .iter()
        .for_each(|warning| crate::complain!("warning: {}: {warning}", input.display()));
    let in_input = |error: blitbob::art::Error| error.in_file(input);
    if !palette.is_empty() && raw.size.is_none() {
        let remapped = if picture.has_transparency() {
            picture.remap_bob(&palette)
        } else {
            picture.remap(&palette)
        };
        picture = remapped.map_err(in_input)?;
    }
    if format == Format::Raw {
        let indexed = picture.to_indexed().map_err(in_input)?;
        let layout = raw.layout(indexed.depth());
        write_file(with_folder(output)?, indexed.to_planar(layout).map_err(in_input)?)?;
        // The file itself cannot say this.
        let flags = [(layout.interleaved, " --interleaved"), (layout.mask, " --mask")]
            .map(|(on, flag)| if on { flag } else { "" });
        say!(
            "{}: --size {}x{} --depth {}{}",
            output.display(),
            indexed.width(),
            indexed.height(),
            layout.depth,
            flags.concat()
        );
    } else {
        picture.save(with_folder(output)?)?;
    }
    Ok(Status::Good)
}

/// One bad file does not stop the rest.
pub fn info(files: &[PathBuf], raw: &RawOptions) -> Status {
    let mut status = Status::Good;
    for path in files {
        match load(path, &Inputs::default(), raw, &[]) {
            Ok(Art::Picture(picture)) => say!("{}: {picture}", path.display()),
            Ok(Art::Animation(animation)) => say!("{}: {animation}", path.display()),
            Err(error) => {
                crate::complain!("error: {error}");
                status = Status::BadInput;
            }
        }
    }
    status
}
