// Wet, raised paint on a surface. In a fragment shader, in uniform control flow:
//
//     vec3 point = ashfx_ink_point(ink, rest_position);  // in either stage
//     AshfxInkSample paint = ashfx_ink_atlas(atlas, uv, centroid_uv);  // or ashfx_ink_level, ashfx_ink_vertex
//     AshfxInkSurface wet = ashfx_ink(ink, paint, point, position, normal);
//     color = mix(color, wet.color, wet.coverage);
//     roughness = mix(roughness, wet.roughness, wet.coverage);
//     normal = wet.normal;
//
// Each function has a form that ends in `_grad`, for any stage. That form takes the change of its
// inputs per pixel, as a matrix with one column for the screen's x and one for its y.
//
// An ink's image is a distance field with many colors. A texel holds the sRGB color that shows on it,
// or black for bare surface. Its alpha is a half on the nearest border with another color, and moves
// away from a half with the distance: upward in the ink that lies on top there, and downward beside it.

#ifndef ASHFX_INK_GLSL
#define ASHFX_INK_GLSL

#include "ink_field.glsl"

// The stored paint under a pixel.
struct AshfxInkSample {
    // sRGB-encoded.
    vec3 color;
    // From vertices, the amount. From an image, the distance inside the upper ink, up to a half.
    float amount;
    // Its change per pixel, along the screen's x and y.
    vec2 slope;
    // From an image: how much of the pixel any ink covers, and how much the upper ink does.
    float coverage;
    float raised;
    // Vertices have the noise still to be applied. An image has it painted in.
    bool needs_noise;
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

// The 3 by 3 texels around a pixel.
struct AshfxInkFootprint_ {
    float level;
    // The UV of the nearest texel, and the step from there to the next on the pixel's side.
    vec2 nearest;
    vec2 step;
    // How far along that step the pixel lies, up to a half, and the change of that with the UV.
    vec2 along;
    vec2 along_per_uv;
    mat2 uv_per_pixel;
    // 1 to filter with a quadratic B-spline, whose borders and slopes have no kinks. That reads half
    // a texel further than a linear filter, which 0 gives, so it needs the gutter of a coarser level.
    float smoothing;
};

float ashfx_ink_wanted_level_(float resolution, mat2 uv_per_pixel) {
    float squared = max(max(dot(uv_per_pixel[0], uv_per_pixel[0]), dot(uv_per_pixel[1], uv_per_pixel[1])), 1e-30);
    return floor(0.5 * log2(squared) + log2(resolution));
}

AshfxInkFootprint_ ashfx_ink_footprint_(float resolution, float wanted_level, float last_level, vec2 uv, mat2 uv_per_pixel) {
    float level = clamp(wanted_level, 0.0, last_level), side = resolution * exp2(-level);
    vec2 offset = fract(uv * side) - 0.5;
    // 1 with the sign of the offset.
    vec2 toward = uintBitsToFloat(floatBitsToUint(offset) & 0x80000000u | floatBitsToUint(1.0));
    float texel = 1.0 / side;
    return AshfxInkFootprint_(
        level, uv - offset * texel, toward * texel, abs(offset),
        toward * side, uv_per_pixel, clamp(last_level - level, 0.0, 1.0));
}

// The texel at an offset from the nearest. Index 0 is one step back, 1 none and 2 one ahead.
vec2 ashfx_ink_tap_(AshfxInkFootprint_ footprint, int x, int y) {
    return footprint.nearest + footprint.step * vec2(x - 1, y - 1);
}

// Filters three values in a row. Returns the result and its change per step.
vec2 ashfx_ink_filter_(vec3 values, float along, float smoothing) {
    float rise = values[2] - values[1], bend = rise + values[0] - values[1];
    float before = smoothing * (0.5 - along);
    return vec2(values[1] + along * rise + 0.5 * before * before * bend, rise - before * bend);
}

// Filters the distance to the nearest border, and blends the colors on both sides of it.
void ashfx_ink_border_(AshfxInkFootprint_ footprint, vec4 texels[9], bool is_other[9], inout AshfxInkSample paint) {
    vec4 own = texels[4];
    float side = own.a > 0.5 ? 1.0 : -1.0, border = -0.5 * side, own_distance = abs(own.a - 0.5);
    // Distances count as positive in the nearest texel's color, and as negative in any other. A texel
    // of that color which measures from the other side of another border says nothing of this one.
    mat3 distances;
    for (int i = 0; i < 9; i++) {
        precise float distance = fma(side, texels[i].a, border);
        distances[i / 3][i % 3] = is_other[i] ? -abs(distance) : i != 4 && distance > 0.0 ? distance : own_distance;
    }
    mat3x2 rows;
    for (int y = 0; y < 3; y++) {
        rows[y] = ashfx_ink_filter_(distances[y], footprint.along.x, footprint.smoothing);
    }
    mat2x3 columns = transpose(rows);
    vec2 inside = ashfx_ink_filter_(columns[0], footprint.along.y, footprint.smoothing);
    float across = ashfx_ink_filter_(columns[1], footprint.along.y, footprint.smoothing).x;
    paint.amount = side * inside.x;
    paint.slope = (vec2(across, inside.y) * (side * footprint.along_per_uv)) * footprint.uv_per_pixel;
    paint.raised = max(side, 0.0);

    if (any(bvec3(is_other[5], is_other[7], is_other[8]))) {
        vec3 other = is_other[5] ? texels[5].rgb : is_other[7] ? texels[7].rgb : texels[8].rgb;
        float other_part = clamp(0.5 - inside.x * inversesqrt(dot(paint.slope, paint.slope) + 1e-12), 0.0, 1.0);
        float own_ink = paint.coverage - paint.coverage * other_part;
        float other_ink = max(max(other.r, other.g), other.b) > 0.0 ? other_part : 0.0;
        paint.coverage = own_ink + other_ink;
        paint.color = mix(own.rgb, other, other_ink / max(paint.coverage, 1e-6));
        paint.raised = side > 0.0 ? own_ink : other_ink;
    }
}

// Most pixels lie far from any border, on bare surface or in solid ink, and need no filter.
AshfxInkSample ashfx_ink_resolve_(AshfxInkFootprint_ footprint, vec4 texels[9]) {
    vec4 own = texels[4];
    float greatest = texels[0].a;
    for (int i = 1; i < 9; i++) {
        greatest = max(greatest, texels[i].a);
    }
    AshfxInkSample paint = AshfxInkSample(own.rgb, own.a, vec2(0.0), greatest, 0.0, false);
    // Only bare surface has an alpha of 0.
    if (greatest > 0.0) {
        bool is_other[9], is_solid = true;
        float least = texels[0].a;
        for (int i = 0; i < 9; i++) {
            is_other[i] = i != 4 && texels[i].rgb != own.rgb;
            is_solid = all(bvec2(is_solid, !is_other[i]));
            least = min(least, texels[i].a);
        }
        paint.coverage = clamp(256.0 * max(max(own.r, own.g), own.b), 0.0, 1.0);
        if (any(bvec2(least < 1.0, !is_solid))) {
            ashfx_ink_border_(footprint, texels, is_other, paint);
        }
    }
    return paint;
}

AshfxInkSample ashfx_ink_atlas_(ASHFX_IMAGE_(atlas), vec2 uv, mat2 uv_per_pixel, float wanted_level) {
    float resolution = float(textureSize(ASHFX_READ_(sampler2D, atlas), 0).x);
    float last_level = float(textureQueryLevels(ASHFX_READ_(sampler2D, atlas)) - 1);
    AshfxInkFootprint_ footprint = ashfx_ink_footprint_(resolution, wanted_level, last_level, uv, uv_per_pixel);
    vec4 texels[9];
    for (int i = 0; i < 9; i++) {
        texels[i] = textureLod(ASHFX_READ_(sampler2D, atlas), ashfx_ink_tap_(footprint, i % 3, i / 3), footprint.level);
    }
    return ashfx_ink_resolve_(footprint, texels);
}

AshfxInkSample ashfx_ink_level_(AshfxInk ink, ASHFX_ARRAY_(image), vec2 uv, mat2 uv_per_pixel, float wanted_level) {
    AshfxInkFootprint_ footprint = ashfx_ink_footprint_(
        float(textureSize(ASHFX_READ_(sampler2DArray, image), 0).x), wanted_level, ink.last_level,
        ashfx_ink_place(ink, uv).xy, uv_per_pixel * ink.uv_scale);
    vec4 texels[9];
    for (int i = 0; i < 9; i++) {
        texels[i] = textureLod(ASHFX_READ_(sampler2DArray, image), vec3(ashfx_ink_tap_(footprint, i % 3, i / 3), ink.layer), footprint.level);
    }
    return ashfx_ink_resolve_(footprint, texels);
}

// Reads the image of an `Ink`, at a point of `Ink::uvs`.
AshfxInkSample ashfx_ink_atlas_grad(ASHFX_IMAGE_(atlas), vec2 uv, mat2 uv_per_pixel) {
    float level = ashfx_ink_wanted_level_(float(textureSize(ASHFX_READ_(sampler2D, atlas), 0).x), uv_per_pixel);
    return ashfx_ink_atlas_(ASHFX_PASS_(atlas), uv, uv_per_pixel, level);
}

// Reads the image of a `Level`, at a point of a member's `uvs`. `ink` is that member's.
AshfxInkSample ashfx_ink_level_grad(AshfxInk ink, ASHFX_ARRAY_(image), vec2 uv, mat2 uv_per_pixel) {
    float level = ashfx_ink_wanted_level_(float(textureSize(ASHFX_READ_(sampler2DArray, image), 0).x) * ink.uv_scale, uv_per_pixel);
    return ashfx_ink_level_(ink, ASHFX_PASS_(image), uv, uv_per_pixel, level);
}

// Reads vertex storage, from the varying that `ashfx_ink_varying` made, and the change of its alpha.
AshfxInkSample ashfx_ink_vertex_grad(vec4 weighted, vec2 alpha_per_pixel) {
    vec3 color = clamp(weighted.rgb / max(weighted.a, 1e-6), 0.0, 1.0);
    return AshfxInkSample(color, weighted.a, alpha_per_pixel, 0.0, 0.0, true);
}

// Gentle waves from -0.5 to 0.5, a few grains long, with their change per pixel. They shade the
// top of the ink in an image, whose edges need no noise any more.
vec3 ashfx_ink_waves_(vec3 p, mat2x3 per_pixel) {
    // The product of two plane waves, in cycles per grain. The first bends the second, which hides that they repeat.
    const vec3 FIRST = vec3(0.23, 0.14, -0.11), SECOND = vec3(-0.14, 0.20, 0.29);
    const float BEND = 0.8;
    // Each is two parabolas: the first from -0.5 to 0.5, and the second from -1 to 1.
    float along = fract(dot(p, FIRST)) - 0.5;
    float first = along * (4.0 - 8.0 * abs(along)), first_slope = 1.0 - 4.0 * abs(along);
    along = fract(dot(p, SECOND) + BEND * first) - 0.5;
    float second = along * (8.0 - 16.0 * abs(along)), by_second = first * (1.0 - 4.0 * abs(along));
    vec3 gradient = (4.0 * FIRST) * (first_slope * (second + (8.0 * BEND) * by_second)) + (8.0 * SECOND) * by_second;
    return vec3(first * second, gradient * per_pixel);
}

// Gives the amount on vertices its ragged edge and its droplets.
AshfxInkSample ashfx_ink_roughen_(AshfxInk ink, AshfxInkSample paint, vec3 p, mat2x3 per_pixel, vec3 noise, float grains) {
    // Droplets that are finer than a pixel fade away.
    vec4 droplet = ashfx_ink_droplet_(p) * (ink.dip * clamp(1.6 - 4.0 * grains, 0.0, 1.0));
    float depth = paint.amount - ink.threshold - ink.amplitude * noise.x + droplet.w;
    // Paint that no noise can break has no edge, however steep the noise is.
    float broken = clamp((ink.threshold + ink.amplitude - paint.amount) * 8.0, 0.0, 1.0);
    vec2 slope = paint.slope + broken * (droplet.xyz * per_pixel - ink.amplitude * noise.yz);
    float edge = clamp(0.5 + depth / max(length(slope), 1e-6), 0.0, 1.0);
    // The anti-aliasing around a droplet does not spread to where there is no paint.
    edge = paint.amount > 0.5 * (ink.threshold - ink.dip) ? edge : 0.0;
    return AshfxInkSample(paint.color, depth, slope, edge, edge, false);
}

// Decodes sRGB. The polynomial is a minimax fit, within a third of an 8-bit step.
vec3 ashfx_ink_linear_(vec3 c) {
    return c * max(0.060947 + c * (0.277935 + c * (1.423845 + c * (-1.255262 + c * 0.492535))), 1.0 / 12.92);
}

// Pixels to a grain, along the screen's axis that has fewer.
float ashfx_ink_pixels_(mat2x3 per_pixel) {
    return inversesqrt(max(max(dot(per_pixel[0], per_pixel[0]), dot(per_pixel[1], per_pixel[1])), 1e-24));
}

// How much of the noise shows. What is finer than a pixel fades to its mean.
float ashfx_ink_detail_(mat2x3 per_pixel) {
    return clamp(0.75 * ashfx_ink_pixels_(per_pixel) - 0.5, 0.0, 1.0);
}

// `noise` is a value from -0.5 to 0.5, followed by its change per pixel.
AshfxInkSurface ashfx_ink_shade_(
    AshfxInk ink, AshfxInkSample paint, vec3 p, mat2x3 per_pixel, mat2x3 steps, vec3 noise, vec3 normal
) {
    // The width over which the edge rounds off, in grains.
    const float RIM = 0.4;
    // Bounds the tilt where a pixel is more than 50 times as long as it is wide.
    const float LEAST_AREA = 0.02;

    float per_grain = ashfx_ink_pixels_(per_pixel), shade = 0.5 + noise.x;
    if (paint.needs_noise) {
        paint = ashfx_ink_roughen_(ink, paint, p, per_pixel, vec3(shade, noise.yz), 1.0 / per_grain);
    }

    // A gradient `g` on the screen is `steps * (metric * g) / determinant` on the surface. Lengths are in
    // units of the longer step, which is one over `per_grain` grains.
    vec3 products = vec3(dot(steps[0], steps[0]), dot(steps[0], steps[1]), dot(steps[1], steps[1]));
    float per_step = inversesqrt(max(max(products.x, products.z), 1e-36));
    products *= per_step * per_step;
    mat2 metric = mat2(products.z, -products.y, -products.y, products.x);
    float per_area = inversesqrt(max(determinant(metric), LEAST_AREA * LEAST_AREA));
    per_grain *= per_area;

    vec2 tilt = noise.yz * (ink.waves * paint.coverage);
    float hides = paint.coverage;
    if (paint.raised > 0.0 && (paint.needs_noise || paint.amount < 0.4995)) {
        float steepness = sqrt(abs(dot(paint.slope, metric * paint.slope))) * per_grain;
        float per_steepness = 1.0 / (steepness + 0.02);
        // Depth over steepness is the distance to the edge, so a rim is as wide on a soft splat as on a hard one.
        float rim = clamp(1.0 - paint.amount * per_steepness / RIM, 0.0, 1.0);
        float lean = rim * rim * paint.raised;
        tilt -= paint.slope * (lean * per_steepness);
        shade += 3.0 * lean;
        hides -= hides * (ink.band * lean * rim);
    }
    vec2 along_steps = metric * tilt * (per_grain * per_area * per_step * ink.relief);
    return AshfxInkSurface(
        ashfx_ink_linear_(paint.color) * clamp(1.0 - ink.mottling * shade, 0.0, 1.0),
        hides,
        normalize(normal + steps[0] * along_steps.x + steps[1] * along_steps.y),
        ink.roughness);
}

// The ink over a surface. `p` is from `ashfx_ink_point`. The change of the position and the unit `normal`
// of the side that is seen share any one space.
AshfxInkSurface ashfx_ink_grad(
    AshfxInk ink, AshfxInkSample paint, vec3 p, mat2x3 p_per_pixel, mat2x3 position_per_pixel, vec3 normal
) {
    if ((paint.needs_noise ? paint.amount : paint.coverage) <= 0.0) {
        return AshfxInkSurface(vec3(0.0), 0.0, normal, ink.roughness);
    }
    float detail = ashfx_ink_detail_(p_per_pixel);
    vec3 noise = vec3(detail);
    if (paint.needs_noise) {
        vec4 solid = ashfx_ink_noise_(p);
        noise *= vec3(solid.w - 0.5, solid.xyz * p_per_pixel);
    } else if (detail > 0.0) {
        noise *= ashfx_ink_waves_(p, p_per_pixel);
    }
    return ashfx_ink_shade_(ink, paint, p, p_per_pixel, position_per_pixel, noise, normal);
}

// The same for an ink that has a noise texture, which is `noise_descriptor`.
AshfxInkSurface ashfx_ink_grad(
    AshfxInk ink, AshfxInkSample paint, vec3 p, mat2x3 p_per_pixel, mat2x3 position_per_pixel, vec3 normal,
    ASHFX_IMAGE_(noise)
) {
    if ((paint.needs_noise ? paint.amount : paint.coverage) <= 0.0) {
        return AshfxInkSurface(vec3(0.0), 0.0, normal, ink.roughness);
    }
    float here = ashfx_ink_noise_(p, ASHFX_PASS_(noise));
    vec2 beside = vec2(
        ashfx_ink_noise_(p + p_per_pixel[0], ASHFX_PASS_(noise)), ashfx_ink_noise_(p + p_per_pixel[1], ASHFX_PASS_(noise)));
    vec3 faded = vec3(here - 0.5, beside - here) * ashfx_ink_detail_(p_per_pixel);
    return ashfx_ink_shade_(ink, paint, p, p_per_pixel, position_per_pixel, faded, normal);
}

#ifdef ASHFX_DERIVATIVES_

// A host can define this as its device's `Quirks::mip_level_per_block`. True is right everywhere, and
// false saves a few instructions.
#ifndef ASHFX_MIP_LEVEL_PER_BLOCK
#define ASHFX_MIP_LEVEL_PER_BLOCK true
#endif

// The mip level to read. With the quirk, it is that of the first pixel in this block of 2 by 2.
float ashfx_ink_block_level_(float resolution, mat2 uv_per_pixel) {
    float level = ashfx_ink_wanted_level_(resolution, uv_per_pixel);
    if (!ASHFX_MIP_LEVEL_PER_BLOCK) {
        return level;
    }
    vec2 in_block = floor(2.0 * fract(0.5 * gl_FragCoord.xy));
    level -= in_block.x * dFdxFine(level);
    return level - in_block.y * dFdyFine(level);
}

// Both UVs are `Ink::uvs`. Under MSAA the second is interpolated with `centroid`, since a pixel's center
// can lie outside its triangle, and so outside its chart.
AshfxInkSample ashfx_ink_atlas(ASHFX_IMAGE_(atlas), vec2 uv, vec2 centroid_uv) {
    mat2 per_pixel = mat2(dFdx(uv), dFdy(uv));
    float level = ashfx_ink_block_level_(float(textureSize(ASHFX_READ_(sampler2D, atlas), 0).x), per_pixel);
    return ashfx_ink_atlas_(ASHFX_PASS_(atlas), centroid_uv, per_pixel, level);
}

AshfxInkSample ashfx_ink_level(AshfxInk ink, ASHFX_ARRAY_(image), vec2 uv, vec2 centroid_uv) {
    mat2 per_pixel = mat2(dFdx(uv), dFdy(uv));
    float level = ashfx_ink_block_level_(float(textureSize(ASHFX_READ_(sampler2DArray, image), 0).x) * ink.uv_scale, per_pixel);
    return ashfx_ink_level_(ink, ASHFX_PASS_(image), centroid_uv, per_pixel, level);
}

AshfxInkSample ashfx_ink_vertex(vec4 weighted) {
    return ashfx_ink_vertex_grad(weighted, vec2(dFdx(weighted.a), dFdy(weighted.a)));
}

AshfxInkSurface ashfx_ink(AshfxInk ink, AshfxInkSample paint, vec3 p, vec3 position, vec3 normal) {
    return ashfx_ink_grad(ink, paint, p, mat2x3(dFdx(p), dFdy(p)), mat2x3(dFdx(position), dFdy(position)), normal);
}

AshfxInkSurface ashfx_ink(AshfxInk ink, AshfxInkSample paint, vec3 p, vec3 position, vec3 normal, ASHFX_IMAGE_(noise)) {
    mat2x3 steps = mat2x3(dFdx(position), dFdy(position));
    return ashfx_ink_grad(ink, paint, p, mat2x3(dFdx(p), dFdy(p)), steps, normal, ASHFX_PASS_(noise));
}

#endif
#endif
