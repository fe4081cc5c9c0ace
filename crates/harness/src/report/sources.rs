//! The source lines around the instructions that started a report's blits.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::{Machine, Scene};

/// A blit's set-up comes before the instruction that starts it.
const LINES_BEFORE: usize = 12;
const LONGEST_LINE: usize = 160;
const MOST_EXCERPTS: usize = 1024;

/// By place, as the page names it.
pub(super) type Excerpts = BTreeMap<String, Value>;

pub(super) fn add_frame(excerpts: &mut Excerpts, scene: &Scene, machine: &Machine) {
    for address in machine.frame().blits.iter().filter_map(|blit| blit.origin.address()) {
        let place = machine.place(address);
        if let Some((file, line)) = place.line.filter(|_| excerpts.len() < MOST_EXCERPTS) {
            let found = || excerpt(scene, file, line as usize).unwrap_or_default();
            excerpts.entry(place.to_string()).or_insert_with(found);
        }
    }
}

fn excerpt(scene: &Scene, file: &str, line: usize) -> Option<Value> {
    let folder = scene.program_path()?.with_file_name("");
    let bytes = candidates(&folder, file).find_map(|path| scene.read(&path).ok())?;
    let (text, first) = (String::from_utf8_lossy(&bytes), line.saturating_sub(LINES_BEFORE).max(1));
    let lines = text.lines().take(line).skip(first - 1);
    let lines: Vec<_> = lines.map(|it| &it[..it.floor_char_boundary(LONGEST_LINE)]).collect();
    (first + lines.len() == line + 1).then(|| json!({ "first": first, "lines": lines }))
}

/// The build may have been made elsewhere, so each ending of its path is tried, in the program's
/// folder and the one above. An executable cannot name a file outside those.
fn candidates(folder: &Path, file: &str) -> impl Iterator<Item = PathBuf> {
    let parts: Vec<_> =
        file.split(['/', '\\', ':']).filter(|it| !matches!(*it, "" | "..")).collect();
    (0..parts.len()).flat_map(move |skipped| {
        let ending: PathBuf = parts[skipped..].iter().collect();
        [folder.join(&ending), folder.join("..").join(ending)]
    })
}
