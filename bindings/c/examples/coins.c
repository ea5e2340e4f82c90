// A simulation of your own: runners race for coins.
#include <phalanx.h>
#include <stdlib.h>
#include <string.h>

typedef struct Coins {
    uint32_t players;
    PhxRng rng;
    PhxFx coin[2], x[16], y[16], goal[16][2];
    uint32_t score[16];
} Coins;

static PhxStatus create(void *user, const PhxStart *start, void **simulation) {
    (void)user;
    Coins *game = calloc(1, sizeof *game);
    if (!game)
        return phx_fail("out of memory");
    game->players = start->players;
    game->rng = start->seed;
    game->coin[0] = game->coin[1] = 5 * PHX_FX_ONE;
    *simulation = game;
    return PHX_OK;
}

static PhxStatus step(void *simulation, PhxCall *call, const PhxTurn *turn) {
    Coins *game = simulation;
    for (size_t i = 0; i < turn->command_count; i++) {
        const PhxCommand *command = &turn->commands[i];
        if (command->data_size == sizeof game->goal[0]) // Any player can send any bytes.
            memcpy(game->goal[command->player], command->data, command->data_size);
    }
    for (uint32_t seat = 0; seat < game->players; seat++) {
        PhxFx *x = &game->x[seat], *y = &game->y[seat];
        *x = phx_fx_add(*x, phx_fx_sub(game->goal[seat][0], *x) / 4);
        *y = phx_fx_add(*y, phx_fx_sub(game->goal[seat][1], *y) / 4);
        if (phx_fx_length(phx_fx_sub(*x, game->coin[0]), phx_fx_sub(*y, game->coin[1])) > PHX_FX_ONE / 2)
            continue;
        game->coin[0] = phx_rng_between(&game->rng, 0, 9) * PHX_FX_ONE;
        game->coin[1] = phx_rng_between(&game->rng, 0, 9) * PHX_FX_ONE;
        phx_call_emit(call, 0, seat, &seat, sizeof seat);
        if (++game->score[seat] == 3)
            return phx_call_finish(call, 1u << seat);
    }
    return PHX_OK;
}

static const PhxArray ARRAYS[] = {
    {"rng", PHX_U64, PHX_ROLE_NONE},         {"coin", PHX_FX, PHX_ROLE_NONE},
    {"runners.x", PHX_FX, PHX_ROLE_X},       {"runners.y", PHX_FX, PHX_ROLE_Y},
    {"runners.goal", PHX_FX, PHX_ROLE_NONE}, {"runners.score", PHX_U32, PHX_ROLE_NONE},
};

// If one of these calls fails, so does the callback, so they need no checks.
static PhxStatus save(void *simulation, PhxCall *call) {
    const Coins *game = simulation;
    phx_call_write(call, "rng", PHX_U64, &game->rng, 1);
    phx_call_write(call, "coin", PHX_FX, game->coin, 2);
    phx_call_write(call, "runners.x", PHX_FX, game->x, game->players);
    phx_call_write(call, "runners.y", PHX_FX, game->y, game->players);
    phx_call_write(call, "runners.goal", PHX_FX, game->goal, 2 * game->players);
    return phx_call_write(call, "runners.score", PHX_U32, game->score, game->players);
}

static PhxStatus load(void *simulation, PhxCall *call) {
    Coins *game = simulation;
    phx_call_read(call, "rng", PHX_U64, &game->rng, 1, NULL);
    phx_call_read(call, "coin", PHX_FX, game->coin, 2, NULL);
    phx_call_read(call, "runners.x", PHX_FX, game->x, game->players, NULL);
    phx_call_read(call, "runners.y", PHX_FX, game->y, game->players, NULL);
    phx_call_read(call, "runners.goal", PHX_FX, game->goal, 2 * game->players, NULL);
    return phx_call_read(call, "runners.score", PHX_U32, game->score, game->players, NULL);
}

// Plays a seat in the sync test, or against the player: now and then it runs for the coin.
static PhxStatus bot(void *simulation, PhxCall *call, uint32_t player, PhxRng *rng) {
    (void)player;
    const Coins *game = simulation;
    return phx_rng_below(rng, 8) == 0 ? phx_call_submit(call, game->coin, sizeof game->coin) : PHX_OK;
}

const PhxGameInfo COINS = {
    .size = sizeof COINS,
    .name = "coins",
    .arrays = ARRAYS,
    .array_count = sizeof ARRAYS / sizeof ARRAYS[0],
    .create = create,
    .destroy = free,
    .step = step,
    .save = save,
    .load = load,
    .bot = bot,
};

// The player's input, which a real game would take from the mouse.
const PhxFx *coin_of(const void *simulation) {
    return ((const Coins *)simulation)->coin;
}
