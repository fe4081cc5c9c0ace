//! What each opcode is, worked out once for them all.
//!
//! Evidence: the opcode maps of Motorola's *M68000 Family Programmer's Reference Manual*.

use std::sync::LazyLock;

use super::alu::{Op, Size};

/// The stack pointer's place among the sixteen registers.
pub(super) const SP: u8 = 15;

/// Where an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Register,
    /// In the opcode, as a signed byte.
    Quick,
    ImmediateWord,
    ImmediateLong,
    Indirect,
    PostIncrement,
    PreDecrement,
    /// MOVE's target, which is decremented in no time.
    Push,
    Displacement,
    Indexed,
    AbsoluteWord,
    AbsoluteLong,
    /// The target of a MOVE from memory, which is written while its low half is still prefetched.
    EarlyAbsoluteLong,
    PcDisplacement,
    PcIndexed,
}

impl Mode {
    /// How many words follow the opcode for it.
    #[inline]
    pub fn extension_words(self) -> u32 {
        match self {
            Self::ImmediateLong | Self::AbsoluteLong | Self::EarlyAbsoluteLong => 2,
            Self::ImmediateWord
            | Self::Displacement
            | Self::Indexed
            | Self::AbsoluteWord
            | Self::PcDisplacement
            | Self::PcIndexed => 1,
            _ => 0,
        }
    }
}

/// A mode and its register, of which A0 is number 8. A quick operand has its value there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Operand {
    pub mode: Mode,
    pub number: u8,
}

impl Operand {
    const NONE: Self = Self::data(0);

    const fn data(field: u16) -> Self {
        Self { mode: Mode::Register, number: field as u8 & 7 }
    }

    const fn address(mode: Mode, field: u16) -> Self {
        Self { mode, number: 8 | field as u8 & 7 }
    }

    const fn quick(value: u16) -> Self {
        Self { mode: Mode::Quick, number: value as u8 }
    }

    fn immediate(size: Size) -> Self {
        let mode = if size == Size::LONG { Mode::ImmediateLong } else { Mode::ImmediateWord };
        Self { mode, number: 0 }
    }

    /// From the six bits of an effective address. A byte on the stack is left to the interpreter.
    fn of(ea: u16, size: Size) -> Option<Self> {
        let mode = match ea & 0x3F {
            0x00..0x08 => return Some(Self::data(ea)),
            0x08..0x10 | 0x1F | 0x27 if size == Size::BYTE => return None,
            0x08..0x10 => Mode::Register,
            0x10..0x18 => Mode::Indirect,
            0x18..0x20 => Mode::PostIncrement,
            0x20..0x28 => Mode::PreDecrement,
            0x28..0x30 => Mode::Displacement,
            0x30..0x38 => Mode::Indexed,
            0x38 => Mode::AbsoluteWord,
            0x39 => Mode::AbsoluteLong,
            0x3A => Mode::PcDisplacement,
            0x3B => Mode::PcIndexed,
            0x3C => return Some(Self::immediate(size)),
            _ => return None,
        };
        Some(Self::address(mode, ea))
    }

    /// One that is not an address register.
    fn of_data(ea: u16, size: Size) -> Option<Self> {
        Self::of(ea, size).filter(|_| ea & 0x38 != 8)
    }

    /// A data register, or memory that can be written.
    fn of_alterable(ea: u16, size: Size) -> Option<Self> {
        Self::of_data(ea, size).filter(|_| ea & 0x3F <= 0x39)
    }

    /// An address that does not depend on a size.
    fn of_control(ea: u16) -> Option<Self> {
        Self::of(ea, Size::LONG).filter(|_| matches!(ea & 0x3F, 0x10..0x18 | 0x28..=0x3B))
    }

    fn is_memory(self) -> bool {
        !matches!(
            self.mode,
            Mode::Register | Mode::Quick | Mode::ImmediateWord | Mode::ImmediateLong
        )
    }

    fn is_indexed(self) -> bool {
        matches!(self.mode, Mode::Indexed | Mode::PcIndexed)
    }
}

