/* A small host with its own RAM and arbiter. It shifts a diamond four pixels to the right, and
 * prints who had each slot: r refresh, 1 and 2 bitplanes, A and D the blitter, p the CPU. */
#include <stdio.h>
#include <stdlib.h>

#include "blitbob.h"

enum { LINE = 227, SOURCE = 0x100, TARGET = 0x200, ROWS = 7 };

static uint8_t ram[512 << 10];

static void check(BlitbobStatus status) {
    if (status != BLITBOB_OK) {
        fprintf(stderr, "%s\n", blitbob_status_message(status));
        exit(1);
    }
}

/* The DMA that outranks the blitter in this slot of a line, or 0. */
static char other_dma(int slot) {
    if (slot == 1 || slot == 3 || slot == 5 || slot == 226) return 'r';
    if (slot >= 0x38 && slot < 0xD8 && slot % 4 == 3) return slot % 8 == 3 ? '2' : '1';
    return 0;
}

int main(void) {
    static const uint8_t diamond[ROWS] = {0x10, 0x38, 0x7C, 0xFE, 0x7C, 0x38, 0x10};
    static const uint16_t writes[][2] = {
        {0x096, 0x8240},        /* DMACON: DMAEN and BLTEN, but not BLTPRI */
        {0x040, 0x49F0},        /* BLTCON0: D = A, shifted right by four */
        {0x044, 0xFFFF},        /* BLTAFWM */
        {0x046, 0xFFFF},        /* BLTALWM */
        {0x052, SOURCE},        /* BLTAPTL */
        {0x056, TARGET},        /* BLTDPTL */
        {0x058, ROWS << 6 | 1}, /* BLTSIZE starts the blit */
    };
    for (int row = 0; row < ROWS; row++) ram[SOURCE + 2 * row] = diamond[row];

    BlitbobBlitter *blitter;
    check(blitbob_new(BLITBOB_AGNUS_OCS, &blitter));
    for (size_t n = 0; n < sizeof writes / sizeof *writes; n++) {
        check(blitbob_write(blitter, writes[n][0], writes[n][1], BLITBOB_WRITER_CPU));
    }

    /* This CPU always wants the bus. The blitter yields once it has waited for three slots. */
    int waited = 0;
    for (int now = 208; !(blitbob_signals(blitter) & BLITBOB_SIGNAL_IDLE); now++) {
        char owner = other_dma(now % LINE);
        BlitbobActivity did;
        check(blitbob_tick(blitter, ram, sizeof ram, !owner && waited < 3, &did));
        if (did.kind >= BLITBOB_ACTIVITY_A) owner = "ABCD"[did.kind - BLITBOB_ACTIVITY_A];
        waited = owner || did.took_bus ? waited + 1 : 0;
        putchar(owner ? owner : 'p');
        if (blitbob_signals(blitter) & BLITBOB_SIGNAL_INTERRUPT) {
            printf("\ninterrupt in slot %d\n", now % LINE);
        }
    }
    blitbob_free(blitter);

    for (int row = 0; row < ROWS; row++) {
        for (int x = 0; x < 16; x++) putchar(ram[TARGET + 2 * row + x / 8] << x % 8 & 0x80 ? '#' : '.');
        putchar('\n');
    }
    return 0;
}
