//! Going between a part of the live machine and its type in the format.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use blitbob_blitter::{ChipAddr, Reg, Slots};

/// Something that a snapshot holds.
pub trait Stored {
    /// Its type in the format.
    type Form;

    fn store(&self) -> Self::Form;

    fn restore(form: Self::Form) -> Self;
}

/// Implements [`Stored`] field by field, or variant by variant.
///
/// `live => stored` pairs two fields of different names. After `..` comes the value that gives the
/// fields that are not stored.
#[macro_export]
macro_rules! stored {
    (enum $live:ty as $form:ty { $($variant:ident),* $(,)? }) => {
        impl $crate::Stored for $live {
            type Form = $form;

            fn store(&self) -> $form {
                match self { $(Self::$variant => <$form>::$variant),* }
            }

            fn restore(form: $form) -> Self {
                match form { $(<$form>::$variant => Self::$variant),* }
            }
        }
    };
    ($live:ty as $form:path { $($field:ident $(=> $name:ident)?),* $(; ..$rest:expr)? }) => {
        impl $crate::Stored for $live {
            type Form = $form;

            fn store(&self) -> $form {
                let mut form = <$form>::default();
                $($crate::stored!(@field form $field $($name)?) = $crate::Stored::store(&self.$field);)*
                form
            }

            fn restore(form: $form) -> Self {
                Self {
                    $($field: $crate::Stored::restore($crate::stored!(@field form $field $($name)?)),)*
                    $(..$rest)?
                }
            }
        }
    };
    (@field $form:ident $field:ident) => { $form.$field };
    (@field $form:ident $field:ident $name:ident) => { $form.$name };
}

macro_rules! as_they_are {
    ($($type:ty),*) => {$(
        impl Stored for $type {
            type Form = Self;

            fn store(&self) -> Self {
                self.to_owned()
            }

            fn restore(form: Self) -> Self {
                form
            }
        }
    )*};
}

as_they_are!(bool, u8, u16, u32, u64, usize, i16, i32, String);

/// Implements [`Stored`] for a newtype, as what it wraps.
#[macro_export]
macro_rules! stored_newtype {
    ($live:ident($form:ty)) => {
        impl $crate::Stored for $live {
            type Form = $form;

            fn store(&self) -> $form {
                self.0.to_owned()
            }

            fn restore(form: $form) -> Self {
                Self(form)
            }
        }
    };
}

stored_newtype!(Slots(u64));
stored_newtype!(ChipAddr(u32));
stored_newtype!(Reg(u16));

impl<T: Stored> Stored for Option<T> {
    type Form = Option<T::Form>;

    fn store(&self) -> Self::Form {
        self.as_ref().map(T::store)
    }

    fn restore(form: Self::Form) -> Self {
        form.map(T::restore)
    }
}

impl<T: Stored, const N: usize> Stored for [T; N] {
    type Form = [T::Form; N];

    fn store(&self) -> Self::Form {
        self.each_ref().map(T::store)
    }

    fn restore(form: Self::Form) -> Self {
        form.map(T::restore)
    }
}

impl<T: Stored> Stored for Range<T> {
    type Form = Range<T::Form>;

    fn store(&self) -> Self::Form {
        self.start.store()..self.end.store()
    }

    fn restore(form: Self::Form) -> Self {
        T::restore(form.start)..T::restore(form.end)
    }
}

macro_rules! as_lists {
    ($($list:ident),*) => {$(
        impl<T: Stored> Stored for $list<T> {
            type Form = Vec<T::Form>;

            fn store(&self) -> Self::Form {
                self.iter().map(T::store).collect()
            }

            fn restore(form: Self::Form) -> Self {
                form.into_iter().map(T::restore).collect()
            }
        }
    )*};
}

as_lists!(Vec, VecDeque);

impl<K: Stored<Form: Ord> + Ord, V: Stored> Stored for BTreeMap<K, V> {
    type Form = BTreeMap<K::Form, V::Form>;

    fn store(&self) -> Self::Form {
        self.iter().map(|(key, value)| (key.store(), value.store())).collect()
    }

    fn restore(form: Self::Form) -> Self {
        form.into_iter().map(|(key, value)| (K::restore(key), V::restore(value))).collect()
    }
}

macro_rules! as_tuples {
    ($(($($type:ident $place:tt),*))*) => {$(
        impl<$($type: Stored),*> Stored for ($($type,)*) {
            type Form = ($($type::Form,)*);

            fn store(&self) -> Self::Form {
                ($(self.$place.store(),)*)
            }

            fn restore(form: Self::Form) -> Self {
                ($($type::restore(form.$place),)*)
            }
        }
    )*};
}

as_tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));
