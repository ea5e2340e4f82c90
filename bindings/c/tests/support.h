// Assertions, and a small game whose callbacks misbehave on request.
#include <phalanx.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                                              \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fprintf(stderr, "%s:%d: not %s; last error: %s\n", __FILE__, __LINE__, #condition, phx_error_message());   \
            exit(1);                                                                                                   \
        }                                                                                                              \
    } while (0)
#define OK(call) EXPECT((call) == PHX_OK)
#define FAILS(call, status, words) EXPECT((call) == (status) && strstr(phx_error_message(), words))

typedef enum Fault {
    NO_FAULT,
    STEP_FAILS,
    STEP_CALLS_MATCH,
    STEP_WRITES,
    STEP_DIVERGES,
    STEP_USES_UNSAVED,
    SAVE_FORGETS,
    SAVE_HAS_WRONG_TYPE,
    LOAD_HAS_SHORT_BUFFER,
    CREATE_FAILS,
} Fault;

// The turn in which a fault of `step` happens.
enum { FAULTY_TURN = 30 };

// Each command's first byte is added to its player's sum, and gives an event.
typedef struct Tally {
    int32_t sums[2];
    PhxFx x;
    int32_t unsaved;
} Tally;

extern Fault fault;
extern int live_simulations;
extern PhxMatch *reentered;
extern PhxCall *last_call;
extern const PhxGameInfo TALLY;

PhxInfo info_of(PhxMatch *match);
// It lasts until the next call.
const char *text_of(PhxMatch *match, uint32_t which);
void wait_a_moment(void);
// Plays a replay to its end, which checks its hashes.
PhxInfo verify(const PhxGame *game, const char *path);

void test_bad_input(void);
void test_local_rts(void);
void test_own_game(void);
void test_online(const char *hub);
