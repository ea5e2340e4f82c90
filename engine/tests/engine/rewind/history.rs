//! Tests that a history gives back the hitboxes of past moments.

use std::cell::Cell;

use phalanx_engine::{
    Rng,
    math::{Fx, Vec2},
    rewind::{History, HistorySettings, Hitbox, Outline, Ray, Time},
    state, wire,
};

fn ball(id: u32, x: i32) -> Option<Hitbox> {
    Some(Hitbox::new(id, Vec2::from_ints(x, 0), Outline::circle(Fx::HALF)))
}

fn recorded<const N: usize>(moments: &[[Option<Hitbox>; N]]) -> History {
    let mut history = History::new(HistorySettings::new(8), moments[0]);
    for (turn, hitboxes) in (1..).zip(&moments[1..]) {
        history.record(turn, *hitboxes);
    }
    history
}

fn x_at(history: &History, turn: u32, fraction: u8) -> Option<f64> {
    history.at(Time::new(turn, fraction)).sample(0).map(|sample| sample.hitbox.centre.x.into())
}

/// The id of what a shot straight up through this x meets.
fn shoot(history: &History, time: Time, x: i32) -> Option<u32> {
    let ray = Ray::between(Vec2::from_ints(x, 9), Vec2::from_ints(x, -9));
    history.at(time).cast(&ray, |_| true).map(|contact| contact.sample.hitbox.id)
}

#[test]
fn it_reaches_back_as_far_as_it_is_told_and_never_extrapolates() {
    let history = recorded(&Vec::from_iter((0..=20).map(|turn| [ball(0, 2 * turn)])));
    assert_eq!(history.turns(), 12..=20);
    assert_eq!([x_at(&history, 12, 0), x_at(&history, 15, 64), x_at(&history, 20, 0)], [24.0, 30.5, 40.0].map(Some));
    assert_eq!(
        [x_at(&history, 3, 0), x_at(&history, 20, 200), x_at(&history, u32::MAX, 255)],
        [24.0, 40.0, 40.0].map(Some)
    );
    let turns = |time| history.at(time).sample(0).unwrap().turns;
    assert_eq!([turns(Time::at(15)), turns(Time::new(15, 1))], [[15, 15], [15, 16]]);
}

#[test]
fn nothing_is_interpolated_across_a_break() {
    let crouched = Some(Hitbox::new(0, Vec2::from_ints(2, 0), Outline::circle(Fx::ratio(1, 4))));
    for (before, after, is_cut) in [
        (ball(0, 0), ball(0, 2), true),
        (ball(0, 0), ball(0, 5), false),
        (ball(0, 0), crouched, false),
        (ball(0, 0), ball(1, 2), false),
        (ball(0, 0), ball(0, 2).map(|it| it.tagged(1)), false),
        (None, ball(0, 2), false),
        (ball(0, 0), None, false),
    ] {
        let mut history = recorded(&[[before]]);
        for slot in 0..is_cut.into() {
            history.cut(slot);
        }
        history.record(1, [after]);
        let hitbox = |time| history.at(time).sample(0).map(|sample| sample.hitbox);
        assert_eq!(hitbox(Time::at(0)), before);
        assert!((1..=255).all(|fraction| hitbox(Time::new(0, fraction)) == after), "{before:?} to {after:?}");
        assert!((0..=255).all(|fraction| shoot(&history, Time::new(0, fraction), 1).is_none()));
    }
}

#[test]
fn a_moving_obstacle_is_where_it_was_when_the_target_was() {
    let cart = |x| Some(Hitbox::new(7, Vec2::from_ints(x, 4), Outline::rectangle(Vec2::from_ints(1, 1))));
    let history = recorded(&[-6, -3, 0, 3, 6].map(|x| [ball(0, 0), cart(x)]));
    let times = [(1, 0), (1, 170), (1, 171), (2, 85), (2, 86), (4, 0)];
    assert_eq!(times.map(|(turn, part)| shoot(&history, Time::new(turn, part), 0)), [0, 0, 7, 7, 0, 0].map(Some));
}

#[test]
fn skipped_turns_and_a_shorter_list_keep_the_times_right() {
    let mut history = recorded(&[[ball(0, 0), ball(1, 9)]]);
    history.record(3, [ball(0, 3)]);
    assert_eq!([x_at(&history, 2, 0), x_at(&history, 2, 128), x_at(&history, 3, 0)], [0.0, 1.5, 3.0].map(Some));
    assert_eq!([2, 3].map(|turn| shoot(&history, Time::at(turn), 9)), [Some(1), None]);
}

/// Circles and rectangles of all sizes that come, go, walk and jump, in ever more slots.
struct Crowd {
    rng: Rng,
    hitboxes: Vec<Option<Hitbox>>,
}

impl Crowd {
    fn point(&mut self, reach: i32) -> Vec2 {
        Vec2::from_bits(self.rng.between(-reach << 16, reach << 16), self.rng.between(-reach << 16, reach << 16))
    }

