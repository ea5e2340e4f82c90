//! The functions on numbers, points, areas, lists, maps and text.

use std::cmp::Ordering;

use phalanx_engine::math::{Angle, Fx, Vec2};
use rhai::{Array, Dynamic, Map};

use super::{
    arguments::{Answer, Arguments, fx_of},
    errors::OVERFLOW,
    meter::spend,
    operators::{are_equal, compare},
    values::{describe, weigh},
};
use crate::world::{MAX_ITEMS, Region};

type Basic = fn(&mut Arguments<'_, '_>) -> Answer;

pub(crate) const BASICS: &[(&str, Basic)] = &[
    ("fx(value)", fx),
    ("fx(numerator, denominator)", ratio),
    ("floor(number)", |it| whole(it, Fx::floor)),
    ("ceil(number)", |it| whole(it, Fx::ceil)),
    ("round(number)", |it| {
        whole(it, |number| number.floor() + i32::from(number - Fx::from_int(number.floor()) >= Fx::HALF))
    }),
    ("abs(number)", abs),
    ("sqrt(number)", |it| Ok(Dynamic::from(it.number_within(Fx::ZERO, Fx::MAX)?.sqrt()))),
    ("min(a, b)", |it| extreme(it, Ordering::Less)),
    ("max(a, b)", |it| extreme(it, Ordering::Greater)),
    ("to_string(value)", |it| describe(it.any()).map(Dynamic::from)),
    ("point(x, y)", |it| Ok(Dynamic::from(Vec2::new(it.number()?, it.number()?)))),
    ("direction(degrees)", direction),
    ("point.x", |it| Ok(Dynamic::from(it.point()?.x))),
    ("point.y", |it| Ok(Dynamic::from(it.point()?.y))),
    ("circle(centre, radius)", |it| {
        Ok(Dynamic::from(Region::circle(it.point()?, it.number_within(Fx::ZERO, Fx::MAX)?)))
    }),
    ("rectangle(corner, opposite)", |it| Ok(Dynamic::from(Region::between(it.point()?, it.point()?)))),
    ("area.centre", |it| Ok(Dynamic::from(it.cast::<Region>("an area")?.centre))),
    ("list(length, value)", filled),
    ("list.len", |it| Ok(count(list(it)?.len()))),
    ("list.len()", |it| Ok(count(list(it)?.len()))),
    ("list.is_empty()", |it| Ok(list(it)?.is_empty().into())),
    ("list.contains(value)", |it| Ok(index_of(it)?.is_some().into())),
    ("list.index_of(value)", |it| Ok(index_of(it)?.map_or(Dynamic::from(-1i64), count))),
    ("list.push(value)", |it| change_list(it, push)),
    ("list.pop()", |it| change_list(it, |items, _| Ok(items.pop().unwrap_or_default()))),
    ("list.insert(index, value)", |it| change_list(it, insert)),
    ("list.remove(index)", |it| change_list(it, remove)),
    ("list.reverse()", |it| change_list(it, reverse)),
    ("list.sort()", |it| change_list(it, |items, _| sort(items))),
    ("map.len()", |it| Ok(count(map(it)?.len()))),
    ("map.keys()", |it| Ok(map(it)?.into_keys().map(|key| key.as_str().into()).collect::<Array>().into())),
    ("map.values()", |it| Ok(map(it)?.into_values().collect::<Array>().into())),
    ("map.contains(key)", |it| Ok(map(it)?.contains_key(it.text()?.as_str()).into())),
    ("map.remove(key)", remove_key),
    ("text.len()", |it| Ok(count(it.text()?.chars().count()))),
    ("text.contains(part)", |it| Ok(it.text()?.contains(&describe(it.any())?).into())),
];

/// The functions that change their receiver. Rhai writes that back to where it came from, such as the store.
pub(super) fn changes_receiver(name: &str) -> bool {
    ["push", "pop", "insert", "remove", "reverse", "sort"].contains(&name)
}

fn count(length: usize) -> Dynamic {
    (length as i64).into()
}

fn fx(arguments: &mut Arguments<'_, '_>) -> Answer {
    if !arguments.peek().is_string() {
        return arguments.number().map(Dynamic::from);
    }
    arguments.text()?.trim().parse::<Fx>().map(Dynamic::from).map_err(|error| format!("`fx(value)`: {error}"))
}

