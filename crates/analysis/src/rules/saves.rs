//! Holding each restore of a background against the save that it undoes.

use std::collections::BTreeMap;
use std::sync::Arc;

use blitbob_blitter::{Channel, Slots};

use crate::blit::Blit;
use crate::finding::{Cause, Findings};
use crate::{Found, World};

const MOST_KEPT: usize = 2048;
/// With three buffers at half the frame rate, a save waits for six frames.
const LONGEST_WAIT: Slots = Slots(8 * 313 * blitbob_chipset::LINE.0);
/// How many saves before an address are looked at for reaching it.
const NEIGHBOURS: usize = 4;

#[derive(Clone, Debug)]
struct Save {
    blit: Arc<Blit>,
    /// The plane that it read, and how far its buffer is from the place there.
    mapping: Option<(usize, u32)>,
    /// A later save of another place that went over it.
    spoilt_by: Option<Arc<Blit>>,
}

/// The copies that have yet to be put back, by where they went and where they came from.
#[derive(Clone, Debug, Default)]
pub(super) struct Saves(BTreeMap<(u32, u32), Save>);

impl Saves {
    /// Takes a plain copy from A to D.
    pub fn follow(
        &mut self,
        copy: &Arc<Blit>,
        found: &Found,
        world: &World,
        findings: &mut Findings,
    ) {
        let (from, to) = (copy.pointer(Channel::A), copy.pointer(Channel::D));
        if found.at(to, world).is_none() {
            let place = found.at(from, world).and_then(|bitmap| bitmap.plane_of(from));
            self.add(copy, place.map(|(plane, offset)| (plane, to.wrapping_sub(offset))));
        } else if let Some(save) = self.0.remove(&(from, to)) {
            check_restore(copy, &save, findings);
        }
    }

    fn add(&mut self, copy: &Arc<Blit>, mapping: Option<(usize, u32)>) {
        if self.0.len() == MOST_KEPT {
            self.0.clear();
        }
        let (from, to) = (copy.pointer(Channel::A), copy.pointer(Channel::D));
        let before = self.0.range_mut(..(copy.hull(Channel::D).end, 0)).rev();
        for (&(old_to, _), old) in before.take(NEIGHBOURS) {
            // Pieces of one picture may overlap, as may the same piece of both buffers of a swap.
            let differs = old.mapping.zip(mapping).is_some_and(|(old, new)| old != new);
            if differs
                && old.blit.site() == copy.site()
                && (old.blit.writes(to) || copy.writes(old_to))
            {
                old.spoilt_by.get_or_insert_with(|| copy.clone());
            }
        }
        self.0.insert((to, from), Save { blit: copy.clone(), mapping, spoilt_by: None });
    }
}

fn check_restore(
    restore: &Blit,
    Save { blit: save, spoilt_by, .. }: &Save,
    findings: &mut Findings,
) {
    if save.stride(Channel::A) != restore.stride(Channel::D) {
        return;
    }
    let skewed =
        save.stride(Channel::D) != restore.stride(Channel::A) && restore.registers.height > 1;
    // Putting back less than was saved may be enough; if it is not, a trail will tell.
    let more = restore.registers.width > save.registers.width
        || restore.registers.height > save.registers.height;
    if skewed || more {
        let (size, modulo) = (save.size(), save.registers.modulos[Channel::D as usize]);
        findings.warn(restore, Cause::RestoreDiffers { save: save.site(), size, modulo });
    } else if let Some(later) = spoilt_by
        && restore.size() == save.size()
        && restore.start - save.start < LONGEST_WAIT
    {
        let earlier = save.hull(Channel::D);
        findings.warn(later, Cause::SavedOver { earlier, restore: restore.site() });
    }
}
