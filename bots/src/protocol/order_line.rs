//! A command as JSON, as scripts and `exec:` bots write it.

use phalanx_engine::{
    Notice, SetupError,
    math::{Fx, Vec2},
    rewind::{Claim, Time},
};
use phalanx_rts::{
    AbilityId, Command, LogicCommandId, Order, Point, ResearchId, Rules, Selection, Target, UnitId, UnitTypeId,
};
use serde::{Deserialize, Deserializer, Serialize, de};

use super::OrderRequest;

/// Each order, and the fields that it takes besides `units`, `queued` and `formation`.
const FORMS: [(&str, &str); 20] = [
    ("move", "`to`, as [x, y]"),
    ("attack-move", "`to`, as [x, y]"),
    ("attack", "`target`, a unit's id"),
    ("stop", ""),
    ("hold", ""),
    ("patrol", "`to`, as [x, y]"),
    ("gather", "`to`, as [x, y]"),
    ("build", "`type` and `to`, as [x, y]"),
    ("train", "`type`"),
    ("cancel", "an optional `entry`, from 0 to 255"),
    ("rally", "`to`, as [x, y]"),
    ("aimed-shot", "`to`, as [x, y], with `attack` and `seen`"),
    ("teleport", "`to`, as [x, y]"),
    ("stance", "`type`"),
    ("research", "`type`"),
    ("cast", "`type`, perhaps with `to` or `target`"),
    ("enter", "`target`, a unit's id"),
    ("unload", "`to`, as [x, y]"),
    ("repair", "`target`, a unit's id"),
    ("logic", "`type`, perhaps with `value` and with `to` or `target`"),
];

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"an order such as {"order": "stop", "units": "0-9"}"#)]
pub struct OrderLine {
    /// Only a script has these two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<Whole>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub player: Option<Whole>,
    order: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    units: Option<Units>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#type: Option<TypeName>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<Whole>,
    #[serde(skip_serializing_if = "Option::is_none")]
    entry: Option<Whole>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attack: Option<Whole>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seen: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    turns: Option<Whole>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<serde_json::Number>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    queued: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    formation: bool,
    /// A command of a game that wraps the RTS. Only a script has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<serde_json::Value>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = r#"`units` must be text such as "0-9,12", or a list of ids"#)]
enum Units {
    Text(String),
    List(Vec<Whole>),
}

/// A command may name a type that the rules do not have, and that has no name to be written by.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "`type` must be the name of a type")]
pub enum TypeName {
    Name(String),
    Number(u8),
}

impl TypeName {
    pub fn find(&self, rules: &Rules) -> Result<UnitTypeId, String> {
        self.look_up(|name| rules.find(name), UnitTypeId)
    }

    fn look_up<T>(&self, by_name: impl Fn(&str) -> Result<T, SetupError>, by_number: fn(u8) -> T) -> Result<T, String> {
        match self {
            Self::Name(name) => by_name(name).map_err(|error| format!("`type`: {:.500}", error.to_string())),
            Self::Number(number) => Ok(by_number(*number)),
        }
    }

    fn of(name: Option<&String>, number: u8) -> Option<Self> {
        Some(name.cloned().map_or(Self::Number(number), Self::Name))
    }
}

/// `4` or `4.0`.
#[derive(Clone, Copy, Serialize)]
pub struct Whole(pub u32);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = serde_json::Number::deserialize(deserializer)?;
        let whole = number.as_f64().filter(|value| f64::from(*value as u32) == *value).map(|value| Self(value as u32));
        whole.ok_or_else(|| de::Error::custom(format_args!("{number} is not a whole number from 0 to {}", u32::MAX)))
    }
}

/// Far past any map a coordinate is cut to what fits, which is as far off the map.
pub fn position(coordinates: [f64; 2]) -> Vec2 {
    let [x, y] = coordinates.map(Fx::from_f64);
    Vec2::new(x, y)
}

pub fn pair(point: Vec2) -> [f64; 2] {
    [point.x.into(), point.y.into()]
}

/// What is wrong with one line of JSON.
pub fn explain(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    format!("{cause:.300} (column {})", error.column())
}

impl OrderLine {
    pub fn of(command: &Command, rules: &Rules) -> Self {
        let needs_none = command.units.is_empty() && matches!(command.order, Order::Logic(..));
        let units = (!needs_none).then(|| Units::Text(command.units.to_string()));
        Self { units, queued: command.queued, formation: command.formation, ..Self::of_order(command.order, rules) }
    }

