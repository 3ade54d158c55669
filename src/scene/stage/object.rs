//! One object of a stage.

use std::ops::Range;

use glam::{Mat4, Vec3};

use super::assets;
use super::level::SceneLevel;
use super::object_ink::ObjectInk;
use super::object_scratch::ObjectScratch;
use super::posed_model::{PosedModel, baked_planes};
use super::uploads::{UploadedImage, Uploads};
use super::{caps, material, slicing, within};
use crate::Result;
use crate::canvas::{Bitmap, Canvas, SingleSided};
use crate::cut::Cut;
use crate::error::ensure;
use crate::ink::{Ink, Member};
use crate::mesh::atlas::proportions;
use crate::mesh::{Bounds, Geometry, Pose};
use crate::scene::schema::{self, Storage};
use crate::scene::{Model, Scene};
use crate::scratch::{Scratch, ScratchDesc};
use crate::skinning::PosedVertices;
use crate::surface::{Deformed, Material, Mesh, Object};

/// The live values of one [`schema::Object`].
#[derive(Debug)]
pub struct StageObject {
    pub(super) posed: PosedModel,
    mesh: Mesh,
    /// The posed vertices of `mesh`, if the model deforms.
    pub(super) vertices: Option<PosedVertices>,
    /// The current pose, on the model's own mesh rather than the one that paint has split.
    pose: Option<Pose>,
    material: Material,
    is_shown: bool,
    /// An index among the panels that show.
    panel: Option<usize>,
    cut: Option<Cut>,
    world_from_object: Mat4,
    pub(super) inked: Option<ObjectInk>,
    pub(super) covered: Option<ObjectScratch>,
}

/// The object that an edit replaces, from which paint may be taken over.
pub(super) struct ObjectBeforeEdit<'a> {
    pub stage_object: &'a mut StageObject,
    pub keys: &'a schema::Object,
    pub has_same_sprays: bool,
}

impl StageObject {
    /// Paint that `former` can hand over is left out, for [`StageObject::inherit`] to fill in once the
    /// whole edit is known to succeed. Until then only its ink's style changes.
    pub(super) fn new(
        (keys, posed): (&schema::Object, PosedModel),
        scene: &Scene,
        former: Option<ObjectBeforeEdit>,
        member: Option<Member>,
        uploads: &mut Uploads,
    ) -> Result<Self> {
        let (model, bounds) = (posed.model.clone(), posed.model.geometry.bounds());
        let world_from_object = keys.world_from_object(bounds, 0.0);
        keys.crystal.at(0.0).params().map_err(within("crystal"))?;

        let panel = keys.panel.as_ref().map(|name| {
            let is_named = |panel: &schema::Panel| panel.name.as_ref() == Some(name);
            ensure!(scene.panel.iter().any(is_named), "`panel`: there is no panel named `{name}`");
            Ok(scene.shown_panels().position(|(_, panel)| is_named(panel)))
        });
        let panel = panel.transpose()?;
        let (is_shown, panel) = (!keys.hidden && panel != Some(None), panel.flatten());
        let Appearance { material, cut, shape } = Appearance::new(keys, &posed, uploads)?;

        let former = former.filter(|former| {
            let shape = |keys: &schema::Object| proportions(keys.total_scale(bounds)).ok();
            former.stage_object.posed.geometry() == posed.geometry()
                && posed.plane_count() >= baked_planes(keys, scene)
                && shape(former.keys) == shape(keys)
                && has_atlas(former.keys) == has_atlas(keys)
        });
        let mut paint = PaintBuilder {
            keys,
            former,
            geometry: member.map_or(posed.geometry(), |member| member.geometry()).clone(),
            opacity: None,
            single_sided: material.single_sided(posed.geometry().triangles().len() as u32),
            scale: keys.total_scale(bounds),
            scene,
        };
        let has_paint = keys.scratch.is_some() || keys.ink.is_some() && member.is_none();
        paint.opacity = opacity(shape.filter(|_| has_paint), &model)?;
        // Whichever has an atlas splits the mesh along its seams, and the other takes that mesh.
        let is_ink_first = keys.ink.as_ref().is_some_and(|ink| ink.storage == Storage::Atlas);
        let first = is_ink_first.then(|| paint.ink(uploads)).transpose().map_err(within("ink"))?;
        let covered = paint.cover(world_from_object, uploads).map_err(within("scratch"))?;
        let inked = first.map_or_else(|| paint.ink(uploads).map_err(within("ink")), Ok)?;

        let mesh = uploads.mesh(&paint.geometry, keys.outline.is_some())?;
        let vertices = posed.deforms().then(|| PosedVertices::new(&uploads.gpu, &paint.geometry));
        Ok(Self {
            posed,
            mesh,
            vertices: vertices.transpose()?,
            pose: None,
            material,
            is_shown,
            panel,
            cut,
            world_from_object,
            inked,
            covered,
        })
    }

