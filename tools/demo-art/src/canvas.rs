//! A small painting kit.

use blitbob_art::{Error, Picture};

use crate::palette::{self, CLEAR};

pub struct Canvas {
    width: i16,
    height: i16,
    pixels: Vec<u8>,
}

/// A pixel that is being painted.
#[derive(Clone, Copy)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

impl Point {
    /// The colour at `level` along a ramp, from 0 to 1, with ordered dither between steps.
    pub fn shade(self, ramp: &[u8], level: f32) -> u8 {
        const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
        let threshold = (f32::from(BAYER[self.y as usize % 4][self.x as usize % 4]) + 0.5) / 16.0;
        // Dithering only part of each step leaves calm bands of flat colour.
        let step = level.clamp(0.0, 1.0) * f32::from(ramp.len() as u8 - 1);
        ramp[(step + 0.5 + (threshold - 0.5) * 0.7) as usize]
    }

    /// The distance from a centre, in units of an ellipse's two radii.
    pub fn reach(self, [x, y]: [f32; 2], [across, down]: [f32; 2]) -> f32 {
        let (dx, dy) = ((self.x - x) / across, (self.y - y) / down);
        (dx * dx + dy * dy).sqrt()
    }
}

impl Canvas {
    pub fn new(width: i16, height: i16) -> Self {
        Self { width, height, pixels: vec![CLEAR; width as usize * height as usize] }
    }

    fn offset(&self, x: i16, y: i16) -> usize {
        y as usize * self.width as usize + x as usize
    }

    /// Beyond an edge, the nearest pixel.
    pub fn get(&self, x: i16, y: i16) -> u8 {
        self.pixels[self.offset(x.clamp(0, self.width - 1), y.clamp(0, self.height - 1))]
    }

    pub fn set(&mut self, x: i16, y: i16, colour: u8) {
        if (0..self.width).contains(&x) && (0..self.height).contains(&y) {
            let at = self.offset(x, y);
            self.pixels[at] = colour;
        }
    }

    /// Gives each pixel the colour that `brush` has for it, if any.
    pub fn paint(&mut self, brush: impl Fn(Point) -> Option<u8>) {
        for y in 0..self.height {
            for x in 0..self.width {
                if let Some(colour) = brush(Point { x: x.into(), y: y.into() }) {
                    self.set(x, y, colour);
                }
            }
        }
    }

    /// Draws rows of letters, each of which `key` turns into a colour. Others draw nothing.
    pub fn stamp(&mut self, left: i16, top: i16, key: &[(char, u8)], rows: &[&str]) {
        for (y, row) in (top..).zip(rows) {
            for (x, letter) in (left..).zip(row.chars()) {
                if let Some(&(_, colour)) = key.iter().find(|(known, _)| *known == letter) {
                    self.set(x, y, colour);
                }
            }
        }
    }

    pub fn into_picture(self) -> Result<Picture, Error> {
        let (width, height) = (self.width as usize, self.height as usize);
        Picture::from_indices(width, height, self.pixels, palette::colours())
    }
}

/// A number from 0 to 1 that looks random, and is always the same for the same two numbers.
pub fn chance(a: i16, b: i16) -> f32 {
    let mut bits = (a as u32).wrapping_mul(0x9E37_79B1) ^ (b as u32).wrapping_mul(0x85EB_CA6B);
    bits = (bits ^ bits >> 15).wrapping_mul(0x2C1B_3C6D);
    bits = (bits ^ bits >> 13).wrapping_mul(0x297A_2D39);
    f32::from((bits >> 16) as u16) / 65536.0
}

/// A line that wanders between -1 and 1, turning at each whole `at`.
pub fn wander(at: f32, seed: i16) -> f32 {
    let [from, to] = [0, 1].map(|step| chance(at.floor() as i16 + step, seed));
    (from + (to - from) * (at - at.floor())) * 2.0 - 1.0
}
