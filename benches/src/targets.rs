//! The figures that the project holds itself to, each beside its target.

use crate::lab::{Case, Lab, median};
use crate::{Result, heading};

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

use Target::{AtLeast, AtMost};

pub fn start(title: &str) {
    println!("\n{title}\n");
    heading("Figure | Measured | Target | Met");
}

/// `None`: the program to compare with was not given.
pub fn row(name: &str, measured: impl Into<Option<f64>>, target: Target) {
    let measured = measured.into();
    let (bound, met) = match target {
        AtLeast(least) => (format!("at least {least}"), measured.map(|value| value >= least)),
        AtMost(most) => (format!("at most {most}"), measured.map(|value| value <= most)),
    };
    let measured = measured.map_or("not measured".into(), |value| format!("{value:.2}"));
    println!(
        "| {name} | {measured} | {bound} | {} |",
        met.map_or("", |met| if met { "yes" } else { "NO" })
    );
}

pub fn by_profile(lab: &mut Lab<'_>) -> Result<()> {
    start("Targets for `poseidon2`");
    for (count, profile, speed, kib, mib) in [
        (16, "balanced", Some(3.0), 140.0, None),
        (128, "balanced", Some(3.0), 188.0, None),
        (1024, "balanced", Some(4.0), 228.0, Some(1536.0)),
        (1024, "fast", Some(4.5), 342.0, None),
        (1024, "small", Some(2.0), 185.0, None),
        (4096, "balanced", None, 256.0, Some(6144.0)),
    ] {
        let case = Case { profile: profile.into(), ..Case::of(count) };
        let (ours, name) = (lab.prove(&case)?, format!("{count}, `{profile}`"));
        let time = format!("{name}: {:.3} s", ours.seconds);
        if let Some(speed) = speed {
            let ratio = lab.peer(&case)?.map(|peer| peer.seconds / ours.seconds);
            row(&format!("{time}, times as fast as the peer"), ratio, AtLeast(speed));
        } else {
            row(
                &format!("{time}, over the time of 1024"),
                ours.seconds / lab.prove(&Case::of(1024))?.seconds,
                AtMost(4.4),
            );
        }
        row(&format!("{name}: proof, KiB"), ours.kib, AtMost(kib));
        if let Some(mib) = mib {
            row(&format!("{name}: peak memory, MiB"), ours.peak_mib, AtMost(mib));
        }
        row(&format!("{name}: proven bits"), ours.bits, AtLeast(120.0));
    }
    Ok(())
}

pub fn ratios(lab: &mut Lab<'_>) -> Result<()> {
    start("Ratios of time, at 1024 signatures unless stated");
    let usual = Case::of(1024);
    let of_many = lab.prove(&Case { members: 65536, ..Case::of(64) })?.seconds_after_committee;
    let of_few = lab.prove(&Case::of(64))?.seconds_after_committee;
    row("64 of 65536 over 64 of 64, without reading the committee", of_many / of_few, AtMost(1.5));

    let on = |threads| Case { threads: Some(threads), ..usual.clone() };
    for (name, above, below, target) in [
        (
            "1000 claims of one signer over one claim of 1000",
            Case { distinct: true, ..Case::of(1000) },
            Case::of(1000),
            AtMost(1.5),
        ),
        ("One thread over two", on(1), on(2), AtLeast(1.7)),
        (
            "`lean` over `poseidon2`",
            Case { suite: "lean".into(), ..usual.clone() },
            usual.clone(),
            AtMost(1.5),
        ),
    ] {
        row(name, lab.prove(&above)?.seconds / lab.prove(&below)?.seconds, target);
    }

    let ours = lab.prove(&usual)?;
    row(
        "`sample` over `prove`",
        median(lab.repeat(|_| lab.sample(&usual, 0))?) / ours.seconds,
        AtMost(1.0),
    );
    let floor = lab.floor_verify_seconds()?;
    row(
        "Verification over stock Plonky3's",
        floor.map(|floor| ours.verify_seconds / floor),
        AtMost(1.5),
    );
    Ok(())
}

/// Padding costs most just past a step of the ladder of table sizes, so each quarter is overshot.
pub fn ladder(lab: &mut Lab<'_>) -> Result<()> {
    start("Time over the straight line between the two nearest powers of two");
    for low in (1..12).map(|power| 1 << power) {
        let (from, to) =
            (lab.prove(&Case::of(low))?.seconds, lab.prove(&Case::of(2 * low))?.seconds);
        let mut worst = (0, 0.0);
        for count in
            (0..4).map(|quarter| low + low * quarter / 4 + 1).filter(|&count| count < 2 * low)
        {
            let line = from + (to - from) * (count - low) as f64 / low as f64;
            let ratio = lab.prove(&Case::of(count))?.seconds / line;
            worst = if ratio > worst.1 { (count, ratio) } else { worst };
        }
        row(&format!("Between {low} and {}, worst at {}", 2 * low, worst.0), worst.1, AtMost(1.7));
    }
    Ok(())
}
