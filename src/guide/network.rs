//! Inference: convolutions over frequency, with one LSTM over all bands and two that each band runs for itself.

use std::ops::Range;

use super::layers::{Recurrence, State, rectify};
use super::weights::{MEMORY, WIDTH};
use super::{FEATURES, Features, Weights};
use crate::dsp::{BANDS, Bands};
use crate::math::{add_dots, dot, sum, tabulate};

const AT16: usize = 16 * WIDTH;
/// In a file, each block of frames is judged with the frames just after it.
const BLOCK_FRAMES: usize = 80;
const AHEAD_FRAMES: usize = 20;

/// All that one frame passes on to the next.
#[derive(Clone)]
struct Past {
    features: Features,
    at32: State<32, WIDTH>,
    all_bands: State<1, MEMORY>,
    at64: State<64, WIDTH>,
}

impl Default for Past {
    fn default() -> Self {
        Self { features: Features::default(), at32: State::BLANK, all_bands: State::BLANK, at64: State::BLANK }
    }
}

/// One frame's values at 64 and 32 positions, with a position of zeros at each end for the next convolution.
#[derive(Clone)]
struct Slot {
    at64: [f32; 66 * WIDTH],
    at32: [f32; 34 * WIDTH],
    /// `at64` with what its LSTMs add.
    told64: [f32; 66 * WIDTH],
}

fn inner<const N: usize>(padded: &mut [f32; N]) -> &mut [f32] {
    &mut padded[WIDTH..N - WIDTH]
}

/// One stream's state. A live frame takes three steps, which a caller may spread over time: [`Self::hear`],
/// [`Self::remember`] and [`Self::judge`].
pub struct Guide {
    weights: &'static Weights,
    past: Past,
    slots: Vec<Slot>,
    // The full-band layers have a row for each slot, so that frames share each read of their weights.
    at16: Vec<[f32; AT16]>,
    now: Vec<[f32; MEMORY]>,
    gates: Vec<f32>,
    remembered: Vec<f32>,
}

impl Default for Guide {
    fn default() -> Self {
        Self::with_slots(1)
    }
}

impl Guide {
    fn with_slots(count: usize) -> Self {
        Self {
            weights: Weights::shipped(),
            past: Past::default(),
            slots: vec![Slot { at64: [0.0; _], at32: [0.0; _], told64: [0.0; _] }; count],
            at16: vec![[0.0; _]; count],
            now: vec![[0.0; _]; count],
            gates: vec![0.0; count * 4 * MEMORY],
            remembered: vec![0.0; count * MEMORY],
        }
    }

    /// Forgets the past.
    pub fn reset(&mut self) {
        self.past = Past::default();
    }

    /// Takes the next frame's band powers.
    pub fn hear(&mut self, power: &Bands) {
        self.encode(0, power);
    }

    /// Weighs that frame against the past. This step reads most of the weights.
    pub fn remember(&mut self) {
        self.recall(0..1);
    }

    /// The logits of that frame's gains.
    pub fn judge(&mut self) -> Bands {
        self.decode(0);
        self.conclude(0)
    }

    /// The logits for frames that are all known, from the future as well as the past. It allocates.
    pub fn two_sided(powers: &[Bands]) -> Vec<Bands> {
        let mut guide = Self::with_slots(powers.len().min(BLOCK_FRAMES + AHEAD_FRAMES));
        let mut logits = powers.to_vec();
        for (index, logits) in logits.chunks_mut(BLOCK_FRAMES).enumerate() {
            let heard = &powers[index * BLOCK_FRAMES..];
            guide.judge_block(&heard[..heard.len().min(BLOCK_FRAMES + AHEAD_FRAMES)], logits);
        }
        logits
    }

    /// Judges the first frames of `heard`, one for each of `logits`. The others leave no trace in the past.
    fn judge_block(&mut self, heard: &[Bands], logits: &mut [Bands]) {
        let (weights, kept, all) = (self.weights, logits.len(), heard.len());
        let forwards = |guide: &mut Self, stage: &dyn Fn(&mut Self, Range<usize>)| {
            stage(guide, 0..kept);
            let past = guide.past.clone();
            stage(guide, kept..all);
            guide.past = past;
        };
        forwards(self, &|guide, slots| {
            slots.clone().for_each(|slot| guide.encode(slot, &heard[slot]));
            guide.recall(slots);
        });
        self.add_full_band(&weights.future, State::BLANK, 0..all, Iterator::rev);
        forwards(self, &|guide, slots| slots.for_each(|slot| guide.decode(slot)));
        let mut future = State::<64, WIDTH>::BLANK;
        for Slot { at64, told64, .. } in self.slots[..all].iter_mut().rev() {
            weights.future64.add(&mut future, inner(told64), inner(at64));
        }
        logits.iter_mut().enumerate().for_each(|(slot, logits)| *logits = self.conclude(slot));
    }

