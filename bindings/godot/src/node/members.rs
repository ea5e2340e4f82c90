//! The node's constants, its signals, and the accessors of its properties. The `godot` crate wants them in one block.

use phalanx::{
    AnyMatch, OnlineMatch,
    engine::{
        PlayerId,
        rts::{UnitId, World},
    },
};

use super::*;
use crate::{drawing::looks, failure::narrow_unless, ground, seat_number, sight::Sight};

#[godot_api]
impl PhalanxMatch {
    /// There is no match.
    #[constant]
    pub(super) const STATE_IDLE: i64 = 0;
    /// The hub or the host has not answered yet.
    #[constant]
    pub(super) const STATE_CONNECTING: i64 = 1;
    /// Seats are empty or not ready.
    #[constant]
    pub(super) const STATE_LOBBY: i64 = 2;
    /// The players are loading the match, or this one is catching up with it.
    #[constant]
    pub(super) const STATE_LOADING: i64 = 3;
    /// The turns are running. A replay stays in this state at its end.
    #[constant]
    pub(super) const STATE_PLAYING: i64 = 4;
    /// The match has ended, and its files are being completed.
    #[constant]
    pub(super) const STATE_CLOSING: i64 = 5;
    /// `finished` has been emitted. The last state can still be read and drawn.
    #[constant]
    pub(super) const STATE_OVER: i64 = 6;
    /// There is no match.
    #[constant]
    const MODE_NONE: i64 = 0;
    /// The match runs on this machine alone.
    #[constant]
    const MODE_LOCAL: i64 = 1;
    /// The match is hosted or joined.
    #[constant]
    const MODE_ONLINE: i64 = 2;
    /// A replay is open.
    #[constant]
    const MODE_REPLAY: i64 = 3;
    /// A flag in an instance's custom data. It is in `selection`.
    #[constant]
    const UNIT_SELECTED: i64 = looks::SELECTED as i64;
    /// A flag in an instance's custom data. It is under construction.
    #[constant]
    const UNIT_UNFINISHED: i64 = looks::UNFINISHED as i64;
    /// A flag in an instance's custom data. It is out of sight, and shown as it was last seen.
    #[constant]
    const UNIT_REMEMBERED: i64 = looks::REMEMBERED as i64;
    /// A flag in an instance's custom data. Its type is cloaked.
    #[constant]
    const UNIT_CLOAKED: i64 = looks::CLOAKED as i64;
    /// A flag in an instance's custom data. It is walking.
    #[constant]
    const UNIT_MOVING: i64 = looks::MOVING as i64;
    /// A flag in an instance's custom data. It is in the air.
    #[constant]
    const UNIT_FLYING: i64 = looks::FLYING as i64;
    /// A flag in an instance's custom data. It is a worker with a load.
    #[constant]
    const UNIT_CARRYING: i64 = looks::CARRYING as i64;
    /// A flag in an instance's custom data. It is a deposit.
    #[constant]
    const UNIT_DEPOSIT: i64 = looks::DEPOSIT as i64;
    /// A flag in `get_ground_image`. Nothing walks there.
    #[constant]
    const GROUND_BLOCKED: i64 = ground::BLOCKED as i64;
    /// A flag in `get_ground_image`. It is water.
    #[constant]
    const GROUND_WATER: i64 = ground::WATER as i64;
    /// A flag in `get_ground_image`. Nothing is seen through it.
    #[constant]
    const GROUND_BLOCKS_SIGHT: i64 = ground::BLOCKS_SIGHT as i64;

