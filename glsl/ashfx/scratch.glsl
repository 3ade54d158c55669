// A cover that is rubbed away. Nothing here takes a derivative.
//
//     color.a *= ashfx_scratch(scratch, mask, rest_position, rest_normal, uv, gl_FrontFacing);
//
// A 2D user interface needs none of this: its cover's alpha is `1.0 - texture(mask, uv).r`.

#ifndef ASHFX_SCRATCH_GLSL
#define ASHFX_SCRATCH_GLSL

// `ashfx::scratch::ScratchParams`, in std140.
struct AshfxScratch {
    // From a rest position, or from (u, v, 0), to the mask's homogeneous u and v and a depth that
    // is negative behind the projector.
    mat4 mask_from_source;
    // The projector in object space: a point, or a direction towards it if w is 0.
    vec4 eye;
    uint is_projected;
    // Whether part of the surface can lie outside the mask.
    uint is_bounded;
    uint through;
};

// A surface that is closer to edge-on than this cosine stays covered, and shows no streaks.
const float ASHFX_SCRATCH_GRAZING = 0.02;

// How much of the cover is left: 1 untouched, 0 cleared.
//
// A projector reads the position and normal as `Scratch::geometry` has them, before any skinning.
// The other mappings read `uv`, which is `Scratch::uvs`; under MSAA, interpolate it with
// `centroid`. `is_front` says whether the side that is seen is the one that the normal leaves.
float ashfx_scratch(
    AshfxScratch scratch, sampler2D mask, vec3 rest_position, vec3 rest_normal, vec2 uv, bool is_front
) {
    bool is_projected = scratch.is_projected != 0u;
    bool through = scratch.through != 0u;
    vec4 point = scratch.mask_from_source * vec4(is_projected ? rest_position : vec3(uv, 0.0), 1.0);
    vec2 at = point.xy / max(point.w, 1e-30);
    bool is_inside = point.z >= 0.0 && all(lessThanEqual(abs(at - 0.5), vec2(0.5)));

    vec3 to_eye = scratch.eye.xyz - rest_position * scratch.eye.w;
    float facing = dot(rest_normal, to_eye);
    float grazing = ASHFX_SCRATCH_GRAZING * length(rest_normal) * length(to_eye);
    bool is_reached = !is_projected || (through ? abs(facing) : facing) > grazing;

    float cleared = textureLod(mask, clamp(at, 0.0, 1.0), 0.0).r;
    bool shows = (is_inside || scratch.is_bounded == 0u) && is_reached && (is_front || through);
    return shows ? 1.0 - cleared : 1.0;
}

#endif
