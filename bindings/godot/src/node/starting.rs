//! The ways into a match, and out of it.

use std::{io::Cursor, time::Duration};

use godot::{global::Error, prelude::*};
use phalanx::{
    AnyMatch, LocalMatch, LocalOptions, OnlineError, OnlineMatch, OnlineOptions, ReplayMatch, ResumePoint, SavedMatch,
    bots::{Roster, recipe::Prepared, render::RtsMatch},
    engine::{Vectors, Workers, rts::World},
    folder::{self, OutDir},
    net::{
        Delay,
        quic::{Code, Driver, HubError, Pending, Ticket},
    },
};

use super::PhalanxMatch;
use crate::{
    failure::{Failure, Result, coded, narrow, narrow_unless},
    paths,
    running::{Running, failed_result, lobby::Profile},
};

/// A turn that is due stays open for this long, so that it takes in the input of a frame at 60 Hz.
const FRAME: Duration = Duration::from_millis(17);

/// A code that the hub is being asked for, so that no frame waits for the answer.
pub struct LookUp {
    answer: Pending<std::result::Result<Ticket, HubError>>,
    options: OnlineOptions,
    _driver: Driver,
}

#[godot_api(secondary)]
impl PhalanxMatch {
    /// Starts `setup` on this machine alone. The player has seat 0, and `bots` have the others.
    ///
    /// Like each way to begin, it closes the node's earlier match once the new one has begun.
    #[func]
    fn start_local(&mut self) -> Error {
        self.attempt(|node| {
            let (Prepared { mut setup, map_name, bots, .. }, options) = (node.prepare()?, node.local_options()?);
            if !node.spectate {
                setup.seats = vec![node.profile()?.seat];
            }
            let mut local = LocalMatch::<World>::start(&setup, options).map_err(coded(Error::ERR_INVALID_DATA))?;
            let metadata = local.metadata_mut();
            (metadata.map, metadata.date) = (map_name, folder::metadata().date);
            let mut game = RtsMatch::new(local);
            let own = Vec::from_iter(node.bots.as_slice().iter().map(ToString::to_string));
            let (names, seats) = (if own.is_empty() { bots } else { own }, setup.terms.players);
            if names.len() > 1 && names.len() != usize::from(seats) {
                return Err(Failure::invalid(format!("bots needs one name, or one for each of {seats} seats")));
            }
            let (roster, player) = (Roster::built_in(), game.game().player());
            for seat in setup.terms.seats().filter(|seat| Some(*seat) != player) {
                let name = names.get(seat.index()).or(names.first()).map_or("random", String::as_str);
                game.add_bot(roster.find(name).map_err(Failure::invalid)?, Some(seat))?;
            }
            node.claim_folder().map(|folder| node.begin(Running::new(game, folder)))
        })
    }

    /// Goes on from a file of `save_game`, with its bots.
    #[func]
    fn load_game(&mut self, path: GString) -> Error {
        self.attempt(|node| {
            let loaded = LocalMatch::<World>::load_from(paths::existing(&path)?, node.local_options()?);
            let mut game = RtsMatch::new(loaded.map_err(|it| Failure::of(Error::ERR_FILE_CORRUPT, &it).about(&path))?);
            game.restore_bots(&Roster::built_in())?;
            node.claim_folder().map(|folder| node.begin(Running::new(game, folder)))
        })
    }

    /// Plays a replay, without fog until `viewpoint` is set. It stops at `turn_count`, and can `seek` at any time.
    #[func]
    fn open_replay(&mut self, path: GString) -> Error {
        self.attempt(|node| {
            let (file, options) = (paths::readable(&path), node.local_options()?);
            let opened = match paths::read_resource(&file) {
                Some(bytes) => bytes.map_err(Into::into).and_then(|it| ReplayMatch::read(Cursor::new(it), &options)),
                None => ReplayMatch::<World>::open(paths::existing(&path)?, &options),
            };
            let replay = opened.map_err(|error| Failure::of(Error::ERR_FILE_CORRUPT, &error).about(&path))?;
            node.begin(Running::new(RtsMatch::new(replay), None));
            Ok(())
        })
    }

