#version 450
// Draws into one of the two wear maps, and reads the other. Blending keeps the furthest that a stroke
// has taken a texel, so a stroke counts once however often it passes.

// `scratch::pipelines::Action`.
const uint RUB = 0u;
const uint RESTORE = 1u;
const uint COMMIT = 2u;
layout(constant_id = 0) const uint ACTION = RUB;
layout(constant_id = 1) const bool HAS_STAMP = false;

layout(push_constant) uniform Constants {
    float side;
    float wipes;
};

layout(binding = 0) uniform sampler2D other;
layout(binding = 1) readonly buffer Words { uint words[]; };

// The surface in brush space, homogeneous: a projector needs the division per fragment.
layout(location = 0) in vec4 v_brush;
// Positive within a texel of the triangle, and of the bounds of the mark.
layout(location = 1) in vec3 v_edges;
layout(location = 2) in vec4 v_sides;
// The length of the brush's axis, its radius at each end, and its softness.
// To raise or lower the whole wear map, x is the step.
layout(location = 3) flat in vec4 v_shape;
layout(location = 4) flat in uvec2 v_stamp;

layout(location = 0) out float wear;

#include <canvas/stamp.glsl>

float coverage() {
    vec3 p = v_brush.xyz / v_brush.w;
    if (HAS_STAMP && v_stamp.y != 0u) {
        return stamp_at(v_stamp, p.xy) * step(abs(p.z), 1.0);
    }
    float along = clamp(p.x, 0.0, v_shape.x);
    float radius = mix(v_shape.y, v_shape.z, along / max(v_shape.x, 1e-20));
    vec3 offset = p - vec3(along, 0.0, 0.0);
    float away = length(offset);
    // A hard edge is one texel wide, so the wear map holds the true area of the mark.
    vec3 outward = offset / max(away, 1e-20);
    float texel = max(length(vec2(dot(outward, dFdx(p)), dot(outward, dFdy(p)))), 1e-20);
    float soft = clamp((radius - away) / max(radius * v_shape.w, 1e-20), 0.0, 1.0);
    float hard = clamp(0.5 + (radius - away) / texel, 0.0, 1.0);
    return v_shape.w > 0.0 ? min(hard, soft * soft * (3.0 - 2.0 * soft)) : hard;
}

void main() {
    if (ACTION > COMMIT) {
        wear = v_shape.x;
        return;
    }
    // The branch in here is flat, so it is uniform within a primitive, as derivatives need.
    float covered = coverage();
    vec4 inside = min(vec4(v_edges, v_brush.w), v_sides);
    if (!(min(min(inside.x, inside.y), min(inside.z, inside.w)) > 0.0 && covered > 0.0)) {
        discard;
    }
    wear = texelFetch(other, ivec2(gl_FragCoord.xy), 0).r;
    if (ACTION != COMMIT) {
        // Most counts of wipes do not divide 255. So a byte that stands for a whole number of wipes is
        // first taken to be exactly that number.
        float wiped = wear * wipes;
        float whole = floor(wiped + 0.5);
        wiped = abs(wiped - whole) * 255.0 <= 0.501 * wipes ? whole : wiped;
        wiped = clamp(wiped + (ACTION == RUB ? covered : -covered), 0.0, wipes);
        wear = floor(wiped * 255.0 / wipes + 0.5) / 255.0;
    }
}
