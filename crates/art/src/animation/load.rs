//! From a `[SPRITE]` file and the files that it names to an animation.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use blitbob_files::Inputs;

use super::syntax::{self, Line};
use super::{Animation, check_pixels};
use crate::{Error, ErrorKind, Format, Picture, Result, Sound};

impl Animation {
    /// Whether a file's content starts like a `[SPRITE]` file.
    pub fn is_sprite_file(bytes: &[u8]) -> bool {
        let text = String::from_utf8_lossy(bytes);
        syntax::lines(&text).next().is_some_and(|(_, line)| syntax::is_header(line))
    }

    /// Reads a `[SPRITE]` file and its bitmaps. A name that is not found as written is looked
    /// for in other letter case.
    #[doc(alias("vg_sprite_createfromfile", "createfromfile"))]
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_from(path, &Inputs::default())
    }

    /// Like [`load`](Self::load), with every file read through `inputs`.
    ///
    /// ```
    /// use blitbob_art::Animation;
    /// use blitbob_files::{InMemory, Inputs};
    ///
    /// let files = InMemory::from_iter([
    ///     ("dot.ppm", "P3 1 1 255 255 0 0"),
    ///     ("sprites/dot.sprite", "[SPRITE]\n../DOT.PPM LOOP=3 ZOOM=4,2"),
    /// ]);
    /// let dot = Animation::load_from("sprites/dot.sprite", &Inputs::new(files))?;
    /// assert_eq!((dot.size(), dot.cycle_ticks()), ((4, 2), 3));
    /// # Ok::<(), blitbob_art::Error>(())
    /// ```
    pub fn load_from(path: impl AsRef<Path>, inputs: &Inputs) -> Result<Self> {
        let path = path.as_ref();
        let folder = path.parent().unwrap_or(path);
        let loader = Loader { folder, inputs, bitmaps: BTreeMap::new(), animation: Self::new() };
        let bytes = inputs.read(path).map_err(Error::from);
        let parsed = bytes.and_then(|bytes| loader.parse(&String::from_utf8_lossy(&bytes)));
        parsed.map_err(|error| error.in_file(path))
    }
}

struct Loader<'a> {
    folder: &'a Path,
    inputs: &'a Inputs,
    bitmaps: BTreeMap<PathBuf, Picture>,
    animation: Animation,
}

impl Loader<'_> {
    fn parse(mut self, text: &str) -> Result<Animation> {
        let mut lines = syntax::lines(text);
        match lines.next() {
            Some((_, line)) if line.eq_ignore_ascii_case("[SPRITE]") => {}
            Some((place, line)) if syntax::is_header(line) => {
                return Err(syntax::later_version().at(place));
            }
            Some((place, _)) => {
                return Err(Error::malformed("expected [SPRITE], in UTF-8 text").at(place));
            }
            None => return Err(Error::malformed("the file is empty; expected [SPRITE]")),
        }
        for (place, text) in lines {
            Line::parse(text).and_then(|line| self.add(&line)).map_err(|error| error.at(place))?;
        }
        if self.animation.elements.is_empty() {
            return Err(Error::malformed("no bitmap follows [SPRITE]"));
        }
        Ok(self.animation)
    }

    fn add(&mut self, line: &Line) -> Result<()> {
        let mut picture = self.bitmap(line.bitmap)?;
        if let Some((x, y)) = line.zoom {
            picture = picture.zoom(x, y)?;
        }
        if let Some(degrees) = line.degrees {
            picture = picture.rotate(degrees)?;
        }
        if let Some(axis) = line.mirror {
            picture = picture.mirror(axis);
        }
        let sound = line.sound.map(|name| Sound::new(self.path(name), line.volume.unwrap_or(100)));
        self.animation.add(picture, line.ticks.unwrap_or(1), sound)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.inputs.walk(self.folder, Path::new(&name.replace('\\', "/")))
    }

    fn bitmap(&mut self, name: &str) -> Result<Picture> {
        let path = self.path(name);
        if !self.bitmaps.contains_key(&path) {
            let picture = self
                .inputs
                .read(&path)
                .map_err(Error::from)
                .and_then(|bytes| Picture::from_bytes(&bytes, &path))
                .and_then(key_out_black)
                .map_err(|error| ErrorKind::Bitmap(Box::new(error.in_file(&path))))?;
            self.bitmaps.insert(path.clone(), picture);
            check_pixels(self.bitmaps.values().map(|picture| picture.area() as u64).sum())?;
        }
        Ok(self.bitmaps[&path].clone())
    }
}

/// VgaGames' rule for its own formats: the darkest colour of the game's six-bit palette is
/// transparent. Until there is a palette, that is black.
fn key_out_black(picture: Picture) -> Result<Picture> {
    let has_alpha = picture.has_transparency() && picture.format != Some(Format::Vga);
    if has_alpha || !picture.format.is_some_and(Format::is_of_vgagames) {
        return Ok(picture);
    }
    let mask =
        picture.to_rgb().into_iter().map(|colour| colour.map(|it| it / 4) != [0; 3]).collect();
    picture.with_mask(mask)
}
