#[path = "../../src/game.rs"]
mod game;

use game::{Coins, Order, clicks};
use phalanx::LocalMatch;
use phalanx::engine::math::Vec2;
use phalanx::engine::{MatchSetup, Moment, PlayerId, Rng, Simulation};
use phalanx_web::{NewMatch, Picture, Screen, Seating, Wish};

struct Field;

impl Screen for Field {
    type Game = Coins;
    type Input = [i8; 2]; // the cell that was clicked

    fn open(seating: Seating<'_, Coins>) -> (Self, Picture) {
        (Self, Picture::of(&seating.names))
    }

    fn take_input(&mut self, [x, y]: [i8; 2], _: &Simulation<Coins>) -> Result<Vec<Order>, String> {
        Ok(vec![Order::Run(Vec2::from_ints(x.into(), y.into()))])
    }

    fn draw(&mut self, simulation: &Simulation<Coins>) -> Picture {
        Picture::of(simulation.state())
    }

    fn seat_bot(game: &mut LocalMatch<Coins>, seat: PlayerId, name: &str) -> Result<(), String> {
        let mut rng = Rng::new(game.setup().seed);
        let bot = move |now: Moment<'_, Coins>| {
            let orders = clicks(now.state, &mut rng).into_iter().filter(|_| now.next_turn.is_multiple_of(8));
            orders.filter(|(player, _)| *player == seat).map(|(_, order)| order).collect()
        };
        game.set_bot(seat, name, bot).map_err(|error| error.to_string())
    }
}

fn prepare(wish: Wish) -> Result<NewMatch<Coins>, String> {
    let mut setup = MatchSetup::new::<Coins>(wish.players.unwrap_or(2), ());
    setup.seed = wish.seed;
    Ok(NewMatch { setup, title: wish.title, bots: vec!["runner".into()] })
}

phalanx_web::export_player!(Field, prepare);
