//! What is worked out once for a mesh.

use anyhow::Result;
use ashfx::glam::{Mat4, Vec3};
use ashfx::mesh::{Atlas, Geometry, GeometryDesc, Ray, shapes};

use crate::Bench;

pub fn jobs(bench: &mut Bench, size: u32) -> Result<()> {
    let rings = (25_000 * size).isqrt();
    let mut ball = shapes::uv_sphere(2 * rings, rings + 1).to_desc();
    for position in &mut ball.positions {
        *position *= 1.0 + 0.15 * (*position * 23.0).map(f32::sin).element_product();
    }
    let bare = GeometryDesc { normals: None, ..ball.clone() };
    // Each round takes a new mesh, since a mesh keeps what is worked out for it.
    let fresh = || Geometry::new(ball.clone());
    let ray = Ray { origin: Vec3::Z, direction: Vec3::NEG_Z };

    bench.time("copy and check", 3, |_| fresh())?;
    bench.time("and make normals", 3, |_| Geometry::new(bare.clone()))?;
    bench.time("and find closedness", 3, |_| Ok(fresh()?.is_closed()))?;
    bench.time("and find its solid", 3, |_| Ok(fresh()?.solid().is_own()))?;
    let mut spoiled = ball.clone();
    spoiled.triangles.iter_mut().step_by(97).for_each(|triangle| triangle.swap(0, 1));
    spoiled.triangles.iter_mut().step_by(101).for_each(|triangle| *triangle = [0; 3]);
    bench.time("the same, with 1% missing and 1% flipped", 3, |_| {
        Ok(Geometry::new(spoiled.clone())?.solid().is_own())
    })?;
    bench.time("and build the picker", 3, |_| Ok(fresh()?.pick(Mat4::IDENTITY, ray)))?;
    bench.time("and make an atlas", 3, |_| Atlas::new(&fresh()?, 2048, Vec3::ONE))?;
    let boxes = boxes(1000 * size);
    let atlas = |_: &mut _| Atlas::new(&Geometry::new(boxes.clone())?, 4096, Vec3::ONE);
    bench.time("an atlas of 1,000 boxes, 6,000 charts", 3, atlas).map(drop)
}

/// Boxes of many proportions, as one mesh.
fn boxes(count: u32) -> GeometryDesc {
    let (cube, mut random) = (shapes::cube(), fastrand::Rng::with_seed(1));
    let mut desc = GeometryDesc::default();
    for _ in 0..count {
        let [at, scale] = [(); 2].map(|()| Vec3::new(random.f32(), random.f32(), random.f32()));
        let first = desc.positions.len() as u32;
        desc.triangles.extend(cube.triangles().iter().map(|corners| corners.map(|v| first + v)));
        desc.positions.extend(cube.positions().iter().map(|p| at * 100.0 + p * (scale + 0.1)));
    }
    desc
}
