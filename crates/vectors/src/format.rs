//! The JSON Lines format of vectors and their results.

use std::collections::BTreeMap;

use blitbob_blitter::{Agnus, Channel, ChipAddr, Reg, Slots};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A line that is not a vector or a result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
#[non_exhaustive]
pub struct Error {
    /// Counted from 1.
    pub line: usize,
    /// What is wrong with it.
    pub cause: String,
}

/// One test case.
#[derive(Clone, Debug, Deserialize)]
pub struct Vector {
    name: String,
    pub(crate) chipset: Chipset,
    pub(crate) seed: u32,
    #[serde(default)]
    pub(crate) ram: Vec<(ChipAddr, u16)>,
    #[serde(default)]
    pub(crate) setup: Vec<(Named, u16)>,
    pub(crate) writes: Vec<(Slots, Named, u16)>,
    #[serde(default = "never_blocked")]
    pub(crate) blocked: String,
    pub(crate) slots: Slots,
    expect: Option<Outcome>,
    #[serde(default)]
    pub(crate) same_trace: Vec<String>,
}

fn never_blocked() -> String {
    ".".into()
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Chipset {
    Ocs,
    Ecs,
    Aga,
}

impl Chipset {
    pub fn agnus(self) -> Agnus {
        match self {
            Self::Ocs => Agnus::Ocs,
            Self::Ecs => Agnus::Ecs,
            Self::Aga => Agnus::Aga,
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Named(pub Reg);

impl TryFrom<String> for Named {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Reg::from_name(&name).map(Self).ok_or_else(|| format!("no register is called `{name}`"))
    }
}

/// What a blitter did with a vector. An engine leaves out what it cannot report.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The vector's name.
    #[serde(default)]
    pub name: String,
    /// The first 64 transfers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bus: Option<Vec<(Slots, Channel, ChipAddr, u16)>>,
    /// How many transfers there were in all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bus_count: Option<u64>,
    /// The slot of the last transfer, or -1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_bus: Option<i64>,
    /// The first slot that shows each change of BBUSY, and the new value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub busy: Option<Vec<(u64, u8)>>,
    /// The first slot that shows each interrupt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub irq: Option<Vec<u64>>,
    /// BZERO at the end.
    pub zero: u8,
    /// The CRC-32 of chip RAM at the end.
    pub crc: u32,
}

impl Outcome {
    /// Reads a file of results, such as another emulator's.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, Error> {
        let mut seen = BTreeMap::new();
        parse_lines(text, |outcome: &mut Self| {
            match seen.insert(outcome.name.clone(), outcome.clone()) {
                _ if outcome.name.is_empty() => Err("missing field `name`".into()),
                Some(earlier) if earlier != *outcome => {
                    Err(format!("`{}` already has another result", outcome.name))
                }
                _ => Ok(()),
            }
        })
    }
}

impl std::fmt::Display for Outcome {
    /// One line of JSON.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| std::fmt::Error)?)
    }
}

impl Vector {
    /// The longest run that a vector may ask for.
    pub const MAX_SLOTS: Slots = Slots(300_000_000);

    /// Reads a file of vectors.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, Error> {
        parse_lines(text, Self::validate)
    }

    /// Its name, as `group/case`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name up to the first slash.
    pub fn group(&self) -> &str {
        self.name.split_once('/').map_or(&self.name, |(group, _)| group)
    }

    /// The recorded result, if the line has one.
    pub fn expected(&self) -> Option<&Outcome> {
        self.expect.as_ref()
    }

    fn validate(&mut self) -> Result<(), String> {
        if self.slots > Self::MAX_SLOTS {
            return Err(format!("`slots` is {}; the limit is {}", self.slots, Self::MAX_SLOTS));
        }
        if self.blocked.is_empty() || self.blocked.contains(|slot| slot != 'x' && slot != '.') {
            return Err("`blocked` must be one or more of `x` and `.`".into());
        }
        let reach = self.chipset.agnus().reach();
        if let Some((at, _)) = self.ram.iter().find(|(at, _)| at.0 % 2 == 1 || at.0 >= reach) {
            return Err(format!("`ram` address {} is odd or outside chip RAM", at.0));
        }
        self.writes.sort_by_key(|write| write.0);
        match self.writes.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(format!("`writes` has two writes in slot {}", pair[0].0)),
            None => Ok(()),
        }
    }
}

fn parse_lines<T: DeserializeOwned>(
    text: &str,
    mut validate: impl FnMut(&mut T) -> Result<(), String>,
) -> Result<Vec<T>, Error> {
    let mut parse = |line: &str| {
        let mut item = serde_json::from_str(line)
            .map_err(|error| error.to_string().replace("at line 1 column", "at column"))?;
        validate(&mut item).map(|()| item)
    };
    (1..)
        .zip(text.trim_start_matches('\u{FEFF}').lines())
        .filter(|(_, text)| !text.trim().is_empty())
        .map(|(line, text)| parse(text).map_err(|cause| Error { line, cause }))
        .collect()
}
