//! One lane of a stretch that is known in full. It allocates.
//!
//! Every frame gets a model that was learnt from both sides of it. A forward pass then gives the live rule's
//! verdict, and a backward pass weighs that against the same evidence gathered from the future.

use std::sync::Arc;

use super::{Learn, Method, Settings};
use crate::dsp::{BANDS, Bands, blur, smooth};
use crate::guide::Guide;
use crate::learn::{Fitter, HISTORY_FRAMES, Request, Window};
use crate::math::sum;
use crate::methods::{EVIDENCE_ROWS, Estimate, Estimator, Evidence, Observation, follow, logit_row};
use crate::model::{Library, MAX_BEDS, Model, Profile};

/// Rows that the backward pass weighs: the evidence, then the forward pass's verdicts.
pub const HINDSIGHT_ROWS: usize = EVIDENCE_ROWS + 7;
/// The row that holds the live rule's verdict on the frame itself.
pub const VERDICT_ROW: usize = EVIDENCE_ROWS;
/// Frames that share a model.
const MODEL_FRAMES: usize = 400;

/// What a stretch is denoised with.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// Dictionaries and rules.
    pub library: &'a Arc<Library>,
    /// A valid profile.
    pub profile: &'a Arc<Profile>,
    /// Sanitised settings.
    pub settings: &'a Settings,
    /// How many bands the audio has.
    pub known_bands: usize,
}

/// The outcome for one frame.
pub struct Verdict<'a> {
    /// Its place in the stretch.
    pub frame: usize,
    /// The forward pass's estimate.
    pub estimate: &'a Estimate,
    /// What the rule weighed.
    pub evidence: &'a [Bands],
    /// The logits of the gains.
    pub logits: Bands,
}

/// Judges every frame that is not digital silence, last first, and gives the models that were used.
pub fn judge(context: Context, power: &[Bands], mut each: impl FnMut(Verdict)) -> Vec<Arc<Model>> {
    // Gaps between clips are closed, so that each clip is judged as if the room had been there all along.
    let frames = awake_frames(power);
    let gathered: Vec<Bands>;
    let power = if frames.len() == power.len() {
        power
    } else {
        gathered = frames.iter().map(|&frame| power[frame]).collect();
        &gathered
    };
    let guide = (context.settings.method == Method::Auto).then(|| Guide::two_sided(power));
    let models = learn(context, power, guide.as_deref());
    let (estimates, verdicts) = look_forward(context, power, guide.as_deref(), &models);

    let (rule, mut evidence) =
        (&context.library.rules.hindsight[context.settings.method.rule_index()], Evidence::default());
    let mut coming = [0.0; BANDS];
    for (frame, estimate) in estimates.iter().enumerate().rev() {
        let near = |offset: isize| &verdicts[frame.saturating_add_signed(offset).min(verdicts.len() - 1)];
        let broad = blur(&smooth(near(0)));
        evidence.observe(estimate);
        follow(&mut coming, &broad, 0.15);
        evidence.add_rows(&[near(0), near(-1), near(1), near(2), near(4), &broad, &coming]);
        let logits = evidence.weigh(rule);
        if sum(&logits).is_finite() {
            each(Verdict { frame: frames[frame], estimate, evidence: &evidence.rows()[..HINDSIGHT_ROWS], logits });
        }
    }
    models
}

/// The frames that sound, or follow a sound within a second.
fn awake_frames(power: &[Bands]) -> Vec<usize> {
    let mut silent_frames = usize::MAX;
    let is_awake = |&frame: &usize| {
        silent_frames = if sum(&power[frame]) == 0.0 { silent_frames.saturating_add(1) } else { 0 };
        silent_frames <= 100
    };
    (0..power.len()).filter(is_awake).collect()
}

/// A model for every [`MODEL_FRAMES`], or one for all of them when frozen.
fn learn(context: Context, power: &[Bands], guide: Option<&[Bands]>) -> Vec<Arc<Model>> {
    let Context { library, profile, settings, known_bands } = context;
    let kept = Arc::new(Model::from(profile.noise.clone()));
    let is_frozen = settings.learn == Learn::Freeze;
    if power.is_empty() || is_frozen && !kept.noise.beds.is_empty() {
        return vec![kept];
    }
    let trust: Vec<Bands> =
        (0..power.len()).map(|t| Window::trust_in(&power[t], guide.map(|guide| &guide[t]))).collect();
    let mut fitter = Fitter::new(library.clone(), profile.clone(), known_bands, kept);
    let span = if is_frozen { power.len() } else { MODEL_FRAMES };
    let fit = |start: usize| {
        let end = (start + span).min(power.len());
        let first = (start + span / 2)
            .saturating_sub(HISTORY_FRAMES / 2)
            .min(power.len().saturating_sub(HISTORY_FRAMES))
            .min(start);
        let last = (first + HISTORY_FRAMES).clamp(end, power.len());
        let window = Window { power, trust: &trust }.part(first..last);
        let focus = end.saturating_sub(span).max(first) - first..end - first;
        fitter.fit(&Request {
            window,
            focus,
            anchor: Some(start - first),
            method: settings.method,
            is_cancelled: &|| false,
        })
    };
    let mut models: Vec<Arc<Model>> = (0..power.len()).step_by(span).map(fit).collect();
    // A noise that starts within a span is recognised by the bed that the next span has for it.
    for next in 1..models.len() {
        if let Some(&coming) = models[next].noise.beds.first() {
            let beds = &mut Arc::make_mut(&mut Arc::make_mut(&mut models[next - 1]).noise).beds;
            beds.truncate(MAX_BEDS - 1);
            beds.push(coming);
        }
    }
    models
}

/// Every frame's estimate, and the live rule's verdict as a row of evidence.
fn look_forward(
    context: Context,
    power: &[Bands],
    guide: Option<&[Bands]>,
    models: &[Arc<Model>],
) -> (Vec<Estimate>, Vec<Bands>) {
    let Settings { method, lambda, learn, .. } = *context.settings;
    let mut estimator = Estimator::new(context.library.clone(), context.known_bands, models[0].clone());
    let (rule, mut evidence) = (&context.library.rules.live[method.rule_index()], Evidence::default());
    let (mut estimates, mut verdicts) = (vec![Estimate::SILENT; power.len()], Vec::with_capacity(power.len()));
    for (frame, (power, estimate)) in power.iter().zip(&mut estimates).enumerate() {
        if let Some(model) = models.get(frame / MODEL_FRAMES).filter(|_| frame.is_multiple_of(MODEL_FRAMES)) {
            estimator.adopt(model.clone(), -1.0);
        }
        let guide = guide.map(|guide| &guide[frame]);
        estimator.next(&Observation { power, guide, method, lambda, adapt: learn == Learn::Adapt }, estimate);
        evidence.observe(estimate);
        verdicts.push(logit_row(&evidence.weigh(rule)));
    }
    (estimates, verdicts)
}
