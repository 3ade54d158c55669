//! The shard pattern. Values are compared bit for bit with the CPU's, so every driver that passes
//! shows the same shards.

use std::collections::HashSet;

use glam::{DVec2, Vec2, Vec3};

use crate::probe::{Function, Point, Probe, Setup, centers, with_probe};
use crate::reference::Patch;

/// A turned square of the pattern.
#[derive(Clone, Copy)]
struct Window {
    center: DVec2,
    side: u32,
    pixels_per_cell: f64,
    angle: f32,
}

impl Window {
    fn point(&self, pixel: Vec2) -> Vec2 {
        let offset = (pixel.as_dvec2() - f64::from(self.side / 2)) / self.pixels_per_cell;
        (self.center + DVec2::from_angle(0.3).rotate(offset)).as_vec2()
    }

    fn draw(&self, probe: &mut Probe<'_>) -> Vec<Vec3> {
        let mut setup = Setup::default();
        setup.crystal.layers[0].angle = self.angle;
        probe.picture(&setup, self.side, |pixel| Point::at(self.point(pixel)))
    }

    fn patch(&self) -> Patch {
        Patch::new(self.center, (f64::from(self.side) / self.pixels_per_cell) as i32, self.angle)
    }

    /// Checks both paths at each pixel more than `margin` pixels from an edge, and returns how
    /// many shards those pixels showed.
    fn check(&self, probe: &mut Probe<'_>, margin: f64) -> usize {
        let patch = self.patch();
        let mut seen = HashSet::new();
        for (pixel, values) in centers(self.side).zip(self.draw(probe)) {
            let shard = patch.at(self.point(pixel).as_dvec2());
            if let Some(shard) = shard.filter(|s| s.to_edge * self.pixels_per_cell > margin) {
                assert_eq!(values.x, shard.value, "direct, at {pixel}, angle {}", self.angle);
                assert_eq!(values.y, shard.value, "fast, at {pixel}, angle {}", self.angle);
                seen.insert(shard.value.to_bits());
            }
        }
        seen.len()
    }
}

#[test]
fn a_16_by_16_patch_has_the_triangles_of_a_delaunay_library() {
    with_probe(Function::Shards, |probe| {
        for (angle, center) in [(8.0, 0.0), (6.0, -40.0), (1.5, 7.0), (-31.7, 300.0), (400.0, 0.0)]
        {
            let center = DVec2::splat(center);
            let window = Window { center, side: 384, pixels_per_cell: 24.0, angle };
            assert!(window.check(probe, 0.75) >= 2 * 16 * 16);
        }
    });
}

#[test]
fn both_paths_are_right_at_uv_0_and_1000_magnified_50_times() {
    with_probe(Function::Shards, |probe| {
        for (uv, pixels_per_cell) in [(0.0, 32.0), (0.0, 1600.0), (1000.0, 32.0), (1000.0, 1600.0)]
        {
            // The default layers have up to 8.75 cells to a unit of UV.
            for cells in [DVec2::new(4.8, 4.0), DVec2::new(5.0, -8.75)].map(|scale| scale * uv) {
                let center = Patch::new(cells, 1, 8.0).corner_near(cells);
                let window = Window { center, side: 128, pixels_per_cell, angle: 8.0 };
                // The coordinate itself is only as fine as a float.
                let rounding =
                    center.abs().max_element() * f64::from(f32::EPSILON) * pixels_per_cell;
                assert!(window.check(probe, 0.75 + rounding) >= 4);
            }
        }
    });
}

