//! ashfx leaves the host's stencil bits and further color attachments alone.

use ash::vk::Format;
use ashfx::host::HostDesc;
use ashfx::{Error, Result};

use crate::common::{with_host, with_host_from};
use crate::scene::{EXTENT, LANDMARKS, Scene, orbit};
use crate::test_pass::{CLEAR, TestPass, TestPassDesc};
use crate::timeline::Timeline;

const TWO_COLORS: &[Format] = &[Format::R8G8B8A8_SRGB, Format::R8G8B8A8_UNORM];

#[test]
fn granted_bits_are_left_zero_and_all_else_as_it_was() {
    with_host(|host| {
        let (mut timeline, mut scene) = (Timeline::of(host), Scene::new(host.gpu())?);
        // The last grant is one high bit, which is enough for all but caps.
        for (stencil_bits, stencil) in [(0x0f, 0xf0), (0x2f, 0x50), (0x7f, 0x00), (0x20, 0xdb)] {
            let capped = stencil_bits & 0x0f == 0x0f;
            scene.cuts.iter_mut().filter(|_| !capped).for_each(|cut| cut.cap = None);
            let desc =
                TestPassDesc { colors: TWO_COLORS, stencil_bits, stencil, ..Default::default() };
            let test_pass = TestPass::new(host.gpu(), &desc)?;
            for angle in [2.8, 1.2, 0.0] {
                let (captures, view) = (
                    [test_pass.capture()?, test_pass.capture()?, test_pass.capture()?],
                    orbit(angle, EXTENT),
                );
                timeline.draw(&test_pass, &mut scene, &view, &captures)?;
                timeline.wait();
                let case = format!("the grant {stencil_bits:#x} from {angle}");
                // SAFETY: the frame has finished.
                let (picture, further, stencils) = unsafe {
                    (captures[0].picture()?, captures[1].bytes(4)?, captures[2].bytes(1)?)
                };
                assert!(further.chunks(4).all(|texel| texel == CLEAR), "{case}");
                assert_eq!(stencils.iter().find(|&&value| value != stencil), None, "{case}");
                if angle == 0.0 {
                    picture.assert_shows(&case, &view, &LANDMARKS[..if capped { 14 } else { 12 }]);
                }
            }
        }
        Ok(())
    });
}

fn refusal(host: HostDesc<'_>, desc: &TestPassDesc) -> String {
    with_host_from(host, |host| {
        let (mut timeline, mut scene) = (Timeline::of(host), Scene::new(host.gpu())?);
        let draw = |test_pass| timeline.draw(&test_pass, &mut scene, &orbit(0.0, EXTENT), &[]);
        let drawn: Result<()> = TestPass::new(host.gpu(), desc).and_then(draw);
        match drawn {
            Err(Error::Unsupported(cause)) => Ok(cause),
            other => panic!("{other:?}"),
        }
    })
}

#[test]
fn too_small_a_grant_is_an_error_that_says_what_is_needed() {
    for (stencil_bits, needed) in [
        (0x07, "the low 4 stencil bits (0x0f), but the target grants 0x07"),
        (0xf0, "the low 4 stencil bits (0x0f), but the target grants 0xf0"),
        (0x00, "needs one stencil bit"),
    ] {
        let cause =
            refusal(HostDesc::default(), &TestPassDesc { stencil_bits, ..Default::default() });
        assert!(cause.contains(needed), "{cause}");
    }
}

#[test]
fn further_attachments_without_independent_blend_are_an_error_that_names_it() {
    let host = HostDesc { optional_features: false, ..Default::default() };
    let cause = refusal(host, &TestPassDesc { colors: TWO_COLORS, ..Default::default() });
    assert!(cause.contains("independentBlend"), "{cause}");
}
