//! Matched's choice of a noise dictionary: KL distance between LTSV histograms, and a vote (the paper's eq. 2).

use crate::math::add_dots;
use crate::model::{HISTOGRAM_BINS, Histogram};

/// The nearest histograms that vote.
pub const VOTERS: usize = 30;
/// Votes by which a rival must lead, twice running, to replace the match.
const LEAD: usize = 3;

/// The votes of each class of stored histograms.
pub fn vote(heard: &Histogram, classes: &[&[Histogram]]) -> Vec<usize> {
    // D(P‖Q) is P's own entropy, the same for every Q, less Σ P ln Q.
    let probabilities = heard.map(f32::exp);
    let mut nearness = Vec::new();
    for (class, stored) in classes.iter().enumerate() {
        let mut fits = vec![0.0; stored.len()];
        add_dots(&mut fits, &probabilities, stored.as_flattened(), HISTOGRAM_BINS);
        nearness.extend(fits.into_iter().map(|fit| (fit, class)));
    }
    if nearness.len() > VOTERS {
        nearness.select_nth_unstable_by(VOTERS, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    }
    let mut votes = vec![0; classes.len()];
    nearness.iter().take(VOTERS).for_each(|&(_, class)| votes[class] += 1);
    votes
}

/// The class with the most votes; of equals, the last, which favours a user's dictionary.
pub fn winner(votes: &[usize]) -> Option<usize> {
    (0..votes.len()).max_by_key(|&class| votes[class])
}

/// A choice that does not flicker.
#[derive(Clone, Debug, Default)]
pub struct Match {
    chosen: Option<usize>,
    rival: Option<usize>,
}

impl Match {
    /// The present choice.
    pub fn chosen(&self) -> Option<usize> {
        self.chosen
    }

    /// Takes one more vote.
    pub fn hear(&mut self, votes: &[usize]) {
        let held = self.chosen.and_then(|chosen| votes.get(chosen));
        let rival = winner(votes).filter(|&best| held.is_none_or(|held| votes[best] >= held + LEAD));
        if rival.is_some() && (held.is_none() || rival == self.rival) {
            self.chosen = rival;
        }
        self.rival = rival;
    }
}
