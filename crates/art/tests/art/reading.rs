//! Each format and each of its traps, and damaged files.

use blitbob_art::{ColourMode, Error, ErrorKind, Format, Picture, Place, PlaneLayout, Warning};
use proptest::prelude::*;

use crate::common::{COLOURS, Chunk, bmhd, fixtures, iff, rows, seeded, stripes};

const CMAP: Chunk = (b"CMAP", COLOURS.as_flattened());

fn read(kind: &str, chunks: &[Chunk]) -> Picture {
    Picture::from_bytes(&iff(kind, chunks), "test").unwrap()
}

fn refusal(bytes: &[u8]) -> Error {
    Picture::from_bytes(bytes, "bad").unwrap_err()
}

fn fixture_files() -> Vec<(String, Vec<u8>)> {
    let entries = std::fs::read_dir(fixtures()).unwrap().map(Result::unwrap);
    let mut files: Vec<_> = entries
        .filter(|entry| entry.file_name() != "make.sh")
        .map(|entry| {
            (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap())
        })
        .collect();
    files.sort();
    files
}

#[test]
fn files_from_other_encoders_show_the_same_picture() {
    let files = fixture_files();
    assert_eq!(files.len(), 13);
    for (name, bytes) in files {
        let picture = Picture::from_bytes(&bytes, "no extension").unwrap();
        assert_eq!(picture.to_rgb(), stripes().to_rgb(), "{name}");
        assert_eq!(picture.has_transparency(), name.contains("clear-red"), "{name}");
        if picture.has_transparency() {
            assert_eq!(picture.mask(), stripes().with_transparent_index(1).mask(), "{name}");
        }
        let indexed = ["packed", "4-bit.", "8-bit", "2-bit", "interlaced"];
        let indexed = indexed.iter().any(|part| name.contains(part)) && !name.starts_with("24");
        assert_eq!(picture.indices().is_some(), indexed, "{name}");
    }
}

#[test]
fn the_three_forms_hold_the_same_pixels() {
    let head = bmhd([3, 2], 2, 0, 0, 0);
    let ilbm = [0xA0, 0, 0x60, 0, 0x00, 0, 0x80, 0];
    let acbm = [0xA0, 0, 0x00, 0, 0x60, 0, 0x80, 0];
    let pbm = [1, 2, 3, 99, 2, 0, 0, 99];
    for (kind, body) in
        [("ILBM", (b"BODY", &ilbm[..])), ("ACBM", (b"ABIT", &acbm)), ("PBM ", (b"BODY", &pbm))]
    {
        assert_eq!(rows(&read(kind, &[(b"BMHD", &head), CMAP, body])), ["123", "2.."], "{kind}");
    }
}

#[test]
fn a_brush_with_every_bad_habit_reads_cleanly() {
    // A no-op, a run that crosses a row and sets its padding, a literal, and a spare byte.
    let body = [0x80, 0xFE, 0xFF, 0x00, 0x1F, 0x55];
    let picture = read(
        "ILBM",
        &[
            (b"ANNO", b"odd"),
            (b"BMHD", &bmhd([3, 2], 1, 2, 1, 0)),
            (b"CAMG", &[0x58, 0x80, 0x80, 0x00]),
            (b"BODY", &body),
            (b"GRAB", &[0, 1, 0xFF, 0xFE]),
            (b"CMAP", &[0x00, 0x10, 0x20, 0xF0, 0x80, 0x00]),
        ],
    );
    assert_eq!(picture.to_planar(PlaneLayout::new(1)).unwrap(), [0xE0, 0, 0xE0, 0]);
    assert_eq!(picture.mask_plane(), [0xE0, 0, 0xE0, 0]);
    assert_eq!(picture.palette(), [[0x00, 0x11, 0x22], [0xFF, 0x88, 0x00]]);
    assert_eq!(picture.hot_spot(), Some((1, -2)));
    assert_eq!((picture.mode(), picture.is_hires()), (ColourMode::Plain, true));
}

#[test]
fn each_kind_of_masking_gives_its_mask() {
    let masked = |masking, size, transparent, body: &[u8]| {
        let head = bmhd(size, 1, masking, 0, transparent);
        rows(&read("ILBM", &[(b"BMHD", &head), CMAP, (b"BODY", body)]))
    };
    assert_eq!(masked(0, [4, 1], 1, &[0x30, 0]), ["..11"]);
    assert_eq!(masked(1, [4, 1], 0, &[0x30, 0, 0x60, 0]), [".01."]);
    assert_eq!(masked(2, [4, 1], 1, &[0x30, 0]), ["00.."]);
    assert_eq!(masked(3, [4, 3], 0, &[0x40, 0, 0xA0, 0, 0x40, 0]), [".1..", "101.", ".1.."]);
}

fn six_planes(indices: &[u8], more: &[Chunk]) -> Picture {
    let picture = Picture::from_indices(indices.len(), 1, indices.to_vec(), Vec::new()).unwrap();
    let head = bmhd([indices.len() as u16, 1], 6, 0, 0, 0);
    let body = picture.to_planar(PlaneLayout::new(6)).unwrap();
    read("ILBM", &[&[(b"BMHD", &head[..]), (b"BODY", &body[..])], more].concat())
}

#[test]
fn ham_holds_and_modifies() {
    let picture = six_planes(&[0x1F, 3, 0x22, 0x34], &[CMAP, (b"CAMG", &[0, 0, 8, 0])]);
    assert_eq!(picture.to_rgb(), [[0, 0, 255], [17, 136, 255], [34, 136, 255], [34, 68, 255]]);
}

