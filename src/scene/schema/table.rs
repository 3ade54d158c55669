//! How the tables of a scene file are declared.

use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};

/// Reads a struct from a table only. By default, serde would also accept a list of its fields in order.
pub(super) fn from_keys<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    from: D,
) -> Result<T, D::Error> {
    struct Keys<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for Keys<T> {
        type Value = T;

        fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            out.write_str("a table of keys")
        }

        fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<T, A::Error> {
            T::deserialize(MapAccessDeserializer::new(keys))
        }
    }
    from.deserialize_map(Keys(PhantomData))
}

/// Declares a table. A field written `name: Type = default` may be left out, and is not saved while
/// it has its default; any other is required. An unknown key is an error. The fields after `unsaved` are
/// not keys: they are never read, written or compared.
macro_rules! table {
    (
        $(#[$meta:meta])*
        pub struct $name:ident {
            $($(#[doc = $doc:literal])* pub $field:ident: $type:ty $(= $default:expr)?,)*
        }
        $(unsaved {
            $($(#[doc = $extra_doc:literal])* pub $extra:ident: $extra_type:ty,)*
        })?
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone)]
        pub struct $name {
            $($(#[doc = $doc])* pub $field: $type,)*
            $($($(#[doc = $extra_doc])* pub $extra: $extra_type,)*)?
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                $(self.$field == other.$field)&&*
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    $($field: table!(@default $type $(= $default)?).unwrap_or_default(),)*
                    $($($extra: Default::default(),)*)?
                }
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
                #[derive(serde::Deserialize)]
                #[serde(deny_unknown_fields)]
                struct Given {
                    $($field: table!(@given $type $(= $default)?),)*
                }
                let given: Given = $crate::scene::schema::table::from_keys(from)?;
                Ok(Self {
                    $($field: given.$field $(.unwrap_or_else(|| $default))?,)*
                    $($($extra: Default::default(),)*)?
                })
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
                use serde::ser::SerializeMap;
                let mut keys = to.serialize_map(None)?;
                $(if table!(@default $type $(= $default)?).as_ref() != Some(&self.$field) {
                    keys.serialize_entry(stringify!($field).trim_start_matches("r#"), &self.$field)?;
                })*
                keys.end()
            }
        }
    };
    (@default $type:ty) => { None::<$type> };
    (@default $type:ty = $default:expr) => { Some::<$type>($default) };
    (@given $type:ty) => { $type };
    (@given $type:ty = $default:expr) => { Option<$type> };
}
pub(super) use table;

/// Declares a choice among lower-case words. The first is the default.
macro_rules! choice {
    (
        $(#[$meta:meta])*
        pub enum $name:ident {
            $(#[doc = $first_doc:literal])* $first:ident,
            $($(#[doc = $doc:literal])* $variant:ident,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub enum $name {
            $(#[doc = $first_doc])* #[default] $first,
            $($(#[doc = $doc])* $variant,)*
        }

        impl $name {
            /// Every choice.
            pub const ALL: &[Self] = &[Self::$first, $(Self::$variant),*];
        }
    };
}
pub(super) use choice;
