//! The 68000's instructions, in Motorola's syntax.

use blitbob_system::Address;

const CONDITIONS: [&str; 16] =
    ["t", "f", "hi", "ls", "cc", "cs", "ne", "eq", "vc", "vs", "pl", "mi", "ge", "lt", "gt", "le"];

// Sets of addressing modes, with a bit for each: Dn, An, (An), (An)+, -(An), d(An), d(An,Xn), the
// two absolute ones, d(PC), d(PC,Xn) and immediate.
const ANY: u16 = 0xFFF;
const DATA: u16 = ANY & !2;
const ALTERABLE: u16 = 0x1FF;
const DATA_ALTERABLE: u16 = ALTERABLE & !2;
const MEMORY_ALTERABLE: u16 = ALTERABLE & !3;
const CONTROL: u16 = 0x7E4;
const IMMEDIATE: u16 = 0x3C;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Size {
    Byte,
    Word,
    Long,
}

impl std::fmt::Display for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str([".b", ".w", ".l"][*self as usize])
    }
}

impl Size {
    /// The one in bits 6 and 7.
    fn of(opcode: u16) -> Option<Self> {
        [Self::Byte, Self::Word, Self::Long].get(usize::from(opcode >> 6 & 3)).copied()
    }

    fn long_if(is_long: bool) -> Self {
        if is_long { Self::Long } else { Self::Word }
    }

    /// No byte is in an address register.
    fn narrow(self, modes: u16) -> u16 {
        if self == Self::Byte { modes & !2 } else { modes }
    }
}

struct Reader<'a> {
    word_at: &'a dyn Fn(Address) -> u16,
    name_of: &'a dyn Fn(Address) -> String,
    next: Address,
}

/// The instruction at an address, and the address after it. What is none is a `dc.w`.
pub(super) fn decode(
    address: Address,
    word_at: &dyn Fn(Address) -> u16,
    name_of: &dyn Fn(Address) -> String,
) -> (String, Address) {
    let mut reader = Reader { word_at, name_of, next: address };
    let opcode = reader.word();
    match reader.instruction(opcode) {
        Some(text) => (text, reader.next),
        None => (format!("dc.w ${opcode:04x}"), address + 2),
    }
}

fn number(value: u32) -> String {
    if value < 10 { value.to_string() } else { format!("${value:x}") }
}

fn signed(value: i32) -> String {
    format!("{}{}", if value < 0 { "-" } else { "" }, number(value.unsigned_abs()))
}

fn register(number: u16) -> String {
    if number == 15 {
        "sp".into()
    } else {
        format!("{}{}", if number < 8 { 'd' } else { 'a' }, number % 8)
    }
}

/// As in `d0-d3/a2`. Bit 0 is D0.
fn register_list(mask: u16) -> String {
    let listed: Vec<_> = (0..16).filter(|n| mask >> n & 1 != 0).collect();
    let runs = listed.chunk_by(|&a, &b| a + 1 == b && b != 8).map(|run| match *run {
        [first, .., last] => format!("{}-{}", register(first), register(last)),
        _ => register(run[0]),
    });
    if mask == 0 { "#0".into() } else { runs.collect::<Vec<_>>().join("/") }
}

