//! A run's diagnostics: each cause once, with a count, as the scene allows or denies it.

use std::collections::{BTreeMap, BTreeSet};

use super::keys::{DiagnosticKeys, Rule};
use crate::Origin;
use blitbob_program::Symbols;

use crate::failure::Subject;
use crate::limits::MAX_FINDINGS;
use crate::{Diagnostic, DiagnosticKind, Failure, Machine};
use blitbob_report::Cause;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum List {
    Failures,
    Warnings,
    Hints,
}

/// Where a cause's message is in its list, its first frame, its text and its count.
type Told = (usize, u64, String, u64);

#[derive(Clone, Debug, Default)]
pub(super) struct Findings {
    pub failures: Vec<Failure>,
    pub warnings: Vec<String>,
    pub hints: Vec<String>,
    /// The kinds that have appeared at all.
    pub seen: BTreeSet<DiagnosticKind>,
    /// The kinds that have appeared as warnings.
    pub warned: BTreeSet<DiagnosticKind>,
    /// The first sign that the program needs what is not there, unless the scene puts up with it.
    pub unmet_need: Option<Diagnostic>,
    /// The first diagnostic of each cause that is not allowed.
    pub firsts: Vec<First>,
    told: BTreeMap<(List, DiagnosticKind, Cause), Told>,
}

/// A cause as it first came.
#[derive(Clone, Debug)]
pub(super) struct First {
    pub frame: u64,
    pub is_warning: bool,
    pub diagnostic: Diagnostic,
    /// The hunk of its instruction, and how far into that it is: the same wherever that is loaded.
    pub site: Option<(usize, u32)>,
}

impl First {
    pub fn new(frame: u64, is_warning: bool, diagnostic: Diagnostic, machine: &Machine) -> Self {
        let origin = if let Cause::Site(site) = diagnostic.cause {
            site.origin()
        } else {
            diagnostic.instruction
        };
        let sections = machine.names().0.map_or(&[][..], Symbols::sections);
        let site = origin.address().and_then(|address| {
            let (number, hunk) =
                sections.iter().enumerate().find(|(_, it)| it.range.contains(&address))?;
            Some((number, address.0 - hunk.range.start.0))
        });
        Self { frame, is_warning, diagnostic, site }
    }
}

impl Findings {
    pub fn new(warnings: Vec<String>) -> Self {
        Self { warnings, ..Self::default() }
    }

    /// The frame in which each warning first came, in order.
    pub fn warned_frames(&self) -> BTreeSet<u64> {
        let warnings = self.told.iter().filter(|(key, _)| key.0 == List::Warnings);
        warnings.map(|(_, told)| told.1).collect()
    }

    /// Takes in those of the machine's latest frame, which the scene calls `frame`.
    pub fn add_frame(&mut self, machine: &Machine, frame: u64, keys: &DiagnosticKeys) {
        for warning in &machine.frame().diagnostics {
            self.add_warning(warning, machine, frame, keys);
        }
        for hint in &machine.frame().hints {
            self.sort(List::Hints, hint, machine, frame, keys);
        }
    }

    pub fn add_warning(
        &mut self,
        warning: &Diagnostic,
        machine: &Machine,
        frame: u64,
        keys: &DiagnosticKeys,
    ) {
        self.warned.insert(warning.kind);
        self.sort(List::Warnings, warning, machine, frame, keys);
    }

    /// Adds a failure, unless there are enough.
    pub fn fail(&mut self, failure: Failure) {
        if self.failures.len() < MAX_FINDINGS {
            self.failures.push(failure);
        }
    }

