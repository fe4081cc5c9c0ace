//! Source texts, reading them, and the map from compiled code back to their lines.

use blitbob_snapshot::{machine as form, stored};

use crate::error::Result;
use crate::{Fault, Forth, Place};

/// The texts that a [`Forth`] has read. The host keeps them, and saves them with a snapshot.
///
/// ```
/// let sources = blitbob_forth::Sources::default();
/// assert_eq!(sources.text("game.fs"), None);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sources {
    files: Vec<File>,
    /// Where each line's code begins in the dictionary, in rising order.
    marks: Vec<Mark>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct File {
    name: String,
    text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Mark {
    address: u16,
    file: u32,
    line: u32,
}

stored!(Sources as form::Sources { files, marks });
stored!(File as form::SourceFile { name, text });
stored!(Mark as form::SourceMark { address, file, line });

/// How far a text has been read.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    pub file: u32,
    pub offset: u32,
    pub line: u32,
}

impl Sources {
    /// The latest text of that name, for showing the line of an error.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.files.iter().rfind(|file| file.name == name).map(|file| file.text.as_str())
    }

    /// Gives each text another name.
    pub fn rename(&mut self, new_name: impl Fn(&str) -> String) {
        self.files.iter_mut().for_each(|file| file.name = new_name(&file.name));
    }

    pub(crate) fn add(&mut self, name: &str, text: &str) -> Result<Cursor> {
        if text.len() > Forth::MAX_SOURCE_BYTES {
            return Err(Fault::Syntax(format!("{name} is longer than the limit of 4 MiB")));
        }
        let text = text.trim_start_matches('\u{FEFF}').into();
        self.files.push(File { name: name.into(), text });
        Ok(Cursor { file: self.files.len() as u32 - 1, offset: 0, line: 1 })
    }

    /// Drops the newest text if it left no code behind.
    pub(crate) fn drop_if_unused(&mut self, file: u32) {
        let used = self.marks.last().is_some_and(|mark| mark.file >= file);
        if !used && file as usize + 1 == self.files.len() {
            self.files.pop();
        }
    }

    /// Notes that the code from `address` on comes from the cursor's line.
    pub(crate) fn mark(&mut self, address: u16, Cursor { file, line, .. }: Cursor) {
        self.marks.truncate(self.marks.partition_point(|mark| mark.address < address));
        if self.marks.last().is_none_or(|last| (last.file, last.line) != (file, line)) {
            self.marks.push(Mark { address, file, line });
        }
    }

    pub(crate) fn place(&self, file: u32, line: u32) -> Option<Place> {
        self.files.get(file as usize).map(|file| Place { file: file.name.clone(), line })
    }

    pub(crate) fn place_of_code(&self, address: u16) -> Option<Place> {
        let mark = self.marks.iter().rfind(|mark| mark.address <= address)?;
        self.place(mark.file, mark.line)
    }

    fn rest(&self, cursor: Cursor) -> &str {
        let file = self.files.get(cursor.file as usize);
        file.and_then(|file| file.text.get(cursor.offset as usize..)).unwrap_or_default()
    }

    /// The next run of characters between white space. At the end the cursor stays on its line.
    pub(crate) fn token(&self, cursor: &mut Cursor) -> Option<&str> {
        let rest = self.rest(*cursor);
        let start = rest.find(|c: char| !c.is_whitespace())?;
        let token = rest[start..].split(char::is_whitespace).next()?;
        cursor.line = cursor.line.saturating_add(rest[..start].matches('\n').count() as u32);
        cursor.offset += (start + token.len()) as u32;
        Some(token)
    }

    /// The text up to `end`, which must come on this line and is passed over.
    pub(crate) fn until(&self, cursor: &mut Cursor, end: char) -> Option<&str> {
        let rest = self.rest(*cursor);
        let length = rest.find([end, '\n']).filter(|&at| rest[at..].starts_with(end))?;
        cursor.offset += (length + end.len_utf8()) as u32;
        Some(&rest[..length])
    }

    pub(crate) fn skip_line(&self, cursor: &mut Cursor) {
        let rest = self.rest(*cursor);
        cursor.offset += rest.find('\n').unwrap_or(rest.len()) as u32;
    }
}
