//! The values of a module's specialisation constants, or of its overrides.

use alloc::vec::Vec;

use crate::Module;
use crate::data::{Bfloat16, Half};
use crate::spirv::{EntryPoint, SpecializationConstant};

/// The generated struct `Constants` of a module.
pub trait Constants {
    #[doc(hidden)]
    fn module() -> &'static Module;

    #[doc(hidden)]
    fn bits(&self) -> Values;
}

/// The type of a field of that struct.
pub trait Bits {
    /// Its bits, in the low end.
    fn bits(self) -> Option<u64>;
}

macro_rules! bits {
    ($($($ty:ty),+ => |$value:ident| $bits:expr;)*) => {$($(
        impl Bits for $ty {
            fn bits(self) -> Option<u64> {
                let $value = self;
                Some($bits.into())
            }
        }
    )+)*};
}

bits! {
    bool, u8, u16, u32, u64 => |value| value;
    i8, i16, i32, i64 => |value| value.cast_unsigned();
    f32, f64 => |value| value.to_bits();
    Half, Bfloat16 => |value| value.0;
}

impl<T: Bits> Bits for Option<T> {
    fn bits(self) -> Option<u64> {
        self?.bits()
    }
}

/// What a program was given. It is empty for the defaults.
#[derive(Debug, Default)]
pub struct Values(Vec<Option<u64>>);

impl Values {
    /// In the order of the module's table. `None` leaves one to the shader.
    pub fn new(bits: &[Option<u64>]) -> Self {
        Self(bits.into())
    }

    /// Each constant that has a value. A default is passed too, since a compiler may declare one id twice, with two.
    pub(crate) fn of(&self, entry: &EntryPoint) -> impl Iterator<Item = (&'static SpecializationConstant, u64)> {
        entry.binary.constants.iter().enumerate().filter_map(|(index, constant)| {
            let default = constant.has_default.then_some(constant.default_bits);
            Some((constant, self.0.get(index).copied().flatten().or(default)?))
        })
    }

    pub(crate) fn work_group_size(&self, entry: &EntryPoint) -> [Option<u32>; 3] {
        let value = |id| self.of(entry).find(|(constant, _)| constant.id == id)?.1.try_into().ok();
        [0, 1, 2].map(|axis| entry.size_ids[axis].map_or(entry.size[axis], value))
    }
}
