// ashfx for C99 and C++11: comic panels, ink, cuts, scratch-off covers and crystal for Vulkan renderers.
// Generated from the crate's source by cbindgen; the manual is docs/c.md. License: MIT or Apache-2.0.
//
// Calls     Each returns an AshfxStatus, and ashfx_error_message() says why one failed. None submits or
//           waits. A pointer may be null only where its comment says so, or if its count is 0.
// Structs   One that opens with `struct_size` is filled by its init function, and then changed:
//               AshfxSplat splat;
//               ashfx_splat_init(&splat, sizeof splat);        // C
//               auto splat = ashfx_defaults(ashfx_splat_init); // C++
//           Wherever a function takes `size`, pass the `sizeof` the struct before it. Both let a
//           program run with later releases of the library. No call keeps a pointer to a struct.
// Handles   Destroy each whenever you like, and in any order but for the gpu, which goes last. What is on
//           the device is freed once the frames that may use it have finished. What was made from a
//           handle does not need it to live on. Destroying null does nothing.
// Threads   Any thread may call. Calls that take the same handle as `const` may run at the same time;
//           one that takes it without needs it alone.
// Units     The world is right-handed with Y up, and front faces are counter-clockwise. Colors are linear
//           RGB, angles are radians, and lengths are world units.

#ifndef ASHFX_H
#define ASHFX_H

#include <stddef.h>
#include <stdint.h>

// Include volk, or whatever else brings Vulkan, before this. No Vulkan function is linked.
#ifndef VULKAN_CORE_H_
#include <vulkan/vulkan_core.h>
#endif

typedef struct AshfxVec2 {
    float x, y;
} AshfxVec2;

typedef struct AshfxVec3 {
    float x, y, z;
} AshfxVec3;

// An index that names nothing.
#define ASHFX_NONE 4294967295

// For `newest_finished`, while no frame has finished.
#define ASHFX_NO_FRAME 18446744073709551615ull

// How many teams score.
#define ASHFX_TEAMS 4

// The most coats of dirt.
#define ASHFX_MAX_COATS 8

// The most planes in a cutter.
#define ASHFX_MAX_PLANES 6

// The most cascades of a shadow map.
#define ASHFX_MAX_CASCADES 4

// The most corners of a panel.
#define ASHFX_MAX_CORNERS 16

// Every phase's bit.
#define ASHFX_ALL_PHASES 255

// The result of a call. After any error but `ASHFX_STATUS_INTERNAL`, what existed before the call is intact.
enum AshfxStatus
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // It worked.
    ASHFX_STATUS_OK,
    // An argument is unusable: a null pointer, a bad enum, a wrong size or a value out of range.
    ASHFX_STATUS_INVALID,
    // A count or size is past a limit of ashfx or of the device.
    ASHFX_STATUS_LIMIT,
    // The driver, device or target lacks something.
    ASHFX_STATUS_UNSUPPORTED,
    // Device memory, or the driver's own, ran out.
    ASHFX_STATUS_OUT_OF_MEMORY,
    // The device was lost.
    ASHFX_STATUS_DEVICE_LOST,
    // Another Vulkan call failed.
    ASHFX_STATUS_VULKAN,
    // Saved state is damaged, or belongs to another surface.
    ASHFX_STATUS_SAVED,
    // A bug in ashfx. Destroy the handles that the call was given.
    ASHFX_STATUS_INTERNAL,
};
#ifndef __cplusplus
typedef uint32_t AshfxStatus;
#endif // __cplusplus

// What a pass is for, and when its world is drawn.
enum AshfxMode
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // The world may be in the depth buffer before the panels are drawn.
    ASHFX_MODE_WORLD_FIRST,
    // Depth is clear, and the world follows the panels. This saves two passes over each panel.
    ASHFX_MODE_PANELS_FIRST,
    // A shadow map.
    ASHFX_MODE_SHADOW,
};
#ifndef __cplusplus
typedef uint32_t AshfxMode;
#endif // __cplusplus

// A built-in mesh, about 1 across and centered on the origin.
enum AshfxShape
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // A square that faces +Z.
    ASHFX_SHAPE_QUAD,
    // A cube.
    ASHFX_SHAPE_CUBE,
    // A sphere.
    ASHFX_SHAPE_SPHERE,
    // A ring around the Y axis.
    ASHFX_SHAPE_TORUS,
    // A trefoil knot that faces +Z.
    ASHFX_SHAPE_KNOT,
    // A brilliant cut, with its table facing +Y.
    ASHFX_SHAPE_GEM,
};
#ifndef __cplusplus
typedef uint32_t AshfxShape;
#endif // __cplusplus

// Where an ink keeps its paint.
enum AshfxInkStorage
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // In an image, through an atlas that is made for the mesh. It works on any mesh.
    ASHFX_INK_STORAGE_ATLAS,
    // In an image, through `lightmap_uvs`. The vertices stay yours.
    ASHFX_INK_STORAGE_LIGHTMAP,
    // On the vertices. It suits dense meshes.
    ASHFX_INK_STORAGE_VERTEX,
};
#ifndef __cplusplus
typedef uint32_t AshfxInkStorage;
#endif // __cplusplus

// Which surface counts for the score. All of it takes paint.
enum AshfxScored
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // All of it. For a member: whatever its level says.
    ASHFX_SCORED_DEFAULT,
    // All of it.
    ASHFX_SCORED_ALL,
    // What faces within 45 degrees of +Y.
    ASHFX_SCORED_FLOORS,
    // The triangles in `scored_triangles`.
    ASHFX_SCORED_TRIANGLES,
};
#ifndef __cplusplus
typedef uint32_t AshfxScored;
#endif // __cplusplus

// Whether ink needs a clear line from a splat's center.
enum AshfxBlocked
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // If the splat has a direction.
    ASHFX_BLOCKED_IF_DIRECTED,
    // It does.
    ASHFX_BLOCKED_ALWAYS,
    // It floods all that it touches.
    ASHFX_BLOCKED_NEVER,
};
#ifndef __cplusplus
typedef uint32_t AshfxBlocked;
#endif // __cplusplus

// What a splat's radii are measured from.
enum AshfxSplatShape
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // The center.
    ASHFX_SPLAT_SHAPE_ROUND,
    // The line from `from` to the center.
    ASHFX_SPLAT_SHAPE_STROKE,
    // The plane of `image`, which covers a square of side `2 * outer` around the center.
    ASHFX_SPLAT_SHAPE_IMAGE,
};
#ifndef __cplusplus
typedef uint32_t AshfxSplatShape;
#endif // __cplusplus

// What a step draws, or a ray meets.
enum AshfxSubject
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // Nothing.
    ASHFX_SUBJECT_NONE,
    // The surface of an item, an object, a member or a mesh.
    ASHFX_SUBJECT_ITEM,
    // The cap of an item or an object.
    ASHFX_SUBJECT_CAP,
    // The fill or the border of a panel.
    ASHFX_SUBJECT_FRONT,
    // The back of a panel.
    ASHFX_SUBJECT_BACK,
};
#ifndef __cplusplus
typedef uint32_t AshfxSubject;
#endif // __cplusplus

// How a surface lies in a scratch's wear map. Each moves with the object.
enum AshfxMapping
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // A projector along the object's -Z, fitted to its bounds.
    ASHFX_MAPPING_FITTED,
    // A projector of parallel rays, whose view is `projector_spread` across.
    ASHFX_MAPPING_ORTHOGRAPHIC,
    // A projector of rays from a point, over an angle of `projector_spread`.
    ASHFX_MAPPING_PERSPECTIVE,
    // The mesh's own UVs.
    ASHFX_MAPPING_UV,
    // An atlas that is made for the mesh, so that all of any surface can be scratched.
    ASHFX_MAPPING_ATLAS,
    // The fitted projector, or an atlas of what it reaches where one layer of the mesh lies behind another.
    ASHFX_MAPPING_FRONT,
};
#ifndef __cplusplus
typedef uint32_t AshfxMapping;
#endif // __cplusplus

// A ready-made crystal.
enum AshfxCrystalPreset
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // Deep green, with long shards.
    ASHFX_CRYSTAL_PRESET_EMERALD,
    // Glowing orange, with broad shards.
    ASHFX_CRYSTAL_PRESET_AMBER,
    // Pale blue, with colored fringes.
    ASHFX_CRYSTAL_PRESET_AQUAMARINE,
    // Blood red, with small shards.
    ASHFX_CRYSTAL_PRESET_RUBY,
};
#ifndef __cplusplus
typedef uint32_t AshfxCrystalPreset;
#endif // __cplusplus

// The shape that cuts.
enum AshfxCutter
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // Removes what lies behind any plane: a section, or a section box.
    ASHFX_CUTTER_ANY_PLANE,
    // Removes only what lies behind every plane: a wedge.
    ASHFX_CUTTER_ALL_PLANES,
    // Removes the inside of a box.
    ASHFX_CUTTER_BOX,
    // Removes the inside of a sphere.
    ASHFX_CUTTER_SPHERE,
};
#ifndef __cplusplus
typedef uint32_t AshfxCutter;
#endif // __cplusplus

// What is printed on a panel's fill.
enum AshfxPattern
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // Nothing.
    ASHFX_PATTERN_NONE,
    // Dots that grow across the panel.
    ASHFX_PATTERN_HALFTONE,
    // Tapered lines that rush towards a point.
    ASHFX_PATTERN_SPEED_LINES,
};
#ifndef __cplusplus
typedef uint32_t AshfxPattern;
#endif // __cplusplus

// How much an item's shaders know of masks. The more they do, the fewer draws it takes.
enum AshfxShaders
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // Nothing. They are masked with stencil and depth.
    ASHFX_SHADERS_UNMODIFIED,
    // There is a pipeline for `ASHFX_ROLE_MASKED`, as there must be for any blended item.
    ASHFX_SHADERS_MASKING,
    // There are also pipelines for the clipped roles, if `shaderClipDistance` is enabled.
    ASHFX_SHADERS_CLIPPING,
    // The clipped vertex stage also takes each instance's plane from the plan's `clip_planes`. Items
    // of one batch then share a draw though their cuts differ.
    ASHFX_SHADERS_INSTANCE_CLIPPING,
};
#ifndef __cplusplus
typedef uint32_t AshfxShaders;
#endif // __cplusplus

// How light acts on a surface.
enum AshfxShading
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // Diffuse light with gloss.
    ASHFX_SHADING_LIT,
    // Not at all: the color reaches the target unchanged.
    ASHFX_SHADING_UNLIT,
    // As an anime gem.
    ASHFX_SHADING_CRYSTAL,
    // In flat bands, as in a comic.
    ASHFX_SHADING_TOON,
};
#ifndef __cplusplus
typedef uint32_t AshfxShading;
#endif // __cplusplus

