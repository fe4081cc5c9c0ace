//! What looks wrong, as data.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::Origin;
use crate::Target;
use crate::checker::Fault;
use crate::rules::Stop;
use blitbob_blitter::{Channel, ChipAddr, Reg, Slots};
use blitbob_system::{Address, Callers};

use crate::DiagnosticKind;
use crate::blit::{Blit, Site};

/// Different causes of one kind in a frame.
const MOST_OF_A_KIND: usize = 100;

/// How sure a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Surely a mistake.
    Warning,
    /// Legal, and sometimes meant.
    Hint,
}

/// What a blit has left, by its name and its bytes.
#[derive(Clone, Debug)]
pub(crate) struct Bounds {
    pub name: String,
    pub range: Range<u32>,
}

#[derive(Clone, Debug)]
pub(crate) enum Cause {
    Unportable(Fault),
    BusyWrite {
        reg: Reg,
        running: Site,
        next: Option<Site>,
    },
    EarlyAccess {
        address: ChipAddr,
        channel: Channel,
        writes: bool,
        running: Site,
    },
    WriteOnly {
        reg: Reg,
        writes: bool,
    },
    Overwrote {
        runner: Origin,
    },
    /// `ended_by` has written the last word of the list that was written at all.
    NoCopperEnd {
        list: ChipAddr,
        last: ChipAddr,
        stop: Stop,
        ended_by: Option<Origin>,
    },
    DmaOff {
        dmacon: u16,
    },
    Clobbered {
        reg: Reg,
        set_by: Origin,
        changed_by: Origin,
    },
    NotChip {
        channel: Channel,
        written: ChipAddr,
        by: Origin,
    },
    Odd {
        reg: Reg,
        value: u16,
        by: Origin,
    },
    ByteWrite {
        reg: Reg,
        value: u16,
    },
    StalePointer {
        channel: Channel,
        data_written: bool,
    },
    StaleError {
        left: i16,
        written: i16,
    },
    StaleControl {
        left_by: Site,
    },
    Unstarted {
        again_by: Origin,
    },
    LineWidth,
    FillAscending,
    MintermDropsC,
    /// `fits` are the modulos that would, of which one is right.
    Askew {
        channel: Channel,
        bitmap: String,
        fits: Vec<i32>,
    },
    Outside {
        channel: Channel,
        at: ChipAddr,
        rows_inside: u32,
        bounds: Bounds,
    },
    OverSide {
        bitmap: String,
    },
    OverBottom {
        bitmap: String,
        rows_inside: u32,
    },
    /// With `rows` it would end where a row of pixels, or the bitmap, does.
    RowShort {
        bitmap: String,
        rows: u32,
        planes: u32,
    },
    LostShift,
    SpareWord,
    FirstMask,
    Shifts,
    /// A blit goes through all planes at once, but its mask or its target is not made for that.
    AsInterleaved {
        target: String,
        planes: u32,
        target_is_interleaved: bool,
    },
    Swapped,
    Interleaving {
        channel: Channel,
        source: Option<String>,
        target: String,
        source_is_interleaved: bool,
    },
    SourceModulo {
        channel: Channel,
        better: i32,
    },
    WrittenOtherwise {
        channel: Channel,
        writer: Site,
        step: i32,
    },
    RowSkipped {
        channel: Channel,
    },
    /// The `bytes` between the blits of a series are no multiple of the `stride`.
    PartRow {
        channel: Channel,
        bytes: u32,
        stride: u32,
    },
    DrawnShort {
        restore: Site,
        rows: u16,
    },
    RestoreDiffers {
        save: Site,
        size: [u16; 2],
        modulo: i16,
    },
    /// The restore is the blit at fault.
    Trail {
        draw: Site,
        /// The draw's, if it shares its instruction with the restore.
        caller: Option<Address>,
        size: [u16; 2],
        /// Where the restore begins, and the draw.
        corners: [Option<[u32; 2]>; 2],
    },
    /// The later save is the blit at fault.
    SavedOver {
        earlier: Range<u32>,
        restore: Site,
    },
    NeverRestored,
    Torn {
        line: u16,
    },
}

/// A pixel of a bitmap.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are plain words")]
pub struct Pixel {
    pub bitmap: String,
    pub plane: usize,
    pub at: [u32; 2],
}

/// One cause, in one frame.
#[derive(Clone, Debug)]
pub struct Finding {
    /// How sure it is.
    pub certainty: Certainty,
    /// The instruction at fault. For a blit, the one that started it unless another is to blame.
    pub instruction: Origin,
    /// The calls that led to the blit, or to the instruction.
    pub callers: Callers,
    /// When the blit at fault started, if there is one.
    pub blit: Option<Slots>,
    /// Where it shows, if that is known.
    pub pixel: Option<Pixel>,
    /// How often it happened.
    pub count: u32,
    /// With the [`kind`](Self::kind), what tells its cause from others.
    pub site: Site,
    pub(crate) cause: Cause,
    pub(crate) registers: Option<blitbob_blitter::Registers>,
}

