//! BPQS: the size of each signature of a key, and what the first one costs with each hash.

use std::path::Path;

use hq_keys::Mode;
use hq_scheme::Kind;
use hq_scheme::winternitz::{ChainHash, Poseidon, Sha256, Sha384};
use serde::{Deserialize, Serialize};

use super::plot::{Dots, dots, linear};
use super::schemes::{Costs, Scheme, Transaction, classical, ours};
use crate::failure::Result;
use crate::figures::Figures;
use crate::lab::Lab;
use crate::page::{cell, figure, table, whole};
use crate::plot::{COLOURS, GREY, Line, Panel};

const KEYS: usize = 1000;
/// Each mode, its default height, and enough signatures to show what follows its first block.
const MODES: [(Mode, u8, u32); 7] = [
    (Mode::Few, 16, 17),
    (Mode::Full, 64, 140),
    (Mode::Ext, 1, 24),
    (Mode::Vers1, 16, 24),
    (Mode::CombinedA, 16, 24),
    (Mode::CombinedB, 16, 24),
    (Mode::CombinedC, 16, 24),
];
const TABULATED: [usize; 5] = [1, 2, 16, 17, 18];
/// Milliseconds to generate, sign and verify, from table 2 of "Blockchained Post-Quantum Signatures".
const PUBLISHED: [(&str, [f64; 3]); 5] = [
    ("SHA-256, 2 bits", [0.569, 0.08, 0.10]),
    ("SHA-256, 4 bits", [0.872, 0.19, 0.20]),
    ("SHA-384, 2 bits", [1.107, 0.16, 0.19]),
    ("SHA-384, 4 bits", [1.719, 0.39, 0.38]),
    (ED25519, [0.18, 0.08, 0.16]),
];
const ED25519: &str = "Ed25519";

#[derive(Serialize, Deserialize)]
pub struct Bpqs {
    machine: String,
    xmss_bytes: usize,
    sizes: Vec<Sizes>,
    first: Vec<First>,
}

#[derive(Serialize, Deserialize)]
struct Sizes {
    mode: Mode,
    height: u8,
    /// Of each signature in turn.
    bytes: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct First {
    scheme: String,
    plain: Costs,
    /// With a key that keeps its chains.
    cached: Option<Costs>,
}

pub fn measure(lab: &Lab<'_>) -> Result<Bpqs> {
    let costs = |scheme: Scheme| Ok(scheme.sign_each(KEYS, lab.args.rivals.signing_seconds)?.1);
    let plain = |name: &str, scheme| -> Result<_> {
        Ok(First { scheme: name.into(), plain: costs(scheme)?, cached: None })
    };
    let mut first = vec![plain("Poseidon2, mode ext", ours::bpqs())?];
    first.extend(with_hash("Poseidon2", Poseidon::new(ours::SUITE).ok_or("no such hash")?, costs)?);
    first.extend(with_hash("SHA-384", Sha384, costs)?);
    first.extend(with_hash("SHA-256", Sha256, costs)?);
    first.push(plain(ED25519, classical::ed25519())?);
    Ok(Bpqs {
        machine: lab.describe()?,
        xmss_bytes: ours::xmss().sign_each(1, 0)?.1.signature_bytes,
        sizes: MODES.into_iter().map(sizes).collect::<Result<_>>()?,
        first,
    })
}

fn with_hash<H>(name: &str, hash: H, costs: impl Fn(Scheme) -> Result<Costs>) -> Result<Vec<First>>
where
    H: ChainHash + Copy + Sync + 'static,
{
    let first = |bits| {
        let scheme = format!("{name}, {bits} bits");
        let measure = |cached| costs(ours::ext(&scheme, hash, bits, cached)?);
        Ok(First { plain: measure(false)?, cached: Some(measure(true)?), scheme })
    };
    [2, 4].into_iter().map(first).collect()
}

fn sizes((mode, height, count): (Mode, u8, u32)) -> Result<Sizes> {
    let (mut key, message) = (ours::bpqs_key(0, mode, height), [7; 32]);
    let size = |index| {
        let signature = key.sign(index, ours::SLOT, &message.into());
        let signed = Transaction { key: key.public_key().to_bytes(), message, signature };
        ours::verify(Kind::Bpqs, &signed)
            .ok_or(format!("signature {index} of {mode} is invalid"))?;
        Ok(signed.signature.len())
    };
    Ok(Sizes { mode, height, bytes: (0..count).map(size).collect::<Result<_>>()? })
}

impl First {
    fn published(&self) -> Option<[f64; 3]> {
        PUBLISHED.iter().find(|(scheme, _)| *scheme == self.scheme).map(|(_, times)| *times)
    }
}

fn times(costs: &Costs) -> [f64; 3] {
    [costs.generate_ms, costs.sign_ms, costs.verify_ms]
}

impl Bpqs {
    fn size_panel(&self, Sizes { mode, height, bytes }: &Sizes) -> Panel {
        let line = |name: &str, colour, dashed, points| Line {
            name: name.into(),
            colour,
            dashed,
            points,
            mark: None,
        };
        let ours =
            (1..).zip(bytes).map(|(number, &bytes)| (f64::from(number), bytes as f64)).collect();
        let xmss = [1, bytes.len()].map(|number| (number as f64, self.xmss_bytes as f64)).into();
        let lines = vec![line("BPQS", COLOURS[0], false, ours), line("XMSS", GREY, true, xmss)];
        Panel { title: format!("{mode}, height {height}"), lines }
    }

