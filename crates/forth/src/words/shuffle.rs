//! Words that rearrange the stacks.

use super::{D, N, U};
use crate::Fault;
use crate::dictionary::COMPILE_ONLY;
use crate::error::Result;
use crate::vm::Vm;

words! { WORDS, vm, 0;
    "DUP" (a: N) => (a, a);
    "DROP" (_: N) => ();
    "SWAP" (a: N, b: N) => (b, a);
    "OVER" (a: N, b: N) => (a, b, a);
    "ROT" (a: N, b: N, c: N) => (b, c, a);
    "-ROT" (a: N, b: N, c: N) => (c, a, b);
    "NIP" (_: N, b: N) => b;
    "TUCK" (a: N, b: N) => (b, a, b);
    "?DUP" (a: N) => if a == 0 { vm.push(a)? } else { vm.push((a, a))? };
    "TRIP" (a: N) => (a, a, a);
    "3DUP" (a: N, b: N, c: N) => (a, b, c, a, b, c);
    "3DROP" (_: N, _: N, _: N) => ();
    "3PICK" () => vm.pick(3)?;
    "DEPTH" () => vm.data.depth;
    "DDUP" (a: D) => (a, a);
    "DDROP" (_: D) => ();
    "DSWAP" (a: D, b: D) => (b, a);
    "DOVER" (a: D, b: D) => (a, b, a);
    "DROT" (a: D, b: D, c: D) => (b, c, a);
    "D-ROT" (a: D, b: D, c: D) => (c, a, b);
    "DNIP" (_: D, b: D) => b;
    "DTUCK" (a: D, b: D) => (b, a, b);
    "DDDUP" (a: D, b: D) => (a, b, a, b);
    "DDDROP" (_: D, _: D) => ();
    "DDSWAP" (a: D, b: D, c: D, d: D) => (c, d, a, b);
    "DROPS" (count: U) => vm.data.shrink(count).map(drop)?;
    "DDROPS" (count: U) => vm.data.shrink(count.saturating_mul(2)).map(drop)?;
    "PICK" (nth: U) => vm.pick(nth)?;
    "DPICK" (nth: U) => (vm.pick(nth.saturating_mul(2))?, vm.pick(2 * nth - 1)?);
    "ROLL" (nth: U) => vm.roll(nth)?;
    "FLAG0=" (a: N) => (a, a == 0);
    "DFLAG" (a: D) => (a, a != 0);
    "DFLAG0=" (a: D) => (a, a == 0);
}

words! { RETURN_STACK, vm, COMPILE_ONLY;
    ">R" (a: U) => vm.push_return(a)?;
    "R>" () => vm.pop_return()?;
    "DUP>R" (a: U) => vm.push_return(a).map(|()| a)?;
    "D>R" (low: U, high: U) => vm.push_return(low).and_then(|()| vm.push_return(high))?;
    "DR>" () => vm.pop_return().and_then(|high| Ok((vm.pop_return()?, high)))?;
    "DI" () => (vm.nth_return(2)?, vm.nth_return(1)?);
    "I" () => vm.nth_return(1)?;
    "I'" () => vm.nth_return(2)?;
    "J" () => vm.nth_return(3)?;
    "J'" () => vm.nth_return(4)?;
    "K" () => vm.nth_return(5)?;
    "K'" () => vm.nth_return(6)?;
    "LEAVE" () => vm.poke(vm.returns.nth(2)?, vm.nth_return(1)?);
}

impl Vm<'_> {
    fn pick(&self, nth: u16) -> Result<u16> {
        if nth == 0 {
            return Err(Fault::Range("stack items count from 1"));
        }
        Ok(self.peek(self.data.nth(nth)?))
    }

    fn roll(&mut self, nth: u16) -> Result {
        self.pick(nth)?;
        let cells = self.range(self.data.nth(nth)?, 2 * u32::from(nth))?;
        self.host.ram_mut()[cells].rotate_left(2);
        Ok(())
    }
}
