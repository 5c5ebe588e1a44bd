//! The parameters of one of WHIR's rounds.

/// A round in a table: `[fold, log_inv_rate, johnson, fold_work, queries, query_work]`.
pub type Row = [usize; 6];

/// One commitment, with its fold and its queries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Round {
    pub variables: usize,
    /// The top variables, which pick a stripe.
    pub fold: usize,
    pub log_inv_rate: usize,
    /// The `m` of the analysis, at least 3. A larger one makes queries stronger and folds weaker.
    pub johnson: usize,
    /// Bits of work before the sample and before each fold.
    pub fold_work: usize,
    pub queries: usize,
    /// Bits of work before the queries.
    pub query_work: usize,
}

impl Round {
    pub const fn log_stripe(&self) -> usize {
        self.variables - self.fold
    }

    /// The log of the number of leaves.
    pub const fn depth(&self) -> usize {
        self.log_stripe() + self.log_inv_rate
    }

    /// The rounds of a table's line, for a polynomial of so many variables.
    pub fn from_rows(rows: &[Row], mut variables: usize) -> Vec<Self> {
        let rounds =
            rows.iter().map(|&[fold, log_inv_rate, johnson, fold_work, queries, query_work]| {
                let round =
                    Self { variables, fold, log_inv_rate, johnson, fold_work, queries, query_work };
                variables -= fold;
                round
            });
        rounds.collect()
    }

    pub const fn row(&self) -> Row {
        [self.fold, self.log_inv_rate, self.johnson, self.fold_work, self.queries, self.query_work]
    }
}
