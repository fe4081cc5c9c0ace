//! From a `[SPRITE]` file and the files that it names to an animation.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::syntax::{self, Line};
use super::{Animation, check_pixels};
use crate::{Error, ErrorKind, Format, Picture, Result, Sound, read_file};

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
        Loader::load(path.as_ref(), &mut |path| read_file(path), find_on_disk)
    }

    /// Like [`load`](Self::load), with every file fetched by `read`, the `[SPRITE]` file first.
    ///
    /// `read` is given paths that are joined to the folder of `path`, with `.` and `..` worked out.
    ///
    /// ```
    /// use blitbob_art::Animation;
    ///
    /// let dot = Animation::load_with("sprites/dot.sprite", |path| {
    ///     Ok(match path.to_str() {
    ///         Some("dot.ppm") => b"P3 1 1 255 255 0 0".to_vec(),
    ///         _ => b"[SPRITE]\n../dot.ppm LOOP=3 ZOOM=4,2".to_vec(),
    ///     })
    /// })?;
    /// assert_eq!((dot.size(), dot.cycle_ticks()), ((4, 2), 3));
    /// # Ok::<(), blitbob_art::Error>(())
    /// ```
    pub fn load_with(
        path: impl AsRef<Path>,
        mut read: impl FnMut(&Path) -> Result<Vec<u8>>,
    ) -> Result<Self> {
        Loader::load(path.as_ref(), &mut read, |folder, name| tidy(&folder.join(name)))
    }
}

type Read<'a> = &'a mut dyn FnMut(&Path) -> Result<Vec<u8>>;
/// From the sprite file's folder and a name in the file to a path.
type Find = fn(&Path, &Path) -> PathBuf;

struct Loader<'a> {
    folder: &'a Path,
    read: Read<'a>,
    find: Find,
    bitmaps: BTreeMap<PathBuf, Picture>,
    animation: Animation,
}

impl<'a> Loader<'a> {
    fn load(path: &'a Path, read: Read<'a>, find: Find) -> Result<Animation> {
        let bytes = read(path).map_err(|error| error.in_file(path))?;
        let folder = path.parent().unwrap_or(path);
        let loader =
            Self { folder, read, find, bitmaps: BTreeMap::new(), animation: Animation::new() };
        loader.parse(&String::from_utf8_lossy(&bytes)).map_err(|error| error.in_file(path))
    }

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
        (self.find)(self.folder, Path::new(&name.replace('\\', "/")))
    }

    fn bitmap(&mut self, name: &str) -> Result<Picture> {
        let path = self.path(name);
        if !self.bitmaps.contains_key(&path) {
            let picture = (self.read)(&path)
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

fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            _ => tidy.push(part),
        }
    }
    tidy
}

/// Files from the Amiga and from Windows are named with no regard to letter case.
fn find_on_disk(folder: &Path, name: &Path) -> PathBuf {
    name.components().fold(folder.to_owned(), |folder, part| {
        let exact = folder.join(part);
        if exact.exists() {
            return exact;
        }
        let wanted = part.as_os_str().to_string_lossy().to_lowercase();
        let entries = fs::read_dir(Path::new(".").join(&folder)).into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name());
        let found = names.filter(|name| name.to_string_lossy().to_lowercase() == wanted).min();
        found.map_or(exact, |name| folder.join(name))
    })
}
