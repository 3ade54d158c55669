//! Seeded random scenes against the ray tracer.

use std::f32::consts::TAU;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ashfx::cut::{Cap, Cut, Cutter, Plane, Remove};
use ashfx::glam::camera::rh::{proj::vulkan, view::look_at_mat4};
use ashfx::glam::{DVec2, Mat4, Quat, Vec3, Vec4};
use ashfx::gpu::DepthOrder;
use ashfx::mask::{self, Subject};
use ashfx::mesh::{Geometry, GeometryDesc, shapes};
use ashfx::panel::{Border, Jitter, Panel};

use crate::own_shaders::item;
use crate::rig::{Setup, with_rig};
use crate::scene::{Label, Scene, Thing};
use crate::tracer::Tracer;

struct Random(fastrand::Rng);

impl Random {
    fn range(&mut self, range: Range<f32>) -> f32 {
        range.start + self.0.f32() * (range.end - range.start)
    }

    fn chance(&mut self, share: f32) -> bool {
        self.0.f32() < share
    }

    fn vector(&mut self, range: Range<f32>) -> Vec3 {
        [(); 3].map(|()| self.range(range.clone())).into()
    }

    fn rotation(&mut self, most: f32) -> Quat {
        Quat::from_scaled_axis(self.vector(-most..most))
    }

    fn panel(&mut self, plane: Mat4) -> Panel {
        let (count, least) = (self.0.usize(3..=16), if self.chance(0.5) { 1.3 } else { 0.5 });
        let shift = self.vector(-1.0..1.0).with_z(0.0);
        let corner = |i| {
            let angle = (i as f32 + self.range(0.0..0.4)) / count as f32 * TAU;
            shift + Vec3::X.rotate_z(angle) * self.range(least..1.31)
        };
        Panel {
            corners: (0..count).map(corner).collect(),
            world_from_panel: plane,
            border: Border {
                width: if self.chance(0.7) { 0.12 } else { 0.0 },
                ..Border::default()
            },
            jitter: self.chance(0.3).then(Jitter::default),
            pop_out: self.chance(0.8),
            time: self.0.f64() * 100.0,
            ..Panel::default()
        }
    }

    fn geometry(&mut self) -> Geometry {
        match self.0.u32(0..7) {
            0 => shapes::quad(1),
            1 => shapes::uv_sphere(7, 5),
            2 => merged(&[
                Mat4::IDENTITY,
                Mat4::from_rotation_translation(self.rotation(1.0), self.vector(-0.4..0.4)),
            ]),
            // A cube with a cavity, and one that is inside out.
            3 => merged(&[Mat4::IDENTITY, Mat4::from_scale(Vec3::splat(-0.6))]),
            4 => merged(&[Mat4::from_scale(Vec3::NEG_ONE)]),
            _ => shapes::cube(),
        }
    }

    fn cut(&mut self, around: Vec3) -> Cut {
        let center = around + self.vector(-0.5..0.5);
        let cutter = match self.0.u32(0..5) {
            0 => Cutter::Sphere { center, radius: self.range(0.3..1.0) },
            1 => Cutter::Box { center, size: self.vector(0.4..1.6), rotation: self.rotation(2.0) },
            _ => {
                let remove = if self.chance(0.5) { Remove::Any } else { Remove::All };
                let count = self.0.usize(1..=6);
                let plane = |_| {
                    let normal = self.vector(-1.0..1.0);
                    let back = if remove == Remove::Any { 0.4 } else { -0.4 };
                    Plane { point: center - normal * self.range(0.0..1.0) * back, normal }
                };
                Cutter::Planes { planes: (0..count).map(plane).collect(), remove }
            }
        };
        Cut {
            cutter,
            invert: self.chance(0.3),
            cap: self.chance(0.8).then(Cap::default),
            ..Cut::default()
        }
    }

    fn thing(&mut self, panels: usize) -> Thing {
        let mirror = Vec3::new(if self.chance(0.3) { -1.0 } else { 1.0 }, 1.0, 1.0);
        let (scale, position) = (self.vector(0.5..1.8) * mirror, self.vector(-1.2..1.2));
        Thing {
            geometry: self.geometry(),
            transform: Mat4::from_scale_rotation_translation(scale, self.rotation(2.0), position),
            panel: (panels > 0 && self.chance(0.8)).then(|| self.0.usize(0..panels)),
            cut: self.chance(0.6).then(|| self.cut(position)),
            inflate: 0.0,
        }
    }

    fn scene(&mut self, depth: DepthOrder) -> Scene {
        let mut plane = Mat4::IDENTITY;
        let panels: Vec<_> = (0..self.0.usize(0..=3))
            .map(|index| {
                if index == 0 || self.chance(0.7) {
                    plane =
                        Mat4::from_rotation_translation(self.rotation(0.7), self.vector(-0.6..0.6));
                }
                self.panel(plane)
            })
            .collect();
        let things = (0..self.0.usize(2..=5)).map(|_| self.thing(panels.len())).collect();

        let toward = self.vector(-1.0..1.0) + Vec3::Z * if self.chance(0.6) { 1.2 } else { 0.0 };
        let distance = if self.chance(0.3) { self.range(0.1..1.5) } else { self.range(3.0..5.0) };
        let (near, far) =
            (0.1, distance + if self.chance(0.3) { self.range(0.3..1.5) } else { 20.0 });
        let mut clip_from_view = if self.chance(0.25) {
            vulkan::orthographic(-2.4, 2.4, -1.8, 1.8, near, far)
        } else {
            vulkan::perspective(self.range(0.6..1.5), 4.0 / 3.0, near, far)
        };
        if depth == DepthOrder::Reversed {
            clip_from_view =
                Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::NEG_Z, Vec4::Z + Vec4::W) * clip_from_view;
        }
        let target = self.vector(-0.3..0.3);
        let view_from_world = look_at_mat4(target + toward.normalize() * distance, target, Vec3::Y);
        Scene { view_from_world, clip_from_view, size: [81, 61], panels, things }
    }
}

