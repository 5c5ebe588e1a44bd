//! The options that bound one STARK.

use std::num::NonZeroUsize;
use std::str::FromStr;

#[derive(clap::Args)]
pub struct Limits {
    /// Stay under this much memory, such as 2GiB, by proving in parts, or by refusing in a suite that cannot merge [default: about 2GiB, or 3.3GiB in `small`; no limit in such a suite]
    #[arg(long, value_name = "SIZE")]
    pub max_memory: Option<Size>,
    /// The most signatures in one STARK [default: as many as fit]
    #[arg(long, value_name = "N")]
    pub part_size: Option<NonZeroUsize>,
}

/// A number of bytes.
#[derive(Clone, Copy)]
pub struct Size(pub u64);

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let size = text.trim().parse::<bytesize::ByteSize>().map(|size| size.as_u64());
        // A small bare number was meant in some unit, and nothing says which.
        let size = size.ok().filter(|&bytes| bytes >= 1 << 20);
        size.map(Self).ok_or("give a size of at least 1MiB with its unit, such as 800MiB or 2GiB")
    }
}
