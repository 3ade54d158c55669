// Where ink shows: the noise, and the part of `ashfx/ink.glsl` that a vertex stage needs.
//
// Ink shows where `amount - noise >= threshold`. Droplets are round dips in the threshold.
// Painting, scoring and shading all decide with these functions. Names that end in `_` are private.

#ifndef ASHFX_INK_FIELD_GLSL
#define ASHFX_INK_FIELD_GLSL

#include "options.glsl"

// `ashfx::ink::InkParams`, in std140.
struct AshfxInk {
    // Takes `rest position - origin` to noise space, in which one unit is one grain.
    ASHFX_MATRIX_(3, 4) noise_from_mesh;
    vec3 origin;
    float threshold;
    // Where a member of a level lies in its image: `uv * uv_scale + uv_offset`, in a layer.
    vec2 uv_offset;
    float uv_scale;
    float layer;
    // The coarsest mip level that keeps the member's charts apart.
    float last_level;
    // The noise runs from 0 to this.
    float amplitude;
    // How far the threshold dips at the middle of a droplet.
    float dip;
    float band;
    float mottling;
    float roughness;
    float relief;
    // The height of the waves on top of the ink, in grains.
    float waves;
};

// Rotations that keep the noise's lattices off the planes in which meshes tend to lie.
const mat3 ASHFX_INK_TURN_ = mat3(0.36, 0.48, -0.80, -0.80, 0.60, 0.00, 0.48, 0.64, 0.60);
const mat3 ASHFX_INK_TWIST_ = mat3(0.60, -0.64, 0.48, 0.00, 0.60, 0.80, -0.80, -0.48, 0.36);
// Cells per grain, of the second octave and of the droplets.
const float ASHFX_INK_DETAIL_ = 2.3;
const float ASHFX_INK_DROPLETS_ = 1.7;
// Grains across one repeat of a host's noise texture.
const float ASHFX_INK_REPEAT_ = 16.0;
const uvec3 ASHFX_INK_PRIMES_ = uvec3(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);

// For the vertex stage, with vertex storage: turns the ink attribute into a varying. Weighting by
// amount keeps bare vertices from darkening their neighbors.
vec4 ashfx_ink_varying(vec4 stored) {
    return vec4(stored.rgb * stored.a, stored.a);
}

// A point of the surface in noise space. It is linear in `rest_position`, which is as `Ink::geometry`
// has it, before any skinning; so a vertex stage can work it out and pass it on.
vec3 ashfx_ink_point(AshfxInk ink, vec3 rest_position) {
    return vec4(rest_position - ink.origin, 1.0) * ink.noise_from_mesh;
}

// Where a UV of a level's member lies in the level's image, and in which layer. `ashfx_ink_level` works
// this out itself; a vertex stage that does so instead passes on an offset of 0 and a scale of 1.
vec3 ashfx_ink_place(AshfxInk ink, vec2 uv) {
    return vec3(uv * ink.uv_scale + ink.uv_offset, ink.layer);
}

// The first half of a hash. It distributes over `^`, so the corners of a cell need it only once for each coordinate.
uvec4 ashfx_ink_xorshift_(uvec4 x) {
    return x ^ (x >> 15u);
}

// The second half, from 0 to 65535.
vec4 ashfx_ink_hash_(uvec4 x) {
    return vec4(ivec4((x * 0x2c1b3c6du) >> 16u));
}

// Value noise from 0 to 1 in `w`, and its gradient in `xyz`.
vec4 ashfx_ink_octave_(vec3 p) {
    vec3 cell = floor(p);
    vec3 f = p - cell;
    uvec3 low = uvec3(ivec3(cell)) * ASHFX_INK_PRIMES_;
    uvec3 high = low + ASHFX_INK_PRIMES_;
    uvec4 xy = ashfx_ink_xorshift_(uvec4(low.x, high.x, low.y, high.y));
    uvec4 z = ashfx_ink_xorshift_(uvec4(low.z, high.z, 0u, 0u));
    uvec4 square = xy.xyxy ^ xy.zzww;
    vec4 near = ashfx_ink_hash_(square ^ z.x);
    vec4 far = ashfx_ink_hash_(square ^ z.y);

    vec3 s = f * f * (3.0 - 2.0 * f);
    vec4 plane = mix(near, far, s.z);
    vec2 line = mix(plane.xy, plane.zw, s.y);
    vec2 along_y = plane.zw - plane.xy;
    vec2 along_z = mix(far.xy - near.xy, far.zw - near.zw, s.y);
    vec3 gradient = vec3(line.y - line.x, mix(along_y.x, along_y.y, s.x), mix(along_z.x, along_z.y, s.x));
    return vec4(gradient * 6.0 * f * (1.0 - f), mix(line.x, line.y, s.x)) / 65535.0;
}

// The built-in noise at a point of noise space, from 0 to 1 in `w`, and its gradient in `xyz`.
vec4 ashfx_ink_noise_(vec3 p) {
    vec4 coarse = ashfx_ink_octave_(ASHFX_INK_TURN_ * p);
    vec4 fine = ashfx_ink_octave_(ASHFX_INK_TWIST_ * p * ASHFX_INK_DETAIL_);
    vec4 sum = 0.8 * vec4(coarse.xyz * ASHFX_INK_TURN_, coarse.w)
        + 0.2 * vec4(fine.xyz * ASHFX_INK_TWIST_ * ASHFX_INK_DETAIL_, fine.w);
    // Value noise huddles around its mean. Spread out, it makes lobes and bays.
    float t = clamp(1.4 * sum.w - 0.2, 0.0, 1.0);
    return vec4(sum.xyz * (8.4 * t * (1.0 - t)), t * t * (3.0 - 2.0 * t));
}

// A host's repeating texture as solid noise: the mean of three oblique projections.
float ashfx_ink_noise_(vec3 p, ASHFX_IMAGE_(noise)) {
    vec3 q = ASHFX_INK_TURN_ * p / ASHFX_INK_REPEAT_;
    float sum = textureLod(ASHFX_READ_(sampler2D, noise), q.xy, 0.0).r
        + textureLod(ASHFX_READ_(sampler2D, noise), q.yz, 0.0).r
        + textureLod(ASHFX_READ_(sampler2D, noise), q.zx, 0.0).r;
    // A mean of three has 1 / sqrt(3) of the contrast.
    return clamp(0.5 + (sum - 1.5) * 0.57735, 0.0, 1.0);
}

// One ball in each cell: `w` is 1 at its center and 0 from its surface out, `xyz` the gradient.
vec4 ashfx_ink_droplet_(vec3 p) {
    vec3 q = ASHFX_INK_TWIST_ * p * ASHFX_INK_DROPLETS_;
    vec3 cell = floor(q);
    uvec3 key = uvec3(ivec3(cell)) * ASHFX_INK_PRIMES_;
    uvec4 keys = uvec4(key.x ^ key.y ^ key.z) * uvec4(3u, 5u, 7u, 11u);
    vec4 random = ashfx_ink_hash_(ashfx_ink_xorshift_(keys)) / 65535.0;
    float radius = 0.25 + 0.25 * random.w;
    vec3 offset = (q - cell - mix(vec3(radius), vec3(1.0 - radius), random.xyz)) / radius;
    // The square has no crease at the surface, so a droplet flows into the paint that it touches.
    float depth = max(1.0 - dot(offset, offset), 0.0);
    return vec4(offset * ASHFX_INK_TWIST_ * (-4.0 * ASHFX_INK_DROPLETS_ / radius), depth) * depth;
}

#endif
