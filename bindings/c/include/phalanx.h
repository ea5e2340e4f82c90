// Phalanx, a deterministic lockstep engine for real-time strategy games. README.md is the guide.
// This file is generated from src/ by `bindings/c/check header`.
//
// - A function that can fail returns a PhxStatus. Errors are negative, and phx_error_message says more.
// - A null pointer and a stale handle are errors. Any other pointer must be valid for the size that goes with it.
// - Strings are UTF-8 and end in a zero. The library copies what it is given.
// - Set a struct's `size` to its sizeof, and leave at zero what you do not set. Later versions only add fields at the end.
// - A string or bytes in a struct that the library fills last until the next call with the same match.
// - Any thread may call any function. Calls with one match take turns.

#ifndef PHALANX_H
#define PHALANX_H

#include <stddef.h>
#include <stdint.h>

// No player, or whichever seat is free.
#define PHX_NO_PLAYER 4294967295

// No unit, or one that the viewer does not see.
#define PHX_NO_UNIT 4294967295

// The type of a unit that is unknown.
#define PHX_NO_TYPE 4294967295

// The event is new, and has happened.
#define PHX_CERTAIN 0

// The event is new, and rests on a guess. One with the same `id` will confirm or cancel it.
#define PHX_PREDICTED 1

// The predicted event has happened.
#define PHX_CONFIRMED 2

// The predicted event has not happened.
#define PHX_CANCELLED 3

// `unit` was trained, summoned or begun.
#define PHX_EVENT_SPAWNED 0

// `unit` was finished.
#define PHX_EVENT_BUILT 1

// `unit` struck at `other`.
#define PHX_EVENT_FIRED 2

// `unit` took `amount` of damage from `other`.
#define PHX_EVENT_HIT 3

// `unit` died or ran out.
#define PHX_EVENT_DIED 4

// `player` got `amount` of the resource `index`.
#define PHX_EVENT_DELIVERED 5

// An order of `player` was refused for the reason in `text`, perhaps by the worker `unit`.
#define PHX_EVENT_REFUSED 6

// `player` lost or resigned.
#define PHX_EVENT_DEFEATED 7

// An aimed shot of `player` ended at `x` and `y`. `amount` is 1 if it was seen to hit.
#define PHX_EVENT_JUDGED 8

// `unit` jumped.
#define PHX_EVENT_TELEPORTED 9

// `unit` changed its stance.
#define PHX_EVENT_CHANGED 10

// `player` finished the research `index`.
#define PHX_EVENT_RESEARCHED 11

// `unit` cast the ability `index`, at `other` or at `x` and `y`.
#define PHX_EVENT_CAST 12

// `unit` got into `other`.
#define PHX_EVENT_ENTERED 13

// `unit` got out.
#define PHX_EVENT_UNLOADED 14

// `player` was paid for killing a `unit_type`.
#define PHX_EVENT_REWARDED 15

// `unit` got the status `index`.
#define PHX_EVENT_AFFECTED 16

// The logic took `unit` out of the match, perhaps for the successor `other`.
#define PHX_EVENT_REMOVED 17

// The logic gave `player` the message in `text`.
#define PHX_EVENT_TOLD 18

// The relay has not let this side in yet.
#define PHX_PHASE_CONNECTING 0

// Seats are empty or not ready.
#define PHX_PHASE_LOBBY 1

// This side or another is loading.
#define PHX_PHASE_LOADING 2

// This side has joined late, and runs fast until it reaches the others.
#define PHX_PHASE_CATCHING_UP 3

// This side can give commands.
#define PHX_PHASE_PLAYING 4

// This side runs the turns, and gives no commands.
#define PHX_PHASE_WATCHING 5

// The match has ended, and its files are being completed. Go on updating it.
#define PHX_PHASE_CLOSING 6

// The match is over, and `ending` says why. A replay can still seek back.
#define PHX_PHASE_OVER 7

// The match is not over.
#define PHX_ENDING_NONE 0

// The game has decided it. `winners` says who won.
#define PHX_ENDING_DECIDED 1

// It has reached its turn limit.
#define PHX_ENDING_TURN_LIMIT 2

// The players' states differed after `desync_turn`. PHX_TEXT_DESYNC_REPORTS names the evidence.
#define PHX_ENDING_DESYNC 3

// This side left, or the replay is of a match that was broken off.
#define PHX_ENDING_LEFT 4

// The connection, a file or a callback failed. PHX_TEXT_RESULT says how.
#define PHX_ENDING_FAILED 5

// What lets another player into an online match.
#define PHX_TEXT_TICKET 0

// A host's ticket for those who may only watch.
#define PHX_TEXT_SPECTATOR_TICKET 1

// A host's short code, once its hub has answered.
#define PHX_TEXT_CODE 2

// How the match ended, as one line, once it is over.
#define PHX_TEXT_RESULT 3

// The path of an online match's replay, once it is over.
#define PHX_TEXT_REPLAY 4

// The paths of the desync reports in the `folder`, one on each line, once the match is over.
#define PHX_TEXT_DESYNC_REPORTS 5

// The RTS's rules, factions and map, from the lobby on. It is the JSON of the `start` message in docs/bots.md.
#define PHX_TEXT_RULES 6

