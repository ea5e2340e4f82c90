//! Answers a tab's request for one turn with a binary frame, which `page/protocol.js` reads.
//!
//! A frame is a length, a head of that many bytes of JSON, and the [records](crate::records). Each part begins at a multiple of 4.

use phalanx_engine::{Game, PlayerId, SimulationError, TurnNumber};
use phalanx_rts::UnitId;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    boards::boards,
    command_log::recent_commands,
    draw_list::Sprite,
    inspect::inspect,
    playhead::Playhead,
    records::{self, Marks, merged},
    types::Simulation,
};

#[derive(Deserialize)]
pub struct FrameRequest {
    /// The number of turns that have run in the state to show.
    played: TurnNumber,
    /// Units move from where they were after this many turns. By default that is one turn earlier.
    from: Option<TurnNumber>,
    /// The player through whose fog the match is seen.
    eye: Option<PlayerId>,
    selected: Option<UnitId>,
    /// A click's x, y and radius, in cells. The unit there is selected instead of `selected`.
    pick: Option<[f32; 3]>,
    /// Whether the selected unit's fields are wanted. They cost a walk over the whole state.
    #[serde(default)]
    fields: bool,
    /// Whether the list of commands is to be long enough to scroll through.
    #[serde(default)]
    long_log: bool,
    /// The version of the fog that the page has.
    fog: Option<String>,
}

/// Seeks to the requested turn, and encodes its frame.
pub fn answer(playhead: &mut Playhead, request: &FrameRequest) -> Result<Vec<u8>, SimulationError> {
    let is_settled = playhead.seek_to(request.from.unwrap_or(request.played), request.played)?;
    let Playhead { index, simulation, animator, .. } = playhead;
    let simulation = &**simulation;
    let eye = request.eye.filter(|eye| eye.0 < simulation.terms().players);
    let mut draw_list = animator.draw_list(simulation, eye);
    let selected = request.pick.map_or(request.selected, |click| draw_list.pick(simulation, click));
    if let Some(id) = selected {
        draw_list.show_route(simulation, id);
    }
    let marks = |Sprite { unit, .. }: &Sprite| Marks {
        is_selected: selected == Some(unit.id),
        differs: index.info().desync.as_ref().is_some_and(|it| it.units.contains(&unit.id)),
    };
    let (layout, records) = records::encode(simulation, draw_list, (eye, request.fog.as_deref()), &marks);

    let (available, is_complete, absent) = {
        let data = index.lock();
        let absent = simulation.terms().seats().filter(|seat| data.absences.is_absent(*seat, simulation.next_turn()));
        (data.available, data.result.is_some(), Vec::from_iter(absent))
    };
    let head = json!({
        "available": available, "complete": is_complete, "settled": is_settled,
        "decided": simulation.state().outcome().is_some(),
        "players": standings(simulation, &absent),
        "board": boards(simulation, eye),
        "log": recent_commands(index, simulation, eye, request.long_log),
        "unit": selected.map(|id| inspect(simulation, id, eye, request.fields)).transpose()?,
    });
    let mut head = merged(layout, head).to_string().into_bytes();
    head.resize(head.len().next_multiple_of(4), b' ');
    Ok([&(head.len() as u32).to_le_bytes(), &head[..], &records].concat())
}

/// Each player's row in the page's table. The `absent` players are out of the match.
fn standings(simulation: &Simulation, absent: &[PlayerId]) -> Vec<Value> {
    let (world, rules, seats) = (simulation.state(), simulation.context().rules(), simulation.terms().players);
    let mut counts = vec![vec![0; rules.types.len()]; seats.into()];
    for unit in world.units().filter(|unit| unit.player.0 < seats) {
        counts[unit.player.index()][usize::from(unit.unit_type.0)] += 1;
    }
    let standing = |(seat, counts): (PlayerId, Vec<u32>)| {
        let player = world.player(seat)?;
        Some(json!({
            "units": player.units, "stock": player.stock, "supply": [player.supply_used, player.supply_limit(rules)],
            "defeated": player.defeated, "absent": absent.contains(&seat),
            "types": Vec::from_iter(counts.into_iter().enumerate().filter(|(_, count)| *count > 0)),
        }))
    };
    simulation.terms().seats().zip(counts).filter_map(standing).collect()
}
