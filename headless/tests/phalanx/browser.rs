//! The browser's client and a gateway, without a browser: the client's back end runs here, over WebSocket on loopback.

use std::{
    collections::HashMap,
    net::{Ipv4Addr, SocketAddr, TcpStream},
    thread::sleep,
    time::{Duration, Instant},
};

use phalanx::{
    Clock, OnlineMatch, OnlineOptions, Recipe,
    engine::{
        MatchSetup,
        rts::{Setup, World},
    },
    net::{
        Relay, RelayConfig, Succession,
        browser::{Action, MAX_FRAME_BYTES},
        quic::{Driver, Gateway, GatewayConfig, HostedMatch, Server},
    },
    replays::DesyncReport,
    viewer::RtsScreen,
};
use phalanx_web::{Answer, Backend, NewMatch};
use serde_json::{Value, json};
use socket2::{Domain, Socket, Type};
use tungstenite::{Message, WebSocket};

const FREE: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

fn connect(from: Ipv4Addr, to: SocketAddr) -> Option<WebSocket<TcpStream>> {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    socket.bind(&SocketAddr::from((from, 0)).into()).unwrap();
    socket.connect(&to.into()).ok()?;
    socket.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    tungstenite::client(format!("ws://{to}/"), socket.into()).ok().map(|(socket, _)| socket)
}

struct Page {
    backend: Box<dyn Backend>,
    from: Ipv4Addr,
    channels: HashMap<u32, WebSocket<TcpStream>>,
    status: Value,
    frame: Value,
}

fn setup_for(scenario: &str, players: u8) -> MatchSetup<Setup> {
    let mut recipe = Recipe::new(scenario);
    (recipe.players, recipe.units) = (Some(players), (scenario == "battle").then_some(30));
    recipe.prepare().unwrap().0
}

impl Page {
    fn start(request: Value) -> Self {
        let prepare =
            |_| Ok(NewMatch { setup: setup_for("skirmish", 2), title: String::new(), bots: vec!["idle".into()] });
        let backend = phalanx_web::start::<RtsScreen<World>>(
            request.to_string().as_bytes(),
            Vec::new(),
            prepare,
            Clock::default(),
        );
        Self {
            backend: backend.unwrap(),
            from: Ipv4Addr::LOCALHOST,
            channels: HashMap::new(),
            status: Value::Null,
            frame: Value::Null,
        }
    }

    fn join(gateway: &Gateway, key: impl ToString) -> Self {
        let guest = json!({"gateway": gateway.address().to_string(), "name": "page", "token": vec![7; 16]});
        Self::start(json!({"join": {"guest": guest, "key": key.to_string()}}))
    }

    /// Returns the bytes of the answer.
    fn ask(&mut self, acts: Value) -> Vec<u8> {
        self.channels.retain(|id, socket| {
            loop {
                match socket.read() {
                    Ok(Message::Binary(frame)) => self.backend.receive(*id, Ok(&frame)),
                    Err(tungstenite::Error::Io(error)) if error.kind() == std::io::ErrorKind::WouldBlock => {
                        return true;
                    }
                    _ => {
                        self.backend.receive(*id, Err("closed"));
                        return false;
                    }
                }
            }
        });
        let Ok(Answer::Bytes(packet)) = self.backend.answer(acts.to_string().as_bytes()) else { panic!("{acts}") };
        while let Some(action) = self.backend.poll_action(true) {
            match action {
                Action::Open(id, line) => {
                    let socket = connect(self.from, line.parse().unwrap()).unwrap();
                    socket.get_ref().set_nonblocking(true).unwrap();
                    self.channels.insert(id, socket);
                }
                Action::Send(id, frame) => drop(self.channels.get_mut(&id).map(|it| it.send(Message::binary(frame)))),
                Action::Close(id) => drop(self.channels.remove(&id).map(|mut it| it.close(None))),
            }
        }
        let (length, rest) = packet.split_first_chunk().unwrap();
        let (head, bytes) = rest.split_at(u32::from_le_bytes(*length) as usize);
        let mut head: Value = serde_json::from_slice(head).unwrap();
        self.status = head["status"].take();
        if head["kind"] == "frame" {
            self.frame = head["fields"].take();
        }
        bytes.into()
    }

    /// Plays along with some native sides, and is ready whenever it is in a lobby.
    fn play_until(&mut self, natives: &mut [&mut OnlineMatch<World>], is_done: impl Fn(&Self) -> bool) {
        let (began, mut is_ready) = (Instant::now(), false);
        while !is_done(self) {
            assert!(began.elapsed() < Duration::from_secs(60), "{}", self.status);
            let gets_ready = self.status["stage"] == "lobby" && !std::mem::replace(&mut is_ready, true);
            let ready = json!([{"control": {"profile": {"name": "page", "team": null, "choice": "", "ready": true}}}]);
            self.ask(if gets_ready { ready } else { json!([]) });
            natives.iter_mut().for_each(|side| while side.step().unwrap() {});
            sleep(Duration::from_millis(5));
        }
    }

    fn refusal(mut self) -> String {
        self.play_until(&mut [], |page| page.status["stage"] == "ended");
        self.status["result"]["text"].as_str().unwrap().into()
    }
}

fn serve(players: u8, config: GatewayConfig) -> (HostedMatch, Gateway, Server) {
    let mut server = Server::bind(&Driver::start().unwrap(), FREE).unwrap();
    let mut relay = Relay::new::<World>(&setup_for("battle", players), RelayConfig::default(), Duration::ZERO).unwrap();
    relay.allow_handover(Succession::Players).unwrap();
    (server.host_relay(relay), Gateway::for_server(&server, FREE, config).unwrap(), server)
}

