// engine OUT.ppm [--validate]: draws all five effects, and writes the picture.

#include "renderer.hpp"

#include <cmath>
#include <cstdio>
#include <fstream>
#include <memory>
#include <stdexcept>

namespace {

template <class T> using Owned = std::unique_ptr<T, AshfxStatus (*)(T *)>;

// Scales, turns about X by `tilt`, and moves.
AshfxMat4 place(AshfxVec3 at, AshfxVec3 size, float tilt = 0) {
    const float c = std::cos(tilt), s = std::sin(tilt);
    return {{size.x, 0, 0, 0, 0, size.y * c, size.y * s, 0, 0, size.z * -s, size.z * c, 0, at.x, at.y, at.z, 1}};
}

// A camera at `eye` that looks along -Z, and down by `pitch`.
AshfxView camera(AshfxVec3 eye, float pitch, VkExtent2D extent) {
    const float c = std::cos(pitch), s = std::sin(pitch), zoom = 3, closest = 0.1f, furthest = 50;
    const float width = float(extent.width), height = float(extent.height), depth = furthest / (closest - furthest);
    auto view = ashfx_defaults(ashfx_view_init);
    view.view_from_world = place({-eye.x, s * eye.z - c * eye.y, -s * eye.y - c * eye.z}, {1, 1, 1}, pitch);
    view.clip_from_view = {{zoom * height / width, 0, 0, 0, 0, -zoom, 0, 0, 0, 0, depth, -1, 0, 0, depth * closest, 0}};
    view.viewport = {0, 0, width, height, 0, 1};
    view.scissor.extent = extent;
    return view;
}

// The plainest allocator: one block for each request. docs/c.md has the same callbacks for VMA.
VkResult allocate(void *user, const AshfxAllocationRequest *request, AshfxAllocation *made) {
    const Device &device = *static_cast<Device *>(user);
    const bool is_mapped = (request->required_flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) != 0;
    const auto required = request->required_flags | (is_mapped ? VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0);
    const uint32_t types = request->requirements.memoryTypeBits;
    const uint32_t preferred = device.memory_type(types, required | request->preferred_flags);

    const VkMemoryDedicatedAllocateInfo dedicated{
        VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, nullptr, request->dedicated_image, request->dedicated_buffer};
    const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &dedicated, request->requirements.size,
                                    preferred != UINT32_MAX ? preferred : device.memory_type(types, required)};
    const VkResult result = vkAllocateMemory(device.handle, &info, nullptr, &made->memory);
    if (result != VK_SUCCESS) return result;
    made->handle = new VkDeviceMemory(made->memory);
    // If this fails, ashfx finds no mapping, and releases the block.
    if (is_mapped) vkMapMemory(device.handle, made->memory, 0, VK_WHOLE_SIZE, 0, &made->mapped);
    return VK_SUCCESS;
}

void release(void *user, void *handle) {
    const std::unique_ptr<VkDeviceMemory> memory(static_cast<VkDeviceMemory *>(handle));
    vkFreeMemory(static_cast<Device *>(user)->handle, *memory, nullptr);
}

Owned<AshfxGpu> lend(Device &device, bool has_debug_utils) {
    auto allocator = ashfx_defaults(ashfx_allocator_init);
    allocator.user = &device;
    allocator.allocate = allocate;
    allocator.release = release;

    auto desc = ashfx_defaults(ashfx_gpu_desc_init);
    desc.get_instance_proc_addr = vkGetInstanceProcAddr;
    desc.instance = device.instance;
    desc.physical_device = device.physical_device;
    desc.device = device.handle;
    desc.queue_family = device.queue_family;
    desc.debug_utils = has_debug_utils;
    desc.allocator = &allocator;
    AshfxGpu *gpu;
    check(ashfx_gpu_create(&desc, &gpu));
    return {gpu, ashfx_gpu_destroy};
}

