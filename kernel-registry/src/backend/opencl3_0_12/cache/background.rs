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
use core::sync::atomic::{AtomicBool, Ordering};
use std::process;
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

/// A thread that fills the cache, for [`cache_in_background`](crate::opencl::ProgramBuilder::cache_in_background).
///
/// Make it in `main`. Dropping it waits for the program in hand, and leaves the others to the next run. With glibc, so
/// does [`process::exit`] on the thread that made it. Drop it before any other `exit`, since a driver that is compiling
/// may crash in that.
///
/// ```no_run
/// # use kernel_registry::opencl::{CacheFiller, Error, Program, opencl3::context::Context};
/// # fn start(module: &'static kernel_registry::Module, context: &Context) -> Result<(), Error> {
/// let filler = CacheFiller::new();
/// let program = Program::builder(module).cache().cache_in_background(&filler).build(context)?;
/// # Ok(()) }
/// ```
#[derive(Debug)]
#[must_use = "it stops when it is dropped"]
pub struct CacheFiller {
    queue: Arc<Queue>,
    /// Not `Send`, since it stops with the thread that made it.
    stays: PhantomData<MutexGuard<'static, ()>>,
}

impl CacheFiller {
    /// Starts the thread.
    pub fn new() -> Self {
        let queue = Arc::new(Queue::start());
        // Windows ends the other threads before it destroys anything.
        if cfg!(unix) {
            let _ = OWNED.try_with(|owned| owned.add(&queue));
        }
        Self { queue, stays: PhantomData }
    }

    /// Waits until the cache has all the programs that were built so far.
    pub fn wait(&self) {
        let (alive, end) = mpsc::channel::<()>();
        self.queue.push(move || drop(alive));
        let _ = end.recv();
    }

    pub(in crate::backend::opencl3_0_12) fn queue(&self) -> Arc<Queue> {
        Arc::clone(&self.queue)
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

type Job = Box<dyn FnOnce() + Send>;

/// A compiler recurses deeply, and is used to a main thread's stack.
const STACK: usize = 16 << 20;

/// Jobs that one thread runs in turn.
#[derive(Debug)]
pub struct Queue {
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

impl Queue {
    fn start() -> Self {
        let (jobs, received) = mpsc::channel::<Job>();
        let is_closed = Arc::new(AtomicBool::new(false));
        let skips = Arc::clone(&is_closed);
        let work = move || received.into_iter().filter(|_| !skips.load(Ordering::Relaxed)).for_each(|job| job());
        let thread = thread::Builder::new().name("kernel cache".into()).stack_size(STACK).spawn(work);
        let worker = thread.ok().map(|thread| Worker { jobs, thread });
        Self { worker: Mutex::new(worker), is_closed, process: process::id() }
    }

    /// Whether there is a worker to take the job.
    pub fn push(&self, job: impl FnOnce() + Send + 'static) -> bool {
        self.worker().is_some_and(|slot| slot.as_ref().is_some_and(|worker| worker.jobs.send(Box::new(job)).is_ok()))
    }

    fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
        if let Some(Worker { jobs, thread }) = self.worker().and_then(|mut slot| slot.take()) {
            drop(jobs);
            let _ = thread.join();
        }
    }

    fn worker(&self) -> Option<MutexGuard<'_, Option<Worker>>> {
        (self.process == process::id()).then(|| self.worker.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

std::thread_local! {
    /// glibc's `exit` destroys the calling thread's thread-locals before all else.
    static OWNED: Owned = Owned::default();
}

/// The queues of the fillers that a thread has made.
#[derive(Default)]
struct Owned(RefCell<Vec<Weak<Queue>>>);

impl Owned {
    fn add(&self, queue: &Arc<Queue>) {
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
        let (queue, second) = (filler.queue(), first.clone());
        let is_closed = Arc::clone(&queue.is_closed);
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
}
