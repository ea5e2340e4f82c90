// Two sides of a match in one process, over loopback.
#include "support.h"

typedef struct Side {
    PhxMatch *match;
    // What goes wrong in this side's callbacks.
    Fault fault;
    PhxStatus error;
    int new_events, open_predictions, predictions;
} Side;

static Side host, guest;
static char ticket[1024];

static void update(Side *side) {
    PhxEvent event = {.size = sizeof event};
    fault = side->fault;
    PhxStatus status = side->match ? phx_match_update(side->match) : PHX_NONE;
    side->error = status < 0 ? status : side->error;
    while (status == PHX_OK && phx_match_next_event(side->match, &event) == PHX_OK) {
        side->new_events += (event.certainty <= PHX_PREDICTED) - (event.certainty == PHX_CANCELLED);
        side->predictions += event.certainty == PHX_PREDICTED;
        side->open_predictions += (event.certainty == PHX_PREDICTED) - (event.certainty > PHX_PREDICTED);
    }
    fault = NO_FAULT;
}

#define UNTIL(condition)                                                                                               \
    for (int frames = 0; !(condition); frames++, update(&host), update(&guest), wait_a_moment())                       \
    EXPECT(frames < 20000)

static int is_over(const Side *side) {
    return info_of(side->match).phase == PHX_PHASE_OVER;
}

static int has_news(const Side *side, uint32_t kind, PhxNews *news) {
    return phx_match_next_news(side->match, news) == PHX_OK && news->kind == kind;
}

static PhxOptions options_for(const char *name) {
    return (PhxOptions){.size = sizeof(PhxOptions), .name = name, .folder = name};
}

static void open_lobby(const PhxGame *game, uint32_t turns, const PhxOptions *options) {
    PhxSetup setup = {.size = sizeof setup, .rate = 120, .turn_limit = turns};
    host = guest = (Side){0};
    OK(phx_match_host(game, "127.0.0.1:0", &setup, options, &host.match));
    OK(phx_match_text(host.match, PHX_TEXT_TICKET, ticket, sizeof ticket, NULL));
}

static void free_both(void) {
    OK(phx_match_free(guest.match));
    OK(phx_match_free(host.match));
}

static void lobby_code_and_prediction(const PhxGame *game, const char *hub) {
    PhxOptions red = options_for("red"), blue = options_for("blue");
    red.hub = blue.hub = hub;
    red.predict = 8;
    red.flags = PHX_OPTION_FIXED_DELAY;
    blue.flags = PHX_OPTION_NOT_READY;
    open_lobby(game, 240, &red);
    UNTIL(text_of(host.match, PHX_TEXT_CODE)[0]);
    OK(phx_match_join(game, text_of(host.match, PHX_TEXT_CODE), &blue, &guest.match));
    PhxSeat seat = {.size = sizeof seat};
    UNTIL(phx_match_seat(host.match, 1, &seat) == PHX_OK && info_of(guest.match).phase == PHX_PHASE_LOBBY);
    OK(phx_match_seat(host.match, 1, &seat));
    EXPECT(strcmp(seat.name, "blue") == 0 && !seat.ready && seat.team == -1);
    OK(phx_match_chat(guest.match, "gr\xc3\xbc\xc3\x9f dich"));
    PhxNews news = {.size = sizeof news};
    UNTIL(has_news(&host, PHX_NEWS_CHAT, &news));
    EXPECT(news.player == 1 && strcmp(news.name, "blue") == 0 && strcmp(news.text, "gr\xc3\xbc\xc3\x9f dich") == 0);
    blue.flags = PHX_OPTION_TEAM;
    blue.team = 4;
    blue.choice = "\x09";
    blue.choice_size = 1;
    OK(phx_match_set_profile(guest.match, &blue));

    UNTIL(info_of(host.match).turns > 0 && info_of(guest.match).turns > 0);
    OK(phx_match_submit(guest.match, "\x02", 1));
    // A turn may be confirmed before it is shown, so the host gives commands until one is predicted.
    int given = 0;
    for (; host.predictions == 0; given++, update(&guest)) {
        OK(phx_match_submit(host.match, "\x01", 1));
        for (int frame = 0; frame < 20 && host.predictions == 0; frame++, wait_a_moment())
            update(&host);
    }
    UNTIL(is_over(&host) && is_over(&guest));
    void *shown;
    OK(phx_match_simulation(host.match, &shown));
    EXPECT(((Tally *)shown)->sums[0] == given && ((Tally *)shown)->sums[1] == 9 + 2);
    EXPECT(host.open_predictions == 0);
    EXPECT(host.new_events == given + 1);
    EXPECT(guest.new_events == given + 1);
    EXPECT(phx_match_seat(host.match, 1, &seat) == PHX_OK && seat.team == 4 && seat.choice_size == 1);
    EXPECT(verify(game, text_of(guest.match, PHX_TEXT_REPLAY)).hash == info_of(host.match).hash);
    free_both();
}