Owned<AshfxGeometry> shape(AshfxShape kind) {
    AshfxGeometry *geometry;
    check(ashfx_geometry_create_shape(kind, &geometry));
    return {geometry, ashfx_geometry_destroy};
}

// Everything in the picture. `items[i]` is what ashfx knows of `models[i]`.
struct World {
    const AshfxGpu *gpu;
    Renderer &renderer;
    std::vector<Model> models{};
    std::vector<AshfxItem> items{};
    std::vector<AshfxPanel> panels{};
    std::vector<AshfxCut> cuts{};
    Owned<AshfxCanvas> level{nullptr, ashfx_canvas_destroy}, cover{nullptr, ashfx_canvas_destroy};

    AshfxItem &add(const char *material, const AshfxGeometry *geometry, ObjectUniforms uniforms,
                   const AshfxCanvasInfo &canvas = {}) {
        AshfxGeometryInfo mesh;
        check(ashfx_geometry_info(geometry, &mesh, sizeof mesh));
        check(ashfx_stone_params(&uniforms.world_from_object, mesh.bounds, {}, &uniforms.stone, sizeof uniforms.stone));
        models.push_back(renderer.model(material, mesh, uniforms, canvas));

        auto item = ashfx_defaults(ashfx_item_init);
        item.world_from_object = uniforms.world_from_object;
        item.bounds = mesh.bounds;
        item.shaders = ASHFX_SHADERS_MASKING;
        return items.emplace_back(item);
    }

    // A canvas may split vertices, so the mesh to draw comes from it.
    AshfxItem &add(const char *material, const AshfxCanvas *canvas, uint64_t member, const ObjectUniforms &uniforms) {
        AshfxGeometry *geometry;
        check(ashfx_canvas_geometry(canvas, member, &geometry));
        const Owned<AshfxGeometry> owned(geometry, ashfx_geometry_destroy);
        AshfxCanvasInfo info;
        check(ashfx_canvas_info(canvas, member, &info, sizeof info));
        return add(material, geometry, uniforms, info);
    }
};

ObjectUniforms look(const AshfxMat4 &world_from_object, AshfxVec3 color, float roughness = 0.6f) {
    return {world_from_object, color, roughness, {}, {}, {}, {}};
}

// Ink: a floor, a wall and a crate are one level, and two teams splash it.
void add_painted_room(World &world) {
    const auto cube = shape(ASHFX_SHAPE_CUBE);
    std::vector<AshfxMember> members;
    for (const auto &at : {place({0, -0.05f, 0.4f}, {7, 0.1f, 3}), place({0, 1.4f, -1.15f}, {7, 3, 0.1f}),
                           place({-0.9f, 0.22f, 1.2f}, {0.44f, 0.44f, 0.44f})}) {
        auto member = ashfx_defaults(ashfx_member_init);
        member.id = members.size();
        member.geometry = cube.get();
        member.world_from_object = at;
        members.push_back(member);
    }
    auto desc = ashfx_defaults(ashfx_level_desc_init);
    desc.density = 50;
    desc.is_fitted = true;
    AshfxCanvas *level;
    check(ashfx_level_create(world.gpu, &desc, members.data(), members.size(), &level));
    world.level.reset(level);
    const AshfxVec3 colors[] = {{0.3f, 0.3f, 0.33f}, {0.75f, 0.72f, 0.66f}, {0.55f, 0.33f, 0.14f}};
    for (const auto &member : members) {
        auto uniforms = look(member.world_from_object, colors[member.id]);
        check(ashfx_ink_params(level, member.id, &uniforms.ink, sizeof uniforms.ink));
        world.add("INK", level, member.id, uniforms);
    }

    const AshfxVec3 team_colors[] = {{1, 0, 0.22f}, {0, 0.55f, 0.9f}};
    std::vector<AshfxSplat> splats;
    for (const AshfxVec3 center : {AshfxVec3{-1.2f, 0.2f, 1.4f}, {1, 0, 1.2f}, {1.7f, 0, 1}, {-2.3f, 2.1f, -1.1f},
                                   {2.7f, 2.3f, -1.1f}, {-2.6f, 0, -0.9f}}) {
        auto splat = ashfx_defaults(ashfx_splat_init);
        splat.center = center;
        splat.inner = 0.25f;
        splat.outer = 0.95f;
        splat.team = uint32_t(splats.size() % 2);
        splat.color = team_colors[splat.team];
        splats.push_back(splat);
    }
    check(ashfx_level_splat(level, splats.data(), splats.size()));
}

