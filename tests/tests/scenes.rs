//! The project's scenes, each as a test on two engines, and what users rely on around them.

#[path = "scenes/goldens.rs"]
mod goldens;
#[path = "scenes/mistakes.rs"]
mod mistakes;
#[path = "scenes/runs.rs"]
mod runs;
#[path = "scenes/warnings.rs"]
mod warnings;

use std::path::{Path, PathBuf};

use blitbob::Scene;
use blitbob::blitter::Engine;
use blitbob::harness::{TestOptions, Verdict, find_scenes};
use blitbob_tests::{in_repository, read};
use libtest_mimic::{Arguments, Trial};

/// Trials named after the functions that they run.
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        vec![$(libtest_mimic::Trial::test(stringify!($test), || { $test(); Ok(()) })),*]
    };
}
pub(crate) use trials;

fn fixture(name: &str) -> PathBuf {
    in_repository("fixtures/scenes").join(name)
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

fn failures(verdict: &Verdict) -> String {
    verdict.failures.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

fn passes(path: &Path, engine: Engine, name: &str) {
    let options = TestOptions::new(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
    let verdict = Scene::load(path).and_then(|scene| scene.with_engine(engine).test(&options));
    let verdict = verdict.unwrap_or_else(|error| panic!("{error}"));
    assert!(verdict.failures.is_empty(), "{}", failures(&verdict));
    assert!(verdict.orphans.is_empty(), "orphans: {:?}", verdict.orphans);

    let text = read(path);
    let expected = text.lines().find(|line| line.starts_with("expect = ")).unwrap_or_default();
    for warning in &verdict.warnings {
        let fault = warning.split(['[', ']']).nth(1);
        assert!(fault.is_some_and(|fault| expected.contains(&format!("\"{fault}\""))), "{warning}");
    }
}

fn every_golden_folder_has_a_scene() {
    assert_eq!(find_scenes(fixture("")).unwrap().1, Vec::<PathBuf>::new());
}

fn the_published_schema_is_current() {
    let current = read("docs/scene.schema.json") == Scene::schema();
    assert!(current, "run `blitbob schema > docs/scene.schema.json`");
}

fn every_key_is_documented_and_used_by_a_scene() {
    let schema: serde_json::Value = serde_json::from_str(&Scene::schema()).unwrap();
    let tables = schema["$defs"].as_object().unwrap().values().chain([&schema]);
    let keys = tables.filter_map(|table| table["properties"].as_object()).flat_map(|it| it.keys());
    let scenes: String = find_scenes(fixture("")).unwrap().0.iter().map(read).collect();
    let page = read("docs/scenes.md");
    for key in keys {
        let spellings = [format!("{key} = "), format!("[{key}]"), format!("[{key}.")];
        assert!(spellings.iter().any(|it| scenes.contains(it)), "no scene uses `{key}`");
        assert!(page.contains(&format!("`{key}`")), "docs/scenes.md lacks `{key}`");
    }
}

fn main() {
    let mut trials = trials![
        every_golden_folder_has_a_scene,
        the_published_schema_is_current,
        every_key_is_documented_and_used_by_a_scene,
    ];
    for path in find_scenes(fixture("")).unwrap().0 {
        let bare = path.strip_prefix(fixture("")).unwrap().with_extension("");
        for (engine, label) in [(Engine::Stepped, "stepped"), (Engine::Batched, "batched")] {
            let (path, name) = (path.clone(), format!("{label}/{}", bare.display()));
            trials.push(Trial::test(name.clone(), move || {
                passes(&path, engine, &name);
                Ok(())
            }));
        }
    }
    trials.extend(
        [goldens::trials(), mistakes::trials(), runs::trials(), warnings::trials()]
            .into_iter()
            .flatten(),
    );
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
