//! Pictures, animations, movies and sound, through the public interface.

mod common;
mod movies;
mod pictures;
mod reading;
mod real_pictures;
mod sprite_files;
mod unusual_files;
