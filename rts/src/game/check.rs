//! Checks a state that was read from bytes against the invariants on which a turn relies.

use hashbrown::HashMap;
use phalanx_engine::math::{Fx, Vec2};

use crate::{
    context::Context,
    map::{Cell, Footprint},
    orders::MAX_UNITS,
    rules::{Product, UnitType, UnitTypeId},
    setup::NEUTRAL,
    units::shape_flag,
    world::{
        Group, GroupOrder, Job, MAX_ENTRIES, MAX_QUEUED_ORDERS, NO_ENTRY, NO_GROUP, NO_TEAM, NOBODY, Player, World,
        flag,
    },
};

pub(super) type Checked = Result<(), String>;

pub(super) fn demand(holds: bool, cause: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(cause()) }
}

impl World {
    /// Says what is wrong with the state, if anything. It must not read the context's terrain, which may be that of
    /// another world.
    pub(crate) fn check_invariants(&self, context: &Context) -> Checked {
        demand(self.revision == context.revision, || "it is of another revision".into())?;
        let lengths_match = self.units.columns_match()
            && self.units.slots() <= MAX_UNITS as usize
            && (self.players.len(), self.teams.len()) == (context.seats.player_count(), context.seats.team_count())
            && self.agenda.iter().all(|agenda| agenda.entries.columns_match())
            && self.projectiles.iter().all(|table| table.columns_match())
            && self.gears.iter().all(|gears| gears.columns_match() && gears.len() <= self.units.slots())
            && self.teams.iter().all(|team| team.memory.columns_match());
        demand(lengths_match, || "its columns have the wrong lengths".into())?;
        self.check_seats(context)?;
        (0..self.units.slots()).try_for_each(|slot| self.check_slot(context, slot))?;
        self.check_conditions(context)?;
        self.check_logic(context)?;
        self.check_ground(context)?;
        self.check_production(context)?;
        self.check_players(context)?;
        self.check_orders(context)?;
        self.check_shots_and_memories(context)
    }

    fn check_seats(&self, context: &Context) -> Checked {
        let (behaviour, grid) = (context.behaviour, context.terrain().sectors());
        let seats = if behaviour.separates_players { context.slot_shares.count() } else { 0 };
        let teams = if behaviour.hides_unseen_ground { self.teams.len() } else { 0 };
        let is_sound = (self.seats.len(), self.ground_news.len()) == (seats, teams)
            && self
                .seats
                .iter()
                .all(|seat| seat.backlog.is_valid() && seat.search.iter().all(|(_, it)| it.is_valid(grid)));
        demand(is_sound, || "the players' waiting work is wrong".into())
    }

    fn living(&self) -> impl Iterator<Item = usize> {
        (0..self.units.slots()).filter(|slot| self.units.owner[*slot] != NOBODY)
    }

    fn check_slot(&self, context: &Context, slot: usize) -> Checked {
        let (units, owner) = (&self.units, self.units.owner[slot]);
        let is_inert = units.group[slot] == NO_GROUP && units.agenda[slot] == NO_ENTRY;
        if owner == NOBODY {
            let is_empty = is_inert && units.flags[slot] == 0 && slot >= self.first_free as usize;
            return demand(is_empty, || format!("slot {slot} is neither empty nor a unit"));
        }
        let unit = context.rules().get(units.type_of(slot)).ok_or_else(|| format!("unit {slot} is of no type"))?;
        let is_owned = if unit.resource().is_some() { owner == NEUTRAL.0 } else { context.team_of(owner) != NO_TEAM };
        demand(is_owned, || format!("unit {slot} has no player"))?;
        let is_passenger = unit.is_unit()
            && self.carrier_of(slot).is_some()
            && is_inert
            && context.map().contains(Cell::of(units.position(slot)));
        let is_sound = (is_passenger || units.flags[slot] & (flag::BODY | flag::BUILDING) == shape_flag(unit.shape))
            && (unit.is_building() || !units.has(slot, flag::UNFINISHED))
            && (is_inert || units.group[slot] != NO_GROUP && !units.has(slot, flag::UNFINISHED))
            && (is_inert || owner != NEUTRAL.0)
            && units.hp[slot] > 0
            && units.load_of(slot).is_none_or(|load| usize::from(load.resource) < context.rules().resources.len());
        demand(is_sound, || format!("unit {slot} has wrong flags, hit points or load"))
    }