// All that the viewer knows of the RTS, with orders, queues and objectives. It is the JSON of that page's `turn` message.
// A spectator and a replay have none until `phx_rts_watch` has chosen a player.
#define PHX_TEXT_VIEW 7

// `player`, or a spectator, said `text` under `name`.
#define PHX_NEWS_CHAT 0

// `player` is gone, for the reason in `text`.
#define PHX_NEWS_DROPPED 1

// This player has no pause left, or is defeated.
#define PHX_NEWS_PAUSE_REFUSED 2

// The relay was lost, and the match goes on at another.
#define PHX_NEWS_RELAY_CHANGED 3

// The referee has refused one of this player's commands, for the reason in `text`.
#define PHX_NEWS_COMMAND_REFUSED 4

// The referee has healed a desync of this side. The report is in the `folder`.
#define PHX_NEWS_DESYNC_HEALED 5

// A file cannot be written in full, as `text` says. The match goes on.
#define PHX_NEWS_FILE_INCOMPLETE 6

// The bot of `player` has failed for the reason in `text`, and has resigned.
#define PHX_NEWS_BOT_FORFEITED 7

// Take no seat, and watch. A guest needs the spectators' ticket for that.
#define PHX_OPTION_SPECTATE 1

// Keep the match from starting until `phx_match_set_profile` is called without this flag.
#define PHX_OPTION_NOT_READY 2

// `team` is set.
#define PHX_OPTION_TEAM 4

// Online, only `seat` will do.
#define PHX_OPTION_SEAT 8

// Online, `delay` is fixed, and not chosen from the measured path.
#define PHX_OPTION_FIXED_DELAY 16

// Let the files in `folder` replace another match's.
#define PHX_OPTION_OVERWRITE 32

// For a host: list the match on the hub until it starts.
#define PHX_OPTION_VISIBLE 64

// Do not let the match go on at a guest if the host is lost.
#define PHX_OPTION_NO_HANDOVER 128

// uint8_t
#define PHX_U8 0

// int8_t
#define PHX_I8 1

// uint16_t
#define PHX_U16 2

// int16_t
#define PHX_I16 3

// uint32_t
#define PHX_U32 4

// int32_t
#define PHX_I32 5

// uint64_t
#define PHX_U64 6

// int64_t
#define PHX_I64 7

// PhxFx, which a desync report prints as a decimal.
#define PHX_FX 8

// The array has no part in smoothing.
#define PHX_ROLE_NONE 0

// The array has each smoothed thing's first coordinate, as PHX_FX or PHX_I32.
#define PHX_ROLE_X 1

// Likewise, the second.
#define PHX_ROLE_Y 2

// Likewise, the third.
#define PHX_ROLE_Z 3

// The array has each smoothed thing's id, as PHX_U32. Without one, a thing is known by its row.
#define PHX_ROLE_ID 4

// Commands are held buttons, so prediction guesses that a player repeats their last one. By default it guesses none.
#define PHX_GAME_REPEATS_COMMANDS 1

// `x` and `y` are set.
#define PHX_ORDER_POINT 1

// `target` is set.
#define PHX_ORDER_TARGET 2

// `value` is set.
#define PHX_ORDER_VALUE 4

// It waits behind the units' other orders.
#define PHX_ORDER_QUEUED 8

// The units move in formation.
#define PHX_ORDER_FORMATION 16

// Only what flies can cross the cell.
#define PHX_GROUND_BLOCKED 1

// The cell is water.
#define PHX_GROUND_WATER 2

// The cell hides what is behind it.
#define PHX_GROUND_BLOCKS_SIGHT 4

// A cell's byte, shifted right by this, is its height from 0 to 15.
#define PHX_GROUND_HEIGHT_SHIFT 4

// The type is a building.
#define PHX_TYPE_BUILDING 1

// The type is a deposit.
#define PHX_TYPE_DEPOSIT 2

// The type gathers.
#define PHX_TYPE_WORKER 4

// The type flies.
#define PHX_TYPE_FLIES 8

// A building under construction.
#define PHX_UNIT_UNFINISHED 1

// A building or a deposit out of sight, as the viewer's team last saw it.
#define PHX_UNIT_REMEMBERED 2

// A worker with a load.
#define PHX_UNIT_CARRYING 4

// The owner of deposits.
#define PHX_NEUTRAL 254

// The most resources in the rules.
#define PHX_MAX_RESOURCES 8

// One run of a callback. It is stale once that returns. If one of its functions fails, so does the callback.
typedef struct PhxCall PhxCall;

// A game: the built-in RTS from `phx_rts`, or your own from `phx_game_register`.
typedef struct PhxGame PhxGame;

// A local match, an online match or a replay.
typedef struct PhxMatch PhxMatch;

// What a function returns. Errors are negative, and `phx_error_message` then says more.
typedef int32_t PhxStatus;

