//! The types that must be the user's own, so that `impl Saxpy` compiles. As macros, they can stand in a crate that
//! forbids `unsafe`.

/// Declares `Launcher<S>`. With `Checked` or `Trusted` it has `run`, which `Kernels<M>` then has too.
#[doc(hidden)]
#[macro_export]
macro_rules! __launcher_opencl3_0_12 {
    ($cl:ident) => {
        /// Launches one OpenCL kernel. Each kernel's module has an alias of it.
        pub struct Launcher<S>($cl::Launcher, ::core::marker::PhantomData<fn(S)>);

        impl<S: $cl::Signature> Launcher<S> {
            /// Takes the kernel from a program of its module.
            pub fn new(program: &$cl::Program) -> ::core::result::Result<Self, $cl::Error> {
                $cl::Launcher::of::<S>(program).map(|launcher| Self(launcher, ::core::marker::PhantomData))
            }

            /// Takes another kernel in its place, which must have the very same parameters.
            pub fn for_kernel(
                program: &$cl::Program,
                kernel: &'static $crate::Kernel,
            ) -> ::core::result::Result<Self, $cl::Error> {
                $cl::Launcher::like::<S>(program, kernel).map(|launcher| Self(launcher, ::core::marker::PhantomData))
            }

            /// Enqueues the kernel.
            ///
            /// # Safety
            ///
            /// The kernel must stay inside the memory that it is given, and nothing may race with it.
            /// [`opencl`](::kernel_registry::opencl#safety) has the whole list.
            pub unsafe fn launch<'r, Via, Q: $cl::AsQueue<Via>>(
                &mut self,
                queue: &Q,
                range: impl ::core::convert::Into<$cl::Range<'r>>,
                args: S::Args<'_>,
            ) -> ::core::result::Result<Q::Event, $cl::Error> {
                // SAFETY: it was made for `S`, and the caller vouches for the rest.
                S::list(&args, |values| unsafe { self.0.launch(queue, range.into(), values) })
            }

            /// Keeps these arguments for many launches.
            pub fn bind<'a>(self, args: S::Args<'a>) -> $cl::Bound<S::Args<'a>> {
                // SAFETY: it was made for `S`.
                unsafe { self.0.bind(args, |args, with| S::list(args, with)) }
            }

            /// The most work-items that a work-group of this kernel may have.
            pub fn work_group_limit(&self) -> usize {
                self.0.work_group_limit()
            }

            /// That which the size of its work-groups had best be a multiple of.
            pub fn preferred_multiple(&self) -> usize {
                self.0.preferred_multiple()
            }
        }

        $crate::__private::launcher_traits!($cl);
    };
    ($cl:ident $trust:ident) => {
        $cl::launcher!($cl);

        impl<S: $cl::Signature> Launcher<S> {
            $crate::__private::run_method! { $trust
                /// Checks the call against the kernel's contract, and enqueues it. There is no event for an empty range.
                fn run<Via, Q: $cl::AsQueue<Via>>(&mut self, queue: &Q, args: S::Args<'_>)
                    -> ::core::result::Result<::core::option::Option<Q::Event>, $cl::Error>
                where
                    S: $crate::__private::Contracted<$crate::__private::$trust>,
                {
                    // SAFETY: it was made for `S`, and the build script or the caller vouches for the contract.
                    S::list(&args, |values| unsafe { self.0.run::<$crate::__private::$trust, _, _>(queue, ::core::option::Option::Some(S::CONTRACT), values) })
                }
            }
        }

        impl<const M: usize> Kernels<M> {
            $crate::__private::run_method! { $trust
                /// The `run` of the kernel that these arguments are for.
                fn run<'a, A, Via, Q: $cl::AsQueue<Via>>(&self, queue: &Q, args: A)
                    -> ::core::result::Result<::core::option::Option<Q::Event>, $cl::Error>
                where
                    A: $cl::Signature<Args<'a> = A> + $crate::__private::Contracted<$crate::__private::$trust> + 'a,
                {
                    // SAFETY: the build script or the caller vouches for the contract.
                    unsafe { $cl::run::<$crate::__private::$trust, _, _, _>(self, queue, args) }
                }
            }
        }
    };
}

/// The `run` of a pipeline's `struct Name(Runner)`. `Checked` or `Trusted` says that it has a contract.
#[doc(hidden)]
#[macro_export]
macro_rules! __runner_opencl3_0_12 {
    ($cl:ident, $args:ty) => {
        /// Enqueues the pipeline. Each thread id among the arguments is the number of threads along its axis.
        ///
        /// # Safety
        ///
        /// As for a launch of the fused kernel. No thread may read what another writes.
        pub unsafe fn run<Via>(
            &mut self,
            queue: &impl $cl::AsQueue<Via>,
            form: $crate::pipeline::Form,
            args: $args,
        ) -> ::core::result::Result<::core::option::Option<&$cl::opencl3::event::Event>, $cl::Error> {
            // SAFETY: the caller vouches for it.
            <$args as $cl::Signature>::list(&args, |values| unsafe { self.0.launch(queue, form, values) })
        }
    };
    ($cl:ident $trust:ident, $args:ty) => {
        $crate::__private::run_method! { $trust
            /// Checks the call against the pipeline's contract, and enqueues it. Each thread id among the arguments is
            /// the number of threads along its axis.
            fn run<Via>(&mut self, queue: &impl $cl::AsQueue<Via>, form: $crate::pipeline::Form, args: $args)
                -> ::core::result::Result<::core::option::Option<&$cl::opencl3::event::Event>, $cl::Error>
            {
                // SAFETY: they are the fused kernel's, and the build script or the caller vouches for the contract.
                <$args as $cl::Signature>::list(&args, |values| unsafe {
                    self.0.run::<$crate::__private::$trust, _>(queue, form, values)
                })
            }
        }
    };
}
