//! Devices and resources: trackdisk, and those that programs open only to keep the system away.

use std::ops::Range;

use blitbob_blitter::ChipAddr;

use crate::Result;
use crate::call::{Answer, Call};
use crate::heap::CLEAR;
use crate::layout::port;
use crate::layout::request::{ACTUAL, COMMAND, DATA, DEVICE, ERROR, LENGTH, OFFSET, REPLY_PORT};
use crate::libraries::Library;

const OPEN_FAILED: i8 = -1;
const BAD_LENGTH: i8 = -4;
const NO_DISK: i8 = 29;

impl Call<'_> {
    pub(crate) fn device_call(&mut self, name: &str) -> Result<Answer> {
        let request = self.a(1);
        match name {
            "OpenDevice" => {
                let name = self.text(self.a(0));
                let device = Library::named(&name);
                if device.is_none() {
                    self.miss("device", &name);
                }
                let device =
                    device.filter(|&device| device != Library::TRACKDISK || self.d(0) == 0);
                self.memory
                    .set_pointer(request + DEVICE, device.map(Library::base).unwrap_or_default());
                self.memory.set_byte(request + ERROR, device.map_or(OPEN_FAILED, |_| 0) as u8);
            }
            "CloseDevice" | "AbortIO" => return Ok(Answer::Done),
            "DoIO" => self.perform(request)?,
            "SendIO" => {
                self.perform(request)?;
                self.reply(request);
            }
            "CheckIO" => return Ok(request.into()),
            "WaitIO" => {
                let port = self.memory.pointer(request + REPLY_PORT);
                if port.0 != 0
                    && self.find(port + port::LIST, |_, message| message == request)? == request
                {
                    self.remove(request);
                }
            }
            "CreateIORequest" => {
                let port = self.a(0);
                let made = if port.0 == 0 { None } else { self.allocate_vec(self.d(0), CLEAR) };
                return Ok(made
                    .inspect(|&request| self.memory.set_pointer(request + REPLY_PORT, port))
                    .into());
            }
            "DeleteIORequest" => return Ok(self.free_vec(self.a(0)).into()),
            _ => return Ok(Answer::Lacking),
        }
        Ok(Answer::Value(self.memory.byte(request + ERROR) as i8 as u32))
    }

    pub(crate) fn resource_or_device(&mut self, library: Library, name: &str) -> Result<Answer> {
        if let Some(cia) = Library::CIAS.iter().position(|&it| it == library) {
            return Ok(self.cia_resource(cia, name));
        }
        Ok(match name {
            "BeginIO" => self.device_call("SendIO")?,
            "AllocMiscResource" | "FreeMiscResource" | "FreePotBits" | "AbortIO" => {
                Answer::Value(0)
            }
            "AllocPotBits" => Answer::Value(self.d(0)),
            _ => Answer::Lacking,
        })
    }

    /// Every command is done at once.
    fn perform(&mut self, request: ChipAddr) -> Result {
        let Some(device) = Library::at(self.memory.pointer(request + DEVICE)) else {
            return Err(self.refuse(&format!("the request at {request} is for no open device")));
        };
        let command = self.memory.word(request + COMMAND);
        // trackdisk's extended commands are the same with bit 15 set.
        let error = match (device.name(), command & 0x7FFF) {
            ("trackdisk.device", command @ (2 | 3)) => self.move_sectors(request, command == 2)?,
            // Reset, update, clear, motor, seek, and the disk's changes and state.
            ("trackdisk.device", 1 | 4 | 5 | 9 | 10 | 13..=15) => {
                let is_empty = command == 14 && !self.memory.board.has_disk();
                self.memory.set_long(request + ACTUAL, is_empty.into());
                0
            }
            // All but a write, which would play: the program drives the hardware itself.
            ("audio.device", 1 | 4..=13 | 32)
            // Handlers are added and removed, but never called.
            | ("input.device", 6 | 7 | 9..=11) => 0,
            (name, _) => {
                let why = format!("the stand-in for the operating system does not have command {command} of {name}");
                return Err(self.refuse(&why));
            }
        };
        self.memory.set_byte(request + ERROR, error as u8);
        Ok(())
    }

    fn move_sectors(&mut self, request: ChipAddr, reads: bool) -> Result<i8> {
        let (data, len) = (self.memory.pointer(request + DATA), self.memory.long(request + LENGTH));
        let offset = self.memory.long(request + OFFSET) as usize;
        let range: Range<usize> = offset..offset.saturating_add(len as usize);
        let sectors = self.memory.board.sectors();
        let Some(bytes) = sectors.get(range.clone()).map(<[u8]>::to_vec) else {
            return Ok(if sectors.is_empty() { NO_DISK } else { BAD_LENGTH });
        };
        if reads {
            self.store(data, &bytes)?;
        } else {
            let bytes = self.fetch(data, len)?;
            self.memory.board.sectors()[range].copy_from_slice(&bytes);
        }
        self.memory.set_long(request + ACTUAL, len);
        Ok(0)
    }
}
