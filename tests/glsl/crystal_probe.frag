#version 450

// Runs one function of the includes on a point that the CPU chose for each pixel.
// variant: ASHFX_NO_DERIVATIVES

#include <ashfx/crystal.glsl>

// `Function` in tests/crystal/probe.rs.
layout(constant_id = 0) const uint FUNCTION = 0;
const uint SHARDS = 0, CRYSTAL_WITH_UVS = 1, CRYSTAL = 2, FACET_NORMAL = 3, LIT = 4, AMBIENT = 5;

struct Point {
    vec3 position;
    float shadow;
    vec3 normal;
    float u;
    vec3 to_eye;
    float v;
};

layout(binding = 0) uniform Setup {
    AshfxLights lights;
    AshfxCrystal crystal;
    AshfxStone stone;
    vec3 color;
    float roughness;
};
layout(binding = 1) readonly buffer Points { Point points[]; };
layout(push_constant) uniform Picture { uint width; };

layout(location = 0) out vec4 result;

vec3 shade(AshfxFacet facet, Point point) {
    AshfxCrystalSurface surface = ashfx_crystal(crystal, facet, color, point.to_eye);
    return ashfx_crystal_lit(lights, surface, point.to_eye, point.shadow);
}

#ifdef ASHFX_NO_DERIVATIVES

// The function CRYSTAL, with gradients from the points beside this one.
void main() {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    Point point = points[pixel.y * width + pixel.x];
    Point x = points[pixel.y * width + (pixel.x ^ 1u)], y = points[(pixel.y ^ 1u) * width + pixel.x];
    vec2 toward = 1.0 - 2.0 * vec2(pixel & 1u);
    mat2x3 position_per_pixel = mat2x3((x.position - point.position) * toward.x, (y.position - point.position) * toward.y);
    mat2x3 normal_per_pixel = mat2x3((x.normal - point.normal) * toward.x, (y.normal - point.normal) * toward.y);
    AshfxFacet facet = ashfx_facet_grad(
        crystal.facets, stone, point.position, point.normal, position_per_pixel, normal_per_pixel);
    result = vec4(shade(facet, point), 0.0);
}

#else

void main() {
    Point point = points[uint(gl_FragCoord.y) * width + uint(gl_FragCoord.x)];
    vec2 uv = vec2(point.u, point.v);
    result = vec4(0.0);
    if (FUNCTION == SHARDS) {
        result.xy = vec2(ashfx_shards_direct(uv, crystal.angle.x), ashfx_shards(uv, crystal.angle.x));
    } else if (FUNCTION == CRYSTAL_WITH_UVS) {
        result.rgb = shade(ashfx_facet(mat3(1, 0, 0, 0, 1, 0, point.normal), uv), point);
    } else if (FUNCTION == CRYSTAL) {
        result.rgb = shade(ashfx_facet(crystal.facets, stone, point.position, point.normal), point);
    } else if (FUNCTION == FACET_NORMAL) {
        result.xyz = ashfx_facet(crystal.facets, stone, point.position, point.normal).frame[2];
    } else if (FUNCTION == LIT) {
        result.rgb = ashfx_lit(lights, color, roughness, point.normal, point.to_eye, point.shadow);
    } else if (FUNCTION == AMBIENT) {
        result.rgb = ashfx_ambient(lights, point.normal);
    }
}

#endif
