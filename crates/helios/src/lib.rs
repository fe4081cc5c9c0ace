//! A HeliOS-style BOB handler whose state lives in emulated chip RAM.
//!
//! The handler sees the machine through [`Host`] alone. [`Helios`] and the other handles are
//! plain addresses, so a copy of the RAM is a copy of the whole system, and a hook may call the
//! handler again. [`Helios`] has a whole example.

mod anim;
mod bands;
mod bitmap;
mod blit;
mod collision;
mod copper;
mod draw;
mod erase;
mod error;
mod extras;
mod field;
mod hardware_sprite;
mod heap;
mod hook;
mod host;
mod layout;
pub mod m68k;
mod motion;
mod motor;
mod object;
mod pass;
mod rect;
mod set;
mod slice;
mod sprite;
mod stage;
mod strip;
mod structures;
mod system;
mod views;

pub use anim::SpriteAnim;
pub use bitmap::BitMap;
pub use error::Error;
pub use field::{Field, Value};
pub use hardware_sprite::SpriteBlock;
pub use hook::{Hook, HookCall, Routine};
pub use host::{Event, Host, Purpose};
pub use layout::{Basis, FieldInfo, FieldType, Layout};
pub use motor::Motor;
pub use rect::Rect;
pub use set::SpriteSet;
pub use slice::{Buffering, DisplayMode, Slice, SliceSpec};
pub use sprite::Sprite;
pub use structures::{AnimCtrl, SpriteCtrl};
pub use system::Helios;
pub use views::Rows;
pub use {bitvec, bytemuck};