// Panel and crystal: an emerald bursts out of a comic panel.
void add_bursting_gem(World &world) {
    auto panel = ashfx_defaults(ashfx_panel_init);
    panel.world_from_panel = place({0, 1.3f, -0.3f}, {0.9f, 0.95f, 1});
    panel.corners[2].x = 1.15f;
    panel.fill_color = {1, 0.75f, 0.1f};
    panel.pattern = ASHFX_PATTERN_SPEED_LINES;
    panel.border_brush = 0.4f;
    world.panels.push_back(panel);

    auto uniforms = look(place({0.4f, 1.3f, -0.1f}, {1.7f, 1.7f, 1.7f}, 0.05f), {1, 1, 1});
    AshfxCrystal emerald;
    check(ashfx_crystal_init_preset(ASHFX_CRYSTAL_PRESET_EMERALD, &emerald, sizeof emerald));
    check(ashfx_crystal_params(&emerald, &uniforms.crystal, sizeof uniforms.crystal));
    world.add("CRYSTAL", shape(ASHFX_SHAPE_GEM).get(), uniforms).panel = 0;
}

// Cut: a wedge is taken out of a ball, and capped with a hatch.
void add_cut_ball(World &world) {
    const AshfxVec3 center{-2.05f, 0.65f, 0.4f};
    auto cut = ashfx_defaults(ashfx_cut_init);
    cut.cutter = ASHFX_CUTTER_ALL_PLANES;
    cut.plane_count = 2;
    cut.planes[0] = {center, {0, -1, 0}};
    cut.planes[1] = {center, {-0.4f, 0, -1}};
    cut.has_hatch = true;
    cut.hatch_spacing = 0.09f;
    world.cuts.push_back(cut);

    const auto uniforms = look(place(center, {1.3f, 1.3f, 1.3f}), {0.25f, 0.2f, 0.8f}, 0.3f);
    AshfxItem &ball = world.add("LIT", shape(ASHFX_SHAPE_SPHERE).get(), uniforms);
    ball.cut = 0;
    ball.is_closed = true;
}

// Scratch: a zigzag is rubbed out of a silver cover, in front of a prize.
void add_scratch_card(World &world) {
    const auto quad = shape(ASHFX_SHAPE_QUAD);
    world.add("LIT", quad.get(), look(place({2.25f, 0.85f, 0}, {1.5f, 1.3f, 1}), {0.7f, 0.05f, 0.02f}));
    world.add("LIT", shape(ASHFX_SHAPE_KNOT).get(), look(place({2.25f, 0.85f, 0.04f}, {1, 1, 0.15f}), {1, 0.7f, 0.1f}));

    auto desc = ashfx_defaults(ashfx_scratch_desc_init);
    desc.resolution = 256;
    AshfxCanvas *cover;
    check(ashfx_scratch_create(world.gpu, quad.get(), &desc, &cover));
    world.cover.reset(cover);
    auto uniforms = look(place({2.25f, 0.85f, 0.1f}, {1.35f, 1.15f, 1}), {0.4f, 0.42f, 0.46f}, 0.35f);
    check(ashfx_scratch_params(cover, &uniforms.scratch, sizeof uniforms.scratch));
    world.add("SCRATCH", cover, 0, uniforms).is_blended = true;

    auto brush = ashfx_defaults(ashfx_brush_init);
    brush.radius = 0.1f;
    std::vector<AshfxTouch> zigzag;
    for (int turn = 0; turn < 6; turn++) {
        zigzag.push_back({0, {turn % 2 ? 2.7f : 1.8f, 1.22f - 0.15f * float(turn), 0.1f}, 1});
    }
    check(ashfx_scratch_rub(cover, &uniforms.world_from_object, &brush, zigzag.data(), zigzag.size()));
    check(ashfx_scratch_release(cover, 0));
}

