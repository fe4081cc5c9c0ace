//! Pictures written as text, one character a pixel.

use std::fmt::Write;

/// The characters for colours 0 to 63. `0` may be written for `.`.
const COLOURS: &[u8; 64] = b".123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+*";
const ANYTHING: char = '?';
const NOT_ZERO: char = '#';
/// A failure shows at most this much around the first difference.
const SHOWN: [usize; 2] = [48, 32];

pub(crate) fn letter(index: u8) -> char {
    COLOURS.get(usize::from(index)).map_or('@', |&letter| letter.into())
}

/// The rows of a text picture. Blank lines and the space around each row do not count.
pub(crate) fn parse(text: &str) -> Result<Vec<Vec<char>>, String> {
    let rows: Vec<Vec<char>> =
        text.split_whitespace().map(|row| row.replace('0', ".").chars().collect()).collect();
    let known = |pixel: &char| {
        [ANYTHING, NOT_ZERO].contains(pixel)
            || pixel.is_ascii() && COLOURS.contains(&(*pixel as u8))
    };
    if let Some(pixel) = rows.iter().flatten().find(|pixel| !known(pixel)) {
        return Err(format!(
            "`{pixel}` is no pixel: use `.`, 1-9, a-z, A-Z, `+` and `*` for colours 0 to 63, `#` for any but 0, `?` for any"
        ));
    }
    let width = rows.first().ok_or("the text picture is empty")?.len();
    match rows.iter().position(|row| row.len() != width) {
        Some(n) => Err(format!(
            "row {} of the text picture has {} pixels, but the first has {width}",
            n + 1,
            rows[n].len()
        )),
        None => Ok(rows),
    }
}

pub(crate) fn matches(expected: char, actual: u8) -> bool {
    expected == ANYTHING || expected == letter(actual) || expected == NOT_ZERO && actual != 0
}

/// The colour that a character stands for, if it is only one.
pub(crate) fn index_of(pixel: char) -> Option<u8> {
    COLOURS.iter().position(|&letter| char::from(letter) == pixel).map(|index| index as u8)
}

/// Expected and actual rows next to each other, with a third picture that marks the differences.
/// `corner` is where the rows lie in their raster, and `focus` the place to keep in sight.
pub(crate) fn side_by_side(
    expected: &[Vec<char>],
    actual: &[u8],
    corner: [i32; 2],
    focus: [usize; 2],
    bits: bool,
) -> String {
    let size = [expected[0].len(), expected.len()];
    let [columns, rows] = [0, 1].map(|axis| {
        let first =
            focus[axis].saturating_sub(SHOWN[axis] / 2).min(size[axis].saturating_sub(SHOWN[axis]));
        first..size[axis].min(first + SHOWN[axis])
    });
    let width = columns.len().max("expected".len());
    let left = format!("x={}", corner[0] + columns.start as i32);
    let mut text = format!("{left:>8}  {:width$}  {:width$}  differs", "expected", "actual");
    for y in rows {
        let pixels = || columns.clone().map(|x| (expected[y][x], actual[y * size[0] + x]));
        let wanted: String = pixels().map(|(wanted, _)| wanted).collect();
        let found: String = pixels()
            .map(|(_, found)| if bits && found == 1 { NOT_ZERO } else { letter(found) })
            .collect();
        let marks: String = pixels()
            .map(|(wanted, found)| if matches(wanted, found) { '.' } else { 'X' })
            .collect();
        let row = format!("y={}", corner[1] + y as i32);
        let _ = write!(text, "\n{row:>8}  {wanted:width$}  {found:width$}  {marks}");
    }
    text
}
