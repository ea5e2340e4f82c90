//! A state whose fields are known only at run time, as named arrays of numbers.

use std::{fmt, marker::PhantomData};

use educe::Educe;
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, SeqAccess, Visitor},
    ser::SerializeStruct,
};

use crate::{Column, SetupError, math::Fx};

/// The most arrays in an [`ArrayLayout`].
pub const MAX_ARRAYS: usize = 1024;
const MAX_NAME_BYTES: usize = 64;

macro_rules! arrays {
    ($($variant:ident($type:ty)),*) => {
        /// The type of an array's elements.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum ElementType {
            $(#[doc = concat!("`", stringify!($type), "`")] $variant,)*
        }

        impl ElementType {
            /// The bytes of one element.
            pub fn size(self) -> usize {
                match self { $(Self::$variant => size_of::<$type>(),)* }
            }
        }

        #[derive(Debug, PartialEq, Eq, Educe)]
        #[educe(Clone)]
        enum Array {
            $($variant(Column<$type>),)*
        }

        impl Array {
            fn empty(element: ElementType) -> Self {
                match element { $(ElementType::$variant => Self::$variant(Column::default()),)* }
            }

            fn bytes(&self) -> &[u8] {
                match self { $(Self::$variant(column) => bytemuck::cast_slice(column),)* }
            }

            fn resize(&mut self, count: usize) -> &mut [u8] {
                match self {
                    $(Self::$variant(column) => {
                        column.resize(count, <$type>::default());
                        bytemuck::cast_slice_mut(column)
                    })*
                }
            }

            fn write<S: SerializeStruct>(&self, name: &'static str, fields: &mut S) -> Result<(), S::Error> {
                match self { $(Self::$variant(column) => fields.serialize_field(name, column),)* }
            }

            fn read<'de, A: SeqAccess<'de>>(element: ElementType, fields: &mut A) -> Result<Option<Self>, A::Error> {
                Ok(match element { $(ElementType::$variant => fields.next_element()?.map(Self::$variant),)* })
            }
        }
    };
}

arrays!(U8(u8), I8(i8), U16(u16), I16(i16), U32(u32), I32(i32), U64(u64), I64(i64), Fx(Fx));

/// The names and the types of a state's arrays, in the order in which they are hashed and saved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ArrayLayout {
    names: Vec<&'static str>,
    types: Vec<ElementType>,
}

impl ArrayLayout {
    /// Refuses what [`check`](Self::check) refuses.
    pub fn new(arrays: &[(&'static str, ElementType)]) -> Result<Self, SetupError> {
        let (names, types): (Vec<_>, _) = arrays.iter().copied().unzip();
        Self::check(&names).map(|()| Self { names, types })
    }

    /// Refuses more than [`MAX_ARRAYS`] names, one that is repeated, and one that is not 1 to 64 ASCII letters, digits,
    /// `_` and `.`.
    pub fn check(names: &[&str]) -> Result<(), SetupError> {
        if names.len() > MAX_ARRAYS {
            return Err(SetupError::new(format!("a state can have at most {MAX_ARRAYS} arrays, not {}", names.len())));
        }
        for (index, name) in names.iter().enumerate() {
            let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte));
            if !is_plain || !(1..=MAX_NAME_BYTES).contains(&name.len()) {
                let name = format!("{name:.80}");
                return Err(SetupError::new(format!(
                    "an array's name must be 1 to {MAX_NAME_BYTES} ASCII letters, digits, `_` and `.`, not {name:?}"
                )));
            }
            if names[..index].contains(name) {
                return Err(SetupError::new(format!("two arrays have the name {name:?}")));
            }
        }
        Ok(())
    }

    /// Each array's name.
    pub fn names(&self) -> &[&'static str] {
        &self.names
    }

    /// Each array's type.
    pub fn types(&self) -> &[ElementType] {
        &self.types
    }
}

/// Gives the layout of an [`Arrays`]. Serde reads a state without any argument, so the layout has to come from a type.
pub trait LayoutSource {
    /// The layout, which must not change while a state exists.
    fn layout() -> &'static ArrayLayout;
}

/// A state that is described at run time. It hashes, saves and compares exactly as a struct would that had a [`Column`]
/// for each array, so a diff names the array and the index.
///
/// ```
/// use std::sync::LazyLock;
/// use phalanx_engine::state::{self, ArrayLayout, Arrays, ElementType, LayoutSource};
///
/// struct Army;
///
/// impl LayoutSource for Army {
///     fn layout() -> &'static ArrayLayout {
///         static LAYOUT: LazyLock<ArrayLayout> =
///             LazyLock::new(|| ArrayLayout::new(&[("units.hp", ElementType::U8)]).unwrap());
///         &LAYOUT
///     }
/// }
///
/// let (mut ours, mut theirs) = (Arrays::<Army>::default(), Arrays::<Army>::default());
/// ours.resize(0, 2).copy_from_slice(&[9, 40]);
/// theirs.resize(0, 2).copy_from_slice(&[9, 41]);
/// assert_eq!(state::diff(&ours, &theirs, 10)?[0].to_string(), "units.hp[1]: 40 vs 41");
/// # Ok::<(), state::StateError>(())
/// ```
#[derive(Educe)]
#[educe(Clone(bound(false)), Debug(bound(false)))]
pub struct Arrays<L> {
    layout: &'static ArrayLayout,
    arrays: Vec<Array>,
    source: PhantomData<fn() -> L>,
}

/// Every array is empty.
impl<L: LayoutSource> Default for Arrays<L> {
    fn default() -> Self {
        let layout = L::layout();
        Self { layout, arrays: layout.types.iter().copied().map(Array::empty).collect(), source: PhantomData }
    }
}

impl<L> Arrays<L> {
    /// The names and the types.
    pub fn layout(&self) -> &'static ArrayLayout {
        self.layout
    }

    /// The elements of the array at this index of the layout, in this machine's byte order and aligned for their type.
    pub fn bytes(&self, index: usize) -> &[u8] {
        self.arrays[index].bytes()
    }

    /// Gives that array `count` elements, of which any new ones are 0, and lends their bytes.
    pub fn resize(&mut self, index: usize, count: usize) -> &mut [u8] {
        self.arrays[index].resize(count)
    }
}

impl<L> Serialize for Arrays<L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Arrays", self.arrays.len())?;
        for (name, array) in self.layout.names.iter().zip(&self.arrays) {
            array.write(name, &mut fields)?;
        }
        fields.end()
    }
}

impl<'de, L: LayoutSource> Deserialize<'de> for Arrays<L> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let layout = L::layout();
        let arrays = deserializer.deserialize_struct("Arrays", &layout.names, ArraysVisitor(layout))?;
        Ok(Self { layout, arrays, source: PhantomData })
    }
}

struct ArraysVisitor(&'static ArrayLayout);

impl<'de> Visitor<'de> for ArraysVisitor {
    type Value = Vec<Array>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} arrays", self.0.names.len())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Vec<Array>, A::Error> {
        let read = |(index, element): (usize, &ElementType)| {
            Array::read(*element, &mut fields)?.ok_or_else(|| de::Error::invalid_length(index, &self))
        };
        self.0.types.iter().enumerate().map(read).collect()
    }
}
