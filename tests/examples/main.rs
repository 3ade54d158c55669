//! The examples, under validation and against geometry worked out on the CPU.

#[path = "../../examples/embed/effects.rs"]
pub mod effects;
#[path = "../../examples/custom_engine/engine/mod.rs"]
pub mod engine;
#[path = "../../examples/custom_engine/showcase.rs"]
pub mod showcase;
#[path = "../../examples/vulkan/mod.rs"]
pub mod vulkan;

mod custom_engine;
mod embed;
mod readme;
mod tracer;

/// The linear color of a pixel.
fn linear(pixel: &image::Rgba<u8>) -> glam::Vec3 {
    let decode = |byte: u8| match f32::from(byte) / 255.0 {
        low @ ..=0.04045 => low / 12.92,
        high => ((high + 0.055) / 1.055).powf(2.4),
    };
    glam::Vec3::from_array([0, 1, 2].map(|channel| decode(pixel[channel])))
}
