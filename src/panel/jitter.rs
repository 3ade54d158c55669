//! The hand-drawn wobble of a panel's corners.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::Result;
use crate::error::check_non_negative;

/// Each corner drifts at a steady speed between random targets, in the panel's plane. The path is a
/// function of the panel's seed and time, so it does not depend on the frame rate.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Jitter {
    /// How far a corner can stray, in world units. Where the polygon is narrow, corners stray less, so
    /// that it never folds over.
    pub radius: f32,
    /// World units a second.
    pub speed: f32,
    /// Steps a second, for the "boil" of animation drawn on twos; 0 moves smoothly.
    pub boil: f32,
}

impl Default for Jitter {
    fn default() -> Self {
        Self { radius: 0.02, speed: 0.012, boil: 0.0 }
    }
}

impl Jitter {
    pub(super) fn validate(&self) -> Result<()> {
        check_non_negative("a panel's jitter radius", self.radius)?;
        check_non_negative("a panel's jitter speed", self.speed)?;
        check_non_negative("a panel's jitter boil", self.boil)
    }

    /// How far a corner has strayed.
    ///
    /// The path has legs of one radius each, so the leg at any time is known without walking those
    /// before it. A leg joins two random anchors within half the radius, by way of a random point on
    /// the ellipse that has them as foci; that point is within the radius.
    pub(super) fn offset(&self, seed: u32, corner: usize, time: f64) -> DVec2 {
        let [radius, speed, boil] = [self.radius, self.speed, self.boil].map(f64::from);
        if radius == 0.0 {
            return DVec2::ZERO;
        }
        let time = if boil > 0.0 { (time * boil).floor() / boil } else { time };
        let random = |leg: i64, draw: u64| random([seed.into(), corner as u64, leg as u64, draw]);
        // Corners start at different places in their legs, so they do not all turn at once.
        let legs = time * speed / radius + random(0, 3);
        let (leg, along) = (legs.floor() as i64, legs - legs.floor());

        let anchor = |leg| DVec2::from_angle(TAU * random(leg, 0)) * 0.5 * random(leg, 1).sqrt();
        let (start, end) = (anchor(leg), anchor(leg.wrapping_add(1)));
        let (heading, chord) = (DVec2::from_angle(TAU * random(leg, 2)), end - start);
        let turn = (1.0 - chord.length_squared()) / (2.0 * (1.0 - chord.dot(heading)));
        let target = start + heading * turn;
        radius
            * if along < turn {
                start + heading * along
            } else {
                target.move_towards(end, along - turn)
            }
    }
}

/// A number in [0, 1) from integers, by the SplitMix64 finalizer.
pub(super) fn random<const N: usize>(keys: [u64; N]) -> f64 {
    let hash = keys.into_iter().fold(0_u64, |state, key| {
        let x = (state ^ key).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        x ^ x >> 31
    });
    (hash >> 11) as f64 / (1_u64 << 53) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corners_drift_at_a_steady_speed_within_the_radius() {
        let (jitter, step) = (Jitter::default(), 1e-3);
        let path: Vec<_> =
            (-50_000..50_000).map(|i| jitter.offset(7, 2, f64::from(i) * step)).collect();
        let speeds: Vec<_> = path.windows(2).map(|pair| pair[0].distance(pair[1]) / step).collect();
        let reach = path.iter().map(|offset| offset.length()).fold(0.0, f64::max);
        assert!((0.014..=0.02).contains(&reach), "{reach}");
        assert!(speeds.iter().all(|&speed| speed < 0.012_001), "a corner jumped");
        // Only a step that holds a turn is slower.
        assert!(speeds.iter().filter(|&&speed| speed < 0.011_999).count() <= 121);
    }

    #[test]
    fn boil_holds_each_pose_for_one_step() {
        let jitter = Jitter { boil: 8.0, ..Jitter::default() };
        assert_eq!(jitter.offset(0, 0, 1.0), jitter.offset(0, 0, 1.124));
        assert_ne!(jitter.offset(0, 0, 1.0), jitter.offset(0, 0, 1.126));
    }

    #[test]
    fn seeds_and_corners_take_their_own_paths() {
        let at = |seed, corner| Jitter::default().offset(seed, corner, 3.0);
        assert!(at(0, 0) != at(1, 0) && at(0, 0) != at(0, 1) && at(1, 0) != at(0, 1));
    }
}
