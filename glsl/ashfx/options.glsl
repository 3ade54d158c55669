// Options that fit the includes to a host's shader. Define any of these before the first include.
//
//     ASHFX_SEPARATE_SAMPLERS   Each image argument becomes two: a texture, and then a sampler.
//     ASHFX_NONUNIFORM          An image argument may differ between invocations, as an element of a
//                               bindless array does. The shader enables GL_EXT_nonuniform_qualifier.
//     ASHFX_NO_DERIVATIVES      A fragment shader takes no derivative, as when it shades a visibility
//                               buffer. It then calls the `_grad` forms, as other stages always do.

#ifndef ASHFX_OPTIONS_GLSL
#define ASHFX_OPTIONS_GLSL

// The rest is private, as is every name in the includes that ends in `_`.

// Slang has no macro for the stage, but checks only the functions that an entry point reaches.
#if (defined(GL_FRAGMENT_SHADER) || defined(__SLANG__)) && !defined(ASHFX_NO_DERIVATIVES)
#define ASHFX_DERIVATIVES_
#endif

// A matrix in a struct of parameters. GLSL's columns are Slang's rows, and by default Slang
// would read them from the wrong bytes.
#ifdef __SLANG__
#define ASHFX_MATRIX_(columns, rows) matrix<float, columns, rows, kRowMajorMatrixLayout>
#else
#define ASHFX_MATRIX_(columns, rows) mat##columns##x##rows
#endif

// The qualifier does not pass through a function's argument, so it goes where the image is read.
#ifdef ASHFX_NONUNIFORM
#define ASHFX_QUALIFIED_(image) nonuniformEXT(image)
#else
#define ASHFX_QUALIFIED_(image) image
#endif

// These declare an image argument, pass it on, and read it. GLSL lets a texture and a sampler be
// combined only in the call that reads them.
#if defined(ASHFX_SEPARATE_SAMPLERS) && defined(__SLANG__)
#define ASHFX_IMAGE_(name) Texture2D name, SamplerState name##_sampler
#define ASHFX_ARRAY_(name) Texture2DArray name, SamplerState name##_sampler
#define ASHFX_SHADOW_(name) Texture2DArray name, SamplerComparisonState name##_sampler
#define ASHFX_READ_(type, name) name, name##_sampler

// Slang cannot combine them at all, so GLSL's calls get forms that take the two.
ivec2 textureSize(Texture2D image, SamplerState filtering, int level) {
    uint width, height, levels;
    image.GetDimensions(level, width, height, levels);
    return ivec2(width, height);
}
ivec3 textureSize<Sampler>(Texture2DArray image, Sampler filtering, int level) {
    uint width, height, layers, levels;
    image.GetDimensions(level, width, height, layers, levels);
    return ivec3(width, height, layers);
}
int textureQueryLevels(Texture2D image, SamplerState filtering) {
    uint width, height, levels;
    image.GetDimensions(0, width, height, levels);
    return int(levels);
}
vec4 texelFetch(Texture2D image, SamplerState filtering, ivec2 at, int level) {
    return image.Load(ivec3(at, level));
}
vec4 textureLod(Texture2D image, SamplerState filtering, vec2 at, float level) {
    return image.SampleLevel(filtering, at, level);
}
vec4 textureLod(Texture2DArray image, SamplerState filtering, vec3 at, float level) {
    return image.SampleLevel(filtering, at, level);
}
// The includes pass only gradients of zero.
float textureGrad(Texture2DArray image, SamplerComparisonState comparing, vec4 at, vec2 dx, vec2 dy) {
    return image.SampleCmpLevelZero(comparing, at.xyz, at.w);
}
#elif defined(ASHFX_SEPARATE_SAMPLERS)
#define ASHFX_IMAGE_(name) texture2D name, sampler name##_sampler
#define ASHFX_ARRAY_(name) texture2DArray name, sampler name##_sampler
#define ASHFX_SHADOW_(name) texture2DArray name, samplerShadow name##_sampler
#define ASHFX_READ_(type, name) ASHFX_QUALIFIED_(type(name, name##_sampler))
#else
#define ASHFX_IMAGE_(name) sampler2D name
#define ASHFX_ARRAY_(name) sampler2DArray name
#define ASHFX_SHADOW_(name) sampler2DArrayShadow name
#define ASHFX_READ_(type, name) ASHFX_QUALIFIED_(name)
#endif

#ifdef ASHFX_SEPARATE_SAMPLERS
#define ASHFX_PAIR_(image, image_sampler) image, image_sampler
#else
#define ASHFX_PAIR_(image, image_sampler) image
#endif
#define ASHFX_PASS_(name) ASHFX_PAIR_(name, name##_sampler)

#endif
