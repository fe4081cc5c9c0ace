//! Draws the demo's art into `crates/blitbob/demo`: `cargo run -p demo-art`.
//!
//! Only arithmetic and square roots are used, which every host rounds alike.

mod canvas;
mod cast;
mod landscape;
mod palette;
mod shore;
mod windmill;

use std::path::{Path, PathBuf};

use blitbob_art::{Picture, write_file};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../crates/blitbob/demo")
}

fn pictures() -> Result<Vec<(&'static str, Picture)>> {
    let mut background = landscape::draw();
    shore::draw(&mut background);
    windmill::tower(&mut background);
    let bobs = [
        ("balloon-large.png", cast::large_balloon()),
        ("balloon-medium.png", cast::medium_balloon()),
        ("balloon-small.png", cast::small_balloon()),
        ("airship.png", cast::airship()),
        ("bird.png", cast::bird()),
        ("boat.png", cast::boat()),
        ("cloud.png", cast::cloud()),
        ("sails.vga", windmill::sails()),
    ];
    let mut pictures = vec![("lake.iff", background.into_picture()?)];
    for (name, canvas) in bobs {
        pictures.push((name, canvas.into_picture()?.with_transparent_index(palette::CLEAR)));
    }
    Ok(pictures)
}

fn other_files() -> Result<[(&'static str, Vec<u8>); 2]> {
    Ok([("sails.sprite", windmill::sprite_file().into_bytes()), ("creak.wav", windmill::creak()?)])
}

fn main() -> Result<()> {
    for (name, picture) in pictures()? {
        picture.save(folder().join(name))?;
    }
    for (name, bytes) in other_files()? {
        write_file(folder().join(name), bytes)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use blitbob_art::{Animation, Format, Picture, read_file};

    use super::{folder, other_files, pictures};

    #[test]
    fn the_committed_files_are_what_is_drawn() {
        for (name, drawn) in pictures().unwrap() {
            // Compared decoded, since a newer compressor may write other bytes.
            let bytes = drawn.to_bytes(Format::from_extension(name).unwrap()).unwrap();
            let committed = Picture::load(folder().join(name)).unwrap();
            assert!(committed == Picture::from_bytes(&bytes, name).unwrap(), "{name} is stale");
            assert!(committed.indices() == drawn.indices(), "{name} lost its indices");
        }
        for (name, bytes) in other_files().unwrap() {
            assert!(read_file(folder().join(name)).unwrap() == bytes, "{name} is stale");
        }
    }

    #[test]
    fn the_sails_turn_within_four_words() {
        assert_eq!(Animation::load(folder().join("sails.sprite")).unwrap().size(), (64, 64));
    }
}