// What a step is for. Make a pipeline for each role that your scenes can need.
enum AshfxRole
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // An item that shows whole. Both stages are yours.
    ASHFX_ROLE_PLAIN,
    // Content behind its panel. Both stages are yours.
    ASHFX_ROLE_WINDOWED,
    // The depth of a cut or bursting item with unmodified shaders. Your vertex stage, which declares
    // `invariant gl_Position`, with the role's `depth_spirv`.
    ASHFX_ROLE_MASKED_DEPTH,
    // The color of the same. Both stages are yours.
    ASHFX_ROLE_EQUAL,
    // An item whose fragment stage ends in `ashfx_mask()`.
    ASHFX_ROLE_MASKED,
    // An item whose vertex stage calls `ashfx_clip()`.
    ASHFX_ROLE_CLIPPED,
    // Counts the surfaces of a capped item. Your vertex stage, with the role's `depth_spirv`.
    ASHFX_ROLE_COUNT,
    // The same, with a vertex stage that calls `ashfx_clip()`, and no fragment stage.
    ASHFX_ROLE_CLIPPED_COUNT,
    // A flat cap. The role's `vertex_spirv`, with your stage that calls `ashfx_cap()`.
    ASHFX_ROLE_CAP,
    // A round cap. The same with `ashfx_curved_cap()`, and writing `gl_FragDepth`.
    ASHFX_ROLE_CURVED_CAP,
    // A panel's fill or back. The same with `ashfx_fill()`.
    ASHFX_ROLE_FILL,
    // A panel's border. The same with `ashfx_border()`.
    ASHFX_ROLE_BORDER,
    // Work on stencil and depth, with a pipeline that ashfx has made. It is also the number of the
    // roles above.
    ASHFX_ROLE_STENCIL,
};
#ifndef __cplusplus
typedef uint32_t AshfxRole;
#endif // __cplusplus

// A part of a frame, as a bit. Do work of your own between phases, or record them in several passes.
enum AshfxPhase
#ifdef __cplusplus
  : uint32_t
#endif // __cplusplus
 {
    // Opaque items that are in no panel, and the backs of panels.
    ASHFX_PHASE_WORLD = 1,
    // Clears the world's depth from inside the panels. A pass after a depth prepass skips it.
    ASHFX_PHASE_OPEN = 2,
    // Fills, at the far plane.
    ASHFX_PHASE_FILL = 4,
    // Opaque content, at its true depth.
    ASHFX_PHASE_CONTENT = 8,
    // Blended content, where it is seen through its panel.
    ASHFX_PHASE_BLENDED_CONTENT = 16,
    // Borders.
    ASHFX_PHASE_BORDER = 32,
    // Each panel's own depth, which hides what is drawn behind it later.
    ASHFX_PHASE_SEAL = 64,
    // All other blended items.
    ASHFX_PHASE_BLENDED = 128,
};
#ifndef __cplusplus
typedef uint32_t AshfxPhase;
#endif // __cplusplus

// An image with one channel, on the CPU: the shape of a splat or a brush, a noise, or an opacity.
typedef struct AshfxBitmap AshfxBitmap;

// Marks on surfaces: an ink, a level or a scratch. A function for one kind refuses the others.
// Changes take effect in their order when a frame prepares the canvas. Queries never wait, and
// answer as of the newest finished frame.
typedef struct AshfxCanvas AshfxCanvas;

// A canvas as it was at one time, for undo or network prediction.
typedef struct AshfxCheckpoint AshfxCheckpoint;

// A frame being recorded. Once it is prepared, threads can share it.
typedef struct AshfxFrame AshfxFrame;

// An immutable triangle mesh on the CPU. Threads can share it.
typedef struct AshfxGeometry AshfxGeometry;

// The host's device, borrowed. Any thread can make things from it.
typedef struct AshfxGpu AshfxGpu;

// Plans panels and cuts for your own shaders, in one pass. Threads can share it.
typedef struct AshfxMasks AshfxMasks;

// How an object looks under its ink and dirt. It belongs to no device, and costs only its memory.
typedef struct AshfxMaterial AshfxMaterial;

// A geometry on the device, for the built-in material.
typedef struct AshfxMesh AshfxMesh;

// The pieces of a sliced mesh.
typedef struct AshfxPieces AshfxPieces;

// A mesh in one pose, in its own space. It is immutable, and cheap to make: it skins only what queries
// come near. It serves the geometry that it was made for, and those of its canvases.
typedef struct AshfxPose AshfxPose;

// The positions and normals of one instance of a mesh on the device, as `ashfx_frame_skin` left them.
typedef struct AshfxPosedVertices AshfxPosedVertices;

// Saved state that is on its way from the device.
typedef struct AshfxSaving AshfxSaving;

// The built-in material's pipelines for one pass. Threads can share it.
typedef struct AshfxSurfaces AshfxSurfaces;

// An image with a sampler, for the built-in material.
typedef struct AshfxTexture AshfxTexture;

// What ashfx asks an allocator for. Later releases may add fields at its end.
typedef struct AshfxAllocationRequest {
    // What the memory is for. It lasts for the call.
    const char *name;
    // Its size, alignment and memory types.
    VkMemoryRequirements requirements;
    // What its memory type must have. With `HOST_VISIBLE`, it is mapped until it is freed.
    VkMemoryPropertyFlags required_flags;
    // What its memory type had better have.
    VkMemoryPropertyFlags preferred_flags;
    // Whether it is for a buffer, and not for an image with optimal tiling.
    VkBool32 is_linear;
    // If not null, the memory is dedicated to this buffer.
    VkBuffer dedicated_buffer;
    // If not null, the memory is dedicated to this image.
    VkImage dedicated_image;
} AshfxAllocationRequest;

// What an allocator answers with.
typedef struct AshfxAllocation {
    // The memory object. ashfx binds it.
    VkDeviceMemory memory;
    // Where the allocation starts in it.
    VkDeviceSize offset;
    // The allocation's first byte, if it is mapped.
    void *mapped;
    // What the other callbacks get, such as a `VmaAllocation`.
    void *handle;
} AshfxAllocation;

// Callbacks through which all device memory comes. Any thread that calls ashfx may call them. They
// do not call ashfx, and throw no exception.
typedef struct AshfxAllocator {
    // Set by `ashfx_allocator_init`.
    uint32_t struct_size;
    // The first argument of each callback, such as a `VmaAllocator`.
    void *user;
    // As `vmaAllocateMemory`.
    VkResult (*allocate)(void *user,
                         const struct AshfxAllocationRequest *request,
                         struct AshfxAllocation *allocation);
    // As `vmaFreeMemory`.
    void (*release)(void *user, void *handle);
    // As `vmaFlushAllocation`. It may be null if all mapped memory is coherent.
    VkResult (*flush)(void *user, void *handle, VkDeviceSize offset, VkDeviceSize size);
    // As `vmaInvalidateAllocation` of the whole. It may be null if all mapped memory is coherent.
    VkResult (*invalidate)(void *user, void *handle);
} AshfxAllocator;

// What a host tells ashfx about its device. The handles outlive the `AshfxGpu`.
typedef struct AshfxGpuDesc {
    // Set by `ashfx_gpu_desc_init`.
    uint32_t struct_size;
    // Where every Vulkan function comes from.
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    // The instance.
    VkInstance instance;
    // The device's physical device.
    VkPhysicalDevice physical_device;
    // The device.
    VkDevice device;
    // The family of the queue that you submit to. It supports graphics and compute.
    uint32_t queue_family;
    // The version that you asked of the instance: 1.1, the default, or later.
    uint32_t api_version;
    // The features that you enabled, or null. None is needed. `shaderClipDistance` makes cuts
    // cheaper, and `independentBlend` lets the built-in material draw among several attachments.
    const VkPhysicalDeviceFeatures *enabled_features;
    // Whether you enabled `VK_EXT_debug_utils`, through which objects get names.
    VkBool32 debug_utils;
    // Where device memory comes from, or null for an allocator of ashfx's own.
    const struct AshfxAllocator *allocator;
    // The cache for every pipeline, or null.
    VkPipelineCache pipeline_cache;
} AshfxGpuDesc;

// How long the device took over a part of a finished frame.
typedef struct AshfxTiming {
    // The frame's number.
    uint64_t frame;
    // `"ink"`, `"scratch"`, or a name from `ashfx_frame_start_timer`. It lasts as long as the gpu.
    const char *name;
    // The time, summed over the frame's timers of that name.
    double milliseconds;
} AshfxTiming;

// One of your passes. It has a depth attachment.
typedef struct AshfxTarget {
    // Set by `ashfx_target_init`.
    uint32_t struct_size;
    // What it is for.
    AshfxMode mode;
    // The render pass, which outlives what is made for it. Null stands for dynamic rendering.
    VkRenderPass render_pass;
    // With a render pass: the index of the subpass.
    uint32_t subpass;
    // How many color attachments there are; 1 by default.
    uint32_t color_attachment_count;
    // With dynamic rendering: the format of each.
    const VkFormat *color_formats;
    // With dynamic rendering: the format of the depth attachment.
    VkFormat depth_format;
    // With dynamic rendering: that of the stencil attachment, if there is one.
    VkFormat stencil_format;
    // The sample count; 1 by default.
    VkSampleCountFlagBits samples;
    // Whether near is at depth 1.
    VkBool32 reversed_depth;
    // Whether shaders encode sRGB themselves, for a `_UNORM` format that is displayed as it is.
    VkBool32 encode_srgb;
    // The stencil bits that ashfx may use; none by default. They are zero when it starts, and it
    // leaves them zero. Panels need any one, and caps at least `0x0f`.
    uint32_t stencil_bits;
} AshfxTarget;

// A matrix as GLSL and glm store it: column after column.
typedef struct AshfxMat4 {
    // `m[4 * column + row]`.
    float m[16];
} AshfxMat4;

// One camera in a pass.
typedef struct AshfxView {
    // Set by `ashfx_view_init`.
    uint32_t struct_size;
    // The camera's placement. It looks along -Z.
    struct AshfxMat4 view_from_world;
    // Any perspective or orthographic projection to Vulkan's clip space.
    struct AshfxMat4 clip_from_view;
    // The viewport. Its height may be negative, and its depths are 0 and 1 by default.
    VkViewport viewport;
    // The scissor, within the render area.
    VkRect2D scissor;
} AshfxView;

// A half-line in the world.
typedef struct AshfxRay {
    // Where it starts.
    AshfxVec3 origin;
    // Which way it runs. Its length does not matter.
    AshfxVec3 direction;
} AshfxRay;

// One attribute of your vertices, which may be interleaved with others.
typedef struct AshfxAttribute {
    // The first vertex's floats, or null if there is no such attribute.
    const float *first;
    // The bytes from one vertex to the next, or 0 if they are tightly packed.
    size_t stride;
} AshfxAttribute;

// Displacements of a run of vertices, at a weight of 1.
typedef struct AshfxMorphTarget {
    // The vertex that the first displacement is for.
    uint32_t first_vertex;
    // How many there are.
    uint32_t vertex_count;
    // What is added to the positions.
    const AshfxVec3 *positions;
    // What is added to the normals, or null.
    const AshfxVec3 *normals;
} AshfxMorphTarget;

// The skin weights and morph targets of a mesh. As in glTF, a vertex is morphed and then skinned.
typedef struct AshfxRig {
    // Set by `ashfx_rig_init`.
    uint32_t struct_size;
    // How many matrices a pose has; 0 for a mesh that only morphs.
    uint32_t joint_count;
    // How many joints move each vertex; 4 by default.
    uint32_t joints_per_vertex;
    // The indices of those, vertex after vertex.
    const uint32_t *joints;
    // The weight of each. Those of a vertex are scaled to add up to 1.
    const float *weights;
    // A pose has a weight for each target.
    const struct AshfxMorphTarget *targets;
    // How many there are.
    size_t target_count;
} AshfxRig;

