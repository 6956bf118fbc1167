//! Choosing the kernel of a family for some types, at compile time or at run time.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::{TypeId, type_name};
use core::ptr;

use crate::{Kernel, Module};

/// A family's signature with its types put in.
pub trait Types: 'static {
    /// The one type, or a tuple of them.
    type List;

    /// All families of the file that have the signature.
    fn families() -> &'static [Table];
}

/// A family, as a type.
pub trait Named {
    /// Its place in [`Types::families`].
    const INDEX: usize;
}

/// Says that a family has a kernel for the types of `S`.
#[diagnostic::on_unimplemented(
    message = "the family `{Self}` has no kernel for `{S}`",
    label = "no kernel for these types",
    note = "generic code calls `find` in place of `new`"
)]
pub trait Has<S> {
    /// Its place among the members.
    const INDEX: usize;
}

/// A family's name and members.
#[derive(Debug)]
pub struct Table(pub &'static str, pub &'static [Member]);

/// A kernel, and the [`Types`] that it is for.
#[derive(Debug)]
pub struct Member(fn() -> TypeId, &'static Kernel);

/// The member for `S`.
pub const fn member<S: Types>(kernel: &'static Kernel) -> Member {
    Member(TypeId::of::<S>, kernel)
}

pub(crate) fn known<S: Types, F: Named + Has<S>>() -> &'static Kernel {
    S::families()[<F as Named>::INDEX].1[<F as Has<S>>::INDEX].1
}

/// How many members an error names.
const LISTED: usize = 8;

pub(crate) fn find<S: Types>(Table(name, members): &Table) -> Result<&'static Kernel, String> {
    members.iter().find(|member| member.0() == TypeId::of::<S>()).map(|member| member.1).ok_or_else(|| {
        let (file, types) = (members[0].1.module().path(), type_name::<S::List>());
        let title = |Member(_, kernel): &Member| {
            kernel
                .module()
                .variant()
                .map_or(kernel.name().into(), |variant| format!("{} in `{variant}`", kernel.name()))
        };
        let first = Vec::from_iter(members.iter().take(LISTED).map(title)).join(", ");
        let rest = if members.len() > LISTED { format!(" and {} more", members.len() - LISTED) } else { String::new() };
        format!("{file}: the family `{name}` has no kernel for `{types}`; it has {first}{rest}")
    })
}

/// Several variants may each have a family of one name, and the module tells which is meant.
pub(crate) fn named<S: Types>(module: &Module, name: &str) -> Result<&'static Kernel, String> {
    let mut namesakes = S::families().iter().filter(|table| table.0 == name);
    let is_here = |table: &&Table| table.1.iter().any(|member| ptr::eq(member.1.module(), module));
    let Some(table) = namesakes.clone().find(is_here).or_else(|| namesakes.next()) else {
        let all = Vec::from_iter(S::families().iter().map(|table| table.0)).join(", ");
        return Err(format!("{}: no family `{name}` has this signature; those that do are {all}", module.title()));
    };
    find::<S>(table)
}

/// What every back end's `Family<S, F, T>(Launcher, PhantomData<…>)` offers beside `launch` and `run`. It needs
/// `Family::of`. `T` tells how the contracts are trusted, if its members have any.
macro_rules! family_methods {
    () => {
        impl<S: FamilySignature, F: family::Named, T> Family<S, F, T> {
            /// Takes the kernel for these types from a program of its module. It does not compile if there is none.
            ///
            /// # Errors
            ///
            /// As the `new` of that kernel's own launcher.
            pub fn new(program: &Program) -> Result<Self, Error>
            where
                F: family::Has<S>,
            {
                Self::of(program, family::known::<S, F>())
            }

            /// The same for generic code, which cannot show that there is a kernel.
            ///
            /// # Errors
            ///
            /// Also [`Load`](ErrorKind::Load), naming the family and the types, if there is none.
            pub fn find(program: &Program) -> Result<Self, Error> {
                Self::of(program, Self::find_kernel()?)
            }

            /// The kernel for these types. Where the members are variants, its module is the one to make a program of.
            pub fn kernel() -> &'static Kernel
            where
                F: family::Has<S>,
            {
                family::known::<S, F>()
            }

            /// The same for generic code.
            ///
            /// # Errors
            ///
            /// [`Load`](ErrorKind::Load), naming the family and the types, if there is none.
            pub fn find_kernel() -> Result<&'static Kernel, Error> {
                family::find::<S>(&S::families()[F::INDEX]).map_err(|cause| Error::new(ErrorKind::Load, cause))
            }

            /// Forgets the family, so that one variable can hold any of the file's families that have this signature.
            pub fn any(self) -> Family<S, (), T> {
                Family(self.0, PhantomData)
            }
        }

        impl<S: FamilySignature, T> Family<S, (), T> {
            /// Takes the kernel for these types from the family of this name, such as `badd` for `badd_f32`.
            ///
            /// # Errors
            ///
            /// As [`find`](Self::find), and if the file has no such family with this signature.
            pub fn named(program: &Program, family: &str) -> Result<Self, Error> {
                let kernel = family::named::<S>(program.module(), family);
                Self::of(program, kernel.map_err(|cause| Error::new(ErrorKind::Load, cause))?)
            }
        }

        impl<S: FamilySignature, F: family::Named + family::Has<S>, T> FromProgram for Family<S, F, T> {
            fn module() -> &'static Module {
                Self::kernel().module()
            }

            fn from_program(program: &Program) -> Result<Self, Error> {
                Self::new(program)
            }
        }

        impl<S: FamilySignature, F: family::Named, T> FromKernels for Family<S, F, T> {
            fn from_kernels(kernels: &Kernels) -> Result<Self, Error> {
                let kernel = Self::find_kernel()?;
                Self::of(kernels.program(kernel.module())?, kernel)
            }
        }

        impl<S, F, T> core::fmt::Debug for Family<S, F, T> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}
pub(crate) use family_methods;