// Something that happened in a turn, for sound and pictures. The RTS gives only what the viewer may know of.
typedef struct {
  // sizeof(PhxEvent), which the caller sets.
  uint32_t size;
  // For the RTS a PHX_EVENT_ value, which says what the other fields mean. For your own game, what `phx_call_emit` got.
  uint32_t kind;
  // Names a predicted event until its verdict comes.
  uint64_t id;
  // PHX_CERTAIN, PHX_PREDICTED, PHX_CONFIRMED or PHX_CANCELLED. Play a sound for the first two alone.
  uint32_t certainty;
  // The turn in which it happened.
  uint32_t turn;
  // The unit that it is about, or PHX_NO_UNIT.
  uint32_t unit;
  // The second unit in it, or PHX_NO_UNIT.
  uint32_t other;
  // The player that it is about, or the owner of `unit`, or PHX_NO_PLAYER.
  uint32_t player;
  // The type of `unit`, or PHX_NO_TYPE.
  uint32_t unit_type;
  // Where it happened, in cells, or NaN.
  float x;
  // Likewise.
  float y;
  // The index in the rules of a resource, some research, an ability or a status.
  uint32_t index;
  // An amount of damage or of a resource.
  uint32_t amount;
  // A reason or a message, or "".
  const char *text;
  // For your own game, the bytes that `phx_call_emit` got. They need not be aligned.
  const void *data;
  // Their length.
  size_t data_size;
} PhxEvent;

// How a match stands.
typedef struct {
  // sizeof(PhxInfo), which the caller sets.
  uint32_t size;
  // A PHX_PHASE_ value.
  uint32_t phase;
  // The hash of the state after `confirmed_turns`, or 0 before the match is loaded.
  uint64_t hash;
  // The turns that are shown, with the predicted ones.
  uint32_t turns;
  // The turns that are certain.
  uint32_t confirmed_turns;
  // The turns of a replay, or else the turn limit.
  uint32_t length;
  // Turns a second.
  uint32_t rate;
  // The number of seats. Online it is 0 until the relay has let this side in.
  uint32_t players;
  // This side's seat, or PHX_NO_PLAYER.
  uint32_t player;
  // The share of the shown turn's time that has passed, from 0 to 1.
  float progress;
  // The speed, which is 1 at first.
  float speed;
  // 1 during a pause.
  uint32_t paused;
  // Online, a bit for each seat whose commands are overdue.
  uint32_t waiting_for;
  // Online, the time to the relay and back, or 0 until it is measured.
  float round_trip_ms;
  // Online, the input delay in turns.
  uint32_t delay;
  // Online, the turns that began late because input was missing.
  uint32_t stalls;
  // A PHX_ENDING_ value.
  uint32_t ending;
  // A bit for each seat that has won. A draw has none.
  uint32_t winners;
  // With PHX_ENDING_DESYNC, the first turn whose hashes differ.
  uint32_t desync_turn;
} PhxInfo;

// Who has a seat.
typedef struct {
  // sizeof(PhxSeat), which the caller sets.
  uint32_t size;
  // 1 if the match may start, for their part.
  uint32_t ready;
  // The team that they chose, or -1.
  int32_t team;
  // The time from them to the relay and back, or 0.
  float round_trip_ms;
  // Their name. Another person wrote it, so never treat it as markup.
  const char *name;
  // Their choice.
  const void *choice;
  // Its length in bytes.
  size_t choice_size;
} PhxSeat;

// One side's own settings. A field that is zero, or an empty string, has its default. Null stands for all the defaults.
typedef struct {
  // sizeof(PhxOptions)
  uint32_t size;
  // Any of the PHX_OPTION_ flags.
  uint32_t flags;
  // The player's seat in a local match, or online with PHX_OPTION_SEAT.
  uint32_t seat;
  // The player's team, with PHX_OPTION_TEAM.
  uint32_t team;
  // The turns before a command runs in a local match, or online with PHX_OPTION_FIXED_DELAY. At most 600.
  uint32_t delay;
  // Online, the most turns to show before they have arrived. By default none.
  uint32_t predict;
  // Online, the length of a frame, up to 100. With it, a frame's input is in the turn that the frame shows.
  uint32_t frame_ms;
  // The threads that run the RTS and hash states. By default the caller's alone.
  uint32_t threads;
  // What the others see, of up to 64 bytes. By default "player".
  const char *name;
  // The player's choice in the lobby. For the RTS it is a faction's name, without the final zero.
  const void *choice;
  // Its length in bytes.
  size_t choice_size;
  // Online, where the replay, the hash log, any desync report and the seat's token go. By default there is none.
  const char *folder;
  // The game's hub, as `phalanx hub` prints it. It gives a host a code, and finds a guest's.
  const char *hub;
  // For a host: HOST:PORT for its tickets, where the others reach it by another address than it listens on.
  const char *advertise;
  // The game's name and version, for the files.
  const char *build;
} PhxOptions;

// Something about the match that is no part of its simulation.
typedef struct {
  // sizeof(PhxNews), which the caller sets.
  uint32_t size;
  // A PHX_NEWS_ value. Later versions may add more.
  uint32_t kind;
  // Whom it is about, or PHX_NO_PLAYER.
  uint32_t player;
  // The name of one who chats, or "".
  const char *name;
  // The news in words. Another person may have written it, so never treat it as markup.
  const char *text;
} PhxNews;

