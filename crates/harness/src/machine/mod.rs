//! The whole machine, as its user meets it. Each of its longer jobs has a file here.

pub(crate) mod addresses;
mod ahead;
pub(crate) mod art;
mod blanks;
pub(crate) mod capture;
mod crash;
pub(crate) mod culprit;
pub(crate) mod diagnose;
mod emulated;
pub(crate) mod forth;
mod frames;
mod goals;
mod handler;
mod host;
pub(crate) mod program;
pub(crate) mod running;
mod snapshot;
mod waiting;

use crate::Invalid;
use blitbob_analysis::Ran;
use blitbob_blitter::Slots;
use blitbob_chipset::NEVER;
use blitbob_chipset::ServerId;
use blitbob_helios::Rows;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use blitbob_analysis::{OwnFrames, Peaks, Probes, Profiler};
use blitbob_art::{Animation, Picture};
use blitbob_blitter::{Agnus, ChipAddr};
use blitbob_chipset::{Chipset, Config, Lacking, Watched};
use blitbob_files::{Folder, Inputs};
use blitbob_forth::Forth;
use blitbob_helios::{Helios, HookCall, Rect, Slice, SliceSpec, Sprite, SpriteAnim, SpriteSet};
use blitbob_os::Os;
use blitbob_report::Names;
use blitbob_system::{Amiga, Context, Cpu, Input, Memory, Model};

pub use self::capture::Source;
pub use self::emulated::HandlerKind;
use self::frames::Frames;
pub(crate) use self::goals::{Goals, Start};
pub use self::handler::Costs;
use self::handler::Handler;
pub(crate) use self::running::Pause;
pub use self::waiting::Waiting;
use crate::{Address, Buffer, Check, Detail, Error, Failure, Frame, Profile, Report, Result, Shot};

/// Where HeliOS's heap begins unless told otherwise, clear of the 68000's vectors.
const HEAP_START: ChipAddr = ChipAddr(0x1000);

/// The chips of a [`Machine`], to write their registers or their RAM.
pub type Chips<'a> = Watched<'a, Probes>;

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
    amiga: Amiga,
    probes: Probes,
    os: Option<Os>,
    goals: Goals,
    handler: Handler,
    declared: Vec<Buffer>,
    /// What each buffer holds with no BOBs in it, by its first plane.
    backgrounds: BTreeMap<ChipAddr, Arc<[u8]>>,
    frames: Frames,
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
            .field("config", &self.chips().config())
            .field("frame", &self.frame().number)
            .finish_non_exhaustive()
    }
}

/// Making and saving one.
impl Machine {
    /// A machine with nothing running, recording at [`Detail::Blits`].
    pub fn new(config: Config) -> Self {
        Self::of_model(Model { chips: config, ..Model::default() })
    }

    pub(crate) fn of_model(model: Model) -> Self {
        let amiga = Amiga::new(model);
        let probes = Probes::new(amiga.chips());
        let mut machine = Self::around(amiga, probes);
        if model.chips.agnus == Agnus::Aga {
            machine.chips_mut().lack(Lacking::Aga);
        }
        machine
    }

    fn around(amiga: Amiga, mut probes: Probes) -> Self {
        probes.set_detail(Detail::Blits);
        Self {
            amiga,
            probes,
            os: None,
            goals: Goals::default(),
            handler: Handler::default(),
            declared: Vec::new(),
            backgrounds: BTreeMap::new(),
            frames: Frames::default(),
        }
    }

    /// Everything but closures, servers and what is being recorded, in a form that every later
    /// release reads. Take it between frames, not in a hook.
    pub fn snapshot(&self) -> Result<Vec<u8>> {
        Ok(snapshot::store(self).to_bytes()?)
    }

    /// The machine that [`snapshot`](Self::snapshot) saved. Give its closures back with
    /// [`bind_hook`](Self::bind_hook).
    pub fn from_snapshot(bytes: &[u8]) -> Result<Self> {
        let restored = snapshot::restore(blitbob_snapshot::Machine::from_bytes(bytes)?);
        Ok(restored.ok_or(blitbob_snapshot::Error::Impossible)?)
    }
}

