//! The curves' plots and tables, and where a proof overtakes the raw signatures.

use std::path::Path;

use super::{Curves, PEER, PEER_RATES, PROFILES, Point, RAW, SUITES};
use crate::failure::Result;
use crate::figures::Figures;
use crate::page::{cell, figure, table, whole};
use crate::plot::{COLOURS, GREY, Line, Panel, logarithmic, span};

type Quantity = fn(&Point) -> Option<f64>;

const SIZE: Quantity = |point| Some(point.kib);
const VERIFY: Quantity = |point| point.verify_ms;
/// The plot's file, its axis, and what it shows.
const PLOTS: [(&str, &str, Quantity); 4] = [
    ("size", "Proof, KiB", SIZE),
    ("verify", "Verify, ms", VERIFY),
    ("prove", "Prove, s", |point| point.prove_seconds),
    ("memory", "Peak memory, MiB", |point| point.peak_mib),
];

impl Curves {
    fn suites(&self) -> impl Iterator<Item = &'static str> {
        let proved = |suite: &&str| PROFILES.iter().any(|one| !self.curve(suite, one).is_empty());
        SUITES.into_iter().filter(proved)
    }

    fn values(&self, suite: &str, profile: &str, quantity: Quantity) -> Vec<(f64, f64)> {
        let points = self.curve(suite, profile).into_iter();
        points.filter_map(|point| Some((point.signatures as f64, quantity(point)?))).collect()
    }

    /// The point from which the proof's curve stays below the raw signatures'.
    fn crossing(&self, suite: &str, profile: &str, quantity: Quantity) -> Option<(f64, f64)> {
        let (proof, raw) =
            (self.values(suite, profile, quantity), self.values(suite, RAW, quantity));
        let counts = proof.first()?.0 as usize..=proof.last()?.0 as usize;
        let below = |count: usize| {
            let count = count as f64;
            let value = interpolate(&proof, count)?;
            (value < interpolate(&raw, count)?).then_some((count, value))
        };
        counts.rev().map_while(below).last()
    }

    /// The raw signatures' line spans so many decades that all of it would flatten the others.
    fn near_the_proofs(&self, raw: &[(f64, f64)], quantity: Quantity) -> Vec<(f64, f64)> {
        let proofs =
            span(self.points.iter().filter(|point| point.profile != RAW).filter_map(quantity));
        // Eight steps to each doubling of the count.
        let least = raw.first().map_or(1.0, |point| point.0);
        let counts = (0..).map(|step| least * (f64::from(step) / 8.0).exp2());
        let line = counts.map_while(|count| Some((count, interpolate(raw, count)?)));
        line.filter(|(_, value)| (proofs.start / 1.5..proofs.end * 1.5).contains(value)).collect()
    }

    fn panel(&self, suite: &str, quantity: Quantity) -> Panel {
        let line = |name: String, suite, profile, colour| Line {
            name,
            colour,
            dashed: suite == PEER || profile == RAW,
            points: self.values(suite, profile, quantity),
            mark: self.crossing(suite, profile, quantity),
        };
        let raw = line(RAW.into(), suite, RAW, GREY);
        let mut lines = vec![Line { points: self.near_the_proofs(&raw.points, quantity), ..raw }];
        for ((rate, _), colour) in PEER_RATES.into_iter().zip(&COLOURS[PROFILES.len()..]) {
            lines.push(line(format!("{PEER}, {rate}"), PEER, rate, *colour));
        }
        for (profile, colour) in PROFILES.into_iter().zip(COLOURS) {
            lines.push(line(profile.into(), suite, profile, colour));
        }
        lines.retain(|line| !line.points.is_empty());
        Panel { title: suite.into(), lines }
    }

    fn suite_table(&self, suite: &str) -> String {
        let points: Vec<_> = PROFILES.iter().flat_map(|one| self.curve(suite, one)).collect();
        let with_bits = points.iter().all(|point| point.bits.is_some());
        let rows = points.iter().map(|point| {
            let Point { profile, signatures, proofs_made, bits, .. } = point;
            let figures = PLOTS.map(|(_, _, quantity)| cell(quantity(point))).join(" | ");
            let bits = bits.filter(|_| with_bits).map(|bits| format!(" | {bits:.1}"));
            let (count, bits) = (whole(*signatures), bits.unwrap_or_default());
            format!("`{profile}` | {count} | {figures}{bits} | {proofs_made}")
        });
        let figures = PLOTS.map(|(_, axis, _)| axis).join(" | ");
        let bits = if with_bits { " | Proven bits" } else { "" };
        let titles = format!("Profile | Signatures | {figures}{bits} | Runs");
        format!("### `{suite}`\n\n{}", table(&titles, rows))
    }

    /// `None` if the peer was not run.
    fn peer_table(&self) -> Option<String> {
        let rows = PEER_RATES.into_iter().flat_map(|(rate, beside)| {
            self.curve(PEER, rate).into_iter().map(move |peer| {
                let ours = self.point(SUITES[0], beside, peer.signatures);
                let lead = ours.and_then(|ours| Some(peer.prove_seconds? / ours.prove_seconds?));
                let figures = [peer.prove_seconds, peer.peak_mib, lead].map(cell).join(" | ");
                let (count, kib) = (whole(peer.signatures), figure(peer.kib));
                format!("{rate}, beside `{beside}` | {count} | {kib} | {figures}")
            })
        });
        let rows: Vec<_> = rows.collect();
        let titles = format!(
            "Peer | Signatures | Proof, KiB | Prove, s | Peak memory, MiB | Its time over `{}`'s",
            SUITES[0]
        );
        (!rows.is_empty()).then(|| format!("### {PEER}\n\n{}", table(&titles, rows)))
    }

    /// Has a column for each quantity that was measured of the raw signatures.
    fn crossings_table(&self) -> String {
        let mut columns =
            vec![("Smaller than raw signatures from", SIZE), ("Verifies faster from", VERIFY)];
        columns.retain(|(_, quantity)| {
            self.suites().all(|suite| !self.values(suite, RAW, *quantity).is_empty())
        });
        let curves = self.suites().flat_map(|suite| PROFILES.map(|profile| (suite, profile)));
        let rows = curves.filter_map(|(suite, profile)| {
            let least = self.curve(suite, profile).first()?.signatures;
            let cells = columns.iter().map(|(_, quantity)| {
                match self.crossing(suite, profile, *quantity).map(|(count, _)| count as usize) {
                    Some(count) if count == least => format!(" | {} or fewer", whole(count)),
                    Some(count) => format!(" | {}", whole(count)),
                    None => " | not found at these counts".into(),
                }
            });
            Some(format!("`{suite}` | `{profile}`{}", String::from_iter(cells)))
        });
        let titles: String = columns.iter().map(|(title, _)| format!(" | {title}")).collect();
        format!("### When a proof pays\n\n{}", table(&format!("Suite | Profile{titles}"), rows))
    }
}

impl Figures for Curves {
    const NAME: &str = "curves";

    fn plot(&self, folder: &Path) -> Result<()> {
        if self.suites().next().is_none() {
            return Err(
                format!("{} has no proof to plot", Self::file(folder, "json").display()).into()
            );
        }
        PLOTS.into_iter().try_for_each(|(name, axis, quantity)| {
            let panels: Vec<_> = self.suites().map(|suite| self.panel(suite, quantity)).collect();
            logarithmic(&folder.join(format!("curves-{name}.svg")), ["Signatures", axis], &panels)
        })
    }

    fn tables(&self) -> Result<String> {
        let mut tables: Vec<_> = self.suites().map(|suite| self.suite_table(suite)).collect();
        tables.extend(self.peer_table());
        tables.push(self.crossings_table());
        Ok(format!("Measured with {}.\n\n{}", self.machine, tables.join("\n")))
    }
}

/// Along the straight line that a logarithmic plot draws between two points.
fn interpolate(points: &[(f64, f64)], x: f64) -> Option<f64> {
    let [(x0, y0), (x1, y1)] = points.array_windows().find(|[_, next]| x <= next.0)?;
    Some(y0 * (y1 / y0).powf((x / x0).ln() / (x1 / x0).ln()))
}
