//! The rows that the gain rule weighs. Each is a ratio, so none depends on level, and each is of order 1.

use std::ops::Range;
use std::sync::LazyLock;

use super::Estimate;
use crate::dsp::{BANDS, Bands, Combs, RunningWeight, band_centre_hz, blur, per_band, smooth};
use crate::math::{Bound, ln, sum};
use crate::model::Rule;

/// The first rows are bends and products of the others, which a plain sum cannot form. Hidden layers skip them.
pub const DERIVED_ROWS: usize = 13;
/// Rows that [`Evidence::observe`] fills.
pub const EVIDENCE_ROWS: usize = DERIVED_ROWS + 29;
/// Room for the evidence, any rows that a caller adds, and a rule's hidden rows.
pub const MAX_RULE_ROWS: usize = 100;
/// The row that holds the method's own opinion.
pub const OPINION_ROW: usize = DERIVED_ROWS;
/// What a logit is multiplied by to make a row.
pub const LOGIT_SCALE: f32 = 0.25;
/// Bands from 100 Hz to 1 kHz, on to 4 kHz, and on to 8 kHz.
const ZONES: [Range<usize>; 3] = [4..40, 40..160, 160..224];
const VOICE: Range<usize> = 4..160;

static HEIGHT: LazyLock<Bands> =
    LazyLock::new(|| std::array::from_fn(|k| 0.5 * (band_centre_hz(k) / 1500.0 + 0.05).ln()));

/// What is remembered between frames.
struct Memory {
    recent_opinion: Bands,
    lasting_opinion: Bands,
    snr: Bands,
    recent_snr: Bands,
    /// The clean power of a decision-directed Wiener filter, over the noise.
    clean: Bands,
    /// The usual height above the noise while no voice is heard: noise that no model explains.
    unexplained: Bands,
    activity: f32,
    voicing: f32,
    /// The share of recent frames that the models explained in full.
    calm: f32,
    /// The mean root of the power in the voice's bands.
    level: f32,
    weight: RunningWeight,
}

impl Memory {
    const BLANK: Self = Self {
        recent_opinion: [0.0; BANDS],
        lasting_opinion: [0.0; BANDS],
        snr: [0.0; BANDS],
        recent_snr: [0.0; BANDS],
        clean: [0.0; BANDS],
        unexplained: [0.0; BANDS],
        activity: 0.0,
        voicing: 0.0,
        calm: 0.0,
        level: 0.0,
        weight: RunningWeight::NEW,
    };
}

/// Turns a run of estimates into evidence. Fed backwards, it describes the future instead of the past.
pub struct Evidence {
    rows: Vec<Bands>,
    memory: Memory,
    combs: &'static Combs,
}

impl Default for Evidence {
    fn default() -> Self {
        LazyLock::force(&HEIGHT);
        Self { rows: vec![[0.0; BANDS]; MAX_RULE_ROWS], memory: Memory::BLANK, combs: Combs::shared() }
    }
}

/// Fills rows in turn.
struct Rows<'a>(std::slice::IterMut<'a, Bands>);

impl Rows<'_> {
    fn put(&mut self, rows: &[&Bands]) {
        rows.iter().zip(&mut self.0).for_each(|(values, row)| *row = **values);
    }

    fn put_flat(&mut self, values: &[f32]) {
        values.iter().zip(&mut self.0).for_each(|(&value, row)| row.fill(value));
    }
}

fn mean(values: &[f32]) -> f32 {
    sum(values) / values.len() as f32
}

/// A power ratio as a row: about 0 where the two are equal, and 1 at 17 dB.
#[inline(always)]
fn scaled(ratio: f32) -> f32 {
    0.25 * ln(ratio.at_most(3000.0) + 0.15)
}

/// Logits as a row.
pub fn logit_row(logits: &Bands) -> Bands {
    per_band!(k => LOGIT_SCALE * logits[k].within(-12.0, 12.0))
}

/// Moves `mean` towards `values`. The tiny term keeps it from decaying into the denormal range.
pub fn follow(mean: &mut Bands, values: &Bands, step: f32) {
    *mean = per_band!(k => mean[k] + step * (values[k] - mean[k]) + 1e-20);
}

impl Evidence {
    /// Forgets the past.
    pub fn reset(&mut self) {
        self.memory = Memory::BLANK;
    }

    /// The rows of the last frame, followed by the room for others.
    pub fn rows(&self) -> &[Bands] {
        &self.rows
    }

    /// Puts rows of the caller's own after the evidence.
    pub fn add_rows(&mut self, rows: &[&Bands]) {
        Rows(self.rows[EVIDENCE_ROWS..].iter_mut()).put(rows);
    }

    /// The logits of the last frame's gains.
    pub fn weigh(&mut self, rule: &Rule) -> Bands {
        rule.apply(&mut self.rows)
    }

