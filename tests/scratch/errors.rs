//! Bad values are refused by name, and change nothing.

use ashfx::canvas::{Bitmap, Canvas};
use ashfx::glam::{Mat4, Vec2, Vec3};
use ashfx::mesh::{Geometry, GeometryDesc, shapes};
use ashfx::scratch::{Brush, Lens, MAX_POINTERS, Scratch, ScratchDesc, ScratchMapping, Touch};

use crate::canvas::{assert_refused, frame, merged};
use crate::common::with_host;
use crate::{I, WearMap, card, desc, round, stroke};

#[test]
fn a_bad_description_is_refused() {
    let mapped = |mapping| ScratchDesc { mapping, ..desc(8, 1) };
    let projector =
        |view_from_object, lens| mapped(ScratchMapping::Projector { view_from_object, lens });
    let triangle = GeometryDesc {
        positions: Vec3::AXES.to_vec(),
        triangles: vec![[0, 1, 2]],
        ..Default::default()
    };
    with_host(|host| {
        let triangle = Geometry::new(triangle)?;
        for (desc, words) in [
            (desc(0, 1), "resolution is zero"),
            (desc(1 << 20, 1), "resolution is 1048576, past the limit"),
            (desc(8, 0), "wipes is zero"),
            (desc(8, 65), "wipes is 65, past the limit of 64"),
            (ScratchDesc { completion: 0.0, ..desc(8, 1) }, "completion"),
            (ScratchDesc { regrowth: f32::NAN, ..desc(8, 1) }, "regrowth is not finite"),
            (ScratchDesc { reveal: Some(-1.0), ..desc(8, 1) }, "reveal is negative"),
            (
                ScratchDesc { opacity: Bitmap::new([1, 1], [0]).ok(), ..desc(8, 1) },
                "needs a mesh with UVs",
            ),
            (mapped(ScratchMapping::Uv), "needs a mesh with UVs"),
            (projector(Mat4::NAN, Lens::Orthographic { height: 1.0 }), "not finite"),
            (projector(Mat4::ZERO, Lens::Orthographic { height: 1.0 }), "no inverse"),
            (projector(I, Lens::Orthographic { height: 0.0 }), "height"),
            (projector(I, Lens::Perspective { fov: 4.0 }), "field of view"),
        ] {
            assert_refused(Scratch::new(host.gpu(), &triangle, &desc), words);
        }
        assert_refused(
            Scratch::new(host.gpu(), &shapes::knot(), &mapped(ScratchMapping::Atlas)),
            "too small",
        );
        assert_refused(Scratch::rectangle(host.gpu(), Vec2::X, &desc(8, 1)), "empty");
        assert_refused(Bitmap::new([2, 2], [0; 3]), "cannot be made from 3 values");
        assert_refused(Bitmap::new([u32::MAX, 2], [0; 3]), "past the limit");
        Ok(())
    });
}

#[test]
fn a_bad_call_leaves_the_cover_as_it_was() {
    with_host(|host| {
        let (mut scratch, far) = (card(host, &desc(16, 1))?, Vec3::Z * 9.0);
        assert_refused(scratch.rub(Mat4::NAN, Vec3::ZERO, &round(1.0)), "transform is not finite");
        assert_refused(scratch.rub(I, Vec3::NAN, &round(1.0)), "point is not finite");
        assert_refused(scratch.rub(I, Vec3::ZERO, &round(f32::INFINITY)), "radius is not finite");
        assert_refused(scratch.rub(I, Vec3::ZERO, &round(0.0)), "radius is not above zero");
        assert_refused(
            scratch.rub(I, Vec3::ZERO, &Brush { softness: 2.0, ..round(1.0) }),
            "softness",
        );
        assert_refused(
            scratch.rub(I, Touch { pressure: -1.0, ..Vec3::ZERO.into() }, &round(1.0)),
            "pressure",
        );
        assert_refused(scratch.advance(f32::NAN), "not finite");
        assert_refused(scratch.roll_back(&card(host, &desc(16, 1))?.checkpoint()?), "another");
        let image = Bitmap::new([1, 1], [255]).ok();
        for brush in [round(1e-38), round(0.1), Brush { image, ..round(0.1) }] {
            stroke(
                &mut scratch,
                I,
                &[Vec3::MAX, Vec3::MAX * Vec3::new(-1.0, 1.0, 1.0), far],
                &brush,
            )?;
            stroke(&mut scratch, Mat4::ZERO, &[far, far * 2.0], &brush)?;
        }
        let mut press = |pointer| scratch.rub(I, Touch { pointer, ..far.into() }, &round(0.1));
        (0..MAX_POINTERS as u64).try_for_each(&mut press)?;
        assert_refused(press(u64::MAX), "pointers");
        assert_eq!(WearMap::of(host, &mut scratch)?.greatest(), 0);
        Ok(())
    });
}

#[test]
fn a_stroke_of_more_images_than_one_buffer_holds_can_be_released() {
    with_host(|host| {
        let mut scratch = card(host, &desc(16, 2))?;
        scratch.rub(I, Touch { pointer: 1, ..Vec3::splat(9.0).into() }, &round(0.1))?;
        for step in 0..9 {
            let image = Bitmap::new([4096; 2], vec![255; 1 << 24]).ok();
            scratch.rub(I, Vec3::X * 0.06 * step as f32, &Brush { image, ..round(0.2) })?;
            frame(host, &mut scratch)?;
        }
        scratch.release(0);
        frame(host, &mut scratch)?;
        stroke(&mut scratch, I, &[Vec3::ZERO], &round(1.0))?;
        let wear_map = WearMap::of(host, &mut scratch)?;
        assert_eq!([-0.4, 0.0, 0.45].map(|x| wear_map.at(x, 0.0)), [128, 255, 255]);
        Ok(())
    });
}

#[test]
fn a_cover_that_its_projector_cannot_reach_stays_whole() {
    let floor = merged(&[(shapes::quad(1), Mat4::from_rotation_x(std::f32::consts::FRAC_PI_2))]);
    with_host(|host| {
        let (view_from_object, lens) =
            (Mat4::from_translation(Vec3::NEG_Z), Lens::Orthographic { height: 1.0 });
        let mapping = ScratchMapping::Projector { view_from_object, lens };
        let mut scratch =
            Scratch::new(host.gpu(), &floor, &ScratchDesc { mapping, ..desc(16, 1) })?;
        stroke(&mut scratch, I, &[Vec3::ZERO, Vec3::X], &round(1.0))?;
        assert_eq!((WearMap::of(host, &mut scratch)?.greatest(), scratch.progress()), (0, 0.0));
        Ok(())
    });
}
