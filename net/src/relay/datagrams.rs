//! Reads the clients' datagrams and writes the relay's. Before it writes, it does whatever else has fallen due.

use std::time::Duration;

use phalanx_engine::{TurnNumber, wire::Bytes};

use super::{
    ConnectionId, Relay,
    components::member::{Member, Stage},
};
use crate::{
    Breach, DropReason, Late, MAX_LEAD_TURNS, MAX_TURN_BYTES,
    channel::next_record,
    protocol::{ClientStatus, Input, RelayStatus, Report, Schedule},
    time::{MILLISECOND, SECOND, micros},
};

impl Relay {
    /// Takes a datagram from a connection.
    pub fn handle_datagram(&mut self, now: Duration, from: ConnectionId, datagram: &[u8]) {
        self.clock.set(now);
        // The time spent waiting is charged first, since this datagram may hold the input that ends the wait.
        self.keep_schedule();
        if self.members.is_present(from)
            && let Err(breach) = self.read_datagram(from, datagram)
        {
            self.drop_member(from, DropReason::Breach(breach));
        }
    }

    fn read_datagram(&mut self, id: ConnectionId, datagram: &[u8]) -> Result<(), Breach> {
        let (now, terms, longest) = (self.clock.now, self.terms(), micros(self.config.drop_after) / 4);
        let players = if self.config.late == Late::Wait { terms.players } else { 2 };
        let member = &mut self.members[id];
        let status: Option<ClientStatus> = member.channel.receive(now, datagram);
        member.limits.count_datagram(now, member.channel.turns_in.received())?;
        if let Some(ClientStatus { down: Some(down), is_busy, prediction }) = status {
            // Others wait on this figure, so it is believed only as far as a link can be without being dropped.
            let down = down.at_most(longest);
            member.link.update(down, down.lead_time(terms.rate, players), is_busy, prediction.unwrap_or_default());
            member.channel.set_outward_path(down.loss(), member.link.round_trip().unwrap_or(0));
        }
        self.read_inputs(id)?;
        self.read_reports(id)?;
        self.measure_allowance(id);
        Ok(())
    }

