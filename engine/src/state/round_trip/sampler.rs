//! Makes up values of a type by running its `Deserialize` on invented input.
//!
//! That reaches what a real value may not hold yet, such as the entries of an empty list or a rare variant.

use std::{
    any::type_name,
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    marker::PhantomData,
    mem::take,
    panic::{AssertUnwindSafe, catch_unwind},
};

use serde::{
    Serialize,
    de::{self, Deserialize, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor},
};

use super::{
    super::{
        StateError,
        leaf::{Path, Step},
    },
    blame, cause,
    model::Model,
    names::{self, Names},
    subject::Subject,
};

/// A type whose first variant holds itself would never end.
const MAX_DEPTH: usize = 64;
/// The search stops after this many values, and leaves the rest to the checks of real ones.
const MAX_VALUES: usize = 1 << 20;
/// What the numbers of a sample are set to. Zero is the likelier to cause a panic, so it is tried only after a refusal.
const FILLERS: [u8; 2] = [1, 0];

/// A value's path, and its index if it is a variant.
pub(super) type LeafTrace = (Vec<Step>, Option<u32>);

/// Calls `check` with samples that together hold every variant, and an entry in every option, list and map. It also gets the
/// traces of what was read to make each. They follow `model` where it has a value. A sample that is refused is passed over.
pub(super) fn for_each_sample<T: Serialize + DeserializeOwned>(
    subject: Subject,
    model: &Model,
    mut check: impl FnMut(&T, &[LeafTrace]) -> Result<(), StateError>,
) -> Result<(), StateError> {
    // A game need not expect values that it never makes, so a panic must not end it.
    if cfg!(any(not(panic = "unwind"), target_family = "wasm")) {
        return Ok(());
    }
    // What is left of a large value may not fit together.
    let nothing = Model::default();
    let models = [model, &nothing].into_iter().take(1 + usize::from(model.is_cut));
    let attempts = Vec::from_iter(models.flat_map(|model| FILLERS.map(|filler| (model, filler))));
    let mut search = Search { plans: vec![Vec::new()], written: model.paths().cloned().collect(), ..Search::default() };
    while let Some(plan) = search.plans.pop().filter(|_| search.values < MAX_VALUES) {
        for &(model, filler) in &attempts {
            let (path, choices, traces) = (Vec::from_iter(subject.root().map(Step::Field)), Vec::new(), Vec::new());
            let type_name = type_name::<T>();
            let mut sampler =
                Sampler { search: &mut search, model, filler, plan: &plan, choices, path, traces, type_name };
            let run = || {
                let sample = T::deserialize(&mut sampler)?;
                check(&sample, &sampler.traces).map_err(|fault| {
                    // The blame compares paths, so it is right only if no alias was taken for a name.
                    let search = &mut *sampler.search;
                    _ = blame::inspect(subject, &sample, |path, _| {
                        search.has_learnt |= search.written.insert(path.0.to_vec());
                    });
                    Stop::Unreadable(fault)
                })
            };
            match catch_unwind(AssertUnwindSafe(run)) {
                _ if take(&mut search.has_learnt) => {
                    search.plans.push(plan);
                    break;
                }
                Ok(Err(Stop::Unreadable(fault))) => return Err(fault),
                Ok(Err(Stop::Refused)) => {}
                Ok(Ok(()) | Err(Stop::TooLarge)) | Err(_) => break,
            }
        }
    }
    Ok(())
}

#[derive(Default)]
struct Search {
    /// Each gives the first choices of a sample that is still to be made. Later ones are the model's, or else 0: `None`,
    /// empty, the first variant.
    plans: Vec<Vec<u32>>,
    /// The types whose other choices have been planned.
    seen: BTreeSet<&'static str>,
    values: usize,
    /// The names of each field, by a struct's visitor and all its names.
    fields: BTreeMap<(&'static str, Names), Vec<Names>>,
    /// Paths that `Serialize` is known to use, which never has an alias.
    written: BTreeSet<Vec<Step>>,
    /// The sample has added to those two, and is to be made again.
    has_learnt: bool,
}

struct Sampler<'a> {
    search: &'a mut Search,
    model: &'a Model,
    filler: u8,
    plan: &'a [u32],
    choices: Vec<u32>,
    path: Vec<Step>,
    traces: Vec<LeafTrace>,
    /// The name of the type that is being read.
    type_name: &'static str,
}

