//! Opening Shamir shares, many values at once. Party i holds each polynomial's value at i + 1.

use hq_suites::koala::F;
use p3_field::PrimeCharacteristicRing;

use crate::secret::{Shares, Wiped};
use crate::{Fault, Parties};

/// Where the polynomials are evaluated, and their values there.
pub type Point<'a> = (F, &'a [F]);

/// The shares of several parties.
pub struct Held {
    pub me: usize,
    /// How many of them may lie.
    pub faults: usize,
    /// All have the same length.
    pub shares: Vec<(usize, Shares)>,
}

pub fn place(party: usize) -> F {
    F::from_usize(party + 1)
}

pub fn add_scaled(sums: &mut [F], scale: F, terms: &[F]) {
    sums.iter_mut().zip(terms).for_each(|(sum, &term)| *sum += scale * term);
}

impl Held {
    pub fn parties(&self) -> Parties {
        Parties::of(self.shares.iter().map(|(party, _)| *party))
    }

    /// The secrets, if all shares lie on polynomials of `degree`.
    ///
    /// With `degree + faults + 1` shares or more, the honest ones fix the polynomials, and the
    /// result is right. With fewer, a liar can shift it, and the caller must check it otherwise.
    pub fn open(&self, degree: usize) -> Result<Shares, Vec<Fault>> {
        let points = self.points(self.parties());
        assert!(points.len() > degree, "a roster has 2t + 1 parties");
        match first_misfit(&points, degree) {
            None => Ok(interpolate(&points[..=degree], F::ZERO)),
            Some(at) => {
                let one = |(party, all): &(usize, Shares)| (*party, Wiped(vec![all[at]]));
                Err(Self { shares: self.shares.iter().map(one).collect(), ..*self }
                    .blame(degree, None))
            }
        }
    }

    /// The secrets from the first t + 1 parties, with this one if it has shares, whose result `fits`.
    pub fn search(&self, fits: impl Fn(&[F]) -> bool) -> Option<Shares> {
        let all = self.parties();
        all.subsets(self.faults + 1)
            .filter(|chosen| chosen.contains(self.me) == all.contains(self.me))
            .map(|chosen| interpolate(&self.points(chosen), F::ZERO))
            .find(|secrets| fits(secrets))
    }

    /// Names those who lie under every explanation with at most t liars, and so no honest party.
    pub fn blame(&self, degree: usize, secrets: Option<&[F]>) -> Vec<Fault> {
        let (all, others) = (self.parties(), self.parties().without(self.me));
        let explains = |liars: &Parties| {
            let mut points = self.points(liars.iter().fold(all, Parties::without));
            points.extend(secrets.map(|secrets| (F::ZERO, secrets)));
            first_misfit(&points, degree).is_none()
        };
        if explains(&Parties::default()) {
            return Vec::new();
        }
        let explanations = (1..=self.faults).flat_map(|size| others.subsets(size)).filter(explains);
        match explanations.reduce(Parties::and).filter(|certain| certain.len() > 0) {
            Some(liars) => liars.iter().map(|party| Fault::WrongShare { party }).collect(),
            None => vec![Fault::Inconsistent { among: others }],
        }
    }

    fn points(&self, parties: Parties) -> Vec<Point<'_>> {
        let chosen = self.shares.iter().filter(|(party, _)| parties.contains(*party));
        chosen.map(|(party, shares)| (place(*party), &shares[..])).collect()
    }
}

fn interpolate(points: &[Point<'_>], at: F) -> Shares {
    let mut values = Wiped::zeros(points[0].1.len());
    for &(x, shares) in points {
        let others = points.iter().map(|point| point.0).filter(|&other| other != x);
        let (above, below) = others.fold((F::ONE, F::ONE), |(above, below), other| {
            (above * (at - other), below * (x - other))
        });
        add_scaled(&mut values, above / below, shares);
    }
    values
}

/// The index of a value whose points lie on no polynomial of `degree`.
fn first_misfit(points: &[Point<'_>], degree: usize) -> Option<usize> {
    let (base, rest) = points.split_at_checked(degree + 1)?;
    rest.iter().find_map(|&(x, shares)| {
        interpolate(base, x).iter().zip(shares).position(|(expected, found)| expected != found)
    })
}
