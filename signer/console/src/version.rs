//! The text of `--version`.

use std::sync::LazyLock;

/// The vector instructions that the field arithmetic was compiled for.
pub const fn vector_instructions() -> &'static str {
    if cfg!(all(target_arch = "x86_64", target_feature = "avx512f")) {
        "AVX-512"
    } else if cfg!(all(target_arch = "x86_64", target_feature = "avx2")) {
        "AVX2"
    } else if cfg!(all(target_arch = "aarch64", target_feature = "neon")) {
        "NEON"
    } else {
        "none"
    }
}

/// For `#[command(version = hq_console::version())]`.
pub fn version() -> &'static str {
    static TEXT: LazyLock<String> = LazyLock::new(|| {
        format!("{} (vector instructions: {})", env!("CARGO_PKG_VERSION"), vector_instructions())
    });
    &TEXT
}
