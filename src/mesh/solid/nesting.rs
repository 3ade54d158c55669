//! Decides what each closed shell is: solid matter, a cavity, or a duplicate of another.
//!
//! A shell is a cavity if it lies within matter, and faces the other way than the shell around it.
//! So a hollow box stays hollow even when all of it is inside out. Any other shell is matter,
//! except the inverted hull that draws a toon model's outline.

use std::hash::BuildHasher;

use glam::Vec3;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Shell, Solid};
use crate::mesh::Bounds;
use crate::mesh::topology::NONE;

/// A shell is tested at one point for each triangle, clamped to this range.
const SAMPLES: (usize, usize) = (16, 64);
/// One point in this many may lie outside: the inner wall of a thin hollow part often pokes through.
const STRAYS: usize = 10;
/// How far within its shell a point is tested, as a fraction of the shell's diagonal. It lets a
/// cavity be flush with the surface around it.
const INSET: f32 = 1e-4;
/// An inward shell is an outline if an outward one of as many triangles fills this much of it.
const OUTLINED: f64 = 0.7;
/// The most shells that one point is tested against. No stencil buffer can count more.
const MOST_TRIED: usize = 256;

/// A shell that stays.
pub(super) struct Kept {
    pub shell: u32,
    pub is_cavity: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Dropped, or not looked at yet.
    Nothing,
    Matter,
    CavityOf(u32),
}

/// The shells to keep, in their order, but with each cavity after the shell that it hollows. It also
/// returns the shells that are the hulls of outlines.
pub(super) fn classify(solid: Solid<'_>) -> (Vec<Kept>, Vec<u32>) {
    let shells = solid.shells();
    let is_inward = |shell: u32| shells[shell as usize].volume < 0.0;
    let numbers = || 0..shells.len() as u32;
    let can_nest = numbers().any(|shell| is_inward(shell) != is_inward(0));
    let originals = originals(solid);
    let mut is_two_sided = vec![false; shells.len()];
    for (shell, &original) in numbers().zip(&originals).filter(|it| *it.1 != NONE) {
        is_two_sided[original as usize] |= is_inward(shell) != is_inward(original);
    }

    let mut largest_first: Vec<u32> = numbers().collect();
    let size = |shell: &u32| shells[*shell as usize].volume.abs();
    largest_first.sort_by(|a, b| size(b).total_cmp(&size(a)));
    let (mut kinds, mut hulls) = (vec![Kind::Nothing; shells.len()], Vec::new());
    for shell in largest_first {
        let original = originals[shell as usize];
        let is_twin = |other: u32| other == original || originals[other as usize] == shell;
        let kind_of =
            |other: u32| if is_twin(other) { Kind::Nothing } else { kinds[other as usize] };
        let around = can_nest.then(|| enclosing(solid, shell, kind_of)).flatten();
        // In a mesh that is not two-sided, a shell and its reverse are a part and the cavity for it.
        let is_double = original != NONE
            && (original == shell
                || is_inward(shell) == is_inward(original)
                || around.is_none_or(|outer| is_two_sided[outer as usize]));
        let is_outline = |outer: u32| {
            let [inner, outer] = [shell, outer].map(|index| &shells[index as usize]);
            inner.triangles.len() == outer.triangles.len()
                && inner.volume.min(-outer.volume) > OUTLINED * outer.volume.abs()
        };
        kinds[shell as usize] = match around {
            _ if is_double => Kind::Nothing,
            Some(outer) if is_outline(outer) && !is_two_sided[outer as usize] => {
                kinds[outer as usize] = Kind::Nothing;
                hulls.push(outer);
                Kind::Matter
            }
            Some(outer) if is_inward(outer) != is_inward(shell) => Kind::CavityOf(outer),
            _ => Kind::Matter,
        };
    }

    let is_matter = |shell: u32| kinds[shell as usize] == Kind::Matter;
    let mut kept: Vec<_> = (numbers().zip(&kinds))
        .filter_map(|(shell, &kind)| match kind {
            Kind::Nothing => None,
            Kind::Matter => Some((shell, false, shell)),
            Kind::CavityOf(outer) => is_matter(outer).then_some((outer, true, shell)),
        })
        .collect();
    kept.sort_unstable();
    (kept.into_iter().map(|(_, is_cavity, shell)| Kept { shell, is_cavity }).collect(), hulls)
}

