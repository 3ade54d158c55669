//! The scale of the colors in an OBJ or MTL file, which does not say whether white is 1 or 255.

use glam::Vec3;

use super::builder::Builder;

/// No color from 0 to 1 is made this bright on purpose.
const OVERBRIGHT: f32 = 16.0;

/// The value of white, judged by all the colors of one file.
pub(super) fn white(colors: impl Iterator<Item = Vec3> + Clone, builder: &mut Builder) -> f32 {
    let mut channels = colors.flat_map(<[f32; 3]>::from);
    let greatest = channels.clone().fold(0.0, f32::max);
    let is_whole = channels.clone().all(|channel| channel.fract() == 0.0);
    if greatest <= if is_whole { 1.0 } else { OVERBRIGHT } {
        return 1.0;
    }
    let white = if greatest < 256.0 { 255.0 } else { 65535.0 };
    if channels.any(|channel| channel > 0.0 && channel < 1.0) {
        builder.warn(format!(
            "some colors seem to run to 1 and others to {white}; all are taken to run to {white}"
        ));
    }
    white
}
