//! Aimed shots. The sniper is unit 0, and stands left of a column in which its targets run down.

use phalanx_engine::{
    Game, Notice, PlayerId, Turn,
    rewind::{Claim, Standing, Time},
    state,
};
use phalanx_rts::{Army, Event, Impact, Order, Refusal, Rules, UnitId, UnitTypeId, Verdict, World};

use super::helpers::*;

const SNIPER: Place = (2.5, 20.5);
const HIT: Impact = Impact::Hit(UnitId(1));

/// The range's rules, with these keys for the sniper's weapon. Its targets die of three hits.
fn armed(keys: &str) -> Rules {
    let text = Rules::RANGE_TOML.replace("reload = 0.25", &format!("reload = 0.05\n{keys}"));
    let text = text.replace("hp = 1000000000", "hp = 3").replace("speed = 0", "speed = 10");
    Rules::from_toml(&text.replace("\nspeed = 12", "\nspeed = 30")).unwrap()
}

/// Player 1 has a unit far away too, so that the match outlasts its targets. Player 0's allowance is 20 turns.
fn range(keys: &str, others: Vec<Army>) -> Match {
    let armies = [vec![army(0, "sniper", 1, SNIPER)], others, vec![army(1, "sniper", 1, (60.5, 60.5))]].concat();
    let mut game = Match::start(&setup(divided(64, 64, 12..13, &[(0, 30)]), armed(keys), armies, 20));
    allow(&mut game, 20);
    game
}

fn allow(game: &mut Match, turns: u8) {
    let mut turn = Turn::empty(game.sim.next_turn());
    turn.notices.push((PlayerId(0), Notice::Allowance(turns)));
    game.sim.step(&turn).unwrap();
}

/// A runner that has been going down for 8 turns at 1.5 cells a turn, and where it was at the start of each turn.
fn running(keys: &str) -> (Match, Vec<Place>) {
    let mut game = range(keys, vec![army(1, "runner", 1, (20.5, 2.5))]);
    let mut trail = vec![game.at(1); 2];
    game.order(1, [1], go((20.5, 62.5)));
    for _ in 0..8 {
        game.run(1);
        trail.push(game.at(1));
    }
    (game, trail)
}

fn shot(attack: u32, aim: Place, seen: f64) -> Order {
    Order::AimedShot(point(aim), Claim::new(attack, Time::from_parts((seen * 256.0) as i64)))
}

fn judge(game: &Match, aim: Place, seen: f64) -> Verdict {
    game.world().judge_shot(game.sim.context(), PlayerId(0), &command(0, [0], shot(0, aim, seen)).1).unwrap()
}

fn verdicts(game: &Match) -> Vec<Verdict> {
    game.log
        .iter()
        .filter_map(|event| if let Event::Judged(verdict) = event { Some(**verdict) } else { None })
        .collect()
}

fn stance(game: &Match, name: &str) -> Order {
    Order::Stance(game.setup.game.rules.find(name).unwrap())
}

#[test]
fn a_fast_target_is_hit_where_it_was_seen_and_nowhere_else() {
    let (game, trail) = running("");
    assert!(game.sim.next_turn() == 9 && trail[9].1 - trail[8].1 > 1.4);
    for (seen, aimed) in (4..=9).flat_map(|seen| (4..=9).map(move |aimed| (seen, aimed))) {
        let verdict = judge(&game, trail[aimed], seen as f64);
        assert_eq!(verdict.impact, if seen == aimed { HIT } else { Impact::Missed }, "{verdict:?}");
    }
    assert_eq!(judge(&running("window = 0").0, trail[6], 6.0).impact, Impact::Missed);
}

#[test]
fn only_interpolation_hits_a_fast_target_between_two_turns() {
    let (game, trail) = running("");
    let halfway = (20.5, (trail[6].1 + trail[7].1) / 2.0);
    let verdict = judge(&game, halfway, 6.5);
    assert_eq!((verdict.impact, verdict.sample.unwrap().turns), (HIT, [6, 7]));
    let whole = running("sampling = \" Whole-Turns\"").0;
    assert_eq!([halfway, trail[7]].map(|aim| judge(&whole, aim, 6.5).impact), [Impact::Missed, HIT]);
}

