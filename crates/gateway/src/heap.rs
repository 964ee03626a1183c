//! Having glibc hand freed memory back. Left alone, it keeps what pictures and encoders have used, in a
//! heap for each thread, and a busy gateway keeps growing. Other systems' allocators are left as they are.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    use std::ffi::c_int;

    pub const M_MMAP_THRESHOLD: c_int = -3;
    pub const M_ARENA_MAX: c_int = -8;

    #[expect(unsafe_code, reason = "they take plain numbers, and do their own locking")]
    unsafe extern "C" {
        pub safe fn mallopt(setting: c_int, value: c_int) -> c_int;
        pub safe fn malloc_trim(keep: usize) -> c_int;
    }
}

/// Call it before any thread starts, since a thread keeps the heap that it first got.
pub fn keep_heap_compact() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // Larger blocks take memory only where they are written, and go back as they are freed. That has to
        // cover a tunnel's socket buffers, which are mostly unused, and come and go with each connection.
        glibc::mallopt(glibc::M_MMAP_THRESHOLD, 128 << 10);
        // A heap cannot use another's gaps, and blocking work moves from thread to thread.
        glibc::mallopt(glibc::M_ARENA_MAX, 2);
    }
}

/// For the small ones.
pub(crate) fn trim() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    glibc::malloc_trim(0);
}