/// For each shell, an earlier one with the very same vertices, or [`NONE`]. A shell that had holes,
/// and whose vertices all belong to larger shells, duplicates part of one: it gets its own index.
fn originals(solid: Solid<'_>) -> Vec<u32> {
    let shells = solid.shells();
    if shells.len() < 2 {
        return vec![NONE; shells.len()];
    }
    let welded = solid.geometry.welded();
    let vertices = |shell: &Shell| {
        solid.triangles_of(shell).as_flattened().iter().map(|&v| welded[v as usize] as usize)
    };
    // For each vertex, the latest shell to use it, and the most triangles of any that does.
    let mut users = vec![(NONE, 0); welded.len()];
    let mut first_with_key = FxHashMap::default();
    let mut originals = Vec::new();
    let mut own = Vec::new();
    for (index, shell) in (0..).zip(shells) {
        own.clear();
        for vertex in vertices(shell) {
            let (latest, largest) = &mut users[vertex];
            if std::mem::replace(latest, index) != index {
                *largest = shell.triangles.len().max(*largest);
                own.push(vertex);
            }
        }
        own.sort_unstable();
        let first = *first_with_key.entry(FxBuildHasher.hash_one(&own)).or_insert(index);
        let is_same = first != index && shells[first as usize].bounds == shell.bounds;
        originals.push(if is_same { first } else { NONE });
    }
    for (index, shell) in (0..).zip(shells) {
        let had_holes = solid.source_of(shell.triangles.end - 1).is_none();
        if had_holes && vertices(shell).all(|vertex| users[vertex].1 > shell.triangles.len()) {
            originals[index as usize] = index;
        }
    }
    originals
}

/// The smallest shell of matter that overlaps `shell`, or `None` unless nearly all of `shell` is in matter.
fn enclosing(solid: Solid<'_>, shell: u32, kind_of: impl Fn(u32) -> Kind) -> Option<u32> {
    let this = &solid.shells()[shell as usize];
    let mut is_near_any = false;
    solid.search().boxes.for_at_most(MOST_TRIED, this.bounds, |other| {
        is_near_any |= kind_of(other) == Kind::Matter;
    });
    if !is_near_any {
        return None;
    }

    let count = this.triangles.len().clamp(SAMPLES.0, SAMPLES.1);
    let size = |shell: u32| solid.shells()[shell as usize].volume.abs();
    let (mut strays, mut smallest) = (0, None);
    for point in samples(solid, this, count) {
        let mut depth = 0;
        solid.search().boxes.for_at_most(MOST_TRIED, Bounds::of([point]), |other| {
            let kind = kind_of(other);
            if kind != Kind::Nothing && solid.encloses(other, point) {
                depth += if kind == Kind::Matter { 1 } else { -1 };
                if kind == Kind::Matter && smallest.is_none_or(|it| size(other) < size(it)) {
                    smallest = Some(other);
                }
            }
        });
        strays += usize::from(depth <= 0);
        if strays > count / STRAYS {
            return None;
        }
    }
    smallest
}

/// Points just within a shell, spread evenly over its area.
fn samples(solid: Solid<'_>, shell: &Shell, count: usize) -> Vec<Vec3> {
    let faces = || {
        solid.triangles_of(shell).iter().map(|&triangle| {
            let [a, b, c] = solid.geometry.corners(triangle);
            ([a, b, c], (b - a).as_dvec3().cross((c - a).as_dvec3()))
        })
    };
    let step = faces().map(|(_, normal)| normal.length()).sum::<f64>() / count as f64;
    let inset = INSET * shell.bounds.size().length() * shell.volume.signum() as f32;
    let (mut points, mut passed) = (Vec::with_capacity(count), 0.0);
    for ([a, b, c], normal) in faces() {
        let area = normal.length();
        passed += area;
        while (points.len() as f64 + 0.5) * step < passed {
            let height = ((passed - (points.len() as f64 + 0.5) * step) / area).sqrt() as f32;
            // Steps of the golden ratio spread the points across the triangle.
            let across = (0.5 + 0.618_034 * points.len() as f32).fract();
            points.push(a.lerp(b.lerp(c, across), height) - (normal / area).as_vec3() * inset);
        }
    }
    points
}
