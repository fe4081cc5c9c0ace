//! The commands that only look. They are also GDB's `monitor` commands.

use std::fmt::Write;

use blitbob_blitter::{ChipAddr, Reg};
use blitbob_harness::Session;
use blitbob_report::listing;

use crate::{Error, Result, count, first_word};

pub(crate) const HELP: &str = "\
where                    the next instructions, the callers and the registers
registers, callers       each of those alone
code [PLACE] [, COUNT]   instructions, from the PC or from a place
memory PLACE [, BYTES]   memory, with its symbols
beam                     the frame, the beam, and the DMA and interrupts that are on
blitter                  its registers, and the blit that it runs or ran last
copper [PLACE]           the Copper's list, decoded
hunks                    where the program was loaded
";

const INSTRUCTIONS: u64 = 8;
const BYTES: u64 = 64;
const MOST: u64 = 1 << 16;

/// What a command shows.
pub(crate) fn show(session: &Session, command: &str) -> Result<String> {
    let (verb, rest) = first_word(command);
    let (place, amount) =
        rest.split_once(',').map_or((rest, ""), |(place, amount)| (place.trim(), amount));
    let address = || (!place.is_empty()).then(|| session.address(place)).transpose();
    let (machine, pc) = (session.machine(), session.pc());
    let (shot, memory) = (machine.shot(), machine.amiga().peek());
    let code = |from, count| listing::code(memory, shot.names, from, count as usize, Some(pc));
    let callers = || listing::callers(shot.probes.callers(), shot.names);
    let registers = || {
        machine
            .cpu()
            .map_or("no 68000 is running\n".into(), |cpu| listing::registers(&cpu.context()))
    };
    Ok(match verb.to_lowercase().as_str() {
        "where" => code(pc, INSTRUCTIONS / 2) + &callers() + &registers(),
        "registers" => registers(),
        "callers" => format!("at {}\n{}", shot.names.place(pc), callers()),
        "code" => code(address()?.unwrap_or(pc), count(amount, INSTRUCTIONS, MOST)?),
        "memory" => {
            let address = address()?.ok_or_else(|| Error::NoPlace(verb.into()))?;
            listing::memory(memory, shot.names, address, count(amount, BYTES, MOST)? as usize)
        }
        "beam" => beam(session),
        "blitter" => blitter(session),
        "copper" => {
            listing::copper_list(shot.chips, shot.names, address()?.map(|it| ChipAddr(it.0)))
        }
        "hunks" => {
            shot.names.0.iter().flat_map(|it| it.sections()).fold(String::new(), |text, hunk| {
                text + &format!("{} to {}  {:?}\n", hunk.range.start, hunk.range.end, hunk.kind)
            })
        }
        _ => return Err(Error::Command(verb.into())),
    })
}

fn beam(session: &Session) -> String {
    let chips = session.machine().chips();
    let [dmacon, intena, intreq] =
        [Reg::DMACONR, Reg::INTENAR, Reg::INTREQR].map(|reg| chips.peek(reg));
    format!(
        "frame {}; video frame {}, {}\nDMACON ${dmacon:04X}  INTENA ${intena:04X}  INTREQ ${intreq:04X}\n",
        session.frame(),
        chips.position().frame + 1,
        chips.position()
    )
}

fn blitter(session: &Session) -> String {
    let shot = session.machine().shot();
    let (blitter, probes) = (shot.chips.blitter(), shot.probes);
    let state = if blitter.signals().working { "busy with" } else { "idle, after" };
    let latest = probes
        .open_record()
        .blits
        .last()
        .or(shot.record.blits.last())
        .or(probes.earlier_blits().next_back());
    let mut text = latest.map_or("the blitter has yet to be started\n".into(), |blit| {
        let callers = shot.names.called_from(blit.callers, 2);
        format!(
            "the blitter is {state} the {}{callers}, at {}\n",
            shot.names.blit(blit),
            blit.position
        )
    });
    let _ = writeln!(text, "{}", blitter.registers().to_string().trim_end());
    text
}
