//! Records the draws that a plan asks for, and binds only what has changed.

use std::ops::Range;

use ash::vk::{self, CullModeFlags as Cull};
use glam::{Mat3A, Mat4, Vec3A, Vec4};

use super::bindings::Constants;
use super::variant::{Purpose, Variant};
use super::{Mesh, Object, Shading, Skin, Surfaces};
use crate::Result;
use crate::gpu::{Frame, Texture};
use crate::mask::{Draw, Plan, Role};
use crate::panel::Panel;

pub(super) struct Recorder<'a> {
    surfaces: &'a Surfaces,
    frame: &'a Frame,
    cmd: vk::CommandBuffer,
    plan: &'a Plan<'a>,
    purpose: Purpose,
    origin: Vec3A,
    near_plane: Vec4,
    /// -1 if the view reverses the winding of triangles.
    winding: f32,
    bound: Bound,
}

#[derive(Default)]
struct Bound {
    variant: Option<Variant>,
    /// Whether the mask's set is one that masks nothing.
    blank_mask: bool,
    /// The textures of the object's set, if it holds nothing else.
    textures: Option<[vk::Image; 2]>,
    /// The mesh, ink and scratch vertex buffers.
    buffers: [vk::Buffer; 3],
    /// The kind of the last draw, if it was of a plain object.
    plain: Option<Plain>,
}

/// All that the bindings depend on, for an object with a plain material and no effect. Most objects
/// are such, and one that is like the last needs only its constants.
#[derive(Clone, Copy, PartialEq)]
struct Plain {
    mesh: *const Mesh,
    cull: Cull,
    is_lit: bool,
    vertex_colors: bool,
}

impl Plain {
    #[inline]
    fn of(object: &Object<'_>, role: Role, cull: Cull) -> Option<Self> {
        let Object { mesh, material, panel, ink, scratch, .. } = *object;
        let has_effect =
            role != Role::Plain || panel.is_some() || ink.is_some() || scratch.is_some();
        (!has_effect && material.is_plain()).then_some(Self {
            mesh,
            cull,
            is_lit: matches!(material.shading, Shading::Lit),
            vertex_colors: material.vertex_colors,
        })
    }
}

// Every `unsafe fn` here is called with what was promised to `SurfacePlan::record`.
impl<'a> Recorder<'a> {
    pub fn new(
        surfaces: &'a Surfaces,
        frame: &'a Frame,
        cmd: vk::CommandBuffer,
        plan: &'a Plan<'a>,
        purpose: Purpose,
    ) -> Self {
        let camera = plan.camera();
        let (origin, near_plane) = (camera.origin().into(), camera.near_plane());
        let winding = if camera.keeps_winding() { 1.0 } else { -1.0 };
        Self {
            surfaces,
            frame,
            cmd,
            plan,
            purpose,
            origin,
            near_plane,
            winding,
            bound: Bound::default(),
        }
    }

    /// Binds the mask of a draw, and forgets whatever the plan may have replaced.
    #[inline]
    pub unsafe fn begin(&mut self, draw: &Draw<'_>) {
        if draw.disturbed {
            (self.bound.variant, self.bound.buffers, self.bound.plain) = Default::default();
        }
        if draw.role.reads_mask() || !self.bound.blank_mask {
            // SAFETY: the layout has the mask's set at 1.
            unsafe { draw.bind(self.surfaces.pipelines.layout.raw(), 1) };
            self.bound.blank_mask = !draw.role.reads_mask();
        }
    }

    /// With `blended`, this is the second draw of a translucent object.
    #[inline]
    pub unsafe fn object(
        &mut self,
        draw: &Draw<'_>,
        object: &Object<'_>,
        blended: bool,
    ) -> Result<()> {
        let constants = self.constants(object);
        let (front, back) = if constants.winding > 0.0 {
            (Cull::FRONT, Cull::BACK)
        } else {
            (Cull::BACK, Cull::FRONT)
        };
        let culls: &[_] = if blended {
            // The far side blends first.
            &[front, back]
        } else if !draw.exposes_inside
            && object.is_solid()
            && self.is_beyond_near_plane(object, &constants)
        {
            &[back]
        } else {
            &[Cull::NONE]
        };
        let plain = Plain::of(object, draw.role, culls[0]);
        // SAFETY: see above.
        unsafe {
            if std::mem::replace(&mut self.bound.plain, plain) == plain && plain.is_some() {
                let front = object.material.front.color.extend(0.0);
                self.draw(&Constants { front, ..constants }, 0..object.mesh.triangle_count());
                return Ok(());
            }
            self.bind_and_draw(object, draw.role, &constants, culls, blended)
        }
    }

    unsafe fn bind_and_draw(
        &mut self,
        object: &Object<'_>,
        role: Role,
        constants: &Constants,
        culls: &[Cull],
        blended: bool,
    ) -> Result<()> {
        // SAFETY: see above.
        unsafe {
            self.bind_buffers(object);
            if !role.writes_color() {
                self.bind_textures([None; 2], None)?;
                self.bind_pipeline(Variant::mask(object, role))?;
                self.draw(constants, object.mesh.counted());
                return Ok(());
            }
            if !blended && object.material.opacity < 1.0 && self.purpose != Purpose::ShadowMap {
                // None of it is opaque.
                return Ok(());
            }
            for &cull in culls {
                for (triangles, skin) in object.parts() {
                    let variant =
                        Variant::surface(object, skin, role, self.purpose, blended).culling(cull);
                    let skins = [skin, object.material.back.as_ref().unwrap_or(skin)];
                    let textures =
                        skins.map(|skin| skin.texture.as_ref().filter(|_| variant.textured));
                    self.bind_textures(textures, Some(object))?;
                    let [front, back] =
                        skins.map(|skin: &Skin| skin.color.extend(skin.alpha_cutoff));
                    self.bind_pipeline(variant)?;
                    self.draw(&Constants { front, back, ..*constants }, triangles);
                }
            }
        }
        Ok(())
    }