// How to make a geometry.
typedef struct AshfxGeometryDesc {
    // Set by `ashfx_geometry_desc_init`.
    uint32_t struct_size;
    // How many vertices there are.
    size_t vertex_count;
    // Three floats.
    struct AshfxAttribute positions;
    // Three floats. Without them, smooth normals are made, and vertices on sharp creases are split.
    struct AshfxAttribute normals;
    // Two floats, from the top left of an image. Optional.
    struct AshfxAttribute uvs;
    // Two more, for the maps that ask for them. Optional, and only with `normals`.
    struct AshfxAttribute second_uvs;
    // Four floats, as in glTF, for a normal map that was baked with them. Optional, and only with `normals`.
    struct AshfxAttribute tangents;
    // Four floats of linear RGBA. Optional.
    struct AshfxAttribute colors;
    // A list of triangles, each counter-clockwise from its front.
    const void *indices;
    // Three for each triangle.
    size_t index_count;
    // `VK_INDEX_TYPE_UINT32`, the default, or `VK_INDEX_TYPE_UINT16`.
    VkIndexType index_type;
    // Its joints and morph targets, or null.
    const struct AshfxRig *rig;
} AshfxGeometryDesc;

// An axis-aligned box.
typedef struct AshfxBounds {
    // The corner with the least coordinates.
    AshfxVec3 min;
    // The corner with the greatest.
    AshfxVec3 max;
} AshfxBounds;

// What a geometry holds. The arrays last as long as its handle.
typedef struct AshfxGeometryInfo {
    // The length of each array of vertices.
    size_t vertex_count;
    // In the object's space.
    const AshfxVec3 *positions;
    // Never null.
    const AshfxVec3 *normals;
    // Null if it has none.
    const AshfxVec2 *uvs;
    // Four floats a vertex, or null.
    const float *colors;
    // Three for each triangle.
    const uint32_t *indices;
    // How many indices there are.
    size_t index_count;
    // The smallest box that holds it.
    struct AshfxBounds bounds;
} AshfxGeometryInfo;

// What a geometry encloses, with holes closed and faults mended. This is what a cut caps.
typedef struct AshfxSolid {
    // The triangles to draw in the counting roles, over the geometry's own vertices. They last as
    // long as its handle.
    const uint32_t *indices;
    // How many indices there are. With none, the mesh is an open surface and takes no cap.
    size_t index_count;
    // Whether those are the geometry's own indices.
    VkBool32 is_own;
    // The volume.
    double volume;
    // The center of mass.
    double center[3];
    // The inertia tensor about that center, at a density of 1.
    double inertia[9];
} AshfxSolid;

// How to make a texture.
typedef struct AshfxTextureDesc {
    // Set by `ashfx_texture_desc_init`.
    uint32_t struct_size;
    // Its size in texels.
    VkExtent2D extent;
    // Four bytes a texel, row by row from the top. Alpha is straight.
    const uint8_t *rgba;
    // Whether red, green and blue are encoded as sRGB, as by default.
    VkBool32 is_srgb;
    // What lies outside 0 to 1, in u and in v. It repeats by default.
    VkSamplerAddressMode address[2];
} AshfxTextureDesc;

// A 2D image of your own, in any format that can be sampled.
typedef struct AshfxImageDesc {
    // Set by `ashfx_image_desc_init`.
    uint32_t struct_size;
    // The image.
    VkImage image;
    // A view of one layer of it.
    VkImageView view;
    // The view's format.
    VkFormat format;
    // Its size in texels.
    VkExtent2D extent;
    // How many mip levels the view has; 1 by default.
    uint32_t levels;
    // Its layout whenever a draw uses it; `SHADER_READ_ONLY_OPTIMAL` by default.
    VkImageLayout layout;
    // A sampler of yours, or null for a trilinear one that repeats.
    VkSampler sampler;
} AshfxImageDesc;

// Three floats for each vertex, in a vertex buffer whose contents vertex input can see.
typedef struct AshfxVertexStream {
    // The buffer.
    VkBuffer buffer;
    // Where the first vertex starts: a multiple of 4.
    VkDeviceSize offset;
    // The bytes from one vertex to the next: a multiple of 4, from 12 to 2,048.
    uint32_t stride;
} AshfxVertexStream;

// Posed vertices on the device, one for each vertex of a mesh, in the object's space.
typedef struct AshfxDeformed {
    // Set by `ashfx_deformed_init`.
    uint32_t struct_size;
    // The positions.
    struct AshfxVertexStream positions;
    // The normals, of any length.
    struct AshfxVertexStream normals;
    // A box that holds every position.
    struct AshfxBounds bounds;
    // The same pose on the CPU, or null. Picking needs it, and so do an edge line around a cap and joints that mirror.
    const struct AshfxPose *pose;
} AshfxDeformed;

// A plane.
typedef struct AshfxPlane {
    // Any point on it.
    AshfxVec3 point;
    // Its normal, of any length but zero.
    AshfxVec3 normal;
} AshfxPlane;

// Some elements of an array.
typedef struct AshfxRange {
    // The index of the first.
    uint32_t first;
    // How many there are.
    uint32_t count;
} AshfxRange;

// A point of a mesh, as a blend of three of its vertices. Blend your own attributes in the same way.
typedef struct AshfxOrigin {
    // The vertices.
    uint32_t vertices[3];
    // Their weights, which add up to 1.
    float weights[3];
} AshfxOrigin;

// One piece. What it points to lasts as long as its `AshfxPieces`.
typedef struct AshfxPiece {
    // Its mesh, in the space of the original, and at rest.
    const struct AshfxGeometry *geometry;
    // The same in the pose in which it was sliced. `ashfx_geometry_solid` of this gives its mass.
    const struct AshfxGeometry *as_sliced;
    // Whether it lies on the side that the plane's normal points to.
    VkBool32 is_in_front;
    // The triangles that come from the original's.
    struct AshfxRange surface;
    // The triangles that close the original's holes. To keep its look, do not draw them.
    struct AshfxRange patches;
    // The triangles on the plane. Their UVs are lengths along it.
    struct AshfxRange cap;
    // For each triangle, the original's that it is part of.
    const uint32_t *sources;
    // For each vertex, where on the original it lies.
    const struct AshfxOrigin *origins;
} AshfxPiece;

// What your own material needs to draw a canvas. It stays the same while the canvas, or the member,
// lives. The arrays have an element for each vertex of `ashfx_canvas_geometry`.
typedef struct AshfxCanvasInfo {
    // The vertex of your mesh that each one copies. Null if the vertices are still yours.
    const uint32_t *remap;
    // Where each lies in the image. Null for ink on vertices, and for a scratch with a projector.
    const AshfxVec2 *uvs;
    // `uvs` as tightly packed `R32G32_SFLOAT`, or ink on vertices as `R8G8B8A8_UNORM`, or null.
    VkBuffer vertex_buffer;
    // Null for ink on vertices. Outside `ashfx_frame_prepare` it is in `SHADER_READ_ONLY_OPTIMAL`,
    // and visible to vertex, fragment and compute shaders.
    VkImage image;
    // That image with its sampler: a `sampler2DArray` for a level, and otherwise a `sampler2D`.
    VkDescriptorImageInfo descriptor;
    // The noise that an ink was made with, if any. Shading then has to use it.
    VkDescriptorImageInfo noise_descriptor;
    // For a scratch, what `ashfx_scratch_filtered` needs in place of `descriptor`. For ink it is `descriptor`.
    VkDescriptorImageInfo filtered_descriptor;
} AshfxCanvasInfo;

// The look of an ink. Its noise also decides where ink shows, and so what scores.
typedef struct AshfxInkStyle {
    // Set by `ashfx_ink_style_init`.
    uint32_t struct_size;
    // How ragged edges are, from 0 to 1.
    float noise;
    // The size of the noise's lobes, or 0 for one that suits the mesh.
    float grain;
    // There is ink where the amount minus the noise is at least this. Above 0 and below 1.
    float threshold;
    // Between this and `threshold` there are droplets. Above 0.
    float droplet_threshold;
    // How much of the surface shows through at the very edge, from 0 to 1.
    float band;
    // How much the noise and the rim darken the color, from 0 to 1.
    float mottling;
    // From 0, a mirror, to 1, matte.
    float roughness;
    // The slope of the raised edge, as rise over run.
    float relief;
    // The amount that all ink loses each second.
    float fade;
} AshfxInkStyle;

// How to make an ink.
typedef struct AshfxInkDesc {
    // Set by `ashfx_ink_desc_init`.
    uint32_t struct_size;
    // Where the paint is kept.
    AshfxInkStorage storage;
    // For a lightmap: a UV from 0 to 1 for each vertex, without overlap, and with gutters of 2 texels.
    const AshfxVec2 *lightmap_uvs;
    // Texels along each side of the image.
    uint32_t resolution;
    // The scale at which the object is usually drawn.
    AshfxVec3 scale;
    // The look, or null for the default.
    const struct AshfxInkStyle *style;
    // A repeating image in place of the built-in noise, or null.
    const struct AshfxBitmap *noise;
    // The opacity of a cut-out over the mesh's UVs, or null. Where it is zero, nothing scores.
    const struct AshfxBitmap *opacity;
    // Which surface scores.
    AshfxScored scored;
    // For `ASHFX_SCORED_TRIANGLES`: their indices.
    const uint32_t *scored_triangles;
    // How many of those there are.
    size_t scored_triangle_count;
} AshfxInkDesc;

// One splash of ink, in the world. Its amount is full within `inner`, and nothing from `outer` on.
typedef struct AshfxSplat {
    // Set by `ashfx_splat_init`.
    uint32_t struct_size;
    // The middle.
    AshfxVec3 center;
    // The radius of full amount.
    float inner;
    // The radius of the furthest droplet.
    float outer;
    // Its color.
    AshfxVec3 color;
    // Who scores it: below `ASHFX_TEAMS`.
    uint32_t team;
    // The way that it travels, or zero. With one, surfaces that face away stay clean.
    AshfxVec3 direction;
    // Whether surfaces stop it.
    AshfxBlocked blocked;
    // How far past its edge ink runs down, as time passes.
    float drip;
    // Whether it takes ink away instead.
    VkBool32 erase;
    // Its form.
    AshfxSplatShape shape;
    // For a stroke: the other end.
    AshfxVec3 from;
    // For an image: the amount, of which 255 is full.
    const struct AshfxBitmap *image;
    // For an image: points at whoever sees it unmirrored.
    AshfxVec3 image_normal;
    // For an image: roughly where its top lies.
    AshfxVec3 image_up;
} AshfxSplat;

// Areas in world units. Buried surface, which lies inside or against a solid, is in none of them.
typedef struct AshfxScore {
    // All of the surface that counts.
    double surface;
    // For each team, the part of that on which its ink shows.
    double area[ASHFX_TEAMS];
} AshfxScore;

// `AshfxInk` of `ashfx/ink.glsl`. Put it in a std140 block, at a multiple of 16 bytes.
typedef struct AshfxInkParams {
    // Only the includes read this.
    uint32_t std140[28];
} AshfxInkParams;

