//! Setting up the bare machine: its kind, and the data, bitmaps and program in its RAM.

use super::keys::LoadKeys;
use crate::Invalid;
use std::ops::Range;

use super::keys::{At, BitmapKeys, ChipsetName, Location, VideoName, in_order};
use crate::machine::{addresses, program};
use blitbob_analysis::Target;
use blitbob_art::Picture;
use blitbob_blitter::{Agnus, ChipAddr, Reg, Slots};
use blitbob_chipset::{Config, RamSize, Video};
use blitbob_system::{Address, Bank, Model, Processor};

use super::{Scene, source_text};
use crate::{Buffer, Costs, Machine, Result};

/// What the heap leaves free at the bottom of RAM for vectors, and at the top for a program's stack.
const VECTORS: u32 = 0x1000;
const STACK: u32 = 0x4000;
/// DMACON: DMAEN, BLTEN and BLTPRI.
const BLITTER_ON: u16 = 0x8640;

impl Scene {
    pub(super) fn new_machine(&self) -> Result<Machine> {
        let mut config = Config::default();
        config.engine = self.engine;
        let like = self.like();
        let is = |target| like == Some(target);
        if let Some(keys) = &self.file.machine {
            config.agnus = match keys.chipset {
                Some(ChipsetName::A1000) => Agnus::A1000,
                Some(ChipsetName::Ocs) => Agnus::Ocs,
                None if is(Target::A500) => Agnus::Ocs,
                Some(ChipsetName::Ecs) | None => Agnus::Ecs,
            };
            config.video = match keys.video {
                Some(VideoName::Ntsc) => Video::Ntsc,
                None if is(Target::Ntsc) => Video::Ntsc,
                Some(VideoName::Pal) | None => Video::Pal,
            };
            if is(Target::A500) {
                config.ram = RamSize::Kib512;
            }
            if let Some(kib) = &keys.ram {
                let sizes = [RamSize::Kib512, RamSize::Mib1, RamSize::Mib2].into_iter();
                match sizes
                    .filter(|size| size.bytes() <= config.agnus.reach())
                    .find(|size| size.bytes() >> 10 == **kib)
                {
                    Some(size) => config.ram = size,
                    None => {
                        return self
                            .refuse(kib, "chip RAM is 512 KiB, or with ECS also 1024 or 2048");
                    }
                }
            }
        }
        let keys = self.file.machine.as_deref();
        let mut machine = Machine::of_model(Model {
            chips: config,
            slow: self.bank_size(
                Bank::Slow,
                keys.and_then(|keys| keys.slow.as_ref()),
                if is(Target::A500) { 512 << 10 } else { 0 },
            )?,
            fast: self.bank_size(
                Bank::Fast,
                keys.and_then(|keys| keys.fast.as_ref()),
                if is(Target::FastRam) { Bank::Fast.room() } else { 0 },
            )?,
            processor: if is(Target::Quick) { Processor::Quick } else { Processor::Stock },
        });
        if is(Target::Dirty) {
            program::make_dirty(&mut machine);
        }
        self.set_checks(&mut machine);
        if let Some(keys) = &self.file.costs {
            let mut costs = Costs::default();
            for (cost, slots) in [
                (&mut costs.contended, keys.contended.or(keys.sprite.and(Some(0)))),
                (&mut costs.sprite, keys.sprite),
                (&mut costs.blit, keys.blit),
                (&mut costs.pair, keys.pair),
                (&mut costs.forth_step, keys.forth_step),
            ] {
                *cost = slots.map_or(*cost, Slots);
            }
            self.blame(keys, machine.set_costs(costs))?;
        }
        Ok(machine)
    }

    pub(super) fn like(&self) -> Option<Target> {
        self.file.machine.as_ref()?.like
    }

    /// The machine that it runs on is a target too.
    pub(super) fn set_checks(&self, machine: &mut Machine) {
        let keys = &self.file.diagnostics;
        program::set_checks(
            machine,
            keys.checks,
            keys.targets.iter().copied().chain(self.like()).collect(),
        );
    }

    fn bank_size(&self, bank: Bank, kib: Option<&At<u32>>, usual: u32) -> Result<u32> {
        let most = bank.room() >> 10;
        match kib {
            Some(kib) if **kib > most => self.refuse(
                kib,
                format!("there is room for {most} KiB of RAM at {}, not {}", bank.start(), **kib),
            ),
            _ => Ok(kib.map_or(usual, |kib| **kib << 10)),
        }
    }