    fn step(&mut self, history: &mut History, next_turn: u32) {
        self.hitboxes.resize(self.hitboxes.len() + 9, None);
        for slot in 0..self.hitboxes.len() {
            let (place, step, size) = (self.point(60), self.point(1), self.point(if slot % 50 == 0 { 20 } else { 1 }));
            let outline = if slot % 3 == 0 { Outline::rectangle(size) } else { Outline::circle(size.x.abs()) };
            match (self.rng.below(20), &mut self.hitboxes[slot]) {
                (0, hitbox) => *hitbox = None,
                (1 | 2, hitbox) => *hitbox = Some(Hitbox::new(next_turn, place, outline)),
                (3, _) => history.cut(slot),
                (_, Some(hitbox)) if slot / 32 % 3 > 0 => hitbox.centre += step,
                _ => {}
            }
        }
        history.record(next_turn, self.hitboxes.iter().copied());
    }
}

#[test]
fn queries_agree_with_a_look_at_every_slot_also_after_a_restore() {
    for (seed, tile) in [(1, Fx::from_int(4)), (2, Fx::ZERO), (3, Fx::ONE), (4, Fx::MAX)] {
        let (mut crowd, mut settings) = (Crowd { rng: Rng::new(seed), hitboxes: Vec::new() }, HistorySettings::new(5));
        settings.tile = tile;
        let (mut history, mut truth, mut met) = (History::new(settings, []), vec![Vec::new()], 0);
        for now in 1..50 {
            crowd.step(&mut history, now);
            truth.push(crowd.hitboxes.clone());
            let restored: History = wire::decode(&state::encode(&history).unwrap()).unwrap();
            for (slot, hitbox) in truth[*history.turns().start() as usize].iter().enumerate() {
                let kept = history.at(Time::at(0)).sample(slot).map(|it| it.hitbox);
                assert_eq!(kept.map(|it| (it.id, it.outline)), hitbox.map(|it| (it.id, it.outline)));
                assert!(kept.zip(*hitbox).is_none_or(|(a, b)| (a.centre - b.centre).is_within(Fx::ratio(1, 5000))));
            }
            for _ in 0..10 {
                let time = Time::from_parts(Time::at(now).parts() - i64::from(crowd.rng.below(5 * 256)));
                let (from, through, past) = (crowd.point(60), crowd.point(60), history.at(time));
                let (ray, all) = (Ray::new(from, through, Fx::from_int(30)), (0..500).filter_map(|it| past.sample(it)));
                let first =
                    all.clone().filter_map(|it| Some((ray.meets(it.hitbox.centre, it.hitbox.outline)?, it.slot))).min();
                for past in [past, restored.at(time)] {
                    assert_eq!(past.cast(&ray, |_| true).map(|it| (it.distance, it.sample.slot)), first);
                }
                met += u32::from(first.is_some());
                let is_near =
                    |hitbox: Hitbox| Some((hitbox.centre - from).is_within(hitbox.outline.radius()? + Fx::from_int(9)));
                let found = past.within(from, Fx::from_int(9)).into_iter().filter(|it| is_near(it.hitbox).is_some());
                assert!(found.eq(all.filter(|it| is_near(it.hitbox) == Some(true))));
            }
        }
        assert!((100..450).contains(&met), "{met}");
    }
}

#[test]
fn a_blast_reaches_a_rectangle_by_its_corner() {
    let history = recorded(&[[Some(Hitbox::new(0, Vec2::ZERO, Outline::rectangle(Vec2::from_ints(2, 1))))]]);
    let reaches = |radius| history.present().within(Vec2::from_ints(-5, 5), radius).len();
    assert_eq!([reaches(Fx::from_int(5)), reaches(Fx::ratio(49, 10))], [1, 0]);
}

#[test]
fn a_thousand_runners_fit_in_192_kb_and_a_filter_sees_only_what_is_met() {
    let runners = |turn: i32| (0..1000).map(move |id| ball(id as u32, 3 * id + turn));
    let mut history = History::new(HistorySettings::new(12), runners(0));
    for turn in 1..100 {
        history.record(turn as u32, runners(turn));
    }
    assert!(state::encode(&history).unwrap().len() < 192_000 / 2);
    let (asked, ray) = (Cell::new(0), Ray::between(Vec2::from_ints(390, 9), Vec2::from_ints(390, -9)));
    assert_eq!(history.at(Time::at(90)).cast(&ray, |it| asked.replace(it.id) == u32::MAX), None);
    assert_eq!(asked.get(), 100);
}

#[test]
fn a_damaged_history_is_refused_or_else_harmless() {
    let (mut crowd, mut history) =
        (Crowd { rng: Rng::new(5), hitboxes: vec![None; 30] }, History::new(HistorySettings::new(2), []));
    for turn in 1..4 {
        crowd.step(&mut history, turn);
    }
    let (bytes, ray, mut refused) = (state::encode(&history).unwrap(), Ray::between(Vec2::ZERO, crowd.point(60)), 0);
    for (index, flip) in (0..bytes.len()).flat_map(|index| [(index, 1), (index, 0x80)]) {
        let mut damaged = bytes.clone();
        damaged[index] ^= flip;
        let Ok(mut history) = wire::decode::<History>(&damaged).inspect_err(|_| refused += 1) else { continue };
        assert!(history.at(Time::new(1, 9)).cast(&ray, |_| true).is_none_or(|it| it.distance <= ray.length()));
        history.record(4, crowd.hitboxes.iter().copied());
    }
    assert!(refused > 20 && refused + 20 < 2 * bytes.len(), "{refused} of {}", 2 * bytes.len());
}
