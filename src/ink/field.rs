//! `ashfx/ink_field.glsl` on the CPU, which paints vertex storage. A test holds the two together.

use glam::{Mat3, UVec3, UVec4, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::InkParams;
use crate::canvas::Bitmap;

const TURN: Mat3 = Mat3::from_cols_array(&[0.36, 0.48, -0.8, -0.8, 0.6, 0.0, 0.48, 0.64, 0.6]);
const TWIST: Mat3 = Mat3::from_cols_array(&[0.6, -0.64, 0.48, 0.0, 0.6, 0.8, -0.8, -0.48, 0.36]);
const DETAIL: f32 = 2.3;
const DROPLETS: f32 = 1.7;
const REPEAT: f32 = 16.0;
const PRIMES: UVec3 = UVec3::new(0x8da6_b343, 0xd816_3841, 0xcb1a_b31f);

/// The least stored amounts at which the body of the ink, and any ink, shows at `position`, which
/// is taken from the center of the mesh.
pub(super) fn thresholds(params: &InkParams, texture: Option<&Bitmap>, position: Vec3) -> [u8; 2] {
    let p = position * params.frequency;
    let noise = match texture {
        Some(texture) => {
            let q = TURN * p / REPEAT;
            let sum: f32 = [q.xy(), q.yz(), q.zx()].map(|uv| texture.sample(uv, true)).iter().sum();
            (0.5 + (sum - 1.5) * 0.57735).clamp(0.0, 1.0)
        }
        None => {
            let sum = 0.8 * octave(TURN * p) + 0.2 * octave(TWIST * p * DETAIL);
            let t = (1.4 * sum - 0.2).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
    };
    let body = params.threshold + params.amplitude * noise;
    [body, body - params.dip * droplet(p)].map(|least| (least * 255.0).ceil() as u8)
}

fn random(x: UVec4) -> Vec4 {
    ((x ^ (x >> 15u32)).wrapping_mul(UVec4::splat(0x2c1b_3c6d)) >> 16u32).as_vec4() / 65535.0
}

fn key(cell: Vec3) -> UVec3 {
    cell.as_ivec3().as_uvec3().wrapping_mul(PRIMES)
}

fn octave(p: Vec3) -> f32 {
    let f = p - p.floor();
    let low = key(p.floor());
    let high = low.wrapping_add(PRIMES);
    let square =
        UVec4::new(low.x, high.x, low.x, high.x) ^ UVec4::new(low.y, low.y, high.y, high.y);
    let s = f * f * (3.0 - 2.0 * f);
    let plane = random(square ^ low.z).lerp(random(square ^ high.z), s.z);
    let line = plane.xy().lerp(plane.zw(), s.y);
    line.x + (line.y - line.x) * s.x
}

fn droplet(p: Vec3) -> f32 {
    let q = TWIST * p * DROPLETS;
    let key = key(q.floor());
    let random = random(UVec4::splat(key.x ^ key.y ^ key.z).wrapping_mul(UVec4::new(3, 5, 7, 11)));
    let radius = 0.25 + 0.25 * random.w;
    let offset = (q - q.floor() - (radius + (1.0 - 2.0 * radius) * random.xyz())) / radius;
    (1.0 - offset.length_squared()).max(0.0).powi(2)
}
