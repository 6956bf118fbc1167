//! The thread that fills the cache, and its end.
//!
//! `exit` destroys the driver's static objects, and a thread that is compiling would crash without them. A driver's call
//! cannot be cancelled, so the thread must be joined first. An `atexit` handler cannot do that: handlers and destructors
//! run from the newest to the oldest, and a compiler makes static objects as it goes. So the thread has an owner.

use alloc::boxed::Box;
use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;
use core::cell::RefCell;
use core::marker::PhantomData;
use core::mem;
use core::sync::atomic::{AtomicBool, Ordering};
use std::panic::{self, AssertUnwindSafe};
use std::process;
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

/// A thread that fills the cache, for [`cache_in_background`](crate::opencl::ProgramBuilder::cache_in_background).
///
/// Make it in `main`. Dropping it waits for the program in hand, and leaves the others to the next run. With glibc, so
/// does [`process::exit`] on the thread that made it. Before any other `exit`, call [`CacheQueue::close`], since a driver
/// that is compiling may crash in that.
///
/// ```no_run
/// # use kernel_registry::opencl::{CacheFiller, Error, Program, opencl3::context::Context};
/// # fn start(module: &'static kernel_registry::Module, context: &Context) -> Result<(), Error> {
/// let filler = CacheFiller::new();
/// let program = Program::builder(module).cache().cache_in_background(filler.queue()).build(context)?;
/// # Ok(()) }
/// ```
#[derive(Debug)]
#[must_use = "it stops when it is dropped"]
pub struct CacheFiller {
    queue: CacheQueue,
    /// Not `Send`, since it stops with the thread that made it.
    stays: PhantomData<MutexGuard<'static, ()>>,
}

impl CacheFiller {
    /// Starts the thread.
    pub fn new() -> Self {
        let shared = Arc::new(Shared::start());
        // Windows ends the other threads before it destroys anything.
        if cfg!(unix) {
            let _ = OWNED.try_with(|owned| owned.add(&shared));
        }
        Self { queue: CacheQueue(shared), stays: PhantomData }
    }

    /// The programs that it has yet to keep.
    pub fn queue(&self) -> &CacheQueue {
        &self.queue
    }
}

impl Default for CacheFiller {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for CacheFiller {
    fn drop(&mut self) {
        self.queue.close();
    }
}

/// The programs that a [`CacheFiller`] has yet to keep. Clone it for another thread, or for
/// [`Kernels::with`](crate::opencl::Kernels::with).
#[derive(Clone, Debug)]
pub struct CacheQueue(Arc<Shared>);

impl CacheQueue {
    /// Waits until the cache has all the programs that were built so far, or the queue is closed.
    pub fn wait(&self) {
        let (alive, end) = mpsc::channel::<()>();
        self.push(move || drop(alive));
        let _ = end.recv();
    }

    /// Waits for the program in hand and leaves the others to the next run, as dropping the filler does.
    pub fn close(&self) {
        self.0.close();
    }

    /// Whether there is a worker to take the job.
    pub(super) fn push(&self, job: impl FnOnce() + Send + 'static) -> bool {
        self.0.worker().is_some_and(|slot| slot.as_ref().is_some_and(|worker| worker.jobs.send(Box::new(job)).is_ok()))
    }
}

type Job = Box<dyn FnOnce() + Send>;

/// A compiler recurses deeply, and is used to a main thread's stack.
const STACK: usize = 16 << 20;

/// Jobs that one thread runs in turn.
#[derive(Debug)]
struct Shared {
    worker: Mutex<Option<Worker>>,
    is_closed: Arc<AtomicBool>,
    /// A child of `fork` has no worker to wait for.
    process: u32,
}

#[derive(Debug)]
struct Worker {
    jobs: Sender<Job>,
    thread: JoinHandle<()>,
}

impl Shared {
    fn start() -> Self {
        let (jobs, received) = mpsc::channel::<Job>();
        let is_closed = Arc::new(AtomicBool::new(false));
        let skips = Arc::clone(&is_closed);
        let work = move || {
            for job in received.into_iter().filter(|_| !skips.load(Ordering::Relaxed)) {
                let _ = panic::catch_unwind(AssertUnwindSafe(job));
            }
        };
        let thread = thread::Builder::new().name("kernel cache".into()).stack_size(STACK).spawn(work);
        let worker = thread.ok().map(|thread| Worker { jobs, thread });
        Self { worker: Mutex::new(worker), is_closed, process: process::id() }
    }

    fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
        // The lock is held to the end, so that a second caller waits too.
        if let Some(mut slot) = self.worker()
            && let Some(Worker { jobs, thread }) = slot.take()
        {
            drop(jobs);
            let _ = thread.join();
        }
    }

    fn worker(&self) -> Option<MutexGuard<'_, Option<Worker>>> {
        (self.process == process::id()).then(|| self.worker.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Drop for Shared {
    /// Only a child of `fork` still has a handle here, and another of its threads may have that handle's id by now.
    fn drop(&mut self) {
        mem::forget(mem::take(&mut self.worker));
    }
}

std::thread_local! {
    /// glibc's `exit` destroys the calling thread's thread-locals before all else.
    static OWNED: Owned = Owned::default();
}

/// The queues of the fillers that a thread has made.
#[derive(Default)]
struct Owned(RefCell<Vec<Weak<Shared>>>);

impl Owned {
    fn add(&self, queue: &Arc<Shared>) {
        let mut queues = self.0.borrow_mut();
        queues.retain(|queue| queue.strong_count() > 0);
        queues.push(Arc::downgrade(queue));
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        self.0.get_mut().iter().filter_map(Weak::upgrade).for_each(|queue| queue.close());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dropping_finishes_the_job_in_hand_and_takes_no_other() {
        let (filler, (first, events)) = (CacheFiller::new(), mpsc::channel());
        let (queue, second) = (filler.queue().clone(), first.clone());
        let is_closed = Arc::clone(&queue.0.is_closed);
        queue.push(move || {
            first.send("begun").unwrap();
            while !is_closed.load(Ordering::Relaxed) {
                thread::yield_now();
            }
            first.send("finished").unwrap();
        });
        assert!(queue.push(move || second.send("second").unwrap()));
        assert_eq!(events.recv(), Ok("begun"));
        drop(filler);
        assert_eq!(Vec::from_iter(events.try_iter()), ["finished"]);
        assert!(!queue.push(|| ()));
    }

    #[test]
    fn each_thread_that_closes_waits_for_the_job_in_hand() {
        let (filler, (sender, events)) = (CacheFiller::new(), mpsc::channel());
        let (queue, job) = (filler.queue(), sender.clone());
        queue.push(move || {
            job.send("begun").unwrap();
            thread::sleep(core::time::Duration::from_millis(100));
            job.send("finished").unwrap();
        });
        assert_eq!(events.recv(), Ok("begun"));
        let close = || {
            queue.close();
            sender.send("closed").unwrap();
        };
        thread::scope(|scope| drop([scope.spawn(close), scope.spawn(close)]));
        assert_eq!(Vec::from_iter(events.try_iter()), ["finished", "closed", "closed"]);
    }

    #[test]
    fn a_job_that_panics_does_not_end_the_others() {
        let (filler, (sender, events)) = (CacheFiller::new(), mpsc::channel());
        filler.queue().push(|| panic!("in a job"));
        filler.queue().push(move || sender.send("second").unwrap());
        filler.queue().wait();
        assert_eq!(events.try_recv(), Ok("second"));
    }
}
