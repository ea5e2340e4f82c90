// What turn.rs does, through the C library.
#define _POSIX_C_SOURCE 199309L
#include "../examples/frame.h"
#include <inttypes.h>
#include <string.h>
#include <time.h>

enum { TURNS = 99, ROUNDS = 12, UNITS = 10000 };

static PhxVec2 instances[UNITS][2];

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static uint64_t read_all(const PhxUnits *units) {
    uint64_t sum = 0;
    for (uint32_t row = 0; row < units->count && row < UNITS; row++) {
        instances[row][0] = units->positions[row];
        instances[row][1] = units->facings[row];
        sum += (uint64_t)units->ids[row] + units->hp[row] + units->owners[row] + units->types[row] + units->flags[row];
    }
    return sum;
}

int main(int argc, char **argv) {
    PhxMatch *match;
    check(phx_match_open_replay(phx_rts(), argc > 1 ? argv[1] : NULL, NULL, &match));
    check(phx_match_set_paused(match, 1));
    PhxUnits units = {.size = sizeof units};
    double best[TURNS], total = 0;
    uint64_t sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        check(phx_match_seek(match, 0));
        for (int turn = 0; turn < TURNS; turn++) {
            double began = microseconds();
            check(phx_match_advance(match));
            check(phx_rts_units(match, &units));
            sum += read_all(&units);
            double taken = microseconds() - began;
            best[turn] = round == 0 || taken < best[turn] ? taken : best[turn];
        }
    }
    for (size_t offset = 0; offset < sizeof instances; offset += sizeof(uint32_t)) {
        uint32_t bits;
        memcpy(&bits, (const char *)instances + offset, sizeof bits);
        sum += bits;
    }
    for (int turn = 0; turn < TURNS; turn++)
        total += best[turn];
    printf("%.1f %" PRIu64 "\n", total / TURNS, sum);
    return check(phx_match_free(match));
}