    /// Puts a diagnostic into its `usual` list, among the failures, or nowhere.
    fn sort(
        &mut self,
        usual: List,
        diagnostic: &Diagnostic,
        machine: &Machine,
        frame: u64,
        keys: &DiagnosticKeys,
    ) {
        self.seen.insert(diagnostic.kind);
        let applies = |rule: &&Rule| covers(rule, diagnostic, frame, machine);
        let mut allowances = keys.allow.iter().filter(applies);
        let is_allowed = allowances.clone().next().is_some();
        // Only an allowance for one routine or some frames is an exception to a denial by name.
        let is_excepted = allowances.any(|it| it.routine().is_some() || it.frames().is_some());
        let is_new_warning = usual == List::Warnings && keys.denies_as_warning(diagnostic.kind);
        let is_new = !self.told.keys().any(|(list, kind, cause)| {
            [usual, List::Failures].contains(list)
                && *kind == diagnostic.kind
                && *cause == diagnostic.cause
        });
        if keys.deny.iter().any(|rule| applies(&rule)) && !is_excepted
            || is_new_warning && !is_allowed
        {
            self.add(List::Failures, frame, diagnostic);
        } else if !is_allowed {
            self.add(usual, frame, diagnostic);
        }
        if is_new && !is_allowed && self.firsts.len() < 4 * MAX_FINDINGS {
            self.firsts.push(First::new(
                frame,
                usual == List::Warnings,
                diagnostic.clone(),
                machine,
            ));
        }
        if diagnostic.is_unmet_need && !is_allowed && !keys.expect.contains(&diagnostic.kind) {
            self.unmet_need.get_or_insert_with(|| diagnostic.clone());
        }
    }

    /// What looked odd about an instruction follows from what is now known to be wrong with it.
    fn withdraw_hints(&mut self, cause: &Cause) {
        let is_of_it = |key: &(List, DiagnosticKind, Cause)| {
            key.0 == List::Hints && key.2 == *cause && matches!(cause, Cause::Site(_))
        };
        while let Some(key) = self.told.keys().find(|key| is_of_it(key)).cloned()
            && let Some((place, ..)) = self.told.remove(&key)
        {
            self.hints.remove(place);
            self.firsts.retain(|it| it.is_warning || it.diagnostic.cause != *cause);
            let later =
                self.told.iter_mut().filter(|(key, it)| key.0 == List::Hints && it.0 > place);
            later.for_each(|(_, told)| told.0 -= 1);
        }
    }

    fn add(&mut self, list: List, frame: u64, diagnostic: &Diagnostic) {
        let key = (list, diagnostic.kind, diagnostic.cause.clone());
        let len = [self.failures.len(), self.warnings.len(), self.hints.len()][list as usize];
        // Each kind gets its first word in, however many there are of the others.
        let is_first = || !self.told.keys().any(|told| (told.0, told.1) == (list, diagnostic.kind));
        if !self.told.contains_key(&key) && len >= MAX_FINDINGS && !is_first() {
            return;
        }
        if list == List::Warnings && !self.told.contains_key(&key) {
            self.withdraw_hints(&diagnostic.cause);
        }
        let (place, first, text, count) =
            self.told.entry(key).or_insert_with(|| (len, frame, diagnostic.to_string(), 0));
        *count += u64::from(diagnostic.count);
        let text = if *count == 1 { text.clone() } else { format!("{text} ({count} times)") };
        match list {
            List::Failures => {
                let mut failure = Failure::new(Subject::Diagnostic, *first, text);
                failure.started =
                    self.failures.get(*place).map_or(diagnostic.started, |first| first.started);
                put(&mut self.failures, *place, failure);
            }
            List::Warnings => put(&mut self.warnings, *place, format!("frame {first}: {text}")),
            List::Hints => put(&mut self.hints, *place, format!("frame {first}: {text}")),
        }
    }
}

fn put<T>(list: &mut Vec<T>, place: usize, item: T) {
    match list.get_mut(place) {
        Some(old) => *old = item,
        None => list.push(item),
    }
}

fn covers(rule: &Rule, diagnostic: &Diagnostic, frame: u64, machine: &Machine) -> bool {
    let own = if let Origin::Cpu(address) = diagnostic.instruction { Some(address) } else { None };
    let is_in = |routine: &str| {
        let (start, mut addresses) =
            (machine.symbol(routine), own.into_iter().chain(diagnostic.callers.all()));
        addresses.any(|at| {
            machine
                .names()
                .place(at)
                .symbol
                .is_some_and(|(_, offset)| start.is_some_and(|start| start + offset == at))
        })
    };
    rule.kind() == diagnostic.kind
        && rule.frames().is_none_or(|range| (range[0]..=range[1]).contains(&frame))
        && rule.routine().is_none_or(|routine| is_in(routine))
}
