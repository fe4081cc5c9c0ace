/* The lookahead, the kinds of RAM and the functions that look inside, with their bad arguments. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "blitbob.h"

#define EXPECT(condition) expect(condition, __LINE__, #condition)
#define OK(call) EXPECT((call) == BLITBOB_OK)
#define NO_POINTER(call) EXPECT((call) == BLITBOB_ERROR_NULL)
#define REFUSED(call) EXPECT((call) == BLITBOB_ERROR_ARGUMENT)

static void expect(bool holds, int line, const char *text) {
    if (!holds) {
        fprintf(stderr, "line %d: %s\n", line, text);
        exit(1);
    }
}

/* Declared again, so that a changed signature does not compile. */
uint32_t blitbob_init(void *, size_t, uint32_t, BlitbobBlitter **);
uint32_t blitbob_reset(BlitbobBlitter *);
uint32_t blitbob_slot(BlitbobBlitter *, const BlitbobRam *, bool, BlitbobActivity *, uint32_t *);
uint32_t blitbob_run_in(BlitbobBlitter *, const BlitbobRam *, const uint64_t *, uint32_t, uint32_t, uint32_t *);
uint32_t blitbob_finish_in(BlitbobBlitter *, const BlitbobRam *, bool *);
uint32_t blitbob_request(const BlitbobBlitter *, BlitbobActivity *);
uint32_t blitbob_reach(const BlitbobBlitter *, BlitbobReach *);
uint32_t blitbob_registers(const BlitbobBlitter *, BlitbobRegisters *);
uint32_t blitbob_set_registers(BlitbobBlitter *, const BlitbobRegisters *);
uint32_t blitbob_lookahead_init(BlitbobLookahead *, const BlitbobBlitter *, const BlitbobRam *);
uint32_t blitbob_lookahead_tick(BlitbobLookahead *, bool);
uint32_t blitbob_lookahead_catch_up(BlitbobLookahead *);
uint32_t blitbob_lookahead_write(BlitbobLookahead *, uint16_t, uint16_t, uint32_t);
uint32_t blitbob_lookahead_signals(BlitbobLookahead *);
uint32_t blitbob_lookahead_blitter(BlitbobLookahead *, BlitbobBlitter **);

static uint64_t storage[BLITBOB_STORAGE_LEN / 8 + 1];
static uint16_t words[64];
static const uint64_t all_free[] = {UINT64_MAX};
/* Nothing is fitted from 128 to 256. */
static const BlitbobRam ram = {words, sizeof words, BLITBOB_RAM_WORDS, 256};

/* It sets four words from `address`. */
static BlitbobBlitter *started(uint32_t address) {
    BlitbobBlitter *blitter;
    BlitbobRegisters registers;
    memset(words, 0, sizeof words);
    OK(blitbob_init(storage, BLITBOB_STORAGE_LEN, BLITBOB_AGNUS_AGA, &blitter));
    OK(blitbob_registers(blitter, &registers));
    registers.con0 = 0x01FF;
    registers.pointers[3] = address;
    OK(blitbob_set_registers(blitter, &registers));
    OK(blitbob_write(blitter, 0x096, 0x8240, BLITBOB_WRITER_CPU));
    OK(blitbob_write(blitter, 0x058, 1 << 6 | 4, BLITBOB_WRITER_CPU));
    EXPECT(blitbob_set_registers(blitter, &registers) == BLITBOB_ERROR_BUSY);
    return blitter;
}

static void values(void) {
    EXPECT(BLITBOB_AGNUS_AGA == 3 && BLITBOB_ERROR_BUSY == 8 && BLITBOB_SIGNAL_TOOK_BUS == 128);
    EXPECT(BLITBOB_RAM_BYTES == 0 && BLITBOB_RAM_WORDS == 1);
    EXPECT(BLITBOB_STORAGE_LEN == 256 && BLITBOB_STORAGE_ALIGN == 8);
    EXPECT(sizeof(BlitbobRegisters) == 44 && offsetof(BlitbobRegisters, height) == 40);
    EXPECT(sizeof(BlitbobReach) == 32 && offsetof(BlitbobLookahead, reach) == 24);
    EXPECT(sizeof(BlitbobLookahead) == 448 + sizeof(BlitbobRam));
}

