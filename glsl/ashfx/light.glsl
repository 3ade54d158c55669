// One directional light with soft shadows, spherical-harmonic ambient light, and gloss.
//
// Directions are unit vectors in world space, and colors are linear. Nothing here takes a
// derivative, so every function can be called from any stage and under any branch.

#ifndef ASHFX_LIGHT_GLSL
#define ASHFX_LIGHT_GLSL

#include "options.glsl"

// Outside a fragment stage, GLSL can read a shadow array only with explicit gradients, which GPUs run
// slowly. SPIR-V can read it at an explicit mip level. GL_EXT_spirv_intrinsics gives access to that
// instruction, but only for a plain combined sampler.
#if defined(GL_EXT_spirv_intrinsics) && !defined(ASHFX_SEPARATE_SAMPLERS) && !defined(ASHFX_NONUNIFORM)
#define ASHFX_COMPARES_AT_LEVEL_
#extension GL_EXT_spirv_intrinsics : require
// OpImageSampleDrefExplicitLod.
spirv_instruction(id = 90)
float ashfx_compare_at_level_(sampler2DArrayShadow map, vec3 at, float depth, spirv_literal int operands, float level);
#endif

// `ashfx::light::LightsParams`, in std140.
struct AshfxLights {
    vec3 to_light;
    uint cascade_count;
    vec3 color;
    float shadow_softness;
    // The factors of 1, x, y, z, xy, yz, zx, zz and xx - yy.
    vec3 ambient[9];
    // `vec4(position, 1) * cascades[i]` is the position in the map: u, v and depth.
    ASHFX_MATRIX_(3, 4) cascades[4];
    // The ambient light's mean over all directions.
    vec3 ambient_mean;
    float shadow_bias;
    // The sign of a step in depth towards the light.
    float shadow_nearer;
};

// The ambient light's linear band, in the direction `v`.
vec3 ashfx_ambient_odd_(AshfxLights lights, vec3 v) {
    return lights.ambient[1] * v.x + lights.ambient[2] * v.y + lights.ambient[3] * v.z;
}

// Its constant and quadratic bands, which are the same for `n` and `-n`.
vec3 ashfx_ambient_even_(AshfxLights lights, vec3 n) {
    vec3 mixed = lights.ambient[4] * (n.x * n.y) + lights.ambient[5] * (n.y * n.z)
        + lights.ambient[6] * (n.z * n.x);
    vec3 square = lights.ambient[7] * (n.z * n.z) + lights.ambient[8] * (n.x * n.x - n.y * n.y);
    return lights.ambient[0] + mixed + square;
}

// The ambient light that a white matte surface facing along `n` reflects.
vec3 ashfx_ambient(AshfxLights lights, vec3 n) {
    return max(ashfx_ambient_even_(lights, n) + ashfx_ambient_odd_(lights, n), 0.0);
}

// The ambient light at a point, in terms that a vertex stage can work out. The last two are linear,
// so they interpolate exactly: scale each by whatever normalizes its vector.
struct AshfxAmbient {
    vec3 even;
    vec3 along_normal;
    vec3 along_eye;
};

AshfxAmbient ashfx_ambient_terms(AshfxLights lights, vec3 normal, vec3 to_eye) {
    return AshfxAmbient(
        ashfx_ambient_even_(lights, normal), ashfx_ambient_odd_(lights, normal), ashfx_ambient_odd_(lights, to_eye));
}

// The GGX lobe of width `alpha`, with Kelemen's visibility term. Finite for all unit or zero vectors.
float ashfx_highlight_(vec3 normal, vec3 to_eye, vec3 to_light, float alpha) {
    vec3 halfway = to_light + to_eye;
    float length2 = dot(halfway, halfway);
    float along = max(dot(normal, halfway), 0.0);
    float nh2 = min(along * along / max(length2, 1e-12), 1.0);
    // L.H is half the length of L + V.
    float lh2 = 0.25 * length2;
    float alpha2 = alpha * alpha;
    float d = nh2 * (alpha2 - 1.0) + 1.0001;
    return alpha2 / (d * d * max(lh2, 0.1) * (4.0 * alpha + 2.0));
}

// The reflectance of a dielectric at normal incidence (F0), as in glTF.
const float ASHFX_REFLECTANCE = 0.04;

// The width of the GGX lobe. A directional light has no size, so a narrower one than this
// would miss every pixel.
float ashfx_lobe_width_(float roughness) {
    return max(roughness * roughness, 0.02);
}

