//! Public models, just as they come.

use ashfx::glam::Mat4;
use ashfx::ink::InkDesc;
use ashfx::mesh::Geometry;

use crate::canvas::each_model;
use crate::common::with_host;
use crate::{atlas, clean, coverage, look};

#[test]
#[ignore = "needs ASHFX_TEST_MODELS"]
fn every_model_gets_a_sound_atlas() {
    each_model(|geometry| atlas::check(geometry, 1024));
}

#[test]
#[ignore = "needs ASHFX_TEST_MODELS"]
fn every_model_takes_ink_without_a_bare_pixel() {
    with_host(|host| {
        each_model(|geometry| {
            look::check_fully_inked(host, geometry, &InkDesc::default()).unwrap()
        });
        Ok(())
    });
}

#[test]
#[ignore = "needs ASHFX_TEST_MODELS"]
fn every_model_scores_as_points_sampled_by_area_do() {
    each_model(|geometry: &Geometry| {
        coverage::check_random_splats(geometry, Mat4::IDENTITY, &clean(1024), 1)
    });
}

#[test]
#[ignore = "needs ASHFX_TEST_MODELS"]
fn every_models_pieces_keep_its_ink() {
    with_host(|host| {
        each_model(|geometry| crate::pieces::check_slice(host, geometry).unwrap());
        Ok(())
    });
}
