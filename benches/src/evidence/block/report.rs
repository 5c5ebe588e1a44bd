//! The block's plots and tables.

use std::path::Path;

use super::{Block, Row, TRANSACTIONS};
use crate::evidence::plot::{Dots, dots};
use crate::evidence::schemes::post_quantum::{FALCON_512, ML_DSA_44};
use crate::failure::Result;
use crate::figures::Figures;
use crate::page::{cell, figure, table, whole};

/// What a transaction of the published benchmark holds beside two keys and a signature.
const BODY_BYTES: usize = 48;

impl Row {
    fn label(&self) -> String {
        match &self.profile {
            Some(profile) => format!("{}, {profile} proof", self.scheme),
            None if self.block.aggregate_ms.is_some() => format!("{}, aggregated", self.scheme),
            None if self.library == "hashquorum" => format!("{}, raw", self.scheme),
            None => self.scheme.clone(),
        }
    }

    /// The block's kB, with so many keys and further bytes in each transaction.
    fn kb(&self, keys: usize, body: usize) -> f64 {
        (self.block.bytes + TRANSACTIONS * (keys * self.one.key_bytes + body)) as f64 / 1e3
    }
}

impl Block {
    fn row(&self, scheme: &str) -> Result<&Row> {
        Ok(self
            .rows
            .iter()
            .find(|row| row.scheme == scheme)
            .ok_or(format!("no row for {scheme}"))?)
    }

    fn against_the_best(&self) -> Result<String> {
        let falcon = &self.row(FALCON_512)?.block;
        let rows = self.rows.iter().filter_map(|row| {
            let percent = 100.0 * row.block.bytes as f64 / falcon.bytes as f64;
            let [one, all] = row.block.lead?.map(|lead| format!("{lead:.2}"));
            let (label, from_keys) = (row.label(), cell(row.block.validate_from_keys_ms));
            Some(format!("{label} | {percent:.1}% | {one} | {all} | {from_keys}"))
        });
        let titles = format!(
            "Proof | Size over {FALCON_512}'s | Times as fast as {ML_DSA_44}, one thread | All threads | Validate from the keys, all threads, ms"
        );
        Ok(table(&titles, rows))
    }
}

impl Figures for Block {
    const NAME: &str = "block";

    fn plot(&self, folder: &Path) -> Result<()> {
        let column =
            |value: fn(&Row) -> f64| self.rows.iter().map(|row| Some(value(row))).collect();
        let size = vec![
            ("without keys", column(|row| row.kb(0, 0))),
            ("with keys", column(|row| row.kb(1, 0))),
        ];
        let time = vec![
            ("all threads", column(|row| row.block.validate_ms[1])),
            ("one thread", column(|row| row.block.validate_ms[0])),
        ];
        let panels = [
            Dots { title: "Size of the block, kB", series: size },
            Dots { title: "Validation, ms", series: time },
        ];
        let labels: Vec<_> = self.rows.iter().map(Row::label).collect();
        dots(&folder.join("block.svg"), &labels, &panels)
    }

    fn tables(&self) -> Result<String> {
        let blocks = table(
            "Block | Without keys, kB | With keys, kB | Published layout, kB | Aggregate, ms | Validate, one thread, ms | All threads, ms",
            self.rows.iter().map(|row| {
                let sizes =
                    [row.kb(0, 0), row.kb(1, 0), row.kb(2, BODY_BYTES)].map(figure).join(" | ");
                let times = row.block.validate_ms.map(figure).join(" | ");
                format!("{} | {sizes} | {} | {times}", row.label(), cell(row.block.aggregate_ms))
            }),
        );
        let signatures = table(
            "One signature | Crate | Key, bytes | Signature, bytes | Generate, ms | Sign, ms | Verify, ms | Signers",
            self.rows.iter().filter(|row| row.profile.is_none()).map(
                |Row { scheme, library, one, .. }| {
                    let sizes = [one.key_bytes, one.signature_bytes].map(whole).join(" | ");
                    let times =
                        [one.generate_ms, one.sign_ms, one.verify_ms].map(figure).join(" | ");
                    format!("{scheme} | `{library}` | {sizes} | {times} | {}", whole(one.signers))
                },
            ),
        );
        Ok(format!(
            "Measured with {}.\n\n{blocks}\n{}\n{signatures}",
            self.machine,
            self.against_the_best()?
        ))
    }
}
