//! Saving and restoring the blitter on any slot.
//!
//! A snapshot is the magic, a version byte, the state in postcard's encoding padded with zeros,
//! and a big-endian CRC-32 of all that.

use crate::Blitter;
use crate::sequencer::{AGA_FINISH_DELAY, TAIL_STEPS};
use crate::state::{Stage, State};

const MAGIC: &[u8; 7] = b"BLITTER";
const VERSION: u8 = 1;
const HEADER: usize = MAGIC.len() + 1;
const CHECKED: usize = Blitter::SNAPSHOT_LEN - 4;

/// Why bytes are not a snapshot of the blitter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// They are something else.
    #[error("not a blitter snapshot: it does not begin with BLITTER")]
    NotASnapshot,
    /// A later release wrote them.
    #[error("the blitter snapshot has format version {0}; this release reads up to {VERSION}")]
    Version(u8),
    /// There are too few or too many.
    #[error("the blitter snapshot has {0} bytes instead of {len}", len = Blitter::SNAPSHOT_LEN)]
    Length(usize),
    /// They were changed after they were written.
    #[error("the blitter snapshot is damaged: its checksum or its contents are wrong")]
    Damaged,
}

impl Blitter {
    /// The size of a snapshot in bytes.
    pub const SNAPSHOT_LEN: usize = 256;

    /// The whole state, in a form that every later release and every platform reads.
    ///
    /// ```
    /// # use blitbob_blitter::{Agnus, Blitter};
    /// let blitter = Blitter::new(Agnus::Ecs);
    /// assert_eq!(Blitter::from_snapshot(&blitter.snapshot()), Ok(blitter));
    /// ```
    #[expect(clippy::missing_panics_doc, reason = "every state fits")]
    pub fn snapshot(&self) -> [u8; Self::SNAPSHOT_LEN] {
        let mut bytes = [0; Self::SNAPSHOT_LEN];
        bytes[..MAGIC.len()].copy_from_slice(MAGIC);
        bytes[MAGIC.len()] = VERSION;
        let fits = postcard::to_slice(&self.0, &mut bytes[HEADER..CHECKED]).is_ok();
        assert!(fits, "the state encodes to under 200 bytes");
        let checksum = crc32fast::hash(&bytes[..CHECKED]);
        bytes[CHECKED..].copy_from_slice(&checksum.to_be_bytes());
        bytes
    }

    /// The blitter that [`snapshot`](Self::snapshot) saved.
    pub fn from_snapshot(bytes: &[u8]) -> Result<Self, SnapshotError> {
        match bytes.strip_prefix(MAGIC).ok_or(SnapshotError::NotASnapshot)? {
            [version, ..] if *version != VERSION => return Err(SnapshotError::Version(*version)),
            _ if bytes.len() != Self::SNAPSHOT_LEN => {
                return Err(SnapshotError::Length(bytes.len()));
            }
            _ => {}
        }
        let (body, checksum) = bytes.split_at(CHECKED);
        let mut state: State =
            postcard::from_bytes(&body[HEADER..]).or(Err(SnapshotError::Damaged))?;
        state.derive_all();
        let sound = checksum == crc32fast::hash(body).to_be_bytes() && state.is_possible();
        if sound { Ok(Self(state)) } else { Err(SnapshotError::Damaged) }
    }
}

impl State {
    fn is_possible(&self) -> bool {
        let mut addresses = self.pointers.into_iter().chain(self.pen.plot.map(|(at, _)| at));
        addresses.all(|at| self.offset(at, 0) == at)
            && self.late.is_possible()
            && self.late.newest().descending == self.con1.has(crate::control::Con1::DESC)
            && (self.d_pipeline || !self.d_due)
            && self.markers < 16
            && (self.finish_in == 0
                || self.finish_in <= AGA_FINISH_DELAY
                    && self.busy
                    && matches!(self.stage, Stage::Tail(_) | Stage::Idle))
            && self.pen.shift_change.unsigned_abs() <= 1
            && self.word_ended.is_possible()
            && self.interrupt.is_possible()
            && !matches!(self.stage, Stage::Tail(left) if left > TAIL_STEPS)
    }
}
