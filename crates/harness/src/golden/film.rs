//! The pictures of all hashed frames in one small file. They are never judged: they are what a
//! frame with a wrong hash is shown beside.
//!
//! After [`HEADER`] comes an LZMA2 stream of the pictures, without repeats. Each is its width, its
//! height, a count of new colours, those as RGB, and for each pixel its colour's number among all
//! so far. Numbers are little-endian words. The window holds many pictures, so what has only moved
//! or scrolled costs little.

use std::collections::HashMap;
use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use blitbob_art::{Picture, Rgb};
use lzma_rust2::{Lzma2Options, Lzma2Reader, Lzma2Writer};

use super::FrameHash;
use crate::limits::MAX_FILM_BYTES;

const HEADER: &[u8] = b"blitbob film 1\n";
const WINDOW: u32 = 4 << 20;
const LARGEST_PICTURE: usize = 1 << 24;

pub(crate) struct FilmWriter {
    stream: Lzma2Writer<Vec<u8>>,
    colours: HashMap<Rgb, u16>,
    /// It has reached its limit, and takes no more pictures.
    pub is_full: bool,
}

impl FilmWriter {
    pub fn new() -> Self {
        let mut options = Lzma2Options::with_preset(2);
        options.lzma_options.dict_size = WINDOW;
        Self {
            stream: Lzma2Writer::new(HEADER.into(), options),
            colours: HashMap::new(),
            is_full: false,
        }
    }

    /// Adds a picture that differs from the one before.
    pub fn push(&mut self, picture: &Picture) -> io::Result<()> {
        let record = self.record(picture).filter(|_| self.stream.inner().len() < MAX_FILM_BYTES);
        self.is_full |= record.is_none();
        record.filter(|_| !self.is_full).map_or(Ok(()), |record| self.stream.write_all(&record))
    }

    fn record(&mut self, picture: &Picture) -> Option<Vec<u8>> {
        let (mut new, mut numbers) = (Vec::new(), Vec::new());
        for run in picture.to_rgb().chunk_by(|a, b| a == b) {
            let next = u16::try_from(self.colours.len() + 1).ok()? - 1;
            let number = *self.colours.entry(run[0]).or_insert_with(|| {
                new.push(run[0]);
                next
            });
            numbers.resize(numbers.len() + run.len(), number.to_le_bytes());
        }
        let [width, height, count] =
            [picture.width(), picture.height(), new.len()].map(|it| u16::try_from(it).ok());
        let head = [width?, height?, count?].map(u16::to_le_bytes);
        Some([head.as_flattened(), new.as_flattened(), numbers.as_flattened()].concat())
    }

    pub fn finish(self) -> io::Result<Vec<u8>> {
        self.stream.finish()
    }
}

/// Gives the pictures of frames, in their order.
pub(crate) struct FilmReader {
    stream: Lzma2Reader<Cursor<Vec<u8>>>,
    colours: Vec<Rgb>,
    /// The first frame of each picture that has yet to be read, the next one last.
    coming: Vec<FrameHash>,
    latest: Option<Picture>,
}

impl FilmReader {
    /// The film that goes with these hashes, if there is a file of this version.
    pub fn open(path: &Path, hashes: &[FrameHash]) -> Option<Self> {
        let packed = blitbob_art::read_file(path).ok()?.strip_prefix(HEADER)?.to_vec();
        let coming = hashes.chunk_by(FrameHash::shows_the_same).map(|run| run[0]).rev().collect();
        Some(Self {
            stream: Lzma2Reader::new(Cursor::new(packed), WINDOW, None),
            colours: Vec::new(),
            coming,
            latest: None,
        })
    }

    /// Nothing, if the film ends sooner, is damaged or is of other hashes.
    pub fn picture(&mut self, frame: u64) -> Option<&Picture> {
        while let Some(hash) = self.coming.pop_if(|hash| hash.frame() <= frame) {
            self.latest = self.read().filter(|it| FrameHash::of_picture(it).shows_the_same(&hash));
            if self.latest.is_none() {
                self.coming.clear();
            }
        }
        self.latest.as_ref()
    }

    fn items<const BYTES: usize>(&mut self, count: usize) -> Option<Vec<[u8; BYTES]>> {
        let mut items = vec![[0; BYTES]; Some(count).filter(|&it| it <= LARGEST_PICTURE)?];
        self.stream.read_exact(items.as_flattened_mut()).ok().map(|()| items)
    }

    fn read(&mut self) -> Option<Picture> {
        let number = |bytes: [u8; 2]| usize::from(u16::from_le_bytes(bytes));
        let [width, height, count] = <[_; 3]>::try_from(self.items(3)?).ok()?.map(number);
        let new = self.items(count)?;
        self.colours.extend(new);
        let pixels =
            self.items(width * height)?.into_iter().map(|it| self.colours.get(number(it)).copied());
        Picture::from_rgb(width, height, pixels.collect::<Option<_>>()?).ok()
    }
}
