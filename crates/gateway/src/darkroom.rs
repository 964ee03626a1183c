//! The threads that make the history's pictures.
//!
//! A picture takes tens of milliseconds and some 20 MB, which the allocator then keeps for its thread.
//! With a thread for each, many phones would hold up each other's steps and fill the memory.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::{Semaphore, SemaphorePermit};

const MAX_THREADS: usize = 4;
/// Past this backlog, steps go without their pictures.
const MAX_WAITING: usize = 100;

static PLACES: Semaphore = Semaphore::const_new(MAX_WAITING);
static THREADS: LazyLock<Option<Runtime>> = LazyLock::new(|| {
    let half_the_cores = std::thread::available_parallelism().map_or(1, |cores| cores.get() / 2);
    let threads = half_the_cores.clamp(1, MAX_THREADS);
    Builder::new_current_thread().max_blocking_threads(threads).thread_name("darkroom").build().ok()
});

pub(crate) fn place_in_queue() -> Option<SemaphorePermit<'static>> {
    PLACES.try_acquire().ok()
}

/// Its blocking work runs on those threads.
pub(crate) fn handle() -> Handle {
    THREADS.as_ref().map_or_else(Handle::current, |threads| threads.handle().clone())
}
