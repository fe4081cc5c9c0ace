//! What C gives the sprite handler: chip RAM, a blitter and a way to run hooks.

use core::ffi::{c_char, c_void};

use blitbob_blitter::{ChipAddr, Reg};
use blitbob_helios::{Error, Event, Helios, Hook, HookCall, Host, Routine};

use crate::raw::{check_array, guarded};
use crate::{BLITBOB_ERROR_HANDLER, BLITBOB_ERROR_NULL, BlitbobStatus};

/// The start of an object's turn.
pub const BLITBOB_HOOK_BEFORE: u32 = 0;
/// The end of its turn.
pub const BLITBOB_HOOK_AFTER: u32 = 1;
/// Its `CountDown` has ended.
pub const BLITBOB_HOOK_COUNT_DOWN: u32 = 2;
/// It is outside its `VisiZone`.
pub const BLITBOB_HOOK_VISI_ZONE: u32 = 3;
/// It has left the view.
pub const BLITBOB_HOOK_DISP_ZONE: u32 = 4;
/// It has hit an object or the background.
pub const BLITBOB_HOOK_COLLISION: u32 = 5;
/// It has been removed.
pub const BLITBOB_HOOK_REMOVE: u32 = 6;

/// The registers of a blit are about to be written.
pub const BLITBOB_WORK_BLIT: u32 = 0;
/// An object takes its turn.
pub const BLITBOB_WORK_SPRITE: u32 = 1;
/// Two masks are about to be compared.
pub const BLITBOB_WORK_PAIR: u32 = 2;

/// The room for a message, with its final zero.
pub const BLITBOB_ERROR_LEN: usize = 256;

/// One call of a hook. All addresses are in chip RAM.
#[repr(C)]
pub struct BlitbobHookCall {
    /// One of the `BLITBOB_HOOK_` occasions.
    pub hook: u32,
    /// Whether `routine` is from a `Code` field, and so is the address of 68000 code.
    pub is_code: bool,
    /// What the field holds. The numbers in a `Forth` field mean what the host likes.
    pub routine: u32,
    /// The sprite or animation that has the field.
    pub owner: u32,
    /// The first argument: the owner, but the image on show for an animation's zone and collision.
    pub first: u32,
    /// In a collision, the other sprite or the slice.
    pub other: u32,
    /// In a collision, the mask bits that they share.
    pub mask: u32,
}

/// A machine for the sprite handler. Clear it, fill it in as far as `work`, and give it to
/// `blitbob_helios_init`. All the handler's state is in `ram`, so this and the RAM may be copied.
#[repr(C)]
pub struct BlitbobHost {
    /// Given to each of the four functions.
    pub user: *mut c_void,
    /// Chip RAM, as big-endian bytes.
    pub ram: *mut u8,
    /// Its length.
    pub ram_len: usize,
    /// Writes a custom register, as a CPU would.
    pub write_register: Option<unsafe extern "C" fn(user: *mut c_void, reg: u16, value: u16)>,
    /// Lets time pass until the last word of any blit has landed, and gives BZERO.
    pub wait_blitter: Option<unsafe extern "C" fn(user: *mut c_void) -> bool>,
    /// Runs a hook, which may call the handler again. `false` stops the pass. May be null.
    pub call: Option<unsafe extern "C" fn(user: *mut c_void, call: *const BlitbobHookCall) -> bool>,
    /// Hears of a `BLITBOB_WORK_` step, to charge the CPU for it. May be null.
    pub work: Option<unsafe extern "C" fn(user: *mut c_void, step: u32)>,
    /// The address of the handler's base structure, which `blitbob_helios_init` sets.
    pub base: u32,
    /// Why the latest call that gave `BLITBOB_ERROR_HANDLER` did.
    pub error: [c_char; BLITBOB_ERROR_LEN],
}

/// A host that has been checked. It stays a pointer, since a hook may use the same host.
pub(crate) struct Foreign(pub *mut BlitbobHost);

impl Foreign {
    fn fields(&self) -> &BlitbobHost {
        unsafe { &*self.0 }
    }

    fn work(&mut self, step: u32) {
        let &BlitbobHost { user, work, .. } = self.fields();
        work.into_iter().for_each(|work| unsafe { work(user, step) });
    }
}

