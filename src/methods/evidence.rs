//! The rows that the gain rule weighs. Each is a ratio, so none depends on level, and each is of order 1.

use std::sync::LazyLock;

use super::Estimate;
use crate::dsp::{BANDS, Bands, Combs, RunningWeight, band_centre_hz, blur, per_band, smooth};
use crate::math::{Bound, ln, sum};
use crate::model::Rule;

/// Rows that [`Evidence::observe`] fills.
pub const EVIDENCE_ROWS: usize = 28;
/// Room for the evidence, any rows that a caller adds, and a rule's hidden rows.
pub const MAX_RULE_ROWS: usize = 96;
/// The row that holds the method's own opinion.
pub const OPINION_ROW: usize = 2;
/// What a logit is multiplied by to make a row.
pub const LOGIT_SCALE: f32 = 0.25;
/// Bands from 100 Hz to 1 kHz, on to 4 kHz, and on to 8 kHz.
const ZONES: [std::ops::Range<usize>; 3] = [4..40, 40..160, 160..224];

static HEIGHT: LazyLock<Bands> =
    LazyLock::new(|| std::array::from_fn(|k| 0.5 * (band_centre_hz(k) / 1500.0 + 0.05).ln()));

/// What is remembered between frames.
#[derive(Clone)]
struct Memory {
    snr: Bands,
    recent_snr: Bands,
    /// The clean power of a decision-directed Wiener filter, over the noise.
    prior_snr: Bands,
    recent_opinion: Bands,
    lasting_opinion: Bands,
    activity: f32,
    voicing: f32,
    /// The root of the power of the louder recent frames.
    level: f32,
    level_weight: RunningWeight,
}

impl Memory {
    const BLANK: Self = Self {
        snr: [0.0; BANDS],
        recent_snr: [0.0; BANDS],
        prior_snr: [0.0; BANDS],
        recent_opinion: [0.0; BANDS],
        lasting_opinion: [0.0; BANDS],
        activity: 0.0,
        voicing: 0.0,
        level: 0.0,
        level_weight: RunningWeight::NEW,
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
        let mut rows = vec![[0.0; BANDS]; MAX_RULE_ROWS];
        (rows[0], rows[1]) = ([1.0; BANDS], *HEIGHT);
        Self { rows, memory: Memory::BLANK, combs: Combs::shared() }
    }
}

fn mean(values: &[f32]) -> f32 {
    sum(values) / values.len() as f32
}

/// A power ratio as a row: 0 where the two are equal, and about 1 at 17 dB.
#[inline(always)]
fn scaled(ratio: f32) -> f32 {
    0.25 * ln(ratio.at_most(3000.0) + 0.15)
}

/// Moves `mean` towards `values`. The tiny term keeps it from decaying into the denormal range.
fn follow(mean: &mut Bands, values: &Bands, step: f32) {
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

    /// The room after the evidence, for rows of the caller's own.
    pub fn extra_rows(&mut self) -> &mut [Bands] {
        &mut self.rows[EVIDENCE_ROWS..]
    }

    /// The logits of the last frame's gains.
    pub fn weigh(&mut self, rule: &Rule) -> Bands {
        rule.apply(&mut self.rows)
    }

    /// Takes the next frame.
    pub fn observe(&mut self, estimate: &Estimate) {
        let Estimate { power, steady, repeating, other, opinion, trust, youth } = estimate;
        let (rows, memory) = (&mut self.rows[..EVIDENCE_ROWS], &mut self.memory);
        let noise = per_band!(k => steady[k] + repeating[k]);

        // The method's own opinion, with its surroundings in frequency and time.
        let opinion = per_band!(k => LOGIT_SCALE * opinion[k].within(-12.0, 12.0));
        let broad_opinion = blur(&smooth(&opinion));
        (rows[OPINION_ROW], rows[3], rows[4], rows[5]) =
            (opinion, broad_opinion, memory.recent_opinion, memory.lasting_opinion);
        rows[6].fill(mean(&opinion[ZONES[0].clone()]));
        follow(&mut memory.recent_opinion, &opinion, 0.5);
        follow(&mut memory.lasting_opinion, &broad_opinion, 0.08);

        // How far the cell and its surroundings stand above the steady and repeating noise.
        let ratio = per_band!(k => (power[k] / noise[k]).at_most(3000.0));
        let (snr, near) = (per_band!(k => scaled(ratio[k])), smooth(&ratio));
        let near = per_band!(k => scaled(near[k]));
        let broad = blur(&near);
        let prior = per_band!(k => 0.94 * memory.prior_snr[k] + 0.06 * (ratio[k] - 1.0).at_least(0.0) + 0.003);
        memory.prior_snr = per_band!(k => (prior[k] / (1.0 + prior[k])).powi(2) * ratio[k]);
        (rows[7], rows[8], rows[9], rows[10], rows[11]) = (snr, near, broad, memory.snr, memory.recent_snr);
        rows[12] = per_band!(k => (snr[k] - 0.4).at_least(0.0));
        rows[13] = per_band!(k => 0.25 * ln(prior[k]));
        memory.snr = snr;
        follow(&mut memory.recent_snr, &broad, 0.15);

        // Whether a voice is active at all.
        let zones = ZONES.map(|zone| mean(&near[zone]));
        let voicing = self.combs.measure(power, &noise);
        let voiced = 2.0 * (voicing.strength - 0.2).max(0.0);
        memory.activity += 0.06 * (zones[0] - memory.activity) + 1e-20;
        memory.voicing = voiced.max(0.95 * memory.voicing + 1e-20);
        for (row, value) in
            rows[14..].iter_mut().zip([zones[0], zones[1], zones[2], memory.activity, voiced, memory.voicing])
        {
            row.fill(value);
        }
        rows[20] = per_band!(k => 5.0 * voiced * voicing.comb[k]);

        // The cell and the noise against the recording's level: clean speech is left alone.
        let loudness = mean(&power[4..160]).sqrt();
        memory.level += memory.level_weight.step(300.0) * (loudness - memory.level);
        let level = (memory.level * memory.level).recip();
        rows[21] = per_band!(k => 0.15 * ln((power[k] * level).within(1e-6, 1e3)));
        rows[22] = per_band!(k => 0.15 * ln((noise[k] * level).within(1e-6, 1e3)));
        rows[23].fill(0.25 * ln((mean(&noise[4..160]) * level).within(1e-4, 3.0)));
        rows[24].fill(*youth);

        // What the learnt patterns and atoms claim.
        let claimed = per_band!(k => trust * repeating[k] / noise[k]);
        rows[25] = claimed;
        rows[26] = per_band!(k => claimed[k] * snr[k]);
        rows[27] = per_band!(k => 0.25 * ln((other[k] / noise[k]).at_most(3000.0) + 1.0));
    }
}
