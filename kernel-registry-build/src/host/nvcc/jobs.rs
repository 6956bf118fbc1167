//! Doing several things at once, within what Cargo's jobserver allows.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, mpsc};

use jobserver::{Acquired, Client};

/// `work` for each index below `count`, in that order.
pub fn run_all<T: Send + Sync>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (next, results) = (AtomicUsize::new(0), (0..count).map(|_| OnceLock::new()).collect::<Vec<_>>());
    let drain = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(result) = results.get(index) else { return };
            result.get_or_init(|| work(index));
        }
    };
    std::thread::scope(|scope| {
        // `None` says that this process's own slot has run out of work.
        let (sender, slots) = mpsc::channel::<Option<Acquired>>();
        let finished = sender.clone();
        let helper = client().and_then(|client| {
            client.into_helper_thread(move |slot| drop(slot.map(|slot| sender.send(Some(slot))))).ok()
        });
        helper.iter().for_each(|helper| (1..count).for_each(|_| helper.request_token()));
        scope.spawn(move || {
            let _finished = Finished(finished);
            drain();
        });
        while let Ok(Some(slot)) = slots.recv() {
            scope.spawn(move || {
                drain();
                drop(slot);
            });
        }
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// Reports the end of a thread, even one that panics.
struct Finished(mpsc::Sender<Option<Acquired>>);

impl Drop for Finished {
    fn drop(&mut self) {
        let _ = self.0.send(None);
    }
}

/// Cargo's jobserver, or outside Cargo one with a slot for each further processor.
#[allow(unsafe_code)]
fn client() -> Option<Client> {
    static CLIENT: OnceLock<Option<Client>> = OnceLock::new();
    let own = || Client::new(std::thread::available_parallelism().map_or(1, usize::from) - 1).ok();
    // SAFETY: the descriptors in the environment are Cargo's and stay open for the whole build script. They are checked
    // to be pipes, and taken once.
    CLIENT.get_or_init(|| unsafe { Client::from_env_ext(true) }.client.ok().or_else(own)).clone()
}
