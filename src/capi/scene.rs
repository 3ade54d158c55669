//! What a view holds: panels, cuts, and the items or objects that they act on.

use std::mem::MaybeUninit;
use std::ptr;

use ash::vk;
use glam::{Mat4, Vec3};

use super::arguments::{Descriptions, choice, chosen, given, growing, init, read, size};
use super::canvas::{AshfxCanvas, Kind, member_of, of_kind, wrong_kind};
use super::cut::AshfxCut;
use super::frame::AshfxFrame;
use super::geometry::AshfxGeometry;
use super::lights::AshfxLights;
use super::material::{AshfxMaterial, AshfxMesh};
use super::math::{ASHFX_NONE, AshfxBounds, AshfxMat4, AshfxRange, index};
use super::panel::AshfxPanel;
use super::pose::{AshfxDeformed, AshfxPose, AshfxPosedVertices, pose_of, read_deformed};
use super::status::AshfxStatus;
use crate::cut::Cut;
use crate::error::ensure;
use crate::gpu::lock;
use crate::mask::{Item, MAX_PANELS, MaskSupport};
use crate::panel::Panel;
use crate::surface::{MAX_OBJECTS, Material, Mesh, Object, ObjectList};
use crate::{Error, Result};

/// How much an item's shaders know of masks. The more they do, the fewer draws it takes.
#[repr(u32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AshfxShaders {
    /// Nothing. They are masked with stencil and depth.
    Unmodified,
    /// There is a pipeline for `ASHFX_ROLE_MASKED`, as there must be for any blended item.
    Masking,
    /// There are also pipelines for the clipped roles, if `shaderClipDistance` is enabled.
    Clipping,
    /// The clipped vertex stage also takes each instance's plane from the plan's `clip_planes`. Items
    /// of one batch then share a draw though their cuts differ.
    InstanceClipping,
}

choice!(AshfxShaders::InstanceClipping);

/// One thing that you draw with your own shaders.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxItem {
    /// Set by `ashfx_item_init`.
    pub struct_size: u32,
    /// Places `bounds` in the world.
    pub world_from_object: AshfxMat4,
    /// A box that holds all that it draws, after its vertex shader has moved it.
    pub bounds: AshfxBounds,
    /// The index of the panel whose content it is, or `ASHFX_NONE`.
    pub panel: u32,
    /// The index of its cut, or `ASHFX_NONE`.
    pub cut: u32,
    /// What its shaders can do.
    pub shaders: MaybeUninit<AshfxShaders>,
    /// Whether the triangles that it counts with are closed, as an `AshfxSolid`'s are. Only then is it
    /// capped.
    pub is_closed: vk::Bool32,
    /// Whether it blends. It is then drawn in a blended phase, in the order given.
    pub is_blended: vk::Bool32,
    /// Whether it stands for one part of an assembly, of which only the cap is drawn.
    pub is_part: vk::Bool32,
    /// The color of that cap.
    pub part_color: Vec3,
    /// Items with the same number, other than 0, are alike, and one instanced draw can draw them.
    /// Opaque steps of one role are sorted by it, so its high bits should name the pipeline.
    pub batch: u64,
    /// Its mesh, or null. Picking needs this or `pose`, and so does an edge line around its cap.
    pub geometry: *const AshfxGeometry,
    /// Or else its mesh in the pose that it is drawn in.
    pub pose: *const AshfxPose,
    /// The point of its own space that its cap's pattern is fixed to, or null for the middle of `bounds`.
    pub anchor: *const Vec3,
    /// The triangles whose backs you cull, so that picking passes through them. With none, all
    /// triangles have two sides.
    pub single_sided: *const AshfxRange,
    /// How many ranges there are.
    pub single_sided_count: usize,
}