// A number with 16 integer and 16 fraction bits, from -32,768 to just under 32,768. Its functions saturate.
typedef int32_t PhxFx;

// The whole state of a SplitMix64 generator. Any seed will do. Save it as a PHX_U64. It is not fit for secrets.
typedef uint64_t PhxRng;

// A file in memory. This struct never grows.
typedef struct {
  // The path by which the setup or another file names it.
  const char *path;
  // Its contents.
  const void *data;
  // Their length in bytes.
  size_t data_size;
} PhxFile;

// What is fixed for a match. A field that is zero, or an empty string, has its default.
typedef struct {
  // sizeof(PhxSetup)
  uint32_t size;
  // The seats, up to 16. By default as many as the scenario names, or else 2.
  uint32_t players;
  // Turns a second, from 5 to 120. By default 20.
  uint32_t rate;
  // The most turns. By default the scenario's, or else 100,000,000.
  uint32_t turn_limit;
  // The seed of the game's random numbers.
  uint64_t seed;
  // The revision of the game's behaviour. By default the newest.
  uint32_t revision;
  // For the RTS's "battle": the units in all. By default 2,000.
  uint32_t units;
  // For the RTS: "skirmish", which is the default, "battle", "range" or the path of a TOML file.
  const char *scenario;
  // For the RTS: the path of a Tiled or a Moving AI map.
  const char *map;
  // For the RTS: the path of a rules file.
  const char *rules;
  // For the RTS: the path of a file of logic.
  const char *logic;
  // For the RTS: each seat's team. By default the scenario's, or what the players choose.
  const uint8_t *teams;
  // The length of `teams`.
  size_t team_count;
  // For the RTS: the factions of the first seats, by name.
  const char *const *factions;
  // The length of `factions`.
  size_t faction_count;
  // For the RTS: files that take the place of those on the disk, such as the assets of a packed game.
  const PhxFile *files;
  // The length of `files`.
  size_t file_count;
  // For your own game: its map or rules, in its own encoding. Every player's `create` gets them.
  const void *data;
  // Their length in bytes.
  size_t data_size;
} PhxSetup;

// A point. This struct never grows.
typedef struct {
  // From the array with PHX_ROLE_X, or 0.
  float x;
  // From the array with PHX_ROLE_Y, or 0.
  float y;
  // From the array with PHX_ROLE_Z, or 0.
  float z;
} PhxVec3;

// Where to draw the things of your own game, in the order of its arrays that have a role.
typedef struct {
  // sizeof(PhxPositions), which the caller sets.
  uint32_t size;
  // The length of the shortest of those arrays.
  uint32_t count;
  // The ids, or else the rows.
  const uint32_t *ids;
  // The positions, smoothed between turns and through rollbacks.
  const PhxVec3 *positions;
} PhxPositions;

// One array of a game's state. Its length can change from turn to turn. This struct never grows.
typedef struct {
  // What a desync report calls it, such as "units.hp": 1 to 64 ASCII letters, digits, `_` and `.`.
  const char *name;
  // The type of its elements, from PHX_U8 to PHX_FX.
  uint32_t element;
  // A PHX_ROLE_ value, for `phx_match_positions`.
  uint32_t role;
} PhxArray;

// What a player chose in the lobby. It can be anything, so check it. This struct never grows.
typedef struct {
  // Their team, or -1.
  int32_t team;
  // Their `choice`.
  const void *data;
  // Its length in bytes.
  size_t data_size;
} PhxChoice;

// What `create` builds the first state from.
typedef struct {
  // The size of this struct in the library.
  uint32_t size;
  // The revision of the game's behaviour. An old replay has an old one.
  uint32_t revision;
  // The seed for the game's generator.
  uint64_t seed;
  // The number of seats.
  uint32_t players;
  // Turns a second.
  uint32_t rate;
  // One for each seat.
  const PhxChoice *choices;
  // The setup's `data`, as the host gave it. It need not be aligned.
  const void *data;
  // Its length in bytes.
  size_t data_size;
} PhxStart;

// A player's command. Any player can send any bytes, so check them. This struct never grows.
typedef struct {
  // Who gave it.
  uint32_t player;
  // What `phx_match_submit` got. It need not be aligned.
  const void *data;
  // Its length in bytes.
  size_t data_size;
} PhxCommand;

// All the input of one turn.
typedef struct {
  // The size of this struct in the library.
  uint32_t size;
  // Which turn it is, counted from 0.
  uint32_t number;
  // A bit for each seat that gives up in this turn, for good.
  uint32_t resigned;
  // A bit for each seat whose player is gone from this turn on, and may return.
  uint32_t dropped;
  // A bit for each seat whose player is back. If a seat has both bits, it is gone again.
  uint32_t returned;
  // A bit for each seat that pauses the match after this turn.
  uint32_t paused;
  // The commands by seat, and within a seat in the order given.
  const PhxCommand *commands;
  // The length of `commands`.
  size_t command_count;
} PhxTurn;