    fn check_ground(&self, context: &Context) -> Checked {
        let standing = self.living().filter(|slot| !context.rules()[self.units.type_of(*slot)].is_unit());
        demand(standing.eq(self.structure_slots()), || "the list of structures is wrong".into())?;
        let mut is_open = HashMap::new();
        for (slot, square) in self.structure_slots().map(|slot| (slot, self.footprint(context, slot))) {
            let open = context.rules()[self.units.type_of(slot)].open;
            let is_clear = square
                .cells()
                .all(|cell| context.map().is_walkable(cell) && is_open.insert((cell.x, cell.y), open).is_none());
            let is_aligned = square.centre() == self.units.position(slot);
            demand(is_clear && is_aligned, || format!("building {slot} is off the grid, or in a wall"))?;
        }
        self.living().filter(|slot| self.units.has(*slot, flag::BODY)).try_for_each(|slot| {
            let class = context.stats(self.units.kind[slot]).body.class;
            let mut cells = Footprint::around(self.units.position(slot), 1).grown(class.rings()).cells();
            let fits = cells.all(|cell| {
                context.map().is_open_to(class.medium(), cell)
                    && (class.flies() || is_open.get(&(cell.x, cell.y)) != Some(&false))
            });
            demand(fits, || format!("unit {slot} is in a wall"))
        })
    }

    fn check_production(&self, context: &Context) -> Checked {
        self.workshops.iter().try_for_each(|(slot, workshop)| {
            let slot = *slot as usize;
            let makes = |product: Product| match (product, &context.rules()[self.units.type_of(slot)]) {
                (Product::Unit(kind), building) => building.trains.contains(&kind),
                (Product::Research(research), building) => building.researches.contains(&research),
            };
            let is_sound = slot < self.units.slots()
                && self.units.has(slot, flag::BUILDING)
                && workshop.is_valid()
                && workshop.products().all(makes);
            demand(is_sound, || format!("building {slot} has a wrong queue"))
        })
    }

    fn check_players(&self, context: &Context) -> Checked {
        let blank = |(seat, player): (u8, &Player)| Player {
            team: context.team_of(seat),
            stock: (0..context.rules().resources.len()).map(|it| player.stock.get(it).copied().unwrap_or(0)).collect(),
            defeated: player.defeated,
            ..Player::default()
        };
        let mut counted: Vec<Player> = (0..).zip(&self.players).map(blank).collect();
        for slot in self.living() {
            let Some(player) = counted.get_mut(usize::from(self.units.owner[slot])) else { continue };
            let unit = &context.rules()[self.units.type_of(slot)];
            let queue = self.workshops.get(&(slot as u32)).into_iter().flat_map(|workshop| workshop.products());
            player.units += 1;
            player.buildings += u32::from(unit.is_building());
            player.supply_used += unit.supply + queue.map(|product| product.supply(context.rules())).sum::<u32>();
            player.supply_provided += if self.units.has(slot, flag::UNFINISHED) { 0 } else { unit.provides };
        }
        demand(counted == self.players, || "the players' counts are wrong".into())
    }

