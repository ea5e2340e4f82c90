// The way to the ship. The map's areas are the triggers, and each objective leads to the next.

const ALIVE = "Keep the captain alive";
const STEPS = [
    #{ goal: "Reach the outpost", place: "outpost" },
    #{ goal: "Seize the winch that works the towers", place: "winch" },
    #{ goal: "Burn the hideout" },
    #{ goal: "Bring the captain to the ship", place: "ship" },
];
const TIDE_SECONDS = 300;

fn on_start(game) {
    let player = game.players[0];
    game.store.captain = player.units().of_type("captain")[0];
    game.store.hideout = game.creeps.units().of_type("hideout")[0];
    game.store.step = -1;
    player.objective(ALIVE);
    player.say("The ship sails with the tide. Do not keep it waiting.");
    game.watch("pass");
    game.every(1, "count_down");
    advance(game);
}

// Ticks off the present objective, and sets the next.
fn advance(game) {
    let player = game.players[0];
    if game.store.step >= 0 {
        player.objective(STEPS[game.store.step].goal, "done");
    }
    game.store.step += 1;
    if game.store.step == STEPS.len {
        player.objective(ALIVE, "done");
        player.marker("Goal", ());
        game.win(player);
        return;
    }
    let step = STEPS[game.store.step];
    if step.place == () && !game.store.hideout.alive {
        // It was burnt out of turn.
        advance(game);
        return;
    }
    let place = if step.place == () { game.store.hideout } else { game.area(step.place) };
    if step.place != () { game.watch(step.place); }
    player.objective(step.goal);
    player.marker("Goal", place);
    player.reveal(place, 6, 10);
    print(`objective ${game.store.step + 1}: ${step.goal}`);
}

fn on_entered(game, unit, area) {
    let player = game.players[0];
    if unit.owner != player || area == "ship" && unit != game.store.captain { return; }
    game.unwatch(area);
    switch area {
        "pass" => {
            game.creeps.spawn("bandit", point(50, 8), 8).attack_move(unit);
            player.say("An ambush!");
            return;
        }
        "outpost" => {
            player.spawn("soldier", game.area(area), 6);
            player.grant_research("drill");
            player.say("The garrison joins you, and teaches you its drill.");
        }
        "winch" => {
            game.creeps.units().of_type("tower").give_to(player);
            player.say("The towers are yours, and the bandits have noticed.");
            game.every(15, "sally");
            sally(game);
        }
    }
    advance(game);
}

fn sally(game) {
    if game.store.hideout.alive {
        let gate = game.store.hideout.position - point(3, 0);
        game.creeps.spawn("bandit", gate, 4).attack_move(game.store.captain);
    }
}

fn on_died(game, unit, killer) {
    if unit == game.store.captain {
        lose(game, ALIVE, "The captain has fallen.");
    } else if unit == game.store.hideout {
        game.cancel("sally");
        if STEPS[game.store.step].place == () { advance(game); }
    }
}

fn count_down(game) {
    game.counter("Seconds to the tide", TIDE_SECONDS - game.seconds);
    if game.seconds >= TIDE_SECONDS {
        lose(game, STEPS[game.store.step].goal, "The ship has sailed.");
    }
}

fn lose(game, objective, why) {
    game.objective(objective, "failed");
    game.say(why);
    game.end();
}
