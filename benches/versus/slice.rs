//! A closed mesh of 100,000 triangles into two capped pieces, on one thread. The baseline is
//! `parry3d`. Each has worked out beforehand what it needs to know of the whole mesh.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use ashfx::glam::Vec3;
use ashfx::mesh::{Geometry, shapes};
use parry3d::query::SplitResult;
use parry3d::shape::{Shape, TriMesh, TriMeshFlags};

use crate::harness::{Bench, Lap, Outcome};

/// The fraction by which the volumes may differ. The baseline sums them in single precision.
const TOLERANCE: f64 = 1e-3;

pub fn run(bench: &mut Bench) -> Result<Outcome> {
    let mut in_cube = || Vec3::from([(); 3].map(|()| bench.between(-0.5, 0.5)));
    let (phase, point, normal) = (in_cube() * 6.0, in_cube() * 0.1, in_cube().normalize());
    // The bumps make the section concave, but are too low for the plane to take one off.
    let mut ball = shapes::uv_sphere(250, 201).to_desc();
    for position in &mut ball.positions {
        *position *= 1.0 + 0.1 * (*position * 23.0 + phase).map(f32::sin).element_product();
    }
    let geometry = Geometry::new(ball)?;
    let vertices = geometry.positions().iter().map(|position| position.to_array().into());
    // Without these flags it would not cap.
    let flags = TriMeshFlags::MERGE_DUPLICATE_VERTICES | TriMeshFlags::ORIENTED;
    let mesh = TriMesh::with_flags(vertices.collect(), geometry.triangles().to_vec(), flags)?;

    let ours = || geometry.slice(point, normal);
    let baseline = || mesh.local_split(normal.to_array().into(), normal.dot(point), 1e-6);

    let (pieces, SplitResult::Pair(behind, in_front)) = (ours()?, baseline()) else {
        bail!("the baseline did not split the mesh");
    };
    ensure!(pieces.len() == 2, "there are {} pieces", pieces.len());
    let differences = pieces.iter().zip([in_front, behind]).map(|(piece, other)| {
        let volume = piece.geometry.solid().mass_properties().volume;
        (f64::from(other.mass_properties(1.0).mass()) / volume - 1.0).abs()
    });
    let difference = differences.fold(0.0, f64::max);
    let agreement = format!(
        "the volumes differ from the baseline's by {difference:.1e} (at most {TOLERANCE:e})"
    );
    ensure!(difference <= TOLERANCE, agreement);

    let times = bench.medians(|_, contender| {
        let start = Instant::now();
        match contender {
            0 => drop(black_box(ours()?)),
            _ => drop(black_box(baseline())),
        }
        Ok(start.elapsed())
    })?;
    let [ours, baseline] = times.map(|ms| Lap { ms, ..Lap::default() });
    Ok(Outcome { ours, baseline, floor: None, agreement })
}
