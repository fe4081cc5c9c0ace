//! Version 1, which release 0.1 wrote: these fields in this order, in postcard's encoding.

use std::collections::BTreeMap;

use blitbob_blitter::ChipAddr;
use blitbob_chipset::Cpu;
use blitbob_chipset::wiring::{ChipsetV1, Context};
use blitbob_system::Motherboard;
use serde::Deserialize;

use super::{ForthState, SavedBuffer, SavedCosts};

/// Registers, the other stack pointer, PC, SR, the prefetched words and their number, whether it
/// is stopped, and the interrupt level.
type CpuV1 = ([u32; 16], u32, u32, u16, [u16; 2], u8, bool, u8);

#[derive(Deserialize)]
struct Saved {
    chips: ChipsetV1,
    cpu: Option<CpuV1>,
    helios: Option<ChipAddr>,
    forth: ForthState,
    costs: SavedCosts,
    hook_stack: Option<ChipAddr>,
    frame: u64,
    next_blank: u64,
    closures: u16,
    names: BTreeMap<ChipAddr, String>,
    declared: Vec<SavedBuffer>,
    backgrounds: Vec<(ChipAddr, Vec<u8>)>,
    cues: Vec<(ChipAddr, u16, String, u8)>,
}

pub(super) fn read(bytes: &[u8]) -> Option<super::Saved> {
    let old: Saved = postcard::from_bytes(bytes).ok()?;
    let cpu = |(registers, other_stack, pc, sr, prefetch, prefetched, stopped, level): CpuV1| {
        Cpu::from_context(&Context {
            registers,
            other_stack,
            pc,
            sr,
            prefetch,
            prefetched,
            stopped,
            level,
        })
    };
    let (mut chips, mut board) = (old.chips.try_into().ok()?, Motherboard::default());
    board.begin_frame(&mut chips);
    Some(super::Saved {
        chips,
        cpu: old.cpu.map(cpu),
        board,
        os: None,
        found: blitbob_analysis::Found::default(),
        helios: old.helios,
        forth: old.forth,
        costs: old.costs,
        hook_stack: old.hook_stack,
        frame: old.frame,
        next_blank: old.next_blank,
        closures: old.closures,
        names: old.names,
        declared: old.declared,
        backgrounds: old.backgrounds,
        cues: old.cues,
    })
}
