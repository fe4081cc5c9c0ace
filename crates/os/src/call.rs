//! One call into the stand-in: its registers, its memory and its messages.

use blitbob_blitter::Slots;
use blitbob_system::Address;
use blitbob_system::Memory;
use blitbob_system::{Callers, Context};

use crate::libraries::Library;
use crate::rom::Routine;
use crate::{Error, Missing, Os, Result};

/// Moving this many bytes costs a slot more, so that no loop of calls is free.
const BYTES_A_SLOT: usize = 256;
const MOST_MISSING: usize = 20;
pub(crate) const SUPERVISOR: u16 = 1 << 13;

pub(crate) struct Call<'a> {
    pub os: &'a mut Os,
    pub memory: Memory<'a>,
    pub cpu: Context,
    /// The trap.
    pub address: Address,
    /// The calls that led to it, for messages.
    pub callers: Callers,
}

/// How a library answers a call.
pub(crate) enum Answer {
    /// With this in D0.
    Value(u32),
    /// With no result.
    Done,
    /// With the registers, the flags and the PC as it has left them.
    Set,
    /// Not yet: it is made again after interrupts have had their turn.
    Wait,
    Lacking,
}

impl From<Address> for Answer {
    fn from(address: Address) -> Self {
        Self::Value(address.0)
    }
}

impl From<Option<Address>> for Answer {
    fn from(address: Option<Address>) -> Self {
        address.unwrap_or_default().into()
    }
}

impl From<()> for Answer {
    fn from((): ()) -> Self {
        Self::Done
    }
}

impl<'a> Call<'a> {
    pub fn new(os: &'a mut Os, memory: Memory<'a>, cpu: Context) -> Self {
        Self { os, memory, cpu, address: Address(0), callers: Callers::default() }
    }

    pub fn d(&self, n: usize) -> u32 {
        self.cpu.registers[n]
    }

    pub fn a(&self, n: usize) -> Address {
        Address(self.cpu.registers[8 + n])
    }

    pub fn set_a(&mut self, n: usize, address: Address) {
        self.cpu.registers[8 + n] = address.0;
    }

    /// The C string at an address.
    pub fn text(&self, address: Address) -> String {
        blitbob_program::text(self.memory.string(address, 1024))
    }

    pub fn push(&mut self, long: u32) {
        self.set_a(7, self.a(7) - 4);
        self.memory.set_long(self.a(7), long);
    }

    pub fn jump(&mut self, target: Address) {
        self.cpu.pc = target.0;
        self.cpu.prefetched = 0;
    }

    pub fn go_to(&mut self, routine: Routine) -> Answer {
        self.jump(routine.address(&self.memory));
        Answer::Set
    }

    /// Returns after so many vertical blanks.
    pub fn wait_frames(&mut self, frames: u32) -> Answer {
        self.cpu.registers[1] = frames;
        self.jump(Routine::Delay.newest(&self.memory));
        Answer::Done
    }

    /// Sets SR, and with it which stack pointer A7 is.
    pub fn set_sr(&mut self, sr: u16) {
        if (sr ^ self.cpu.sr) & SUPERVISOR != 0 {
            std::mem::swap(&mut self.cpu.registers[15], &mut self.cpu.other_stack);
        }
        self.cpu.sr = sr;
    }

    pub fn spend(&mut self, bytes: usize) {
        self.memory.chips.delay(Slots((bytes / BYTES_A_SLOT) as u64));
    }

    /// Copies bytes to where the program says.
    pub fn store(&mut self, address: Address, bytes: &[u8]) -> Result {
        self.spend(bytes.len());
        let stored = self.memory.store(address, bytes).is_some() || bytes.is_empty();
        if stored { Ok(()) } else { Err(self.outside_ram(address, bytes.len())) }
    }

    pub fn clear(&mut self, address: Address, len: u32) -> Result {
        self.spend(len as usize);
        let cleared = self.memory.change(address, len as usize, |bytes| bytes.fill(0));
        cleared.ok_or_else(|| self.outside_ram(address, len as usize))
    }

    /// Copies bytes from where the program says.
    pub fn fetch(&mut self, address: Address, len: u32) -> Result<Vec<u8>> {
        let bytes = self.memory.bytes(address, len).map(<[u8]>::to_vec);
        let bytes = bytes.ok_or_else(|| self.outside_ram(address, len as usize))?;
        self.spend(bytes.len());
        Ok(bytes)
    }

    fn outside_ram(&self, address: Address, len: usize) -> Error {
        self.refuse(&format!("it was given {len} bytes at {address}, which are not all in RAM"))
    }

    pub fn print(&mut self, bytes: &[u8]) {
        self.os.printed.extend(bytes.iter().map(|&byte| char::from(byte)));
    }

    /// Tells the user that the call has found no file of this name.
    pub fn miss_file(&mut self, name: &str) {
        self.miss("file", name);
        self.os.missing_library = None;
    }

    /// Tells the user that the call has found no library or device, which is `what`, of this name.
    pub fn miss(&mut self, what: &str, name: &str) {
        let place = self.os.symbols.place(self.caller());
        let text = format!("{place} found no {what} `{}`", name.escape_debug());
        self.os.missing_library = Some((self.memory.chips.position().frame, text.clone()));
        self.remark(text);
    }

    /// Tells the user that something is not there, in these words.
    pub fn remark(&mut self, text: String) {
        if self.os.missing.len() < MOST_MISSING {
            self.os.missing.push(Missing { caller: self.caller(), callers: self.callers, text });
        }
    }

    /// The instruction that made the call.
    pub fn caller(&self) -> Address {
        let returns_to = self.memory.pointer(self.a(7));
        let site = self.callers.first();
        // A call that was jumped to has only its return address to go by.
        site.filter(|site| returns_to.0.wrapping_sub(site.0) <= 6).unwrap_or(returns_to)
    }

    /// Stops the run because of this call.
    pub fn refuse(&self, why: &str) -> Error {
        let Some(library) = Library::at(self.address) else { return Error(why.into()) };
        let offset = library.base().0.wrapping_sub(self.address.0);
        let name = library
            .function(offset)
            .map_or(format!("the function at -{offset}"), |it| it.to_string());
        let caller = self.os.symbols.place(self.caller());
        Error(format!("{name} of {}, called from {caller}: {why}", library.name()))
    }
}
