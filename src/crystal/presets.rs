//! Four gems. Each carries its color as the tint, so it belongs on a white object.

use glam::{Vec2, Vec3};

use super::{Crystal, Layer};

impl Crystal {
    /// Deep green, with long shards like a step cut.
    pub fn emerald() -> Self {
        Self {
            tint: Vec3::new(0.01, 0.72, 0.22),
            layers: [
                Layer { density: 4.0, tiling: Vec2::new(1.5, 0.7), angle: 8.0, depth: 0.7 },
                Layer { density: 5.0, tiling: Vec2::new(0.7, 1.6), angle: 6.0, depth: 1.2 },
            ],
            ior: 1.58,
            ..Self::default()
        }
    }

    /// Glowing orange, with broad shards.
    pub fn amber() -> Self {
        Self {
            tint: Vec3::new(1.0, 0.33, 0.01),
            layers: [
                Layer { density: 3.0, tiling: Vec2::new(1.2, 1.0), angle: 11.0, depth: 0.6 },
                Layer { density: 4.0, tiling: Vec2::new(1.0, 1.5), angle: 7.0, depth: 1.1 },
            ],
            ior: 1.54,
            strength: 2.5,
            ..Self::default()
        }
    }

    /// Pale sea blue, with colored fringes.
    pub fn aquamarine() -> Self {
        Self {
            tint: Vec3::new(0.07, 0.68, 1.0),
            layers: [
                Layer { density: 3.5, tiling: Vec2::new(1.2, 1.0), angle: 9.0, depth: 0.7 },
                Layer { density: 4.5, tiling: Vec2::new(1.0, 1.75), angle: 13.0, depth: 1.3 },
            ],
            ior: 1.58,
            dispersion: 0.025,
            strength: 2.1,
            ..Self::default()
        }
    }

    /// Blood red, with small, busy shards.
    pub fn ruby() -> Self {
        Self {
            tint: Vec3::new(1.0, 0.01, 0.07),
            layers: [
                Layer { density: 4.5, tiling: Vec2::new(1.2, 1.0), angle: 8.0, depth: 0.8 },
                Layer { density: 5.0, tiling: Vec2::new(1.0, 1.75), angle: 6.0, depth: 1.3 },
            ],
            ior: 1.77,
            strength: 2.15,
            facets: 3,
            ..Self::default()
        }
    }
}
