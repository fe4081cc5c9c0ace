//! What a program leaves behind as it exits.

use std::collections::BTreeMap;

use blitbob_blitter::Reg;
use blitbob_os::{Holder, Loan};
use blitbob_system::{Address, Amiga};

use super::fault::{Fault, Left};
use super::ledger::Ledger;
use super::notes::Notes;
use super::written::Written;
use crate::probes::Writers;
use crate::{Certainty, Origin};

/// From the bus error's to the last TRAP's.
const VECTORS: std::ops::Range<u32> = 0x08..0xC0;
/// DMACON: DMAEN, COPEN, BLTEN and DSKEN, which the system does not turn on again by itself.
const NEEDED_DMA: u16 = 0x02D0;
const AUDIO_DMA: u16 = 0x000F;

/// The machine as a program was given it, and what the program has borrowed since.
#[derive(Clone, Debug, Default)]
pub(super) struct Lent {
    vectors: Vec<Option<u32>>,
    dmacon: u16,
    intena: u16,
    cia_masks: [u8; 2],
    /// The instruction that last masked any interrupt of each CIA.
    pub cia_masked_by: [Origin; 2],
    pub loans: BTreeMap<Loan, Address>,
}

fn vectors(amiga: &Amiga) -> impl Iterator<Item = (Address, Option<u32>)> {
    VECTORS.step_by(4).map(|at| (Address(at), amiga.peek().number(Address(at), 4)))
}

impl Lent {
    pub fn of(amiga: &Amiga) -> Self {
        Self {
            vectors: vectors(amiga).map(|(_, vector)| vector).collect(),
            dmacon: amiga.chips().peek(Reg::DMACONR),
            intena: amiga.chips().peek(Reg::INTENAR),
            cia_masks: amiga.devices().cia_masks(),
            ..Self::default()
        }
    }

    /// All that is not as it was, each with the instruction that changed it.
    pub fn left(
        &self,
        amiga: &Amiga,
        written: &Written,
        ledger: &Ledger,
        writers: &Writers,
    ) -> Vec<(Origin, Left)> {
        let mut left: Vec<_> =
            self.loans.iter().map(|(&loan, &by)| (Origin::Cpu(by), Left::Loan(loan))).collect();
        for ((at, _), _) in
            vectors(amiga).zip(&self.vectors).filter(|((_, now), then)| now != *then)
        {
            let writer = at.in_chip_ram().and_then(|at| writers.last(at + 2));
            left.extend(writer.map(|write| (write.origin, Left::Vector(at))));
        }
        let (dmacon, intena) = (&written.dmacon, &written.intena);
        let [stopped, playing] =
            [self.dmacon & NEEDED_DMA & !dmacon.bits, dmacon.bits & AUDIO_DMA & !self.dmacon];
        let masked = self.intena & !intena.bits;
        left.extend(
            (stopped != 0).then(|| (dmacon.author(stopped), Left::Off(Reg::DMACON, stopped))),
        );
        left.extend(
            (playing != 0).then(|| (dmacon.author(playing), Left::On(Reg::DMACON, playing))),
        );
        left.extend((masked != 0).then(|| (intena.author(masked), Left::Off(Reg::INTENA, masked))));
        for (cia, now) in amiga.devices().cia_masks().into_iter().enumerate() {
            let masked = self.cia_masks[cia] & !now;
            left.extend(
                (masked != 0).then_some((self.cia_masked_by[cia], Left::CiaMask(cia, masked))),
            );
        }
        let list = ledger.block(amiga.chips().copper_pointers().0[0].into());
        if list.is_none_or(|block| block.holder != Holder::System) {
            left.extend(written.last(Reg::COP1LCH).map(|(_, by)| (by, Left::CopperList)));
        }
        left
    }
}

/// Tells of the blocks that the program still has, by the calls that allocated them.
pub(super) fn tell_of_leaks(ledger: &Ledger, notes: &mut Notes) {
    let mut leaks = BTreeMap::<_, (u32, u32)>::new();
    for (caller, block) in ledger.blocks().filter_map(|block| Some((block.caller()?, block))) {
        let (bytes, blocks) = leaks.entry((caller, block.asks_chip)).or_default();
        *bytes += block.size();
        *blocks += 1;
    }
    for ((caller, is_chip), (bytes, blocks)) in leaks {
        notes.add_of(
            Origin::Cpu(caller),
            Certainty::Warning,
            [caller; 2],
            Fault::Leak { bytes, blocks, is_chip },
        );
    }
}