// A simulation of your own. Each callback returns PHX_OK, or else what `phx_fail` returns.
//
// Callbacks run only inside your calls of this library, on the thread that calls. A match may create several simulations.
typedef struct {
  // sizeof(PhxGameInfo)
  uint32_t size;
  // Any of the PHX_GAME_ flags.
  uint32_t flags;
  // The revision that new matches have. Raise it whenever the behaviour changes. By default 1.
  uint32_t revision;
  // The oldest revision that this build can still play. By default `revision`.
  uint32_t oldest_revision;
  // In smoothing, a longer move in one turn, or a larger correction, is shown at once. By default none is.
  float snap_distance;
  // The name that replays and relays know the game by, of 1 to 64 bytes.
  const char *name;
  // The arrays that hold all of the state, up to 1,000.
  const PhxArray *arrays;
  // The length of `arrays`.
  size_t array_count;
  // What `create` gets.
  void *user;
  // Makes a simulation in its state before turn 0. If it fails, `destroy` is not called.
  PhxStatus (*create)(void *user, const PhxStart *start, void **simulation);
  // Frees a simulation.
  void (*destroy)(void *simulation);
  // Runs one turn. It may call `phx_call_emit`, `phx_call_defeat` and `phx_call_finish`.
  PhxStatus (*step)(void *simulation, PhxCall *call, const PhxTurn *turn);
  // Calls `phx_call_write` for every array. It runs after each turn.
  PhxStatus (*save)(void *simulation, PhxCall *call);
  // Replaces all of the state, with `phx_call_read`. It can come from another player, so fail on one that `step` cannot run on.
  PhxStatus (*load)(void *simulation, PhxCall *call);
  // Optional. Makes up a player's commands for a turn with `phx_call_submit`, for bots and for the sync test.
  PhxStatus (*bot)(void *simulation, PhxCall *call, uint32_t player, PhxRng *rng);
} PhxGameInfo;

// Calls `run` with `data`, and turns an exception into a failure. The header supplies one for C++.
typedef PhxStatus (*PhxCatch)(PhxStatus (*run)(void *data), void *data);

// An order for some of the player's units.
typedef struct {
  // sizeof(PhxOrder)
  uint32_t size;
  // Any of the PHX_ORDER_ flags.
  uint32_t flags;
  // A point, in cells.
  float x;
  // Likewise.
  float y;
  // A unit's id.
  uint32_t target;
  // The entry of the queue for "cancel", or the number for "logic".
  int32_t value;
  // The order's name, such as "move", "attack-move", "attack", "gather", "build" or "train". docs/bots.md lists them all.
  const char *order;
  // The name of what to build, train, research or cast, or of a stance or a command of the logic.
  const char *type_name;
  // The ids of the units, in any order.
  const uint32_t *units;
  // The length of `units`.
  size_t unit_count;
} PhxOrder;

// The sizes of the map and the rules.
typedef struct {
  // sizeof(PhxMap), which the caller sets.
  uint32_t size;
  // The cells in a row.
  uint32_t width;
  // The rows.
  uint32_t height;
  // The types of unit, building and deposit.
  uint32_t type_count;
  // The resources.
  uint32_t resource_count;
} PhxMap;

// What a renderer needs of a type. PHX_TEXT_RULES has all the rest.
typedef struct {
  // sizeof(PhxType), which the caller sets.
  uint32_t size;
  // Any of the PHX_TYPE_ flags.
  uint32_t flags;
  // The radius of a unit, or half the side of a building or a deposit, in cells.
  float radius;
  // Its full hit points, before any research.
  uint32_t hp;
  // Its name in the rules.
  const char *name;
} PhxType;

// A point or a direction, in cells. This struct never grows.
typedef struct {
  // To the right.
  float x;
  // Downwards.
  float y;
} PhxVec2;

// The units, buildings and deposits that the viewer sees. Each array has `count` rows, which change from turn to turn.
typedef struct {
  // sizeof(PhxUnits), which the caller sets.
  uint32_t size;
  // The number of rows.
  uint32_t count;
  // It changes whenever anything but the positions may have.
  uint64_t version;
  // The ids, which orders and events use.
  const uint32_t *ids;
  // The centres, smoothed between turns and through rollbacks.
  const PhxVec2 *positions;
  // The direction in which each was last seen to move, with length 1.
  const PhxVec2 *facings;
  // The hit points, or the amount left in a deposit.
  const int32_t *hp;
  // The owners' seats. Creeps come after the last seat, and deposits have PHX_NEUTRAL.
  const uint8_t *owners;
  // The types, for `phx_rts_type`.
  const uint8_t *types;
  // Any of the PHX_UNIT_ flags.
  const uint8_t *flags;
} PhxUnits;

// The viewer's stock and supply.
typedef struct {
  // sizeof(PhxPlayer), which the caller sets.
  uint32_t size;
  // Their team, counted from 0.
  uint32_t team;
  // 1 once they have lost or resigned.
  uint32_t defeated;
  // The supply that their units take.
  uint32_t supply_used;
  // The supply that they may use.
  uint32_t supply_limit;
  // The amount of each resource, in the order of the rules.
  uint32_t stock[PHX_MAX_RESOURCES];
} PhxPlayer;

// It worked.
#define PHX_OK 0

// There is nothing to give, or not yet. This is no error.
#define PHX_NONE 1

