//! A cover far from the eye, where one pixel has many texels.

use ashfx::glam::{Vec3, vec3};
use ashfx::mesh::shapes;
use ashfx::scene::schema::Color;
use ashfx::scratch::{Scratch, ScratchDesc, ScratchMapping};

use crate::canvas::{BLACK, RED, Viewer, camera, head_on};
use crate::common::with_host;
use crate::{I, card, desc, round, stroke};

#[test]
fn lines_finer_than_a_pixel_show_as_their_mean_wherever_the_pixels_fall() {
    with_host(|host| {
        let mut scratch = card(host, &desc(256, 1))?;
        // A quarter of each 8 texels is cleared, and a pixel is 16 texels wide.
        for x in (0..32).map(|line| (line as f32 + 0.5) / 32.0 - 0.5) {
            stroke(&mut scratch, I, &[vec3(x, -0.6, 0.0), vec3(x, 0.6, 0.0)], &round(1.0 / 256.0))?;
        }
        let viewer = Viewer::of_filtered_scratch(host, &scratch, 32)?;
        for shift in [0.0, 0.007, 0.016] {
            let moved = ashfx::glam::Mat4::from_translation(Vec3::X * shift);
            let picture = viewer.draw(host, &mut scratch, head_on(1.0, 2.0) * moved)?;
            for x in [-0.3, -0.1, 0.05, 0.3] {
                let left = Color(picture.at(vec3(x, 0.1, 0.0))).linear().y;
                assert!((left - 0.75).abs() < 0.03, "{left} is left at {x}, moved by {shift}");
            }
        }
        Ok(())
    });
}

#[test]
fn a_cleared_atlas_shows_no_seams_from_afar() {
    with_host(|host| {
        let desc = ScratchDesc { mapping: ScratchMapping::Atlas, through: true, ..desc(256, 1) };
        let mut scratch = Scratch::new(host.gpu(), &shapes::uv_sphere(16, 8), &desc)?;
        stroke(&mut scratch, I, &[Vec3::ZERO], &round(1.0))?;
        let viewer = Viewer::of_filtered_scratch(host, &scratch, 32)?;
        let picture = viewer.draw(host, &mut scratch, camera(vec3(1.0, 0.8, 1.5)))?;
        assert!(picture.fraction(|pixel| pixel == RED) > 0.2);
        assert_eq!(picture.fraction(|pixel| pixel != RED && pixel != BLACK), 0.0);
        Ok(())
    });
}
