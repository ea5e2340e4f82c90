//! Reads what a client sends, and holds it to the limits.

use phalanx_engine::{
    Notice, PlayerId, TurnNumber,
    wire::{self, Bytes},
};

use super::{ConnectionId, Relay, log::Log, member::Stage, seats::Seat};
use crate::{
    Breach, COMMAND_OVERHEAD, DropReason, Late, MAX_BACKLOG_BYTES, MAX_LEAD_TURNS, MAX_MESSAGE_BYTES, MAX_TEXT_BYTES,
    MAX_TURN_BYTES, MAX_TURN_COMMANDS,
    channel::next_record,
    protocol::{ClientStatus, Input, Message, Report, Request},
    time::{Micros, micros},
};

const BYTES_PER_FREE_DATAGRAM: u64 = 128;

pub(super) fn size_of(command: &[u8]) -> usize {
    command.len() + COMMAND_OVERHEAD
}

impl Relay {
    pub(super) fn read_datagram(&mut self, id: ConnectionId, datagram: &[u8]) -> Result<(), Breach> {
        let (now, terms, longest) = (self.clock.now, self.terms, micros(self.config.drop_after) / 4);
        let players = if self.config.late == Late::Wait { terms.players } else { 2 };
        let member = self.member(id);
        let status: Option<ClientStatus> = member.channel.receive(now, datagram);
        // A large command comes as a burst of datagrams. Its bytes pay for them, and have a limit of their own.
        let paid_for = member.channel.turns_in.received() / BYTES_PER_FREE_DATAGRAM;
        if member.free_datagrams < paid_for {
            member.free_datagrams += 1;
        } else if !member.datagram_allowance.take(now, 1) {
            return Err(Breach::Flooding);
        }
        if let Some(ClientStatus { down: Some(down), is_busy, leeway }) = status {
            // Others wait on this figure, so it is believed only as far as a link can be without being dropped.
            let down = down.at_most(longest);
            (member.down, member.is_busy) = (Some((down, down.lead_time(terms.rate, players))), is_busy);
            member.leeway = leeway.unwrap_or_default();
            member.channel.outward = (down.loss(), member.round_trip().unwrap_or(0));
        }
        self.read_inputs(id)?;
        self.read_reports(id)?;
        self.measure_allowance(id);
        Ok(())
    }

