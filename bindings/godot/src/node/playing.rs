//! Orders, the pace, saving, and dealing with the other players.

use godot::{global::Error, prelude::*};
use phalanx::{
    AnyMatch, SeatInfo,
    bots::Roster,
    engine::{
        PlayerId,
        rts::{Command, Order, Selection},
    },
    net::Waiting,
};

use super::PhalanxMatch;
use crate::{
    failure::{Failure, Result, narrow, narrow_unless},
    order::{PhalanxOrder, unit_id},
    paths, strings,
};

#[godot_api(secondary)]
impl PhalanxMatch {
    /// Gives an order to those of these units that are the player's and can obey it. It runs in a coming turn, where the rules may
    /// still refuse it with the event `refused`. With `queued` it waits for their earlier orders, and with `in_formation` a group keeps its shape.
    #[func]
    fn submit(
        &mut self,
        units: PackedInt64Array,
        order: Option<Gd<PhalanxOrder>>,
        #[opt(default = false)] queued: bool,
        #[opt(default = false)] in_formation: bool,
    ) -> Error {
        self.attempt(|node| {
            let running = node.running()?;
            if running.game.game().player().is_none() {
                return Err(Failure::unavailable("only a player with a seat can give orders"));
            }
            let briefing = running.game.briefing().ok_or_else(|| Failure::unavailable("the match has not started"))?;
            let order =
                match order.ok_or_else(|| Failure::invalid("the order is null"))?.bind().resolve(&briefing.rules)? {
                    Order::AimedShot(at, _) => Order::AimedShot(at, running.claim()),
                    order => order,
                };
            let ids = units.as_slice().iter().map(|id| unit_id(*id)).collect::<Result<Vec<_>>>()?;
            if ids.is_empty() && !matches!(order, Order::Logic(..)) {
                return Err(Failure::invalid("the order has no units"));
            }
            let mut command = Command::new(Selection::new(ids).map_err(Failure::invalid)?, order);
            command.queued = queued;
            command.formation =
                in_formation && matches!(order, Order::Move(_) | Order::AttackMove(_) | Order::Patrol(_));
            Ok(running.game.game_mut().submit(&command)?)
        })
    }

    /// Gives up, after the orders so far. The player can watch on.
    #[func]
    fn resign(&mut self) -> Error {
        self.attempt(|node| Ok(node.running()?.game.game_mut().resign()?))
    }

    /// Runs this many turns of a local match or a replay at once, also in a pause, and emits their signals. It stops at the end.
    #[func]
    fn advance(&mut self, turns: i64) -> Error {
        self.attempt(|node| {
            if node.running()?.is_online() {
                return Err(Failure::unavailable("the relay paces an online match"));
            } else if node.emitting.is_some() {
                return Err(Failure { code: Error::ERR_BUSY, message: "a signal's handler cannot run turns".into() });
            }
            for _ in 0..narrow::<u32>("turns", turns)? {
                // A handler may have closed the match, or begun another.
                if !node.running.as_ref().is_some_and(|it| !it.is_online() && !it.game.game().is_over()) {
                    break;
                }
                node.step(|running| Ok(running.game.advance()?));
                node.emit_signals();
            }
            Ok(())
        })
    }

    /// Goes to the point of a replay at which this many turns have run, or to its end. The turns on the way give no events.
    #[func]
    fn seek(&mut self, turn: i64) -> Error {
        self.attempt(|node| {
            let running = node.running()?;
            if !running.is_replay() || running.has_result {
                return Err(Failure::unavailable("only a replay that is open can seek"));
            }
            let (turn, mut sought) = (narrow("turn", turn.min(u32::MAX.into()))?, Ok(()));
            // A seek that fails has still moved.
            node.step(|running| {
                sought = running.game.seek(turn);
                Ok(true)
            });
            Ok(sought?)
        })
    }

    /// Saves a local match for `load_game`. An earlier file stays whole until the new one is.
    #[func]
    fn save_game(&mut self, path: GString) -> Error {
        self.attempt(|node| {
            node.running()?.game.game().save_to(paths::writable(&path)?).map_err(|it| Failure::from(it).about(&path))
        })
    }

    /// Writes a local match's replay so far. An online match has its replay in `folder`.
    #[func]
    fn save_replay(&mut self, path: GString) -> Error {
        self.attempt(|node| {
            node.running()?
                .game
                .game()
                .save_replay_to(paths::writable(&path)?)
                .map_err(|it| Failure::from(it).about(&path))
        })
    }

    /// Says something to everyone in an online match.
    #[func]
    fn send_chat(&mut self, text: GString) -> Error {
        self.attempt(|node| Ok(node.running()?.game.game_mut().chat(&text.to_string())?))
    }

