//! An object of a class: the host has its members between calls, and the device during one.

use alloc::vec::Vec;
use core::{ptr, slice};

use super::chain::ChainRunner;
use super::container::Storage;
use super::driver::{Driver, Threads};
use super::mirror::Mirror;
use crate::pipeline::Form;
use crate::registry::chain::{Class, DATA, Method, SIZES, chains};
use crate::{Arg, Kernel};

/// All of a generated class but its public fields.
#[derive(Debug)]
pub struct Object<D: Driver> {
    class: &'static Class,
    /// The constructor, and then the methods.
    functions: Vec<Function<D>>,
    data: Mirror<D>,
    sizes: Mirror<D>,
}

/// The public fields of a generated class.
#[derive(Debug)]
pub struct Members<'a, D: Driver> {
    data: &'a mut [u8],
    containers: &'a mut [&'a mut Storage<D>],
}

#[derive(Debug)]
struct Function<D: Driver> {
    name: &'static str,
    /// The one that has its parameters.
    kernel: &'static Kernel,
    body: Body<D>,
    /// The arguments that follow its own.
    members: Vec<Member>,
}

#[derive(Debug)]
enum Body<D: Driver> {
    Single(D::Launcher),
    Pipeline(D::Runner),
    Chain(ChainRunner<D>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Member {
    Data,
    Sizes,
    Container(usize),
}

impl<'a, D: Driver> Members<'a, D> {
    /// # Safety
    ///
    /// `T` must be plain data: without padding, and valid with any bytes.
    pub unsafe fn new<T: Copy>(data: &'a mut T, containers: &'a mut [&'a mut Storage<D>]) -> Self {
        // SAFETY: the caller vouches for it.
        Self { data: unsafe { slice::from_raw_parts_mut(ptr::from_mut(data).cast(), size_of::<T>()) }, containers }
    }
}

impl<D: Driver> Object<D> {
    /// Takes the class's kernels from a program of its module.
    pub fn new(program: &D::Program, queue: &D::Queue, class: &'static Class) -> Result<Self, D::Error> {
        let Class { name, constructor: kernel, methods } = *class;
        let launcher = D::launcher(program, kernel)?;
        D::admit(&launcher, queue)?;
        let members = class.members(kernel.bound_args());
        let constructor = Function { name, kernel, body: Body::Single(launcher), members };
        let methods = methods.iter().map(|method| Function::new(program, class, method));
        let functions = [Ok(constructor)].into_iter().chain(methods).collect::<Result<_, _>>()?;
        Ok(Self { class, functions, data: Mirror::new(), sizes: Mirror::new() })
    }

    /// # Safety
    ///
    /// The members must be those of the class, with the data zero and the containers empty.
    pub unsafe fn construct(&mut self, queue: &D::Queue, members: Members<'_, D>) -> Result<(), D::Error> {
        // SAFETY: it has no parameters of its own.
        unsafe { self.invoke(0, queue, Form::Fused, &[], members) }
    }

    /// Runs the method with this index, and returns when the device is done. Only a pipeline has a form.
    ///
    /// # Safety
    ///
    /// The values must be the method's own arguments and the members those of the class. The conditions of a launch
    /// must hold for all its kernels.
    pub unsafe fn call(
        &mut self,
        method: usize,
        queue: &D::Queue,
        form: Form,
        values: &[D::Value<'_>],
        members: Members<'_, D>,
    ) -> Result<(), D::Error> {
        // SAFETY: the caller vouches for it.
        unsafe { self.invoke(method + 1, queue, form, values, members) }
    }

    unsafe fn invoke(
        &mut self,
        index: usize,
        queue: &D::Queue,
        form: Form,
        own: &[D::Value<'_>],
        Members { data, containers }: Members<'_, D>,
    ) -> Result<(), D::Error> {
        self.admit(queue, containers)?;
        let function = &mut self.functions[index];
        let [takes_data, takes_sizes] = [Member::Data, Member::Sizes].map(|it| function.members.contains(&it));
        let counts = |it: &&mut Storage<D>| [it.len, it.capacity, 0].map(|count| (count as u32).to_ne_bytes());
        let mut sizes = Vec::from_iter(containers.iter().map(counts));
        if takes_data {
            self.data.upload(queue, data)?;
        }
        if takes_sizes {
            self.sizes.upload(queue, sizes.as_flattened().as_flattened())?;
        }
        let pointer = |member: &Member| match *member {
            Member::Data => D::pointer(self.data.memory()),
            Member::Sizes => D::pointer(self.sizes.memory()),
            Member::Container(index) => D::pointer(containers[index].memory.as_ref()),
        };
        let values = Vec::from_iter(own.iter().map(D::again).chain(function.members.iter().map(pointer)));
        // SAFETY: they are its arguments, each container has the capacity that is stated, and the caller vouches for
        // the rest.
        unsafe { function.run(queue, form, &values) }?;
        drop(values);
        if takes_data {
            self.data.download(queue, data)?;
        }
        if takes_sizes {
            self.sizes.download(queue, sizes.as_flattened_mut().as_flattened_mut())?;
        }
        let name = function.name;
        self.take_sizes(name, containers, &sizes)
    }

    /// The fields are public, so a container may have come from an object of another context.
    fn admit(&self, queue: &D::Queue, containers: &[&mut Storage<D>]) -> Result<(), D::Error> {
        if let Body::Single(constructor) = &self.functions[0].body {
            D::admit(constructor, queue)?;
        }
        match self.class.containers().zip(containers).find(|(_, it)| !it.is_reached_by(queue)) {
            Some((name, _)) => Err(self.fault(format_args!("`{name}` belongs to another context than the object"))),
            None => Ok(()),
        }
    }

    fn take_sizes(
        &self,
        function: &str,
        containers: &mut [&mut Storage<D>],
        sizes: &[[[u8; 4]; 3]],
    ) -> Result<(), D::Error> {
        let mut outcome = Ok(());
        for ((name, container), counts) in self.class.containers().zip(containers).zip(sizes) {
            let ([len, _, lost], capacity) = (counts.map(u32::from_ne_bytes), container.capacity);
            container.len = capacity.min(len as usize);
            if lost > 0 && outcome.is_ok() {
                let needed = capacity as u64 + u64::from(lost);
                outcome = Err(self.fault(format_args!(
                    "`{name}` has a capacity of {capacity}, and `{function}` needed a size of {needed}; reserve that first"
                )));
            }
        }
        outcome
    }

    fn fault(&self, cause: core::fmt::Arguments<'_>) -> D::Error {
        D::memory_error(format_args!("class `{}`: {cause}", self.class.name))
    }
}

impl<D: Driver> Function<D> {
    fn new(program: &D::Program, class: &Class, method: &Method) -> Result<Self, D::Error> {
        let module = class.constructor.module();
        let (kernel, body, members) = match chains(module).iter().find(|it| it.name == method.function) {
            Some(chain) => {
                let args = chain.control.bound_args();
                (chain.control, Body::Chain(ChainRunner::new(program, chain)?), &args[..args.len() - 2])
            }
            None => {
                let pipeline = module.pipelines().iter().find(|it| it.name() == method.function);
                let pipeline = pipeline.expect("a method is a chain or a pipeline");
                (pipeline.fused(), Body::Pipeline(D::runner(program, pipeline)?), pipeline.fused().bound_args())
            }
        };
        Ok(Self { name: method.name, kernel, body, members: class.members(&members[method.parameters..]) })
    }

    unsafe fn run(&mut self, queue: &D::Queue, form: Form, values: &[D::Value<'_>]) -> Result<(), D::Error> {
        // SAFETY: the caller vouches for it.
        let outcome = unsafe {
            match &mut self.body {
                Body::Single(launcher) => D::launch(launcher, queue, Threads::ONE, values),
                Body::Pipeline(runner) => D::run(runner, queue, form, values),
                Body::Chain(chain) => return chain.run(queue, values),
            }
        };
        outcome.and(D::finish(queue, self.kernel))
    }
}

impl Class {
    fn containers(&self) -> impl Iterator<Item = &'static str> {
        self.constructor.bound_args().iter().map(|arg| arg.name()).filter(|name| ![DATA, SIZES].contains(name))
    }

    fn members(&self, args: &[&Arg]) -> Vec<Member> {
        let member = |arg: &&Arg| match arg.name() {
            DATA => Member::Data,
            SIZES => Member::Sizes,
            name => {
                Member::Container(self.containers().position(|it| it == name).expect("the constructor has them all"))
            }
        };
        args.iter().map(member).collect()
    }
}
