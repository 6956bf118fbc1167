//! The conditions, lengths and range of one call.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;

use crate::registry::contract::{Contract, Formula, Memory, Source, Term, Undefined, evaluate};
use crate::{Arg, Kernel, Scalar};

/// Those of one call, by their indices.
pub trait Arguments {
    /// The integer at this offset of a value.
    fn integer(&self, arg: usize, offset: usize, scalar: Scalar) -> Option<i128>;

    /// The size of memory. `None` for a null pointer.
    fn bytes(&self, arg: usize) -> Option<u64>;

    /// The size of the type parameter that memory has for its elements.
    fn unit(&self, _arg: usize) -> Option<u64> {
        None
    }

    /// The pixels of an image along an axis.
    fn extent(&self, _arg: usize, _axis: usize) -> Option<u64> {
        None
    }

    /// The value of a specialisation constant.
    fn constant(&self, _id: u32) -> Option<i128> {
        None
    }
}

/// Why a call is refused.
#[derive(Debug)]
pub struct Breach {
    arg: Option<usize>,
    pub cause: String,
}

/// What a call that meets its contract is to launch.
#[derive(Clone, Copy, Debug)]
pub struct Work {
    pub threads: [usize; 3],
    #[allow(dead_code, reason = "a shader always has three")]
    pub axes: usize,
    /// That of the contract or of the kernel. The threads fill whole ones, or the kernel checks its bounds.
    pub work_group: Option<[usize; 3]>,
    #[allow(dead_code, reason = "a shader's work-groups have their size")]
    pub may_round_up: bool,
    #[allow(dead_code, reason = "only CUDA has it")]
    pub shared_bytes: u64,
}

impl Breach {
    #[cold]
    pub fn new(arg: Option<usize>, cause: impl Display) -> Self {
        Self { arg, cause: cause.to_string() }
    }

    pub fn arg(&self, kernel: &Kernel) -> Option<&'static Arg> {
        kernel.bound_args().get(self.arg?).copied()
    }
}

impl Contract {
    /// `required` is the size that the kernel's work-groups must have. `None` if there are no threads.
    #[inline(always)]
    pub(crate) fn check(&self, args: &impl Arguments, required: Option<[usize; 3]>) -> Result<Option<Work>, Breach> {
        let call = Call { contract: self, args };
        for condition in self.conditions {
            if call.value(condition)? == 0 {
                return Err(call.breach(condition, "does not hold"));
            }
        }
        let threads = call.counts(self.threads, 0)?;
        let is_empty = threads.contains(&0);
        self.each_memory(
            #[inline(always)]
            |memory, _| call.check_length(memory, is_empty),
        )?;
        if is_empty {
            return Ok(None);
        }
        let (work_group, mut shared_bytes) = (call.work_group(threads, required)?, 0);
        for (length, unit) in self.shared {
            shared_bytes = (call.count(length, 0)? as u64).saturating_mul(*unit).max(shared_bytes);
        }
        Ok(Some(Work { threads, axes: self.threads.len(), work_group, may_round_up: self.checks_bounds, shared_bytes }))
    }

    /// Gives each with those before it. The compiler folds a constant's fields only outside a loop.
    #[inline(always)]
    pub(crate) fn each_memory(
        &self,
        mut visit: impl FnMut(&Memory, &[Memory]) -> Result<(), Breach>,
    ) -> Result<(), Breach> {
        macro_rules! unrolled {
            ($($index:literal)*) => {$(
                let Some(memory) = self.memory.get($index) else { return Ok(()) };
                visit(memory, &self.memory[..$index])?;
            )*};
        }
        unrolled!(0 1 2 3);
        (4..self.memory.len()).try_for_each(|index| visit(&self.memory[index], &self.memory[..index]))
    }
}

/// It goes by value, so that the compiler need not assume that a call has changed it.
struct Call<'a, A> {
    contract: &'a Contract,
    args: &'a A,
}

impl<A> Copy for Call<'_, A> {}

impl<A> Clone for Call<'_, A> {
    fn clone(&self) -> Self {
        *self
    }
}

