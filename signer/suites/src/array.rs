//! Arrays whose length comes from a suite, which a const parameter cannot yet do.

use std::ops::IndexMut;

/// `[T; N]` for some `N`.
pub trait Array<T>:
    Copy + Send + Sync + 'static + AsRef<[T]> + AsMut<[T]> + IndexMut<usize, Output = T>
{
    const LEN: usize;
    /// The array of as many `U`.
    type Of<U: Copy + Send + Sync + 'static>: Array<U>;

    fn from_fn(item: impl FnMut(usize) -> T) -> Self;

    /// Joins `parts` and fills the rest with zeros.
    #[inline(always)]
    fn join(parts: &[&[T]]) -> Self
    where
        T: Clone + Default,
    {
        let mut joined = Self::from_fn(|_| T::default());
        write_parts(joined.as_mut(), parts);
        joined
    }
}

impl<T: Copy + Send + Sync + 'static, const N: usize> Array<T> for [T; N] {
    const LEN: usize = N;
    type Of<U: Copy + Send + Sync + 'static> = [U; N];

    #[inline(always)]
    fn from_fn(item: impl FnMut(usize) -> T) -> Self {
        std::array::from_fn(item)
    }
}

/// [`Array::join`] of items that need not be `Copy`, such as an AIR's expressions.
#[inline(always)]
pub fn concat<T: Clone + Default, const N: usize>(parts: &[&[T]]) -> [T; N] {
    let mut joined: [T; N] = std::array::from_fn(|_| T::default());
    write_parts(&mut joined, parts);
    joined
}

#[inline(always)]
fn write_parts<T: Clone>(joined: &mut [T], parts: &[&[T]]) {
    let mut at = 0;
    for part in parts {
        joined[at..at + part.len()].clone_from_slice(part);
        at += part.len();
    }
}
