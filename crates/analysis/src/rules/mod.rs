//! The rules, each about the machine and none about a program.

mod art;
mod beam;
mod buffers;
mod copper;
mod geometry;
mod races;
mod registers;
mod saves;
mod series;
mod trails;

pub(crate) use self::art::Art;
pub(crate) use self::beam::check_beam;
pub(crate) use self::buffers::Buffers;
pub(crate) use self::copper::{CopperEnds, CopperRun};
pub(crate) use self::geometry::Geometry;
pub(crate) use self::races::Races;
pub(crate) use self::registers::{check_set_up, check_unstarted};
pub(crate) use self::series::check_series;
pub(crate) use self::trails::Trails;
