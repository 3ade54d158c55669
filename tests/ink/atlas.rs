//! Atlases, on meshes that are made to be awkward.

use std::collections::HashMap;
use std::f32::consts::TAU;

use ashfx::glam::{DVec3, IVec2, Mat4, Vec2, Vec3, dvec2, dvec3, vec3};
use ashfx::mesh::{Atlas, Geometry, GeometryDesc, shapes};

use crate::canvas::merged;

/// A sheet of `columns` by `rows` cells, of which some may be left out.
fn sheet(
    columns: u32,
    rows: u32,
    place: impl FnMut(u32) -> Vec3,
    keeps: impl Fn(u32, u32) -> bool,
) -> Geometry {
    let cells =
        (0..columns * rows).map(|i| (i % columns, i / columns)).filter(|&(x, y)| keeps(x, y));
    let corners = cells.map(|(x, y)| y * (columns + 1) + x);
    let triangles =
        corners.flat_map(|i| [[i, i + 1, i + columns + 2], [i, i + columns + 2, i + columns + 1]]);
    let positions = (0..(columns + 1) * (rows + 1)).map(place).collect();
    Geometry::new(GeometryDesc { positions, triangles: triangles.collect(), ..Default::default() })
        .unwrap()
}

/// A ramp that passes over itself three times.
fn spiral() -> Geometry {
    let place = |i: u32| {
        let (radius, turns) = (1.0 + (i % 3) as f32 / 2.0, (i / 3) as f32 / 24.0);
        (Vec2::from_angle(turns * TAU) * radius).extend(turns * 0.5)
    };
    sheet(2, 96, place, |_, _| true)
}

/// A ramp that rises out of a floor, and runs along the very edge of its opening.
fn ramp() -> Geometry {
    let corners = [
        (0, 0, 0),
        (1, 0, 0),
        (2, 0, 0),
        (0, 1, 0),
        (1, 1, 0),
        (2, 1, 0),
        (0, 4, 0),
        (1, 4, 0),
        (1, 4, 1),
        (2, 4, 1),
    ];
    let positions = corners.map(|(x, y, z)| vec3(x as f32, y as f32, z as f32)).to_vec();
    let quads = [[0, 1, 4, 3], [1, 2, 5, 4], [3, 4, 7, 6], [4, 5, 9, 8]];
    let triangles = quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Geometry::new(GeometryDesc { positions, triangles, ..Default::default() }).unwrap()
}

fn crumpled(seed: u64) -> Geometry {
    let mut random = fastrand::Rng::with_seed(seed);
    let roughness = 3.0 * random.f32();
    let place = |i: u32| {
        vec3((i % 17) as f32, (i / 17) as f32, 0.0)
            + vec3(random.f32(), random.f32(), random.f32() * roughness)
    };
    sheet(16, 16, place, |x, y| (x * 7 + y * 3) % 11 != 0)
}

/// Checks that points which filtering can mix are close in space, and that texels are even.
pub fn check(geometry: &Geometry, resolution: u32) {
    let atlas = Atlas::new(geometry, resolution, Vec3::ONE).unwrap();
    let split = atlas.geometry();
    assert_eq!(split.positions()[..geometry.positions().len()], *geometry.positions());
    let original = |triangle: &[u32; 3]| triangle.map(|vertex| atlas.remap()[vertex as usize]);
    assert!(split.triangles().iter().map(original).eq(geometry.triangles().iter().copied()));

    let texels = |triangle: [u32; 3]| {
        triangle.map(|vertex| atlas.uvs()[vertex as usize] * resolution as f32)
    };
    let density = |&triangle: &[u32; 3]| {
        let ([a, b, c], [p, q, r]) = (split.corners(triangle), texels(triangle));
        let (area, in_texels) = ((b - a).cross(c - a).length(), (q - p).perp_dot(r - p).abs());
        (in_texels > 0.5).then_some(in_texels / area)
    };
    let (least, most) = split
        .triangles()
        .iter()
        .filter_map(density)
        .fold((f32::MAX, 0.0), |(a, b), d| (d.min(a), d.max(b)));
    assert!(least > 0.5 * most, "densities run from {least} to {most}");

    let mut seen = HashMap::<IVec2, (u32, Vec3)>::new();
    let far = (16.0 / most.sqrt()).max(0.02 * geometry.bounds().size().length());
    for (&triangle, &chart) in split.triangles().iter().zip(atlas.charts()) {
        let ([a, b, c], [p, q, r]) = (split.corners(triangle), texels(triangle));
        let steps = p.distance(q).max(q.distance(r)).max(r.distance(p)).ceil().max(1.0) as u32;
        for (i, j) in (0..=steps).flat_map(|i| (0..=steps - i).map(move |j| (i, j))) {
            let (u, v) = (i as f32 / steps as f32, j as f32 / steps as f32);
            let (position, texel) = (a + (b - a) * u + (c - a) * v, p + (q - p) * u + (r - p) * v);
            assert!(texel.min_element() >= 0.99 && texel.max_element() <= resolution as f32 - 0.99);
            for step in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
                let known =
                    seen.entry((texel - 0.5).as_ivec2() + step).or_insert((chart, position));
                assert!(
                    known.0 == chart && known.1.distance(position) <= far,
                    "{position} meets {} at {texel}",
                    known.1
                );
            }
        }
    }
}

