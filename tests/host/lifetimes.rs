//! Uploads, retirement, timers and teardown.

use ash::vk;
use ashfx::glam::Vec4;
use ashfx::gpu::{
    Access, Buffer, DepthOrder, Image, ImageDesc, MemoryLocation, Texture, TextureDesc,
};
use ashfx::gpu_allocator::vulkan::{AllocationCreateDesc, AllocationScheme};
use ashfx::host::{Host, HostDesc, Screen, ScreenDesc};

use crate::common::{with_host, with_host_from};

#[test]
fn a_texture_arrives_with_the_next_prepared_frame() {
    with_host(|host| {
        let rgba: Vec<u8> = (0..5 * 3 * 4).collect();
        let texture = Texture::new(host.gpu(), &TextureDesc::new([5, 3], &rgba))?;
        host.submit(|frame, cmd| {
            assert!(!frame.has(texture.ticket()));
            // SAFETY: the host is recording `cmd`, and submits it.
            unsafe { frame.prepare(cmd, &mut []) }?;
            assert!(frame.has(texture.ticket()));
            Ok(())
        })?;
        let color = vk::ImageAspectFlags::COLOR;
        // SAFETY: a texture is a sampled RGBA8 image.
        assert_eq!(unsafe { host.read_image(texture.image(), color, Access::SAMPLED, 4) }?, rgba);
        Ok(())
    });
}

#[test]
fn a_dropped_value_is_freed_when_its_last_frame_finishes() {
    with_host_from(HostDesc { frames_in_flight: 3, ..Default::default() }, |host| {
        let usage = vk::BufferUsageFlags::VERTEX_BUFFER;
        let buffer = Buffer::new(host.gpu(), "test", 4096, usage, MemoryLocation::GpuOnly)?;
        host.submit(|_, _| Ok(()))?;
        drop(buffer);
        for _ in 0..2 {
            host.submit(|_, _| Ok(()))?;
            assert!(host.gpu().allocated_bytes() >= 4096);
        }
        host.submit(|_, _| Ok(()))?;
        assert_eq!(host.gpu().allocated_bytes(), 0);
        Ok(())
    });
}

#[test]
fn teardown_names_values_that_are_still_alive() {
    let host = Host::new(&HostDesc::default()).unwrap();
    let texture = Texture::new(host.gpu(), &TextureDesc::new([1, 1], &[0; 4])).unwrap();
    assert!(host.close().unwrap_err().to_string().contains("still owned"));
    drop(texture);
}

#[test]
fn timers_of_one_name_are_summed_once_their_frame_has_finished() {
    with_host(|host| {
        let desc = ScreenDesc { size: [64, 64], samples: 4, depth: DepthOrder::Normal };
        let screen = Screen::new(host.gpu(), &desc)?;
        assert!(host.gpu().set_timing(true));
        // SAFETY: the host is recording `cmd`, and submits it.
        host.submit(|frame, cmd| unsafe {
            frame.prepare(cmd, &mut [])?;
            for name in ["a", "b", "a"] {
                let _timer = frame.time(cmd, name);
                drop(screen.begin(cmd, Vec4::X));
            }
            Ok(())
        })?;
        host.gpu().take_timings(|timing| panic!("{timing:?} came before its frame finished"));
        host.wait()?;
        let mut names = Vec::new();
        host.gpu().take_timings(|timing| names.push((timing.frame, timing.name)));
        assert_eq!(names, [(0, "a"), (0, "b")]);
        // SAFETY: the screen was drawn.
        assert_eq!(unsafe { screen.read(host) }?[..4], [255, 0, 0, 0]);
        Ok(())
    });
}

#[test]
fn frame_numbers_that_would_free_things_in_flight_are_refused() {
    with_host(|host| {
        let refusal = |number, finished| host.gpu().begin_frame(number, finished).err().unwrap();
        host.gpu().begin_frame(7, None)?;
        assert!(refusal(7, None).to_string().contains("numbers must rise"));
        assert!(refusal(0, None).to_string().contains("frame 0 follows frame 7"));
        assert!(refusal(8, Some(8)).to_string().contains("reported finished"));
        assert!(!host.gpu().is_finished(7));
        host.gpu().begin_frame(8, Some(7))?;
        assert!(host.gpu().is_finished(7));
        Ok(())
    });
}

#[test]
fn threads_that_race_to_make_a_shared_value_all_get_the_one_that_is_kept() {
    with_host(|host| {
        let (gpu, both_are_making) = (host.gpu(), std::sync::Barrier::new(2));
        let make = || Ok(both_are_making.wait().is_leader());
        let values = std::thread::scope(|scope| {
            [(); 2].map(|()| scope.spawn(|| gpu.shared(make))).map(|thread| thread.join().unwrap())
        });
        let kept = gpu.shared::<bool>(|| unreachable!())?;
        assert_eq!(values, [Ok(kept.clone()), Ok(kept)]);
        Ok(())
    });
}

#[test]
fn the_allocator_can_outlive_its_host() {
    let host = Host::new(&HostDesc { validate: true, ..Default::default() }).unwrap();
    let allocator = host.allocator();
    let requirements = vk::MemoryRequirements { size: 256, alignment: 4, memory_type_bits: !0 };
    host.close().unwrap();
    let allocation = allocator.allocate(&AllocationCreateDesc {
        name: "late",
        requirements,
        location: MemoryLocation::CpuToGpu,
        linear: true,
        allocation_scheme: AllocationScheme::GpuAllocatorManaged,
    });
    let allocation = allocation.unwrap();
    assert!(allocation.mapped.is_some());
    allocator.free(allocation);
}

#[test]
fn descriptions_that_vulkan_forbids_never_reach_the_driver() {
    use vk::{ImageUsageFlags as U, SampleCountFlags as S};
    with_host(|host| {
        let (gpu, extent) = (host.gpu(), vk::Extent2D { width: 4, height: 4 });
        let good = ImageDesc::new(extent, vk::Format::R8G8B8A8_UNORM, U::COLOR_ATTACHMENT);
        let image = |desc| Image::new(gpu, "test", &desc).err();
        let address = [vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE; 2];
        let texture = TextureDesc { address, ..TextureDesc::new([1, 1], &[0; 4]) };
        let buffer = Buffer::new(gpu, "test", 4, Default::default(), MemoryLocation::GpuOnly);
        for (error, cause) in [
            (image(ImageDesc { usage: U::TRANSFER_DST, ..good }), "no usage that allows a view"),
            (image(ImageDesc { samples: S::empty(), ..good }), "not one count"),
            (image(ImageDesc { samples: S::TYPE_1 | S::TYPE_4, ..good }), "not one count"),
            (image(ImageDesc { samples: S::TYPE_4, levels: 2, ..good }), "samples and levels"),
            (buffer.err(), "no usage"),
            (Texture::new(gpu, &texture).err(), "MIRROR_CLAMP_TO_EDGE needs an extension"),
            (gpu.sampler(vk::Filter::CUBIC_EXT, Default::default()).err(), "needs an extension"),
        ] {
            let message = error.expect(cause).to_string();
            assert!(message.contains(cause), "{message}");
        }
        Ok(())
    });
}