    fn check_orders(&self, context: &Context) -> Checked {
        let (mut members, mut entries) = (vec![0; self.groups.0.len()], Vec::new());
        for slot in self.living().filter(|slot| self.units.group[*slot] != NO_GROUP) {
            let queued = self.agenda.iter().flat_map(|agenda| agenda.list(self.units.agenda[slot]));
            let before = entries.len();
            // An errand puts one more order aside.
            let most = MAX_QUEUED_ORDERS + usize::from(self.is_on_errand(slot));
            entries.extend(queued.take(most + 1));
            let end =
                self.agenda.as_ref().zip(entries[before..].last()).map(|(agenda, last)| agenda.entries.next[*last]);
            let is_whole = end.unwrap_or(self.units.agenda[slot]) == NO_ENTRY && entries.len() - before <= most;
            demand(is_whole && entries.len() <= MAX_ENTRIES, || format!("unit {slot} has a broken queue"))?;
            for index in self.queued_groups(slot).chain([self.units.group[slot]]) {
                let kin = (self.units.owner[slot], context.stats(self.units.kind[slot]).body.class);
                let belongs = self.groups.get(index).is_some_and(|group| (group.owner, group.class) == kin);
                demand(belongs, || format!("unit {slot} is in the wrong group"))?;
                members[index as usize] += 1;
            }
        }
        if let Some(agenda) = &self.agenda {
            let (in_use, all) = (entries.len(), agenda.entries.len());
            entries.extend(agenda.list(agenda.first_spare).take(all + 1));
            entries.sort_unstable();
            let is_sound = in_use > 0 && in_use == agenda.in_use as usize && entries.into_iter().eq(0..all);
            demand(is_sound, || "the queued orders are miscounted".into())?;
        }
        self.groups.iter().try_for_each(|(index, group)| {
            let is_sound =
                members[index as usize] == group.members && group.members > 0 && is_plausible(context, group);
            demand(is_sound, || format!("group {index} has a wrong size, goal or route"))
        })
    }

    fn check_shots_and_memories(&self, context: &Context) -> Checked {
        let has_type = |kind: u8| context.rules().get(UnitTypeId(kind)).is_some();
        let on_map = |x: Fx, y: Fx| context.map().contains(Cell::of(Vec2::new(x, y)));
        let mut shots = self.projectiles.iter().flat_map(|table| (0..table.len()).map(|index| table.row(index)));
        let fly = shots.all(|shot| {
            has_type(shot.kind)
                && usize::from(shot.weapon()) <= context.rules()[UnitTypeId(shot.kind)].weapons.len()
                && shot.flown < shot.turns
                && on_map(shot.to_x, shot.to_y)
        });
        let speed_of =
            |kind: UnitTypeId| context.rules().get(kind).and_then(|unit| unit.aimed).map(|it| it.projectile_speed);
        let mut bolts = self.aiming.iter().flat_map(|aiming| &aiming.bolts);
        demand(fly && bolts.all(|bolt| speed_of(bolt.kind) > Some(Fx::ZERO)), || "a projectile is wrong".into())?;
        let has_weapon = context.rules().types.iter().any(|unit| unit.aimed.is_some());
        demand(self.aiming.is_some() == has_weapon, || "its history does not suit the rules".into())?;
        self.teams.iter().enumerate().try_for_each(|(index, team)| {
            let mut rows = (0..team.memory.len()).map(|index| team.memory.row(index));
            let is_sound = team.memory.id.is_sorted_by(|a, b| a < b)
                && team.fog.is_valid(context.map())
                && rows.all(|seen| has_type(seen.kind) && on_map(seen.x, seen.y));
            demand(is_sound, || format!("team {index} has a wrong fog or memory"))
        })
    }
}

fn is_plausible(context: &Context, group: &Group) -> bool {
    let (rules, map) = (context.rules(), context.map());
    let is_workable = match group.aim {
        GroupOrder::Work(Job::Harvest { resource, .. } | Job::Deliver { resource, .. }) => {
            usize::from(resource) < rules.resources.len()
        }
        GroupOrder::Work(Job::Build(kind) | Job::Construct(_, kind)) => {
            rules.get(kind).is_some_and(UnitType::is_building)
        }
        GroupOrder::Cast(ability, _) => usize::from(ability.0) < rules.abilities.len(),
        _ => true,
    };
    let route_is_valid = group
        .route
        .as_ref()
        .is_none_or(|route| map.contains(route.goal) && route.is_valid(context.terrain().sectors()));
    is_workable
        && group.pace.is_none_or(|pace| pace >= Fx::ZERO)
        && route_is_valid
        && [group.aimed_at, group.goal].iter().chain(&group.last_seen).all(|point| map.contains(Cell::of(*point)))
}
