//! Handing freed memory back to the system.

/// glibc keeps what pictures and encoders have freed, in a heap for each thread, for as long as the
/// process lives. Other systems' allocators let go of it by themselves.
pub(crate) fn trim() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        #[expect(unsafe_code, reason = "it takes a plain number, and may be called at any time from any thread")]
        unsafe extern "C" {
            safe fn malloc_trim(keep: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
