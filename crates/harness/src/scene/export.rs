//! Making a scene into a stand-alone Amiga program.
//!
//! The program's data is the handler's heap, which is full of addresses. To find them all, the scene
//! is set up twice, a little way apart: a long that has moved by just that much is an address.

use super::MachineOptions;
use std::collections::BTreeSet;
use std::ops::Range;

use blitbob_blitter::ChipAddr;
use blitbob_files::{InMemory, Inputs};
use blitbob_helios::m68k::{Action, CODE_SYMBOL, READY_WORDS, StandAlone, Timed};
use blitbob_helios::{FieldType, Helios, Layout, SpriteCtrl};
use blitbob_program::{NewHunk, write_disk, write_executable};
use blitbob_system::Address;

use super::Scene;
use super::keys::{At, EventKeys, FieldValue, Location, Table, in_order};
use super::sprites::{Actor, Cast};
use crate::DiagnosticKind;
use crate::machine::{addresses, capture};
use crate::{Invalid, Machine, ProgramOptions, Result};

const HEAP_START: u32 = 0x1000;
/// How far apart the two set-ups are.
const APART: u32 = 0x104;
/// So many frames of the program are held against the scene's.
const FRAMES_CHECKED: u64 = 500;
const DATA_SYMBOL: &str = "HeliOS";

/// A scene as an Amiga program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Export {
    /// A hunk executable.
    pub executable: Vec<u8>,
    /// The chip RAM that it needs, in bytes.
    pub chip_bytes: usize,
    /// What it does without, in words.
    pub warnings: Vec<String>,
}

impl Export {
    /// A disk image that starts it, as the file `name`.
    pub fn to_disk(&self, name: &str) -> Result<Vec<u8>> {
        Ok(write_disk(name, &self.executable)
            .ok_or(Invalid::LargeForDisk(self.executable.len()))?)
    }
}

/// The scene's `[[load]]`s, moved into the heap in one piece.
struct Loaded {
    from: Range<u32>,
    to: ChipAddr,
}

impl Loaded {
    fn moved(&self, address: u32) -> Option<ChipAddr> {
        self.from.contains(&address).then(|| self.to + (address - self.from.start))
    }
}

/// The scene, set up at one address.
struct Image {
    program: StandAlone,
    data: Vec<u8>,
    /// The planes of every buffer, as offsets in the data.
    planes: Vec<Range<u32>>,
    has_sounds: bool,
}

fn planes_of(machine: &Machine) -> Result<Vec<Range<u32>>> {
    let mut planes = Vec::new();
    for slice in capture::slices(machine)? {
        for buffer in slice.buffers(machine)? {
            let bytes = buffer.bytes_per_row(machine)? * buffer.bounds(machine)?.height as u32;
            for plane in 0..buffer.depth(machine)? {
                planes.push(buffer.plane(machine, plane).map(|at| at.0..at.0 + bytes)?);
            }
        }
    }
    Ok(planes)
}

fn bytes_at<'a>(machine: &'a Machine, start: u32, range: &Range<u32>) -> Option<&'a [u8]> {
    machine.chips().ram().get((start + range.start) as usize..(start + range.end) as usize)
}

impl Scene {
    /// Makes a program of the 68000 handler, the art, the sprites and their events. What cannot go
    /// along is refused, and the program is run to see that it draws what the scene does.
    pub fn export(&self) -> Result<Export> {
        self.refuse_what_stays()?;
        let [image, apart] = [self.image_at(HEAP_START)?, self.image_at(HEAP_START + APART)?];
        let executable = link(&image, &apart.data);
        self.hold_against(&executable, &image)?;
        let warnings = image.has_sounds.then(|| "the program plays no sounds".to_owned());
        Ok(Export {
            executable,
            chip_bytes: image.data.len(),
            warnings: warnings.into_iter().collect(),
        })
    }

