//! The level of a stage: the ink that its objects share, and what shots and splats find in their way.

use glam::{Mat4, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::movers::Movers;
use super::object_ink::make_splats;
use super::paint_clock::PaintClock;
use super::posed_model::PosedModel;
use super::splat_sizes::SplatSizes;
use super::uploads::Uploads;
use super::{StageObject, baked, material, object, within, within_object};
use crate::Result;
use crate::canvas::{self, Boxes, Canvas};
use crate::ink::{Level, LevelDesc, Member, MemberDesc, Scored, Splat};
use crate::mesh::{Atlas, Geometry, Hit, Piece, Pose, Ray, atlas};
use crate::scene::Scene;
use crate::scene::schema::{self, Counted, Playing};

/// The texels on the surface of a level at its default density, and the most for each member. With the
/// gutters and the room between, the first comes to about 40 MiB.
const USUAL_TEXELS: f64 = 1.38e6;
const TEXELS_A_MEMBER: f64 = 0.7e6;
/// Small splats raise the number of texels, up to this.
const MOST_TEXELS: f64 = 8e6;
/// The most texels along a member's atlas, which has to fit in an image that every device can make.
const MOST_ALONG: u32 = 3600;

#[derive(Debug)]
pub(super) struct SceneLevel {
    /// Every object is a member, though only some take ink.
    pub ink: Level,
    pub clock: PaintClock,
    /// The level's own splats, and then those of each object in it.
    pub splats: Vec<Splat>,
    /// For each object: its id in the level, and the index of its first splat.
    places: Vec<(u64, usize)>,
    objects: FxHashMap<u64, usize>,
    pub movers: Movers,
    /// The time for which all of those are placed, if they are.
    posed: Option<f64>,
    /// Working memory: the movers to place.
    near: Vec<usize>,
    pub warnings: Vec<String>,
}

impl SceneLevel {
    /// Whether a scene needs a level.
    pub fn is_needed(scene: &Scene) -> bool {
        scene.object.iter().any(|object| object.ink.is_some())
    }

    pub fn new(scene: &Scene, posed_models: &[PosedModel], uploads: &mut Uploads) -> Result<Self> {
        let keys = &scene.ink;
        let mut splats = make_splats(&keys.splats, uploads).map_err(within("ink"))?;
        let (mut parts, mut places, mut moving) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (object, posed)) in scene.object.iter().zip(posed_models).enumerate() {
            let bounds = posed.model.geometry.bounds();
            places.push((id_of(&object.label(index)), splats.len()));
            let mut part = || {
                let world_from_object = object.world_from_object(bounds, 0.0);
                let Some(ink) = object.level_ink() else {
                    return Ok((posed, world_from_object, None));
                };
                splats.extend(make_splats(&ink.splats, uploads).map_err(within("ink"))?);
                let (_, shape) = material::make(object, &posed.model, uploads)?;
                let opacity = object::opacity(shape, &posed.model)?;
                Ok((posed, world_from_object, opacity))
            };
            parts.push(part().map_err(within_object(object, index))?);
            moving.extend((object.moves() || posed.deforms()).then_some(index));
        }
        let members = parts.iter().zip(&places).zip(&scene.object);
        let members: Vec<_> = members
            .map(|(((posed, world_from_object, opacity), &(id, _)), object)| MemberDesc {
                // The content of a panel is a world of its own, which may overlap the rest.
                is_moving: object.moves() || posed.deforms() || object.panel.is_some(),
                takes_ink: object.level_ink().is_some(),
                opacity: opacity.clone(),
                ..MemberDesc::new(id, posed.geometry(), *world_from_object)
            })
            .collect();

        let sizes = SplatSizes::new(&splats, &scene.spray);
        let desc = LevelDesc {
            density: keys.density.unwrap_or_else(|| density(&members, sizes)),
            style: keys.style(),
            noise_texture: uploads
                .assets
                .bitmap(keys.noise_texture.as_deref())
                .map_err(within("ink"))?,
            scored: if keys.score == Counted::Floors { Scored::Floors } else { Scored::All },
            ..LevelDesc::default()
        };
        let level = Level::fitted(&uploads.gpu, &desc, &members).map_err(within("ink"))?;
        let mut warnings = Vec::new();
        if members.iter().any(|member| member.takes_ink) {
            let key = ("density", desc.density);
            warnings.extend(sizes.warning(desc.density, keys.density.is_none(), key));
        }
        let marks = || baked::level_marks(scene);
        let clock =
            PaintClock::start(keys.saved.as_deref(), keys.baked.as_deref(), marks, scene.time);
        warnings.extend(clock.since_saving.warning.map(String::from));
        let objects = places.iter().map(|&(id, _)| id).zip(0..).collect();
        let (movers, near) = (Movers::new(moving), Vec::new());
        Ok(Self { ink: level, clock, splats, places, objects, movers, posed: None, near, warnings })
    }

    /// Loads the level's `saved` paint, if that is still to be done.
    pub fn read_saved(&mut self) -> Result<()> {
        if self.clock.read_saved(|bytes| self.ink.load_present(bytes))? == Some(false) {
            let warning = "the level's `saved` paint has ink for an object that is no longer in it";
            self.warnings.push(warning.into());
        }
        Ok(())
    }

    /// Whether the level of `old` can be kept for `new`, with only its style and its members' places updated.
    pub fn survives_edit(&self, old: &Scene, new: &Scene) -> bool {
        let same_object = |(old, new): (&schema::Object, &schema::Object)| {
            let [inked, new_inked] = [old, new].map(|keys| {
                let shape =
                    (keys.scale, keys.fit, &keys.texture, keys.crop_texture, keys.alpha_cutoff);
                keys.level_ink().map(|ink| (&ink.splats, shape))
            });
            let [member, new_member] = [old, new].map(|keys| {
                (
                    &keys.name,
                    &keys.mesh,
                    keys.detail,
                    &keys.text,
                    &keys.model_root,
                    (keys.moves(), keys.animation == Playing::default()),
                    keys.panel.is_some(),
                )
            });
            inked == new_inked && member == new_member
        };
        let [level, new_level] = [&old.ink, &new.ink].map(|keys| {
            (keys.density, keys.score, &keys.noise_texture, &keys.saved, &keys.baked, &keys.splats)
        });
        self.clock.settled.is_some()
            && (level, &old.spray, old.object.len()) == (new_level, &new.spray, new.object.len())
            && old.object.iter().zip(&new.object).all(same_object)
    }

    pub fn id(&self, object: usize) -> u64 {
        self.places[object].0
    }

    pub fn object(&self, id: u64) -> usize {
        self.objects[&id]
    }

    pub fn member(&self, object: usize) -> Option<Member<'_>> {
        self.ink.member(self.places.get(object)?.0)
    }

    /// Where an object's splat lies in [`SceneLevel::splats`].
    pub fn splat_index(&self, object: usize, index: usize) -> usize {
        self.places[object].1 + index
    }

    pub fn place(
        &mut self,
        object: usize,
        world_from_object: Mat4,
        pose: Option<&Pose>,
    ) -> Result<()> {
        self.posed = None;
        self.ink.set_pose(self.id(object), pose)?;
        self.ink.set_transform(self.id(object), world_from_object)
    }

    /// Gives each moving member its transform and its pose at `time`.
    pub fn pose(&mut self, scene: &Scene, objects: &mut [StageObject], time: f64) -> Result<()> {
        if self.posed.replace(time) == Some(time) {
            return Ok(());
        }
        self.near.clear();
        self.near.extend_from_slice(self.movers.objects());
        self.pose_near(scene, objects, time)
    }

    /// Where a shot lands at `time`. It places only the moving members that the ray or its splat can meet, and the
    /// others stay where they were at some other time.
    pub fn aim(
        &mut self,
        (scene, objects): (&Scene, &mut [StageObject]),
        (ray, splat): (Ray, &Splat),
        time: f64,
    ) -> Result<Option<Hit>> {
        let on_ray = |boxes: &Boxes| boxes.distances_along(ray).cmplt(Vec4::INFINITY).bitmask();
        self.pose_where(scene, objects, time, on_ray)?;
        let Some((_, hit)) = self.ink.pick(ray) else { return Ok(None) };
        let region = self.ink.reach_of(&Splat { center: hit.point, ..splat.clone() });
        self.pose_where(scene, objects, time, |boxes| boxes.touching(region)).map(|()| Some(hit))
    }

    fn pose_where(
        &mut self,
        scene: &Scene,
        objects: &mut [StageObject],
        time: f64,
        touches: impl Fn(&Boxes) -> u32,
    ) -> Result<()> {
        if self.posed == Some(time) {
            return Ok(());
        }
        self.posed = None;
        self.near.clear();
        self.movers.find((scene, objects), touches, &mut self.near);
        self.pose_near(scene, objects, time)
    }

    fn pose_near(&mut self, scene: &Scene, objects: &mut [StageObject], time: f64) -> Result<()> {
        self.near.iter().try_for_each(|&object| {
            let (keys, id) = (&scene.object[object], self.places[object].0);
            let posed = &mut objects[object].posed;
            self.ink.set_pose(id, posed.pose(keys, time)?)?;
            self.ink.set_transform(id, keys.world_from_object(posed.model.geometry.bounds(), time))
        })
    }

    /// Puts the pieces of an object in its place, with its ink. The next [`SceneLevel::pose`] places them.
    pub fn slice(&mut self, object: usize, piece: &Piece) -> Result<()> {
        let id = self.id(object);
        if self.member(object).is_some() {
            self.ink.add_piece_growing(id, id, piece)?;
        } else {
            let desc = MemberDesc::new(id, &piece.geometry, Mat4::IDENTITY);
            self.ink.remove(id)?;
            self.ink.add(&MemberDesc { is_moving: true, takes_ink: false, ..desc })?;
        }
        self.movers.add(object);
        self.posed = None;
        Ok(())
    }

    pub fn advance_to(&mut self, time: f64) -> Result<()> {
        self.ink.advance(self.clock.advance_to(time))
    }
}

