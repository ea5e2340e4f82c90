// Plays the built-in RTS: `skirmish bot`, `skirmish host FOLDER` or `skirmish join FOLDER TICKET`.
#include "frame.h"
#include <string.h>

// Stands in for the mouse: sends all of the player's units to the middle of the map.
static void charge(PhxMatch *match, const PhxUnits *units, uint32_t me) {
    uint32_t selected[256];
    PhxMap map = {.size = sizeof map};
    check(phx_rts_map(match, &map));
    PhxOrder order = {.size = sizeof order, .order = "attack-move", .units = selected, .flags = PHX_ORDER_POINT};
    order.x = map.width / 2.0f;
    order.y = map.height / 2.0f;
    for (uint32_t row = 0; row < units->count && order.unit_count < 256; row++) {
        if (units->owners[row] == me)
            selected[order.unit_count++] = units->ids[row];
    }
    check(phx_rts_order(match, &order));
}

int main(int argc, char **argv) {
    PhxSetup setup = {.size = sizeof setup, .scenario = "battle", .units = 100, .rate = 60, .turn_limit = 240};
    PhxOptions options = {.size = sizeof options, .name = argv[argc > 1], .folder = argc > 2 ? argv[2] : NULL};
    options.predict = 8;
    PhxMatch *match;
    if (argc == 3 && strcmp(argv[1], "host") == 0) {
        check(phx_match_host(phx_rts(), "127.0.0.1:0", &setup, &options, &match));
        print_text(match, PHX_TEXT_TICKET);
    } else if (argc == 4 && strcmp(argv[1], "join") == 0) {
        check(phx_match_join(phx_rts(), argv[3], &options, &match));
    } else {
        check(phx_match_start(phx_rts(), &setup, &options, &match));
        check(phx_match_add_bot(match, "rush", PHX_NO_PLAYER));
    }

    PhxInfo info = {.size = sizeof info};
    PhxEvent event = {.size = sizeof event};
    PhxUnits units = {.size = sizeof units};
    int has_charged = 0;
    while (info.phase != PHX_PHASE_OVER) {
        check(phx_match_update(match));
        check(phx_match_info(match, &info));
        while (check(phx_match_next_event(match, &event)) == PHX_OK) {
            if (event.kind == PHX_EVENT_DIED && event.certainty <= PHX_PREDICTED)
                printf("unit %u dies at %.1f, %.1f\n", (unsigned)event.unit, event.x, event.y);
        }
        check(phx_rts_units(match, &units)); // Draw `units.positions` here.
        if (info.phase == PHX_PHASE_PLAYING && units.count > 0 && !has_charged++)
            charge(match, &units, info.player);
        wait_for_frame();
    }
    print_text(match, PHX_TEXT_RESULT);
    check(phx_match_free(match));
    return info.ending == PHX_ENDING_DECIDED || info.ending == PHX_ENDING_TURN_LIMIT ? 0 : 1;
}
