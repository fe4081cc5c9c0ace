//! What a player does in a window, and the scene that does it again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use blitbob_chipset::NEVER;
use blitbob_system::Breaks;
use toml_edit::{Array, DocumentMut, InlineTable, Item, Value, value};

use super::hands::{Control, Moment};
use super::keys::EventKeys;
use super::{Play, Scene, Session, input};
use crate::machine::Pause;
use crate::{DiagnosticKind, Invalid, Result, Waiting};

/// Input changes as a frame begins. In a pass that has lasted so many video frames, as one that
/// waits for the player does, it may change in each.
const STALLED: u64 = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Recording {
    /// All that is held from each of these moments on.
    held: BTreeMap<Moment, BTreeSet<Control>>,
    /// How far the mouse moves as a frame begins.
    moves: BTreeMap<u64, [i8; 2]>,
    goldens: BTreeSet<u64>,
}

/// What a player is doing.
#[derive(Clone, Debug, Default)]
pub struct Player {
    /// What is held.
    pub held: BTreeSet<Control>,
    /// What has been pressed since the game last looked, so that no short tap is lost.
    pub tapped: BTreeSet<Control>,
    /// How far the mouse has moved right and down since then.
    pub motion: [i32; 2],
}

impl Recording {
    /// Gives a run what the player did at its present moment.
    pub fn give(&self, play: &mut Play) -> Result {
        let now = play.moment();
        let held = self.held.range(..=now).next_back().map(|(_, held)| held);
        play.hands.live = held.cloned().unwrap_or_default();
        let mouse_move =
            self.moves.get(&now.frame).copied().filter(|_| !play.machine.is_in_frame());
        mouse_move.map_or(Ok(()), |_| {
            input::give(&mut play.machine, &EventKeys { mouse_move, ..EventKeys::default() })
        })
    }

    /// Takes the place of all that was recorded from this moment on.
    fn take(&mut self, now: Moment, begins_frame: bool, player: &mut Player) {
        let looks = begins_frame || now.into >= STALLED;
        self.held.retain(|&moment, _| moment < now || moment == now && !looks);
        self.moves.retain(|&frame, _| frame < now.frame || frame == now.frame && !begins_frame);
        self.goldens.retain(|&frame| frame < now.frame);
        if looks {
            let held = &player.held | &std::mem::take(&mut player.tapped);
            if self.held.last_key_value().map_or(!held.is_empty(), |(_, before)| *before != held) {
                self.held.insert(now, held);
            }
        }
        let motion = player.motion.map(|it| it.clamp(-127, 127) as i8);
        if begins_frame && motion != [0; 2] {
            self.moves.insert(now.frame, motion);
            player.motion = [0, 1].map(|axis| player.motion[axis] - i32::from(motion[axis]));
        }
    }

    /// As a scene writes them, up to a frame.
    fn presses(&self, last_frame: u64) -> Vec<String> {
        let end = Moment { frame: last_frame + 1, into: 0 };
        let (mut open, mut presses) = (BTreeMap::<Control, Moment>::new(), Vec::new());
        for (&moment, held) in self.held.range(..end).chain([(&end, &BTreeSet::new())]) {
            let last = match moment.into {
                0 => Moment { frame: moment.frame - 1, into: u64::MAX },
                into => Moment { into: into - 1, ..moment },
            };
            let released = open.extract_if(.., |control, _| !held.contains(control));
            presses.extend(
                released.map(|(control, first)| (first, format!("{control}@{first}-{last}"))),
            );
            for &control in held {
                open.entry(control).or_insert(moment);
            }
        }
        presses.sort();
        presses.into_iter().map(|(_, text)| text).collect()
    }
}

impl Session<'_> {
    /// Runs to the end of the video frame with a player's input, which is recorded. After a
    /// [`rewind`](Self::rewind), that replaces what was recorded later.
    pub fn play_video_frame(&mut self, player: &mut Player) -> Result {
        let video_frame = self.play.machine.chips().position().frame;
        self.history.forget_after(self.now());
        while self.play.machine.chips().position().frame == video_frame
            && self.play.machine.exit().is_none()
        {
            let begins_frame = !self.play.machine.is_in_frame() && !self.play.is_starting();
            self.recording.take(self.play.moment(), begins_frame, player);
            while matches!(self.run_part(&Breaks::default(), NEVER)?, Pause::Cue | Pause::Break(_))
            {
            }
        }
        // The frame in which the program exits is its last, and must be whole.
        while self.play.machine.exit().is_some() && self.play.machine.is_in_frame() {
            self.run_part(&Breaks::default(), NEVER)?;
        }
        Ok(())
    }

    /// The last frame that has ended, or has broken off.
    pub fn frames(&self) -> u64 {
        self.frame().saturating_sub(1)
    }

    /// Makes the latest frame a golden of the recording, and gives its number.
    pub fn mark_golden(&mut self) -> Option<u64> {
        let frame = Some(self.frames()).filter(|&frame| frame > 0)?;
        self.recording.goldens.insert(frame);
        Some(frame)
    }

    /// The text of a scene at `path` that does again what has been played. If this was a scene, that
    /// is its own text with more in it.
    pub fn to_scene(&self, path: &Path) -> Result<String> {
        let (scene, frames) = (self.play.scene, self.frames());
        let mut file = scene.to_document(path)?;
        file["frames"] = value(frames as i64);
        append(&mut file, "press", self.recording.presses(frames).into_iter().map(Value::from));
        let moves = self.recording.moves.range(..=frames).map(|(&frame, motion)| {
            let motion = Array::from_iter(motion.map(i64::from));
            InlineTable::from_iter([
                ("frame", Value::from(frame as i64)),
                ("mouse_move", motion.into()),
            ])
            .into()
        });
        append(&mut file, "events", moves);
        append(&mut file, "assert", self.ending().map(|key| InlineTable::from_iter([key]).into()));
        if self.play.unmet_need().is_some() {
            add_to_list(
                &mut file,
                ["diagnostics", "allow"],
                [DiagnosticKind::Lacking.to_string().into()],
            );
        }
        let marked = self.recording.goldens.range(..=frames).copied();
        let known: BTreeSet<_> =
            scene.file.golden.iter().flat_map(|it| &it.frames).map(|it| **it).collect();
        let mut new: Vec<_> = marked.filter(|frame| !known.contains(frame)).collect();
        new.extend((new.is_empty() && !known.contains(&frames)).then_some(frames));
        add_to_list(
            &mut file,
            ["golden", "frames"],
            new.into_iter().map(|frame| (frame as i64).into()),
        );
        if scene.file.golden.is_none() {
            file["golden"]["hashes"] = value(true);
        }
        Ok(file.to_string())
    }

    /// What a scene must assert to end as the run has.
    fn ending(&self) -> Option<(&'static str, Value)> {
        let machine = &self.play.machine;
        match machine.exit() {
            Some(result) => {
                Some(("exit", i64::from(result).into())).filter(|_| !self.play.asserts_exit())
            }
            None => machine.waiting().filter(Waiting::is_hang).map(|_| ("hangs", true.into())),
        }
    }
}