// A lit dielectric. `roughness` runs from 0 (wet) to 1 (matte), as in glTF. `shadow` is 1 where
// the main light arrives, and `occlusion` is 1 where all of the ambient light does.
vec3 ashfx_lit(
    AshfxLights lights, AshfxAmbient ambient, vec3 color, float roughness, vec3 normal, vec3 to_eye, float shadow,
    float occlusion
) {
    vec3 direct = lights.color * (max(dot(normal, lights.to_light), 0.0) * shadow);
    float alpha = ashfx_lobe_width_(roughness);
    float highlight = ASHFX_REFLECTANCE * ashfx_highlight_(normal, to_eye, lights.to_light, alpha);

    float facing = dot(normal, to_eye);
    float grazing = clamp(1.0 - facing, 0.0, 1.0);
    float gloss = 1.0 - roughness;
    grazing *= grazing;
    float mirror = gloss * mix(ASHFX_REFLECTANCE, gloss, grazing * grazing);
    // The constant and linear bands along the reflected ray, 2 (N.V) N - V. The factor 1.5 undoes the 2/3
    // by which a matte surface attenuates the linear band.
    vec3 mirrored = max(lights.ambient_mean + 3.0 * facing * ambient.along_normal - 1.5 * ambient.along_eye, 0.0);

    vec3 matte = max(ambient.even + ambient.along_normal, 0.0);
    return color * (matte * occlusion + direct) + direct * highlight + mirrored * (mirror * occlusion);
}

// The same, with no occlusion.
vec3 ashfx_lit(
    AshfxLights lights, AshfxAmbient ambient, vec3 color, float roughness, vec3 normal, vec3 to_eye, float shadow
) {
    return ashfx_lit(lights, ambient, color, roughness, normal, to_eye, shadow, 1.0);
}

// The same, with the ambient light worked out on the spot.
vec3 ashfx_lit(AshfxLights lights, vec3 color, float roughness, vec3 normal, vec3 to_eye, float shadow) {
    return ashfx_lit(lights, ashfx_ambient_terms(lights, normal, to_eye), color, roughness, normal, to_eye, shadow);
}

// A lit metal, which has no diffuse term: `color` tints the highlight and the mirrored ambient light.
// Mix it with `ashfx_lit` by glTF's `metallic`.
vec3 ashfx_metal(
    AshfxLights lights, vec3 color, float roughness, vec3 normal, vec3 to_eye, float shadow, float occlusion
) {
    // The fraction of the light that leaves a wholly rough surface only after further bounces.
    const float LATER_BOUNCES = 0.55;
    // A matte surface blurs the ambient light's two upper bands by 2/3 and 1/4, and a mirror does not. Only
    // half of the top band is restored: in full it rings, and shows colors that no light has.
    const vec2 UNBLUR = vec2(1.5, 2.0);

    float alpha = ashfx_lobe_width_(roughness);
    float lit = max(dot(normal, lights.to_light), 0.0), facing = clamp(dot(normal, to_eye), 1e-4, 1.0);
    // Each further bounce tints the light again.
    float first_bounce = 1.0 - LATER_BOUNCES * roughness;
    vec3 albedo = color * mix(vec3(first_bounce), vec3(1.0), min(color, 1.0));

    // GGX, with Hammon's approximation of Smith's visibility term.
    vec3 halfway = lights.to_light + to_eye;
    float along = max(dot(normal, halfway), 0.0);
    float d = min(along * along / max(dot(halfway, halfway), 1e-12), 1.0) * (alpha * alpha - 1.0) + 1.0001;
    float highlight = 0.5 * alpha * alpha / (d * d * mix(2.0 * lit * facing, lit + facing, alpha) * first_bounce);

    // A rough surface mirrors the light from nearer its normal.
    vec3 way = mix(reflect(-to_eye, normal), normal, alpha);
    way *= inversesqrt(max(dot(way, way), 1e-12));
    vec2 gain = mix(UNBLUR, vec2(1.0), roughness);
    vec3 mirrored = lights.ambient_mean + gain.x * ashfx_ambient_odd_(lights, way)
        + gain.y * (ashfx_ambient_even_(lights, way) - lights.ambient_mean);
    float grazing = (1.0 - facing) * (1.0 - facing);
    vec3 tint = mix(albedo, vec3(1.0), grazing * grazing * (1.0 - facing) * (1.0 - roughness));
    return albedo * lights.color * (lit * shadow * highlight) + tint * max(mirrored, 0.0) * occlusion;
}

// The filtered fraction of the map around `at` (u, v and layer) that is no nearer the light than `depth`.
float ashfx_shadow_tap_(ASHFX_SHADOW_(map), vec3 at, float depth) {
#ifdef ASHFX_COMPARES_AT_LEVEL_
    const int HAS_LOD_OPERAND = 2;
    return ashfx_compare_at_level_(map, at, depth, HAS_LOD_OPERAND, 0.0);
#else
    return textureGrad(ASHFX_READ_(sampler2DArrayShadow, map), vec4(at, depth), vec2(0.0), vec2(0.0));
#endif
}

// The bound of a short loop, which a compiler unrolls. With ASHFX_KEEP_LOOPS true the value is the same,
// but the compiler cannot know it, and keeps the loop: see `Quirks::keep_loops`.
#ifndef ASHFX_KEEP_LOOPS
#define ASHFX_KEEP_LOOPS false
#endif
#define ashfx_loop_bound_(lights, count) (ASHFX_KEEP_LOOPS ? count + lights.cascade_count / 256u : count)

