//! What the driver says of a program's kernels, as data. It need not say it of a program that was made from a binary.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use opencl3::error_codes::{CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES, ClError};
use opencl3::kernel::Kernel as ClKernel;
use opencl3::program::Program as ClProgram;

use super::compiler::kernel_names;

/// The kernels of a program, by their names.
#[derive(Clone)]
pub struct Description(pub BTreeMap<String, Parameters>);

#[derive(Clone, Copy)]
pub enum Detail {
    Names,
    Parameters,
}

#[derive(Clone, Default)]
pub struct Parameters(pub Vec<Parameter>);

/// What the driver does not tell is empty.
#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub type_name: String,
    pub qualifiers: u64,
    pub address_space: Option<u32>,
}

impl Description {
    pub fn of(program: &ClProgram, detail: Detail) -> Result<Self, ClError> {
        let kernel = |name: &str| {
            let object = match detail {
                Detail::Names => None,
                Detail::Parameters => told(ClKernel::create(program, name))?,
            };
            Ok((name.into(), object.as_ref().map(Parameters::of).transpose()?.unwrap_or_default()))
        };
        kernel_names(program).filter(|name| !name.is_empty()).map(kernel).collect::<Result<_, _>>().map(Self)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// `None` if the program lacks the kernel.
    pub fn parameters(&self, kernel: &str) -> Option<&Parameters> {
        self.0.get(kernel)
    }
}

impl Parameters {
    pub fn of(kernel: &ClKernel) -> Result<Self, ClError> {
        let parameter = |index| {
            Ok(Parameter {
                name: told(kernel.get_arg_name(index))?.unwrap_or_default(),
                type_name: told(kernel.get_arg_type_name(index))?.unwrap_or_default(),
                qualifiers: told(kernel.get_arg_type_qualifier(index))?.unwrap_or(0),
                address_space: told(kernel.get_arg_address_qualifier(index))?,
            })
        };
        (0..told(kernel.num_args())?.unwrap_or(0)).map(parameter).collect::<Result<_, _>>().map(Self)
    }

    pub fn at(&self, index: usize) -> &Parameter {
        static UNTOLD: Parameter =
            Parameter { name: String::new(), type_name: String::new(), qualifiers: 0, address_space: None };
        self.0.get(index).unwrap_or(&UNTOLD)
    }
}

/// A driver that is short of memory would tell another time, so its silence must not be recorded.
fn told<T>(answer: Result<T, ClError>) -> Result<Option<T>, ClError> {
    match answer {
        Err(code @ ClError(CL_OUT_OF_HOST_MEMORY | CL_OUT_OF_RESOURCES)) => Err(code),
        answer => Ok(answer.ok()),
    }
}
