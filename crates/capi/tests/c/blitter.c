/* The functions that drive a blitter over bytes, with their bad arguments. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "blitbob.h"

#define EXPECT(condition) expect(condition, __LINE__, #condition)
#define OK(call) EXPECT((call) == BLITBOB_OK)

static void expect(bool holds, int line, const char *text) {
    if (!holds) {
        fprintf(stderr, "line %d: %s\n", line, text);
        exit(1);
    }
}

/* Declared again, so that a changed signature does not compile. */
const char *blitbob_status_message(uint32_t);
uint32_t blitbob_new(uint32_t, BlitbobBlitter **);
void blitbob_free(BlitbobBlitter *);
uint32_t blitbob_write(BlitbobBlitter *, uint16_t, uint16_t, uint32_t);
uint32_t blitbob_signals(const BlitbobBlitter *);
uint64_t blitbob_free_slots_needed(const BlitbobBlitter *);
uint32_t blitbob_snapshot(const BlitbobBlitter *, uint8_t *, size_t);
uint32_t blitbob_restore(BlitbobBlitter *, const uint8_t *, size_t);
uint32_t blitbob_tick(BlitbobBlitter *, uint8_t *, size_t, bool, BlitbobActivity *);
uint32_t blitbob_tick_with(BlitbobBlitter *, const BlitbobMemory *, bool, BlitbobActivity *);
uint32_t blitbob_run(BlitbobBlitter *, uint8_t *, size_t, const uint64_t *, uint32_t, uint32_t,
                     uint32_t *);
uint32_t blitbob_finish(BlitbobBlitter *, uint8_t *, size_t, bool *);

static uint8_t ram[1024];
static const uint64_t all_free[] = {UINT64_MAX};

static uint16_t read_word(void *words, uint32_t address) { return ((uint16_t *)words)[address / 2]; }

static void write_word(void *words, uint32_t address, uint16_t word) {
    ((uint16_t *)words)[address / 2] = word;
}

/* Starts to shift three words from $100 to $200. The next slot is slot 1. */
static BlitbobBlitter *start_copy(uint32_t agnus, uint16_t con1) {
    const uint16_t writes[][2] = {{0x096, 0x8240}, {0x040, 0x49F0}, {0x042, con1},  {0x044, 0xFFFF},
                                  {0x046, 0xFFFF}, {0x052, 0x100},  {0x056, 0x200}, {0x058, 0x43}};
    BlitbobBlitter *blitter = NULL;
    memset(ram, 0, sizeof ram);
    memcpy(ram + 0x100, "\x12\x34\x56\x78\x9A\xBC", 6);
    OK(blitbob_new(agnus, &blitter));
    for (int n = 0; n < 8; n++) OK(blitbob_write(blitter, writes[n][0], writes[n][1], BLITBOB_WRITER_CPU));
    return blitter;
}

static bool copied(void) { return memcmp(ram + 0x200, "\x01\x23\x45\x67\x89\xAB", 6) == 0; }

static void values(void) {
    const BlitbobStatus statuses[] = {
        BLITBOB_OK, BLITBOB_ERROR_NULL, BLITBOB_ERROR_ARGUMENT, BLITBOB_ERROR_NOT_A_SNAPSHOT,
        BLITBOB_ERROR_SNAPSHOT_VERSION, BLITBOB_ERROR_SNAPSHOT_LENGTH,
        BLITBOB_ERROR_SNAPSHOT_DAMAGED, BLITBOB_ERROR_INTERNAL};
    const uint32_t signals[] = {
        BLITBOB_SIGNAL_BUSY, BLITBOB_SIGNAL_ZERO, BLITBOB_SIGNAL_INTERRUPT,
        BLITBOB_SIGNAL_COPPER_BUSY, BLITBOB_SIGNAL_WORKING, BLITBOB_SIGNAL_IDLE, BLITBOB_SIGNAL_STUCK};
    const uint32_t kinds[] = {
        BLITBOB_ACTIVITY_NONE, BLITBOB_ACTIVITY_INTERNAL, BLITBOB_ACTIVITY_HELD, BLITBOB_ACTIVITY_A,
        BLITBOB_ACTIVITY_B, BLITBOB_ACTIVITY_C, BLITBOB_ACTIVITY_D};
    for (uint32_t n = 0; n < 8; n++) {
        EXPECT(statuses[n] == n);
        EXPECT(strcmp(blitbob_status_message(n), blitbob_status_message(UINT32_MAX)) != 0);
    }
    for (uint32_t n = 0; n < 7; n++) EXPECT(signals[n] == 1u << n && kinds[n] == n);
    EXPECT(BLITBOB_AGNUS_A1000 == 0 && BLITBOB_AGNUS_OCS == 1 && BLITBOB_AGNUS_ECS == 2);
    EXPECT(BLITBOB_WRITER_CPU == 0 && BLITBOB_WRITER_COPPER == 1 && BLITBOB_SNAPSHOT_LEN == 256);
    EXPECT(sizeof(BlitbobActivity) == 8 && offsetof(BlitbobActivity, word) == 4);
    EXPECT(offsetof(BlitbobActivity, kind) == 6 && offsetof(BlitbobActivity, took_bus) == 7);
    EXPECT(sizeof(BlitbobMemory) == 3 * sizeof(void *));
}