static void engines(void) {
    BlitbobBlitter *blitter = started(10);
    BlitbobReach reach;
    BlitbobActivity did;
    uint32_t signals, ran;
    bool ended;
    OK(blitbob_reach(blitter, &reach));
    EXPECT(reach.start[3] == 10 && reach.len[3] == 8 && reach.len[0] == 0);
    OK(blitbob_run_in(blitter, &ram, all_free, 0, 6, &ran));
    OK(blitbob_request(blitter, &did));
    EXPECT(ran == 6 && did.kind == BLITBOB_ACTIVITY_D && did.address == 10 && words[5] == 0);
    OK(blitbob_slot(blitter, &ram, true, &did, &signals));
    EXPECT(signals & BLITBOB_SIGNAL_TOOK_BUS && signals & BLITBOB_SIGNAL_BUSY && words[5] == 0xFFFF);
    OK(blitbob_reset(blitter));
    EXPECT(blitbob_signals(blitter) == BLITBOB_SIGNAL_IDLE);

    OK(blitbob_finish_in(started(252), &ram, &ended));
    EXPECT(ended && words[1] == 0xFFFF && words[2] == 0 && words[63] == 0);
}

static void lookahead(void) {
    BlitbobLookahead ahead;
    BlitbobBlitter *inside;
    OK(blitbob_lookahead_init(&ahead, started(10), &ram));
    for (int slot = 1; slot <= 9; slot++) {
        const bool took_bus = blitbob_lookahead_slot(&ahead, true) & BLITBOB_SIGNAL_TOOK_BUS;
        EXPECT(took_bus == (slot == 7 || slot == 9));
    }
    blitbob_lookahead_before_read(&ahead, 12);
    EXPECT(words[6] == 0xFFFF && words[7] == 0);
    EXPECT(!(blitbob_lookahead_signals(&ahead) & BLITBOB_SIGNAL_ZERO));
    EXPECT(blitbob_lookahead_tick(&ahead, false) & BLITBOB_SIGNAL_BUSY);
    blitbob_lookahead_before_write(&ahead, 14);
    OK(blitbob_lookahead_catch_up(&ahead));
    OK(blitbob_lookahead_write(&ahead, 0x05A, 0x00, BLITBOB_WRITER_CPU));
    OK(blitbob_lookahead_blitter(&ahead, &inside));
    OK(blitbob_finish_in(inside, &ram, NULL));
    EXPECT(words[7] == 0xFFFF && words[8] == 0);
}

static void bad_arguments(void) {
    static BlitbobLookahead never_set_up;
    BlitbobBlitter *blitter = started(0), *made = blitter;
    BlitbobRegisters registers = {0};
    const BlitbobRam bad[] = {
        {(char *)words + 1, 8, BLITBOB_RAM_WORDS, 0},
        {words, 7, BLITBOB_RAM_WORDS, 0},
        {words, (size_t)-2, BLITBOB_RAM_BYTES, 0},
        {words, 8, BLITBOB_RAM_BYTES, 4},
        {words, 8, 2, 0},
    };
    for (size_t n = 0; n < sizeof bad / sizeof *bad; n++) {
        REFUSED(blitbob_finish_in(blitter, &bad[n], NULL));
        REFUSED(blitbob_lookahead_init(&never_set_up, blitter, &bad[n]));
    }
    REFUSED(blitbob_init((char *)storage + 4, BLITBOB_STORAGE_LEN, BLITBOB_AGNUS_OCS, &made));
    REFUSED(blitbob_init(storage, BLITBOB_STORAGE_LEN - 1, BLITBOB_AGNUS_OCS, &made));
    EXPECT(made == NULL);
    REFUSED(blitbob_reset((BlitbobBlitter *)((char *)storage + 1)));
    REFUSED(blitbob_lookahead_catch_up(&never_set_up));
    NO_POINTER(blitbob_init(NULL, BLITBOB_STORAGE_LEN, BLITBOB_AGNUS_OCS, &made));
    NO_POINTER(blitbob_slot(blitter, NULL, true, NULL, NULL));
    NO_POINTER(blitbob_run_in(blitter, &ram, all_free, 0, 1, NULL));
    NO_POINTER(blitbob_request(blitter, NULL));
    NO_POINTER(blitbob_reach(NULL, NULL));
    NO_POINTER(blitbob_registers(blitter, NULL));
    NO_POINTER(blitbob_set_registers(blitter, NULL));
    NO_POINTER(blitbob_lookahead_init(NULL, blitter, &ram));
    NO_POINTER(blitbob_lookahead_write(NULL, 0, 0, BLITBOB_WRITER_CPU));
    EXPECT(blitbob_lookahead_slot(NULL, true) == BLITBOB_SIGNAL_IDLE);
    EXPECT(blitbob_lookahead_signals(&never_set_up) == BLITBOB_SIGNAL_IDLE);
    blitbob_lookahead_before_read(NULL, 0);
    blitbob_lookahead_before_write(NULL, 0);
    OK(blitbob_reset(blitter));
    REFUSED(blitbob_set_registers(blitter, &registers));
}