// Freeing a match is what a closed window or a reloaded scene does.
static void rejoins_and_resumes(const PhxGame *game) {
    PhxOptions stayer = options_for("stayer"), leaver = options_for("leaver");
    open_lobby(game, 0, &stayer);
    OK(phx_match_join(game, ticket, &leaver, &guest.match));
    UNTIL(info_of(guest.match).turns > 20);
    OK(phx_match_free(guest.match));
    guest.match = NULL;
    EXPECT(verify(game, "leaver/match.replay").turns > 0);
    PhxNews news = {.size = sizeof news};
    UNTIL(has_news(&host, PHX_NEWS_DROPPED, &news));
    OK(phx_match_join(game, ticket, &leaver, &guest.match));
    UNTIL(info_of(guest.match).phase == PHX_PHASE_PLAYING);
    EXPECT(info_of(guest.match).player == 1);
    free_both();

    uint32_t saved_turns = verify(game, "stayer/match.replay").turns;
    stayer.folder = "stayer-resumed";
    leaver.folder = "leaver-resumed";
    OK(phx_match_resume(game, "127.0.0.1:0", "stayer/match.replay", &stayer, &host.match));
    OK(phx_match_join(game, text_of(host.match, PHX_TEXT_TICKET), &leaver, &guest.match));
    UNTIL(info_of(guest.match).phase == PHX_PHASE_PLAYING && info_of(guest.match).turns > saved_turns);
    OK(phx_match_resign(guest.match));
    UNTIL(is_over(&host) && is_over(&guest));
    EXPECT(info_of(host.match).winners == 1 && info_of(host.match).hash == info_of(guest.match).hash);
    free_both();
}

static void play_with_fault(const PhxGame *game, Fault kind, const char *host_name, const char *guest_name) {
    PhxOptions first = options_for(host_name), second = options_for(guest_name);
    open_lobby(game, 120, &first);
    guest.fault = kind;
    OK(phx_match_join(game, ticket, &second, &guest.match));
    UNTIL(is_over(&host) && is_over(&guest));
}

static void rts_host_fills_the_lobby_with_a_bot(void) {
    PhxOptions options = options_for("rts");
    open_lobby(phx_rts(), 60, &options);
    UNTIL(strstr(text_of(host.match, PHX_TEXT_RULES), "\"worker\""));
    FAILS(phx_rts_order_json(host.match, "{\"order\": \"stop\", \"units\": [0]}"), PHX_ERROR_REFUSED, "not started");
    FAILS(phx_match_advance(host.match), PHX_ERROR_UNSUPPORTED, "relay");
    OK(phx_match_add_bot(host.match, "rush", PHX_NO_PLAYER));
    UNTIL(is_over(&host));
    EXPECT(info_of(host.match).ending == PHX_ENDING_TURN_LIMIT);
    OK(phx_match_free(host.match));
}

