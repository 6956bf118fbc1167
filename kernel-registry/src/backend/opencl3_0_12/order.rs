//! Keeping the runs and reads of one context in the order of their calls, whichever queues they go to.
//!
//! A call gives its borrows back while the device still works. On one in-order queue the next command waits for it
//! anyway, and here the others are made to.

use alloc::sync::Arc;
use alloc::vec::Vec;
use std::sync::{Mutex, MutexGuard, PoisonError};

use opencl3::command_queue::{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CommandQueue, retain_command_queue};
use opencl3::error_codes::{CL_INVALID_CONTEXT, ClError};
use opencl3::types::cl_context;

/// A share in the order of one context. The last one waits for its commands when it is dropped.
#[derive(Debug)]
pub struct Order {
    context: usize,
    last: Arc<Mutex<Option<Last>>>,
}

/// The queue that had the last turn.
#[derive(Debug)]
pub struct Last {
    queue: CommandQueue,
    is_in_order: bool,
}

struct Entry {
    context: usize,
    last: Arc<Mutex<Option<Last>>>,
    shares: usize,
}

static CONTEXTS: Mutex<Vec<Entry>> = Mutex::new(Vec::new());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Order {
    pub fn of(context: cl_context) -> Self {
        let (context, mut all) = (context.addr(), lock(&CONTEXTS));
        let index = all.iter().position(|entry| entry.context == context).unwrap_or_else(|| {
            all.push(Entry { context, last: Arc::default(), shares: 0 });
            all.len() - 1
        });
        all[index].shares += 1;
        Self { context, last: all[index].last.clone() }
    }

    #[inline]
    pub fn is_of(&self, context: usize) -> bool {
        self.context == context
    }

    /// What is enqueued on the queue while the guard lives comes after all earlier turns.
    #[inline]
    pub fn turn(&self, queue: &CommandQueue) -> Result<MutexGuard<'_, Option<Last>>, ClError> {
        let mut last = lock(&self.last);
        if !last.as_ref().is_some_and(|last| last.queue.get() == queue.get() && last.is_in_order) {
            *last = Some(self.follow(last.as_ref(), queue)?);
        }
        Ok(last)
    }

    #[cold]
    fn follow(&self, last: Option<&Last>, queue: &CommandQueue) -> Result<Last, ClError> {
        if !self.is_of(queue.context()?.addr()) {
            return Err(ClError(CL_INVALID_CONTEXT));
        }
        let is_in_order = queue.properties()? & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0;
        // SAFETY: both queues and the marker are alive, and the `CommandQueue` gives the new reference up.
        unsafe {
            if let Some(last) = last {
                let marker = last.queue.enqueue_marker_with_wait_list(&[])?;
                // Another queue may only wait for a command once its own is flushed.
                last.queue.flush()?;
                queue.enqueue_barrier_with_wait_list(&[marker.get()])?;
            }
            retain_command_queue(queue.get())?;
        }
        Ok(Last { queue: CommandQueue::new(queue.get(), queue.max_work_item_dimensions()), is_in_order })
    }
}

impl Drop for Order {
    fn drop(&mut self) {
        let mut all = lock(&CONTEXTS);
        all.iter_mut().filter(|entry| entry.context == self.context).for_each(|entry| entry.shares -= 1);
        for entry in all.extract_if(.., |entry| entry.shares == 0) {
            // If this fails, its commands have ended too.
            _ = lock(&entry.last).take().map(|last| last.queue.finish());
        }
    }
}
