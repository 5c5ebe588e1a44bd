//! The prover's choice between speed and proof size.

hq_scheme::named_enum! {
    /// How a proof trades proving time against size. Every profile meets the same security floor.
    Profile, "profile" {
        /// The least proving time.
        Fast = 0, "fast";
        /// A small proof at a high speed.
        #[default]
        Balanced = 1, "balanced";
        /// The smallest proof.
        Small = 2, "small";
    }
}

/// The value for `profile`. Another crate cannot match on it exhaustively, and this way a new
/// profile still fails to compile wherever it needs a value.
pub const fn by_profile<T: Copy>(profile: Profile, fast: T, balanced: T, small: T) -> T {
    match profile {
        Profile::Fast => fast,
        Profile::Balanced => balanced,
        Profile::Small => small,
    }
}
