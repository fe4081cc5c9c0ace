/* A host whose CPU contends for the bus, on the fast exact path. The CPU starts BOBs, polls BBUSY,
 * and reads and writes chip RAM meanwhile. It all runs once more by plain stepping, to the same end.
 * Nothing is allocated, so the small library will do. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "blitbob.h"

/* Without BLTPRI, the blitter gives way to a CPU that has waited for PATIENCE slots. */
enum { LINE = 227, PATIENCE = 3, WORDS = 0x8000, BBUSY = 1 << 14, BZERO = 1 << 13 };

typedef struct {
    bool is_fast;
    BlitbobLookahead ahead;
    uint64_t storage[BLITBOB_STORAGE_LEN / 8];
    BlitbobBlitter *stepped;
    BlitbobRam ram;
    uint16_t words[WORDS], sum;
    unsigned now, interrupts;
} Host;

static void check(BlitbobStatus status) {
    if (status != BLITBOB_OK) {
        fprintf(stderr, "%s\n", blitbob_status_message(status));
        exit(1);
    }
}

/* Runs one slot, and says whether any DMA took it. */
static bool run_slot(Host *host, bool yields) {
    const unsigned slot = host->now++ % LINE;
    const bool other_dma = slot == 226 || (slot % 2 == 1 && (slot < 6 || (slot >= 0x38 && slot < 0xD8)));
    uint32_t signals = 0;
    if (host->is_fast) signals = blitbob_lookahead_slot(&host->ahead, !other_dma && !yields);
    else check(blitbob_slot(host->stepped, &host->ram, !other_dma && !yields, NULL, &signals));
    if (signals & BLITBOB_SIGNAL_INTERRUPT) host->interrupts++;
    return other_dma || signals & BLITBOB_SIGNAL_TOOK_BUS;
}

/* A 68000's bus cycle: a slot for the address, and then the first that it can get. */
static void win_slot(Host *host) {
    run_slot(host, false);
    for (int waited = 0; run_slot(host, waited >= PATIENCE);) waited++;
}

static uint16_t read_word(Host *host, uint32_t address) {
    win_slot(host);
    if (host->is_fast) blitbob_lookahead_before_read(&host->ahead, address);
    return host->words[address / 2];
}

static void write_word(Host *host, uint32_t address, uint16_t word) {
    win_slot(host);
    if (host->is_fast) blitbob_lookahead_before_write(&host->ahead, address);
    host->words[address / 2] = word;
}

static int read_dmaconr(Host *host) {
    win_slot(host);
    const uint32_t signals =
        host->is_fast ? blitbob_lookahead_signals(&host->ahead) : blitbob_signals(host->stepped);
    return (signals & BLITBOB_SIGNAL_BUSY ? BBUSY : 0) | (signals & BLITBOB_SIGNAL_ZERO ? BZERO : 0);
}

static void write_register(Host *host, uint16_t reg, int value) {
    win_slot(host);
    check(host->is_fast ? blitbob_lookahead_write(&host->ahead, reg, (uint16_t)value, BLITBOB_WRITER_CPU)
                        : blitbob_write(host->stepped, reg, (uint16_t)value, BLITBOB_WRITER_CPU));
}

static void run(Host *host) {
    for (unsigned n = 0; n < WORDS; n++) host->words[n] = (uint16_t)(n * 40503);
    host->ram = (BlitbobRam){host->words, sizeof host->words, BLITBOB_RAM_WORDS, 0};
    check(blitbob_init(host->storage, sizeof host->storage, BLITBOB_AGNUS_OCS, &host->stepped));
    check(blitbob_lookahead_init(&host->ahead, host->stepped, &host->ram));

    for (int bob = 0; bob < 16; bob++) {
        write_register(host, 0x096, 0x8240);             /* DMACON */
        write_register(host, 0x040, bob << 12 | 0x0FCA); /* BLTCON0 */
        write_register(host, 0x042, bob << 12);          /* BLTCON1 */
        write_register(host, 0x044, 0xFFFF);             /* BLTAFWM */
        write_register(host, 0x052, 0x1000);             /* BLTAPTL */
        write_register(host, 0x04E, 0x2000);             /* BLTBPTL */
        write_register(host, 0x04A, 0x8000 + 90 * bob);  /* BLTCPTL */
        write_register(host, 0x056, 0x8000 + 90 * bob);  /* BLTDPTL */
        write_register(host, 0x060, 34);                 /* BLTCMOD */
        write_register(host, 0x066, 34);                 /* BLTDMOD */
        write_register(host, 0x058, 64 << 6 | 3);        /* BLTSIZE */
        /* This program is careless: it also touches the BOB that is being drawn. */
        for (int status = BBUSY; status & BBUSY; status = read_dmaconr(host)) {
            const uint32_t address = host->sum;
            host->sum = (uint16_t)(host->sum * 31 + read_word(host, address) + status);
            write_word(host, address, host->sum);
        }
    }
    /* The last word and the interrupt come after BBUSY falls. */
    for (int n = 0; n < 4; n++) win_slot(host);
}

int main(void) {
    static Host fast = {.is_fast = true}, plain;
    run(&fast);
    run(&plain);
    if (fast.now != plain.now || fast.interrupts != plain.interrupts || fast.sum != plain.sum ||
        memcmp(fast.words, plain.words, sizeof fast.words) != 0) {
        return 1;
    }
    printf("%u slots, %u interrupts, sum $%04X, as by stepping\n", fast.now, fast.interrupts, fast.sum);
    return 0;
}