    fn refuse_what_stays(&self) -> Result {
        let file = &self.file;
        let refuse =
            |span, what: &str| Err(self.refusal(span, &format!("{what} cannot be exported")));
        if let Some(forth) = &file.forth {
            return refuse(
                forth.span(),
                &format!("the Forth program `{}`", self.beside(forth).display()),
            );
        } else if let Some(program) = &file.program {
            return refuse(program.span(), "a scene with a `program` of its own");
        } else if let Some(name) = file.bitmaps.keys().next() {
            return refuse(
                name.span(),
                &format!("the bitmap `{}`, which has a fixed address,", **name),
            );
        } else if file.slice.is_none() && file.slices.is_empty() {
            return refuse(0..0, "a scene with no slice");
        }
        for event in &file.events {
            if let Some(forth) = &event.forth {
                return refuse(forth.span(), "an event's `forth`");
            } else if let Some(when) = &event.when {
                return refuse(when.span(), "an event's `when`");
            } else if let Some(name) = event.registers.keys().next() {
                return refuse(name.span(), &format!("an event's write to {}", **name));
            }
        }
        Ok(())
    }

    fn image_at(&self, start: u32) -> Result<Image> {
        let mut machine = self.new_machine()?;
        let size = machine.chips().ram().len() as u32 - HEAP_START - APART;
        let helios = machine.start_helios(ChipAddr(start)..ChipAddr(start + size))?;
        helios.set(&mut machine, Helios::FRAMERATE, self.file.framerate.unwrap_or(1));
        let loaded = self.load_into_heap(&mut machine)?;

        let mut scene = self.clone();
        let mut tables = BTreeSet::new();
        let sprites = scene.file.sprites.iter_mut().map(|it| &mut it.0.get_mut().fields);
        for fields in
            sprites.chain(scene.file.events.iter_mut().map(|it| &mut it.0.get_mut().fields))
        {
            self.move_fields(fields, &loaded, &mut tables)?;
        }
        for table in &tables {
            self.move_table(&mut machine, &loaded, table)?;
        }
        let actors = scene.make_sprites(&mut machine, &mut Vec::new())?;
        let named =
            actors.iter().filter_map(|(actor, keys)| Some((keys.name.as_deref()?.clone(), *actor)));
        let cast: Cast = named.collect();

        let mut events: Vec<_> = scene.file.events.iter().collect();
        events.sort_by_key(|event| event.fixed_frame());
        let mut timed: Vec<Timed> = Vec::new();
        for event in events {
            let actions = scene.actions(&mut machine, &cast, &loaded, event)?;
            timed.extend(
                actions.into_iter().map(|action| (event.fixed_frame().unwrap_or(1) as u32, action)),
            );
        }
        let planes =
            planes_of(&machine)?.into_iter().map(|it| it.start - start..it.end - start).collect();
        let program = helios.stand_alone(&mut machine, &timed)?;
        let data = machine.chips().ram()[start as usize..program.data.end.0 as usize].to_vec();
        Ok(Image { program, data, planes, has_sounds: machine.handler().has_sounds() })
    }

    fn load_into_heap(&self, machine: &mut Machine) -> Result<Loaded> {
        let mut pieces = Vec::new();
        for keys in &self.file.load {
            let Location::Number(address) = *keys.address else {
                return self
                    .refuse(&keys.address, "data that is loaded at a name cannot be exported");
            };
            pieces.push((address, self.loaded_bytes(keys)?));
        }
        let start = pieces.iter().map(|(address, _)| *address & !1).min().unwrap_or(0);
        let end = pieces
            .iter()
            .map(|(address, bytes)| address.saturating_add(bytes.len() as u32))
            .max()
            .unwrap_or(0);
        let loaded =
            Loaded { from: start..end, to: machine.helios()?.allocate(machine, end - start)? };
        for (address, bytes) in pieces {
            machine.load(loaded.to + (address - start), &bytes)?;
        }
        Ok(loaded)
    }