    /// `state` has changed.
    #[signal]
    fn state_changed(state: i64);
    /// Somebody has come, gone or changed a choice. Read `get_lobby`.
    #[signal]
    fn lobby_changed();
    /// The hub has given this host a code.
    #[signal]
    fn code_received(code: GString);
    /// The match is loaded, so its map, rules and units can be read.
    #[signal]
    fn started();
    /// What is shown has changed: by turns, a rollback, a seek or another `viewpoint`.
    #[signal]
    fn view_changed();
    /// `turn` has changed. If several turns run in a frame, it comes once.
    #[signal]
    fn turn_shown(turn: i64);
    /// Something has happened that the player may know of. It comes once, however often its turn runs.
    ///
    /// `kind` is `spawned`, `built`, `fired`, `hit`, `died`, `delivered`, `refused`, `defeated`, `judged`, `teleported`, `changed`,
    /// `researched`, `cast`, `entered`, `unloaded`, `rewarded`, `affected`, `removed` or `told`. `unit` is whom it is about, with its
    /// `player` and `type`, and `other` is its target, its attacker or its carrier. Both are -1 if unknown. `position` is there if it
    /// is known. `name` is a resource, some research, an ability or a status. `amount` is the damage or the load, or 1 for a shot
    /// that hit. `text` is a reason or a message. With `is_predicted`, its `id` comes again in `event_confirmed` or `event_cancelled`.
    #[signal]
    fn event_happened(event: VarDictionary);
    /// A predicted event has really happened.
    #[signal]
    fn event_confirmed(id: i64);
    /// A predicted event has not happened after all.
    #[signal]
    fn event_cancelled(id: i64);
    /// A line of chat, this side's own included. `player` is -1 for a spectator. Never show it as BBCode.
    #[signal]
    fn chat_received(sender: GString, text: GString, player: i64);
    /// Another player has left or lost the connection. They may return.
    #[signal]
    fn player_dropped(player: i64, reason: GString);
    /// The host was lost, and the match goes on at another player.
    #[signal]
    fn host_changed();
    /// The players' states differed after this turn. `reports` are files for `phalanx bisect`. `finished` follows, unless a referee has healed it.
    #[signal]
    fn desynced(turn: i64, reports: PackedStringArray);
    /// The match is over, and its files are complete. `ending` is `completed`, `left`, `desync` or `failed`, and `text` says more.
    /// The result also has `winners`, `turns`, the final `hash`, and the files `replay` and `reports`.
    #[signal]
    fn finished(result: VarDictionary);
    /// A call or the match has failed. If nothing is connected to this, the message goes to Godot's log.
    #[signal]
    fn failed(message: GString);

    #[func]
    pub(super) fn set_player_name(&mut self, name: GString) {
        self.change_profile(name, |node| &mut node.player_name);
    }

    #[func]
    pub(super) fn set_faction(&mut self, faction: GString) {
        self.change_profile(faction, |node| &mut node.faction);
    }

    #[func]
    pub(super) fn set_team(&mut self, team: i64) {
        self.change_profile(team, |node| &mut node.team);
    }

    #[func]
    pub(super) fn get_mode(&self) -> i64 {
        match self.game() {
            Some(AnyMatch::Local(_)) => Self::MODE_LOCAL,
            Some(AnyMatch::Replay(_)) => Self::MODE_REPLAY,
            None if self.look_up.is_none() => Self::MODE_NONE,
            _ => Self::MODE_ONLINE,
        }
    }

    #[func]
    pub(super) fn get_player(&self) -> i64 {
        seat_number(self.game().and_then(AnyMatch::player))
    }

    #[func]
    pub(super) fn get_viewpoint(&self) -> i64 {
        self.sight().map_or(self.get_player(), |sight| seat_number(sight.viewer))
    }

    #[func]
    pub(super) fn set_viewpoint(&mut self, seat: i64) {
        self.attempt(|node| {
            let running = node.running()?;
            running.game.watch(narrow_unless("viewpoint", seat, -1)?.map(PlayerId))?;
            running.drawing.invalidate();
            node.signals.push("view_changed", &[]);
            Ok(())
        });
    }

    #[func]
    pub(super) fn get_turn(&self) -> i64 {
        self.running.as_ref().map_or(0, |running| running.turn().into())
    }

