/* Replays blitter vectors through the library and prints one result a line, as JSON.
 *
 *     replay stepped|callbacks|batched|instant < SCRIPT
 *
 * The script has one command a line, with decimal numbers:
 *
 *     V name ocs|ecs|aga seed blocked  begins a vector
 *     M address word                 lays a word over the seeded RAM
 *     S register value               sets a register before slot 0
 *     W slot register value          runs up to a slot in which the Copper writes
 *     E slots                        runs up to the end, and prints the result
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

static enum { STEPPED, CALLBACKS, BATCHED, INSTANT } engine;
static uint8_t ram[2 << 20];
static struct Bench {
    BlitbobBlitter *blitter;
    char name[256], blocked[4096];
    size_t ram_len, period;
    long now, bus_count, last_bus;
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
    return (uint16_t)(bytes[address] << 8 | bytes[address + 1]);
}

static void write_word(void *context, uint32_t address, uint16_t word) {
    uint8_t *bytes = context;
    bytes[address] = (uint8_t)(word >> 8);
    bytes[address + 1] = (uint8_t)word;
}

/* zlib's CRC-32, sixteen bytes at a time because there are gigabytes to sum. */
static uint32_t ram_crc(void) {
    static uint32_t table[16][256];
    if (table[0][1] == 0) {
        for (uint32_t byte = 0; byte < 256; byte++) {
            uint32_t crc = byte;
            for (int bit = 0; bit < 8 * 16; bit++) {
                crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
                table[bit / 8][byte] = crc;
            }
        }
    }
    uint32_t crc = 0xFFFFFFFF;
    for (size_t at = 0; at < bench.ram_len; at += 16) {
        uint32_t next = 0;
        for (size_t n = 0; n < 16; n++, crc >>= 8) next ^= table[15 - n][(ram[at + n] ^ crc) & 0xFF];
        crc = next;
    }
    return ~crc;
}

static bool is_high(uint32_t signal) { return (blitbob_signals(bench.blitter) & signal) != 0; }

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
    BlitbobActivity did;
    check(engine == CALLBACKS ? blitbob_tick_with(bench.blitter, &memory, slot_is_free, &did)
                              : blitbob_tick(bench.blitter, ram, bench.ram_len, slot_is_free, &did));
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
        check(blitbob_run(bench.blitter, ram, bench.ram_len, bits, at, len, &ran));
        bench.now += ran;
        note_signals();
    }
}

static void run_to(long end) {
    if (engine == INSTANT) {
        check(blitbob_finish(bench.blitter, ram, bench.ram_len, NULL));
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

    const bool ocs = strcmp(chipset, "ocs") == 0, aga = strcmp(chipset, "aga") == 0;
    const uint32_t agnus = ocs ? BLITBOB_AGNUS_OCS : aga ? BLITBOB_AGNUS_AGA : BLITBOB_AGNUS_ECS;
    const size_t ram_len = bench.ram_len = ocs ? 512 << 10 : 2 << 20;
    for (size_t n = 0; n < ram_len / 2; n++) {
        uint32_t x = ((uint32_t)n + seed * 0x10001) * 0x9E3779B1;
        x = seed ? (x ^ x >> 15) * 0x85EBCA77 : 0;
        ram[2 * n] = (uint8_t)(x >> 24);
        ram[2 * n + 1] = (uint8_t)(x >> 16);
    }
    check(blitbob_new(agnus, &bench.blitter));
    check(blitbob_write(bench.blitter, 0x096, 0x8640, BLITBOB_WRITER_COPPER)); /* DMA on */
}

static void write_register(void) {
    const uint16_t reg = (uint16_t)number();
    check(blitbob_write(bench.blitter, reg, (uint16_t)number(), BLITBOB_WRITER_COPPER));
}

static void print_result(void) {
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
    static const char *const names[] = {"stepped", "callbacks", "batched", "instant"};
    require(argc == 2, "name one engine");
    while (strcmp(argv[1], names[engine]) != 0) require(engine++ != INSTANT, "unknown engine");
    for (char command; scanf(" %c", &command) == 1;) obey(command);
    blitbob_free(bench.blitter);
    return 0;
}
