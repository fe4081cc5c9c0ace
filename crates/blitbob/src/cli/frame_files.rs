//! Writing a PNG for each frame, beside the emulation.

use std::path::PathBuf;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{JoinHandle, spawn};

use blitbob::Picture;
use blitbob::art::{Error, write_file};

use crate::Result;

/// The emulation waits if it gets further ahead, so that memory stays bounded.
const QUEUED: usize = 4;

type Job = (Picture, PathBuf);
type Written = std::result::Result<(), Error>;

pub struct FrameFiles {
    /// Nothing, once it has been finished.
    writer: Option<(SyncSender<Job>, JoinHandle<Written>)>,
}

impl FrameFiles {
    pub fn start() -> Self {
        let (sender, frames) = sync_channel(QUEUED);
        let write = |(picture, path): Job| write_file(path, picture.to_quick_png()?);
        Self { writer: Some((sender, spawn(move || frames.into_iter().try_for_each(write)))) }
    }

    pub fn push(&mut self, picture: Picture, path: PathBuf) -> Result<()> {
        match &self.writer {
            Some((sender, _)) if sender.send((picture, path)).is_ok() => Ok(()),
            _ => self.finish(),
        }
    }

    /// Waits for the files, and gives the error that stopped them, if one did.
    pub fn finish(&mut self) -> Result<()> {
        let Some((sender, thread)) = self.writer.take() else { return Ok(()) };
        drop(sender);
        Ok(thread.join().map_err(|_| "the writing of frames broke off")??)
    }
}

/// A run that ends in an error keeps the frames before it.
impl Drop for FrameFiles {
    fn drop(&mut self) {
        self.finish().unwrap_or_else(|error| crate::complain!("error: {error}"));
    }
}