    #[func]
    pub(super) fn get_turn_count(&self) -> i64 {
        self.game().and_then(|game| game.length().or(Some(game.setup()?.terms.turn_limit))).unwrap_or(0).into()
    }

    #[func]
    pub(super) fn get_rate(&self) -> i64 {
        self.game().and_then(AnyMatch::setup).map_or(0, |setup| setup.terms.rate.per_second().into())
    }

    #[func]
    pub(super) fn get_paused(&self) -> bool {
        self.running.as_ref().is_some_and(|it| if it.is_online() { it.game.game().is_paused() } else { it.is_paused })
    }

    #[func]
    pub(super) fn set_paused(&mut self, is_paused: bool) {
        self.attempt(|node| {
            let running = node.running()?;
            if !running.has_result {
                running.game.game_mut().set_paused(is_paused)?;
                running.is_paused = is_paused;
            }
            Ok(())
        });
    }

    #[func]
    pub(super) fn get_speed(&self) -> f64 {
        self.game().map_or(1.0, AnyMatch::speed)
    }

    #[func]
    pub(super) fn set_speed(&mut self, speed: f64) {
        self.attempt(|node| Ok(node.running()?.game.game_mut().set_speed(speed)?));
    }

    #[func]
    pub(super) fn get_selection(&self) -> PackedInt64Array {
        let Some((running, sight)) = self.running.as_ref().zip(self.sight()) else { return PackedInt64Array::new() };
        let shown = running.drawing.selection().iter().filter_map(|id| sight.unit(*id));
        shown.filter(|unit| unit.inside().is_none()).map(|unit| i64::from(unit.id.0)).collect()
    }

    #[func]
    pub(super) fn set_selection(&mut self, units: PackedInt64Array) {
        if let Some(running) = &mut self.running {
            running.drawing.select(known_ids(&units));
        }
    }

    #[func]
    pub(super) fn get_ticket(&self) -> GString {
        self.online().map(|online| GString::from(&online.ticket().to_string())).unwrap_or_default()
    }

    #[func]
    pub(super) fn get_spectator_ticket(&self) -> GString {
        self.online()
            .and_then(OnlineMatch::spectator_ticket)
            .map(|it| GString::from(&it.to_string()))
            .unwrap_or_default()
    }

    #[func]
    pub(super) fn get_code(&self) -> GString {
        self.running.as_ref().map(|running| GString::from(&running.lobby.code)).unwrap_or_default()
    }
}

/// For a question about units, in which a number that is no id names nothing.
pub(super) fn known_ids(units: &PackedInt64Array) -> Vec<UnitId> {
    units.as_slice().iter().filter_map(|id| u32::try_from(*id).ok()).map(UnitId).collect()
}

impl PhalanxMatch {
    pub(super) fn game(&self) -> Option<&AnyMatch<World>> {
        self.running.as_ref().map(|running| running.game.game())
    }

    pub(super) fn online(&self) -> Option<&OnlineMatch<World>> {
        if let AnyMatch::Online(online) = self.game()? { Some(online) } else { None }
    }

    pub(super) fn sight(&self) -> Option<Sight<'_>> {
        Sight::of(&self.running.as_ref()?.game)
    }

    /// In a lobby a bad value is refused at once. Otherwise the start of the next match checks it.
    fn change_profile<T>(&mut self, value: T, property: fn(&mut Self) -> &mut T) {
        let old = std::mem::replace(property(self), value);
        if matches!(self.state, Self::STATE_CONNECTING | Self::STATE_LOBBY) {
            self.attempt(|node| {
                let rules = node.running.as_ref().and_then(|running| running.lobby.rules.as_ref());
                let checked = node.profile().and_then(|profile| rules.map_or(Ok(()), |rules| profile.check(rules)));
                checked.inspect_err(|_| *property(node) = old)
            });
        }
    }
}
