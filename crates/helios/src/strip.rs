//! Copper strips: a program's own WAITs and MOVEs, which are merged into the display's list.

use blitbob_blitter::ChipAddr;

use crate::error::{Result, require};
use crate::field::{peek, poke, private_fields};
use crate::heap::{self, Kind};
use crate::{Error, Helios, Host, stage};

const MOST_INSTRUCTIONS: u16 = 800;
/// The last slot of line 255, after which the Copper's eight bits of line start again.
pub(crate) const WRAP: [u16; 2] = [0xFFDF, 0xFFFE];

// These follow the instructions, so that a strip's address is that of its first.
private_fields! { 4 * MOST_INSTRUCTIONS as u32;
    LENGTH: u16,
    FINISHED: bool,
    WRAPPED: bool,
    ADDED: bool,
    LINKED: bool,
    => SIZE
}

/// Strips of the display, as a Forth program makes its own.
impl Helios {
    fn strips<H: Host + ?Sized>(self, host: &H) -> Result<Vec<ChipAddr>> {
        Ok(self.blocks(host, Kind::Strip)?.iter().map(|block| block.at).collect())
    }

    fn open_strip<H: Host + ?Sized>(self, host: &H) -> Result<ChipAddr> {
        let open = self.strips(host)?.into_iter().find(|&at| !FINISHED.get(host, at));
        open.ok_or_else(|| Error::Argument("no Copper list has been started".into()))
    }

    /// COPPERSTART, which drops an unfinished one.
    pub fn start_strip<H: Host + ?Sized>(self, host: &mut H) -> Result<ChipAddr> {
        if let Ok(open) = self.open_strip(host) {
            heap::release(host, open, Kind::Strip);
        }
        self.claim(host, SIZE.into(), Kind::Strip)
    }

    /// Appends an instruction. A WAIT that is `past_line_255` gets the wrap before it.
    pub fn extend_strip<H: Host + ?Sized>(
        self,
        host: &mut H,
        instruction: [u16; 2],
        past_line_255: bool,
    ) -> Result {
        let at = self.open_strip(host)?;
        let wrap = (past_line_255 && !WRAPPED.get(host, at)).then_some(WRAP);
        for [first, second] in wrap.into_iter().chain([instruction]) {
            let length = LENGTH.get(host, at);
            require(length < MOST_INSTRUCTIONS, || {
                format!("a Copper strip has at most {MOST_INSTRUCTIONS} instructions")
            })?;
            poke(host, at + 4 * u32::from(length), u32::from(first) << 16 | u32::from(second));
            LENGTH.set(host, at, length + 1);
        }
        WRAPPED.set(host, at, past_line_255 || WRAPPED.get(host, at));
        Ok(())
    }

    /// COPPEREND: the strip, and its length in bytes.
    pub fn end_strip<H: Host + ?Sized>(self, host: &mut H) -> Result<(ChipAddr, u32)> {
        let at = self.open_strip(host)?;
        FINISHED.set(host, at, true);
        Ok((at, 4 * u32::from(LENGTH.get(host, at))))
    }

    /// ADDCOPPERSTRIP, or REMCOPPERSTRIP, which takes any address.
    pub fn enter_strip<H: Host + ?Sized>(self, host: &mut H, at: ChipAddr, added: bool) -> Result {
        if heap::holds(host, at, Kind::Strip) {
            ADDED.set(host, at, added);
        } else if added {
            return Err(Error::BadHandle { address: at, expected: "a list from COPPEREND" });
        }
        Ok(())
    }

    /// LINKSTRIPS.
    pub fn link_strips<H: Host + ?Sized>(self, host: &mut H) -> Result {
        for at in self.strips(host)? {
            LINKED.set(host, at, ADDED.get(host, at));
        }
        let slices = self.slices(host)?;
        for &slice in &slices {
            stage::unlist(host, slice);
        }
        self.show(host, &slices)
    }

    /// The instructions of each strip that is linked.
    pub(crate) fn linked_strips<H: Host + ?Sized>(self, host: &H) -> Result<Vec<Vec<[u16; 2]>>> {
        let read = |at: ChipAddr| {
            let places =
                (0..LENGTH.get(host, at).min(MOST_INSTRUCTIONS)).map(|n| at + 4 * u32::from(n));
            places.map(|at| [peek(host, at), peek(host, at + 2)]).collect()
        };
        Ok(self.strips(host)?.into_iter().filter(|&at| LINKED.get(host, at)).map(read).collect())
    }
}
