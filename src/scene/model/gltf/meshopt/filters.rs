//! The forms in which unit vectors, rotations, floats and colors are compressed.

use glam::{IVec3, Vec2, Vec3, Vec4};

/// Turns decoded elements into what accessors expect. It gives `None` for a filter that does not
/// exist, or not for this stride.
pub(super) fn undo(filter: &str, bytes: &mut [u8], stride: usize) -> Option<()> {
    let convert = match (filter, stride) {
        ("NONE", _) => return Some(()),
        ("EXPONENTIAL", _) if stride.is_multiple_of(4) => {
            bytes.as_chunks_mut().0.iter_mut().for_each(exponential);
            return Some(());
        }
        ("OCTAHEDRAL", 4 | 8) => octahedral,
        ("QUATERNION", 8) => quaternion,
        ("COLOR", 4 | 8) => color,
        _ => return None,
    };
    // These three take four signed components of 8 or 16 bits, and give four of the same size.
    let size = stride / 4;
    for element in bytes.chunks_exact_mut(stride) {
        let input = std::array::from_fn(|i| match size {
            1 => element[i].cast_signed().into(),
            _ => i16::from_le_bytes([element[2 * i], element[2 * i + 1]]).into(),
        });
        let output = convert(input, (1 << (8 * size)) - 1).round().as_ivec4().to_array();
        for (component, value) in element.chunks_exact_mut(size).zip(output) {
            component.copy_from_slice(&value.to_le_bytes()[..size]);
        }
    }
    Some(())
}

/// A signed mantissa of 24 bits, below a signed exponent of 8.
fn exponential(word: &mut [u8; 4]) {
    let bits = i32::from_le_bytes(*word);
    *word = ((f64::from(bits << 8 >> 8) * 2_f64.powi(bits >> 24)) as f32).to_le_bytes();
}

/// In each of these, `ones` is a component with every bit set.
fn octahedral([x, y, one, kept]: [i32; 4], ones: i32) -> Vec4 {
    let flat = Vec2::new(x as f32, y as f32) / one as f32;
    let z = 1.0 - flat.abs().element_sum();
    let unfolded = flat - Vec2::splat(z.min(0.0)).copysign(flat);
    (unfolded.extend(z).normalize_or_zero() * (ones / 2) as f32).extend(kept as f32)
}

/// The largest component is left out. The last input has its place in the low two bits, and is 1 above.
fn quaternion([x, y, z, last]: [i32; 4], ones: i32) -> Vec4 {
    let rest = IVec3::new(x, y, z).as_vec3() / (last | 3) as f32 * std::f32::consts::FRAC_1_SQRT_2;
    let mut components = [(1.0 - rest.length_squared()).max(0.0).sqrt(), rest.x, rest.y, rest.z];
    components.rotate_right(last as usize & 3);
    Vec4::from(components) * (ones / 2) as f32
}

/// Luma and two chroma differences (YCoCg). The highest bit of alpha marks the precision of all four.
fn color([luma, orange, green, alpha]: [i32; 4], ones: i32) -> Vec4 {
    let (luma, alpha) = (luma & ones, alpha & ones);
    let greatest = (2 << alpha.max(1).ilog2()) - 1;
    let rgb =
        Vec3::from([orange - green, green, -orange - green].map(|chroma| (luma + chroma) as f32));
    // Alpha has one bit less than the others, and repeats its lowest to make up for that.
    let alpha = (alpha << 1 & greatest) | (alpha & 1);
    rgb.extend(alpha as f32) * (ones as f32 / greatest as f32)
}