#[test]
fn ehb_halves_with_or_without_camg() {
    let mut cmap = COLOURS.concat();
    cmap.resize(96, 0);
    for camg in [(b"CAMG", &[0, 0, 0, 0x80][..]), (b"ANNO", &[])] {
        let picture = six_planes(&[3, 35], &[(b"CMAP", &cmap), camg]);
        assert_eq!(picture.to_rgb(), [[17, 136, 255], [8, 68, 127]]);
    }
}

#[test]
fn what_is_passed_over_is_a_warning() {
    let picture = six_planes(&[9], &[CMAP, (b"PCHG", &[])]);
    assert_eq!(picture.warnings(), [Warning::ShortPalette(4), Warning::LinePalettes(*b"PCHG")]);
    assert!(picture.to_string().contains("per-line palettes of the PCHG chunk are not applied"));
}

#[test]
fn a_palette_file_has_no_pixels() {
    let screen = bmhd([320, 256], 2, 0, 1, 0);
    for first in [(b"BMHD", &[0; 20][..]), (b"BMHD", &screen), (b"ANNO", &[])] {
        let picture = read("ILBM", &[first, CMAP]);
        assert!(picture.is_empty());
        assert_eq!(picture.palette(), COLOURS);
        assert!(picture.to_bytes(Format::Png).is_err());
    }
}

#[test]
fn a_vga_file_is_clear_where_it_is_darkest() {
    for size in [b"0000300001", b"    3    1", b"3\0\0\0\x001\0\0\0\0"] {
        let mut palette = [63; 768];
        palette[3..6].copy_from_slice(&[1, 2, 3]);
        let file = [&b"VG"[..], size, &palette, &[0, 1, 2]].concat();
        let picture = Picture::from_bytes(&file, "test").unwrap();
        assert_eq!(rows(&picture), ["0.2"]);
        assert_eq!(picture.palette()[..2], [[252; 3], [4, 8, 12]]);
    }
}

#[test]
fn errors_name_the_file_the_chunk_and_the_cause() {
    let sized = |size| iff("ILBM", &[(b"BMHD", &bmhd(size, 8, 0, 1, 0)), (b"BODY", &[0x81, 0])]);
    assert_eq!(
        refusal(&sized([4000, 4000])).to_string(),
        "bad: BODY chunk: 2 bytes cannot fill 4000 x 4000 pixels; the file is cut short or its size is wrong"
    );
    let huge = refusal(&sized([65535, 65535]));
    assert!(matches!(huge.kind(), ErrorKind::TooLarge { found: 65535, .. }));
    assert_eq!(huge.place(), Some(Place::Chunk(*b"BMHD")));
    let png = stripes().to_bytes(Format::Png).unwrap();
    assert_eq!(
        refusal(&png[..png.len() - 25]).to_string(),
        "bad: IDAT chunk: the file is cut short"
    );
    assert!(refusal(b"P6 4000 4000 255 ...").to_string().contains("cannot fill"));
    assert!(matches!(refusal(&iff("8SVX", &[])).kind(), ErrorKind::Unsupported(_)));
}

#[test]
fn a_huge_file_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(blitbob_art::limits::MAX_FILE_BYTES + 1).unwrap();
    let error = Picture::load(file.path()).unwrap_err().to_string();
    assert!(error.contains("is 67108865, and the limit is 67108864"), "{error}");
}

fn samples() -> Vec<Vec<u8>> {
    let masked = stripes().with_mask(vec![true; 95]).unwrap();
    let ham = stripes().with_mode(ColourMode::Ham).unwrap();
    let ours = [(&masked, Format::Ilbm), (&masked, Format::Vga), (&ham, Format::Ilbm)];
    let ours = ours.map(|(picture, format)| picture.to_bytes(format).unwrap());
    let pbm = iff("PBM ", &[(b"BMHD", &bmhd([3, 2], 8, 3, 1, 0)), CMAP, (b"BODY", &[0xF9, 1])]);
    fixture_files().into_iter().map(|(_, bytes)| bytes).chain(ours).chain([pbm]).collect()
}

#[test]
fn a_cut_file_is_refused_unless_all_its_pixels_are_there() {
    // A text PPM that is cut within its last number is still a whole file.
    for file in samples().iter().filter(|file| !file.starts_with(b"P3")) {
        let whole = Picture::from_bytes(file, "whole").unwrap();
        for length in 0..file.len() {
            if let Ok(cut) = Picture::from_bytes(&file[..length], "cut") {
                assert_eq!(cut.to_rgb(), whole.to_rgb(), "{length} of {}", file.len());
            }
        }
    }
}

#[test]
fn a_damaged_file_is_refused_or_is_a_usable_picture() {
    let place = prop_oneof![0..64usize, 0..2000usize];
    let value = prop_oneof![0..9u8, any::<u8>()];
    let damage = prop::collection::vec((place, value), 1..5);
    proptest!(seeded(5000), |(mut file in prop::sample::select(samples()), damage in damage)| {
        let length = file.len();
        for (at, byte) in damage {
            file[at % length] = byte;
        }
        match Picture::from_bytes(&file, "bad") {
            Err(error) => prop_assert!(error.to_string().starts_with("bad: ")),
            Ok(picture) => {
                let again = Picture::from_bytes(&picture.to_bytes(Format::Ilbm)?, "again")?;
                prop_assert_eq!(again.to_rgb(), picture.to_rgb());
                prop_assert_eq!(again.mask(), picture.mask());
                prop_assert_eq!(picture.to_bytes(Format::Png).is_err(), picture.is_empty());
            }
        }
    });
}
