//! One scene with all five effects, drawn with the built-in material.

use ash::vk;
use ashfx::crystal::Crystal;
use ashfx::cut::{Cap, Cut, Cutter};
use ashfx::gpu::{Frame, Gpu, Texture, TextureDesc};
use ashfx::ink::{Ink, InkDesc, InkStorage, InkStyle, Splat};
use ashfx::light::Lights;
use ashfx::mesh::{Geometry, shapes};
use ashfx::panel::{Border, Fill, Panel};
use ashfx::scratch::{Brush, Scratch, ScratchDesc};
use ashfx::surface::{Material, Mesh, Object, Shading, Surfaces};
use ashfx::{Result, View};
use glam::camera::rh::{proj, view};
use glam::{Mat4, Quat, Vec3, vec3};

/// The size of a picture of the scene. At z = 0 it shows 8 by 6 units.
pub const EXTENT: vk::Extent2D = vk::Extent2D { width: 192, height: 144 };
/// The vertical field of view from the eye at z = 16: twice the arctangent of 3/16.
pub const FOV: f32 = 0.370_695_9;

const WALL: Vec3 = Vec3::splat(0.2);
const PAPER: Vec3 = vec3(1.0, 0.8, 0.1);
const COVER: Vec3 = vec3(0.1, 0.6, 0.6);
const FLAT_CAP: Vec3 = Vec3::Y;
const CURVED_CAP: Vec3 = vec3(1.0, 0.0, 1.0);
const INK: Vec3 = vec3(0.9, 0.1, 0.0);

/// Points that every view from the front shows, with their linear colors.
pub const LANDMARKS: [(&str, Vec3, Vec3); 14] = [
    ("the fill, with the wall behind it", vec3(-2.2, 2.1, 0.0), PAPER),
    ("the border", vec3(-2.5, 0.52, 0.0), Vec3::ZERO),
    ("content behind the wall", vec3(-3.2, 1.4, -0.9), Vec3::Z),
    ("the wall, where that content is beside the frame", vec3(-3.75, 1.35, -0.5), WALL),
    ("content that has burst out", vec3(-1.3, 1.2, 0.75), Vec3::X),
    ("bare canvas", vec3(-3.6, -2.1, 0.0), Vec3::ONE),
    ("atlas ink", vec3(-3.0, -1.5, 0.0), INK),
    ("bare vertices", vec3(-1.6, -2.1, 0.0), Vec3::ONE),
    ("vertex ink", vec3(-1.0, -1.5, 0.0), INK),
    ("the cover", vec3(1.0, -2.1, 0.0), COVER),
    ("the wall through the cover", vec3(1.0, -1.5, 0.0), WALL),
    ("the ball, beside its cap", vec3(0.85, 1.5, 0.79), Vec3::ONE),
    ("a flat cap", vec3(0.0, 1.5, 1.1), FLAT_CAP),
    ("a curved cap", vec3(2.5, 1.5, 0.65), CURVED_CAP),
];

/// Everything that the scene owns.
pub struct Scene {
    /// The one panel.
    pub panels: Vec<Panel>,
    /// A plane through a ball, and a bite out of a block.
    pub cuts: [Cut; 2],
    /// Ink in an atlas, and on vertices.
    pub inks: [Ink; 2],
    /// The cover.
    pub scratch: Scratch,
    /// The mesh, material and place of each object.
    pub things: [(Mesh, Material, Mat4); 10],
}

