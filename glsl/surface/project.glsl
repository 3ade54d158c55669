// Projects a vertex, in the same way for every stage that draws an object.

#include "common.glsl"

#ifdef CLIP
#include <ashfx/clip.glsl>
#endif

layout(location = 0) in vec3 position;

invariant gl_Position;

// Returns the relative position.
vec3 project() {
    vec3 relative = vec4(position, 1.0) * objects[gl_InstanceIndex].relative_from_object;
    gl_Position = (COUNTS ? ashfx_draw.clip_from_relative : view.clip_from_relative) * vec4(relative, 1.0);
#ifdef CLIP
    ashfx_clip(relative, objects[gl_InstanceIndex].clip_plane);
#endif
    return relative;
}
