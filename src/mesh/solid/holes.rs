//! Closes the holes of a shell, or finds that it is an open surface.
//!
//! A hole is spanned by the triangles of least area (Barequet and Sharir, "Filling gaps in the
//! boundary of a polyhedron", 1995), which lie close to where the generalized winding number passes
//! a half. That takes cubic time, so a long rim first loses its smallest ears.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;

use super::orientation::Sorted;
use super::surface::Surface;
use crate::mesh::topology::NONE;
use crate::mesh::{Geometry, edges};

/// A surface is open if its holes come to this fraction of its area: a third, less rounding.
const MAX_HOLES: f64 = 0.333_333;
/// The most corners of a hole for which every triangulation is tried.
const EXACT: usize = 24;

/// An edge on the rim of a hole, in the direction in which the patch must run along it.
#[derive(Clone, Copy)]
pub(super) struct RimEdge {
    pub shell: u32,
    /// The shell's own vertices, so that a patch moves with the shell when the mesh is deformed.
    ends: [u32; 2],
}

/// The edges that each shell uses more often in one direction than in the other, shell by shell.
pub(super) fn rims(surface: &Surface<'_>, sorted: &Sorted) -> Vec<RimEdge> {
    let (mut rims, mut keyed) = (Vec::new(), Vec::new());
    for uses in surface.edges.iter() {
        let key = |half| (sorted.direction(half), sorted.shells[half.triangle()]);
        if let [a, b] = *uses
            && key(a) == (-key(b).0, key(b).1)
        {
            continue;
        }
        keyed.clear();
        keyed.extend(uses.iter().map(|&half| (key(half), half)));
        keyed.sort_unstable_by_key(|&((_, shell), half)| (shell, half.corner));
        for of_shell in keyed.chunk_by(|a, b| a.0.1 == b.0.1) {
            let excess: i32 = of_shell.iter().map(|((direction, _), _)| direction).sum();
            let ((_, shell), half) = of_shell[0];
            let [from, to, _] = surface.vertices_from(half);
            let ends = if half.direction * excess > 0 { [to, from] } else { [from, to] };
            rims.extend((0..excess.abs()).map(|_| RimEdge { shell, ends }));
        }
    }
    rims.sort_by_key(|edge| edge.shell);
    rims
}

/// Keeps its working memory from one shell to the next.
pub(super) struct Closer<'a> {
    geometry: &'a Geometry,
    /// For each welded vertex, an edge of the rim that leaves it and has not been walked.
    leaving: Vec<u32>,
    /// For each welded vertex, its place on the path being walked.
    on_path: Vec<u32>,
}

impl<'a> Closer<'a> {
    pub fn new(geometry: &'a Geometry) -> Self {
        let none = vec![NONE; geometry.positions().len()];
        Self { geometry, leaving: none.clone(), on_path: none }
    }

    /// The triangles that close a shell of this rim and area, or `None` if it is an open surface.
    pub fn close(&mut self, rim: &[RimEdge], area: f64) -> Option<Vec<[u32; 3]>> {
        let holes = self.loops(rim);
        let position = |vertex: u32| self.geometry.positions()[vertex as usize].as_dvec3();
        // No surface that spans a loop is smaller than its projection, which rejects most open surfaces cheaply.
        let projected_area = |hole: &Vec<u32>| {
            let offset = |vertex| position(vertex) - position(hole[0]);
            0.5 * edges(hole).map(|(a, b)| offset(a).cross(offset(b))).sum::<DVec3>().length()
        };
        if holes.iter().map(projected_area).sum::<f64>() >= MAX_HOLES * area {
            return None;
        }
        let area_of = |triangle: [u32; 3]| {
            let [a, b, c] = triangle.map(position);
            0.5 * (b - a).cross(c - a).length()
        };
        let mut patches = Vec::new();
        for hole in holes {
            let corners = clip_ears(hole, area_of, &mut patches);
            span(&corners, area_of, &mut patches);
        }
        (patches.iter().copied().map(area_of).sum::<f64>() < MAX_HOLES * area).then_some(patches)
    }

