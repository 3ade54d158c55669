//! Rays against a mesh of a million triangles, on one thread. The baseline is `parry3d`.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, ensure};
use ashfx::glam::{Mat4, Vec3};
use ashfx::mesh::{Geometry, Ray, shapes};
use parry3d::math::Pose;
use parry3d::query::RayCast;
use parry3d::shape::TriMesh;

use crate::harness::{Bench, Lap, Outcome};

const RAYS: usize = 100_000;
/// The fraction of rays on which the two may disagree: those that graze the outline or an edge.
const TOLERANCE: f64 = 1e-4;

pub fn run(bench: &mut Bench) -> Result<Outcome> {
    let mut in_cube = || Vec3::from([(); 3].map(|()| bench.between(-0.5, 0.5)));
    let geometry = lumpy_ball(in_cube() * 6.0)?;
    let mut ray = || {
        let origin = in_cube().normalize_or(Vec3::Z) * 2.0;
        Ray { origin, direction: (in_cube() - origin).normalize() }
    };
    let rays: Vec<Ray> = (0..RAYS).map(|_| ray()).collect();
    let vertices = geometry.positions().iter().map(|position| position.to_array().into());
    let mesh = TriMesh::new(vertices.collect(), geometry.triangles().to_vec())?;

    // Both take a transform, and find the nearest hit on either side with its normal and triangle.
    let ours = |ray: &Ray| {
        black_box(geometry.pick(black_box(Mat4::IDENTITY), *ray)).map(|hit| hit.distance)
    };
    let baseline = |ray: &Ray| {
        let ray =
            parry3d::query::Ray::new(ray.origin.to_array().into(), ray.direction.to_array().into());
        let hit = mesh.cast_ray_and_get_normal(black_box(&Pose::IDENTITY), &ray, f32::MAX, false);
        black_box(hit).map(|hit| hit.time_of_impact)
    };

    let differs =
        |ray: &&Ray| (ours(ray).unwrap_or(0.0) - baseline(ray).unwrap_or(0.0)).abs() > 1e-4;
    let count = rays.iter().filter(differs).count();
    let agreement = format!(
        "{count} of {RAYS} rays differ from the baseline's by more than 0.0001 (at most {} may)",
        TOLERANCE * RAYS as f64
    );
    ensure!(count as f64 <= TOLERANCE * RAYS as f64, agreement);

    let times = bench.medians(|_, contender| {
        let start = Instant::now();
        black_box(match contender {
            0 => rays.iter().filter_map(ours).count(),
            _ => rays.iter().filter_map(baseline).count(),
        });
        Ok(start.elapsed())
    })?;
    let [ours, baseline] = times.map(|ms| Lap { ms, ..Lap::default() });
    Ok(Outcome { ours, baseline, floor: None, agreement })
}

/// A million triangles, with bumps that hide one another.
fn lumpy_ball(phase: Vec3) -> Result<Geometry> {
    let mut ball = shapes::uv_sphere(1000, 501).to_desc();
    for position in &mut ball.positions {
        *position *= 1.0 + 0.15 * (*position * 23.0 + phase).map(f32::sin).element_product();
    }
    Ok(Geometry::new(ball)?)
}
