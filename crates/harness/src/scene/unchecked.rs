//! What a scene seems to check and does not.

use super::keys::{AssertKeys, FieldValue, Rule, Table};
use blitbob_blitter::Engine;

use super::Scene;
use crate::check::NO_TIME;
use crate::{DiagnosticKind, Machine};

/// The mistakes that cannot be made while blits take no time.
const NEED_TIME: [DiagnosticKind; 4] = [
    DiagnosticKind::BusyWrite,
    DiagnosticKind::CpuEarly,
    DiagnosticKind::Beam,
    DiagnosticKind::Overrun,
];

impl Scene {
    /// Warnings about keys that have no effect.
    pub(super) fn idle_keys(&self) -> Vec<String> {
        let (file, mut warnings) = (&self.file, Vec::new());
        let mut warn_of = |span, keys: &[(&str, bool, &str)]| {
            for (key, _, needs) in keys.iter().filter(|(_, is_ignored, _)| *is_ignored) {
                warnings.push(self.located(&span, &format!("`{key}` is ignored without {needs}")));
            }
        };
        for keys in &file.assert {
            let looks = keys.pixel.is_some() || keys.picture.is_some() || keys.clean.is_some();
            let names = !keys.fields.is_empty() || keys.hits.is_some() || keys.misses.is_some();
            let ignored = [
                ("size", keys.size.is_some() && keys.clean.is_none(), "`clean`"),
                ("on", keys.on.is_some() && !looks, "`pixel`, `picture` or `clean`"),
                ("buffer", keys.buffer.is_some() && !looks, "`pixel`, `picture` or `clean`"),
                ("at", keys.at.is_some() && !looks, "`pixel`, `picture` or `clean`"),
                ("sprite", keys.sprite.is_some() && !names, "`fields`, `hits` or `misses`"),
            ];
            warn_of(keys.span(), &ignored);
        }
        for keys in &file.events {
            let changes =
                !keys.fields.is_empty() || keys.velocity.is_some() || keys.install.is_some();
            let ignored = [
                ("sprite", keys.sprite.is_some() && !changes, "`fields`, `velocity` or `install`"),
                ("slice", keys.slice.is_some() && keys.scroll.is_none(), "`scroll`"),
                ("wait", keys.wait.is_some() && keys.registers.is_empty(), "`registers`"),
            ];
            warn_of(keys.span(), &ignored);
        }
        if let Some(volumes) = &file.volumes {
            warn_of(volumes.span(), &[("volumes", file.forth.is_none(), "`forth`")]);
        }
        if let Some(handler) = &file.handler {
            warn_of(handler.span(), &[("handler", !self.has_helios(), "a slice or Forth")]);
        }
        if let Some(costs) = &file.costs {
            warn_of(costs.span(), &[("costs", !self.has_helios(), "the sprite handler")]);
        }
        let ranges = file.diagnostics.deny.iter().filter_map(Rule::frames);
        for range in ranges.filter(|range| range[1] > self.own.frames) {
            let text = format!("this range goes on after the last frame, {}", self.own.frames);
            warnings.push(self.located(&range.span(), &text));
        }
        let mut denied = file.diagnostics.deny.iter().map(Rule::kind);
        if denied.any(|kind| kind == DiagnosticKind::Overrun) && !self.has_helios() {
            let text = "only the sprite handler can `overrun`; for a program, assert `max_load`";
            warnings.push(text.into());
        }
        warnings
    }

    /// Why it proves little as a test, if it does.
    pub(super) fn emptiness(&self) -> Option<&'static str> {
        let judges = !self.file.assert.is_empty() || self.file.diagnostics.judges();
        match &self.file.golden {
            Some(golden) if golden.frames.is_empty() && !golden.hashes => {
                Some("[golden] has no frames, so no picture is compared")
            }
            None if !judges => {
                Some("the scene checks only that it runs: it has no assertion, golden or denial")
            }
            _ => None,
        }
    }

    /// The checks that would have held whatever the run of `machine` had done, in words.
    pub(super) fn unjudged(&self, machine: &Machine) -> Vec<String> {
        let (diagnostics, mut unjudged) = (&self.file.diagnostics, Vec::new());
        let has_bounds = !machine.declared().is_empty()
            || machine.names().0.is_some()
            || !machine.found_bitmaps().is_empty();
        if !has_bounds && diagnostics.deny.iter().any(|rule| rule.kind() == DiagnosticKind::Stray) {
            let text = "the denial of `stray` could not be judged: no bitmap was declared or shown";
            unjudged.push(text.into());
        }
        if self.engine == Engine::Instant {
            let denied = NEED_TIME.into_iter().find(|&kind| diagnostics.denies(kind));
            unjudged.extend(denied.map(|kind| format!("the denial of `{kind}` {NO_TIME}")));
        }
        for keys in &self.file.assert {
            let why = self.why_it_always_misses(keys);
            let text =
                why.map(|why| format!("`misses` could not be judged: it always holds, {why}"));
            unjudged.extend(text.map(|text| self.located(&keys.span(), &text)));
        }
        unjudged
    }

    fn why_it_always_misses(&self, keys: &AssertKeys) -> Option<String> {
        let (file, other) = (&self.file, keys.misses.as_deref().filter(|_| !self.uses_forth)?);
        let sets_flag = |fields: &Table<FieldValue>| {
            fields.keys().any(|it| it.eq_ignore_ascii_case("CollFlag"))
        };
        let is_inert = |name: &&String| {
            let mut sprites = file.sprites.iter().filter(|it| it.name.as_deref() == Some(name));
            let mut events = file.events.iter().filter(|it| it.sprite.as_deref() == Some(name));
            sprites.any(|it| !it.collide && !sets_flag(&it.fields))
                && !events.any(|it| sets_flag(&it.fields))
        };
        let inert = keys.sprite.as_deref().into_iter().chain([other]).find(is_inert);
        let has_mask = file.slice.iter().chain(file.slices.values()).any(|slice| slice.mask);
        let is_sprite = file.sprites.iter().any(|it| it.name.as_deref() == Some(other));
        let why = inert.map(|name| format!("as `{name}` has neither `collide` nor CollFlag"));
        why.or((!is_sprite && !has_mask).then(|| "as no slice has a `mask`".into()))
    }
}
