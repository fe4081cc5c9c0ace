//! A buffer that is never shown still has a width: the one with which it is written and read.

use std::collections::BTreeMap;
use std::sync::Arc;

use blitbob_blitter::Channel;

use crate::blit::{Blit, Site};
use crate::finding::{Cause, Findings};
use crate::{Found, World};

const MOST_SITES: usize = 16;

/// The latest blit of each site that wrote rows to no known bitmap.
#[derive(Clone, Debug, Default)]
pub(crate) struct Buffers(BTreeMap<Site, Arc<Blit>>);

impl Buffers {
    pub fn check(
        &mut self,
        blits: &[Arc<Blit>],
        found: &Found,
        world: &World,
        findings: &mut Findings,
    ) {
        // With no modulo, a blit may take any buffer as a run of words.
        let has_rows = |blit: &Blit, channel: Channel| {
            blit.uses(channel)
                && !blit.registers.is_line()
                && blit.registers.height > 2
                && blit.registers.modulos[channel as usize] > 0
        };
        for blit in blits {
            for channel in [Channel::A, Channel::B].into_iter().filter(|&it| has_rows(blit, it)) {
                let read = blit.hull(channel);
                let writer = self.0.values().find(|writer| {
                    let written = writer.hull(Channel::D);
                    let apart = writer.stride(Channel::D).abs_diff(blit.stride(channel));
                    (1..=4).contains(&apart) && read.start < written.end && written.start < read.end
                });
                if let Some(writer) = writer {
                    let (site, step) = (writer.site(), writer.stride(Channel::D));
                    findings.hint(blit, Cause::WrittenOtherwise { channel, writer: site, step });
                }
            }
            let has_room = self.0.len() < MOST_SITES || self.0.contains_key(&blit.site());
            let is_unknown = || found.at(blit.pointer(Channel::D), world).is_none();
            if has_room && has_rows(blit, Channel::D) && is_unknown() {
                self.0.insert(blit.site(), blit.clone());
            }
        }
    }
}
