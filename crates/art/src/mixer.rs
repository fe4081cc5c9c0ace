//! Sound cues, mixed into a WAV file with integer arithmetic.

use std::collections::{BTreeMap, VecDeque};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use hound::{SampleFormat, WavSpec, WavWriter};

use crate::clip::Clip;
use crate::limits::{self, MAX_MIX_SECONDS, MAX_SOUND_SECONDS};
use crate::{AtomicFile, Error, FrameRate, Result, Warning, read_file};

/// A sound to play.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sound {
    /// Its file.
    pub path: PathBuf,
    /// In percent: 100 is unchanged, 200 double.
    #[doc(alias = "SNDVOL")]
    pub volume: u8,
}

impl Sound {
    /// A sound at a volume in percent.
    pub fn new(path: impl Into<PathBuf>, volume: u8) -> Self {
        Self { path: path.into(), volume }
    }
}

const RATE: u64 = Mixer::SAMPLE_RATE as u64;
const SPEC: WavSpec = WavSpec {
    channels: 2,
    sample_rate: Mixer::SAMPLE_RATE,
    bits_per_sample: 16,
    sample_format: SampleFormat::Int,
};

/// Mixes sounds into a 16-bit stereo WAV file, writing as it goes.
///
/// Sounds must be played in order of time. One that is missing, or is not WAV or Sun audio, is left out
/// with a warning. The file appears at [`finish`](Self::finish).
///
/// ```
/// use blitbob_art::{FrameRate, Mixer, Sound};
///
/// # let folder = tempfile::tempdir()?;
/// let mut mixer = Mixer::create(folder.path().join("run.wav"), FrameRate::Pal)?;
/// mixer.play(10, &Sound::new("tune.mid", 100))?;
/// let warnings = mixer.finish(50)?;
/// assert_eq!(warnings.len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Mixer {
    path: PathBuf,
    file: AtomicFile,
    samples_per_frame: u64,
    written: u64,
    /// Sums from `written` on, in hundredths so that volumes round only once.
    pending: VecDeque<[i64; 2]>,
    clips: BTreeMap<PathBuf, Vec<[i16; 2]>>,
    warnings: Vec<Warning>,
}

impl Mixer {
    /// Samples a second. A frame is a whole number of them at either rate.
    pub const SAMPLE_RATE: u32 = 44_100;

    /// Starts a mix.
    pub fn create(path: impl AsRef<Path>, rate: FrameRate) -> Result<Self> {
        let mut file = AtomicFile::create(&path)?;
        write_header(&mut file, 0).map_err(|error| error.in_file(&path))?;
        Ok(Self {
            path: path.as_ref().to_owned(),
            file,
            samples_per_frame: RATE / u64::from(rate.hertz()),
            written: 0,
            pending: VecDeque::new(),
            clips: BTreeMap::new(),
            warnings: Vec::new(),
        })
    }

    /// Starts a sound once `frames` frames have passed: 0 is the very beginning.
    pub fn play(&mut self, frames: u64, sound: &Sound) -> Result<()> {
        self.play_with(frames, sound, |path| read_file(path))
    }

    /// Like [`play`](Self::play), with the sound's file fetched by `read` when it is first needed.
    pub fn play_with(
        &mut self,
        frames: u64,
        sound: &Sound,
        read: impl FnOnce(&Path) -> Result<Vec<u8>>,
    ) -> Result<()> {
        let start = frames.saturating_mul(self.samples_per_frame);
        if start < self.written {
            return Err(Error::argument("sounds must be played in order of time"));
        }
        self.write_until(start).map_err(|error| error.in_file(&self.path))?;
        if !self.clips.contains_key(&sound.path) {
            self.keep(&sound.path, read(&sound.path).and_then(|bytes| decode(&bytes)));
        }
        let clip = &self.clips[&sound.path];
        self.pending.resize(self.pending.len().max(clip.len()), [0; 2]);
        for (sums, samples) in self.pending.iter_mut().zip(clip) {
            for (sum, &sample) in sums.iter_mut().zip(samples) {
                *sum += i64::from(sample) * i64::from(sound.volume);
            }
        }
        Ok(())
    }

    /// Completes the file, and tells which sounds were left out. It lasts `frames` frames, or
    /// until the last sound has ended if that is later.
    pub fn finish(mut self, frames: u64) -> Result<Vec<Warning>> {
        let last_sound = self.written + self.pending.len() as u64;
        let end = frames.saturating_mul(self.samples_per_frame).max(last_sound);
        self.write_until(end)
            .and_then(|()| write_header(&mut self.file, end))
            .map_err(|error| error.in_file(&self.path))?;
        self.file.commit().map(|()| self.warnings)
    }

    fn keep(&mut self, path: &Path, clip: Result<Vec<[i16; 2]>>) {
        // Forgetting costs only a second decoding, and bounds memory.
        if self.clips.values().map(Vec::len).sum::<usize>() as u64 > MAX_SOUND_SECONDS * RATE {
            self.clips.retain(|_, clip| clip.is_empty());
        }
        let clip = clip.unwrap_or_else(|error| {
            let cause = error.kind().to_string();
            self.warnings.push(Warning::SoundNotMixed { path: path.to_owned(), cause });
            Vec::new()
        });
        self.clips.insert(path.to_owned(), clip);
    }

    fn write_until(&mut self, end: u64) -> Result<()> {
        limits::check("the length of the mix in seconds", end / RATE, MAX_MIX_SECONDS)?;
        for _ in self.written..end {
            let sums = self.pending.pop_front().unwrap_or_default();
            let samples = sums.map(|sum| ((sum / 100).clamp(-32768, 32767) as i16).to_le_bytes());
            self.file.write_all(samples.as_flattened())?;
        }
        self.written = end;
        Ok(())
    }
}

/// A `WavWriter` never gives its file back to be committed, so it writes only the header.
fn write_header(file: &mut AtomicFile, samples: u64) -> Result<()> {
    let mut empty = std::io::Cursor::new(Vec::new());
    WavWriter::new(&mut empty, SPEC).and_then(WavWriter::finalize).map_err(Error::output)?;
    let mut header = empty.into_inner();
    let (end, data_bytes) = (header.len(), samples as u32 * 4);
    header[4..8].copy_from_slice(&(end as u32 - 8 + data_bytes).to_le_bytes());
    header[end - 4..].copy_from_slice(&data_bytes.to_le_bytes());
    file.rewind()?;
    Ok(file.write_all(&header)?)
}

/// A sound file as stereo at the mixer's rate, by linear interpolation.
fn decode(bytes: &[u8]) -> Result<Vec<[i16; 2]>> {
    let Clip { rate, channels, samples } = Clip::decode(bytes)?;
    let count = (samples.len() / channels) as u64;
    let source = |at: u64, side: usize| {
        i64::from(samples[at.min(count - 1) as usize * channels + side.min(channels - 1)])
    };
    let resampled = (0..(count * RATE).div_ceil(rate)).map(|n| {
        let (at, fraction) = (n * rate / RATE, (n * rate % RATE) as i64);
        [0, 1].map(|side| {
            let (from, to) = (source(at, side), source(at + 1, side));
            (from + (to - from) * fraction / RATE as i64) as i16
        })
    });
    Ok(resampled.collect())
}
