//! The action space of an environment: what an agent can tell one unit, and the name of each action.

use phalanx::engine::rts::{AbilityId, ResearchId, Rules, UnitTypeId};

/// The compass directions, clockwise from the top of the map.
pub const DIRECTIONS: [(&str, [i32; 2]); 8] = [
    ("n", [0, -1]),
    ("ne", [1, -1]),
    ("e", [1, 0]),
    ("se", [1, 1]),
    ("s", [0, 1]),
    ("sw", [-1, 1]),
    ("w", [-1, 0]),
    ("nw", [-1, -1]),
];
/// One entry of the action space. Its number is an index into `DIRECTIONS`, an enemy's row or a resource.
#[derive(Clone, Copy)]
pub enum Action {
    Continue,
    Stop,
    Hold,
    Move(u8),
    AttackMove(u8),
    Attack(u16),
    Gather(u8),
    Train(UnitTypeId),
    Build(UnitTypeId),
    Assist,
    Cancel,
    Shoot(u16),
    Teleport(u8),
    Stance(UnitTypeId),
    Research(ResearchId),
    Cast(AbilityId),
    Enter,
    Unload,
    Repair,
}

impl Action {
    pub fn name(self, rules: &Rules) -> String {
        let compass = |direction: u8| DIRECTIONS[usize::from(direction)].0;
        match self {
            Self::Continue => "continue".into(),
            Self::Stop => "stop".into(),
            Self::Hold => "hold".into(),
            Self::Move(direction) => format!("move {}", compass(direction)),
            Self::AttackMove(direction) => format!("attack-move {}", compass(direction)),
            Self::Attack(row) => format!("attack {row}"),
            Self::Gather(resource) => format!("gather {}", rules.resources[usize::from(resource)].name),
            Self::Train(kind) => format!("train {}", rules[kind].name),
            Self::Build(kind) => format!("build {}", rules[kind].name),
            Self::Assist => "assist".into(),
            Self::Cancel => "cancel".into(),
            Self::Shoot(row) => format!("aimed-shot {row}"),
            Self::Teleport(direction) => format!("teleport {}", compass(direction)),
            Self::Stance(kind) => format!("stance {}", rules[kind].name),
            Self::Research(research) => format!("research {}", rules[research].name),
            Self::Cast(ability) => format!("cast {}", rules[ability].name),
            Self::Enter => "enter".into(),
            Self::Unload => "unload".into(),
            Self::Repair => "repair".into(),
        }
    }
}