// Draws one frame, prints its scores, and returns its pixels.
const uint8_t *draw(Device &device, const AshfxGpu *gpu) {
    FrameUniforms uniforms{{}, {0, 2.5f, 6.3f}};
    check(ashfx_lights_params(nullptr, {}, &uniforms.lights, sizeof uniforms.lights));
    Renderer renderer(device, gpu, uniforms);
    World world{gpu, renderer};
    for (const auto add : {add_painted_room, add_bursting_gem, add_cut_ball, add_scratch_card}) add(world);

    auto scene = ashfx_defaults(ashfx_scene_init);
    scene.items = world.items.data();
    scene.item_count = world.items.size();
    scene.panels = world.panels.data();
    scene.panel_count = world.panels.size();
    scene.cuts = world.cuts.data();
    scene.cut_count = world.cuts.size();
    const AshfxView view = camera(uniforms.eye, 0.22f, device.extent);

    const uint64_t number = 0;
    AshfxFrame *frame;
    check(ashfx_frame_begin(gpu, number, ASHFX_NO_FRAME, &frame));
    Owned<AshfxFrame> recording(frame, ashfx_frame_end);
    AshfxCanvas *const canvases[] = {world.level.get(), world.cover.get()};
    const uint8_t *pixels = device.render(
        [&](VkCommandBuffer cmd) { check(ashfx_frame_prepare(frame, cmd, canvases, 2)); },
        [&](VkCommandBuffer cmd) { renderer.draw(cmd, frame, view, scene, world.models); });
    check(ashfx_frame_end(recording.release()));

    // This engine has waited for the frame. One with frames in flight reports them as it begins the next.
    check(ashfx_gpu_finish(gpu, number));
    AshfxScore score;
    AshfxProgress progress;
    check(ashfx_ink_score(world.level.get(), &score));
    check(ashfx_scratch_progress(world.cover.get(), &progress, sizeof progress));
    std::printf("Pink has %.1f and blue %.1f of %.1f square units. The card is %.0f%% scratched.\n", score.area[0],
                score.area[1], score.surface, 100 * double(progress.cleared));
    return pixels;
}

void run(const char *path, bool validate) {
    Device device({960, 540}, validate);
    auto gpu = lend(device, validate);
    const uint8_t *pixels = draw(device, gpu.get());
    // This fails if a handle has been left alive.
    check(ashfx_gpu_destroy(gpu.release()));

    std::ofstream file(path, std::ios::binary);
    file << "P6\n" << device.extent.width << ' ' << device.extent.height << "\n255\n";
    for (size_t i = 0; i < size_t{device.extent.width} * device.extent.height; i++) {
        file.write(reinterpret_cast<const char *>(pixels + 4 * i), 3);
    }
    if (!file.flush()) throw std::runtime_error(std::string("cannot write ") + path);
}

} // namespace

int main(int argc, char **argv) {
    const bool validate = argc == 3 && argv[2] == std::string("--validate");
    if ((argc != 2 && !validate) || argv[1][0] == '-') {
        std::fprintf(stderr, "Usage: engine OUT.ppm [--validate]\n");
        return 2;
    }
    try {
        run(argv[1], validate);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "engine: %s\n", error.what());
        return 1;
    }
    return Device::validation_messages == 0 ? 0 : 1;
}
