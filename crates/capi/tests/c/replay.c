/* Replays blitter vectors through the library and prints one result a line, as JSON.
 *
 *     blitbob vectors script FILE... | replay stepped|callbacks|batched|instant|lookahead bytes|words
 *
 * docs/vectors.md describes the script.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "blitbob.h"

enum { TRANSFERS_KEPT = 64, SPAN = 1000 };

/* The items of a JSON array. */
typedef struct {
    char text[4096];
    size_t len;
} List;

static enum { STEPPED, CALLBACKS, BATCHED, INSTANT, LOOKAHEAD } engine;
static bool has_words;
static uint16_t words[1 << 20];
static uint8_t *const ram = (uint8_t *)words;
static struct Bench {
    BlitbobBlitter *blitter;
    BlitbobLookahead ahead;
    BlitbobRam described;
    char name[256], blocked[4096];
    size_t ram_len, period;
    long now, bus_count, last_bus;
    uint32_t latest, crc;
    bool was_busy;
    List bus, busy, irq;
} bench;

static void require(bool condition, const char *otherwise) {
    if (!condition) {
        fprintf(stderr, "replay: %s: %s\n", bench.name, otherwise);
        exit(2);
    }
}

static void check(BlitbobStatus status) {
    require(status == BLITBOB_OK, blitbob_status_message(status));
}

static long number(void) {
    long value = 0;
    require(scanf("%ld", &value) == 1, "a number is missing");
    return value;
}

static void append(List *list, const char *item) {
    require(list->len + strlen(item) + 2 <= sizeof list->text, "too many events");
    list->len += (size_t)sprintf(list->text + list->len, "%s%s", list->len ? "," : "", item);
}

static uint16_t read_word(void *context, uint32_t address) {
    const uint8_t *bytes = context;
    if (has_words) return ((const uint16_t *)context)[address / 2];
    return (uint16_t)(bytes[address] << 8 | bytes[address + 1]);
}

static void write_word(void *context, uint32_t address, uint16_t word) {
    uint8_t *bytes = context;
    bytes[address] = (uint8_t)(word >> 8);
    bytes[address + 1] = (uint8_t)word;
    if (has_words) words[address / 2] = word;
}

/* Making noise would take longer than all the blits, so it is kept for each seed. */
static uint8_t *seeded;

static void seed_ram(uint32_t seed) {
    static struct { uint32_t seed; uint16_t *words; } made[64];
    const size_t place = seed % 64;
    if (made[place].words == NULL || made[place].seed != seed) {
        free(made[place].words);
        require((made[place].words = malloc(sizeof words)) != NULL, "out of memory");
        made[place].seed = seed;
        for (uint32_t n = 0; n < 1 << 20; n++) {
            const uint32_t x = (n + seed * 0x10001) * 0x9E3779B1;
            write_word(ram, 2 * n, (uint16_t)(seed ? (x ^ x >> 15) * 0x85EBCA77 >> 16 : 0));
        }
        memcpy(made[place].words, words, sizeof words);
    }
    seeded = (uint8_t *)made[place].words;
    memcpy(words, seeded, bench.ram_len);
}

/* The product of two polynomials, as zlib's CRC-32 holds them. */
static uint32_t times(uint32_t a, uint32_t b) {
    uint32_t product = 0;
    for (; a != 0; a <<= 1, b = b >> 1 ^ (b & 1 ? 0xEDB88320 : 0)) product ^= a >> 31 ? b : 0;
    return product;
}

/* A CRC is linear: that of RAM is that of the noise, and that of the difference between them. */
static uint32_t ram_crc(void) {
    enum { BLOCK = 1024 };
    const uint32_t past_a_word = 0x8000;
    uint32_t past_a_block = past_a_word, difference = 0;
    for (int bytes = 2; bytes < BLOCK; bytes *= 2) past_a_block = times(past_a_block, past_a_block);
    for (uint32_t block = 0; block < bench.ram_len; block += BLOCK) {
        if (memcmp(ram + block, seeded + block, BLOCK) == 0) {
            difference = times(difference, past_a_block);
            continue;
        }
        for (uint32_t at = block; at < block + BLOCK; at += 2) {
            const uint32_t change = read_word(ram, at) ^ read_word(seeded, at);
            difference = times(past_a_word, difference ^ change >> 8 ^ (change & 0xFF) << 8);
        }
    }
    return bench.crc ^ difference;
}

static uint32_t signals(void) {
    return engine == LOOKAHEAD ? bench.latest : blitbob_signals(bench.blitter);
}

static bool is_high(uint32_t signal) { return (signals() & signal) != 0; }

static bool is_free(long slot) { return bench.blocked[(size_t)slot % bench.period] == '.'; }

static void note_signals(void) {
    char item[64];
    if (is_high(BLITBOB_SIGNAL_BUSY) != bench.was_busy) {
        bench.was_busy = !bench.was_busy;
        sprintf(item, "[%ld,%d]", bench.now - 1, bench.was_busy);
        append(&bench.busy, item);
    }
    if (is_high(BLITBOB_SIGNAL_INTERRUPT)) {
        sprintf(item, "%ld", bench.now - 1);
        append(&bench.irq, item);
    }
}

