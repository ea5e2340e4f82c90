//! A bot's answer.

use phalanx_rts::{Command, Order, Selection, UnitId};

/// The most commands that a bot can give in one call. One that gives more forfeits.
pub const MAX_ORDERS: usize = 4096;

/// A bot's answer to a view.
#[derive(Clone, Debug, Default)]
pub struct Orders {
    pub(super) commands: Vec<Command>,
    pub(super) sleep: u32,
    /// It gives up, for this reason.
    pub(super) forfeit: Option<String>,
}

impl Orders {
    /// Tells these units to drop what they are doing and obey. With no units it does nothing.
    pub fn give(&mut self, units: impl IntoIterator<Item = UnitId>, order: Order) {
        self.select(units, |units| Command::new(units, order));
    }

    /// Tells these units to obey once they have carried out their earlier orders.
    pub fn queue(&mut self, units: impl IntoIterator<Item = UnitId>, order: Order) {
        self.select(units, |units| Command::queued(units, order));
    }

    fn select(&mut self, units: impl IntoIterator<Item = UnitId>, command: impl FnOnce(Selection) -> Command) {
        match Selection::new(units) {
            Ok(units) if units.is_empty() => {}
            Ok(units) => self.push(command(units)),
            Err(error) => self.forfeit(error.to_string()),
        }
    }

    /// Gives a command that is ready-made.
    pub fn push(&mut self, command: Command) {
        if self.commands.len() < MAX_ORDERS {
            self.commands.push(command);
        } else {
            self.forfeit(format!("it gave more than {MAX_ORDERS} orders at once"));
        }
    }

    /// Asks not to be called for this many turns. The default, like 1, is to be called before the next.
    pub fn sleep(&mut self, turns: u32) {
        self.sleep = turns;
    }

    /// Gives the match up. The reason is shown to the user.
    pub fn forfeit(&mut self, reason: impl Into<String>) {
        self.forfeit.get_or_insert_with(|| reason.into());
    }

    /// The commands so far.
    pub fn commands(&self) -> &[Command] {
        &self.commands
    }
}
