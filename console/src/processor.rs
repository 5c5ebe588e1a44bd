//! Says so when a build for one processor runs on another.
//!
//! Rust's feature detection reports every feature that was compiled in as present, so the fault
//! itself is caught. That also covers whatever else `target-cpu=native` has turned on.
//!
//! The compiler may put such an instruction anywhere, even before the first line of `main`. So the
//! loader installs the handler, in every program that links this crate. Neither function here
//! moves more than a register, which leaves nothing to vectorise.

#![allow(unsafe_code, reason = "no safe interface handles SIGILL, or runs before `main`")]

const MESSAGE: &[u8] = b"error: this program was built for another processor, and uses an \
    instruction that this one lacks: build it here, or with RUSTFLAGS='' to run anywhere\n";

/// The number puts it before other constructors, such as the allocator's.
// SAFETY: the section holds pointers to C functions, and `install` needs nothing set up.
#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array.00001"))]
static BEFORE_MAIN: extern "C" fn() = install;

extern "C" fn install() {
    // SAFETY: the handler touches no state and does not return.
    unsafe { libc::signal(libc::SIGILL, explain as *const () as libc::sighandler_t) };
}

extern "C" fn explain(_: libc::c_int) {
    // SAFETY: both calls are async-signal-safe, and the message is static.
    unsafe {
        libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
        libc::_exit(2);
    }
}