/// The course that an instruction takes once it has its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// It is left to the interpreter.
    Other,
    /// From a register or the opcode to a register.
    InRegisters,
    ToRegister,
    /// TST of memory.
    Test,
    /// Bcc, with its condition for a target.
    Branch,
    BranchToSubroutine,
    /// DBcc, likewise.
    CountDown,
    Jump,
    JumpToSubroutine,
    Return,
    Link,
    Unlink,
    Exchange,
    /// A MOVE to memory. All from here on work out the address of their target.
    Move,
    /// A MOVE that samples the interrupt pins at its last write, and not at its prefetch.
    MoveAndSample,
    /// A MOVE that writes after its prefetch, and a long's low word first.
    MoveDownwards,
    Read,
    Modify,
    ModifyAndSample,
    LoadAddress,
    PushAddress,
    /// MOVEM, whose mask is its source.
    Save,
    SaveDownwards,
    Restore,
    RestoreUpwards,
}

/// An instruction, as far as its first word tells.
#[derive(Clone, Copy, Debug)]
#[repr(align(8))]
pub(super) struct Decoded {
    pub form: Form,
    pub op: Op,
    pub size: Size,
    pub source: Operand,
    pub target: Operand,
    /// The slots of its work off the bus that do not depend on its data.
    pub pause: u8,
}

/// By opcode.
pub(super) type Table = [Decoded; 1 << 16];

pub(super) static TABLE: LazyLock<Box<Table>> = LazyLock::new(|| {
    let all: Box<[_]> = (0..=u16::MAX).map(|it| decode(it).unwrap_or(Decoded::OTHER)).collect();
    all.try_into().expect("there is one for each opcode")
});

impl Decoded {
    const OTHER: Self = Self {
        form: Form::Other,
        op: Op::Move,
        size: Size::LONG,
        source: Operand::NONE,
        target: Operand::NONE,
        pause: 0,
    };

    fn of_form(form: Form, source: Operand, target: Operand) -> Self {
        Self { form, source, target, ..Self::OTHER }
    }

    /// An operation on a register or on memory.
    fn of_op(op: Op, size: Size, source: Operand, target: Operand) -> Self {
        let form = match op {
            _ if !target.is_memory() => match source.mode {
                Mode::Register | Mode::Quick => Form::InRegisters,
                _ => Form::ToRegister,
            },
            Op::Compare | Op::TestBit => Form::Read,
            _ => Form::Modify,
        };
        Self { form, op, size, source, target, pause: 0 }
    }

    /// With so many slots of work, if it has its result in a register.
    fn taking(self, pause: u8) -> Self {
        Self { pause: if self.target.is_memory() { 0 } else { pause }, ..self }
    }

    /// The same, for a long only.
    fn long_taking(self, pause: u8) -> Self {
        self.taking(if self.size == Size::LONG { pause } else { 0 })
    }
}

fn decode(opcode: u16) -> Option<Decoded> {
    let (high, size) = (opcode >> 9, Size::of(opcode));
    match (opcode >> 12, size) {
        (0x0, _) if opcode & 0x100 != 0 || opcode >> 8 == 8 => on_bit(opcode),
        (0x0, _) => with_immediate(opcode, size?),
        (0x1, _) => copy(opcode, Size::BYTE),
        (0x2, _) => copy(opcode, Size::LONG),
        (0x3, _) => copy(opcode, Size::WORD),
        (0x4, _) => miscellaneous(opcode),
        (0x5, Some(size)) => add_quick(opcode, size),
        (0x5, None) if opcode & 0x38 == 8 => {
            Some(Decoded::of_form(Form::CountDown, Operand::data(opcode), condition(opcode)))
        }
        (0x5, None) => {
            let target = Operand::of_alterable(opcode, Size::BYTE)?;
            Some(Decoded::of_op(Op::Set, Size::BYTE, Operand::quick(opcode >> 8 & 15), target))
        }
        (0x6, _) => {
            let form = if opcode >> 8 == 0x61 { Form::BranchToSubroutine } else { Form::Branch };
            Some(Decoded::of_form(form, Operand::quick(opcode), condition(opcode)))
        }
        (0x7, _) if opcode & 0x100 == 0 => {
            Some(Decoded::of_op(Op::Move, Size::LONG, Operand::quick(opcode), Operand::data(high)))
        }
        (0x9 | 0xB | 0xD, None) => with_address_register(opcode),
        (0xC, None) => {
            let op = if opcode & 0x100 == 0 { Op::MultiplyUnsigned } else { Op::MultiplySigned };
            let source = Operand::of_data(opcode, Size::WORD)?;
            Some(Decoded::of_op(op, Size::WORD, source, Operand::data(high)).taking(17))
        }
        (0x8 | 0x9 | 0xB | 0xC | 0xD, Some(size)) if opcode & 0x100 == 0 => {
            to_register(opcode, size)
        }
        (0x8 | 0x9 | 0xB | 0xC | 0xD, Some(size)) => from_register(opcode, size),
        (0xE, Some(size)) => shift(opcode, size),
        _ => None,
    }
}

