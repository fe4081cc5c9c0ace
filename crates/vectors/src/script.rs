//! A vector as lines of numbers, for players that have no JSON.

use std::fmt::Write;

use crate::format::Named;
use crate::{Vector, seeded_ram};

impl Vector {
    /// The stimulus in the line format of `blitbob vectors script`.
    pub fn script(&self) -> String {
        let agnus = self.chipset.agnus();
        let (chipset, name) = (format!("{agnus:?}").to_lowercase(), self.name());
        let crc = crc32fast::hash(&seeded_ram(self.seed, agnus.reach() as usize));
        let mut text = format!("V {name} {chipset} {} {} {crc}\n", self.seed, self.blocked);
        for (address, word) in &self.ram {
            let _ = writeln!(text, "M {} {word}", address.0 % agnus.reach() / 2 * 2);
        }
        for (Named(reg), value) in &self.setup {
            let _ = writeln!(text, "S {} {value}", reg.0);
        }
        for (slot, Named(reg), value) in self.writes.iter().filter(|write| write.0 < self.slots) {
            let _ = writeln!(text, "W {slot} {} {value}", reg.0);
        }
        format!("{text}E {}\n", self.slots)
    }
}
