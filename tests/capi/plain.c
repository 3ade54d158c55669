// The header and the library from C99, with no Vulkan loader.

#include <ashfx.h>

#include <stdio.h>
#include <string.h>

#define EXPECT(condition) \
    if (!(condition)) return fprintf(stderr, "%s: %s\n", #condition, ashfx_error_message()), 1

int main(void) {
    AshfxGeometry *cube;
    AshfxItem item;
    AshfxCut cut;
    AshfxScene scene;
    AshfxHit hit;
    const AshfxRay ray = {{0.1f, 0.2f, 3}, {0, 0, -1}};

    EXPECT(ashfx_geometry_create_shape(99, &cube) == ASHFX_STATUS_INVALID && cube == NULL);
    EXPECT(strstr(ashfx_error_message(), "AshfxShape"));
    EXPECT(!ashfx_geometry_create_shape(ASHFX_SHAPE_CUBE, &cube));
    EXPECT(!ashfx_item_init(&item, sizeof item) && !ashfx_cut_init(&cut, sizeof cut));
    EXPECT(!ashfx_scene_init(&scene, sizeof scene));
    item.geometry = cube;
    item.is_closed = VK_TRUE;
    item.cut = 0;
    scene.items = &item;
    scene.cuts = &cut;
    scene.item_count = scene.cut_count = 1;

    EXPECT(!ashfx_scene_pick_item(&scene, ray, &hit, sizeof hit));
    EXPECT(hit.subject == ASHFX_SUBJECT_CAP && hit.distance == 3 && hit.point.y == 0.2f);
    return (int)ashfx_geometry_destroy(cube);
}
