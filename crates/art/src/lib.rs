//! Amiga pictures, palettes and VgaGames sprite files, to and from planar data.
//!
//! - [`Picture`] reads IFF, PNG, BMP, PPM and `.vga` files, maps them to a palette, turns them
//!   into bitplanes and back, and saves them.
//! - [`Animation`] reads and plays `[SPRITE]` files.
//! - [`Movie`] writes APNG and GIF frame by frame, and [`Mixer`] writes the sound to go with it.
//!
//! Sizes are held against [`limits`] before memory is taken, and every file is written through
//! an [`AtomicFile`].
//!
//! ```
//! use blitbob_art::{PlaneLayout, Picture};
//!
//! let palette = vec![[0, 0, 0], [255, 0, 0], [0, 255, 0], [0, 0, 255]];
//! let picture = Picture::from_indices(4, 1, vec![0, 1, 2, 3], palette)?;
//! assert_eq!(picture.to_planar(PlaneLayout::new(2))?, [0x50, 0, 0x30, 0]);
//! # Ok::<(), blitbob_art::Error>(())
//! ```

mod animation;
mod clip;
mod colour;
mod error;
mod file;
mod format;
pub mod limits;
mod mixer;
mod movie;
mod nearest;
mod picture;
mod planar;
mod summary;
mod transform;

pub use animation::{Animation, Element, Tick};
pub use colour::Rgb;
pub use error::{Error, ErrorKind, Place, Warning};
pub use file::{AtomicFile, read_file, write_file};
pub use format::Format;
pub use mixer::{Mixer, Sound};
pub use movie::{FrameRate, Movie};
pub use picture::{ColourMode, Picture};
pub use planar::PlaneLayout;
pub use transform::{Axis, Zoom};

type Result<T> = std::result::Result<T, Error>;