// How to make a level.
typedef struct AshfxLevelDesc {
    // Set by `ashfx_level_desc_init`.
    uint32_t struct_size;
    // The least texels to a world unit.
    float density;
    // Texels along each side of a layer of the image. Each member has to fit in one layer.
    uint32_t resolution;
    // How many layers the image has. The defaults hold about 4,000 square units, in 35 MiB.
    uint32_t layers;
    // Whether it gets just the room that its first members need, in place of those two.
    VkBool32 is_fitted;
    // Whether only floors score, unless a member says otherwise.
    VkBool32 scores_floors;
    // The look, or null for the default.
    const struct AshfxInkStyle *style;
    // A repeating image in place of the built-in noise, or null.
    const struct AshfxBitmap *noise;
} AshfxLevelDesc;

// An object in a level.
typedef struct AshfxMember {
    // Set by `ashfx_member_init`.
    uint32_t struct_size;
    // Any number that no other member has, such as that of an entity. Saved ink finds it by this.
    uint64_t id;
    // Its mesh.
    const struct AshfxGeometry *geometry;
    // Its place. It gets its texels for this scale, and keeps them.
    struct AshfxMat4 world_from_object;
    // Whether it is expected to move. A moving member hides no surface from the score, and none of its own is hidden.
    VkBool32 is_moving;
    // If not, it takes no room and has no score, but still blocks splats. It does by default.
    VkBool32 takes_ink;
    // The opacity of a cut-out over the mesh's UVs, or null. Where it is zero, nothing scores.
    const struct AshfxBitmap *opacity;
    // Which of its surface scores.
    AshfxScored scored;
    // For `ASHFX_SCORED_TRIANGLES`: their indices.
    const uint32_t *scored_triangles;
    // How many of those there are.
    size_t scored_triangle_count;
} AshfxMember;

// Where a ray ends.
typedef struct AshfxHit {
    // What it meets. After `ASHFX_SUBJECT_NONE`, the other fields mean nothing.
    AshfxSubject subject;
    // The index of the item, the object or the panel, or the id of the member.
    uint64_t index;
    // The point, in the world.
    AshfxVec3 point;
    // The unit normal there: on a mesh, that of the triangle's front.
    AshfxVec3 normal;
    // The distance from the ray's origin.
    float distance;
    // Whether the ray runs against the normal.
    VkBool32 is_front;
    // The index of the triangle, or `ASHFX_NONE` on a cap or a panel.
    uint32_t triangle;
    // The weight of each of its vertices.
    AshfxVec3 barycentrics;
    // The mesh's UV there, or zero.
    AshfxVec2 uv;
    // From `ashfx_level_pick`: whose ink shows there. Otherwise `ASHFX_NONE`.
    uint32_t team;
} AshfxHit;

// How to make a scratch.
typedef struct AshfxScratchDesc {
    // Set by `ashfx_scratch_desc_init`.
    uint32_t struct_size;
    // How the surface lies in the mask.
    AshfxMapping mapping;
    // Places a projector of your own, which looks along its -Z with +Y up.
    struct AshfxMat4 projector_from_object;
    // That projector's height or angle.
    float projector_spread;
    // Texels along each side of the mask.
    uint32_t resolution;
    // The scale at which the object is usually drawn.
    AshfxVec3 scale;
    // How many strokes clear a spot, from 1 to 64.
    uint32_t wipes;
    // With any coats, it is dirt on the object, and not a hole in it.
    uint32_t coat_count;
    // The color of each, outermost first.
    AshfxVec3 coats[ASHFX_MAX_COATS];
    // Whether marks also show on back faces and on the far side.
    VkBool32 through;
    // Whether its material shows only front faces, so that a closed mesh which faces inward is scratched from within.
    VkBool32 single_sided;
    // The cover's opacity over the mesh's UVs, or null. Progress leaves out where it is zero.
    const struct AshfxBitmap *opacity;
    // The progress, above 0 and at most 1, at which it is complete.
    float completion;
    // Whether what is left of a complete cover fades away.
    VkBool32 reveals;
    // How long that takes.
    float reveal_seconds;
    // The fraction of a whole cover that grows back each second.
    float regrowth;
} AshfxScratchDesc;

// What rubs a cover.
typedef struct AshfxBrush {
    // Set by `ashfx_brush_init`.
    uint32_t struct_size;
    // The radius at full pressure, in world units.
    float radius;
    // The fraction of the radius over which it fades out, from 0 to 1.
    float softness;
    // Makes it a jet: while its pointer is down, each second counts as this many further wipes.
    float rate;
    // Whether it puts a wipe's worth of the cover back instead.
    VkBool32 restores;
    // A shape to print along the line in place of the disc, or null.
    const struct AshfxBitmap *image;
} AshfxBrush;

// Where a pointer is.
typedef struct AshfxTouch {
    // Any number that tells this pointer from the others that are down.
    uint64_t pointer;
    // A point on the surface, in the world.
    AshfxVec3 point;
    // Scales the brush's radius, from 0 to 1.
    float pressure;
} AshfxTouch;

// How far a scratch has been rubbed.
typedef struct AshfxProgress {
    // The fraction of the true area that is clear: 1 exactly when all is.
    float cleared;
    // The same for each coat alone.
    float coats[ASHFX_MAX_COATS];
    // Whether it has reached its completion. That holds even if the cover grows back.
    VkBool32 is_complete;
} AshfxProgress;

// `AshfxScratch` of `ashfx/scratch.glsl`. Put it in a std140 block, at a multiple of 16 bytes.
typedef struct AshfxScratchParams {
    // Only the includes read this.
    uint32_t std140[60];
} AshfxScratchParams;

// A part of one object's surface: a ball of the world, or a box of the object.
typedef struct AshfxZone {
    // For a ball, where the object is. The mesh is then in its pose. Null for a box.
    const struct AshfxMat4 *world_from_object;
    // The ball's center, in the world.
    AshfxVec3 center;
    // The ball's radius, in world units.
    float radius;
    // The box, in the space of the mesh at rest.
    struct AshfxBounds bounds;
} AshfxZone;

// One layer of shards beneath a crystal's surface.
typedef struct AshfxShardLayer {
    // Cells across the stone. A cell holds two shards.
    float density;
    // A further factor of that along each of the surface's directions.
    AshfxVec2 tiling;
    // The phase of the shards' corners. They wander as it grows.
    float angle;
    // How far down the layer seems to lie, in widths of the stone.
    float depth;
} AshfxShardLayer;

// The look of a crystal.
typedef struct AshfxCrystal {
    // Set by `ashfx_crystal_init`.
    uint32_t struct_size;
    // Multiplies the object's own color.
    AshfxVec3 tint;
    // The two layers, whose values multiply.
    struct AshfxShardLayer layers[2];
    // The index of refraction, at least 1.
    float ior;
    // Fringes the shards with color, from 0 to 1. Anything but 0 triples their cost.
    float dispersion;
    // The brightness of the shards.
    float strength;
    // The exponent of the rim's falloff.
    float rim_power;
    // The width of the highlight, from 0 to 1, as GGX's alpha: the square of a material's roughness.
    float roughness;
    // How finely curved surfaces are cut, from 1 to 16.
    uint32_t facets;
    // From 0, plain, to 1, where bright shards and the rim run to white.
    float brilliance;
} AshfxCrystal;

// `AshfxCrystal` of `ashfx/crystal.glsl`. Put it in a std140 block, at a multiple of 16 bytes.
typedef struct AshfxCrystalParams {
    // Only the includes read this.
    uint32_t std140[20];
} AshfxCrystalParams;

// `AshfxStone` of `ashfx/facet.glsl`. Put it in a std140 block, at a multiple of 16 bytes.
typedef struct AshfxStoneParams {
    // Only the includes read this.
    uint32_t std140[16];
} AshfxStoneParams;

// Tables through which a shader draws the same shards faster.
typedef struct AshfxShardTables {
    // `AshfxCrystalTables` of `ashfx/crystal.glsl`.
    uint32_t std140[8];
    // The `sampler2DArray` that holds them. It can change between frames. Its view is null if the
    // crystal has no tables in this frame: then shade it without.
    VkDescriptorImageInfo descriptor;
} AshfxShardTables;

// What is removed from an object, and how the section looks. It can change every frame.
typedef struct AshfxCut {
    // Set by `ashfx_cut_init`.
    uint32_t struct_size;
    // The shape that cuts.
    AshfxCutter cutter;
    // Whether that is in the object's space, and moves with it. By default it is in the world.
    VkBool32 in_object_space;
    // How many planes there are.
    uint32_t plane_count;
    // Each keeps the side that its normal points to.
    struct AshfxPlane planes[ASHFX_MAX_PLANES];
    // The middle of a box or a sphere.
    AshfxVec3 center;
    // The sides of a box.
    AshfxVec3 box_size;
    // The rotation of a box, as a quaternion's x, y, z and w.
    float box_rotation[4];
    // The radius of a sphere.
    float radius;
    // Whether it keeps what the cutter would remove, and removes the rest.
    VkBool32 invert;
    // Whether a solid face closes the opening, as by default.
    VkBool32 has_cap;
    // The cap's color.
    AshfxVec3 cap_color;
    // For the built-in material: a color for each part of the material, in place of `cap_color`.
    const AshfxVec3 *part_colors;
    // How many of those there are.
    size_t part_color_count;
    // For the built-in material: an image that multiplies the cap's color, or null.
    const struct AshfxTexture *cap_texture;
    // The size of one repeat of the cap's UVs.
    float cap_texture_size;
    // Whether the cap has the parallel lines of a section drawing.
    VkBool32 has_hatch;
    // Their color.
    AshfxVec3 hatch_color;
    // The distance from line to line.
    float hatch_spacing;
    // The fraction of that which a line covers.
    float hatch_weight;
    // Their slant.
    float hatch_angle;
    // Whether an unlit band runs along the cut, and around its cap.
    VkBool32 has_edge;
    // Its color.
    AshfxVec3 edge_color;
    // Its width.
    float edge_width;
    // From 0, a crisp line, to 1, a glow that fades over the whole width.
    float edge_glow;
} AshfxCut;

// The light that falls on a view.
typedef struct AshfxLights {
    // Set by `ashfx_lights_init`.
    uint32_t struct_size;
    // The way that the main light travels.
    AshfxVec3 direction;
    // Its color.
    AshfxVec3 color;
    // Radiance on the orthonormal harmonics of 1, y, z, x, xy, yz, 3zz - 1, zx and xx - yy.
    AshfxVec3 ambient[9];
    // A `2D_ARRAY` view of the depth of your shadow map, with a layer for each cascade, or null.
    VkImageView shadow_view;
    // Its layout while it is sampled; `DEPTH_STENCIL_READ_ONLY_OPTIMAL` by default.
    VkImageLayout shadow_layout;
    // How many cascades it has.
    uint32_t cascade_count;
    // The orthographic `clip_from_world` of each, finest first, for a viewport of positive height.
    struct AshfxMat4 cascades[ASHFX_MAX_CASCADES];
    // Whether depth 1 is nearest the light.
    VkBool32 shadow_reversed_depth;
    // The distance between the filter's taps, in texels.
    float shadow_softness;
    // How far a point is lifted off its surface before the test, in texels.
    float shadow_bias;
} AshfxLights;

