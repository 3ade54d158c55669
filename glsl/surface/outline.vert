#version 450

// Each six vertices make one line of an outline, as a quad on the screen. The line follows an edge of the
// mesh, or with LINES_CUT it joins two positions that the CPU has found.

// variant: CLIP

#define OUTLINE
#include "common.glsl"

#ifdef CLIP
#include <ashfx/clip.glsl>
#endif

#define VARYING out
#include "outline.glsl"

// The mesh's rest positions come first.
layout(set = 3, binding = 0, std430) readonly buffer Mesh { uint mesh[]; };
layout(set = 3, binding = 1, std430) readonly buffer Positions { float positions[]; };
layout(set = 3, binding = 2, std430) readonly buffer ScratchUvs { vec2 scratch_uvs[]; };

// src/surface/outline.rs describes how an edge is packed into four words, and what its wings are.
const uint VERTEX_BITS = 26u;
const float DETAIL_STEPS = 4.0;

vec3 position_at(uint word) {
    return vec3(positions[word], positions[word + 1u], positions[word + 2u]);
}

vec3 relative_of(uint vertex) {
    vec3 position = position_at(outline.positions + vertex * outline.position_stride);
    return vec4(position, 1.0) * objects[gl_InstanceIndex].relative_from_object;
}

float mesh_at(uint word) {
    return uintBitsToFloat(mesh[word]);
}

vec3 mesh_vector(uint word) {
    return vec3(mesh_at(word), mesh_at(word + 1u), mesh_at(word + 2u));
}

vec4 cutout_of(uint vertex) {
    uint uv = outline.uvs + 2u * vertex;
    return vec4(
        TEXTURED ? vec2(mesh_at(uv), mesh_at(uv + 1u)) : vec2(0.0),
        VERTEX_COLORS ? mesh_at(outline.colors + 4u * vertex + 3u) : 1.0,
        objects[gl_InstanceIndex].front.a);
}

mat3x4 scratch_of(uint vertex) {
    // A projector has no UVs, and the mesh is bound in their place.
    vec3 position = mesh_vector(3u * vertex), normal = mesh_vector(outline.normals + 3u * vertex);
    return ashfx_scratch_point(layers.scratch, position, normal, scratch_uvs[vertex]);
}

// Writes the varyings that tell whether there is surface at one end of an edge. They are taken a little
// inside the triangle, since the edge itself may lie just outside an atlas chart or a projector's picture.
void pass_surface(uint end, uint wing) {
    const float INSET = 0.01;
    v_cutout = mix(cutout_of(end), cutout_of(wing), INSET);
    if (SCRATCHED) {
        v_scratch = scratch_of(end) * (1.0 - INSET) + scratch_of(wing) * INSET;
    }
}

// Places one corner of the quad of the line from `a` to `b`. If `outward` is zero, the line is centered on
// that edge. Otherwise it lies on that side of the edge, and tilts toward the eye by `slope` as it goes out.
void place(vec3 a, vec3 b, float width, vec3 outward, float slope, bool is_at_b, bool is_far_side) {
    // An end behind the eye is moved along the line, to this fraction of the other's distance.
    const float NEAREST = 1e-3;
    // How far a line overlaps its surface, in pixels, so that no crack opens between the two.
    const float OVERLAP = 0.1;

    vec4 clip_a = view.clip_from_relative * vec4(a, 1.0), clip_b = view.clip_from_relative * vec4(b, 1.0);
    float least = NEAREST * max(clip_a.w, clip_b.w);
    if (least <= 0.0) {
        return;
    }
    vec2 fractions = vec2(
        clip_a.w < least ? (least - clip_a.w) / (clip_b.w - clip_a.w) : 0.0,
        clip_b.w < least ? (least - clip_a.w) / (clip_b.w - clip_a.w) : 1.0);
    vec4 start = mix(clip_a, clip_b, fractions.x), end = mix(clip_a, clip_b, fractions.y), own = is_at_b ? end : start;
    vec3 relative = mix(a, b, is_at_b ? fractions.y : fractions.x);

    vec2 span = (end.xy / end.w - start.xy / start.w) * outline.pixels_per_unit;
    float extent = length(span);
    vec2 along = extent > 1e-4 ? span / extent : vec2(1.0, 0.0), across = vec2(-along.y, along.x);
    vec4 away = view.clip_from_relative * vec4(outward, 0.0);
    across *= dot(across, (away.xy - start.xy / start.w * away.w) * outline.pixels_per_unit) < 0.0 ? -1.0 : 1.0;

    bool is_centered = outward == vec3(0.0);
    float radius = is_centered ? 0.5 * width : width;
    float side = is_far_side ? radius : is_centered ? -radius : -OVERLAP;
    vec2 offset = along * (is_at_b ? radius : -radius) + across * side;
    v_line = vec4(is_at_b ? vec2(-extent - radius, radius) : vec2(radius, -extent - radius), side, radius);

    // The quad faces the eye, so a sloping surface beside it would cut into it. Move it toward the eye.
    float lift = (is_centered ? 2.0 * radius + 1.0 : slope * side) * dot(outline.pixel_size, vec4(relative, 1.0));
    vec4 lifted = view.clip_from_relative * vec4(relative + normalize(way_to_eye(relative)) * lift, 1.0);
    gl_Position = vec4(own.xy + offset / outline.pixels_per_unit * own.w, lifted.z / lifted.w * own.w, own.w);
#ifdef CLIP
    ashfx_clip(relative, objects[gl_InstanceIndex].clip_plane);
#endif
}

