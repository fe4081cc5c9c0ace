//! Planes, palettes, transforms and saving.

use blitbob_art::{Axis, ErrorKind, Format, Picture, PlaneLayout, Zoom};
use proptest::prelude::*;

use crate::common::{COLOURS, drawn, rows, seeded, stripes};

#[test]
fn planes_are_separate_or_interleaved_with_the_mask_last() {
    let picture = drawn(&["123", "200"]);
    let planes = |layout| picture.to_planar(layout).unwrap();
    let layout = PlaneLayout::new(2).mask(true);
    assert_eq!(planes(layout), [0xA0, 0, 0, 0, 0x60, 0, 0x80, 0, 0xE0, 0, 0x80, 0]);
    assert_eq!(
        planes(layout.interleaved(true)),
        [0xA0, 0, 0x60, 0, 0xE0, 0, 0, 0, 0x80, 0, 0x80, 0]
    );
    let error = picture.to_planar(PlaneLayout::new(1)).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::TooDeep { index: 3, depth: 1 }));
    assert!(Picture::from_planar(&[0; 11], 3, 2, layout, &[]).is_err());
}

#[test]
fn depth_comes_from_the_indices_and_not_from_the_palette() {
    let picture = Picture::from_indices(2, 1, vec![0, 17], vec![[9; 3]; 256]).unwrap();
    let png = Picture::from_bytes(&picture.to_bytes(Format::Png).unwrap(), "x").unwrap();
    assert_eq!((png.depth(), png.palette().len()), (5, 256));
    assert_eq!(drawn(&["19"]).with_transparent_index(9).cut_out().depth(), 1);
}

#[test]
fn remapping_changes_no_pixel_of_the_mask() {
    let colours = vec![[250, 9, 9], [5, 5, 5], [0, 200, 0]];
    let picture = Picture::from_indices(3, 1, vec![0, 1, 2], colours).unwrap();
    assert_eq!(picture.remap(&COLOURS).unwrap().indices().unwrap(), [1, 0, 2]);
    assert_eq!(rows(&picture.remap_bob(&COLOURS).unwrap()), [".02"]);
    let two_blacks = [[0; 3], [0, 255, 0], [0; 3]];
    assert_eq!(rows(&picture.remap_bob(&two_blacks).unwrap()), [".21"]);
    assert!(picture.remap(&[]).is_err());
}

#[test]
fn true_colour_is_numbered_from_dark_to_light() {
    let picture = Picture::from_rgb(4, 1, vec![[200; 3], [0; 3], [90; 3], [0; 3]]).unwrap();
    assert_eq!(picture.to_indexed().unwrap().indices().unwrap(), [2, 0, 1, 0]);
    let masked = picture.with_mask(vec![true, true, true, false]).unwrap();
    assert_eq!(rows(&masked.to_indexed().unwrap()), ["312."]);
    let many = Picture::from_rgb(257, 1, (0..257).map(|n| [n as u8, (n >> 8) as u8, 0]).collect());
    let many = many.unwrap();
    assert!(matches!(many.to_indexed().unwrap_err().kind(), ErrorKind::TooManyColours));
    assert_eq!(many.crop(1, 0, 256, 1).unwrap().to_indexed().unwrap().depth(), 8);
}

#[test]
fn transforms_give_hand_worked_pictures() {
    let picture = drawn(&["123", "456"]);
    assert_eq!(rows(&picture.rotate(90).unwrap()), ["41", "52", "63"]);
    assert_eq!(rows(&picture.rotate(180).unwrap()), ["654", "321"]);
    assert_eq!(rows(&picture.rotate(-90).unwrap()), ["36", "25", "14"]);
    assert_eq!(rows(&picture.mirror(Axis::Vertical)), ["321", "654"]);
    assert_eq!(rows(&picture.mirror(Axis::Horizontal)), ["456", "123"]);
    let (double, half) = (Zoom::ratio(2, 1).unwrap(), ".5".parse().unwrap());
    assert_eq!(rows(&picture.zoom(double, half).unwrap()), ["445566"]);
    assert_eq!(rows(&picture.crop(1, 1, 2, 1).unwrap()), ["56"]);
    assert!(picture.crop(2, 0, 2, 1).is_err());
    let turned = drawn(&["123", "456", "789"]).rotate(45).unwrap();
    assert_eq!(rows(&turned), ["..1..", ".412.", "77533", ".896.", "..9.."]);
}

