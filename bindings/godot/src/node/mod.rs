//! The class `PhalanxMatch`: its properties here, its constants and signals in `members`, and its methods by subject.

mod frame;
mod playing;
mod reading;
mod starting;

use godot::{classes::notify::NodeNotification, prelude::*};
use starting::LookUp;

use crate::{
    running::{Running, Signals},
    setup::PhalanxSetup,
};

const COLORS: [u32; 16] = [
    0x3d8bf2, 0xe5483c, 0x3fc4a8, 0xf2c53d, 0xa868e8, 0xf28b30, 0x74c943, 0xf078b8, 0x2b4fa8, 0x8f2a2a, 0x1f7a6e,
    0xb8a878, 0x5e3a96, 0x8a5a34, 0x2f7030, 0xf0f0f0,
];

/// A match of Phalanx's RTS: alone against bots, online, or from a replay. It runs by itself while it is in the tree.
///
/// Begin with `start_local`, `host`, `join` or `open_replay`. Draw with `fill_multimesh`, and give orders with `submit`. Places are
/// in cells, and every method tells only of what the player may know. A call that fails returns an error, sets `error_message`
/// and emits `failed`. Freeing the node leaves the match and completes its files.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct PhalanxMatch {
    /// What `start_local` and `host` play.
    #[export]
    setup: Option<Gd<PhalanxSetup>>,
    /// The bots of a local match: one name for all other seats, or one for each seat. The names are `veteran`, `boom`, `rush`, `random`,
    /// `marksman` and `idle`. If it is empty they are the scenario's, or else `random`.
    #[export]
    bots: PackedStringArray,
    /// Where the next match's replay, hash log and desync reports go, such as `user://matches/17`. A folder holds one match.
    /// A local match writes its replay there as it ends. If it is empty, only desync reports are kept, in `user://desyncs`.
    #[export]
    folder: GString,
    /// Lets the next match replace another's files in `folder`.
    #[export]
    overwrite: bool,
    /// The threads of the next match's simulation. Their number never changes a result.
    #[export(range = (1.0, 256.0))]
    #[init(val = 1)]
    threads: i64,
    /// The kinds of event that `event_happened` tells of. If it is empty, those are all. Large battles have many `fired` and `hit`.
    #[export]
    event_kinds: PackedStringArray,

    /// The name that the others see, of up to 64 bytes. It can change in the lobby.
    #[export_group(name = "Player")]
    #[export]
    #[var(set)]
    #[init(val = "player".into())]
    player_name: GString,
    /// One of the rules' factions. If it is empty, the seats take them in turn. It can change in the lobby.
    #[export]
    #[var(set)]
    faction: GString,
    /// The player's team, or -1 for none. It can change in the lobby.
    #[export(range = (-1.0, 15.0))]
    #[var(set)]
    #[init(val = -1)]
    team: i64,
    /// An online match starts when every seat is taken and ready. Turn this off to stay in the lobby.
    #[export]
    #[init(val = true)]
    player_ready: bool,
    /// Takes no seat in the next match, and watches. To join like that takes the host's `spectator_ticket`.
    #[export]
    spectate: bool,

    /// The address and UDP port on which a host listens. Port 0 picks a free one.
    #[export_group(name = "Network")]
    #[export]
    #[init(val = "0.0.0.0:0".into())]
    listen_address: GString,
    /// The address for a host's tickets, where the others reach it by another than it listens on.
    #[export]
    advertised_address: GString,
    /// The line that `phalanx hub` wrote. With it a host gets a `code`, and a guest can join by one. If it is empty, no server is contacted.
    #[export]
    hub: GString,
    /// The most turns of the next match to show before they have arrived. 8 removes the input delay on most links.
    #[export(range = (0.0, 128.0))]
    predict_turns: i64,
    /// The turns between an order and its effect in the next match. With -1 that follows the link, and is none in a local match.
    #[export(range = (-1.0, 600.0))]
    #[init(val = -1)]
    input_delay: i64,
    /// Lets another player take the match over if its host is lost. The players then learn each other's addresses.
    #[export]
    #[init(val = true)]
    handover: bool,

    /// The color of each seat's instances in `fill_multimesh`.
    #[export_group(name = "Drawing")]
    #[export]
    #[init(val = COLORS.iter().map(|rgb| Color::from_u32_rgba(rgb << 8 | 0xff, ColorChannelOrder::RGBA)).collect())]
    player_colors: PackedColorArray,
    /// The color of deposits and creeps.
    #[export]
    #[init(val = Color::from_rgb(0.75, 0.68, 0.5))]
    neutral_color: Color,
    /// How far each level of the map's ground lifts an instance in 3D, in cells.
    #[export]
    height_step: f32,

    /// One of the `STATE_` constants. It is read-only.
    #[var(no_set)]
    state: i64,
    /// One of the `MODE_` constants. It is read-only.
    #[var(get, no_set)]
    mode: PhantomVar<i64>,
    /// This side's seat, or -1 if it has none. It is read-only.
    #[var(get, no_set)]
    player: PhantomVar<i64>,
    /// The seat whose fog is shown, or -1 for none. Only one who has no seat can set it.
    #[var(get, set)]
    viewpoint: PhantomVar<i64>,
    /// How many turns are shown, with those that are predicted. It is read-only.
    #[var(get, no_set)]
    turn: PhantomVar<i64>,
    /// The length of a replay, or the turn limit of a match. It is read-only.
    #[var(get, no_set)]
    turn_count: PhantomVar<i64>,
    /// The turns in a second, or 0 until the match is loaded. It is read-only.
    #[var(get, no_set)]
    rate: PhantomVar<i64>,
    /// Whether the match is paused. Online, setting it asks the relay, so it changes a moment later. A paused scene tree holds a
    /// local match and a replay too, but never an online match.
    #[var(get, set)]
    paused: PhantomVar<bool>,
    /// How fast a local match or a replay runs, from 1/64 to 64.
    #[var(get, set)]
    speed: PhantomVar<f64>,
    /// The ids of the units that get `UNIT_SELECTED` in `fill_multimesh`. Those that die or vanish drop out of it.
    #[var(get, set)]
    selection: PhantomVar<PackedInt64Array>,
    /// What lets another player `join` this online match. Whoever has it can take a free seat. It is read-only.
    #[var(get, no_set)]
    ticket: PhantomVar<GString>,
    /// A host's ticket for those who may only watch. It is read-only.
    #[var(get, no_set)]
    spectator_ticket: PhantomVar<GString>,
    /// A host's short code, once its `hub` has answered. It is read-only.
    #[var(get, no_set)]
    code: PhantomVar<GString>,
    /// Why the last call that failed did so. It is read-only.
    #[var(no_set)]
    error_message: GString,

    running: Option<Running>,
    look_up: Option<LookUp>,
    signals: Signals,
    /// The signal whose handlers are running, if any.
    emitting: Option<&'static str>,
    base: Base<Node>,
}

#[godot_api]
impl INode for PhalanxMatch {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE => self.follow_tree(true),
            NodeNotification::EXIT_TREE => self.follow_tree(false),
            // If a handler frees the node in the middle of one of its methods, Godot does not get as far as the drop.
            NodeNotification::PREDELETE => self.running = None,
            _ => {}
        }
    }
}

// It needs a macro that the derive above makes.
mod members;