/// One mesh to draw with the built-in material.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxObject {
    /// Set by `ashfx_object_init`.
    pub struct_size: u32,
    /// Its place. It may mirror, and scale unevenly.
    pub world_from_object: AshfxMat4,
    /// The index of the panel whose content it is, or `ASHFX_NONE`.
    pub panel: u32,
    /// The index of its cut, or `ASHFX_NONE`.
    pub cut: u32,
    /// Its mesh. With ink or a scratch, that is made from `ashfx_canvas_geometry`.
    pub mesh: *const AshfxMesh,
    /// Its look.
    pub material: *const AshfxMaterial,
    /// Its own ink, or the level that it is a member of, or null.
    pub ink: *const AshfxCanvas,
    /// Its id in that level.
    pub member: u64,
    /// Its scratch, or null.
    pub scratch: *const AshfxCanvas,
    /// Its vertices in a pose, or null for those of the mesh.
    pub posed: *const AshfxPosedVertices,
    /// Or else vertices that you have deformed on the device, or null.
    pub deformed: *const AshfxDeformed,
}

/// What a view holds. The arrays are read only during a call, so fill them anew whenever you like.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct AshfxScene {
    /// Set by `ashfx_scene_init`.
    pub struct_size: u32,
    /// The panels, up to 1,024.
    pub panels: *const AshfxPanel,
    /// How many there are.
    pub panel_count: usize,
    /// The cuts. Any number of items or objects can share one.
    pub cuts: *const AshfxCut,
    /// How many there are.
    pub cut_count: usize,
    /// What `ashfx_masks_plan` plans, for your own shaders.
    pub items: *const AshfxItem,
    /// How many there are.
    pub item_count: usize,
    /// What `ashfx_surfaces_draw` draws.
    pub objects: *const AshfxObject,
    /// How many there are.
    pub object_count: usize,
    /// The light on the objects, or null for the default.
    pub lights: *const AshfxLights,
}

growing!(AshfxItem, AshfxObject, AshfxScene);

impl Default for AshfxItem {
    fn default() -> Self {
        Self {
            struct_size: size::<Self>(),
            world_from_object: Mat4::IDENTITY.into(),
            bounds: AshfxBounds::default(),
            panel: ASHFX_NONE,
            cut: ASHFX_NONE,
            shaders: MaybeUninit::new(AshfxShaders::Unmodified),
            is_closed: vk::FALSE,
            is_blended: vk::FALSE,
            is_part: vk::FALSE,
            part_color: Vec3::ONE,
            batch: 0,
            geometry: ptr::null(),
            pose: ptr::null(),
            anchor: ptr::null(),
            single_sided: ptr::null(),
            single_sided_count: 0,
        }
    }
}

impl Default for AshfxObject {
    fn default() -> Self {
        Self {
            struct_size: size::<Self>(),
            world_from_object: Mat4::IDENTITY.into(),
            panel: ASHFX_NONE,
            cut: ASHFX_NONE,
            mesh: ptr::null(),
            material: ptr::null(),
            ink: ptr::null(),
            member: 0,
            scratch: ptr::null(),
            posed: ptr::null(),
            deformed: ptr::null(),
        }
    }
}

impl Default for AshfxScene {
    fn default() -> Self {
        Self {
            struct_size: size::<Self>(),
            panels: ptr::null(),
            panel_count: 0,
            cuts: ptr::null(),
            cut_count: 0,
            items: ptr::null(),
            item_count: 0,
            objects: ptr::null(),
            object_count: 0,
            lights: ptr::null(),
        }
    }
}

#[inline]
fn cut_at(cuts: &[Cut], cut: u32) -> Result<Option<&Cut>> {
    let missing = || Error::Invalid(format!("there is no cut {cut} of {}", cuts.len()));
    index(cut).map(|cut| cuts.get(cut).ok_or_else(missing)).transpose()
}