    pub fn of_order(order: Order, rules: &Rules) -> Self {
        let (to, target) =
            (order.point().map(|point| pair(point.position()).into()), order.target().map(|id| Whole(id.0)));
        let r#type = match order {
            Order::Research(ResearchId(id)) => TypeName::of(rules.research.get(usize::from(id)).map(|it| &it.name), id),
            Order::Cast(AbilityId(id), _) => TypeName::of(rules.abilities.get(usize::from(id)).map(|it| &it.name), id),
            Order::Logic(LogicCommandId(id), ..) => {
                TypeName::of(rules.logic_commands().nth(id.into()).map(String::from).as_ref(), id)
            }
            _ => order.unit_type().and_then(|kind| TypeName::of(rules.get(kind).map(|it| &it.name), kind.0)),
        };
        let line = Self { order: order.name().into(), to, target, r#type, ..Self::default() };
        match order {
            Order::Cancel(entry) => Self { entry: entry.map(|entry| Whole(entry.into())), ..line },
            Order::AimedShot(_, Claim { attack, seen }) => {
                Self { attack: Some(Whole(attack)), seen: Some(seen.into()), ..line }
            }
            Order::Logic(.., value) => Self { value: Some(value.into()), ..line },
            _ => line,
        }
    }

    pub fn of_request(request: &OrderRequest<'_>) -> Self {
        Self {
            order: request.order.into(),
            units: Some(Units::List(request.units.iter().copied().map(Whole).collect())),
            r#type: request.type_name.map(|name| TypeName::Name(name.into())),
            to: request.to.map(Into::into),
            target: request.target.map(Whole),
            entry: request.entry.map(Whole),
            value: request.value.map(Into::into),
            queued: request.queued,
            formation: request.formation,
            ..Self::default()
        }
    }

    pub fn of_own_command(command: serde_json::Value) -> Self {
        Self { order: "game".into(), command: Some(command), ..Self::default() }
    }

    /// The command of a game that wraps the RTS, if a script's line holds one.
    pub fn own_command(&self) -> Result<Option<&serde_json::Value>, String> {
        match &self.command {
            _ if !self.order.trim().eq_ignore_ascii_case("game") => Ok(None),
            Some(command) if self.is_bare() && self.turns.is_none() => Ok(Some(command)),
            _ => Err("`game` takes `command`, and nothing else".into()),
        }
    }

    fn is_bare(&self) -> bool {
        let has_no_numbers =
            self.target.or(self.entry).or(self.attack).is_none() && self.seen.is_none() && self.value.is_none();
        has_no_numbers
            && self.units.is_none()
            && self.to.is_none()
            && self.r#type.is_none()
            && !self.queued
            && !self.formation
    }

    /// A script can give no other notices than these.
    pub fn of_notice(notice: Notice) -> Option<Self> {
        match notice {
            Notice::Resigned => Some(Self { order: "resign".into(), ..Self::default() }),
            Notice::Allowance(turns) => {
                Some(Self { order: "allowance".into(), turns: Some(Whole(turns.into())), ..Self::default() })
            }
            _ => None,
        }
    }

    /// The turns that a script's line gives its player, if it is no order but an allowance.
    pub fn allowance(&self) -> Result<Option<u8>, String> {
        match self.turns {
            _ if !self.order.trim().eq_ignore_ascii_case("allowance") => Ok(None),
            Some(Whole(turns @ ..256)) if self.is_bare() && self.command.is_none() => Ok(Some(turns as u8)),
            _ => Err("`allowance` takes `turns`, from 0 to 255, and nothing else".into()),
        }
    }

    fn claim(&self, name: &str) -> Result<Option<Claim>, String> {
        let times = 0.0..f64::from(u32::MAX) + 1.0;
        match (name, self.attack, self.seen) {
            _ if self.turns.is_some() => Err("only a script's `allowance` takes `turns`".into()),
            _ if self.command.is_some() => Err("only a script's `game` takes `command`".into()),
            ("aimed-shot", Some(Whole(attack)), Some(seen)) if times.contains(&seen) => {
                Ok(Some(Claim::new(attack, Time::from_parts((seen * f64::from(Time::PARTS)).round() as i64))))
            }
            ("aimed-shot", Some(_), Some(seen)) => Err(format!("`seen` must be from 0 to {}, not {seen:?}", u32::MAX)),
            ("aimed-shot", ..) => Err("`aimed-shot` needs `attack`, a whole number of its own, and `seen`, the turn \
                                       that the player saw, from 0 and perhaps with a fraction"
                .into()),
            (_, None, None) => Ok(None),
            _ => Err("only `aimed-shot` takes `attack` and `seen`".into()),
        }
    }

    fn logic_value(&self) -> Result<i32, String> {
        let Some(number) = &self.value else { return Ok(0) };
        let whole = number.as_f64().filter(|value| f64::from(*value as i32) == *value).map(|value| value as i32);
        whole.ok_or_else(|| format!("`value` must be a whole number from {} to {}, not {number}", i32::MIN, i32::MAX))
    }

