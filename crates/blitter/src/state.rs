//! Everything that the blitter remembers, as plain data.
//!
//! The order of the fields here and in the types they name is the snapshot format.

use crate::control::{Con0, Con1};
use crate::late::Late;
use crate::{Agnus, Channel, ChipAddr};

// Each channel's place in the arrays of pointers, modulos and data registers.
pub(crate) const A: usize = Channel::A as usize;
pub(crate) const B: usize = Channel::B as usize;
pub(crate) const C: usize = Channel::C as usize;
pub(crate) const D: usize = Channel::D as usize;

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[expect(clippy::struct_excessive_bools, reason = "each is a flip-flop of the chip")]
pub(crate) struct State {
    pub agnus: Agnus,

    // The registers. They are used live: a blit takes no copy.
    pub con0: Con0,
    pub con1: Con1,
    pub first_mask: u16,
    pub last_mask: u16,
    pub pointers: [ChipAddr; 4],
    /// BLTADAT, BLTBDAT and BLTCDAT.
    pub data: [u16; 3],
    /// Size, modulos, DESC and DMACON, which act some slots after they are written.
    pub late: Late,
    /// A pointer write waits out the coming slot, which may use the channel and so lose it.
    pub pointer_write: Option<PointerWrite>,

    // The data path's latches. They last from one blit to the next.
    pub previous_a: u16,
    pub previous_b: u16,
    pub shifted_b: u16,
    pub result: u16,
    pub fill_carry: bool,
    pub pen: Pen,

    // The sequencer.
    pub start_written: bool,
    pub stage: Stage,
    /// The phases that hold a marker; see `sequencer`.
    pub markers: u8,
    /// The phases that a word had at the previous step.
    pub previous_phases: u8,
    pub column: u16,
    pub row: u16,
    /// A word end, on its way to making D due.
    pub word_ended: Pulse<2>,
    pub d_due: bool,

    // The outputs.
    pub busy: bool,
    pub was_busy: bool,
    pub zero: bool,
    /// BZERO reaches DMACONR one slot late.
    pub zero_seen: bool,
    pub interrupt: Pulse<3>,
    /// On AGA, the slots until a postponed finish, or 0. It comes last, so that it reads as 0 from
    /// the padding of a snapshot that lacks it.
    pub finish_in: u8,

    /// Derived, for speed: the phases that BLTCON0 and BLTCON1 ask for.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub phases: u8,
    /// Derived, for speed: USED is set in area mode.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub d_pipeline: bool,
    /// Derived, for speed: the bits of a pointer that Agnus has.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub address_mask: u32,
    /// Derived, for speed: which path the coming slot may take.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub course: Course,
    /// Derived, for speed: it is a clear or a plain copy.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub is_copying: bool,
}

impl State {
    pub fn new(agnus: Agnus) -> Self {
        let mut state = Self {
            agnus,
            con0: Con0(0),
            con1: Con1(0),
            first_mask: 0,
            last_mask: 0,
            pointers: [ChipAddr(0); 4],
            data: [0; 3],
            late: Late::new(),
            pointer_write: None,
            previous_a: 0,
            previous_b: 0,
            shifted_b: 0,
            result: 0,
            fill_carry: false,
            pen: Pen::default(),
            start_written: false,
            stage: Stage::Idle,
            markers: 0,
            previous_phases: 0,
            column: 0,
            row: 0,
            word_ended: Pulse(0),
            d_due: false,
            busy: false,
            was_busy: false,
            zero: false,
            zero_seen: false,
            interrupt: Pulse(0),
            finish_in: 0,
            phases: 0,
            d_pipeline: false,
            address_mask: 0,
            course: Course::Disturbed,
            is_copying: false,
        };
        state.derive_all();
        state
    }

    pub fn derive_all(&mut self) {
        self.address_mask = self.agnus.reach() - 2;
        self.derive_phases();
        self.derive_copying();
        self.derive_course();
    }

    /// `bytes` on from `address`, wrapping as Agnus does.
    #[inline]
    pub fn offset(&self, address: ChipAddr, bytes: i32) -> ChipAddr {
        ChipAddr(address.0.wrapping_add_signed(bytes) & self.address_mask)
    }

    #[inline]
    pub fn move_pointer(&mut self, channel: Channel, bytes: i32) {
        self.pointers[channel as usize] = self.offset(self.pointers[channel as usize], bytes);
    }

    #[inline]
    pub fn in_last_column(&self) -> bool {
        self.column.wrapping_add(1) >= self.late.now().width
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Stage {
    Idle,
    FirstStartUp,
    SecondStartUp,
    Running,
    /// After the last word is computed, for at most this many more steps.
    Tail(u8),
}

/// Which short path a blit may take. It is undisturbed while it runs with one marker and nothing else is in flight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Course {
    Area,
    /// Two words wide, with A and C but not B, as the manual sets it up.
    OrdinaryLine,
    OddLine,
    #[default]
    Disturbed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct PointerWrite {
    pub channel: Channel,
    pub high_half: bool,
    pub value: u16,
}

/// The latches of line mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Pen {
    pub texture: bool,
    /// This raster row has had its pixel, which is all that SING allows.
    pub row_drawn: bool,
    pub drawable: bool,
    /// What the pixel's x move will add to ASH.
    pub shift_change: i8,
    /// The write that the pixel's last step will make.
    pub plot: Option<(ChipAddr, u16)>,
}

/// An event that comes out `DELAY` slots after it is sent, whether or not those slots are free.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Pulse<const DELAY: u8>(u8);

impl<const DELAY: u8> Pulse<DELAY> {
    pub const NONE: Self = Self(0);
    pub const OUT: Self = Self(1);
    pub const NEXT: Self = Self(2);
    pub const JUST_SENT: Self = Self(1 << DELAY);

    #[inline]
    pub fn send(&mut self) {
        self.0 |= Self::JUST_SENT.0;
    }

    #[inline]
    pub fn advance(&mut self) {
        self.0 >>= 1;
    }

    /// Advances, and takes the pulse away if it comes out.
    #[inline]
    pub fn advance_and_take(&mut self) -> bool {
        let out = self.0 & 2 != 0;
        self.0 = self.0 >> 1 & !1;
        out
    }

    #[inline]
    pub fn sent_in_previous_slot(self) -> bool {
        self.0 & Self::JUST_SENT.0 >> 1 != 0
    }

    #[inline]
    pub fn is_coming(self) -> bool {
        self.0 > 1
    }

    /// Takes away a pulse that is out.
    #[inline]
    pub fn end(&mut self) {
        // A store in every write would make each wait for the one before.
        if self.is_out() {
            core::hint::cold_path();
            self.0 &= !1;
        }
    }

    #[inline]
    pub fn is_out(self) -> bool {
        self.0 & 1 != 0
    }

    #[cfg(feature = "snapshot")]
    pub fn is_possible(self) -> bool {
        self.0 >> DELAY <= 1
    }
}