    pub unsafe fn cap(&mut self, draw: &Draw<'_>, object: &Object<'_>) -> Result<()> {
        self.bound.plain = None;
        let texture = object.cut.and_then(|cut| cut.cap.as_ref()?.texture.as_ref());
        // SAFETY: see above.
        unsafe {
            self.bind_textures([texture, None], None)?;
            self.surfaces.pipelines.layout.push(self.cmd, &self.constants(object));
            self.bind_pipeline(Variant::cap(object, draw.role, self.purpose))
        }
    }

    /// The front of `panel`, or with none the back of one.
    pub unsafe fn card(&mut self, draw: &Draw<'_>, panel: Option<&Panel>) -> Result<()> {
        self.bound.plain = None;
        // SAFETY: see above.
        unsafe {
            self.bind_textures([panel.and_then(|panel| panel.fill.texture.as_ref()), None], None)?;
            self.bind_pipeline(Variant::card(panel, draw.role, draw.has_panel()))
        }
    }

    #[inline]
    fn constants(&self, object: &Object<'_>) -> Constants {
        let mut transform = object.world_from_object;
        transform.w_axis -= self.origin.extend(0.0);
        let rows = transform.transpose();
        let handedness = 1_f32.copysign(Mat3A::from_mat4(transform).determinant());
        Constants {
            relative_from_object: [rows.x_axis, rows.y_axis, rows.z_axis],
            panel_plane: object
                .panel
                .and_then(|panel| self.plan.panel_plane(panel))
                .unwrap_or(Vec4::W),
            front: Vec4::ZERO,
            back: Vec4::ZERO,
            roughness: object.material.roughness,
            opacity: object.material.opacity,
            handedness,
            winding: handedness * self.winding,
        }
    }

    #[inline]
    fn is_beyond_near_plane(&self, object: &Object<'_>, constants: &Constants) -> bool {
        let ([x, y, z], bounds) = (constants.relative_from_object, object.mesh.geometry().bounds());
        let plane = Mat4::from_cols(x, y, z, Vec4::W) * self.near_plane;
        plane.dot(bounds.center().extend(1.0)) > plane.abs().dot(bounds.size().extend(0.0)) / 2.0
    }

    #[inline]
    unsafe fn bind_buffers(&mut self, object: &Object<'_>) {
        let mesh = object.mesh;
        let layers = [
            object.ink.map(|ink| ink.vertex_buffer()),
            object.scratch.and_then(|s| s.vertex_buffer()),
        ];
        let (own, [ink, scratch]) =
            (mesh.buffer.raw(), layers.map(|layer| layer.unwrap_or(&mesh.buffer).raw()));
        if std::mem::replace(&mut self.bound.buffers, [own, ink, scratch]) == [own, ink, scratch] {
            return;
        }
        let (device, [a, b, c, d]) = (self.frame.gpu().device(), mesh.streams);
        // SAFETY: see above.
        unsafe {
            device.cmd_bind_vertex_buffers(
                self.cmd,
                0,
                &[own, own, own, ink, scratch, own],
                &[a, b, c, 0, 0, d],
            );
            device.cmd_bind_index_buffer(self.cmd, own, mesh.indices, vk::IndexType::UINT32);
        }
    }

    #[inline]
    unsafe fn bind_textures(
        &mut self,
        textures: [Option<&Texture>; 2],
        object: Option<&Object<'_>>,
    ) -> Result<()> {
        let object = object.filter(|object| {
            let is_crystal = matches!(object.material.shading, Shading::Crystal(_));
            is_crystal || object.ink.is_some() || object.scratch.is_some()
        });
        let images = textures.map(|texture| texture.map_or(vk::Image::null(), |t| t.image().raw()));
        if object.is_none() && self.bound.textures == Some(images) {
            return Ok(());
        }
        let set =
            self.surfaces.bindings.object_set(self.frame, textures, object, self.origin.into())?;
        // SAFETY: see above.
        unsafe {
            self.surfaces.pipelines.layout.bind_set(
                self.cmd,
                vk::PipelineBindPoint::GRAPHICS,
                2,
                set,
                &[],
            )
        };
        self.bound.textures = object.is_none().then_some(images);
        Ok(())
    }

    #[inline(always)]
    unsafe fn bind_pipeline(&mut self, variant: Variant) -> Result<()> {
        if self.bound.variant != Some(variant) {
            let pipeline = self.surfaces.pipelines.get(&self.surfaces.masks, variant)?;
            let device = self.frame.gpu().device();
            // SAFETY: see above.
            unsafe {
                device.cmd_bind_pipeline(self.cmd, vk::PipelineBindPoint::GRAPHICS, pipeline)
            };
            self.bound.variant = Some(variant);
        }
        Ok(())
    }

    #[inline]
    unsafe fn draw(&self, constants: &Constants, triangles: Range<u32>) {
        let (device, count) = (self.frame.gpu().device(), triangles.len() as u32);
        // SAFETY: see above; the range was checked against the mesh.
        unsafe {
            self.surfaces.pipelines.layout.push(self.cmd, constants);
            device.cmd_draw_indexed(self.cmd, 3 * count, 1, 3 * triangles.start, 0, 0);
        }
    }
}