/* The last word is computed in slot 9 and written in slot 11. */
static void stepped(void) {
    BlitbobBlitter *blitter = start_copy(BLITBOB_AGNUS_OCS, 0);
    for (int slot = 1; slot <= 13; slot++) {
        BlitbobActivity did;
        OK(blitbob_tick(blitter, ram, sizeof ram, true, &did));
        EXPECT(".-hABCD"[did.kind] == "..--A-ADAD-D.."[slot]);
        EXPECT(did.took_bus == (did.kind >= BLITBOB_ACTIVITY_HELD));
        if (slot == 11) EXPECT(did.address == 0x204 && did.word == 0x89AB);
        const uint32_t signals = blitbob_signals(blitter);
        EXPECT(!!(signals & BLITBOB_SIGNAL_BUSY) == (slot < 9));
        EXPECT(!!(signals & BLITBOB_SIGNAL_COPPER_BUSY) == (slot < 10));
        EXPECT(!!(signals & BLITBOB_SIGNAL_WORKING) == (slot < 11));
        EXPECT(!!(signals & BLITBOB_SIGNAL_INTERRUPT) == (slot == 12));
        EXPECT(!!(signals & BLITBOB_SIGNAL_IDLE) == (slot >= 12));
        if (slot == 4) EXPECT(blitbob_free_slots_needed(blitter) - 1 < 5);
    }
    EXPECT(copied() && !(blitbob_signals(blitter) & BLITBOB_SIGNAL_ZERO));
    blitbob_free(blitter);
}

static void callbacks(void) {
    uint16_t words[512] = {[0x80] = 0x1234, 0x5678, 0x9ABC};
    const BlitbobMemory memory = {words, read_word, write_word};
    BlitbobBlitter *blitter = start_copy(BLITBOB_AGNUS_A1000, 0);
    EXPECT(!(blitbob_signals(blitter) & BLITBOB_SIGNAL_BUSY));
    for (int slot = 1; slot <= 11; slot++) OK(blitbob_tick_with(blitter, &memory, true, NULL));
    EXPECT(words[0x100] == 0x0123 && words[0x101] == 0x4567 && words[0x102] == 0x89AB);
    blitbob_free(blitter);

    BlitbobActivity did;
    blitter = start_copy(BLITBOB_AGNUS_ECS, 0x0080); /* DOFF */
    for (int slot = 1; slot <= 7; slot++) OK(blitbob_tick_with(blitter, &memory, true, &did));
    EXPECT(did.kind == BLITBOB_ACTIVITY_HELD && did.took_bus);
    blitbob_free(blitter);
}

static void batched_and_instant(void) {
    uint32_t ran = 0;
    bool ended = true;
    BlitbobBlitter *blitter = start_copy(BLITBOB_AGNUS_ECS, 0);
    OK(blitbob_run(blitter, ram, sizeof ram, all_free, 1, 64, &ran));
    EXPECT(ran == 9 && !copied());
    blitbob_free(blitter);

    blitter = start_copy(BLITBOB_AGNUS_ECS, 0);
    OK(blitbob_write(blitter, 0x096, 0x0040, BLITBOB_WRITER_COPPER));
    OK(blitbob_finish(blitter, ram, sizeof ram, &ended));
    EXPECT(!ended && blitbob_signals(blitter) & BLITBOB_SIGNAL_STUCK);
    OK(blitbob_write(blitter, 0x096, 0x8040, BLITBOB_WRITER_COPPER));
    OK(blitbob_finish(blitter, ram, sizeof ram, &ended));
    EXPECT(ended && copied());
    blitbob_free(blitter);
}

