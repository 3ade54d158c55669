//! What a mesh encloses, even where the mesh is imperfect.
//!
//! The generalized winding number (Jacobson, Kavan and Sorkine-Hornung, 2013) gives an inside to
//! any mesh, but a stencil buffer can count only whole crossings. So the mesh is mended into closed
//! shells whose plain winding number is close to it:
//!
//! 1. [`cracks`] bridges T-junctions and narrow gaps with slivers.
//! 2. [`orientation`] sorts the triangles into shells, and turns each to agree with its neighbors.
//! 3. [`holes`] closes each shell, or finds it to be an open surface.
//! 4. [`nesting`] drops doubled shells, and tells cavities from shells that are inside out.
//!
//! No step adds or moves a vertex.

mod cracks;
mod holes;
mod inside;
mod mass;
mod nesting;
mod orientation;
mod surface;
mod triangle_search;

use std::ops::Range;
use std::sync::OnceLock;

use glam::Vec3;

use super::topology::{NONE, group_by};
use super::{Bounds, Geometry};
pub(super) use inside::{ray_from, winding_of};
pub use mass::MassProperties;
use surface::Surface;
use triangle_search::Search;

/// A shell encloses nothing if its volume over its area is less than this fraction of the mesh's
/// diagonal. That is about the precision of the vertices.
const FLAT: f64 = 2e-7;
/// A point this fraction of the mesh's diagonal from a triangle is clearly on one side of it.
const BESIDE: f32 = 2e-5;

/// The closed shells of a [`Geometry`], in its own space. See [`Geometry::solid`].
#[derive(Debug, Clone, Copy)]
pub struct Solid<'a> {
    geometry: &'a Geometry,
    shells: &'a Shells,
}

/// A closed, connected surface of a [`Solid`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Shell {
    /// Its range of [`Solid::triangles`].
    pub triangles: Range<u32>,
    /// The smallest box that holds it.
    pub bounds: Bounds,
    /// The volume that it encloses, which is negative for a cavity.
    pub volume: f64,
    /// For a cavity, the index of the shell around it. Cavities directly follow that shell.
    pub cavity_of: Option<u32>,
}

impl<'a> Solid<'a> {
    pub(super) fn new(geometry: &'a Geometry, shells: &'a Shells) -> Self {
        Self { geometry, shells }
    }

