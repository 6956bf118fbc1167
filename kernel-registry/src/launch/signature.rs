//! How the struct of a kernel's arguments tells which kernel it is for.

use crate::Registry;

/// Stands for a registry in the generated signatures of its kernels.
pub trait Home {
    /// That registry.
    fn registry() -> &'static Registry;
}

/// A back end's `Signature`, with these methods for listing the arguments. Each back end has a trait of its own, so that
/// the arguments of one do not pass for another's.
macro_rules! signature {
    ($($methods:tt)*) => {
        /// All that differs between the launchers of two kernels.
        #[diagnostic::on_unimplemented(
            message = "`{Self}` does not tell which kernel it is for",
            note = "a family, and a kernel with type parameters, is launched through its launcher"
        )]
        pub trait Signature {
            /// The kernel's place in its registry.
            const KERNEL: usize;

            /// That registry.
            type Home: $crate::launch::signature::Home;

            /// The struct of its arguments.
            type Args<'a>
            where
                Self: 'a;

            $($methods)*
        }

        /// The kernel that `S` is for.
        #[inline]
        pub fn kernel_of<S: Signature>() -> &'static $crate::Kernel {
            <S::Home as $crate::launch::signature::Home>::registry().kernel_at(S::KERNEL)
        }
    };
}
pub(crate) use signature;