#[derive(Debug, thiserror::Error)]
#[error("the sample cannot be made")]
enum Stop {
    /// The type asks for something that postcard's bytes do not hold.
    Unreadable(StateError),
    Refused,
    TooLarge,
}

impl de::Error for Stop {
    fn custom<T: Display>(_: T) -> Self {
        Self::Refused
    }
}

impl<'de> Sampler<'de> {
    fn trace(&mut self, variant: Option<u32>) {
        self.traces.push((self.path.clone(), variant));
    }

    /// Picks one of `count` ways for a type of visitor. The first time that it meets that type, it plans the others.
    fn choose(&mut self, visitor: &'static str, count: u32) -> u32 {
        // An option's tag, a length and a variant's index are all written as such a number.
        let choice = self.plan.get(self.choices.len()).copied().or_else(|| self.model.leaf(&self.path)).unwrap_or(0);
        if self.search.seen.insert(visitor) {
            let others = (0..count).rev().filter(|other| *other != choice);
            self.search.plans.extend(others.map(|other| [&self.choices[..], &[other]].concat()));
        }
        self.choices.push(choice);
        choice
    }

    /// The step to a field or a variant with these names: by the one that is written, if that is known.
    fn step_to(&self, step: fn(&'static str) -> Step, names: Names) -> Step {
        let is_written = |step: &Step| {
            let path = [&self.path[..], &[*step]].concat();
            self.search.written.range(path.clone()..).next().is_some_and(|next| next.starts_with(&path))
        };
        let mut steps = names.iter().map(|name| step(name));
        steps.find(|step| names.len() == 1 || is_written(step)).unwrap_or(step(names[0]))
    }

    fn inside<T>(&mut self, step: Step, read: impl FnOnce(&mut Self) -> Result<T, Stop>) -> Result<T, Stop> {
        self.search.values += 1;
        if self.path.len() >= MAX_DEPTH || self.search.values >= MAX_VALUES {
            return Err(Stop::TooLarge);
        }
        self.path.push(step);
        let value = read(self);
        self.path.pop();
        value
    }

    fn read<S: DeserializeSeed<'de>>(&mut self, step: Step, seed: S) -> Result<S::Value, Stop> {
        let outer = self.type_name;
        // The names of serde's own helpers, such as `__Field`, would mean nothing to the game's author.
        let own = type_name::<S::Value>();
        self.type_name = if own.contains("::__") { outer } else { own };
        let value = self.inside(step, |sampler| seed.deserialize(sampler));
        self.type_name = outer;
        value
    }

    fn unreadable<T>(&self, path: &[Step], cause: &str) -> Result<T, Stop> {
        Err(Stop::Unreadable(StateError::new(Path(path), format!("(`{}`) {cause}", self.type_name))))
    }
}

macro_rules! leaves {
    ($($method:ident $visit:ident |$filler:ident| $value:expr;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
            self.trace(None);
            let $filler = self.filler;
            let made_up = $value;
            visitor.$visit(self.model.leaf(&self.path).unwrap_or(made_up))
        }
    )*};
}

