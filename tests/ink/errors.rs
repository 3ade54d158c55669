//! Bad values are refused by name, and change nothing.

use ashfx::canvas::Canvas;
use ashfx::glam::{Mat4, Vec2, Vec3};
use ashfx::ink::{Ink, InkDesc, InkStorage, InkStyle, MAX_WAITING_TILES, Splat, SplatShape};
use ashfx::mesh::shapes;

use crate::canvas::assert_refused;
use crate::common::with_host;
use crate::{clean, quads, red, saved};

#[test]
fn a_bad_description_is_refused() {
    let style = InkStyle::default();
    let lightmap =
        |uvs: &[Vec2]| InkDesc { storage: InkStorage::Lightmap(uvs.into()), ..clean(64) };
    with_host(|host| {
        let (cube, knot) = (shapes::cube(), shapes::knot());
        for (geometry, desc, words) in [
            (&cube, clean(0), "resolution is zero"),
            (&cube, clean(u32::MAX), "resolution is 4294967295, past the limit"),
            (&knot, clean(8), "too small for the mesh"),
            (&cube, InkDesc { scale: Vec3::NAN, ..clean(64) }, "scale is not finite"),
            (
                &cube,
                InkDesc { style: InkStyle { noise: f32::NAN, ..style }, ..clean(64) },
                "noise is not finite",
            ),
            (
                &cube,
                InkDesc { style: InkStyle { threshold: 1.0, ..style }, ..clean(64) },
                "threshold",
            ),
            (
                &cube,
                InkDesc { style: InkStyle { grain: Some(0.0), ..style }, ..clean(64) },
                "grain",
            ),
            (
                &cube,
                InkDesc { style: InkStyle { fade: -0.1, ..style }, ..clean(64) },
                "fade is negative",
            ),
            (&cube, lightmap(cube.uvs().unwrap()), "lightmap UVs overlap"),
            (&cube, lightmap(&[Vec2::ZERO; 3]), "3 lightmap UVs for 24 vertices"),
            (&cube, lightmap(&[Vec2::splat(1.5); 24]), "outside 0 to 1"),
            (&cube, lightmap(&[Vec2::NAN; 24]), "not finite"),
        ] {
            assert_refused(Ink::new(host.gpu(), geometry, &desc), words);
        }
        Ok(())
    });
}

#[test]
fn a_bad_call_leaves_the_ink_as_it_was() {
    let good = red(Vec3::ZERO, 0.2);
    with_host(|host| {
        for (quad, desc) in quads(clean(32)) {
            let mut ink = Ink::new(host.gpu(), &quad, &desc)?;
            ink.splat(Mat4::IDENTITY, &good)?;
            let before = saved(host, &mut ink)?;
            for (splat, words) in [
                (Splat { team: 4, ..good.clone() }, "team is 4, outside 0 to 3"),
                (Splat { center: Vec3::INFINITY, ..good.clone() }, "center is not finite"),
                (Splat { outer: f32::NAN, ..good.clone() }, "outer radius is not finite"),
                (Splat { inner: 0.5, ..good.clone() }, "past its outer radius"),
                (Splat { inner: -0.1, ..good.clone() }, "negative"),
                (Splat { color: Vec3::NAN, ..good.clone() }, "color is not finite"),
                (Splat { direction: Some(Vec3::ZERO), ..good.clone() }, "direction is zero"),
                (
                    Splat { shape: SplatShape::Stroke { from: Vec3::NAN }, ..good.clone() },
                    "not finite",
                ),
            ] {
                assert_refused(ink.splat(Mat4::IDENTITY, &splat), words);
            }
            assert_refused(ink.splat(Mat4::NAN, &good), "transform is not finite");
            assert_refused(ink.advance(-0.1), "time that passes is negative");
            assert_refused(ink.advance(f32::NAN), "time that passes is not finite");
            assert_refused(
                ink.roll_back(&Ink::new(host.gpu(), &quad, &desc)?.checkpoint()?),
                "another ink",
            );
            // These are far from anything, or too small to touch it.
            for (center, radius) in
                [(Vec3::MAX, 1.0), (Vec3::splat(0.3), 1e-38), (Vec3::MIN, 1e-38)]
            {
                ink.splat(Mat4::IDENTITY, &red(center, radius))?;
            }
            assert!(saved(host, &mut ink)? == before);
        }
        Ok(())
    });
}

#[test]
fn splats_that_no_frame_takes_are_refused_at_the_limit() {
    with_host(|host| {
        let mut ink = Ink::new(host.gpu(), &shapes::quad(1), &clean(512))?;
        let everywhere = red(Vec3::ZERO, 2.0);
        let count = MAX_WAITING_TILES / (64 * 64) + 2;
        assert_refused(
            (0..count).try_for_each(|_| ink.splat(Mat4::IDENTITY, &everywhere)),
            "wait for a frame",
        );
        Ok(())
    });
}
