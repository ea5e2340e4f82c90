// It puts the result of each kind of operation into the store, and then counts until its steps run out.
// So its last hash changes if a platform, or a later Rhai, computes or counts anything differently.

const HUGE = 1 << 40;
const TABLE = #{ b: [3, -1, 2], a: "é", "two words": fx(1, 3) };

fn on_start(game) {
    let list = TABLE.b + list(2, HUGE);
    list.sort();
    list.insert(1, list.pop());
    game.store.numbers = [HUGE / -7, -HUGE % 7, HUGE >> 35, 3 ** 30, HUGE[40], list[-1], list.index_of(2), 5 in 1..=5];
    game.store.fractions = [sqrt(2) * -3, fx("0.1") / 7, round(fx(-5, 2)), direction(33) * 9, distance(point(1, 2), point(-9, 4))];
    game.store.texts = [`${TABLE}`, TABLE.keys(), TABLE.a.len(), "a" < "é", "ab"[1] + "c", type_of(list)];
    game.every(fx(2, 5), "stir", #{ times: 2 });
    game.watch("middle", circle(game.units().centre, 12));
}

fn stir(game, options) {
    for i in 0..options.times {
        let troops = game.units().troops();
        let unit = troops[game.random(0, troops.len - 1)];
        switch game.random(0, 5) {
            0 => unit.damage(unit.hp / 2, troops.nearest(point(0, 0))),
            1 => unit.give_to(game.creeps),
            2 => unit.put_at(troops.centre),
            3 | 4 => unit.owner.spawn(unit.type, unit, 3).attack_move(troops.centre),
            _ => unit.owner.reveal(troops.centre, 9, 1),
        }
    }
}

fn on_entered(game, unit, area) {
    unit.store.entered = game.turn;
    unit.owner.counter(area, unit.id);
}

fn count(game, depth) {
    if depth > 0 { return count(game, depth - 1); }
    let n = 0;
    loop {
        n += TABLE.b.len + #{ k: [1], n: n }.k[0];
        do { game.store.count = `${n}`; } while false;
        game.units().idle().heal(1);
    }
}

fn on_turn(game) {
    if game.turn == 15 { count(game, 3); }
}
