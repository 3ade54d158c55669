// Brush images, as `canvas::Stamps` uploads them. The includer declares `uint words[]`.

float stamp_texel(uint first, ivec2 size, ivec2 at) {
    at = clamp(at, ivec2(0), size - 1);
    uint index = first + uint(at.y * size.x + at.x);
    return float((words[index >> 2u] >> (8u * (index & 3u))) & 0xffu);
}

// The image over the square from -1 to 1, with +y at its top, and 0 outside.
// `stamp` is its first byte, then its width with its height in the high half.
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
