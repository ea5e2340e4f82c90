//! A two-player action game with rollback: wrestlers hold buttons to push each other out of a ring.
//!
//! It shows all that a game adds for prediction: a guess for held buttons, keys for events, and smoothing. Two bots play it
//! at 60 Hz over a simulated link. Run it with `cargo run --release --example sumo [LINK]`.

use std::{error::Error, time::Duration};

use phalanx::{
    Session, Smoother,
    engine::{
        Correction, EventStatus, Game, GameId, MatchSetup, Outcome, PlayerId, Rng, SetupError, Turn, Workers,
        math::{Fx, Vec2},
    },
    net::{
        Access, Client, ClientConfig, Delay, Identity, Phase, Relay, RelayConfig, Role, SeatToken,
        sim::{Link, Network, Peer},
    },
};
use serde::{Deserialize, Serialize};

const RING_RADIUS: Fx = Fx::from_int(10);
const BODY_WIDTH: Fx = Fx::from_int(2);
const POINTS_TO_WIN: u8 = 25;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Buttons {
    left: bool,
    right: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Wrestler {
    place: Fx,
    speed: Fx,
    /// They stay down through a turn without input, which a change of delay can bring about.
    buttons: Buttons,
    points: u8,
}

#[derive(Clone, Serialize, Deserialize)]
struct Sumo {
    wrestlers: [Wrestler; 2],
}

#[derive(Clone, Copy)]
enum Sound {
    Thud,
    Gong(PlayerId),
}

impl Game for Sumo {
    type Setup = ();
    type Context = ();
    type Command = Buttons;
    type Event = Sound;
    const ID: GameId = GameId::new("sumo", 1..=1);

    fn start(setup: &MatchSetup<()>, _: &Workers) -> Result<(Self, ()), SetupError> {
        if setup.terms.players != 2 {
            return Err(SetupError::new("sumo is for two players"));
        }
        let wrestler = Wrestler { place: Fx::ZERO, speed: Fx::ZERO, buttons: Buttons::default(), points: 0 };
        let mut sumo = Self { wrestlers: [wrestler.clone(), wrestler] };
        sumo.line_up();
        Ok((sumo, ()))
    }

    fn step(&mut self, _: &mut (), turn: &Turn<Buttons>, sounds: &mut Vec<Sound>) {
        for (player, buttons) in &turn.commands {
            self.wrestlers[player.index()].buttons = *buttons;
        }
        for Wrestler { place, speed, buttons, .. } in &mut self.wrestlers {
            *speed = *speed * Fx::ratio(15, 16) + Fx::ratio(i32::from(buttons.right) - i32::from(buttons.left), 50);
            *place += *speed;
        }
        let [west, east] = &mut self.wrestlers;
        if east.place - west.place < BODY_WIDTH && west.speed > east.speed {
            sounds.extend((west.speed - east.speed > Fx::ratio(1, 8)).then_some(Sound::Thud));
            std::mem::swap(&mut west.speed, &mut east.speed);
        }
        if let Some(loser) = self.wrestlers.iter().position(|wrestler| wrestler.place.abs() > RING_RADIUS) {
            self.wrestlers[1 - loser].points += 1;
            sounds.push(Sound::Gong(PlayerId(1 - loser as u8)));
            self.line_up();
        }
    }

    fn outcome(&self) -> Option<Outcome> {
        let winner = self.wrestlers.iter().position(|wrestler| wrestler.points == POINTS_TO_WIN)?;
        Some(Outcome::Winner(PlayerId(winner as u8)))
    }

    fn predict(last: Option<&Buttons>) -> Option<Buttons> {
        Some(last.copied().unwrap_or_default())
    }

    fn event_key(sound: &Sound) -> Option<u64> {
        Some(match sound {
            Sound::Thud => 0,
            Sound::Gong(scorer) => 1 + u64::from(scorer.0),
        })
    }

    fn correction(&self, shown: &Self) -> Option<Correction> {
        let place = |sumo: &Self, seat: usize| Some(Vec2::new(sumo.wrestlers[seat].place, Fx::ZERO));
        Some(Correction::between([0, 1].map(|seat| (place(shown, seat), place(self, seat)))))
    }
}

impl Sumo {
    fn line_up(&mut self) {
        for (wrestler, place) in self.wrestlers.iter_mut().zip([-3, 3]) {
            (wrestler.place, wrestler.speed) = (Fx::from_int(place), Fx::ZERO);
        }
    }
}

/// One player's machine: a session, a bot's thumbs, a screen and a speaker.
struct Console {
    session: Session<Sumo>,
    rng: Rng,
    held: Buttons,
    smoother: Smoother<usize, 1>,
    last_frame: Duration,
    /// Sounds that were played, that turned out true, and that were cut off.
    sounds: [u32; 3],
}

impl Console {
    fn new(seat: u8) -> Result<Self, SetupError> {
        let mut config = ClientConfig::default();
        (config.delay, config.predict) = (Delay::Turns(0), 20);
        let mut identity = Identity::new(Role::Player(SeatToken([seat; 16])), "bot");
        identity.preferred_seat = Some(PlayerId(seat));
        let session = Session::new(Client::new(identity, config, Duration::ZERO)?, &Workers::single());
        // Lining up after a point is a teleport, which must not be smoothed.
        let (smoother, rng) = (Smoother::new(4.0), Rng::new(seat.into()));
        Ok(Self { session, rng, held: Buttons::default(), smoother, last_frame: Duration::ZERO, sounds: [0; 3] })
    }

    /// The bot changes its buttons on a tenth of the turns.
    fn press_buttons(&mut self, now: Duration) {
        let mut client = self.session.client();
        if client.turn_beginning(now).is_some() && client.phase() == Phase::Playing {
            if self.rng.below(10) == 0 {
                let button = if self.rng.below(2) == 0 { &mut self.held.left } else { &mut self.held.right };
                *button = !*button;
            }
            // It fails only once the match is closing.
            let _ = client.submit(now, &self.held);
        }
    }

    fn draw(&mut self, now: Duration) -> String {
        self.smoother.fade(now - std::mem::replace(&mut self.last_frame, now));
        let (progress, mut ring) = (self.session.client().turn_progress(now), ['.'; 41]);
        for (seat, symbol) in ['A', 'B'].into_iter().enumerate() {
            if let Some([place]) = self.smoother.position(&seat, progress) {
                ring[(2.0 * place + 20.0).round().clamp(0.0, 40.0) as usize] = symbol;
            }
        }
        String::from_iter(ring)
    }
}

impl Peer for Console {
    type Game = Sumo;
    type Error = Box<dyn Error>;

    fn client_mut(&mut self) -> &mut Client<Sumo> {
        self.session.line()
    }

    fn update(&mut self, now: Duration) -> Result<(), Self::Error> {
        self.press_buttons(now);
        while self.session.step(now)? {
            for update in self.session.events() {
                self.sounds[0] += u32::from(update.is_new());
                self.sounds[1] += u32::from(matches!(update.status, EventStatus::Certain | EventStatus::Confirmed(_)));
                self.sounds[2] += u32::from(matches!(update.status, EventStatus::Cancelled(_)));
            }
            if let Some(shown) = self.session.shown() {
                let places = shown.state.wrestlers.iter().map(|wrestler| [f64::from(wrestler.place) as f32]);
                self.smoother.update(shown.next_turn, places.enumerate());
            }
        }
        Ok(())
    }
}

/// `show` gets both screens in each frame.
fn play(link: Link, mut show: impl FnMut(u32, [String; 2])) -> Result<[Console; 2], Box<dyn Error>> {
    let mut setup = MatchSetup::new::<Sumo>(2, ());
    setup.terms.rate = 60.try_into()?;
    let mut network = Network::new(Relay::new::<Sumo>(&setup, RelayConfig::default(), Duration::ZERO)?, 0);
    for link in [Link::local(), link] {
        network.add_line(link, Access::Play);
    }
    let (mut consoles, mut frames) = ([Console::new(0)?, Console::new(1)?], 0);
    while network.step(&mut consoles)? {
        if network.elapsed() > Duration::from_secs(1) * frames / 60 {
            show(frames, consoles.each_mut().map(|console| console.draw(network.now())));
            frames += 1;
        }
    }
    Ok(consoles)
}

fn main() -> Result<(), Box<dyn Error>> {
    let link = std::env::args().nth(1).unwrap_or("42ms".into()).parse::<Link>().map_err(|error| error.to_string())?;
    println!("{:41}   what B sees", "what A sees");
    let consoles = play(link, |frame, [a, b]| {
        if frame < 240 && frame % 12 == 0 {
            println!("{a}   {b}");
        }
    })?;
    for (name, mut console) in ["A", "B"].into_iter().zip(consoles) {
        let (stats, link) = (console.session.prediction_stats().forecast, console.session.client().stats());
        let (wrong, [played, true_ones, cut_off]) =
            (100 * stats.wrong_turns / stats.predicted_turns.max(1), console.sounds);
        println!("{name}: {} turns, {:?} of input delay, {} stalls", link.turns, link.mean_delay, link.stalls);
        println!(
            "   {} rollbacks of up to {} turns; {wrong}% of the predicted states were wrong",
            stats.rollbacks, stats.max_depth
        );
        println!("   {played} sounds played, {true_ones} of them true and {cut_off} cut off");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use phalanx::net::Ending;

    use super::*;

    #[test]
    fn both_players_feel_no_delay_and_agree_on_the_winner_and_the_sounds() {
        let [mut a, mut b] = play("poor".parse().unwrap(), |_, _| {}).unwrap();
        for console in [&mut a, &mut b] {
            let (stats, [played, true_ones, cut_off]) = (console.session.client().stats(), console.sounds);
            assert!(matches!(console.session.client().ending(), Some(Ending::Completed(_, Some(_)))));
            assert!(stats.mean_delay.is_zero() && stats.stalls == 0, "{stats:?}");
            assert!(played == true_ones + cut_off && cut_off > 0 && true_ones > 25, "{:?}", console.sounds);
        }
        assert_eq!(a.sounds[1], b.sounds[1]);
    }
}
