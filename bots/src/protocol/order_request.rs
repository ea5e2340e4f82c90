//! A command from another language: by its parts, or as JSON.

use phalanx_rts::{Command, Rules};

use super::order_line::{OrderLine, explain};

/// A command by the names that a script uses, such as `attack-move` or `train`. See `docs/bots.md` for the parts that each takes.
///
/// ```
/// let mut request = phalanx_bots::protocol::OrderRequest::new("move", &[3, 4]);
/// request.to = Some([10.0, 12.5]);
/// assert_eq!(request.command(&phalanx_rts::Rules::built_in())?.units.len(), 2);
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OrderRequest<'a> {
    /// The order's name.
    pub order: &'a str,
    /// The ids of the units.
    pub units: &'a [u32],
    /// The name of a type, some research, an ability or a command of the logic.
    pub type_name: Option<&'a str>,
    /// A point, in cells.
    pub to: Option<[f64; 2]>,
    /// A unit's id.
    pub target: Option<u32>,
    /// The entry of a queue, for `cancel`.
    pub entry: Option<u32>,
    /// The number of a command of the logic.
    pub value: Option<i32>,
    /// Whether it waits behind the units' other orders.
    pub queued: bool,
    /// Whether the units move in formation.
    pub formation: bool,
}

impl<'a> OrderRequest<'a> {
    /// An order without further parts.
    pub fn new(order: &'a str, units: &'a [u32]) -> Self {
        Self { order, units, ..Self::default() }
    }

    /// The command, or what is wrong with the request.
    pub fn command(&self, rules: &Rules) -> Result<Command, String> {
        if let Some([x, y]) = self.to.filter(|to| !to.iter().all(|part| part.is_finite())) {
            return Err(format!("`to` must be two finite numbers, not [{x}, {y}]"));
        }
        OrderLine::of_request(self).command(rules)?.ok_or_else(|| NO_COMMAND.into())
    }
}

const NO_COMMAND: &str = "`resign` is no command: resign through the match";

/// Reads one command as an `exec:` bot writes it, such as `{"order": "stop", "units": "0-9"}`.
pub fn parse_command(json: &str, rules: &Rules) -> Result<Command, String> {
    let line: OrderLine = serde_json::from_str(json).map_err(|error| explain(&error))?;
    if line.turn.or(line.player).is_some() {
        return Err("only a script's order takes `turn` and `player`".into());
    }
    line.command(rules)?.ok_or_else(|| NO_COMMAND.into())
}