    /// `None` resigns.
    pub fn command(&self, rules: &Rules) -> Result<Option<Command>, String> {
        let point = |x: f64, y: f64| Point::near(position([x, y]));
        let (name, kind) = (self.order.trim().to_ascii_lowercase(), self.r#type.as_ref());
        let (claim, ability) =
            (self.claim(&name)?, |name: &TypeName| name.look_up(|it| rules.find_ability(it), AbilityId));
        if self.formation && !["move", "attack-move", "patrol"].contains(&&*name) {
            return Err("only `move`, `attack-move` and `patrol` take `formation`".into());
        }
        let logic = |command: &TypeName, target: Target| {
            let id = command.look_up(|it| rules.find_logic_command(it), LogicCommandId)?;
            self.logic_value().map(|value| Order::Logic(id, target, value))
        };
        if self.value.is_some() && name != "logic" {
            return Err("only `logic` takes `value`".into());
        }
        let order = match (&*name, self.to.as_deref(), self.target, kind, self.entry) {
            ("move", Some(&[x, y]), None, None, None) => Order::Move(point(x, y)),
            ("attack-move", Some(&[x, y]), None, None, None) => Order::AttackMove(point(x, y)),
            ("attack", None, Some(target), None, None) => Order::Attack(UnitId(target.0)),
            ("stop", None, None, None, None) => Order::Stop,
            ("hold", None, None, None, None) => Order::Hold,
            ("patrol", Some(&[x, y]), None, None, None) => Order::Patrol(point(x, y)),
            ("gather", Some(&[x, y]), None, None, None) => Order::Gather(point(x, y)),
            ("build", Some(&[x, y]), None, Some(kind), None) => Order::Build(kind.find(rules)?, point(x, y)),
            ("train", None, None, Some(kind), None) => Order::Train(kind.find(rules)?),
            ("cancel", None, None, None, entry @ (None | Some(Whole(..256)))) => {
                Order::Cancel(entry.map(|it| it.0 as u8))
            }
            ("rally", Some(&[x, y]), None, None, None) => Order::Rally(point(x, y)),
            ("aimed-shot", Some(&[x, y]), None, None, None) => {
                Order::AimedShot(point(x, y), claim.ok_or("missing field `attack`")?)
            }
            ("teleport", Some(&[x, y]), None, None, None) => Order::Teleport(point(x, y)),
            ("stance", None, None, Some(kind), None) => Order::Stance(kind.find(rules)?),
            ("research", None, None, Some(name), None) => {
                Order::Research(name.look_up(|it| rules.find_research(it), ResearchId)?)
            }
            ("cast", None, None, Some(name), None) => Order::Cast(ability(name)?, Target::None),
            ("cast", Some(&[x, y]), None, Some(name), None) => Order::Cast(ability(name)?, Target::Point(point(x, y))),
            ("cast", None, Some(id), Some(name), None) => Order::Cast(ability(name)?, Target::Unit(UnitId(id.0))),
            ("enter", None, Some(target), None, None) => Order::Enter(UnitId(target.0)),
            ("unload", Some(&[x, y]), None, None, None) => Order::Unload(point(x, y)),
            ("repair", None, Some(target), None, None) => Order::Repair(UnitId(target.0)),
            ("logic", None, None, Some(name), None) => logic(name, Target::None)?,
            ("logic", Some(&[x, y]), None, Some(name), None) => logic(name, Target::Point(point(x, y)))?,
            ("logic", None, Some(id), Some(name), None) => logic(name, Target::Unit(UnitId(id.0)))?,
            ("resign", None, None, None, None) if self.units.is_none() => return Ok(None),
            ("resign", ..) => return Err("`resign` takes no `units`, `to` or `target`".into()),
            _ => {
                return Err(match FORMS.iter().find(|(order, _)| *order == name) {
                    Some((_, "")) => format!("`{name}` takes no `to`, `target`, `type` or `entry`"),
                    Some((_, fields)) => {
                        format!("`{name}` takes {fields}, and no other of `to`, `target`, `type` and `entry`")
                    }
                    None => {
                        format!("unknown order `{name:.40}`, expected {} or resign", FORMS.map(|it| it.0).join(", "))
                    }
                });
            }
        };
        let units = match &self.units {
            Some(Units::Text(text)) => text.parse(),
            Some(Units::List(ids)) => Selection::new(ids.iter().map(|id| UnitId(id.0))),
            None if name == "logic" => Ok(Selection::default()),
            None => return Err("missing field `units`".into()),
        };
        let units = units.map_err(|error| format!("`units`: {error}"))?;
        let mut command = Command::new(units, order);
        (command.queued, command.formation) = (self.queued, self.formation);
        Ok(Some(command))
    }
}
