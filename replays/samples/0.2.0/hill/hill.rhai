// King of the hill. Each second, the team with the most troops on the hill scores a point.
// It plays on any map: try `phalanx play --units 10000 --logic games/hill/hill.rhai`.

const TARGET = 90;
// The fallen come back this often, but no more than WAVE of them at once.
const WAVE_SECONDS = 20;
const WAVE = 8;
// What the command `hire` costs in points, and how many knights it brings.
const PRICE = 10;
const HIRED = 4;

fn hill(game) {
    circle(point(game.width / 2, game.height / 2), max(6, game.width / 16))
}

fn on_start(game) {
    // A player without units only waits for the next wave.
    game.usual_defeat(false);
    game.store.scores = list(game.players.len, 0);
    for player in game.players {
        player.store.home = player.units().centre ?? hill(game).centre;
        player.store.fallen = 0;
    }
    game.objective(`Hold the hill for ${TARGET} seconds`);
    game.marker("Hill", hill(game));
    show_scores(game);
    game.every(1, "score");
    game.every(WAVE_SECONDS, "reinforce");
}

fn show_scores(game) {
    for player in game.players {
        if player == player.allies[0] {
            game.counter(`Team ${player.team}`, game.store.scores[player.team]);
        }
    }
}

// The first player of the team that outnumbers every other on the hill, or () if there is none.
fn king(game) {
    let troops = game.units_in(hill(game)).troops();
    let best = ();
    let most = 0;
    for player in game.players {
        if player != player.allies[0] { continue; }
        let count = troops.allies_of(player).len;
        if count > most {
            best = player;
            most = count;
        } else if count == most {
            best = ();
        }
    }
    best
}

fn score(game) {
    let king = king(game);
    if king == () { return; }
    if king != game.store.king {
        game.store.king = king;
        game.say(`Team ${king.team} has taken the hill.`);
    }
    game.store.scores[king.team] += 1;
    show_scores(game);
    if game.store.scores[king.team] >= TARGET {
        for player in game.players {
            let state = if player.team == king.team { "done" } else { "failed" };
            player.objective(`Hold the hill for ${TARGET} seconds`, state);
        }
        game.win(king.allies);
    }
}

fn on_died(game, unit, killer) {
    unit.owner.store.fallen += 1;
}

fn reinforce(game) {
    for player in game.players {
        let count = min(player.store.fallen, WAVE);
        if count > 0 {
            player.store.fallen -= count;
            player.spawn("soldier", player.store.home, count);
            player.say(`${count} soldiers have come to your aid.`);
        }
    }
}

fn on_command_hire(game, command) {
    let player = command.player;
    if game.store.scores[player.team] < PRICE {
        player.say(`Knights cost ${PRICE} points.`);
        return false;
    }
    game.store.scores[player.team] -= PRICE;
    player.spawn("knight", player.store.home, HIRED).attack_move(hill(game));
    show_scores(game);
}
