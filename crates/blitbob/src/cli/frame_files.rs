//! Writing a PNG for each frame, beside the emulation.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{JoinHandle, spawn};

use blitbob::art::write_file;
use blitbob::harness::Inputs;
use blitbob::{Error, Picture};
use tempfile::TempDir;

/// The emulation waits if it gets further ahead, so that memory stays bounded.
const QUEUED: usize = 4;

type Job = (Picture, PathBuf);
type Written = Result<(), blitbob::art::Error>;

pub struct FrameFiles {
    folder: PathBuf,
    /// Nothing, once it has stopped.
    writer: Option<(SyncSender<Job>, JoinHandle<Written>)>,
    /// Frames whose files are there already wait here, since the program may yet read those.
    replacements: Option<(TempDir, Vec<u64>)>,
}

pub fn frame_file(folder: &Path, frame: u64) -> PathBuf {
    folder.join(format!("frame-{frame:04}.png"))
}

impl FrameFiles {
    pub fn start(folder: &Path) -> Result<Self, Error> {
        crate::make_folder(folder)?;
        let (sender, frames) = sync_channel(QUEUED);
        let write = |(picture, path): Job| write_file(path, picture.to_quick_png()?);
        let writer = Some((sender, spawn(move || frames.into_iter().try_for_each(write))));
        Ok(Self { folder: folder.into(), writer, replacements: None })
    }

    fn fault(&self, error: std::io::Error) -> Error {
        blitbob::art::Error::from(error).in_file(&self.folder).into()
    }

    pub fn push(&mut self, picture: Picture, frame: u64) -> Result<(), Error> {
        let mut path = frame_file(&self.folder, frame);
        if path.exists() {
            let (waiting, mut frames) = match self.replacements.take() {
                Some(replacements) => replacements,
                None => (TempDir::new().map_err(|error| self.fault(error))?, Vec::new()),
            };
            path = frame_file(waiting.path(), frame);
            frames.push(frame);
            self.replacements = Some((waiting, frames));
        }
        match &self.writer {
            Some((sender, _)) if sender.send((picture, path)).is_ok() => Ok(()),
            _ => self.wait(),
        }
    }

    /// Waits for the files, and gives the error that stopped them, if one did.
    fn wait(&mut self) -> Result<(), Error> {
        let Some((sender, thread)) = self.writer.take() else { return Ok(()) };
        drop(sender);
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
    }

    /// Puts every frame in place, unless one would replace any of the `inputs`.
    pub fn finish(mut self, inputs: &Inputs) -> Result<(), Error> {
        self.wait()?;
        let Some((waiting, frames)) = &self.replacements else { return Ok(()) };
        inputs.spare(frames.iter().map(|&frame| frame_file(&self.folder, frame)))?;
        for &frame in frames {
            let png = blitbob::art::read_file(frame_file(waiting.path(), frame))?;
            write_file(frame_file(&self.folder, frame), png)?;
        }
        Ok(())
    }
}

/// No file is left half written.
impl Drop for FrameFiles {
    fn drop(&mut self) {
        self.wait().unwrap_or_else(|error| crate::complain!("error: {error}"));
    }
}
