//! The public face: making a system, and running programs, snippets and hooks on it.

use blitbob_blitter::ChipAddr;
use blitbob_helios::{Helios, Hook, HookCall, Host};

use crate::dictionary::{FIRST_HEADER, RAW_KEY};
use crate::inner::code;
use crate::sources::Cursor;
use crate::vm::{MAGIC, SIZE, Stop, Var, Vm};
use crate::{Error, Fault, Sources, words};

/// What Forth needs of a machine beyond what the sprite handler does.
pub trait ForthHost: Host {
    /// The texts read so far; `Sources::default()` to begin with.
    fn sources(&self) -> &Sources;

    /// The texts that have been interpreted, for adding to.
    fn sources_mut(&mut self) -> &mut Sources;

    /// Takes text that a program prints.
    fn print(&mut self, _text: &str) {}

    /// Takes a warning, such as that a word was defined again.
    fn warn(&mut self, _message: &str) {}

    /// The picture at an AmigaDOS path, if there is one.
    fn load_picture(&mut self, _path: &str) -> Option<crate::Loaded> {
        None
    }

    /// Learns of a slice that the program has made.
    fn made_slice(&mut self, _slice: blitbob_helios::Slice) {}
}

/// A sleep that only the space bar or the left mouse button ends.
pub(crate) const UNTIL_SPACE: u16 = u16::MAX;

/// The states of the main program.
const IDLE: u16 = 0;
const RUNNING: u16 = 1;
const WAITING: u16 = 2;

/// A Forth system, as its address in chip RAM.
///
/// Methods that run code return the steps that it took, not counting those of hooks that it set
/// off. A step is one word.
///
/// ```
/// use blitbob_blitter::{ChipAddr, Reg};
/// use blitbob_forth::{Forth, ForthHost, Sources};
/// use blitbob_helios::{Error, Helios, HookCall, Host, Routine};
///
/// struct Amiga { ram: Vec<u8>, forth: Option<Forth>, sources: Sources, printed: String }
///
/// impl Host for Amiga {
///     fn ram(&self) -> &[u8] { &self.ram }
///     fn ram_mut(&mut self) -> &mut [u8] { &mut self.ram }
/// #   fn write_register(&mut self, _: Reg, _: u16) {}
/// #   fn wait_blitter(&mut self) -> bool { true }
///     fn call(&mut self, call: HookCall) -> Result<(), Error> {
///         match (call.routine, self.forth) {
///             (Routine::Forth(cfa), Some(forth)) => forth.run_hook(self, cfa, call).map(drop),
///             _ => Ok(()),
///         }
///     }
/// }
///
/// impl ForthHost for Amiga {
///     fn sources(&self) -> &Sources { &self.sources }
///     fn sources_mut(&mut self) -> &mut Sources { &mut self.sources }
///     fn print(&mut self, text: &str) { self.printed += text }
/// }
///
/// let (ram, sources, printed) = (vec![0; 0x8_0000], Sources::default(), String::new());
/// let host = &mut Amiga { ram, forth: None, sources, printed };
/// let helios = Helios::new(host, ChipAddr(0x1000)..ChipAddr(0x8_0000))?;
/// let forth = Forth::new(host, helios, 1)?;
/// host.forth = Some(forth);
///
/// forth.start(host, "game.fs", ": MAIN 3 0 DO I . WAITFRAME LOOP ; MAIN")?;
/// helios.pass(host)?;
/// forth.resume(host)?;
/// assert_eq!(host.printed, "0 1 ");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Forth(ChipAddr);

impl Forth {
    /// The steps that a hook may take, with the hooks that it sets off.
    pub const HOOK_STEPS: u32 = 1_000_000;
    /// The steps that a snippet may take, or the main program between two waits.
    pub const PROGRAM_STEPS: u32 = 10_000_000;
    /// While the handler is on, a frame passes when the main program has taken so many steps.
    pub const SPIN_STEPS: u32 = 1_000_000;
    /// A frame passes too when it has read input, or a count of frames, so many times.
    pub const SPIN_POLLS: u32 = 1_000;
    /// The longest source text.
    pub const MAX_SOURCE_BYTES: usize = 4 << 20;