#[test]
fn the_corners_that_rotation_adds_are_transparent() {
    let black = Picture::from_rgb(3, 3, vec![[0; 3]; 9]).unwrap();
    let mask = black.rotate(45).unwrap().mask();
    assert_eq!((mask[0], mask[12]), (false, true));
}

#[test]
fn a_failed_save_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Old.PNG");
    stripes().save(&path).unwrap();
    assert!(stripes().crop(0, 0, 0, 0).unwrap().save(&path).is_err());
    assert!(stripes().save(folder.path().join("new.jpg")).is_err());
    drop(blitbob_art::AtomicFile::create(&path).unwrap());
    assert_eq!(Picture::load(&path).unwrap().indices(), stripes().indices());
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);

    let plain = std::fs::File::create(folder.path().join("plain")).unwrap();
    assert_eq!(path.metadata().unwrap().permissions(), plain.metadata().unwrap().permissions());
}

fn any_picture() -> impl Strategy<Value = Picture> {
    (1..40usize, 1..5usize, 1..=8u8, 0..3).prop_flat_map(|(width, height, depth, transparency)| {
        let pixels = prop::collection::vec(any::<(u8, bool)>(), width * height);
        let palette = prop::collection::vec([0..4u8, 0..4, 0..4], 1 << depth);
        (pixels, palette).prop_map(move |(pixels, palette)| {
            let (indices, mask): (Vec<u8>, _) =
                pixels.into_iter().map(|(index, opaque)| (index >> (8 - depth), opaque)).unzip();
            let palette = palette.into_iter().map(|rgb| rgb.map(|level| level * 80)).collect();
            let first = indices[0];
            let picture = Picture::from_indices(width, height, indices, palette).unwrap();
            match transparency {
                0 => picture,
                1 => picture.with_transparent_index(first),
                _ => picture.with_mask(mask).unwrap(),
            }
        })
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn ilbm_and_png_keep_indices_colours_and_mask(picture in any_picture()) {
        for format in [Format::Ilbm, Format::Png] {
            let again = Picture::from_bytes(&picture.to_bytes(format)?, "again")?;
            prop_assert_eq!(again.indices(), picture.indices());
            prop_assert_eq!(again.to_rgb(), picture.to_rgb());
            prop_assert_eq!(again.mask(), picture.mask());
        }
    }

    #[test]
    fn vga_and_gif_keep_the_mask_and_the_opaque_indices(picture in any_picture()) {
        let bob = picture.cut_out();
        let vga = Picture::from_bytes(&picture.with_mask(bob.mask())?.to_bytes(Format::Vga)?, "x")?;
        prop_assert_eq!(vga.mask(), bob.mask());
        let vga = vga.cut_out();
        prop_assert_eq!(vga.indices(), bob.indices());

        let file = bob.to_bytes(Format::Gif)?;
        let mut decoder = gif::Decoder::new(&file[..])?;
        let frame = decoder.read_next_frame()?.unwrap();
        for ((&seen, &index), opaque) in frame.buffer.iter().zip(bob.indices().unwrap()).zip(bob.mask()) {
            prop_assert_eq!(Some(seen), if opaque { Some(index) } else { frame.transparent });
            prop_assert_eq!(Some(seen) != frame.transparent, opaque);
        }
    }

    #[test]
    fn planes_read_back(picture in any_picture(), interleaved: bool) {
        let layout = PlaneLayout::new(picture.depth()).interleaved(interleaved).mask(true);
        let data = picture.to_planar(layout)?;
        let again = Picture::from_planar(&data, picture.width(), picture.height(), layout, &[])?;
        prop_assert_eq!((again.indices(), again.mask()), (picture.indices(), picture.mask()));
    }
}
