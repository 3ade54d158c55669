#version 450
// Counts texels in blocks of 64 by 64: those of each team, or with MASK those that are clear.

// variant: MASK

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0) writeonly buffer Counts { uvec4 counts[]; };
layout(binding = 2) uniform sampler2D image;

shared uvec4 of_thread[64];

void main() {
    ivec2 size = textureSize(image, 0), corner = 8 * ivec2(gl_GlobalInvocationID.xy);
    uvec4 count = uvec4(0u);
    if (all(lessThan(corner, size))) {
#ifdef MASK
        for (int i = 0; i < 16; i++) {
            vec4 four = textureGather(image, vec2(corner + 2 * ivec2(i & 3, i >> 2) + 1) / vec2(size));
            count += uvec4(greaterThan(four, vec4(0.99)));
        }
#else
        for (int i = 0; i < 64; i++) {
            // The teams are red, green, blue and white.
            vec4 paint = texelFetch(image, corner + ivec2(i & 7, i >> 3), 0);
            float white = min(min(paint.r, paint.g), paint.b);
            vec4 teams = vec4(paint.rgb - white, white);
            float most = max(max(teams.x, teams.y), max(teams.z, teams.w));
            count += paint.a >= 0.5 ? uvec4(equal(teams, vec4(most))) : uvec4(0u);
        }
#endif
    }
    of_thread[gl_LocalInvocationIndex] = count;
    barrier();
    if (gl_LocalInvocationIndex == 0u) {
        for (int i = 1; i < 64; i++) {
            count += of_thread[i];
        }
        counts[gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x] = count;
    }
}
