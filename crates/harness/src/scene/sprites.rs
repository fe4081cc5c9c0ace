//! Setting up HeliOS: slices, sets, sprites and their fields.

use blitbob_helios::m68k::Action;
use std::collections::BTreeMap;

use super::keys::{
    At, BufferingName, FieldValue, PlayName, SetKeys, SliceKeys, SpriteKeys, Table, in_order,
};
use crate::machine::{art, capture};
use blitbob_art::{Animation, Picture};
use blitbob_blitter::ChipAddr;
use blitbob_helios::{
    AnimCtrl, Buffering, DisplayMode, FieldInfo, Layout, Rect, Slice, Sprite, SpriteAnim,
    SpriteCtrl, SpriteSet,
};

use super::Scene;
use super::colours::recoloured;
use crate::invalid::unknown;
use crate::{Machine, Result};

/// The bit of `HitMask` and `MeMask` that `collide` sets. Bit 0 is the background's.
const COLLIDE_BIT: i64 = 2;

/// A sprite or an animation of the scene.
#[derive(Clone, Copy, Debug)]
pub(super) struct Actor {
    pub address: ChipAddr,
    pub animated: bool,
}

impl Actor {
    fn layout(self) -> Layout {
        if self.animated { AnimCtrl::LAYOUT } else { SpriteCtrl::LAYOUT }
    }

    /// Sets a field that both structures have.
    fn set(self, machine: &mut Machine, name: &str, value: i64) -> Result {
        Ok(self
            .layout()
            .field(name)
            .map_or(Ok(()), |field| field.set(machine, self.address, value))?)
    }

    pub fn set_velocity(self, machine: &mut Machine, [x, y]: [i16; 2]) {
        if self.animated {
            SpriteAnim::at(self.address).set_velocity(machine, x, y);
        } else {
            Sprite::at(self.address).set_velocity(machine, x, y);
        }
    }

    /// What [`set_velocity`](Self::set_velocity) stores.
    pub fn velocity_stores(self, velocity: [i16; 2]) -> Vec<Action> {
        let address =
            |name| self.address + self.layout().field(name).map_or(0, |field| field.offset);
        let axes = [("UserData1", "XAdd"), ("UserData2", "YAdd")].into_iter().zip(velocity);
        axes.flat_map(|((word, pointer), speed)| {
            [
                Action::Store { address: address(word), bytes: 2, value: speed as u32 },
                Action::Store { address: address(pointer), bytes: 4, value: address(word).0 },
            ]
        })
        .collect()
    }

    pub fn set_installed(self, machine: &mut Machine, installed: bool) -> Result {
        let (helios, sprite, anim) =
            (machine.helios()?, Sprite::at(self.address), SpriteAnim::at(self.address));
        let done = match (self.animated, installed) {
            (false, true) => helios.install_sprite(machine, sprite),
            (false, false) => helios.remove_sprite(machine, sprite),
            (true, true) => helios.install_anim(machine, anim),
            (true, false) => helios.remove_anim(machine, anim),
        };
        done.map_err(|error| machine.handler().with_name(error.into()))
    }
}

/// The scene's named sprites.
pub(super) type Cast = BTreeMap<String, Actor>;

struct LoadedSet {
    set: SpriteSet,
    animation: Option<Animation>,
    hot_spot: Option<[i64; 2]>,
}

impl Scene {
    pub(super) fn has_helios(&self) -> bool {
        let file = &self.file;
        file.slice.is_some() || !file.slices.is_empty() || !file.sets.is_empty() || self.uses_forth
    }