    /// The triangles for a cap's stencil count, shell by shell, over the geometry's own vertices. They are the
    /// geometry's triangles without open surfaces and duplicates, turned to face outward, and patches that
    /// close holes and are not meant to be seen.
    pub fn triangles(self) -> &'a [[u32; 3]] {
        &self.shells.triangles
    }

    /// Whether the mesh encloses nothing, and so takes no cap.
    pub fn is_empty(self) -> bool {
        self.shells.list.is_empty()
    }

    /// Whether [`Solid::triangles`] are exactly [`Geometry::triangles`], so that one list of
    /// indices serves to draw and to count.
    pub fn is_own(self) -> bool {
        *self.shells.is_own.get_or_init(|| self.triangles() == self.geometry.triangles())
    }

    /// The shells, which may overlap.
    pub fn shells(self) -> &'a [Shell] {
        &self.shells.list
    }

    /// The shell that one of the geometry's triangles belongs to. There is none for a triangle of an
    /// open surface, one that duplicates another, or one with two corners in one place.
    pub fn shell_of(self, triangle: u32) -> Option<u32> {
        let place = self.place_of(triangle)?;
        Some(self.shells().partition_point(|shell| shell.triangles.end <= place) as u32)
    }

    /// Whether the front of one of the geometry's triangles faces into the solid.
    pub fn is_turned(self, triangle: u32) -> bool {
        self.place_of(triangle).is_some_and(|place| {
            self.triangles()[place as usize] != self.geometry.triangles()[triangle as usize]
        })
    }

    /// The geometry's triangles that form the inverted hull of an outline, in ascending order. They are in no shell.
    pub(crate) fn hull(self) -> &'a [u32] {
        &self.shells.hull
    }

    /// The shells, other than cavities, that the geometry has inside out, in ascending order.
    pub(crate) fn inside_out_shells(self) -> &'a [u32] {
        self.shells.inside_out.get_or_init(|| {
            let is_inside_out = |&shell: &u32| {
                self.shells()[shell as usize].cavity_of.is_none()
                    && self.holds_for_most_of(shell, |triangle| self.is_turned(triangle))
            };
            let count = if self.is_own() { 0 } else { self.shells().len() as u32 };
            (0..count).filter(is_inside_out).collect()
        })
    }

    /// Whether something `holds` for most of the geometry's triangles in a shell.
    pub(crate) fn holds_for_most_of(self, shell: u32, holds: impl Fn(u32) -> bool) -> bool {
        let places = self.shells()[shell as usize].triangles.clone();
        let vote = |triangle| if holds(triangle) { 1 } else { -1 };
        places.filter_map(|place| self.source_of(place)).map(vote).sum::<i64>() > 0
    }

    /// Whether one of the geometry's triangles lies back to back with another, in a shell or not.
    pub fn is_doubled(self, triangle: u32) -> bool {
        let find = || Surface::new(self.geometry, Vec::new()).back_to_back();
        self.shells.doubled.get_or_init(find).get(triangle as usize) == Some(&true)
    }

    /// For an index into [`Solid::triangles`], the index of the same triangle in the geometry. A patch
    /// has none.
    pub fn source_of(self, triangle: u32) -> Option<u32> {
        self.shells.sources.get(triangle as usize).copied().filter(|&source| source != NONE)
    }

    fn place_of(self, triangle: u32) -> Option<u32> {
        let places = self.shells.places.get_or_init(|| {
            let mut places = vec![NONE; self.geometry.triangles().len()];
            for (place, &source) in (0..).zip(&self.shells.sources).filter(|it| *it.1 != NONE) {
                places[source as usize] = place;
            }
            places
        });
        places.get(triangle as usize).copied().filter(|&place| place != NONE)
    }

    pub(super) fn triangles_of(self, shell: &Shell) -> &'a [[u32; 3]] {
        &self.triangles()[shell.triangles.start as usize..shell.triangles.end as usize]
    }

    /// The triangles of the geometry's open surfaces. That is those in no shell, except any that is
    /// collapsed, duplicates a face of a shell, or is a wall inside one.
    pub(super) fn open_triangles(self) -> Vec<u32> {
        if self.is_own() {
            return Vec::new();
        }
        let geometry = self.geometry;
        let mut is_in_shell = vec![false; geometry.positions().len()];
        for vertex in self.triangles().iter().flat_map(|&triangle| geometry.weld(triangle)) {
            is_in_shell[vertex as usize] = true;
        }
        let step = BESIDE * geometry.bounds().size().length();
        let is_spare = |triangle: [u32; 3]| {
            let [a, b, c] = geometry.corners(triangle).map(|corner| corner.as_dvec3());
            let beside = (b - a).cross(c - a).normalize_or_zero().as_vec3() * step;
            let middle = ((a + b + c) / 3.0).as_vec3();
            geometry.weld(triangle).iter().all(|&vertex| is_in_shell[vertex as usize])
                && (self.contains(middle + beside) || self.contains(middle - beside))
        };
        let loose = (0..).zip(geometry.triangles()).filter(|it| self.place_of(it.0).is_none());
        let open = loose.filter(|it| !geometry.is_collapsed(*it.1) && !is_spare(*it.1));
        open.map(|(index, _)| index).collect()
    }

    /// Whether the mesh is closed, its triangles all face out of the solid, and no cavity pokes out of it.
    pub(super) fn hides_back_faces(self) -> bool {
        let is_sound = |(triangle, &corners): (u32, &[u32; 3])| match self.place_of(triangle) {
            Some(_) => !self.is_turned(triangle),
            None => self.geometry.is_collapsed(corners),
        };
        let is_enclosed = |point: Vec3| {
            let mut is_enclosed = false;
            self.shells_at(point, |shell| {
                is_enclosed |= self.shells()[shell as usize].cavity_of.is_none();
            });
            is_enclosed
        };
        let mut tested = vec![false; self.geometry.positions().len()];
        let cavities = self.shells().iter().filter(|shell| shell.cavity_of.is_some());
        let is_whole = || {
            !self.is_empty()
                && (0..).zip(self.geometry.triangles()).all(is_sound)
                && self.geometry.is_closed()
        };
        (self.is_own() || is_whole())
            && cavities.flat_map(|shell| self.triangles_of(shell).as_flattened()).all(|&vertex| {
                std::mem::replace(&mut tested[vertex as usize], true)
                    || is_enclosed(self.geometry.positions()[vertex as usize])
            })
    }
}

/// What a [`Geometry`] keeps of its solid.
#[derive(Debug, Default)]
pub(super) struct Shells {
    list: Vec<Shell>,
    triangles: Vec<[u32; 3]>,
    /// For each of `triangles`, its index in the geometry, or [`NONE`] for a patch.
    sources: Vec<u32>,
    /// See [`Solid::hull`].
    hull: Vec<u32>,
    /// The inverse of `sources`.
    places: OnceLock<Vec<u32>>,
    /// For each of the geometry's triangles, [`Solid::is_doubled`].
    doubled: OnceLock<Vec<bool>>,
    is_own: OnceLock<bool>,
    inside_out: OnceLock<Vec<u32>>,
    search: OnceLock<Search>,
    patches: OnceLock<Vec<[u32; 3]>>,
}