impl AshfxItem {
    #[inline(always)]
    pub(super) unsafe fn convert<'a>(&self, cuts: &'a [Cut]) -> Result<Item<'a>> {
        Ok(Item {
            panel: index(self.panel),
            cut: cut_at(cuts, self.cut)?,
            closed: self.is_closed != 0,
            part_cap: (self.is_part != 0).then_some(self.part_color),
            blended: self.is_blended != 0,
            shaders: match chosen(self.shaders)? {
                AshfxShaders::Unmodified => MaskSupport::Unmodified,
                AshfxShaders::Masking => MaskSupport::Masking,
                AshfxShaders::Clipping => MaskSupport::Clipping,
                AshfxShaders::InstanceClipping => MaskSupport::InstanceClipping,
            },
            batch: (self.batch != 0).then_some(self.batch),
            geometry: self.geometry.as_ref().map(|geometry| &geometry.0),
            pose: pose_of(self.pose),
            anchor: self.anchor.as_ref().copied(),
            ..Item::new(self.world_from_object.into(), self.bounds.into())
        })
    }
}

impl AshfxObject {
    #[inline(always)]
    unsafe fn convert<'a>(&self, cuts: &'a [Cut]) -> Result<Object<'a>> {
        let mesh = &given(self.mesh.as_ref(), "an object's mesh")?.0;
        let material = &given(self.material.as_ref(), "an object's material")?.0;
        let object = Object {
            panel: index(self.panel),
            cut: cut_at(cuts, self.cut)?,
            ..Object::new(mesh, material, self.world_from_object.into())
        };
        if self.has_paint_or_pose() { self.with_paint_and_pose(object) } else { Ok(object) }
    }

    #[inline]
    fn has_paint_or_pose(&self) -> bool {
        // Every field is named, so that a new one does not compile until it is dealt with.
        let Self {
            struct_size: _,
            world_from_object: _,
            panel: _,
            cut: _,
            mesh: _,
            material: _,
            ink,
            member: _,
            scratch,
            posed,
            deformed,
        } = self;
        !(ink.is_null() && scratch.is_null() && posed.is_null() && deformed.is_null())
    }

    unsafe fn with_paint_and_pose<'a>(&self, mut object: Object<'a>) -> Result<Object<'a>> {
        match self.ink.as_ref().map(|canvas| &canvas.0) {
            None => {}
            Some(Kind::Ink(ink)) => object.ink = Some(ink),
            Some(Kind::Level(level)) => object.member = Some(member_of(level, self.member)?),
            Some(_) => return Err(wrong_kind("an ink or a level")),
        }
        if !self.scratch.is_null() {
            object.scratch = Some(of_kind!(Scratch, "scratch", self.scratch.as_ref())?);
        }
        if let Some(AshfxPosedVertices(posed)) = self.posed.as_ref() {
            ensure!(self.deformed.is_null(), "an object is both posed and deformed");
            ensure!(posed.is_ready(), "an object's posed vertices have not been skinned");
            let is_same =
                posed.geometry().positions().len() == object.mesh.geometry().positions().len();
            ensure!(is_same, "an object's posed vertices are those of another mesh");
            (object.deformed, object.pose) = (Some(posed.into()), posed.pose());
        } else if !self.deformed.is_null() {
            let (deformed, pose) = read_deformed(self.deformed)?;
            (object.deformed, object.pose) = (Some(deformed), pose);
        }
        Ok(object)
    }
}

/// The converted values of a scene. It keeps their memory for the next.
#[derive(Default)]
pub(super) struct SceneMemory {
    pub panels: Vec<Panel>,
    pub cuts: Vec<Cut>,
}