    /// Makes the slices, sets and sprites. Gives each sprite with its keys, in order.
    pub(super) fn make_sprites(
        &self,
        machine: &mut Machine,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<(Actor, &At<SpriteKeys>)>> {
        self.check_names()?;
        let only = self.file.slice.iter().map(|keys| ("slice", keys));
        for (name, keys) in only.chain(
            in_order(&self.file.slices).into_iter().map(|(name, keys)| (name.as_str(), keys)),
        ) {
            let slice = self.make_slice(machine, keys, warnings)?;
            self.blame(keys, machine.set_name(slice, name))?;
        }
        let mut sets = BTreeMap::new();
        for (name, keys) in in_order(&self.file.sets) {
            let loaded = self.make_set(machine, name, keys, warnings)?;
            self.blame(name, machine.set_name(loaded.set, name))?;
            sets.insert(name.as_str(), loaded);
        }
        let mut actors = Vec::new();
        for (number, keys) in (1..).zip(&self.file.sprites) {
            let Some(set) = sets.get(keys.set.as_str()) else {
                return self.refuse(&keys.set, unknown("set", &keys.set, sets.keys().copied()));
            };
            actors.push((self.blame(keys, self.make_actor(machine, number, keys, set))?, keys));
        }
        Ok(actors)
    }

    fn check_names(&self) -> Result {
        let mut seen = std::collections::BTreeSet::new();
        let mut sprites = self.file.sprites.iter().filter_map(|keys| keys.name.as_ref());
        match sprites.find(|name| !seen.insert(name.as_str())) {
            Some(name) => self.refuse(name, format!("two sprites are called `{}`", **name)),
            None => Ok(()),
        }
    }

    fn make_slice(
        &self,
        machine: &mut Machine,
        keys: &At<SliceKeys>,
        warnings: &mut Vec<String>,
    ) -> Result<Slice> {
        if let Some(depth) = keys.depth.as_ref().filter(|depth| !(1..=6).contains(&***depth)) {
            return self.refuse(depth, "a slice has 1 to 6 planes");
        }
        let depth = keys.depth.as_deref().copied();
        let mut picture = match (&keys.background, keys.size.map(|size| size.map(usize::from))) {
            (Some(file), None) => self.picture(file, warnings)?,
            (None, Some([width, height])) if width * height <= blitbob_art::limits::MAX_PIXELS => {
                let last = (1u32 << depth.unwrap_or(1)) - 1;
                let greys = (0..=last).map(|index| [(index * 255 / last) as u8; 3]).collect();
                self.blame(
                    keys,
                    Picture::from_indices(width, height, vec![0; width * height], greys),
                )?
            }
            (None, Some(_)) => {
                return self.refuse(keys, "out of chip RAM: a raster of this `size` cannot fit");
            }
            _ => return self.refuse(keys, "a slice needs either a `background` or a `size`"),
        };
        if let Some(file) = &keys.palette {
            let mut palette =
                self.blame(file, self.picture(file, warnings)?.to_indexed())?.palette().to_vec();
            palette.truncate(1 << depth.unwrap_or(6));
            let recoloured = match picture.indices().filter(|_| !keys.remap) {
                Some(indices) => Picture::from_indices(
                    picture.width(),
                    picture.height(),
                    indices.to_vec(),
                    palette,
                ),
                None => picture.remap(&palette),
            };
            picture = self.blame(file, recoloured)?;
        } else if keys.remap {
            return self.refuse(keys, "`remap` needs a `palette` to map the background to");
        }
        let slice = art::add_slice(machine, &picture, depth, |spec| {
            spec.view = keys.view.map(|view| view.map(i32::from));
            spec.buffering = match keys.buffering {
                Some(BufferingName::Single) => Buffering::Single,
                Some(BufferingName::Triple) => Buffering::Triple,
                Some(BufferingName::Double) | None => Buffering::Double,
            };
            spec.margin = keys.margin.map(i32::from);
            spec.wrap = keys.wrap;
            if keys.hires {
                spec.mode = DisplayMode::Hires;
            }
        });
        let slice = self.blame(keys, slice)?;
        if let Some([x, y]) = keys.scroll {
            slice.scroll_to(machine, x.into(), y.into())?;
        }
        if keys.mask {
            self.blame(keys, machine.helios()?.make_slice_mask(machine, slice))?;
        }
        Ok(slice)
    }

    /// The slice that a key names, or else the first. `place` takes the blame if there is none.
    pub(super) fn slice<T>(
        &self,
        machine: &Machine,
        name: Option<&At<String>>,
        place: &At<T>,
    ) -> Result<Slice> {
        let slices = capture::slices(machine)?;
        let names: Vec<_> =
            slices.iter().map(|slice| machine.handler().name_of(slice.address())).collect();
        match (names.iter().position(|known| name.is_none_or(|name| **name == *known)), name) {
            (Some(found), _) => Ok(slices[found]),
            (None, Some(name)) => {
                self.refuse(name, unknown("slice", name, names.iter().map(String::as_str)))
            }
            (None, None) => self.refuse(place, "this needs a [slice]"),
        }
    }

    fn make_set(
        &self,
        machine: &mut Machine,
        name: &At<String>,
        keys: &SetKeys,
        warnings: &mut Vec<String>,
    ) -> Result<LoadedSet> {
        let slice = self.slice(machine, keys.slice.as_ref(), name)?;
        let (path, bytes) = self.open(&keys.image)?;
        let palette = slice.palette(machine)?.to_vec();
        let change = |picture: &Picture| {
            let why = recoloured((!keys.remap).then_some(picture)?, &palette)?;
            Some(format!("{}: {why}", path.display()))
        };
        let centre = |width: usize, height: usize| [width as i64 / 2, height as i64 / 2];
        if Animation::is_sprite_file(&bytes)
            || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("sprite"))
        {
            if keys.origin.is_some() || keys.size.is_some() || keys.count.is_some() {
                return self.refuse(
                    name,
                    "a [SPRITE] file gives its own images: leave out `origin`, `size` and `count`",
                );
            }
            let animation = self.blame(&keys.image, Animation::load_from(&path, &self.inputs))?;
            let sounds = animation.elements().iter().filter_map(|element| element.sound.as_ref());
            sounds.for_each(|sound| self.inputs.add(&sound.path));
            let set =
                self.blame(&keys.image, machine.add_animation_set(slice, &animation, keys.remap))?;
            let pictures = animation.elements().iter().map(|element| &element.picture);
            let mut as_they_are =
                pictures.filter(|it| !it.format().is_some_and(blitbob_art::Format::is_of_vgagames));
            warnings.extend(as_they_are.find_map(change));
            let (width, height) = animation.size();
            return Ok(LoadedSet {
                set,
                animation: Some(animation),
                hot_spot: keys.hot_spot.then(|| centre(width, height)),
            });
        }
        let mut sheet = self.picture(&keys.image, warnings)?;
        let [x, y] = keys.origin.unwrap_or_default().map(i32::from);
        let rest = [sheet.width() as i32 - x, sheet.height() as i32 - y];
        let [width, height] = keys.size.map_or(rest, |size| size.map(i32::from));
        let own = sheet.hot_spot().map(|(x, y)| [x.into(), y.into()]);
        let hot_spot =
            keys.hot_spot.then(|| own.unwrap_or(centre(width as usize, height as usize)));
        warnings.extend(change(&sheet));
        if keys.remap {
            sheet = self.blame(&keys.image, sheet.remap_bob(&palette))?;
        }
        let set =
            machine.add_set(slice, &sheet, Rect::new(x, y, width, height), keys.count.unwrap_or(1));
        Ok(LoadedSet { set: self.blame(&keys.image, set)?, animation: None, hot_spot })
    }

