//! Aimed shots. Judging one only reads. Its effect then joins the turn's other hits.
//!
//! 1. **The id.** Each attack id of a player gets one verdict and at most one effect, even if the verdict is a refusal.
//!    A repeat is refused and counted. Ids may come in any order, but past 256 gaps the lowest gap counts as used.
//! 2. **The shooter.** Ownership, ammunition and cooldown are those of the present. The first of the order's units that
//!    is ready fires, and its other orders go on.
//! 3. **The path.** The shot starts where the shooter stands now, or with `rewind_shooter` where it stood then. It goes
//!    through the point of the order, as far as the weapon's range. Targets and obstacles are read at the same moment.
//!    It passes friendly units and open gates, and ends at the first enemy unit, wall, building or deposit. It hurts
//!    only units on the ground, and needs no sight.
//! 4. **The effect.** A unit that has died since takes no damage, and nor does the next unit in its slot.
//!
//! Interpolation never crosses a teleport, a change of stance, a gate's change, a birth or a death. Throughout such a
//! turn the unit is as it was at the turn's end, which is how a renderer shows it.
//!
//! A projectile is not rewound. In each turn it meets what is then in its way, and its verdict comes when it ends. Its
//! claim is `ignored`, and the time used is that of its end. The claim of a shot without a shooter is `ignored` too,
//! because there is no weapon to rule on it.

use phalanx_engine::{
    PlayerId, TurnNumber,
    math::Fx,
    rewind::{Claim, Hitbox, Past, Policy, Ray, Sample, Time},
};

use super::strikes::Projectile;
use crate::{
    context::{Blow, Context, Hit},
    events::{Event, Impact, Refusal, Shot, Verdict},
    map::{Cell, Medium},
    orders::{Command, Order, UnitId},
    rules::{AimedWeapon, UnitTypeId},
    world::{AimedProjectile, AimedShots, Source, World},
};

impl Shot {
    fn ray(&self, weapon: &AimedWeapon) -> Ray {
        Ray::new(self.from, self.aim, weapon.range)
    }
}

impl AimedShots {
    fn now(&self) -> TurnNumber {
        *self.history.turns().end()
    }
}

fn is_obstacle(hitbox: &Hitbox) -> bool {
    hitbox.outline.radius().is_none()
}

impl Context {
    fn step_of(&self, weapon: &AimedWeapon) -> Fx {
        weapon.projectile_speed / self.rate().per_second() as i32
    }

    /// How far a shot gets, and what it meets there unless that is a wall. Its own building is not in its way.
    fn trace(
        &self,
        past: Past<'_>,
        shot: &Shot,
        ray: &Ray,
        stops: impl Fn(&Hitbox) -> bool,
    ) -> Option<(Fx, Option<Sample>)> {
        let map = self.map();
        let wall = ray
            .meets_cell(|x, y| map.contains(Cell::new(x, y)) && !map.is_open_to(Medium::Amphibious, Cell::new(x, y)));
        let contact = past.cast(ray, |hitbox| Some(UnitId(hitbox.id)) != shot.shooter && stops(hitbox));
        let contact = contact.filter(|contact| wall.is_none_or(|wall| contact.distance < wall));
        contact.map(|contact| (contact.distance, Some(contact.sample))).or(wall.map(|distance| (distance, None)))
    }
}

impl World {
    /// The verdict that an [`Order::AimedShot`] would get in the next turn, or `None` for another order and for rules
    /// without an aimed weapon. It changes nothing, and takes no account of whether the attack id has been used.
    pub fn judge_shot(&self, context: &Context, player: PlayerId, command: &Command) -> Option<Verdict> {
        let (Order::AimedShot(aim, Claim { attack, seen }), Some(aiming)) = (command.order, &self.aiming) else {
            return None;
        };
        let (now, aim) = (aiming.now(), aim.position());
        let rule = |policy: Policy| policy.rule(seen, now, aiming.ledger.allowance(player));
        let mut shot = Shot { player, attack, shooter: None, from: aim, aim, ruling: rule(Policy::default()) };
        let refuse = |shot: Shot, reason: Refusal| Some(Verdict::without_contact(shot, Impact::Refused(reason)));
        let slots = match self.obeying_slots(context, player, command) {
            Ok(slots) => slots,
            Err(reason) => return refuse(shot, reason),
        };
        let armed = slots.iter().filter_map(|slot| {
            let (slot, gear_row) = (*slot as usize, self.gear_row(*slot as usize));
            let weapon = context.rules()[self.units.type_of(slot)].aimed.as_ref()?;
            let is_reloading = gear_row.shoots_from > now || self.is_stunned(context.rules(), slot);
            Some((weapon.ammo.is_some_and(|ammo| gear_row.ammo_used >= ammo), is_reloading, slot, weapon))
        });
        let (is_empty, is_reloading, slot, weapon) =
            armed.min_by_key(|(is_empty, is_reloading, ..)| (*is_empty, *is_reloading))?;
        let (shooter, stands_at) = (self.units.id(slot), self.units.position(slot));
        shot = Shot { shooter: Some(shooter), from: stands_at, ruling: rule(weapon.policy(context.rate())), ..shot };
        let past = match shot.ruling.used {
            _ if is_empty => return refuse(shot, Refusal::NoAmmo),
            _ if is_reloading => return refuse(shot, Refusal::NotReady),
            None if seen > Time::at(now) => return refuse(shot, Refusal::FutureClaim),
            None => return refuse(shot, Refusal::StaleClaim),
            Some(_) if weapon.projectile_speed > Fx::ZERO => {
                return Some(Verdict::without_contact(shot, Impact::Flying));
            }
            Some(time) => aiming.history.at(time),
        };
        if let Some(then) = past.sample(slot).filter(|then| weapon.rewind_shooter && then.hitbox.id == shooter.0) {
            shot.from = then.hitbox.centre;
        }
        let mut verdict = self.follow_shot(context, past, shot, &shot.ray(weapon));
        if let Impact::Hit(target) = verdict.impact {
            let sight_line = Ray::between(stands_at, self.units.position(target.slot()));
            verdict.behind_cover = context.trace(aiming.history.present(), &shot, &sight_line, is_obstacle).is_some();
        }
        Some(verdict)
    }

