//! Keeping outputs off the files that a command reads, and off one another.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use blitbob::Scene;

use crate::Result;

/// The files that have been read so far.
#[derive(Clone, Default)]
pub struct Inputs(Arc<Mutex<BTreeSet<PathBuf>>>);

/// One name for a file, however it is written and whether or not it exists yet.
fn identity(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or(path.into());
    let known = |part: &Path| Some(part.canonicalize().ok()?.join(path.strip_prefix(part).ok()?));
    path.ancestors().find_map(known).unwrap_or(path.clone())
}

impl Inputs {
    pub fn add(&self, path: &Path) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(identity(path));
    }

    /// The same scene, with all that it reads noted here.
    pub fn watch(&self, scene: Scene) -> Scene {
        let (inputs, plain) = (self.clone(), scene.clone());
        self.add(scene.path());
        scene.with_reader(move |path| plain.read(path).inspect(|_| inputs.add(path)))
    }

    /// Refuses outputs that would replace an input, a scene or one another.
    pub fn spare<'a>(&self, outputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        let (inputs, mut seen) =
            (self.0.lock().unwrap_or_else(PoisonError::into_inner), BTreeSet::new());
        for path in outputs {
            let has = |path: &Path, ending: &str| {
                path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending))
            };
            let is_kept = has(path, "toml") && path.exists();
            if is_kept || inputs.contains(&identity(path)) {
                return Err(
                    format!("{}: an output would replace this input", path.display()).into()
                );
            } else if !seen.insert(identity(path)) {
                return Err(format!("{}: two outputs have this name", path.display()).into());
            }
        }
        Ok(())
    }
}
