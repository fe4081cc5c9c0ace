//! Calling the user's routines.

use blitbob_blitter::ChipAddr;

use crate::error::Result;
use crate::field::{NULL, WILD, fits, peek};
use crate::object::Object;
use crate::system::HOOK_DEPTH;
use crate::{Error, Field, Helios, Host, SpriteCtrl};

/// An occasion on which the handler calls a routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Hook {
    /// The start of an object's turn.
    Before,
    /// The end of its turn.
    After,
    /// `CountDown` has ended.
    CountDown,
    /// It is outside its `VisiZone`.
    VisiZone,
    /// It has left the view.
    DispZone,
    /// It has hit an object or the background.
    Collision,
    /// It has been removed.
    Remove,
}

impl Hook {
    /// The field that holds this hook's CFA or handle. SpriteAnim has one of the same name.
    #[inline]
    pub const fn forth_field(self) -> Field<SpriteCtrl, u16> {
        self.fields().0
    }

    /// The field that points to this hook's machine code. SpriteAnim has one of the same name.
    #[inline]
    pub const fn code_field(self) -> Field<SpriteCtrl, ChipAddr> {
        self.fields().1
    }

    #[inline]
    const fn fields(self) -> (Field<SpriteCtrl, u16>, Field<SpriteCtrl, ChipAddr>) {
        match self {
            Self::Before => (SpriteCtrl::BeforeForth, SpriteCtrl::BeforeCode),
            Self::After => (SpriteCtrl::AfterForth, SpriteCtrl::AfterCode),
            Self::CountDown => (SpriteCtrl::CDForth, SpriteCtrl::CDCode),
            Self::VisiZone => (SpriteCtrl::VisiForth, SpriteCtrl::VisiCode),
            Self::DispZone => (SpriteCtrl::DispForth, SpriteCtrl::DispCode),
            Self::Collision => (SpriteCtrl::CollForth, SpriteCtrl::CollCode),
            Self::Remove => (SpriteCtrl::RemForth, SpriteCtrl::RemCode),
        }
    }
}

/// What a hook field or a collision table names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Routine {
    /// An even value in a *Forth field: a Forth word's CFA.
    Forth(u16),
    /// An odd value in a *Forth field: the host's handle for a routine of its own.
    Closure(u16),
    /// The address in a *Code field. It is even and in chip RAM.
    Code(ChipAddr),
}

/// One call of a routine, for [`Host::call`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HookCall {
    /// What to run.
    pub routine: Routine,
    /// Why.
    pub hook: Hook,
    /// The sprite or animation whose field names the routine.
    pub owner: ChipAddr,
    /// That field's name, such as `VisiForth` or `CollTable`.
    pub field: &'static str,
    /// The first argument (A0): the owner, but the image on show for an animation's zone and
    /// collision hooks.
    pub this: ChipAddr,
    /// A collision's second argument (A1): the other sprite, or the slice. Otherwise null.
    pub other: ChipAddr,
    /// A collision's third argument (D0): the shared mask bits. Otherwise 0.
    pub mask: u32,
}

/// A hook's three arguments.
pub(crate) type Arguments = (ChipAddr, ChipAddr, u32);

/// The two hooks of something that is no object: a word for Forth `at` an address, and then a pointer.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub owner: ChipAddr,
    pub hook: Hook,
    pub at: ChipAddr,
}

