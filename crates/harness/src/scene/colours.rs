//! Noticing art that its slice shows in other colours than it was drawn in.

use std::cmp::Reverse;

use blitbob_art::{Picture, Rgb};

/// Colours this close in each component pass for the same: two steps of the Amiga's sixteen.
const NEAR: u8 = 34;

/// A warning about the opaque colour of a true-colour picture that `palette` matches worst, if it
/// is far off. Indexed art is often drawn for another palette on purpose.
pub(super) fn recoloured(picture: &Picture, palette: &[Rgb]) -> Option<String> {
    if picture.indices().is_some() {
        return None;
    }
    let shown = picture.remap_bob(palette).ok()?;
    let change = |[from, to]: &[Rgb; 2]| (0..3).map(|n| from[n].abs_diff(to[n])).max();
    let pixels = picture.to_rgb().into_iter().zip(shown.to_rgb()).zip(picture.mask());
    let worst = pixels
        .filter_map(|((from, to), opaque)| opaque.then_some([from, to]))
        .min_by_key(|pair| Reverse(change(pair)))
        .filter(|pair| change(pair) > Some(NEAR))?;
    let [from, to] = worst.map(hex::encode);
    Some(format!(
        "#{from} is drawn as #{to}, the slice's nearest colour; give the slice a `palette` that has it, \
         or set `remap = true` if this is meant"
    ))
}