    /// Splits a rim into loops that pass no place twice. As many of its edges enter each vertex as
    /// leave it, so a walk can end only where it began.
    fn loops(&mut self, rim: &[RimEdge]) -> Vec<Vec<u32>> {
        let welded = |vertex: u32| self.geometry.welded()[vertex as usize] as usize;
        let also_leaving: Vec<u32> = ((0..).zip(rim))
            .map(|(index, edge)| std::mem::replace(&mut self.leaving[welded(edge.ends[0])], index))
            .collect();
        let (mut loops, mut path) = (Vec::new(), Vec::new());
        for start in rim {
            let mut at = welded(start.ends[0]);
            while let Some(edge) = rim.get(self.leaving[at] as usize) {
                self.leaving[at] = also_leaving[self.leaving[at] as usize];
                self.on_path[at] = path.len() as u32;
                path.push(edge.ends[0]);
                at = welded(edge.ends[1]);
                if self.on_path[at] != NONE {
                    let hole = path.split_off(self.on_path[at] as usize);
                    hole.iter().for_each(|&vertex| self.on_path[welded(vertex)] = NONE);
                    loops.push(hole);
                }
            }
        }
        loops
    }
}

/// Cuts off the smallest ear of a loop until [`EXACT`] corners remain, and returns those.
fn clip_ears(
    hole: Vec<u32>,
    area_of: impl Fn([u32; 3]) -> f64,
    patches: &mut Vec<[u32; 3]>,
) -> Vec<u32> {
    let count = hole.len();
    if count <= EXACT {
        return hole;
    }
    // The corners before and after each corner that remains.
    let mut links: Vec<_> =
        (0..count).map(|at| Some([(at + count - 1) % count, (at + 1) % count])).collect();
    let ear = |at: usize, [before, after]: [usize; 2]| [hole[before], hole[at], hole[after]];
    // The bits of numbers that are not negative sort as the numbers do.
    let entry = |at, link| Reverse((area_of(ear(at, link)).to_bits(), at, link));
    let mut ears: BinaryHeap<_> = (0..count).filter_map(|at| Some(entry(at, links[at]?))).collect();
    let mut remaining = count;
    while remaining > EXACT
        && let Some(Reverse((_, at, link @ [before, after]))) = ears.pop()
    {
        if links[at].take_if(|current| *current == link).is_none() {
            continue;
        }
        patches.push(ear(at, link));
        remaining -= 1;
        for (neighbor, side, across) in [(before, 1, after), (after, 0, before)] {
            if let Some(link) = &mut links[neighbor] {
                link[side] = across;
                ears.push(entry(neighbor, *link));
            }
        }
    }
    hole.iter().zip(&links).filter_map(|(&vertex, link)| link.map(|_| vertex)).collect()
}

/// Appends the triangles of least area that span a loop of at most [`EXACT`] corners.
fn span(corners: &[u32], area_of: impl Fn([u32; 3]) -> f64, patches: &mut Vec<[u32; 3]>) {
    let count = corners.len();
    // For the part from one corner to a later one: its least area, and the apex over that chord.
    let mut best = vec![(0.0, 0); count * count];
    for length in 2..count {
        for (first, last) in (0..).zip(length..count) {
            let over = |apex: usize| {
                let beside = best[first * count + apex].0 + best[apex * count + last].0;
                (beside + area_of([first, apex, last].map(|at| corners[at])), apex)
            };
            let least = (first + 1..last).map(over).min_by(|a, b| a.0.total_cmp(&b.0));
            best[first * count + last] = least.unwrap_or_default();
        }
    }
    let mut chords = vec![(0, count - 1)];
    while let Some((first, last)) = chords.pop() {
        if last - first >= 2 {
            let apex = best[first * count + last].1;
            patches.push([first, apex, last].map(|at| corners[at]));
            chords.extend([(first, apex), (apex, last)]);
        }
    }
}
