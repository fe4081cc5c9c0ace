//! What GDB can do with a session.

use std::convert::Infallible;

use blitbob_harness::{Address, Breaks, Halt, Session};
use blitbob_system::{Context, CpuError};
use gdbstub::common::Signal;
use gdbstub::stub::SingleThreadStopReason as Reason;
use gdbstub::target::ext::base::BaseOps;
use gdbstub::target::ext::base::reverse_exec::{
    ReplayLogPosition, ReverseCont, ReverseContOps, ReverseStep, ReverseStepOps,
};
use gdbstub::target::ext::base::singlethread::{
    SingleThreadBase, SingleThreadResume, SingleThreadResumeOps, SingleThreadSingleStep,
    SingleThreadSingleStepOps,
};
use gdbstub::target::ext::breakpoints::{
    Breakpoints, BreakpointsOps, HwBreakpoint, HwBreakpointOps, HwWatchpoint, HwWatchpointOps,
    SwBreakpoint, SwBreakpointOps, WatchKind,
};
use gdbstub::target::ext::exec_file::ExecFileOps;
use gdbstub::target::ext::host_io::HostIoOps;
use gdbstub::target::ext::monitor_cmd::{ConsoleOutput, MonitorCmd, MonitorCmdOps, output};
use gdbstub::target::{Target, TargetError, TargetResult};

use super::processor::{AllRegisters, M68000};
use crate::views;

const MOST_BREAKS: usize = 1024;
const LONGEST_WATCH: u32 = 1 << 16;
const SUPERVISOR: u16 = 1 << 13;

#[derive(Clone, Copy)]
enum Motion {
    Continue,
    Step,
    StepBack,
    ContinueBack,
}

pub struct Debuggee<'a> {
    pub(super) session: Session<'a>,
    /// The file of symbols, once GDB has opened it.
    pub(super) elf: Vec<u8>,
    breaks: Breaks,
    motion: Motion,
    last_frame: u64,
    print: &'a mut dyn FnMut(&str),
}

impl<'a> Debuggee<'a> {
    pub(super) fn new(
        session: Session<'a>,
        last_frame: u64,
        print: &'a mut dyn FnMut(&str),
    ) -> Self {
        Self {
            session,
            elf: Vec::new(),
            breaks: Breaks::default(),
            motion: Motion::Step,
            last_frame,
            print,
        }
    }

    /// Goes on for a while. Gives nothing if it has more to do.
    pub(super) fn go_on(&mut self) -> Option<Reason<u32>> {
        let halt = match self.motion {
            Motion::Continue => self.session.run(&self.breaks),
            Motion::Step => self.session.step(&self.breaks),
            Motion::StepBack => self.session.step_back(&self.breaks),
            Motion::ContinueBack => self.session.run_back_to_change(&self.breaks),
        };
        (self.print)(&self.session.take_output());
        Some(match halt {
            Halt::Paused if self.session.frame() > self.last_frame => Reason::Exited(0),
            Halt::Paused => return None,
            Halt::Breakpoint if matches!(self.motion, Motion::Continue | Motion::ContinueBack) => {
                Reason::SwBreak(())
            }
            Halt::Done | Halt::Breakpoint => Reason::DoneStep,
            Halt::Write(byte, _) => Reason::Watch { tid: (), kind: WatchKind::Write, addr: byte.0 },
            Halt::Exited(result) => Reason::Exited(result as u8),
            Halt::Beginning => Reason::ReplayLog { tid: None, pos: ReplayLogPosition::Begin },
            Halt::Crashed(error) => {
                (self.print)(&format!(
                    "{error}\n{}\n",
                    self.session.how_it_came_here().unwrap_or_default()
                ));
                Reason::Signal(match error.root() {
                    blitbob_harness::Error::Cpu(CpuError::NoHandler { vector: 3, .. }) => {
                        Signal::SIGBUS
                    }
                    blitbob_harness::Error::Cpu(CpuError::NoHandler { vector: 5, .. }) => {
                        Signal::SIGFPE
                    }
                    blitbob_harness::Error::Cpu(CpuError::NoHandler { .. }) => Signal::SIGILL,
                    _ => Signal::SIGSEGV,
                })
            }
        })
    }

    fn context(&self) -> Context {
        self.session.machine().cpu().map(blitbob_system::Cpu::context).unwrap_or_default()
    }

    #[expect(clippy::unnecessary_wraps, reason = "it ends functions that must give a result")]
    fn prepare(&mut self, motion: Motion) -> Result<(), Infallible> {
        self.motion = motion;
        Ok(())
    }
}

fn add<T>(list: &mut Vec<T>, item: T) -> bool {
    let has_room = list.len() < MOST_BREAKS;
    list.extend(has_room.then_some(item));
    has_room
}

fn remove<T: PartialEq>(list: &mut Vec<T>, item: &T) -> bool {
    list.iter().position(|it| it == item).map(|place| list.remove(place)).is_some()
}