static void tick(bool slot_is_free) {
    const BlitbobMemory memory = {ram, read_word, write_word};
    BlitbobActivity did = {0};
    if (engine == LOOKAHEAD) bench.latest = blitbob_lookahead_slot(&bench.ahead, slot_is_free);
    else if (engine == CALLBACKS) check(blitbob_tick_with(bench.blitter, &memory, slot_is_free, &did));
    else if (has_words) check(blitbob_slot(bench.blitter, &bench.described, slot_is_free, &did, NULL));
    else check(blitbob_tick(bench.blitter, ram, bench.ram_len, slot_is_free, &did));
    if (did.kind >= BLITBOB_ACTIVITY_A) {
        if (bench.bus_count++ < TRANSFERS_KEPT) {
            char item[64];
            sprintf(item, "[%ld,\"%c\",%lu,%d]", bench.now, 'A' + did.kind - BLITBOB_ACTIVITY_A,
                    (unsigned long)did.address, did.word);
            append(&bench.bus, item);
        }
        bench.last_bus = bench.now;
    }
    bench.now++;
    note_signals();
}

static void run_span(uint32_t len) {
    uint64_t bits[(SPAN + 63) / 64] = {0};
    for (uint32_t n = 0; n < len; n++) bits[n / 64] |= (uint64_t)is_free(bench.now + n) << n % 64;
    for (uint32_t at = 0, ran = 0; at < len; at += ran) {
        check(has_words ? blitbob_run_in(bench.blitter, &bench.described, bits, at, len, &ran)
                        : blitbob_run(bench.blitter, ram, bench.ram_len, bits, at, len, &ran));
        bench.now += ran;
        note_signals();
    }
}

static void run_to(long end) {
    if (engine == INSTANT) {
        check(has_words ? blitbob_finish_in(bench.blitter, &bench.described, NULL)
                        : blitbob_finish(bench.blitter, ram, bench.ram_len, NULL));
        return;
    }
    while (bench.now < end) {
        /* BBUSY rises with the write itself, so a batch would not stop for it. */
        if (engine != BATCHED || is_high(BLITBOB_SIGNAL_BUSY) != bench.was_busy) {
            tick(is_free(bench.now));
        } else {
            run_span(end - bench.now < SPAN ? (uint32_t)(end - bench.now) : SPAN);
        }
    }
}

static void begin(void) {
    char chipset[4];
    blitbob_free(bench.blitter);
    bench = (struct Bench){.last_bus = -1};
    require(scanf("%255s %3s", bench.name, chipset) == 2, "the name or the chipset is missing");
    const uint32_t seed = (uint32_t)number();
    require(scanf("%4095s", bench.blocked) == 1, "the blocked slots are missing");
    bench.period = strlen(bench.blocked);
    bench.crc = (uint32_t)number();

    const bool ocs = strcmp(chipset, "ocs") == 0, aga = strcmp(chipset, "aga") == 0;
    const uint32_t agnus = ocs ? BLITBOB_AGNUS_OCS : aga ? BLITBOB_AGNUS_AGA : BLITBOB_AGNUS_ECS;
    const size_t ram_len = bench.ram_len = ocs ? 512 << 10 : 2 << 20;
    seed_ram(seed);
    check(blitbob_new(agnus, &bench.blitter));
    check(blitbob_write(bench.blitter, 0x096, 0x8640, BLITBOB_WRITER_COPPER)); /* DMA on */
    bench.described = (BlitbobRam){ram, ram_len, has_words ? BLITBOB_RAM_WORDS : BLITBOB_RAM_BYTES, 0};
    check(blitbob_lookahead_init(&bench.ahead, bench.blitter, &bench.described));
}

static void write_register(void) {
    const uint16_t reg = (uint16_t)number();
    const uint16_t value = (uint16_t)number();
    check(engine == LOOKAHEAD ? blitbob_lookahead_write(&bench.ahead, reg, value, BLITBOB_WRITER_COPPER)
                              : blitbob_write(bench.blitter, reg, value, BLITBOB_WRITER_COPPER));
}

static void print_result(void) {
    if (engine == LOOKAHEAD) {
        check(blitbob_lookahead_catch_up(&bench.ahead));
        bench.latest = blitbob_lookahead_signals(&bench.ahead);
    }
    printf("{\"name\":\"%s\",", bench.name);
    if (engine == STEPPED || engine == CALLBACKS) {
        printf("\"bus\":[%s],\"bus_count\":%ld,\"last_bus\":%ld,", bench.bus.text, bench.bus_count,
               bench.last_bus);
    }
    if (engine != INSTANT) printf("\"busy\":[%s],\"irq\":[%s],", bench.busy.text, bench.irq.text);
    printf("\"zero\":%d,\"crc\":%lu}\n", is_high(BLITBOB_SIGNAL_ZERO), (unsigned long)ram_crc());
}

static void obey(char command) {
    require(command == 'V' || bench.blitter != NULL, "the script must begin with V");
    switch (command) {
    case 'V': begin(); break;
    case 'M': {
        const size_t address = (size_t)number();
        require(address < bench.ram_len - 1, "the address is outside RAM");
        write_word(ram, (uint32_t)address, (uint16_t)number());
        break;
    }
    case 'S': write_register(); break;
    case 'W':
        run_to(number());
        if (engine != INSTANT) tick(false);
        write_register();
        break;
    case 'E':
        run_to(number());
        print_result();
        break;
    default: require(false, "unknown command");
    }
}

int main(int argc, char **argv) {
    static const char *const names[] = {"stepped", "callbacks", "batched", "instant", "lookahead"};
    require(argc == 3, "name an engine, and bytes or words");
    has_words = strcmp(argv[2], "words") == 0;
    while (strcmp(argv[1], names[engine]) != 0) require(engine++ != LOOKAHEAD, "unknown engine");
    for (char command; scanf(" %c", &command) == 1;) obey(command);
    blitbob_free(bench.blitter);
    return 0;
}
