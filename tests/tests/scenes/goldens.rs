//! How goldens fail, and what blessing does.

use std::fs;
use std::path::PathBuf;

use blitbob::harness::{TestOptions, Verdict, find_scenes};
use blitbob::{Picture, Scene};
use libtest_mimic::Trial;
use tempfile::TempDir;

use crate::{assert_mentions, failures, fixture, trials};

const SCENE: &str = r#"
slice.background = "sky.png"
sets.balls.image = "ball.png"
sprites = [{ name = "ball", set = "balls", velocity = [1, 0], fields = { XPos = 20, YPos = 30 } }]
costs.sprite = 100
golden = { frames = [2, 3], timing = true }
"#;

pub fn trials() -> Vec<Trial> {
    trials![
        one_pixel_fails_with_its_frame_blit_and_sprite,
        one_slot_fails_with_its_frame_blit_and_sprite,
        a_palette_change_is_told_apart,
        a_golden_saved_in_true_colour_is_told_apart,
        a_missing_golden_fails_and_is_not_written,
        blessing_lists_only_what_it_changed,
        orphans_are_reported_and_blessing_removes_only_its_own,
        a_failed_text_picture_is_shown_side_by_side,
        asserting_a_scene_panics_with_its_failure_and_report,
    ]
}

/// A scratch folder with the scene's art and its blessed goldens.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        for name in ["sky.png", "ball.png"] {
            fs::copy(fixture("art").join(name), project.path(name)).unwrap();
        }
        assert_eq!(project.test(SCENE, true).blessed.len(), 4);
        assert_eq!(failures(&project.test(SCENE, false)), "");
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn test(&self, scene: &str, bless: bool) -> Verdict {
        let mut options = TestOptions::new(self.path("out"));
        options.bless = bless;
        Scene::parse(self.path("a.toml"), scene).unwrap().test(&options).unwrap()
    }

    fn repaint(&self, name: &str, change: impl FnOnce(&mut [u8], &mut [[u8; 3]])) {
        let old = Picture::load(self.path(name)).unwrap();
        let (mut indices, mut palette) = (old.indices().unwrap().to_vec(), old.palette().to_vec());
        change(&mut indices, &mut palette);
        let new = Picture::from_indices(old.width(), old.height(), indices, palette).unwrap();
        new.save(self.path(name)).unwrap();
    }
}

fn one_pixel_fails_with_its_frame_blit_and_sprite() {
    let project = Project::new();
    project.repaint("ball.png", |indices, _| indices[4 * 8 + 3] = 1);
    let verdict = project.test(SCENE, false);
    let place = "1 pixel, first at (25, 34): expected index 3, actual index 1";
    assert_mentions(
        &verdict.failures[0].to_string(),
        &["frame 2:", place, "draw of `ball`, plane 1"],
    );
    for kind in ["expected", "actual", "difference"] {
        Picture::load(project.path(&format!("out/frame-0002.{kind}.png"))).unwrap();
    }
    assert!(verdict.report.unwrap().is_file());
}

fn one_slot_fails_with_its_frame_blit_and_sprite() {
    let project = Project::new();
    let path = project.path("a.golden/frame-0003.timing");
    let text = fs::read_to_string(&path).unwrap();
    let line = text.lines().find(|line| line.ends_with("draw of `ball`, plane 1")).unwrap();
    let [start, length] =
        [0, 1].map(|n| line.split_whitespace().nth(n).unwrap().parse::<u64>().unwrap());
    fs::write(&path, text.replace(line, &format!("{start} {}", length - 1))).unwrap();
    let actual = format!("slot {start} and lasts {length} (draw of `ball`, plane 1)");
    assert_mentions(
        &failures(&project.test(SCENE, false)),
        &["frame 3:", "the picture matches", &actual],
    );

    let slower = project.test(&SCENE.replace("sprite = 100", "sprite = 101"), false);
    assert_mentions(&slower.failures[0].to_string(), &["frame 2:", "timing differs", "of `ball`"]);
}

fn a_palette_change_is_told_apart() {
    let project = Project::new();
    project.repaint("sky.png", |_, palette| palette[2] = [0x11, 0x22, 0x33]);
    let expected = "the indices match, but palette entry 2 is #112233 instead of #44aa44";
    assert_mentions(&failures(&project.test(SCENE, false)), &[expected]);
}

fn a_golden_saved_in_true_colour_is_told_apart() {
    let project = Project::new();
    let path = project.path("a.golden/frame-0002.png");
    let old = Picture::load(&path).unwrap();
    Picture::from_rgb(old.width(), old.height(), old.to_rgb()).unwrap().save(&path).unwrap();
    assert_mentions(&failures(&project.test(SCENE, false)), &["frame 2:", "has no indices"]);
}

fn a_missing_golden_fails_and_is_not_written() {
    let project = Project::new();
    let golden = project.path("a.golden/frame-0003.png");
    fs::remove_file(&golden).unwrap();
    assert_mentions(
        &failures(&project.test(SCENE, false)),
        &["frame 3:", "frame-0003.png is missing"],
    );
    assert!(!golden.exists());
}

fn blessing_lists_only_what_it_changed() {
    let project = Project::new();
    assert_eq!(project.test(SCENE, true).blessed.len(), 0);
    project.repaint("a.golden/frame-0003.png", |indices, _| indices[0] = 7);
    assert_eq!(project.test(SCENE, true).blessed, [project.path("a.golden/frame-0003.png")]);
    assert_eq!(failures(&project.test(SCENE, false)), "");
}

fn orphans_are_reported_and_blessing_removes_only_its_own() {
    let project = Project::new();
    let names = ["frame-0003.png", "frame-0003.timing", "notes.txt"];
    let unused = names.map(|name| project.path("a.golden").join(name));
    fs::write(&unused[2], "mine").unwrap();
    let shorter = SCENE.replace("[2, 3]", "[2]");
    assert_eq!(project.test(&shorter, false).orphans, unused);
    assert_eq!(project.test(&shorter, true).removed, unused[..2]);
    assert_eq!(unused.map(|path| path.exists()), [false, false, true]);
    assert_eq!(find_scenes(project.0.path()).unwrap().1, [project.path("a.golden")]);
}

fn a_failed_text_picture_is_shown_side_by_side() {
    let scene = format!("{SCENE}assert = [{{ frame = 1, at = [21, 31], picture = '.373' }}]");
    let expected = ["a.toml:7:", "first in plane 2 at (24, 31)", "y=31  .373      .377      ...X"];
    assert_mentions(&failures(&Project::new().test(&scene, false)), &expected);
}

fn asserting_a_scene_panics_with_its_failure_and_report() {
    let text = "slice.size = [16, 4]\nassert = [{ at = [3, 2], pixel = 1 }]";
    let fails = || Scene::parse("wrong.toml", text).unwrap().assert();
    let message = std::panic::catch_unwind(fails).unwrap_err().downcast::<String>().unwrap();
    assert_mentions(&message, &["frame 1: wrong.toml:2", "(3, 2)", "report.html"]);
    fs::remove_file("target/blitbob/wrong/report.html").unwrap();
}
