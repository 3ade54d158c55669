//! Where a spray's shots go.

use glam::{Vec2, Vec3};

use crate::Result;
use crate::error::{check_fraction, ensure};
use crate::ink::Splat;
use crate::mesh::Ray;
use crate::scene::schema::Spray;

pub(super) fn check(spray: &Spray) -> Result<()> {
    ensure!(spray.from != spray.target, "`from` and `target` are the same point");
    ensure!((0.0..=180.0).contains(&spray.spread), "`spread` is outside 0 to 180");
    ensure!(spray.rate >= 0.0, "`rate` is negative");
    check_fraction("`variety`", spray.variety)?;
    shot(&Spray { variety: 0.0, ..*spray }, 0, 0).1.check()
}

/// The line of one shot, and its splat, which lacks only a center.
pub(super) fn shot(spray: &Spray, seed: u32, number: u64) -> (Ray, Splat) {
    let [around, off_axis, size] =
        [0, 1, 2].map(|draw| random(seed, number.wrapping_mul(3).wrapping_add(draw)));
    let axis = (Vec3::from(spray.target) - Vec3::from(spray.from)).normalize_or(Vec3::NEG_Y);
    let (right, up) = axis.any_orthonormal_pair();
    // Even over the cone's solid angle.
    let cosine = 1.0 - off_axis * (1.0 - spray.spread.to_radians().cos());
    let aside =
        Vec2::from_angle(around * std::f32::consts::TAU) * (1.0 - cosine * cosine).max(0.0).sqrt();
    let direction = axis * cosine + right * aside.x + up * aside.y;
    let size = 1.0 - spray.variety * size;
    let splat = Splat {
        inner: spray.inner * size,
        outer: spray.outer * size,
        color: spray.color.linear(),
        team: spray.team,
        direction: Some(direction),
        ..Splat::default()
    };
    (Ray { origin: spray.from.into(), direction }, splat)
}

/// A number from 0 up to 1, by SplitMix64.
fn random(seed: u32, index: u64) -> f32 {
    let mut x = (index ^ u64::from(seed) << 32).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (x >> 40) as f32 / (1 << 24) as f32
}