/// Adds to a list of the top level, with an item to a line.
fn append(file: &mut DocumentMut, key: &str, items: impl IntoIterator<Item = Value>) {
    for item in items {
        match (file.entry(key).or_insert(value(Array::new())), item) {
            (Item::ArrayOfTables(tables), Value::InlineTable(table)) => {
                tables.push(table.into_table());
            }
            (Item::Value(Value::Array(list)), item) => {
                list.push_formatted(item.decorated("\n    ", ""));
                list.set_trailing_comma(true);
                list.set_trailing("\n");
            }
            _ => {}
        }
    }
}

fn add_to_list(
    file: &mut DocumentMut,
    [table, key]: [&str; 2],
    items: impl IntoIterator<Item = Value>,
) {
    if let Some(list) = file[table][key].or_insert(value(Array::new())).as_array_mut() {
        list.extend(items);
    }
}

impl Scene {
    /// Whether what is played with it could be written to `path`.
    pub fn check_recording(&self, path: &Path) -> Result {
        self.to_document(path).map(drop)
    }

    /// Whether it has goldens or assertions, which other input would break.
    pub fn judges(&self) -> bool {
        self.file.golden.is_some() || !self.file.assert.is_empty()
    }

    /// Its own text, with what a command line has changed, as a file at `path`.
    fn to_document(&self, path: &Path) -> Result<DocumentMut> {
        let folder_of = |file: &Path| {
            let folder = file.with_file_name(".");
            folder.canonicalize().map_err(|error| crate::Error::io(error, &folder))
        };
        let folder = folder_of(path)?;
        if self.has_text() && folder != folder_of(&self.path)? {
            return Err(Invalid::OtherFolder(path.into()).into());
        }
        let syntax = |error: toml_edit::TomlError| Invalid::Syntax {
            path: self.path.clone(),
            cause: error.to_string(),
        };
        let mut file: DocumentMut = self.text.parse().map_err(syntax)?;
        file.entry("frames").or_insert(value(1));
        let mut set = |table: &str, key: &str, given: Option<Value>| {
            let is_known = |it: &Value| {
                file.get(table)
                    .and_then(|it| it.get(key)?.as_value())
                    .is_some_and(|old| old.to_string().trim() == it.to_string())
            };
            if let Some(given) = given.filter(|it| !is_known(it)) {
                file[table][key] = Item::Value(given);
            }
        };
        if let Some((program, keys)) = self.other_program.as_ref().zip(self.file.program.as_ref()) {
            let from_here = pathdiff::diff_paths(folder_of(program)?, &folder).unwrap_or_default();
            set(
                "program",
                "file",
                Some(from_here.join(&*keys.file).to_string_lossy().replace('\\', "/").into()),
            );
        } else if let Some(source) = self.file.forth.as_ref().filter(|_| !self.has_text()) {
            let name = self.beside(source);
            let from_here = pathdiff::diff_paths(folder_of(&name)?, &folder).unwrap_or_default();
            let name = from_here.join(name.file_name().unwrap_or_default());
            file["forth"] = value(name.to_string_lossy().replace('\\', "/"));
            return Ok(file);
        }
        if let Some(keys) = &self.file.program {
            set("program", "address", keys.address.map(|it| i64::from(it).into()));
            set("program", "arguments", keys.arguments.as_ref().map(Value::from));
            set("program", "start", keys.start.as_deref().map(Value::from));
            set("program", "step", keys.step.as_deref().map(Value::from));
        }
        if let Some(keys) = &self.file.machine {
            set(
                "machine",
                "chipset",
                keys.chipset.as_ref().map(|it| format!("{it:?}").to_lowercase().into()),
            );
            set(
                "machine",
                "video",
                keys.video.as_ref().map(|it| format!("{it:?}").to_lowercase().into()),
            );
            for (key, kib) in [("ram", &keys.ram), ("slow", &keys.slow), ("fast", &keys.fast)] {
                set("machine", key, kib.as_deref().map(|&it| i64::from(it).into()));
            }
        }
        let pressed =
            self.file.events.iter().flat_map(|event| &event.press).chain(&self.file.press);
        append(
            &mut file,
            "press",
            pressed.filter(|it| it.span().is_empty()).map(|it| it.as_str().into()),
        );
        Ok(file)
    }
}