impl Finding {
    pub(crate) fn of(blit: &Blit, certainty: Certainty, cause: Cause) -> Self {
        Self {
            certainty,
            instruction: blit.origin,
            callers: blit.callers,
            blit: Some(blit.start),
            pixel: None,
            count: 1,
            site: blit.site(),
            cause,
            registers: Some(blit.registers),
        }
    }

    pub(crate) fn at(instruction: Origin, certainty: Certainty, cause: Cause) -> Self {
        let (site, callers) = (Site::of(instruction, ChipAddr(0)), Callers::default());
        Self {
            certainty,
            instruction,
            callers,
            blit: None,
            pixel: None,
            count: 1,
            site,
            cause,
            registers: None,
        }
    }

    /// What kind of mistake it is.
    pub fn kind(&self) -> DiagnosticKind {
        use DiagnosticKind as Kind;
        match self.cause {
            Cause::Unportable(ref fault) => fault.kind(),
            Cause::BusyWrite { .. } => Kind::BusyWrite,
            Cause::EarlyAccess { .. } => Kind::CpuEarly,
            Cause::WriteOnly { .. } => Kind::WriteOnly,
            Cause::Overwrote { .. } => Kind::Overwrite,
            Cause::NoCopperEnd { .. } => Kind::Copper,
            Cause::DmaOff { .. } => Kind::DmaOff,
            Cause::Clobbered { .. } => Kind::Clobbered,
            Cause::NotChip { .. } => Kind::NotChip,
            Cause::Odd { .. } => Kind::OddAddress,
            Cause::ByteWrite { .. } => Kind::ByteWrite,
            Cause::StalePointer { .. } | Cause::StaleError { .. } | Cause::StaleControl { .. } => {
                Kind::Stale
            }
            Cause::LineWidth | Cause::FillAscending | Cause::MintermDropsC => Kind::Mode,
            Cause::Askew { .. } | Cause::Outside { .. } | Cause::SavedOver { .. } => Kind::Stray,
            Cause::Unstarted { .. } => Kind::Unstarted,
            Cause::OverSide { .. } | Cause::OverBottom { .. } | Cause::RowShort { .. } => {
                Kind::Edge
            }
            Cause::LostShift | Cause::SpareWord => Kind::ShiftWord,
            Cause::FirstMask | Cause::Shifts | Cause::Swapped | Cause::DrawnShort { .. } => {
                Kind::Mask
            }
            Cause::Interleaving { .. }
            | Cause::AsInterleaved { .. }
            | Cause::SourceModulo { .. }
            | Cause::RowSkipped { .. }
            | Cause::PartRow { .. }
            | Cause::WrittenOtherwise { .. } => Kind::Layout,
            Cause::RestoreDiffers { .. } | Cause::Trail { .. } | Cause::NeverRestored => {
                Kind::Trail
            }
            Cause::Torn { .. } => Kind::Beam,
        }
    }

    /// The machines on which it does harm, if it does none on this one.
    pub fn bites_on(&self) -> &'static [Target] {
        match &self.cause {
            Cause::Unportable(fault) => fault.bites_on(),
            _ => &[],
        }
    }

    /// Whether its sentence begins with the instruction itself, rather than being about a blit.
    pub fn is_about_instruction(&self) -> bool {
        matches!(
            self.cause,
            Cause::BusyWrite { .. }
                | Cause::EarlyAccess { .. }
                | Cause::WriteOnly { .. }
                | Cause::ByteWrite { .. }
                | Cause::Unstarted { .. }
                | Cause::NoCopperEnd { .. }
                | Cause::Unportable(_)
        )
    }
}

/// A frame's findings, each cause once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Findings {
    found: BTreeMap<(DiagnosticKind, Site, Callers, Certainty), Finding>,
    /// The sites that have had a warning. What else looks wrong with them follows from that.
    faulty: BTreeSet<Site>,
}

impl Findings {
    pub(crate) fn add(&mut self, finding: Finding) {
        let (kind, follows) = (finding.kind(), finding.certainty == Certainty::Hint);
        if follows && self.is_faulty(finding.site) {
            return;
        }
        if !follows && kind != DiagnosticKind::Beam && self.faulty.len() < 1 << 12 {
            self.faulty.insert(finding.site);
        }
        let key = (kind, finding.site, finding.callers, finding.certainty);
        if let Some(known) = self.found.get_mut(&key) {
            known.count += 1;
        } else if self.found.keys().filter(|other| other.0 == kind).count() < MOST_OF_A_KIND {
            self.found.insert(key, finding);
        }
    }

    pub(crate) fn warn(&mut self, blit: &Blit, cause: Cause) {
        self.add(Finding::of(blit, Certainty::Warning, cause));
    }

    pub(crate) fn hint(&mut self, blit: &Blit, cause: Cause) {
        self.add(Finding::of(blit, Certainty::Hint, cause));
    }

    pub(crate) fn is_faulty(&self, site: Site) -> bool {
        self.faulty.contains(&site)
    }

    /// In the order of their blits.
    pub(crate) fn take(&mut self) -> Vec<Finding> {
        let mut found: Vec<_> = std::mem::take(&mut self.found).into_values().collect();
        found.retain(|it| it.certainty == Certainty::Warning || !self.is_faulty(it.site));
        found.sort_by_key(|finding| finding.blit);
        found
    }
}
