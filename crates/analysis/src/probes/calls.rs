//! The 68000's chain of calls, followed as it runs so that a blit can name its callers.

use blitbob_system::{Address, Callers};

/// Past this the outer calls are forgotten, since a program need never return.
const DEEPEST: usize = 64;

#[derive(Clone, Copy, Debug)]
struct Call {
    /// The BSR or JSR, or none for an interrupt.
    site: Option<Address>,
    /// A7 just after it.
    stack: Address,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Calls {
    chain: Vec<Call>,
    interrupts: u8,
}

impl Calls {
    /// Follows a call from `site`, or an interrupt, that has left A7 at `stack`.
    #[inline]
    pub fn enter(&mut self, site: Option<Address>, stack: Address) {
        if site.is_some() {
            self.unwind(stack + 1);
        }
        if self.chain.len() == DEEPEST {
            self.interrupts -= u8::from(self.chain.remove(0).site.is_none());
        }
        self.chain.push(Call { site, stack });
        self.interrupts += u8::from(site.is_none());
    }

    /// Forgets the calls whose return addresses lie below `stack`, up to the latest interrupt.
    #[inline]
    pub fn unwind(&mut self, stack: Address) {
        while self.chain.pop_if(|call| call.site.is_some() && call.stack < stack).is_some() {}
    }

    /// Follows an RTE whose frame was at `stack`.
    pub fn leave_interrupt(&mut self, stack: Address) {
        let latest = self.chain.iter().rposition(|call| call.site.is_none());
        if let Some(place) = latest.filter(|&place| self.chain[place].stack <= stack) {
            self.chain.truncate(place);
            self.interrupts -= 1;
        }
    }

    pub fn latest(&self) -> Option<(Address, Address)> {
        self.chain.last().and_then(|call| Some((call.site?, call.stack)))
    }

    pub fn interrupts(&self) -> u8 {
        self.interrupts
    }

    /// No further than the latest interrupt.
    pub fn callers(&self) -> Callers {
        self.chain.iter().rev().map_while(|call| call.site).collect()
    }
}
