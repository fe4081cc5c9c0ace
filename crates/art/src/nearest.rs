//! Finding a palette's nearest colour, many times over.

use crate::Rgb;

/// Colours are sorted into cubes of this side. Only a few of the palette can be nearest in one.
const SIDE: u8 = 8;
const CUBES: usize = 256 / SIDE as usize;

pub(crate) struct Nearest<'a> {
    palette: &'a [Rgb],
    /// The indices, with the one that wins a tie first.
    order: Vec<u8>,
    /// Those that can be nearest in each cube, once it has been met.
    rivals: Vec<Vec<u8>>,
}

fn distance(a: Rgb, b: Rgb) -> u32 {
    a.into_iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
}

impl<'a> Nearest<'a> {
    pub fn new(palette: &'a [Rgb], order: Vec<u8>) -> Self {
        Self { palette, order, rivals: vec![Vec::new(); CUBES.pow(3)] }
    }

    pub fn index(&mut self, colour: Rgb) -> u8 {
        let entry = |index: u8| self.palette[usize::from(index)];
        let cube = colour.iter().fold(0, |cube, part| cube * CUBES + usize::from(part / SIDE));
        let rivals = &mut self.rivals[cube];
        if rivals.is_empty() {
            let low = colour.map(|part| part / SIDE * SIDE);
            let least =
                |to: Rgb| distance(to, [0, 1, 2].map(|n| to[n].clamp(low[n], low[n] + (SIDE - 1))));
            let far_side =
                |to: Rgb, n: usize| low[n] + if to[n] < low[n] + SIDE / 2 { SIDE - 1 } else { 0 };
            let most = |to: Rgb| distance(to, [0, 1, 2].map(|n| far_side(to, n)));
            let bound = self.order.iter().map(|&index| most(entry(index))).min().unwrap_or(0);
            rivals.extend(self.order.iter().filter(|&&index| least(entry(index)) <= bound));
        }
        rivals.iter().copied().min_by_key(|&index| distance(colour, entry(index))).unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::{Nearest, distance};

    #[test]
    fn it_equals_a_search_of_the_whole_palette() {
        let noise = |n: u32| {
            let [red, green, blue, _] =
                (n.wrapping_mul(0x9E37_79B1) >> 3).wrapping_mul(0x85EB_CA77).to_be_bytes();
            [red, green, blue]
        };
        let palette: Vec<_> = (0..256).map(|n| noise(n % 200)).collect();
        let mut nearest = Nearest::new(&palette, (0..=255).rev().collect());
        for colour in (100..20_000).map(noise) {
            let plain =
                (0..=255).rev().min_by_key(|&index| distance(colour, palette[usize::from(index)]));
            assert_eq!(Some(nearest.index(colour)), plain);
        }
    }
}
