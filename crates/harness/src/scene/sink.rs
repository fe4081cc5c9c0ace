//! What takes in a scene's frames: goldens, hashes, movies and reports.

use crate::Detail;

use super::Play;
use crate::Result;

/// What must be recorded in a frame, beyond what the scene itself needs. Less is quicker.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// How much of the chipset's log.
    pub detail: Detail,
    /// The next frame whose [picture](Play::picture) will be asked for: this one or a later one.
    pub next_picture: Option<u64>,
    /// That frame goes into a report, with the screen as it then is.
    pub is_reported: bool,
}

/// What [`Play::run`] gives each frame to. `()` takes nothing.
///
/// ```
/// use blitbob_harness::{Error, Play, Scene, Sink};
///
/// struct Count(u64);
///
/// impl Sink for Count {
///     fn frame(&mut self, _: &mut Play) -> Result<(), Error> {
///         Ok(self.0 += 1)
///     }
/// }
///
/// let mut count = Count(0);
/// Scene::parse("a.toml", "frames = 3")?.start()?.run(&mut count)?;
/// assert_eq!(count.0, 3);
/// # Ok::<(), Error>(())
/// ```
pub trait Sink {
    /// What it needs of the coming frame.
    fn needs(&self, _frame: u64) -> Needs {
        Needs::default()
    }

    /// Takes a frame that has been run and judged.
    fn frame(&mut self, play: &mut Play) -> Result;

    /// Takes what there is of the frame in which the run broke off.
    fn broken_frame(&mut self, _play: &mut Play) -> Result {
        Ok(())
    }

    /// The run stops after this frame, unjudged, if it has not ended by then.
    fn last_frame(&self) -> u64 {
        u64::MAX
    }
}

impl Sink for () {
    fn frame(&mut self, _: &mut Play) -> Result {
        Ok(())
    }
}