#[test]
fn an_edge_pixel_is_the_mean_of_what_it_covers() {
    with_probe(Function::Shards, |probe| {
        for pixels_per_cell in [20.0, 1000.0] {
            let center = Patch::new(DVec2::ZERO, 1, 8.0).corner_near(DVec2::ZERO);
            let window = Window { center, side: 96, pixels_per_cell, angle: 8.0 };
            let patch = window.patch();
            let shard_at = |pixel| patch.at(window.point(pixel).as_dvec2());
            let (mut fast, mut direct) = (Vec::new(), Vec::new());
            for (pixel, values) in centers(window.side).zip(window.draw(probe)) {
                let Some(shard) = shard_at(pixel) else { continue };
                if shard.to_edge * pixels_per_cell < 0.75 && shard.to_corner * pixels_per_cell > 5.0
                {
                    let samples = centers(8).filter_map(|step| shard_at(pixel - 0.5 + step / 8.0));
                    let samples: Vec<_> = samples.map(|shard| shard.value).collect();
                    let mean = samples.iter().sum::<f32>() / samples.len() as f32;
                    direct.push((values.x - mean).abs());
                    fast.push((values.y - mean).abs());
                }
            }
            assert!(fast.len() > 200);
            let worst = fast.iter().copied().fold(0.0, f32::max);
            assert!(worst < 0.15, "an edge pixel is off by {worst}");
            assert!(fast.iter().sum::<f32>() < 0.25 * direct.iter().sum::<f32>());
        }
    });
}

#[test]
fn far_shards_do_not_shimmer() {
    with_probe(Function::Shards, |probe| {
        for pixels_per_cell in [0.01, 0.7, 2.5, 4.0, 5.0, 6.0, 8.0, 10.0, 16.0] {
            let window = Window { center: DVec2::ZERO, side: 128, pixels_per_cell, angle: 8.0 };
            let moved = Window { center: DVec2::splat(0.05 / pixels_per_cell), ..window };
            let steps = window.draw(probe).into_iter().zip(moved.draw(probe));
            let steps: Vec<_> = steps.map(|(a, b)| (a - b).abs()).collect();
            let flickers = |path: usize| steps.iter().filter(|step| step[path] > 0.25).count();
            let (direct, fast) = (flickers(0), flickers(1));
            // What is left at a readable size is single pixels at the corners of shards.
            let allowed = if pixels_per_cell < 7.0 { 0 } else { direct / 3 };
            assert!(fast <= allowed, "{fast} against {direct} at {pixels_per_cell} pixels a cell");
        }
    });
}

#[test]
fn values_are_even_and_do_not_repeat() {
    with_probe(Function::Shards, |probe| {
        let mut values = |shift: Vec2| -> Vec<f32> {
            let points: Vec<_> = centers(64).map(|cell| Point::at(cell + 0.4 + shift)).collect();
            probe.each(&Setup::default(), &points).iter().map(|values| values.y).collect()
        };
        let here = values(Vec2::ZERO);
        for eighth in 0..8 {
            let count = here.iter().filter(|value| (*value * 8.0) as u32 == eighth).count();
            assert!((430..600).contains(&count), "{count} of 4096 values in eighth {eighth}");
        }
        for shift in
            (0..14).flat_map(|power| [Vec2::X, Vec2::Y].map(|axis| axis * 2f32.powi(power)))
        {
            let products = here.iter().zip(values(shift)).map(|(a, b)| (a - 0.5) * (b - 0.5));
            let correlation = 12.0 * products.sum::<f32>() / here.len() as f32;
            assert!(correlation.abs() < 0.06, "a correlation of {correlation} at {shift}");
        }
    });
}

#[test]
fn shards_keep_their_values_as_the_angle_moves() {
    with_probe(Function::Shards, |probe| {
        for angle in [0.5, 8.0, 5000.0, 300_000.0] {
            let window = Window { center: DVec2::ZERO, side: 128, pixels_per_cell: 16.0, angle };
            let later = Window { angle: angle + 0.03, ..window }.draw(probe);
            let pairs = window.draw(probe).into_iter().zip(later);
            let changed = pairs.filter(|(a, b)| (a.y - b.y).abs() > 0.1).count();
            assert!((1..128 * 128 / 20).contains(&changed), "{changed} pixels at {angle}");
        }
    });
}
