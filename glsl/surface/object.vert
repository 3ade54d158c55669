#version 450

// DEPTH has only the outputs that decide whether there is a surface.

// variant: LAYERS
// variant: CRYSTAL
// variant: LAYERS.CRYSTAL
// variant: CLIP
// variant: CLIP.LAYERS
// variant: CLIP.CRYSTAL
// variant: CLIP.LAYERS.CRYSTAL
// variant: DEPTH.LAYERS
// variant: CLIP.DEPTH.LAYERS

#include "place.glsl"
#include "effects.glsl"

layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 ink;
layout(location = 4) in vec2 scratch_uv;
layout(location = 5) in vec3 color;

#define VARYING out
#include "varyings.glsl"

#include "crystal_vertex.glsl"

void main() {
    mat3x4 transform = object.relative_from_object;
    vec3 relative = place();

    if (SHADING > SHADING_UNLIT || EDGE || INK != INK_NONE) {
        // Cofactors carry normals through any scale, with no inverse.
        vec3 x = transform[0].xyz, y = transform[1].xyz, z = transform[2].xyz;
        vec3 turned = normal * mat3(cross(y, z), cross(z, x), cross(x, y));
        turned *= object.handedness / max(max(abs(turned.x), abs(turned.y)), max(abs(turned.z), 1e-37));
        v_normal = ashfx_facet_unit(turned);
        v_relative = relative;
    }
    vec2 spare = uv;
    if (SHADING > SHADING_UNLIT) {
        AshfxAmbient ambient = ashfx_ambient_terms(view.lights, v_normal, way_to_eye(relative));
        v_ambient_even = ambient.even;
        v_ambient_along_normal = vec4(ambient.along_normal, ambient.along_eye.z);
        spare = SPARE_IS_AMBIENT ? ambient.along_eye.xy : spare;
    }
    v_spare_x = spare.x, v_spare_y = spare.y;
    if (IS_CRYSTAL) {
        pass_crystal(relative, v_normal);
    }
    if (VERTEX_COLORS) {
        v_color = color;
    }
    if (INK != INK_NONE) {
        v_ink_point = ashfx_ink_point(effects.ink, position);
        v_ink = INK == INK_VERTEX ? ashfx_ink_varying(ink) : ink;
    }
    if (INK == INK_ATLAS) {
        // A constant would be folded away.
        v_ink_centroid = vec3(ink.xy, abs(object.handedness));
    }
    if (SCRATCHED) {
        v_scratch_point = ashfx_scratch_point(effects.scratch, position, normal, scratch_uv);
    }
}
