//! Doing several things at once, on the cores that Cargo's jobserver grants. Outside Cargo, on all of them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock, mpsc};
use std::thread;

use jobserver::{Acquired, Client};

use super::limits;

#[derive(Clone, Copy)]
pub enum Threads {
    One,
    All,
}

impl Threads {
    /// The result for each index below `count`, in that order. Each thread makes one worker, and gives it rising indices.
    pub fn map<T: Send + Sync, W: FnMut(usize) -> T>(self, count: usize, worker: impl Fn() -> W + Sync) -> Vec<T> {
        let (next, results) = (AtomicUsize::new(0), Vec::from_iter((0..count).map(|_| OnceLock::new())));
        run(if matches!(self, Self::All) { count } else { 1 }, &|| {
            let mut work = None;
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for index in indices.take_while(|&index| index < count) {
                results[index].get_or_init(|| work.get_or_insert_with(&worker)(index));
            }
        });
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    pub fn join<A: Send + Sync, B: Send + Sync>(self, a: impl Fn() -> A + Sync, b: impl Fn() -> B + Sync) -> (A, B) {
        let mut both = self.map(2, || |index| ((index == 0).then(&a), (index == 1).then(&b)));
        both[0].0.take().zip(both[1].1.take()).expect("each has run")
    }
}

/// Runs `work` on this thread, and on up to `most - 1` others as they are granted. One that cannot start is not missed.
fn run(most: usize, work: &(dyn Fn() + Sync)) {
    if most <= 1 {
        return work();
    }
    thread::scope(|scope| {
        let start = move |slot: Option<Acquired>| {
            let _ =
                thread::Builder::new().stack_size(limits::STACK_SIZE).spawn_scoped(scope, move || (work(), drop(slot)));
        };
        let Some(client) = JOBSERVER.clone() else {
            (1..most.min(thread::available_parallelism().map_or(1, usize::from))).for_each(|_| start(None));
            return work();
        };
        let (sender, slots) = mpsc::channel();
        let _ = thread::Builder::new().spawn_scoped(scope, move || slots.into_iter().for_each(start));
        // To drop the helper ends the requests, and closes the channel.
        let helper = client.into_helper_thread(move |slot| drop(slot.map(|slot| sender.send(Some(slot)))));
        helper.iter().for_each(|helper| (1..most).for_each(|_| helper.request_token()));
        work();
    });
}

// SAFETY: the descriptors in the environment are those that Cargo or make passed to this process. They are checked to be
// open pipes, and the client has duplicates of them, so it closes none that something else owns.
#[allow(unsafe_code)]
static JOBSERVER: LazyLock<Option<Client>> = LazyLock::new(|| unsafe { Client::from_env_ext(true) }.client.ok());