fn condition(opcode: u16) -> Operand {
    Operand { mode: Mode::Register, number: (opcode >> 8) as u8 & 15 }
}

/// The number from 1 to 8 in bits 9 to 11.
fn small_number(opcode: u16) -> Operand {
    Operand::quick(((opcode >> 9) + 7) % 8 + 1)
}

/// MOVE and MOVEA.
fn copy(opcode: u16, size: Size) -> Option<Decoded> {
    let (source, ea) = (Operand::of(opcode, size)?, opcode >> 3 & 0x38 | opcode >> 9 & 7);
    if ea >> 3 == 1 {
        return Some(Decoded::of_op(Op::MoveAddress, size, source, Operand::of(ea, size)?));
    }
    let mut target = Operand::of_alterable(ea, size)?;
    let form = match target.mode {
        Mode::Register => return Some(Decoded::of_op(Op::Move, size, source, target)),
        Mode::PreDecrement => {
            target.mode = Mode::Push;
            Form::MoveDownwards
        }
        Mode::AbsoluteLong if source.is_memory() => {
            target.mode = Mode::EarlyAbsoluteLong;
            Form::Move
        }
        Mode::PostIncrement => Form::MoveAndSample,
        _ if size == Size::LONG && !source.is_memory() && ea < 0x38 => Form::MoveAndSample,
        _ => Form::Move,
    };
    Some(Decoded { size, ..Decoded::of_form(form, source, target) })
}

/// ORI, ANDI, SUBI, ADDI, EORI and CMPI.
fn with_immediate(opcode: u16, size: Size) -> Option<Decoded> {
    let op = match opcode >> 9 {
        0 => Op::Or,
        1 => Op::And,
        2 => Op::Sub,
        3 => Op::Add,
        5 => Op::Eor,
        6 => Op::Compare,
        _ => return None,
    };
    let target = Operand::of_alterable(opcode, size)?;
    let decoded = Decoded::of_op(op, size, Operand::immediate(size), target);
    Some(match op {
        Op::Add | Op::Sub if target.is_memory() => {
            Decoded { form: Form::ModifyAndSample, ..decoded }
        }
        Op::Compare => decoded.long_taking(1),
        _ => decoded.long_taking(2),
    })
}

/// BTST, BCHG, BCLR and BSET.
fn on_bit(opcode: u16) -> Option<Decoded> {
    let (op, pause) = [(Op::TestBit, 1), (Op::ChangeBit, 1), (Op::ClearBit, 2), (Op::SetBit, 1)]
        [usize::from(opcode >> 6 & 3)];
    let size = if opcode & 0x38 == 0 { Size::LONG } else { Size::BYTE };
    let source = if opcode & 0x100 == 0 {
        Operand::immediate(Size::WORD)
    } else {
        Operand::data(opcode >> 9)
    };
    let target = match op {
        Op::TestBit if opcode & 0x3E == 0x3A => Operand::of(opcode, size)?,
        _ => Operand::of_alterable(opcode, size)?,
    };
    Some(Decoded::of_op(op, size, source, target).taking(pause))
}