// A pointer is null, a struct's `size` is wrong, or a value is out of range.
#define PHX_ERROR_ARGUMENT -1

// The handle was freed, or is of another kind.
#define PHX_ERROR_HANDLE -2

// The buffer is too short. The needed length has been written, and nothing else.
#define PHX_ERROR_BUFFER -3

// A string is not UTF-8.
#define PHX_ERROR_TEXT -4

// The function cannot be called from inside a callback.
#define PHX_ERROR_IN_CALLBACK -5

// One of the game's callbacks failed or threw.
#define PHX_ERROR_CALLBACK -6

// A command or a request cannot be taken now. The match is unharmed.
#define PHX_ERROR_REFUSED -7

// This kind of match or game cannot do that.
#define PHX_ERROR_UNSUPPORTED -8

// The setup, its rules or its logic have a mistake, or the game cannot run on a state.
#define PHX_ERROR_SETUP -9

// A file cannot be read, written or played.
#define PHX_ERROR_FILE -10

// The match cannot be hosted or reached.
#define PHX_ERROR_NETWORK -11

// The sync test failed, or a replay does not give the hashes that it recorded.
#define PHX_ERROR_DESYNC -12

// Phalanx has a bug.
#define PHX_ERROR_INTERNAL -13

// The PhxFx that is 1.
#define PHX_FX_ONE 65536

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Runs the turns that are due, for up to 50 ms, and replaces the events. Call it once in each frame. It returns PHX_NONE if none was.
//
// It never waits for the network. After an error a local or online match is over, with its replay whole.
PhxStatus phx_match_update(PhxMatch *match);

// Runs one turn of a local match or a replay now, also in a pause, and replaces the events. It returns PHX_NONE at the end.
PhxStatus phx_match_advance(PhxMatch *match);

// Goes to the point of a replay at which `turns` turns have run, or to its end.
PhxStatus phx_match_seek(PhxMatch *match, uint32_t turns);

// Pauses if `paused` is not 0, or ends a pause. Online it asks the relay to.
PhxStatus phx_match_set_paused(PhxMatch *match, int32_t paused);

// Runs a local match or a replay this many times as fast as its rate, from 1/64 to 64.
PhxStatus phx_match_set_speed(PhxMatch *match, double speed);

// Gives up, after the commands that were given so far. The player can watch on.
PhxStatus phx_match_resign(PhxMatch *match);

// Leaves the match, and returns at once. Go on updating it until it is over. Joining again in the same way takes the seat back.
PhxStatus phx_match_leave(PhxMatch *match);

// Leaves the match if it is not over, and waits until its files are complete and the others have been told.
PhxStatus phx_match_close(PhxMatch *match);

// Saves a local match, for `phx_match_load`. An earlier file of that name stays whole until the new one is.
PhxStatus phx_match_save(PhxMatch *match, const char *path);

// Writes a local match's replay so far, also after a callback has failed. An online match has its replay in its `folder`.
PhxStatus phx_match_save_replay(PhxMatch *match,
                                const char *path);

// Lets a bot play `seat`, or with PHX_NO_PLAYER the first free one.
//
// The RTS has the bots "rush", "boom", "veteran", "marksman", "random" and "idle". Online, its host can add them to the lobby, or let one
// stand in for a dropped player. In a local match of your own game, the `bot` callback plays under this name.
PhxStatus phx_match_add_bot(PhxMatch *match,
                            const char *name,
                            uint32_t seat);

// The message of this thread's last error, in UTF-8. It is never null, and lasts until the thread's next error.
const char *phx_error_message(void);

// The library's version, such as "0.2.0".
const char *phx_version(void);

// Takes the next event of the last update, or returns PHX_NONE. An update keeps up to 1,048,576.
PhxStatus phx_match_next_event(PhxMatch *match, PhxEvent *event);

// The built-in RTS. It needs no freeing.
const PhxGame *phx_rts(void);

// Frees a game from `phx_game_register`. Its matches go on, and call its callbacks until they are freed too.
PhxStatus phx_game_free(PhxGame *game);

// Closes a match as `phx_match_close` does, and frees it, even if that gives an error.
PhxStatus phx_match_free(PhxMatch *match);

// Closes every match as `phx_match_close` does. The handles stay valid, so another thread's frame loop sees its match end. It gives
// up on a match that another thread holds for two seconds.
PhxStatus phx_close_all(void);

// Like `phx_close_all`, and also frees every match and game. Call it before the program exits with a match open, or reloads the
// code of its callbacks.
PhxStatus phx_shutdown(void);

// Says how the match stands.
PhxStatus phx_match_info(PhxMatch *match, PhxInfo *info);

// Writes the text that a PHX_TEXT_ value names, with a final zero. It returns PHX_NONE and writes "" if there is none so far.
//
// `length` may be null. It gets the text's length without the zero, also if the buffer is too short.
PhxStatus phx_match_text(PhxMatch *match,
                         uint32_t which,
                         char *buffer,
                         size_t capacity,
                         size_t *length);

// Says who has a seat, from 0 to `players` - 1. It returns PHX_NONE for a free seat in a lobby.
PhxStatus phx_match_seat(PhxMatch *match, uint32_t index, PhxSeat *seat);

