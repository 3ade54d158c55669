//! Joins the submeshes that a loader finds into one model. A submesh is a set of triangles with one material.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3, Vec4};
use image::{DynamicImage, RgbaImage};

use super::rigging::Rigging;
use super::root::Root;
use super::{BaseColor, Model, ModelImage, ModelPart};
use crate::mesh::{Geometry, GeometryDesc, MAX_TRIANGLES};
use crate::scene::MAX_DECODED_BYTES;
use crate::surface::Pbr;
use crate::{Error, Result};

pub(super) struct Builder<'a> {
    /// The model's file.
    pub path: &'a Path,
    /// Finds the other files that the model names, and checks that it may read them.
    pub root: Root<'a>,
    /// See [`ModelOptions::is_legacy`](super::ModelOptions::is_legacy).
    pub is_legacy: bool,
    /// What to subtract from each position, before it is rounded to single precision.
    pub origin: Option<DVec3>,
    /// Submeshes refer to these by index.
    materials: Vec<(BaseColor, Pbr<ModelImage>)>,
    submeshes: Vec<(Option<usize>, GeometryDesc)>,
    /// The indices of the submeshes that do not show.
    hidden: BTreeSet<usize>,
    second_uvs: CornerValues<Vec2>,
    tangents: CornerValues<Vec4>,
    warnings: BTreeSet<String>,
    left_out: BTreeSet<String>,
    pub decoded_bytes: u64,
    /// What moves the submeshes, if the file has animations.
    pub rigging: Option<Rigging>,
}

/// An attribute that some submeshes have: by the index of each, its value at each corner of each triangle.
/// Making normals copies vertices, so only a triangle tells which value a vertex of the whole has.
#[derive(Default)]
struct CornerValues<T>(BTreeMap<usize, Vec<T>>);

impl<T: Copy + Default> CornerValues<T> {
    /// Gives the last of `submeshes` a value for each of its vertices.
    fn add(&mut self, submeshes: &[(Option<usize>, GeometryDesc)], values: Option<&[T]>) {
        if let Some(((_, submesh), values)) = submeshes.last().zip(values) {
            let corners = submesh.triangles.as_flattened().iter();
            self.0.insert(submeshes.len() - 1, corners.map(|&it| values[it as usize]).collect());
        }
    }

    /// The value at each vertex of the whole, if any submesh has the attribute. `order` has the index of each
    /// submesh of the whole in turn, and `counts` its number of triangles.
    fn at_vertices(&self, whole: &Geometry, order: &[usize], counts: &[usize]) -> Option<Vec<T>> {
        self.0.first_key_value()?;
        let mut values = vec![T::default(); whole.positions().len()];
        let mut corners = whole.triangles().as_flattened();
        for (submesh, count) in order.iter().zip(counts) {
            let own = corners.split_off(..3 * count).unwrap_or_default();
            let given = self.0.get(submesh).into_iter().flatten();
            own.iter().zip(given).for_each(|(&vertex, &value)| values[vertex as usize] = value);
        }
        Some(values)
    }
}

impl<'a> Builder<'a> {
    pub fn new(path: &'a Path, root: Root<'a>, is_legacy: bool, origin: Option<DVec3>) -> Self {
        let (materials, submeshes, hidden, warnings, left_out) = Default::default();
        Self {
            path,
            root,
            is_legacy,
            origin,
            materials,
            submeshes,
            hidden,
            second_uvs: CornerValues::default(),
            tangents: CornerValues::default(),
            warnings,
            left_out,
            decoded_bytes: 0,
            rigging: None,
        }
    }

    pub fn warn(&mut self, warning: impl Display) {
        self.warnings.insert(format!("{}: {warning}", self.path.display()));
    }

    /// Notes something that the file has and the model lacks. One warning names them all.
    pub fn leave_out(&mut self, what: &str) {
        self.left_out.insert(format!("{what:.80}"));
    }

