/* Times the real blits, slot by slot with a CPU contending: by the lookahead of the library that this
 * is linked to, and by `blitbob_tick` with `blitbob_signals` of another. docs/performance.md has the command.
 *
 *     contended OTHER.so BLITS.tsv */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "blitbob.h"

enum { RAM = 2 << 20, MOST_BLITS = 4000, CELLS = 17, ROUNDS = 60, PATIENCE = 3, CPU_ADDRESS = 0x100 };

static uint32_t blits[MOST_BLITS][CELLS];
static uint8_t rams[2][RAM];
static int count;

static BlitbobLookahead ahead;
static BlitbobBlitter *stepped;
static BlitbobStatus (*other_new)(uint32_t, BlitbobBlitter **);
static BlitbobStatus (*other_write)(BlitbobBlitter *, uint16_t, uint16_t, uint32_t);
static BlitbobStatus (*other_tick)(BlitbobBlitter *, uint8_t *, size_t, bool, BlitbobActivity *);
static uint32_t (*other_signals)(const BlitbobBlitter *);

static inline void put(bool is_fast, int reg, uint32_t value) {
    if (is_fast) blitbob_lookahead_write(&ahead, (uint16_t)reg, (uint16_t)value, BLITBOB_WRITER_CPU);
    else other_write(stepped, (uint16_t)reg, (uint16_t)value, BLITBOB_WRITER_CPU);
}

static inline uint32_t run_slot(bool is_fast, bool is_free) {
    BlitbobActivity activity;
    if (is_fast) return blitbob_lookahead_slot(&ahead, is_free);
    other_tick(stepped, rams[0], RAM, is_free, &activity);
    return other_signals(stepped) | (activity.took_bus ? BLITBOB_SIGNAL_TOOK_BUS : 0);
}

/* Other DMA has every fourth slot, and the CPU always wants the bus. Gives the slots that it got. */
__attribute__((always_inline)) static inline unsigned play(bool is_fast) {
    static const int pointers[] = {0x50, 0x4C, 0x48, 0x54}, words[] = {0x64, 0x62, 0x60, 0x66, 0x74, 0x72, 0x70};
    unsigned now = 0, won = 0, waited = 0;
    for (int n = 0; n < count; n++) {
        const uint32_t *cells = blits[n];
        for (int at = 0; at < 4; at++) {
            put(is_fast, 0x40 + 2 * at, cells[at]);
            put(is_fast, pointers[at], cells[4 + at] >> 16);
            put(is_fast, pointers[at] + 2, cells[4 + at]);
        }
        for (int at = 0; at < 7; at++) put(is_fast, words[at], cells[8 + at]);
        put(is_fast, 0x5C, cells[16]);
        put(is_fast, 0x5E, cells[15]);
        for (uint32_t signals = 0; !(signals & BLITBOB_SIGNAL_IDLE); waited++) {
            const bool other_dma = now++ % 4 == 0;
            signals = run_slot(is_fast, !other_dma && waited < PATIENCE);
            if (other_dma || signals & BLITBOB_SIGNAL_TOOK_BUS) continue;
            if (is_fast) blitbob_lookahead_before_read(&ahead, CPU_ADDRESS);
            won++;
            waited = (unsigned)-1;
        }
    }
    return won;
}

static bool find(void *library, const char *name, void *function) {
    void *found = dlsym(library, name);
    memcpy(function, &found, sizeof found);
    return found != NULL;
}

static bool read_blits(const char *path) {
    FILE *table = fopen(path, "r");
    if (!table) return false;
    for (int read = fscanf(table, "%*[^\n]") + 1; read == 1 && count < MOST_BLITS; count += read == 1) {
        for (int at = 0; at < CELLS; at++) read = fscanf(table, "%x", &blits[count][at]);
    }
    fclose(table);
    return count > 0;
}

int main(int argc, char **argv) {
    void *other = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!other || !read_blits(argv[2]) || !find(other, "blitbob_new", &other_new) ||
        !find(other, "blitbob_write", &other_write) || !find(other, "blitbob_tick", &other_tick) ||
        !find(other, "blitbob_signals", &other_signals)) {
        return fprintf(stderr, "usage: contended OTHER.so BLITS.tsv\n"), 2;
    }
    for (int at = 0; at < RAM; at++) rams[0][at] = rams[1][at] = (uint8_t)rand();
    const BlitbobRam ram = {rams[1], RAM, BLITBOB_RAM_BYTES, 0};
    BlitbobBlitter *fresh;
    if (blitbob_new(BLITBOB_AGNUS_ECS, &fresh) || blitbob_lookahead_init(&ahead, fresh, &ram) ||
        other_new(BLITBOB_AGNUS_ECS, &stepped)) {
        return 2;
    }
    put(false, 0x96, 0x8240);
    put(true, 0x96, 0x8240);

    double least[2] = {1e9, 1e9};
    for (int round = 0; round < ROUNDS; round++) {
        const clock_t start = clock();
        const unsigned won = play(false);
        const clock_t middle = clock();
        const bool agree = play(true) == won;
        const double took[2] = {(double)(middle - start), (double)(clock() - middle)};
        if (!agree || memcmp(rams[0], rams[1], RAM) != 0) return fprintf(stderr, "the two differ\n"), 1;
        for (int side = 0; side < 2; side++) least[side] = took[side] < least[side] ? took[side] : least[side];
    }
    printf("%d blits: the lookahead is %.1f times as fast\n", count, least[0] / least[1]);
    return 0;
}
