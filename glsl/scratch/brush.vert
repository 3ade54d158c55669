#version 450
// One instance is a `scratch::quad::Quad`: a rectangle of the wear map around a brush's mark on one
// triangle. Each matrix is affine in the rectangle's own coordinates, which run from -1 to 1.

layout(location = 0) in mat3x4 brush_from_corner;
layout(location = 3) in mat3x4 edges_from_corner;
layout(location = 6) in mat3x2 texel_from_corner;
layout(location = 9) in vec4 bounds;
layout(location = 10) in vec4 shape;
layout(location = 11) in uvec2 stamp;

layout(push_constant) uniform Constants {
    // Of the wear map, in texels.
    float side;
    float wipes;
};

layout(location = 0) out vec4 v_brush;
layout(location = 1) out vec3 v_edges;
layout(location = 2) out vec4 v_sides;
layout(location = 3) flat out vec4 v_shape;
layout(location = 4) flat out uvec2 v_stamp;

void main() {
    vec3 corner = vec3(2 * (gl_VertexIndex & 1) - 1, (gl_VertexIndex & 2) - 1, 1.0);
    vec2 texel = texel_from_corner * corner;
    v_brush = brush_from_corner * corner;
    v_edges = (edges_from_corner * corner).xyz;
    v_sides = vec4(texel - bounds.xy, bounds.zw - texel);
    v_shape = shape;
    v_stamp = stamp;
    gl_Position = vec4(texel * (2.0 / side) - 1.0, 0.0, 1.0);
}