#[test]
fn no_two_places_share_a_texel() {
    for geometry in [
        shapes::cube(),
        shapes::sphere(),
        shapes::torus(),
        shapes::knot(),
        shapes::gem(),
        spiral(),
        ramp(),
    ] {
        check(&geometry, 400);
    }
    (0..12).for_each(|seed| check(&crumpled(seed), 150 + 20 * seed as u32));
}

#[test]
fn thousands_of_charts_fit_with_narrower_gutters() {
    let at = |i: u32| Mat4::from_translation(vec3((i % 60) as f32, (i / 60) as f32, 0.0) * 2.0);
    let confetti = merged(&(0..3600).map(|i| (shapes::quad(1), at(i))).collect::<Vec<_>>());
    check(&confetti, 256);
    let error = Atlas::new(&confetti, 128, Vec3::ONE).unwrap_err().to_string();
    let cause = "an atlas of 128 by 128 is too small for the mesh's 3600 charts";
    assert_eq!(error, format!("{cause}; a resolution of 240 fits them"));
}

#[test]
fn the_least_resolution_fits_charts_of_any_sizes() {
    let mut random = fastrand::Rng::with_seed(1);
    for (count, largest) in [(1, 1.0), (7, 1e4), (300, 1e4), (22_500, 1.0)] {
        let cube = |i: u32| {
            let size = if i == 0 { largest } else { 0.5 + 0.4 * random.f32() };
            let at = vec3((i % 150) as f32, (i / 150) as f32, 0.0);
            (shapes::cube(), Mat4::from_translation(at) * Mat4::from_scale(Vec3::splat(size)))
        };
        let cubes = merged(&(0..count).map(cube).collect::<Vec<_>>());
        let least = Atlas::least_resolution(&cubes);
        assert!(least <= 1472);
        let atlas = Atlas::new(&cubes, least, vec3(1.0, 30.0, 2.0)).unwrap();
        assert_eq!(texels_covered(&atlas, least).1, 0);
    }
}

/// How many texels have their center in a triangle, and how many in several.
fn texels_covered(atlas: &Atlas, resolution: u32) -> (usize, usize) {
    let mut counts = vec![0u8; resolution.pow(2) as usize];
    for triangle in atlas.geometry().triangles() {
        let [a, b, c] =
            triangle.map(|v| atlas.uvs()[v as usize].as_dvec2() * f64::from(resolution));
        let (low, high) = (a.min(b).min(c).as_uvec2(), a.max(b).max(c).as_uvec2());
        for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
            let [a, b, c] = [a, b, c].map(|p| p - dvec2(x.into(), y.into()) - 0.5);
            let areas = dvec3(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let is_within = (areas / areas.element_sum()).cmpgt(DVec3::splat(1e-3)).all();
            counts[(y * resolution + x) as usize] += u8::from(is_within);
        }
    }
    [0, 1].map(|least| counts.iter().filter(|&&count| count > least).count()).into()
}

#[test]
fn rough_terrain_and_flat_spirals_do_not_cover_themselves() {
    let terrain = |seed: u64| {
        let noise = |cell: IVec2, octave: u64| {
            fastrand::Rng::with_seed((seed * 8 + octave) << 32 | (cell.y * 99 + cell.x) as u64)
                .f32()
        };
        let place = |i: u32| {
            let at = Vec2::new((i % 65) as f32, (i / 65) as f32);
            let octave = |octave: u64| {
                let size = (1 << octave) as f32;
                let (cell, t) = ((at / size).as_ivec2(), (at / size).fract());
                let row = |y| [0, 1].map(|x| noise(cell + IVec2::new(x, y), octave));
                let [near, far] = [0, 1].map(row).map(|[a, b]| a + (b - a) * t.x);
                (near + (far - near) * t.y) * size.powf(0.7)
            };
            at.extend((1.0 + seed as f32 / 2.0) * (0..5).map(octave).sum::<f32>())
        };
        sheet(64, 64, place, |_, _| true)
    };
    let mut flat = spiral().to_desc();
    flat.positions.iter_mut().for_each(|position| position.z *= 1e-4);
    for geometry in (0..4).map(terrain).chain([Geometry::new(flat).unwrap()]) {
        let (covered, twice) = texels_covered(&Atlas::new(&geometry, 768, Vec3::ONE).unwrap(), 768);
        assert!(covered > 50_000 && twice == 0, "{twice} of {covered}");
    }
}