    /// Finds what a shot meets along a ray. It passes through friendly units.
    fn follow_shot(&self, context: &Context, past: Past<'_>, shot: Shot, ray: &Ray) -> Verdict {
        let stops =
            |hitbox: &Hitbox| is_obstacle(hitbox) || context.team_of(hitbox.tag) != context.team_of(shot.player.0);
        let Some((distance, sample)) = context.trace(past, &shot, ray, stops) else {
            return Verdict { end: ray.point_at(ray.length()), ..Verdict::without_contact(shot, Impact::Missed) };
        };
        let impact = match sample.filter(|sample| !is_obstacle(&sample.hitbox)).map(|sample| UnitId(sample.hitbox.id)) {
            Some(target) if self.units.owner_of(target).is_some() => Impact::Hit(target),
            Some(_) => Impact::Gone,
            None => Impact::Blocked,
        };
        Verdict { shot, impact, end: ray.point_at(distance), sample, behind_cover: false }
    }

    pub(crate) fn shoot(
        &mut self,
        context: &mut Context,
        player: PlayerId,
        command: &Command,
        events: &mut Vec<Event>,
    ) -> Result<(), Refusal> {
        let judged = self.judge_shot(context, player, command).zip(self.aiming.as_mut());
        let (verdict @ Verdict { shot, .. }, aiming) = judged.ok_or(Refusal::Unable)?;
        if !aiming.ledger.enter(player, shot.attack, &shot.ruling) {
            return Err(Refusal::Repeated);
        }
        if let Impact::Refused(reason) = verdict.impact {
            events.push(Event::Judged(verdict.into()));
            return Err(reason);
        }
        let slot = shot.shooter.ok_or(Refusal::Unable)?.slot();
        let kind = self.units.type_of(slot);
        match verdict.impact {
            Impact::Flying => aiming.bolts.push(AimedProjectile { shot, kind, flown: Fx::ZERO }),
            _ => context.carry_out(verdict, kind, events),
        }
        let (weapon, gears) = (context.rules()[kind].aimed.ok_or(Refusal::Unable)?, self.gear_table_with(slot));
        gears.ammo_used[slot] = gears.ammo_used[slot].saturating_add(weapon.ammo.is_some().into());
        gears.shoots_from[slot] = shot.ruling.ran.saturating_add(context.turns(weapon.reload));
        Ok(())
    }

    /// Moves each aimed projectile by one turn's flight, and judges that against the hitboxes at the start of the turn.
    pub(crate) fn advance_aimed_projectiles(&mut self, context: &mut Context, events: &mut Vec<Event>) {
        let mut bolts = self.aiming.as_mut().map(|aiming| std::mem::take(&mut aiming.bolts)).unwrap_or_default();
        let Some(aiming) = &self.aiming else { return };
        bolts.retain_mut(|AimedProjectile { shot, kind, flown }| {
            let Some(weapon) = context.rules()[*kind].aimed else { return false };
            let (whole, start) = (shot.ray(&weapon), *flown);
            (*flown, shot.ruling.used) = (start + context.step_of(&weapon), Some(Time::at(aiming.now())));
            let verdict = self.follow_shot(context, aiming.history.present(), *shot, &whole.part(start, *flown));
            let flies_on = verdict.impact == Impact::Missed && *flown < whole.length();
            if !flies_on {
                context.carry_out(verdict, *kind, events);
            }
            flies_on
        });
        if let Some(aiming) = &mut self.aiming {
            aiming.bolts = std::mem::take(&mut bolts);
        }
    }

    pub(crate) fn bolts(&self, context: &Context) -> impl Iterator<Item = Projectile> {
        self.aiming.iter().flat_map(|aiming| &aiming.bolts).filter_map(|AimedProjectile { shot, kind, flown }| {
            let weapon = context.rules()[*kind].aimed.as_ref()?;
            Some(Projectile {
                attacker: shot.shooter?,
                player: shot.player,
                unit_type: *kind,
                target: None,
                position: shot.ray(weapon).point_at(*flown),
                turns_left: ((weapon.range - *flown) / context.step_of(weapon)).ceil() as u16,
            })
        })
    }
}

impl Context {
    fn carry_out(&mut self, verdict: Verdict, kind: UnitTypeId, events: &mut Vec<Event>) {
        if let (Impact::Hit(target), Some(attacker)) = (verdict.impact, verdict.shot.shooter) {
            self.hits.push(Hit::new(Source { id: attacker, owner: verdict.shot.player.0 }, target, Blow::Aimed(kind)));
        }
        events.push(Event::Judged(verdict.into()));
    }
}