/// ADDQ and SUBQ.
fn add_quick(opcode: u16, size: Size) -> Option<Decoded> {
    let (adds, source) = (opcode & 0x100 == 0, small_number(opcode));
    Some(if opcode & 0x38 == 8 {
        let op = if adds { Op::AddAddress } else { Op::SubAddress };
        Decoded::of_op(op, size, source, Operand::of(opcode, size)?).taking(2)
    } else {
        let op = if adds { Op::Add } else { Op::Sub };
        Decoded::of_op(op, size, source, Operand::of_alterable(opcode, size)?).long_taking(2)
    })
}

/// SUBA, CMPA and ADDA.
fn with_address_register(opcode: u16) -> Option<Decoded> {
    let size = if opcode & 0x100 == 0 { Size::WORD } else { Size::LONG };
    let source = Operand::of(opcode, size)?;
    let op = match opcode >> 12 {
        0x9 => Op::SubAddress,
        0xB => Op::CompareAddress,
        _ => Op::AddAddress,
    };
    let is_quicker = op == Op::CompareAddress || size == Size::LONG && source.is_memory();
    let target = Operand::address(Mode::Register, opcode >> 9);
    Some(Decoded::of_op(op, size, source, target).taking(if is_quicker { 1 } else { 2 }))
}

/// OR, SUB, CMP, AND and ADD to a data register.
fn to_register(opcode: u16, size: Size) -> Option<Decoded> {
    let (op, source) = match opcode >> 12 {
        0x8 => (Op::Or, Operand::of_data(opcode, size)?),
        0x9 => (Op::Sub, Operand::of(opcode, size)?),
        0xB => (Op::Compare, Operand::of(opcode, size)?),
        0xC => (Op::And, Operand::of_data(opcode, size)?),
        _ => (Op::Add, Operand::of(opcode, size)?),
    };
    let pause = if op == Op::Compare || source.is_memory() { 1 } else { 2 };
    Some(Decoded::of_op(op, size, source, Operand::data(opcode >> 9)).long_taking(pause))
}

/// OR, SUB, EOR, AND and ADD from a data register, and what has the opcodes that those leave.
fn from_register(opcode: u16, size: Size) -> Option<Decoded> {
    let (high, low) = (Operand::data(opcode >> 9), Operand::data(opcode));
    let [high_address, low_address] =
        [opcode >> 9, opcode].map(|it| Operand::address(Mode::Register, it));
    let exchange = |a, b| Some(Decoded { pause: 1, ..Decoded::of_form(Form::Exchange, a, b) });
    let op = match (opcode >> 12, opcode >> 3 & 7) {
        (0xC, 0) if size == Size::WORD => return exchange(high, low),
        (0xC, 1) if size == Size::WORD => return exchange(high_address, low_address),
        (0xC, 1) if size == Size::LONG => return exchange(high, low_address),
        (0x9, 0) => return Some(Decoded::of_op(Op::SubExtended, size, low, high).long_taking(2)),
        (0xD, 0) => return Some(Decoded::of_op(Op::AddExtended, size, low, high).long_taking(2)),
        (0xB, _) => Op::Eor,
        (_, 0) => return None,
        (0x8, _) => Op::Or,
        (0x9, _) => Op::Sub,
        (0xC, _) => Op::And,
        _ => Op::Add,
    };
    Some(Decoded::of_op(op, size, high, Operand::of_alterable(opcode, size)?).long_taking(2))
}

/// The shifts and rotations of a register, but for those through X.
fn shift(opcode: u16, size: Size) -> Option<Decoded> {
    let op = match opcode & 0x118 {
        0x000 => Op::Asr,
        0x100 => Op::Asl,
        0x008 => Op::Lsr,
        0x108 => Op::Lsl,
        0x018 => Op::Ror,
        0x118 => Op::Rol,
        _ => return None,
    };
    let count = if opcode & 0x20 == 0 { small_number(opcode) } else { Operand::data(opcode >> 9) };
    let pause = if size == Size::LONG { 2 } else { 1 };
    Some(Decoded::of_op(op, size, count, Operand::data(opcode)).taking(pause))
}