#[test]
fn long_charts_are_cut_into_strips_that_fill_the_atlas() {
    let fill = |geometry: &Geometry, scale| {
        let (covered, twice) = texels_covered(&Atlas::new(geometry, 512, scale).unwrap(), 512);
        assert_eq!(twice, 0);
        covered as f32 / 512f32.powi(2)
    };
    let road = |cells: u32| {
        let place = |i: u32| vec3((i / 2) as f32 * 500.0 / cells as f32, (i % 2) as f32 * 2.0, 0.0);
        sheet(1, cells, place, |_, _| true)
    };
    assert!(fill(&road(100), Vec3::ONE) > 0.5);
    check(&road(100), 256);
    for (geometry, scale) in [
        (road(1), Vec3::ONE),
        (shapes::quad(1), vec3(2.0, 500.0, 1.0)),
        (shapes::quad(40), vec3(500.0, 2.0, 1.0)),
        (shapes::cube(), vec3(1.0, 2.0, 300.0)),
    ] {
        let divided = Atlas::subdivide(&geometry, scale).unwrap().unwrap();
        assert!(fill(&divided.geometry, scale) > 0.25, "{scale}");
        assert_eq!(divided.geometry.is_closed(), geometry.is_closed());
        // The parts of each triangle all face its way, and add up to it.
        let normal = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a);
        let mut left: Vec<_> =
            geometry.triangles().iter().map(|&t| normal(geometry.corners(t))).collect();
        let whole = left.clone();
        for (&triangle, &source) in divided.geometry.triangles().iter().zip(&divided.sources) {
            let part = normal(divided.geometry.corners(triangle));
            assert!(part.dot(whole[source as usize]) > 0.0);
            left[source as usize] -= part;
        }
        assert!(left.iter().zip(whole).all(|(left, whole)| left.length() < 1e-4 * whole.length()));
    }
    for scale in [Vec3::ONE, vec3(20.0, 3.0, 0.3)] {
        assert!(Atlas::subdivide(&shapes::cube(), scale).unwrap().is_none());
    }
}

#[test]
fn triangles_without_area_get_a_place() {
    let line = vec![Vec3::ZERO, Vec3::X, Vec3::X * 2.0, Vec3::Y];
    for triangles in [vec![[0, 0, 0]], vec![[0, 1, 2]], vec![[0, 1, 2], [1, 1, 3], [1, 0, 3]]] {
        let geometry = Geometry::new(GeometryDesc {
            positions: line.clone(),
            triangles,
            ..Default::default()
        })
        .unwrap();
        assert!(
            Atlas::new(&geometry, 32, Vec3::ONE).unwrap().uvs().iter().all(|uv| uv.is_finite())
        );
        crate::common::with_host(|host| {
            let mut ink = ashfx::ink::Ink::new(host.gpu(), &geometry, &crate::clean(32))?;
            ink.splat(Mat4::IDENTITY, &crate::red(Vec3::ZERO, 9.0))?;
            crate::canvas::settle(host, &mut ink)?;
            assert_eq!(ink.coverage()[0], f32::from(geometry.triangles().len() == 3));
            Ok(())
        });
    }
}

#[test]
fn a_split_mesh_serves_every_resolution_and_is_split_no_further() {
    for geometry in [shapes::knot(), spiral(), crumpled(1)] {
        let (split, uvs) = {
            let atlas = Atlas::new(&geometry, 256, Vec3::ONE).unwrap();
            assert!(std::sync::Arc::ptr_eq(
                &atlas,
                &Atlas::new(&geometry, 256, Vec3::splat(3.0)).unwrap()
            ));
            (atlas.geometry().clone(), atlas.uvs().to_vec())
        };
        // The first atlas is gone, so these are worked out afresh.
        for (mesh, resolution, scale) in
            [(&split, 256, Vec3::ONE), (&geometry, 700, vec3(3.0, 1.0, 2.0))]
        {
            let atlas = Atlas::new(mesh, resolution, scale).unwrap();
            assert_eq!(atlas.geometry().triangles(), split.triangles());
            assert_eq!(atlas.uvs() == uvs, resolution == 256);
        }
    }
}

#[test]
fn the_default_resolution_grows_to_hold_every_chart() {
    let at = |i: u32| Mat4::from_translation(vec3((i % 150) as f32, (i / 150) as f32, 0.0) * 2.0);
    let cubes = merged(&(0..22_500).map(|i| (shapes::cube(), at(i))).collect::<Vec<_>>());
    crate::common::with_host(|host| {
        let mut ink = ashfx::ink::Ink::new(host.gpu(), &cubes, &crate::clean(1024))?;
        ink.splat(Mat4::IDENTITY, &crate::red(Vec3::ZERO, 150.0))?;
        crate::canvas::settle(host, &mut ink)?;
        crate::common::assert_near(ink.coverage()[0], TAU / 32.0, 0.02);
        Ok(())
    });
}
