//! What can go wrong.

use blitbob_blitter::ChipAddr;

use crate::Helios;

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

/// A refusal by the handler, or a host's own error on its way through.
///
/// ```
/// use blitbob_blitter::ChipAddr;
/// use blitbob_helios::Error;
///
/// let error = Error::Uninitialised { address: ChipAddr(0x2000) };
/// assert_eq!(error.address(), Some(ChipAddr(0x2000)));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The heap has no free block that large.
    #[error("out of chip RAM: no free block of {needed} bytes")]
    OutOfMemory {
        /// The bytes asked for.
        needed: u64,
    },
    /// An argument is outside its limits.
    #[error("{0}")]
    Argument(String),
    /// A sheet ends before the last image of a set.
    #[error("the {width} x {height} sheet has room for {room} of the {count} images")]
    SheetTooSmall {
        /// The sheet's width.
        width: i32,
        /// The sheet's height.
        height: i32,
        /// The images that fit.
        room: u16,
        /// The images asked for.
        count: u16,
    },
    /// An address is not what it was passed as.
    #[error("{address} is not {expected}: it was never made, or has been freed or overwritten")]
    BadHandle {
        /// The address passed.
        address: ChipAddr,
        /// What it should have been, such as "a sprite".
        expected: &'static str,
    },
    /// A sprite was used before it was locked to a slice.
    #[error("sprite {address} is not initialised: INITSPRITE or INITSPRITESET sets its DSControl")]
    Uninitialised {
        /// The sprite.
        address: ChipAddr,
    },
    /// A field holds a value that the handler cannot use.
    #[error("{structure} {address}: {field} = {} {problem}", number(*value))]
    Field {
        /// "sprite", "animation", "slice" or "BitMap".
        structure: &'static str,
        /// The structure's address.
        address: ChipAddr,
        /// The field's name.
        field: &'static str,
        /// Its value.
        value: i64,
        /// What is wrong with that.
        problem: &'static str,
    },
    /// Something wrote over the handler's private data.
    #[error("the handler's {what} was overwritten near {near}")]
    Damaged {
        /// Which data.
        what: &'static str,
        /// Where the handler noticed.
        near: ChipAddr,
    },
    /// Hooks set off further hooks beyond [`Helios::MAX_HOOK_DEPTH`].
    #[error("{address}: {field} would nest hooks more than {} deep", Helios::MAX_HOOK_DEPTH)]
    HooksTooDeep {
        /// The sprite or animation.
        address: ChipAddr,
        /// The field that holds the hook.
        field: &'static str,
    },
    /// A hook tried to run a pass.
    #[error("a pass cannot start inside another pass")]
    PassInPass,
    /// An error from [`Host::call`](crate::Host::call), unchanged.
    #[error(transparent)]
    Host(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// The address of the sprite, animation or other structure at fault.
    pub fn address(&self) -> Option<ChipAddr> {
        match *self {
            Self::BadHandle { address, .. }
            | Self::Uninitialised { address }
            | Self::Field { address, .. }
            | Self::HooksTooDeep { address, .. } => Some(address),
            _ => None,
        }
    }
}

/// Words read best in decimal, addresses in hexadecimal.
fn number(value: i64) -> String {
    if value > 0xFFFF { format!("${value:06X}") } else { value.to_string() }
}

/// Refuses an argument unless `holds`.
pub(crate) fn require(holds: bool, complaint: impl FnOnce() -> String) -> Result {
    if holds { Ok(()) } else { Err(Error::Argument(complaint())) }
}