// All is inlined, so that little is left of it for a contract that is a constant.
impl<A: Arguments> Call<'_, A> {
    #[inline(always)]
    fn value(self, formula @ &Formula(_, mut terms): &Formula) -> Result<i128, Breach> {
        // Most are a single term, and a call of the recursive function would cost more than all else.
        let value = match *terms {
            [Term::Input(index)] => self.input(index),
            [Term::Number(number)] => Ok(number),
            _ => evaluate(&mut terms, &move |index| self.input(index)),
        };
        value.map_err(move |why| self.breach(formula, why))
    }

    #[inline(always)]
    fn input(self, index: usize) -> Result<i128, Undefined> {
        let value = match self.contract.inputs[index].1 {
            Source::Value(arg, offset, scalar) => self.args.integer(arg, offset, scalar),
            Source::Length(memory) => self.length(&self.contract.memory[memory]).map(i128::from),
            Source::Extent(arg, axis) => self.args.extent(arg, axis).map(i128::from),
            Source::Constant(id) => self.args.constant(id),
        };
        value.ok_or("names what has no value")
    }

    /// The whole elements of memory. A null pointer has none.
    #[inline(always)]
    fn length(self, memory: &Memory) -> Option<u64> {
        let unit = memory.unit.or_else(|| self.args.unit(memory.arg))?;
        self.args.bytes(memory.arg).unwrap_or(0).saturating_sub(memory.head).checked_div(unit)
    }

    #[inline(always)]
    fn count(self, formula: &Formula, least: usize) -> Result<usize, Breach> {
        let value = self.value(formula)?;
        let count = usize::try_from(value).ok().filter(|&count| count >= least);
        count.ok_or_else(move || {
            self.breach(formula, format_args!("is {value}, and must be from {least} to {}", usize::MAX))
        })
    }

    #[inline(always)]
    fn counts(self, formulas: &[Formula], least: usize) -> Result<[usize; 3], Breach> {
        Ok(match formulas {
            [x] => [self.count(x, least)?, 1, 1],
            [x, y] => [self.count(x, least)?, self.count(y, least)?, 1],
            [x, y, z] => [self.count(x, least)?, self.count(y, least)?, self.count(z, least)?],
            _ => [1; 3],
        })
    }

    /// For an empty range, a length such as `n - 1` may well be negative.
    #[inline(always)]
    fn check_length(self, memory: &Memory, is_empty: bool) -> Result<(), Breach> {
        let Some(bytes) = self.args.bytes(memory.arg) else {
            return if memory.is_nullable {
                Ok(())
            } else {
                Err(Breach::new(Some(memory.arg), "it is null, and the contract has no `@nullable` for it"))
            };
        };
        let needed = self.value(&memory.least).map_err(|breach| Breach { arg: Some(memory.arg), ..breach })?;
        let unit = memory.unit.or_else(|| self.args.unit(memory.arg)).unwrap_or(u64::MAX);
        let elements = u64::try_from(if is_empty { needed.max(0) } else { needed });
        if elements.is_ok_and(|elements| elements as u128 * unit as u128 + memory.head as u128 <= bytes as u128) {
            return Ok(());
        }
        Err(self.too_short(memory, needed, unit, bytes))
    }

    #[cold]
    fn too_short(self, memory: &Memory, needed: i128, unit: u64, bytes: u64) -> Breach {
        let (given, Formula(text, _)) = (self.length(memory).unwrap_or(0), &memory.least);
        let elements = if unit == 1 { "bytes" } else { "elements" };
        let cause = match () {
            () if needed < 0 => self.breach(&memory.least, format_args!("is {needed}, which is no length")).cause,
            () if bytes < memory.head => format!("it has {bytes} bytes, and its members take {}", memory.head),
            () => format!("its contract needs {needed} {elements} (`{text}`), and it has {given}"),
        };
        Breach::new(Some(memory.arg), cause)
    }

    #[inline(always)]
    fn work_group(self, threads: [usize; 3], required: Option<[usize; 3]>) -> Result<Option<[usize; 3]>, Breach> {
        let Contract { work_group: formulas, checks_bounds, .. } = *self.contract;
        let size = match (formulas, required) {
            ([], None) => return Ok(None),
            ([], Some(required)) => required,
            _ => self.counts(formulas, 1)?,
        };
        if let Some(required) = required.filter(|&required| required != size) {
            let cause = format!("its contract gives work-groups of {size:?}, and it is compiled for {required:?}");
            return Err(Breach::new(None, cause));
        }
        match (0..3).find(|&axis| !checks_bounds && !threads[axis].is_multiple_of(size[axis])) {
            None => Ok(Some(size)),
            Some(axis) => Err(self.breach(
                self.contract.threads.get(axis).unwrap_or(&Formula("1", &[])),
                format_args!(
                    "gives {} threads, which without `@checks_bounds` must be a multiple of the work-group size {}",
                    threads[axis], size[axis]
                ),
            )),
        }
    }

    /// Says what is wrong with a formula, and with which values. It blames the first argument that the formula names.
    #[cold]
    fn breach(self, Formula(text, terms): &Formula, fault: impl Display) -> Breach {
        let named = || self.contract.inputs.iter().zip(0..).filter(|(_, index)| terms.contains(&Term::Input(*index)));
        let values = Vec::from_iter(
            named().flat_map(|((name, _), index)| Some(format!("`{name}` is {}", self.input(index).ok()?))),
        );
        let values = if values.is_empty() { String::new() } else { format!("; {}", values.join(", ")) };
        let arg = named().find_map(|(&(_, source), _)| match source {
            Source::Value(arg, ..) | Source::Extent(arg, _) => Some(arg),
            Source::Length(memory) => Some(self.contract.memory[memory].arg),
            Source::Constant(_) => None,
        });
        Breach::new(arg, format_args!("its contract's `{text}` {fault}{values}"))
    }
}