impl Scene {
    /// Makes the scene, with no paint or scratches.
    pub fn bare(gpu: &Gpu, resolution: u32) -> Result<Self> {
        let (quad, cube, ball) = (shapes::quad(1), shapes::cube(), shapes::uv_sphere(32, 16));
        let style = InkStyle { noise: 0.0, fade: 1.0, ..InkStyle::default() };
        let desc = InkDesc { resolution, style, ..InkDesc::default() };
        let inks = [
            Ink::new(gpu, &quad, &desc)?,
            Ink::new(gpu, &shapes::quad(24), &InkDesc { storage: InkStorage::Vertex, ..desc })?,
        ];
        let scratch = Scratch::new(gpu, &quad, &ScratchDesc { resolution, ..Default::default() })?;

        let unlit = |color| Material::new(Shading::Unlit, color);
        let thing =
            |geometry: &Geometry, material, place| Ok((Mesh::new(gpu, geometry)?, material, place));
        let place = |at: [f32; 3], size: [f32; 3]| {
            Mat4::from_translation(at.into()) * Mat4::from_scale(size.into())
        };
        let gem = Material::new(Shading::Crystal(Crystal::emerald()), Vec3::ONE);
        let turned = Mat4::from_quat(Quat::from_rotation_x(0.5) * Quat::from_rotation_y(0.5));
        let things: [Result<_>; 10] = [
            thing(&ball, unlit(Vec3::Z), place([-3.6, 1.4, -1.3], [1.2; 3])),
            thing(&cube, unlit(Vec3::X), place([-1.6, 1.2, 0.0], [1.0, 0.5, 1.5])),
            thing(&ball, unlit(Vec3::ONE), place([0.0, 1.5, 0.3], [2.0; 3])),
            thing(&cube, unlit(Vec3::ONE), place([2.5, 1.5, 0.5], [1.5; 3])),
            thing(inks[0].geometry(), unlit(Vec3::ONE), tile(0)),
            thing(inks[1].geometry(), unlit(Vec3::ONE), tile(1)),
            thing(scratch.geometry(), unlit(COVER), tile(2)),
            thing(&cube, gem, place([2.9, -1.0, 0.5], [1.1; 3]) * turned),
            thing(&ball, Material::new(Shading::Lit, COVER), place([3.0, -2.3, 0.0], [0.9; 3])),
            thing(&quad, unlit(WALL), place([0.0, 0.0, -0.5], [12.0; 3])),
        ];
        let things: Vec<_> = things.into_iter().collect::<Result<_>>()?;

        let white = Texture::new(gpu, &TextureDesc::new([2, 2], &[255; 16]))?;
        let panel = Panel {
            world_from_panel: Mat4::from_translation(vec3(-2.5, 1.4, 0.0)),
            border: Border { width: 0.25, color: Vec3::ZERO, brush: 0.0 },
            fill: Fill { color: PAPER, texture: Some(white), pattern: None },
            ..Panel::default()
        };
        let cut = |cutter, color| Cut {
            cutter,
            cap: Some(Cap { color, ..Cap::default() }),
            ..Cut::default()
        };
        let cuts = [
            cut(Cutter::plane(Vec3::Z * 1.1, Vec3::NEG_Z), FLAT_CAP),
            cut(Cutter::Sphere { center: vec3(2.5, 1.5, 1.25), radius: 0.6 }, CURVED_CAP),
        ];
        let things = things.try_into().expect("there are ten");
        Ok(Self { panels: vec![panel], cuts, inks, scratch, things })
    }

    /// Makes the scene that [`LANDMARKS`] describes.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let mut scene = Self::bare(gpu, 128)?;
        scene.splat(Vec3::ZERO, 0.3)?;
        scene.rub(vec3(-0.25, 0.0, 0.0))?;
        scene.rub(vec3(0.25, 0.0, 0.0))?;
        scene.scratch.release(0);
        Ok(scene)
    }

    /// Splats both inks at a point of their unit squares.
    pub fn splat(&mut self, center: Vec3, radius: f32) -> Result<()> {
        let splat = Splat {
            center,
            inner: 0.6 * radius,
            outer: 1.4 * radius,
            color: INK,
            ..Splat::default()
        };
        self.inks.iter_mut().try_for_each(|ink| ink.splat(Mat4::IDENTITY, &splat))
    }

    /// Takes the stroke on to a point of the cover's unit square.
    pub fn rub(&mut self, point: Vec3) -> Result<()> {
        self.scratch.rub(
            Mat4::IDENTITY,
            point,
            &Brush { radius: 0.15, softness: 0.0, ..Brush::default() },
        )
    }

    /// The objects.
    pub fn objects(&self) -> [Object<'_>; 10] {
        let mut all = self
            .things
            .each_ref()
            .map(|(mesh, material, place)| Object::new(mesh, material, *place));
        (all[0].panel, all[1].panel) = (Some(0), Some(0));
        (all[2].cut, all[3].cut) = (Some(&self.cuts[0]), Some(&self.cuts[1]));
        (all[4].ink, all[5].ink) = (Some(&self.inks[0]), Some(&self.inks[1]));
        all[6].scratch = Some(&self.scratch);
        all
    }

    /// Records the paint and scratches that are waiting.
    ///
    /// # Safety
    /// As for [`Frame::prepare`].
    pub unsafe fn prepare(&mut self, frame: &mut Frame, cmd: vk::CommandBuffer) -> Result<()> {
        let [atlas, vertex] = &mut self.inks;
        // SAFETY: the caller's promise.
        unsafe { frame.prepare(cmd, &mut [atlas, vertex, &mut self.scratch]) }
    }

    /// Draws one view.
    ///
    /// # Safety
    /// As for [`Surfaces::draw`].
    pub unsafe fn draw(
        &self,
        surfaces: &Surfaces,
        frame: &Frame,
        cmd: vk::CommandBuffer,
        view: &View,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            surfaces.draw(frame, cmd, view, &Lights::default(), &self.panels, &self.objects())
        }
    }
}

/// The view from an eye that has gone `angle` radians around the scene from its front.
pub fn orbit(angle: f32, extent: vk::Extent2D) -> View {
    let eye = Quat::from_rotation_y(angle) * Vec3::Z * 16.0;
    let projection = proj::vulkan::perspective(FOV, 4.0 / 3.0, 1.0, 40.0);
    View::new(view::look_at_mat4(eye, Vec3::ZERO, Vec3::Y), projection, extent)
}

/// The place of one of the squares in the lower row.
fn tile(index: u8) -> Mat4 {
    Mat4::from_translation(vec3(2.0 * f32::from(index) - 3.0, -1.5, 0.0))
        * Mat4::from_scale(Vec3::splat(1.7))
}
