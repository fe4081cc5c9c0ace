//! The dictionary.
//!
//! A word is a link to an older header in its hash thread, a flags byte, a counted name, the
//! address of the header again (which proves a CFA genuine), the code field, and the body.

use crate::Fault;
use crate::error::Result;
use crate::vm::{Var, Vm};

pub(crate) const THREAD_COUNT: u32 = 64;
/// The cell that `RAWKEY` names. Address 0 stays unused, so that it can mean "none".
pub(crate) const RAW_KEY: u16 = 2;
/// Holds a string that was read outside a definition.
pub(crate) const SCRATCH: u16 = 4;
pub(crate) const FIRST_HEADER: u16 = SCRATCH + 258;

pub(crate) const IMMEDIATE: u8 = 1;
pub(crate) const COMPILE_ONLY: u8 = 2;

/// The dictionary address of a word's header.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Header(pub u16);

fn thread(name: &[u8]) -> u32 {
    let mix = |hash: u32, byte: &u8| hash.wrapping_mul(31) ^ u32::from(byte.to_ascii_uppercase());
    name.iter().fold(0, mix) % THREAD_COUNT
}

impl Vm<'_> {
    pub fn here(&self) -> u16 {
        self.get(Var::Here)
    }

    /// Moves `HERE` on, and returns where it was.
    pub fn allot(&mut self, bytes: usize) -> Result<u16> {
        let here = self.here();
        let end = u16::try_from(usize::from(here) + bytes).map_err(|_| Fault::DictionaryFull)?;
        self.set(Var::Here, end);
        Ok(here)
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result {
        let at = self.allot(bytes.len())?;
        let range = self.range(self.far(at), bytes.len() as u32)?;
        self.host.ram_mut()[range].copy_from_slice(bytes);
        Ok(())
    }

    pub fn comma(&mut self, cell: u16) -> Result {
        self.append(&cell.to_be_bytes())
    }

    pub fn align(&mut self) -> Result {
        self.append(&[0][..usize::from(self.here() & 1)])
    }

    /// The text of the counted string at a dictionary address.
    pub fn counted(&self, address: u16) -> &[u8] {
        let rest = &self.host.ram()[self.far(address).0 as usize..];
        rest.get(1..=usize::from(rest[0])).unwrap_or_default()
    }

    /// Lays down a header and a code field. The word cannot be found until it is revealed.
    pub fn create(&mut self, name: &str, code: u16) -> Result<Header> {
        let length = u8::try_from(name.len())
            .map_err(|_| Fault::Syntax("a name has at most 255 bytes".into()))?;
        self.align()?;
        let header = self.here();
        if let Some(cursor) = self.cursor {
            self.host.sources_mut().mark(header, cursor);
        }
        self.append(&[0, 0, 0, length])?;
        self.append(name.as_bytes())?;
        self.align()?;
        self.comma(header)?;
        self.comma(code)?;
        self.set(Var::Latest, header);
        Ok(Header(header))
    }

    pub fn reveal(&mut self, header: Header) {
        let head = self.slot(Var::Threads, thread(self.name(header)));
        self.set_cell(header.0, self.peek(head));
        self.poke(head, header.0);
    }

    pub fn latest(&self) -> Header {
        Header(self.get(Var::Latest))
    }

    pub fn name(&self, header: Header) -> &[u8] {
        self.counted(header.0.wrapping_add(3))
    }

    pub fn name_text(&self, header: Header) -> String {
        String::from_utf8_lossy(self.name(header)).into()
    }

    pub fn flags(&self, header: Header) -> u8 {
        self.peek(self.far(header.0) + 2)
    }

    pub fn add_flags(&mut self, header: Header, flags: u8) {
        self.poke(self.far(header.0) + 2, self.flags(header) | flags);
    }

    pub fn cfa(&self, header: Header) -> u16 {
        header.0.wrapping_add((self.name(header).len() as u16 + 7) & !1)
    }

    /// The header of a word, if `cfa` really is one's.
    pub fn header(&self, cfa: u16) -> Option<Header> {
        let header = Header(self.cell(cfa.checked_sub(2)?));
        ((FIRST_HEADER..cfa).contains(&header.0) && cfa < self.here() && self.cfa(header) == cfa)
            .then_some(header)
    }

    /// One thread, newest first. Links lead only downwards, so even a damaged one ends.
    fn thread(&self, thread: u32) -> impl Iterator<Item = Header> {
        let older = |header: &Header| Some(Header(self.cell(header.0))).filter(|it| it < header);
        let newest = Header(self.peek(self.slot(Var::Threads, thread)));
        std::iter::successors(Some(newest), older).take_while(|header| header.0 != 0)
    }

    pub fn headers(&self) -> impl Iterator<Item = Header> {
        (0..THREAD_COUNT).flat_map(|thread| self.thread(thread))
    }

    pub fn find(&self, name: &str) -> Option<Header> {
        let caps = self.caps_cell().map_or_else(|| self.get(Var::Caps), |cell| self.cell(cell));
        let (name, any_case) = (name.as_bytes(), caps != 0);
        self.thread(thread(name)).find(|&header| {
            let known = self.name(header);
            if any_case { known.eq_ignore_ascii_case(name) } else { known == name }
        })
    }

    /// Discards everything from `address` on.
    pub fn truncate(&mut self, address: u16) {
        for thread in 0..THREAD_COUNT {
            let kept = self.thread(thread).find(|header| header.0 < address);
            self.poke(self.slot(Var::Threads, thread), kept.map_or(0, |header| header.0));
        }
        self.set(Var::Latest, self.headers().max().map_or(0, |header| header.0));
        self.set(Var::Here, address);
    }
}
