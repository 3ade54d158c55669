// What outline.vert and outline.frag share. Each defines VARYING as its direction.

// Its twin is in src/surface/outline.rs.
layout(push_constant) uniform Outline {
    vec4 of_surfaces[3];
    // The linear function of a relative position that gives the width of a pixel there.
    vec4 pixel_size;
    vec3 color;
    float width;
    // Pixels to one unit of normalized device coordinates.
    vec2 pixels_per_unit;
    // The least crease angle that has a line, in the unit that edges store theirs in.
    float crease;
    // Where each list starts in its buffer, in words.
    uint edges;
    uint positions;
    uint position_stride;
    uint normals;
    uint uvs;
    uint colors;
    // -1 if the pose mirrors the edges that are drawn.
    float handedness;
} outline;

// In pixels. x: how far the point lies before the line's start. y: past its end. z: to its side. w: the line's radius.
layout(location = 0) noperspective VARYING vec4 v_line;
// The surface beside the edge: its UV, the alpha of its vertex color, and the alpha below which it has no line.
layout(location = 1) VARYING vec4 v_cutout;
layout(location = 2) VARYING mat3x4 v_scratch;
