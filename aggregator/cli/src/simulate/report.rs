//! What a simulation saw.

use std::fmt;

use hq_circuits::Message;
use serde::Serialize;

pub const HEADING: &str =
    "      slot   sent  taken  intake ms  signers  proof KiB  latency ms  deadline";

#[derive(Serialize)]
pub struct SlotReport {
    pub slot: u32,
    pub message: Message,
    pub sent: usize,
    pub taken: usize,
    /// Until the punctual votes were acknowledged.
    pub intake_ms: i64,
    /// The first proof of `message`, if one came.
    pub proof: Option<ProofReport>,
}

#[derive(Serialize)]
pub struct ProofReport {
    pub signers: usize,
    pub bytes: usize,
    /// Until it was fetched: from the aggregation interval on a chain, else from sending the votes.
    pub latency_ms: i64,
    /// Negative if it missed the deadline.
    pub spare_ms: Option<i64>,
}

#[derive(Serialize)]
pub struct SimulationReport {
    slots: Vec<SlotReport>,
    proved: usize,
    on_time: Option<usize>,
    latency_ms: Option<Latency>,
}

#[derive(Serialize)]
struct Latency {
    median: i64,
    p95: i64,
    max: i64,
}

impl SimulationReport {
    pub fn new(mut slots: Vec<SlotReport>, has_deadlines: bool) -> Self {
        slots.sort_by_key(|slot| slot.slot);
        let proofs = || slots.iter().filter_map(|slot| slot.proof.as_ref());
        let mut latencies: Vec<_> = proofs().map(|proof| proof.latency_ms).collect();
        latencies.sort_unstable();
        let percentile = |rank: usize| latencies[(latencies.len() * rank).div_ceil(100) - 1];
        Self {
            proved: latencies.len(),
            on_time: has_deadlines
                .then(|| proofs().filter(|proof| proof.spare_ms >= Some(0)).count()),
            latency_ms: latencies.last().map(|&max| Latency {
                median: percentile(50),
                p95: percentile(95),
                max,
            }),
            slots,
        }
    }

    pub const fn proved(&self) -> usize {
        self.proved
    }
}

impl fmt::Display for SlotReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:10} {:6} {:6} {:10}", self.slot, self.sent, self.taken, self.intake_ms)?;
        let Some(proof) = &self.proof else { return write!(f, "  no proof") };
        write!(
            f,
            " {:8} {:10} {:11}",
            proof.signers,
            proof.bytes.div_ceil(1024),
            proof.latency_ms
        )?;
        match proof.spare_ms {
            Some(spare @ 0..) => write!(f, "  {spare} ms early"),
            Some(spare) => write!(f, "  {} ms late", -spare),
            None => write!(f, "  none"),
        }
    }
}

impl fmt::Display for SimulationReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} slots proved and verified", self.proved, self.slots.len())?;
        if let Some(on_time) = self.on_time {
            write!(f, ", {on_time} on time")?;
        }
        self.latency_ms.as_ref().map_or(Ok(()), |Latency { median, p95, max }| {
            write!(f, "; latency: median {median} ms, 95% {p95} ms, worst {max} ms")
        })
    }
}
