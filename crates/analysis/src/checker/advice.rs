//! Putting a fault into words.

use blitbob_blitter::Reg;
use blitbob_os::{Holder, Loan, Refusal};
use blitbob_system::{Address, STAND_IN};

use super::accesses::SHELL_STACK;
use super::fault::{Delayed, Fault, Left, Touch};
use super::values::Use;
use crate::advice::Naming;

const REQUESTS: [&str; 15] = [
    "TBE", "DSKBLK", "SOFT", "PORTS", "COPER", "VERTB", "BLIT", "AUD0", "AUD1", "AUD2", "AUD3",
    "RBF", "DSKSYN", "EXTER", "INTEN",
];
const CHANNELS: [&str; 10] =
    ["AUD0EN", "AUD1EN", "AUD2EN", "AUD3EN", "DSKEN", "SPREN", "BLTEN", "COPEN", "BPLEN", "DMAEN"];

fn bit_names(reg: Reg, bits: u16) -> String {
    let names = if reg == Reg::DMACON { &CHANNELS[..] } else { &REQUESTS };
    let set = names.iter().enumerate().rev().filter(|(bit, _)| bits >> bit & 1 != 0);
    set.map(|(_, name)| *name).collect::<Vec<_>>().join(", ")
}

/// A pointer by the name of both its words.
fn pointer_name(pointer: Reg) -> String {
    match pointer.0 {
        0x020 => "DSKPT".into(),
        at @ 0x0A0..0x0E0 => format!("AUD{}LC", (at - 0x0A0) / 16),
        _ => pointer.to_string().trim_end_matches('H').into(),
    }
}

fn use_of(purpose: Use) -> String {
    match purpose {
        Use::Branch | Use::Comparison => "to decide a branch".into(),
        Use::Address => "in an address".into(),
        Use::Register(reg) => format!("as a value for {reg}"),
    }
}

fn block_of(holder: Holder, names: &dyn Naming) -> String {
    match holder {
        Holder::Call(caller) => format!("the block allocated at {}", names.place(caller)),
        Holder::Hunk => "a hunk".into(),
        Holder::Stack => "the stack".into(),
        Holder::System => "the system's memory".into(),
    }
}

/// What is done to an address, and what follows that in the sentence.
fn touching(touch: Touch, address: Address, names: &dyn Naming) -> (String, String) {
    match touch {
        Touch::Read => (format!("reads {address}"), String::new()),
        Touch::Write => (format!("writes {address}"), String::new()),
        Touch::Use(purpose, at) => (
            format!("reads {address}"),
            format!(", and that value is used {} at {}", use_of(purpose), names.place(at)),
        ),
        Touch::Dma(pointer) => {
            (format!("aims {} at {}", pointer_name(pointer), names.place(address)), String::new())
        }
    }
}

impl Fault {
    /// What follows the instruction at fault in its sentence.
    pub fn advice(&self, names: &dyn Naming) -> String {
        about_memory(self, names)
            .or_else(|| about_time(self, names))
            .unwrap_or_else(|| about_system(self, names))
    }
}

fn about_memory(fault: &Fault, names: &dyn Naming) -> Option<String> {
    let (touch, address, what, mend) = match *fault {
        Fault::Outside { touch, address, ref block, holder } => {
            let side = if address < block.start { "before the start" } else { "past the end" };
            let what =
                format!("{side} of {} ({} to {})", block_of(holder, names), block.start, block.end);
            (touch, address, what, "check the index or the count".into())
        }
        Fault::Unasked { touch, address } => {
            let mend = "a real system may have anything there, so allocate it";
            (touch, address, "in none of the program's hunks or allocations".into(), mend.into())
        }
        Fault::Low { touch, address, after } => {
            let mend = after.map_or(
                "look for a null pointer or a missing #".into(),
                |Refusal { caller, bytes, kind }| {
                    format!(
                        "the call at {} got no {bytes} bytes of {kind}, so test its result",
                        names.place(caller)
                    )
                },
            );
            (touch, address, "in low memory that the program does not own".into(), mend)
        }
        Fault::Freed { touch, address, freed_by } => {
            let by =
                freed_by.map(|caller| format!(" at {}", names.place(caller))).unwrap_or_default();
            (
                touch,
                address,
                format!("in memory that was freed{by}"),
                "another task may have it by then".into(),
            )
        }
        Fault::Unwritten { touch, address, holder } => {
            let mend = if holder == Holder::Stack {
                "give the variable a value"
            } else {
                "write it first, or allocate it with MEMF_CLEAR"
            };
            (
                touch,
                address,
                format!("unwritten memory in {}", block_of(holder, names)),
                mend.into(),
            )
        }
        Fault::NotChip { pointer, address, holder, is_in_chip } => {
            let flag = if holder == Holder::Hunk {
                "put it in a chip section"
            } else {
                "allocate it with MEMF_CHIP"
            };
            let harm = if is_in_chip {
                "with slow or fast RAM, DMA cannot reach it"
            } else {
                "DMA cannot reach it"
            };
            let what = format!("in {}, which does not ask for chip RAM", block_of(holder, names));
            (Touch::Dma(pointer), address, what, format!("{harm}, so {flag}"))
        }
        _ => return None,
    };
    let (act, sequel) = touching(touch, address, names);
    Some(format!("{act}, {what}{sequel}; {mend}"))
}

