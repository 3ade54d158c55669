// Which samples of a fragment lie on one side of a boundary, as a bit mask.
//
// Panels and cuts are built from this test alone. It needs no sample shading and no feature.

#ifndef ASHFX_COVERAGE_GLSL
#define ASHFX_COVERAGE_GLSL

// A fragment as a screen point `(x, y, q, 1)`: its pixel, and a measure of depth that is linear
// across the screen on any plane. A plane in space is therefore a plane of screen points too.
struct AshfxFragment {
    vec4 at;
    // The change of q per pixel.
    vec2 slope;
    uint samples;
};

const uint ASHFX_ALL_SAMPLES = 0xffffffffu;

// The standard sample locations for 2, 4, 8 and 16 samples, in sixteenths of a pixel: 0xXY.
const uint ASHFX_SAMPLE_LOCATIONS[30] = uint[](
    0xcc, 0x44,
    0x62, 0xe6, 0x2a, 0xae,
    0x95, 0x7b, 0xd9, 0x53, 0x3d, 0x17, 0xbf, 0xf1,
    0x99, 0x75, 0x5a, 0xc7, 0x36, 0xad, 0xdb, 0xb3, 0x6e, 0x81, 0x42, 0x2c, 0x08, 0xf4, 0xef, 0x10
);

// The samples where `value + dot(gradient, d) + dot(d, curve * d)` is not negative, for their
// offsets d from the pixel's center. Counts with no standard locations share the center's answer.
uint ashfx_not_negative_(float value, vec2 gradient, mat2 curve, uint samples) {
    if (samples == 1u || samples > 16u) {
        return value >= 0.0 ? ASHFX_ALL_SAMPLES : 0u;
    }
    uint mask = 0u;
    for (uint i = 0u; i < samples; i++) {
        uint location = ASHFX_SAMPLE_LOCATIONS[samples - 2u + i];
        vec2 offset = vec2(location >> 4, location & 15u) / 16.0 - 0.5;
        mask |= value + dot(gradient + curve * offset, offset) >= 0.0 ? 1u << i : 0u;
    }
    return mask;
}

uint ashfx_not_negative_(float value, vec2 gradient, uint samples) {
    return ashfx_not_negative_(value, gradient, mat2(0.0), samples);
}

// The samples on the positive side of a plane of screen points.
uint ashfx_half_space_(vec4 plane, AshfxFragment fragment) {
    vec2 gradient = plane.xy + plane.z * fragment.slope;
    return ashfx_not_negative_(dot(plane, fragment.at), gradient, fragment.samples);
}

// How much of a pixel a shape covers, from the distance to its edge (positive inside) and the
// width of the pixel in the same unit.
float ashfx_coverage_(float inside, float pixel) {
    return clamp(0.5 + inside / max(pixel, 1e-30), 0.0, 1.0);
}

#endif