// In the lobby, sets this player's name, team, choice and readiness to those in `options`. It reads no other field.
PhxStatus phx_match_set_profile(PhxMatch *match, const PhxOptions *options);

// For a host: sends the guest in this seat out of the lobby.
PhxStatus phx_match_remove_player(PhxMatch *match, uint32_t seat);

// Says something to everyone in an online match, the sender included.
PhxStatus phx_match_chat(PhxMatch *match, const char *message);

// Takes the oldest news, or returns PHX_NONE. The newest 1,024 items wait to be read.
PhxStatus phx_match_next_news(PhxMatch *match, PhxNews *news);

// a + b
PhxFx phx_fx_add(PhxFx a, PhxFx b);

// a - b
PhxFx phx_fx_sub(PhxFx a, PhxFx b);

// a times b, rounded towards zero.
PhxFx phx_fx_mul(PhxFx a, PhxFx b);

// a / b, rounded towards zero, for two PhxFx or two whole numbers. Dividing by zero gives the highest value, the lowest or 0.
PhxFx phx_fx_div(int32_t a,
                 int32_t b);

// The square root, rounded down, or 0 for a negative number.
PhxFx phx_fx_sqrt(PhxFx value);

// The length of the vector (x, y).
PhxFx phx_fx_length(PhxFx x, PhxFx y);

// The sine of an angle in 65,536ths of a circle.
PhxFx phx_fx_sin(uint16_t angle);

// The cosine of an angle in 65,536ths of a circle.
PhxFx phx_fx_cos(uint16_t angle);

// The angle of the vector (x, y), in 65,536ths of a circle.
uint16_t phx_fx_angle(PhxFx x, PhxFx y);

// The nearest PhxFx, for making a command from input. NaN gives 0.
PhxFx phx_fx_from_double(double value);

// One of many unrelated generators from one seed.
PhxRng phx_rng_stream(uint64_t seed, uint64_t stream);

// The next 64 bits. Like the two below, it returns 0 for a null `rng`, and then fails the callback that it is in.
uint64_t phx_rng_next(PhxRng *rng);

// A number from 0 to `bound` - 1, or 0 if `bound` is 0.
uint32_t phx_rng_below(PhxRng *rng, uint32_t bound);

// A number from `low` to `high`, both included, or `low` if `high` is lower.
int32_t phx_rng_between(PhxRng *rng, int32_t low, int32_t high);

// Starts a match on this machine alone. The other seats give no commands until they have bots.
PhxStatus phx_match_start(const PhxGame *game, const PhxSetup *setup, const PhxOptions *options, PhxMatch **match);

// Goes on from a file of `phx_match_save`, with its bots.
PhxStatus phx_match_load(const PhxGame *game, const char *path, const PhxOptions *options, PhxMatch **match);

// Opens a lobby on `listen`, such as "0.0.0.0:7100", and takes its first seat. Port 0 picks a free one. The match starts when the
// others have joined with its ticket or its code, and all are ready.
PhxStatus phx_match_host(const PhxGame *game,
                         const char *listen,
                         const PhxSetup *setup,
                         const PhxOptions *options,
                         PhxMatch **match);

// Opens a lobby on a relay of the `hub`'s fleet, and joins it. It waits until that relay has the match.
PhxStatus phx_match_host_on_fleet(const PhxGame *game,
                                  const PhxSetup *setup,
                                  const PhxOptions *options,
                                  PhxMatch **match);

// Starts to join a match by its ticket, or by its code through the `hub`. If the match cannot be reached, `phx_match_update`
// says why. Joining again with the same ticket, name and folder takes the seat back, also after a crash.
//
// It returns at once, except that it waits for the hub to look a code up, and for the host to confirm a faction of the RTS.
PhxStatus phx_match_join(const PhxGame *game,
                         const char *ticket,
                         const PhxOptions *options,
                         PhxMatch **match);

// Hosts a match that goes on from the end of a replay, which is an online match's saved game. Each player gets the seat that had
// their name.
PhxStatus phx_match_resume(const PhxGame *game,
                           const char *listen,
                           const char *replay,
                           const PhxOptions *options,
                           PhxMatch **match);

// Opens a replay, before its first turn. It plays as a match does, and checks each hash in the file.
PhxStatus phx_match_open_replay(const PhxGame *game, const char *path, const PhxOptions *options, PhxMatch **match);

// Gives the reason why a callback fails, and returns the status for it to return.
PhxStatus phx_fail(const char *message);

// In `save`: copies `count` elements into the array of this name. `element` must be its type.
PhxStatus phx_call_write(PhxCall *call, const char *name, uint32_t element, const void *data, size_t count);

// In `load`: gives the number of elements in the array of this name.
PhxStatus phx_call_count(PhxCall *call, const char *name, size_t *count);

// In `load`: copies the array of this name into `buffer`, which has room for `capacity` elements of the type `element`.
//
// `count` gets the number of elements. If it is null, the array must have exactly `capacity`.
PhxStatus phx_call_read(PhxCall *call,
                        const char *name,
                        uint32_t element,
                        void *buffer,
                        size_t capacity,
                        size_t *count);

