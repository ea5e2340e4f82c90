// Joins any match of the RTS, plays it to the end, and prints the final hash: `join TICKET [NAME]`.
#include "frame.h"
#include <inttypes.h>

int main(int argc, char **argv) {
    PhxOptions options = {.size = sizeof options, .name = argc > 2 ? argv[2] : "c"};
    PhxMatch *match;
    check(phx_match_join(phx_rts(), argc > 1 ? argv[1] : NULL, &options, &match));

    PhxInfo info = {.size = sizeof info};
    PhxUnits units = {.size = sizeof units};
    for (uint32_t next_order = 0; info.phase != PHX_PHASE_OVER; wait_for_frame()) {
        check(phx_match_update(match));
        check(phx_match_info(match, &info));
        check(phx_rts_units(match, &units));
        // Every 20 turns, one of the player's units takes a few steps.
        for (uint32_t row = 0; row < units.count && info.phase == PHX_PHASE_PLAYING && info.turns >= next_order;
             row++) {
            if (units.owners[row] != info.player)
                continue;
            PhxOrder order = {.size = sizeof order, .order = "move", .units = &units.ids[row], .unit_count = 1};
            order.flags = PHX_ORDER_POINT;
            order.x = units.positions[row].x + 2;
            order.y = units.positions[row].y;
            PhxStatus status = phx_rts_order(match, &order);
            check(status == PHX_ERROR_REFUSED ? PHX_OK : status); // The last turns take no more orders.
            next_order = info.turns + 20;
        }
    }
    printf("%" PRIu32 " turns, final hash %016" PRIx64 "\n", info.confirmed_turns, info.hash);
    check(phx_match_free(match));
    return info.ending == PHX_ENDING_DECIDED || info.ending == PHX_ENDING_TURN_LIMIT ? 0 : 1;
}
