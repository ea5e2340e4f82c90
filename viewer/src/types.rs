//! What the viewer needs of a simulation and a turn, whichever game holds the RTS. The rest of the crate is not generic.

use std::any::Any;

use phalanx_engine::{
    MatchId, SimulationError, Terms, TurnNumber,
    state::{Fields, StateHash},
    wire,
};
use phalanx_rts::{Command, Context, Event, RtsGame, World};

pub type Turn = phalanx_engine::Turn<Input>;

/// A command, as the viewer shows it.
pub enum Input {
    Order(Command),
    /// One of a wrapping game's own, in words.
    Own(String),
}

/// A simulation of the RTS, or of a game that wraps it.
pub trait Shown {
    fn state(&self) -> &World;
    fn context(&self) -> &Context;
    fn events(&self) -> Box<dyn Iterator<Item = &Event> + '_>;
    fn terms(&self) -> Terms;
    fn next_turn(&self) -> TurnNumber;
    fn is_over(&self) -> bool;
    fn hash(&self) -> StateHash;
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "only a picture's caption has it"))]
    fn match_id(&self) -> MatchId;
    fn fields(&self) -> Result<Fields, SimulationError>;

    /// Runs a turn that [`encode_input`] has given, or an empty one.
    fn step_encoded(&mut self, input: Option<&[u8]>) -> Result<Turn, SimulationError>;
    fn restore(&mut self, snapshot: &[u8]) -> Result<(), SimulationError>;
    /// A copy of the whole state, for [`rewind`](Self::rewind).
    fn checkpoint(&self) -> Box<dyn Any + Send>;
    fn rewind(&mut self, checkpoint: &(dyn Any + Send), next_turn: TurnNumber) -> Result<(), SimulationError>;
}

pub type Simulation = dyn Shown + Send;

impl<G: RtsGame> Shown for phalanx_engine::Simulation<G> {
    fn state(&self) -> &World {
        self.state().world()
    }

    fn context(&self) -> &Context {
        G::world_context(self.context())
    }

    fn events(&self) -> Box<dyn Iterator<Item = &Event> + '_> {
        Box::new(self.events().iter().filter_map(G::world_event))
    }

    fn terms(&self) -> Terms {
        self.terms()
    }

    fn next_turn(&self) -> TurnNumber {
        self.next_turn()
    }

    fn is_over(&self) -> bool {
        self.is_over()
    }

    fn hash(&self) -> StateHash {
        self.hash()
    }

    fn match_id(&self) -> MatchId {
        self.match_id()
    }

    fn fields(&self) -> Result<Fields, SimulationError> {
        self.fields()
    }

    fn step_encoded(&mut self, input: Option<&[u8]>) -> Result<Turn, SimulationError> {
        let turn =
            input.map_or(phalanx_engine::Turn::empty(self.next_turn()), |bytes| decode::<G>(self.next_turn(), bytes));
        self.step(&turn).map(|_| shown_turn::<G>(&turn))
    }

    fn restore(&mut self, snapshot: &[u8]) -> Result<(), SimulationError> {
        self.restore(snapshot)
    }

    fn checkpoint(&self) -> Box<dyn Any + Send> {
        Box::new(self.state().clone())
    }

    fn rewind(&mut self, checkpoint: &(dyn Any + Send), next_turn: TurnNumber) -> Result<(), SimulationError> {
        self.rewind(checkpoint.downcast_ref::<G>().expect("this simulation made it").clone(), next_turn)
    }
}

pub fn shown_turn<G: RtsGame>(turn: &phalanx_engine::Turn<G::Command>) -> Turn {
    turn.filter_map(|it| Some(G::world_command(it).cloned().map_or_else(|| Input::Own(G::describe(it)), Input::Order)))
}

pub fn encode_input<G: RtsGame>(turn: &phalanx_engine::Turn<G::Command>) -> Vec<u8> {
    postcard::to_allocvec(&(&turn.commands, &turn.notices)).expect("commands have an encoding")
}

pub fn decode_input<G: RtsGame>(number: TurnNumber, bytes: &[u8]) -> Turn {
    shown_turn::<G>(&decode::<G>(number, bytes))
}

pub fn decode<G: RtsGame>(number: TurnNumber, bytes: &[u8]) -> phalanx_engine::Turn<G::Command> {
    let mut turn = phalanx_engine::Turn::empty(number);
    (turn.commands, turn.notices) = wire::decode(bytes).expect("this index encoded it");
    turn
}
