#version 450

// Morphs and skins one vertex a thread, as src/mesh/pose/vertices.rs does on the CPU.

layout(local_size_x = 64) in;

// For each vertex, where its record starts; and then the records, which src/skinning/kernel.rs describes.
layout(std430, binding = 0) readonly buffer Rig {
    uint rig[];
};

// Three rows for each joint, and then the morph weights, four at a time.
layout(std430, binding = 1) readonly buffer Pose {
    vec4 pose[];
};

// The positions and then the normals, tightly packed.
layout(std430, binding = 2) writeonly buffer Vertices {
    float vertices[];
};

layout(push_constant) uniform Constants {
    uint vertex_count;
    uint first_weights;
    uint is_morphed;
};

float read_float(inout uint at) {
    return uintBitsToFloat(rig[at++]);
}

vec3 read_vector(inout uint at) {
    at += 3;
    return uintBitsToFloat(uvec3(rig[at - 3], rig[at - 2], rig[at - 1]));
}

void write_vector(uint index, vec3 value) {
    vertices[3 * index] = value.x;
    vertices[3 * index + 1] = value.y;
    vertices[3 * index + 2] = value.z;
}

void main() {
    uint vertex = gl_GlobalInvocationID.x + gl_WorkGroupID.y * gl_NumWorkGroups.x * gl_WorkGroupSize.x;
    if (vertex >= vertex_count) {
        return;
    }
    uint at = rig[vertex];
    vec3 rest_normal = read_vector(at), normal = rest_normal, position = vec3(0.0);
    // Its columns are the rows of the joints' mean matrix.
    mat3 linear = mat3(0.0);
    for (uint terms = rig[at++]; terms > 0; terms--) {
        float blend = read_float(at);
        vec3 point = read_vector(at);
        uint joints = rig[at++], targets = rig[at++], after_targets = at + 7 * targets;
        while (is_morphed != 0 && at < after_targets) {
            uint target = rig[at++];
            float weight = pose[first_weights + target / 4][target % 4];
            point += weight * read_vector(at);
            normal += weight * blend * read_vector(at);
        }
        at = after_targets;
        mat3x4 rows = mat3x4(joints == 0 ? 1.0 : 0.0);
        for (; joints > 0; joints--) {
            uint first = 3 * rig[at++];
            rows += read_float(at) * mat3x4(pose[first], pose[first + 1], pose[first + 2]);
        }
        position += blend * (vec4(point, 1.0) * rows);
        linear += blend * mat3(rows);
    }

    // The cofactor matrix is the inverse transpose up to scale, and exists even if the matrix is singular.
    mat3 cofactors = mat3(cross(linear[1], linear[2]), cross(linear[2], linear[0]), cross(linear[0], linear[1]));
    normal = normal * cofactors * (dot(linear[0], cofactors[0]) < 0.0 ? -1.0 : 1.0);
    float size = length(normal);
    write_vector(vertex, position);
    write_vector(vertex_count + vertex, size > 0.0 && !isinf(size) ? normal / size : rest_normal);
}
