//! The one game of a process that is written in C. The engine asks for a game's name and layout by its type alone, so they are global.

use std::sync::{Arc, Mutex, Weak};

use phalanx::engine::{
    GameId,
    state::{ArrayLayout, ElementType},
};

use super::callbacks::{
    PHX_FX, PHX_GAME_REPEATS_COMMANDS, PHX_I8, PHX_I16, PHX_I32, PHX_I64, PHX_ROLE_ID, PHX_ROLE_NONE, PHX_ROLE_X,
    PHX_ROLE_Y, PHX_ROLE_Z, PHX_U8, PHX_U16, PHX_U32, PHX_U64, PhxCatch, PhxGameInfo,
};
use crate::{
    error::{Error, PhxStatus, Result, boundary},
    handles::{Game, PhxGame, add_game, lock},
    pointers::{Out, array, read_sized, text},
};

const MAX_ARRAYS: usize = 1000;
const MAX_NAME_BYTES: usize = 64;
/// The last array of every state. It has whether the match is decided, the winners' bits and the defeated seats' bits.
const RESULT: (&str, ElementType) = ("phalanx.result", ElementType::U16);

/// What the engine knows of a game without any match. Its threads may ask after the game is freed, so it is kept for good.
#[derive(PartialEq)]
pub(crate) struct Description {
    pub id: GameId,
    pub layout: ArrayLayout,
    pub repeats_commands: bool,
}

pub(crate) struct Registration {
    pub description: &'static Description,
    /// Only its callbacks, `user` and `snap_distance` may be used, since its other pointers were lent for one call.
    pub info: PhxGameInfo,
    pub catch: PhxCatch,
    /// The index of the array with each role: x, y, z and id.
    pub roles: [Option<usize>; 4],
}

// SAFETY: the header says that callbacks run on whichever thread calls the library, and `user` is only passed back to them.
unsafe impl Send for Registration {}
// SAFETY: nothing in it changes after it is made.
unsafe impl Sync for Registration {}

struct Registry {
    current: Weak<Registration>,
    /// The newest is last. Registering an equal game again, as an editor does on each reload, adds nothing.
    descriptions: Vec<&'static Description>,
    names: Vec<&'static str>,
}

static REGISTRY: Mutex<Registry> =
    Mutex::new(Registry { current: Weak::new(), descriptions: Vec::new(), names: Vec::new() });

pub(super) fn current() -> Option<Arc<Registration>> {
    lock(&REGISTRY).current.upgrade()
}

pub(super) fn description() -> &'static Description {
    lock(&REGISTRY).descriptions.last().expect("a match of a game exists only after the game was registered")
}

impl Registry {
    fn keep_name(&mut self, name: &str) -> &'static str {
        self.names.iter().find(|known| **known == name).copied().unwrap_or_else(|| {
            let name = &*String::from(name).leak();
            self.names.push(name);
            name
        })
    }

    fn keep(&mut self, description: Description) -> &'static Description {
        let known = self.descriptions.iter().position(|known| **known == description);
        let kept = known.map_or_else(|| &*Box::leak(description.into()), |index| self.descriptions.remove(index));
        self.descriptions.push(kept);
        kept
    }
}

pub(super) fn element_type(number: u32) -> Result<ElementType> {
    Ok(match number {
        PHX_U8 => ElementType::U8,
        PHX_I8 => ElementType::I8,
        PHX_U16 => ElementType::U16,
        PHX_I16 => ElementType::I16,
        PHX_U32 => ElementType::U32,
        PHX_I32 => ElementType::I32,
        PHX_U64 => ElementType::U64,
        PHX_I64 => ElementType::I64,
        PHX_FX => ElementType::Fx,
        _ => return Err(Error::argument(format!("`element` is {number}, which is none of PHX_U8 to PHX_FX"))),
    })
}

