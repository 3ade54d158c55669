// Wet, raised paint on a surface. For the fragment stage; call these in uniform control flow.
//
//     vec3 point = ashfx_ink_point(ink, rest_position);  // in either stage
//     AshfxInkSample paint = ashfx_ink_atlas(atlas, uv, centroid_uv);  // or ashfx_ink_vertex
//     AshfxInkSurface wet = ashfx_ink(ink, paint, point, position, normal);
//     color = mix(color, wet.color, wet.coverage);
//     roughness = mix(roughness, wet.roughness, wet.coverage);
//     normal = wet.normal;

#ifndef ASHFX_INK_GLSL
#define ASHFX_INK_GLSL

#include "ink_field.glsl"

// The stored paint under a pixel.
struct AshfxInkSample {
    // sRGB-encoded.
    vec3 color;
    float amount;
    // The change of the amount per pixel, along the screen's x and y.
    vec2 slope;
};

struct AshfxInkSurface {
    // Linear.
    vec3 color;
    // How much of the surface the ink hides, anti-aliased. Exactly 0 where there is none.
    float coverage;
    // The given normal, tilted where there is ink.
    vec3 normal;
    // From 0 (a mirror) to 1 (matte), as in glTF.
    float roughness;
};

// Reads atlas storage. Both UVs are `Ink::uvs`; under MSAA the second is interpolated with
// `centroid`, since a pixel's center can lie outside its triangle, and so outside its chart.
//
// It filters by hand, to weight colors by amount: bare texels leave no dark fringe.
AshfxInkSample ashfx_ink_atlas(sampler2D atlas, vec2 uv, vec2 centroid_uv) {
    float resolution = float(textureSize(atlas, 0).x), last_level = float(textureQueryLevels(atlas) - 1);
    mat2 per_pixel = mat2(dFdx(uv), dFdy(uv)) * resolution;
    float footprint2 = max(dot(per_pixel[0], per_pixel[0]), dot(per_pixel[1], per_pixel[1]));
    float wanted = step(4.0, footprint2) + step(16.0, footprint2);
    // lavapipe fetches a whole quad from its first pixel's level, so all four take that one. A coarse
    // derivative would give the last pixel a level that none of them wants.
    vec2 in_quad = vec2(ivec2(gl_FragCoord.xy) & 1);
    wanted -= in_quad.x * dFdxFine(wanted);
    wanted -= in_quad.y * dFdyFine(wanted);
    int level = int(clamp(wanted, 0.0, last_level));
    float shrink = 1.0 / float(1 << level);

    vec2 at = centroid_uv * (resolution * shrink) - 0.5;
    vec2 f = fract(at);
    ivec4 box = clamp(ivec2(floor(at)).xyxy + ivec4(0, 0, 1, 1), 0, (int(resolution) >> level) - 1);
    mat4 texels = mat4(
        texelFetch(atlas, box.xy, level), texelFetch(atlas, box.zy, level),
        texelFetch(atlas, box.xw, level), texelFetch(atlas, box.zw, level));
    vec4 amounts = vec4(texels[0].a, texels[1].a, texels[2].a, texels[3].a);
    if (amounts == vec4(0.0)) {
        return AshfxInkSample(vec3(0.0), 0.0, vec2(0.0));
    }

    vec2 across = mix(amounts.xy, amounts.zw, f.y);
    vec2 down = mix(amounts.xz, amounts.yw, f.x);
    vec4 bilinear = vec4(1.0 - f.x, f.x, 1.0 - f.x, f.x) * vec4(1.0 - f.yy, f.yy);
    float amount = dot(amounts, bilinear);
    vec2 gradient = vec2(across.y - across.x, down.y - down.x) * shrink;
    // Seen close, eight-bit steps would stripe the gloss. A gutter is as wide as these taps reach.
    vec4 taps = (floor(at).xyxy + 1.0 + vec4(last_level, 0.0, 0.0, last_level)) / resolution;
    vec2 ahead = bilinear * mat2x4(textureGather(atlas, taps.xy, 3).wzxy, textureGather(atlas, taps.zw, 3).wzxy);
    gradient = level == 0 && last_level > 0.0 ? (ahead - amount) / last_level : gradient;

    vec4 weights = amounts * bilinear;
    // Seen close, the color with most weight wins, so two inks meet in a line and not in a blur.
    vec4 keys = vec4(65025.0, 255.0, 1.0, 0.0) * texels;
    vec4 votes = weights + weights.yzwx * vec4(equal(keys, keys.yzwx))
        + weights.zwxy * vec4(equal(keys, keys.zwxy)) + weights.wxyz * vec4(equal(keys, keys.wxyz));
    votes /= max(max(max(votes.x, votes.y), max(votes.z, votes.w)), 1e-9);
    weights *= max(1.0 - (1.0 - votes) * inversesqrt(clamp(4.0 * footprint2, 0.25, 1.0)), 0.0);
    vec3 color = (texels * weights).rgb / max(dot(weights, vec4(1.0)), 1e-9);
    return AshfxInkSample(color, amount, gradient * per_pixel);
}

