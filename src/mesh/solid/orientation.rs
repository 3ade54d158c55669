//! Sorts triangles into shells, and turns each to agree with its neighbors.
//!
//! Triangles connected by edges that have exactly two triangles form a *component*. At an edge with more,
//! the triangles are paired off by their order around it. That keeps touching shells apart, and likewise the
//! two faces of a double-sided surface. What stays unpaired is a fin, an inner wall or a duplicate face.

use std::f64::consts::TAU;

use super::surface::Surface;
use crate::mesh::topology::{HalfEdge, Sets};

/// Around an edge, each triangle counts as rotated this far toward its back, in radians. Two coincident
/// triangles then always sort front to front, even if they are a little twisted.
const BIAS: f64 = 0.1;
/// Angles are compared in steps of this size, so that rounding does not order faces in one plane.
const ANGLE_STEP: f64 = 1e-3;
/// A component is a fin if the length of its open edges, squared, is over this times its area. A round hole
/// of a third of the area gives about as much.
const FIN: f64 = 4.0;

pub(super) struct Sorted {
    /// For each triangle, the first triangle of its shell.
    pub shells: Vec<u32>,
    /// For each triangle, whether it faces against most of its shell's area.
    pub turned: Vec<bool>,
    /// At the first triangle of each shell, the shell's area.
    pub areas: Vec<f64>,
}

impl Sorted {
    /// Which way a triangle runs along an edge once it is turned, as in [`HalfEdge::direction`].
    pub fn direction(&self, half: HalfEdge) -> i32 {
        if self.turned[half.triangle()] { -half.direction } else { half.direction }
    }
}

pub(super) fn sort(surface: &Surface<'_>) -> Sorted {
    let mut sides = Sides(Sets::new(2 * surface.triangles.len()));
    for (triangle, sliver) in (surface.geometry.triangles().len()..).zip(&surface.slivers) {
        sides.join([triangle, sliver.parent.triangle()], false);
    }
    surface.inner_edges().for_each(|(a, b)| sides.join_across(a, b));
    let components = sides.sorted(surface);
    if !surface.branches {
        return components;
    }

    let mut open_lengths = vec![0.0; surface.triangles.len()];
    for &half in &surface.open {
        open_lengths[components.shells[half.triangle()] as usize] += surface.along(half).length();
    }
    let is_fin =
        |component: usize| open_lengths[component].powi(2) > FIN * components.areas[component];
    let (mut spokes, mut waiting) = (Vec::new(), Vec::new());
    for uses in surface.edges.iter().filter(|uses| uses.len() > 2) {
        spokes.clear();
        spokes.extend(uses.iter().map(|&half| Spoke::new(half, &components)));
        drop_those_paired_in_their_component(&mut spokes);
        if !are_balanced(&spokes) {
            spokes.retain(|spoke| !is_fin(spoke.component as usize));
        }
        // If one triangle will stay unpaired, pair those whose fronts face each other, which leaves over
        // the one inside the solid. Otherwise pair those whose backs do.
        if !are_balanced(&spokes) {
            spokes.iter_mut().for_each(|spoke| spoke.direction = -spoke.direction);
        }
        order_around_edge(surface, &mut spokes);
        pair_off(&spokes, &mut waiting, |a, b| sides.join_across(a, b));
    }
    sides.sorted(surface)
}

/// One of the triangles around an edge.
#[derive(Clone, Copy)]
struct Spoke {
    half: HalfEdge,
    component: u32,
    /// +1 if its front faces toward greater angles, otherwise -1.
    direction: i32,
    angle: i32,
}

impl Spoke {
    fn new(half: HalfEdge, components: &Sorted) -> Self {
        let (component, direction) =
            (components.shells[half.triangle()], components.direction(half));
        Self { half, component, direction, angle: 0 }
    }
}

fn are_balanced(spokes: &[Spoke]) -> bool {
    spokes.iter().map(|spoke| spoke.direction).sum::<i32>() == 0
}

fn drop_those_paired_in_their_component(spokes: &mut Vec<Spoke>) {
    spokes.sort_unstable_by_key(|spoke| (spoke.component, spoke.half.corner));
    for of_component in spokes.chunk_by_mut(|a, b| a.component == b.component) {
        if are_balanced(of_component) {
            of_component.iter_mut().for_each(|spoke| spoke.direction = 0);
        }
    }
    spokes.retain(|spoke| spoke.direction != 0);
}

fn order_around_edge(surface: &Surface<'_>, spokes: &mut [Spoke]) {
    let Some(first) = spokes.first() else { return };
    let (x, y) = surface.along(first.half).normalize().any_orthonormal_pair();
    for spoke in spokes.iter_mut() {
        let across = surface.across(spoke.half);
        let angle = across.dot(y).atan2(across.dot(x)) - BIAS * f64::from(spoke.direction);
        spoke.angle = (angle.rem_euclid(TAU) / ANGLE_STEP) as i32;
    }
    // Of several layers in one place, the first in the mesh is the innermost at each of its edges.
    spokes.sort_unstable_by_key(|spoke| (spoke.angle, spoke.direction * spoke.component as i32));
}

/// Matches triangles back to back, as brackets are matched, around the whole circle.
fn pair_off(spokes: &[Spoke], waiting: &mut Vec<Spoke>, mut join: impl FnMut(HalfEdge, HalfEdge)) {
    waiting.clear();
    for &spoke in spokes {
        match waiting.pop_if(|last| last.direction < spoke.direction) {
            Some(last) => join(last.half, spoke.half),
            None => waiting.push(spoke),
        }
    }
    let mut rest = &waiting[..];
    // The last two go together even if they run the same way: then one of them is flipped.
    while let [first, between @ .., last] = rest
        && (first.direction != last.direction || between.is_empty())
    {
        join(first.half, last.half);
        rest = between;
    }
}

/// Sets of the sides of triangles, in which `2t` is the front of triangle `t`, and `2t + 1` its back.
struct Sides(Sets);

impl Sides {
    fn join_across(&mut self, a: HalfEdge, b: HalfEdge) {
        self.join([a.triangle(), b.triangle()], a.direction == b.direction);
    }

    /// Joins two triangles, unless they are in one shell already. So a twist, as in a Möbius strip,
    /// ends as one seam, and never joins a front to its own back.
    fn join(&mut self, triangles: [usize; 2], one_is_flipped: bool) {
        let [first, second] = triangles.map(|triangle| self.0.root(2 * triangle as u32));
        if first / 2 != second / 2 {
            let second = second ^ u32::from(one_is_flipped);
            self.0.join(first, second);
            self.0.join(first ^ 1, second ^ 1);
        }
    }

    fn sorted(&mut self, surface: &Surface<'_>) -> Sorted {
        let count = surface.triangles.len();
        let fronts: Vec<u32> = (0..count as u32).map(|t| self.0.root(2 * t)).collect();
        let mut areas = vec![[0.0; 2]; count];
        for (&triangle, &side) in surface.triangles.iter().zip(&fronts) {
            let [a, b, c] = triangle.map(|vertex| surface.position(vertex));
            areas.as_flattened_mut()[side as usize] += 0.5 * (b - a).cross(c - a).length();
        }
        let is_outvoted = |&side: &u32| {
            let [with_first, against_first] = areas[side as usize / 2];
            (side % 2 == 1) != (against_first > with_first)
        };
        Sorted {
            shells: fronts.iter().map(|side| side / 2).collect(),
            turned: fronts.iter().map(is_outvoted).collect(),
            areas: areas.iter().map(|[with, against]| with + against).collect(),
        }
    }
}
