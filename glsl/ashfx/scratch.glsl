// A cover that is rubbed away.
//
//     mat3x4 point = ashfx_scratch_point(scratch, rest_position, rest_normal, uv);  // in either stage
//     color.a *= ashfx_scratch_filtered(wear_map, point, gl_FrontFacing);
//
// A 2D user interface needs none of this: its cover's alpha is `1.0 - texture(wear_map, uv).r`.

#ifndef ASHFX_SCRATCH_GLSL
#define ASHFX_SCRATCH_GLSL

#include "options.glsl"

// `ashfx::scratch::ScratchParams`, in std140.
struct AshfxScratch {
    // From a rest position, or from (u, v, 0), to the wear map's homogeneous u and v and a depth that
    // is negative behind the projector.
    ASHFX_MATRIX_(4, 4) map_from_source;
    // The projector in object space: a point, or a direction towards it if w is 0.
    vec4 eye;
    uint is_projected;
    // Whether part of the surface can lie outside the wear map.
    uint is_bounded;
    uint through;
    // Whether the mesh is wound inside out, so that the backs of its triangles are its outside.
    uint is_inside_out;
    // The linear colors of the dirt, outermost first. With none, it is a cover.
    vec4 coats[8];
    uint coat_count;
};

// A surface that is closer to edge-on than this cosine stays covered, and shows no streaks.
const float ASHFX_SCRATCH_GRAZING_ = 0.02;

// A u below this marks a cap of a piece, which has no dirt, and no hole in a cover.
const float ASHFX_SCRATCH_CAP_ = -1e20;

// A point of the surface as the wear map sees it. It is linear in its arguments, so a vertex stage can
// work it out and pass it on; under MSAA, interpolate it with `centroid`.
//
// A projector reads the position and normal as `Scratch::geometry` has them, before any skinning.
// The other mappings read `uv`, which is `Scratch::uvs`, and so does a piece under any mapping.
mat3x4 ashfx_scratch_point(AshfxScratch scratch, vec3 rest_position, vec3 rest_normal, vec2 uv) {
    bool is_projected = scratch.is_projected != 0u;
    vec3 to_eye = scratch.eye.xyz - rest_position * scratch.eye.w;
    // Which sides of a triangle show marks: its front, its back, or with 0 both.
    float sides = scratch.through != 0u ? 0.0 : scratch.is_inside_out != 0u ? -1.0 : 1.0;
    vec4 place = scratch.map_from_source * vec4(is_projected ? rest_position : vec3(uv, 0.0), 1.0);
    // What lies outside the wear map: with 0 nothing can, with 1 it is untouched, and with 2 it is clear.
    bool is_cap = uv.x < ASHFX_SCRATCH_CAP_;
    float outside = mix(float(scratch.is_bounded), 1.0 + float(scratch.coat_count > 0u), is_cap);
    return mat3x4(
        mix(place, vec4(0.0, 0.0, -1.0, 1.0), bvec4(is_cap)),
        vec4(is_projected ? rest_normal * (sides < 0.0 ? -1.0 : 1.0) : vec3(1.0), sides),
        vec4(is_projected ? to_eye : vec3(1.0), outside));
}

// Where a point lies in the wear map, from 0 to 1.
vec2 ashfx_scratch_uv(mat3x4 point) {
    return clamp(point[0].xy / max(point[0].w, 1e-30), 0.0, 1.0);
}

// How much of the cover is left at a point where the wear map holds `cleared`.
float ashfx_scratch_left_(float cleared, mat3x4 point, bool is_front) {
    vec3 normal = point[1].xyz, to_eye = point[2].xyz;
    bool through = abs(point[1].w) < 0.5, is_bounded = point[2].w > 0.0;
    vec2 at = point[0].xy / max(point[0].w, 1e-30);
    bool is_inside = point[0].z >= 0.0 && all(lessThanEqual(abs(at - 0.5), vec2(0.5)));

    float facing = dot(normal, to_eye);
    bool is_reached = (through ? abs(facing) : facing) > ASHFX_SCRATCH_GRAZING_ * length(normal) * length(to_eye);

    bool shows = (is_inside || !is_bounded) && is_reached && (is_front == point[1].w > 0.0 || through);
    return shows ? 1.0 - cleared : step(point[2].w, 1.5);
}

