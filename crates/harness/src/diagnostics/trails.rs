//! Trails: BOB pixels that outlive the restore that should have removed them.
//!
//! A round is a frame in which BOBs are drawn into a bitmap. Each word that a BOB covers is
//! remembered as it was. Two rounds after it was last covered, it must be so again.

use std::collections::BTreeMap;
use std::sync::Arc;

use blitbob_blitter::{Channel, ChipAddr};
use blitbob_chipset::ChipRam;

use crate::{Blit, Buffer, Diagnostic, DiagnosticKind, Frame};

/// A round may spill over into the next frame, so one round later is too soon to tell.
const ROUNDS_OF_GRACE: u64 = 2;

#[derive(Clone, Debug, Default)]
pub(crate) struct Trails(BTreeMap<ChipAddr, Watch>);

#[derive(Clone, Debug, Default)]
struct Watch {
    round: u64,
    /// The latest round with a restore, and that blit. Without any, BOBs are stamped on purpose.
    restored: Option<(u64, String)>,
    covered: BTreeMap<ChipAddr, Covered>,
}

#[derive(Clone, Debug)]
struct Covered {
    clean: u16,
    round: u64,
    by: Arc<str>,
}

impl Trails {
    pub fn follow(&mut self, frame: &Frame, ram: &ChipRam, declared: &[Buffer]) -> Vec<Diagnostic> {
        let follow = |buffer: &Buffer| {
            // The handler leaves trails only where Flags ask for them.
            let inside = |blit: &&Blit| {
                blit.purpose.is_none() && buffer.extent().contains(&blit.registers.pointers[3].0)
            };
            let blits: Vec<_> = frame.blits.iter().filter(inside).collect();
            self.0.entry(buffer.planes[0]).or_default().follow(&blits, ram, buffer)
        };
        declared.iter().filter_map(follow).collect()
    }
}

impl Watch {
    fn follow(&mut self, blits: &[&Blit], ram: &ChipRam, buffer: &Buffer) -> Option<Diagnostic> {
        self.round += u64::from(blits.iter().any(|blit| blit.is_cookie_cut()));
        let round = self.round;
        for blit in blits {
            if blit.is_cookie_cut() {
                let by: Arc<str> = blit.to_string().into();
                for (address, &clean) in blit.registers.addresses(Channel::D).zip(&blit.covered) {
                    let word = self.covered.entry(address).or_insert(Covered {
                        clean,
                        round,
                        by: by.clone(),
                    });
                    (word.round, word.by) = (round, by.clone());
                }
            } else if blit.is_plain_copy() && !self.covered.is_empty() {
                self.restored = Some((round, blit.to_string()));
            }
        }

        let due: Vec<_> =
            self.covered.extract_if(.., |_, word| word.round + ROUNDS_OF_GRACE <= round).collect();
        let (restored_in, restore) = self.restored.as_ref()?;
        let (address, word) = due.iter().find(|(address, word)| {
            *restored_in > word.round && ram.word(*address) != word.clean
        })?;
        let (plane, x, y) = buffer.locate(address.0)?;
        let x = x + (ram.word(*address) ^ word.clean).leading_zeros();
        let text = format!(
            "{}: its pixels at ({x}, {y}) in plane {plane} of `{}` are still there after the restore ({restore}); \
             check that restore's BLTDPT and BLTSIZE, and that BOBs are restored in reverse order",
            word.by, buffer.name
        );
        Some(Diagnostic { kind: DiagnosticKind::Trail, blit: None, text })
    }
}