static void snapshots(void) {
    uint8_t bytes[BLITBOB_SNAPSHOT_LEN];
    BlitbobBlitter *first = start_copy(BLITBOB_AGNUS_OCS, 0), *second = NULL;
    for (int slot = 1; slot <= 7; slot++) OK(blitbob_tick(first, ram, sizeof ram, true, NULL));
    EXPECT(blitbob_snapshot(first, bytes, sizeof bytes - 1) == BLITBOB_ERROR_SNAPSHOT_LENGTH);
    OK(blitbob_snapshot(first, bytes, sizeof bytes));
    blitbob_free(first);

    OK(blitbob_new(BLITBOB_AGNUS_ECS, &second));
    OK(blitbob_restore(second, bytes, sizeof bytes));
    EXPECT(blitbob_restore(second, bytes, 100) == BLITBOB_ERROR_SNAPSHOT_LENGTH);
    bytes[20] ^= 1;
    EXPECT(blitbob_restore(second, bytes, sizeof bytes) == BLITBOB_ERROR_SNAPSHOT_DAMAGED);
    bytes[7] = 255;
    EXPECT(blitbob_restore(second, bytes, sizeof bytes) == BLITBOB_ERROR_SNAPSHOT_VERSION);
    bytes[0] = 0;
    EXPECT(blitbob_restore(second, bytes, sizeof bytes) == BLITBOB_ERROR_NOT_A_SNAPSHOT);
    OK(blitbob_finish(second, ram, sizeof ram, NULL));
    EXPECT(copied());
    blitbob_free(second);
}

static void bad_arguments(void) {
    uint8_t before[BLITBOB_SNAPSHOT_LEN], after[BLITBOB_SNAPSHOT_LEN];
    uint32_t ran;
    const BlitbobMemory whole = {ram, read_word, write_word};
    const BlitbobMemory no_read = {ram, NULL, write_word}, no_write = {ram, read_word, NULL};
    BlitbobBlitter *blitter = start_copy(BLITBOB_AGNUS_OCS, 0), *other = blitter;
    OK(blitbob_snapshot(blitter, before, sizeof before));
    const BlitbobStatus nulls[] = {
        blitbob_new(BLITBOB_AGNUS_OCS, NULL),
        blitbob_write(NULL, 0x058, 1, BLITBOB_WRITER_CPU),
        blitbob_tick(NULL, ram, sizeof ram, true, NULL),
        blitbob_tick(blitter, NULL, sizeof ram, true, NULL),
        blitbob_tick_with(NULL, &whole, true, NULL),
        blitbob_tick_with(blitter, NULL, true, NULL),
        blitbob_tick_with(blitter, &no_read, true, NULL),
        blitbob_tick_with(blitter, &no_write, true, NULL),
        blitbob_run(NULL, ram, sizeof ram, all_free, 0, 64, &ran),
        blitbob_run(blitter, NULL, sizeof ram, all_free, 0, 64, &ran),
        blitbob_run(blitter, ram, sizeof ram, NULL, 0, 64, &ran),
        blitbob_run(blitter, ram, sizeof ram, all_free, 0, 64, NULL),
        blitbob_finish(NULL, ram, sizeof ram, NULL),
        blitbob_finish(blitter, NULL, sizeof ram, NULL),
        blitbob_snapshot(NULL, after, sizeof after),
        blitbob_snapshot(blitter, NULL, sizeof after),
        blitbob_restore(NULL, before, sizeof before),
        blitbob_restore(blitter, NULL, sizeof before),
    };
    for (size_t n = 0; n < sizeof nulls / sizeof *nulls; n++) EXPECT(nulls[n] == BLITBOB_ERROR_NULL);
    EXPECT(blitbob_signals(NULL) == BLITBOB_SIGNAL_IDLE && blitbob_free_slots_needed(NULL) == 0);
    blitbob_free(NULL);

    EXPECT(blitbob_new(UINT32_MAX, &other) == BLITBOB_ERROR_ARGUMENT && other == NULL);
    EXPECT(blitbob_write(blitter, 0x058, 1, UINT32_MAX) == BLITBOB_ERROR_ARGUMENT);
    EXPECT(blitbob_tick(blitter, ram, SIZE_MAX, true, NULL) == BLITBOB_ERROR_ARGUMENT);
    EXPECT(blitbob_run(blitter, ram, sizeof ram, all_free, 2, 1, &ran) == BLITBOB_ERROR_ARGUMENT);
    OK(blitbob_snapshot(blitter, after, sizeof after));
    EXPECT(memcmp(before, after, sizeof before) == 0);
    blitbob_free(blitter);
}

int main(void) {
    values();
    stepped();
    callbacks();
    batched_and_instant();
    snapshots();
    bad_arguments();
    puts("ok");
    return 0;
}
