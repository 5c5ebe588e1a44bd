//! The soundness tests that every proof system runs: forged traces, changed cells, changed
//! statements and damaged proofs, all of which must fail.
//!
//! A system implements [`adapter::Adapter`] in its own `tests/soundness`, and calls
//! [`shared_tests!`] there. The long forms run with
//! `cargo test --release --workspace --test soundness -- --ignored`.

#![allow(missing_docs, reason = "internal to the workspace")]

pub mod adapter;
pub mod allocation;
pub mod attack;
pub mod bpqs;
pub mod completeness;
pub mod forgeries;
pub mod forgery;
pub mod free_cells;
pub mod honest;
pub mod proof_bytes;
pub mod statement;

/// Declares every shared test for one [`adapter::Adapter`]. If its suites have no BPQS keys, write
/// `without bpqs` before it.
#[macro_export]
macro_rules! shared_tests {
    (without bpqs $adapter:ty $(; $($more:tt)+)?) => {
        $crate::shared_tests! {
            $adapter;
            $($($more)+)?
            completeness {
                a_committee_of_one_proves,
            }
            forgeries {
                a_forgery_without_its_flaw_is_accepted,
                another_message_or_slot,
                a_key_from_outside_the_committee_or_at_another_position,
                a_bit_at_or_past_the_committees_size,
                a_bit_without_a_signature_of_its_own,
                digits_that_are_not_the_messages_or_no_codeword,
                a_skipped_repeated_or_spliced_step,
                a_chain_of_another_index_position_slot_or_key,
                a_leaf_that_is_not_the_sponge_of_the_ends,
                a_wrong_direction_level_index_or_root,
                a_short_path,
            }
            free_cells {
                only_the_listed_cells_are_free,
                #[ignore = "every routine row"]
                only_the_listed_cells_are_free_in_every_row,
            }
            proof_bytes {
                a_flipped_bit,
                a_cut_or_extended_proof,
                another_shapes_name,
            }
            statement {
                a_proof_holds_for_no_other_statement,
                a_statement_that_could_count_a_signature_twice_is_refused,
            }
        }
    };
    ($adapter:ty) => {
        $crate::shared_tests! {
            without bpqs $adapter;
            bpqs {
                a_mixed_committee_of_every_mode_proves,
                the_deepest_provable_signatures_prove,
                a_forgery_without_its_flaw_is_accepted,
                a_one_time_key_of_another_slot,
                a_key_of_one_kind_passed_as_the_other,
                a_one_time_key_in_the_other_role_or_at_a_wrong_index,
                a_wrong_depth_or_side,
                an_inner_node_passed_as_a_leaf,
            }
        }
    };
    ($adapter:ty; $($module:ident { $($(#[$meta:meta])* $test:ident),+ $(,)? })+) => {
        mod shared {
            $(mod $module {
                $(#[test]
                $(#[$meta])*
                fn $test() {
                    $crate::$module::$test::<$adapter>();
                })+
            })+
        }
    };
}