    /// Loads the `saved` paint of a new ink or cover.
    pub(super) fn read_saved(&mut self) -> Result<()> {
        if let Some(ObjectInk { ink, clock, .. }) = &mut self.inked {
            clock.read_saved(|bytes| ink.load(bytes)).map_err(within("ink"))?;
        }
        if let Some(ObjectScratch { scratch, clock, .. }) = &mut self.covered {
            clock.read_saved(|bytes| scratch.load(bytes)).map_err(within("scratch"))?;
        }
        Ok(())
    }

    /// Takes the paint that [`StageObject::new`] left out.
    pub(super) fn inherit(&mut self, keys: &schema::Object, former: &mut Self) {
        if keys.ink.is_some() && keys.level_ink().is_none() && self.inked.is_none() {
            self.inked = former.inked.take();
        }
        if keys.scratch.is_some() && self.covered.is_none() {
            self.covered = former.covered.take();
        }
    }

    pub(super) fn move_to(&mut self, keys: &schema::Object, time: f64) -> Result<()> {
        let bounds = self.model().geometry.bounds();
        self.world_from_object = keys.world_from_object(bounds, time);
        self.material.shading = material::shading(keys, time);
        if let (Some(cut_keys), Some(cut)) = (&keys.cut, &mut self.cut) {
            let mesh_from_fitted = keys.mesh_from_fitted(bounds);
            cut_keys.place(&mut cut.cutter, mesh_from_fitted, time);
        }
        self.pose = self.posed.pose(keys, time)?.cloned();
        self.vertices.iter_mut().zip(&self.pose).try_for_each(|(all, pose)| all.set_pose(pose))
    }

    /// Sets the pose in which its own ink and its cover take splats and strokes. `None` is at rest.
    pub(super) fn pose_paint(&mut self, pose: Option<&Pose>) -> Result<()> {
        if self.posed.deforms() {
            self.ink_mut().map_or(Ok(()), |ink| ink.set_pose(pose))?;
            self.scratch_mut().map_or(Ok(()), |scratch| scratch.set_pose(pose))?;
        }
        Ok(())
    }

    /// Tells its own ink, and its member of the level, which triangles its material shows only from the front.
    pub(super) fn update_single_sided(
        &mut self,
        index: usize,
        level: Option<&mut SceneLevel>,
    ) -> Result<()> {
        let triangles = self.object().single_sided();
        self.ink_mut().map_or(Ok(()), |ink| ink.set_single_sided(&triangles))?;
        level.map_or(Ok(()), |level| level.ink.set_single_sided(level.id(index), &triangles))
    }

