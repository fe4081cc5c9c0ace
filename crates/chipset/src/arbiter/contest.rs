//! One access of the CPU's against a blit whose steps are foreseen, while nothing else is due.

use super::CPU_PATIENCE;

/// Most accesses are settled within so many slots and steps, and are looked up.
const NEAR_SLOTS: u32 = 7;
const NEAR_STEPS: u32 = 4;
/// Of the 64 slots and steps that are given, so many may pass before the access is due, and so many after.
pub(super) const LONGEST_WAIT: u32 = 32;

/// How the CPU gets its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(4))]
pub(crate) struct Won {
    /// Counted from the one in which it is due.
    pub slot: u8,
    /// The steps that the blitter makes up to and in that slot.
    pub steps: u8,
    /// The blitter gives way, rather than make a step that needs no bus.
    pub yields: bool,
}

/// `free` has a bit for each slot that no other DMA has, and `takes` one for each step that takes the bus.
const fn work_out(free: u64, takes: u64, has_priority: bool) -> Option<Won> {
    let mut steps = 0;
    let mut slot = 0;
    while slot < LONGEST_WAIT {
        if free >> slot & 1 != 0 {
            if slot >= CPU_PATIENCE && !has_priority {
                return Some(Won { slot: slot as u8, steps, yields: true });
            } else if takes >> steps & 1 == 0 {
                return Some(Won { slot: slot as u8, steps: steps + 1, yields: false });
            }
            steps += 1;
        }
        slot += 1;
    }
    None
}

static NEAR: [Option<Won>; 2 << (NEAR_SLOTS + NEAR_STEPS)] = {
    let mut table = [None; _];
    let mut case = 0;
    while case < table.len() {
        let free = case as u64 % (1 << NEAR_SLOTS);
        let takes = case as u64 >> NEAR_SLOTS | !0 << NEAR_STEPS;
        table[case] = work_out(free, takes, case >= table.len() / 2);
        case += 1;
    }
    table
};

/// The same as [`work_out`], and mostly with no branch.
#[inline]
pub(super) fn contest(free: u64, takes: u64, has_priority: bool) -> Option<Won> {
    let pattern = u64::from(has_priority) << NEAR_STEPS | (takes % (1 << NEAR_STEPS));
    NEAR[(pattern << NEAR_SLOTS | (free % (1 << NEAR_SLOTS))) as usize]
        .or_else(|| work_out(free, takes, has_priority))
}

/// How many bits are set, of mostly only a few. Not every processor has an instruction for that.
#[inline]
pub(super) fn count_few(bits: u64) -> u32 {
    const IN_NIBBLES: u64 = 0x4332_3221_3221_2110;
    if bits < 16 { (IN_NIBBLES >> (4 * bits)) as u32 & 15 } else { count_many(bits) }
}

#[cold]
fn count_many(bits: u64) -> u32 {
    bits.count_ones()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_equal_working_it_out() {
        for case in 0..1u64 << 19 {
            let (free, takes, has_priority) = (case >> 8, case >> 1 & 0x7F, case & 1 != 0);
            assert_eq!(contest(free, takes, has_priority), work_out(free, takes, has_priority));
            assert_eq!(count_few(case), case.count_ones());
        }
    }
}
