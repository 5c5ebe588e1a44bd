//! Rows and bus messages as named structs that can also be read as flat slices, and the stacks
//! that tables lie in.
//!
//! This crate is internal to hashquorum, and its API may change in any release.

#![allow(missing_docs, reason = "internal to the workspace")]
#![allow(unsafe_code, reason = "the one place where a row is cast to its struct")]

pub mod stack;

use std::slice;

/// A struct that is nothing but `WIDTH` cells of type `T`.
///
/// # Safety
/// `Self` must be `#[repr(C)]` and hold only `T`s, arrays of them, and other such structs.
pub unsafe trait Columns<T>: Sized {
    const WIDTH: usize = size_of::<Self>() / size_of::<T>();

    #[inline(always)]
    fn view(cells: &[T]) -> &Self {
        assert_eq!(cells.len(), Self::WIDTH);
        // SAFETY: `Self` has the layout of `[T; WIDTH]`, and the length is checked.
        unsafe { &*cells.as_ptr().cast() }
    }

    #[inline(always)]
    fn view_mut(cells: &mut [T]) -> &mut Self {
        assert_eq!(cells.len(), Self::WIDTH);
        // SAFETY: as in `view`.
        unsafe { &mut *cells.as_mut_ptr().cast() }
    }

    #[inline(always)]
    fn cells(&self) -> &[T] {
        // SAFETY: `Self` has the layout of `[T; WIDTH]`.
        unsafe { slice::from_raw_parts(std::ptr::from_ref(self).cast(), Self::WIDTH) }
    }

    #[inline(always)]
    fn cells_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `cells`.
        unsafe { slice::from_raw_parts_mut(std::ptr::from_mut(self).cast(), Self::WIDTH) }
    }

    /// Every cell at its default, which for field elements is zero.
    fn zeroed() -> Self
    where
        Self: Clone,
        T: Clone + Default,
    {
        Self::view(&vec![T::default(); Self::WIDTH]).clone()
    }
}

/// Declares structs of cells of type `T`. Each field must itself be made of `T`s alone.
#[macro_export]
macro_rules! columns {
    ($($(#[$meta:meta])* pub struct $name:ident<T> { $($body:tt)* })+) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(C)]
        pub struct $name<T> { $($body)* }

        #[allow(unsafe_code)]
        // SAFETY: the struct is `repr(C)`, and a field of any other type fails the check below.
        unsafe impl<T> $crate::Columns<T> for $name<T> {}
        const _: () = assert!(size_of::<$name<()>>() == 0);
    )+};
}

/// Cells as expressions.
#[inline(always)]
pub fn lift<V: Copy + Into<E>, E, const N: usize>(cells: &[V; N]) -> [E; N] {
    std::array::from_fn(|i| cells[i].into())
}