    /// Counts a buffer or an image toward [`MAX_DECODED_BYTES`].
    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.decoded_bytes = self.decoded_bytes.saturating_add(bytes as u64);
        let what = "the size of the model's buffers and images";
        Error::check_limit(what, self.decoded_bytes, MAX_DECODED_BYTES)
    }

    /// Keeps a texture. One that could not be read is only a warning.
    pub fn texture(&mut self, image: Result<DynamicImage>) -> Result<Option<Arc<RgbaImage>>> {
        let image = image.inspect_err(|cause| self.warn(format!("a texture is left out: {cause}")));
        let Ok(image) = image.map(DynamicImage::into_rgba8) else { return Ok(None) };
        self.spend(image.len())?;
        Ok(Some(Arc::new(image)))
    }

    /// Adds a material, and returns its index.
    pub fn add_material(&mut self, base_color: BaseColor, pbr: Pbr<ModelImage>) -> usize {
        self.materials.push((base_color, pbr));
        self.materials.len() - 1
    }

    /// Adds triangles that share a material. Normals that are unusable are dropped, to be made anew.
    pub fn add(&mut self, material: Option<usize>, mut submesh: GeometryDesc) {
        let unit = |normal: Vec3| Some(normal.as_dvec3().try_normalize()?.as_vec3());
        submesh.normals =
            submesh.normals.and_then(|normals| normals.into_iter().map(unit).collect());
        if !submesh.triangles.is_empty() {
            self.submeshes.push((material, submesh));
        }
    }

    /// Gives the latest submesh a second UV, a tangent or both for each of its vertices.
    pub fn add_extras(&mut self, second_uvs: Option<&[Vec2]>, tangents: Option<&[Vec4]>) {
        self.second_uvs.add(&self.submeshes, second_uvs);
        self.tangents.add(&self.submeshes, tangents);
    }

    /// As [`Builder::add`], for hidden triangles, which count as the model's but must not affect its bounds.
    pub fn add_hidden(&mut self, material: Option<usize>, submesh: GeometryDesc) {
        let index = self.submeshes.len();
        self.add(material, submesh);
        self.hidden.extend(index..self.submeshes.len());
    }

    /// Shrinks the hidden submeshes to a corner of one that shows, so that they add nothing to the bounds.
    fn tuck_away_hidden(&mut self) {
        let shown = (0..self.submeshes.len()).find(|index| !self.hidden.contains(index));
        let Some((_, shown)) = shown.map(|index| &self.submeshes[index]) else { return };
        let corner = shown.positions[shown.triangles[0][0] as usize];
        self.hidden.iter().for_each(|&index| self.submeshes[index].1.positions.fill(corner));
    }

    pub fn finish(mut self) -> Result<Model> {
        if !self.left_out.is_empty() {
            let names = Vec::from_iter(std::mem::take(&mut self.left_out)).join(", ");
            self.warn(format!("it is drawn without {names}"));
        }
        self.tuck_away_hidden();
        let mut order: Vec<usize> = (0..self.submeshes.len()).collect();
        order.sort_by_key(|&submesh| self.submeshes[submesh].0);
        self.submeshes.sort_by_key(|(material, _)| *material);
        let counts =
            Vec::from_iter(self.submeshes.iter().map(|(_, submesh)| submesh.triangles.len()));
        let any =
            |has: fn(&GeometryDesc) -> bool| self.submeshes.iter().any(|(_, submesh)| has(submesh));
        let mut whole = GeometryDesc {
            normals: any(|submesh| submesh.normals.is_some()).then(Vec::new),
            uvs: any(|submesh| submesh.uvs.is_some()).then(Vec::new),
            colors: any(|submesh| submesh.colors.is_some()).then(Vec::new),
            ..GeometryDesc::default()
        };
        let mut parts = Vec::new();
        for run in self.submeshes.chunk_by_mut(|a, b| a.0 == b.0) {
            let start = whole.triangles.len() as u32;
            for (_, submesh) in &mut *run {
                append(&mut whole, std::mem::take(submesh))?;
            }
            let (base_color, pbr) = run[0].0.map(|index| self.materials[index].clone()).unzip();
            let triangles = start..whole.triangles.len() as u32;
            parts.push(ModelPart { triangles, base_color, pbr: pbr.unwrap_or_default() });
        }
        let (mut geometry, mut animations) = (Geometry::new(whole)?, Vec::new());
        match self.rigging.take().map(|rigging| rigging.finish(&geometry, &order)) {
            Some(Ok(rigged)) => (geometry, animations) = rigged,
            Some(Err(cause)) => self.warn(format!("its animations are left out: {cause}")),
            None => {}
        }
        if let Some(uvs) = self.second_uvs.at_vertices(&geometry, &order, &counts) {
            geometry = geometry.with_second_uvs(uvs)?;
        }
        if let Some(tangents) = self.tangents.at_vertices(&geometry, &order, &counts) {
            geometry = geometry.with_tangents(tangents)?;
        }
        let warnings = self.warnings.into_iter().collect();
        let files = self.root.named.into_iter().collect();
        let origin = self.origin.unwrap_or_default();
        Ok(Model { geometry, origin, parts, animations, warnings, files })
    }
}

/// Fails if a model with `count` triangles would be refused, before memory is spent on them.
pub(super) fn check_triangles(count: u64) -> Result<()> {
    Error::check_limit("the triangle count", count, MAX_TRIANGLES as u64)
}

/// Appends a submesh, filling in whichever of the whole's attributes it lacks.
fn append(whole: &mut GeometryDesc, mut submesh: GeometryDesc) -> Result<()> {
    if whole.normals.is_some() && submesh.normals.is_none() {
        submesh = Geometry::new(submesh)?.to_desc();
    }
    let first = whole.positions.len() as u32;
    submesh.triangles.as_flattened_mut().iter_mut().for_each(|vertex| *vertex += first);
    join(&mut whole.triangles, submesh.triangles);
    join(&mut whole.positions, submesh.positions);
    let count = whole.positions.len();
    fill(&mut whole.normals, submesh.normals, count, Vec3::Y);
    fill(&mut whole.uvs, submesh.uvs, count, Vec2::ZERO);
    fill(&mut whole.colors, submesh.colors, count, Vec4::ONE);
    Ok(())
}

/// Most models have one submesh, which is not copied.
fn join<T>(whole: &mut Vec<T>, submesh: Vec<T>) {
    if whole.is_empty() { *whole = submesh } else { whole.extend(submesh) }
}

fn fill<T: Clone>(whole: &mut Option<Vec<T>>, submesh: Option<Vec<T>>, count: usize, filler: T) {
    if let Some(whole) = whole {
        join(whole, submesh.unwrap_or_default());
        whole.resize(count, filler);
    }
}
