//! The `[object.cut]` table.

use std::path::PathBuf;

use glam::{Mat4, Vec3};
use serde::{Deserialize, Serialize};

use super::table::{choice, table};
use super::{Color, Xyz, turn, wave};
use crate::Result;
use crate::cut::{self, Cutter};
use crate::error::ensure;
use crate::gpu::Texture;

table! {
    /// What is removed from an object. It has one of `axis`, `planes`, `box` and `sphere`.
    pub struct Cut {
        /// Keeps what lies at or above `at` along this axis.
        pub axis: Option<Axis> = None,
        /// The position along `axis`.
        pub at: f32 = 0.0,
        /// Up to six planes.
        pub planes: Vec<Plane> = Vec::new(),
        /// How the planes combine.
        pub remove: Remove = Remove::Any,
        /// Removes the inside of a box.
        pub r#box: Option<BoxCutter> = None,
        /// Removes the inside of a sphere.
        pub sphere: Option<SphereCutter> = None,
        /// The space that the cutter is given in.
        pub space: Space = Space::World,
        /// Keeps what would be removed, and removes the rest.
        pub invert: bool = false,
        /// Moves the cutter to and fro.
        pub sway: Xyz = [0.0; 3],
        /// The time of one full swing of `sway`.
        pub period: f32 = 4.0,
        /// Closes the cut with a cap of this color.
        pub cap: Option<CapColor> = None,
        /// An image that multiplies the cap's color.
        pub cap_texture: Option<PathBuf> = None,
        /// The size of one repeat of that image.
        pub cap_texture_size: f32 = cut::Cap::default().texture_size,
        /// Parallel lines on the cap.
        pub hatch: Option<Hatch> = None,
        /// A line or a glow along the cut.
        pub edge: Option<Edge> = None,
    }
}

/// The color of a cap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum CapColor {
    /// The same everywhere.
    One(Color),
    /// Each part's own, written `"part"`.
    Part,
}

impl TryFrom<String> for CapColor {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text == "part" {
            return Ok(Self::Part);
        }
        Color::try_from(text).map(Self::One).map_err(|cause| cause + ", nor \"part\"")
    }
}

impl From<CapColor> for String {
    fn from(color: CapColor) -> Self {
        match color {
            CapColor::One(color) => color.into(),
            CapColor::Part => "part".into(),
        }
    }
}

choice! {
    /// The space of a cutter.
    #[non_exhaustive]
    pub enum Space {
        /// The world's. The cutter stays in place, and the object moves through it.
        World,
        /// The object's own, after `fit`. The cutter is scaled, turned and moved with it.
        Object,
    }
}

choice! {
    /// An axis of the cutter's space.
    pub enum Axis {
        /// To the right.
        X,
        /// Up.
        Y,
        /// Toward the default camera.
        Z,
    }
}

choice! {
    /// How several planes combine.
    pub enum Remove {
        /// Remove what any plane removes.
        Any,
        /// Remove only what every plane removes.
        All,
    }
}

table! {
    /// A plane that keeps the side its normal points to.
    #[derive(Copy)]
    pub struct Plane {
        /// Any point on it.
        pub point: Xyz,
        /// Its normal.
        pub normal: Xyz,
    }
}

table! {
    /// A box that cuts.
    #[derive(Copy)]
    pub struct BoxCutter {
        /// Its middle.
        pub center: Xyz = [0.0; 3],
        /// The length of each side.
        pub size: Xyz,
        /// Its turn about the fixed X, Y and Z axes.
        pub rotation: Xyz = [0.0; 3],
    }
}

table! {
    /// A sphere that cuts.
    #[derive(Copy)]
    pub struct SphereCutter {
        /// Its middle.
        pub center: Xyz = [0.0; 3],
        /// Its radius.
        pub radius: f32,
    }
}