impl Target for Debuggee<'_> {
    type Arch = M68000;
    type Error = Infallible;

    fn base_ops(&mut self) -> BaseOps<'_, M68000, Infallible> {
        BaseOps::SingleThread(self)
    }

    fn support_breakpoints(&mut self) -> Option<BreakpointsOps<'_, Self>> {
        Some(self)
    }

    fn support_monitor_cmd(&mut self) -> Option<MonitorCmdOps<'_, Self>> {
        Some(self)
    }

    fn support_exec_file(&mut self) -> Option<ExecFileOps<'_, Self>> {
        Some(self)
    }

    fn support_host_io(&mut self) -> Option<HostIoOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadBase for Debuggee<'_> {
    fn read_registers(&mut self, AllRegisters(all): &mut AllRegisters) -> TargetResult<(), Self> {
        let Context { registers, sr, pc, .. } = self.context();
        all[..16].copy_from_slice(&registers);
        all[16..].copy_from_slice(&[sr.into(), pc]);
        Ok(())
    }

    fn write_registers(
        &mut self,
        &AllRegisters([registers @ .., sr, pc]): &AllRegisters,
    ) -> TargetResult<(), Self> {
        let old = self.context();
        let mut new = Context { registers, sr: sr as u16, pc, ..old.clone() };
        if pc != old.pc {
            (new.prefetched, new.stopped) = (0, false);
        }
        if (new.sr ^ old.sr) & SUPERVISOR != 0 {
            std::mem::swap(&mut new.registers[15], &mut new.other_stack);
        }
        if new != old {
            self.session.set_registers(&new);
        }
        Ok(())
    }

    fn read_addrs(&mut self, address: u32, buffer: &mut [u8]) -> TargetResult<usize, Self> {
        let bytes = self.session.machine().amiga().peek().bytes_from(Address(address));
        let len = Some(bytes.len().min(buffer.len()))
            .filter(|&len| len > 0)
            .ok_or(TargetError::NonFatal)?;
        buffer[..len].copy_from_slice(&bytes[..len]);
        Ok(len)
    }

    fn write_addrs(&mut self, address: u32, bytes: &[u8]) -> TargetResult<(), Self> {
        if bytes.is_empty() {
            return Ok(());
        }
        self.session.store(Address(address).on_bus(), bytes).map_err(|_| TargetError::NonFatal)
    }

    fn support_resume(&mut self) -> Option<SingleThreadResumeOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadResume for Debuggee<'_> {
    fn resume(&mut self, _: Option<Signal>) -> Result<(), Infallible> {
        self.prepare(Motion::Continue)
    }

    fn support_single_step(&mut self) -> Option<SingleThreadSingleStepOps<'_, Self>> {
        Some(self)
    }

    fn support_reverse_step(&mut self) -> Option<ReverseStepOps<'_, (), Self>> {
        Some(self)
    }

    fn support_reverse_cont(&mut self) -> Option<ReverseContOps<'_, (), Self>> {
        Some(self)
    }
}

impl SingleThreadSingleStep for Debuggee<'_> {
    fn step(&mut self, _: Option<Signal>) -> Result<(), Infallible> {
        self.prepare(Motion::Step)
    }
}

impl ReverseStep<()> for Debuggee<'_> {
    fn reverse_step(&mut self, (): ()) -> Result<(), Infallible> {
        self.prepare(Motion::StepBack)
    }
}

impl ReverseCont<()> for Debuggee<'_> {
    fn reverse_cont(&mut self) -> Result<(), Infallible> {
        self.prepare(Motion::ContinueBack)
    }
}

impl Breakpoints for Debuggee<'_> {
    fn support_sw_breakpoint(&mut self) -> Option<SwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_breakpoint(&mut self) -> Option<HwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_watchpoint(&mut self) -> Option<HwWatchpointOps<'_, Self>> {
        Some(self)
    }
}

impl SwBreakpoint for Debuggee<'_> {
    fn add_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        Ok(add(&mut self.breaks.breakpoints, Address(address)))
    }

    fn remove_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        Ok(remove(&mut self.breaks.breakpoints, &Address(address)))
    }
}

/// No breakpoint changes memory, so both kinds are the same.
impl HwBreakpoint for Debuggee<'_> {
    fn add_hw_breakpoint(&mut self, address: u32, kind: usize) -> TargetResult<bool, Self> {
        self.add_sw_breakpoint(address, kind)
    }

    fn remove_hw_breakpoint(&mut self, address: u32, kind: usize) -> TargetResult<bool, Self> {
        self.remove_sw_breakpoint(address, kind)
    }
}

impl HwWatchpoint for Debuggee<'_> {
    fn add_hw_watchpoint(
        &mut self,
        address: u32,
        len: u32,
        kind: WatchKind,
    ) -> TargetResult<bool, Self> {
        let start = Address(address).on_bus();
        Ok(kind == WatchKind::Write
            && len <= LONGEST_WATCH
            && add(&mut self.breaks.watches, start..start + len))
    }

    fn remove_hw_watchpoint(
        &mut self,
        address: u32,
        len: u32,
        _: WatchKind,
    ) -> TargetResult<bool, Self> {
        let start = Address(address).on_bus();
        Ok(remove(&mut self.breaks.watches, &(start..start + len)))
    }
}

impl MonitorCmd for Debuggee<'_> {
    fn handle_monitor_cmd(
        &mut self,
        command: &[u8],
        mut out: ConsoleOutput<'_>,
    ) -> Result<(), Infallible> {
        match String::from_utf8_lossy(command).trim() {
            "" | "help" => output!(out, "{}", views::HELP),
            command => output!(
                out,
                "{}",
                views::show(&self.session, command).unwrap_or_else(|error| format!("{error}\n"))
            ),
        }
        Ok(())
    }
}
