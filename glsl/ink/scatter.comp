#version 450
// Puts uploaded lines of eight vertices in their places.

layout(local_size_x = 128) in;

struct Line {
    uvec4 low;
    uvec4 high;
};

layout(push_constant) uniform Constants {
    uint count;
};

layout(binding = 0) readonly buffer Places { uint places[]; };
layout(binding = 1) readonly buffer Uploaded { Line uploaded[]; };
layout(binding = 2) writeonly buffer Attribute { Line lines[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id < count) {
        lines[places[id]] = uploaded[id];
    }
}