    /// The joystick is pushed up.
    pub const UP: u16 = 0x01;
    /// The joystick is pushed down.
    pub const DOWN: u16 = 0x02;
    /// The joystick is pushed left.
    pub const LEFT: u16 = 0x04;
    /// The joystick is pushed right.
    pub const RIGHT: u16 = 0x08;
    /// The fire button is pressed.
    pub const FIRE: u16 = 0x80;

    /// Makes a system in 101 KiB of the handler's heap. `seed` decides what `RND` gives.
    pub fn new(host: &mut dyn ForthHost, helios: Helios, seed: u32) -> Result<Self, Error> {
        let this = Self(helios.allocate(host, SIZE).map_err(Fault::from)?);
        host.ram_mut()[this.0.0 as usize..][..4].copy_from_slice(&MAGIC.to_be_bytes());
        let mut vm = Vm::open(host, this)?;
        vm.set(Var::Handler, helios.address().0);
        vm.set(Var::Random, seed);
        vm.set(Var::Here, FIRST_HEADER);
        vm.set(Var::Delimiter, b'$');
        for (code, word) in words::all() {
            let header = vm.create(word.name, code)?;
            vm.add_flags(header, word.flags);
            vm.reveal(header);
        }
        vm.set::<u32>(Var::Caps, vm.here().into());
        vm.comma(1)?;
        this.evaluate(vm.host, "ready.fs", include_str!("ready.fs"))?;
        vm.set(Var::CoreEnd, vm.here());
        vm.set(Var::Fence, vm.here());
        Ok(this)
    }

    /// The handle for an address, as after a snapshot. It is checked at each use.
    pub const fn at(address: ChipAddr) -> Self {
        Self(address)
    }

    /// Its address in chip RAM.
    pub const fn address(self) -> ChipAddr {
        self.0
    }

    pub(crate) fn check(self, host: &dyn ForthHost) -> Result<(), Fault> {
        let memory = host.ram().get(self.0.0 as usize..).and_then(|rest| rest.get(..SIZE as usize));
        if memory.is_some_and(|memory| memory.starts_with(&MAGIC.to_be_bytes())) {
            return Ok(());
        }
        Err(Fault::Unusable("there is no Forth system at this address, or it was overwritten"))
    }

    /// Defines a word that pushes a machine address. `FORGET` cannot remove it.
    pub fn define(
        self,
        host: &mut dyn ForthHost,
        name: &str,
        value: ChipAddr,
    ) -> Result<(), Error> {
        let mut vm = Vm::open(host, self)?;
        vm.token = name.into();
        vm.warn_if_known(name);
        let header = vm
            .create(name, code::DCONSTANT)
            .and_then(|header| vm.append(&value.0.to_be_bytes()).map(|()| header))
            .map_err(|fault| vm.locate(fault))?;
        vm.reveal(header);
        vm.set(Var::Fence, vm.here());
        Ok(())
    }

    /// The CFA of a word, for a *Forth field. The error for an unknown one suggests another.
    pub fn find(self, host: &mut dyn ForthHost, name: &str) -> Result<u16, Error> {
        let mut vm = Vm::open(host, self)?;
        vm.token = name.into();
        vm.find(name).map(|header| vm.cfa(header)).ok_or_else(|| vm.locate(vm.unknown()))
    }

    /// The names in the dictionary, oldest first.
    pub fn words(self, host: &mut dyn ForthHost) -> Result<Vec<String>, Error> {
        let vm = Vm::open(host, self)?;
        let mut headers: Vec<_> = vm.headers().collect();
        headers.sort_unstable();
        Ok(headers.into_iter().map(|header| vm.name_text(header)).collect())
    }