    /// Opens a lobby for `setup` on `listen_address`, and takes its first seat. The others `join` with `ticket` or `code`.
    #[func]
    fn host(&mut self) -> Error {
        self.attempt(|node| {
            let (Prepared { setup, map_name, .. }, mut options) = (node.prepare()?, node.online_options()?);
            options.relay.title = map_name;
            node.begin_online(OnlineMatch::host(&node.listen_address.to_string(), &setup, options)?);
            Ok(())
        })
    }

    /// Like `host`, for a match that goes on from the end of its replay. Each player gets the seat that had their name.
    #[func]
    fn resume(&mut self, replay_path: GString) -> Error {
        self.attempt(|node| {
            let options = node.online_options()?;
            let saved =
                SavedMatch::<World>::open(paths::existing(&replay_path)?, ResumePoint::default(), &options.workers);
            let saved = saved.map_err(OnlineError::from)?;
            node.begin_online(OnlineMatch::resume(&node.listen_address.to_string(), &saved, options)?);
            Ok(())
        })
    }

    /// Starts to join a match, and returns at once. A code needs `hub`. If the match cannot be reached, `finished` says why.
    ///
    /// It takes the player's old seat back if `folder` is the same as then, or without a folder if `player_name` is.
    #[func]
    fn join(&mut self, ticket_or_code: GString) -> Error {
        self.attempt(|node| {
            let (text, mut options) = (ticket_or_code.to_string(), node.online_options()?);
            let joined = node.running.as_mut().filter(|it| !it.has_result).and_then(Running::online);
            if joined
                .zip(text.trim().parse::<Ticket>().ok())
                .is_some_and(|(online, it)| online.ticket().id() == it.id())
            {
                return Err(Failure::unavailable("this node is in that match already"));
            }
            // A player who asks for a faction is ready only once the host's rules have proved to have it.
            options.is_ready &= options.seat.choice.is_empty();
            let (Ok(code), Some(hub)) = (text.parse::<Code>(), &options.hub) else {
                node.begin_online(OnlineMatch::join(text.trim(), options)?);
                return Ok(());
            };
            let driver = Driver::start().map_err(OnlineError::Thread)?;
            let answer = hub.look_up(&driver, code);
            node.discard();
            node.look_up = Some(LookUp { answer, options, _driver: driver });
            node.update_state();
            Ok(())
        })
    }

    /// Leaves the match without waiting. `finished` follows, and the last state can still be drawn.
    #[func]
    fn leave(&mut self) {
        if self.look_up.is_some() {
            let mut result = failed_result("this client left the match");
            result.set("ending", "left");
            self.end_look_up(result);
        } else if let Some(running) = &mut self.running {
            running.leave();
        }
        self.emit_signals();
    }

    /// Leaves the match, waits until its files are complete and the others are told, and forgets it. It emits no `finished`.
    #[func]
    fn close(&mut self) {
        self.discard();
        self.update_state();
        self.emit_signals();
    }
}

impl PhalanxMatch {
    pub(super) fn profile(&self) -> Result<Profile> {
        Profile::new(self.player_name.to_string(), self.faction.to_string(), self.team, self.player_ready)
    }

    fn prepare(&self) -> Result<Prepared> {
        let missing = || Failure { code: Error::ERR_UNCONFIGURED, message: "the property `setup` is empty".into() };
        let prepared = self.setup.as_ref().ok_or_else(missing)?.bind().prepare()?;
        self.profile()?.check(&prepared.setup.game.rules).map(|()| prepared)
    }

    fn workers(&self) -> Result<Workers> {
        Workers::new(narrow("threads", self.threads)?, Vectors::default())
            .map_err(|it| Failure::invalid(it).about("threads"))
    }