impl Host for Foreign {
    fn ram(&self) -> &[u8] {
        unsafe { core::slice::from_raw_parts(self.fields().ram, self.fields().ram_len) }
    }

    fn ram_mut(&mut self) -> &mut [u8] {
        unsafe { core::slice::from_raw_parts_mut(self.fields().ram, self.fields().ram_len) }
    }

    fn write_register(&mut self, reg: Reg, value: u16) {
        let &BlitbobHost { user, write_register, .. } = self.fields();
        write_register.into_iter().for_each(|write| unsafe { write(user, reg.0, value) });
    }

    fn wait_blitter(&mut self) -> bool {
        let &BlitbobHost { user, wait_blitter, .. } = self.fields();
        wait_blitter.is_none_or(|wait| unsafe { wait(user) })
    }

    fn call(&mut self, call: HookCall) -> Result<(), Error> {
        let hook = match call.hook {
            Hook::Before => BLITBOB_HOOK_BEFORE,
            Hook::After => BLITBOB_HOOK_AFTER,
            Hook::CountDown => BLITBOB_HOOK_COUNT_DOWN,
            Hook::VisiZone => BLITBOB_HOOK_VISI_ZONE,
            Hook::DispZone => BLITBOB_HOOK_DISP_ZONE,
            Hook::Collision => BLITBOB_HOOK_COLLISION,
            _ => BLITBOB_HOOK_REMOVE,
        };
        let (is_code, routine) = match call.routine {
            Routine::Code(address) => (true, address.0),
            Routine::Forth(value) | Routine::Closure(value) => (false, value.into()),
        };
        let told = BlitbobHookCall {
            hook,
            is_code,
            routine,
            owner: call.owner.0,
            first: call.this.0,
            other: call.other.0,
            mask: call.mask,
        };
        let &BlitbobHost { user, call: run, .. } = self.fields();
        if run.is_some_and(|run| unsafe { run(user, &raw const told) }) {
            return Ok(());
        }
        let why = if run.is_some() { "has failed" } else { "is set, but the host has no `call`" };
        Err(Error::Host(format!("{} of {} {why}", call.field, call.owner).into()))
    }

    fn note(&mut self, event: Event) {
        match event {
            Event::Blit { .. } => self.work(BLITBOB_WORK_BLIT),
            Event::Processed { .. } => self.work(BLITBOB_WORK_SPRITE),
            Event::PairExamined { .. } => self.work(BLITBOB_WORK_PAIR),
            _ => {}
        }
    }
}

/// Runs the body of an exported function, and stores its result in `out`.
///
/// Safety: `host` and `out` are null or valid.
pub(crate) unsafe fn asking<T>(
    host: *mut BlitbobHost,
    out: *mut T,
    body: impl FnOnce(Helios, &mut Foreign) -> Result<T, Error>,
) -> BlitbobStatus {
    guarded(|| {
        check_array(host, 1)?;
        if out.is_null() {
            return Err(BLITBOB_ERROR_NULL);
        }
        let mut foreign = Foreign(host);
        let &BlitbobHost { ram, ram_len, write_register, wait_blitter, base, .. } =
            foreign.fields();
        check_array(ram, ram_len)?;
        write_register.and(wait_blitter).ok_or(BLITBOB_ERROR_NULL)?;
        let result = body(Helios::at(ChipAddr(base)), &mut foreign).map_err(|error| {
            let text = error.to_string();
            let message = unsafe { &mut (*host).error };
            message.fill(0);
            message[..BLITBOB_ERROR_LEN - 1]
                .iter_mut()
                .zip(text.bytes())
                .for_each(|(to, byte)| *to = byte as c_char);
            BLITBOB_ERROR_HANDLER
        })?;
        unsafe { out.write_unaligned(result) };
        Ok(())
    })
}

/// As [`asking`], with no result.
pub(crate) unsafe fn telling(
    host: *mut BlitbobHost,
    body: impl FnOnce(Helios, &mut Foreign) -> Result<(), Error>,
) -> BlitbobStatus {
    unsafe { asking(host, &mut (), body) }
}
