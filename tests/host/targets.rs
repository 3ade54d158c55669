//! One scene gives the same picture whatever the target and the view.

use ash::vk::{self, Format};
use ashfx::gpu::{DepthOrder, Encoding};
use ashfx::host::{Host, HostDesc};
use ashfx::mask::Mode;
use ashfx::{Result, View};
use glam::camera::rh::proj::vulkan::{
    orthographic, perspective, perspective_infinite, perspective_infinite_reverse,
};
use glam::{Mat4, vec3};
use image::imageops;

use crate::common::{with_host, with_host_from};
use crate::picture::Picture;
use crate::scene::{EXTENT, FOV, LANDMARKS, Scene, orbit};
use crate::test_pass::{CLEAR, TestPass, TestPassDesc};
use crate::timeline::Timeline;

const FOUR: vk::SampleCountFlags = vk::SampleCountFlags::TYPE_4;

/// One scene, painted once, and its picture on the plainest target. Every later picture of it is
/// made with new pipelines and the same paint.
struct Studio<'a> {
    host: &'a Host,
    timeline: Timeline,
    scene: Scene,
    reference: Picture,
}

impl<'a> Studio<'a> {
    fn new(host: &'a Host, view: &View) -> Result<Self> {
        let (mut timeline, mut scene) = (Timeline::of(host), Scene::new(host.gpu())?);
        let reference = timeline.picture(
            &TestPass::new(host.gpu(), &TestPassDesc::default())?,
            &mut scene,
            view,
        )?;
        reference.assert_shows("the reference", view, &LANDMARKS);
        Ok(Self { host, timeline, scene, reference })
    }

    fn shoot(&mut self, desc: &TestPassDesc, view: &View) -> Result<Picture> {
        self.timeline.picture(&TestPass::new(self.host.gpu(), desc)?, &mut self.scene, view)
    }

    fn check(&mut self, case: &str, desc: &TestPassDesc, view: &View) -> Result<()> {
        let picture = self.shoot(desc, view)?;
        picture.assert_shows(case, view, &LANDMARKS);
        picture.assert_same(case, &self.reference);
        Ok(())
    }
}

fn front() -> View {
    orbit(0.0, EXTENT)
}

fn plain() -> TestPassDesc {
    TestPassDesc::default()
}

#[test]
fn any_subpass_and_dynamic_rendering_draw_the_same_bytes() {
    with_host_from(HostDesc { dynamic_rendering: true, ..Default::default() }, |host| {
        let mut studio = Studio::new(host, &front())?;
        for subpass in [Some(1), None] {
            let picture = studio.shoot(&TestPassDesc { subpass, ..plain() }, &front())?;
            assert!(picture == studio.reference, "subpass {subpass:?}");
        }
        Ok(())
    });
}

#[test]
fn reversed_and_infinite_depth_give_the_same_picture() {
    with_host(|host| {
        let mut studio = Studio::new(host, &front())?;
        let aspect = 4.0 / 3.0;
        for (case, depth, clip_from_view) in [
            ("reversed", DepthOrder::Reversed, perspective(FOV, aspect, 40.0, 1.0)),
            ("infinite", DepthOrder::Normal, perspective_infinite(FOV, aspect, 1.0)),
            ("both", DepthOrder::Reversed, perspective_infinite_reverse(FOV, aspect, 1.0)),
        ] {
            studio.check(
                case,
                &TestPassDesc { depth, ..plain() },
                &View { clip_from_view, ..front() },
            )?;
        }
        let viewport = vk::Viewport { min_depth: 0.25, max_depth: 0.75, ..front().viewport };
        studio.check("a part of the depth range", &plain(), &View { viewport, ..front() })
    });
}

