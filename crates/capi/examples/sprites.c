/* A host for the sprite handler: chip RAM, a blitter, a clock and a vertical blank.
 * A ball bounces between the sides of a small playfield, and each frame's row of it is printed. */
#include <stdio.h>
#include <stdlib.h>

#include "blitbob.h"

#define SLOTS_IN_FRAME (227 * 313)

typedef struct {
    BlitbobHost host;
    BlitbobBlitter *blitter;
    uint8_t ram[512 << 10];
    long slots; /* since the vertical blank */
} Amiga;

static Amiga amiga;

static void must(BlitbobStatus status) {
    if (status == BLITBOB_OK) return;
    fprintf(stderr, "%s\n", status == BLITBOB_ERROR_HANDLER ? amiga.host.error : blitbob_status_message(status));
    exit(1);
}

/* This machine has no other DMA, so every slot is free. */
static void tick(Amiga *machine) {
    machine->slots++;
    BlitbobRam ram = {machine->ram, sizeof machine->ram, BLITBOB_RAM_BYTES, 0};
    must(blitbob_slot(machine->blitter, &ram, true, NULL, NULL));
}

static void write_register(void *user, uint16_t reg, uint16_t value) {
    Amiga *machine = user;
    tick(machine);
    tick(machine);
    must(blitbob_write(machine->blitter, reg, value, BLITBOB_WRITER_CPU));
}

static bool wait_blitter(void *user) {
    Amiga *machine = user;
    while (!(blitbob_signals(machine->blitter) & BLITBOB_SIGNAL_IDLE)) tick(machine);
    return blitbob_signals(machine->blitter) & BLITBOB_SIGNAL_ZERO;
}

static uint32_t field(uint32_t sprite, const char *name) {
    uint32_t offset, bytes;
    must(blitbob_helios_field(name, &offset, &bytes));
    return sprite + offset;
}

static int16_t peek(uint32_t at) { return (int16_t)(amiga.ram[at] << 8 | amiga.ram[at + 1]); }

static void poke(uint32_t at, uint32_t word) {
    amiga.ram[at] = (uint8_t)(word >> 8);
    amiga.ram[at + 1] = (uint8_t)word;
}

/* The only hook: a ball that is outside its zone turns round. */
static bool call(void *user, const BlitbobHookCall *hook) {
    (void)user;
    uint32_t speed = field(hook->owner, "SpriteCtrl_UserData1");
    poke(speed, (uint32_t)-peek(speed));
    return hook->hook == BLITBOB_HOOK_VISI_ZONE;
}

int main(void) {
    BlitbobHost *host = &amiga.host;
    must(blitbob_new(BLITBOB_AGNUS_OCS, &amiga.blitter));
    host->user = &amiga;
    host->ram = amiga.ram;
    host->ram_len = sizeof amiga.ram;
    host->write_register = write_register;
    host->wait_blitter = wait_blitter;
    host->call = call;
    must(blitbob_helios_init(host, 0x1000, sizeof amiga.ram));

    uint32_t slice, sheet, plane, set, ball;
    BlitbobSliceSpec spec = {0};
    spec.buffers = 2;
    must(blitbob_helios_make_bitmap(host, 16, 1, 1, &spec.background));
    must(blitbob_helios_make_slice(host, &spec, &slice));

    BlitbobRect first = {0, 0, 3, 1};
    must(blitbob_helios_make_bitmap(host, 3, 1, 1, &sheet));
    must(blitbob_helios_plane(host, sheet, 0, &plane));
    poke(plane, 0xE000);
    must(blitbob_helios_make_sprite_set(host, slice, sheet, first, 1, &set));
    must(blitbob_helios_sprite(host, set, 0, &ball));

    uint32_t speed = field(ball, "SpriteCtrl_UserData1");
    poke(speed, 5);
    poke(field(ball, "SpriteCtrl_XAdd"), speed >> 16);
    poke(field(ball, "SpriteCtrl_XAdd") + 2, speed);
    poke(field(ball, "SpriteCtrl_VisiZone"), 1);
    poke(field(ball, "SpriteCtrl_VisiForth"), 1);
    must(blitbob_helios_install_sprite(host, ball, true));

    for (int frame = 1; frame <= 5; frame++) {
        bool is_due;
        amiga.slots = 0;
        must(blitbob_helios_vertical_blank(host, &is_due));
        if (is_due) must(blitbob_helios_pass(host));

        uint32_t buffer;
        must(blitbob_helios_finished(host, slice, &buffer));
        must(blitbob_helios_plane(host, buffer, 0, &plane));
        for (int x = 0; x < 16; x++) putchar((uint16_t)peek(plane) << x & 0x8000 ? '#' : '.');
        printf(" in %ld slots\n", amiga.slots);
        while (amiga.slots < SLOTS_IN_FRAME) tick(&amiga);
    }
    blitbob_free(amiga.blitter);
    return 0;
}
