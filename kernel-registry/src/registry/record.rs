//! One definition for a struct whose fields users read through methods of the same names.

/// The docs of each field go to its method. The fields stay private, so that a release can add some.
macro_rules! record {
    ($(#[$attribute:meta])* pub struct $name:ident { $($(#[$doc:meta])+ $field:ident: $ty:ty,)+ }) => {
        $(#[$attribute])*
        pub struct $name {
            $(pub(crate) $field: $ty,)+
        }

        impl $name {$(
            $(#[$doc])+
            pub const fn $field(&self) -> $ty {
                self.$field
            }
        )+}
    };
}

pub(super) use record;
