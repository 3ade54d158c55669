//! The `[[object]]` tables.

use std::path::PathBuf;

use glam::{Mat4, Vec3};
use serde::{Deserialize, Serialize};

use super::table::{choice, table};
use super::{
    Color, Crystal, Cut, Ink, Mesh, Outline, Playing, Replacement, Scratch, Slice, Toon, Xyz, turn,
    turned, wave,
};
use crate::Result;
use crate::mesh::Bounds;
use crate::scene::{Model, ModelOptions, primitive};

table! {
    /// A mesh in the scene, with its material and effects.
    pub struct Object {
        /// Its name in messages and reports. By default `object1`, `object2` and so on.
        pub name: Option<String> = None,
        /// Whether it is the object that a model given on the command line replaces.
        pub main: bool = false,
        /// Whether it is left out of pictures and picks. It keeps its paint.
        pub hidden: bool = false,
        /// A primitive or a model.
        pub mesh: Mesh,
        /// A folder from which the model may read files, besides its own.
        pub model_root: Option<PathBuf> = None,
        /// Whether `saved` paint needs the model as release 0.1.0 read it. By default, it does if that
        /// release saved it.
        pub legacy_mesh: Option<bool> = None,
        /// A quad's cells along a side, a sphere's rings, a star's points, or a round shape's sides.
        pub detail: Option<u32> = None,
        /// What the `text` primitive spells.
        pub text: String = String::new(),
        /// Which of the mesh's animations plays, in a loop.
        pub animation: Playing = Playing::default(),
        /// First centers the bounds, and scales their longest side to this.
        pub fit: Option<f32> = None,
        /// The point of the bounds that `fit` puts at the origin.
        pub anchor: Anchor = Anchor::Center,
        /// Then scales the object.
        pub scale: Scale = Scale::default(),
        /// Then turns it about the fixed X, Y and Z axes, in that order.
        pub rotation: Xyz = [0.0; 3],
        /// Then moves it.
        pub position: Xyz = [0.0; 3],
        /// A steady turn about its own axes, in degrees a second.
        pub spin: Xyz = [0.0; 3],
        /// A turn to and fro about its own axes.
        pub rock: Xyz = [0.0; 3],
        /// A move to and fro.
        pub sway: Xyz = [0.0; 3],
        /// The time of one full swing of `rock` or `sway`.
        pub period: f32 = 4.0,
        /// How it is shaded.
        pub material: Shading = Shading::Lit,
        /// Replaces all of a model's own materials.
        pub color: Option<Color> = None,
        /// The color of the parts that have no material of their own, if `color` is not given.
        pub plain_color: Color = Color::WHITE,
        /// An image that replaces all of a model's own materials, and is multiplied by `color`.
        pub texture: Option<PathBuf> = None,
        /// Whether `texture` is cropped to the surface's proportions, in place of being stretched over it.
        pub crop_texture: bool = false,
        /// Cuts out the surface where `texture` is less opaque than this.
        pub alpha_cutoff: f32 = 0.5,
        /// The color of back faces, in place of the front's.
        pub back_color: Option<Color> = None,
        /// The image on back faces, which is multiplied by `back_color`.
        pub back_texture: Option<PathBuf> = None,
        /// From 0, a mirror, to 1, matte. By default a model's own, or else 0.7.
        pub roughness: Option<f32> = None,
        /// From 0, clear, to 1, opaque.
        pub opacity: f32 = 1.0,
        /// Whether it casts a shadow.
        pub shadow: bool = true,
        /// The name of the panel whose content it is.
        pub panel: Option<String> = None,
        /// How a model that replaces it is placed. By default, the model takes this object's size and place.
        pub replacement: Option<Replacement> = None,
        /// The look of the `crystal` material.
        pub crystal: Crystal = Crystal::default(),
        /// The look of the `toon` material.
        pub toon: Toon = Toon::default(),
        /// A line around it.
        pub outline: Option<Outline> = None,
        /// What is cut from it.
        pub cut: Option<Cut> = None,
        /// What slices it into pieces.
        pub slice: Option<Slice> = None,
        /// Lets it take ink.
        pub ink: Option<Ink> = None,
        /// Makes it a cover that can be scratched away.
        pub scratch: Option<Scratch> = None,
    }
}

choice! {
    /// How an object is shaded.
    #[non_exhaustive]
    pub enum Shading {
        /// By the lights.
        Lit,
        /// In its own color.
        Unlit,
        /// As a crystal.
        Crystal,
        /// In flat bands, as in a comic.
        Toon,
    }
}

choice! {
    /// A point of a mesh's bounds.
    pub enum Anchor {
        /// The middle.
        Center,
        /// The middle of the lowest face, so that any model stands on its `position`.
        Base,
    }
}

impl Anchor {
    fn of(self, bounds: Bounds) -> Vec3 {
        match self {
            Self::Center => bounds.center(),
            Self::Base => bounds.center().with_y(bounds.min.y),
        }
    }
}