#[test]
fn stale_and_future_claims_are_clamped_or_refused_as_the_rules_say() {
    let (game, trail) = running("");
    let ruled = |game: &Match, aim: Place, seen: f64| {
        let Verdict { impact, shot, .. } = judge(game, aim, seen);
        (impact, shot.ruling.standing, shot.ruling.used.map(f64::from))
    };
    assert_eq!(ruled(&game, trail[4], 4.0), (HIT, Standing::Fair, Some(4.0)));
    assert_eq!(ruled(&game, trail[3], 3.0), (Impact::Missed, Standing::TooOld, Some(4.0)));
    assert_eq!(ruled(&game, (20.5, trail[9].1 + 1.5), 10.0), (Impact::Missed, Standing::Future, Some(9.0)));
    let mut strict = running("bad_claims = \"refuse\"").0;
    assert_eq!(ruled(&strict, trail[4], 4.0).0, HIT);
    assert_eq!(strict.attempt(0, [0], shot(0, trail[4], 3.999)), Err(Refusal::StaleClaim));
    assert_eq!(verdicts(&strict)[0].impact, Impact::Refused(Refusal::StaleClaim));
    assert_eq!(strict.attempt(0, [0], shot(1, trail[9], 10.01)), Err(Refusal::FutureClaim));
    assert_eq!((strict.unit(1).hp, strict.world().ledger().unwrap().counts(PlayerId(0)).future), (3, 1));
}

#[test]
fn a_lower_allowance_binds_from_its_turn() {
    let (mut game, trail) = running("");
    allow(&mut game, 3);
    assert_eq!([6, 7].map(|seen| judge(&game, trail[seen], seen as f64).impact), [Impact::Missed, HIT]);
}

#[test]
fn judging_leaves_the_hash_alone_and_the_effect_never_moves_anything() {
    let ((mut game, trail), (mut twin, _)) = (running(""), running(""));
    let foreseen = judge(&game, trail[5], 5.0);
    assert_eq!((foreseen.impact, state::hash(game.world()).unwrap()), (HIT, twin.sim.hash()));
    assert_eq!(game.attempt(0, [0], shot(0, trail[5], 5.0)), Ok(()));
    twin.run(1);
    assert_eq!((verdicts(&game), game.unit(1).hp, twin.unit(1).hp), (vec![foreseen], 2, 3));
    let changed = game.sim.sections().zip(twin.sim.sections()).filter(|(ours, theirs)| ours != theirs);
    assert_eq!(Vec::from_iter(changed.map(|((name, _), _)| name)), ["units.hp", "gears", "aiming"]);
    assert_eq!(game.world().history(), twin.world().history());
}

#[test]
fn a_resent_attack_has_one_verdict_and_one_effect() {
    let (mut game, trail) = running("");
    for _ in 0..3 {
        game.order(0, [0], shot(41, trail[8], 8.0));
        game.order(0, [0], shot(41, trail[8], 8.0));
        game.run(1);
    }
    assert_eq!((verdicts(&game).len(), game.unit(1).hp, game.refusals()), (1, 2, vec![Refusal::Repeated; 5]));
    assert_eq!(game.world().ledger().unwrap().counts(PlayerId(0)).repeated, 5);
}

#[test]
fn ownership_ammunition_and_cooldown_are_those_of_the_present() {
    let (mut game, trail) = running("ammo = 2");
    assert_eq!(game.attempt(1, [0], shot(0, trail[8], 8.0)), Err(Refusal::NoUnits));
    assert_eq!(
        (verdicts(&game)[0].shot.shooter, game.attempt(1, [1], shot(1, SNIPER, 8.0))),
        (None, Err(Refusal::Unable))
    );
    game.order(0, [0], shot(0, trail[8], 8.0));
    assert_eq!(game.attempt(0, [0], shot(1, trail[8], 8.0)), Err(Refusal::NotReady));
    assert_eq!(game.attempt(0, [0], shot(2, trail[8], 8.0)), Ok(()));
    assert_eq!(game.attempt(0, [0], shot(3, trail[8], 8.0)), Err(Refusal::NoAmmo));
    assert_eq!((game.unit(1).hp, game.world().used_gear(PlayerId(0)).next().unwrap().1.ammo_used), (1, 2));
    let mut world = game.world().clone();
    world.rearm(UnitId(0), 1);
    game.sim.rewind(world, game.sim.next_turn()).unwrap();
    assert_eq!(game.attempt(0, [0], shot(4, trail[9], 9.0)), Ok(()));
}