/// The hardware.
impl Machine {
    /// The chips and their RAM.
    #[inline]
    pub fn chips(&self) -> &Chipset {
        self.amiga.chips()
    }

    /// The chips, to write their registers or their RAM.
    #[inline]
    pub fn chips_mut(&mut self) -> Chips<'_> {
        self.amiga.chips_mut(&mut self.probes)
    }

    /// The 68000, if a program was started.
    pub fn cpu(&self) -> Option<&Cpu> {
        self.amiga.cpu().filter(|_| !self.handler.idles)
    }

    /// Copies bytes into chip RAM.
    pub fn load(&mut self, address: ChipAddr, bytes: &[u8]) -> Result {
        let ram = self.chips_mut().into_ram();
        let (len, top) = (bytes.len(), ChipAddr(ram.len() as u32));
        let target = ram.get_mut(address.0 as usize..).and_then(|rest| rest.get_mut(..len));
        let complaint = || Error::from(Invalid::PastChipRam { len, address, top });
        target.ok_or_else(complaint)?.copy_from_slice(bytes);
        self.probes.given(&(address.into()..Address::from(address) + len as u32));
        Ok(())
    }

    /// All the hardware, which can be cloned and run on its own.
    pub fn amiga(&self) -> &Amiga {
        &self.amiga
    }

    pub(crate) fn memory(&mut self) -> Memory<'_> {
        self.amiga.memory(&mut self.probes)
    }

    pub(crate) fn input(&mut self) -> Input<'_> {
        self.amiga.input()
    }

    pub(crate) fn hold_priority(&mut self, priority: bool) {
        self.amiga.hold_priority(priority);
    }
}

/// Running it, and what is recorded.
impl Machine {
    /// Runs one frame: a pass of the handler while HeliOS is on, and otherwise a video frame.
    /// Then Forth has its turn, and time runs on to the next vertical blank.
    pub fn run_frame(&mut self) -> Result<&Frame> {
        while running::run_part(self, NEVER)? != Pause::FrameOver {}
        Ok(self.frame())
    }

    /// The record of the latest frame.
    pub fn frame(&self) -> &Frame {
        &self.frames.finished
    }

    /// The game's pass that was running at a time, if frames are passes and it is a recent one.
    pub(crate) fn pass_at(&self, time: Slots) -> Option<u64> {
        self.frames.passes.pass_at(time)
    }

    /// How many video frames have ended in the game's present pass.
    pub(crate) fn video_frames_in_pass(&self) -> u64 {
        let is_in_pass = self.frames.is_running && self.goals.step.is_some();
        if is_in_pass {
            self.chips().position().frame - self.frames.passes.first_video_frame
        } else {
            0
        }
    }

    /// Whether a frame has begun and not ended.
    pub(crate) fn is_in_frame(&self) -> bool {
        self.frames.is_running
    }

    /// Whether the program has come to its step.
    pub(crate) fn has_stepped(&self) -> bool {
        self.frames.passes.has_stepped
    }

    /// The instructions since the last call. The first call starts the listing of them.
    pub(crate) fn take_instructions(&mut self) -> Vec<Ran> {
        self.probes.take_instructions()
    }

    /// Keeps what tells which pass a picture is of.
    pub(crate) fn stamp_passes(&mut self) {
        self.probes.stamp_passes(self.amiga.chips());
    }

    /// Makes the next frame frame 1.
    pub(crate) fn restart_count(&mut self) {
        self.frames.finished.number = 0;
    }

    /// Chooses how much each [`Frame`] records. Diagnostics, budgets in slots and the naming of
    /// blits need `Blits`; reports and traces need `Slots`; `Off` is the fastest.
    pub fn set_detail(&mut self, detail: Detail) {
        self.probes.set_detail(detail);
    }