/// An object's id follows its name, so saved paint finds it wherever it is in the list. Files hold
/// these ids, so this must never change.
fn id_of(label: &str) -> u64 {
    let backward: Vec<u8> = label.bytes().rev().collect();
    u64::from(crc32fast::hash(label.as_bytes())) << 32 | u64::from(crc32fast::hash(&backward))
}

/// The density that suits the size of a level and, as far as memory allows, its splats.
fn density(members: &[MemberDesc], sizes: SplatSizes) -> f32 {
    let inked = || {
        let inked = members.iter().filter(|member| member.takes_ink);
        inked.map(|member| (member.geometry, canvas::axis_lengths(member.world_from_object)))
    };
    let area: f64 = inked().map(|(geometry, scale)| atlas::area(geometry, scale)).sum();
    let with = |texels: f64| (texels / area).sqrt() as f32;
    let usual = with(USUAL_TEXELS.min(inked().count() as f64 * TEXELS_A_MEMBER));
    let wanted = usual.max(sizes.density().min(with(MOST_TEXELS)));
    let fit = |density: f32, (geometry, scale): (&Geometry, Vec3)| {
        let length = (geometry.bounds().size() * scale).length();
        if length * density <= 0.8 * MOST_ALONG as f32 {
            return density;
        }
        // An atlas folds a long mesh into strips, so only it can say how much room that needs.
        let atlas = Atlas::new(geometry, MOST_ALONG, scale);
        atlas.map_or(density, |atlas| density.min(atlas.density(MOST_ALONG, scale) as f32))
    };
    Some(inked().fold(wanted, fit)).filter(|density| density.is_normal()).unwrap_or(1.0)
}