#[test]
fn either_y_direction_gives_the_same_picture_in_perspective_and_without() {
    let parallel =
        View { clip_from_view: orthographic(-4.0, 4.0, -3.0, 3.0, 1.0, 40.0), ..front() };
    for upright in [front(), parallel] {
        with_host(|host| {
            let mut studio = Studio::new(host, &upright)?;
            let clip_from_view = Mat4::from_scale(vec3(1.0, -1.0, 1.0)) * upright.clip_from_view;
            let height = upright.viewport.height;
            let viewport = vk::Viewport { y: height, height: -height, ..upright.viewport };
            studio.check("both flips", &plain(), &View { clip_from_view, viewport, ..upright })?;
            imageops::flip_vertical_in_place(&mut studio.reference.0);
            studio.check("a flipped projection", &plain(), &View { clip_from_view, ..upright })?;
            studio.check("a negative viewport", &plain(), &View { viewport, ..upright })
        });
    }
}

#[test]
fn a_jittered_projection_moves_every_effect_together() {
    with_host(|host| {
        let mut studio = Studio::new(host, &front())?;
        // A projection that is off by some pixels draws what a viewport that is off by them does.
        let (x, y) = (0.375, -0.25);
        let shift = vec3(2.0 * x / EXTENT.width as f32, 2.0 * y / EXTENT.height as f32, 0.0);
        let clip_from_view = Mat4::from_translation(shift) * front().clip_from_view;
        let jittered = studio.shoot(&plain(), &View { clip_from_view, ..front() })?;
        assert!(jittered != studio.reference);
        studio.reference = jittered;
        studio.check(
            "jitter",
            &plain(),
            &View { viewport: vk::Viewport { x, y, ..front().viewport }, ..front() },
        )
    });
}

#[test]
fn srgb_unorm_and_float_targets_show_the_same_colors() {
    with_host(|host| {
        let mut studio = Studio::new(host, &front())?;
        let unorm =
            TestPassDesc { colors: &[Format::B8G8R8A8_UNORM], encoding: Encoding::Srgb, ..plain() };
        studio.check("UNORM", &unorm, &front())?;
        studio.check(
            "float",
            &TestPassDesc { colors: &[Format::R16G16B16A16_SFLOAT], ..plain() },
            &front(),
        )
    });
}

#[test]
fn each_stencil_format_and_each_mode_gives_the_same_picture() {
    with_host(|host| {
        let mut studio = Studio::new(host, &front())?;
        // A device has to offer only one of the two.
        let offered = |&format: &Format| {
            host.gpu().supports(format, vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT)
        };
        for format in
            [Format::D24_UNORM_S8_UINT, Format::D32_SFLOAT_S8_UINT].into_iter().filter(offered)
        {
            for mode in [Mode::WorldFirst, Mode::PanelsFirst] {
                let desc = TestPassDesc { depth_format: Some(format), mode, ..plain() };
                studio.check(&format!("{format:?}, {mode:?}"), &desc, &front())?;
            }
        }
        Ok(())
    });
}

#[test]
fn with_no_stencil_all_but_caps_still_works() {
    with_host(|host| {
        let mut studio = Studio::new(host, &front())?;
        studio.scene.cuts.iter_mut().for_each(|cut| cut.cap = None);
        let with_stencil = studio.shoot(&plain(), &front())?;
        let depth_format = Some(Format::D16_UNORM);
        let desc =
            TestPassDesc { depth_format, stencil_bits: 0, mode: Mode::PanelsFirst, ..plain() };
        let picture = studio.shoot(&desc, &front())?;
        picture.assert_shows("no stencil", &front(), &LANDMARKS[..12]);
        picture.assert_same("no stencil", &with_stencil);
        Ok(())
    });
}

#[test]
fn four_samples_change_only_the_edges() {
    with_host(|host| {
        Studio::new(host, &front())?.check(
            "4 samples",
            &TestPassDesc { samples: FOUR, ..plain() },
            &front(),
        )
    });
}

