//! The whole machine: its parts, and one frame of it.

mod addresses;
mod art;
mod capture;
mod culprit;
mod diagnose;
mod forth;
mod hooks;
mod program;
mod record;
mod snapshot;
mod waiting;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use blitbob_art::Sound;
use blitbob_blitter::ChipAddr;
use blitbob_chipset::{Chipset, Config, Cpu, Detail, Scheduler};
use blitbob_files::Folder;
use blitbob_formats::snapshot::ForthState;
use blitbob_helios::{Helios, HookCall};
use blitbob_os::Os;
use blitbob_system::Motherboard;

pub use self::capture::Source;
pub use self::hooks::Costs;
pub(crate) use self::program::Start;
use self::record::Recorder;
pub use self::waiting::Waiting;
use crate::{Buffer, Error, Frame, Result};

/// Where HeliOS's heap begins unless told otherwise, clear of the 68000's vectors.
const HEAP_START: ChipAddr = ChipAddr(0x1000);
/// The handler's place in the chain of servers.
const HANDLER_PRIORITY: i8 = 0;
/// A pass may still start this late after its vertical blank.
const LAST_BLANK_LINE: u16 = 25;

type HookFn = dyn Fn(&mut Machine, HookCall) -> Result + Send + Sync;
type ServerFn = dyn Fn(&mut Chipset) + Send + Sync;

#[derive(Clone)]
enum Server {
    Handler,
    User(Arc<ServerFn>),
}

/// An Amiga with no ROM: the chipset, and whichever of HeliOS, Forth and a 68000 are started.
///
/// It is the [`Host`](blitbob_helios::Host) for every method of [`Helios`] and its handles.
///
/// ```
/// use blitbob_art::Picture;
/// use blitbob_harness::{Check, Machine};
///
/// let palette = vec![[0, 0, 0], [255, 255, 255]];
/// let sky = Picture::from_indices(64, 32, vec![0; 64 * 32], palette.clone())?;
/// let dot = Picture::from_indices(2, 1, vec![1, 1], palette)?;
///
/// let mut machine = Machine::default();
/// let slice = machine.add_slice(&sky, |_| {})?;
/// let sprite = machine.add_sprite(slice, &dot, [10, 5])?;
/// sprite.set_velocity(&mut machine, 2, 0);
/// machine.run_frame()?;
/// machine.assert(&Check::region(11, 5, ".11."));
/// # Ok::<(), blitbob_harness::Error>(())
/// ```
#[derive(Clone)]
pub struct Machine {
    chips: Chipset,
    cpu: Option<Cpu>,
    board: Motherboard,
    os: Option<Os>,
    /// The start that the program has yet to reach.
    pub(crate) awaited: Option<Start>,
    /// The routines that are to be noticed, and that it has yet to reach.
    pub(crate) unreached: Vec<String>,
    helios: Option<Helios>,
    forth: ForthState,
    costs: Costs,
    hook_stack: Option<ChipAddr>,
    /// The first vertical blank that has not been served.
    next_blank: u64,
    names: BTreeMap<ChipAddr, String>,
    pub(crate) declared: Vec<Buffer>,
    /// What each buffer holds with no BOBs in it, by its first plane.
    backgrounds: BTreeMap<ChipAddr, Arc<[u8]>>,
    /// The sounds of each animation, by image.
    cues: BTreeMap<ChipAddr, BTreeMap<u16, Sound>>,
    /// What every volume in Forth's paths stands for.
    pub(crate) volumes: Option<Folder>,
    closures: Vec<Option<Arc<HookFn>>>,
    servers: Scheduler<Server>,
    recorder: Recorder,
    /// Set by a wait that had to give up, which cannot fail on the spot.
    stuck: bool,
}

impl Default for Machine {
    /// PAL, ECS, 2 MiB.
    fn default() -> Self {
        Self::new(Config::default())
    }
}

impl fmt::Debug for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Machine")
            .field("config", &self.chips.config())
            .field("frame", &self.frame().number)
            .finish_non_exhaustive()
    }
}

impl Machine {
    /// A machine with nothing running, recording at [`Detail::Blits`].
    pub fn new(config: Config) -> Self {
        Self::around(Chipset::new(config))
    }

    fn around(chips: Chipset) -> Self {
        let mut servers = Scheduler::default();
        servers.add(HANDLER_PRIORITY, Server::Handler);
        let mut machine = Self {
            recorder: Recorder::new(&chips),
            chips,
            cpu: None,
            board: Motherboard::default(),
            os: None,
            awaited: None,
            unreached: Vec::new(),
            helios: None,
            forth: ForthState::default(),
            costs: Costs::default(),
            hook_stack: None,
            next_blank: 0,
            names: BTreeMap::new(),
            declared: Vec::new(),
            backgrounds: BTreeMap::new(),
            cues: BTreeMap::new(),
            volumes: None,
            closures: Vec::new(),
            servers,
            stuck: false,
        };
        machine.set_detail(Detail::Blits);
        machine
    }

    /// The chips and their RAM.
    #[inline]
    pub fn chips(&self) -> &Chipset {
        &self.chips
    }

    /// The chips, to write their registers or their RAM.
    #[inline]
    pub fn chips_mut(&mut self) -> &mut Chipset {
        &mut self.chips
    }

    /// The 68000, if a program was started.
    pub fn cpu(&self) -> Option<&Cpu> {
        self.cpu.as_ref()
    }

    /// The record of the latest frame.
    #[expect(clippy::misnamed_getters, reason = "the other record is not finished")]
    pub fn frame(&self) -> &Frame {
        &self.recorder.finished
    }

