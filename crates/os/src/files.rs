//! The files that a program has looked at or written. What it writes stays here, in memory.

use std::collections::BTreeMap;

use blitbob_program::Entry;
use blitbob_snapshot::{program as form, stored};

use crate::{Error, Result, Volume};

/// What all the files together may take.
const MOST_BYTES: usize = 128 << 20;
const MOST_FILES: usize = 1 << 12;

/// The first part of each path on the RAM disk. No file has such a name.
pub(crate) const RAM: &str = "RAM:";

/// A file or a folder. Handles refer to it by its place in [`Files`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    pub path: Vec<String>,
    pub bytes: Vec<u8>,
    /// For a folder, the names that have been in it. Those that are deleted keep their places.
    pub names: Option<Vec<String>>,
    pub deleted: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Files {
    pub volume: Volume,
    nodes: Vec<Node>,
    /// The folders that a startup-sequence has given names, in lower case.
    pub assigns: BTreeMap<String, Vec<String>>,
}

stored!(Files as form::Files { volume, nodes, assigns });
stored!(Node as form::Node { path, bytes, names, deleted });

fn is_same(a: &[String], b: &[String]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.eq_ignore_ascii_case(b))
}

impl Files {
    pub fn new(volume: Volume) -> Self {
        Self { volume, ..Self::default() }
    }

    pub fn node(&self, place: u32) -> Option<&Node> {
        self.nodes.get(place as usize)
    }

    pub fn node_mut(&mut self, place: u32) -> Option<&mut Node> {
        self.nodes.get_mut(place as usize)
    }

    /// The path that a name spells, from the `current` folder or the program's `home`. None leads
    /// above the root.
    pub fn path(&self, name: &str, current: &[String], home: &[String]) -> Option<Vec<String>> {
        let (mut path, rest) =
            match name.split_once(':').map(|(volume, rest)| (volume.to_lowercase(), rest)) {
                None => (current.to_vec(), name),
                Some((volume, rest)) if self.assigns.contains_key(&volume) => {
                    (self.assigns[&volume].clone(), rest)
                }
                Some((volume, rest)) if volume == "progdir" => (home.to_vec(), rest),
                Some((volume, rest))
                    if ["c", "s", "l", "libs", "devs", "fonts"].contains(&&*volume) =>
                {
                    (vec![volume], rest)
                }
                Some((volume, rest)) if volume == "ram" || volume == "ram disk" => {
                    (vec![RAM.into()], rest)
                }
                Some((volume, rest)) if volume == "t" || volume == "env" => {
                    (vec![RAM.into(), volume], rest)
                }
                Some((volume, rest)) if volume.is_empty() => {
                    (current.iter().take(1).filter(|it| *it == RAM).cloned().collect(), rest)
                }
                Some((_, rest)) => (Vec::new(), rest),
            };
        // Each slash but one that ends a name goes up.
        for part in rest.split_inclusive('/') {
            match part.strip_suffix('/').unwrap_or(part) {
                "" => drop(path.pop().filter(|it| it != RAM)?),
                name => path.push(name.into()),
            }
        }
        Some(path)
    }

    /// The place of what is at a path.
    pub fn find(&mut self, path: &[String]) -> Result<Option<u32>> {
        if let Some(place) = self.nodes.iter().rposition(|node| is_same(&node.path, path)) {
            return Ok(Some(place as u32).filter(|_| !self.nodes[place].deleted));
        }
        let node = Node { path: path.into(), ..Node::default() };
        let entry = match path {
            [first] if first == RAM => Some(Entry::Folder(vec!["env".into(), "t".into()])),
            [first, second] if first == RAM && ["env", "t"].contains(&&*second.to_lowercase()) => {
                Some(Entry::Folder(Vec::new()))
            }
            [first, ..] if first == RAM => None,
            _ => self.volume.find(path)?,
        };
        match entry {
            None => Ok(None),
            Some(Entry::File(bytes)) => self.add(Node { bytes, ..node }).map(Some),
            Some(Entry::Folder(names)) => self.add(Node { names: Some(names), ..node }).map(Some),
        }
    }

    /// Makes an empty file or folder, in place of whatever is there. Nothing, if it has no folder to be in.
    pub fn create(&mut self, path: Vec<String>, is_folder: bool) -> Result<Option<u32>> {
        let Some((name, folder)) = path.split_last() else { return Ok(None) };
        let folder = self.find(folder)?.and_then(|place| self.node_mut(place)?.names.as_mut());
        let Some(names) = folder else { return Ok(None) };
        if !names.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            names.push(name.clone());
        }
        let node = Node { path, names: is_folder.then(Vec::new), ..Node::default() };
        let Some(place) = self.nodes.iter().rposition(|old| is_same(&old.path, &node.path)) else {
            return self.add(node).map(Some);
        };
        self.nodes[place] = node;
        Ok(Some(place as u32))
    }

    /// The path of a folder's first entry from the number `from` on that is still there, and its number.
    pub fn next_entry(&self, folder: &Node, from: usize) -> Option<(usize, Vec<String>)> {
        let paths = folder
            .names
            .iter()
            .flatten()
            .map(|name| [&folder.path[..], std::slice::from_ref(name)].concat());
        let is_deleted = |path: &[String]| {
            self.nodes.iter().any(|node| node.deleted && is_same(&node.path, path))
        };
        paths.enumerate().skip(from).find(|(_, path)| !is_deleted(path))
    }

    /// What Examine calls the thing at a path.
    pub fn name_of(&self, path: &[String]) -> String {
        match (path.last(), &self.volume) {
            (Some(name), _) if name == RAM => "RAM DISK".into(),
            (Some(name), _) => name.clone(),
            (None, Volume::Disk(disk)) => disk.name(),
            (None, _) => "Work".into(),
        }
    }

    fn add(&mut self, node: Node) -> Result<u32> {
        self.make_room(node.bytes.len())?;
        self.nodes.push(node);
        Ok(self.nodes.len() as u32 - 1)
    }

    pub fn make_room(&self, more: usize) -> Result {
        let bytes: usize = self.nodes.iter().map(|node| node.bytes.len()).sum();
        if bytes + more > MOST_BYTES || self.nodes.len() > MOST_FILES {
            let mebibytes = MOST_BYTES >> 20;
            return Err(Error(format!(
                "the program may use at most {MOST_FILES} files, of {mebibytes} MiB in all"
            )));
        }
        Ok(())
    }
}
