//! The tables and keys of a scene file, as plain values.
//!
//! Positions and lengths are in world space, angles in degrees and times in seconds. In a file, paths
//! are relative to that file. `docs/scene-file.md` lists every default.

mod animation;
mod camera;
mod crystal;
mod cut;
mod ink;
mod light;
mod mesh;
mod object;
mod panel;
mod paths;
mod replacement;
mod revise;
mod scratch;
mod slice;
mod table;
mod text;
mod toon;

use std::path::PathBuf;

use glam::{EulerRot, Quat};

pub use super::color::Color;
pub use animation::Playing;
pub use camera::{Camera, Orbit};
pub use crystal::{Crystal, Preset};
pub use cut::{Axis, BoxCutter, CapColor, Cut, Edge, Hatch, Plane, Remove, Space, SphereCutter};
pub use ink::{Counted, Ink, Level, Splat, Spray, Storage};
pub use light::{Ambient, Light};
pub use mesh::{Mesh, Primitive};
pub use object::{Anchor, Object, Scale, Shading};
pub use panel::{Halftone, Mask, Panel, SpeedLines};
pub use replacement::Replacement;
pub use scratch::{Mapping, Scratch, Stroke};
pub use slice::{Slice, SlicePlane};
use table::table;
pub use toon::{Outline, Toon};

/// The newest version of the scene file.
pub const VERSION: u32 = 1;

/// A point or a direction.
pub type Xyz = [f32; 3];

table! {
    /// A whole scene file.
    pub struct Scene {
        /// The version of the format that the file was written for.
        pub version: Option<u32> = None,
        /// What shows where nothing is drawn.
        pub background: Color = Color::default(),
        /// The clock when the scene opens. Saved paint is as of this time.
        pub time: f64 = 0.0,
        /// The color that each team sprays by hand in the studio, from team 0 on.
        pub team_colors: Vec<Color> = Vec::new(),
        /// Where the scene is seen from.
        pub camera: Camera = Camera::default(),
        /// How the camera moves.
        pub orbit: Orbit = Orbit::default(),
        /// The main light.
        pub light: Light = Light::default(),
        /// The light from all around.
        pub ambient: Ambient = Ambient::default(),
        /// The ink that objects share.
        pub ink: Level = Level::default(),
        /// The comic panels.
        pub panel: Vec<Panel> = Vec::new(),
        /// The objects.
        pub object: Vec<Object> = Vec::new(),
        /// The sprays that shoot ink at the objects.
        pub spray: Vec<Spray> = Vec::new(),
    }
    unsaved {
        /// The file that it was loaded from. Saving elsewhere keeps that file's comments, and keeps
        /// relative the paths that were relative to it.
        pub file: Option<PathBuf>,
    }
}

impl Scene {
    /// Whether any object is a part of the level.
    pub fn has_level(&self) -> bool {
        self.object.iter().any(|object| object.level_ink().is_some())
    }

    /// The panels that are not hidden, each with its index.
    pub fn shown_panels(&self) -> impl Iterator<Item = (usize, &Panel)> {
        self.panel.iter().enumerate().filter(|(_, panel)| !panel.hidden)
    }

    /// The index of the object that is marked `main`, or else of the first.
    pub fn main_object(&self) -> Option<usize> {
        let marked = self.object.iter().position(|object| object.main);
        marked.or((!self.object.is_empty()).then_some(0))
    }
}

/// A rotation by degrees about the fixed X axis, then Y, then Z.
fn turn(degrees: impl Into<Xyz>) -> Quat {
    let [x, y, z] = degrees.into().map(|angle| f64::from(angle).to_radians());
    glam::DQuat::from_euler(EulerRot::XYZEx, x, y, z).as_quat()
}

/// A sine wave from -1 to 1 that is 0 at time 0. With a period of 0 it is always 0.
fn wave(time: f64, period: f32) -> f32 {
    let cycles = if period == 0.0 { 0.0 } else { time / f64::from(period) };
    (cycles.fract() * std::f64::consts::TAU).sin() as f32
}

/// The angle reached at `rate` degrees a second, modulo 360.
fn turned(rate: f32, time: f64) -> f32 {
    (f64::from(rate) * time % 360.0) as f32
}
