#version 450

// One line of an outline. It has round ends, is masked as its object is, and is left out where the
// surface beside it is cut out or scratched away.

// variant: MSAA

#define OUTLINE
#include "fragment.glsl"

#define VARYING in
#include "outline.glsl"

bool has_surface() {
    vec2 uv = HAS(UV_TRANSFORMS) ? vec3(v_cutout.xy, 1.0) * layers.side.uv_transforms[FRONT_TEXTURE] : v_cutout.xy;
    float alpha = v_cutout.z * (TEXTURED ? textureLod(front_texture, uv, 0.0).a : 1.0);
    float left = SCRATCHED ? ashfx_scratch(wear_map, v_scratch, v_scratch[1].w > -0.5) : 1.0;
    // Under dirt there is still a surface.
    left = SCRATCHED ? max(left, float(layers.scratch.coat_count)) : left;
    return all(greaterThanEqual(vec2(alpha, left), vec2(max(v_cutout.w, HAS(BLEND) ? FAINT : 0.0), 0.5)));
}

void main() {
    AshfxFragment fragment = ashfx_fragment_();
    uint samples = ashfx_panel_samples_(fragment);
    bool is_kept = true;
    if (LINES != LINES_CUT) {
        samples &= PLANES != 0u || SPHERE ? ashfx_cut_samples_(fragment) : ASHFX_ALL_SAMPLES;
        is_kept = has_surface();
    }
    // Round the two ends. The sides need no test, since they are the quad's own edges.
    float beyond = max(v_line.x, v_line.y);
    bool is_inside = any(bvec2(beyond <= 0.0, length(vec2(beyond, v_line.z)) <= v_line.w));
    write(outline.color, 1.0);
    ashfx_keep(all(bvec2(is_kept, is_inside)) ? samples : 0u);
}
