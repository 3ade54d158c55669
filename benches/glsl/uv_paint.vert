#version 450
// Draws triangles where the atlas has them, each with a splat that is near it.

struct Job {
    // In the mesh's space.
    vec3 center;
    float outer;
    float steepness;
    uint color;
    uint triangle;
};
struct Corner {
    vec4 position;
    vec4 uv;
};

layout(binding = 0) readonly buffer Jobs { Job jobs[]; };
layout(binding = 1) readonly buffer Corners { Corner corners[]; };

layout(location = 0) out vec3 v_from_center;
layout(location = 1) flat out vec4 v_color_and_outer;

void main() {
    Job job = jobs[gl_VertexIndex / 3];
    Corner corner = corners[3u * job.triangle + gl_VertexIndex % 3];
    // In units over which the amount falls by 1.
    v_from_center = (corner.position.xyz - job.center) * job.steepness;
    v_color_and_outer = vec4(unpackUnorm4x8(job.color).rgb, job.outer * job.steepness);
    gl_Position = vec4(2.0 * corner.uv.xy - 1.0, 0.0, 1.0);
}
