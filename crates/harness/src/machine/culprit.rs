//! Finding who is behind a wrong pixel: a blit, the 68000, a hardware sprite or a colour register.

use blitbob_blitter::Slots;
use blitbob_chipset::Painted;
use std::collections::BTreeSet;

use blitbob_analysis::{
    Origin, ShownPixel, ShownSprite, ShownWord, Site, is_cookie_cut, shifted_mask, written,
};
use blitbob_art::Rgb;
use blitbob_blitter::{Channel, ChipAddr};
use blitbob_chipset::{ChipRam, NEVER};

use crate::{Blit, Machine};

const BETWEEN_LINES: &str = "\n  ";
/// The sprites have the colour registers after this one.
const SPRITE_COLOURS: usize = 16;
const CALLERS_NAMED: usize = 3;

/// Names who made a pixel of the screen what it was, where the `expected` colour should be.
pub(crate) fn blame_screen(
    machine: &Machine,
    [x, y]: [i32; 2],
    expected: Rgb,
    is_recoloured: bool,
) -> String {
    let Some(shown) = machine.probes.shown_pixel(machine.chips(), x as u32, y as u32) else {
        return "what the beam showed there is not being recorded, so nobody can be named".into();
    };
    let painted = &shown.painted;
    let wrong_planes = wrong_planes(painted, expected);
    let mut sprite_colours = painted.palette.iter().enumerate().skip(SPRITE_COLOURS + 1);
    let sprite_colour = sprite_colours.find(|(_, colour)| **colour == expected);

    let mut lines = Vec::new();
    if let Some(sprite) = shown.sprite {
        lines.push(tell_of_sprite(machine, sprite));
    } else if painted.is_modified {
        lines.push("HAM made that pixel from its planes and the pixel to its left".into());
        lines.push(blame(machine, &shown.words, u8::MAX));
    } else if let Some(planes) = wrong_planes.filter(|_| !is_recoloured) {
        lines.push(blame(machine, &shown.words, planes));
    }
    // Unused registers are black, which says nothing of a sprite.
    if let Some((register, _)) = sprite_colour.filter(|_| shown.has_sprites && expected != [0; 3])
        && shown.sprite.is_none()
    {
        lines.push(format!(
            "the expected colour is COLOR{register:02}, a hardware sprite's, and no sprite shows there"
        ));
    }
    if !painted.is_modified {
        lines.push(tell_of_colour(machine, &shown, lines.is_empty()));
    }
    lines.join(BETWEEN_LINES)
}

/// A bit for each plane that differs from the nearest value that gives the `expected` colour.
fn wrong_planes(painted: &Painted, expected: Rgb) -> Option<u8> {
    let values = (0..).zip(&painted.by_planes).filter(|(_, colour)| **colour == expected);
    let wrong = values.map(|(value, _)| value ^ painted.planes);
    wrong.filter(|&it| it != 0).min_by_key(|it| it.count_ones())
}

/// Who is behind each of some wrong pixels of the screen, each once and the latest blit first.
///
/// A BOB in the wrong place leaves pixels that it has drawn and pixels that it has not, and the
/// last writer of the latter is innocent.
pub(crate) fn suspects(machine: &Machine, pixels: &[([i32; 2], Rgb)]) -> Vec<Suspect> {
    let suspect = |&([x, y], expected): &([i32; 2], Rgb)| {
        let shown = machine.probes.shown_pixel(machine.chips(), x as u32, y as u32)?;
        let names = machine.names();
        let (started, who) = match (shown.sprite, wrong_planes(&shown.painted, expected)) {
            (Some(sprite), _) => (None, format!("hardware sprite {}", sprite.number)),
            (None, None) => (None, names.origin(shown.colour_writer)),
            (None, Some(planes)) => {
                let wrong = wrong_words(&shown.words, planes);
                match setter(machine, &wrong, planes) {
                    Some(blit) => {
                        (Some(blit.start), format!("the {}", with_callers(machine, blit)))
                    }
                    None => (None, names.writer(wrong.iter().find_map(|word| word.writer)?)),
                }
            }
        };
        Some(Suspect { pixel: [x, y], who, started })
    };
    let mut all: Vec<_> = pixels.iter().filter_map(suspect).collect();
    all.sort_by_key(|suspect| std::cmp::Reverse(suspect.started));
    let mut named = BTreeSet::new();
    all.retain(|suspect| named.insert(suspect.who.clone()));
    all
}

/// Who has set a wrong pixel.
pub(crate) struct Suspect {
    pub pixel: [i32; 2],
    pub who: String,
    /// When, if it was a blit.
    pub started: Option<Slots>,
}

fn tell_of_sprite(machine: &Machine, ShownSprite { number, control }: ShownSprite) -> String {
    let data = control.map(|at| {
        let write = machine.probes.last_write(at);
        let writer = write.map(|it| format!(", last written by {}", machine.names().writer(it)));
        format!(
            ", whose position is at {}{}",
            machine.names().place(at),
            writer.unwrap_or_default()
        )
    });
    format!("hardware sprite {number} drew that pixel{}", data.unwrap_or_default())
}

fn tell_of_colour(machine: &Machine, shown: &ShownPixel, is_the_cause: bool) -> String {
    let writer = match shown.colour_writer {
        Origin::Host => "which no instruction has written".into(),
        writer => format!("last written by {}", machine.names().origin(writer)),
    };
    let cause = match shown.painted.depth {
        _ if !is_the_cause => "",
        0 => "; no bitplane is shown there",
        _ => "; the expected colour was not to be had from the planes",
    };
    let (line, register) = (shown.line, shown.painted.register);
    format!("in raster line {line} it showed COLOR{register:02}, {writer}{cause}")
}

