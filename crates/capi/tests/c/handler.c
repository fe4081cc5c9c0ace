/* Every function of the sprite handler, on a blitter that takes no time. */
#include <assert.h>
#include <string.h>

#include "blitbob.h"

static uint8_t ram[512 << 10];
static BlitbobBlitter *blitter;
static BlitbobHost host;
static BlitbobHookCall last;
static int work[3];

#define OK(call) assert((call) == BLITBOB_OK)

static void write_register(void *user, uint16_t reg, uint16_t value) {
    (void)user;
    OK(blitbob_write(blitter, reg, value, BLITBOB_WRITER_CPU));
}

static bool wait_blitter(void *user) {
    (void)user;
    OK(blitbob_finish(blitter, ram, sizeof ram, NULL));
    return blitbob_signals(blitter) & BLITBOB_SIGNAL_ZERO;
}

/* Routine 1 removes its owner, from inside the pass. Any other fails. */
static bool call(void *user, const BlitbobHookCall *hook) {
    last = *hook;
    return hook->routine == 1 && blitbob_helios_install_sprite(user, hook->owner, false) == BLITBOB_OK;
}

static void count(void *user, uint32_t step) {
    (void)user;
    work[step]++;
}

static void set(uint32_t at, const char *name, uint32_t value) {
    uint32_t offset, bytes;
    OK(blitbob_helios_field(name, &offset, &bytes));
    for (uint32_t n = 0; n < bytes; n++) ram[at + offset + n] = (uint8_t)(value >> 8 * (bytes - 1 - n));
}

static int row(uint32_t slice) {
    uint32_t buffer, plane;
    OK(blitbob_helios_pass(&host));
    OK(blitbob_helios_finished(&host, slice, &buffer));
    OK(blitbob_helios_plane(&host, buffer, 0, &plane));
    return ram[plane] << 8 | ram[plane + 1];
}

int main(void) {
    uint32_t slice, sheet, plane, images, sprite, clone, anim, mask, handler, offset;
    bool is_due;
    OK(blitbob_new(BLITBOB_AGNUS_ECS, &blitter));
    assert(blitbob_helios_pass(NULL) == BLITBOB_ERROR_NULL);
    assert(blitbob_helios_pass(&host) == BLITBOB_ERROR_NULL);
    host = (BlitbobHost){&host, ram, sizeof ram, write_register, wait_blitter, call, count, 0, ""};
    assert(blitbob_helios_pass(&host) == BLITBOB_ERROR_HANDLER && strstr(host.error, "base structure"));
    OK(blitbob_helios_init(&host, 0x1000, sizeof ram));
    assert(blitbob_helios_field("SpriteCtrl_Nothing", &offset, &offset) == BLITBOB_ERROR_ARGUMENT);

    const uint8_t colours[6] = {0, 0, 0, 255, 255, 255};
    BlitbobSliceSpec spec = {0, 0, {16, 1}, {0, 0}, {false, false}, colours, 2};
    OK(blitbob_helios_make_bitmap(&host, 32, 1, 1, &spec.background));
    assert(blitbob_helios_make_slice(&host, &spec, &slice) == BLITBOB_ERROR_ARGUMENT);
    spec.buffers = 1;
    OK(blitbob_helios_make_slice(&host, &spec, &slice));
    OK(blitbob_helios_make_slice_mask(&host, slice, &mask));

    /* Two images: ##. and #.# */
    OK(blitbob_helios_make_bitmap(&host, 6, 1, 1, &sheet));
    OK(blitbob_helios_plane(&host, sheet, 0, &plane));
    ram[plane] = 0xD4;
    OK(blitbob_helios_make_sprite_set(&host, slice, sheet, (BlitbobRect){0, 0, 3, 1}, 2, &images));
    OK(blitbob_helios_free(&host, sheet));
    assert(blitbob_helios_sprite(&host, images, 2, &sprite) == BLITBOB_ERROR_HANDLER);
    OK(blitbob_helios_sprite(&host, images, 0, &sprite));
    OK(blitbob_helios_init_sprite(&host, slice, sprite));

    OK(blitbob_helios_make_anim(&host, images, &anim));
    OK(blitbob_helios_install_anim(&host, anim, true));
    assert(row(slice) == 0xC000 && row(slice) == 0xA000);
    OK(blitbob_helios_install_anim(&host, anim, false));

    OK(blitbob_helios_allocate(&host, 4, &handler));
    set(sprite, "SpriteCtrl_CollHandler", handler);
    set(sprite, "SpriteCtrl_CollFlag", 1);
    set(sprite, "SpriteCtrl_HitMask", 4);
    set(sprite, "SpriteCtrl_MeMask", 4);
    OK(blitbob_helios_clone_sprite(&host, sprite, &clone));
    set(clone, "SpriteCtrl_XPos", 1);
    set(clone, "SpriteCtrl_CollForth", 1);
    OK(blitbob_helios_install_sprite(&host, sprite, true));
    OK(blitbob_helios_install_sprite(&host, clone, true));
    assert(row(slice) == 0xE000 && row(slice) == 0xC000);
    assert(last.hook == BLITBOB_HOOK_COLLISION && last.first == clone && last.other == sprite && last.mask == 4);
    assert(work[BLITBOB_WORK_PAIR] == 1 && work[BLITBOB_WORK_SPRITE] == 5 && work[BLITBOB_WORK_BLIT] > 0);

    /* Out of the view, the sprite is erased and not drawn. */
    OK(blitbob_helios_scroll(&host, slice, 8, 0));
    assert(row(slice) == 0);

    set(sprite, "SpriteCtrl_BeforeForth", 3);
    assert(blitbob_helios_pass(&host) == BLITBOB_ERROR_HANDLER && strstr(host.error, "BeforeForth"));
    OK(blitbob_helios_vertical_blank(&host, &is_due));
    assert(is_due);
    OK(blitbob_helios_set_on(&host, false));
    OK(blitbob_helios_vertical_blank(&host, &is_due));
    assert(!is_due);
    blitbob_free(blitter);
    return 0;
}
