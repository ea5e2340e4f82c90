//! A command as JSON, as scripts and `exec:` bots write it.

use phalanx_engine::{
    Notice,
    math::{Fx, Vec2},
    rewind::{Claim, Time},
};
use phalanx_rts::{Command, Order, Point, Rules, Selection, UnitId, UnitTypeId};
use serde::{Deserialize, Deserializer, Serialize, de};

/// Each order, and the fields that it takes besides `units` and `queued`.
const FORMS: [(&str, &str); 14] = [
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
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    queued: bool,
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
        match self {
            Self::Name(name) => rules.find(name).map_err(|error| format!("`type`: {:.500}", error.to_string())),
            Self::Number(number) => Ok(UnitTypeId(*number)),
        }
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
        let units = Some(Units::Text(command.units.to_string()));
        Self { units, queued: command.queued, ..Self::of_order(command.order, rules) }
    }

    pub fn of_order(order: Order, rules: &Rules) -> Self {
        let name =
            |kind: UnitTypeId| rules.get(kind).map_or(TypeName::Number(kind.0), |it| TypeName::Name(it.name.clone()));
        let to = order.point().map(|point| pair(point.position()).into());
        let line = Self { order: order.name().into(), to, r#type: order.unit_type().map(name), ..Self::default() };
        match order {
            Order::Attack(target) => Self { target: Some(Whole(target.0)), ..line },
            Order::Cancel(entry) => Self { entry: entry.map(|entry| Whole(entry.into())), ..line },
            Order::AimedShot(_, Claim { attack, seen }) => {
                Self { attack: Some(Whole(attack)), seen: Some(seen.into()), ..line }
            }
            _ => line,
        }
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
        let is_bare = self.units.is_none() && self.to.is_none() && self.r#type.is_none() && !self.queued;
        let is_bare = is_bare && self.target.or(self.entry).or(self.attack).is_none() && self.seen.is_none();
        match self.turns {
            _ if !self.order.trim().eq_ignore_ascii_case("allowance") => Ok(None),
            Some(Whole(turns @ ..256)) if is_bare => Ok(Some(turns as u8)),
            _ => Err("`allowance` takes `turns`, from 0 to 255, and nothing else".into()),
        }
    }

    fn claim(&self, name: &str) -> Result<Option<Claim>, String> {
        let times = 0.0..f64::from(u32::MAX) + 1.0;
        match (name, self.attack, self.seen) {
            _ if self.turns.is_some() => Err("only a script's `allowance` takes `turns`".into()),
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

    /// `None` resigns.
    pub fn command(&self, rules: &Rules) -> Result<Option<Command>, String> {
        let point = |x: f64, y: f64| Point::near(position([x, y]));
        let kind = self.r#type.as_ref().map(|name| name.find(rules)).transpose()?;
        let name = self.order.trim().to_ascii_lowercase();
        let claim = self.claim(&name)?;
        let order = match (&*name, self.to.as_deref(), self.target, kind, self.entry) {
            ("move", Some(&[x, y]), None, None, None) => Order::Move(point(x, y)),
            ("attack-move", Some(&[x, y]), None, None, None) => Order::AttackMove(point(x, y)),
            ("attack", None, Some(target), None, None) => Order::Attack(UnitId(target.0)),
            ("stop", None, None, None, None) => Order::Stop,
            ("hold", None, None, None, None) => Order::Hold,
            ("patrol", Some(&[x, y]), None, None, None) => Order::Patrol(point(x, y)),
            ("gather", Some(&[x, y]), None, None, None) => Order::Gather(point(x, y)),
            ("build", Some(&[x, y]), None, Some(kind), None) => Order::Build(kind, point(x, y)),
            ("train", None, None, Some(kind), None) => Order::Train(kind),
            ("cancel", None, None, None, entry @ (None | Some(Whole(..256)))) => {
                Order::Cancel(entry.map(|it| it.0 as u8))
            }
            ("rally", Some(&[x, y]), None, None, None) => Order::Rally(point(x, y)),
            ("aimed-shot", Some(&[x, y]), None, None, None) => {
                Order::AimedShot(point(x, y), claim.ok_or("missing field `attack`")?)
            }
            ("teleport", Some(&[x, y]), None, None, None) => Order::Teleport(point(x, y)),
            ("stance", None, None, Some(kind), None) => Order::Stance(kind),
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
        let units = match self.units.as_ref().ok_or("missing field `units`")? {
            Units::Text(text) => text.parse(),
            Units::List(ids) => Selection::new(ids.iter().map(|id| UnitId(id.0))),
        };
        let units = units.map_err(|error| format!("`units`: {error}"))?;
        Ok(Some(if self.queued { Command::queued(units, order) } else { Command::new(units, order) }))
    }
}