// `AshfxLights` of `ashfx/light.glsl`. Put it in a std140 block, at a multiple of 16 bytes.
typedef struct AshfxLightsParams {
    // Only the includes read this.
    uint32_t std140[100];
} AshfxLightsParams;

// A comic panel, whose content is seen through it and bursts out of it. It can change every frame.
typedef struct AshfxPanel {
    // Set by `ashfx_panel_init`.
    uint32_t struct_size;
    // How many corners there are, from 3 up.
    uint32_t corner_count;
    // A planar polygon, counter-clockwise from its front.
    AshfxVec3 corners[ASHFX_MAX_CORNERS];
    // Places the corners in the world.
    struct AshfxMat4 world_from_panel;
    // The border's mean thickness, or 0 for none.
    float border_width;
    // Its color.
    AshfxVec3 border_color;
    // How much it swells and thins, from 0 to 1.
    float border_brush;
    // The color behind all content.
    AshfxVec3 fill_color;
    // For the built-in material: an image that multiplies that, or null.
    const struct AshfxTexture *fill_texture;
    // What is printed over both.
    AshfxPattern pattern;
    // Its color.
    AshfxVec3 pattern_color;
    // The distance between dots.
    float halftone_spacing;
    // Their size at the start and at the end of the gradient, from 0 to 1.
    float halftone_tone[2];
    // The way that the gradient runs, counter-clockwise from the right.
    float halftone_angle;
    // How many speed lines there are around the whole circle.
    uint32_t line_count;
    // Where they meet: (0, 0) is the top left and (1, 1) the bottom right.
    AshfxVec2 line_focus;
    // The radius that stays clear there, as a fraction of half the diagonal.
    float line_clear;
    // How many times a second they are drawn anew.
    float line_rate;
    // The color of the panel from behind.
    AshfxVec3 back_color;
    // Whether the corners wander.
    VkBool32 has_jitter;
    // How far they can stray.
    float jitter_radius;
    // How fast they move.
    float jitter_speed;
    // Their steps a second, or 0 to move smoothly.
    float jitter_boil;
    // Whether content in front of the plane shows outside the panel too, as by default.
    VkBool32 pop_out;
    // Whether content is masked by `ashfx_mask()` in its shaders, in place of a stencil bit.
    VkBool32 is_masked_by_shader;
    // Picks the brush strokes, the speed lines and the jitter.
    uint32_t seed;
    // The time in seconds, which moves the jitter and the speed lines.
    double time;
} AshfxPanel;

// One thing that you draw with your own shaders.
typedef struct AshfxItem {
    // Set by `ashfx_item_init`.
    uint32_t struct_size;
    // Places `bounds` in the world.
    struct AshfxMat4 world_from_object;
    // A box that holds all that it draws, after its vertex shader has moved it.
    struct AshfxBounds bounds;
    // The index of the panel whose content it is, or `ASHFX_NONE`.
    uint32_t panel;
    // The index of its cut, or `ASHFX_NONE`.
    uint32_t cut;
    // What its shaders can do.
    AshfxShaders shaders;
    // Whether the triangles that it counts with are closed, as an `AshfxSolid`'s are. Only then is it
    // capped.
    VkBool32 is_closed;
    // Whether it blends. It is then drawn in a blended phase, in the order given.
    VkBool32 is_blended;
    // Whether it stands for one part of an assembly, of which only the cap is drawn.
    VkBool32 is_part;
    // The color of that cap.
    AshfxVec3 part_color;
    // Items with the same number, other than 0, are alike, and one instanced draw can draw them.
    // Opaque steps of one role are sorted by it, so its high bits should name the pipeline.
    uint64_t batch;
    // Its mesh, or null. Picking needs this or `pose`, and so does an edge line around its cap.
    const struct AshfxGeometry *geometry;
    // Or else its mesh in the pose that it is drawn in.
    const struct AshfxPose *pose;
    // The point of its own space that its cap's pattern is fixed to, or null for the middle of `bounds`.
    const AshfxVec3 *anchor;
    // The triangles whose backs you cull, so that picking passes through them. With none, all
    // triangles have two sides.
    const struct AshfxRange *single_sided;
    // How many ranges there are.
    size_t single_sided_count;
} AshfxItem;

// One mesh to draw with the built-in material.
typedef struct AshfxObject {
    // Set by `ashfx_object_init`.
    uint32_t struct_size;
    // Its place. It may mirror, and scale unevenly.
    struct AshfxMat4 world_from_object;
    // The index of the panel whose content it is, or `ASHFX_NONE`.
    uint32_t panel;
    // The index of its cut, or `ASHFX_NONE`.
    uint32_t cut;
    // Its mesh. With ink or a scratch, that is made from `ashfx_canvas_geometry`.
    const struct AshfxMesh *mesh;
    // Its look.
    const struct AshfxMaterial *material;
    // Its own ink, or the level that it is a member of, or null.
    const struct AshfxCanvas *ink;
    // Its id in that level.
    uint64_t member;
    // Its scratch, or null.
    const struct AshfxCanvas *scratch;
    // Its vertices in a pose, or null for those of the mesh.
    const struct AshfxPosedVertices *posed;
    // Or else vertices that you have deformed on the device, or null.
    const struct AshfxDeformed *deformed;
} AshfxObject;

// What a view holds. The arrays are read only during a call, so fill them anew whenever you like.
typedef struct AshfxScene {
    // Set by `ashfx_scene_init`.
    uint32_t struct_size;
    // The panels, up to 1,024.
    const struct AshfxPanel *panels;
    // How many there are.
    size_t panel_count;
    // The cuts. Any number of items or objects can share one.
    const struct AshfxCut *cuts;
    // How many there are.
    size_t cut_count;
    // What `ashfx_masks_plan` plans, for your own shaders.
    const struct AshfxItem *items;
    // How many there are.
    size_t item_count;
    // What `ashfx_surfaces_draw` draws.
    const struct AshfxObject *objects;
    // How many there are.
    size_t object_count;
    // The light on the objects, or null for the default.
    const struct AshfxLights *lights;
} AshfxScene;

// An image on a surface. A mesh with no UVs ignores it.
typedef struct AshfxMap {
    // The image, or null.
    const struct AshfxTexture *texture;
    // From the mesh's UVs to the image's, as the three columns of a `mat3x2`.
    float uv_transform[6];
    // Whether those are the mesh's second UVs. The color's map cannot use them.
    VkBool32 uses_second_uvs;
} AshfxMap;

// The look of one side of a surface, as glTF's core material has it. A back has only the first three
// values. Only what differs from the defaults costs anything to draw.
typedef struct AshfxSide {
    // Set by `ashfx_side_init`.
    uint32_t struct_size;
    // Its color.
    AshfxVec3 color;
    // Multiplies that.
    struct AshfxMap color_map;
    // Where the alpha of that image and of the vertex colors is less than this, there is no surface.
    float alpha_cutoff;
    // Whether it blends, by that alpha times `alpha`.
    VkBool32 is_blended;
    // From 0 to 1.
    float alpha;
    // Whether back faces are hidden, except where a cut opens a solid.
    VkBool32 is_single_sided;
    // Whether it shows its color as it is, even in a lit material.
    VkBool32 is_unlit;
    // From 0, a dielectric, to 1, a metal.
    float metallic;
    // Whether `roughness` and its map are used, in place of the material's roughness.
    VkBool32 has_roughness;
    // From 0, a mirror, to 1, matte.
    float roughness;
    // Linear. Its green multiplies `roughness`, and its blue `metallic`.
    struct AshfxMap metallic_roughness_map;
    // Linear normals in tangent space.
    struct AshfxMap normal_map;
    // Multiplies their slopes.
    float normal_scale;
    // Linear. Its red is the fraction of the ambient light that arrives.
    struct AshfxMap occlusion_map;
    // How much that counts, from 0 to 1.
    float occlusion_strength;
    // The light that it gives off.
    AshfxVec3 emissive;
    // Multiplies that.
    struct AshfxMap emissive_map;
    // For the cap of a piece: a cut whose cap it looks like, in place of all the above. Or null.
    const struct AshfxCut *cap_of;
    // With that: the length in the world of one unit of the mesh.
    float cap_scale;
} AshfxSide;

// Some triangles of a mesh, with a front of their own.
typedef struct AshfxPart {
    // The triangles.
    struct AshfxRange triangles;
    // Their front, or null for white.
    const struct AshfxSide *front;
} AshfxPart;

// How to make a material.
typedef struct AshfxMaterialDesc {
    // Set by `ashfx_material_desc_init`.
    uint32_t struct_size;
    // The front of the whole mesh, unless there are parts, or null for white.
    const struct AshfxSide *front;
    // The back faces, or null if they look like the front.
    const struct AshfxSide *back;
    // With any parts, only they are drawn.
    const struct AshfxPart *parts;
    // How many there are.
    size_t part_count;
    // How light acts on it.
    AshfxShading shading;
    // For `ASHFX_SHADING_CRYSTAL`: its look.
    const struct AshfxCrystal *crystal;
    // The box that its shards are laid out in, or null for the mesh's. A piece takes its original's.
    const struct AshfxBounds *crystal_bounds;
    // For `ASHFX_SHADING_TOON`: the number of tones from shade to full light, from 2 to 16.
    uint32_t toon_bands;
    // The distance from dot to dot in its shade, in pixels, or 0 for no dots.
    float toon_halftone;
    // Whether an unlit line runs around it. Its mesh is then from `ashfx_mesh_create_with_edges`.
    VkBool32 has_outline;
    // That line's color.
    AshfxVec3 outline_color;
    // Its width in pixels.
    float outline_width;
    // It also runs along edges whose two sides differ by more than this angle.
    float outline_crease;
    // Whether the mesh's vertex colors multiply the front, as by default.
    VkBool32 vertex_colors;
    // From 0, wet, to 1, matte.
    float roughness;
    // From 0, clear, to 1, opaque.
    float opacity;
} AshfxMaterialDesc;

// The state that a role requires of your pipeline. Viewport and scissor are dynamic. The SPIR-V lasts as long as
// the masks, and its entry point is `main`.
typedef struct AshfxRoleState {
    // A blended item switches depth writes off.
    VkPipelineDepthStencilStateCreateInfo depth_stencil;
    // The same for an opaque color pass whose depth a prepass has written.
    VkPipelineDepthStencilStateCreateInfo depth_stencil_after_prepass;
    // The state of each color attachment. An item that writes color may blend as it likes.
    VkPipelineColorBlendAttachmentState blend;
    // Whether culling must be off. Otherwise it is your choice.
    VkBool32 is_two_sided;
    // Whether it shades a surface, and so takes a fragment stage of yours in a color pass.
    VkBool32 writes_color;
    // The vertex stage of a cap, a fill or a border, and null for the roles that draw items.
    const uint32_t *vertex_spirv;
    // Its size in bytes.
    size_t vertex_spirv_size;
    // Its one vertex buffer, which holds a triangle list.
    VkVertexInputBindingDescription vertex_binding;
    // Its one attribute.
    VkVertexInputAttributeDescription vertex_attribute;
    // The fragment stage if the role writes no color, and for any role in a depth prepass or a shadow
    // map. Null means no fragment stage.
    const uint32_t *depth_spirv;
    // Its size in bytes.
    size_t depth_spirv_size;
} AshfxRoleState;

