//! Area mode: fetching the sources, computing a word, and writing it one word late.

use crate::control::Con1;
use crate::datapath::{combine, fill, shift};
use crate::sequencer::P1;
use crate::state::{A, C, D, State};
use crate::{Activity, Channel, ChipAddr, Memory, Transfer};

impl State {
    /// The channel that the coming step serves.
    #[inline(always)]
    pub(crate) fn area_channel(&self, markers: u8) -> Option<Channel> {
        let writes = self.d_due && markers & P1 == 0;
        self.wanted_source(markers).or(writes.then_some(Channel::D))
    }

    #[inline(always)]
    pub(crate) fn area_step<M: Memory + ?Sized>(
        &mut self,
        memory: &mut M,
        markers: u8,
    ) -> Activity {
        match self.area_channel(markers) {
            None => Activity::Internal,
            Some(Channel::D) => self.write_result(memory),
            Some(source) => {
                let activity = self.fetch(memory, source);
                self.move_pointer(source, self.distance(source, self.in_last_column()));
                activity
            }
        }
    }

    #[inline(always)]
    pub(crate) fn write_result<M: Memory + ?Sized>(&mut self, memory: &mut M) -> Activity {
        self.d_due = false;
        let activity = self.store(memory, self.pointers[D], self.result);
        // D runs a word late, so its row ends when the next one has begun.
        self.move_pointer(Channel::D, self.distance(Channel::D, self.column == 0));
        activity
    }

    /// How far a pointer moves after a transfer.
    #[inline(always)]
    pub(crate) fn distance(&self, channel: Channel, row_ends: bool) -> i32 {
        let late = self.late.now();
        let bytes = 2 + if row_ends { i32::from(late.modulos[channel as usize]) } else { 0 };
        if late.descending { -bytes } else { bytes }
    }

    #[inline(always)]
    pub(crate) fn fetch<M: Memory + ?Sized>(
        &mut self,
        memory: &mut M,
        channel: Channel,
    ) -> Activity {
        let address = self.pointers[channel as usize];
        let word = memory.read_word(address);
        self.load(channel, word);
        Activity::Transfer(Transfer { channel, address, word })
    }

    #[inline(always)]
    pub(crate) fn store<M: Memory + ?Sized>(
        &self,
        memory: &mut M,
        address: ChipAddr,
        word: u16,
    ) -> Activity {
        if self.con1.has(Con1::DOFF) {
            return Activity::Held;
        }
        memory.write_word(address, word);
        Activity::Transfer(Transfer { channel: Channel::D, address, word })
    }

    /// Loads a data register, by DMA or by a write. B is shifted as it arrives, so with USEB clear
    /// a later change of BSH does nothing; A is shifted only when a word is computed.
    #[inline(always)]
    pub(crate) fn load(&mut self, channel: Channel, word: u16) {
        if let Some(data) = self.data.get_mut(channel as usize) {
            *data = word;
        }
        if channel == Channel::B {
            let descending = self.con1.has(Con1::DESC);
            self.shifted_b = shift(self.previous_b, word, self.con1.shift(), descending);
            self.previous_b = word;
        }
    }

    /// The mask for A in a column. Both apply when a row is one word wide.
    #[inline]
    pub(crate) fn edge_mask(&self, first: bool, last: bool) -> u16 {
        (if first { self.first_mask } else { !0 }) & (if last { self.last_mask } else { !0 })
    }

    #[inline(always)]
    pub(crate) fn compute_result(&mut self) {
        let masked = self.data[A] & self.edge_mask(self.column == 0, self.in_last_column());
        let previous = core::mem::replace(&mut self.previous_a, masked);
        let mut result = match self.con0.minterm() {
            0 => 0,
            _ => {
                self.combine(shift(previous, masked, self.con0.shift(), self.con1.has(Con1::DESC)))
            }
        };
        if self.con1.fills() {
            // With IFE and EFE both set, EFE wins.
            let exclusive = self.con1.has(Con1::EFE);
            result = fill(result.into(), &mut self.fill_carry, exclusive) as u16;
        }
        self.result = result;
        self.zero &= result == 0;
    }

    /// The minterm of `a` and the B and C that stand ready.
    #[inline(always)]
    pub(crate) fn combine(&self, a: u16) -> u16 {
        combine(self.con0.minterm(), a, self.shifted_b, self.data[C])
    }
}
