#version 450

// Copies each sample of a picture to a pixel of its own.

// variant: MULTISAMPLED

#ifdef MULTISAMPLED
layout(binding = 0) uniform sampler2DMS picture;
#else
layout(binding = 0) uniform sampler2D picture;
#endif

layout(push_constant) uniform Constants { int samples; };

layout(location = 0) out vec4 color;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    color = texelFetch(picture, ivec2(at.x / samples, at.y), at.x % samples);
}
