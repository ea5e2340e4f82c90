#include "support.h"
#include <poll.h>

Fault fault;
int live_simulations;
PhxMatch *reentered;
PhxCall *last_call;

static PhxStatus create(void *user, const PhxStart *start, void **simulation) {
    (void)user;
    if (fault == CREATE_FAILS)
        return phx_fail("no map");
    Tally *tally = calloc(1, sizeof *tally);
    tally->sums[0] = start->data_size > 0 ? *(const uint8_t *)start->data : 0;
    tally->sums[1] = start->choices[1].data_size > 0 ? *(const uint8_t *)start->choices[1].data : 0;
    *simulation = tally;
    live_simulations++;
    return PHX_OK;
}

static void destroy(void *simulation) {
    live_simulations--;
    free(simulation);
}

static PhxStatus step(void *simulation, PhxCall *call, const PhxTurn *turn) {
    Tally *tally = simulation;
    last_call = call;
    tally->x += PHX_FX_ONE;
    for (size_t i = 0; i < turn->command_count; i++) {
        const PhxCommand *command = &turn->commands[i];
        tally->sums[command->player] += *(const uint8_t *)command->data;
        phx_call_emit(call, 7, command->player, command->data, 1);
    }
    if (turn->resigned) {
        phx_call_defeat(call, turn->resigned >> 1);
        phx_call_finish(call, turn->resigned ^ 3);
    }
    tally->sums[0] += fault == STEP_USES_UNSAVED ? tally->unsaved++ : 0;
    switch (turn->number == FAULTY_TURN ? fault : NO_FAULT) {
    case STEP_FAILS:
        return phx_fail("out of cheese");
    case STEP_CALLS_MATCH:
        FAILS(phx_match_update(reentered), PHX_ERROR_IN_CALLBACK, "callback");
        FAILS(phx_match_free(reentered), PHX_ERROR_IN_CALLBACK, "callback");
        FAILS(phx_shutdown(), PHX_ERROR_IN_CALLBACK, "callback");
        reentered = NULL;
        return PHX_OK;
    case STEP_WRITES:
        FAILS(phx_call_write(call, "x", PHX_FX, &tally->x, 1), PHX_ERROR_UNSUPPORTED, "only `save`");
        return PHX_OK;
    case STEP_DIVERGES:
        tally->sums[1]++;
        return PHX_OK;
    default:
        return PHX_OK;
    }
}

static PhxStatus save(void *simulation, PhxCall *call) {
    const Tally *tally = simulation;
    if (fault != SAVE_FORGETS)
        phx_call_write(call, "x", fault == SAVE_HAS_WRONG_TYPE ? PHX_I64 : PHX_FX, &tally->x, 1);
    return phx_call_write(call, "players.sum", PHX_I32, tally->sums, 2);
}

static PhxStatus load(void *simulation, PhxCall *call) {
    Tally *tally = simulation;
    size_t count = 0;
    OK(phx_call_count(call, "players.sum", &count));
    phx_call_read(call, "players.sum", PHX_I32, tally->sums, fault == LOAD_HAS_SHORT_BUFFER ? 1 : 2, &count);
    EXPECT(count == 2);
    return phx_call_read(call, "x", PHX_FX, &tally->x, 1, NULL);
}

static PhxStatus bot(void *simulation, PhxCall *call, uint32_t player, PhxRng *rng) {
    (void)simulation, (void)player;
    uint8_t amount = (uint8_t)phx_rng_between(rng, 1, 9);
    return phx_call_submit(call, &amount, 1);
}

static const PhxArray ARRAYS[] = {{"players.sum", PHX_I32, PHX_ROLE_NONE}, {"x", PHX_FX, PHX_ROLE_X}};

const PhxGameInfo TALLY = {
    .size = sizeof TALLY,
    .name = "tally",
    .revision = 3,
    .oldest_revision = 2,
    .arrays = ARRAYS,
    .array_count = 2,
    .create = create,
    .destroy = destroy,
    .step = step,
    .save = save,
    .load = load,
    .bot = bot,
};

PhxInfo info_of(PhxMatch *match) {
    PhxInfo info = {.size = sizeof info};
    OK(phx_match_info(match, &info));
    return info;
}

const char *text_of(PhxMatch *match, uint32_t which) {
    static char text[1 << 18];
    EXPECT(phx_match_text(match, which, text, sizeof text, NULL) >= 0);
    return text;
}

void wait_a_moment(void) {
    poll(NULL, 0, 2);
}

PhxInfo verify(const PhxGame *game, const char *path) {
    PhxMatch *replay;
    OK(phx_match_open_replay(game, path, NULL, &replay));
    OK(phx_match_seek(replay, UINT32_MAX));
    PhxInfo info = info_of(replay);
    EXPECT(info.turns == info.length && info.phase == PHX_PHASE_OVER);
    OK(phx_match_free(replay));
    return info;
}

// It runs in a folder with a copy of games/frontier. Its argument is the line of a hub on this machine that has a
// relay.
int main(int argc, char **argv) {
    EXPECT(argc == 2);
    test_bad_input();
    test_local_rts();
    test_own_game();
    test_online(argv[1]);
    EXPECT(live_simulations == 0);
    return 0;
}