/// Names who last wrote a pixel of chip RAM. `words` holds its word and its bit in each plane,
/// and `planes` has a bit for those that are wrong.
pub(crate) fn blame_words(machine: &Machine, words: &[(ChipAddr, u16)], planes: u8) -> String {
    let words = (0..).zip(words).map(|(plane, &(address, bit))| ShownWord {
        plane,
        address,
        bit,
        writer: machine.probes.last_write(address),
        before: NEVER,
    });
    blame(machine, &words.collect::<Vec<_>>(), planes)
}

fn wrong_words(words: &[ShownWord], planes: u8) -> Vec<&ShownWord> {
    words.iter().filter(|word| planes >> word.plane & 1 != 0).collect()
}

/// The latest blit that wrote one of the `wrong` words and passes a test.
fn latest_blit<'a>(
    machine: &'a Machine,
    wrong: &[&ShownWord],
    planes: u8,
    test: &dyn Fn(&Blit, &ShownWord) -> bool,
) -> Option<&'a Blit> {
    // A failure speaks of the lowest wrong plane. Where that is not known, any may be the cause.
    let together = if planes == u8::MAX { wrong.len().max(1) } else { 1 };
    let is_behind = |blit: &Blit, word: &ShownWord| {
        blit.start < word.before
            && word.writer.is_none_or(|by| by.blitted)
            && writes(blit, word.address)
            && test(blit, word)
    };
    wrong.chunks(together).find_map(|words| {
        let recent = machine.frame().blits.iter().chain(&machine.probes.open_record().blits);
        let mut blits = machine.probes.earlier_blits().chain(recent).rev();
        blits.find(|blit| words.iter().any(|word| is_behind(blit, word)))
    })
}

/// The latest whose mask was not clear at the pixel.
fn setter<'a>(machine: &'a Machine, wrong: &[&ShownWord], planes: u8) -> Option<&'a Blit> {
    let ram = machine.chips().ram();
    latest_blit(machine, wrong, planes, &|blit, word| {
        !is_transparent(blit, ram, word.address, word.bit)
    })
}

fn blame(machine: &Machine, words: &[ShownWord], planes: u8) -> String {
    let frame = machine.frame();
    if !frame.has_blits {
        return "blits are not being recorded, so none can be named".into();
    }
    let wrong = wrong_words(words, planes);
    let sets = setter(machine, &wrong, planes);
    let passes_over = latest_blit(machine, &wrong, planes, &|_, _| true)
        .filter(|blit| sets.is_none_or(|sets| sets.start != blit.start));
    let is_now = wrong.iter().all(|word| word.before == NEVER);
    let mut lines = Vec::new();
    for (blit, lead) in [
        (sets, "that pixel was last set by"),
        (passes_over, "its word was last written, with the mask clear at that pixel, by"),
    ] {
        let Some(blit) = blit else { continue };
        let is_unfinished = is_now && is_running(machine, blit);
        let lead = if is_unfinished { "its word belongs to the unfinished" } else { lead };
        lines.extend(tell_of(machine, lead, blit));
    }
    let mut writers = wrong.iter().filter_map(|word| word.writer);
    if let Some(write) = writers.find(|write| !write.blitted || lines.is_empty()) {
        lines.push(format!("its word was last written by {}", machine.names().writer(write)));
        lines.extend(machine.frames.known_of(Site::of(write.origin, ChipAddr(0))));
    }
    let mut told = BTreeSet::new();
    lines.retain(|line| told.insert(line.clone()));
    if lines.is_empty() {
        "no recent blit set that pixel".into()
    } else {
        lines.join(BETWEEN_LINES)
    }
}

fn is_running(machine: &Machine, blit: &Blit) -> bool {
    let latest = machine.frame().blits.last().or(machine.probes.earlier_blits().next_back());
    latest.is_some_and(|it| it.start == blit.start) && machine.chips().blitter().signals().working
}

fn with_callers(machine: &Machine, blit: &Blit) -> String {
    let names = machine.names();
    format!("{}{}", names.blit(blit), names.called_from(blit.callers, CALLERS_NAMED))
}

fn tell_of(machine: &Machine, lead: &str, blit: &Blit) -> Vec<String> {
    let article = if lead.ends_with(" by") { " the" } else { "" };
    let when = match machine.pass_at(blit.start) {
        Some(pass) => format!(" in pass {pass}"),
        None if blit.start < machine.frame().start => " of an earlier frame".into(),
        None => String::new(),
    };
    let registers = blit.registers.to_string().trim_end().replace('\n', "\n    ");
    let site = Site::of(blit.origin, blit.registers.pointers[Channel::D as usize]);
    let who = with_callers(machine, blit);
    let told = format!("{lead}{article} {who}, at {}{when}\n    {registers}", blit.position);
    [told].into_iter().chain(machine.frames.known_of(site)).collect()
}

fn writes(blit: &Blit, word: ChipAddr) -> bool {
    written(&blit.registers).iter().any(|row| row.contains(&word.0))
}

/// Whether a cookie cut's mask, shifted, is clear at a bit of a word that it writes.
fn is_transparent(blit: &Blit, ram: &ChipRam, word: ChipAddr, pixel: u16) -> bool {
    let place = || blit.registers.addresses(Channel::D).position(|at| at == word);
    is_cookie_cut(&blit.registers)
        && place().is_some_and(|n| shifted_mask(&blit.registers, ram, n as u32) & pixel == 0)
}