// One step of a plan. To record it: set `scissor`; bind `pipeline`, or if that is null yours for
// `role`; bind any `mask_set`; then draw its `instances`, or if there are none its `vertices`.
typedef struct AshfxStep {
    // The part of the frame that it belongs to.
    AshfxPhase phase;
    // What it is for.
    AshfxRole role;
    // The scissor.
    VkRect2D scissor;
    // For `ASHFX_ROLE_STENCIL`: ashfx's own pipeline, which reads no descriptor. Otherwise null.
    VkPipeline pipeline;
    // The set to bind at `ASHFX_MASK_SET`, or null if the role reads none.
    VkDescriptorSet mask_set;
    // Its one dynamic offset.
    uint32_t mask_offset;
    // The items to draw, in order: a range of the plan's `instances`.
    struct AshfxRange instances;
    // The arguments of one `vkCmdDraw`, with the plan's `vertex_buffer` at binding 0.
    struct AshfxRange vertices;
    // What is drawn.
    AshfxSubject subject;
    // The index of the first item, or of the panel, or `ASHFX_NONE`.
    uint32_t index;
    // Whether the items are of one batch, so that one instanced draw can draw them.
    VkBool32 is_batch;
    // Whether back faces of a closed mesh can be seen, so that they should not be culled.
    VkBool32 exposes_inside;
    // The value of `ASHFX_HAS_PANEL`, if you specialize your shaders.
    VkBool32 has_panel;
    // For `ashfx_masks_stencil_pipeline`.
    uint32_t stencil_pass;
    // The matrix to draw items with. It differs from the view's only in a counting role.
    struct AshfxMat4 clip_from_world;
    // Zero. Later releases give these a meaning, and keep the size of a step.
    uint32_t reserved[7];
} AshfxStep;

// The plane that one item gives to `ashfx_clip()`. All others give (0, 0, 0, 1).
typedef struct AshfxClipPlane {
    // The index of the item.
    uint32_t item;
    // The plane, for positions relative to the plan's `origin`.
    float plane[4];
} AshfxClipPlane;

// The draws of one view. Its arrays last until `ashfx_frame_end`, and what they name for the frame.
typedef struct AshfxPlan {
    // The steps, in the order of a forward renderer. Record all of a phase, or none of it.
    const struct AshfxStep *steps;
    // How many there are.
    size_t step_count;
    // Indices of items. Upload them, and an instanced draw finds each instance's item.
    const uint32_t *instances;
    // How many there are.
    size_t instance_count;
    // The vertices of the steps that draw no items.
    VkBuffer vertex_buffer;
    // The offset to bind that at.
    VkDeviceSize vertex_offset;
    // Where the camera is, as `ashfx_draw.origin` has it.
    AshfxVec3 origin;
    // Four floats for each panel: its plane, relative to `origin` and positive in front. The world's
    // shadows should not fall on content behind it.
    const float *panel_planes;
    // For items with `ASHFX_SHADERS_INSTANCE_CLIPPING`.
    const struct AshfxClipPlane *clip_planes;
    // How many there are.
    size_t clip_plane_count;
} AshfxPlan;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why the last call that failed on this thread did so, in UTF-8. It is never null, and lasts until
// the next such call.
const char *ashfx_error_message(void);

// Fills in the defaults. Then set the function, the three handles and the queue family.
AshfxStatus ashfx_gpu_desc_init(struct AshfxGpuDesc *desc, size_t size);

// Borrows a device.
AshfxStatus ashfx_gpu_create(const struct AshfxGpuDesc *desc, struct AshfxGpu **gpu);

// Frees all that is left. The device is idle, and ashfx records no more on it. If something that
// was made from `gpu` is still alive, this fails and keeps `gpu`: destroy that, and call again.
AshfxStatus ashfx_gpu_destroy(struct AshfxGpu *gpu);

// Reports that the device has finished every frame up to and including `number`, as
// `ashfx_frame_begin` also does. Scores, saves and timings of those frames can then be read.
AshfxStatus ashfx_gpu_finish(const struct AshfxGpu *gpu, uint64_t number);

// The device memory that ashfx holds, including what waits to be freed.
AshfxStatus ashfx_gpu_allocated_bytes(const struct AshfxGpu *gpu, uint64_t *bytes);

// Switches timers on or off for frames prepared from now on. They start off, and cannot be on if
// the queue has no timestamps.
AshfxStatus ashfx_gpu_set_timing(const struct AshfxGpu *gpu, VkBool32 on);

// Removes and returns up to `capacity` timings of the frames most recently reported finished, and
// says how many in `count`. Call it again while that equals `capacity`. It never waits.
AshfxStatus ashfx_gpu_take_timings(const struct AshfxGpu *gpu,
                                   struct AshfxTiming *timings,
                                   size_t capacity,
                                   size_t *count);

// Fills in no callbacks.
AshfxStatus ashfx_allocator_init(struct AshfxAllocator *allocator, size_t size);

// Begins a frame. `number` rises from frame to frame, and is no swapchain index. `newest_finished`
// is the newest frame whose fence you have seen, or `ASHFX_NO_FRAME`. Any number may be in flight.
AshfxStatus ashfx_frame_begin(const struct AshfxGpu *gpu,
                              uint64_t number,
                              uint64_t newest_finished,
                              struct AshfxFrame **frame);

// Records waiting uploads, and the changes to `canvases`, before any pass of the frame. It may be
// called again with further canvases. `cmd` is a primary command buffer outside a render pass:
// submit it even after an error, on one queue and in the order of these calls.
//
// It leaves pipelines, descriptor sets, vertex buffers, push constants and dynamic state changed.
AshfxStatus ashfx_frame_prepare(struct AshfxFrame *frame,
                                VkCommandBuffer cmd,
                                struct AshfxCanvas *const *canvases,
                                size_t canvas_count);

// Puts each of `vertices` in the pose with the same index, or for a null pose leaves it as it is. It is
// a further `ashfx_frame_prepare`, with the same rules. A pose that has not changed costs nothing.
AshfxStatus ashfx_frame_skin(struct AshfxFrame *frame,
                             VkCommandBuffer cmd,
                             struct AshfxPosedVertices *const *vertices,
                             const struct AshfxPose *const *poses,
                             size_t count);

// Ends the recording of a frame, and frees the handle with its plans, even if it fails. It does not
// matter whether the frame has been submitted.
AshfxStatus ashfx_frame_end(struct AshfxFrame *frame);

// Starts to time what is recorded into `cmd`, if timing is on and the frame is prepared. A frame
// has room for 128 timers. Each different `name` is kept for as long as the gpu.
AshfxStatus ashfx_frame_start_timer(const struct AshfxFrame *frame,
                                    VkCommandBuffer cmd,
                                    const char *name,
                                    uint32_t *timer);

// Stops a timer, while the command buffer that it was started in is recording.
AshfxStatus ashfx_frame_stop_timer(const struct AshfxFrame *frame, uint32_t timer);

// Fills in the defaults.
AshfxStatus ashfx_target_init(struct AshfxTarget *target, size_t size);

// Fills in the defaults. Then set both matrices, and the size of the viewport and of the scissor.
AshfxStatus ashfx_view_init(struct AshfxView *view, size_t size);

// The line of sight through a point of the target, in pixels.
AshfxStatus ashfx_view_ray(const struct AshfxView *view, AshfxVec2 pixel, struct AshfxRay *ray);

// Fills in the defaults.
AshfxStatus ashfx_geometry_desc_init(struct AshfxGeometryDesc *desc, size_t size);

// Checks and copies a mesh. Its triangles keep their order.
AshfxStatus ashfx_geometry_create(const struct AshfxGeometryDesc *desc, struct AshfxGeometry **geometry);

// Makes a built-in mesh.
AshfxStatus ashfx_geometry_create_shape(AshfxShape shape, struct AshfxGeometry **geometry);

// Frees the handle.
AshfxStatus ashfx_geometry_destroy(struct AshfxGeometry *geometry);

// A geometry's vertices and triangles.
AshfxStatus ashfx_geometry_info(const struct AshfxGeometry *geometry,
                                struct AshfxGeometryInfo *info,
                                size_t size);

// What a geometry encloses. This takes time in proportion to the mesh.
AshfxStatus ashfx_geometry_solid(const struct AshfxGeometry *geometry, struct AshfxSolid *solid, size_t size);

// Fills in the defaults.
AshfxStatus ashfx_texture_desc_init(struct AshfxTextureDesc *desc, size_t size);

// Makes an RGBA8 texture with mipmaps, which can be drawn from the next prepared frame on.
AshfxStatus ashfx_texture_create(const struct AshfxGpu *gpu,
                                 const struct AshfxTextureDesc *desc,
                                 struct AshfxTexture **texture);

// Fills in the defaults.
AshfxStatus ashfx_image_desc_init(struct AshfxImageDesc *desc, size_t size);

// Makes a texture that refers to your image, and never frees it. The image, view and sampler last
// until every frame that draws the texture has finished.
AshfxStatus ashfx_texture_create_from_image(const struct AshfxGpu *gpu,
                                            const struct AshfxImageDesc *desc,
                                            struct AshfxTexture **texture);

// Frees the handle.
AshfxStatus ashfx_texture_destroy(struct AshfxTexture *texture);

// Copies `width * height` bytes, row by row from the top. A side is at most 4096.
AshfxStatus ashfx_bitmap_create(uint32_t width,
                                uint32_t height,
                                const uint8_t *values,
                                struct AshfxBitmap **bitmap);

// Frees the handle.
AshfxStatus ashfx_bitmap_destroy(struct AshfxBitmap *bitmap);

// Fills in a rig with no joints and no targets.
AshfxStatus ashfx_rig_init(struct AshfxRig *rig, size_t size);

// Fills in no buffers.
AshfxStatus ashfx_deformed_init(struct AshfxDeformed *deformed, size_t size);

// Makes a pose of a geometry that has a rig. Each joint's matrix takes a point at rest to its place in
// the object's space: it is the joint's transform times its inverse bind matrix.
AshfxStatus ashfx_pose_create(const struct AshfxGeometry *geometry,
                              const struct AshfxMat4 *joints,
                              size_t joint_count,
                              const float *morph_weights,
                              size_t morph_weight_count,
                              struct AshfxPose **pose);

// Makes a pose of any geometry from vertices that you have deformed: one for each that you made it
// from. Without normals, they come from the triangles.
AshfxStatus ashfx_pose_create_deformed(const struct AshfxGeometry *geometry,
                                       struct AshfxAttribute positions,
                                       struct AshfxAttribute normals,
                                       size_t vertex_count,
                                       struct AshfxPose **pose);

// Makes a copy of a pose from your own vertices, in which your deformation mirrors those whose byte is not zero.
// Their triangles then keep their front. A pose from joints finds that by itself.
AshfxStatus ashfx_pose_create_mirrored(const struct AshfxPose *original,
                                       const uint8_t *mirrored,
                                       size_t vertex_count,
                                       struct AshfxPose **pose);

// Makes the same pose of another geometry that comes from the same one: a canvas's, or a piece's.
AshfxStatus ashfx_pose_create_on(const struct AshfxPose *original,
                                 const struct AshfxGeometry *geometry,
                                 struct AshfxPose **pose);