    /// Loads everything that has an address of its own, and gives the room that is left for a heap.
    pub(super) fn fill_memory(
        &self,
        machine: &mut Machine,
        warnings: &mut Vec<String>,
    ) -> Result<Range<ChipAddr>> {
        let top = machine.chips().ram().len() as u32;
        let mut used = vec![0..VECTORS, top..top];
        let program = self.file.program.as_ref();
        let raw =
            program.map(|keys| self.load_program(machine, keys, warnings)).transpose()?.flatten();
        // Data goes under raw code, and into any other program.
        let code = raw.clone().and_then(|range| {
            Some(machine.chips().ram().get(range.start as usize..range.end as usize)?.to_vec())
        });
        for keys in &self.file.load {
            let bytes = self.loaded_bytes(keys)?;
            let address = self.address(machine, &keys.address)?;
            self.blame(keys, addresses::store(machine, address, &bytes))?;
            used.push(address.0..address.0 + bytes.len() as u32);
        }
        if let Some((range, code)) = raw.zip(code) {
            machine.load(ChipAddr(range.start), &code)?;
            used.push(range);
        }
        match program {
            Some(_) => used.push(top - STACK..top),
            None => machine.chips_mut().poke(Reg::DMACON, BLITTER_ON),
        }
        if !self.has_start_up() {
            self.declare_bitmaps(machine, warnings)?;
        }
        used.extend(machine.declared().iter().map(|it| it.extent()));
        used.retain(|range| range.start <= top);

        let given = self.file.machine.as_ref().and_then(|keys| keys.heap.as_deref());
        let heap = given.map_or_else(|| largest_gap(used), |&[start, end]| start..end);
        Ok(ChipAddr(heap.start)..ChipAddr(heap.end))
    }

    /// A program with a chosen start has by then allocated its bitmaps, so this waits for that.
    pub(super) fn declare_bitmaps(
        &self,
        machine: &mut Machine,
        warnings: &mut Vec<String>,
    ) -> Result {
        for (name, keys) in in_order(&self.file.bitmaps) {
            let (buffer, picture) = self.bitmap(
                ChipAddr(self.address(machine, &keys.address)?.0),
                name,
                keys,
                warnings,
            )?;
            self.blame(name, machine.declare(buffer, picture.as_ref()))?;
        }
        Ok(())
    }

    pub(super) fn loaded_bytes(&self, keys: &At<LoadKeys>) -> Result<Vec<u8>> {
        match (&keys.file, &keys.words) {
            (Some(file), None) => self.binary(file),
            (None, Some(words)) => Ok(words.iter().flat_map(|word| word.to_be_bytes()).collect()),
            _ => self.refuse(keys, "give either `file` or `words`"),
        }
    }

    fn address(&self, machine: &Machine, address: &At<Location>) -> Result<Address> {
        match &**address {
            Location::Number(number) => Ok(Address(*number)),
            Location::Symbol(text) => self.blame(address, addresses::address(machine, text)),
        }
    }

    pub(super) fn binary(&self, name: &At<String>) -> Result<Vec<u8>> {
        let (path, bytes) = self.open(name)?;
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("hex")) {
            return Ok(bytes);
        }
        let digits: String =
            source_text(&path, &bytes)?.trim_start_matches('\u{FEFF}').split_whitespace().collect();
        let decoded =
            hex::decode(digits).map_err(|why| Invalid::Syntax { path, cause: why.to_string() });
        self.blame(name, decoded)
    }

    fn bitmap(
        &self,
        address: ChipAddr,
        name: &At<String>,
        keys: &BitmapKeys,
        warnings: &mut Vec<String>,
    ) -> Result<(Buffer, Option<Picture>)> {
        let mut picture = None;
        if let Some(image) = &keys.image {
            let loaded = self.picture(image, warnings)?;
            let mask = || loaded.mask().into_iter().map(u8::from).collect();
            let indexed = if keys.mask {
                Picture::from_indices(
                    loaded.width(),
                    loaded.height(),
                    mask(),
                    vec![[0; 3], [255; 3]],
                )
            } else {
                loaded.to_indexed()
            };
            picture = Some(self.blame(image, indexed)?);
        }
        let Some(size) =
            keys.size.or(picture.as_ref().map(|it| [it.width() as u16, it.height() as u16]))
        else {
            return self.refuse(name, "a bitmap needs an `image` or a `size`");
        };
        let depth = keys.depth.or(picture.as_ref().map(Picture::depth)).unwrap_or(1);
        let mut buffer = self.blame(name, Buffer::new(name, address, size, depth))?;
        if keys.interleaved {
            buffer = buffer.interleaved();
        }
        let colours = keys.palette.as_ref().map(|file| self.picture(file, warnings)).transpose()?;
        if let Some(colours) = colours.as_ref().or(picture.as_ref()) {
            buffer = buffer.with_palette(colours.palette());
        }
        Ok((buffer, picture))
    }
}

fn largest_gap(mut used: Vec<Range<u32>>) -> Range<u32> {
    used.sort_by_key(|range| range.start);
    let (mut largest, mut reached) = (0..0, 0);
    for range in used {
        if (reached..range.start).len() > largest.len() {
            largest = reached..range.start;
        }
        reached = reached.max(range.end);
    }
    largest
}
