// The RTS on one machine: reading it, orders, saving and replays.
#include "support.h"

static PhxUnits units_of(PhxMatch *match) {
    PhxUnits units = {.size = sizeof units};
    OK(phx_rts_units(match, &units));
    return units;
}

// The first row of this owner whose type has this flag, or -1.
static int find(PhxMatch *match, uint8_t owner, uint32_t flag) {
    PhxUnits units = units_of(match);
    PhxType type = {.size = sizeof type};
    for (uint32_t row = 0; row < units.count; row++) {
        OK(phx_rts_type(match, units.types[row], &type));
        if (units.owners[row] == owner && (type.flags & flag))
            return (int)row;
    }
    return -1;
}

// Returns how many events of this kind the turns had.
static int play(PhxMatch *match, int turns, uint32_t kind) {
    PhxEvent event = {.size = sizeof event};
    int count = 0;
    while (turns-- > 0) {
        OK(phx_match_advance(match));
        while (phx_match_next_event(match, &event) == PHX_OK) {
            count += event.kind == kind;
            EXPECT(event.certainty == PHX_CERTAIN && (event.kind == PHX_EVENT_REFUSED) == (event.text[0] != 0));
        }
    }
    return count;
}

static void read_map(PhxMatch *match) {
    PhxMap map = {.size = sizeof map};
    OK(phx_rts_map(match, &map));
    size_t cells = map.width * map.height, length;
    uint8_t *bytes = malloc(cells);
    PhxVec2 home = units_of(match).positions[find(match, 0, PHX_TYPE_WORKER)];
    size_t at_home = (size_t)home.y * map.width + (size_t)home.x;
    OK(phx_rts_fog(match, bytes, cells, &length));
    EXPECT(length == cells && bytes[at_home] == 2 && memchr(bytes, 0, cells));
    OK(phx_rts_ground(match, bytes, cells, NULL));
    EXPECT(bytes[at_home] == 0 && memchr(bytes, PHX_GROUND_BLOCKED, cells));
    free(bytes);
}

static void give_orders(PhxMatch *match) {
    PhxPlayer before = {.size = sizeof before}, after = before;
    OK(phx_rts_player(match, &before));
    int base_row = find(match, 0, PHX_TYPE_BUILDING), worker_row = find(match, 0, PHX_TYPE_WORKER);
    int deposit_row = find(match, PHX_NEUTRAL, PHX_TYPE_DEPOSIT);
    PhxUnits units = units_of(match);
    uint32_t base = units.ids[base_row], worker = units.ids[worker_row];
    PhxOrder gather = {.size = sizeof gather, .order = "gather", .units = &worker, .unit_count = 1};
    gather.flags = PHX_ORDER_POINT;
    gather.x = units.positions[deposit_row].x;
    gather.y = units.positions[deposit_row].y;
    PhxOrder train = {.size = sizeof train, .order = "train", .type_name = "worker", .units = &base, .unit_count = 1};
    OK(phx_rts_order(match, &train));
    train.units = &worker;
    OK(phx_rts_order(match, &train));
    EXPECT(play(match, 1, PHX_EVENT_REFUSED) == 1);
    OK(phx_rts_player(match, &after));
    EXPECT(after.stock[0] < before.stock[0] && strstr(text_of(match, PHX_TEXT_VIEW), "\"queue\":[\"worker\"]"));
    EXPECT(units_of(match).version != units.version);
    OK(phx_rts_order(match, &gather));
    EXPECT(play(match, 399, PHX_EVENT_DELIVERED) > 0);
}

static void files_in_memory(void) {
    const char *scenario = "[[army]]\nplayer = 0\ntype = \"soldier\"\ncount = 3\nat = [4, 4]\n";
    const char *map = "type octile\nheight 8\nwidth 9\nmap\n.........\n.........\n.........\n.........\n"
                      ".........\n.........\n.........\n.........\n";
    PhxFile files[] = {{"packed/three.toml", scenario, strlen(scenario)}, {"packed/small.map", map, strlen(map)}};
    PhxSetup setup = {.size = sizeof setup, .scenario = files[0].path, .map = files[1].path, .players = 1};
    setup.files = files;
    setup.file_count = 2;
    PhxMatch *match;
    OK(phx_match_start(phx_rts(), &setup, NULL, &match));
    EXPECT(units_of(match).count == 3);
    OK(phx_match_free(match));
}

void test_local_rts(void) {
    PhxSetup setup = {.size = sizeof setup, .turn_limit = 600};
    PhxMatch *match, *loaded, *replay;
    OK(phx_match_start(phx_rts(), &setup, NULL, &match));
    OK(phx_match_add_bot(match, "boom", PHX_NO_PLAYER));
    EXPECT(find(match, 1, PHX_TYPE_BUILDING) == -1);
    read_map(match);
    give_orders(match);
    uint64_t hash_at_400 = info_of(match).hash;

    OK(phx_match_save(match, "skirmish.save"));
    OK(phx_match_load(phx_rts(), "skirmish.save", NULL, &loaded));
    play(match, 200, 0);
    play(loaded, 200, 0);
    EXPECT(phx_match_advance(match) == PHX_NONE && info_of(match).ending == PHX_ENDING_TURN_LIMIT);
    EXPECT(info_of(loaded).hash == info_of(match).hash);

    OK(phx_match_save_replay(loaded, "skirmish.replay"));
    OK(phx_match_open_replay(phx_rts(), "skirmish.replay", NULL, &replay));
    OK(phx_match_seek(replay, 9999));
    EXPECT(info_of(replay).hash == info_of(match).hash && info_of(replay).phase == PHX_PHASE_OVER);
    OK(phx_match_seek(replay, 400));
    EXPECT(info_of(replay).hash == hash_at_400 && info_of(replay).phase == PHX_PHASE_WATCHING);
    EXPECT(find(replay, 0, PHX_TYPE_BUILDING) >= 0 && find(replay, 1, PHX_TYPE_BUILDING) >= 0);
    OK(phx_rts_watch(replay, 1));
    EXPECT(find(replay, 0, PHX_TYPE_BUILDING) == -1);
    OK(phx_match_set_speed(replay, 64));
    OK(phx_match_set_paused(replay, 1));
    wait_a_moment();
    EXPECT(phx_match_update(replay) == PHX_NONE && info_of(replay).paused);
    OK(phx_match_set_paused(replay, 0));
    while (info_of(replay).phase != PHX_PHASE_OVER)
        EXPECT(phx_match_update(replay) >= 0);
    EXPECT(info_of(replay).hash == info_of(match).hash);
    OK(phx_shutdown());
    files_in_memory();
}
