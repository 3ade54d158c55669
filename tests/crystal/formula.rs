//! The crystal's shading, term by term.

use ashfx::crystal::{Crystal, Layer, MAX_FACETS, MAX_VALUE};
use ashfx::light::Lights;
use glam::{DVec2, Mat4, Vec2, Vec3};

use crate::probe::{Function, Point, Setup, direction, with_probe};
use crate::reference::Patch;

/// The plain formula for a point with the normal +Z, or `None` near the edge of a shard.
fn expected(setup: &Setup, patches: &[Patch; 2], point: &Point) -> Option<Vec3> {
    let Setup { crystal, lights, .. } = setup;
    let (normal, to_eye, to_light) = (Vec3::Z, point.to_eye, -lights.direction.normalize());
    let layers = |ior: f32| {
        let refracted = (-to_eye).refract(normal, 1.0 / ior);
        let offset = refracted.truncate() / refracted.z.abs();
        let value = |(layer, patch): (&Layer, &Patch)| {
            let uv = Vec2::new(point.u, point.v) * layer.tiling + offset * layer.depth;
            let shard = patch.at((uv * layer.density).as_dvec2())?;
            (shard.to_edge > 1e-3).then_some(shard.value)
        };
        crystal.layers.iter().zip(patches).map(value).product::<Option<f32>>()
    };
    let [red, green, blue] = [-0.5, 0.0, 0.5].map(|k| layers(crystal.ior + k * crystal.dispersion));
    let shards = Vec3::new(red?, green?, blue?) * crystal.strength * (0.5 + 0.5 * point.shadow);

    let r0 = ((crystal.ior - 1.0) / (crystal.ior + 1.0)).powi(2);
    let rim = r0 + (1.0 - r0) * (1.0 - normal.dot(to_eye)).powf(crystal.rim_power);
    let halfway = (to_light + to_eye).as_dvec3().normalize();
    let roughness = f64::from(crystal.roughness);
    let d = halfway.z.max(0.0).powi(2) * (roughness.powi(2) - 1.0) + 1.0001;
    let visibility = to_light.as_dvec3().dot(halfway).powi(2).max(0.1) * (4.0 * roughness + 2.0);
    let highlight = (roughness.powi(2) / (d * d * visibility)).min(10.0) as f32;

    let body = (shards + rim) * lights.ambient.at(-normal) * setup.color * crystal.tint;
    Some(body + lights.color * point.shadow * highlight)
}

#[test]
fn with_no_brilliance_the_color_is_the_plain_formula() {
    let glassy = Crystal { ior: 1.3, rim_power: 3.0, roughness: 0.2, ..Crystal::ruby() };
    let crystals = [Crystal::default(), Crystal::emerald(), Crystal::aquamarine(), glassy];
    with_probe(Function::CrystalWithUvs, |probe| {
        let mut rng = fastrand::Rng::with_seed(1);
        for crystal in crystals {
            let mut lights = Lights { color: Vec3::new(1.0, 0.8, 0.5), ..Lights::default() };
            lights.ambient.coefficients[2] = Vec3::new(-0.3, 0.1, 0.2);
            let crystal = Crystal { brilliance: 0.0, ..crystal };
            let setup =
                Setup { crystal, lights, color: Vec3::new(0.9, 0.5, 0.3), ..Setup::default() };
            let mirror = lights.direction.normalize().reflect(Vec3::Z);
            let points: Vec<_> = (0..1000)
                .map(|i| {
                    // Every fourth view is near the highlight.
                    let view =
                        direction(&mut rng) + if i % 4 == 0 { 10.0 * mirror } else { Vec3::ZERO };
                    let to_eye = view.with_z(view.z.abs()).normalize();
                    Point {
                        to_eye,
                        shadow: rng.f32(),
                        ..Point::at(Vec2::new(rng.f32(), rng.f32()))
                    }
                })
                .collect();

            let patches = crystal.layers.map(|layer| Patch::new(DVec2::ZERO, 20, layer.angle));
            let mut checked = 0;
            for (point, color) in points.iter().zip(probe.each(&setup, &points)) {
                let Some(expected) = expected(&setup, &patches, point) else { continue };
                let tolerance = 1e-4 + 2e-3 * expected.max_element();
                assert!(
                    color.abs_diff_eq(expected, tolerance),
                    "{color} for {expected}: {point:?}"
                );
                checked += 1;
            }
            assert!(checked > 900);
        }
    });
}

#[test]
fn shards_run_from_nearly_black_to_pale_and_the_rim_is_whitish() {
    let presets = [Crystal::emerald(), Crystal::amber(), Crystal::aquamarine(), Crystal::ruby()];
    with_probe(Function::Crystal, |probe| {
        for crystal in presets {
            let lights = Lights { color: Vec3::ZERO, ..Lights::default() };
            let setup = Setup { crystal, lights, ..Setup::default() };
            let mut seen_along = |to_eye| {
                probe.picture(&setup, 256, |pixel| Point { to_eye, ..Point::at(pixel / 128.0) })
            };
            let face = seen_along(Vec3::Z);
            assert!(face.iter().any(|color| color.max_element() < 0.02));
            assert!(face.iter().any(|color| color.min_element() > 0.3));
            assert!(seen_along(Vec3::X).iter().all(|color| color.min_element() > 0.25));
        }
    });
}

