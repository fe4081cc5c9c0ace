//! What a scene seems to check and does not.

use blitbob_formats::scene::{FieldValue, Rule, Table};

use super::Scene;
use crate::{DiagnosticKind, Machine};

impl Scene {
    /// Warnings about keys that have no effect.
    pub(super) fn idle_keys(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let mut warn = |span, text: String| {
            warnings.push(self.located(&span, &text));
        };
        for keys in &self.file.assert {
            let looks = keys.pixel.is_some() || keys.picture.is_some() || keys.clean.is_some();
            let names = !keys.fields.is_empty() || keys.hits.is_some() || keys.misses.is_some();
            let ignored = [
                ("size", keys.size.is_some() && keys.clean.is_none(), "`clean`"),
                ("on", keys.on.is_some() && !looks, "`pixel`, `picture` or `clean`"),
                ("at", keys.at.is_some() && !looks, "`pixel`, `picture` or `clean`"),
                ("sprite", keys.sprite.is_some() && !names, "`fields`, `hits` or `misses`"),
            ];
            for (key, _, needs) in ignored.into_iter().filter(|(_, is_ignored, _)| *is_ignored) {
                warn(keys.span(), format!("`{key}` is ignored without {needs}"));
            }
        }
        for keys in self.file.assert.iter().filter(|keys| keys.misses.is_some()) {
            let name = keys.sprite.as_deref();
            let mut sprites = self.file.sprites.iter().filter(|it| it.name.as_deref() == name);
            let sets_flag = |fields: &Table<FieldValue>| {
                fields.keys().any(|it| it.eq_ignore_ascii_case("CollFlag"))
            };
            let may_collide = sprites.any(|it| it.collide || sets_flag(&it.fields))
                || self.file.events.iter().any(|event| sets_flag(&event.fields))
                || self.uses_forth;
            if !may_collide {
                warn(
                    keys.span(),
                    "`misses` always holds for a sprite without `collide` or CollFlag".into(),
                );
            }
        }
        if let Some(event) = self.file.events.iter().find(|event| *event.frame > self.frames) {
            warn(event.span(), format!("the run ends before the event of frame {}", *event.frame));
        }
        warnings
    }

    /// Why it proves little as a test, if it does.
    pub(super) fn emptiness(&self) -> Option<&'static str> {
        let (file, diagnostics) = (&self.file, &self.file.diagnostics);
        let judges = !file.assert.is_empty()
            || !diagnostics.deny.is_empty()
            || !diagnostics.expect.is_empty();
        match &file.golden {
            Some(golden) if golden.frames.is_empty() && !golden.hashes => {
                Some("[golden] has no frames, so no picture is compared")
            }
            None if !judges => {
                Some("the scene checks only that it runs: it has no assertion, golden or denial")
            }
            _ => None,
        }
    }

    /// Whether it denies `stray`, but there was no bitmap to hold its blits against.
    pub(super) fn cannot_find_strays(&self, machine: &Machine) -> bool {
        let is_stray = |rule: &Rule| match rule {
            Rule::Kind(kind) => *kind == DiagnosticKind::Stray,
            Rule::Limited(limited) => limited.kind == DiagnosticKind::Stray,
        };
        self.file.diagnostics.deny.iter().any(is_stray)
            && machine.declared.is_empty()
            && machine.symbols().is_none()
            && machine.found_bitmaps().is_empty()
    }
}