// A box that holds the posed mesh, for an item's bounds. It is quick, and may be loose.
AshfxStatus ashfx_pose_bounds(const struct AshfxPose *pose, struct AshfxBounds *bounds);

// Frees the handle.
AshfxStatus ashfx_pose_destroy(struct AshfxPose *pose);

// Makes room for the posed vertices of the geometry that is drawn, which for an object with ink or a
// scratch is `ashfx_canvas_geometry`. An object can have them after their first `ashfx_frame_skin`.
AshfxStatus ashfx_posed_vertices_create(const struct AshfxGpu *gpu,
                                        const struct AshfxGeometry *geometry,
                                        struct AshfxPosedVertices **vertices);

// The buffer and the bounds, for your own draws. Its `pose` is null.
AshfxStatus ashfx_posed_vertices_info(const struct AshfxPosedVertices *vertices,
                                      struct AshfxDeformed *deformed,
                                      size_t size);

// Frees the handle.
AshfxStatus ashfx_posed_vertices_destroy(struct AshfxPosedVertices *vertices);

// Slices a mesh by a plane in its own space, into connected pieces that are closed and capped.
// Those in front of the plane come first. To keep its paint, slice `ashfx_canvas_geometry`.
AshfxStatus ashfx_geometry_slice(const struct AshfxGeometry *geometry,
                                 struct AshfxPlane plane,
                                 struct AshfxPieces **pieces);

// The same through a posed mesh. To keep its paint, the pose is on `ashfx_canvas_geometry`.
AshfxStatus ashfx_pose_slice(const struct AshfxPose *pose,
                             struct AshfxPlane plane,
                             struct AshfxPieces **pieces);

// Makes the ink or the scratch of a piece, with the marks that `original` has there. Its caps are bare.
// Then either destroy `original`, or prepare it once more, ahead of its pieces in the frame's list.
AshfxStatus ashfx_canvas_create_piece(struct AshfxCanvas *original,
                                      const struct AshfxPieces *pieces,
                                      size_t index,
                                      struct AshfxCanvas **canvas);

// Adds a piece of the member `original` as a moving member, in its place and with its ink. If `member`
// is `original`, the piece replaces that.
AshfxStatus ashfx_level_add_piece(struct AshfxCanvas *level,
                                  uint64_t member,
                                  uint64_t original,
                                  const struct AshfxPieces *pieces,
                                  size_t index);

// How many pieces there are.
AshfxStatus ashfx_pieces_count(const struct AshfxPieces *pieces, size_t *count);

// The piece with this index.
AshfxStatus ashfx_pieces_get(const struct AshfxPieces *pieces,
                             size_t index,
                             struct AshfxPiece *piece,
                             size_t size);

// Frees the handle.
AshfxStatus ashfx_pieces_destroy(struct AshfxPieces *pieces);

// Makes a handle to the mesh to draw: the one that was given, with its vertices split along the
// seams of any atlas. `member` is read only for a level.
AshfxStatus ashfx_canvas_geometry(const struct AshfxCanvas *canvas,
                                  uint64_t member,
                                  struct AshfxGeometry **geometry);

// A canvas's image and vertex attribute. `member` is read only for a level.
AshfxStatus ashfx_canvas_info(const struct AshfxCanvas *canvas,
                              uint64_t member,
                              struct AshfxCanvasInfo *info,
                              size_t size);

// Puts the mesh in a pose, or with null back at rest. Later splats, strokes and queries find it in that
// pose, and its marks stay on its surface. This costs next to nothing. `member` is read only for a level.
AshfxStatus ashfx_canvas_set_pose(struct AshfxCanvas *canvas, uint64_t member, const struct AshfxPose *pose);

// Names the triangles of an ink or of a level's member that show only their front. Rays and splats with a
// direction then land only on their front, and pass through them from behind. `member` is read only for a level.
AshfxStatus ashfx_canvas_set_single_sided(struct AshfxCanvas *canvas,
                                          uint64_t member,
                                          const struct AshfxRange *ranges,
                                          size_t range_count);

// Lets time pass: ink drips and fades, jets clean, and a cover grows back or is revealed.
AshfxStatus ashfx_canvas_advance(struct AshfxCanvas *canvas, float seconds);

// Takes every mark away.
AshfxStatus ashfx_canvas_reset(struct AshfxCanvas *canvas);

// The work that waits, as a multiple of the most that one frame records.
AshfxStatus ashfx_canvas_backlog(struct AshfxCanvas *canvas, float *backlog);

// Remembers the marks as they are after every call so far.
AshfxStatus ashfx_canvas_checkpoint(struct AshfxCanvas *canvas, struct AshfxCheckpoint **checkpoint);

// Puts the marks back as they were at one of this canvas's checkpoints, any number of times.
AshfxStatus ashfx_canvas_roll_back(struct AshfxCanvas *canvas, const struct AshfxCheckpoint *checkpoint);

// Starts to save the marks as they are after every call so far. Go on preparing the canvas until
// `ashfx_saving_bytes` has them.
AshfxStatus ashfx_canvas_save(struct AshfxCanvas *canvas, struct AshfxSaving **saving);

// Replaces the marks by what was saved, on this or any other device. After an error they stay.
AshfxStatus ashfx_canvas_load(struct AshfxCanvas *canvas, const void *bytes, size_t byte_count);

// Frees the handle.
AshfxStatus ashfx_canvas_destroy(struct AshfxCanvas *canvas);

// Frees the handle.
AshfxStatus ashfx_checkpoint_destroy(struct AshfxCheckpoint *checkpoint);

// The saved state, which lasts as long as `saving`. `bytes` is null until the frame that recorded
// the save has finished. It never waits, but compresses the state, which any thread can do.
AshfxStatus ashfx_saving_bytes(struct AshfxSaving *saving, const uint8_t **bytes, size_t *byte_count);

// Frees the handle.
AshfxStatus ashfx_saving_destroy(struct AshfxSaving *saving);

// Fills in the defaults.
AshfxStatus ashfx_ink_desc_init(struct AshfxInkDesc *desc, size_t size);

// Makes the bare ink of one object. `desc` may be null, for the defaults. The first ink on a
// geometry lays it out, which takes time; later ones share that.
AshfxStatus ashfx_ink_create(const struct AshfxGpu *gpu,
                             const struct AshfxGeometry *geometry,
                             const struct AshfxInkDesc *desc,
                             struct AshfxCanvas **ink);

// Throws splats at an ink's object, in their order. After an error, those before it have landed.
AshfxStatus ashfx_ink_splat(struct AshfxCanvas *ink,
                            const struct AshfxMat4 *world_from_object,
                            const struct AshfxSplat *splats,
                            size_t splat_count);

// Whose ink shows nearest to a point of the world, or `ASHFX_NONE` if the surface is bare there, or
// further than `distance`.
AshfxStatus ashfx_ink_team_at(const struct AshfxCanvas *ink,
                              const struct AshfxMat4 *world_from_object,
                              AshfxVec3 point,
                              float distance,
                              uint32_t *team);

// Changes the look of an ink or a level. Null stands for the default.
AshfxStatus ashfx_ink_set_style(struct AshfxCanvas *canvas, const struct AshfxInkStyle *style);

// The score of an ink, or of a whole level.
AshfxStatus ashfx_ink_score(const struct AshfxCanvas *canvas, struct AshfxScore *score);

// The shader's parameters for an ink, or for a `member` of a level. They change only with the style.
AshfxStatus ashfx_ink_params(const struct AshfxCanvas *canvas,
                             uint64_t member,
                             struct AshfxInkParams *params,
                             size_t size);

// Fills in the defaults.
AshfxStatus ashfx_level_desc_init(struct AshfxLevelDesc *desc, size_t size);

// Fills in a still member that takes ink. Then set its id and its geometry.
AshfxStatus ashfx_member_init(struct AshfxMember *member, size_t size);

// Makes the ink of many objects, which share one image and one score, and which one splat reaches
// together. `desc` may be null, for the defaults. There may be no members yet.
AshfxStatus ashfx_level_create(const struct AshfxGpu *gpu,
                               const struct AshfxLevelDesc *desc,
                               const struct AshfxMember *members,
                               size_t member_count,
                               struct AshfxCanvas **level);

// Adds bare members, which can be drawn once a frame has prepared the level again. After an error,
// those before it may have been added.
AshfxStatus ashfx_level_add(struct AshfxCanvas *level,
                            const struct AshfxMember *members,
                            size_t member_count);

// Removes a member with its ink, and frees its room.
AshfxStatus ashfx_level_remove(struct AshfxCanvas *level, uint64_t member);

// Moves members with their ink: `members[i]` to `world_from_object[i]`.
AshfxStatus ashfx_level_set_transforms(struct AshfxCanvas *level,
                                       const uint64_t *members,
                                       const struct AshfxMat4 *world_from_object,
                                       size_t count);

// Throws splats at all members, in their order. After an error, those before it have landed.
AshfxStatus ashfx_level_splat(struct AshfxCanvas *level, const struct AshfxSplat *splats, size_t splat_count);

// Throws splats at one member, as if there were no others.
AshfxStatus ashfx_level_splat_member(struct AshfxCanvas *level,
                                     uint64_t member,
                                     const struct AshfxSplat *splats,
                                     size_t splat_count);

// One member's part of the score.
AshfxStatus ashfx_level_member_score(const struct AshfxCanvas *level,
                                     uint64_t member,
                                     struct AshfxScore *score);

// Whose ink shows nearest to a point of the world, or `ASHFX_NONE` if the surface is bare there, or
// further than `distance`.
AshfxStatus ashfx_level_team_at(const struct AshfxCanvas *level,
                                AshfxVec3 point,
                                float distance,
                                uint32_t *team);

// The nearest point at which a ray meets a member, with that member's id and the team there.
AshfxStatus ashfx_level_pick(const struct AshfxCanvas *level,
                             struct AshfxRay ray,
                             struct AshfxHit *hit,
                             size_t size);

// Starts to save only what has changed since a checkpoint, as for a player who joins late.
// `ashfx_canvas_load` applies that on top of the ink as it was then, in the same release of ashfx.
AshfxStatus ashfx_level_save_since(struct AshfxCanvas *level,
                                   const struct AshfxCheckpoint *checkpoint,
                                   struct AshfxSaving **saving);

// Starts to save one member, in the same form as an ink with an atlas.
AshfxStatus ashfx_level_save_member(struct AshfxCanvas *level, uint64_t member, struct AshfxSaving **saving);

// Replaces one member's ink by what was saved of a member or of an ink.
AshfxStatus ashfx_level_load_member(struct AshfxCanvas *level,
                                    uint64_t member,
                                    const void *bytes,
                                    size_t byte_count);

// Makes one member bare.
AshfxStatus ashfx_level_reset_member(struct AshfxCanvas *level, uint64_t member);

// Fills in the defaults.
AshfxStatus ashfx_scratch_desc_init(struct AshfxScratchDesc *desc, size_t size);

// Fills in a small, hard disc.
AshfxStatus ashfx_brush_init(struct AshfxBrush *brush, size_t size);

// Makes the whole cover of one object. `desc` may be null, for the defaults.
AshfxStatus ashfx_scratch_create(const struct AshfxGpu *gpu,
                                 const struct AshfxGeometry *geometry,
                                 const struct AshfxScratchDesc *desc,
                                 struct AshfxCanvas **scratch);