/* The blit has three slots of start-up, and then two for each of its four words. */
static void sleeping(void) {
    static BlitbobContender cpu;
    static uint16_t other_words[64];
    static const uint8_t pauses[17] = {1};
    const BlitbobRam other = {other_words, sizeof other_words, BLITBOB_RAM_WORDS, 256};
    const BlitbobRam shorter = {other_words, 2, BLITBOB_RAM_WORDS, 256};
    BlitbobLookahead ahead, copy;
    BlitbobActivity activity;
    uint32_t ran;
    OK(blitbob_lookahead_init(&ahead, started(10), &ram));
    REFUSED(blitbob_lookahead_pass(&ahead, &cpu, all_free, 0, 5, &ran));
    NO_POINTER(blitbob_lookahead_pass(&ahead, NULL, all_free, 0, 5, NULL));
    REFUSED(blitbob_contender_init(&cpu, pauses, 0, 3));
    REFUSED(blitbob_contender_init(&cpu, pauses, 17, 3));
    REFUSED(blitbob_contender_init(&cpu, pauses, 1, 256));
    NO_POINTER(blitbob_contender_restart(NULL));
    OK(blitbob_contender_init(&cpu, pauses, 1, UINT32_MAX));

    OK(blitbob_lookahead_pass(&ahead, &cpu, all_free, 0, 6, &ran));
    EXPECT(ran == 6 && cpu.accesses == 3 && cpu.due_in == 1 && blitbob_lookahead_quiet_slots(&ahead) == 4);
    OK(blitbob_contender_restart(&cpu));
    EXPECT(cpu.accesses == 0 && blitbob_lookahead_outputs(&ahead) & BLITBOB_SIGNAL_BUSY);

    copy = ahead;
    REFUSED(blitbob_lookahead_set_ram(&copy, &shorter));
    OK(blitbob_lookahead_set_ram(&copy, &other));
    OK(blitbob_lookahead_step(&copy, true, &activity));
    EXPECT(activity.kind == BLITBOB_ACTIVITY_D && activity.word == 0xFFFF && other_words[5] && !words[5]);

    OK(blitbob_lookahead_pass(&ahead, NULL, all_free, 6, 8, &ran));
    OK(blitbob_lookahead_announce(&ahead, 10, false));
    EXPECT(words[5] == 0xFFFF && words[6] == 0);
    while (blitbob_lookahead_quiet_slots(&ahead) != UINT32_MAX) OK(blitbob_lookahead_pass(&ahead, NULL, all_free, 0, 64, &ran));
    EXPECT(words[8] == 0xFFFF && blitbob_lookahead_outputs(&ahead) == BLITBOB_SIGNAL_IDLE);
}

int main(void) {
    sleeping();
    values();
    engines();
    lookahead();
    bad_arguments();
    puts("ok");
    return 0;
}