fn about_time(fault: &Fault, names: &dyn Naming) -> Option<String> {
    Some(match *fault {
        Fault::NoWait { reg, running, next } => format!(
            "writes {reg} with no wait since the blit started by {}; only this processor's slowness lets that end, \
             so wait for the blitter before setting up the blit started by {}",
            names.origin(running),
            names.origin(next)
        ),
        Fault::CountedDelay(delayed) => format!(
            "is a delay loop that only counts, and is all that {}; a quicker processor cuts it short, so wait for the beam or a timer",
            match delayed {
                Delayed::Audio => "gives audio DMA time to stop or start",
                Delayed::Keyboard => "holds the answer to the keyboard",
                Delayed::Drive => "gives the disk drive time",
                Delayed::Program => "paces the program",
            }
        ),
        Fault::PolledRequest { bits, cleared_by } => format!(
            "polls {} in INTREQR while that interrupt is on, so {} often clears it first; \
             turn the interrupt off, or wait for a flag that the handler sets",
            bit_names(Reg::INTREQ, bits),
            if STAND_IN.contains(&cleared_by) {
                "the system's handler".into()
            } else {
                format!("its handler at {}", names.place(cleared_by))
            }
        ),
        Fault::ChangedCode { code } => format!(
            "changes the instruction at {}, which has just run and runs again; a processor with a cache runs the old one",
            names.place(code)
        ),
        Fault::LateSprite(sprite) => format!(
            "sets SPR{sprite}PT after the sprite has fetched its control words, which are then shown as pixels; \
             set sprite pointers at the top of the frame, before line 19"
        ),
        Fault::LooseSprite(sprite) => format!(
            "leaves sprite DMA on, but SPR{sprite}PT is not set in each frame, so that sprite shows whatever is in memory; \
             aim it at an empty sprite, or turn SPREN off"
        ),
        Fault::ListRewritten { line } => format!(
            "rewrites the Copper list that is running, ahead of the Copper and also behind it, as for line {line}, so a frame mixes \
             two pictures; build another list and swap, or write it in the vertical blank"
        ),
        _ => return None,
    })
}

fn about_system(fault: &Fault, names: &dyn Naming) -> String {
    match fault {
        Fault::BadFree { bytes, freed_by: Some(caller) } => {
            format!("frees {}, which was already freed at {}", bytes.start, names.place(*caller))
        }
        Fault::BadFree { bytes, freed_by: None } => {
            format!(
                "frees {} to {}, which was not allocated as one block; check the address and the size",
                bytes.start, bytes.end
            )
        }
        Fault::StackOverflow { bytes } => {
            format!(
                "overflows the stack of {bytes} bytes; look for a push with no pop, deep recursion or a large local"
            )
        }
        Fault::DeepStack => format!(
            "takes the stack past the {SHELL_STACK} bytes that a shell gives by default; use less, or a stack of your own"
        ),
        Fault::UnsetRegister { register, lost_in, purpose } => {
            let name = format!("{}{}", if *register < 8 { 'D' } else { 'A' }, register % 8);
            let why = lost_in.map_or("the program never gave it a value".into(), |caller| {
                format!(
                    "the call at {} has left it unset, as it may D0, D1, A0 and A1",
                    names.place(caller)
                )
            });
            format!("uses what was in {name} {}, though {why}", use_of(*purpose))
        }
        Fault::Inherited(regs) => format!(
            "relies on {}, which the program never sets; another system leaves other values",
            regs.iter().map(Reg::to_string).collect::<Vec<_>>().join(" and ")
        ),
        Fault::LaterCall { name, version } => format!(
            "calls {name}, which came with version {version}, with no look at the version; Kickstart 1.3 lacks it and crashes"
        ),
        Fault::LaterLibrary(name) => format!("opens {name}, which Kickstart 1.3 lacks"),
        Fault::TooMuchChip { bytes, free } => {
            format!(
                "brings the program to {bytes} bytes of chip RAM, but a booted Amiga of this size has about {free} free"
            )
        }
        Fault::Refused(Refusal { bytes, kind, .. }) => {
            format!("asks for {bytes} bytes of {kind}, and gets none")
        }
        Fault::Leak { bytes, blocks, is_chip } => format!(
            "allocates {bytes} bytes{}{} that are never freed, and so are lost until the next reset",
            if *is_chip { " of chip RAM" } else { "" },
            if *blocks > 1 { format!(" in {blocks} blocks") } else { String::new() },
        ),
        Fault::Left(left) => left_behind(*left),
        _ => String::new(),
    }
}

fn left_behind(left: Left) -> String {
    let (act, mend) = match left {
        Left::Loan(Loan::Blitter) => ("calls OwnBlitter".into(), "calling DisownBlitter"),
        Left::Loan(Loan::View) => {
            ("takes the display with LoadView".into(), "loading the old view again")
        }
        Left::Loan(Loan::Server(_)) => ("adds an interrupt server".into(), "removing it"),
        Left::Loan(Loan::Handler(_) | Loan::CiaFlag { .. }) => {
            ("installs an interrupt handler".into(), "removing it")
        }
        Left::Vector(vector) => (format!("changes the vector at {vector}"), "restoring it"),
        Left::Off(reg, bits) => {
            (format!("turns off {} in {reg}", bit_names(reg, bits)), "turning that on again")
        }
        Left::On(reg, bits) => {
            (format!("turns on {} in {reg}", bit_names(reg, bits)), "turning that off again")
        }
        Left::CiaMask(cia, bits) => (
            format!(
                "masks the interrupts ${bits:02X} in CIA-{}'s ICR{}",
                ["A", "B"][cia],
                if cia == 0 { ", the keyboard's among them" } else { "" }
            ),
            "enabling them again",
        ),
        Left::CopperList => ("sets COP1LC".into(), "restoring the system's list from GfxBase"),
        Left::Trampled(address) => {
            (format!("writes {address}, which the program does not own"), "having allocated it")
        }
    };
    format!("{act}, and the program exits without {mend}")
}