    /// How much is being recorded.
    pub fn detail(&self) -> Detail {
        self.probes.asked_detail()
    }

    /// Turns on or off the record by which a wrong pixel of the screen is traced to its cause.
    pub fn set_provenance(&mut self, on: bool) {
        self.probes.set_provenance(on);
    }

    /// Keeps a [`profile`](Self::profile) from now on, which makes frames several times slower.
    pub fn start_profile(&mut self) {
        self.probes.start_profile(self.amiga.chips(), self.frames.next_number());
    }

    /// Keeps only the 68000's time and the frames' loads, which is quicker than a profile.
    pub(crate) fn start_loads(&mut self) {
        self.probes.start_loads(self.amiga.chips(), self.frames.next_number());
    }

    pub(crate) fn swap_profiler(
        &mut self,
        other: Option<Box<blitbob_analysis::Profiler>>,
    ) -> Option<Box<blitbob_analysis::Profiler>> {
        self.probes.swap_profiler(other)
    }

    /// Where the time has gone, if a profile was [started](Self::start_profile).
    pub fn profile(&self) -> Option<Profile> {
        Some(Profile::new(self.probes.profiler()?, self.names()))
    }

    /// The program's own frames so far, if loads are being kept.
    pub(crate) fn own_frames(&self) -> Option<OwnFrames> {
        self.probes.profiler().map(Profiler::own_frames)
    }

    pub(crate) fn probes(&self) -> &Probes {
        &self.probes
    }
}

/// Looking at the latest frame.
impl Machine {
    /// A picture of the latest frame.
    pub fn picture(&self, source: &Source) -> Result<Picture> {
        capture::picture(self, source)
    }

    /// The bitmaps that the display has shown and that were not declared, in the order in which it
    /// first did. They can be checked and pictured by their names.
    pub fn found_bitmaps(&self) -> Vec<Buffer> {
        capture::found_bitmaps(self)
    }

    /// A plane of a slice's finished buffer or of a bitmap, as rows of bits. With no name it is that
    /// which checks look at.
    pub fn plane(&self, name: Option<&str>, plane: u8) -> Result<Rows<'_>> {
        capture::plane(self, name, plane)
    }

    /// Judges the latest frame. An error means that the check itself makes no sense.
    pub fn check(&self, check: &Check) -> Result<Option<Failure>> {
        check.judge(self)
    }

    /// [`check`](Self::check), for `#[test]` functions.
    ///
    /// # Panics
    /// Unless the check holds.
    #[track_caller]
    pub fn assert(&self, check: &Check) {
        match self.check(check) {
            Ok(None) => {}
            Ok(Some(failure)) => panic!("{failure}"),
            Err(error) => panic!("{error}"),
        }
    }

    /// The latest frame, for a [`Trace`](crate::Trace) or a [`Timeline`](crate::Timeline).
    pub fn shot(&self) -> Shot<'_> {
        let frame = self.frame();
        Shot {
            number: frame.number,
            record: frame,
            modelled: frame.modelled,
            overran: frame.overran,
            warnings: &frame.diagnostics,
            hints: &frame.hints,
            chips: self.chips(),
            probes: &self.probes,
            names: self.names(),
        }
    }

    /// Adds the latest frame to a report. It should have been recorded at [`Detail::Slots`].
    ///
    /// ```
    /// use blitbob_harness::{Detail, Machine, Report};
    ///
    /// let (mut machine, mut report) = (Machine::default(), Report::new("An idle frame"));
    /// machine.set_detail(Detail::Slots);
    /// machine.run_frame()?;
    /// machine.add_to(&mut report)?;
    /// assert!(report.to_html().starts_with("<!doctype html>"));
    /// # Ok::<(), blitbob_harness::Error>(())
    /// ```
    pub fn add_to(&self, report: &mut Report) -> Result {
        capture::for_report(self)
            .map(|buffers| report.add_frame(&self.shot(), &buffers, &ahead::rest_of_blit(self)))
    }

    /// Says where some bitplanes are, and loads `contents` into them if it is given.
    pub fn declare(&mut self, buffer: Buffer, contents: Option<&Picture>) -> Result {
        art::declare(self, buffer, contents)
    }

    pub(crate) fn declared(&self) -> &[Buffer] {
        &self.declared
    }
}

