//! Interrupt handlers, chains of servers, and the CIA resources. `rom.s` calls them.

use blitbob_blitter::{ChipAddr, Reg};

use crate::Result;
use crate::call::{Answer, Call};
use crate::layout::{SERVER_CHAINS, cia_base, exec_base, interrupt, node};
use crate::libraries::Library;
use crate::rom::Routine;

const PORTS: u32 = 3;
const COPER: u32 = 4;
const VERTB: u32 = 5;
const BLIT: u32 = 6;
const EXTER: u32 = 13;
const ICR: u8 = 13;
const SET: u8 = 0x80;
const LEVEL_1_VECTOR: ChipAddr = ChipAddr(0x64);

fn vector(bit: u32) -> ChipAddr {
    Library::EXEC.base() + exec_base::INT_VECTORS + 12 * bit
}

fn chain(bit: u32) -> ChipAddr {
    SERVER_CHAINS + 16 * bit
}

impl Call<'_> {
    pub(crate) fn set_up_interrupts(&mut self) -> Result {
        for level in 0..6 {
            let handler = self.memory.long(Routine::Level1.entry() + 4 * level);
            self.memory.set_long(LEVEL_1_VECTOR + 4 * level, handler);
        }
        for bit in 0..16 {
            self.new_list(chain(bit));
            self.memory.set_word(chain(bit) + 14, 1 << bit);
        }
        for bit in [PORTS, COPER, VERTB, EXTER] {
            self.use_chain(bit);
        }
        // Some programs find GfxBase here.
        self.memory.set_pointer(vector(BLIT), Library::GRAPHICS.base());
        for (resource, (icr, bit)) in
            Library::CIAS.into_iter().zip([(0xBF_ED01, PORTS), (0xBF_DD00, EXTER)])
        {
            let (base, server) = (resource.base(), resource.base() + cia_base::SERVER);
            self.memory.set_long(base + cia_base::ICR, icr);
            self.memory.set_byte(server + node::PRIORITY, 120);
            self.memory.set_pointer(server + interrupt::DATA, base);
            self.memory.set_pointer(server + interrupt::CODE, Routine::Cia.address(&self.memory));
            self.enqueue(chain(bit), server)?;
        }
        // The keyboard's.
        self.set_cia_mask(0, SET | 8);
        Ok(())
    }

    fn use_chain(&mut self, bit: u32) {
        self.memory.set_pointer(vector(bit), chain(bit));
        self.memory.set_pointer(vector(bit) + 4, Routine::Servers.address(&self.memory));
    }

    pub(crate) fn interrupt_call(&mut self, name: &str) -> Result<Answer> {
        let (bit, node) = (self.d(0) % 16, self.a(1));
        match name {
            "AddIntServer" => {
                self.use_chain(bit);
                self.enqueue(chain(bit), node)?;
                self.memory.chips.write(Reg::INTENA, 0x8000 | 1 << bit);
            }
            "RemIntServer" => {
                self.remove(node);
                if self.first(chain(bit)).is_none() && bit != VERTB {
                    self.memory.chips.write(Reg::INTENA, 1 << bit);
                }
            }
            "SetIntVector" => {
                let old = self.memory.pointer(vector(bit) + 8);
                let field =
                    |offset: u32| if node.0 == 0 { 0 } else { self.memory.long(node + offset) };
                let longs = [field(interrupt::DATA), field(interrupt::CODE), node.0];
                self.memory.store(vector(bit), longs.map(u32::to_be_bytes).as_flattened());
                return Ok(old.into());
            }
            _ => return Ok(Answer::Lacking),
        }
        Ok(Answer::Done)
    }

    /// Sets or clears bits of one of a resource's bytes as ICR would, and gives it as it was.
    fn set_or_clear(&mut self, at: ChipAddr, written: u8) -> u8 {
        let old = self.memory.byte(at);
        self.memory
            .set_byte(at, if written & SET == 0 { old & !written } else { old | written & !SET });
        old
    }

    fn set_cia_mask(&mut self, cia: usize, written: u8) -> u8 {
        self.memory.board.write_cia(self.memory.chips, cia, ICR, written);
        self.set_or_clear(Library::CIAS[cia].base() + cia_base::MASK, written)
    }

    pub(crate) fn cia_resource(&mut self, cia: usize, name: &str) -> Answer {
        let (base, written) = (Library::CIAS[cia].base(), self.d(0) as u8);
        let (bit, owner) =
            (1 << (written % 8), base + cia_base::OWNERS + 4 * u32::from(written % 8));
        Answer::Value(match name {
            "AddICRVector" if self.memory.long(owner) != 0 => self.memory.long(owner),
            "AddICRVector" | "RemICRVector" => {
                let adds = name == "AddICRVector";
                self.memory.set_pointer(owner, if adds { self.a(1) } else { ChipAddr(0) });
                self.set_cia_mask(cia, bit & !SET | if adds { SET } else { 0 });
                0
            }
            "AbleICR" => self.set_cia_mask(cia, written).into(),
            "SetICR" => {
                let (pending, flags) = (
                    base + cia_base::PENDING,
                    self.memory.board.read_cia(self.memory.chips, cia, ICR),
                );
                self.set_or_clear(pending, SET | flags);
                let old = self.set_or_clear(pending, written);
                if self.memory.byte(pending) & self.memory.byte(base + cia_base::MASK) != 0 {
                    self.memory.chips.write(Reg::INTREQ, 0x8000 | 1 << [PORTS, EXTER][cia]);
                }
                old.into()
            }
            _ => return Answer::Lacking,
        })
    }
}