    /// The sprite handler. The first call starts it, with nearly all chip RAM for its heap.
    pub fn helios(&mut self) -> Result<Helios> {
        let top = ChipAddr(self.chips.ram().len() as u32);
        self.helios.map_or_else(|| self.start_helios(HEAP_START..top), Ok)
    }

    /// Starts the sprite handler with a heap of this extent, leaving the rest to 68000 code.
    pub fn start_helios(&mut self, heap: Range<ChipAddr>) -> Result<Helios> {
        if self.helios.is_some() {
            return Err(Error::Argument("HeliOS has already been started".into()));
        }
        let helios = Helios::new(self, heap)?;
        Ok(*self.helios.insert(helios))
    }

    /// Copies bytes into chip RAM.
    pub fn load(&mut self, address: ChipAddr, bytes: &[u8]) -> Result {
        let (ram, len) = (self.chips.ram_mut(), bytes.len());
        let top = ChipAddr(ram.len() as u32);
        let target = ram.get_mut(address.0 as usize..).and_then(|rest| rest.get_mut(..len));
        let complaint = || {
            Error::Argument(format!(
                "{len} bytes at {address} do not fit in chip RAM, which ends at {top}"
            ))
        };
        target.ok_or_else(complaint)?.copy_from_slice(bytes);
        Ok(())
    }

    /// Gives a sprite, set or slice a name, for messages, checks and Forth.
    pub fn set_name(&mut self, what: impl Into<ChipAddr>, name: &str) -> Result {
        let address = what.into();
        self.label(address, name.into());
        Ok(self.running_forth().map_or(Ok(()), |forth| forth.define(self, name, address))?)
    }

    /// A name for messages alone.
    pub(crate) fn label(&mut self, address: ChipAddr, name: String) {
        self.names.insert(address, name);
    }

    /// The address of what has this name.
    pub fn named(&self, name: &str) -> Option<ChipAddr> {
        self.names.iter().find(|(_, known)| *known == name).map(|(&address, _)| address)
    }

    pub(crate) fn name_of(&self, address: ChipAddr) -> String {
        self.names.get(&address).cloned().unwrap_or_else(|| address.to_string())
    }

    /// Adds a routine that runs at each vertical blank, before the handler if `priority` is above
    /// 0. If the blank comes during a pass, it runs when the handler next waits for the blitter.
    pub fn add_server(
        &mut self,
        priority: i8,
        server: impl Fn(&mut Chipset) + Send + Sync + 'static,
    ) {
        self.servers.add(priority, Server::User(Arc::new(server)));
    }

    /// Runs one frame: a pass of the handler while HeliOS is on, and otherwise a video frame.
    /// Then Forth has its turn, and time runs on to the next vertical blank.
    pub fn run_frame(&mut self) -> Result<&Frame> {
        self.begin_record();
        let played = self.play_frame().map_err(|error| self.with_name(error));
        // What led up to an error is worth having.
        self.end_record();
        if played.is_ok() {
            self.look_for_hang_on_unrun_blit();
        }
        played.map(|()| self.frame())
    }

    fn play_frame(&mut self) -> Result {
        if self.is_helios_on() {
            let position = self.chips.position();
            self.serve_missed_blanks(position.frame + u64::from(position.line > LAST_BLANK_LINE));
        }
        loop {
            self.run_to_next_blank()?;
            self.mark_frame_start();
            let mut pass = None;
            self.serve_blank(|machine, helios| pass = Some(machine.pass(helios)));
            if pass.transpose()?.is_some() || !self.is_helios_on() {
                break;
            }
        }
        self.resume_forth()?;
        if self.is_helios_on() {
            self.serve_missed_blanks(self.chips.position().frame + 1);
        }
        self.run_to_next_blank()?;
        if std::mem::take(&mut self.stuck) { Err(Error::BlitterStuck) } else { Ok(()) }
    }

    fn is_helios_on(&self) -> bool {
        self.helios.is_some_and(|helios| helios.is_on(self))
    }

    fn run_to_next_blank(&mut self) -> Result {
        while self.chips.position().frame < self.next_blank {
            self.run_video_frame()?;
        }
        Ok(())
    }

    /// Runs the chain of servers. `handler` is called at the handler's place if a pass is due.
    fn serve_blank(&mut self, mut handler: impl FnMut(&mut Self, Helios)) {
        self.next_blank += 1;
        for place in 0.. {
            match (self.servers.get(place).cloned(), self.helios) {
                (None, _) => break,
                (Some(Server::User(server)), _) => server(&mut self.chips),
                (Some(Server::Handler), Some(helios)) if helios.vertical_blank(self) => {
                    handler(self, helios);
                }
                (Some(Server::Handler), _) => {}
            }
        }
    }

    /// Serves the blanks before `end`, for which it is too late to start a pass.
    #[inline]
    fn serve_missed_blanks(&mut self, end: u64) {
        while self.next_blank < end {
            self.serve_blank(|_, _| {});
        }
    }

    fn pass(&mut self, helios: Helios) -> Result {
        let first = self.chips.position().frame;
        helios.pass(self)?;
        self.chips.run_until(self.chips.cpu_ready());
        let allowed = u64::from(helios.get(self, Helios::FRAMERATE).max(1));
        self.mark_pass_end(self.chips.position().frame - first + 1, allowed);
        Ok(())
    }

    /// Adds the name of the sprite that an error of the handler is about.
    pub(crate) fn with_name(&self, error: Error) -> Error {
        match error {
            Error::Handler { name: None, error } => {
                let name = error.address().and_then(|address| self.names.get(&address)).cloned();
                Error::Handler { name, error }
            }
            other => other,
        }
    }
}