    /// Gives ready-made words their numbers, and pointers their new addresses. Lists the collision `tables`.
    fn move_fields(
        &self,
        fields: &mut Table<FieldValue>,
        loaded: &Loaded,
        tables: &mut BTreeSet<At<ChipAddr>>,
    ) -> Result {
        for (name, value) in fields {
            let kind = Layout::ALL.iter().find_map(|layout| layout.field(name)).map(|it| it.kind);
            let number = match (&**value, kind) {
                (FieldValue::Word(word), Some(FieldType::Forth)) => {
                    let Some(place) =
                        READY_WORDS.iter().position(|it| it.eq_ignore_ascii_case(word))
                    else {
                        let ready = READY_WORDS.join(", ");
                        return self.refuse(
                            value,
                            format!("the Forth word `{word}` cannot be exported; only {ready} can"),
                        );
                    };
                    2 * (place as i64 + 1)
                }
                (FieldValue::Number(0), _) => continue,
                (FieldValue::Number(_), Some(FieldType::Forth)) => {
                    return self.refuse(
                        value,
                        "a Forth word that is given by its number cannot be exported",
                    );
                }
                (&FieldValue::Number(address), Some(FieldType::Pointer))
                    if !matches!(name.as_str(), "CollHandler" | "UserDataPtr")
                        || loaded.moved(address as u32).is_some() =>
                {
                    let moved = self.moved(loaded, value, address as u32)?;
                    if name.as_str() == SpriteCtrl::CollTable.name() {
                        tables.insert(At::spanning(value.span(), moved));
                    }
                    moved.0.into()
                }
                _ => continue,
            };
            *value = At::spanning(value.span(), FieldValue::Number(number));
        }
        Ok(())
    }

    fn moved<T>(&self, loaded: &Loaded, place: &At<T>, address: u32) -> Result<ChipAddr> {
        let why =
            || format!("the address {} cannot be exported: it is in no [[load]]", Address(address));
        loaded.moved(address).map_or_else(|| self.refuse(place, why()), Ok)
    }

    fn move_table(&self, machine: &mut Machine, loaded: &Loaded, table: &At<ChipAddr>) -> Result {
        let Ok(count) = u32::try_from(machine.chips().ram().word(**table) as i16) else {
            return self.refuse(table, "a table of Forth words cannot be exported");
        };
        for entry in (0..count.min(32)).map(|n| **table + 2 + 4 * n) {
            let routine = machine.chips().ram().long(entry);
            if routine != 0 {
                machine.load(entry, &self.moved(loaded, table, routine)?.0.to_be_bytes())?;
            }
        }
        Ok(())
    }

    /// What an event does, in the order of [`apply`](Self::apply). Its input is the player's to give.
    fn actions(
        &self,
        machine: &mut Machine,
        cast: &Cast,
        loaded: &Loaded,
        event: &At<EventKeys>,
    ) -> Result<Vec<Action>> {
        let mut actions = Vec::new();
        if let Some(name) = &event.sprite {
            let actor = self.actor(cast, name)?;
            actions.extend(
                event.velocity.into_iter().flat_map(|velocity| actor.velocity_stores(velocity)),
            );
            for (name, value) in in_order(&event.fields) {
                let field = self.field(actor, name)?;
                let FieldValue::Number(number) = **value else {
                    return self.refuse(value, "this field takes a number");
                };
                actions.push(Action::Store {
                    address: actor.address + field.offset,
                    bytes: field.kind.size(),
                    value: number as u32,
                });
            }
            let Actor { address, .. } = actor;
            actions.extend(
                event
                    .install
                    .map(|on| if on { Action::Install(address) } else { Action::Remove(address) }),
            );
        }
        if let Some(corner) = event.scroll {
            actions.push(Action::Scroll(self.slice(machine, event.slice.as_ref(), event)?, corner));
        }
        let address = machine.helios()?.address_of(Helios::SPRITEFLAGS);
        actions.extend(event.sprite_flags.map(|flags| Action::Store {
            address,
            bytes: 2,
            value: flags as u32,
        }));
        actions.extend(event.helios.map(Action::Switch));
        for (place, number) in in_order(&event.poke) {
            let (bytes, value) = number.parts().or_else(|why| self.refuse(number, why))?;
            let address = self.moved(
                loaded,
                place,
                self.blame(place, addresses::address(machine, place))?.0,
            )?;
            if bytes > 1 && address.0 % 2 == 1 {
                return self.refuse(place, "a 68000 cannot store a word at an odd address");
            }
            actions.push(Action::Store { address, bytes: bytes as u32, value: value as u32 });
        }
        Ok(actions)
    }