    fn make_actor(
        &self,
        machine: &mut Machine,
        number: usize,
        keys: &SpriteKeys,
        set: &LoadedSet,
    ) -> Result<Actor> {
        let (helios, index) = (machine.helios()?, keys.index.as_deref().copied().unwrap_or(0));
        let image = set.set.sprite(machine, index);
        let image = if let Some(place) = &keys.index { self.blame(place, image)? } else { image? };
        let animated = keys.animate.is_some() || set.animation.is_some() && keys.index.is_none();
        let address = match &set.animation {
            _ if !animated => helios.clone_sprite(machine, image)?.address(),
            Some(animation) => machine.add_animation(set.set, animation)?.address(),
            None => helios.make_anim(machine, set.set)?.address(),
        };
        let actor = Actor { address, animated };
        match &keys.name {
            Some(name) => self.blame(name, machine.set_name(address, name))?,
            None => machine.handler_mut().label(address, format!("{}, sprite {number}", *keys.set)),
        }

        let mut fields = vec![("Flags", Some(1)), ("Current", Some(index.into()))];
        if let Some(animate) = &keys.animate {
            let control = animate.play.as_ref().map(|play| match play {
                PlayName::Once => 1,
                PlayName::Loop => 6,
                PlayName::PingPong => 7,
            });
            fields.extend([
                ("Speed", animate.speed.map(i64::from)),
                ("Skip", animate.skip.map(i64::from)),
                ("AnimControl", control),
            ]);
        }
        if let Some([x, y]) = set.hot_spot {
            fields.extend([("XOrigin", Some(-x)), ("YOrigin", Some(-y))]);
        }
        if keys.collide {
            let handler = helios.make_collision_handler(machine)?.0.into();
            fields.extend(
                [
                    ("CollFlag", 1),
                    ("CollHandler", handler),
                    ("HitMask", COLLIDE_BIT),
                    ("MeMask", COLLIDE_BIT),
                ]
                .map(|(name, value)| (name, Some(value))),
            );
        }
        for (name, value) in fields {
            value.map_or(Ok(()), |value| actor.set(machine, name, value))?;
        }
        if let Some(velocity) = keys.velocity {
            actor.set_velocity(machine, velocity);
        }
        self.set_fields(machine, actor, &keys.fields, |value| {
            matches!(value, FieldValue::Number(_))
        })?;
        actor.set_installed(machine, keys.install.unwrap_or(true))?;
        Ok(actor)
    }

    pub(super) fn field(&self, actor: Actor, name: &At<String>) -> Result<&'static FieldInfo> {
        let layout = actor.layout();
        let known = layout.fields.iter().map(|field| field.name);
        layout.field(name).map_or_else(
            || self.refuse(name, unknown(&format!("{} field", layout.name), name, known)),
            Ok,
        )
    }

    /// Sets those of the fields whose values are `wanted`; words exist only once Forth has run.
    pub(super) fn set_fields(
        &self,
        machine: &mut Machine,
        actor: Actor,
        fields: &Table<FieldValue>,
        wanted: impl Fn(&FieldValue) -> bool,
    ) -> Result {
        for (name, value) in in_order(fields).into_iter().filter(|(_, value)| wanted(value)) {
            let field = self.field(actor, name)?;
            let number = match &**value {
                FieldValue::Number(number) => *number,
                FieldValue::Word(word) if field.name.ends_with("Forth") => {
                    self.blame(value, machine.forth()?.find(machine, word))?.into()
                }
                FieldValue::Word(_) => {
                    return self.refuse(
                        value,
                        format!("{} takes a number; only a *Forth field takes a word", field.name),
                    );
                }
            };
            self.blame(value, field.set(machine, actor.address, number))?;
        }
        Ok(())
    }

    pub(super) fn actor(&self, cast: &Cast, name: &At<String>) -> Result<Actor> {
        let known = cast.keys().map(String::as_str);
        cast.get(&**name)
            .map_or_else(|| self.refuse(name, unknown("sprite", name, known)), |actor| Ok(*actor))
    }
}