// How much of the cover is left at a point: 1 untouched, 0 cleared. `is_front` says whether the side that is
// seen is the one that the normal leaves. It takes no derivative, and thin scratches shimmer from afar.
float ashfx_scratch(ASHFX_IMAGE_(wear_map), mat3x4 point, bool is_front) {
    float cleared = textureLod(ASHFX_READ_(sampler2D, wear_map), ashfx_scratch_uv(point), 0.0).r;
    return ashfx_scratch_left_(cleared, point, is_front);
}

// The most bilinear fetches along each side of a pixel. Each stands for two texels.
const float ASHFX_SCRATCH_MOST_TAPS_ = 8.0;

// How many texels long a pixel at `uv` can be and still lie within its chart. The image's second level holds
// the distance to the chart's border, in cells of two texels: see src/scratch/clearance.rs.
float ashfx_scratch_clearance_(ASHFX_IMAGE_(wear_map), vec2 uv, int side) {
    ivec2 cell = min(ivec2(uv * float(side)), side - 2) >> 1;
    float cells = 255.0 * texelFetch(ASHFX_READ_(sampler2D, wear_map), cell, 1).r;
    // The point can be anywhere in its own cell, and a bilinear fetch reaches half a texel further.
    return max(2.0 * (cells - 1.0) - 0.5, 0.0);
}

// As `ashfx_scratch_filtered`, given the change of `ashfx_scratch_uv` per pixel: a column for x and one for y.
float ashfx_scratch_filtered_grad(ASHFX_IMAGE_(wear_map), mat3x4 point, mat2 uv_per_pixel, bool is_front) {
    vec2 uv = ashfx_scratch_uv(point);
    int side = textureSize(ASHFX_READ_(sampler2D, wear_map), 0).x;
    // The pixel's two sides in texels, and how much of each is averaged.
    mat2 rows = transpose(uv_per_pixel);
    vec2 texels = float(side) * max(abs(rows[0]), abs(rows[1])), kept = vec2(0.0);
    if (max(texels.x, texels.y) > 2.0 && textureQueryLevels(ASHFX_READ_(sampler2D, wear_map)) > 1) {
        kept = min(texels, ashfx_scratch_clearance_(ASHFX_PASS_(wear_map), uv, side));
    }
    vec2 taps = clamp(ceil(0.5 * kept), 1.0, ASHFX_SCRATCH_MOST_TAPS_);
    vec2 spacing = kept / (max(texels, 1e-6) * taps), last = 0.5 * taps - 0.5, tap = -last;
    float sum = 0.0;
    do {
        sum += textureLod(ASHFX_READ_(sampler2D, wear_map), uv + uv_per_pixel * (tap * spacing), 0.0).r;
        tap = tap.x < last.x ? vec2(tap.x + 1.0, tap.y) : vec2(-last.x, tap.y + 1.0);
    } while (tap.y <= last.y);
    return ashfx_scratch_left_(sum / (taps.x * taps.y), point, is_front);
}

#ifdef ASHFX_DERIVATIVES_
// As `ashfx_scratch`, but the mean over the pixel, which is steady from afar. `wear_map` has to be
// `Scratch::filtered_descriptor`: with `Scratch::descriptor`, this too reads one point.
float ashfx_scratch_filtered(ASHFX_IMAGE_(wear_map), mat3x4 point, bool is_front) {
    vec2 uv = ashfx_scratch_uv(point);
    return ashfx_scratch_filtered_grad(ASHFX_PASS_(wear_map), point, mat2(dFdx(uv), dFdy(uv)), is_front);
}
#endif

// For a scratch with coats: the dirt's linear color, and in alpha how much of the surface it hides.
// `left` is from `ashfx_scratch_filtered` or `ashfx_scratch`.
vec4 ashfx_scratch_dirt(AshfxScratch scratch, float left) {
    float gone = (1.0 - left) * float(scratch.coat_count);
    // Eight bits seldom hold a whole number of coats exactly, so what is within a step of one counts as that.
    float whole = floor(gone + 0.5);
    gone = abs(gone - whole) * 255.0 < float(scratch.coat_count) ? whole : gone;
    vec3 color = scratch.coats[0].rgb;
    for (int coat = 1; coat < 8; coat++) {
        float shows = uint(coat) < scratch.coat_count ? clamp(gone - float(coat - 1), 0.0, 1.0) : 0.0;
        color = mix(color, scratch.coats[coat].rgb, shows);
    }
    return vec4(color, clamp(float(scratch.coat_count) - gone, 0.0, 1.0));
}

#endif