    /// Takes the next frame. The rules are fitted to these rows in this order, so any change needs new rules.
    pub fn observe(&mut self, estimate: &Estimate) {
        let Estimate { power, steady, repeating, other, opinion, trust, youth } = estimate;
        let (derived, rows) = self.rows[..EVIDENCE_ROWS].split_at_mut(DERIVED_ROWS);
        let (mut derived, mut rows, memory) = (Rows(derived.iter_mut()), Rows(rows.iter_mut()), &mut self.memory);
        let (noise, slow_step) = (per_band!(k => steady[k] + repeating[k]), memory.weight.step(350.0));

        // The method's own opinion, with its surroundings in frequency and time.
        let opinion = logit_row(opinion);
        let broad_opinion = blur(&smooth(&opinion));
        rows.put(&[&opinion, &broad_opinion, &memory.recent_opinion, &memory.lasting_opinion, &HEIGHT]);
        rows.put_flat(&[mean(&opinion[ZONES[0].clone()]), *youth, 1.0]);
        follow(&mut memory.recent_opinion, &opinion, 0.5);
        follow(&mut memory.lasting_opinion, &broad_opinion, 0.08);

        // How far the cell and its surroundings stand above the steady and repeating noise.
        let ratio = per_band!(k => (power[k] / noise[k]).at_most(3000.0));
        let (snr, near) = (per_band!(k => scaled(ratio[k])), smooth(&ratio));
        let near = per_band!(k => scaled(near[k]));
        let broad = blur(&near);
        let prior = per_band!(k => 0.94 * memory.clean[k] + 0.06 * (ratio[k] - 1.0).at_least(0.0) + 0.003);
        memory.clean = per_band!(k => (prior[k] / (1.0 + prior[k])).powi(2) * ratio[k]);
        let prior = per_band!(k => 0.25 * ln(prior[k]));
        rows.put(&[&snr, &near, &broad, &prior, &memory.snr, &memory.recent_snr]);
        derived.put(&[
            &per_band!(k => (snr[k] - 0.4).at_least(0.0)),
            &per_band!(k => 3.0 * (0.3 - broad[k]).at_least(0.0)),
        ]);
        memory.snr = snr;
        follow(&mut memory.recent_snr, &broad, 0.15);

        // Whether a voice is active at all.
        let [low, middle, high] = ZONES.map(|zone| mean(&near[zone]));
        let voicing = self.combs.measure(power, &noise);
        let voiced = 2.0 * (voicing.strength - 0.2).max(0.0);
        let held = voiced.max(0.95 * memory.voicing + 1e-20);
        (memory.voicing, memory.activity) = (held, memory.activity + 0.06 * (low - memory.activity) + 1e-20);
        rows.put_flat(&[low, middle, memory.activity, voiced, held]);
        rows.put(&[&per_band!(k => 5.0 * voiced * voicing.comb[k])]);
        derived.put_flat(&[high, 3.0 * (0.25 - low.max(middle).max(high)).max(0.0)]);
        derived.put(&[&per_band!(k => held * broad[k])]);

        // The cell and the noise against the recording's level: clean speech is left alone.
        memory.level += slow_step * (mean(&power[VOICE]).sqrt() - memory.level);
        let level = (memory.level * memory.level).recip();
        let noisiness = 0.25 * ln((mean(&noise[VOICE]) * level).within(1e-4, 3.0));
        let [own, noises] =
            [power, &noise].map(|power| per_band!(k => 0.15 * ln((power[k] * level).within(1e-6, 1e3))));
        rows.put(&[&own, &noises]);
        rows.put_flat(&[noisiness]);
        derived.put_flat(&[(-noisiness - 1.0).max(0.0)]);

        // How well the models explain the pauses, and so how far what stands above them is speech.
        let misfit = mean(&per_band!(k => broad[k].abs())[VOICE]);
        memory.calm += slow_step * (f32::from(misfit < 0.085) + 1e-9 - memory.calm);
        let (calm, unexplained, step) =
            ((3.0 * memory.calm).min(1.0), &memory.unexplained, 0.02 * (1.0 - 2.0 * held).max(0.0));
        rows.put_flat(&[calm]);
        rows.put(&[unexplained]);
        derived.put(&[
            &per_band!(k => calm * near[k].at_most(0.9)),
            &per_band!(k => calm * prior[k].within(-0.9, 0.6)),
            &per_band!(k => (near[k] - 2.0 * unexplained[k] - 0.2).within(0.0, 0.8)),
        ]);
        memory.unexplained = per_band!(k => {
            unexplained[k] + step * (0.5 - opinion[k]).within(0.1, 1.0) * (near[k] - unexplained[k]) + 1e-20
        });

        // What the learnt patterns and atoms claim.
        let (claimed, spread) = (per_band!(k => trust * repeating[k] / noise[k]), smooth(&smooth(repeating)));
        rows.put(&[
            &claimed,
            &per_band!(k => trust * (scaled(power[k] / (steady[k] + 3.0 * spread[k])) - snr[k])),
            &per_band!(k => 0.25 * ln((other[k] / noise[k]).at_most(3000.0) + 1.0)),
        ]);
        rows.put_flat(&[*trust]);
        derived.put(&[
            &per_band!(k => 2.0 * claimed[k] * snr[k].within(0.0, 0.5)),
            &per_band!(k => 2.0 * claimed[k] * broad[k].within(0.0, 0.5)),
            &per_band!(k => claimed[k] * prior[k].within(-0.9, 0.6)),
            &per_band!(k => trust * (near[k] - 0.4).within(-0.5, 0.5)),
        ]);
        debug_assert_eq!((rows.0.len(), derived.0.len()), (0, 0), "every row is filled");
    }
}
