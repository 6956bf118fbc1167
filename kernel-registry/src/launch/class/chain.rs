//! Running a chain: its control kernel says which loop is due, until none is.

use alloc::vec::Vec;

use super::driver::{Driver, Threads};
use crate::launch::contract::Trust;
use crate::registry::chain::{Chain, Loop};

/// Which loop is due, and its threads along each axis.
type Request = [[u8; 8]; 4];

/// The launchers and the frame behind a generated chain.
#[derive(Debug)]
pub struct ChainRunner<D: Driver> {
    checker: D::Checker,
    launches: Launches<D>,
}

#[derive(Debug)]
struct Launches<D: Driver> {
    chain: &'static Chain,
    control: D::Launcher,
    /// For each loop, those of its kernel and its join.
    loops: Vec<(D::Launcher, Option<D::Launcher>)>,
    /// The first run makes it, since that takes a queue.
    frame: Option<D::Memory>,
}

impl<D: Driver> ChainRunner<D> {
    /// Takes the chain's kernels from a program of its module.
    pub fn new(program: &D::Program, chain: &'static Chain) -> Result<Self, D::Error> {
        let launcher = |kernel| D::launcher(program, kernel);
        let control = launcher(chain.control)?;
        let loops = chain.loops.iter().map(|it| Ok((launcher(it.kernel)?, it.join.map(launcher).transpose()?)));
        let launches = Launches { chain, control, loops: loops.collect::<Result<_, _>>()?, frame: None };
        Ok(Self { checker: D::checker(program, chain.control), launches })
    }

    /// # Safety
    ///
    /// The values must be the function's arguments. Unless `T` is `Trusted`, it must keep its contract.
    pub unsafe fn run_checked<T: Trust>(&mut self, queue: &D::Queue, values: &[D::Value<'_>]) -> Result<(), D::Error> {
        // SAFETY: the call meets the contract, and the checker has seen to the rest of the list.
        D::checked::<T>(&mut self.checker, queue, values, || unsafe { self.launches.run(queue, values) })
    }

    /// Returns when the device is done, also after a failure.
    ///
    /// # Safety
    ///
    /// The values must be the function's arguments, and the conditions of a launch must hold for all its kernels.
    pub unsafe fn run(&mut self, queue: &D::Queue, values: &[D::Value<'_>]) -> Result<(), D::Error> {
        // SAFETY: the caller vouches for it.
        unsafe { self.launches.run(queue, values) }
    }
}

impl<D: Driver> Launches<D> {
    unsafe fn run(&mut self, queue: &D::Queue, values: &[D::Value<'_>]) -> Result<(), D::Error> {
        D::admit(&self.control, queue)?;
        // SAFETY: the caller vouches for it.
        unsafe { self.follow(queue, values) }.inspect_err(|_| _ = D::finish(queue, self.chain.control))
    }

    unsafe fn follow(&mut self, queue: &D::Queue, values: &[D::Value<'_>]) -> Result<(), D::Error> {
        let Self { chain, control, loops, frame } = self;
        let size = usize::try_from(chain.frame_size).unwrap_or(usize::MAX).max(size_of::<Request>());
        let frame = &*match frame {
            Some(frame) => frame,
            none => none.insert(D::allocate(queue, size)?),
        };
        let list = |flag| Vec::from_iter(values.iter().map(D::again).chain([D::pointer(Some(frame)), D::number(flag)]));
        // SAFETY: all the chain's kernels have these parameters, and the caller vouches for the rest.
        let launch = |launcher: &mut _, threads, values: &[_]| unsafe { D::launch(launcher, queue, threads, values) };
        launch(control, Threads::ONE, &list(&1))?;
        let (resumed, values) = (&list(&0), &list(if D::is_on_cpu(queue) { &1 } else { &0 }));
        loop {
            let mut request = Request::default();
            D::read(queue, frame, request.as_flattened_mut())?;
            let [due, wanted @ ..] = request.map(u64::from_ne_bytes);
            let Some(index) = due.checked_sub(1) else { return Ok(()) };
            let Some(index) = usize::try_from(index).ok().filter(|&index| index < loops.len()) else {
                return Err(D::launch_error(chain.control, format_args!("its frame has been overwritten")));
            };
            let (plan, (kernel, join)) = (&chain.loops[index], &mut loops[index]);
            let wanted = &wanted[..plan.group.len()];
            let too_many = || D::launch_error(plan.kernel, format_args!("there are too many threads: {wanted:?}"));
            launch(kernel, plan.covering(wanted).ok_or_else(too_many)?, values)?;
            join.iter_mut().try_for_each(|join| launch(join, plan.one_group(), values))?;
            launch(control, Threads::ONE, resumed)?;
        }
    }
}

impl Loop {
    fn one_group(&self) -> Threads {
        let group = core::array::from_fn(|axis| self.group.get(axis).map_or(1, |&threads| threads as usize));
        Threads { total: group, group, axes: self.group.len(), needs_group: self.join.is_some() }
    }

    /// `None` if they cannot be counted.
    fn covering(&self, wanted: &[u64]) -> Option<Threads> {
        let mut threads = self.one_group();
        for (total, &wanted) in threads.total.iter_mut().zip(wanted) {
            *total = usize::try_from(wanted).ok()?.max(1).checked_next_multiple_of(*total)?;
        }
        // A driver that counts groups in 32 bits would run too few.
        let mut groups = threads.total.iter().zip(threads.group).map(|(total, group)| total / group);
        groups.try_fold(1_u32, |all, along| all.checked_mul(along.try_into().ok()?)).map(|_| threads)
    }
}
