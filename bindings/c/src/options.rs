//! The structs that say which match to play, and how.

use std::{
    ffi::{c_char, c_void},
    time::Duration,
};

use phalanx::{
    LocalOptions, OnlineOptions, Recipe,
    bots::recipe::FileSource,
    engine::{MAX_TURNS, MatchSetup, PlayerId, Vectors, Workers},
    net::Delay,
};

use crate::{
    error::{Error, Result},
    own::Own,
    pointers::{Growable, array, narrow, read_sized, setting, text},
};

/// A file in memory. This struct never grows.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PhxFile {
    /// The path by which the setup or another file names it.
    pub path: *const c_char,
    /// Its contents.
    pub data: *const c_void,
    /// Their length in bytes.
    pub data_size: usize,
}

/// What is fixed for a match. A field that is zero, or an empty string, has its default.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PhxSetup {
    /// sizeof(PhxSetup)
    pub size: u32,
    /// The seats, up to 16. By default as many as the scenario names, or else 2.
    pub players: u32,
    /// Turns a second, from 5 to 120. By default 20.
    pub rate: u32,
    /// The most turns. By default the scenario's, or else 100,000,000.
    pub turn_limit: u32,
    /// The seed of the game's random numbers.
    pub seed: u64,
    /// The revision of the game's behaviour. By default the newest.
    pub revision: u32,
    /// For the RTS's "battle": the units in all. By default 2,000.
    pub units: u32,
    /// For the RTS: "skirmish", which is the default, "battle", "range" or the path of a TOML file.
    pub scenario: *const c_char,
    /// For the RTS: the path of a Tiled or a Moving AI map.
    pub map: *const c_char,
    /// For the RTS: the path of a rules file.
    pub rules: *const c_char,
    /// For the RTS: the path of a file of logic.
    pub logic: *const c_char,
    /// For the RTS: each seat's team. By default the scenario's, or what the players choose.
    pub teams: *const u8,
    /// The length of `teams`.
    pub team_count: usize,
    /// For the RTS: the factions of the first seats, by name.
    pub factions: *const *const c_char,
    /// The length of `factions`.
    pub faction_count: usize,
    /// For the RTS: files that take the place of those on the disk, such as the assets of a packed game.
    pub files: *const PhxFile,
    /// The length of `files`.
    pub file_count: usize,
    /// For your own game: its map or rules, in its own encoding. Every player's `create` gets them.
    pub data: *const c_void,
    /// Their length in bytes.
    pub data_size: usize,
}

/// Take no seat, and watch. A guest needs the spectators' ticket for that.
pub const PHX_OPTION_SPECTATE: u32 = 1;
/// Keep the match from starting until `phx_match_set_profile` is called without this flag.
pub const PHX_OPTION_NOT_READY: u32 = 2;
/// `team` is set.
pub const PHX_OPTION_TEAM: u32 = 4;
/// Online, only `seat` will do.
pub const PHX_OPTION_SEAT: u32 = 8;
/// Online, `delay` is fixed, and not chosen from the measured path.
pub const PHX_OPTION_FIXED_DELAY: u32 = 16;
/// Let the files in `folder` replace another match's.
pub const PHX_OPTION_OVERWRITE: u32 = 32;
/// For a host: list the match on the hub until it starts.
pub const PHX_OPTION_VISIBLE: u32 = 64;
/// Do not let the match go on at a guest if the host is lost.
pub const PHX_OPTION_NO_HANDOVER: u32 = 128;