fn options() -> OnlineOptions {
    let mut options = OnlineOptions::new("native");
    options.token_folder = None;
    options
}

#[test]
fn a_desync_gives_the_page_a_report() {
    let (hosted, gateway, _server) = serve(2, GatewayConfig::default());
    let mut native = OnlineMatch::<World>::join(&hosted.ticket().to_string(), options()).unwrap();
    native.session_mut().plan_fault(15, "units.hp[7]");
    let mut page = Page::join(&gateway, hosted.ticket());
    page.play_until(&mut [&mut native], |page| page.status["stage"] == "ended");
    assert_eq!(page.status["result"]["has_desync_report"], true);
    let report = DesyncReport::read(&page.ask(json!([{"download": "desync-report"}]))[..]).unwrap();
    assert_eq!((report.desync_turn, report.state_turn), (Some(15), 15));
}

#[test]
fn the_others_go_on_without_a_browser_that_is_lost_with_its_host() {
    let (mut hosted, gateway, server) = serve(3, GatewayConfig::default());
    let mut host = OnlineMatch::<World>::join_hosted(&hosted.driver(), &mut hosted, options()).unwrap();
    let mut native = OnlineMatch::<World>::join(&hosted.ticket().to_string(), options()).unwrap();
    let mut page = Page::join(&gateway, hosted.ticket());
    page.play_until(&mut [&mut host, &mut native], |page| page.status["played"].as_u64() > Some(40));
    drop((hosted, server, gateway, host, page));
    let began = Instant::now();
    while native.stats().relay_changes == 0 || native.shown().unwrap().next_turn < 80 {
        assert!(began.elapsed() < Duration::from_secs(60) && !native.is_over(), "{:?}", native.client().ending());
        while native.step().unwrap() {}
        native.wait(Duration::from_millis(10));
    }
}

#[test]
fn a_player_learns_nothing_of_what_is_in_the_fog_and_commands_only_their_own() {
    let mut page = Page::start(json!({"alone": {"name": "page", "wish": {"title": "", "game": "", "seed": 0}}}));
    page.play_until(&mut [], |page| !page.frame.is_null());
    assert!(page.frame["players"][0]["own"].is_object() && page.frame["players"][1]["own"].is_null());
    let setup = setup_for("skirmish", 2);
    let base = |seat: u8| {
        let [x, y] = setup.game.armies.iter().find(|army| army.player.0 == seat).unwrap().at.to_f32();
        json!([{"input": {"select": {"pick": {"at": [x, y, 1], "add": false}}}}])
    };
    page.ask(base(0));
    assert_eq!(page.frame["selection"]["only"]["player"], 0);
    page.ask(base(1));
    assert_eq!((&page.frame["selection"]["types"], &page.frame["actions"]), (&json!([]), &json!([])));
    page.ask(json!([{"input": {"select": {"box": {"area": [[0, 0], [999, 999]], "add": false}}}}]));
    let own_workers = setup.game.armies.iter().find(|army| army.player.0 == 0 && army.unit_type == "worker").unwrap();
    assert_eq!(page.frame["selection"]["types"][0][1], own_workers.count);
}

#[test]
fn a_relay_s_gateway_leads_to_no_other_relay() {
    let ((_hosted, gateway, _server), (other, _gateway, _other)) =
        (serve(2, GatewayConfig::default()), serve(2, GatewayConfig::default()));
    assert!(Page::join(&gateway, other.ticket()).refusal().contains("knows no match with this ticket"));
    assert!(Page::join(&gateway, &other.ticket().to_string()[..90]).refusal().contains("the ticket is mangled"));
    assert_eq!(other.connections(), 0);
}

#[test]
fn a_gateway_refuses_what_is_malformed_too_long_or_too_many() {
    let mut config = GatewayConfig::default();
    config.per_address = 3;
    let (_hosted, gateway, _server) = serve(2, config);
    let mut sockets = Vec::from_iter(std::iter::from_fn(|| connect(Ipv4Addr::LOCALHOST, gateway.address())).take(9));
    assert_eq!((sockets.len(), gateway.channels()), (3, 3));
    let frames = [vec![9], vec![2, 0, 99], vec![0; MAX_FRAME_BYTES + 1]];
    let answers = Vec::from_iter(sockets.iter_mut().zip(frames).map(|(socket, frame)| {
        socket.send(Message::binary(frame)).unwrap();
        socket.read().map(|answer| String::from_utf8_lossy(&answer.into_data()).into_owned()).unwrap_or_default()
    }));
    assert!(answers[0].contains("did not understand") && answers[1].contains("another version"), "{answers:?}");
    assert_eq!(answers[2], "");
}

/// Only Linux answers on every address of 127.0.0.0/8.
#[test]
#[cfg(target_os = "linux")]
fn wrong_codes_count_against_the_browser_that_tried_them() {
    use phalanx::net::quic::{Hub, HubConfig, HubIdentity};

    let driver = Driver::start().unwrap();
    let hub = Hub::bind(&driver, FREE, &HubIdentity::random().unwrap(), HubConfig::default()).unwrap();
    let gateway = Gateway::for_hub(&hub, &[], FREE, GatewayConfig::default()).unwrap();
    let guess = |from: u8| Page { from: [127, 0, 0, from].into(), ..Page::join(&gateway, "0000-0000-0000") }.refusal();
    let misses = (0..40).take_while(|_| guess(2).contains("knows no match with this code")).count();
    assert!((20..40).contains(&misses), "{misses}");
    assert!(guess(3).contains("knows no match with this code"));
}