// Reads vertex storage, from the varying that `ashfx_ink_varying` made.
AshfxInkSample ashfx_ink_vertex(vec4 weighted) {
    vec3 color = clamp(weighted.rgb / max(weighted.a, 1e-6), 0.0, 1.0);
    return AshfxInkSample(color, weighted.a, vec2(dFdx(weighted.a), dFdy(weighted.a)));
}

// Whether there is too little paint for a droplet, or for the anti-aliasing around one.
bool ashfx_ink_is_bare(AshfxInk ink, AshfxInkSample paint) {
    return paint.amount <= 0.5 * (ink.threshold - ink.dip);
}

// What both forms of `ashfx_ink` share. It takes no derivative: `per_pixel` is that of `p`, which is
// in noise space, `steps` that of the position, and `noise` the value followed by its own.
AshfxInkSurface ashfx_ink_shade(
    AshfxInk ink, AshfxInkSample paint, vec3 p, mat2x3 per_pixel, mat2x3 steps, vec3 noise, vec3 normal
) {
    // The width over which the edge rounds off, in grains.
    const float RIM = 0.4;
    // The part of the noise that shows as waves on top of the paint.
    const float WAVES = 0.05;

    float grains = max(max(length(per_pixel[0]), length(per_pixel[1])), 1e-12);
    // Detail that is finer than a pixel fades to its mean.
    noise = mix(noise, vec3(0.5, 0.0, 0.0), clamp(2.0 * grains - 0.5, 0.0, 1.0));
    float body = paint.amount - ink.amplitude * noise.x - ink.threshold;
    // Droplets sink into the body.
    float height = clamp(1.6 - 4.0 * grains, 0.0, 1.0) * smoothstep(0.0, 0.1, 0.1 - body);
    vec4 droplet = ashfx_ink_droplet(p) * (ink.dip * height);
    float depth = body + droplet.w;

    // Paint that no noise can break has no edge, however steep the noise is.
    float broken = clamp((ink.threshold + ink.amplitude - paint.amount) * 8.0, 0.0, 1.0);
    vec2 slope = paint.slope + broken * (droplet.xyz * per_pixel - ink.amplitude * noise.yz);
    float edge = clamp(0.5 + depth / max(length(slope), 1e-6), 0.0, 1.0);

    // Screen gradients become gradients on the surface (Mikkelsen, "Bump Mapping Unparametrized
    // Surfaces on the GPU", 2010), in units per grain.
    steps /= max(max(length(steps[0]), length(steps[1])), 1e-18);
    mat2x3 dual = mat2x3(cross(steps[1], normal), cross(normal, steps[0]));
    float area = dot(steps[0], dual[0]);
    dual *= sign(area) / (max(abs(area), 0.02) * grains);
    vec3 uphill = dual * slope;
    float steepness = length(uphill);
    // Depth over steepness is the distance to the edge, so a rim is as wide on a soft splat as on a hard one.
    float rim = 1.0 - clamp(depth / max(RIM * steepness, 1e-6), 0.0, 1.0);
    vec3 tilt = uphill * (rim * rim / (steepness + 0.05))
        - dual * noise.yz * (WAVES * ink.amplitude / (1.0 - ink.threshold));

    vec3 c = paint.color;
    vec3 linear = mix(c / 12.92, pow((c + 0.055) / 1.055, vec3(2.4)), greaterThan(c, vec3(0.04045)));
    return AshfxInkSurface(
        linear * max(1.0 - ink.mottling * (noise.x + 3.0 * rim * rim), 0.0),
        edge * (1.0 - ink.band * broken * rim * rim * rim),
        normalize(normal - tilt * (ink.relief * edge)),
        ink.roughness);
}

// The ink over a surface. `p` is from `ashfx_ink_point`. `position` and the unit `normal` of the side
// that is seen share any one space.
AshfxInkSurface ashfx_ink(AshfxInk ink, AshfxInkSample paint, vec3 p, vec3 position, vec3 normal) {
    mat2x3 per_pixel = mat2x3(dFdx(p), dFdy(p));
    mat2x3 steps = mat2x3(dFdx(position), dFdy(position));
    if (ashfx_ink_is_bare(ink, paint)) {
        return AshfxInkSurface(vec3(0.0), 0.0, normal, ink.roughness);
    }
    vec4 noise = ashfx_ink_noise(p);
    return ashfx_ink_shade(ink, paint, p, per_pixel, steps, vec3(noise.w, noise.xyz * per_pixel), normal);
}

// The same for an ink that has a noise texture, which is `Ink::noise_descriptor`.
AshfxInkSurface ashfx_ink(
    AshfxInk ink, AshfxInkSample paint, vec3 p, vec3 position, vec3 normal, sampler2D noise
) {
    mat2x3 per_pixel = mat2x3(dFdx(p), dFdy(p));
    mat2x3 steps = mat2x3(dFdx(position), dFdy(position));
    float value = ashfx_ink_noise(p, noise);
    vec2 slope = vec2(dFdx(value), dFdy(value));
    if (ashfx_ink_is_bare(ink, paint)) {
        return AshfxInkSurface(vec3(0.0), 0.0, normal, ink.roughness);
    }
    return ashfx_ink_shade(ink, paint, p, per_pixel, steps, vec3(value, slope), normal);
}

#endif
