//! Scratch, against areas and pixels that are worked out on the CPU.

#[path = "../common/canvas.rs"]
pub mod canvas;
#[path = "../common/mod.rs"]
pub mod common;
#[path = "../pose/creature.rs"]
#[expect(dead_code, reason = "the tests of poses use the rest")]
mod creature;

mod errors;
mod filtering;
mod mappings;
mod pieces;
mod poses;
mod progress;
mod state;
mod strokes;

use ash::vk;
use ashfx::Result;
use ashfx::glam::{Mat4, Vec3};
use ashfx::gpu::Access;
use ashfx::host::Host;
use ashfx::mesh::shapes;
use ashfx::scratch::{Brush, Scratch, ScratchDesc};

const I: Mat4 = Mat4::IDENTITY;

fn desc(resolution: u32, wipes: u32) -> ScratchDesc {
    ScratchDesc { resolution, wipes, ..Default::default() }
}

/// A unit quad under the default projector.
fn card(host: &Host, desc: &ScratchDesc) -> Result<Scratch> {
    Scratch::new(host.gpu(), &shapes::quad(1), desc)
}

fn round(radius: f32) -> Brush {
    Brush { radius, ..Default::default() }
}

/// One whole stroke.
fn stroke(scratch: &mut Scratch, transform: Mat4, points: &[Vec3], brush: &Brush) -> Result<()> {
    points.iter().try_for_each(|&point| scratch.rub(transform, point, brush))?;
    scratch.release(0);
    Ok(())
}

struct WearMap(Vec<u8>);

impl WearMap {
    /// Prepares the scratch, and reads its wear map.
    fn of(host: &mut Host, scratch: &mut Scratch) -> Result<Self> {
        canvas::frame(host, scratch)?;
        // SAFETY: a prepared wear map is a sampled R8 image that can be copied.
        unsafe { host.read_image(scratch.image(), vk::ImageAspectFlags::COLOR, Access::SAMPLED, 1) }
            .map(Self)
    }

    /// The texel at a point of [`card`].
    fn at(&self, x: f32, y: f32) -> u8 {
        let side = self.0.len().isqrt();
        let [column, row] = [0.5 + x, 0.5 - y].map(|at| (at * side as f32) as usize);
        self.0[row * side + column]
    }

    fn greatest(&self) -> u8 {
        *self.0.iter().max().unwrap()
    }
}
