//! The chip bus, slot by slot, as a file for other tools.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use blitbob_art::AtomicFile;
use blitbob_blitter::Activity;
use blitbob_chipset::{Owner, SlotRecord};
use serde_json::json;
use vcd::{IdCode, TimescaleUnit, Value};

use crate::{Result, Shot, fault_in};

/// A PAL slot, near enough for a waveform viewer.
const SLOT_NANOSECONDS: u64 = 282;

/// The wires of a VCD file, and their widths. The owner is its letter in ASCII.
const WIRES: [(&str, u32); 12] = [
    ("vpos", 9),
    ("hpos", 8),
    ("owner", 8),
    ("blitter_step", 1),
    ("blitter_address", 21),
    ("blitter_data", 16),
    ("register", 9),
    ("register_data", 16),
    ("bbusy", 1),
    ("bzero", 1),
    ("blit_interrupt", 1),
    ("copper_sees_busy", 1),
];

/// A file of the bus that grows frame by frame, and appears when it is [finished](Self::finish).
pub struct Trace {
    path: PathBuf,
    format: Format,
}

enum Format {
    JsonLines(AtomicFile),
    Vcd { writer: vcd::Writer<Vec<u8>>, wires: Vec<(IdCode, Option<Level>)>, file: AtomicFile },
}

/// A wire's value, or `None` while nothing drives it.
type Level = Option<u32>;

impl Trace {
    /// Starts a Value Change Dump, for waveform viewers.
    pub fn vcd(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut writer) = (path.as_ref(), vcd::Writer::new(Vec::new()));
        let wires = declare(&mut writer).map_err(fault_in(path))?;
        Ok(Self {
            path: path.into(),
            format: Format::Vcd { writer, wires, file: AtomicFile::create(path)? },
        })
    }

    /// Starts a JSON Lines file, with a line for each slot in which anything happens.
    pub fn json_lines(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self {
            path: path.as_ref().into(),
            format: Format::JsonLines(AtomicFile::create(path)?),
        })
    }

    /// Adds a frame that was recorded at `Detail::Slots`.
    pub fn add_frame(&mut self, frame: &Shot) -> Result {
        let written = match &mut self.format {
            Format::JsonLines(file) => {
                frame.record.slots.iter().try_for_each(|slot| write_json(file, frame.number, slot))
            }
            Format::Vcd { writer, wires, file } => frame
                .record
                .slots
                .iter()
                .try_for_each(|slot| write_changes(writer, wires, slot))
                .and_then(|()| file.write_all(&std::mem::take(writer.writer()))),
        };
        written.map_err(fault_in(&self.path))
    }

    /// Puts the file in place.
    pub fn finish(self) -> Result {
        let (Format::JsonLines(file) | Format::Vcd { file, .. }) = self.format;
        file.commit()
    }
}

impl std::fmt::Debug for Trace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Trace").field(&self.path).finish()
    }
}

fn write_json(file: &mut impl Write, frame: u64, slot: &SlotRecord) -> io::Result<()> {
    if slot.owner == Owner::Free && slot.blitter == Activity::None && !slot.signals.interrupt {
        return Ok(());
    }
    let mut line = json!({
        "frame": frame,
        "t": slot.at,
        "v": slot.position.line,
        "h": slot.position.slot,
        "owner": slot.owner.letter(),
        "step": slot.blitter != Activity::None,
        "busy": slot.signals.busy,
        "zero": slot.signals.zero,
        "irq": slot.signals.interrupt,
    });
    if let Activity::Transfer(transfer) = slot.blitter {
        (line["address"], line["word"]) = (json!(transfer.address), json!(transfer.word));
    }
    for (key, access) in [("write", slot.write), ("read", slot.read)] {
        if let Some((reg, value)) = access {
            line[key] = json!([reg.to_string(), value]);
        }
    }
    writeln!(file, "{line}")
}

fn declare(writer: &mut vcd::Writer<Vec<u8>>) -> io::Result<Vec<(IdCode, Option<Level>)>> {
    writer.timescale(1, TimescaleUnit::NS)?;
    writer.add_module("chip_bus")?;
    let wires =
        WIRES.iter().map(|&(name, width)| Ok((writer.add_wire(width, name)?, None))).collect();
    writer.upscope()?;
    writer.enddefinitions()?;
    wires
}

fn write_changes(
    writer: &mut vcd::Writer<Vec<u8>>,
    wires: &mut [(IdCode, Option<Level>)],
    slot: &SlotRecord,
) -> io::Result<()> {
    let transfer =
        if let Activity::Transfer(transfer) = slot.blitter { Some(transfer) } else { None };
    let access = slot.write.or(slot.read);
    let levels: [Level; WIRES.len()] = [
        Some(slot.position.line.into()),
        Some(slot.position.slot.into()),
        Some(slot.owner.letter().into()),
        Some((slot.blitter != Activity::None).into()),
        transfer.map(|transfer| transfer.address.0),
        transfer.map(|transfer| transfer.word.into()),
        access.map(|(reg, _)| reg.0.into()),
        access.map(|(_, value)| value.into()),
        Some(slot.signals.busy.into()),
        Some(slot.signals.zero.into()),
        Some(slot.signals.interrupt.into()),
        Some(slot.signals.copper_busy.into()),
    ];
    writer.timestamp(slot.at.0 * SLOT_NANOSECONDS)?;
    for (((id, old), level), (_, width)) in wires.iter_mut().zip(levels).zip(WIRES) {
        let bit = |n: u32| level.map_or(Value::Z, |level| (level >> n & 1 != 0).into());
        match old.replace(level) {
            Some(old) if old == level => {}
            _ if width == 1 => writer.change_scalar(*id, bit(0))?,
            _ => writer.change_vector(*id, (0..width).rev().map(bit))?,
        }
    }
    Ok(())
}
