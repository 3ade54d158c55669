// Stamps, which are the images of brushes, as `canvas::Stamps` uploads them. The includer declares `uint words[]`.

// From 0 to 255. `first` is the index of the image's first byte.
float stamp_texel(uint first, ivec2 size, ivec2 at) {
    at = clamp(at, ivec2(0), size - 1);
    uint index = first + uint(at.y * size.x + at.x);
    return float((words[index >> 2u] >> (8u * (index & 3u))) & 0xffu);
}

// Filters a stamp at a point, from 0 to 1. It covers the square from -1 to 1, with +y at its top, and is 0 outside.
// `stamp.x` is the index of its first byte, and `stamp.y` its width, with its height in the high 16 bits.
float stamp_at(uvec2 stamp, vec2 p) {
    ivec2 size = ivec2(stamp.y & 0xffffu, stamp.y >> 16u);
    vec2 at = clamp(vec2(0.5, -0.5) * p + 0.5, 0.0, 1.0) * vec2(size) - 0.5;
    ivec2 corner = ivec2(floor(at));
    vec2 f = fract(at);
    vec2 top = vec2(stamp_texel(stamp.x, size, corner), stamp_texel(stamp.x, size, corner + ivec2(1, 0)));
    vec2 bottom =
        vec2(stamp_texel(stamp.x, size, corner + ivec2(0, 1)), stamp_texel(stamp.x, size, corner + 1));
    vec2 column = mix(top, bottom, f.y);
    return max(abs(p.x), abs(p.y)) <= 1.0 ? mix(column.x, column.y, f.x) / 255.0 : 0.0;
}
