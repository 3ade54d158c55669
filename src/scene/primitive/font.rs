//! A small stroke font.

use glam::Vec2;

use crate::{Error, Result};

const GAP: f32 = 2.1;
const SPACE: f32 = 3.0;
const LINE_HEIGHT: f32 = 9.0;

/// The strokes of a character, separated by spaces. Each pair of digits is a point on a grid that is
/// 6 high.
fn strokes(character: char) -> Option<&'static str> {
    Some(match character.to_ascii_uppercase() {
        'A' => "002640 1131",
        'B' => "003041423303 3344453606 0600",
        'C' => "4536160501103041",
        'D' => "00204244260600",
        'E' => "46060040 0333",
        'F' => "460600 0333",
        'G' => "45361605011030414323",
        'H' => "0006 4046 0343",
        'I' => "0006",
        'J' => "3631201001",
        'K' => "0006 461340 0313",
        'L' => "060030",
        'M' => "0006326660",
        'N' => "00064046",
        'O' | '0' => "100105163645413010",
        'P' => "00063645433202",
        'Q' => "100105163645413010 3250",
        'R' => "00063645443303 2340",
        'S' => "453616050413334241301001",
        'T' => "0646 2620",
        'U' => "060110304146",
        'V' => "062046",
        'W' => "0610345066",
        'X' => "0046 0640",
        'Y' => "062346 2320",
        'Z' => "06460040",
        '1' => "052620",
        '2' => "05163645440040",
        '3' => "05163645443323 334241301001",
        '4' => "30360242",
        '5' => "460604344341301001",
        '6' => "36160501103041423303",
        '7' => "064610",
        '8' => "13040516364544331302011030414233",
        '9' => "10304145361605041343",
        '!' => "0602 0000",
        '?' => "05163645442322 2020",
        '.' => "0000",
        '-' => "0333",
        '+' => "0343 2125",
        _ => return None,
    })
}

/// The line segments of a text, with each line centered.
pub(super) fn segments(text: &str) -> Result<Vec<[Vec2; 2]>> {
    let mut segments: Vec<[Vec2; 2]> = Vec::new();
    for (row, line) in text.lines().enumerate() {
        let (first, mut pen) = (segments.len(), Vec2::new(0.0, row as f32 * -LINE_HEIGHT));
        for character in line.chars() {
            if character == ' ' {
                pen.x += SPACE;
                continue;
            }
            let unknown = || Error::Invalid(format!("`text` cannot show `{character}`"));
            let mut right = pen.x;
            for stroke in strokes(character).ok_or_else(unknown)?.split(' ') {
                let point =
                    |xy: &[u8; 2]| pen + Vec2::from(xy.map(|digit| f32::from(digit - b'0')));
                let points: Vec<Vec2> = stroke.as_bytes().as_chunks().0.iter().map(point).collect();
                right = points.iter().fold(right, |right, point| right.max(point.x));
                segments.extend(points.windows(2).map(|ends| [ends[0], ends[1]]));
            }
            pen.x = right + GAP;
        }
        segments[first..].as_flattened_mut().iter_mut().for_each(|point| point.x -= pen.x / 2.0);
    }
    Ok(segments)
}
