// From object.vert to object.frag. Each defines VARYING as its direction.
//
// Only 16 locations are guaranteed, and the position and the clip distances take three. These take the
// other 13. A driver drops those that a pipeline's switches leave unused. For lavapipe, which does not,
// `Variant::unwritten_varyings` lists them by location.

// A module with DEPTH writes no color, and has only the varyings that say whether there is a
// surface. The others are plain variables there, which the compiler drops.
#ifdef DEPTH
#define FOR_COLOR(index)
#else
#define FOR_COLOR(index) layout(location = index) VARYING
#endif

// The index into `objects` and `crystal_objects`.
layout(location = 0) flat VARYING int v_instance;
// Both sets of UVs.
layout(location = 1) VARYING vec4 v_uvs;
FOR_COLOR(5) vec3 v_relative;
FOR_COLOR(6) vec3 v_normal;
layout(location = 7) VARYING vec4 v_color;

// These look up ink and scratches, so they must not stray beyond the triangle under MSAA. The w of
// the position is 1, for CORRECT_CENTROIDS.
layout(location = 2) centroid VARYING vec4 v_rest_position;
layout(location = 3) centroid VARYING vec3 v_rest_normal;
// The ink's atlas in xy, and the wear map in zw.
layout(location = 4) centroid VARYING vec4 v_layer_uvs;
// Atlas UVs at the pixel's center, or with INK_VERTEX the paint itself.
FOR_COLOR(8) vec4 v_ink;
FOR_COLOR(9) vec3 v_ink_point;

// Shading terms from the vertex stage. A pipeline uses one of these sets.
//
//                               [0]                 [1]                       [2]
//     lit                       the three terms of `AshfxAmbient`
//     lit, TANGENTS             the tangent; with   with DEFORMED, the        ambient.along_eye
//                               DEFORMED, at rest   position at rest
//     crystal                   ambient.even        position in the stone     normal in the stone
//     crystal, FLAT_SHADED      ambient light       vector to the eye, and u  vector to the light, and v
//                               that comes through  (these two in the facet's basis)
FOR_COLOR(10) vec4 v_shading[3];