/// The sprite handler and Forth.
impl Machine {
    /// The sprite handler. The first call starts it, with nearly all chip RAM for its heap.
    pub fn helios(&mut self) -> Result<Helios> {
        let top = ChipAddr(self.chips().ram().len() as u32);
        self.handler.helios.map_or_else(|| self.start_helios(HEAP_START..top), Ok)
    }

    /// Starts the sprite handler with a heap of this extent, leaving the rest to 68000 code.
    pub fn start_helios(&mut self, heap: Range<ChipAddr>) -> Result<Helios> {
        if self.handler.helios.is_some() {
            return Err(Invalid::StartedTwice("HeliOS").into());
        }
        let helios = Helios::new(self, heap)?;
        self.handler.helios = Some(helios);
        blanks::connect(self);
        Ok(helios)
    }

    /// Chooses what runs the handler's passes from the next frame on, and starts the handler.
    pub fn set_handler(&mut self, kind: HandlerKind) -> Result {
        emulated::choose(self, kind)
    }

    /// Makes and installs a slice that shows `background`, with its palette. `adjust` may change
    /// the view, buffering, margins and so on.
    ///
    /// The slice has planes for the whole palette if that is possible, else for the colours in use.
    pub fn add_slice(
        &mut self,
        background: &Picture,
        adjust: impl FnOnce(&mut SliceSpec),
    ) -> Result<Slice> {
        art::add_slice(self, background, None, adjust)
    }

    /// Cuts `count` sprites from a sheet, the first at `first`, and initialises them for a slice.
    ///
    /// The sheet's own transparency is the mask. Indices are kept; true colour is mapped to the
    /// slice's palette, as [`Picture::remap_bob`] does on request for any picture.
    pub fn add_set(
        &mut self,
        slice: Slice,
        sheet: &Picture,
        first: Rect,
        count: u16,
    ) -> Result<SpriteSet> {
        art::add_set(self, slice, sheet, first, count)
    }

    /// Makes a whole picture into one sprite, and installs it with its corner at `position`.
    pub fn add_sprite(
        &mut self,
        slice: Slice,
        picture: &Picture,
        position: [i16; 2],
    ) -> Result<Sprite> {
        art::add_sprite(self, slice, picture, position)
    }

    /// Renders each element of a `[SPRITE]` animation into a set, centred on one another. With
    /// `remap`, indexed bitmaps too are mapped to the slice's palette.
    pub fn add_animation_set(
        &mut self,
        slice: Slice,
        animation: &Animation,
        remap: bool,
    ) -> Result<SpriteSet> {
        art::add_animation_set(self, slice, animation, remap)
    }

    /// Makes an animation, not yet installed, that plays a set from
    /// [`add_animation_set`](Self::add_animation_set) with the file's LOOPs and sounds.
    pub fn add_animation(&mut self, set: SpriteSet, animation: &Animation) -> Result<SpriteAnim> {
        art::add_animation(self, set, animation)
    }

    /// Gives a sprite, set or slice a name, for messages, checks and Forth.
    pub fn set_name(&mut self, what: impl Into<ChipAddr>, name: &str) -> Result {
        let address = what.into();
        self.handler.label(address, name.into());
        Ok(self.handler.forth().map_or(Ok(()), |forth| forth.define(self, name, address))?)
    }

    /// The address of what has this name.
    pub fn named(&self, name: &str) -> Option<ChipAddr> {
        self.handler.named(name)
    }

    /// Changes what native work is taken to cost.
    pub fn set_costs(&mut self, costs: Costs) -> Result {
        self.handler.set_costs(costs)
    }