// Whether a cascade holds the whole filter around a point.
bool ashfx_cascade_holds_(AshfxLights lights, ASHFX_SHADOW_(map), mat3x4 cascade, vec3 position) {
    vec2 reach = (lights.shadow_softness + lights.shadow_bias + 1.0) / vec2(textureSize(ASHFX_READ_(sampler2DArrayShadow, map), 0).xy);
    return all(lessThan(abs(vec4(position, 1.0) * cascade - 0.5), vec3(0.5 - reach, 0.5)));
}

// `ashfx_shadow` in one cascade, which is that of `layer`.
float ashfx_shadow_in_(
    AshfxLights lights, ASHFX_SHADOW_(map), mat3x4 cascade, uint layer, vec3 position, vec3 normal
) {
    // Beyond this slope, about 83 degrees, a surface fades into its own shadow and shows no acne.
    const float MAX_SLOPE = 8.0;
    // Two steps of a 16-bit depth format.
    const float DEPTH_STEP = 2.0 / 65535.0;

    vec2 texel = 1.0 / vec2(textureSize(ASHFX_READ_(sampler2DArrayShadow, map), 0).xy);

    // Map units per world unit, and the normal along the map's axes.
    vec3 scale = vec3(length(cascade[0].xyz), length(cascade[1].xyz), length(cascade[2].xyz));
    vec3 n = vec4(normal, 0.0) * cascade / scale;
    float facing = n.z * lights.shadow_nearer;
    vec2 texel_size = texel / scale.xy;

    // Each tap compares with the receiver's own plane, so the bias need not grow with the filter.
    float lift = lights.shadow_bias * max(texel_size.x, texel_size.y);
    vec3 center = vec4(position, 1.0) * cascade + n * scale * lift;
    vec2 rise = -n.xy / max(facing, 1.0 / MAX_SLOPE) * texel_size * scale.z;
    float margin = 0.5 * (abs(rise.x) + abs(rise.y)) + DEPTH_STEP;

    // Nine taps, weighted 1 2 1 each way. Where the center and the corners agree, the other four are skipped.
#define ASHFX_TAP(offset) ashfx_shadow_tap_(ASHFX_PASS_(map), vec3(center.xy + (offset) * texel, layer), \
    clamp(center.z + lights.shadow_nearer * (max(dot(rise, offset), 0.0) + margin), 0.0, 1.0))
    float lit = 4.0 * ASHFX_TAP(vec2(0.0)), weight = 4.0;
    vec2 arm = vec2(lights.shadow_softness);
    for (uint ring = 0u; ring < ashfx_loop_bound_(lights, 2u); ring++) {
        vec2 turned = vec2(-arm.y, arm.x);
        lit += weight / 4.0 * (ASHFX_TAP(arm) + ASHFX_TAP(turned) + ASHFX_TAP(-arm) + ASHFX_TAP(-turned));
        weight *= 2.0;
        arm.y = 0.0;
        if (lit <= 0.0 || lit >= weight || facing <= 0.0) {
            break;
        }
    }
#undef ASHFX_TAP

    lit = all(lessThanEqual(abs(center.xy - 0.5), vec2(0.5))) ? lit / weight : 1.0;
    return lit * clamp(facing * MAX_SLOPE, 0.0, 1.0);
}

// Sets `shadow` to how much of the main light reaches a point: 1 where lit. It reads the finest
// cascade that holds the point. Outside them all, nothing casts a shadow on it.
//
// `position` is relative to the origin given to `Lights::params`. `normal` is that of the surface
// as it was drawn into the map, not a bumped one. `map` is `Shadows::descriptor`.
//
// It is a macro, since a function would copy every cascade to scratch memory in order to index them.
// The cascade is read after the loop, and not in it: SwiftShader loses values that were loaded in a
// loop by invocations that leave it early.
#ifdef ASHFX_SEPARATE_SAMPLERS
#define ashfx_shadow(shadow, lights, map, map_sampler, position, normal) \
    ashfx_shadow_(shadow, lights, map, map_sampler, position, normal)
#else
#define ashfx_shadow(shadow, lights, map, position, normal) ashfx_shadow_(shadow, lights, map, 0, position, normal)
#endif
#define ashfx_shadow_(shadow, lights, map, map_sampler, position, normal) do { \
        uint ashfx_layer = 0u; \
        for (; ashfx_layer < ashfx_loop_bound_(lights, 3u); ashfx_layer++) { \
            bool ashfx_holds = ashfx_cascade_holds_( \
                lights, ASHFX_PAIR_(map, map_sampler), lights.cascades[ashfx_layer], position); \
            if (any(bvec2(ashfx_holds, ashfx_layer + 1u >= lights.cascade_count))) { \
                break; \
            } \
        } \
        shadow = lights.cascade_count == 0u ? 1.0 : ashfx_shadow_in_( \
            lights, ASHFX_PAIR_(map, map_sampler), lights.cascades[ashfx_layer], ashfx_layer, position, normal); \
    } while (false)

#endif