table! {
    /// The parallel lines of a section drawing.
    #[derive(Copy)]
    pub struct Hatch {
        /// The lines' color.
        pub color: Color = Color::from_linear(cut::Hatch::default().color),
        /// The distance from line to line.
        pub spacing: f32 = cut::Hatch::default().spacing,
        /// The fraction of that distance that a line covers.
        pub weight: f32 = cut::Hatch::default().weight,
        /// The lines' slant.
        pub angle: f32 = cut::Hatch::default().angle.to_degrees(),
    }
}

table! {
    /// An unlit line along a cut, and around its cap.
    #[derive(Copy)]
    pub struct Edge {
        /// Its color.
        pub color: Color = Color::from_linear(cut::Edge::default().color),
        /// Its width.
        pub width: f32 = cut::Edge::default().width,
        /// From 0, a crisp line, to 1, a glow.
        pub glow: f32 = cut::Edge::default().glow,
    }
}

impl Cut {
    /// The library's cut at time 0. `texture` is the image that `cap_texture` names.
    pub(in crate::scene) fn make(&self, texture: Option<Texture>) -> Result<cut::Cut> {
        let given = [
            self.axis.is_some(),
            !self.planes.is_empty(),
            self.r#box.is_some(),
            self.sphere.is_some(),
        ];
        ensure!(
            given.into_iter().filter(|&given| given).count() == 1,
            "it needs exactly one of `axis`, `planes`, `box` and `sphere`"
        );
        let hatch = self.hatch.map(|Hatch { color, spacing, weight, angle }| cut::Hatch {
            color: color.linear(),
            spacing,
            weight,
            angle: angle.to_radians(),
        });
        let cap = match self.cap {
            Some(CapColor::One(color)) => Some(color),
            Some(CapColor::Part) => Some(Color::WHITE),
            None => (texture.is_some() || hatch.is_some()).then_some(Color::WHITE),
        };
        let texture_size = self.cap_texture_size;
        let mut cut = cut::Cut {
            cutter: Cutter::Planes { planes: Vec::new(), remove: cut::Remove::Any },
            space: match self.space {
                Space::World => cut::Space::World,
                Space::Object => cut::Space::Object,
            },
            invert: self.invert,
            cap: cap.map(|color| cut::Cap {
                color: color.linear(),
                part_colors: Vec::new(),
                texture,
                texture_size,
                hatch,
            }),
            edge: self.edge.map(|Edge { color, width, glow }| cut::Edge {
                color: color.linear(),
                width,
                glow,
            }),
        };
        self.place(&mut cut.cutter, Mat4::IDENTITY, 0.0);
        cut.validate().map(|()| cut)
    }

    /// Moves the cutter that [`Cut::make`] made to where it is at `time`, without allocating.
    /// `mesh_from_fitted` undoes the object's `fit`.
    pub(in crate::scene) fn place(&self, cutter: &mut Cutter, mesh_from_fitted: Mat4, time: f64) {
        let from_keys = if self.space == Space::Object { mesh_from_fitted } else { Mat4::IDENTITY };
        let (sway, scale) = (Vec3::from(self.sway) * wave(time, self.period), from_keys.x_axis.x);
        let moved = |point: Vec3| from_keys.transform_point3(point + sway);
        if let Some(SphereCutter { center, radius }) = self.sphere {
            *cutter = Cutter::Sphere { center: moved(center.into()), radius: radius * scale };
        } else if let Some(BoxCutter { center, size, rotation }) = self.r#box {
            *cutter = Cutter::Box {
                center: moved(center.into()),
                size: Vec3::from(size) * scale,
                rotation: turn(rotation),
            };
        } else if let Cutter::Planes { planes, remove } = cutter {
            let axis =
                self.axis.map(|axis| Vec3::AXES[axis as usize]).map(|axis| (axis * self.at, axis));
            let given = self.planes.iter().map(|plane| (plane.point.into(), plane.normal.into()));
            planes.clear();
            planes.extend(
                given.chain(axis).map(|(point, normal)| cut::Plane { point: moved(point), normal }),
            );
            *remove = match self.remove {
                Remove::Any => cut::Remove::Any,
                Remove::All => cut::Remove::All,
            };
        }
    }
}
