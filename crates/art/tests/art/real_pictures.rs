//! Pictures made with real paint programs, and netpbm as the judge of what we write.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use blitbob_art::{ColourMode, Format, Picture, Warning};

use crate::common::stripes;

type Row<'a> = BTreeMap<&'a str, &'a str>;

fn crc(bytes: &[u8]) -> String {
    format!("{:08x}", crc32fast::hash(bytes))
}

fn check_pixels(picture: &Picture, row: &Row) {
    let name = row["file"];
    assert_eq!(picture.width().to_string(), row["width"], "{name}");
    assert_eq!(picture.height().to_string(), row["height"], "{name}");
    if row["index_crc32"] != "-" {
        assert_eq!(crc(picture.indices().unwrap()), row["index_crc32"], "{name}");
    }
    if row["mask_crc32"] != "-" {
        let mask: Vec<u8> = picture.mask().into_iter().map(u8::from).collect();
        assert_eq!(crc(&mask), row["mask_crc32"], "{name}");
    }
    let transparent = picture.transparent_index().map_or("-".into(), |index| index.to_string());
    assert!(row["masking"] == "1" || transparent == row["transparent"], "{name}");
    let ham = picture.mode() == ColourMode::Ham;
    let line_palettes = row["chunks"].contains("PCHG") || row["chunks"].contains("SHAM");
    let judge = match () {
        () if picture.is_empty() || line_palettes || (ham && picture.depth() == 8) => return,
        () if ham || row["form"] == "ACBM" => "rgb_crc32_ffmpeg",
        () if row["cmap_4bit"] == "yes" => "rgb_crc32_adjustcolors",
        () => "rgb_crc32_netpbm",
    };
    assert_eq!(crc(picture.to_rgb().as_flattened()), row[judge], "{name}");
}

/// Run with `BLITBOB_PICTURES=FOLDER cargo test -p blitbob-art -- --ignored`. The folder's
/// `manifest.tsv` has a row for each picture, with the columns that are read here.
#[test]
#[ignore = "needs a folder of real pictures"]
fn every_picture_of_the_manifest_decodes_and_survives_saving() {
    let folder = PathBuf::from(std::env::var_os("BLITBOB_PICTURES").unwrap());
    let manifest = std::fs::read_to_string(folder.join("manifest.tsv")).unwrap();
    let (head, lines) = manifest.split_once('\n').unwrap();
    assert_ne!(lines, "");
    for line in lines.lines() {
        let row: Row = head.split('\t').zip(line.split('\t')).collect();
        let name = row["file"];
        let picture = Picture::load(folder.join(name)).unwrap();
        check_pixels(&picture, &row);
        let grab = picture.hot_spot().map_or("-".into(), |(x, y)| format!("{x},{y}"));
        assert_eq!(grab, row["grab"], "{name}");
        let warned = picture.warnings().iter().any(|w| matches!(w, Warning::LinePalettes(_)));
        assert_eq!(warned, line.contains(",PCHG") || line.contains(",SHAM"), "{name}");
        if picture.is_empty() {
            assert_eq!(picture.palette().len().to_string(), row["cmap_entries"], "{name}");
        } else if row["form"] != "PNG" {
            assert_eq!(picture.depth().to_string(), row["planes"], "{name}");
        }
        let again = |format| Picture::from_bytes(&picture.to_bytes(format).unwrap(), name).unwrap();
        check_pixels(&again(Format::Ilbm), &row);
        if !picture.is_empty() && picture.mode() != ColourMode::Ham {
            check_pixels(&again(Format::Png), &row);
            assert!(netpbm_agrees(&picture), "{name}");
        }
    }
}

/// Whether `ilbmtoppm` sees the same colours in our ILBM.
fn netpbm_agrees(picture: &Picture) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ours.iff");
    picture.save(&path).unwrap();
    let output = Command::new("ilbmtoppm").arg(&path).output().expect("netpbm's ilbmtoppm");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Picture::from_bytes(&output.stdout, "ilbmtoppm").unwrap().to_rgb() == picture.to_rgb()
}

#[test]
#[ignore = "needs netpbm; .ci/run has it"]
fn netpbm_reads_back_what_we_write() {
    let ramp: Vec<u8> = (0..1500u32).map(|n| (n * n / 700 % 64) as u8).collect();
    let palette: Vec<_> = (0..64).map(|n| [n * 4, 255 - n, n * 3 + 1]).collect();
    let wide = Picture::from_indices(300, 5, ramp, palette).unwrap();
    let pictures = [
        stripes(),
        stripes().with_transparent_index(2).with_hot_spot(9, 2),
        stripes().with_mask((0..95).map(|n| n % 7 > 1).collect()).unwrap(),
        Picture::from_rgb(300, 5, wide.to_rgb()).unwrap(),
        wide.clone().with_mode(ColourMode::Ehb).unwrap(),
        wide,
    ];
    for picture in &pictures {
        assert!(netpbm_agrees(picture), "{picture}");
    }
}