    /// Keeps a closure, and gives the handle to store in a `*Forth` field or a collision table.
    /// Handles are 1, 3, 5 and so on. The closure may call the handler.
    pub fn add_hook(
        &mut self,
        hook: impl Fn(&mut Self, HookCall) -> Result + Send + Sync + 'static,
    ) -> Result<u16> {
        self.handler.add_hook(Arc::new(hook))
    }

    /// Gives a handle its closure again, which a snapshot cannot hold.
    pub fn bind_hook(
        &mut self,
        handle: u16,
        hook: impl Fn(&mut Self, HookCall) -> Result + Send + Sync + 'static,
    ) -> Result {
        self.handler.bind_hook(handle, Arc::new(hook))
    }

    /// Adds a routine to the vertical-blank interrupt, and enables that. It runs before the handler
    /// if `priority` is above 0, and may change sprites and servers. If the blank comes during a
    /// native pass, it runs when the handler next waits for the blitter.
    pub fn add_server(
        &mut self,
        priority: i8,
        server: impl Fn(&mut Self) + Send + Sync + 'static,
    ) -> ServerId {
        let id = self.handler.servers.add(priority, Arc::new(server));
        blanks::enable(self);
        id
    }

    /// Takes a server out of the interrupt, and says whether it was there.
    pub fn remove_server(&mut self, server: ServerId) -> bool {
        self.handler.servers.remove(server).is_some()
    }

    /// The Forth system. The first call starts it, with seed 0.
    ///
    /// Its main program resumes after each frame, and its words serve as hooks.
    pub fn forth(&mut self) -> Result<Forth> {
        self.handler.forth().map_or_else(|| self.start_forth(0), Ok)
    }

    /// Starts Forth with a seed for `RND`. Each [name](Self::set_name) is a word in it.
    pub fn start_forth(&mut self, seed: u32) -> Result<Forth> {
        forth::start_forth(self, seed)
    }

    pub(crate) fn handler(&self) -> &Handler {
        &self.handler
    }

    pub(crate) fn handler_mut(&mut self) -> &mut Handler {
        &mut self.handler
    }
}

/// A 68000 program.
impl Machine {
    /// Starts the 68000 at `entry`, with SR = $2000 and A7 at the top of chip RAM.
    pub fn start_program(&mut self, entry: impl Into<Address>) {
        let top = Address(self.chips().ram().len() as u32);
        program::start_checks(self);
        program::start_cpu(self, &Context::at(entry.into(), top));
    }

    /// Whether a 68000 runs with no stand-in for the operating system.
    pub fn runs_raw_code(&self) -> bool {
        self.cpu().is_some() && self.os.is_none()
    }

    /// The program's result, once it has exited.
    pub fn exit(&self) -> Option<i32> {
        self.os.as_ref()?.exit
    }

    /// The most memory that an executable has had at once.
    pub fn peaks(&self) -> Option<Peaks> {
        self.probes.peaks()
    }

    /// The address of one of the program's symbols, unless several have that name.
    pub fn symbol(&self, name: &str) -> Option<Address> {
        self.names().0?.find(name).ok()?
    }

    /// Gives an executable the folder of its files, which a snapshot does not hold.
    /// [`Scene::resume`](crate::Scene::resume) does this by itself.
    pub fn mount(&mut self, folder: impl Into<PathBuf>) {
        program::mount(self, &Folder::new(Inputs::default(), folder));
    }

    /// What the program waits for, if it does nothing else.
    pub fn waiting(&self) -> Option<Waiting> {
        waiting::of(self)
    }

    /// Where the program is, if it shows no picture because it is unpacking or calculating.
    pub fn preparing(&self) -> Option<String> {
        waiting::preparing(self)
    }

    pub(crate) fn names(&self) -> Names<'_> {
        Names(self.os.as_ref().map(|os| &os.symbols))
    }

    pub(crate) fn goals(&self) -> &Goals {
        &self.goals
    }

    pub(crate) fn goals_mut(&mut self) -> &mut Goals {
        &mut self.goals
    }
}