    /// Runs a text as the main program, until it ends or waits. It replaces one that is waiting.
    pub fn start(self, host: &mut dyn ForthHost, name: &str, text: &str) -> Result<u32, Error> {
        let mut vm = Vm::open_main(host, self)?;
        let cursor = vm.host.sources_mut().add(name, text)?;
        vm.begin_text(cursor);
        vm.run_main()
    }

    /// Tells the main program that a frame has ended. If its wait is over, it runs on.
    pub fn resume(self, host: &mut dyn ForthHost) -> Result<u32, Error> {
        let mut vm = Vm::open_main(host, self)?;
        let helios = vm.helios();
        let rate = if helios.is_on(vm.host) { helios.get(vm.host, Helios::FRAMERATE) } else { 1 };
        let sleep = match vm.get::<u16>(Var::Sleep) {
            UNTIL_SPACE if vm.peek::<u16>(vm.left_button()) != 0 => 0,
            UNTIL_SPACE if vm.get::<u16>(Var::Typed) != u16::from(b' ') => UNTIL_SPACE,
            UNTIL_SPACE => {
                vm.set::<u16>(Var::Typed, 0);
                0
            }
            frames => frames.saturating_sub(rate.max(1)),
        };
        vm.set(Var::Sleep, sleep);
        if sleep > 0 || vm.get::<u16>(Var::Phase) != WAITING {
            return Ok(0);
        }
        vm.load_registers();
        vm.run_main()
    }

    /// Whether the main program has more to do.
    pub fn is_waiting(self, host: &mut dyn ForthHost) -> Result<bool, Error> {
        Ok(Vm::open(host, self)?.get::<u16>(Var::Phase) == WAITING)
    }

    /// Runs a text to its end on stacks of its own, starting in decimal. It may not wait.
    pub fn evaluate(self, host: &mut dyn ForthHost, name: &str, text: &str) -> Result<u32, Error> {
        let mut vm = Vm::open(host, self)?;
        let cursor = vm.host.sources_mut().add(name, text)?;
        let modes = [Var::Base, Var::State, Var::WordIncludes].map(|it| (it, vm.get::<u16>(it)));
        vm.begin_text(cursor);
        let result = vm.nested(Self::PROGRAM_STEPS, Vm::run);
        let result = vm.finish(result);
        for (mode, value) in modes {
            vm.set(mode, value);
        }
        vm.host.sources_mut().drop_if_unused(cursor.file);
        result
    }

    /// Runs the word at `cfa` with a hook's arguments, on stacks of its own.
    ///
    /// An [`Error`] comes back inside the handler's `Error::Host`, ready for `Host::call`.
    pub fn run_hook(
        self,
        host: &mut dyn ForthHost,
        cfa: u16,
        call: HookCall,
    ) -> Result<u32, blitbob_helios::Error> {
        let mut vm = Vm::open(host, self).map_err(Error::from)?;
        let header = vm.header(cfa).ok_or(blitbob_helios::Error::Field {
            structure: "sprite or animation",
            address: call.owner,
            field: call.field,
            value: cfa.into(),
            problem: "is not the CFA of a Forth word",
        })?;
        let result = vm.nested(Self::HOOK_STEPS, |vm| {
            vm.push(call.this)?;
            if call.hook == Hook::Collision {
                vm.push((call.other, call.mask))?;
            }
            vm.execute(cfa)?;
            vm.run()?;
            match vm.data.depth {
                left @ 1.. if vm.stop.is_none() => Err(Fault::Leftovers(left)),
                _ => Ok(()),
            }
        });
        let Err(fault) = result else { return Ok(vm.steps + 1) };
        // Without a line of its own, the fault belongs to the hook as a whole.
        vm.token = vm.name_text(header);
        let mut error = vm.locate(fault);
        if error.place.is_none() {
            error.place = vm.host.sources().place_of_code(cfa);
            error.within = Some(format!("{} of {}", call.field, call.owner));
        }
        Err(error.into())
    }

    /// Holds the joystick at a combination of [`UP`](Self::UP), [`FIRE`](Self::FIRE) and the rest.
    pub fn set_joystick(self, host: &mut dyn ForthHost, switches: u16) -> Result<(), Error> {
        Vm::open(host, self)?.set(Var::Joystick, switches);
        Ok(())
    }