// In `step`: reports an event of up to 65,536 bytes, which `phx_match_next_event` gives once, however often its turn runs.
//
// `kind` and `key`, such as a unit's id, make it the same event when its turn runs again. With the key PHX_NO_UNIT it is never
// predicted, and is given once its turn is confirmed.
PhxStatus phx_call_emit(PhxCall *call,
                        uint32_t kind,
                        uint32_t key,
                        const void *data,
                        size_t data_size);

// In `step`: ends the match after this turn. `winners` has a bit for each seat that has won, or none for a draw.
PhxStatus phx_call_finish(PhxCall *call, uint32_t winners);

// In `step`: says that a player has lost a match that goes on. They can then neither pause it nor hold up its resumption.
PhxStatus phx_call_defeat(PhxCall *call,
                          uint32_t player);

// In `bot`: gives a command for the player.
PhxStatus phx_call_submit(PhxCall *call, const void *data, size_t data_size);

// Gives a command of your own game, as up to 1,000,000 bytes. It comes back to every player's `step` in a coming turn.
PhxStatus phx_match_submit(PhxMatch *match, const void *data, size_t data_size);

// Gives the object from `create` in the state to draw, or returns PHX_NONE before the match is loaded. It holds that state until
// the match's next update, advance, seek or save. Whatever you change in it is undone before the next turn.
PhxStatus phx_match_simulation(PhxMatch *match,
                               void **simulation);

// Gives the positions to draw now. They last until the match's next `phx_match_positions` or free.
PhxStatus phx_match_positions(PhxMatch *match, PhxPositions *positions);

// Plays up to `turns` turns of your own game with the commands of its `bot`, and checks that each comes out the same after a
// rollback, after a wrong guess and in a new simulation. If not, it returns PHX_ERROR_DESYNC, and the message names the turn and
// the element. `played` may be null, and gets the number of turns, which is lower if the match is decided.
PhxStatus phx_game_synctest(const PhxGame *game,
                            const PhxSetup *setup,
                            uint32_t turns,
                            uint32_t *played);

// What `phx_game_register` calls. Use it from another language, with a null `catcher`.
PhxStatus phx_game_register_with(const PhxGameInfo *info, PhxCatch catcher, PhxGame **game);

// Gives an order, which runs on every machine in a coming turn. One that the rules refuse then gives a PHX_EVENT_REFUSED.
PhxStatus phx_rts_order(PhxMatch *match,
                        const PhxOrder *order);

// Gives an order in the JSON of docs/bots.md, such as {"order": "stop", "units": "0-9"}. An aimed shot needs this form.
PhxStatus phx_rts_order_json(PhxMatch *match, const char *json);

// Gives the sizes of the map and the rules. It returns PHX_NONE before the match is loaded.
PhxStatus phx_rts_map(PhxMatch *match, PhxMap *map);

// Writes the ground as `phx_rts_fog` writes the fog. Each byte has the PHX_GROUND_ flags and the height.
PhxStatus phx_rts_ground(PhxMatch *match, uint8_t *buffer, size_t capacity, size_t *length);

// Describes a type, from 0 to `type_count` - 1. It returns PHX_NONE before the match is loaded.
PhxStatus phx_rts_type(PhxMatch *match, uint32_t index, PhxType *type);

// Gives the units to draw now, without a copy. There are none until the match is loaded.
//
// The arrays last until the match's next `phx_rts_units`, `phx_rts_watch`, update, advance, seek or free.
PhxStatus phx_rts_units(PhxMatch *match, PhxUnits *units);

// Gives the viewer's stock and supply. It returns PHX_NONE before the match is loaded, and for one who sees everything.
PhxStatus phx_rts_player(PhxMatch *match, PhxPlayer *player);

// Writes the viewer's fog, with a byte for each cell, row by row: 0 is hidden, 1 explored and 2 visible. It returns PHX_NONE
// before the match is loaded. `length` may be null, and gets the number of cells.
PhxStatus phx_rts_fog(PhxMatch *match,
                      uint8_t *buffer,
                      size_t capacity,
                      size_t *length);

// Lets a spectator or a replay look through a player's fog, or with PHX_NO_PLAYER see everything, as at first.
PhxStatus phx_rts_watch(PhxMatch *match, uint32_t seat);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PHALANX_H */

#ifndef PHALANX_H_INLINE
#define PHALANX_H_INLINE

#if defined(__cplusplus) && (defined(__cpp_exceptions) || defined(_CPPUNWIND))
#include <exception>

extern "C" inline PhxStatus phx_catch(PhxStatus (*run)(void *data), void *data) {
  try {
    return run(data);
  } catch (const std::exception &error) {
    return phx_fail(error.what());
  } catch (...) {
    return phx_fail("it threw an exception");
  }
}
#define PHX_CATCHER phx_catch
#else
#define PHX_CATCHER NULL
#endif

// Registers a simulation of your own. A process has one at a time. Called from C++, it makes an exception from a callback an error.
static inline PhxStatus phx_game_register(const PhxGameInfo *info, PhxGame **game) {
  return phx_game_register_with(info, PHX_CATCHER, game);
}

#endif // PHALANX_H_INLINE
