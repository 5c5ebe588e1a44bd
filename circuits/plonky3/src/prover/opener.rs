//! The prover's half of the polynomial commitment: our first round, then Plonky3's WHIR.

use std::sync::Arc;

use hq_suites::koala::F;
use p3_multilinear_util::point::Point;
use p3_sumcheck::layout::{Layout, Table};
use p3_sumcheck::{OpeningEvals, OpeningProtocol};
use p3_whir::WhirProver;

use super::layout::Claims;
use super::tree::Tree;
use crate::commitment::{Commitment, Dft, OpenError, Opener, Opening};
use crate::merkle::{Committed, Root};
use crate::{Challenger, Ext};

pub struct Stripes;

impl Opener for Stripes {
    type Data = Arc<Tree>;

    #[tracing::instrument(skip_all)]
    fn commit(
        scheme: &Commitment<Self>,
        tables: Vec<Table<F>>,
    ) -> Result<(Root, Arc<Tree>), OpenError> {
        let whir = &scheme.whir;
        let tree = Tree::new(tables, whir.round_folding_factor(0), whir.starting_log_inv_rate);
        Ok((Root::new(vec![tree.root()]), Arc::new(tree)))
    }

    fn table(tree: &Arc<Tree>, index: usize) -> &Table<F> {
        &tree.tables[index]
    }

    #[tracing::instrument(skip_all)]
    fn open(
        scheme: &Commitment<Self>,
        tree: Arc<Tree>,
        protocol: &OpeningProtocol,
        opened: Vec<(&Point<Ext>, OpeningEvals<Ext>)>,
        challenger: &mut Challenger,
    ) -> Result<Opening, OpenError> {
        let mut claims = Claims::new(&tree.tables, tree.stack());
        let samples = 0..scheme.whir.commitment_ood_samples();
        let answers = samples.map(|_| claims.add_virtual_eval(challenger)).collect();
        for ((table, columns), (point, values)) in protocol.iter_openings().zip(&opened) {
            claims.eval_at_known(table, columns, point, values, challenger);
        }
        let prover = WhirProver::new(scheme.whir.clone(), Dft::default(), scheme.merkle.clone());
        let whir = prover.prove(
            answers,
            challenger,
            claims,
            Committed::Stripes(tree.clone()),
            opened.len(),
        )?;
        Ok(Opening { whir, evals: opened.into_iter().map(|(_, values)| values).collect() })
    }
}
