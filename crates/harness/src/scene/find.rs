//! Finding scenes under folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::{Error, Result, Scene};

/// Other tools' files, which are found beside scenes in any project.
const NOT_SCENES: [&str; 10] = [
    "Cargo.toml",
    "Cross.toml",
    "book.toml",
    "cbindgen.toml",
    "clippy.toml",
    "deny.toml",
    "pyproject.toml",
    "rust-toolchain.toml",
    "rustfmt.toml",
    "taplo.toml",
];
const NOT_SEARCHED: [&str; 2] = ["target", "node_modules"];

/// The scenes at or under a path, sorted, and the `.golden` folders there that have no scene.
///
/// A scene is any `.toml` file but those of well-known tools, such as a `deny.toml` that does not
/// read as a test. Hidden entries, links to folders,
/// `target` and `node_modules` are passed over.
pub fn find_scenes(path: impl AsRef<Path>) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let (path, mut scenes, mut orphans) = (path.as_ref(), Vec::new(), Vec::new());
    if path.metadata().map_err(|error| Error::io(error, path))?.is_dir() {
        search(path, &mut scenes, &mut orphans)?;
    } else {
        scenes.push(path.into());
    }
    let used: BTreeSet<_> = scenes.iter().map(|scene| scene.with_extension("golden")).collect();
    orphans.retain(|folder| !used.contains(folder));
    Ok((scenes, orphans))
}

/// The entries of a folder, sorted.
pub(super) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed =
        folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(|error| Error::io(error, folder))?;
    paths.retain(|path| !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"."));
    paths.sort();
    Ok(paths)
}

fn is_scene(path: &Path) -> bool {
    Scene::load(path).is_ok_and(|scene| scene.emptiness().is_none())
}

fn search(folder: &Path, scenes: &mut Vec<PathBuf>, goldens: &mut Vec<PathBuf>) -> Result {
    for path in entries(folder)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let extension = path.extension().unwrap_or_default();
        if !path.is_dir() {
            if extension.eq_ignore_ascii_case("toml")
                && (!NOT_SCENES.contains(&&*name) || is_scene(&path))
            {
                scenes.push(path);
            }
        } else if extension == "golden" {
            goldens.push(path);
        } else if !path.is_symlink() && !NOT_SEARCHED.contains(&&*name) {
            search(&path, scenes, goldens)?;
        }
    }
    Ok(())
}