    fn local_options(&self) -> Result<LocalOptions> {
        let mut options = LocalOptions::new(&self.player_name.to_string());
        options.player = options.player.filter(|_| !self.spectate);
        options.delay = narrow_unless("input_delay", self.input_delay, -1)?.unwrap_or(0);
        options.workers = self.workers()?;
        Ok(options)
    }

    fn online_options(&self) -> Result<OnlineOptions> {
        fn parse<T: std::str::FromStr<Err: ToString>>(name: &str, text: &GString) -> Result<Option<T>> {
            let parsed = (!text.is_empty()).then(|| text.to_string().trim().parse()).transpose();
            parsed.map_err(|error| Failure::invalid(error).about(name))
        }
        let profile = self.profile()?;
        let mut options = OnlineOptions::new(&profile.name);
        (options.seat, options.is_ready, options.spectate) = (profile.seat, profile.is_ready, self.spectate);
        (options.workers, options.overwrite, options.handover) = (self.workers()?, self.overwrite, self.handover);
        options.folder = (!self.folder.is_empty()).then(|| paths::global(&self.folder));
        (options.hub, options.advertise) =
            (parse("hub", &self.hub)?, parse("advertised_address", &self.advertised_address)?);
        options.client.delay = narrow_unless("input_delay", self.input_delay, -1)?.map_or(Delay::Auto, Delay::Turns);
        (options.client.predict, options.client.frame) = (narrow("predict_turns", self.predict_turns)?, FRAME);
        options.client.check().map_err(Failure::invalid)?;
        Ok(options)
    }

    /// A local match's folder. It is tried now, so that nobody plays a match whose replay cannot be kept.
    fn claim_folder(&mut self) -> Result<Option<OutDir>> {
        let path = paths::global(&self.folder);
        if self.running.as_ref().is_some_and(|running| running.saves_in(&path)) {
            if !self.overwrite {
                return Err(Failure::invalid("folder is that of the running match: choose another, or set overwrite"));
            }
            self.discard();
        }
        let claim = || {
            let mut folder = OutDir::claim(&path, self.overwrite)?;
            folder.prepare()?;
            folder.lock(Duration::ZERO)?;
            folder.clear().map_err(folder::cannot_create(folder.path())).map(|()| folder)
        };
        (!self.folder.is_empty()).then(claim).transpose().map_err(coded(Error::ERR_FILE_CANT_WRITE))
    }

    /// Ends the present match, and drops the signals that it still owes.
    fn discard(&mut self) {
        self.look_up = None;
        self.signals.0.retain(|(name, _)| *name == "failed");
        if let Some(Err(failure)) = self.running.take().filter(|it| !it.has_result).map(|mut it| it.finish()) {
            self.note_failure(failure);
        }
    }

    fn begin(&mut self, running: Running) {
        self.discard();
        self.running = Some(running);
        self.step(|_| Ok(true));
    }

    fn begin_online(&mut self, online: OnlineMatch<World>) {
        self.begin(Running::new(RtsMatch::new(AnyMatch::from(online)), None));
    }

    pub(super) fn poll_look_up(&mut self) {
        let Some((answer, options)) =
            self.look_up.as_mut().and_then(|it| Some((it.answer.poll()?, it.options.clone())))
        else {
            return;
        };
        match answer.map_err(OnlineError::from).and_then(|ticket| OnlineMatch::join(&ticket.to_string(), options)) {
            Ok(online) => self.begin_online(online),
            Err(error) => {
                self.note_failure(error.into());
                self.end_look_up(failed_result(&self.error_message.to_string()));
            }
        }
    }

    fn end_look_up(&mut self, result: VarDictionary) {
        self.look_up = None;
        self.set_state(Self::STATE_OVER);
        self.signals.push("finished", vslice![result]);
    }
}
