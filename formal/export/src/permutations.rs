//! The suites' permutations, as the constants that Plonky3 builds them from.

use hq_suites::koala::{F, word};
use p3_field::PrimeCharacteristicRing;
use p3_koala_bear::{self as kb, GenericPoseidon2LinearLayersKoalaBear as Maps, MDSKoalaBearData};
use p3_monty_31::MDSUtils;
use p3_poseidon2::GenericPoseidon2LinearLayers;
use serde_json::{Value, json};

pub fn all() -> Value {
    json!({
        "lean": {
            "narrow": poseidon1(MDSKoalaBearData::MATRIX_CIRC_MDS_16_COL, &kb::KOALABEAR_POSEIDON1_RC_16),
            "wide": poseidon1(MDSKoalaBearData::MATRIX_CIRC_MDS_24_COL, &kb::KOALABEAR_POSEIDON1_RC_24),
        },
        "poseidon2": {
            "narrow": poseidon2(
                &kb::KOALABEAR_POSEIDON2_RC_16_EXTERNAL_INITIAL,
                &kb::KOALABEAR_POSEIDON2_RC_16_INTERNAL,
                &kb::KOALABEAR_POSEIDON2_RC_16_EXTERNAL_FINAL,
            ),
            "wide": poseidon2(
                &kb::KOALABEAR_POSEIDON2_RC_24_EXTERNAL_INITIAL,
                &kb::KOALABEAR_POSEIDON2_RC_24_INTERNAL,
                &kb::KOALABEAR_POSEIDON2_RC_24_EXTERNAL_FINAL,
            ),
        },
    })
}

fn poseidon1<const W: usize>(column: [i64; W], constants: &[[F; W]]) -> Value {
    json!({
        "circulant": words(&column.map(F::from_i64)),
        "constants": Value::from_iter(constants.iter().map(|round| words(round))),
    })
}

fn poseidon2<const W: usize>(initial: &[[F; W]], partial: &[F], terminal: &[[F; W]]) -> Value
where
    Maps: GenericPoseidon2LinearLayers<W>,
{
    let mut row_sums = [F::ONE; W];
    Maps::internal_linear_layer(&mut row_sums);
    let rounds = (initial.iter().map(|round| words(round)))
        .chain(partial.chunks(1).map(words))
        .chain(terminal.iter().map(|round| words(round)));
    json!({
        "constants": Value::from_iter(rounds),
        "diagonal": words(&row_sums.map(|sum| sum - F::from_usize(W))),
    })
}

fn words(elements: &[F]) -> Value {
    elements.iter().copied().map(word).collect()
}