#[test]
fn of_several_units_the_first_that_is_ready_fires_and_friends_are_not_in_the_way() {
    let mut game = range("", vec![army(1, "runner", 1, (20.5, 20.5)), army(0, "sniper", 1, (6.5, 20.5))]);
    for attack in 0..3 {
        game.order(0, [0, 2], shot(attack, (20.5, 20.5), 1.0));
    }
    game.run(1);
    let fired = verdicts(&game).into_iter().map(|verdict| (verdict.shot.shooter.unwrap().0, verdict.impact));
    assert!(fired.eq([(0, HIT), (2, HIT), (0, Impact::Refused(Refusal::NotReady))]));
}

#[test]
fn a_unit_that_has_died_and_one_in_its_slot_take_nothing() {
    let mut game = range("", vec![army(1, "runner", 1, (20.5, 20.5))]);
    let (mut world, mut context, runner) = (game.world().clone(), game.sim.context().clone(), game.unit(1));
    world.damage(&context, runner.id, 3, &mut Vec::new());
    let heir = world.spawn(&mut context, PlayerId(1), runner.unit_type, runner.position, &mut Vec::new()).unwrap();
    game.sim.rewind(world, 1).unwrap();
    game.run(1);
    assert_eq!((heir.slot(), game.attempt(0, [0], shot(0, (20.5, 20.5), 1.0))), (1, Ok(())));
    assert_eq!((verdicts(&game)[0].impact, game.unit(heir.0).hp), (Impact::Gone, 3));
    assert_eq!(judge(&game, (20.5, 20.5), 1.5).impact, Impact::Hit(heir));
}

#[test]
fn around_a_teleport_a_unit_is_at_either_end_and_never_between() {
    // A jump this short would pass for a step.
    let (before, between, after) = ((20.5, 20.5), (20.5, 21.5), (20.5, 22.5));
    let mut game = range("", vec![army(1, "runner", 1, before)]);
    game.run(1);
    assert_eq!(game.attempt(1, [1], Order::Teleport(point(after))), Ok(()));
    let hits = |seen: f64| [before, between, after].map(|aim| judge(&game, aim, seen).impact == HIT);
    assert_eq!([1.99, 2.0].map(hits), [[true, false, false]; 2]);
    assert_eq!([2.01, 2.5, 3.0].map(hits), [[false, false, true]; 3]);
}

#[test]
fn a_stance_changes_the_hitbox_from_its_turn() {
    let mut game = range("", vec![army(1, "runner", 1, (20.5, 20.5))]);
    assert_eq!(game.attempt(1, [1], stance(&game, "croucher")), Ok(()));
    assert_eq!(
        [1.0, 1.01, 2.0].map(|seen| judge(&game, (20.5, 20.9), seen).impact),
        [HIT, Impact::Missed, Impact::Missed]
    );
    assert_eq!(judge(&game, (20.5, 20.7), 2.0).impact, HIT);
}

#[test]
fn a_gate_is_as_it_was_and_a_hit_through_it_is_marked_once_it_has_shut() {
    let target = (20.5, 20.5);
    let mut game = range("window = 1", vec![army(1, "runner", 1, target), army(1, "gate", 1, (12.5, 20.5))]);
    assert_eq!(game.attempt(1, [2], stance(&game, "open-gate")), Ok(()));
    let blocked = judge(&game, target, 1.0);
    assert_eq!(
        (blocked.impact, blocked.sample.unwrap().hitbox.id, place(blocked.end)),
        (Impact::Blocked, 2, (11.0, 20.5))
    );
    let verdict = |game: &Match, seen| Some(judge(game, target, seen)).map(|it| (it.impact, it.behind_cover)).unwrap();
    assert_eq!(verdict(&game, 1.5), (HIT, false));
    game.run(10);
    assert_eq!(game.attempt(1, [2], stance(&game, "gate")), Ok(()));
    assert_eq!([12.0, 12.5].map(|seen| verdict(&game, seen)), [(HIT, true), (Impact::Blocked, false)]);
}

