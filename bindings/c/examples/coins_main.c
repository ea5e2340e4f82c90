// Runs the coins game: `coins test`, `coins host FOLDER` or `coins join FOLDER TICKET`.
#include "frame.h"
#include <string.h>

extern const PhxGameInfo COINS;
const PhxFx *coin_of(const void *simulation);

static void play(PhxMatch *match) {
    PhxInfo info = {.size = sizeof info};
    PhxEvent event = {.size = sizeof event};
    PhxPositions runners = {.size = sizeof runners};
    for (; info.phase != PHX_PHASE_OVER; wait_for_frame()) {
        check(phx_match_update(match));
        check(phx_match_info(match, &info));
        while (check(phx_match_next_event(match, &event)) == PHX_OK) {
            uint32_t seat;
            memcpy(&seat, event.data, sizeof seat);
            if (event.certainty <= PHX_PREDICTED)
                printf("player %u takes the coin\n", (unsigned)seat);
        }
        void *shown;
        if (check(phx_match_simulation(match, &shown)) == PHX_OK)
            phx_match_submit(match, coin_of(shown), 2 * sizeof(PhxFx)); // It is refused only as the match closes.
        check(phx_match_positions(match, &runners));                    // Draw `shown` and `runners.positions` here.
    }
    print_text(match, PHX_TEXT_RESULT);
}

int main(int argc, char **argv) {
    PhxGame *game;
    PhxMatch *match;
    check(phx_game_register(&COINS, &game));
    PhxSetup setup = {.size = sizeof setup, .players = 2, .rate = 60};
    PhxOptions options = {.size = sizeof options, .name = argv[argc > 1], .folder = argc > 2 ? argv[2] : NULL};
    options.predict = 8;
    if (argc == 3 && strcmp(argv[1], "host") == 0) {
        check(phx_match_host(game, "127.0.0.1:0", &setup, &options, &match));
        print_text(match, PHX_TEXT_TICKET);
        play(match);
    } else if (argc == 4 && strcmp(argv[1], "join") == 0) {
        check(phx_match_join(game, argv[3], &options, &match));
        play(match);
    } else {
        check(phx_game_synctest(game, &setup, 1000, NULL));
        puts("the game is deterministic");
    }
    return check(phx_shutdown());
}
