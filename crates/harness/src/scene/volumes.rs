//! The folder that every `Volume:` of a HeliOS program stands for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use blitbob_art::{ColourMode, Picture};
use blitbob_forth::Loaded;

use super::find::entries;
use super::{Reader, Scene};
use crate::Machine;

impl Scene {
    /// Lets the machine's Forth load pictures.
    pub(super) fn mount_volumes(&self, machine: &mut Machine) {
        let Some(source) = &self.file.forth else { return };
        let folder = match &self.file.volumes {
            Some(name) => self.beside(name),
            None => self.beside(source).with_file_name("."),
        };
        let read = self.read.clone();
        machine.volumes = Some(Arc::new(move |name| load(&find(&folder, name)?, &*read)));
    }
}

/// The file of `Volume:dir/name`, in any letter case.
fn find(folder: &Path, name: &str) -> Result<PathBuf, String> {
    let outside = || format!("`{name}` leads out of {}", folder.display());
    let mut path = folder.to_owned();
    // To AmigaDOS an empty part is the parent.
    for part in name.split_once(':').map_or(name, |(_, rest)| rest).split('/') {
        if matches!(part, "" | "..") {
            return Err(outside());
        }
        let listed = entries(&path).unwrap_or_default();
        let is_it =
            |entry: &&PathBuf| entry.file_name().is_some_and(|it| it.eq_ignore_ascii_case(part));
        let exact = listed.iter().find(|entry| entry.ends_with(part));
        let found = exact.or_else(|| listed.iter().find(is_it)).cloned();
        path = found
            .ok_or_else(|| format!("`{name}` is not there: tried {}", path.join(part).display()))?;
    }
    let real = path.canonicalize().ok().zip(folder.canonicalize().ok());
    real.filter(|(file, folder)| file.starts_with(folder)).map(|_| path).ok_or_else(outside)
}

fn load(path: &Path, read: &Reader) -> Result<Loaded, String> {
    let picture = read(path).and_then(|bytes| Picture::from_bytes(&bytes, path)?.to_indexed());
    let picture = picture.map_err(|error| error.in_file(path).to_string())?;
    let side = |pixels: usize| {
        u16::try_from(pixels).map_err(|_| format!("{} is too large", path.display()))
    };
    Ok(Loaded {
        size: [side(picture.width())?, side(picture.height())?],
        depth: picture.depth(),
        indices: picture.indices().unwrap_or_default().into(),
        palette: picture.palette().into(),
        is_hires: picture.is_hires(),
        is_ham: picture.mode() == ColourMode::Ham,
    })
}
