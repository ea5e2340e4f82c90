//! Sorts the units of a block by what they do, so that each loop of the sweep meets only one kind.

/// A bit for each unit of a block.
pub(super) type UnitSet = u64;

/// The indices in a set, ascending.
#[inline(always)]
pub(super) fn members(mut set: UnitSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(index)
    })
}

/// What the units of a block do in this turn. Nothing moves those who neither walk nor stand.
pub(super) struct Plans {
    pub walking: UnitSet,
    pub standing: UnitSet,
    /// Those of the standing who fight.
    pub fighting: UnitSet,
    /// Those who have settled, and feel no push unless they touch one who has not.
    pub may_sleep: UnitSet,
    /// Those who walked last turn, and now decide anew.
    pub changing_course: UnitSet,
    /// Those who fought last turn, and cannot strike in this.
    pub reloading: UnitSet,
    pub holding: UnitSet,
}