fn ratio(arguments: &mut Arguments<'_, '_>) -> Answer {
    let (numerator, denominator) = (i128::from(arguments.int()?), i128::from(arguments.int()?));
    let bits = (numerator << 16).checked_div(denominator).ok_or(OVERFLOW)?;
    fx_of((bits >> 16).try_into().unwrap_or(i64::MAX)).map(|_| Dynamic::from(Fx::from_bits(bits as i32)))
}

fn whole(arguments: &mut Arguments<'_, '_>, round: fn(Fx) -> i32) -> Answer {
    match arguments.take_if::<i64>() {
        Some(whole) => Ok(whole.into()),
        None => Ok(i64::from(round(arguments.number()?)).into()),
    }
}

fn abs(arguments: &mut Arguments<'_, '_>) -> Answer {
    match arguments.take_if::<i64>() {
        Some(whole) => Ok(whole.checked_abs().ok_or(OVERFLOW)?.into()),
        None => Ok(Dynamic::from(arguments.number()?.abs())),
    }
}

fn extreme(arguments: &mut Arguments<'_, '_>, wanted: Ordering) -> Answer {
    let (a, b) = (arguments.any().clone(), arguments.any().clone());
    Ok(if compare(&b, &a)? == wanted { b } else { a })
}

fn direction(arguments: &mut Arguments<'_, '_>) -> Answer {
    const CIRCLE: i32 = 360 << 16;
    let part = arguments.number()?.to_bits().rem_euclid(CIRCLE);
    Ok(Dynamic::from(Angle::fraction(part.cast_unsigned(), CIRCLE.cast_unsigned()).direction()))
}

/// Rhai gives a function that does not change its receiver a copy, so that can be taken.
fn list(arguments: &mut Arguments<'_, '_>) -> Result<Array, String> {
    Ok(arguments.any().take().into_array()?)
}

fn map(arguments: &mut Arguments<'_, '_>) -> Result<Map, String> {
    Ok(arguments.any().take().try_cast().ok_or("this is not a map")?)
}

fn filled(arguments: &mut Arguments<'_, '_>) -> Answer {
    let (length, value) = (arguments.int_within(0, MAX_ITEMS as u32)?, arguments.any());
    let copies = (0..length).map(|_| spend(1).and(weigh(value)).map(|()| value.clone()));
    copies.collect::<Result<Array, _>>().map(Dynamic::from)
}

fn index_of(arguments: &mut Arguments<'_, '_>) -> Result<Option<usize>, String> {
    let (items, wanted) = (list(arguments)?, arguments.any());
    spend(items.len())?;
    let matches = items.iter().map(|item| are_equal(item, wanted)).zip(0..);
    matches.filter_map(|(is_equal, index)| is_equal.map(|it| it.then_some(index)).transpose()).next().transpose()
}

fn change_list(arguments: &mut Arguments<'_, '_>, change: fn(&mut Array, &mut Arguments<'_, '_>) -> Answer) -> Answer {
    let mut items = list(arguments)?;
    let answer = change(&mut items, arguments);
    *arguments.receiver() = items.into();
    answer
}

fn push(items: &mut Array, arguments: &mut Arguments<'_, '_>) -> Answer {
    items.push(arguments.any().take());
    Ok(Dynamic::UNIT)
}

fn reverse(items: &mut Array, _: &mut Arguments<'_, '_>) -> Answer {
    items.reverse();
    Ok(Dynamic::UNIT)
}

fn insert(items: &mut Array, arguments: &mut Arguments<'_, '_>) -> Answer {
    items.insert(arguments.int_within(0, items.len() as u32)? as usize, arguments.any().take());
    Ok(Dynamic::UNIT)
}

fn remove(items: &mut Array, arguments: &mut Arguments<'_, '_>) -> Answer {
    let last = items.len().checked_sub(1).ok_or("an empty list has nothing to remove")?;
    Ok(items.remove(arguments.int_within(0, last as u32)? as usize))
}

fn sort(items: &mut Array) -> Answer {
    spend(items.len() * 4)?;
    // If neighbours can be compared, all can.
    items.windows(2).try_for_each(|pair| compare(&pair[0], &pair[1]).map(drop))?;
    items.sort_by(|a, b| compare(a, b).unwrap_or(Ordering::Equal));
    Ok(Dynamic::UNIT)
}

fn remove_key(arguments: &mut Arguments<'_, '_>) -> Answer {
    let mut entries = map(arguments)?;
    let removed = arguments.text().map(|key| entries.remove(key.as_str()).unwrap_or_default());
    *arguments.receiver() = entries.into();
    removed
}