#[test]
fn an_offset_viewport_moves_the_picture_and_a_scissor_confines_it() {
    with_host(|host| {
        let mut studio = Studio::new(host, &front())?;
        let desc = TestPassDesc { extent: vk::Extent2D { width: 255, height: 201 }, ..plain() };
        let viewport = vk::Viewport { x: 38.0, y: 22.0, ..front().viewport };
        // The second passes through the panel, both caps, an ink and the crystal.
        for [x, y, width, height] in [[0, 0, 255, 201], [75, 55, 127, 76]] {
            let offset = vk::Offset2D { x: x as i32, y: y as i32 };
            let scissor = vk::Rect2D { offset, extent: vk::Extent2D { width, height } };
            let picture = studio.shoot(&desc, &View { viewport, scissor, ..front() })?;
            let expected = Picture(image::RgbaImage::from_fn(255, 201, |u, v| {
                let within = (x..x + width).contains(&u) && (y..y + height).contains(&v);
                let moved =
                    studio.reference.0.get_pixel_checked(u.wrapping_sub(38), v.wrapping_sub(22));
                moved.filter(|_| within).copied().unwrap_or(CLEAR.into())
            }));
            picture.assert_same("an offset viewport", &expected);
            let is_clear = |pixel: &image::Rgba<u8>| pixel.0 == CLEAR;
            assert!(picture.0.pixels().map(is_clear).eq(expected.0.pixels().map(is_clear)));
        }
        Ok(())
    });
}

#[test]
fn a_viewport_or_scissor_that_vulkan_forbids_is_refused_in_words() {
    with_host(|host| {
        let (mut studio, View { viewport, scissor, .. }) = (Studio::new(host, &front())?, front());
        let before = vk::Rect2D { offset: vk::Offset2D { x: -1, y: 0 }, ..scissor };
        for (viewport, scissor, cause) in [
            (vk::Viewport { width: 1e6, ..viewport }, scissor, "width is 1000000"),
            (vk::Viewport { height: -1e6, ..viewport }, scissor, "height is 1000000"),
            (vk::Viewport { x: -1e6, ..viewport }, scissor, "reaches outside"),
            (vk::Viewport { max_depth: 2.0, ..viewport }, scissor, "greatest depth is 2"),
            (viewport, before, "offset is negative"),
        ] {
            let refusal = studio.shoot(&plain(), &View { viewport, scissor, ..front() }).err();
            assert!(refusal.is_some_and(|error| error.to_string().contains(cause)), "{cause}");
        }
        Ok(())
    });
}

#[test]
fn a_plan_recorded_phase_by_phase_gives_the_same_picture() {
    with_host(|host| {
        let Studio { mut timeline, scene, reference, .. } = Studio::new(host, &front())?;
        let test_pass = TestPass::new(host.gpu(), &plain())?;
        let (capture, objects) = (test_pass.capture()?, scene.objects());
        // SAFETY: `cmd` is recording and is submitted, and the capture is read after its frame.
        let picture = unsafe {
            timeline.frame(|frame, cmd| {
                frame.prepare(cmd, &mut [])?;
                let (surfaces, lights) = (test_pass.surfaces(), Default::default());
                let plan = surfaces.plan(frame, &front(), &lights, &scene.panels, &objects)?;
                test_pass.record(cmd, vk::SubpassContents::INLINE, || {
                    plain().mode.phases().chunks(1).try_for_each(|phase| plan.record(cmd, phase))
                })?;
                test_pass.copy(cmd, 0, &capture);
                Ok(())
            })?;
            timeline.wait();
            capture.picture()?
        };
        assert!(picture.0 == reference.0);
        Ok(())
    });
}

#[test]
fn a_vulkan_1_1_device_with_no_feature_gives_the_same_picture() {
    let pictures = |optional_features| {
        with_host_from(HostDesc { optional_features, ..Default::default() }, |host| {
            assert_eq!(host.gpu().enabled().clip_distance, optional_features);
            let mut studio = Studio::new(host, &front())?;
            Ok([
                studio.shoot(&TestPassDesc { samples: FOUR, ..plain() }, &front())?,
                studio.reference,
            ])
        })
    };
    for (without, with) in pictures(false).iter().zip(&pictures(true)) {
        without.assert_same("no feature", with);
    }
}
