//! Ambient light as nine spherical harmonics, after Ramamoorthi and Hanrahan, "An Efficient
//! Representation for Irradiance Environment Maps" (2001).

use std::f64::consts::{PI, TAU};

use glam::{DVec3, Vec3};

use crate::Result;
use crate::error::ensure;

/// The factor that scales each of [`monomials`] to unit norm over the sphere.
const NORMS: [f64; 9] = [
    0.282_094_792, // sqrt(1 / 4 pi)
    0.488_602_512, // sqrt(3 / 4 pi)
    0.488_602_512,
    0.488_602_512,
    1.092_548_431, // sqrt(15 / 4 pi)
    1.092_548_431,
    0.315_391_565, // sqrt(5 / 16 pi)
    1.092_548_431,
    0.546_274_215, // sqrt(15 / 16 pi)
];

/// The fraction of each harmonic that a matte surface reflects: 1, 2/3 and 1/4 by band.
const MATTE: [f64; 9] = [1.0, 2.0 / 3.0, 2.0 / 3.0, 2.0 / 3.0, 0.25, 0.25, 0.25, 0.25, 0.25];

fn monomials(DVec3 { x, y, z }: DVec3) -> [f64; 9] {
    [1.0, y, z, x, x * y, y * z, 3.0 * z * z - 1.0, z * x, x * x - y * y]
}

/// Light that arrives from all around.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ambient {
    /// Linear radiance projected on the orthonormal real harmonics that are positive multiples of
    /// 1, y, z, x, xy, yz, 3zz - 1, zx and xx - yy, in world space.
    pub coefficients: [Vec3; 9],
}

impl Default for Ambient {
    /// A cool sky over a warm, darker ground.
    fn default() -> Self {
        Self::gradient(
            Vec3::new(0.37, 0.40, 0.46),
            Vec3::new(0.29, 0.29, 0.31),
            Vec3::new(0.20, 0.19, 0.185),
        )
    }
}

impl Ambient {
    /// The same linear color from every direction.
    pub fn uniform(color: Vec3) -> Self {
        Self::gradient(color, color, color)
    }

    /// The light under which a white matte surface shows `sky` when it faces up, `horizon` when it
    /// faces sideways and `ground` when it faces down. The colors are linear.
    pub fn gradient(sky: Vec3, horizon: Vec3, ground: Vec3) -> Self {
        // horizon + slope y + bend yy, where yy = 1/3 - (3zz - 1)/6 - (xx - yy)/2 on the sphere.
        let slope = (sky - ground) / 2.0;
        let bend = (sky + ground) / 2.0 - horizon;
        let mut terms = [Vec3::ZERO; 9];
        terms[0] = horizon + bend / 3.0;
        terms[1] = slope;
        terms[6] = -bend / 6.0;
        terms[8] = -bend / 2.0;
        Self { coefficients: std::array::from_fn(|i| terms[i] / (NORMS[i] * MATTE[i]) as f32) }
    }

    /// The light of a panorama: rows of `width` linear RGB pixels, from straight up to straight
    /// down. The middle column looks along -Z, with +X to its right.
    ///
    /// # Errors
    /// If the pixels do not make whole rows, or one is not finite.
    pub fn equirectangular(width: usize, pixels: &[[f32; 3]]) -> Result<Self> {
        ensure!(
            !pixels.is_empty() && pixels.len().is_multiple_of(width),
            "a panorama of {} pixels is not whole rows of {width}",
            pixels.len()
        );
        // The harmonics are sampled at points, so a coarse image has its pixels subdivided.
        const MIN_SAMPLES: usize = 256;
        let height = pixels.len() / width;
        let columns = width * MIN_SAMPLES.div_ceil(width);
        let rows = height * MIN_SAMPLES.div_ceil(height);
        let headings: Vec<_> = (0..columns)
            .map(|column| (TAU * ((column as f64 + 0.5) / columns as f64 - 0.5)).sin_cos())
            .collect();

        let mut sums = [DVec3::ZERO; 9];
        for row in 0..rows {
            let polar = |step: f64| PI * (row as f64 + step) / rows as f64;
            let (radius, y) = polar(0.5).sin_cos();
            let solid_angle = (polar(0.0).cos() - polar(1.0).cos()) * TAU / columns as f64;
            let line = &pixels[row / (rows / height) * width..][..width];
            for (pixel, headings) in line.iter().zip(headings.chunks(columns / width)) {
                let light = Vec3::from(*pixel).as_dvec3() * solid_angle;
                for (sin, cos) in headings {
                    let terms = monomials(DVec3::new(radius * sin, y, -radius * cos));
                    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += light * term);
                }
            }
        }
        let coefficients = std::array::from_fn(|i| (sums[i] * NORMS[i]).as_vec3());
        ensure!(
            coefficients.iter().all(|c| c.is_finite()),
            "a pixel of the panorama is not finite"
        );
        Ok(Self { coefficients })
    }

    /// This light, `factor` times as bright.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        Self { coefficients: self.coefficients.map(|coefficient| coefficient * factor) }
    }

    /// The linear color of a white matte surface with this unit normal, as `ashfx_ambient` gives it.
    pub fn at(&self, normal: Vec3) -> Vec3 {
        let terms = self.matte().into_iter().zip(monomials(normal.as_dvec3()));
        terms.map(|(factor, term)| factor * term as f32).sum::<Vec3>().max(Vec3::ZERO)
    }

    /// The coefficients of 1, x, y, z, xy, yz, zx, zz and xx - yy in [`Self::at`].
    pub(super) fn polynomial(&self) -> [Vec3; 9] {
        let [one, y, z, x, xy, yz, zonal, zx, xx_yy] = self.matte();
        [one - zonal, x, y, z, xy, yz, zx, 3.0 * zonal, xx_yy]
    }

    fn matte(&self) -> [Vec3; 9] {
        std::array::from_fn(|i| self.coefficients[i] * (NORMS[i] * MATTE[i]) as f32)
    }
}
