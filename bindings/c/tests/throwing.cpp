// An exception from a callback becomes an error, and the replay ends with the turn that threw.
#include "support.h"
#include <stdexcept>

namespace {
bool throws = true;

PhxStatus step(void *, PhxCall *, const PhxTurn *turn) {
    if (throws && turn->number == 3)
        throw std::runtime_error("no path found");
    return PHX_OK;
}
} // namespace

int main() {
    const PhxArray array = {"nothing", PHX_U8, PHX_ROLE_NONE};
    PhxGameInfo info{};
    info.size = sizeof info;
    info.name = "thrower";
    info.arrays = &array;
    info.array_count = 1;
    info.create = [](void *, const PhxStart *, void **) -> PhxStatus { return PHX_OK; };
    info.destroy = [](void *) { throw 7; };
    info.step = step;
    info.save = [](void *, PhxCall *call) { return phx_call_write(call, "nothing", PHX_U8, nullptr, 0); };
    info.load = [](void *, PhxCall *) -> PhxStatus { return PHX_OK; };
    PhxSetup setup{};
    setup.size = sizeof setup;

    PhxGame *game;
    PhxMatch *match, *replay;
    OK(phx_game_register(&info, &game));
    OK(phx_match_start(game, &setup, nullptr, &match));
    for (int turn = 0; turn < 3; turn++)
        OK(phx_match_advance(match));
    FAILS(phx_match_advance(match), PHX_ERROR_CALLBACK, "`step` of turn 3 failed: no path found");
    OK(phx_match_save_replay(match, "thrown.replay"));

    throws = false;
    PhxInfo state{};
    state.size = sizeof state;
    OK(phx_match_open_replay(game, "thrown.replay", nullptr, &replay));
    OK(phx_match_seek(replay, 99));
    OK(phx_match_info(replay, &state));
    EXPECT(state.turns == 4);
    OK(phx_shutdown());
}
