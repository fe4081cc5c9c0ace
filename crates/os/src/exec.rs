//! exec.library: the one task, its signals and ports, and opening things. Also utility.library.

use blitbob_blitter::{ChipAddr, Reg};

use crate::Result;
use crate::call::{Answer, Call, SUPERVISOR};
use crate::heap::CLEAR;
use crate::layout::exec_base::{DISABLE_COUNT, FORBID_COUNT};
use crate::layout::process::{SIGNALS_ALLOCATED, SIGNALS_RECEIVED, STACK_LOWER, STACK_UPPER};
use crate::layout::{DOS_RESIDENT, FILE_SYSTEM_PORT, PROCESS, node, port, request};
use crate::libraries::Library;
use crate::rom::Routine;

const NONE: Answer = Answer::Value(0);

impl Call<'_> {
    pub(crate) fn exec(&mut self, name: &str) -> Result<Answer> {
        let a1 = self.a(1);
        Ok(match name {
            "OpenLibrary" | "OldOpenLibrary" | "OpenResource" => self.open_library()?.into(),
            "FindResident" => (self.text(a1) == "dos.library").then_some(DOS_RESIDENT).into(),
            "Forbid" | "Permit" => {
                self.count(FORBID_COUNT, name == "Forbid");
                Answer::Done
            }
            "Disable" | "Enable" => {
                let enables = self.count(DISABLE_COUNT, name == "Disable") < 0;
                self.memory.chips.write(Reg::INTENA, if enables { 0xC000 } else { 0x4000 });
                Answer::Done
            }
            "FindTask" => (a1.0 == 0).then_some(PROCESS).into(),
            "SetTaskPri" => {
                let old = self.memory.byte(a1 + node::PRIORITY) as i8;
                self.memory.set_byte(a1 + node::PRIORITY, self.d(0) as u8);
                Answer::Value(old as u32)
            }
            // One task needs no locks, and a 68000 has no caches.
            "CloseLibrary"
            | "InitSemaphore"
            | "ObtainSemaphore"
            | "ObtainSemaphoreShared"
            | "ReleaseSemaphore"
            | "CacheClearU"
            | "CacheClearE"
            | "RemPort"
            | "RawIOInit" => Answer::Done,
            "AttemptSemaphore" | "AttemptSemaphoreShared" => Answer::Value(1),
            "CacheControl" | "FindPort" | "FindSemaphore" => NONE,
            "GetCC" => Answer::Value(u32::from(self.cpu.sr & 0xFF)),
            "RawMayGetChar" => Answer::Value(u32::MAX),
            "RawPutChar" => self.print(&[self.d(0) as u8]).into(),
            "RawDoFmt" => self.raw_do_fmt()?,
            "Alert" => {
                return Err(
                    self.refuse(&format!("the program gives up with alert ${:08X}", self.d(7)))
                );
            }
            _ => {
                let parts = [
                    Self::memory_call,
                    Self::list_call,
                    Self::interrupt_call,
                    Self::device_call,
                    Self::message_call,
                    Self::processor_call,
                ];
                let mut answers = parts.into_iter().map(|part| part(self, name));
                answers
                    .find(|answer| !matches!(answer, Ok(Answer::Lacking)))
                    .unwrap_or(Ok(Answer::Lacking))?
            }
        })
    }

    fn count(&mut self, field: u32, up: bool) -> i8 {
        let at = Library::EXEC.base() + field;
        let count = (self.memory.byte(at) as i8).wrapping_add(if up { 1 } else { -1 });
        self.memory.set_byte(at, count as u8);
        count
    }

    /// Any version is granted.
    fn open_library(&mut self) -> Result<Option<ChipAddr>> {
        let name = self.text(self.a(1));
        let known = Library::named(name.rsplit([':', '/']).next().unwrap_or_default());
        let places = [name.clone(), format!("libs:{name}")];
        if known.is_none() && places.iter().any(|place| self.file_exists(place)) {
            return Err(self.refuse(&format!(
                "it wants {} from its disk, and libraries cannot be loaded",
                name.escape_debug()
            )));
        }
        // Programs probe for resources that only some Amigas have, and the usual boot block for
        // expansion.library.
        if known.is_none() && !name.ends_with(".resource") && name != "expansion.library" {
            self.miss("library", &name);
        }
        Ok(known.map(Library::base))
    }

    #[expect(clippy::unnecessary_wraps, reason = "it is called like the other parts")]
    fn processor_call(&mut self, name: &str) -> Result<Answer> {
        let (sr, stack) = (self.cpu.sr, self.a(7));
        match name {
            "Supervisor" => {
                self.set_sr(sr | SUPERVISOR);
                self.push(Routine::Return.address(&self.memory).0);
                self.set_a(7, self.a(7) + 2u32.wrapping_neg());
                self.memory.set_word(self.a(7), sr);
                self.jump(self.a(5));
            }
            "SuperState" if sr & SUPERVISOR != 0 => return Ok(NONE),
            "SuperState" => {
                self.cpu.sr |= SUPERVISOR;
                return Ok(Answer::Value(std::mem::replace(&mut self.cpu.other_stack, stack.0)));
            }
            "UserState" if self.d(0) == 0 => {}
            "UserState" => {
                self.cpu.sr &= !SUPERVISOR;
                self.cpu.other_stack = self.d(0);
            }
            "SetSR" => {
                let mask = self.d(1) as u16;
                self.set_sr(sr & !mask | self.d(0) as u16 & mask);
                self.cpu.registers[0] = sr.into();
            }
            "StackSwap" => {
                let (other, returns_to) = (self.a(0), self.memory.long(stack));
                for (offset, field) in [(0, STACK_LOWER), (4, STACK_UPPER)] {
                    let old = self.memory.long(PROCESS + field);
                    self.memory.set_long(PROCESS + field, self.memory.long(other + offset));
                    self.memory.set_long(other + offset, old);
                }
                self.set_a(7, self.memory.pointer(other + 8));
                self.memory.set_pointer(other + 8, stack + 4);
                self.push(returns_to);
            }
            _ => return Ok(Answer::Lacking),
        }
        Ok(Answer::Done)
    }

    /// Changes bits of one of the task's sets of signals, and gives the set as it was.
    fn set_signals(&mut self, field: u32, new: u32, mask: u32) -> u32 {
        let old = self.memory.long(PROCESS + field);
        self.memory.set_long(PROCESS + field, old & !mask | new & mask);
        old
    }

    fn allocate_signal(&mut self, wanted: i8) -> Option<u32> {
        let taken = self.memory.long(PROCESS + SIGNALS_ALLOCATED);
        let bit =
            (0..32).rev().find(|&bit| taken >> bit & 1 == 0 && (wanted < 0 || bit == wanted))?;
        self.set_signals(SIGNALS_ALLOCATED, !0, 1 << bit);
        self.set_signals(SIGNALS_RECEIVED, 0, 1 << bit);
        Some(bit as u32)
    }

    #[expect(clippy::unnecessary_wraps, reason = "it is called like the other parts")]
    fn message_call(&mut self, name: &str) -> Result<Answer> {
        let (d0, a0, a1) = (self.d(0), self.a(0), self.a(1));
        Ok(match name {
            "AllocSignal" => Answer::Value(self.allocate_signal(d0 as i8).unwrap_or(u32::MAX)),
            "FreeSignal" => {
                Answer::Value(self.set_signals(SIGNALS_ALLOCATED, 0, 1u32.unbounded_shl(d0 & 0xFF)))
            }
            "SetSignal" => Answer::Value(self.set_signals(SIGNALS_RECEIVED, d0, self.d(1))),
            "Signal" => Answer::Value(self.set_signals(SIGNALS_RECEIVED, d0, d0)),
            "Wait" => match self.set_signals(SIGNALS_RECEIVED, 0, d0) & d0 {
                0 => Answer::Wait,
                received => Answer::Value(received),
            },
            "CreateMsgPort" => {
                let made = self.allocate_signal(-1).zip(self.allocate_vec(port::SIZE, CLEAR));
                made.inspect(|&(bit, port)| self.new_port(port, bit as u8))
                    .map(|made| made.1)
                    .into()
            }
            "DeleteMsgPort" if a0.0 != 0 => {
                self.set_signals(SIGNALS_ALLOCATED, 0, self.signal_of(a0));
                self.free_vec(a0).into()
            }
            "DeleteMsgPort" => Answer::Done,
            "AddPort" => self.new_list(a1 + port::LIST).into(),
            "PutMsg" if a0 == FILE_SYSTEM_PORT => self.answer_packet(a1),
            "PutMsg" => self.put_message(a0, a1).into(),
            "ReplyMsg" => self.reply(a1).into(),
            "GetMsg" => self.first(a0 + port::LIST).inspect(|&message| self.remove(message)).into(),
            "WaitPort" => self.first(a0 + port::LIST).map_or(Answer::Wait, Answer::from),
            _ => Answer::Lacking,
        })
    }

    pub(crate) fn new_port(&mut self, port: ChipAddr, signal: u8) {
        self.memory.set_byte(port + port::SIGNAL_BIT, signal);
        self.memory.set_pointer(port + port::TASK, PROCESS);
        self.new_list(port + port::LIST);
    }

    fn signal_of(&self, port: ChipAddr) -> u32 {
        1u32.unbounded_shl(self.memory.byte(port + port::SIGNAL_BIT).into())
    }

    fn put_message(&mut self, port: ChipAddr, message: ChipAddr) {
        if port.0 != 0 {
            self.add_tail(port + port::LIST, message);
            self.set_signals(SIGNALS_RECEIVED, !0, self.signal_of(port));
        }
    }

    pub(crate) fn reply(&mut self, message: ChipAddr) {
        const REPLY_MESSAGE: u8 = 7;
        self.memory.set_byte(message + node::TYPE, REPLY_MESSAGE);
        self.put_message(self.memory.pointer(message + request::REPLY_PORT), message);
    }

    /// The file system takes only the packets that ask it to be quiet.
    fn answer_packet(&mut self, message: ChipAddr) -> Answer {
        const FLUSH: u32 = 27;
        const INHIBIT: u32 = 31;
        let packet = self.memory.pointer(message + node::NAME);
        if !matches!(self.memory.long(packet + 8), FLUSH | INHIBIT) {
            return Answer::Lacking;
        }
        self.memory.set_long(packet + 12, u32::MAX);
        self.put_message(self.memory.pointer(packet + 4), message).into()
    }

    pub(crate) fn utility(&mut self, name: &str) -> Result<Answer> {
        let (left, right) = (self.d(0), self.d(1));
        let (quotient, remainder) = match name {
            "SMult32" | "UMult32" => return Ok(Answer::Value(left.wrapping_mul(right))),
            "SDivMod32" | "UDivMod32" if right == 0 => return Err(self.refuse("division by zero")),
            "SDivMod32" => {
                let (left, right) = (left as i32, right as i32);
                (left.wrapping_div(right) as u32, left.wrapping_rem(right) as u32)
            }
            "UDivMod32" => (left / right, left % right),
            _ => return Ok(Answer::Lacking),
        };
        self.cpu.registers[1] = remainder;
        Ok(Answer::Value(quotient))
    }
}
