// Each mistake gives an error that names it, and the match goes on as if it had not been made.
#include "support.h"
#include <math.h>

static const PhxSetup BATTLE = {.size = sizeof BATTLE, .scenario = "battle", .units = 20};

static void null_pointers(PhxMatch *match) {
    PhxMatch *other = match;
    FAILS(phx_match_start(NULL, &BATTLE, NULL, &other), PHX_ERROR_ARGUMENT, "`game` is null");
    EXPECT(other == NULL);
    FAILS(phx_match_start(phx_rts(), NULL, NULL, &other), PHX_ERROR_ARGUMENT, "`setup` is null");
    FAILS(phx_match_start(phx_rts(), &BATTLE, NULL, NULL), PHX_ERROR_ARGUMENT, "`match` is null");
    FAILS(phx_match_host(phx_rts(), NULL, &BATTLE, NULL, &other), PHX_ERROR_ARGUMENT, "`listen` is null");
    FAILS(phx_match_join(phx_rts(), NULL, NULL, &other), PHX_ERROR_ARGUMENT, "`ticket` is null");
    FAILS(phx_match_load(phx_rts(), NULL, NULL, &other), PHX_ERROR_ARGUMENT, "`path` is null");
    FAILS(phx_game_register(NULL, NULL), PHX_ERROR_ARGUMENT, "is null");
    FAILS(phx_match_update(NULL), PHX_ERROR_ARGUMENT, "`match` is null");
    FAILS(phx_match_free(NULL), PHX_ERROR_ARGUMENT, "`match` is null");
    FAILS(phx_match_info(match, NULL), PHX_ERROR_ARGUMENT, "`info` is null");
    FAILS(phx_match_next_event(match, NULL), PHX_ERROR_ARGUMENT, "`event` is null");
    FAILS(phx_match_save(match, NULL), PHX_ERROR_ARGUMENT, "`path` is null");
    FAILS(phx_rts_units(match, NULL), PHX_ERROR_ARGUMENT, "`units` is null");
    FAILS(phx_rts_fog(match, NULL, 1 << 20, NULL), PHX_ERROR_ARGUMENT, "`buffer` is null");
    FAILS(phx_rts_order(match, NULL), PHX_ERROR_ARGUMENT, "`order` is null");
    PhxOrder order = {.size = sizeof order, .order = "stop", .unit_count = 3};
    FAILS(phx_rts_order(match, &order), PHX_ERROR_ARGUMENT, "`units` is null");
    EXPECT(phx_rng_next(NULL) == 0);
}

static void stale_handles(PhxMatch *match) {
    PhxMatch *freed, *newer;
    OK(phx_match_start(phx_rts(), &BATTLE, NULL, &freed));
    OK(phx_match_free(freed));
    OK(phx_match_start(phx_rts(), &BATTLE, NULL, &newer));
    FAILS(phx_match_update(freed), PHX_ERROR_HANDLE, "stale");
    FAILS(phx_match_free(freed), PHX_ERROR_HANDLE, "stale");
    FAILS(phx_match_update((PhxMatch *)phx_rts()), PHX_ERROR_HANDLE, "no match");
    FAILS(phx_match_start((PhxGame *)match, &BATTLE, NULL, &freed), PHX_ERROR_HANDLE, "no game");
    FAILS(phx_call_finish((PhxCall *)match, 0), PHX_ERROR_HANDLE, "no call");
    OK(phx_match_free(newer));
}

static void short_buffers(PhxMatch *match) {
    size_t length = 0;
    FAILS(phx_match_text(match, PHX_TEXT_RULES, NULL, 0, &length), PHX_ERROR_BUFFER, "needs");
    char *text = calloc(length + 1, 1);
    FAILS(phx_match_text(match, PHX_TEXT_RULES, text, length, NULL), PHX_ERROR_BUFFER, "needs");
    EXPECT(text[0] == 0);
    OK(phx_match_text(match, PHX_TEXT_RULES, text, length + 1, NULL));
    EXPECT(strlen(text) == length && strstr(text, "\"soldier\""));
    FAILS(phx_rts_fog(match, (uint8_t *)text, 5, &length), PHX_ERROR_BUFFER, "has 5 bytes");
    EXPECT(length > 5 && text[0] == '{');
    free(text);
}

