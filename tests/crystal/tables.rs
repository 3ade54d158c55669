//! Tables of shards: when they are made, and that they change no picture.

use ashfx::Result;
use ashfx::crystal::{Crystal, ShardTables};
use ashfx::gpu::DepthOrder;
use ashfx::host::{CommandCounts, Host, HostDesc};
use ashfx::mesh::shapes;
use ashfx::surface::{Material, Mesh, Object, Shading};
use glam::camera::rh::{proj::vulkan::perspective, view::look_at_mat4};
use glam::{Mat4, Vec3};

use crate::common::with_host_from;
use crate::probe::direction;
use crate::rig::{Rig, Shot};

fn with_counting(test: impl FnOnce(&mut Host, &Rig) -> Result<()>) {
    with_host_from(HostDesc { count_commands: true, ..HostDesc::default() }, |host| {
        let rig = Rig::new(host.gpu(), DepthOrder::Normal)?;
        test(host, &rig)
    });
}

/// The picture, and how many tables its frame filled.
fn shoot(
    host: &mut Host,
    rig: &Rig,
    mesh: &Mesh,
    crystal: Crystal,
    eye: Vec3,
) -> Result<(Vec<Vec3>, u64)> {
    let material = Material::new(Shading::Crystal(crystal), Vec3::ONE);
    let camera = (look_at_mat4(eye, Vec3::ZERO, Vec3::Y), perspective(0.5, 1.0, 0.1, 10.0));
    let objects = &[Object::new(mesh, &material, Mat4::IDENTITY)];
    CommandCounts::take();
    let picture = rig.shoot(host, &Shot { camera, objects, ..Shot::default() })?;
    Ok((picture, CommandCounts::take().dispatches))
}

fn turned(mut crystal: Crystal, radians: f32) -> Crystal {
    crystal.layers.iter_mut().for_each(|layer| layer.angle += radians);
    crystal
}

#[test]
fn a_stone_looks_the_same_from_tables_as_by_arithmetic() {
    let grazing = Crystal { ior: 1.0, facets: 4, ..Crystal::default() };
    let crystals =
        [Crystal::emerald(), Crystal::amber(), Crystal::aquamarine(), Crystal::ruby(), grazing];
    with_counting(|host, rig| {
        let mut random = fastrand::Rng::with_seed(1);
        for geometry in [shapes::gem(), shapes::cube(), shapes::sphere()] {
            let mesh = Mesh::new(host.gpu(), &geometry)?;
            for crystal in crystals {
                let crystal = turned(crystal, 2000.0 * (random.f32() - 0.5));
                let eye = 1.8 * direction(&mut random);
                let (computed, none) = shoot(host, rig, &mesh, crystal, eye)?;
                ShardTables::of(host.gpu())?.request(&crystal);
                let (from_tables, filled) = shoot(host, rig, &mesh, crystal, eye)?;
                assert_eq!((none, filled), (0, 2));
                // Where several shards meet, the two may blend a pixel across different edges.
                let differs = |(a, b): &(&Vec3, &Vec3)| !a.abs_diff_eq(**b, 0.04);
                let differing = computed.iter().zip(&from_tables).filter(differs).count();
                assert!(differing < computed.len() / 500, "{differing} pixels of {crystal:?}");
            }
        }
        Ok(())
    });
}

#[test]
fn a_steady_crystal_gets_its_tables_once_and_a_wandering_one_only_on_request() {
    with_counting(|host, rig| {
        let mesh = Mesh::new(host.gpu(), &shapes::gem())?;
        let mut filled = |step: f32, requests: bool| {
            let frame = |number: u8| {
                let crystal = turned(Crystal::default(), step * f32::from(number));
                if requests {
                    ShardTables::of(host.gpu())?.request(&crystal);
                }
                Ok(shoot(host, rig, &mesh, crystal, Vec3::Z * 2.0)?.1)
            };
            (1..6).map(frame).collect::<Result<Vec<_>>>()
        };
        assert_eq!(filled(0.0, false)?, [0, 0, 2, 0, 0]);
        assert_eq!(filled(0.1, false)?, [0; 5]);
        assert_eq!(filled(0.1, true)?, [2; 5]);
        Ok(())
    });
}