impl SceneMemory {
    /// Reads a scene's panels and cuts, in memory from `frame` if there is one, and calls `then`.
    pub unsafe fn with<T>(
        frame: Option<&AshfxFrame>,
        scene: *const AshfxScene,
        then: impl FnOnce(&AshfxScene, &mut Self) -> Result<T>,
    ) -> Result<T> {
        let scene = read(scene)?;
        let idle = frame.and_then(|frame| lock(&frame.memory).idle_scenes.pop());
        let mut memory = idle.unwrap_or_default();
        let result = memory.read(&scene).and_then(|()| then(&scene, &mut memory));
        if let Some(frame) = frame {
            // What waits for the next frame must not keep textures alive.
            memory.panels.iter_mut().for_each(|panel| panel.fill.texture = None);
            let caps = memory.cuts.iter_mut().filter_map(|cut| cut.cap.as_mut());
            caps.for_each(|cap| cap.texture = None);
            lock(&frame.memory).idle_scenes.push(memory);
        }
        result
    }

    unsafe fn read(&mut self, scene: &AshfxScene) -> Result<()> {
        Error::check_limit("the number of panels", scene.panel_count as u64, MAX_PANELS as u64)?;
        Error::check_limit("the number of cuts", scene.cut_count as u64, MAX_OBJECTS as u64)?;
        let panels = Descriptions::new(scene.panels, scene.panel_count, "panels")?;
        self.panels.resize_with(scene.panel_count, Panel::default);
        panels.iter().zip(&mut self.panels).try_for_each(|(from, to)| from?.write_to(to))?;
        let cuts = Descriptions::new(scene.cuts, scene.cut_count, "cuts")?;
        self.cuts.resize_with(scene.cut_count, Cut::default);
        cuts.iter().zip(&mut self.cuts).try_for_each(|(from, to)| from?.write_to(to))
    }

    pub unsafe fn objects(&self, scene: &AshfxScene) -> Result<Objects<'_>> {
        Error::check_limit("the number of objects", scene.object_count as u64, MAX_OBJECTS as u64)?;
        let given = Descriptions::new(scene.objects, scene.object_count, "objects")?;
        Ok(Objects { given, cuts: &self.cuts })
    }
}

/// A scene's objects. Each is converted as it is read, so none is stored.
pub(super) struct Objects<'a> {
    given: Descriptions<'a, AshfxObject>,
    cuts: &'a [Cut],
}

impl<'a> Objects<'a> {
    pub fn all(&self) -> Result<Vec<Object<'a>>> {
        (0..self.count()).map(|index| self.object(index)).collect()
    }
}

impl<'a> ObjectList<'a> for Objects<'a> {
    fn count(&self) -> usize {
        self.given.unchecked().len()
    }

    #[inline(always)]
    fn object(&self, index: usize) -> Result<Object<'a>> {
        // SAFETY: what was promised to `SceneMemory::objects`.
        unsafe { self.given.checked(index)?.convert(self.cuts) }
    }

    #[inline(always)]
    fn without_effects(&self, index: usize) -> Option<Object<'a>> {
        let object = &self.given.unchecked()[index];
        let has_none = object.struct_size == size::<AshfxObject>()
            && [object.panel, object.cut] == [ASHFX_NONE; 2]
            && !object.has_paint_or_pose();
        // SAFETY: what was promised to `SceneMemory::objects`.
        let (mesh, material) =
            has_none.then(|| unsafe { object.mesh.as_ref().zip(object.material.as_ref()) })??;
        Some(Object::new(&mesh.0, &material.0, object.world_from_object.into()))
    }

    #[inline(always)]
    fn addresses(&self, index: usize) -> Option<(*const Mesh, *const Material)> {
        self.given.unchecked().get(index).map(|object| (object.mesh.cast(), object.material.cast()))
    }
}

/// Fills in an opaque item with unmodified shaders, in no panel and with no cut. Then set its bounds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_item_init(item: *mut AshfxItem, size: usize) -> AshfxStatus {
    init(item, size, Default::default())
}

/// Fills in an object at the origin with no effect. Then set its mesh and its material.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_object_init(object: *mut AshfxObject, size: usize) -> AshfxStatus {
    init(object, size, Default::default())
}

/// Fills in an empty scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_scene_init(scene: *mut AshfxScene, size: usize) -> AshfxStatus {
    init(scene, size, Default::default())
}