// Takes each touch's pointer on to its point, and starts a stroke if the pointer is not down. Until
// its release, a stroke counts as one wipe wherever it passes.
AshfxStatus ashfx_scratch_rub(struct AshfxCanvas *scratch,
                              const struct AshfxMat4 *world_from_object,
                              const struct AshfxBrush *brush,
                              const struct AshfxTouch *touches,
                              size_t touch_count);

// Breaks a pointer's line without ending its stroke, as when it slides off the object.
AshfxStatus ashfx_scratch_leave(struct AshfxCanvas *scratch, uint64_t pointer);

// Ends a pointer's stroke, if it is down.
AshfxStatus ashfx_scratch_release(struct AshfxCanvas *scratch, uint64_t pointer);

// How far the whole cover has been rubbed.
AshfxStatus ashfx_scratch_progress(const struct AshfxCanvas *scratch,
                                   struct AshfxProgress *progress,
                                   size_t size);

// The shader's parameters. They never change.
AshfxStatus ashfx_scratch_params(const struct AshfxCanvas *scratch,
                                 struct AshfxScratchParams *params,
                                 size_t size);

// Fills in a small, round, pink splat of team 0.
AshfxStatus ashfx_splat_init(struct AshfxSplat *splat, size_t size);

// Fills in the defaults.
AshfxStatus ashfx_ink_style_init(struct AshfxInkStyle *style, size_t size);

// The fraction of the surface within a zone on which a team's ink shows.
AshfxStatus ashfx_ink_coverage_in(const struct AshfxCanvas *ink,
                                  const struct AshfxZone *zone,
                                  uint32_t team,
                                  float *covered);

// The fraction of the cover within a zone that is clear.
AshfxStatus ashfx_scratch_progress_in(const struct AshfxCanvas *scratch,
                                      const struct AshfxZone *zone,
                                      float *cleared);

// Fills in a clear stone, which takes the object's color.
AshfxStatus ashfx_crystal_init(struct AshfxCrystal *crystal, size_t size);

// Fills in a ready-made crystal.
AshfxStatus ashfx_crystal_init_preset(AshfxCrystalPreset preset, struct AshfxCrystal *crystal, size_t size);

// Checks a crystal, and gives the shader's parameters.
AshfxStatus ashfx_crystal_params(const struct AshfxCrystal *crystal,
                                 struct AshfxCrystalParams *params,
                                 size_t size);

// The space in which an object's shards lie, from its place and the bounds of its mesh. The shader's
// positions are relative to `origin`, which is zero for plain world space.
AshfxStatus ashfx_stone_params(const struct AshfxMat4 *world_from_object,
                               struct AshfxBounds bounds,
                               AshfxVec3 origin,
                               struct AshfxStoneParams *params,
                               size_t size);

// Writes the normals to give to `ashfx_facet()` in your own shaders: `count` of them, one for each
// vertex. Those of a scan or a detailed figure are smoothed, so that its facets are clean.
AshfxStatus ashfx_crystal_facet_normals(const struct AshfxGeometry *geometry,
                                        AshfxVec3 *normals,
                                        size_t count);

// Asks for a crystal's tables in the next frame that is prepared. One that is drawn unchanged in two
// frames running gets them without this.
AshfxStatus ashfx_crystal_request_tables(const struct AshfxGpu *gpu, const struct AshfxCrystal *crystal);

// The tables that a crystal has in a prepared frame.
AshfxStatus ashfx_crystal_tables(const struct AshfxFrame *frame,
                                 const struct AshfxCrystal *crystal,
                                 struct AshfxShardTables *tables,
                                 size_t size);

// Fills in a capped cut that removes everything with z above 0.
AshfxStatus ashfx_cut_init(struct AshfxCut *cut, size_t size);

// Fills in a white light from the upper left, a cool sky over a warm ground, and no shadows.
AshfxStatus ashfx_lights_init(struct AshfxLights *lights, size_t size);

// Sets the ambient light to that under which white shows `sky` when it faces up, `horizon` when it
// faces sideways and `ground` when it faces down.
AshfxStatus ashfx_lights_set_gradient(struct AshfxLights *lights,
                                      AshfxVec3 sky,
                                      AshfxVec3 horizon,
                                      AshfxVec3 ground);

// The shader's parameters, for positions relative to `origin`. Null stands for the default lights.
AshfxStatus ashfx_lights_params(const struct AshfxLights *lights,
                                AshfxVec3 origin,
                                struct AshfxLightsParams *params,
                                size_t size);

// The shadow map with the sampler that `ashfx_shadow` needs, which lasts as long as the gpu.
AshfxStatus ashfx_lights_shadow_descriptor(const struct AshfxGpu *gpu,
                                           const struct AshfxLights *lights,
                                           VkDescriptorImageInfo *descriptor);

// Fills in a white, still, 2 by 2 panel at the origin, facing +Z.
AshfxStatus ashfx_panel_init(struct AshfxPanel *panel, size_t size);

// The nearest point at which a ray meets either side of a mesh. The first call builds a tree.
AshfxStatus ashfx_geometry_pick(const struct AshfxGeometry *geometry,
                                const struct AshfxMat4 *world_from_object,
                                struct AshfxRay ray,
                                struct AshfxHit *hit,
                                size_t size);

// The same on a posed mesh.
AshfxStatus ashfx_pose_pick(const struct AshfxPose *pose,
                            const struct AshfxMat4 *world_from_object,
                            struct AshfxRay ray,
                            struct AshfxHit *hit,
                            size_t size);

// What shows of a scene's objects and panels along a ray from the eye. Hidden content and what a cut
// removed cannot be picked; caps and panels can.
AshfxStatus ashfx_scene_pick_object(const struct AshfxScene *scene,
                                    struct AshfxRay ray,
                                    struct AshfxHit *hit,
                                    size_t size);

// The same for those of a scene's items that have a geometry or a pose.
AshfxStatus ashfx_scene_pick_item(const struct AshfxScene *scene,
                                  struct AshfxRay ray,
                                  struct AshfxHit *hit,
                                  size_t size);

// Fills in an opaque item with unmodified shaders, in no panel and with no cut. Then set its bounds.
AshfxStatus ashfx_item_init(struct AshfxItem *item, size_t size);

// Fills in an object at the origin with no effect. Then set its mesh and its material.
AshfxStatus ashfx_object_init(struct AshfxObject *object, size_t size);

// Fills in an empty scene.
AshfxStatus ashfx_scene_init(struct AshfxScene *scene, size_t size);

// Queues the upload of a geometry, which can be drawn from the next prepared frame on.
AshfxStatus ashfx_mesh_create(const struct AshfxGpu *gpu,
                              const struct AshfxGeometry *geometry,
                              struct AshfxMesh **mesh);

// The same, with the edges that an outline is drawn from. They take 24 more bytes for each triangle.
AshfxStatus ashfx_mesh_create_with_edges(const struct AshfxGpu *gpu,
                                         const struct AshfxGeometry *geometry,
                                         struct AshfxMesh **mesh);

// Frees the handle.
AshfxStatus ashfx_mesh_destroy(struct AshfxMesh *mesh);

// Fills in a white, lit, opaque material.
AshfxStatus ashfx_material_desc_init(struct AshfxMaterialDesc *desc, size_t size);

// Makes a material. Its values are checked when it is drawn.
AshfxStatus ashfx_material_create(const struct AshfxMaterialDesc *desc, struct AshfxMaterial **material);

// Changes a material for the draws that follow. Frames in flight keep what they had.
AshfxStatus ashfx_material_set(struct AshfxMaterial *material, const struct AshfxMaterialDesc *desc);

// Frees the handle.
AshfxStatus ashfx_material_destroy(struct AshfxMaterial *material);

// Fills in plain white.
AshfxStatus ashfx_side_init(struct AshfxSide *side, size_t size);

// Prepares to draw in a pass, from the next prepared frame on. For a new format or sample count
// make another: meshes, materials and canvases stay.
AshfxStatus ashfx_surfaces_create(const struct AshfxGpu *gpu,
                                  const struct AshfxTarget *target,
                                  struct AshfxSurfaces **surfaces);

// Makes every pipeline that a scene's objects and panels can need, so that no frame has to.
AshfxStatus ashfx_surfaces_warm(const struct AshfxSurfaces *surfaces, const struct AshfxScene *scene);

// Draws one view of a scene's objects and panels, in a prepared frame and inside the pass. `phases` is
// `ASHFX_ALL_PHASES`, or some `AshfxPhase` bits if you draw between them; each call plans anew.
//
// It leaves the pipeline, descriptor sets 0 to 3, push constants, vertex and index buffers and dynamic
// state changed.
AshfxStatus ashfx_surfaces_draw(const struct AshfxSurfaces *surfaces,
                                const struct AshfxFrame *frame,
                                VkCommandBuffer cmd,
                                const struct AshfxView *view,
                                const struct AshfxScene *scene,
                                uint32_t phases);

// Frees the handle.
AshfxStatus ashfx_surfaces_destroy(struct AshfxSurfaces *surfaces);

// The layout of the one descriptor set that your pipeline layout lends to ashfx. It serves every
// pass, and lasts as long as the gpu.
AshfxStatus ashfx_mask_set_layout(const struct AshfxGpu *gpu, VkDescriptorSetLayout *layout);

// Makes what ashfx needs to mask in a pass. `mask_set` is the index of that descriptor set in your
// pipeline layout, which your shaders define as `ASHFX_MASK_SET`.
AshfxStatus ashfx_masks_create(const struct AshfxGpu *gpu,
                               const struct AshfxTarget *target,
                               uint32_t mask_set,
                               struct AshfxMasks **masks);

// What a role needs of your pipeline in this pass.
AshfxStatus ashfx_masks_role_state(const struct AshfxMasks *masks,
                                   AshfxRole role,
                                   struct AshfxRoleState *state,
                                   size_t size);

// The pipeline for a step of `ASHFX_ROLE_STENCIL`, when you record a plan in another pass than the
// one that it was made for. Both passes have the same samples, depth buffer and stencil bits.
AshfxStatus ashfx_masks_stencil_pipeline(const struct AshfxMasks *masks,
                                         uint32_t stencil_pass,
                                         VkPipeline *pipeline);

// Frees the handle.
AshfxStatus ashfx_masks_destroy(struct AshfxMasks *masks);

// Plans one view of a scene's items, panels and cuts in a prepared frame, and uploads what the steps
// read. It records nothing. Set the view's viewport before the first step, and your own scissor
// after the last.
AshfxStatus ashfx_masks_plan(const struct AshfxMasks *masks,
                             const struct AshfxFrame *frame,
                             const struct AshfxView *view,
                             const struct AshfxScene *scene,
                             struct AshfxPlan *plan,
                             size_t size);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* ASHFX_H */

#if defined(__cplusplus) && !defined(ASHFX_DEFAULTS_H)
#define ASHFX_DEFAULTS_H
// A struct as its init function fills it. If that fails, so does the call that gets the struct.
template <class T> inline T ashfx_defaults(AshfxStatus (*init)(T *, size_t)) {
    T value{};
    init(&value, sizeof value);
    return value;
}
#endif
