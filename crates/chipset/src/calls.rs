//! The 68000's chain of calls, followed as it runs so that a blit can name its callers.
#![cfg_attr(not(feature = "m68k"), expect(dead_code, reason = "only a 68000 makes calls"))]

use blitbob_blitter::ChipAddr;

/// Past this the outer calls are forgotten, since a program need never return.
const DEEPEST: usize = 64;

/// The calls that led to an instruction, innermost first: the addresses of their BSR or JSR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Callers([ChipAddr; Self::MOST]);

impl Callers {
    /// Calls further out than so many are left out.
    pub const MOST: usize = 16;

    /// The innermost, if there is any.
    pub fn first(&self) -> Option<ChipAddr> {
        self.all().next()
    }

    /// Each of them.
    pub fn all(self) -> impl Iterator<Item = ChipAddr> {
        // No call is made from address 0, which fills the rest.
        self.0.into_iter().take_while(|site| site.0 != 0)
    }
}

#[derive(Clone, Copy, Debug)]
struct Call {
    /// The BSR or JSR, or none for an interrupt.
    site: Option<ChipAddr>,
    /// A7 just after it.
    stack: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Calls {
    chain: Vec<Call>,
    interrupts: u8,
}

impl Calls {
    /// Follows a call from `site`, or an interrupt, that has left A7 at `stack`.
    #[cfg(feature = "m68k")]
    #[inline]
    pub fn enter(&mut self, site: Option<ChipAddr>, stack: u32) {
        if site.is_some() {
            self.unwind(stack.wrapping_add(1));
        }
        if self.chain.len() == DEEPEST {
            self.interrupts -= u8::from(self.chain.remove(0).site.is_none());
        }
        self.chain.push(Call { site, stack });
        self.interrupts += u8::from(site.is_none());
    }

    /// Forgets the calls whose return addresses lie below `stack`, up to the latest interrupt.
    #[cfg(feature = "m68k")]
    #[inline]
    pub fn unwind(&mut self, stack: u32) {
        while self.chain.pop_if(|call| call.site.is_some() && call.stack < stack).is_some() {}
    }

    /// Follows an RTE whose frame was at `stack`.
    #[cfg(feature = "m68k")]
    pub fn leave_interrupt(&mut self, stack: u32) {
        let latest = self.chain.iter().rposition(|call| call.site.is_none());
        if let Some(place) = latest.filter(|&place| self.chain[place].stack <= stack) {
            self.chain.truncate(place);
            self.interrupts -= 1;
        }
    }

    pub fn interrupts(&self) -> u8 {
        self.interrupts
    }

    /// No further than the latest interrupt.
    pub fn callers(&self) -> Callers {
        let (mut callers, sites) =
            (Callers::default(), self.chain.iter().rev().map_while(|call| call.site));
        callers.0.iter_mut().zip(sites).for_each(|(caller, site)| *caller = site);
        callers
    }
}