fn miscellaneous(opcode: u16) -> Option<Decoded> {
    let (data, address) = (Operand::data(opcode), Operand::address(Mode::Register, opcode));
    let stack = Operand { mode: Mode::Indirect, number: SP };
    let alone = |op: Op, size: Size| {
        Some(Decoded::of_op(op, size, Operand::quick(0), Operand::of_alterable(opcode, size)?))
    };
    // A byte's address may be odd.
    let with_address = |form: Form, source: Operand| {
        let target = Operand::of_control(opcode)?;
        let decoded = Decoded::of_form(form, source, target);
        Some(Decoded { size: Size::BYTE, pause: target.is_indexed().into(), ..decoded })
    };
    match opcode {
        // CLR, which reads first
        0x4200..0x42C0 => Some(alone(Op::And, Size::of(opcode)?)?.long_taking(1)),
        0x4400..0x44C0 => Some(alone(Op::Negate, Size::of(opcode)?)?.long_taking(1)),
        0x4600..0x46C0 => Some(alone(Op::Not, Size::of(opcode)?)?.long_taking(1)),
        0x4840..0x4848 => alone(Op::Swap, Size::LONG),
        0x4848..0x4880 => with_address(Form::PushAddress, Operand::NONE),
        0x4880..0x4888 => alone(Op::Extend, Size::WORD),
        0x48C0..0x48C8 => alone(Op::Extend, Size::LONG),
        0x4888..0x4900 | 0x4C80..0x4D00 => move_many(opcode),
        0x4A00..0x4AC0 => {
            let size = Size::of(opcode)?;
            let source = Operand::of_alterable(opcode, size)?;
            let form = if source.is_memory() { Form::Test } else { Form::InRegisters };
            Some(Decoded { form, ..Decoded::of_op(Op::Move, size, source, data) })
        }
        // With A7 they are left to the interpreter.
        0x4E50..=0x4E56 => Some(Decoded::of_form(Form::Link, address, stack)),
        0x4E58..=0x4E5E => Some(Decoded::of_form(
            Form::Unlink,
            address,
            Operand { mode: Mode::Indirect, ..address },
        )),
        // NOP
        0x4E71 => Some(Decoded::of_op(Op::MoveAddress, Size::LONG, data, data)),
        0x4E75 => Some(Decoded::of_form(Form::Return, Operand::NONE, stack)),
        0x4E80..0x4F00 => {
            let form = if opcode & 0x40 == 0 { Form::JumpToSubroutine } else { Form::Jump };
            let target = Operand::of_control(opcode)?;
            let pause = match target.mode {
                Mode::Indirect | Mode::AbsoluteLong => 0,
                Mode::Indexed | Mode::PcIndexed => 3,
                _ => 1,
            };
            Some(Decoded { pause, ..Decoded::of_form(form, Operand::NONE, target) })
        }
        _ if opcode & 0x1C0 == 0x1C0 => {
            with_address(Form::LoadAddress, Operand::address(Mode::Register, opcode >> 9))
        }
        _ => None,
    }
}

/// MOVEM. It moves its own address register on, so that is taken to be plainly indirect.
fn move_many(opcode: u16) -> Option<Decoded> {
    let size = if opcode & 0x40 == 0 { Size::WORD } else { Size::LONG };
    let indirect = Operand::address(Mode::Indirect, opcode);
    let (form, target) = match (opcode & 0x400 == 0, opcode & 0x3F) {
        (true, 0x20..0x28) => (Form::SaveDownwards, indirect),
        (true, ..0x3A) => (Form::Save, Operand::of_control(opcode)?),
        (true, _) => return None,
        (false, 0x18..0x20) => (Form::RestoreUpwards, indirect),
        (false, _) => (Form::Restore, Operand::of_control(opcode)?),
    };
    let mask = Operand::immediate(Size::WORD);
    Some(Decoded { size, ..Decoded::of_form(form, mask, target) })
}