    /// Slices it as [`PosedModel::sliced`] does, and its member of the level too. After an error both are as
    /// they were.
    pub(super) fn slice(
        &mut self,
        (index, keys): (usize, &schema::Object),
        count: usize,
        level: Option<&mut SceneLevel>,
        uploads: &mut Uploads,
    ) -> Result<()> {
        let (posed, piece) = self.posed.sliced(keys, count, self.mesh.geometry())?;
        let Appearance { material, cut, .. } = Appearance::new(keys, &posed, uploads)?;
        let make_mesh = if keys.outline.is_some() { Mesh::with_edges } else { Mesh::new };
        let mesh = make_mesh(&uploads.gpu, &piece.geometry)?;
        let vertices = PosedVertices::new(&uploads.gpu, &piece.geometry)?;
        let ink = self.ink_mut().map(|ink| ink.piece(&piece)).transpose().map_err(within("ink"))?;
        let scratch = self.scratch_mut().map(|scratch| scratch.piece(&piece));
        let scratch = scratch.transpose().map_err(within("scratch"))?;
        level.map_or(Ok(()), |level| level.slice(index, &piece)).map_err(within("ink"))?;

        self.ink_mut().into_iter().zip(ink).for_each(|(own, ink)| *own = ink);
        self.scratch_mut().into_iter().zip(scratch).for_each(|(own, scratch)| *own = scratch);
        (self.posed, self.mesh, self.vertices) = (posed, mesh, Some(vertices));
        (self.material, self.cut) = (material, cut);
        Ok(())
    }

    /// Whether its posed model can be kept when its keys change from the first to the second. See [`PosedModel::survives_edit`].
    pub(super) fn survives_edit(&self, keys: [&schema::Object; 2], scene: &Scene) -> bool {
        let clocks =
            self.inked.iter().map(|it| &it.clock).chain(self.covered.iter().map(|it| &it.clock));
        let keeps_paint =
            self.posed.pieces.is_none() || clocks.into_iter().all(|it| it.settled.is_some());
        keeps_paint && self.posed.survives_edit(keys, scene)
    }

    /// Whether neither it nor its panel is hidden.
    pub fn is_shown(&self) -> bool {
        self.is_shown
    }

    /// Its model, or its primitive.
    pub fn model(&self) -> &Model {
        &self.posed.model
    }

    /// Its current pose, if it plays an animation or has been sliced. The pieces of an object are one mesh.
    pub fn pose(&self) -> Option<&Pose> {
        self.pose.as_ref()
    }

    /// What to draw, without its member of the level: [`Stage::object`](super::Stage::object) has that.
    pub fn object(&self) -> Object<'_> {
        Object {
            panel: self.panel,
            cut: self.cut.as_ref(),
            deformed: self.vertices.as_ref().map(Deformed::from),
            pose: self.pose(),
            ink: self.inked.as_ref().map(|inked| &inked.ink),
            scratch: self.covered.as_ref().map(|covered| &covered.scratch),
            ..Object::new(&self.mesh, &self.material, self.world_from_object)
        }
    }

    /// A box in world space that holds it.
    pub fn bounds(&self) -> Bounds {
        self.pose()
            .map_or(self.posed.geometry().bounds(), Pose::loose_bounds)
            .transformed(self.world_from_object)
    }

    /// Its ink, to paint on directly, unless that is a part of the level.
    pub fn ink_mut(&mut self) -> Option<&mut Ink> {
        self.inked.as_mut().map(|inked| &mut inked.ink)
    }

    /// Its cover, to rub directly. The scene's own strokes use the pointers from 2<sup>63</sup> on.
    pub fn scratch_mut(&mut self) -> Option<&mut Scratch> {
        self.covered.as_mut().map(|covered| &mut covered.scratch)
    }
}

/// What an object is drawn with.
struct Appearance {
    material: Material,
    cut: Option<Cut>,
    /// The image and the cutoff that give the whole surface its shape, if any do.
    shape: Option<(UploadedImage, f32)>,
}

impl Appearance {
    fn new(keys: &schema::Object, posed: &PosedModel, uploads: &mut Uploads) -> Result<Self> {
        let cut = keys.cut.as_ref().map(|cut| caps::make_cut(cut, keys, &posed.model, uploads));
        let mut cut = cut.transpose().map_err(within("cut"))?;
        let (mut material, shape) = material::make(keys, &posed.model, uploads)?;
        slicing::fit_to_pieces((&mut material, cut.as_mut()), keys, posed, uploads)?;
        Ok(Self { material, cut, shape })
    }
}

