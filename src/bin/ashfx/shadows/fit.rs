//! Fits shadow cascades to a view.
//!
//! Each cascade is a square across the light. It holds what the view sees up to some depth, as far
//! as a caster can shade it. Its side comes in steps and its center in whole texels, so shadows do
//! not crawl as the camera or the objects move.

use ashfx::light::Cascades;
use ashfx::mesh::Bounds;
use ashfx::{Result, View};
use glam::{DMat3, DMat4, DVec2, DVec3, Mat4, Vec2, Vec3, dvec3};

/// The most cascades of a view.
pub const CASCADES: usize = 3;
/// The side of each, in texels.
pub const SIDE: u32 = 1024;

/// How far each cascade reaches, as a fraction of the scene's depth; the coarsest first.
const REACH: [f64; CASCADES] = [1.0, 0.3, 0.08];
/// Texels around a cascade's content, for the filter and for snapping.
const MARGIN: f64 = 8.0;

/// The cascades for a light that travels along `direction`, or `None` if the view can see no shadow.
/// `casting` holds what casts shadows, and `scene` what receives them.
pub fn cascades(
    view: &View,
    direction: Vec3,
    casting: Bounds,
    scene: Bounds,
) -> Result<Option<Cascades>> {
    let Some(forward) = direction.as_dvec3().try_normalize().filter(|_| casting != Bounds::EMPTY)
    else {
        return Ok(None);
    };
    let (right, down) = forward.any_orthonormal_pair();
    let light_from_world = DMat3::from_cols(right, down, forward).transpose();
    let corners = |bounds: Bounds| bounds.corners().map(|corner| corner.as_dvec3());
    let in_light = |bounds| extremes(corners(bounds).map(|corner| light_from_world * corner));
    let (casters_min, casters_max) = in_light(casting);
    let (scene_min, scene_max) = in_light(casting.union(scene));

    let view_from_world = view.view_from_world.as_dmat4();
    let (lowest, highest) =
        extremes(corners(scene).map(|corner| view_from_world.transform_point3(corner)));
    let (near, far) = ((-highest.z).max(0.0), -lowest.z);
    if far < near {
        return Ok(None);
    }
    let edges = frustum_edges(view)?;

    let mut matrices = [Mat4::IDENTITY; CASCADES];
    let (mut first, mut coarser) = (CASCADES, f64::INFINITY);
    for reach in REACH {
        let depths = [near, near + reach * (far - near)];
        let slice =
            edges.iter().flat_map(|&(start, step)| depths.map(|depth| start + step * depth));
        let (min, max) = extremes(slice.map(|corner| light_from_world * corner));
        let (min, max) = (min.max(casters_min).truncate(), max.min(casters_max).truncate());
        let needed = (max - min).max_element() / (1.0 - 2.0 * MARGIN / f64::from(SIDE));
        let side = ((4.0 * needed.log2()).ceil() / 4.0).exp2();
        // A cascade that is not much finer than the last is not worth its draws.
        if min.cmple(max).all() && side > 0.0 && side < 0.6 * coarser {
            first -= 1;
            coarser = side;
            let clip_from_light = square((min + max) / 2.0, side, scene_min.z, scene_max.z);
            matrices[first] = (clip_from_light * DMat4::from_mat3(light_from_world)).as_mat4();
        }
    }
    (first < CASCADES).then(|| Cascades::new(&matrices[first..])).transpose()
}

/// The view's four edges: each one's point at depth 0, and its step for a unit of depth.
fn frustum_edges(view: &View) -> Result<[(DVec3, DVec3); 4]> {
    let view_from_world = view.view_from_world.as_dmat4();
    let viewport = view.viewport;
    let mut edges = [(DVec3::ZERO, DVec3::ZERO); 4];
    for (edge, corner) in edges.iter_mut().zip([Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]) {
        let pixel =
            Vec2::new(viewport.x, viewport.y) + corner * Vec2::new(viewport.width, viewport.height);
        let ray = view.ray(pixel)?;
        let (origin, direction) = (ray.origin.as_dvec3(), ray.direction.as_dvec3());
        let step = direction / -view_from_world.transform_vector3(direction).z;
        *edge = (origin + step * view_from_world.transform_point3(origin).z, step);
    }
    Ok(edges)
}

