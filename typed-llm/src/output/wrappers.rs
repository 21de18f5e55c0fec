//! `Option`, pointers and tuples.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use super::{Builder, LlmOutput, MapKey, One, Parts, Reader, Seed, Slot, View};
use crate::rules::Rules;
use crate::shape::{Body, Field, Kind, Shape};

impl<T: LlmOutput> LlmOutput for Option<T> {
    type Partial = Option<T::Partial>;

    const SHAPE: &'static Shape = &Shape::of(Kind::Optional(T::shape));
    const SHOTS: &'static [(&'static str, &'static str)] = T::SHOTS;

    fn parts() -> impl Parts {
        One::<T>::value()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self> {
        if reader.peek()? == b'n' {
            reader.null().map(|()| None)
        } else {
            T::read(reader, rules).map(Some)
        }
    }

    #[inline]
    fn absent() -> Option<Self> {
        Some(None)
    }
}

/// Implements the trait for a type that is read as `$inner` and then converted.
macro_rules! read_as {
    ($([$($generics:tt)*] $type:ty: $inner:ty, $partial:ty, $convert:expr;)*) => {$(
        impl<$($generics)*> LlmOutput for $type {
            type Partial = $partial;

            const SHAPE: &'static Shape = <$inner>::SHAPE;
            const SHOTS: &'static [(&'static str, &'static str)] = <$inner>::SHOTS;

            fn parts() -> impl Parts {
                <$inner>::parts()
            }

            #[inline]
            fn read(reader: &mut Reader<'_>, rules: &Rules) -> Option<Self> {
                <$inner>::read(reader, rules).map($convert)
            }

            #[inline]
            fn absent() -> Option<Self> {
                <$inner>::absent().map($convert)
            }
        }
    )*};
}

read_as! {
    [T: LlmOutput] Box<T>: T, Box<T::Partial>, Self::new;
    [T: LlmOutput] Rc<T>: T, Box<T::Partial>, Self::new;
    [T: LlmOutput] Arc<T>: T, Box<T::Partial>, Self::new;
    [] Box<str>: String, String, Self::from;
    [] Rc<str>: String, String, Self::from;
    [] Arc<str>: String, String, Self::from;
    [] std::path::PathBuf: String, String, Self::from;
    [T: LlmOutput] Box<[T]>: Vec<T>, Vec<T::Partial>, Self::from;
    [T: LlmOutput] Rc<[T]>: Vec<T>, Vec<T::Partial>, Self::from;
    [T: LlmOutput] Arc<[T]>: Vec<T>, Vec<T::Partial>, Self::from;
    [T: LlmOutput] std::collections::VecDeque<T>: Vec<T>, Vec<T::Partial>, Self::from;
    [T: LlmOutput] std::collections::LinkedList<T>: Vec<T>, Vec<T::Partial>, Self::from_iter;
    [T: ToOwned<Owned: LlmOutput> + ?Sized] Cow<'static, T>: T::Owned, <T::Owned as LlmOutput>::Partial, Cow::Owned;
    [T: ?Sized + 'static] PhantomData<T>: Option<()>, Option<()>, |_| PhantomData;
}

impl MapKey for Box<str> {}
impl MapKey for Rc<str> {}
impl MapKey for Arc<str> {}
impl MapKey for Cow<'static, str> {}
impl MapKey for std::path::PathBuf {}

macro_rules! chain {
    () => { () };
    ($first:ident $($rest:ident)*) => { (One::<$first>::value(), chain!($($rest)*)) };
}

macro_rules! tuples {
    ($(($($type:ident $index:tt)+))*) => {$(
        impl<$($type: LlmOutput),+> LlmOutput for ($($type,)+) {
            type Partial = ($(Option<$type::Partial>,)+);

            const SHAPE: &'static Shape =
                &Shape::of(Kind::Struct { body: Body::Tuple(&[$(Field::new("", $type::shape)),+]), tag: None });

            fn parts() -> impl Parts {
                chain!($($type)+)
            }

            #[inline]
            fn read(reader: &mut Reader<'_>, _: &Rules) -> Option<Self> {
                reader.tuple()?;
                let value = ($({
                    if $index != 0 {
                        reader.comma()?;
                    }
                    $type::read(reader, &Rules::NONE)?
                },)+);
                reader.end_tuple().map(|()| value)
            }
        }

        impl<$($type: Builder),+> Builder for ($(Option<$type>,)+) {
            fn begin(_: Seed<'_>) -> Option<Self> {
                Some(($(None::<$type>,)+))
            }

            fn view(&self) -> View<'_> {
                View::Variant(0)
            }

            fn slot(&mut self, index: usize) -> Option<&mut dyn Slot> {
                match index {
                    $($index => Some(&mut self.$index),)+
                    _ => None,
                }
            }

            fn part(&self, index: usize) -> Option<&dyn Builder> {
                match index {
                    $($index => Some(&self.$index),)+
                    _ => None,
                }
            }
        }
    )*};
}

tuples! {
    (A 0)
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11)
}