/// Where a cut-out shows, given the image and the cut-off that make its shape.
pub(super) fn opacity(
    shape: Option<(UploadedImage, f32)>,
    model: &Model,
) -> Result<Option<Bitmap>> {
    let bitmap = |(uploaded, cutoff): (UploadedImage, f32)| {
        assets::bitmap(
            &uploaded.image,
            |[.., alpha]| if f32::from(alpha) < cutoff * 255.0 { 0 } else { 255 },
        )
    };
    shape.filter(|_| model.geometry.uvs().is_some()).map(bitmap).transpose()
}

/// Whether paint splits the object's mesh along the seams of an atlas.
pub(super) fn has_atlas(keys: &schema::Object) -> bool {
    keys.ink.as_ref().is_some_and(|ink| ink.storage == Storage::Atlas)
        || keys.scratch.as_ref().is_some_and(|scratch| scratch.mapping == schema::Mapping::Atlas)
}

/// Makes an object's ink and cover, unless those from before the edit can be kept.
struct PaintBuilder<'a> {
    keys: &'a schema::Object,
    former: Option<ObjectBeforeEdit<'a>>,
    /// The mesh to draw, so far.
    geometry: Geometry,
    opacity: Option<Bitmap>,
    single_sided: Vec<Range<u32>>,
    scale: Vec3,
    scene: &'a Scene,
}

impl PaintBuilder<'_> {
    fn ink(&mut self, uploads: &mut Uploads) -> Result<Option<ObjectInk>> {
        let Some(keys) = &self.keys.ink else { return Ok(None) };
        ensure!(keys.repeat.is_none_or(|repeat| repeat > 0.0), "`repeat` is not above zero");
        if keys.is_in_level() {
            return Ok(None);
        }
        if let Some(ObjectBeforeEdit {
            stage_object,
            keys: schema::Object { ink: Some(old), .. },
            has_same_sprays: true,
        }) = &mut self.former
            && let Some(inked) =
                stage_object.inked.as_mut().filter(|inked| inked.clock.settled.is_some())
            && (old.storage, old.resolution, &old.noise_texture)
                == (keys.storage, keys.resolution, &keys.noise_texture)
            && (&old.splats, &old.saved, &old.baked) == (&keys.splats, &keys.saved, &keys.baked)
        {
            inked.ink.set_style(&keys.style())?;
            self.geometry = inked.ink.geometry().clone();
            return Ok(None);
        }
        let inked = ObjectInk::new(
            keys,
            &self.geometry,
            (self.scale, self.opacity.clone()),
            self.scene,
            uploads,
        )?;
        self.geometry = inked.ink.geometry().clone();
        Ok(Some(inked))
    }

    fn cover(
        &mut self,
        world_from_object: Mat4,
        uploads: &mut Uploads,
    ) -> Result<Option<ObjectScratch>> {
        let Some(keys) = &self.keys.scratch else { return Ok(None) };
        ensure!(keys.repeat.is_none_or(|repeat| repeat > 0.0), "`repeat` is not above zero");
        let single_sided = SingleSided::new(&self.geometry, &self.single_sided)?;
        let desc = ScratchDesc {
            // It matters only to these. Any other cover keeps its marks when an edit changes its sides.
            single_sided: !single_sided.rooms.is_empty() || single_sided.has_hull(),
            scale: proportions(self.scale)?,
            opacity: self.opacity.clone(),
            ..keys.desc(world_from_object)?
        };
        if let Some(ObjectBeforeEdit {
            stage_object,
            keys: schema::Object { scratch: Some(old), .. },
            ..
        }) = &self.former
            && let Some(covered) =
                stage_object.covered.as_ref().filter(|covered| covered.clock.settled.is_some())
            && (&covered.desc, &old.strokes) == (&desc, &keys.strokes)
            && (&old.saved, &old.baked) == (&keys.saved, &keys.baked)
        {
            self.geometry = covered.scratch.geometry().clone();
            return Ok(None);
        }
        let covered = ObjectScratch::new(
            keys,
            desc,
            (&self.geometry, &single_sided),
            world_from_object,
            self.scene.time,
            uploads,
        )?;
        self.geometry = covered.scratch.geometry().clone();
        Ok(Some(covered))
    }
}
