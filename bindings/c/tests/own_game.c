// A simulation in C, on one machine.
#include "support.h"

static const PhxSetup SETUP = {.size = sizeof SETUP, .turn_limit = 100, .data = "\x05", .data_size = 1};

static Tally *shown(PhxMatch *match) {
    void *simulation;
    OK(phx_match_simulation(match, &simulation));
    return simulation;
}

static void plays_saves_and_seeks(const PhxGame *game) {
    PhxMatch *match, *loaded, *replay;
    PhxEvent event = {.size = sizeof event};
    OK(phx_match_start(game, &SETUP, NULL, &match));
    OK(phx_match_submit(match, "\x02", 1));
    OK(phx_match_advance(match));
    FAILS(phx_call_finish(last_call, 0), PHX_ERROR_HANDLE, "stale");
    OK(phx_match_next_event(match, &event));
    EXPECT(event.kind == 7 && event.data_size == 1 && *(const char *)event.data == 2 && shown(match)->sums[0] == 7);
    EXPECT(phx_match_next_event(match, &event) == PHX_NONE);
    shown(match)->sums[0] = 1000;
    OK(phx_match_add_bot(match, "dice", PHX_NO_PLAYER));
    OK(phx_match_advance(match));
    EXPECT(shown(match)->sums[0] == 7 && shown(match)->sums[1] > 0);

    PhxPositions things = {.size = sizeof things};
    OK(phx_match_positions(match, &things));
    EXPECT(things.count == 1 && things.positions[0].x >= 1 && things.positions[0].x <= 2);
    OK(phx_match_save(match, "tally.save"));
    OK(phx_match_load(game, "tally.save", NULL, &loaded));
    for (int turn = 2; turn < 50; turn++)
        EXPECT(phx_match_advance(match) == PHX_OK && phx_match_advance(loaded) == PHX_OK);
    uint64_t hash_at_50 = info_of(match).hash;
    EXPECT(info_of(loaded).hash == hash_at_50);
    OK(phx_match_resign(match));
    OK(phx_match_advance(match));
    EXPECT(info_of(match).ending == PHX_ENDING_DECIDED && info_of(match).winners == 2);

    OK(phx_match_save_replay(match, "tally.replay"));
    FAILS(phx_match_open_replay(phx_rts(), "tally.replay", NULL, &replay), PHX_ERROR_FILE, "tally");
    OK(phx_match_open_replay(game, "tally.replay", NULL, &replay));
    OK(phx_match_seek(replay, 51));
    OK(phx_match_seek(replay, 50));
    OK(phx_match_positions(replay, &things));
    EXPECT(info_of(replay).hash == hash_at_50 && shown(replay)->x == 50 * PHX_FX_ONE && things.positions[0].x == 50);
    EXPECT(phx_match_free(match) == PHX_OK && phx_match_free(loaded) == PHX_OK && phx_match_free(replay) == PHX_OK);
}

static void failed_step_leaves_the_replay_whole(const PhxGame *game, Fault kind, const char *words) {
    PhxMatch *match, *replay;
    OK(phx_match_start(game, &SETUP, NULL, &match));
    OK(phx_match_add_bot(match, "dice", 1));
    fault = kind;
    for (int turn = 0; turn < FAULTY_TURN; turn++)
        OK(phx_match_advance(match));
    FAILS(phx_match_advance(match), PHX_ERROR_CALLBACK, words);
    FAILS(phx_match_update(match), PHX_ERROR_CALLBACK, "`step` of turn 30");
    FAILS(phx_match_save(match, "broken.save"), PHX_ERROR_CALLBACK, words);
    EXPECT(info_of(match).ending == PHX_ENDING_FAILED && strstr(text_of(match, PHX_TEXT_RESULT), words));
    OK(phx_match_save_replay(match, "failed.replay"));
    OK(phx_match_open_replay(game, "failed.replay", NULL, &replay));
    FAILS(phx_match_seek(replay, 99), PHX_ERROR_CALLBACK, words);
    fault = NO_FAULT;
    EXPECT(verify(game, "failed.replay").turns == FAULTY_TURN + 1);
    EXPECT(phx_match_free(match) == PHX_OK && phx_match_free(replay) == PHX_OK);
}

