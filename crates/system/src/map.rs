//! What is where in the 68000's addresses, and the memory that is not chip RAM.

use std::ops::Range;

use blitbob_snapshot::amiga as form;

use crate::Address;

const PAGE_BITS: u32 = 16;
const PAGES: usize = 256;

/// The addresses of the stand-in's own data and code.
pub const STAND_IN: Range<Address> = Bank::System.start()..Address(1 << 24);

/// Where the stand-in aims the vectors that it has no use for. It is in the ROM, as on an Amiga,
/// so that a pointer which is read through a null one does no harm.
pub const NO_HANDLER: Address = Address(0xF8_0800);

/// A kind of memory, at its own address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    /// Never waits, and leaves the chip bus alone.
    Fast,
    /// Waits for the chip bus, though DMA cannot reach it.
    Slow,
    /// The stand-in's own data, out of the way of programs. It is as quick as the best RAM fitted.
    System,
    /// The stand-in's code.
    Rom,
}

impl Bank {
    const ALL: [Self; 4] = [Self::Fast, Self::Slow, Self::System, Self::Rom];

    /// Where it begins.
    #[inline]
    pub const fn start(self) -> Address {
        Address([0x20_0000, 0xC0_0000, 0xF0_0000, 0xF8_0000][self as usize])
    }

    /// The most bytes that it has room for.
    pub const fn room(self) -> u32 {
        [8192, 1792, 512, 512][self as usize] << 10
    }
}

/// What answers in 64 KiB of addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Page {
    Chip,
    /// As far as the bank is fitted.
    Bank(Bank),
    Cia,
    /// In its last 4 KiB.
    Custom,
    Nothing,
    /// Only for writes: something in it is watched.
    Watched,
}

pub(crate) type PageTable = [Page; PAGES];

const fn page_at(page: usize) -> Page {
    match page {
        0x00..0x20 => Page::Chip,
        0x20..0xA0 => Page::Bank(Bank::Fast),
        0xA0..0xC0 => Page::Cia,
        0xC0..0xDC => Page::Bank(Bank::Slow),
        0xDF => Page::Custom,
        0xF0..0xF8 => Page::Bank(Bank::System),
        0xF8.. => Page::Bank(Bank::Rom),
        _ => Page::Nothing,
    }
}

static TABLE: PageTable = {
    let mut table = [Page::Nothing; PAGES];
    let mut page = 0;
    while page < PAGES {
        table[page] = page_at(page);
        page += 1;
    }
    table
};

#[inline]
pub(crate) fn page_number(address: Address) -> usize {
    (address.0 >> PAGE_BITS) as usize % PAGES
}

/// The table of pages, and the four banks, of which any may be empty.
#[derive(Clone, Default)]
pub struct MemoryMap {
    banks: [Vec<u8>; 4],
}

impl std::fmt::Debug for MemoryMap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(Bank::ALL.map(|bank| self.range(bank))).finish()
    }
}

impl MemoryMap {
    pub(crate) fn store(&self) -> form::Memory {
        let [fast, slow, system, rom] = self.banks.clone();
        form::Memory { fast, slow, system, rom }
    }

    pub(crate) fn restore(form::Memory { fast, slow, system, rom }: form::Memory) -> Option<Self> {
        let banks = [fast, slow, system, rom];
        let fits =
            Bank::ALL.iter().zip(&banks).all(|(bank, bytes)| bytes.len() <= bank.room() as usize);
        fits.then_some(Self { banks })
    }

    /// Fills a bank with these bytes, as far as it has [`room`](Bank::room).
    pub fn fit(&mut self, bank: Bank, mut bytes: Vec<u8>) {
        bytes.truncate(bank.room() as usize);
        self.banks[bank as usize] = bytes;
    }

    /// A bank's addresses.
    pub fn range(&self, bank: Bank) -> Range<Address> {
        bank.start()..bank.start() + self.banks[bank as usize].len() as u32
    }

    #[inline]
    pub(crate) fn page(address: Address) -> Page {
        TABLE[page_number(address)]
    }

    /// The table for writes, in which the pages of these `watches` are marked.
    pub(crate) fn pages_for_writes(watches: &[Range<Address>]) -> PageTable {
        let mut table = TABLE;
        for watch in watches.iter().filter(|watch| !watch.is_empty()) {
            let pages = page_number(watch.start)..=page_number(watch.end - 1);
            pages.for_each(|page| table[page] = Page::Watched);
        }
        table
    }

    /// The bytes from an address of 24 bits to the end of its bank.
    pub(crate) fn bytes_from(&self, bank: Bank, address: Address) -> &[u8] {
        self.banks[bank as usize].get((address.0 - bank.start().0) as usize..).unwrap_or_default()
    }

    pub(crate) fn bytes_from_mut(&mut self, bank: Bank, address: Address) -> &mut [u8] {
        self.banks[bank as usize]
            .get_mut((address.0 - bank.start().0) as usize..)
            .unwrap_or_default()
    }

    /// The banks, for the 68000 to use.
    #[inline]
    pub(crate) fn words(&mut self) -> BankWords<'_> {
        BankWords(self.banks.each_mut().map(|bytes| bytes.as_chunks_mut().0))
    }
}

/// The four banks, as words.
pub(crate) struct BankWords<'a>([&'a mut [[u8; 2]]; 4]);

impl BankWords<'_> {
    /// The word at an address of 24 bits, if the bank is fitted so far.
    #[inline]
    pub fn word(&mut self, bank: Bank, address: Address) -> Option<&mut [u8; 2]> {
        self.0[bank as usize].get_mut(address.0.wrapping_sub(bank.start().0) as usize / 2)
    }

    /// Whether an access to a bank takes a slot of the chip bus, rather than a plain cycle.
    #[inline]
    pub fn is_on_chip_bus(&self, bank: Bank) -> bool {
        match bank {
            Bank::Slow => true,
            Bank::System => self.0[Bank::Fast as usize].is_empty(),
            Bank::Fast | Bank::Rom => false,
        }
    }
}
