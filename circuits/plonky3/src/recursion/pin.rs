//! Records the program of every shape, for `accepted.txt`.

use hq_statement::StarkError;
use hq_suites::koala::bytes;
use hq_suites::{KoalaSuite, Suite, encode_hex};
use rayon::prelude::*;

use super::program;
use crate::{Circuit, Shape};

/// What [`super::accepted::PINNED`] must be.
pub fn accepted_text() -> Result<String, StarkError> {
    let suites = KoalaSuite::ALL.iter().copied();
    let all: Vec<_> =
        suites.flat_map(|suite| Shape::all().map(move |shape| (suite, shape))).collect();
    let describe = |(suite, shape)| {
        let circuit = Circuit::new(suite, shape, ())?;
        let digest = encode_hex(&bytes::of_digest(&program(&circuit).digest()));
        Ok((circuit.security_bits()?, shape, format!("{} {shape} {digest}\n", Suite::from(suite))))
    };
    let lines: Vec<_> = all.into_par_iter().map(describe).collect::<Result<_, StarkError>>()?;
    let weakest =
        lines.iter().min_by(|a, b| a.0.total_cmp(&b.0)).ok_or(StarkError::UnknownShape)?;
    Ok(lines.iter().fold(format!("weakest {}\n", weakest.1), |text, (.., line)| text + line))
}
