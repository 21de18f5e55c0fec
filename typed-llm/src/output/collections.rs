//! Lists, sets and maps.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, Hash};

use super::{Entries, LlmOutput, One, Parts, Reader};
use crate::rules::Rules;
use crate::shape::{Body, Kind, Shape};

/// A type that JSON can write as an object's key. The derive implements it for unit enums, and for
/// newtypes of a key.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a map's key in JSON",
    note = "use a string, an integer or a unit enum as the key, or a `Vec` of pairs in place of the map"
)]
pub trait MapKey {}

impl Reader<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn items<T: LlmOutput>(&mut self, rules: &Rules, mut add: impl FnMut(&Self, T)) -> Option<()> {
        self.open(b'[')?;
        let mut count = 0;
        while self.next_part(b']', count > 0)? {
            let item = T::read(self, rules.items())?;
            add(self, item);
            count += 1;
        }
        rules.length.admits(count).then_some(())
    }

    /// How many items to make room for, in a list that began at `start` and has `count` stored and
    /// one more read. The text that is left bounds the guess.
    #[inline(never)]
    fn room(&self, start: usize, count: usize) -> usize {
        let left = (self.text.len() - self.at) / ((self.at - start) / (count + 1)).max(1);
        (left + left / 8 + 2).clamp(count / 2, 3 * count)
    }

    /// Reads an object; `add` says whether the key was new.
    #[inline]
    pub(super) fn entries<K: LlmOutput, V: LlmOutput>(
        &mut self,
        rules: &Rules,
        mut add: impl FnMut(K, V) -> bool,
    ) -> Option<()> {
        let quoted_number = is_integer(K::SHAPE);
        let mut cursor = self.object()?;
        let mut count = 0;
        while self.next_member(&mut cursor)? {
            let key = if quoted_number {
                let digits =
                    self.string().filter(|digits| digits.trim() == digits && digits != "-0")?;
                self.read_other(&digits, |reader| K::read(reader, &Rules::NONE))?
            } else {
                (self.peek()? == b'"').then(|| K::read(self, &Rules::NONE))??
            };
            self.colon()?;
            let value = V::read(self, rules.items())?;
            if !add(key, value) {
                return self.accept(Err("has two keys that mean the same"));
            }
            count += 1;
        }
        rules.length.admits(count).then_some(())
    }
}

fn is_integer(shape: &Shape) -> bool {
    match shape.kind {
        Kind::Integer(_) => true,
        Kind::Struct { body: Body::Newtype(field), .. } => is_integer((field.shape)()),
        _ => false,
    }
}

impl<T: LlmOutput> LlmOutput for Vec<T> {
    type Partial = Vec<T::Partial>;

    const SHAPE: &'static Shape =
        &Shape::of(Kind::List { item: T::shape, exactly: None, unique: false });

    fn parts() -> impl Parts {
        One::<T>::value()
    }

    #[inline]
    fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self> {
        let (mut items, start) = (Vec::new(), reader.at);
        reader.items(
            rules,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |reader, item| {
                if items.capacity() == 0 {
                    items = Vec::with_capacity((256 / size_of::<T>().max(1)).clamp(4, 8));
                } else if items.len() == items.capacity() {
                    items.reserve_exact(reader.room(start, items.len()));
                }
                items.push(item);
            },
        )?;
        Some(items)
    }
}

impl<T: LlmOutput, const N: usize> LlmOutput for [T; N] {
    type Partial = Vec<T::Partial>;

    const SHAPE: &'static Shape =
        &Shape::of(Kind::List { item: T::shape, exactly: Some(N), unique: false });

    fn parts() -> impl Parts {
        One::<T>::value()
    }

    fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self> {
        Vec::read(reader, rules)?.try_into().ok()
    }
}

macro_rules! set {
    ([$($generics:tt)*] $type:ty) => {
        impl<$($generics)*> LlmOutput for $type {
            type Partial = Vec<T::Partial>;

            const SHAPE: &'static Shape = &Shape::of(Kind::List { item: T::shape, exactly: None, unique: true });

            fn parts() -> impl Parts {
                One::<T>::value()
            }

            fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self> {
                let mut set = Self::default();
                let mut repeats = false;
                reader.items(rules, |_, item| repeats |= !set.insert(item))?;
                reader.accept(if repeats { Err("has two items that mean the same") } else { Ok(set) })
            }
        }
    };
}

macro_rules! map {
    ([$($generics:tt)*] $type:ty) => {
        impl<V: LlmOutput, $($generics)*> LlmOutput for $type {
            type Partial = Entries<V::Partial>;

            const SHAPE: &'static Shape = &Shape::of(Kind::Map { key: K::shape, value: V::shape });

            fn parts() -> impl Parts {
                (One::<K>::value(), One::<V>::value())
            }

            fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self> {
                let mut map = Self::default();
                reader.entries(rules, |key, value| map.insert(key, value).is_none())?;
                Some(map)
            }
        }
    };
}

set!([T: LlmOutput + Ord] BTreeSet<T>);
set!([T: LlmOutput + Eq + Hash, S: BuildHasher + Default + 'static] HashSet<T, S>);
map!([K: LlmOutput + MapKey + Ord] BTreeMap<K, V>);
map!([K: LlmOutput + MapKey + Eq + Hash, S: BuildHasher + Default + 'static] HashMap<K, V, S>);

#[cfg(feature = "indexmap")]
set!([T: LlmOutput + Eq + Hash, S: BuildHasher + Default + 'static] indexmap::IndexSet<T, S>);
#[cfg(feature = "indexmap")]
map!([K: LlmOutput + MapKey + Eq + Hash, S: BuildHasher + Default + 'static] indexmap::IndexMap<K, V, S>);
