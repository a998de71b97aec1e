//! Picks the noise atoms in use from whole dictionaries, and adapts a few more to this recording.

use ndarray::{Array2, aview2};

use super::Window;
use crate::dsp::{BANDS, Bands, per_band};
use crate::math::{Bound, sum};
use crate::model::{Dictionary, MAX_ATOMS};
use crate::nmf::{MEAN_MAGNITUDE, Part, normalise, random_atoms, solve_step, update_atoms};

/// The first atoms of a model are adapted; the rest are picked.
pub(super) const ADAPTED: usize = 4;
const SAMPLED_FRAMES: usize = 32;
const PICKING_ITERATIONS: usize = 6;
const ADAPTING_ITERATIONS: usize = 5;
/// The L1 penalty on speech. Without it the speech atoms explain the noise too.
const SPEECH_PENALTY: f32 = 0.1;

/// Some of a window's frames, ready to factorise.
pub(super) struct Sample<'a> {
    /// Where the guide has marked speech, the bed stands in.
    magnitudes: Vec<Bands>,
    bed: Bands,
    speech_atoms: [&'a [Bands]; 2],
    speech_activations: [Vec<f32>; 2],
    known_bands: usize,
}

impl<'a> Sample<'a> {
    /// `speech_atoms` are empty where the window's trust comes from the guide.
    pub fn new(window: Window, bed: &Bands, speech_atoms: [&'a [Bands]; 2], known_bands: usize) -> Self {
        let sounding: Vec<usize> = window.sounding().collect();
        let bed = per_band!(k => MEAN_MAGNITUDE * bed[k].sqrt());
        let magnitude = |&frame: &usize| {
            let (power, trust) = (&window.power[frame], &window.trust[frame]);
            per_band!(k => bed[k] + (trust[k] * trust[k]).at_most(1.0) * (power[k].sqrt() - bed[k]))
        };
        let frames = sounding.iter().rev().step_by(sounding.len().div_ceil(SAMPLED_FRAMES).max(1));
        let magnitudes: Vec<Bands> = frames.map(magnitude).collect();
        let speech_activations = speech_atoms.map(|atoms| even(&magnitudes, atoms.len()));
        Self { magnitudes, bed, speech_atoms, speech_activations, known_bands }
    }

    /// One update of all activations, over a share of the bed. It leaves the frames' ratio to the model in `ratio`.
    fn step(&mut self, noise_atoms: &[Bands], activations: &mut [f32], bed_share: f32, ratio: &mut Vec<Bands>) {
        let [lower, higher] = &mut self.speech_activations;
        let mut parts = [
            Part { atoms: self.speech_atoms[0].as_flattened(), activations: lower, penalty: SPEECH_PENALTY },
            Part { atoms: self.speech_atoms[1].as_flattened(), activations: higher, penalty: SPEECH_PENALTY },
            Part { atoms: noise_atoms.as_flattened(), activations, penalty: 0.0 },
        ];
        ratio.clear();
        ratio.resize(self.magnitudes.len(), per_band!(k => bed_share * self.bed[k]));
        solve_step(self.magnitudes.as_flattened(), ratio.as_flattened_mut(), &mut parts, BANDS, self.known_bands);
    }

    /// Solves all the dictionaries side by side. Gives the most used atoms, and each dictionary's share of the use.
    pub fn pick(
        &mut self,
        dictionaries: &[&Dictionary],
        is_cancelled: &dyn Fn() -> bool,
    ) -> (Vec<Bands>, Vec<(String, f32)>) {
        let atoms: Vec<Bands> = dictionaries.iter().flat_map(|dictionary| &dictionary.atoms).copied().collect();
        let (mut activations, mut ratio) = (even(&self.magnitudes, atoms.len()), Vec::new());
        for _ in (0..PICKING_ITERATIONS).take_while(|_| !is_cancelled()) {
            // Half of the bed is left to the dictionaries, so that a steady noise is named too.
            self.step(&atoms, &mut activations, 0.5, &mut ratio);
        }
        let used = |atom: usize| activations.iter().skip(atom).step_by(atoms.len()).sum::<f32>();
        let owners = dictionaries.iter().flat_map(|dictionary| dictionary.atoms.iter().map(|_| &dictionary.name));
        let mut ranked: Vec<_> = owners.enumerate().map(|(atom, owner)| (used(atom), atom, owner)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.truncate(MAX_ATOMS - ADAPTED);
        let total = ranked.iter().map(|(used, ..)| used).sum::<f32>().at_least(f32::MIN_POSITIVE);
        let mut shares: Vec<(String, f32)> = Vec::new();
        for &(used, _, owner) in &ranked {
            match shares.iter_mut().find(|(name, _)| name == owner) {
                Some((_, share)) => *share += used / total,
                None => shares.push((owner.clone(), used / total)),
            }
        }
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        (ranked.iter().map(|&(_, atom, _)| atoms[atom]).collect(), shares)
    }

    /// The model's atoms: the first of `before` moved towards this sample, then `picked`.
    pub fn adapt(&mut self, before: &[Bands], picked: &[Bands], is_cancelled: &dyn Fn() -> bool) -> Vec<Bands> {
        let frames = self.magnitudes.len();
        // A little of a fresh start goes in each time, so that no cell stays at zero and no loop wears an atom in.
        let fresh = random_atoms(aview2(&[self.bed]), ADAPTED, &mut fastrand::Rng::with_seed(1));
        let mut atoms: Vec<Bands> = fresh.as_chunks().0.to_vec();
        for (atom, before) in atoms.iter_mut().zip(before) {
            *atom = per_band!(k => 0.8 * before[k] + 0.2 * atom[k]);
            normalise(atom);
        }
        atoms.extend(picked);
        let (count, mut ratio) = (atoms.len(), Vec::new());
        let mut activations = even(&self.magnitudes, count);
        for _ in (0..ADAPTING_ITERATIONS).take_while(|_| !is_cancelled()) {
            let adapted = Array2::from_shape_fn((frames, ADAPTED), |(frame, atom)| activations[frame * count + atom]);
            self.step(&atoms, &mut activations, 1.0, &mut ratio);
            update_atoms(atoms[..ADAPTED].as_flattened_mut(), adapted.view(), ratio.as_flattened());
        }
        atoms
    }
}

/// Activations with which `atoms` atoms explain a quarter of each frame.
fn even(magnitudes: &[Bands], atoms: usize) -> Vec<f32> {
    magnitudes.iter().flat_map(|frame| std::iter::repeat_n(0.25 * sum(frame) / atoms as f32, atoms)).collect()
}
