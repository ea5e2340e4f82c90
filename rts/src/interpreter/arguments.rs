//! The signatures of native functions, and the reading of their arguments.

use std::any::Any;

use phalanx_engine::math::{Fx, Vec2};
use rhai::{Dynamic, ImmutableString};

use super::values::kind_of;

/// What a native function returns, or why the match must end.
pub(crate) type Answer = Result<Dynamic, String>;

/// As the reference writes it: `point(x, y)`, `player.grant(resource, amount)`, or the property `unit.hp`.
#[derive(Clone, Copy)]
pub(crate) struct Signature(pub &'static str);

impl Signature {
    fn head(self) -> &'static str {
        self.0.split_once('(').map_or(self.0, |(head, _)| head)
    }

    pub fn receiver(self) -> Option<&'static str> {
        self.head().split_once('.').map(|(receiver, _)| receiver)
    }

    pub fn name(self) -> &'static str {
        self.head().split_once('.').map_or(self.head(), |(_, name)| name)
    }

    pub fn is_property(self) -> bool {
        !self.0.ends_with(')')
    }

    /// The receiver is the first.
    pub fn parameters(self) -> impl Iterator<Item = &'static str> + Clone {
        let listed = self.0[self.head().len()..].split(['(', ',', ' ', ')']).filter(|name| !name.is_empty());
        self.receiver().into_iter().chain(listed)
    }
}

/// Each method takes the next argument.
pub(crate) struct Arguments<'a, 'b> {
    signature: Signature,
    values: &'a mut [&'b mut Dynamic],
    taken: usize,
}

impl<'a, 'b> Arguments<'a, 'b> {
    pub(super) fn new(signature: Signature, values: &'a mut [&'b mut Dynamic]) -> Self {
        Self { signature, values, taken: 0 }
    }

    pub fn name(&self) -> &'static str {
        self.signature.name()
    }

    pub fn has_more(&self) -> bool {
        self.taken < self.values.len()
    }

    pub fn peek(&self) -> &Dynamic {
        self.values[self.taken]
    }

    pub fn any(&mut self) -> &mut Dynamic {
        self.taken += 1;
        self.values[self.taken - 1]
    }

    /// Passes over an argument, such as the receiver `game`.
    pub fn skip(&mut self) -> &mut Self {
        self.taken += 1;
        self
    }

    /// Lets the last argument be taken again.
    pub fn back(&mut self) -> &mut Self {
        self.taken -= 1;
        self
    }

    pub(super) fn receiver(&mut self) -> &mut Dynamic {
        self.values[0]
    }

    /// The error for the argument that was taken last.
    pub fn wrong(&self, wanted: &str, found: &str) -> String {
        let parameter = self.signature.parameters().nth(self.taken - 1).unwrap_or_default();
        match self.signature.0.contains('$') {
            true => format!("the {parameter} must be {wanted}, not {found}"),
            false => format!("`{parameter}` in `{}` must be {wanted}, not {found}", self.signature.0),
        }
    }

    pub fn read<T>(&mut self, wanted: &str, read: impl FnOnce(&Dynamic) -> Option<T>) -> Result<T, String> {
        let value = self.any();
        match read(value) {
            Some(value) => Ok(value),
            None => Err(kind_of(value)).map_err(|found| self.wrong(wanted, found)),
        }
    }

    pub fn cast<T: Any + Clone>(&mut self, wanted: &str) -> Result<T, String> {
        self.read(wanted, |value| value.read_lock::<T>().map(|it| it.clone()))
    }

    /// Takes the argument if it is of this type.
    pub fn take_if<T: Any + Clone>(&mut self) -> Option<T> {
        let value = self.peek().read_lock::<T>().map(|it| it.clone());
        self.taken += usize::from(value.is_some());
        value
    }

    pub fn int(&mut self) -> Result<i64, String> {
        self.read("an integer", |value| value.as_int().ok())
    }

    pub fn int_within(&mut self, least: u32, most: u32) -> Result<u32, String> {
        let number = self.int()?;
        let fitting = u32::try_from(number).ok().filter(|number| (least..=most).contains(number));
        fitting.ok_or_else(|| self.wrong(&format!("from {least} to {most}"), &number.to_string()))
    }

    pub fn number(&mut self) -> Result<Fx, String> {
        match self.take_if::<i64>() {
            Some(whole) => fx_of(whole),
            None => self.cast("a number"),
        }
    }

    pub fn number_within(&mut self, least: Fx, most: Fx) -> Result<Fx, String> {
        let number = self.number()?;
        let is_fitting = (least..=most).contains(&number);
        is_fitting.then_some(number).ok_or_else(|| self.wrong(&format!("from {least} to {most}"), &number.to_string()))
    }

    pub fn text(&mut self) -> Result<ImmutableString, String> {
        self.cast("text")
    }

    pub fn point(&mut self) -> Result<Vec2, String> {
        self.cast("a point")
    }
}

pub(super) fn fx_of(whole: i64) -> Result<Fx, String> {
    let fitting = i16::try_from(whole).map(|whole| Fx::from_int(whole.into()));
    fitting.map_err(|_| format!("{whole} does not fit in an fx, which is from -32768 to just under 32768"))
}
