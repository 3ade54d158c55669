//! The paint that a texel or a vertex holds.

use bytemuck::{Pod, Zeroable};

use crate::canvas::{LANES, Taps};

/// sRGB red, green and blue; the amount; the team in the low two bits, under 64ths of a step of the
/// amount; and how near the border with another ink is.
pub(super) type Value = [u8; 6];
pub(super) const BARE: Value = [0; _];
const AMOUNT: usize = 3;

/// `Values` of `ink/paint.comp`: the paint of one tile.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Values {
    pub colors: [[u8; 4]; LANES],
    pub details: [[u8; 2]; LANES],
}

impl Values {
    pub fn get(&self, lane: usize) -> Value {
        let ([r, g, b, amount], [team, border]) = (self.colors[lane], self.details[lane]);
        [r, g, b, amount, team, border]
    }

    /// Takes any bytes, since they may come from a file.
    pub fn set(&mut self, lane: usize, value: Value) {
        let [r, g, b, amount, team, border] = if value[AMOUNT] == 0 { BARE } else { value };
        let border = border.cast_signed().max(-i8::MAX).cast_unsigned();
        (self.colors[lane], self.details[lane]) = ([r, g, b, amount], [team, border]);
    }
}

/// The value between some others. Only the amount is blended, so no new color or team comes about.
pub(super) fn filter(values: &[Value], taps: Taps) -> Value {
    let parts =
        taps.map(|(index, weight)| (f32::from(values[index][AMOUNT]) * weight, values[index]));
    let heaviest = parts.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
    let mut value = heaviest.map_or(BARE, |(_, value)| value);
    value[AMOUNT] = parts.iter().map(|(amount, _)| amount).sum::<f32>().round() as u8;
    value
}