    fn read_inputs(&mut self, id: ConnectionId) -> Result<(), Breach> {
        let Self { members, seats, log, terms, config, clock, ending, arrivals, timetable, .. } = self;
        let Some(member) = members.get_mut(&id) else { return Ok(()) };
        let (Some(player), Some(plays_from)) = (member.seat, member.plays_from) else {
            return member.channel.turns_in.read(0, |_| Ok(()));
        };
        let Some(seat) = &mut seats[player.index()] else { return Ok(()) };
        let limit = member.released.max(plays_from) + MAX_LEAD_TURNS;
        let mut note_arrival = |command: &Bytes<'_>, turn: TurnNumber| {
            let log = arrivals.as_mut().zip(*timetable);
            log.is_some_and(|(log, timetable)| log.note(player, command.0, timetable.time_at(clock.now), turn))
        };
        member.channel.turns_in.read(MAX_TURN_BYTES + 16, |bytes| {
            while let Some(input) = next_record::<Input<'_>>(bytes)? {
                let resigns = matches!(input, Input::LastPart(_));
                match (input, config.late) {
                    (Input::Part(commands) | Input::LastPart(commands), Late::Wait) if seat.is_active => {
                        if seat.next_turn >= limit.min(terms.turn_limit) {
                            return Err(Breach::TooEarly);
                        }
                        seat.add_part(player, &commands, resigns, log, clock.now)?;
                        commands.iter().for_each(|command| _ = note_arrival(command, seat.next_turn - 1));
                    }
                    (Input::Loose(turn, _), Late::Defer) if turn >= limit => return Err(Breach::TooEarly),
                    // It cannot know yet that its commands come too late.
                    (Input::Loose(..), Late::Defer) if !seat.is_active || ending.is_some() => {}
                    (Input::Loose(turn, command), Late::Defer) => {
                        seat.defer(turn, command, clock.now)?;
                        if command.is_some_and(|command| note_arrival(&command, turn.max(log.closed()))) {
                            member.lag.last_asked = member.lag.last_asked.max(turn);
                        }
                    }
                    _ => return Err(Breach::Malformed),
                }
            }
            Ok(())
        })
    }

    fn read_reports(&mut self, id: ConnectionId) -> Result<(), Breach> {
        let own_parts =
            self.members[&id].plays_from.and(self.members[&id].seat).and_then(|player| self.awaited(player));
        let (now, member, mut reports) = (self.clock.now, self.member(id), Vec::new());
        member.channel.notes_in.read(16, |bytes| {
            while let Some(report) = next_record::<Report>(bytes)? {
                reports.push(report);
            }
            Ok(())
        })?;
        let could_have_run = member.released.min(own_parts.unwrap_or(TurnNumber::MAX));
        for report in reports {
            let is_last = matches!(report, Report::Over(_));
            match report {
                Report::Healed(was_taken) if member.end_cure(was_taken, now)? => {
                    let turn = member.checked;
                    self.drop_member(id, DropReason::Diverged(turn));
                    break;
                }
                Report::Healed(_) => {}
                _ if member.health.has_diverged => {}
                _ if member.stage != Stage::Following || member.is_finished => return Err(Breach::TooEarly),
                _ if member.reported() + u32::from(!is_last) > could_have_run => return Err(Breach::TooEarly),
                _ => {
                    member.reports.push_back(report);
                    member.is_finished = is_last;
                }
            }
        }
        Ok(())
    }

    pub(super) fn read_message(&mut self, id: ConnectionId, bytes: &[u8]) -> Result<(), Breach> {
        let (now, round) = (self.clock.now, self.round);
        let member = self.member(id);
        member.channel.last_heard = now;
        if bytes.len() > MAX_MESSAGE_BYTES {
            return Err(Breach::TooMuch);
        }
        if member.stage == Stage::Greeting {
            return self.greet(id, bytes);
        }
        let request = wire::decode(bytes).map_err(|_| Breach::Malformed)?;
        if let Request::SnapshotPiece { order, packed, next_turn } = request {
            return self.take_snapshot_piece(id, order, packed.0, next_turn);
        }
        if !member.request_allowance.take(now, 1) {
            return Err(Breach::Flooding);
        }
        let (seat, playing) = (member.seat, member.plays_from.and(member.seat));
        match request {
            Request::Profile(profile) => {
                profile.check().map_err(|_| Breach::TooMuch)?;
                seat.into_iter().for_each(|player| self.change_profile(player, profile.clone()));
            }
            Request::Loaded(loaded) if loaded == round && member.stage == Stage::Loading => {
                member.enter(Stage::Loaded, now)
            }
            Request::Chat(text) if text.len() > MAX_TEXT_BYTES => return Err(Breach::TooMuch),
            Request::Chat(text) => self.pass_on_chat(id, text),
            Request::Pause => playing.into_iter().for_each(|player| self.pause(player)),
            Request::Resume
                if seat.is_some_and(|it| self.seat_mut(it).resigned_on.is_none() && !self.is_defeated(it)) =>
            {
                self.end_pause()
            }
            Request::Defeated(seats) => self.member(id).defeated = seats,
            Request::Restored(is_true) => self.judge_snapshot(id, is_true)?,
            Request::CatchUp => self.catch_up(id),
            // These were overtaken by events.
            Request::Loaded(_) | Request::Resume | Request::SnapshotPiece { .. } => {}
        }
        Ok(())
    }

    /// Spectators see every army, so players do not hear them. Players are not heard by spectators who are held behind.
    fn pass_on_chat(&mut self, id: ConnectionId, text: &str) {
        let (from, name) = (self.members[&id].seat, self.members[&id].name.clone());
        let is_secret = from.is_some() && self.timetable.is_some() && !self.config.spectator_delay.is_zero();
        let present = self.members.values_mut().filter(|member| member.is_present());
        let listeners = present.filter(|member| if member.seat.is_some() { from.is_some() } else { !is_secret });
        listeners.for_each(|member| member.pass_on(&Message::Chat { from, name: &name, text }));
    }
}

impl Seat {
    fn add_part(
        &mut self,
        player: PlayerId,
        commands: &[Bytes<'_>],
        resigns: bool,
        log: &mut Log,
        now: Micros,
    ) -> Result<(), Breach> {
        let size = commands.iter().map(|command| size_of(command.0)).sum();
        if commands.len() > MAX_TURN_COMMANDS || size > MAX_TURN_BYTES {
            return Err(Breach::TooMuch);
        }
        if !self.command_allowance.take(now, size) {
            return Err(Breach::Flooding);
        }
        let turn = log.open_turn(self.next_turn);
        turn.commands.extend(commands.iter().map(|command| (player, command.0.into())));
        if resigns {
            turn.notices.push((player, Notice::Resigned));
            (self.is_active, self.resigned_on) = (false, Some(self.next_turn));
        }
        self.next_turn += 1;
        Ok(())
    }

    fn defer(&mut self, turn: TurnNumber, command: Option<Bytes<'_>>, now: Micros) -> Result<(), Breach> {
        let size = size_of(command.unwrap_or_default().0);
        // A returning player may find commands of their earlier self still waiting, hence twice their own limit.
        if size > MAX_TURN_BYTES || self.deferred_bytes + size > 2 * MAX_BACKLOG_BYTES {
            return Err(Breach::TooMuch);
        }
        if !self.command_allowance.take(now, size) {
            return Err(Breach::Flooding);
        }
        (self.deferred_bytes, self.inputs) = (self.deferred_bytes + size, self.inputs + 1);
        self.deferred.insert((turn.max(self.next_turn), self.inputs), command.map(|command| command.0.into()));
        Ok(())
    }
}
