//! The source lines around the instructions that started a report's blits.

use std::collections::BTreeMap;
use std::path::Path;

use blitbob_files::{Folder, Inputs, Kind};
use serde_json::{Value, json};

use crate::Shot;

/// A blit's set-up comes before the instruction that starts it.
const LINES_BEFORE: usize = 12;
const LONGEST_LINE: usize = 160;
const MOST_EXCERPTS: usize = 1024;
/// The endings of assembler, C and C++ files. A build's debug information may name any file, and
/// reports are published, so no other is quoted.
const SOURCE_ENDINGS: [&str; 14] =
    ["s", "asm", "a", "a68", "68k", "x68", "i", "inc", "c", "h", "cc", "cpp", "cxx", "hpp"];
/// A program in one of these has its sources in the folder above.
const BUILD_FOLDERS: [&str; 8] =
    ["bin", "build", "debug", "dist", "obj", "out", "output", "release"];

/// By place, as the page names it.
pub(super) type Excerpts = BTreeMap<String, Value>;

pub(super) fn add_frame(
    excerpts: &mut Excerpts,
    project: &Project,
    &Shot { record, names, .. }: &Shot,
) {
    for address in record.blits.iter().filter_map(|blit| blit.origin.address()) {
        let place = names.place(address);
        if let Some((file, line)) = place.line.filter(|_| excerpts.len() < MOST_EXCERPTS) {
            let found = || excerpt(&project.0, file, line as usize).unwrap_or_default();
            excerpts.entry(place.to_string()).or_insert_with(found);
        }
    }
}

fn excerpt(folders: &[Folder], file: &str, line: usize) -> Option<Value> {
    let parts: Vec<_> =
        file.split(['/', '\\', ':']).filter(|it| !matches!(*it, "" | "." | "..")).collect();
    // The build may have been made elsewhere, so each ending of its path is tried. Once one leads
    // to a file that may not be quoted, a shorter one could only find a namesake.
    let own = folders.first()?.root();
    let is_elsewhere = |ending: &[&str]| {
        let path = ending.join("/");
        let above =
            own.parent().and_then(|above| folders[0].inputs().resolve(&above.join(path)).ok());
        above.is_some_and(|found| !found.path.starts_with(own))
    };
    let mut endings = (0..parts.len()).map(|skipped| &parts[skipped..]);
    let read = |ending: &[&str]| folders.iter().find_map(|it| read_source(it, ending));
    let bytes = endings
        .find_map(|ending| read(ending).map(Some).or(is_elsewhere(ending).then_some(None)))??;
    let (text, first) = (String::from_utf8_lossy(&bytes), line.saturating_sub(LINES_BEFORE).max(1));
    let lines = text.lines().take(line).skip(first - 1);
    let lines: Vec<_> = lines.map(|it| &it[..it.floor_char_boundary(LONGEST_LINE)]).collect();
    (first + lines.len() == line + 1).then(|| json!({ "first": first, "lines": lines }))
}

fn read_source(folder: &Folder, names: &[&str]) -> Option<Vec<u8>> {
    let found = folder.find(names).ok()??;
    let (name, ending) = (found.path.file_name()?, found.path.extension()?);
    let is_source = matches!(found.kind, Kind::File(_))
        && !name.as_encoded_bytes().starts_with(b".")
        && SOURCE_ENDINGS.iter().any(|it| ending.eq_ignore_ascii_case(it));
    is_source.then(|| folder.inputs().read(&found.path).ok())?
}

/// The folders whose sources may be quoted.
#[derive(Clone, Debug, Default)]
pub struct Project(Vec<Folder>);

impl Project {
    /// The program's folder, and the one above if that is surely of the same project.
    pub fn around(program: &Path, scene: &Path, inputs: &Inputs) -> Self {
        Self(project_folders(program, scene, inputs).unwrap_or_default())
    }
}

fn project_folders(program: &Path, scene: &Path, inputs: &Inputs) -> Option<Vec<Folder>> {
    let folder_of = |file: &Path| Some(inputs.resolve(file.parent()?).ok()?.path);
    let own = folder_of(program)?;
    let is_repository = |folder: &Path| inputs.resolve(&folder.join(".git")).is_ok();
    let name = own.file_name().unwrap_or_default();
    let above = own.parent().filter(|above| {
        let is_project = is_repository(above)
            || folder_of(scene).as_deref() == Some(above)
            || BUILD_FOLDERS.iter().any(|it| name.eq_ignore_ascii_case(it));
        is_project && !is_repository(&own)
    });
    let roots = [own.as_path()].into_iter().chain(above);
    Some(roots.map(|root| Folder::new(inputs.clone(), root)).collect())
}