/// A routine, and the name of the field that gave it.
pub(crate) type Named = Option<(Routine, &'static str)>;

pub(crate) fn forth(value: u16, field: &'static str) -> Named {
    let routine = if value & 1 == 0 { Routine::Forth(value) } else { Routine::Closure(value) };
    (value != 0).then_some((routine, field))
}

pub(crate) fn check_code<H: Host + ?Sized>(
    host: &H,
    owner: ChipAddr,
    field: &'static str,
    code: ChipAddr,
) -> Result {
    let fault = Error::Field {
        structure: "structure",
        address: owner,
        field,
        value: code.0.into(),
        problem: WILD,
    };
    if fits(host, code, 2) { Ok(()) } else { Err(fault) }
}

impl Object {
    #[inline]
    pub(crate) fn has<H: Host + ?Sized>(self, host: &H, hook: Hook) -> bool {
        self.get(host, hook.forth_field()) != 0 || self.get(host, hook.code_field()) != NULL
    }

    /// The routine in `CollTable` for the lowest bit of `mask`.
    pub(crate) fn table_entry<H: Host + ?Sized>(self, host: &H, mask: u32) -> Result<Named> {
        let field = SpriteCtrl::CollTable;
        let Some(table) = self.pointer(host, field, 2)? else { return Ok(None) };
        let (count, bit) = (peek::<i16, H>(host, table), mask.trailing_zeros());
        if bit >= count.unsigned_abs().into() {
            return Ok(None);
        }
        let size = if count < 0 { 2 } else { 4 };
        let entry = table + 2 + size * bit;
        if !fits(host, entry, size) {
            return Err(self.fault(field, table.0.into(), WILD));
        } else if count < 0 {
            return Ok(forth(peek(host, entry), field.name()));
        }
        match peek(host, entry) {
            NULL => Ok(None),
            code if fits(host, code, 2) => Ok(Some((Routine::Code(code), field.name()))),
            _ => Err(self.fault(field, table.0.into(), "has an entry odd or outside chip RAM")),
        }
    }
}

impl Helios {
    /// Runs a pair of hooks whose one argument is their owner.
    #[inline]
    pub(crate) fn run_hooks<H: Host + ?Sized>(
        self,
        host: &mut H,
        owner: Object,
        hook: Hook,
    ) -> Result {
        if !owner.has(host, hook) {
            return Ok(());
        }
        self.run_hooks_with(host, owner, hook, (owner.address, NULL, 0))
    }

    /// Runs the table entry if this is a collision, then the Forth hook, then the code hook. Each
    /// is read when its turn comes, and none runs once the owner has been freed.
    pub(crate) fn run_hooks_with<H: Host + ?Sized>(
        self,
        host: &mut H,
        owner: Object,
        hook: Hook,
        arguments: Arguments,
    ) -> Result {
        let (word, code) = hook.fields();
        if hook == Hook::Collision && owner.exists(host) {
            self.call(host, owner.address, hook, owner.table_entry(host, arguments.2)?, arguments)?;
        }
        if owner.exists(host) {
            self.call(
                host,
                owner.address,
                hook,
                forth(owner.get(host, word), word.name()),
                arguments,
            )?;
        }
        if owner.exists(host) {
            let routine = owner.pointer(host, code, 2)?.map(|at| (Routine::Code(at), code.name()));
            self.call(host, owner.address, hook, routine, arguments)?;
        }
        Ok(())
    }

    /// Runs each hook of the pair for as long as its owner `goes_on`.
    pub(crate) fn run_pair<H: Host + ?Sized>(
        self,
        host: &mut H,
        Pair { owner, hook, at }: Pair,
        goes_on: impl Fn(&H) -> bool,
    ) -> Result {
        let arguments = (owner, NULL, 0);
        if goes_on(host) {
            self.call(
                host,
                owner,
                hook,
                forth(peek(host, at), hook.forth_field().name()),
                arguments,
            )?;
        }
        let code = Some(peek(host, at + 2)).filter(|&code| code != NULL && goes_on(host));
        let field = hook.code_field().name();
        code.map_or(Ok(()), |code| check_code(host, owner, field, code))?;
        self.call(host, owner, hook, code.map(|code| (Routine::Code(code), field)), arguments)
    }

    pub(crate) fn call<H: Host + ?Sized>(
        self,
        host: &mut H,
        owner: ChipAddr,
        hook: Hook,
        routine: Named,
        (this, other, mask): Arguments,
    ) -> Result {
        let Some((routine, field)) = routine else { return Ok(()) };
        let depth = HOOK_DEPTH.get(host, self.0);
        if depth >= Self::MAX_HOOK_DEPTH {
            return Err(Error::HooksTooDeep { address: owner, field });
        }
        host.wait_blitter();
        HOOK_DEPTH.set(host, self.0, depth + 1);
        let call = HookCall { routine, hook, owner, field, this, other, mask };
        let result = host.call(call);
        HOOK_DEPTH.set(host, self.0, depth);
        result
    }
}
