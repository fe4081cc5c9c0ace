//! Turning a scene's assertions into checks.

use super::keys::{AssertKeys, At, in_order};
use super::keys::{Peek, Table};
use blitbob_blitter::Slots;
use blitbob_helios::Rect;

use super::Scene;
use super::sprites::Cast;
use crate::{Check, Result};

impl Scene {
    pub(super) fn checks(&self, cast: &Cast, keys: &At<AssertKeys>) -> Result<Vec<Check>> {
        let mut checks = self.pixel_checks(keys)?;
        if let Some(buffers) = keys.buffer {
            checks = checks.into_iter().map(|check| check.in_buffers(buffers)).collect();
        }
        if let Some(name) = &keys.on {
            checks = checks.into_iter().map(|check| check.on(name)).collect();
        }
        if let Some(name) = &keys.sprite {
            let actor = self.actor(cast, name)?;
            for (name, value) in in_order(&keys.fields) {
                let field = self.field(actor, name)?;
                checks.push(Check::field_at(
                    actor.address,
                    field.name,
                    field.offset,
                    field.kind.size(),
                    **value,
                ));
            }
            let hit = |other: &At<String>| match other.as_str() {
                "background" if !cast.contains_key("background") => {
                    Ok(Check::background_collision(actor.address))
                }
                _ => self
                    .actor(cast, other)
                    .map(|other| Check::collision(actor.address, other.address)),
            };
            checks.extend(keys.hits.as_ref().map(hit).transpose()?);
            checks.extend(keys.misses.as_ref().map(hit).transpose()?.map(|check| !check));
        } else if !keys.fields.is_empty() || keys.hits.is_some() || keys.misses.is_some() {
            return self.refuse(keys, "`fields`, `hits` and `misses` need a `sprite`");
        }
        if keys.volume.is_some() && keys.sound.is_none() {
            return self.refuse(keys, "`volume` needs a `sound`");
        }
        checks.extend(keys.sound.as_ref().map(|file| Check::sound(file, keys.volume)));
        checks.extend(keys.max_slots.map(Slots).map(Check::within_slots));
        checks.extend(keys.max_lines.map(Check::within_lines));
        checks.extend(self.peeks(&keys.peek)?);
        let is_of_whole_run = keys.output.is_some() || keys.exit.is_some() || keys.hangs.is_some();
        if keys.holds.is_some() && is_of_whole_run || keys.waits() && keys.max_load.is_some() {
            return self.refuse(keys, "`holds` does not go with `output`, `exit` or `hangs`, and `max_load` waits for nothing");
        }
        if let Some(within) = keys.within.as_ref().filter(|_| keys.holds.is_none()) {
            return self.refuse(within, "`within` needs `holds`");
        }
        if keys.output.as_deref() == Some("") {
            return self.refuse(keys, "an empty `output` asserts nothing");
        }
        if checks.is_empty()
            && keys.hangs.is_none()
            && keys.output.is_none()
            && keys.exit.is_none()
            && keys.max_load.is_none()
        {
            let kinds = "`pixel`, `picture`, `clean`, `fields`, `hits`, `misses`, `sound`, `peek`, `output`, `exit`, `hangs`, \
                         `max_slots`, `max_lines` or `max_load`";
            return self.refuse(keys, format!("this asserts nothing; give it {kinds}"));
        }
        Ok(checks)
    }

    pub(super) fn peeks(&self, table: &Table<Peek>) -> Result<Vec<Check>> {
        let check = |(place, peek): (&At<String>, &At<Peek>)| {
            Ok(Check::memory(place, peek.wanted().or_else(|why| self.refuse(peek, why))?))
        };
        in_order(table).into_iter().map(check).collect()
    }

    fn pixel_checks(&self, keys: &At<AssertKeys>) -> Result<Vec<Check>> {
        let mut checks = Vec::new();
        let at = || keys.at.map_or_else(|| self.refuse(keys, "this needs `at = [x, y]`"), Ok);
        if let Some(index) = keys.pixel {
            let [x, y] = at()?;
            checks.push(Check::pixel(x, y, index));
        }
        if let Some(text) = &keys.picture {
            let [x, y] = at()?;
            crate::text_picture::parse(text).or_else(|why| self.refuse(text, why))?;
            if text.chars().all(|pixel| pixel == '?' || pixel.is_whitespace()) {
                return self.refuse(text, "a picture of nothing but `?` asserts nothing");
            }
            checks.push(keys.plane.map_or_else(
                || Check::region(x, y, text),
                |plane| Check::plane(plane, x, y, text),
            ));
        } else if keys.plane.is_some() {
            return self.refuse(keys, "`plane` needs a `picture`");
        }
        if let Some(clean) = keys.clean {
            let area = match (keys.at, keys.size) {
                (Some([x, y]), Some([width, height])) => {
                    Some(Rect::new(x, y, width.into(), height.into()))
                }
                (None, None) => None,
                _ => return self.refuse(keys, "`clean` takes both `at` and `size`, or neither"),
            };
            checks.push(if clean { Check::clean(area) } else { !Check::clean(area) });
        }
        Ok(checks)
    }
}
