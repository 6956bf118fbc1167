//! The items that must be the user's own, so that `impl Gemv` compiles. As macros, they can stand in a crate that
//! forbids `unsafe`.

/// Declares `Launcher<S>`. With `Checked` or `Trusted` it has `run`, which `Kernels<M>` then has too.
#[doc(hidden)]
#[macro_export]
macro_rules! __launcher_cudarc_0_19 {
    ($cu:ident) => {
        /// Launches one CUDA kernel. Each kernel's module has an alias of it.
        pub struct Launcher<S>($cu::Launcher, ::core::marker::PhantomData<fn(S)>);

        impl<S: $cu::Signature> Launcher<S> {
            /// Takes the kernel from a program of its module.
            pub fn new(program: &$cu::Program) -> ::core::result::Result<Self, $cu::Error> {
                $cu::Launcher::of::<S>(program).map(|launcher| Self(launcher, ::core::marker::PhantomData))
            }

            /// Takes another kernel in its place, which must have the very same parameters.
            pub fn for_kernel(
                program: &$cu::Program,
                kernel: &'static $crate::Kernel,
            ) -> ::core::result::Result<Self, $cu::Error> {
                $cu::Launcher::like::<S>(program, kernel).map(|launcher| Self(launcher, ::core::marker::PhantomData))
            }

            /// The driver's function, for its attributes and occupancy.
            pub fn function(&self) -> &$cu::cudarc::driver::CudaFunction {
                self.0.function()
            }

            /// Enqueues the kernel.
            ///
            /// # Safety
            ///
            /// The kernel must stay inside the memory that it is given, and nothing may race with it.
            /// [`cuda`](::kernel_registry::cuda#safety) has the whole list.
            pub unsafe fn launch(
                &self,
                stream: &$cu::cudarc::driver::CudaStream,
                grid: impl ::core::convert::Into<$cu::Grid>,
                args: S::Args<'_>,
            ) -> ::core::result::Result<(), $cu::Error> {
                // SAFETY: it was made for `S`, and the caller vouches for the rest.
                unsafe { self.0.launch(stream, grid.into(), |launch| S::launch(launch, args)) }
            }
        }

        impl<S> ::core::clone::Clone for Launcher<S> {
            fn clone(&self) -> Self {
                Self(self.0.clone(), self.1)
            }
        }

        $crate::__private::launcher_traits!($cu);
    };
    ($cu:ident $trust:ident) => {
        $cu::launcher!($cu);

        impl<S: $cu::Signature> Launcher<S> {
            $crate::__private::run_method! { $trust
                /// Checks the call against the kernel's contract, and enqueues it.
                fn run(&self, stream: &$cu::cudarc::driver::CudaStream, args: S::Args<'_>)
                    -> ::core::result::Result<(), $cu::Error>
                where
                    S: $crate::__private::Contracted<$crate::__private::$trust>,
                {
                    // SAFETY: it was made for `S`, and the build script or the caller vouches for the contract.
                    unsafe { self.0.run::<$crate::__private::$trust>(stream, |launch| S::launch(launch, args)) }
                }
            }
        }

        impl<const M: usize> Kernels<M> {
            $crate::__private::run_method! { $trust
                /// The `run` of the kernel that these arguments are for.
                fn run<'a, A>(&self, stream: &$cu::cudarc::driver::CudaStream, args: A)
                    -> ::core::result::Result<(), $cu::Error>
                where
                    A: $cu::Signature<Args<'a> = A> + $crate::__private::Contracted<$crate::__private::$trust> + 'a,
                {
                    // SAFETY: the build script or the caller vouches for the contract.
                    unsafe { $cu::run::<$crate::__private::$trust, _>(self, stream, args) }
                }
            }
        }
    };
}

/// The `run` of a pipeline's `struct Name(Runner)`. `Checked` or `Trusted` says that it has a contract.
#[doc(hidden)]
#[macro_export]
macro_rules! __runner_cudarc_0_19 {
    ($cu:ident, $args:ty) => {
        /// Enqueues the pipeline. Each thread id among the arguments is the number of threads along its axis.
        ///
        /// # Safety
        ///
        /// As for a launch of the fused kernel. No thread may read what another writes.
        pub unsafe fn run(
            &mut self,
            stream: &::std::sync::Arc<$cu::cudarc::driver::CudaStream>,
            form: $crate::pipeline::Form,
            args: $args,
        ) -> ::core::result::Result<(), $cu::Error> {
            // SAFETY: the caller vouches for it.
            let mut launch = |values: &[$cu::Value<'_>], _: &mut _| unsafe { self.0.launch(stream, form, values) };
            <$args as $cu::Signature>::launch($cu::Launch::new(stream, &mut launch), args)
        }
    };
    ($cu:ident $trust:ident, $args:ty) => {
        $crate::__private::run_method! { $trust
            /// Checks the call against the pipeline's contract, and enqueues it. Each thread id among the arguments is
            /// the number of threads along its axis.
            fn run(
                &mut self,
                stream: &::std::sync::Arc<$cu::cudarc::driver::CudaStream>,
                form: $crate::pipeline::Form,
                args: $args,
            ) -> ::core::result::Result<(), $cu::Error> {
                // SAFETY: they are the fused kernel's, and the build script or the caller vouches for the contract.
                let mut run = |values: &[$cu::Value<'_>], _: &mut _| unsafe {
                    self.0.run::<$crate::__private::$trust>(stream, form, values)
                };
                <$args as $cu::Signature>::launch($cu::Launch::new(stream, &mut run), args)
            }
        }
    };
}

/// The `Symbol` of a variable whose type is a generated one.
#[doc(hidden)]
#[macro_export]
macro_rules! __symbol_cudarc_0_19 {
    ($module:expr, $index:expr) => {
        // SAFETY: a generated type is plain data.
        unsafe { $crate::__private::cudarc_0_19::plain_symbol($module, $index) }
    };
}

/// Lets `cudarc` allocate and copy a generated type.
#[doc(hidden)]
#[macro_export]
macro_rules! __device_repr_0_19 {
    ($name:ty) => {
        // SAFETY: it is `repr(C)` with the device's layout.
        unsafe impl $crate::__private::cudarc_0_19::cudarc::driver::DeviceRepr for $name {}
        // SAFETY: any bytes are a valid value of it.
        unsafe impl $crate::__private::cudarc_0_19::cudarc::driver::ValidAsZeroBits for $name {}
    };
}

__device_repr_0_19!(crate::data::Half);
__device_repr_0_19!(crate::data::Bfloat16);