/// The projection of a square of light space, whose center moves to a whole texel.
fn square(center: DVec2, side: f64, near: f64, far: f64) -> DMat4 {
    let texel = side / f64::from(SIDE);
    let center = (center / texel).round() * texel;
    // A face that lies on the scene's bounds must not be clipped.
    let spare = 0.01 * (far - near).max(side);
    DMat4::from_scale(dvec3(2.0 / side, 2.0 / side, 1.0 / (far - near + 2.0 * spare)))
        * DMat4::from_translation(-center.extend(near - spare))
}

fn extremes(points: impl IntoIterator<Item = DVec3>) -> (DVec3, DVec3) {
    let none = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    points.into_iter().fold(none, |(min, max), point| (min.min(point), max.max(point)))
}

#[cfg(test)]
mod tests {
    use ash::vk;
    use glam::camera::rh::{proj::vulkan, view::look_at_mat4};

    use super::*;

    const LIGHT: Vec3 = Vec3::new(0.4, -0.8, -0.3);

    fn slab(half: f32) -> Bounds {
        Bounds { min: Vec3::new(-half, 0.0, -half), max: Vec3::new(half, 2.0, half) }
    }

    fn views(eye: Vec3) -> [View; 2] {
        let extent = vk::Extent2D { width: 160, height: 90 };
        let lenses = [
            vulkan::perspective(0.8, 16.0 / 9.0, 0.1, 1000.0),
            vulkan::orthographic(-4.0, 4.0, -2.25, 2.25, 0.1, 1000.0),
        ];
        lenses.map(|lens| View::new(look_at_mat4(eye, Vec3::ZERO, Vec3::Y), lens, extent))
    }

    fn fitted(view: &View, scene: Bounds) -> Cascades {
        cascades(view, LIGHT, scene, scene).unwrap().unwrap()
    }

    #[test]
    fn the_last_cascade_holds_all_that_is_seen() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random = || Vec3::new(rng.f32(), rng.f32(), rng.f32());
        let mut seen = 0;
        for half in [1.0, 10.0, 100.0] {
            for view in views(20.0 * random() - 10.0).into_iter().chain(views(random())) {
                let last = *fitted(&view, slab(half)).clip_from_world().last().unwrap();
                for point in (0..500).map(|_| slab(half).min + slab(half).size() * random()) {
                    let is_within = |clip: Vec3| clip.abs().max_element() < 1.0 && clip.z > 0.0;
                    if is_within(view.clip_from_world().project_point3(point)) {
                        assert!(is_within(last.project_point3(point)), "{point}");
                        seen += 1;
                    }
                }
            }
        }
        assert!(seen > 500);
    }

    #[test]
    fn a_small_scene_takes_one_cascade_and_a_wide_one_all() {
        let [view, _] = views(Vec3::new(0.0, 3.0, 8.0));
        assert_eq!(fitted(&view, slab(1.0)).clip_from_world().len(), 1);
        assert_eq!(fitted(&view, slab(100.0)).clip_from_world().len(), CASCADES);
    }

    #[test]
    fn texels_stay_put_as_the_camera_moves() {
        let texel_of_a_point = |step: u8| {
            let [view, _] = views(Vec3::new(0.013 * f32::from(step), 3.0, 8.0));
            let finest = fitted(&view, slab(100.0)).clip_from_world()[0];
            finest.project_point3(Vec3::ONE).truncate() * SIDE as f32 / 2.0
        };
        let moves: Vec<_> =
            (1..9).map(|step| texel_of_a_point(step) - texel_of_a_point(0)).collect();
        assert!(moves.iter().any(|texels| texels.length() > 0.5));
        assert!(moves.iter().all(|texels| texels.abs_diff_eq(texels.round(), 1e-2)), "{moves:?}");
    }

    #[test]
    fn there_is_no_cascade_without_a_shadow_to_see() {
        let [view, _] = views(Vec3::new(0.0, 0.0, 8.0));
        let behind = slab(1.0).transformed(Mat4::from_translation(20.0 * Vec3::Z));
        let point = Bounds::of([Vec3::ZERO]);
        for (casting, scene) in [(Bounds::EMPTY, slab(1.0)), (behind, behind), (point, point)] {
            assert_eq!(cascades(&view, LIGHT, casting, scene), Ok(None));
        }
    }
}