/// One side's own settings. A field that is zero, or an empty string, has its default. Null stands for all the defaults.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PhxOptions {
    /// sizeof(PhxOptions)
    pub size: u32,
    /// Any of the PHX_OPTION_ flags.
    pub flags: u32,
    /// The player's seat in a local match, or online with PHX_OPTION_SEAT.
    pub seat: u32,
    /// The player's team, with PHX_OPTION_TEAM.
    pub team: u32,
    /// The turns before a command runs in a local match, or online with PHX_OPTION_FIXED_DELAY. At most 600.
    pub delay: u32,
    /// Online, the most turns to show before they have arrived. By default none.
    pub predict: u32,
    /// Online, the length of a frame, up to 100. With it, a frame's input is in the turn that the frame shows.
    pub frame_ms: u32,
    /// The threads that run the RTS and hash states. By default the caller's alone.
    pub threads: u32,
    /// What the others see, of up to 64 bytes. By default "player".
    pub name: *const c_char,
    /// The player's choice in the lobby. For the RTS it is a faction's name, without the final zero.
    pub choice: *const c_void,
    /// Its length in bytes.
    pub choice_size: usize,
    /// Online, where the replay, the hash log, any desync report and the seat's token go. By default there is none.
    pub folder: *const c_char,
    /// The game's hub, as `phalanx hub` prints it. It gives a host a code, and finds a guest's.
    pub hub: *const c_char,
    /// For a host: HOST:PORT for its tickets, where the others reach it by another address than it listens on.
    pub advertise: *const c_char,
    /// The game's name and version, for the files.
    pub build: *const c_char,
}

// SAFETY: it begins with its size, and holds only integers and raw pointers.
unsafe impl Growable for PhxSetup {}
// SAFETY: it begins with its size, and holds only integers and raw pointers.
unsafe impl Growable for PhxOptions {}

fn set(value: u32) -> Option<u32> {
    (value != 0).then_some(value)
}

/// `setup` must be null or valid, with all that it points to.
pub(crate) unsafe fn read_recipe(setup: *const PhxSetup) -> Result<Recipe> {
    // SAFETY: the caller vouches for the struct, its strings and its arrays, and all are copied here.
    unsafe {
        let setup = read_sized(setup, "setup")?;
        if setup.data_size > 0 {
            return Err(Error::argument("`data` is for a game of your own, and not for the RTS"));
        }
        let mut recipe = Recipe::new(setting(setup.scenario, "scenario")?.unwrap_or("skirmish"));
        recipe.map = setting(setup.map, "map")?.map(Into::into);
        recipe.rules = setting(setup.rules, "rules")?.map(Into::into);
        recipe.logic = setting(setup.logic, "logic")?.map(Into::into);
        recipe.teams = array(setup.teams, setup.team_count, "teams")?.into();
        for faction in array(setup.factions, setup.faction_count, "factions")? {
            recipe.factions.push(text(*faction, "factions[i]")?.into());
        }
        let mut files = Vec::new();
        for file in array(setup.files, setup.file_count, "files")? {
            let data = array(file.data.cast::<u8>(), file.data_size, "files[i].data")?;
            files.push((text(file.path, "files[i].path")?.into(), data.into()));
        }
        recipe.players = set(setup.players).map(|players| narrow(players, "players")).transpose()?;
        (recipe.rate, recipe.turns, recipe.usual_turns) = (set(setup.rate), set(setup.turn_limit), Some(MAX_TURNS));
        (recipe.seed, recipe.revision, recipe.units) = (setup.seed, set(setup.revision), set(setup.units));
        recipe.files = FileSource::in_memory(files);
        Ok(recipe)
    }
}

/// `setup` must be null or valid, with all that it points to.
pub(crate) unsafe fn read_own_setup(setup: *const PhxSetup) -> Result<MatchSetup<crate::own::Bytes>> {
    // SAFETY: the caller vouches for the struct and its data, and both are copied here.
    let (given, data) = unsafe {
        let given = read_sized(setup, "setup")?;
        (given, array(given.data.cast::<u8>(), given.data_size, "data")?.to_vec())
    };
    let has_paths = [given.scenario, given.map, given.rules, given.logic].iter().any(|path| !path.is_null());
    if has_paths || given.units != 0 || [given.team_count, given.faction_count, given.file_count] != [0; 3] {
        return Err(Error::argument("the setup has a field that is for the RTS: pass your game's own part as `data`"));
    }
    let mut setup = MatchSetup::new::<Own>(narrow(set(given.players).unwrap_or(2), "players")?, data.into());
    setup.terms.rate = set(given.rate).map_or(Ok(setup.terms.rate), TryInto::try_into)?;
    setup.terms.turn_limit = set(given.turn_limit).unwrap_or(MAX_TURNS);
    (setup.seed, setup.revision) = (given.seed, set(given.revision).unwrap_or(setup.revision));
    setup.terms.check()?;
    Ok(setup)
}

