//! How many texels the splats of a scene need.

use crate::ink::Splat;
use crate::scene::schema::Spray;

/// A splat keeps its shape down to a radius of this many texels. That is enough for a spray, since the errors
/// in the areas of its many shots cancel.
const SHAPE_TEXELS: f32 = 3.0;
/// A texel scores whole or not at all. From a radius of this many up, one splat's area is true to about 2%.
const SCORE_TEXELS: f32 = 14.0;
/// A default is near enough if it gives this fraction of what is needed.
const NEAR: f32 = 0.8;

/// The least radii. Each is infinite if there is no such splat.
#[derive(Debug, Clone, Copy)]
pub(super) struct SplatSizes {
    /// The radius of the ink that a splat in a `splats` list leaves: about halfway between its two radii.
    listed: f32,
    /// The outer radius of a listed splat, or of a spray's shots.
    outer: f32,
}

impl SplatSizes {
    pub fn new(splats: &[Splat], sprays: &[Spray]) -> Self {
        let listed = splats.iter().map(|splat| splat.inner.midpoint(splat.outer));
        let outer = splats.iter().map(|it| it.outer).chain(sprays.iter().map(|it| it.outer));
        Self {
            listed: listed.fold(f32::INFINITY, f32::min),
            outer: outer.fold(f32::INFINITY, f32::min),
        }
    }

    /// The texels to a world unit that they call for.
    pub fn density(self) -> f32 {
        (SCORE_TEXELS / self.listed).max(SHAPE_TEXELS / self.outer)
    }

    /// Warns if a splat can miss every texel, or if a default `density` could not follow the splats. `key` is the
    /// scene's key that sets the density, and `value` is what that is now.
    pub fn warning(
        self,
        density: f32,
        is_default: bool,
        (key, value): (&str, f32),
    ) -> Option<String> {
        let needs =
            |needed: f32| format!("it needs a `{key}` of {}", (value * needed / density).ceil());
        let (Self { outer, .. }, least) =
            (self, if is_default { NEAR * SHAPE_TEXELS } else { 1.0 });
        if outer * density < least {
            let needs = needs(SHAPE_TEXELS / outer);
            Some(format!(
                "a splat of radius {outer} is small beside a texel, and may not show; {needs}"
            ))
        } else if is_default && density < NEAR * SCORE_TEXELS / self.listed {
            let needs = needs(SCORE_TEXELS / self.listed);
            Some(format!("the smallest splat covers too few texels for a true score; {needs}"))
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_default_that_falls_short_names_the_density_that_is_needed() {
        let sizes = SplatSizes::new(&[Splat { inner: 0.0, outer: 2.0, ..Splat::default() }], &[]);
        let warning = |density, is_default| sizes.warning(density, is_default, ("key", density));
        assert_eq!(warning(sizes.density(), true), None);
        assert!(warning(8.0, true).unwrap().ends_with("true score; it needs a `key` of 14"));
        assert!(warning(1.0, true).unwrap().ends_with("may not show; it needs a `key` of 2"));
        assert_eq!(warning(1.0, false), None);
    }
}