static void other_faults(const PhxGame *game) {
    PhxMatch *match;
    fault = CREATE_FAILS;
    FAILS(phx_match_start(game, &SETUP, NULL, &match), PHX_ERROR_CALLBACK, "`create` failed: no map");
    fault = SAVE_FORGETS;
    FAILS(phx_match_start(game, &SETUP, NULL, &match), PHX_ERROR_CALLBACK, "did not write \"x\"");
    fault = SAVE_HAS_WRONG_TYPE;
    FAILS(phx_match_start(game, &SETUP, NULL, &match), PHX_ERROR_CALLBACK, "holds Fx, not I64");
    fault = LOAD_HAS_SHORT_BUFFER;
    FAILS(phx_match_start(game, &SETUP, NULL, &match), PHX_ERROR_CALLBACK, "\"players.sum\": the buffer has 4 bytes");

    fault = STEP_CALLS_MATCH;
    OK(phx_match_start(game, &SETUP, NULL, &match));
    reentered = match;
    while (phx_match_advance(match) == PHX_OK) {
    }
    EXPECT(reentered == NULL && info_of(match).ending == PHX_ENDING_TURN_LIMIT);
    fault = NO_FAULT;
    OK(phx_match_save_replay(match, "reentered.replay"));
    EXPECT(verify(game, "reentered.replay").hash == info_of(match).hash);
    OK(phx_match_free(match));
}

static void sync_test(const PhxGame *game) {
    uint32_t played = 0;
    OK(phx_game_synctest(game, &SETUP, 500, &played));
    EXPECT(played == 100);
    fault = STEP_USES_UNSAVED;
    FAILS(phx_game_synctest(game, &SETUP, 500, NULL), PHX_ERROR_DESYNC, "players.sum[0]");
    fault = STEP_FAILS;
    FAILS(phx_game_synctest(game, &SETUP, 500, NULL), PHX_ERROR_CALLBACK, "out of cheese");
    fault = NO_FAULT;
}

static void names_and_revisions(void) {
    PhxGame *game, *second;
    PhxMatch *match;
    PhxGameInfo info = TALLY;
    info.step = NULL;
    FAILS(phx_game_register(&info, &game), PHX_ERROR_ARGUMENT, "`step` is null");
    PhxArray twice[] = {{"x", PHX_U8, PHX_ROLE_NONE}, {"x", PHX_U8, PHX_ROLE_NONE}};
    info = TALLY;
    info.arrays = twice;
    FAILS(phx_game_register(&info, &game), PHX_ERROR_ARGUMENT, "two arrays");

    info = TALLY;
    info.revision = info.oldest_revision = 4;
    OK(phx_game_register(&info, &game));
    FAILS(phx_match_open_replay(game, "tally.replay", NULL, &match), PHX_ERROR_FILE, "revision");
    OK(phx_match_start(game, &SETUP, NULL, &match));
    OK(phx_game_free(game));
    FAILS(phx_game_free(game), PHX_ERROR_HANDLE, "stale");
    FAILS(phx_game_register(&TALLY, &second), PHX_ERROR_UNSUPPORTED, "one game");
    OK(phx_match_advance(match));
    OK(phx_match_free(match));

    info.name = "other";
    OK(phx_game_register(&info, &game));
    FAILS(phx_match_open_replay(game, "tally.replay", NULL, &match), PHX_ERROR_FILE, "other");
    OK(phx_game_free(game));
}

static void numbers(void) {
    EXPECT(phx_fx_mul(phx_fx_div(3, 2), 4 * PHX_FX_ONE) == 6 * PHX_FX_ONE && phx_fx_add(INT32_MAX, 1) == INT32_MAX);
    EXPECT(phx_fx_sqrt(9 * PHX_FX_ONE) == 3 * PHX_FX_ONE && phx_fx_length(3, 4) == 5 && phx_fx_sub(5, 7) == -2);
    EXPECT(phx_fx_sin(16384) == PHX_FX_ONE && phx_fx_cos(32768) == -PHX_FX_ONE && phx_fx_angle(5, 5) == 8192);
    EXPECT(phx_fx_from_double(0.5) == PHX_FX_ONE / 2 && phx_rng_stream(1, 2) != phx_rng_stream(1, 3));
    PhxRng rng = 0; // SplitMix64's first two numbers for this seed.
    EXPECT(phx_rng_next(&rng) == 0xe220a8397b1dcdafu && phx_rng_next(&rng) == 0x6e789e6aa1b965f4u);
}

void test_own_game(void) {
    PhxGame *game;
    OK(phx_game_register(&TALLY, &game));
    plays_saves_and_seeks(game);
    failed_step_leaves_the_replay_whole(game, STEP_FAILS, "out of cheese");
    failed_step_leaves_the_replay_whole(game, STEP_WRITES, "only `save`");
    other_faults(game);
    sync_test(game);
    OK(phx_game_free(game));
    names_and_revisions();
    numbers();
}