impl<'de> de::Deserializer<'de> for &mut Sampler<'de> {
    type Error = Stop;

    leaves! {
        deserialize_bool visit_bool |filler| filler == 1;
        deserialize_u8 visit_u8 |filler| filler;
        deserialize_u16 visit_u16 |filler| filler.into();
        deserialize_u32 visit_u32 |filler| filler.into();
        deserialize_u64 visit_u64 |filler| filler.into();
        deserialize_u128 visit_u128 |filler| filler.into();
        deserialize_i8 visit_i8 |filler| filler.cast_signed();
        deserialize_i16 visit_i16 |filler| filler.into();
        deserialize_i32 visit_i32 |filler| filler.into();
        deserialize_i64 visit_i64 |filler| filler.into();
        deserialize_i128 visit_i128 |filler| filler.into();
        deserialize_f32 visit_f32 |filler| filler.into();
        deserialize_f64 visit_f64 |filler| filler.into();
        deserialize_char visit_char |filler| (b'0' + filler).into();
        deserialize_str visit_borrowed_str |filler| &"1"[..filler.into()];
        deserialize_string visit_borrowed_str |filler| &"1"[..filler.into()];
        // Sixteen bytes suit a column of any width, and a UUID.
        deserialize_bytes visit_borrowed_bytes |filler| &[1; 16][..16 * usize::from(filler)];
        deserialize_byte_buf visit_borrowed_bytes |filler| &[1; 16][..16 * usize::from(filler)];
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Stop> {
        self.unreadable(&self.path, cause::NEEDS_NAMES)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        self.deserialize_any(visitor)
    }

    /// A struct with a flattened field asks for each of its keys in this way, and an enum with a `content` for its tag.
    fn deserialize_identifier<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Stop> {
        match &self.path[..] {
            [owner @ .., Step::Key(_)] => self.unreadable(owner, cause::FLATTENED),
            [owner @ .., _] | owner => self.unreadable(owner, cause::NEEDS_NAMES),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        self.trace(None);
        match self.choose(type_name::<V>(), 2) {
            0 => visitor.visit_none(),
            _ => self.inside(Step::Inside, |sampler| visitor.visit_some(sampler)),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        self.trace(None);
        let length = self.choose(type_name::<V>(), 2) as usize;
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_seq(Parts { sampler: self, names: &[], indices: 0..length })
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        self.trace(None);
        let length = self.choose(type_name::<V>(), 2) as usize;
        visitor.visit_map(Parts { sampler: self, names: &[], indices: 0..length })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        let key = (type_name::<V>(), names);
        let names = match self.search.fields.get(&key) {
            Some(known) => known.clone(),
            None if names::may_have_aliases::<V>(names) => {
                self.search.fields.insert(key, names::of_fields(names, visitor));
                self.search.has_learnt = true;
                return Err(Stop::Refused);
            }
            None => names::one_each(names),
        };
        visitor.visit_seq(Parts { sampler: self, names: &names, indices: 0..names.len() })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        visitor.visit_enum(Variants { sampler: self, visitor: type_name::<V>(), names })
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The fields of a struct, or else the entries of a tuple, a list or a map.
struct Parts<'s, 'a> {
    sampler: &'s mut Sampler<'a>,
    names: &'s [Names],
    indices: std::ops::Range<usize>,
}

impl<'de> de::SeqAccess<'de> for Parts<'_, 'de> {
    type Error = Stop;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Stop> {
        let Some(index) = self.indices.next() else { return Ok(None) };
        let step = self.names.get(index).map_or(Step::Index(index), |names| self.sampler.step_to(Step::Field, names));
        self.sampler.read(step, seed).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Parts<'_, 'de> {
    type Error = Stop;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Stop> {
        self.indices.next().map(|index| self.sampler.read(Step::Key(index), seed)).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Stop> {
        self.sampler.read(Step::Value(self.indices.start.saturating_sub(1)), seed)
    }
}

struct Variants<'s, 'a> {
    sampler: &'s mut Sampler<'a>,
    visitor: &'static str,
    names: Names,
}

impl<'s, 'a> Variants<'s, 'a> {
    fn pick<'de, S: DeserializeSeed<'de>>(
        self,
        variants: &[Names],
        seed: S,
    ) -> Result<(S::Value, Variant<'s, 'a>), Stop> {
        let Self { sampler, visitor, .. } = self;
        let index = sampler.choose(visitor, variants.len() as u32);
        sampler.trace(Some(index));
        let step = sampler.step_to(Step::Variant, variants.get(index as usize).ok_or(Stop::Refused)?);
        seed.deserialize(index.into_deserializer()).map(|variant| (variant, Variant { sampler, step }))
    }
}

impl<'de, 's> de::EnumAccess<'de> for Variants<'s, 'de> {
    type Error = Stop;
    type Variant = Variant<'s, 'de>;

    fn variant<K: Deserialize<'de>>(self) -> Result<(K, Self::Variant), Stop> {
        let variants = names::grouped::<K>(self.names);
        self.pick(&variants, PhantomData::<K>)
    }

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self::Variant), Stop> {
        let variants = names::one_each(self.names);
        self.pick(&variants, seed)
    }
}

struct Variant<'s, 'a> {
    sampler: &'s mut Sampler<'a>,
    step: Step,
}

impl<'de> de::VariantAccess<'de> for Variant<'_, 'de> {
    type Error = Stop;

    fn unit_variant(self) -> Result<(), Stop> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Stop> {
        self.sampler.read(self.step, seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Stop> {
        self.sampler.inside(self.step, |it| de::Deserializer::deserialize_tuple(it, length, visitor))
    }

    fn struct_variant<V: Visitor<'de>>(self, names: &'static [&'static str], visitor: V) -> Result<V::Value, Stop> {
        self.sampler.inside(self.step, |it| de::Deserializer::deserialize_struct(it, "", names, visitor))
    }
}