    /// Lets one of the `bots` play this seat, or with -1 the first free one. Online only the host can, and the bot can also stand in
    /// for a dropped player until they return.
    #[func]
    fn add_bot(&mut self, bot: GString, #[opt(default = -1)] seat: i64) -> Error {
        self.attempt(|node| {
            let (running, roster) = (node.running()?, Roster::built_in());
            let bot = roster.find(&bot.to_string()).map_err(Failure::invalid)?;
            Ok(running.game.add_bot(bot, narrow_unless("seat", seat, -1)?.map(PlayerId)).map(drop)?)
        })
    }

    /// Sends a guest out of the host's lobby.
    #[func]
    fn remove_player(&mut self, seat: i64) -> Error {
        self.attempt(|node| {
            let is_removed = node.running()?.game.game_mut().online()?.remove_player(PlayerId(narrow("seat", seat)?));
            is_removed
                .then_some(())
                .ok_or_else(|| Failure::unavailable("only the host can remove a guest, and only from the lobby"))
        })
    }

    /// Whether this side runs the online match, from its start or since its host was lost.
    #[func]
    fn is_host(&mut self) -> bool {
        self.running.as_mut().and_then(|running| running.online()).is_some_and(|online| online.is_host())
    }

    /// What the host calls the online match, which is usually the name of its map.
    #[func]
    fn get_title(&mut self) -> GString {
        self.running
            .as_mut()
            .and_then(|it| it.online())
            .map(|online| online.client().title().into())
            .unwrap_or_default()
    }

    /// A Dictionary for each seat, with `name`, `faction`, `team`, `is_ready` and `ping_ms`. That of a free seat is empty.
    #[func]
    fn get_lobby(&self) -> Array<VarDictionary> {
        let describe = |seat: SeatInfo| {
            record! {
                "name": seat.name,
                "faction": String::from_utf8_lossy(&seat.setup.choice).as_ref(),
                "team": seat.setup.team.map_or(-1, i64::from),
                "is_ready": seat.is_ready,
                "ping_ms": seat.round_trip.unwrap_or_default().as_millis() as i64,
            }
        };
        self.game().into_iter().flat_map(AnyMatch::seats).map(|seat| seat.map(describe).unwrap_or_default()).collect()
    }

    /// The factions of the match's rules. A guest has them from the first `lobby_changed` on.
    #[func]
    fn get_factions(&self) -> PackedStringArray {
        let rules = self.sight().map(|sight| sight.rules()).or_else(|| self.running.as_ref()?.lobby.rules.as_ref());
        strings(rules.into_iter().flat_map(|rules| &rules.factions).map(|faction| &faction.name))
    }

    /// An online match's `ping_ms`, `loss`, `delay_turns`, `stall_share` and `rollbacks`, and `waiting`, which says in words what
    /// holds it up, if anything does. Any other match has an empty Dictionary.
    #[func]
    fn get_network_stats(&mut self) -> VarDictionary {
        let seats = self.game().map(AnyMatch::seats).unwrap_or_default();
        let Some(online) = self.running.as_mut().and_then(|it| it.online()) else { return VarDictionary::new() };
        let (now, stats) = (online.now(), online.stats());
        let name = |seat: &PlayerId| seats.get(seat.index()).and_then(Option::as_ref).map_or("a player", |it| &it.name);
        let waiting = match online.client().waiting(now) {
            Some(Waiting::Paused(seat)) => format!("Paused by {}", name(&seat)),
            Some(Waiting::Players(late)) if !late.is_empty() => {
                format!("Waiting for {}", Vec::from_iter(late.iter().map(|(seat, _)| name(seat))).join(", "))
            }
            Some(_) => "Waiting for the host".into(),
            None => String::new(),
        };
        record! {
            "ping_ms": stats.round_trip.unwrap_or_default().as_millis() as i64,
            "loss": stats.up.map_or(0.0, |path| path.loss()),
            "delay_turns": stats.delay_turns,
            "stall_share": stats.stall_share(),
            "rollbacks": online.session().prediction_stats().forecast.rollbacks as i64,
            "waiting": waiting,
        }
    }

    /// Causes a desync on purpose, to try how a game deals with one. As this turn of an online match ends, this side adds one to
    /// a number of its state, such as `units.hp[7]`.
    #[func]
    fn inject_desync(&mut self, turn: i64, field: GString) -> Error {
        self.attempt(|node| {
            let (session, field) = (node.running()?.game.game_mut().online()?.session_mut(), field.to_string());
            if let Some(simulation) = session.simulation() {
                simulation.clone().inject_fault(&field).map_err(|it| Failure::of(Error::ERR_INVALID_PARAMETER, &it))?;
            }
            session.plan_fault(narrow("turn", turn)?, &field);
            Ok(())
        })
    }
}