#[test]
fn a_flat_face_has_planes_of_light_that_are_larger_than_its_shards() {
    // So many shards lie in each block that only what is larger than they are can set blocks apart.
    let mut crystal = Crystal::default();
    crystal.layers.iter_mut().for_each(|layer| layer.density = 200.0);
    let lights = Lights { color: Vec3::ZERO, ..Lights::default() };
    with_probe(Function::Crystal, |probe| {
        let setup = Setup { crystal, lights, ..Setup::default() };
        let face = probe.picture(&setup, 128, |pixel| Point::at(pixel / 128.0));
        let mut blocks = [0.0; 64];
        for (index, color) in face.iter().enumerate() {
            blocks[index / 128 / 16 * 8 + index % 128 / 16] += color.y;
        }
        blocks.sort_by(f32::total_cmp);
        assert!(blocks[56] > 2.0 * blocks[8], "{blocks:?}");
    });
}

#[test]
fn every_input_gives_a_finite_color_that_is_not_negative() {
    let light = -Lights::default().direction.normalize();
    let mut rng = fastrand::Rng::with_seed(2);
    let mut points = Vec::new();
    for facing in [-1.0_f32, -0.1, -1e-8, 0.0, 1e-8, 0.01, 0.5, 1.0] {
        let to_eye = Vec3::new((1.0 - facing * facing).sqrt(), 0.0, facing);
        points
            .extend([0.0, 0.3, 1e3, -1e9].map(|uv| Point { to_eye, ..Point::at(Vec2::splat(uv)) }));
    }
    let special = [Vec3::ZERO, light, -light, Vec3::X, Vec3::Y, Vec3::NEG_Z, direction(&mut rng)];
    for normal in special {
        points.extend(special.map(|to_eye| Point { normal, to_eye, ..Point::at(Vec2::ZERO) }));
    }

    let extreme = |value: f32, unit: f32, facets| Crystal {
        tint: Vec3::splat(value),
        layers: [Layer {
            density: value,
            tiling: Vec2::splat(value),
            angle: value * 1e30,
            depth: value,
        }; 2],
        ior: value.max(1.0),
        dispersion: unit,
        strength: value,
        rim_power: value,
        roughness: unit,
        facets,
        brilliance: 1.0,
    };
    let mut crystals =
        vec![extreme(0.0, 0.0, 1), extreme(0.0, 1.0, 1), extreme(MAX_VALUE, 1.0, MAX_FACETS)];
    for ior in [1.0, 1.001, 1.5, 2.0, 3.0] {
        crystals.extend([0.0, 1.0].map(|brilliance| Crystal {
            ior,
            brilliance,
            ..Crystal::aquamarine()
        }));
    }
    for function in [Function::CrystalWithUvs, Function::Crystal] {
        with_probe(function, |probe| {
            for (&crystal, scale) in
                crystals.iter().zip([Vec3::ONE, Vec3::Y, Vec3::ZERO].iter().cycle())
            {
                let setup = Setup {
                    crystal,
                    world_from_object: Mat4::from_scale(*scale),
                    ..Setup::default()
                };
                // Alone, a point has UVs of zero area; among the others, wild derivatives.
                let mut colors = probe.each(&setup, &points);
                let index = |pixel: Vec2| (pixel.x * 7.0 + pixel.y * 31.0) as usize % points.len();
                colors.extend(probe.picture(&setup, 32, |pixel| points[index(pixel)]));
                for color in colors {
                    assert!(
                        color.is_finite() && color.min_element() >= 0.0,
                        "{color}: {crystal:?}"
                    );
                }
            }
        });
    }
}

#[test]
fn a_bad_value_is_an_error_that_names_it() {
    let message = |change: fn(&mut Crystal)| {
        let mut crystal = Crystal::default();
        change(&mut crystal);
        crystal.params().unwrap_err().to_string()
    };
    assert_eq!(message(|c| c.ior = 0.5), "the crystal's ior is 0.5, outside 1 to 10000");
    assert_eq!(message(|c| c.facets = 0), "the crystal's facets is 0, outside 1 to 16");
    assert_eq!(message(|c| c.layers[1].angle = f32::NAN), "the crystal's angle is not finite");
    assert_eq!(message(|c| c.tint.y = f32::INFINITY), "the crystal's tint is not finite");
    assert!(message(|c| c.layers[0].tiling.y = -1.0).contains("tiling is -1"));
    assert!(message(|c| c.roughness = 1.5).contains("roughness is 1.5"));
}