static void bad_text(PhxMatch *match) {
    PhxMatch *other;
    PhxOptions options = {.size = sizeof options, .name = "caf\xe9"};
    FAILS(phx_match_start(phx_rts(), &BATTLE, &options, &other), PHX_ERROR_TEXT, "`name` is not UTF-8, from byte 3");
    FAILS(phx_match_save(match, "\xff"), PHX_ERROR_TEXT, "`path`");
    FAILS(phx_match_chat(match, "\xc3("), PHX_ERROR_TEXT, "`message`");
    FAILS(phx_rts_order_json(match, "\x80"), PHX_ERROR_TEXT, "`json`");
}

static void structs_of_other_versions(PhxMatch *match) {
    PhxInfo info = {.size = 0};
    FAILS(phx_match_info(match, &info), PHX_ERROR_ARGUMENT, "sizeof");
    // An older caller's struct is shorter. AddressSanitizer would see a write past it.
    uint32_t *older = malloc(16);
    older[0] = 16;
    OK(phx_match_info(match, (PhxInfo *)older));
    EXPECT(older[0] == 16 && older[1] == PHX_PHASE_PLAYING);
    free(older);
    struct {
        PhxSetup known;
        uint64_t added;
    } newer = {BATTLE, 1};
    PhxMatch *other;
    newer.known.size = sizeof newer;
    FAILS(phx_match_start(phx_rts(), &newer.known, NULL, &other), PHX_ERROR_ARGUMENT, "this version");
    newer.added = 0;
    OK(phx_match_start(phx_rts(), &newer.known, NULL, &other));
    OK(phx_match_free(other));
}

static void bad_values(PhxMatch *match) {
    PhxMatch *other;
    PhxSetup setup = {.size = sizeof setup, .rate = 1000};
    FAILS(phx_match_start(phx_rts(), &setup, NULL, &other), PHX_ERROR_SETUP, "from 5 to 120");
    setup.rules = "missing.toml";
    FAILS(phx_match_start(phx_rts(), &setup, NULL, &other), PHX_ERROR_FILE, "missing.toml");
    FAILS(phx_match_open_replay(phx_rts(), "missing.replay", NULL, &other), PHX_ERROR_FILE, "missing.replay");
    FAILS(phx_match_join(phx_rts(), "nonsense", NULL, &other), PHX_ERROR_ARGUMENT, "ticket");
    PhxOptions options = {.size = sizeof options, .choice = "elves", .choice_size = 5};
    FAILS(phx_match_start(phx_rts(), &BATTLE, &options, &other), PHX_ERROR_ARGUMENT, "`choice`");
    PhxOrder order = {.size = sizeof order, .order = "move", .flags = PHX_ORDER_POINT, .x = NAN};
    FAILS(phx_rts_order(match, &order), PHX_ERROR_ARGUMENT, "finite");
    FAILS(phx_rts_order_json(match, "{\"order\": \"dance\"}"), PHX_ERROR_ARGUMENT, "unknown order");
    FAILS(phx_match_add_bot(match, "clever", PHX_NO_PLAYER), PHX_ERROR_ARGUMENT, "no bot");
    FAILS(phx_match_add_bot(match, "rush", 300), PHX_ERROR_ARGUMENT, "out of range");
    FAILS(phx_match_set_speed(match, NAN), PHX_ERROR_ARGUMENT, "speed");
    FAILS(phx_match_seek(match, 0), PHX_ERROR_UNSUPPORTED, "only a replay");
    FAILS(phx_match_submit(match, "x", 1), PHX_ERROR_UNSUPPORTED, "phx_rts_");
    FAILS(phx_rts_watch(match, 1), PHX_ERROR_UNSUPPORTED, "their own team");
}

void test_bad_input(void) {
    void (*const mistakes[])(PhxMatch *) = {null_pointers, stale_handles, short_buffers,
                                            bad_text,      bad_values,    structs_of_other_versions};
    PhxMatch *match, *untouched;
    OK(phx_match_start(phx_rts(), &BATTLE, NULL, &match));
    OK(phx_match_start(phx_rts(), &BATTLE, NULL, &untouched));
    for (size_t i = 0; i < sizeof mistakes / sizeof mistakes[0]; i++) {
        mistakes[i](match);
        OK(phx_match_advance(match));
        OK(phx_match_advance(untouched));
    }
    OK(phx_match_save_replay(match, "mistakes.replay"));
    EXPECT(verify(phx_rts(), "mistakes.replay").hash == info_of(untouched).hash);
    OK(phx_shutdown());
    FAILS(phx_match_update(match), PHX_ERROR_HANDLE, "stale");
}
