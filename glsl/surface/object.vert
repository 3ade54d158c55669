#version 450

// variant: CLIP
// variant: DEPTH
// variant: CLIP.DEPTH

#include "project.glsl"

layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 ink;
layout(location = 4) in vec2 scratch_uv;
layout(location = 5) in vec4 color;
// With DEFORMED, the position and normal at rest. They fix ink, scratches and shards to the surface.
layout(location = 6) in vec3 mesh_position;
layout(location = 7) in vec3 mesh_normal;
layout(location = 8) in vec2 second_uv;
// See `crystal::facet_normals`.
layout(location = 9) in vec3 facet_normal;
layout(location = 10) in vec4 tangent;

#define VARYING out
#include "varyings.glsl"

vec3 world_normal() {
    // Cofactors carry normals through any scale, with no inverse.
    mat3 rows = mat3(objects[gl_InstanceIndex].relative_from_object);
    vec3 turned = normal * mat3(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    // At an extreme scale, its squared length would be out of range.
    turned *= objects[gl_InstanceIndex].handedness / max(ashfx_facet_largest_(abs(turned)), 1e-37);
    return ashfx_facet_unit_(turned);
}

void pass_lit(vec3 relative) {
    v_normal = world_normal();
    AshfxAmbient ambient = ashfx_ambient_terms(view.lights, v_normal, way_to_eye(relative));
    v_shading = vec4[](vec4(ambient.even, 0.0), vec4(ambient.along_normal, 0.0), vec4(ambient.along_eye, 0.0));
    if (HAS(TANGENTS)) {
        vec3 turned = tangent.xyz * mat3(objects[gl_InstanceIndex].relative_from_object);
        v_shading[0] = DEFORMED ? tangent : vec4(direction_of(turned), tangent.w * objects[gl_InstanceIndex].handedness);
        v_shading[1] = vec4(DEFORMED ? mesh_position : vec3(0.0), 0.0);
    }
}

void pass_crystal(CrystalObject object, vec3 relative) {
    vec3 at_rest = DEFORMED ? vec4(mesh_position, 1.0) * objects[gl_InstanceIndex].relative_from_object : relative;
    vec3 stone_position = ashfx_stone_position_(object.stone, at_rest);
    vec3 stone_normal = ashfx_facet_unit_(object.stone_from_normal * facet_normal);
    v_normal = DEFORMED || !FLAT_SHADED ? world_normal() : object.stone.axes * stone_normal;
    if (FLAT_SHADED) {
        AshfxFacet facet = ashfx_facet_at_(ashfx_facet_lattice_(object.crystal.facets, stone_normal), stone_position, stone_normal);
        vec3 to_eye = (object.eye.xyz - stone_position * object.eye.w) * facet.frame;
        vec3 through = ashfx_ambient(view.lights, TWO_SIDED && to_eye.z < 0.0 ? v_normal : -v_normal);
        v_shading = vec4[](vec4(through, 0.0), vec4(to_eye, facet.uv.x), vec4(object.to_light * facet.frame, facet.uv.y));
    } else {
        vec3 even = ashfx_ambient_even_(view.lights, v_normal);
        v_shading = vec4[](vec4(even, 0.0), vec4(stone_position, 0.0), vec4(stone_normal, 0.0));
    }
}

// The UV in the ink's image, and for a level the layer.
vec3 ink_place() {
    return INK == INK_LEVEL ? ashfx_ink_place(members[gl_InstanceIndex], ink.xy) : ink.xyz;
}

void main() {
    vec3 relative = project();
    v_instance = gl_InstanceIndex;
    if (TEXTURED || SIDE_FLAGS != 0u) {
        v_uvs = vec4(uv, second_uv);
    }
    if (VERTEX_COLORS) {
        v_color = color;
    }
    v_relative = relative;
    if (SHADING == SHADING_CRYSTAL) {
        pass_crystal(crystal_objects[gl_InstanceIndex], relative);
    } else if (SHADING == SHADING_LIT || SHADING == SHADING_TOON || EDGE || INK != INK_NONE) {
        pass_lit(relative);
    }
    vec3 rest_position = DEFORMED ? mesh_position : position;
    if (INK != INK_NONE) {
        v_ink = INK == INK_VERTEX ? ashfx_ink_varying(ink) : vec4(ink_place(), 0.0);
        v_ink_point = INK == INK_LEVEL
            ? ashfx_ink_point(members[gl_InstanceIndex], rest_position) : ashfx_ink_point(layers.ink, rest_position);
    }
    if (INK == INK_ATLAS || INK == INK_LEVEL || SCRATCHED || DEFORMED) {
        // The w is 1, in a form that the compiler cannot fold: a constant would not be interpolated.
        v_rest_position = vec4(rest_position, abs(draw.winding));
        v_rest_normal = DEFORMED ? mesh_normal : normal;
        v_layer_uvs = vec4(ink_place().xy, scratch_uv);
    }
}
