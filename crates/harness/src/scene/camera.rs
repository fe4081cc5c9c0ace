//! The pictures of a game's passes.
//!
//! A pass's picture is shown when the machine is already in a later pass. So the camera plays the
//! scene a second time, a little ahead, and books each new picture to the pass whose work it shows.
//! A pass has the last picture that is booked to it, or else that of the pass before.

use super::play::Role;
use std::collections::{BTreeSet, VecDeque};

use blitbob_analysis::Detail;
use blitbob_art::Picture;
use blitbob_chipset::NEVER;

use super::{Play, Scene};
use crate::machine::Pause;
use crate::{FrameHash, Machine, Result, Source};

/// Drawing is shown at most so many passes later. What shows later still is the work of the pass
/// that has brought it on.
const LONGEST_LAG: u64 = 4;
/// What a pass has done is on the screen within so many video frames.
const SETTLING: u64 = 3;
/// A pass that has lasted so many video frames is not going to show an earlier one's picture.
const PATIENCE: u64 = 250;

/// A picture that differs from the one before.
#[derive(Clone, Debug)]
pub(super) struct Taken {
    pass: u64,
    /// It shows a newly drawn buffer, which is surer than the other signs of its pass.
    is_drawn: bool,
    pub picture: Picture,
    pub hash: FrameHash,
    /// The machine just after it was shown, if a pixel of it may have to be explained.
    pub witness: Option<Box<Machine>>,
}

#[derive(Clone, Debug)]
pub(super) struct Camera<'a> {
    play: Play<'a>,
    blamed: BTreeSet<u64>,
    /// In the order of their passes.
    taken: VecDeque<Taken>,
    /// The latest pass whose buffer has been swapped in.
    swapped: u64,
    /// The video frames in which the latest passes began.
    begun: VecDeque<(u64, u64)>,
    /// Video frames since the program exited.
    since_exit: u64,
    has_ended: bool,
}

impl<'a> Camera<'a> {
    pub fn new(scene: &'a Scene, blamed: BTreeSet<u64>) -> Result<Self> {
        let mut play = scene.set_up()?;
        play.role = Role::Input;
        play.machine.stamp_passes();
        play.machine.set_detail(if blamed.is_empty() { Detail::Off } else { Detail::Blits });
        play.want_pictures(true);
        Ok(Self {
            play,
            blamed,
            taken: VecDeque::new(),
            swapped: 0,
            begun: VecDeque::new(),
            since_exit: 0,
            has_ended: false,
        })
    }

    /// The picture of a pass. None may then be asked for that is earlier.
    pub fn take(&mut self, pass: u64) -> Result<&Taken> {
        while !self.is_final(pass) {
            self.run_part()?;
            self.forget_before(pass);
        }
        self.forget_before(pass);
        self.taken.front().ok_or(crate::Invalid::NoScreen.into())
    }

    fn forget_before(&mut self, pass: u64) {
        while self.taken.get(1).is_some_and(|next| next.pass <= pass) {
            self.taken.pop_front();
        }
        while self.begun.pop_front_if(|(begun, _)| *begun <= pass + LONGEST_LAG).is_some() {}
    }

    /// Whether no more pictures can be booked to a pass.
    fn is_final(&self, pass: u64) -> bool {
        let machine = &self.play.machine;
        let is_settled = |&(begun, since): &(u64, u64)| {
            begun > pass + LONGEST_LAG && machine.chips().position().frame >= since + SETTLING
        };
        self.has_ended
            || self.taken.iter().any(|it| it.is_drawn && it.pass > pass)
            || self.begun.front().is_some_and(is_settled)
            || self.play.present_frame() > pass && machine.video_frames_in_pass() >= PATIENCE
    }

    /// Whether a picture that is shown now could be that of a blamed pass.
    fn is_near_blame(&self) -> bool {
        let pass = self.play.present_frame();
        self.blamed
            .range(pass.saturating_sub(2 * LONGEST_LAG)..=pass + LONGEST_LAG)
            .next()
            .is_some()
    }

    fn run_part(&mut self) -> Result {
        let is_near_blame = self.is_near_blame();
        self.play.machine.set_provenance(is_near_blame);
        let before = self.play.machine.chips().position().frame;
        // An error is the scene's own run's to tell, if that comes so far and has a picture until then.
        let pause = match self.play.run_part(NEVER) {
            Ok(pause) => pause,
            Err(error) => {
                self.has_ended = true;
                return if self.taken.is_empty() { Err(error) } else { Ok(()) };
            }
        };
        let machine = &self.play.machine;
        let video_frame = machine.chips().position().frame;
        if pause == Pause::FrameOver {
            self.begun.push_back((self.play.present_frame(), video_frame));
        }
        self.since_exit += u64::from(machine.exit().is_some());
        self.has_ended = self.since_exit > SETTLING;
        if video_frame > before { self.look(is_near_blame) } else { Ok(()) }
    }

    fn look(&mut self, is_near_blame: bool) -> Result {
        let machine = &self.play.machine;
        let shown = machine.probes().shown_passes();
        // A panel that is drawn while it is on show runs ahead of a playfield that is swapped in.
        let is_fresh = |&pass: &u64| pass > self.swapped && pass + LONGEST_LAG >= shown.changed;
        let drawn = shown.swapped.filter(is_fresh);
        self.swapped = self.swapped.max(shown.swapped.unwrap_or(0));

        let hash = FrameHash::of(machine, &Source::Screen)?;
        let witness = || is_near_blame.then(|| Box::new(machine.clone()));
        if let Some(last) = self.taken.back_mut().filter(|last| last.hash.shows_the_same(&hash)) {
            last.witness = last.witness.take().or_else(witness);
            return Ok(());
        }
        let pass =
            drawn.unwrap_or(shown.changed.max(self.taken.back().map_or(0, |last| last.pass)));
        while self.taken.pop_back_if(|last| last.pass >= pass).is_some() {}
        let picture = machine.picture(&Source::Screen)?;
        self.taken.push_back(Taken {
            pass,
            is_drawn: drawn.is_some(),
            picture,
            hash,
            witness: witness(),
        });
        Ok(())
    }
}