/// A factor for each axis, written as one number if they are equal.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(from = "Factors", into = "Factors")]
pub struct Scale(pub Xyz);

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, or a list of three")]
enum Factors {
    One(f32),
    Three(Xyz),
}

impl Default for Scale {
    fn default() -> Self {
        Self([1.0; 3])
    }
}

impl From<Factors> for Scale {
    fn from(factors: Factors) -> Self {
        match factors {
            Factors::One(factor) => Self([factor; 3]),
            Factors::Three(factors) => Self(factors),
        }
    }
}

impl From<Scale> for Factors {
    fn from(Scale([x, y, z]): Scale) -> Self {
        if x == y && y == z { Self::One(x) } else { Self::Three([x, y, z]) }
    }
}

impl Object {
    /// Its name, given its index among the scene's objects.
    pub fn label(&self, index: usize) -> String {
        self.name.clone().unwrap_or_else(|| format!("object{}", index + 1))
    }

    /// Reads its model, or makes its primitive.
    ///
    /// # Errors
    /// As for [`Model::load`], or if `detail` or `text` is unusable.
    pub fn load_model(&self) -> Result<Model> {
        match self.mesh {
            Mesh::Model(ref path) => Model::load_with(path, &self.model_options()),
            Mesh::Primitive(shape) => primitive::make(shape, self.detail, &self.text),
        }
    }

    /// How its model is read. A primitive gets the default options.
    pub(in crate::scene) fn model_options(&self) -> ModelOptions {
        let ink = self.ink.iter().map(|ink| (&ink.saved, &ink.baked));
        let layers = ink.chain(self.scratch.iter().map(|cover| (&cover.saved, &cover.baked)));
        let mut saved = layers.filter(|(saved, _)| saved.is_some());
        // Release 0.1.0 wrote no `baked`.
        let is_legacy = saved.any(|(_, baked)| self.legacy_mesh.unwrap_or(baked.is_none()));
        let options =
            ModelOptions { root: self.model_root.clone(), centers: self.fit.is_some(), is_legacy };
        if self.mesh.path().is_some() { options } else { ModelOptions::default() }
    }

    /// The factors from the mesh's units to the world's, given the mesh's bounds.
    pub(in crate::scene) fn total_scale(&self, bounds: Bounds) -> Vec3 {
        Vec3::from(self.scale.0) * self.fit.map_or(1.0, |side| side / bounds.size().max_element())
    }

    /// Undoes `fit`, given the mesh's bounds.
    pub(in crate::scene) fn mesh_from_fitted(&self, bounds: Bounds) -> Mat4 {
        self.fit.map_or(Mat4::IDENTITY, |fit| {
            let scale = Vec3::splat(bounds.size().max_element() / fit);
            Mat4::from_translation(self.anchor.of(bounds)) * Mat4::from_scale(scale)
        })
    }

    /// Its ink, if that is a part of the level.
    pub fn level_ink(&self) -> Option<&Ink> {
        self.ink.as_ref().filter(|ink| ink.is_in_level())
    }

    /// Whether it ever leaves its place at rest.
    pub(in crate::scene) fn moves(&self) -> bool {
        [self.spin, self.rock, self.sway] != [[0.0; 3]; 3]
    }

    /// Where the object is at a time, given its mesh's bounds. At time 0 it is at rest.
    pub fn world_from_object(&self, bounds: Bounds, time: f64) -> Mat4 {
        let wave = wave(time, self.period);
        let motion =
            Vec3::from(self.spin.map(|rate| turned(rate, time))) + Vec3::from(self.rock) * wave;
        let placement = Mat4::from_scale_rotation_translation(
            self.total_scale(bounds),
            turn(self.rotation) * turn(motion),
            Vec3::from(self.position) + Vec3::from(self.sway) * wave,
        );
        placement * Mat4::from_translation(self.fit.map_or(Vec3::ZERO, |_| -self.anchor.of(bounds)))
    }

    /// Replaces the mesh with `mesh`, fitted to the same size and place. `bounds` are the former mesh's.
    /// The new mesh plays its first animation, if it has any.
    pub fn swap_mesh(&mut self, bounds: Bounds, mesh: Mesh) {
        self.position =
            self.world_from_object(bounds, 0.0).transform_point3(self.anchor.of(bounds)).into();
        let longest_side = (bounds.size() * self.total_scale(bounds).abs()).max_element();
        self.fit = Some(longest_side);
        (self.mesh, self.scale, self.detail) = (mesh, Scale::default(), None);
        self.animation = Playing::First(true);
        // `model_root` let the former model read that folder, and the saved paint fits only that model.
        self.model_root = None;
        self.forget_saved_paint();
    }

    /// Makes its ink and its cover start from their splats and strokes, and not from saved files.
    pub fn forget_saved_paint(&mut self) {
        self.legacy_mesh = None;
        self.slice.iter_mut().for_each(|slice| slice.baked = 0);
        self.ink.iter_mut().for_each(|ink| (ink.saved, ink.baked) = (None, None));
        self.scratch.iter_mut().for_each(|cover| (cover.saved, cover.baked) = (None, None));
    }
}
