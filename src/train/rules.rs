//! Trains the gain rules on the evidence that the engine itself gathers from mixtures.

use std::sync::Arc;

use ndarray::Array2;
use rayon::prelude::*;

use super::descent::{Example, descend};
use super::{Mixture, Progress};
use crate::engine::hindsight::{Context, HINDSIGHT_ROWS, VERDICT_ROW, judge};
use crate::engine::{Masker, Method, Remote, Settings};
use crate::methods::{DERIVED_ROWS, EVIDENCE_ROWS, LOGIT_SCALE, OPINION_ROW};
use crate::model::{Dictionaries, KNOTS, Library, Rule, Rules};

/// Auto's hidden layers.
const HIDDEN_ROWS: [usize; 2] = [24, 12];
/// Neighbouring frames say much the same, so only one in this many is an example.
const STRIDE: usize = 4;

/// Parameters of a rule that passes on the logit in row `trusted`.
fn first_parameters(inputs: usize, trusted: usize, hidden: &[usize]) -> Vec<Array2<f32>> {
    let (mut width, mut rng, mut parameters) = (inputs - DERIVED_ROWS, fastrand::Rng::with_seed(5), Vec::new());
    for &count in hidden {
        parameters.push(Array2::from_shape_fn((count, width), |_| (rng.f32() - 0.5) * 4.0 / (width as f32).sqrt()));
        width = count;
    }
    let rows = inputs + hidden.iter().sum::<usize>();
    parameters
        .push(Array2::from_shape_fn((rows, KNOTS), |(row, _)| if row == trusted { LOGIT_SCALE.recip() } else { 0.0 }));
    parameters
}

/// Rules that pass on each method's own opinion. In Auto, that is the guide alone.
pub fn blank_rules() -> Rules {
    let blank = |inputs, trusted| {
        std::array::from_fn(|_| Rule::new(Vec::new(), first_parameters(inputs, trusted, &[]).remove(0)))
    };
    Rules { live: blank(EVIDENCE_ROWS, OPINION_ROW), hindsight: blank(HINDSIGHT_ROWS, VERDICT_ROW) }
}

fn live_examples(library: &Arc<Library>, settings: &Settings, index: usize, mixture: &Mixture) -> Vec<Example> {
    let (mut masker, mut learner) = Masker::new(library.clone(), mixture.known_bands, 1, &Remote::default());
    let example = |(frame, power): (usize, &_)| {
        masker.next(&[*power], settings, &mut learner);
        (frame + index).is_multiple_of(STRIDE).then(|| Example::new(&masker.evidence()[..EVIDENCE_ROWS], index, frame))
    };
    mixture.noisy.iter().enumerate().filter_map(example).collect()
}

fn hindsight_examples(library: &Arc<Library>, settings: &Settings, index: usize, mixture: &Mixture) -> Vec<Example> {
    let mut examples = Vec::new();
    let context = Context { library, profile: &Arc::default(), settings, known_bands: mixture.known_bands };
    judge(context, &mixture.noisy, |verdict| {
        if (verdict.frame + index).is_multiple_of(STRIDE) {
            examples.push(Example::new(verdict.evidence, index, verdict.frame));
        }
    });
    examples
}

/// Fits one method's live rule, or its hindsight rule on top of the library's live one.
pub fn train_rule(
    library: &Arc<Library>,
    method: Method,
    is_live: bool,
    mixtures: &[Mixture],
    progress: &Progress,
) -> Rule {
    // A plain sum has few weights to fit, and needs fewer examples.
    let (hidden, mixtures, epochs) = match method {
        Method::Auto => (&HIDDEN_ROWS[..], mixtures, 3),
        _ => (&[][..], &mixtures[..mixtures.len().min(300)], 2),
    };
    let (gather, parameters) = if is_live {
        (live_examples as fn(&_, &_, _, &_) -> _, first_parameters(EVIDENCE_ROWS, OPINION_ROW, hidden))
    } else {
        (hindsight_examples as _, first_parameters(HINDSIGHT_ROWS, VERDICT_ROW, hidden))
    };
    let (stage, settings) = (
        format!("{} rule, {}", method.name(), if is_live { "live" } else { "whole file" }),
        Settings { method, ..Settings::DEFAULT },
    );
    progress(&stage, 0.0);
    let examples: Vec<Example> = mixtures
        .par_iter()
        .enumerate()
        .flat_map(|(index, mixture)| gather(library, &settings, index, mixture))
        .collect();
    descend(parameters, &examples, mixtures, epochs, &|part, loss| progress(&format!("{stage}: loss {loss:.4}"), part))
}

/// Fits every rule. Matched shares Combined's.
pub fn train_rules(dictionaries: &Dictionaries, mixtures: &[Mixture], progress: &Progress) -> Rules {
    let mut library = Arc::new(Library { dictionaries: dictionaries.clone(), rules: blank_rules() });
    for method in [Method::Auto, Method::Repeating, Method::Combined] {
        let live = train_rule(&library, method, true, mixtures, progress);
        Arc::make_mut(&mut library).rules.live[method.rule_index()] = live;
        let hindsight = train_rule(&library, method, false, mixtures, progress);
        Arc::make_mut(&mut library).rules.hindsight[method.rule_index()] = hindsight;
    }
    library.rules.clone()
}
