#version 450

// A host's vertex stage, which knows nothing of ashfx, and moves its vertices.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;

layout(push_constant) uniform Constants {
    mat4 clip_from_object;
    vec4 front;
    vec4 back;
    float inflate;
};

invariant gl_Position;

void main() {
    gl_Position = clip_from_object * vec4(position + normal * inflate, 1.0);
}
