//! How many texels the splats of a scene need.

use crate::ink::Splat;
use crate::scene::schema::Spray;

/// A splat keeps its shape down to a radius of this many texels. The errors in the areas of many shots cancel.
const SHAPE_TEXELS: f32 = 3.0;
/// A texel scores whole or not at all. From this radius up, one splat's area is true to 5%.
const FAIR_TEXELS: f32 = 8.0;
/// From this radius up, it is true to 2%.
const FINE_TEXELS: f32 = 16.0;
/// A default is near enough if it gives this fraction of what is needed.
const NEAR: f32 = 0.8;

/// The least outer radii. Each is infinite if there is no such splat.
#[derive(Debug, Clone, Copy)]
pub(super) struct SplatSizes {
    /// Of the splats that the scene lists.
    listed: f32,
    /// Of those and the shots of its sprays.
    any: f32,
}

impl SplatSizes {
    pub fn new(splats: &[Splat], sprays: &[Spray]) -> Self {
        let listed = splats.iter().map(|splat| splat.outer).fold(f32::INFINITY, f32::min);
        Self { listed, any: sprays.iter().map(|spray| spray.outer).fold(listed, f32::min) }
    }

    /// The texels to a world unit that they call for. It goes past `cheap` only as far as they need, and never
    /// past `most`.
    pub fn density(self, cheap: f32, most: f32) -> f32 {
        let needed = (FAIR_TEXELS / self.listed).max(SHAPE_TEXELS / self.any);
        (FINE_TEXELS / self.listed).min(cheap).max(needed.min(most))
    }

    /// Warns if a splat can miss every texel, or if a default `density` could not follow the splats. `key` is the
    /// scene's key that sets the density, and `value` is what that is now.
    pub fn warning(
        self,
        density: f32,
        is_default: bool,
        (key, value): (&str, f32),
    ) -> Option<String> {
        let least = if is_default { NEAR * SHAPE_TEXELS } else { 1.0 };
        let (radius, texels, effect) = if self.any * density < least {
            (self.any, SHAPE_TEXELS, "may not show")
        } else if is_default && self.listed * density < NEAR * FAIR_TEXELS {
            (self.listed, FAIR_TEXELS, "its score is rough")
        } else {
            return None;
        };
        let needed = (value * texels / (radius * density)).ceil();
        Some(format!(
            "a splat of radius {radius} is small beside a texel, and {effect}; it needs a `{key}` of {needed}"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_default_gives_a_listed_splat_eight_texels_or_warns() {
        for most in (1..200).map(|tenths| tenths as f32 / 10.0) {
            let sizes = SplatSizes { listed: 1.0, any: 1.0 };
            let density = sizes.density(0.5 * most, most);
            assert!(most.min(8.0) <= density && density <= most);
            let warning = sizes.warning(density, true, ("density", density));
            assert_eq!(warning.is_some(), most < NEAR * 8.0, "{most}");
        }
    }
}