/// The player's name, team, choice and readiness, with defaults for the rest. `options` must be null or valid, with those.
pub(crate) unsafe fn read_profile(options: *const PhxOptions) -> Result<OnlineOptions> {
    let mut online = OnlineOptions::new("player");
    if !options.is_null() {
        // SAFETY: the caller vouches for the struct, its name and its choice, and all are copied here.
        let (given, name, choice) = unsafe {
            let given = read_sized(options, "options")?;
            (given, setting(given.name, "name")?, array(given.choice.cast::<u8>(), given.choice_size, "choice")?)
        };
        (online.name, online.seat.choice) = (name.map_or(online.name, Into::into), choice.into());
        online.seat.team = (given.flags & PHX_OPTION_TEAM != 0).then(|| narrow(given.team, "team")).transpose()?;
        online.is_ready = given.flags & PHX_OPTION_NOT_READY == 0;
    }
    Ok(online)
}

/// A caller's options, checked and copied.
pub(crate) struct Options {
    pub online: OnlineOptions,
    seat: PlayerId,
    delay: u32,
}

impl Options {
    /// `options` must be null or valid, with all that it points to.
    pub unsafe fn read(options: *const PhxOptions) -> Result<Self> {
        // SAFETY: the caller's promise covers it.
        let mut online = unsafe { read_profile(options)? };
        if options.is_null() {
            return Ok(Self { online, seat: PlayerId(0), delay: 0 });
        }
        // SAFETY: the caller vouches for the struct and its strings, and all are copied before this returns.
        let (given, folder, hub, advertise, build) = unsafe {
            let given = read_sized(options, "options")?;
            (
                given,
                setting(given.folder, "folder")?,
                setting(given.hub, "hub")?,
                setting(given.advertise, "advertise")?,
                setting(given.build, "build")?,
            )
        };
        if given.flags >= PHX_OPTION_NO_HANDOVER << 1 {
            return Err(Error::argument(format!("`flags` is {:#x}, which has an unknown flag", given.flags)));
        }
        let (has, seat) = (|flag: u32| given.flags & flag != 0, PlayerId(narrow(given.seat, "seat")?));
        (online.required_seat, online.folder) = (has(PHX_OPTION_SEAT).then_some(seat), folder.map(Into::into));
        online.spectate = has(PHX_OPTION_SPECTATE);
        (online.overwrite, online.visible) = (has(PHX_OPTION_OVERWRITE), has(PHX_OPTION_VISIBLE));
        online.handover = !has(PHX_OPTION_NO_HANDOVER);
        online.client.delay = if has(PHX_OPTION_FIXED_DELAY) { Delay::Turns(given.delay) } else { Delay::Auto };
        (online.client.predict, online.client.frame) = (given.predict, Duration::from_millis(given.frame_ms.into()));
        online.client.check().map_err(|error| Error::argument(error.to_string()))?;
        online.hub = hub.map(|hub| parse(hub, "hub")).transpose()?;
        online.advertise = advertise.map(|address| parse(address, "advertise")).transpose()?;
        online.build = build.map_or(online.build, Into::into);
        if given.threads > 1 {
            let workers = Workers::new(given.threads as usize, Vectors::Auto);
            online.workers = workers.map_err(|error| Error::argument(format!("`threads`: {error}")))?;
        }
        Ok(Self { online, seat, delay: given.delay })
    }

    /// The same options, for a match that is not online.
    pub fn local(&self) -> Result<LocalOptions> {
        if self.online.folder.is_some() {
            return Err(Error::argument("only an online match has a `folder`: a local one has phx_match_save_replay"));
        }
        let mut local = LocalOptions::new(&self.online.name);
        (local.player, local.delay) = ((!self.online.spectate).then_some(self.seat), self.delay);
        (local.workers, local.build) = (self.online.workers.clone(), self.online.build.clone());
        Ok(local)
    }
}

fn parse<T: std::str::FromStr<Err: std::fmt::Display>>(text: &str, name: &str) -> Result<T> {
    text.parse().map_err(|error| Error::argument(format!("`{name}`: {error}")))
}
