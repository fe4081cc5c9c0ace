//! The sprite handler as 68000 code, on the machine's own processor.

use blitbob_blitter::{ChipAddr, Slots};
use blitbob_helios::m68k::{Code, Label};
use blitbob_system::{Address, Context, CpuError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::blanks::{self, LEVEL_3_VECTOR, Side};
use super::{Machine, program};
use crate::limits::{MAX_BLIT_TIME, MAX_HOOK_TIME};
use crate::{Error, Result};

/// A hook's 4 KiB, and room for the handler's own calls.
const STACK_BYTES: u32 = 4096 + 1024;

/// What runs the sprite handler's pass. Both give the same pictures and fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum HandlerKind {
    /// Rust, which is quicker to emulate. Its CPU time is worked out from the costs.
    #[default]
    #[serde(rename = "native")]
    Native,
    /// 68000 code in chip RAM, so that every slot of a frame is emulated.
    #[serde(rename = "68000")]
    M68000,
}

/// A hook in 68000 code that has been called.
#[derive(Clone, Copy)]
struct RunningHook {
    owner: ChipAddr,
    field: &'static str,
    entry: ChipAddr,
    /// A7 before the call.
    stack: u32,
}

#[derive(Clone)]
pub(super) struct Emulated {
    pub code: Code,
    stops: [Address; Label::STOPS.len()],
    /// How many of its interrupts the 68000 is in.
    depth: u8,
    /// The video frame in which the latest pass began.
    began: u64,
    /// When the pass last came to a stop.
    stopped: Slots,
    hook: Option<RunningHook>,
}

impl Emulated {
    pub fn at(machine: &Machine, code: Code) -> Self {
        let stops = Label::STOPS.map(|stop| code.label(machine, stop).into());
        Self { code, stops, depth: 0, began: 0, stopped: Slots(0), hook: None }
    }

    pub fn stops(&self) -> &[Address] {
        &self.stops
    }

    fn is_in_handler(&self) -> bool {
        self.depth > 0
    }
}

pub(super) fn choose(machine: &mut Machine, kind: HandlerKind) -> Result {
    let helios = machine.helios()?;
    let vector = match (kind, machine.handler.emulated.is_some()) {
        (HandlerKind::M68000, false) => {
            let code = helios.load_code(machine)?;
            if machine.cpu().is_none() {
                let stack = helios.allocate(machine, STACK_BYTES)? + STACK_BYTES;
                program::start_cpu(
                    machine,
                    &Context::at(code.label(machine, Label::Idle).into(), stack.into()),
                );
                machine.handler.idles = true;
            }
            machine.handler.emulated = Some(Emulated::at(machine, code));
            code.label(machine, Label::Interrupt).0
        }
        (HandlerKind::Native, true) => {
            machine.handler.emulated = None;
            0
        }
        _ => return Ok(()),
    };
    machine.chips_mut().ram_mut().set_long(LEVEL_3_VECTOR, vector);
    blanks::connect(machine);
    Ok(())
}

/// Runs the 68000 through the interrupt that is waiting, with all that come during its pass. Says
/// whether it was taken.
pub(super) fn serve(machine: &mut Machine) -> Result<bool> {
    let (blank, frame) = (machine.handler.next_blank, machine.chips().position().frame);
    let stack = machine.amiga.cpu().map_or(0, |cpu| cpu.registers()[15]);
    let is_inside =
        |machine: &Machine| machine.handler.emulated.as_ref().is_some_and(Emulated::is_in_handler);
    // A program may have masked it or taken the vector, and then the interrupt never comes here.
    while is_inside(machine)
        || machine.handler.next_blank == blank && machine.chips().position().frame == frame
    {
        if let Err(error) =
            program::run_towards_blank(machine).and_then(|()| check_progress(machine))
        {
            return Err(abandon(machine, stack, error));
        }
    }
    let is_taken = machine.handler.next_blank > blank;
    machine.handler.next_blank = machine.handler.next_blank.max(blank + 1);
    Ok(is_taken)
}

fn running_hook(machine: &Machine) -> Option<RunningHook> {
    let stack = machine.amiga.cpu()?.registers()[15];
    machine.handler.emulated.as_ref()?.hook.filter(|hook| stack < hook.stack)
}

fn check_progress(machine: &Machine) -> Result {
    let (Some(emulated), Some(cpu)) = (&machine.handler.emulated, machine.amiga.cpu()) else {
        return Ok(());
    };
    let time = machine.chips().now() - emulated.stopped;
    match running_hook(machine) {
        _ if !emulated.is_in_handler() => Ok(()),
        Some(hook) if time > MAX_HOOK_TIME => Err(CpuError::NoReturn {
            pc: cpu.pc(),
            entry: hook.entry.into(),
            budget: MAX_HOOK_TIME,
        }
        .into()),
        _ if time > MAX_BLIT_TIME => Err(Error::BlitterStuck),
        _ => Ok(()),
    }
}

/// Gives the pass up, so that the next draws the same buffer afresh, and names the hook at fault.
fn abandon(machine: &mut Machine, stack: u32, error: Error) -> Error {
    let hook = running_hook(machine).filter(|_| matches!(error.root(), Error::Cpu(_)));
    if let Some((code, helios)) =
        machine.handler.emulated.as_ref().map(|it| it.code).zip(machine.handler.helios)
    {
        helios.abandon_pass(machine);
        machine.handler.emulated = Some(Emulated::at(machine, code));
        if machine.handler.idles {
            let idle = Context::at(code.label(machine, Label::Idle).into(), Address(stack));
            machine.amiga.start_cpu(&idle);
        }
    }
    match hook {
        Some(hook) => machine.handler.in_hook(hook.owner, hook.field, error),
        None => error,
    }
}

/// Follows a breakpoint, if it is one of the code's stops.
pub(super) fn stop_at(machine: &mut Machine, address: Address) -> Result {
    let Machine { amiga, handler, .. } = machine;
    let (Some(emulated), Some(helios), Some(cpu)) =
        (&mut handler.emulated, handler.helios, amiga.cpu())
    else {
        return Ok(());
    };
    let Some(stop) = emulated.stops.iter().position(|&it| it == address).map(|n| Label::STOPS[n])
    else {
        return Ok(());
    };
    let (registers, frame) = (cpu.registers(), amiga.chips().position().frame);
    if !matches!(stop, Label::Blank | Label::Leave) || emulated.depth == 0 {
        emulated.stopped = amiga.chips().now();
        emulated.hook = (stop == Label::Code).then(|| {
            let (owner, field, entry) = Code::hook(&registers);
            RunningHook { owner, field, entry, stack: registers[15] }
        });
        machine.probes.label_next_blit(None);
    }
    match stop {
        Label::Blank => {
            emulated.depth = emulated.depth.saturating_add(1);
            handler.next_blank = frame + 1;
            blanks::run_servers(machine, Side::Before);
        }
        Label::Leave => {
            emulated.depth = emulated.depth.saturating_sub(1);
            blanks::run_servers(machine, Side::After);
        }
        Label::Start => emulated.began = frame,
        Label::Finish => {
            let began = emulated.began;
            blanks::end_pass(machine, helios, began);
        }
        _ => {}
    }
    Ok(Code::serve(machine, helios, stop, &registers)?)
}
