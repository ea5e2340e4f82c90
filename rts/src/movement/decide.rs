//! What a unit does in a turn, by its order.

use super::actor::{Actor, Intent};
use crate::world::{Group, GroupOrder, NO_GROUP, flag};

impl Actor<'_> {
    #[inline(always)]
    pub(crate) fn decide(&mut self) -> Intent {
        let group = self.input.groups.get(self.group);
        self.set(flag::ARRIVING, false);
        let fighting = match group.map(|group| (group, group.aim)) {
            Some((_, GroupOrder::Move)) => None,
            Some((_, GroupOrder::AttackMove | GroupOrder::Patrol)) | None => self.engage(group),
            Some((group, GroupOrder::Attack(target))) => Some(self.pursue(group, target)),
            Some((group, GroupOrder::Work(_))) => Some(self.go_to_work(group)),
            Some((group, GroupOrder::Cast(..) | GroupOrder::Enter(_) | GroupOrder::Unload | GroupOrder::Repair(_))) => {
                Some(self.approach_target(group))
            }
            Some((_, GroupOrder::Halt { hold })) => {
                self.finish_order();
                self.set(flag::HOLDING, hold);
                Some(Intent::Stand)
            }
        };
        let intent = match (fighting, group) {
            (Some(intent), _) => intent,
            (None, Some(group)) if self.stats.can_move() => self.travel(group),
            (None, Some(_)) => {
                self.finish_order();
                Intent::Stand
            }
            (None, None) => self
                .post
                .position()
                .filter(|_| self.stats.can_move())
                .map_or(Intent::Stand, |post| self.return_to_post(post)),
        };
        if let Some(group) = group {
            self.report(group);
        }
        self.set(flag::FRESH, false);
        self.set(flag::FIGHTING, matches!(intent, Intent::Fight));
        match self.stats.turn_step {
            _ if self.has(flag::HOLDING) || !self.stats.can_move() => Intent::Stay,
            0 => intent,
            _ => self.turn_to_walk(intent),
        }
    }

    /// Tells the group's order what it cannot see for itself: who is stuck, and who has come how far on a patrol.
    #[inline(always)]
    fn report(&mut self, group: &Group) {
        let input = self.input;
        // Those who queue count too, because the one at the front may step to and fro without ever seeming stuck.
        if self.stalled > input.turns_per_second
            && input.behaviour.avoids_blockers
            && self.is_check_due(1)
            && self.may_have_news_of_blockers(group)
        {
            self.effects.held_up.push(self.slot as u32);
        }
        if group.aim == GroupOrder::Patrol
            && input.behaviour.patrols_together
            && input.turn & input.look_mask == 0
            && self.group != NO_GROUP
        {
            self.effects.patrollers.push(self.slot as u32);
        }
    }
}
