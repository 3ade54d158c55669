//! A sliced object. Its pieces are drawn and painted as one mesh, and a pose moves them apart.

mod fragment;
mod merge;

use std::ops::Range;

use glam::{Mat3, Mat4, Vec3};

use crate::error::ensure;
use crate::mesh::{Geometry, Piece, Pose};
use crate::scene::{MAX_PIECES, Model, schema};
use crate::{Error, Result};
use fragment::Fragment;
use merge::Merged;

/// In the mesh at rest, each cap is set back into its piece by this fraction of the whole's diagonal. Caps
/// that touched would count as buried, and as a wall within one solid. No pose has this gap.
const GAP: f32 = 1e-4;

/// What a run of triangles looks like.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Face {
    pub is_cap: bool,
    /// The part of the model that it belongs to, or that it closes.
    pub part: usize,
}

#[derive(Debug)]
pub(super) struct Pieces {
    /// All of them at rest, without the triangles that only close holes.
    pub geometry: Geometry,
    /// In order, they cover that mesh.
    pub runs: Vec<(Range<u32>, Face)>,
    /// For each of its vertices, the fragment and the vertex of that.
    vertices: Vec<(usize, u32)>,
    fragments: Vec<Fragment>,
    /// The planes so far, with their times.
    pub planes: Vec<(f64, schema::SlicePlane)>,
    /// For each, its unit normal in the world, as a vector of the object's space.
    directions: Vec<Vec3>,
}

impl Pieces {
    /// A model in one piece.
    pub fn whole(model: &Model) -> Self {
        let run = |(part, own): (usize, &crate::scene::ModelPart)| {
            (own.triangles.clone(), Face { is_cap: false, part })
        };
        let (geometry, runs): (_, Vec<_>) =
            (model.geometry.clone(), model.parts.iter().enumerate().map(run).collect());
        let faces = runs.iter().flat_map(|(run, face)| run.clone().map(|_| *face));
        let fragment = Fragment::whole(&geometry, faces);
        let (vertices, planes, directions) = Default::default();
        Self { geometry, runs, vertices, fragments: vec![fragment], planes, directions }
    }

    /// How far each plane has pushed the pieces in front of it by a time.
    pub fn pushes(&self, keys: &schema::Slice, time: f64) -> Vec<Vec3> {
        let push = |(&(start, _), &direction): (&(f64, _), &Vec3)| {
            let passed = (time - start) as f32;
            let left = if passed < 0.0 { 1.0 } else { (1.0 - passed / keys.drift).max(0.0) };
            // The pieces start fast and ease out.
            direction * keys.apart * (1.0 - left.powi(3))
        };
        self.planes.iter().zip(&self.directions).map(push).collect()
    }

    /// Each piece at rest, and how far it has moved.
    pub fn each(&self, pushes: &[Vec3]) -> impl Iterator<Item = (&Geometry, Vec3)> {
        self.fragments.iter().map(|fragment| (&fragment.geometry, fragment.offset(pushes)))
    }

    /// The pose of [`Pieces::geometry`], given that of the model.
    pub fn pose(&self, of_model: Option<&Pose>, pushes: &[Vec3]) -> Result<Pose> {
        let posed = |(geometry, offset)| {
            Ok((geometry, of_model.map(|it| it.on(geometry)).transpose()?, offset))
        };
        let fragments: Vec<(&Geometry, Option<Pose>, Vec3)> =
            self.each(pushes).map(posed).collect::<Result<_>>()?;
        let position = |&(fragment, vertex): &(usize, u32)| {
            let (geometry, pose, offset) = &fragments[fragment];
            pose.as_ref().map_or(geometry.positions(), Pose::positions)[vertex as usize] + offset
        };
        let normal = |&(fragment, vertex): &(usize, u32)| {
            let (geometry, pose, _) = &fragments[fragment];
            pose.as_ref().map_or(geometry.normals(), Pose::normals)[vertex as usize]
        };
        let is_mirrored = |&(fragment, vertex): &(usize, u32)| {
            fragments[fragment].1.as_ref().is_some_and(|pose| pose.mirrors_vertex(vertex))
        };
        let each = || self.vertices.iter();
        let (positions, normals) = (each().map(position).collect(), each().map(normal).collect());
        let pose = Pose::deformed(&self.geometry, positions, Some(normals))?;
        match each().any(is_mirrored) {
            true => pose.with_mirrored(each().map(is_mirrored).collect()),
            false => Ok(pose),
        }
    }

    /// Slices every piece by further planes that share a time, in its pose at that time. It also returns them all as
    /// one piece of `drawn`, which is [`Pieces::geometry`] or was split from it for an atlas.
    pub fn sliced(
        &self,
        keys: &schema::Slice,
        planes: &[(f64, schema::SlicePlane)],
        (world_from_object, of_model): (Mat4, Option<&Pose>),
        drawn: &Geometry,
    ) -> Result<(Self, Piece)> {
        let (time, object_from_world) = (planes[0].0, world_from_object.as_dmat4().inverse());
        // Planes that share a time all meet the object as it was before any of them.
        let mut pushes = self.pushes(keys, time);
        pushes.truncate(self.planes.partition_point(|&(start, _)| start < time));
        let gap = GAP * self.geometry.bounds().size().length();

        let (mut fragments, mut directions) = (self.fragments.clone(), self.directions.clone());
        for (_, plane) in planes {
            let [point, normal] = [plane.point, plane.normal].map(|it| Vec3::from(it).as_dvec3());
            let (point, normal) = (object_from_world.transform_point3(point), normal.normalize());
            directions.push(object_from_world.transform_vector3(normal).as_vec3());
            let normal = Mat3::from_mat4(world_from_object).transpose() * normal.as_vec3();
            for fragment in std::mem::take(&mut fragments) {
                let plane = [point.as_vec3() - fragment.offset(&pushes), normal];
                fragment.slice(plane, (of_model, gap), &mut fragments)?;
                Error::check_limit("the number of pieces", fragments.len() as u64, MAX_PIECES)?;
            }
        }
        ensure!(!fragments.is_empty(), "the mesh has no area to slice");
        let Merged { piece, runs, vertices } = merge::merge(&mut fragments, drawn)?;
        let (geometry, planes) = (piece.geometry.clone(), [&self.planes, planes].concat());
        Ok((Self { geometry, runs, vertices, fragments, planes, directions }, piece))
    }
}
