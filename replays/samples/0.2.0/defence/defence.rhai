// Defence. All players hold one keep. Waves come through the gates, and the last brings a warlord.

const WAVES = 6;
const FIRST_SECONDS = 20;
const WAVE_SECONDS = 30;
const GATES = [
    #{ name: "north", at: point(36, 3) },
    #{ name: "east", at: point(69, 36) },
    #{ name: "south", at: point(36, 69) },
    #{ name: "west", at: point(3, 36) },
];
// The command `tower` raises one at once, inside the walls.
const FORT = rectangle(point(20, 20), point(52, 52));
const TOWER_PRICE = 150;
const KEEP = "Keep the keep standing";
const WARLORD = "Slay the warlord";

fn on_start(game) {
    // Only the keep decides. A player who has lost everything can still buy towers.
    game.usual_defeat(false);
    game.store.keep = game.units().of_type("keep")[0];
    game.store.wave = 0;
    game.objective(KEEP);
    game.marker("Keep", game.store.keep);
    announce(game, FIRST_SECONDS);
    game.every(1, "drive_on");
}

// Picks the gate of the next wave, and warns the players.
fn announce(game, seconds) {
    let gate = GATES[game.random(0, GATES.len - 1)];
    game.marker("Next wave", gate.at);
    game.say(`Wave ${game.store.wave + 1} comes from the ${gate.name} in ${seconds} seconds.`);
    game.after(seconds, "send_wave", gate.at);
}

fn send_wave(game, gate) {
    game.store.wave += 1;
    let wave = game.store.wave;
    game.counter("Wave", wave);
    game.players[0].reveal(gate, 8, 5);
    game.creeps.spawn("raider", gate, (2 + wave) * game.players.len);
    game.creeps.spawn("brute", gate, wave - 1);
    print(`wave ${wave}: ${game.creeps.units().len} attackers are afoot`);
    if wave < WAVES {
        announce(game, WAVE_SECONDS);
    } else {
        game.store.warlord = game.creeps.spawn("warlord", gate);
        game.marker("Next wave", ());
        game.objective(WARLORD);
        game.say("The warlord has come.");
    }
}

fn drive_on(game) {
    game.creeps.units().idle().attack_move(game.store.keep);
    game.counter("Keep", game.store.keep.hp);
    let warlord = game.store.warlord;
    if warlord == () { return; }
    game.marker("Warlord", warlord);
    game.counter("Warlord", warlord.hp);
    if warlord.hp < warlord.max_hp / 2 && !warlord.has_status("enraged") {
        warlord.apply_status("enraged", 3600);
        game.creeps.spawn("raider", warlord, 8);
        game.say("The warlord is enraged, and calls for help.");
    }
    if game.seconds % 12 == 0 && !victims(game, warlord).is_empty() {
        warlord.cast("quake");
    }
}

fn victims(game, warlord) {
    game.units_in(circle(warlord.position, 6)).enemies_of(game.creeps)
}

fn on_cast(game, caster, ability, target) {
    if ability == "quake" {
        let victims = victims(game, caster);
        victims.troops().apply_status("shaken", 2);
        victims.damage(20, caster);
    }
}

fn on_died(game, unit, killer) {
    if unit == game.store.keep {
        game.objective(KEEP, "failed");
        game.end();
    } else if unit == game.store.warlord {
        game.objective(KEEP, "done");
        game.objective(WARLORD, "done");
        game.win(game.players);
    } else if unit.owner == game.creeps && killer != () && killer.type == "tower" {
        // A tower is mended after each tenth kill.
        killer.store.kills = (killer.store.kills ?? 0) + 1;
        if killer.store.kills % 10 == 0 { killer.heal(killer.max_hp); }
    }
}

// Whoever stays takes over from a player who gives up.
fn on_left(game, player, resigned) {
    if !resigned { return; }
    player.store.resigned = true;
    for heir in game.players {
        if heir.store.resigned != true && !heir.defeated {
            let keep = game.store.keep;
            if keep.owner == player { game.store.keep = keep.give_to(heir); }
            player.units().give_to(heir);
            heir.say(`You command the forces of ${player} now.`);
            return;
        }
    }
}

fn on_command_tower(game, command) {
    let player = command.player;
    if command.to == () || !FORT.contains(command.to) {
        player.say("A tower must stand inside the walls.");
        return false;
    }
    if player.stock("gold") < TOWER_PRICE {
        player.say(`A tower costs ${TOWER_PRICE} gold.`);
        return false;
    }
    if player.spawn("tower", command.to) == () { return false; }
    player.spend("gold", TOWER_PRICE);
}
