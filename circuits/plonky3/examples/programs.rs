//! Prints `src/recursion/accepted.txt`: the digest of each shape's verifier program.

use hq_plonky3::recursion::pin;
use hq_statement::StarkError;

fn main() -> Result<(), StarkError> {
    print!("{}", pin::accepted_text()?);
    Ok(())
}
