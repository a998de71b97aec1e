//! The live half of the dictionary methods: a few warm-started updates of a small set of atoms.

use crate::dsp::{BANDS, Bands};
use crate::math::sum;
use crate::model::{MAX_ATOMS, SPEECH_ATOMS};
use crate::nmf::{Part, solve_step};

const ITERATIONS: usize = 2;
/// The share of the last frame's activations that the next starts from. The rest is spread evenly.
const WARM_START: f32 = 0.8;
/// The extra L1 penalty on the speech dictionary that has been out of use, at most.
const OTHER_VOICE_PENALTY: f32 = 0.15;

pub(super) struct Activations {
    speech: [[f32; SPEECH_ATOMS]; 2],
    noise: [f32; MAX_ATOMS],
    /// Running means of each speech dictionary's use.
    voices: [f32; 2],
}

/// One frame to explain.
pub(super) struct Problem<'a> {
    pub magnitude: &'a Bands,
    /// What other models already explain.
    pub fixed: &'a Bands,
    /// Empty where the guide stands in for them.
    pub speech_atoms: [&'a [Bands]; 2],
    pub noise_atoms: &'a [Bands],
    pub lambda: f32,
    pub known_bands: usize,
}

impl Activations {
    pub const COLD: Self = Self { speech: [[0.0; _]; 2], noise: [0.0; _], voices: [1e-18; 2] };

    /// Gives the magnitudes of the speech atoms and of the noise atoms.
    pub fn solve(&mut self, problem: &Problem) -> (Bands, Bands) {
        let even = sum(problem.magnitude) * (1.0 - WARM_START) / (2 * SPEECH_ATOMS + MAX_ATOMS) as f32;
        for activation in self.speech.as_flattened_mut().iter_mut().chain(&mut self.noise) {
            *activation = WARM_START * *activation + even;
        }
        let lead = (self.voices[0] - self.voices[1]) / (self.voices[0] + self.voices[1]);
        let penalty = |behind: f32| 0.3 * problem.lambda + OTHER_VOICE_PENALTY * behind.max(0.0);
        let [lower, higher] = &mut self.speech;
        let mut parts = [
            part(problem.speech_atoms[0], lower, penalty(-lead)),
            part(problem.speech_atoms[1], higher, penalty(lead)),
            part(problem.noise_atoms, &mut self.noise, 0.0),
        ];
        for _ in 0..ITERATIONS {
            let mut model = *problem.fixed;
            solve_step(problem.magnitude, &mut model, &mut parts, BANDS, problem.known_bands);
        }
        let (mut speech, mut noise) = ([0.0; BANDS], [0.0; BANDS]);
        for (voice, part) in self.voices.iter_mut().zip(&parts) {
            part.add_to(&mut speech, BANDS);
            *voice += 0.05 * (sum(part.activations) + 1e-18 - *voice);
        }
        parts[2].add_to(&mut noise, BANDS);
        (speech, noise)
    }
}

fn part<'a>(atoms: &'a [Bands], activations: &'a mut [f32], penalty: f32) -> Part<'a> {
    let count = atoms.len().min(activations.len());
    Part { atoms: atoms[..count].as_flattened(), activations: &mut activations[..count], penalty }
}