    /// Reads the member's turn stream, which holds its commands.
    fn read_inputs(&mut self, id: ConnectionId) -> Result<(), Breach> {
        let Self { members, seats, log, info, config, clock, ending, allowances, scheduler, .. } = self;
        let member = &mut members[id];
        let (Some(player), Some(plays_from)) = (member.seat(), member.plays_from()) else {
            return member.channel.turns_in.read(0, |_| Ok(()));
        };
        let seat = &mut seats[player];
        let limit = member.feed.next_turn().max(plays_from) + MAX_LEAD_TURNS;
        let mut note_arrival = |command: &Bytes<'_>, turn: TurnNumber| {
            let arrived = scheduler.timetable().map(|timetable| timetable.time_at(clock.now));
            arrived.is_some_and(|arrived| allowances.note_if_shot(player, command.0, arrived, turn))
        };
        member.channel.turns_in.read(MAX_TURN_BYTES + 16, |bytes| {
            while let Some(input) = next_record::<Input<'_>>(bytes)? {
                if member.repeated.is_logged(&input) {
                    continue;
                }
                let resigns = matches!(input, Input::LastPart(_));
                match (input, config.late) {
                    (Input::Part(commands) | Input::LastPart(commands), Late::Wait) if seat.is_active() => {
                        let turn = seat.next_turn();
                        if turn >= limit.min(info.terms().turn_limit) {
                            return Err(Breach::TooEarly);
                        }
                        seat.add_part(player, &commands, resigns, log, clock.now)?;
                        for command in &commands {
                            note_arrival(command, turn);
                        }
                    }
                    (Input::Deferred(turn, _), Late::Defer) if turn >= limit => return Err(Breach::TooEarly),
                    // The player cannot know yet that their commands come too late.
                    (Input::Deferred(..), Late::Defer) if !seat.is_active() || ending.is_some() => {}
                    (Input::Deferred(turn, command), Late::Defer) => {
                        seat.defer(turn, command, clock.now)?;
                        if command.is_some_and(|command| note_arrival(&command, turn.max(log.closed()))) {
                            member.lag.note_shot(turn);
                        }
                    }
                    _ => return Err(Breach::Malformed),
                }
            }
            Ok(())
        })
    }

    /// Reads the member's report stream, which holds its hashes.
    fn read_reports(&mut self, id: ConnectionId) -> Result<(), Breach> {
        let own_parts = self.members[id].playing_seat().and_then(|player| self.awaited(player));
        let (now, member, mut reports) = (self.clock.now, &mut self.members[id], Vec::new());
        member.channel.reports_in.read(16, |bytes| {
            while let Some(report) = next_record::<Report>(bytes)? {
                reports.push(report);
            }
            Ok(())
        })?;
        let could_have_run = member.feed.next_turn().min(own_parts.unwrap_or(TurnNumber::MAX));
        for report in reports {
            match report {
                Report::Healed(was_taken) if member.finish_resync(was_taken, now)? => {
                    let turn = member.reports.checked();
                    self.drop_member(id, DropReason::Diverged(turn));
                    break;
                }
                Report::Healed(_) => {}
                _ if member.recovery.has_diverged() => {}
                _ if member.stage() != Stage::Following => return Err(Breach::TooEarly),
                _ => member.reports.add(report, could_have_run)?,
            }
        }
        Ok(())
    }

    /// The next datagram that is due, and whom it is for. It also does whatever else has fallen due.
    pub fn poll_transmit(&mut self, now: Duration) -> Option<(ConnectionId, Vec<u8>)> {
        loop {
            let datagram = self.next_datagram(now);
            if datagram.is_some() || !self.run_referee(now) {
                return datagram;
            }
        }
    }

    fn next_datagram(&mut self, now: Duration) -> Option<(ConnectionId, Vec<u8>)> {
        let now = self.clock.set(now);
        // While the caller drains the datagrams of one moment, there is no need to advance again for each.
        if !self.scheduler.take_is_sending_at(now) {
            self.advance();
        }
        let (id, member) = self.members.present().find(|(_, member)| member.channel.next_send() <= now)?;
        let status = RelayStatus { up: member.channel.reading(), schedule: self.schedule_for(member) };
        let member = &mut self.members[id];
        let datagram = member.channel.transmit(now, &status)?;
        if status.schedule.is_some() {
            member.channel.pacer.set_cadence(self.info.terms().rate, member.link.copies());
        }
        self.scheduler.note_sending_at(now);
        Some((id, datagram))
    }

    /// Does everything that has fallen due.
    fn advance(&mut self) {
        self.expire();
        self.gather();
        if self.is_gathering() {
            return;
        }
        self.keep_schedule();
        self.run_lobby();
        let Some(timetable) = self.scheduler.timetable() else { return };
        if self.ending.is_none() {
            self.publish_fixed_allowances(timetable);
            if !self.stands_still() && !self.is_refereed() {
                self.close_turns(timetable);
            }
            self.seat_returning_players(timetable);
        }
        self.compare_hashes(timetable);
        self.distribute_snapshots(timetable);
        self.release_turns(timetable);
        self.publish_roster();
    }

    fn schedule_for(&self, member: &Member) -> Option<Schedule> {
        let timetable = self.scheduler.timetable().filter(|_| member.stage() == Stage::Following)?;
        let others = self.members.all().filter(|other| other.seat() != member.seat());
        let players = others.filter(|other| other.seat().is_some_and(|player| self.awaited(player).is_some()));
        let farthest = players.filter_map(|other| other.link.down()).max_by_key(|(_, lead_time)| *lead_time);
        let delay = if member.seat().is_none() { micros(self.config.spectator_delay) } else { 0 };
        Some(Schedule {
            epoch: timetable.due(0) + delay,
            checked: member.reports.checked(),
            farthest: farthest.map(|(path, _)| path),
            lateness_ms: (self.scheduler.lateness() / MILLISECOND) as u32,
            plays_from: member.plays_from(),
            pause: timetable.pause().map(|pause| (pause.by, pause.after)),
            overdue: self.overdue_players(),
        })
    }

    /// When to call again if nothing comes first. `None` while there is nobody to serve.
    pub fn next_wake(&self) -> Option<Duration> {
        let wake_for = |member: &Member| match member.is_present() {
            true => member.channel.next_send(),
            false => member.stage_began() + micros(self.config.drop_after),
        };
        let closing = self.next_closing().filter(|_| self.closes_turns_itself());
        let giving_up = ((self.stands_still() || self.is_gathering()) && self.ending.is_none())
            .then_some(self.clock.now + SECOND / 4);
        self.members.all().map(wake_for).chain(closing).chain(giving_up).min().map(|moment| self.clock.at(moment))
    }
}
