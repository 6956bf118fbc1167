//! The tables' fields are private, so that a release can add some. These macros write the methods that read them.

/// A struct with a method of the same name and docs for each field, except for those after a `;`.
macro_rules! record {
    ($(#[$attribute:meta])* pub struct $name:ident {
        $($(#[$doc:meta])+ $field:ident: $ty:ty),+ $(,)? $(; $($(#[$note:meta])* $hidden:ident: $hidden_ty:ty,)+)?
    }) => {
        $(#[$attribute])*
        pub struct $name {
            $(pub(crate) $field: $ty,)+
            $($($(#[$note])* pub(crate) $hidden: $hidden_ty,)+)?
        }

        impl $name {
            super::record::getters!(self; $($(#[$doc])+ $field: $ty = self.$field;)+);
        }
    };
}

/// A `pub const fn` for each `name: Type = value;`.
macro_rules! getters {
    ($this:ident; $($(#[$doc:meta])+ $name:ident: $ty:ty = $value:expr;)+) => {$(
        $(#[$doc])+
        pub const fn $name(&$this) -> $ty {
            $value
        }
    )+};
}
pub(super) use {getters, record};