impl Reader<'_> {
    fn word(&mut self) -> u16 {
        self.next = self.next + 2;
        (self.word_at)(self.next - 2)
    }

    fn long(&mut self) -> u32 {
        u32::from(self.word()) << 16 | u32::from(self.word())
    }

    fn offset(&mut self) -> i32 {
        (self.word() as i16).into()
    }

    /// The target of a word that counts from its own address.
    fn relative(&mut self) -> String {
        let base = self.next;
        (self.name_of)((base + self.offset() as u32).on_bus())
    }

    fn index(&mut self) -> (i32, String) {
        let word = self.word();
        (
            (word as i8).into(),
            format!("{}{}", register(word >> 12), Size::long_if(word & 0x800 != 0)),
        )
    }

    /// The effective address in the low six bits, if it is among these `modes`.
    fn operand(&mut self, bits: u16, size: Size, modes: u16) -> Option<String> {
        let (mode, base) = (bits >> 3 & 7, register(8 + (bits & 7)));
        let kind = if mode < 7 { mode } else { 7 + (bits & 7) };
        (modes >> kind & 1 != 0).then_some(())?;
        Some(match kind {
            0 | 1 => register(bits & 15),
            2 => format!("({base})"),
            3 => format!("({base})+"),
            4 => format!("-({base})"),
            5 => format!("{}({base})", signed(self.offset())),
            6 => {
                let (offset, index) = self.index();
                format!("{}({base},{index})", signed(offset))
            }
            7 => format!("{}.w", signed(self.offset())),
            8 => (self.name_of)(Address(self.long())),
            9 => format!("{}(pc)", self.relative()),
            10 => {
                let (base, (offset, index)) = (self.next, self.index());
                format!("{}(pc,{index})", (self.name_of)(base + offset as u32))
            }
            _ => format!(
                "#{}",
                number(match size {
                    Size::Byte => (self.word() & 0xFF).into(),
                    Size::Word => self.word().into(),
                    Size::Long => self.long(),
                })
            ),
        })
    }

    fn instruction(&mut self, opcode: u16) -> Option<String> {
        let (high, condition) = (opcode >> 9 & 7, CONDITIONS[usize::from(opcode >> 8 & 15)]);
        Some(match (opcode >> 12, Size::of(opcode)) {
            (0x0, _) => self.with_immediate_or_bit(opcode)?,
            (group @ 0x1..=0x3, _) => {
                let size = [Size::Byte, Size::Long, Size::Word][usize::from(group - 1)];
                let source = self.operand(opcode, size, size.narrow(ANY))?;
                let target =
                    self.operand(opcode >> 3 & 0x38 | high, size, size.narrow(ALTERABLE))?;
                format!("move{size} {source},{target}")
            }
            (0x4, _) => self.miscellaneous(opcode)?,
            (0x5, Some(size)) => {
                let name = if opcode & 0x100 == 0 { "addq" } else { "subq" };
                format!(
                    "{name}{size} #{},{}",
                    (high + 7) % 8 + 1,
                    self.operand(opcode, size, size.narrow(ALTERABLE))?
                )
            }
            (0x5, None) if opcode & 0x38 == 8 => {
                format!("db{condition} d{},{}", opcode & 7, self.relative())
            }
            (0x5, None) => {
                format!("s{condition} {}", self.operand(opcode, Size::Byte, DATA_ALTERABLE)?)
            }
            (0x6, _) => {
                let name = ["ra", "sr"].get(usize::from(opcode >> 8 & 15)).unwrap_or(&condition);
                match opcode as i8 {
                    0 => format!("b{name}.w {}", self.relative()),
                    offset => format!("b{name}.s {}", (self.name_of)(self.next + offset as u32)),
                }
            }
            (0x7, _) if opcode & 0x100 == 0 => {
                format!("moveq #{},d{high}", signed((opcode as i8).into()))
            }
            (0x8 | 0x9 | 0xB | 0xC | 0xD, _) => self.arithmetic(opcode)?,
            (0xE, size) => {
                let kind = if size.is_some() { opcode >> 3 & 3 } else { high };
                let name = ["as", "ls", "rox", "ro"].get(usize::from(kind))?;
                let way = if opcode & 0x100 == 0 { 'r' } else { 'l' };
                let count = if opcode & 0x20 == 0 {
                    format!("#{}", (high + 7) % 8 + 1)
                } else {
                    register(high)
                };
                match size {
                    Some(size) => format!("{name}{way}{size} {count},d{}", opcode & 7),
                    None => format!(
                        "{name}{way}.w {}",
                        self.operand(opcode, Size::Word, MEMORY_ALTERABLE)?
                    ),
                }
            }
            _ => return None,
        })
    }

    fn with_immediate_or_bit(&mut self, opcode: u16) -> Option<String> {
        let high = opcode >> 9 & 7;
        if opcode & 0x138 == 0x108 {
            let (size, memory) = (
                Size::long_if(opcode & 0x40 != 0),
                self.operand(opcode & 7 | 0x28, Size::Word, ANY)?,
            );
            return Some(if opcode & 0x80 == 0 {
                format!("movep{size} {memory},d{high}")
            } else {
                format!("movep{size} d{high},{memory}")
            });
        } else if opcode & 0x100 != 0 || high == 4 {
            let (kind, is_dynamic) = (usize::from(opcode >> 6 & 3), opcode & 0x100 != 0);
            let bit =
                if is_dynamic { register(high) } else { self.operand(IMMEDIATE, Size::Byte, ANY)? };
            let modes = if kind != 0 {
                DATA_ALTERABLE
            } else if is_dynamic {
                DATA
            } else {
                DATA & !(1 << 11)
            };
            return Some(format!(
                "b{} {bit},{}",
                ["tst", "chg", "clr", "set"][kind],
                self.operand(opcode, Size::Byte, modes)?
            ));
        }
        let name = *["ori", "andi", "subi", "addi", "", "eori", "cmpi"].get(usize::from(high))?;
        let size = Size::of(opcode)?;
        let value = self.operand(IMMEDIATE, size, ANY)?;
        let target = match (opcode & 0x3F, high, size) {
            (IMMEDIATE, 0 | 1 | 5, Size::Byte) => "ccr".into(),
            (IMMEDIATE, 0 | 1 | 5, Size::Word) => "sr".into(),
            _ => self.operand(opcode, size, DATA_ALTERABLE)?,
        };
        Some(format!("{name}{size} {value},{target}"))
    }

    fn miscellaneous(&mut self, opcode: u16) -> Option<String> {
        let (high, low) = (opcode >> 9 & 7, opcode & 7);
        Some(match opcode {
            0x4AFC => "illegal".into(),
            0x4E72 => format!("stop {}", self.operand(IMMEDIATE, Size::Word, ANY)?),
            0x4E70..=0x4E77 if low != 4 => {
                ["reset", "nop", "", "rte", "", "rts", "trapv", "rtr"][usize::from(low)].into()
            }
            0x4E40..0x4E50 => format!("trap #{}", opcode & 15),
            0x4E50..0x4E58 => format!("link {},#{}", register(8 + low), signed(self.offset())),
            0x4E58..0x4E60 => format!("unlk {}", register(8 + low)),
            0x4E60..0x4E68 => format!("move.l {},usp", register(8 + low)),
            0x4E68..0x4E70 => format!("move.l usp,{}", register(8 + low)),
            0x4E80..0x4EC0 => format!("jsr {}", self.operand(opcode, Size::Long, CONTROL)?),
            0x4EC0..0x4F00 => format!("jmp {}", self.operand(opcode, Size::Long, CONTROL)?),
            0x4840..0x4848 => format!("swap d{low}"),
            0x4880..0x4888 | 0x48C0..0x48C8 => {
                format!("ext{} d{low}", Size::long_if(opcode & 0x40 != 0))
            }
            0x4800..0x4840 => format!("nbcd {}", self.operand(opcode, Size::Byte, DATA_ALTERABLE)?),
            0x4848..0x4880 => format!("pea {}", self.operand(opcode, Size::Long, CONTROL)?),
            0x40C0..0x4100 => {
                format!("move.w sr,{}", self.operand(opcode, Size::Word, DATA_ALTERABLE)?)
            }
            0x44C0..0x4500 => format!("move.w {},ccr", self.operand(opcode, Size::Word, DATA)?),
            0x46C0..0x4700 => format!("move.w {},sr", self.operand(opcode, Size::Word, DATA)?),
            0x4AC0..0x4B00 => format!("tas {}", self.operand(opcode, Size::Byte, DATA_ALTERABLE)?),
            0x4888..0x4900 => {
                let (size, mask) = (Size::long_if(opcode & 0x40 != 0), self.word());
                let mask = if opcode & 0x38 == 0x20 { mask.reverse_bits() } else { mask };
                format!(
                    "movem{size} {},{}",
                    register_list(mask),
                    self.operand(opcode, size, CONTROL & ALTERABLE | 1 << 4)?
                )
            }
            0x4C80..0x4D00 => {
                let (size, mask) = (Size::long_if(opcode & 0x40 != 0), self.word());
                format!(
                    "movem{size} {},{}",
                    self.operand(opcode, size, CONTROL | 1 << 3)?,
                    register_list(mask)
                )
            }
            _ if opcode & 0x1C0 == 0x1C0 => {
                format!("lea {},{}", self.operand(opcode, Size::Long, CONTROL)?, register(8 + high))
            }
            _ if opcode & 0x1C0 == 0x180 => {
                format!("chk.w {},d{high}", self.operand(opcode, Size::Word, DATA)?)
            }
            _ if opcode & 0x100 == 0 && high != 4 => {
                let (name, size) = (
                    ["negx", "clr", "neg", "not", "", "tst"].get(usize::from(high))?,
                    Size::of(opcode)?,
                );
                format!("{name}{size} {}", self.operand(opcode, size, DATA_ALTERABLE)?)
            }
            _ => return None,
        })
    }

    /// OR, SUB, CMP, AND and ADD, and what shares their opcodes.
    fn arithmetic(&mut self, opcode: u16) -> Option<String> {
        let (group, high, low) = (opcode >> 12, opcode >> 9 & 7, opcode & 7);
        let (to_memory, is_logic) = (opcode & 0x100 != 0, matches!(group, 0x8 | 0xC));
        let name = ["or", "sub", "", if to_memory { "eor" } else { "cmp" }, "and", "add"]
            [usize::from(group - 8)];
        let (first, second) = (register(8 + low), register(8 + high));
        let pair = if opcode & 8 == 0 {
            format!("d{low},d{high}")
        } else {
            format!("-({first}),-({second})")
        };
        Some(match Size::of(opcode) {
            None if is_logic => {
                let (name, sign) =
                    (if group == 8 { "div" } else { "mul" }, if to_memory { 's' } else { 'u' });
                format!("{name}{sign}.w {},d{high}", self.operand(opcode, Size::Word, DATA)?)
            }
            None => {
                let (name, size) =
                    (if group == 0xB { "cmp" } else { name }, Size::long_if(to_memory));
                format!("{name}a{size} {},{second}", self.operand(opcode, size, ANY)?)
            }
            Some(size) if !to_memory => {
                format!(
                    "{name}{size} {},d{high}",
                    self.operand(opcode, size, if is_logic { DATA } else { size.narrow(ANY) })?
                )
            }
            Some(size) => match (group, opcode & 0xF8) {
                (0xB, _) if opcode & 0x38 == 8 => format!("cmpm{size} ({first})+,({second})+"),
                (0xB, _) => {
                    format!("eor{size} d{high},{}", self.operand(opcode, size, DATA_ALTERABLE)?)
                }
                (0x8, 0x00 | 0x08) => format!("sbcd {pair}"),
                (0xC, 0x00 | 0x08) => format!("abcd {pair}"),
                (0xC, 0x40) => format!("exg d{high},d{low}"),
                (0xC, 0x48) => format!("exg {second},{first}"),
                (0xC, 0x88) => format!("exg d{high},{first}"),
                (0x9 | 0xD, _) if opcode & 0x30 == 0 => format!("{name}x{size} {pair}"),
                _ => format!(
                    "{name}{size} d{high},{}",
                    self.operand(opcode, size, MEMORY_ALTERABLE)?
                ),
            },
        })
    }
}