/// Cubes in one mesh. A mirrored one is not re-wound, so it is inside out.
pub fn merged(cubes: &[Mat4]) -> Geometry {
    let (cube, mut desc) = (shapes::cube(), GeometryDesc::default());
    for transform in cubes {
        let first = desc.positions.len() as u32;
        desc.positions
            .extend(cube.positions().iter().map(|&corner| transform.transform_point3(corner)));
        desc.triangles
            .extend(cube.triangles().iter().map(|triangle| triangle.map(|index| first + index)));
    }
    Geometry::new(desc).unwrap()
}

const SETUPS: [Setup; 4] = [
    Setup::ONE_SAMPLE,
    Setup::FOUR_SAMPLES,
    Setup { samples: 4, depth: DepthOrder::Reversed, ..Setup::ONE_SAMPLE },
    Setup { samples: 1, depth: DepthOrder::Reversed, ..Setup::FOUR_SAMPLES },
];

/// Checks the seeds that fall to one of the setups, and names all that fail.
fn check_scenes(seeds: impl Iterator<Item = u64>, setup: usize) {
    let mut failed = Vec::new();
    with_rig(SETUPS[setup], |rig| {
        for seed in seeds.filter(|&seed| seed as usize % SETUPS.len() == setup) {
            let scene = Random(fastrand::Rng::with_seed(seed)).scene(rig.setup.depth);
            let check = || rig.check(&scene, &format!("seed-{seed}"), |_, _| ());
            match catch_unwind(AssertUnwindSafe(check)) {
                Ok(result) => result?,
                Err(_) => failed.push(seed),
            }
        }
        Ok(())
    });
    assert!(failed.is_empty(), "these seeds differ: {failed:?}");
}

#[test]
fn random_scenes_match_at_one_sample() {
    check_scenes(0..160, 0);
}

#[test]
fn random_scenes_match_at_four_samples_with_no_features() {
    check_scenes(0..160, 1);
}

#[test]
fn random_scenes_match_at_four_samples_with_reversed_depth() {
    check_scenes(0..160, 2);
}

#[test]
fn random_scenes_match_at_one_sample_with_the_world_last() {
    check_scenes(0..160, 3);
}

/// Each of these once showed a fault, of the library or of the tracer: cracks between panels or beside a
/// cap, the outline and depth of a spherical cap, surfaces on the near plane, and a panel seen edge on.
#[test]
fn scenes_that_once_differed_match() {
    let seeds =
        [133, 209, 302, 585, 712, 726, 1133, 1_001_441, 3_000_898, 3_001_346, 3_001_829, 7_101_682];
    (0..3).for_each(|setup| check_scenes(seeds.into_iter(), setup));
}

/// `ASHFX_TEST_SEEDS=7..8,5000..6000` repeats a scene, or tries others.
#[test]
#[ignore = "takes minutes"]
fn random_scenes_match_at_length() {
    // In the last scene, a spherical cap meets the far plane and a panel's plane within one pixel.
    let usual = "3000000..3002000,8200097..8200098";
    let seeds = std::env::var("ASHFX_TEST_SEEDS").unwrap_or(usual.into());
    let range = |text: &str| {
        let (start, end) = text.split_once("..").expect("a range");
        start.parse().unwrap()..end.parse().unwrap()
    };
    let seeds: Vec<u64> = seeds.split(',').flat_map(range).collect();
    std::thread::scope(|scope| {
        for setup in 0..SETUPS.len() {
            let seeds = seeds.iter().copied();
            scope.spawn(move || check_scenes(seeds, setup));
        }
    });
    check_picks(seeds);
}

#[test]
fn picking_finds_what_the_tracer_sees() {
    assert!(check_picks(400_000..400_040) > 1000);
}

/// Returns how many of the picks met something.
fn check_picks(seeds: impl IntoIterator<Item = u64>) -> usize {
    let mut compared = 0;
    for seed in seeds {
        let mut random = Random(fastrand::Rng::with_seed(seed));
        // Picking knows no near or far plane.
        let clip_from_view = vulkan::perspective(1.0, 4.0 / 3.0, 1e-4, 100.0);
        let scene = Scene { clip_from_view, ..random.scene(DepthOrder::Normal) };
        let tracer = Tracer::new(&scene);
        for _ in 0..200 {
            let pixel = DVec2::new(random.0.f64() * 81.0, random.0.f64() * 61.0);
            let around = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y]
                .map(|step| tracer.label(pixel + step * 0.01));
            let expected = match tracer.label(pixel) {
                label if around != [label; 4] => continue,
                Label::Background => None,
                Label::Front(index) | Label::Back(index) => Some(Subject::Item(index)),
                Label::Cap(index) => Some(Subject::Cap(index)),
                Label::Fill(index) | Label::Border(index) => Some(Subject::Front(index)),
                Label::PanelBack(index) => Some(Subject::Back(index)),
            };
            let ray = scene.view().ray(pixel.as_vec2()).unwrap();
            let items = scene.things.iter().map(|thing| (item(thing), &thing.geometry));
            let picked = mask::pick(ray, &scene.panels, items).unwrap();
            assert_eq!(picked.map(|picked| picked.subject), expected, "seed {seed} at {pixel}");
            compared += usize::from(expected.is_some());
        }
    }
    compared
}
