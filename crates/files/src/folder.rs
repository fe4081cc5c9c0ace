//! One folder, for code that may not look outside it.

use std::io;
use std::path::{Component, Path, PathBuf};

use crate::{Inputs, Kind};

/// A folder whose contents an emulated program, or its debug information, may name.
///
/// No name or link leads out of it, or into a hidden folder such as `.git`.
#[derive(Clone, Debug)]
pub struct Folder {
    inputs: Inputs,
    root: PathBuf,
}

fn is_plain_name(name: &str) -> bool {
    let mut parts = Path::new(name).components();
    matches!((parts.next(), parts.next()), (Some(Component::Normal(part)), None) if part == name)
}

impl Folder {
    /// The folder `root` of these inputs.
    pub fn new(inputs: Inputs, root: impl Into<PathBuf>) -> Self {
        Self { inputs, root: root.into() }
    }

    /// Its own path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What it is a folder of.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// The ordinary file or the folder that these names lead to, in any letter case: its path, with
    /// every link followed, and its kind.
    pub fn find(&self, names: &[impl AsRef<str>]) -> io::Result<Option<crate::Resolved>> {
        if !names.iter().all(|name| is_plain_name(name.as_ref())) {
            return Ok(None);
        }
        let name: PathBuf = names.iter().map(AsRef::as_ref).collect();
        let both = self.inputs.resolve(&self.root).and_then(|root| {
            Ok((self.inputs.resolve(&self.inputs.walk(&self.root, &name))?, root.path))
        });
        let (found, root) = match both {
            Err(error) if error.kind() != io::ErrorKind::PermissionDenied => return Ok(None),
            both => both?,
        };
        let Ok(inside) = found.path.strip_prefix(root) else { return Ok(None) };
        let mut folders = inside.iter().rev().skip((found.kind != Kind::Folder).into());
        let is_hidden = folders.any(|name| name.as_encoded_bytes().starts_with(b"."));
        Ok((!is_hidden && found.kind != Kind::Special).then_some(found))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::{Folder, Inputs};

    #[test]
    fn no_name_or_link_leads_outside_or_into_a_hidden_folder() {
        let top = tempfile::tempdir().unwrap();
        let root = top.path().join("game");
        for name in ["game/Data/Level", "game/.git/config", "game/.scores", "secret"] {
            fs::create_dir_all(top.path().join(name).parent().unwrap()).unwrap();
            fs::write(top.path().join(name), name).unwrap();
        }
        symlink("../secret", root.join("out")).unwrap();
        symlink(".git/config", root.join("hidden")).unwrap();
        symlink("Data/Level", root.join("inside")).unwrap();
        let folder = Folder::new(Inputs::default(), root);
        let is_found = |names: &[&str]| folder.find(names).unwrap().is_some();
        for names in [&["data", "LEVEL"][..], &["inside"], &[".scores"], &[]] {
            assert!(is_found(names), "{names:?}");
        }
        let secret = top.path().join("secret");
        for names in [
            &["..", "secret"][..],
            &["../secret"],
            &[secret.to_str().unwrap()],
            &["out"],
            &["hidden"],
            &[".git", "config"],
            &[".git"],
        ] {
            assert!(!is_found(names), "{names:?}");
        }
    }
}
