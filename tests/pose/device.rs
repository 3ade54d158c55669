use ashfx::ash::vk;
use ashfx::gpu::{Access, Buffer, MemoryLocation, Prepare};
use ashfx::host::{CommandCounts, Host, HostDesc};
use ashfx::mesh::{Pose, shapes};
use ashfx::skinning::PosedVertices;
use fastrand::Rng;
use glam::Vec3;

use crate::common::{with_host, with_host_from};
use crate::creature::*;

/// Prepares a frame, and reads the positions and then the normals back.
fn read(host: &mut Host, vertices: &mut PosedVertices) -> ashfx::Result<Vec<Vec3>> {
    let (gpu, from) = (host.gpu().clone(), vertices.positions());
    let usage = vk::BufferUsageFlags::TRANSFER_DST;
    let to = Buffer::new(&gpu, "readback", 2 * from.size, usage, MemoryLocation::GpuToCpu)?;
    // SAFETY: the host submits the buffer, and the copy has finished before it is read.
    unsafe {
        host.submit(|frame, cmd| {
            frame.prepare(cmd, &mut [vertices])?;
            let all = [vk::BufferCopy::default().size(to.size())];
            gpu.device().cmd_copy_buffer(cmd, from.buffer, to.raw(), &all);
            gpu.barrier(cmd, Access::TRANSFER_WRITE, Access::HOST_READ);
            Ok(())
        })?;
        host.wait()?;
        Ok(bytemuck::pod_collect_to_vec(to.read()?))
    }
}

#[test]
fn the_device_skins_as_the_cpu_does() {
    with_host(|host| {
        let random = &mut Rng::with_seed(1);
        let creature = Creature::new(random);
        let piece = creature.stance(random, 0.5).pose.slice(Vec3::ZERO, Vec3::ONE)?.remove(0);
        for mesh in [&creature.geometry, &piece.geometry] {
            let mut vertices = PosedVertices::new(host.gpu(), mesh)?;
            assert_eq!(read(host, &mut vertices)?, [mesh.positions(), mesh.normals()].concat());
            for _ in 0..3 {
                let stance = creature.stance(random, 1.0);
                for pose in [stance.pose, Pose::deformed(mesh, stance.positions.into(), None)?] {
                    vertices.set_pose(&pose)?;
                    assert!(!vertices.is_ready());
                    let pose = pose.on(mesh)?;
                    let expected = [pose.positions(), pose.normals()].concat();
                    assert_close(&read(host, &mut vertices)?, &expected, 1e-4);
                }
            }
            let cube = shapes::cube();
            assert!(vertices.set_pose(&Pose::skinned(&cube, &[], &[])?).is_err());
            assert!(vertices.is_ready());
        }
        Ok(())
    });
}

#[test]
fn a_crowd_shares_its_barriers_and_an_idle_one_records_nothing() {
    with_host_from(HostDesc { count_commands: true, ..HostDesc::default() }, |host| {
        let random = &mut Rng::with_seed(2);
        let creature = Creature::new(random);
        let pose = creature.stance(random, 1.0).pose;
        let make = |_| PosedVertices::new(host.gpu(), &creature.geometry);
        let mut crowd: Vec<_> = (0..20).map(make).collect::<Result<_, _>>()?;
        // SAFETY: the host submits the buffer.
        host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut []) })?;
        for expected in [(20, 2), (0, 0)] {
            crowd.iter_mut().try_for_each(|one| one.set_pose(&pose))?;
            let mut all: Vec<_> = crowd.iter_mut().map(|one| one as &mut dyn Prepare).collect();
            CommandCounts::take();
            // SAFETY: as above.
            host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut all) })?;
            let counts = CommandCounts::take();
            assert_eq!((counts.dispatches, counts.barriers), expected);
        }
        Ok(())
    });
}
