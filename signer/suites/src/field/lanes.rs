//! Arrays of field elements in vector lanes.

use derive_where::derive_where;
use p3_field::{Field, PackedValue, PrimeCharacteristicRing};

use crate::{Array, Lanes};

/// The array `A` with a vector in place of each element.
pub type Vectors<F, A> = <A as Array<F>>::Of<<F as Field>::Packing>;

/// One `A` in each lane.
#[derive_where(Clone, Copy)]
pub struct InLanes<F: Field, A: Array<F>>(pub Vectors<F, A>);

impl<F: Field, A: Array<F>> InLanes<F, A> {
    /// The same value in every lane.
    #[inline(always)]
    pub fn splat(value: &A) -> Self {
        Self(Array::from_fn(|i| F::Packing::from(value[i])))
    }
}

impl<F: Field, A: Array<F>> AsRef<[F::Packing]> for InLanes<F, A> {
    #[inline(always)]
    fn as_ref(&self) -> &[F::Packing] {
        self.0.as_ref()
    }
}

impl<F: Field, A: Array<F>> Lanes<A> for InLanes<F, A> {
    const WIDTH: usize = F::Packing::WIDTH;

    #[inline]
    fn pack(mut of_lane: impl FnMut(usize) -> A) -> Self {
        let mut vectors: Vectors<F, A> = Array::from_fn(|_| F::Packing::ZERO);
        for lane in 0..Self::WIDTH {
            let value = of_lane(lane);
            (0..A::LEN).for_each(|i| vectors[i].as_slice_mut()[lane] = value[i]);
        }
        Self(vectors)
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> A {
        A::from_fn(|i| self.0[i].as_slice()[lane])
    }
}
