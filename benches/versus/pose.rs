//! A new pose of 50,000 triangles, 20 rays and 5 splats, in CPU time on one thread. The baseline skins
//! every vertex and refits `parry3d`'s tree. A splat is the search for the triangles that it reaches,
//! with their posed corners; painting those is the same work either way.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, ensure};
use ashfx::glam::{Affine3A, Mat4, Quat, Vec3, Vec3A};
use ashfx::mesh::{Bounds, Geometry, Pose, Ray, Rig, shapes};
use parry3d::bounding_volume::Aabb;
use parry3d::query::RayCast;
use parry3d::shape::TriMesh;

use crate::harness::{Bench, Lap, Outcome};

const JOINTS: usize = 48;
/// Each lap goes through so many poses.
const POSES: usize = 16;
const RAYS: usize = 20;
const SPLATS: usize = 5;
/// The body is 2 long and 0.4 thick.
const SIZE: Vec3 = Vec3::new(0.4, 2.0, 0.4);
const SPLAT_RADIUS: f32 = 0.06;

/// Where each ray hit, and how many triangles the splats reached.
type Answers = (Vec<Option<f32>>, usize);

pub fn run(bench: &mut Bench) -> Result<Outcome> {
    let mut desc = shapes::uv_sphere(125, 201).to_desc();
    desc.positions.iter_mut().for_each(|position| *position *= SIZE);
    // Four joints of a spine share each vertex, by a cubic B-spline.
    let mut rig = Rig { joint_count: JOINTS as u32, ..Rig::default() };
    for position in &desc.positions {
        let along = (position.y / SIZE.y + 0.5).clamp(0.0, 0.9999) * (JOINTS - 3) as f32;
        let (t, s) = (along.fract(), 1.0 - along.fract());
        let inner = |t: f32| 4.0 - 6.0 * t * t + 3.0 * t * t * t;
        rig.joints.extend(along as u32..along as u32 + 4);
        rig.weights.extend([s * s * s, inner(t), inner(s), t * t * t].map(|weight| weight / 6.0));
    }
    let geometry = Geometry::rigged(desc, &rig)?;
    let frames = (0..POSES).map(|_| frame(bench, &geometry)).collect::<Result<Vec<_>>>()?;

    let ours = |(joints, rays): &(Vec<Mat4>, Vec<Ray>)| -> Result<Answers> {
        let pose = Pose::skinned(&geometry, joints, &[])?;
        let pick = |&ray: &Ray| pose.pick(Mat4::IDENTITY, ray).map(|hit| hit.distance);
        let (distances, mut reached) = (rays.iter().map(pick).collect::<Vec<_>>(), 0);
        for center in splats(rays, &distances) {
            pose.for_each_triangle_near(center, SPLAT_RADIUS, |_, corners| {
                black_box(corners);
                reached += 1;
            });
        }
        Ok((distances, reached))
    };
    let vertices = geometry.positions().iter().map(|position| position.to_array().into());
    let mut mesh = TriMesh::new(vertices.collect(), geometry.triangles().to_vec())?;
    let mut baseline = |(joints, rays): &(Vec<Mat4>, Vec<Ray>)| -> Answers {
        let joints: Vec<_> = joints.iter().map(|&joint| Affine3A::from_mat4(joint)).collect();
        let influences = rig.joints.as_chunks::<4>().0.iter().zip(rig.weights.as_chunks::<4>().0);
        mesh.update_vertices(|vertices| {
            for ((to, &from), (own, weights)) in
                vertices.iter_mut().zip(geometry.positions()).zip(influences)
            {
                let part =
                    |k: usize| joints[own[k] as usize].transform_point3a(from.into()) * weights[k];
                *to = (0..4).map(part).sum::<Vec3A>().to_array().into();
            }
        });
        let cast = |ray: &Ray| {
            let ray = parry3d::query::Ray::new(
                ray.origin.to_array().into(),
                ray.direction.to_array().into(),
            );
            mesh.cast_local_ray(&ray, f32::MAX, false)
        };
        let (distances, mut reached) = (rays.iter().map(cast).collect::<Vec<_>>(), 0);
        for center in splats(rays, &distances) {
            let [min, max] =
                [-SPLAT_RADIUS, SPLAT_RADIUS].map(|by| (center + by).to_array().into());
            for triangle in mesh.bvh().intersect_aabb(&Aabb::new(min, max)) {
                let corners =
                    mesh.triangle(triangle).vertices().map(|it| Vec3::from(it.to_array()));
                let Bounds { min, max } = Bounds::of(black_box(corners));
                reached += usize::from(center.clamp(min, max).distance(center) <= SPLAT_RADIUS);
            }
        }
        (distances, reached)
    };

    let (mut farthest, mut counts) = (0.0_f32, [0, 0]);
    for frame in &frames {
        let (own, other) = (ours(frame)?, baseline(frame));
        for (a, b) in own.0.iter().zip(other.0) {
            farthest = farthest.max((a.unwrap_or(-1.0) - b.unwrap_or(-1.0)).abs());
        }
        counts = [counts[0] + own.1, counts[1] + other.1];
    }
    let agreement = format!(
        "the hits differ from the baseline's by {farthest:.1e} (at most 1e-3), and the splats reach {} \
         triangles against its {}",
        counts[0], counts[1]
    );
    ensure!(farthest <= 1e-3 && counts[0].abs_diff(counts[1]) <= counts[1] / 1000, agreement);

    let times = bench.medians(|_, contender| {
        let start = Instant::now();
        for frame in &frames {
            black_box(if contender == 0 { ours(frame)? } else { baseline(frame) });
        }
        Ok(start.elapsed() / POSES as u32)
    })?;
    let [ours, baseline] = times.map(|ms| Lap { ms, ..Lap::default() });
    Ok(Outcome { ours, baseline, floor: None, agreement })
}

/// A bent and twisted spine, and rays at the middles of triangles of the body around it.
fn frame(bench: &mut Bench, geometry: &Geometry) -> Result<(Vec<Mat4>, Vec<Ray>)> {
    let mut in_cube = || Vec3::from([(); 3].map(|()| bench.between(-1.0, 1.0)));
    let (curl, mut matrix) = (0.05 * in_cube(), Mat4::IDENTITY);
    let bend = |joint: usize| {
        let pivot = Vec3::Y * SIZE.y * ((joint as f32 - 1.0) / (JOINTS - 3) as f32 - 0.5);
        let turn = Quat::from_scaled_axis(curl + 0.08 * in_cube());
        matrix *= Mat4::from_rotation_translation(turn, pivot - turn * pivot);
        matrix
    };
    let joints: Vec<Mat4> = (0..JOINTS).map(bend).collect();
    let pose = Pose::skinned(geometry, &joints, &[])?;
    let ray = |_| {
        let triangle = in_cube().x.abs() * (geometry.triangles().len() - 1) as f32;
        let target = pose.corners(triangle as u32).iter().sum::<Vec3>() / 3.0;
        let direction = in_cube().normalize();
        Ray { origin: target - 4.0 * direction, direction }
    };
    let rays = (0..RAYS).map(ray).collect();
    Ok((joints, rays))
}

fn splats(rays: &[Ray], distances: &[Option<f32>]) -> impl Iterator<Item = Vec3> {
    rays.iter().zip(distances).filter_map(|(ray, distance)| Some(ray.at((*distance)?))).take(SPLATS)
}
