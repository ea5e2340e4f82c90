//! Builds the state before turn 0 from a setup.

use std::collections::BTreeMap;

use phalanx_engine::{Column, MatchSetup, PlayerId, Rng, Workers};

use crate::{
    context::Context,
    logic,
    rules::Upgrades,
    setup::{Army, CREEPS, Setup, StartError},
    world::{Casting, GroundNews, Groups, Player, Statuses, Team, Units, World},
};

impl World {
    /// Tries to start a match and throws the result away. Unlike [`Game::start`](phalanx_engine::Game::start), its
    /// error says which army is at fault, so that whoever read the armies from a file can name the line.
    pub fn check_setup(setup: &MatchSetup<Setup>) -> Result<(), StartError> {
        Self::build(setup, &Workers::single()).map(drop)
    }

    pub(super) fn build(setup: &MatchSetup<Setup>, workers: &Workers) -> Result<(Self, Context), StartError> {
        setup.terms.check()?;
        let kinds = setup.game.check(setup.terms.players)?;
        let creeps = Setup::creeps(setup);
        let owned = |army: &Army| Army {
            player: creeps.filter(|_| army.player == CREEPS).unwrap_or(army.player),
            ..army.clone()
        };
        let (indices, armies): (Vec<usize>, Vec<Army>) =
            Setup::starting_armies(setup).map(|(index, army)| (index, owned(army))).unzip();
        let players = setup.terms.seats().chain(creeps);
        let (kinds, rules) = (Vec::from_iter(indices.iter().map(|index| kinds[*index])), &setup.game.rules);
        let upgrades = |seat: PlayerId| Upgrades {
            faction: Setup::faction_of(setup, seat).filter(|_| Some(seat) != creeps),
            research: Vec::new(),
        };
        let mut context = Context::new(setup, &armies, &kinds, workers);
        let logic = logic::load(&mut context)?;
        let mut world = Self {
            revision: setup.game.revision,
            rng: Rng::new(setup.seed),
            units: Units::default(),
            first_free: 0,
            groups: Groups::default(),
            agenda: None,
            projectiles: None,
            gears: None,
            aiming: None,
            structures: Column::default(),
            fallen: 0,
            workshops: BTreeMap::new(),
            players: players.clone().map(|seat| Player::new(context.rules(), context.team_of(seat.0))).collect(),
            teams: vec![Team::new(context.rules()); context.seats.team_count()],
            outcome: None,
            seats: Vec::new(),
            holds: BTreeMap::new(),
            hidden: Column::default(),
            facing: Column::default(),
            logic,
            upgrades: players.filter(|_| rules.has_modifiers()).map(upgrades).collect(),
            statuses: (!rules.statuses.is_empty()).then(Statuses::default),
            casting: rules.has_casters().then(Casting::default),
            ground_news: vec![
                GroundNews::default();
                if context.behaviour.hides_unseen_ground { context.seats.team_count() } else { 0 }
            ],
        };
        world.place_armies(&mut context, &armies, &kinds).map_err(|error| error.renumbered(|index| indices[index]))?;
        for player in world.players.iter_mut() {
            // Logic may yet give the player units, or do without them.
            player.defeated = player.units == 0 && world.logic.is_none();
        }
        world.refresh_vision(&mut context);
        context.sync_structures(&world);
        context.analyse_ground_for(&world, &kinds);
        world.begin_history(&context);
        Ok((world, context))
    }
}