impl Shells {
    pub fn new(geometry: &Geometry) -> Self {
        let closed = Self::closed(geometry);
        let (kept, hulls) = nesting::classify(Solid::new(geometry, &closed));
        let mut shells = Self::default();
        let in_hulls = hulls.iter().flat_map(|&hull| closed.list[hull as usize].triangles.clone());
        shells.hull.extend(in_hulls.map(|it| closed.sources[it as usize]).filter(|&it| it != NONE));
        shells.hull.sort_unstable();
        for nesting::Kept { shell, is_cavity } in kept {
            let Shell { triangles, bounds, volume, .. } = closed.list[shell as usize].clone();
            let turn = (volume < 0.0) != is_cavity;
            let triangles = triangles.map(|index| {
                (turned_if(turn, closed.triangles[index as usize]), closed.sources[index as usize])
            });
            shells.push(triangles, bounds, volume, is_cavity);
        }
        shells
    }

    /// The shells that enclose something, each closed, and facing as most of its area did.
    fn closed(geometry: &Geometry) -> Self {
        let mut surface = Surface::new(geometry, Vec::new());
        let slivers = cracks::slivers(&surface);
        if !slivers.is_empty() {
            surface = Surface::new(geometry, slivers);
        }
        let sorted = orientation::sort(&surface);
        let rims = holes::rims(&surface, &sorted);
        let mut closer = holes::Closer::new(geometry);

        let own_count = geometry.triangles().len() as u32;
        let flat = FLAT * f64::from(geometry.bounds().size().length());
        let mut all = Self::default();
        let mut rims = &rims[..];
        for members in group_by(&sorted.shells).iter() {
            let shell = sorted.shells[members[0] as usize];
            let area = sorted.areas[shell as usize];
            let rim_count = rims.iter().take_while(|edge| edge.shell == shell).count();
            let rim = rims.split_off(..rim_count).unwrap_or_default();
            let Some(patches) = closer.close(rim, area) else { continue };

            let start = all.triangles.len();
            for &member in members {
                let triangle = surface.triangles[member as usize];
                if !geometry.is_collapsed(triangle) {
                    all.triangles.push(turned_if(sorted.turned[member as usize], triangle));
                    all.sources.push(if member < own_count { member } else { NONE });
                }
            }
            all.triangles.extend(patches);
            let (bounds, volume) =
                measure(all.triangles[start..].iter().map(|&t| geometry.corners(t)));
            if volume.abs() > flat * area {
                let triangles = start as u32..all.triangles.len() as u32;
                all.list.push(Shell { triangles, bounds, volume, cavity_of: None });
            } else {
                all.triangles.truncate(start);
            }
            all.sources.resize(all.triangles.len(), NONE);
        }
        all
    }

    /// Appends a closed shell, from its triangles and their sources. It faces outward, or inward if
    /// it is a cavity. A cavity belongs to the latest shell that is not one.
    pub fn push(
        &mut self,
        triangles: impl Iterator<Item = ([u32; 3], u32)> + Clone,
        bounds: Bounds,
        volume: f64,
        is_cavity: bool,
    ) {
        let start = self.triangles.len() as u32;
        self.triangles.extend(triangles.clone().map(|(triangle, _)| triangle));
        self.sources.extend(triangles.map(|(_, source)| source));
        let latest = self.list.last().filter(|_| is_cavity);
        self.list.push(Shell {
            triangles: start..self.triangles.len() as u32,
            bounds,
            volume: if is_cavity { -volume.abs() } else { volume.abs() },
            cavity_of: latest.map(|it| it.cavity_of.unwrap_or(self.list.len() as u32 - 1)),
        });
    }
}

pub(super) fn turned_if(turn: bool, [a, b, c]: [u32; 3]) -> [u32; 3] {
    if turn { [a, c, b] } else { [a, b, c] }
}

/// The bounds and the signed volume of a closed surface.
pub(super) fn measure(triangles: impl Iterator<Item = [Vec3; 3]>) -> (Bounds, f64) {
    let (mut bounds, mut volume, mut apex) = (Bounds::EMPTY, 0.0, None);
    for [a, b, c] in triangles {
        bounds = bounds.union(Bounds { min: a.min(b).min(c), max: a.max(b).max(c) });
        let apex = *apex.get_or_insert(a.as_dvec3());
        volume += (a.as_dvec3() - apex).dot((b.as_dvec3() - apex).cross(c.as_dvec3() - apex));
    }
    (bounds, volume / 6.0)
}