    fn against_ed25519(&self) -> Result<String> {
        let ed25519 = self.first.iter().find(|row| row.scheme == ED25519).ok_or("no Ed25519")?;
        let rows =
            self.first.iter().filter(|row| row.scheme.starts_with("SHA-256")).filter_map(|row| {
                let ratio = ed25519.plain.sign_ms / row.cached.as_ref()?.sign_ms;
                Some(format!("{} | {ratio:.1}", row.scheme))
            });
        Ok(table("From cached chains | Times as fast as Ed25519 signs", rows))
    }
}

impl Figures for Bpqs {
    const NAME: &str = "bpqs";

    fn plot(&self, folder: &Path) -> Result<()> {
        let panels: Vec<_> = self.sizes.iter().map(|sizes| self.size_panel(sizes)).collect();
        linear(&folder.join("bpqs-size.svg"), ["Signature number", "Bytes"], &panels)?;

        let panel = |(at, title): (usize, _)| {
            let column = |of: fn(&First) -> Option<[f64; 3]>| {
                self.first.iter().map(|row| Some(of(row)?[at] * 1e3)).collect()
            };
            let series = vec![
                ("measured", column(|row| Some(times(&row.plain)))),
                ("paper", column(First::published)),
                ("cached", column(|row| row.cached.as_ref().map(times))),
            ];
            Dots { title, series }
        };
        let panels: Vec<_> =
            ["Generate, µs", "Sign, µs", "Verify, µs"].into_iter().enumerate().map(panel).collect();
        let labels: Vec<_> = self.first.iter().map(|row| row.scheme.clone()).collect();
        dots(&folder.join("bpqs-first.svg"), &labels, &panels)
    }

    fn tables(&self) -> Result<String> {
        let numbers = TABULATED.map(|number| number.to_string()).join(" | ");
        let sizes = table(
            &format!(
                "Mode | Bytes of signature {numbers} | Signatures shorter than XMSS's {}",
                whole(self.xmss_bytes)
            ),
            self.sizes.iter().map(|Sizes { mode, bytes, .. }| {
                let cells =
                    TABULATED.map(|number| cell(bytes.get(number - 1).map(|&bytes| bytes as f64)));
                let shorter = bytes.iter().filter(|&&bytes| bytes < self.xmss_bytes).count();
                format!("`{mode}` | {} | {shorter}", cells.join(" | "))
            }),
        );
        let first = table(
            "First signature | Bytes | Generate, µs | Sign, µs | Verify, µs | Cached: generate, µs | Cached: sign, µs | Paper: generate, sign, verify, µs",
            self.first.iter().map(|row| {
                let plain = times(&row.plain).map(|ms| figure(ms * 1e3)).join(" | ");
                let cached = [0, 1]
                    .map(|at| cell(row.cached.as_ref().map(|costs| times(costs)[at] * 1e3)))
                    .join(" | ");
                let paper = row
                    .published()
                    .map(|times| times.map(|ms| whole((ms * 1e3).round() as usize)).join("; "));
                let (scheme, bytes) = (&row.scheme, whole(row.plain.signature_bytes));
                format!("{scheme} | {bytes} | {plain} | {cached} | {}", paper.unwrap_or_default())
            }),
        );
        Ok(format!(
            "Measured with {}.\n\n{sizes}\n{first}\n{}",
            self.machine,
            self.against_ed25519()?
        ))
    }
}