    /// Stores a key code in `RAWKEY`, where it stays until the next one.
    pub fn set_raw_key(self, host: &mut dyn ForthHost, code: u16) -> Result<(), Error> {
        Vm::open(host, self)?.set_cell(RAW_KEY, code);
        Ok(())
    }

    /// Holds the left mouse button, or lets go of it.
    pub fn set_left_button(self, host: &mut dyn ForthHost, is_held: bool) -> Result<(), Error> {
        let mut vm = Vm::open(host, self)?;
        vm.poke::<u16>(vm.left_button(), is_held.into());
        Ok(())
    }

    /// Holds the keys with these raw codes. Shift, Ctrl and their like go to `QUALIFIER`. The first of
    /// the others goes to `RAWKEY`, and its character to `?TERMINAL`.
    pub fn hold_keys(self, host: &mut dyn ForthHost, codes: &[u8]) -> Result<(), Error> {
        const QUALIFIERS: std::ops::Range<u8> = 0x60..0x68;
        /// By raw code.
        const CHARACTERS: &[u8] = b"`1234567890-=\\\x000qwertyuiop[]\x00123asdfghjkl;'\0\x00456\0zxcvbnm,./\0.789 \x08\t\r\r\x1B\x7F";
        let mut vm = Vm::open(host, self)?;
        let held = codes.iter().filter(|code| QUALIFIERS.contains(code));
        let qualifier = held.fold(0, |bits, code| bits | 1 << (code - QUALIFIERS.start));
        if let Some(header) = vm.original("QUALIFIER") {
            vm.set_cell(vm.cfa(header).wrapping_add(2), qualifier);
        }
        let code = codes.iter().copied().find(|code| !QUALIFIERS.contains(code));
        vm.set_cell(RAW_KEY, code.unwrap_or(0).into());
        if let Some(&character) = code.and_then(|code| CHARACTERS.get(usize::from(code))) {
            vm.set::<u16>(Var::Typed, character.into());
        }
        Ok(())
    }

    /// Gives a character to the next `?TERMINAL`.
    pub fn type_character(self, host: &mut dyn ForthHost, character: u8) -> Result<(), Error> {
        Vm::open(host, self)?.set::<u16>(Var::Typed, character.into());
        Ok(())
    }
}

impl<'a> Vm<'a> {
    fn open_main(host: &'a mut dyn ForthHost, forth: Forth) -> Result<Self, Fault> {
        let mut vm = Self::open(host, forth)?;
        if vm.get::<u16>(Var::Phase) == RUNNING || vm.get::<u16>(Var::Level) != 0 {
            return Err(Fault::Unusable("the main program cannot run inside other Forth code"));
        }
        vm.is_main = true;
        Ok(vm)
    }

    fn left_button(&self) -> ChipAddr {
        self.slot(Var::Joystick, 0) + 2
    }

    fn begin_text(&mut self, cursor: Cursor) {
        self.cursor = Some(cursor);
        self.set::<u16>(Var::Base, 10);
        self.set::<u16>(Var::State, 0);
        self.set::<u16>(Var::WordIncludes, 0);
    }

    fn run_main(&mut self) -> Result<u32, Error> {
        self.set(Var::Phase, RUNNING);
        let result = self.run();
        if result.is_ok() && self.stop == Some(Stop::Wait) {
            self.save_registers();
            self.set(Var::Phase, WAITING);
        } else {
            self.set::<u16>(Var::Base, 10);
            self.set(Var::Phase, IDLE);
        }
        self.finish(result)
    }

    /// Locates a fault, and discards a definition that was left open.
    fn finish(&mut self, result: Result<(), Fault>) -> Result<u32, Error> {
        let result = result.map(|()| self.steps).map_err(|fault| self.locate(fault));
        if let Some(definition) = self.definition.take() {
            self.truncate(definition.header.0);
            self.set::<u16>(Var::State, 0);
        }
        result
    }
}
