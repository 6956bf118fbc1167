//! The model as JSON. `docs/cli.md` describes the format; a field that is there stays.

mod kernel;
mod layout;
mod module;
mod plans;

use serde::Serialize;

use super::{BackEnd, Settings};
use crate::ir::{Model, Output};

pub struct Json;

impl BackEnd for Json {
    fn emit(&self, model: &Model, settings: &Settings, output: &mut Output) {
        let mut serializer = serde_json::Serializer::with_formatter(Vec::new(), layout::ObjectPerLine::default());
        model.serialize(&mut serializer).expect("all keys are strings, and the text goes to memory");
        let text = String::from_utf8(serializer.into_inner()).expect("JSON is UTF-8");
        output.add(format!("{}.json", settings.name()), text + "\n");
    }
}

/// Makes a type an object, whose body gives it fields with `put!`.
macro_rules! object {
    ($ty:ty, |$value:pat_param, $map:ident| $body:expr) => {
        impl serde::Serialize for $ty {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeMap;
                let ($value, mut $map) = (self, serializer.serialize_map(None)?);
                $body;
                $map.end()
            }
        }
    };
}
use object;

macro_rules! put {
    ($map:ident; $($name:literal: $value:expr),+ $(,)?) => {{ $($map.serialize_entry($name, &$value)?;)+ }};
}
use put;
