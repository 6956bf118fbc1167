//! The thread that fills the cache, and the end of the process while it does.
//!
//! `exit` destroys the driver's static objects, and a thread that is compiling would crash without them. A driver's call
//! cannot be cancelled, so a handler makes `exit` wait for the job in hand. Handlers and destructors run from the newest
//! to the oldest, and a compiler makes static objects as it goes. So the handler is registered again and again: by a
//! thread-local's destructor, which `exit` runs before all else, and by a timer, for an `exit` on any other thread.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use core::time::Duration;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

type Job = Box<dyn FnOnce() + Send>;

struct Queue {
    jobs: VecDeque<Job>,
    has_worker: bool,
    is_closed: bool,
}

static QUEUE: Mutex<Queue> = Mutex::new(Queue { jobs: VecDeque::new(), has_worker: false, is_closed: false });
static WORKER_LEFT: Condvar = Condvar::new();

/// Each registration keeps about 32 bytes until the process ends.
const INTERVAL: Duration = Duration::from_millis(10);

/// A compiler recurses deeply, and is used to a main thread's stack.
const STACK: usize = 16 << 20;

/// Waits until the cache has all the programs that were built with
/// [`cache_in_background`](crate::opencl::ProgramBuilder::cache_in_background).
pub fn wait_for_cache() {
    drop(WORKER_LEFT.wait_while(queue(), |queue| queue.has_worker));
}

pub fn run(job: impl FnOnce() + Send + 'static) {
    exit::guard_this_thread();
    let mut queue = queue();
    if !queue.is_closed {
        queue.jobs.push_back(Box::new(job));
        queue.has_worker = queue.has_worker || thread::Builder::new().name("kernel cache".into()).spawn(work).is_ok();
    }
}

fn work() {
    while let Some(job) = next_job() {
        let (alive, end) = mpsc::channel::<()>();
        exit::register();
        // On a thread of its own, so that this one can keep time, and outlives a panic.
        let _ = thread::Builder::new().name("kernel cache".into()).stack_size(STACK).spawn(move || {
            exit::IS_JOB.set(true);
            job();
            drop(alive);
        });
        while end.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
            exit::register();
        }
    }
}

fn next_job() -> Option<Job> {
    let mut queue = queue();
    let job = if queue.is_closed { None } else { queue.jobs.pop_front() };
    queue.has_worker = job.is_some();
    WORKER_LEFT.notify_all();
    job
}

fn queue() -> MutexGuard<'static, Queue> {
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner)
}

mod exit {
    use core::cell::Cell;
    use core::sync::atomic::{AtomicU32, Ordering};
    use std::process;

    /// The process that has the worker. A child of `fork` has the handlers, and nobody to wait for.
    static OWNER: AtomicU32 = AtomicU32::new(0);

    std::thread_local! {
        /// A driver may call `exit` itself on a fatal error, and its thread must not wait for itself.
        pub static IS_JOB: Cell<bool> = const { Cell::new(false) };
    }

    pub fn guard_this_thread() {
        struct Guard;
        impl Drop for Guard {
            fn drop(&mut self) {
                register();
            }
        }
        std::thread_local!(static GUARD: Guard = const { Guard });
        let _ = OWNER.compare_exchange(0, process::id(), Ordering::Relaxed, Ordering::Relaxed);
        let _ = GUARD.try_with(|_| ());
    }

    pub fn register() {
        // Windows ends the other threads before it destroys anything of a library.
        if cfg!(unix) {
            // SAFETY: the handler takes nothing and does not unwind.
            unsafe { libc::atexit(close) };
        }
    }

    extern "C" fn close() {
        if OWNER.load(Ordering::Relaxed) == process::id() && !IS_JOB.get() {
            super::queue().is_closed = true;
            super::wait_for_cache();
        }
    }
}
