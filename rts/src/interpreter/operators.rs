//! The operators for the values that Rhai has none for. It does the arithmetic of two integers itself.

use std::cmp::Ordering;

use phalanx_engine::{
    PlayerId,
    math::{Fx, Vec2},
};
use rhai::Dynamic;

use super::{
    arguments::{Answer, Arguments, fx_of},
    meter::spend,
    values::{Group, describe, kind_of, save},
};

pub(super) const SIGNATURES: [&str; 10] =
    ["+(a, b)", "-(a, b)", "*(a, b)", "/(a, b)", "==(a, b)", "!=(a, b)", "<(a, b)", "<=(a, b)", ">(a, b)", ">=(a, b)"];

/// An integer or an fx, in 65,536ths.
fn exact(value: &Dynamic) -> Option<i128> {
    let whole = value.as_int().ok().map(|whole| i128::from(whole) << 16);
    whole.or_else(|| value.read_lock::<Fx>().map(|number| number.to_bits().into()))
}

pub(super) fn compare(a: &Dynamic, b: &Dynamic) -> Result<Ordering, String> {
    let texts = || Some(a.as_immutable_string_ref().ok()?.as_str().cmp(b.as_immutable_string_ref().ok()?.as_str()));
    let order = exact(a).zip(exact(b)).map(|(a, b)| a.cmp(&b)).or_else(texts);
    order.ok_or_else(|| format!("{} and {} have no order", kind_of(a), kind_of(b)))
}

pub(super) fn are_equal(a: &Dynamic, b: &Dynamic) -> Result<bool, String> {
    // A player equals the number of their seat.
    let number =
        |value: &Dynamic| exact(value).or_else(|| value.read_lock::<PlayerId>().map(|it| i128::from(it.0) << 16));
    match (number(a), number(b)) {
        (None, None) if !a.is_unit() && !b.is_unit() => Ok(save(a)? == save(b)?),
        (None, None) => Ok(a.is_unit() == b.is_unit()),
        (a, b) => Ok(a == b),
    }
}

pub(super) fn negate(arguments: &mut Arguments<'_, '_>) -> Answer {
    if let Some(whole) = arguments.take_if::<i64>() {
        return whole.checked_neg().map(Dynamic::from).ok_or_else(|| super::errors::OVERFLOW.into());
    }
    match arguments.take_if::<Vec2>() {
        Some(point) => Ok(Dynamic::from(Vec2::ZERO - point)),
        None => arguments.number().map(|number| Dynamic::from(-number)),
    }
}

pub(super) fn operate(arguments: &mut Arguments<'_, '_>) -> Answer {
    let (operator, a, b) = (arguments.name(), arguments.any().clone(), arguments.any().clone());
    match operator {
        "==" | "!=" => Ok((are_equal(&a, &b)? == (operator == "==")).into()),
        "<" => Ok(compare(&a, &b)?.is_lt().into()),
        "<=" => Ok(compare(&a, &b)?.is_le().into()),
        ">" => Ok(compare(&a, &b)?.is_gt().into()),
        ">=" => Ok(compare(&a, &b)?.is_ge().into()),
        "+" if a.is_string() || b.is_string() => Ok((describe(&a)? + &describe(&b)?).into()),
        _ => calculate(operator, &a, &b)?.ok_or_else(|| {
            let hint = if a.is_unit() || b.is_unit() { ", which is what a key that was never set holds" } else { "" };
            let (first, second) = if a.is_unit() { (&b, &a) } else { (&a, &b) };
            format!("`{operator}` does not work on {} and {}{hint}", kind_of(first), kind_of(second))
        }),
    }
}

fn calculate(operator: &str, a: &Dynamic, b: &Dynamic) -> Result<Option<Dynamic>, String> {
    let number = |value: &Dynamic| match value.as_int() {
        Ok(whole) => fx_of(whole).map(Some),
        Err(_) => Ok(value.read_lock::<Fx>().map(|it| *it)),
    };
    let point = |value: &Dynamic| value.read_lock::<Vec2>().map(|it| *it);
    Ok(Some(match (operator, number(a)?, number(b)?, point(a), point(b)) {
        ("/", _, Some(Fx::ZERO), ..) => return Err(super::errors::OVERFLOW.into()),
        ("+", Some(a), Some(b), ..) => Dynamic::from(a + b),
        ("-", Some(a), Some(b), ..) => Dynamic::from(a - b),
        ("*", Some(a), Some(b), ..) => Dynamic::from(a * b),
        ("/", Some(a), Some(b), ..) => Dynamic::from(a / b),
        ("+", .., Some(a), Some(b)) => Dynamic::from(a + b),
        ("-", .., Some(a), Some(b)) => Dynamic::from(a - b),
        ("*", _, Some(factor), Some(point), _) | ("*", Some(factor), _, _, Some(point)) => {
            Dynamic::from(point * factor)
        }
        ("/", _, Some(divisor), Some(point), _) => Dynamic::from(Vec2::new(point.x / divisor, point.y / divisor)),
        ("+", ..) => return join(a, b),
        _ => return Ok(None),
    }))
}

fn join(a: &Dynamic, b: &Dynamic) -> Result<Option<Dynamic>, String> {
    if let (Ok(a), Ok(b)) = (a.as_array_ref(), b.as_array_ref()) {
        return Ok(Some([&a[..], &b[..]].concat().into()));
    }
    let (Some(a), Some(b)) = (a.read_lock::<Group>(), b.read_lock::<Group>()) else { return Ok(None) };
    let mut ids = Vec::from_iter(a.scan()?.chain(b.scan()?));
    spend(ids.len() / 4)?;
    ids.sort_by_key(|id| (id.slot(), *id));
    ids.dedup();
    Ok(Some(Dynamic::from(Group::of(ids))))
}
