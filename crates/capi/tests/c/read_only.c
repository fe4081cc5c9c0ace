/* Clears that end at a read-only page, or begin there and descend, must store nothing in it. */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "blitbob.h"

int main(void) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *ram = mmap(NULL, 3 * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    BlitbobBlitter *blitter;
    if (ram == MAP_FAILED || mprotect(ram + page, page, PROT_READ | PROT_WRITE) != 0) return 1;
    if (blitbob_new(BLITBOB_AGNUS_ECS, &blitter) != BLITBOB_OK) return 1;
    for (size_t n = 0; n < 2 * 40 * 6; n++) {
        const size_t descends = n % 2, width = 1 + n / 2 % 40, rows = 1 + n / 80, bytes = 2 * width * rows;
        const size_t first = descends ? page + bytes - 2 : 2 * page - bytes;
        const size_t writes[][2] = {
            {0x096, 0x8240}, {0x040, 0x0100}, {0x042, 2 * descends}, {0x054, first >> 16}, {0x056, first}, {0x058, rows << 6 | width},
        };
        memset(ram + page, 0xFF, page);
        for (int w = 0; w < 6; w++) blitbob_write(blitter, (uint16_t)writes[w][0], (uint16_t)writes[w][1], BLITBOB_WRITER_CPU);
        blitbob_finish(blitter, ram, 3 * page, NULL);
        if (ram[descends ? page : 2 * page - 1] != 0) return 1;
    }
    blitbob_free(blitter);
    puts("ok");
    return 0;
}