static void factions_spectators_and_pauses(void) {
    PhxSetup setup = {.size = sizeof setup, .scenario = "frontier/scenario.toml", .rate = 120};
    PhxOptions options = options_for("lord"), picky = options_for("picky"), watcher = options_for("watcher");
    options.flags = PHX_OPTION_NOT_READY;
    host = guest = (Side){0};
    OK(phx_match_host(phx_rts(), "127.0.0.1:0", &setup, &options, &host.match));
    OK(phx_match_text(host.match, PHX_TEXT_TICKET, ticket, sizeof ticket, NULL));
    PhxSeat seat = {.size = sizeof seat};
    PhxOptions unknown = {.size = sizeof unknown, .choice = "elves", .choice_size = 5};
    FAILS(phx_match_join(phx_rts(), ticket, &unknown, &guest.match), PHX_ERROR_ARGUMENT, "settlers");
    UNTIL(phx_match_seat(host.match, 1, &seat) == PHX_NONE);
    picky.choice = "wild";
    picky.choice_size = 4;
    OK(phx_match_join(phx_rts(), ticket, &picky, &guest.match));
    UNTIL(phx_match_seat(host.match, 1, &seat) == PHX_OK && seat.ready && seat.choice_size == 4);
    FAILS(phx_match_remove_player(guest.match, 0), PHX_ERROR_REFUSED, "only the host");
    OK(phx_match_remove_player(host.match, 1));
    UNTIL(is_over(&guest));
    EXPECT(guest.error == PHX_ERROR_NETWORK && info_of(guest.match).ending == PHX_ENDING_FAILED);
    OK(phx_match_free(guest.match));

    watcher.flags = PHX_OPTION_SPECTATE;
    watcher.choice = "wild";
    watcher.choice_size = 4;
    watcher.hub = "";
    OK(phx_match_join(phx_rts(), text_of(host.match, PHX_TEXT_SPECTATOR_TICKET), &watcher, &guest.match));
    OK(phx_match_add_bot(host.match, "idle", 1));
    UNTIL(text_of(host.match, PHX_TEXT_RULES)[0]);
    FAILS(phx_match_add_bot(host.match, "idle", 1), PHX_ERROR_REFUSED, "");
    options.flags = 0;
    options.hub = "not read";
    OK(phx_match_set_profile(host.match, &options));
    UNTIL(info_of(host.match).phase == PHX_PHASE_PLAYING);
    PhxMap map = {.size = sizeof map};
    EXPECT(phx_rts_map(host.match, &map) == PHX_OK);
    UNTIL(info_of(guest.match).turns > 0);
    PhxUnits own = {.size = sizeof own}, all = own;
    EXPECT(phx_rts_units(host.match, &own) == PHX_OK && !memchr(own.owners, 1, own.count));
    EXPECT(phx_rts_units(guest.match, &all) == PHX_OK && memchr(all.owners, 1, all.count));
    OK(phx_match_set_paused(host.match, 1));
    UNTIL(info_of(host.match).paused);
    OK(phx_match_set_paused(host.match, 0));
    UNTIL(!info_of(host.match).paused);
    free_both();
}

static void plays_on_a_fleet(const char *hub) {
    PhxSetup setup = {.size = sizeof setup, .rate = 120, .turn_limit = 30};
    PhxOptions first = options_for("placer"), second = options_for("finder");
    first.hub = second.hub = hub;
    host = guest = (Side){0};
    OK(phx_match_host_on_fleet(phx_rts(), &setup, &first, &host.match));
    OK(phx_match_join(phx_rts(), text_of(host.match, PHX_TEXT_CODE), &second, &guest.match));
    UNTIL(is_over(&host) && is_over(&guest));
    EXPECT(info_of(host.match).turns == 30 && info_of(host.match).hash == info_of(guest.match).hash);
    free_both();
}

void test_online(const char *hub) {
    PhxGame *game;
    OK(phx_game_register(&TALLY, &game));
    lobby_code_and_prediction(game, hub);
    rejoins_and_resumes(game);

    play_with_fault(game, STEP_FAILS, "sound", "failing");
    EXPECT(guest.error == PHX_ERROR_CALLBACK && info_of(guest.match).ending == PHX_ENDING_FAILED);
    EXPECT(host.error == 0 && info_of(host.match).ending == PHX_ENDING_TURN_LIMIT);
    EXPECT(verify(game, "failing/match.replay").turns == FAULTY_TURN + 1);
    free_both();

    // `check` gives these two folders to `phalanx bisect`.
    play_with_fault(game, STEP_DIVERGES, "right", "wrong");
    EXPECT(info_of(host.match).ending == PHX_ENDING_DESYNC && info_of(host.match).desync_turn == FAULTY_TURN);
    EXPECT(strstr(text_of(guest.match, PHX_TEXT_DESYNC_REPORTS), "player-1.desync"));
    free_both();
    OK(phx_game_free(game));
    rts_host_fills_the_lobby_with_a_bot();
    factions_spectators_and_pauses();
    plays_on_a_fleet(hub);
}