/// Finds the array with each role. Each array is given as its name, its type and its role.
fn find_roles(arrays: &[(&str, ElementType, u32)]) -> Result<[Option<usize>; 4]> {
    let mut roles = [None; 4];
    for (index, &(name, element, role)) in arrays.iter().enumerate().filter(|(_, array)| array.2 != PHX_ROLE_NONE) {
        let types: &[_] = if role == PHX_ROLE_ID { &[ElementType::U32] } else { &[ElementType::Fx, ElementType::I32] };
        let axis = [PHX_ROLE_X, PHX_ROLE_Y, PHX_ROLE_Z, PHX_ROLE_ID].iter().position(|known| *known == role);
        match axis.map(|axis| &mut roles[axis]) {
            Some(place @ None) if types.contains(&element) => *place = Some(index),
            _ => {
                return Err(Error::argument(format!("the role of {name:?} is unknown, repeated, or not for its type")));
            }
        }
    }
    Ok(roles)
}

fn register(info: PhxGameInfo, name: &str, arrays: &[(&str, ElementType, u32)], catch: PhxCatch) -> Result<Game> {
    let callbacks = [
        ("create", info.create.is_some()),
        ("destroy", info.destroy.is_some()),
        ("step", info.step.is_some()),
        ("save", info.save.is_some()),
        ("load", info.load.is_some()),
    ];
    if let Some((callback, _)) = callbacks.iter().find(|(_, is_given)| !is_given) {
        return Err(Error::argument(format!("`{callback}` is null")));
    }
    let newest = info.revision.max(1);
    let oldest = if info.oldest_revision == 0 { newest } else { info.oldest_revision };
    let faults = [
        (!(1..=MAX_NAME_BYTES).contains(&name.len()), "a game's `name` must have 1 to 64 bytes"),
        (!(1..=MAX_ARRAYS).contains(&arrays.len()), "a game must have 1 to 1,000 `arrays`"),
        (oldest > newest, "`oldest_revision` is above `revision`"),
        (info.flags > PHX_GAME_REPEATS_COMMANDS, "`flags` has an unknown flag"),
        (info.snap_distance.is_nan() || info.snap_distance < 0.0, "`snap_distance` must not be negative"),
    ];
    if let Some((_, fault)) = faults.iter().find(|(is_wrong, _)| *is_wrong) {
        return Err(Error::argument(*fault));
    }
    let names = Vec::from_iter(arrays.iter().map(|array| array.0).chain([RESULT.0]));
    ArrayLayout::check(&names).map_err(|error| Error::argument(error.to_string()))?;
    let roles = find_roles(arrays)?;

    let mut registry = lock(&REGISTRY);
    if registry.current.strong_count() > 0 {
        return Err(Error::unsupported("a process has one game of its own at a time: free the other, and its matches"));
    }
    let arrays = Vec::from_iter(arrays.iter().map(|array| (registry.keep_name(array.0), array.1)).chain([RESULT]));
    let description = Description {
        id: GameId::new(registry.keep_name(name), oldest..=newest),
        layout: ArrayLayout::new(&arrays)?,
        repeats_commands: info.flags & PHX_GAME_REPEATS_COMMANDS != 0,
    };
    let registration = Arc::new(Registration { description: registry.keep(description), info, catch, roles });
    registry.current = Arc::downgrade(&registration);
    Ok(Game::Own(registration))
}

/// What `phx_game_register` calls. Use it from another language, with a null `catcher`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_game_register_with(
    info: *const PhxGameInfo,
    catcher: PhxCatch,
    game: *mut *mut PhxGame,
) -> PhxStatus {
    // SAFETY: the caller vouches for the struct, its strings, its arrays and `game`. `register` copies what it keeps of them.
    boundary(|| unsafe {
        let out = Out::new(game, "game")?;
        out.write(std::ptr::null_mut());
        let (info, mut arrays) = (read_sized(info, "info")?, Vec::new());
        for given in array(info.arrays, info.array_count, "arrays")? {
            arrays.push((text(given.name, "arrays[i].name")?, element_type(given.element)?, given.role));
        }
        out.write(add_game(register(info, text(info.name, "name")?, &arrays, catcher)?));
        Ok(())
    })
}