    fn encode(&mut self, slot: usize, power: &Bands) {
        let (weights, Slot { at64, at32, .. }) = (self.weights, &mut self.slots[slot]);
        let (mut input, mut plain32) = ([[0.0; FEATURES]; BANDS + 4], [0.0; 32 * WIDTH]);
        self.past.features.next(power, &mut input[2..]);
        weights.down64.set(inner(at64), input.as_flattened(), 4 * FEATURES);
        rectify(at64);
        weights.down32.set(&mut plain32, at64, 2 * WIDTH);
        rectify(&mut plain32);
        inner(at32).copy_from_slice(&plain32);
        weights.past32.add(&mut self.past.at32, inner(at32), &plain32);
        weights.down16.set(&mut self.at16[slot], at32, 2 * WIDTH);
        rectify(&mut self.at16[slot]);
    }

    /// The full-band layers that look back, which add to `at16`.
    fn recall(&mut self, slots: Range<usize>) {
        let weights = self.weights;
        let (at16, now) = (self.at16[slots.clone()].as_flattened_mut(), &mut self.now[slots.clone()]);
        weights.gather.set(now.as_flattened_mut(), at16, AT16);
        for now in now.iter_mut() {
            let mean = sum(now) / MEMORY as f32;
            let centred = tabulate!(MEMORY, k => now[k] - mean);
            let scale = (dot(&centred, &centred) / MEMORY as f32 + 1e-5).sqrt().recip();
            *now = tabulate!(MEMORY, k => centred[k] * scale * weights.norm_scale[k] + weights.norm_bias[k]);
        }
        weights.scatter.add(at16, now.as_flattened(), MEMORY);
        self.past.all_bands = self.add_full_band(&weights.past, self.past.all_bands.clone(), slots, |order| order);
    }

    /// Runs an LSTM over `now` in the given order of frames, and adds what it tells to `at16`. Gives its last state.
    fn add_full_band<const SIZE: usize, Order: Iterator<Item = usize>>(
        &mut self,
        layer: &Recurrence<SIZE>,
        mut state: State<1, SIZE>,
        slots: Range<usize>,
        order: impl Fn(Range<usize>) -> Order,
    ) -> State<1, SIZE> {
        let gates = &mut self.gates[..slots.len() * 4 * SIZE];
        layer.input.set(gates, self.now[slots.clone()].as_flattened(), MEMORY);
        for frame in order(0..slots.len()) {
            layer.step(&mut state, 0, &mut gates[frame * 4 * SIZE..][..4 * SIZE]);
            self.remembered[frame * SIZE..][..SIZE].copy_from_slice(&state.hidden[0]);
        }
        layer.tell.add_product(self.at16[slots].as_flattened_mut(), &self.remembered, SIZE);
        state
    }

    fn decode(&mut self, slot: usize) {
        let (weights, Slot { at64, at32, told64 }) = (self.weights, &mut self.slots[slot]);
        let mut mixed = [0.0; 32 * WIDTH];
        rectify(&mut self.at16[slot]);
        weights.up32.add(inner(at32), &self.at16[slot], WIDTH);
        rectify(at32);
        weights.mix32.set(&mut mixed, at32, WIDTH);
        rectify(&mut mixed);
        weights.up64.add(inner(at64), &mixed, WIDTH);
        rectify(at64);
        *told64 = *at64;
        weights.past64.add(&mut self.past.at64, inner(told64), inner(at64));
    }

    fn conclude(&self, slot: usize) -> Bands {
        let (weights, mut mixed) = (self.weights, [0.0; 64 * WIDTH]);
        weights.mix64.set(&mut mixed, &self.slots[slot].told64, WIDTH);
        rectify(&mut mixed);
        let mut logits: Bands = std::array::from_fn(|band| weights.out_bias[band % 4]);
        add_dots(&mut logits, &mixed, &weights.out_matrix, WIDTH);
        logits
    }
}
