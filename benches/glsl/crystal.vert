#version 450

#define VARYING out
#include "crystal.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;

void main() {
    gl_Position = clip_from_world * vec4(position, 1.0);
    v_through = ashfx_ambient(lights, -normal);
    // These stand in for an artist's UVs and tangents, and make the two pictures alike.
    AshfxFacet facet = ashfx_flat_facet(crystal.facets, position, normal);
    v_uv = facet.uv;
    v_to_eye = (eye - position) * facet.frame;
    v_to_light = lights.to_light * facet.frame;
}
