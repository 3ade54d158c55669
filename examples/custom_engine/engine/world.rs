//! What the engine draws. The effects are plain values in it.

use ash::vk;
use ashfx::View;
use ashfx::crystal::Crystal;
use ashfx::cut::Cut;
use ashfx::gpu::Prepare;
use ashfx::ink::Ink;
use ashfx::mask::Item;
use ashfx::mesh::Bounds;
use ashfx::panel::Panel;
use ashfx::scratch::Scratch;
use glam::camera::rh::{proj, view};
use glam::{Mat4, Vec3};

use super::{BONES, Mesh};

/// A camera, a light, and things to see.
pub struct World {
    /// The camera's placement.
    pub view_from_world: Mat4,
    /// Its projection, with reversed Z.
    pub clip_from_view: Mat4,
    /// The light.
    pub light: Light,
    /// The comic panels.
    pub panels: Vec<Panel>,
    /// The objects. Blended ones are listed from far to near.
    pub objects: Vec<Object>,
}

/// A sun, and light from above and below. Colors are linear.
#[derive(Clone, Copy)]
pub struct Light {
    /// The unit vector towards the sun.
    pub to_sun: Vec3,
    /// The sun's color.
    pub sun: Vec3,
    /// The light on what faces up.
    pub sky: Vec3,
    /// The light on what faces down.
    pub ground: Vec3,
}

/// One mesh with one material.
pub struct Object {
    /// The mesh.
    pub mesh: Mesh,
    /// How it is shaded.
    pub material: Material,
    /// The linear color.
    pub color: Vec3,
    /// From 0, glossy, to 1, matte.
    pub roughness: f32,
    /// Its placement.
    pub world_from_object: Mat4,
    /// How each bone moves the rest pose.
    pub bones: [Mat4; BONES],
    /// The panel whose content it is.
    pub panel: Option<usize>,
    /// What is cut from it.
    pub cut: Option<Cut>,
    /// Its descriptor set, from [`Engine::object`](super::Engine::object).
    pub set: vk::DescriptorSet,
}

/// How an object is shaded.
pub enum Material {
    /// Lit, in one color.
    Solid,
    /// The unlit back faces of the mesh, inflated by this much in its own units.
    Outline(f32),
    /// Lit, under ink with atlas storage.
    Inked(Box<Ink>),
    /// A crystal.
    Crystal(Crystal),
    /// Mist that is wiped away through a projector.
    Pane(Box<Scratch>),
}

/// A material without its values: what picks the pipeline.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Program {
    Solid,
    Outline,
    Inked,
    Crystal,
    Pane,
}

impl Program {
    pub const OPAQUE: [Self; 4] = [Self::Solid, Self::Outline, Self::Inked, Self::Crystal];
}

impl World {
    /// Whatever has work to record before the frame's passes.
    pub(super) fn effects(&mut self) -> impl Iterator<Item = &mut dyn Prepare> {
        self.objects.iter_mut().filter_map(|object| match &mut object.material {
            Material::Inked(ink) => Some(ink.as_mut() as &mut dyn Prepare),
            Material::Pane(scratch) => Some(scratch.as_mut()),
            _ => None,
        })
    }
}

impl Light {
    /// The sun's view of all that is near the origin, with reversed Z.
    pub(super) fn view(&self, extent: vk::Extent2D) -> View {
        const REACH: f32 = 6.0;
        let projection = proj::vulkan::orthographic(-REACH, REACH, -REACH, REACH, 2.0 * REACH, 0.0);
        View::new(view::look_at_mat4(self.to_sun * REACH, Vec3::ZERO, Vec3::Y), projection, extent)
    }
}

impl Object {
    pub(super) fn new(mesh: Mesh, material: Material, set: vk::DescriptorSet) -> Self {
        Self {
            mesh,
            material,
            color: Vec3::ONE,
            roughness: 0.8,
            world_from_object: Mat4::IDENTITY,
            bones: [Mat4::IDENTITY; BONES],
            panel: None,
            cut: None,
            set,
        }
    }

    /// All that ashfx needs to know to mask the object by its panel and its cut.
    pub(super) fn item(&self) -> Item<'_> {
        // The bounds hold whatever the vertex shader does: inflate, then blend two bones.
        let rest = self.mesh.geometry.bounds().grown(self.material.inflation());
        let posed = self.bones.iter().map(|&bone| rest.transformed(bone));
        let blended = self.material.program() == Program::Pane;
        Item {
            panel: self.panel,
            cut: self.cut.as_ref(),
            closed: !self.mesh.geometry.solid().is_empty() && !blended,
            blended,
            ..Item::new(self.world_from_object, posed.fold(Bounds::EMPTY, Bounds::union))
        }
    }
}

impl Material {
    pub(super) fn program(&self) -> Program {
        match self {
            Self::Solid => Program::Solid,
            Self::Outline(_) => Program::Outline,
            Self::Inked(_) => Program::Inked,
            Self::Crystal(_) => Program::Crystal,
            Self::Pane(_) => Program::Pane,
        }
    }

    pub(super) fn inflation(&self) -> f32 {
        if let Self::Outline(width) = self { *width } else { 0.0 }
    }

    /// The image that the material samples. It stays the same for the effect's whole life.
    pub(super) fn image(&self) -> Option<vk::DescriptorImageInfo> {
        match self {
            Self::Inked(ink) => ink.descriptor(),
            Self::Pane(scratch) => Some(scratch.filtered_descriptor()),
            _ => None,
        }
    }
}
