//! The state of a machine as lines of text: registers, callers, code, memory and the Copper's list.

mod copper;
mod disassembler;

use std::fmt::Write;

use blitbob_system::{Address, Callers, Context, Peek};

pub(crate) use self::copper::copper_instruction;
pub use self::copper::copper_list;
use crate::Names;

const BYTES_IN_A_ROW: usize = 16;

fn decode(memory: Peek, names: Names, address: Address) -> (String, Address) {
    let name_of = |address: Address| match names.place(address).symbol {
        Some((name, 0)) => name.into(),
        Some((name, offset)) => format!("{name}+{offset}"),
        None => format!("${:x}", address.0),
    };
    disassembler::decode(address, &|at| memory.word(at), &name_of)
}

/// The address after an instruction.
pub fn after(memory: Peek, address: Address) -> Address {
    decode(memory, Names(None), address).1
}

/// An instruction's name, in capitals.
pub fn mnemonic(memory: Peek, address: Address) -> String {
    decode(memory, Names(None), address)
        .0
        .split([' ', '.'])
        .next()
        .unwrap_or_default()
        .to_uppercase()
}

/// So many instructions, with their labels and source lines. The one at `pc` has an arrow.
pub fn code(
    memory: Peek,
    names: Names,
    mut address: Address,
    count: usize,
    pc: Option<Address>,
) -> String {
    let mut text = String::new();
    for _ in 0..count {
        let (place, (instruction, next)) = (names.place(address), decode(memory, names, address));
        if let Some((label, 0)) = place.symbol {
            let _ = writeln!(text, "{label}:");
        }
        let words: Vec<_> = (address.0..next.0)
            .step_by(2)
            .map(|at| format!("{:04x}", memory.word(Address(at))))
            .collect();
        let arrow = if pc == Some(address) { "=>" } else { "  " };
        let line = format!(
            "{arrow}{address}  {:<25}{instruction:<36} {}",
            words.join(" "),
            place.short_line().unwrap_or_default()
        );
        let _ = writeln!(text, "{}", line.trim_end());
        address = next;
    }
    text
}

/// The 68000's registers.
pub fn registers(cpu: &Context) -> String {
    let mut text = String::new();
    for (letter, bank) in ['D', 'A'].into_iter().zip(cpu.registers.chunks(8)) {
        for (first, row) in [0, 4].into_iter().zip(bank.chunks(4)) {
            let cells: Vec<_> =
                (first..).zip(row).map(|(n, value)| format!("{letter}{n} ${value:08X}")).collect();
            let _ = writeln!(text, "{}", cells.join("  "));
        }
    }
    let flags: String = "XNZVC"
        .chars()
        .zip((0..5).rev())
        .map(|(flag, bit)| if cpu.sr >> bit & 1 != 0 { flag } else { '-' })
        .collect();
    let (mode, other) = if cpu.sr & 0x2000 == 0 { ("user", "SSP") } else { ("supervisor", "USP") };
    let _ = writeln!(
        text,
        "PC ${:08X}  {other} ${:08X}  SR ${:04X}: {mode}, mask {}, {flags}",
        cpu.pc,
        cpu.other_stack,
        cpu.sr,
        cpu.sr >> 8 & 7
    );
    text
}

/// A line for each call, the innermost first.
pub fn callers(callers: Callers, names: Names) -> String {
    callers
        .all()
        .fold(String::new(), |text, site| text + &format!("called from {}\n", names.place(site)))
}

/// So many bytes as words and as characters, with a new row at each symbol.
pub fn memory(memory: Peek, names: Names, address: Address, len: usize) -> String {
    let all = memory.bytes_from(address);
    let (mut text, mut rest) = (String::new(), &all[..len.min(all.len())]);
    let mut at = address;
    while !rest.is_empty() {
        let is_named =
            |offset: &usize| matches!(names.place(at + *offset as u32).symbol, Some((_, 0)));
        let row;
        (row, rest) = rest
            .split_at((1..BYTES_IN_A_ROW).find(is_named).unwrap_or(BYTES_IN_A_ROW).min(rest.len()));
        let words: Vec<_> = row.chunks(2).map(hex::encode).collect();
        let characters: String =
            row.iter().map(|&it| if it.is_ascii_graphic() { it.into() } else { '.' }).collect();
        let name = names.place(at).symbol.map_or(String::new(), |(name, offset)| {
            if offset == 0 { name.into() } else { format!("{name}+{offset}") }
        });
        let _ = writeln!(
            text,
            "{}",
            format!("{at}  {:<40} {characters:<16}  {name}", words.join(" ")).trim_end()
        );
        at = at + row.len() as u32;
    }
    if len > all.len() {
        let _ = writeln!(text, "there is no memory at {at}");
    }
    text
}

#[cfg(test)]
mod tests;