#[test]
fn walls_and_the_range_end_a_shot_and_a_passing_enemy_takes_it() {
    let far = range("", vec![army(1, "runner", 1, (43.5, 20.5)), army(1, "runner", 1, (20.5, 40.5))]);
    assert_eq!([(43.5, 20.5), (20.5, 40.5)].map(|aim| judge(&far, aim, 1.0).impact), [Impact::Missed, Impact::Blocked]);
    let mut game = range("", vec![army(1, "runner", 1, (20.5, 20.5)), army(1, "runner", 1, (16.5, 17.5))]);
    game.order(1, [2], go((16.5, 28.5)));
    game.run(5);
    assert_eq!([2.0, 3.0, 4.0].map(|seen| judge(&game, (20.5, 20.5), seen).impact), [HIT, Impact::Hit(UnitId(2)), HIT]);
}

#[test]
fn each_weapon_says_whether_its_shooter_is_rewound() {
    for (keys, impact, from) in [("rewind_shooter = true", HIT, 20.5), ("", Impact::Blocked, 22.5)] {
        let mut game = range(keys, vec![army(1, "runner", 1, (14.5, 31.25))]);
        game.order(0, [0], go((2.5, 60.5)));
        game.run(4);
        let verdict = judge(&game, (14.5, 31.25), 1.0);
        assert_eq!((verdict.impact, place(verdict.shot.from).1), (impact, from));
    }
}

#[test]
fn a_projectile_flies_in_the_present() {
    let (mut game, trail) = running("projectile_speed = 120");
    game.order(0, [0], shot(0, trail[6], 6.0));
    game.run(1);
    assert!(verdicts(&game).is_empty() && game.world().projectiles(game.sim.context()).count() == 1);
    // It takes 6 cells a turn, so it meets the runner's column in its third.
    game.order(0, [0], shot(1, (20.5, trail[9].1 + 4.5), 0.0));
    game.run(8);
    let ended =
        verdicts(&game).into_iter().map(|it| (it.impact, it.shot.ruling.ran, it.shot.ruling.used.unwrap().turn));
    assert_eq!(Vec::from_iter(ended), [(HIT, 10, 12), (Impact::Missed, 9, 15)]);
    assert_eq!(game.unit(1).hp, 2);
}

#[test]
fn the_history_survives_a_snapshot() {
    let (game, trail) = running("");
    let mut other = Match::start(&game.setup);
    other.sim.restore(&game.sim.snapshot().unwrap()).unwrap();
    assert_eq!((judge(&other, trail[5], 5.0), judge(&other, trail[5], 5.0).impact), (judge(&game, trail[5], 5.0), HIT));
}

#[test]
fn rules_without_an_aimed_weapon_keep_nothing() {
    let mut game = Match::new(open(20, 20), vec![army(0, "soldier", 1, (5.5, 5.5))]);
    assert_eq!(game.attempt(0, [0], shot(0, (9.0, 9.0), 0.0)), Err(Refusal::Unable));
    assert!(game.world().history().is_none() && !World::rewinds(&game.setup.game));
    let rewinds = |keys| World::rewinds(&range(keys, Vec::new()).setup.game);
    assert_eq!(["", "window = 0", "projectile_speed = 99"].map(rewinds), [true, false, false]);
}

#[test]
fn an_endless_weapon_uses_none_of_another_stances_ammunition() {
    let mut setup = range("", Vec::new()).setup;
    let mut other = setup.game.rules.types[0].clone();
    other.aimed.as_mut().unwrap().ammo = Some(1);
    other.name = "duellist".into();
    setup.game.rules.types[0].stances.push(UnitTypeId(5));
    setup.game.rules.types.push(other);
    let mut game = Match::start(&setup);
    let orders =
        [shot(0, (9.0, 9.0), 0.0), Order::Stance(UnitTypeId(5)), shot(1, (9.0, 9.0), 0.0), shot(2, (9.0, 9.0), 0.0)];
    assert_eq!(orders.map(|order| game.attempt(0, [0], order)), [Ok(()), Ok(()), Ok(()), Err(Refusal::NoAmmo)]);
}
