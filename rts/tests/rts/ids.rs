//! The ids of new units.

use std::collections::BTreeSet;

use phalanx_engine::{Game, PlayerId, Workers};
use phalanx_rts::{Context, UnitId, World};

use super::helpers::*;

fn start(revision: u32) -> (World, Context) {
    let armies = vec![army(0, "dummy", 2, (4.5, 4.5)), army(1, "dummy", 2, (28.5, 28.5))];
    World::start(&in_revision(revision, setup(open(32, 32), rules(), armies, 20)), &Workers::single()).unwrap()
}

fn spawn((world, context): &mut (World, Context), player: u8) -> UnitId {
    world.spawn(context, PlayerId(player), phalanx_rts::UnitTypeId(0), vec2((16.5, 16.5)), &mut Vec::new()).unwrap()
}

fn kill((world, context): &mut (World, Context), id: UnitId) {
    world.damage(context, id, u32::MAX, &mut Vec::new());
}

#[test]
fn no_id_ever_names_a_second_unit() {
    let distinct_ids = |revision: u32| {
        let mut game = start(revision);
        let mut come_and_go = || {
            let id = spawn(&mut game, 0);
            kill(&mut game, id);
            id
        };
        let count = BTreeSet::from_iter((0..5000).map(|_| come_and_go())).len();
        assert_eq!(game.0.check(&game.1), Ok(()));
        count
    };
    assert_eq!([1, 2].map(distinct_ids), [2048, 5000]);
}

#[test]
fn a_players_ids_do_not_depend_on_what_the_others_make_or_lose() {
    let (mut quiet, mut busy) = (start(2), start(2));
    kill(&mut busy, UnitId(2));
    for round in 0..100 {
        let others = [(); 3].map(|()| spawn(&mut busy, 1));
        kill(&mut busy, others[round % 3]);
        assert_eq!(spawn(&mut busy, 0), spawn(&mut quiet, 0));
    }
}
