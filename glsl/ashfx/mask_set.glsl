// The descriptor set that `ashfx::mask::Draw::bind` binds.
//
// Define ASHFX_MASK_SET as its index in your pipeline layout, then include `ashfx/mask.glsl` in a
// fragment shader or `ashfx/clip.glsl` in a vertex shader. This is the only include that declares
// bindings: any number of panels can overlap, and a list of any length cannot be an argument.

#ifndef ASHFX_MASK_SET_GLSL
#define ASHFX_MASK_SET_GLSL

#ifndef ASHFX_MASK_SET
#error define ASHFX_MASK_SET as the index of the descriptor set that ashfx may use
#endif

#include "cut.glsl"
#include "panel.glsl"

struct AshfxMask {
    // A relative position is a world position minus `origin`, which is at the camera.
    ASHFX_MATRIX_(4, 4) clip_from_relative;
    ASHFX_MATRIX_(4, 4) relative_from_screen;
    vec3 origin;
    uint samples;
    // The eye as a point, or the direction towards it with w = 0.
    vec4 eye;
    // `dot(depth_row, gl_FragCoord)` is the q of a screen point; see `AshfxFragment`.
    vec4 depth_row;
    // The same for the plane that a cap is drawn on, which is the near plane if it lies nearer than that.
    vec4 drawn_depth_row;
    // The viewport's least depth, and its extent in depth.
    vec2 depth_range;
    // Ranges of `ashfx_list`. A sample shows if it is in an opening, or there is none, and in no
    // occluder. Each of those is a convex volume: a count, then that many planes of screen points.
    uvec2 openings;
    uvec2 occluders;
    // An index into `ashfx_list`. For a border: its first edge, of two entries each. For a cap: the
    // first tile of its edge line.
    uint first_line;
    AshfxCut cut;
    AshfxPanel panel;
};

layout(set = ASHFX_MASK_SET, binding = 0, std140) uniform AshfxMaskBlock { AshfxMask ashfx_draw; };
layout(set = ASHFX_MASK_SET, binding = 1, std430) readonly buffer AshfxList { vec4 ashfx_list[]; };

#endif
