//! Programs, launchers, families and handles, for a back end that has a `Shader` and a `Pipeline`.
//!
//! A `Shader` is a module on a device, made by `Shader::new(device, module)`. A `Pipeline` is one of its entry points,
//! made by `Pipeline::new(shader, kernel, values)`. The back end adds each type's `launch` and `run`.

/// Takes the type of the device, which is cheap to clone.
macro_rules! shader_launchers {
    ($device:ty) => {
        use alloc::sync::Arc;
        use alloc::vec::Vec;
        use core::marker::PhantomData;
        use std::sync::OnceLock;

        use $crate::launch::contract::{Contracted, Trust};
        use $crate::launch::family::{self, family_methods};
        use $crate::launch::programs::{Programs, kernels_methods};
        use $crate::launch::shader::constants::{Constants, Values};
        use $crate::launch::twin;
        use $crate::{Kernel, Module, Registry};

        /// A module on a device, with values for its constants. Threads can share it.
        ///
        /// It makes each kernel's pipeline once, so a launcher is cheap enough to make for one launch.
        #[derive(Debug)]
        pub struct Program {
            shader: Shader,
            module: &'static Module,
            values: Values,
            /// By the index of a kernel.
            pipelines: Vec<OnceLock<Arc<Pipeline>>>,
        }

        impl Program {
            /// With the defaults of its constants.
            ///
            /// # Errors
            ///
            /// [`Build`](ErrorKind::Build) if the device cannot take the module.
            pub fn new(device: &$device, module: &'static Module) -> Result<Self, Error> {
                let pipelines = module.kernels().iter().map(|_| OnceLock::new()).collect();
                Ok(Self { shader: Shader::new(device, module)?, module, values: Values::default(), pipelines })
            }

            /// The module that these constants are of, with their values.
            ///
            /// # Errors
            ///
            /// As [`new`](Self::new).
            pub fn with<C: Constants>(device: &$device, constants: C) -> Result<Self, Error> {
                Ok(Self { values: constants.bits(), ..Self::new(device, C::module())? })
            }

            /// The module that it was made from.
            pub fn module(&self) -> &'static Module {
                self.module
            }

            fn pipeline(&self, kernel: &'static Kernel) -> Result<&Arc<Pipeline>, Error> {
                if !core::ptr::eq(kernel.module(), self.module) {
                    let cause = alloc::format!("the program was made from another module, {}", self.module.title());
                    return Err(Error::in_kernel(ErrorKind::Load, kernel, None, cause));
                }
                let kept = &self.pipelines[kernel.index as usize];
                if let Some(pipeline) = kept.get() {
                    return Ok(pipeline);
                }
                let made = Pipeline::new(&self.shader, kernel, &self.values)?;
                Ok(kept.get_or_init(|| Arc::new(made)))
            }
        }

        $crate::launch::signature::signature! {
            /// Lists the arguments for `launch`.
            fn launch(launch: Launch<'_>, args: &Self::Args<'_>) -> Launched;
        }

        /// What the families of one signature share.
        pub trait FamilySignature: family::Types {
            /// The struct of their arguments.
            type Args<'a>;

            /// Lists the arguments for `launch`.
            fn launch(launch: Launch<'_>, args: &Self::Args<'_>) -> Launched;
        }

        /// A launch that lacks only its arguments.
        pub type Launch<'a> = &'a mut dyn FnMut(&[Value<'_>]) -> Launched;

        /// The outcome of a launch.
        pub type Launched = Result<(), Error>;

        /// Launches one compute shader. It goes by the generated aliases, such as `Saxpy`.
        pub struct Launcher<S>(Arc<Pipeline>, PhantomData<fn(S)>);

        impl<S: Signature> Launcher<S> {
            /// Takes the kernel from a program of its module.
            ///
            /// # Errors
            ///
            /// [`Load`](ErrorKind::Load), naming the limit, if the device cannot run it.
            pub fn new(program: &Program) -> Result<Self, Error> {
                Ok(Self(program.pipeline(kernel_of::<S>())?.clone(), PhantomData))
            }

            /// Takes another kernel in its place, which must have the very same resources.
            ///
            /// # Errors
            ///
            /// Also [`Mismatch`](ErrorKind::Mismatch) if it has not.
            pub fn for_kernel(program: &Program, kernel: &'static Kernel) -> Result<Self, Error> {
                twin::check(kernel_of::<S>(), kernel)
                    .map_err(|cause| Error::in_kernel(ErrorKind::Mismatch, kernel, None, cause))?;
                Ok(Self(program.pipeline(kernel)?.clone(), PhantomData))
            }
        }

        impl<S: Signature> FromProgram for Launcher<S> {
            fn module() -> &'static Module {
                kernel_of::<S>().module()
            }

            fn from_program(program: &Program) -> Result<Self, Error> {
                Self::new(program)
            }
        }

        impl<S> Clone for Launcher<S> {
            fn clone(&self) -> Self {
                Self(self.0.clone(), PhantomData)
            }
        }

        impl<S> core::fmt::Debug for Launcher<S> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                self.0.fmt(f)
            }
        }

        /// Launches one kernel of a family. It goes by the generated aliases, such as `Add<f32>` and `AnyAdd<f32>`.
        pub struct Family<S, F = (), T = ()>(Arc<Pipeline>, PhantomData<fn(S, F, T)>);

        family_methods!();

        impl<S, F, T> Family<S, F, T> {
            fn of(program: &Program, kernel: &'static Kernel) -> Result<Self, Error> {
                Ok(Self(program.pipeline(kernel)?.clone(), PhantomData))
            }
        }

        impl<S, F, T> Clone for Family<S, F, T> {
            fn clone(&self) -> Self {
                Self(self.0.clone(), PhantomData)
            }
        }

        /// Launches any compute shader of a registry, with the defaults of its constants, and makes each module's
        /// program when it is first used. Threads can share it.
        pub struct Kernels {
            context: $device,
            programs: Programs<Program>,
        }

        kernels_methods!();

        impl Kernels {
            /// Makes nothing yet.
            ///
            /// # Errors
            ///
            /// None. It returns a `Result` as OpenCL's does.
            pub fn new(device: &$device, registry: &'static Registry) -> Result<Self, Error> {
                Ok(Self { context: device.clone(), programs: Programs::new(registry) })
            }

            fn build(&self, module: &'static Module) -> Result<Program, Error> {
                Program::new(&self.context, module)
            }

            fn is_own(module: &Module) -> bool {
                Shader::takes(module)
                    && module.kernels().iter().any(|it| $crate::launch::shader::entry_point(it).is_ok())
            }
        }
    };
}
pub(crate) use shader_launchers;
