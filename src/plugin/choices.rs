//! The engine's enums as parameter values. Any thread; no allocation.
//!
//! Saved state holds a value's id and automation holds its place in the list, so neither ever changes.

use nice_plug::prelude::Enum;

use crate::engine::{Layer, Learn, Listen, Method};

/// Lists each value with its id and its name. An index past the end gives the first value.
macro_rules! choices {
    ($type:ident: $($value:ident $id:literal),+) => {
        impl Enum for $type {
            fn variants() -> &'static [&'static str] {
                &[$(stringify!($value)),+]
            }

            fn ids() -> Option<&'static [&'static str]> {
                Some(&[$($id),+])
            }

            fn to_index(self) -> usize {
                // The match fails to compile if a value is missing from the list.
                match self { $(Self::$value)|+ => {} }
                [$(Self::$value),+].iter().position(|value| *value == self).unwrap_or(0)
            }

            fn from_index(index: usize) -> Self {
                let values = [$(Self::$value),+];
                *values.get(index).unwrap_or(&values[0])
            }
        }
    };
}

choices!(Method: Auto "auto", Repeating "repeating", Combined "combined", Matched "matched");
choices!(Listen: Output "output", Removed "removed");
choices!(Learn: Adapt "adapt", Freeze "freeze");
choices!(Solo: Off "off", Steady "steady", Repeating "repeating", Other "other");

/// The layer that is heard alone. Converts to and from `Option<Layer>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Solo {
    /// None is.
    Off,
    /// [`Layer::Steady`].
    Steady,
    /// [`Layer::Repeating`].
    Repeating,
    /// [`Layer::Other`].
    Other,
}

impl From<Option<Layer>> for Solo {
    fn from(layer: Option<Layer>) -> Self {
        match layer {
            None => Self::Off,
            Some(Layer::Steady) => Self::Steady,
            Some(Layer::Repeating) => Self::Repeating,
            Some(Layer::Other) => Self::Other,
        }
    }
}

impl From<Solo> for Option<Layer> {
    fn from(solo: Solo) -> Self {
        Layer::ALL.into_iter().find(|layer| Solo::from(Some(*layer)) == solo)
    }
}
