/* Times the real blits with a CPU contending, in three hosts: one that steps the blitter, one that calls
 * the lookahead in every slot, and one that sleeps until the next signal. docs/performance.md has the command.
 *
 *     contended BLITS.tsv */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "blitbob.h"

enum { RAM = 2 << 20, MOST_BLITS = 4000, CELLS = 17, ROUNDS = 60, PATIENCE = 3, CPU_ADDRESS = 0x100, MAP = 1 << 16 };
typedef enum { STEPPING, LOOKING_AHEAD, SLEEPING, HOSTS } Host;

static uint32_t blits[MOST_BLITS][CELLS];
static uint8_t rams[HOSTS][RAM];
static int count;

static BlitbobBlitter *stepped;
static BlitbobLookahead aheads[HOSTS];
static BlitbobContender cpu;
/* Other DMA has every fourth slot. */
static uint64_t free_slots[MAP / 64];

static inline void put(Host host, int reg, uint32_t value) {
    if (host == STEPPING) blitbob_write(stepped, (uint16_t)reg, (uint16_t)value, BLITBOB_WRITER_CPU);
    else blitbob_lookahead_write(&aheads[host], (uint16_t)reg, (uint16_t)value, BLITBOB_WRITER_CPU);
}

static inline void start(Host host, const uint32_t *cells) {
    static const int pointers[] = {0x50, 0x4C, 0x48, 0x54}, words[] = {0x64, 0x62, 0x60, 0x66, 0x74, 0x72, 0x70};
    for (int at = 0; at < 4; at++) {
        put(host, 0x40 + 2 * at, cells[at]);
        put(host, pointers[at], cells[4 + at] >> 16);
        put(host, pointers[at] + 2, cells[4 + at]);
    }
    for (int at = 0; at < 7; at++) put(host, words[at], cells[8 + at]);
    put(host, 0x5C, cells[16]);
    put(host, 0x5E, cells[15]);
}

static inline uint32_t run_slot(Host host, bool is_free) {
    BlitbobActivity activity;
    if (host == LOOKING_AHEAD) return blitbob_lookahead_slot(&aheads[host], is_free);
    blitbob_tick(stepped, rams[host], RAM, is_free, &activity);
    return blitbob_signals(stepped) | (activity.took_bus ? BLITBOB_SIGNAL_TOOK_BUS : 0);
}

/* The CPU always wants the bus. Gives the slots that it got. */
__attribute__((always_inline)) static inline uint64_t play_slots(Host host) {
    unsigned now = 0, won = 0, waited = 0;
    for (int n = 0; n < count; n++) {
        start(host, blits[n]);
        for (uint32_t signals = 0; !(signals & BLITBOB_SIGNAL_IDLE); waited++) {
            const bool other_dma = now++ % 4 == 0;
            signals = run_slot(host, !other_dma && waited < PATIENCE);
            if (other_dma || signals & BLITBOB_SIGNAL_TOOK_BUS) continue;
            if (host == LOOKING_AHEAD) blitbob_lookahead_before_read(&aheads[host], CPU_ADDRESS);
            won++;
            waited = (unsigned)-1;
        }
    }
    return won;
}

static uint64_t play_events(void) {
    BlitbobLookahead *ahead = &aheads[SLEEPING];
    blitbob_contender_restart(&cpu);
    for (uint32_t n = 0, now = 0, ran; n < (uint32_t)count; n++) {
        start(SLEEPING, blits[n]);
        while (!(blitbob_lookahead_outputs(ahead) & BLITBOB_SIGNAL_IDLE)) {
            blitbob_lookahead_pass(ahead, &cpu, free_slots, now, MAP, &ran);
            now = (now + ran) % MAP;
        }
    }
    return cpu.accesses;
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
    static const uint8_t no_pause[] = {0};
    if (argc != 2 || !read_blits(argv[1])) return fprintf(stderr, "usage: contended BLITS.tsv\n"), 2;
    if (blitbob_new(BLITBOB_AGNUS_ECS, &stepped) || blitbob_contender_init(&cpu, no_pause, 1, PATIENCE)) return 2;
    memset(free_slots, 0xEE, sizeof free_slots);
    put(STEPPING, 0x96, 0x8240);
    for (int host = 0; host < HOSTS; host++) {
        const BlitbobRam ram = {rams[host], RAM, BLITBOB_RAM_BYTES, 0};
        for (int at = 0; at < RAM; at++) rams[host][at] = host ? rams[0][at] : (uint8_t)rand();
        if (blitbob_lookahead_init(&aheads[host], stepped, &ram)) return 2;
    }

    double least[HOSTS] = {1e9, 1e9, 1e9};
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t won[HOSTS];
        for (int host = 0; host < HOSTS; host++) {
            const clock_t begun = clock();
            won[host] = host == SLEEPING ? play_events() : host == STEPPING ? play_slots(STEPPING) : play_slots(LOOKING_AHEAD);
            const double took = (double)(clock() - begun);
            least[host] = took < least[host] ? took : least[host];
            if (won[host] != won[0] || memcmp(rams[0], rams[host], RAM) != 0) return fprintf(stderr, "the hosts differ\n"), 1;
        }
    }
    printf("%d blits: the lookahead takes %.2f of stepping's time, and sleeping %.2f of the lookahead's\n", count,
           least[LOOKING_AHEAD] / least[STEPPING], least[SLEEPING] / least[LOOKING_AHEAD]);
    return 0;
}
