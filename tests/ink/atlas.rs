//! Atlases, on meshes that are made to be awkward.

use std::collections::HashMap;
use std::f32::consts::TAU;

use ashfx::glam::{IVec2, Mat4, Vec2, Vec3, vec3};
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
    assert_eq!(error, "an atlas of 128 by 128 is too small for the mesh's 3600 charts");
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

/// Saved ink loads only under the UVs that it was saved with, so these can never change.
#[test]
fn the_layout_is_that_of_format_version_1() {
    let checksum = |geometry: Geometry, resolution| {
        let atlas = Atlas::new(&geometry, resolution, vec3(1.0, 2.0, 1.0)).unwrap();
        let corners = atlas
            .geometry()
            .triangles()
            .as_flattened()
            .iter()
            .map(|&vertex| atlas.uvs()[vertex as usize]);
        crc32fast::hash(bytemuck::cast_slice(&corners.collect::<Vec<_>>()))
    };
    // These meshes take no trigonometry, which differs between platforms.
    let checksums = [
        checksum(shapes::cube(), 64),
        checksum(ramp(), 256),
        checksum(crumpled(4), 1024),
        checksum(crumpled(7), 96),
    ];
    assert_eq!(checksums, [860_793_288, 3_867_239_400, 3_510_971_628, 4_111_742_751]);
}