    /// Runs the scene and the program with no input, and compares their buffers after each pass.
    fn hold_against(&self, executable: &[u8], image: &Image) -> Result {
        let mut scene = self.clone().with_frames(FRAMES_CHECKED)?;
        scene.file.assert.clear();
        scene.file.events.iter_mut().for_each(|event| event.0.get_mut().drop_input());
        let mut play = scene.start()?;

        let files: InMemory = [("exported.exe", executable)].into_iter().collect();
        let options = ProgramOptions::default();
        let with_fast_ram = MachineOptions { fast: Some(512), ..MachineOptions::default() };
        let program =
            Self::of_program_from("exported.exe".as_ref(), &options, &Inputs::new(files))?
                .with_machine(&with_fast_ram)?;
        let mut exported = program.start()?.machine;
        let data = exported.symbol(DATA_SYMBOL).unwrap_or_default().0;
        let passes =
            |machine: &Machine, base| Helios::at(ChipAddr(base)).get(machine, Helios::FRAMECOUNT);

        while play.run_frame()? {
            let (frame, base) = (play.machine.frame().number, play.machine.helios()?.address().0);
            let differs = || Invalid::ExportDiffers { path: self.path.clone(), frame };
            let patience = exported.frame().number
                + FRAMES_CHECKED
                + frame
                + u64::from(self.file.framerate.unwrap_or(1));
            while passes(&exported, data) < passes(&play.machine, base) {
                if exported.run_frame().is_err() || exported.frame().number > patience {
                    return Err(differs().into());
                }
                let mut found = exported.frame().diagnostics.iter().chain(&exported.frame().hints);
                if let Some(stray) = found.find(|it| it.kind == DiagnosticKind::Outside) {
                    return Err(Invalid::ExportStrays {
                        path: self.path.clone(),
                        diagnostic: stray.text.clone(),
                    }
                    .into());
                }
            }
            let mut planes = planes_of(&play.machine)?.into_iter().zip(&image.planes);
            if planes.any(|(own, theirs)| {
                bytes_at(&play.machine, 0, &own) != bytes_at(&exported, data, theirs)
            }) {
                return Err(differs().into());
            }
        }
        Ok(())
    }
}

/// The executable. `apart` is the image's data as it is when it is set up further on.
fn link(Image { program, data, .. }: &Image, apart: &[u8]) -> Vec<u8> {
    const CODE: u32 = 0;
    const DATA: u32 = 1;
    let long = |bytes: &[u8], at: u32| {
        bytes.get(at as usize..)?.first_chunk().copied().map(u32::from_be_bytes)
    };
    let from_start = |bytes: &mut [u8], at: u32| {
        let offset = long(bytes, at).unwrap_or(0).wrapping_sub(HEAP_START);
        bytes[at as usize..][..4].copy_from_slice(&offset.to_be_bytes());
    };
    let has_moved = |&at: &u32| {
        let is_address = |address: &u32| (HEAP_START..=program.data.end.0).contains(address);
        !program.without_addresses.contains(&ChipAddr(HEAP_START + at))
            && long(data, at)
                .filter(is_address)
                .is_some_and(|address| long(apart, at) == Some(address + APART))
    };
    let addresses: Vec<_> = (0..data.len() as u32).step_by(2).filter(has_moved).collect();
    let mut code = NewHunk::code(program.code.clone(), CODE_SYMBOL);
    let mut heap = NewHunk::chip_data(data.clone(), DATA_SYMBOL);
    program.code_to_data.iter().for_each(|&at| from_start(&mut code.bytes, at));
    for &at in &addresses {
        from_start(&mut heap.bytes, at);
    }
    code.relocations.push((DATA, program.code_to_data.clone()));
    heap.relocations.extend([(DATA, addresses), (CODE, vec![program.data_to_code.0 - HEAP_START])]);
    write_executable(&[code, heap])
}