// The width of the line from `a` to `b`. On a detail that is small in the picture it is thinner, since
// the lines of such details would run together.
float width_of(vec3 a, vec3 b, uint detail) {
    // A line takes up at most this fraction of its detail's diagonal, and is at least a pixel wide.
    const float MOST_OF_DETAIL = 1.0 / 24.0;
    float diagonal = exp2((float(detail) - 1.0) / DETAIL_STEPS) * distance(a, b);
    float pixels = diagonal / abs(dot(outline.pixel_size, vec4(a, 1.0)));
    return detail == 0u ? outline.width : min(outline.width, max(MOST_OF_DETAIL * pixels, 1.0));
}

void main() {
    // One of an edge's two faces counts as edge on if its width on the screen is below this fraction of
    // the other's. The edge is then a silhouette, whichever way rounding turns that face.
    const float EDGE_ON = 1e-3;
    // Where an object stands on a floor, the floor would hide the line along its base. So the lines of
    // edges of 45 degrees or more tilt toward the eye, enough for a floor that is seen from 14 degrees
    // above. Those of smooth silhouettes do not, since the lines behind them would then show through.
    const uint SHARP = 16u;
    const float FLOOR_SLOPE = 4.0;

    uint line = uint(gl_VertexIndex) / 6u, corner = uint(gl_VertexIndex) % 6u;
    // Bit n of each constant says where corner n of the quad's two triangles lies.
    bool is_at_b = (0x16u >> corner & 1u) == 1u, is_far_side = (0x34u >> corner & 1u) == 1u;
    // A line that is not placed lies outside the view.
    gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
    if (LINES == LINES_CUT) {
        place(position_at(6u * line), position_at(6u * line + 3u), outline.width, vec3(0.0), 0.0, is_at_b, is_far_side);
        return;
    }

    uint word = outline.edges + 4u * line;
    uvec4 words = uvec4(mesh[word], mesh[word + 1u], mesh[word + 2u], mesh[word + 3u]);
    uvec4 edge = words & (1u << VERTEX_BITS) - 1u;
    uint crease = words.x >> VERTEX_BITS, facing = words.y >> VERTEX_BITS;
    vec3 a = relative_of(edge.x), b = relative_of(edge.y);
    mat2x3 wings = mat2x3(relative_of(edge.z) - a, relative_of(edge.w) - a);

    // The edge is on a silhouette if both its faces lie to one side of the plane through it and the eye.
    vec3 beside = cross(b - a, normalize(way_to_eye(a)));
    vec2 sides = beside * wings;
    float larger = abs(sides.x) > abs(sides.y) ? sides.x : sides.y;
    // A concave edge of a solid is never a visible silhouette. Its line would poke through the ridge beside it.
    float handedness = objects[gl_InstanceIndex].handedness * outline.handedness;
    float rise = dot(cross(b - a, wings[0]), wings[1]) * handedness;
    bool is_valley = edge.z != edge.w && (facing == 1u ? rise > 0.0 : facing == 2u && rise < 0.0);
    bool is_silhouette = min(sides.x / larger, sides.y / larger) > -EDGE_ON && !is_valley;
    // The two faces run along the edge in opposite directions.
    vec2 turned_to_eye = -sides * vec2(1.0, edge.z == edge.w ? 1.0 : -1.0) * handedness;
    bool is_seen = LINES != LINES_FRONT_EDGES || max(turned_to_eye.x, turned_to_eye.y) > 0.0;
    if (larger != 0.0 && is_seen && (is_silhouette || float(crease) > outline.crease)) {
        pass_surface(is_at_b ? edge.y : edge.x, edge.z);
        float slope = crease >= SHARP || edge.z == edge.w ? FLOOR_SLOPE : 0.0;
        place(a, b, width_of(a, b, words.z >> VERTEX_BITS), is_silhouette ? -sign(larger) * beside : vec3(0.0), slope, is_at_b, is_far_side);
    }
}
