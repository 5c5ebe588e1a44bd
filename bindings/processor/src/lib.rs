//! Whether this processor has the instructions that a binding was compiled for. The commands catch
//! SIGILL, but signals belong to a library's host.
//!
//! Rust's feature detection reports every feature that was compiled in as present, and the compiler
//! may use one anywhere. So the test is in assembly, and around it there are only branches.

#![allow(unsafe_code, reason = "only assembly keeps the compiler's choice of instructions out")]

#[cfg(target_arch = "x86_64")]
pub use x86::runs_this_build;

/// Only x86-64 is examined.
#[cfg(not(target_arch = "x86_64"))]
pub const fn runs_this_build() -> bool {
    true
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::asm;
    use std::arch::x86_64::__cpuid_count;

    /// The bits of those features that were compiled in.
    macro_rules! needed {
        ($($feature:literal: $bit:literal),*) => {
            0 $(| (cfg!(target_feature = $feature) as u32) << $bit)*
        };
    }

    // The features that the compiler uses unasked, where the Intel and AMD manuals list them.
    const OSXSAVE: u32 = needed!("avx": 27);
    const LEAF_1_ECX: u32 = OSXSAVE
        | needed!("sse3": 0, "pclmulqdq": 1, "ssse3": 9, "fma": 12, "cmpxchg16b": 13, "sse4.1": 19,
            "sse4.2": 20, "movbe": 22, "popcnt": 23, "aes": 25, "avx": 28, "f16c": 29);
    const LEAF_7_EBX: u32 = needed!("bmi1": 3, "avx2": 5, "bmi2": 8, "avx512f": 16, "avx512dq": 17,
        "adx": 19, "avx512ifma": 21, "avx512cd": 28, "sha": 29, "avx512bw": 30, "avx512vl": 31);
    const LEAF_7_ECX: u32 = needed!("avx512vbmi": 1, "avx512vbmi2": 6, "gfni": 8, "vaes": 9,
        "vpclmulqdq": 10, "avx512vnni": 11, "avx512bitalg": 12, "avx512vpopcntdq": 14);
    const LEAF_7_EDX: u32 = needed!("avx512fp16": 23);
    const LEAF_7_1_EAX: u32 = needed!("sha512": 0, "avxvnni": 4, "avx512bf16": 5, "avxifma": 23);
    const EXTENDED_ECX: u32 = needed!("lzcnt": 5, "sse4a": 6, "tbm": 21);
    /// The registers that the operating system must save.
    const XCR0: u32 = needed!("avx": 1, "avx": 2, "avx512f": 5, "avx512f": 6, "avx512f": 7);
    const ANY_OF_LEAF_7: u32 = LEAF_7_EBX | LEAF_7_ECX | LEAF_7_EDX | LEAF_7_1_EAX;

    /// Asks the processor, which takes some microseconds on a virtual machine.
    #[inline(never)]
    pub fn runs_this_build() -> bool {
        (ANY_OF_LEAF_7 == 0 || __cpuid_count(0, 0).eax >= 7)
            && has(__cpuid_count(1, 0).ecx, LEAF_1_ECX)
            && has(__cpuid_count(7, 0).ebx, LEAF_7_EBX)
            && has(__cpuid_count(7, 0).ecx, LEAF_7_ECX)
            && has(__cpuid_count(7, 0).edx, LEAF_7_EDX)
            && has(__cpuid_count(7, 1).eax, LEAF_7_1_EAX)
            && has(__cpuid_count(0x8000_0001, 0).ecx, EXTENDED_ECX)
            && (OSXSAVE == 0 || has(saved_registers(), XCR0))
    }

    /// Written in Rust, this would compile to `andn`, which is itself one of the features.
    fn has(mut found: u32, needed: u32) -> bool {
        // SAFETY: it changes only its operand and the flags.
        unsafe { asm!("not {0:e}", "and {0:e}, {1:e}", inout(reg) found, in(reg) needed) };
        found == 0
    }

    fn saved_registers() -> u32 {
        let low;
        // SAFETY: the caller has seen OSXSAVE, so the instruction exists. It only reads.
        unsafe { asm!("xgetbv", in("ecx") 0, out("eax") low, out("edx") _) };
        low
    }
}
