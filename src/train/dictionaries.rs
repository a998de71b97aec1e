//! Trains the speech and noise dictionaries.

use std::sync::atomic::{AtomicUsize, Ordering};

use ndarray::aview2;
use rayon::prelude::*;

use super::excerpts::{EXCERPT_FRAMES, Excerpts};
use super::{Progress, Recording, TrainError};
use crate::dsp::{Bands, per_band};
use crate::math::sum;
use crate::model::{Dictionaries, Dictionary, SPEECH_ATOMS};
use crate::nmf::{random_atoms, train_atoms};
use crate::render::Frames;

/// Each shipped dictionary, with the words that put a recording in it. The first that fits is taken.
const KINDS: [(&str, &[&str]); 22] = [
    ("Train", &["/train", "Locomotive"]),
    ("Alarm", &["alarm", "siren", "bells", "signal"]),
    ("Thunder", &["thunder", "stormbolts"]),
    ("Rain", &["rain", "RAIN", "drizzle"]),
    ("Wind", &["wind", "snow", "SNOW", "flurries", "leaves"]),
    ("Waves", &["wave"]),
    ("Water", &["river", "stream", "creek", "water", "/tap", "drip"]),
    ("Fire", &["fire", "lava1", "lava2"]),
    ("Birds", &["bird", "day_temperate", "day_tropical", "owls", "forest"]),
    ("Insects", &["night", "cycadas"]),
    ("Aircraft", &["helicopter", "airplane"]),
    ("Traffic", &["/city", "cars", "engine", "boat"]),
    ("Power tools", &["chainsaw", "construction"]),
    ("Machine", &["machine", "hum", "printer", "electro", "bike", "pneumatic"]),
    ("Ticking", &["clock", "typing", "switch"]),
    ("Dog", &["dog_bark"]),
    ("Farm", &["rooster", "farm"]),
    ("Crowd", &["coffee_shop", "restaurant", "applause", "cheering", "amb_trade", "amb_port"]),
    ("Music", &["asterisk_moh", "loop_", "guitar", "piano", "music"]),
    ("Hiss", &["_noise", "hiss", "static"]),
    ("Room tone", &["indoors", "underground", "rumble", "ambient"]),
    ("Kitchen", &["dishes"]),
];
const NOISE_ATOMS: usize = 12;
const EXCERPTS: usize = 12;
const ITERATIONS: usize = 60;

/// The band powers of the first channel's first frames.
fn powers(recording: &Recording, most_frames: usize) -> Vec<Bands> {
    let mut frames = Frames::new(&recording.clip);
    let count = frames.hops().min(most_frames);
    frames.powers(0..count, false).map_or(Vec::new(), |mut channels| channels.swap_remove(0))
}

/// Atoms for up to `most_frames` random frames that are not near silence. Loud frames count a little more.
fn atoms(power: &[Bands], count: usize, most_frames: usize, rng: &mut fastrand::Rng) -> Vec<Bands> {
    let magnitudes: Vec<Bands> = power.iter().map(|power| per_band!(k => power[k].sqrt())).collect();
    let mean = sum(magnitudes.as_flattened()) / magnitudes.len() as f32;
    let heard = rng.choose_multiple(magnitudes.iter().filter(|frame| sum(*frame) >= 0.15 * mean), most_frames);
    let level = |frame: &Bands| {
        let scale = (sum(frame) * mean).sqrt().max(1e-18).recip();
        per_band!(k => frame[k] * scale)
    };
    let frames: Vec<Bands> = heard.into_iter().map(level).collect();
    let mut atoms = random_atoms(aview2(&frames), count, rng);
    train_atoms(aview2(&frames), &mut atoms, ITERATIONS, 0.02);
    atoms.as_chunks().0.to_vec()
}

/// A dictionary of this noise, which must have at least one frame.
pub(super) fn noise_dictionary(name: &str, power: &[Bands], excerpts: &Excerpts) -> Dictionary {
    let rng = &mut fastrand::Rng::with_seed(2);
    Dictionary {
        name: name.into(),
        atoms: atoms(power, NOISE_ATOMS, 3000, rng),
        histograms: excerpts.histograms(power, rng),
    }
}

/// The frames of several recordings, each brought to the same level.
fn pooled<'a>(
    recordings: impl Iterator<Item = &'a Recording>,
    most_frames: impl Fn(&Recording) -> usize,
) -> Vec<Bands> {
    let levelled = |recording| {
        let power = powers(recording, most_frames(recording));
        let scale = power.len() as f32 / sum(power.as_flattened()).max(1e-20);
        power.into_iter().filter(|power| sum(power) > 0.0).map(move |power| per_band!(k => power[k] * scale))
    };
    recordings.flat_map(levelled).collect()
}

/// Trains every dictionary, and picks the speech excerpts that their histograms are made with.
pub fn train_dictionaries(corpus: &[Recording], progress: &Progress) -> Result<(Dictionaries, Excerpts), TrainError> {
    let voices = || corpus.iter().filter(|recording| recording.speech);
    let long_voices = voices().filter(|voice| Frames::new(&voice.clip).hops() >= EXCERPT_FRAMES);
    let chosen = fastrand::Rng::with_seed(3).choose_multiple(long_voices, EXCERPTS);
    let excerpts = Excerpts::new(chosen.iter().flat_map(|voice| powers(voice, EXCERPT_FRAMES)));
    let done = AtomicUsize::new(0);
    let count =
        || progress("Dictionaries", (done.fetch_add(1, Ordering::Relaxed) + 1) as f32 / (KINDS.len() + 2) as f32);

    let speech = |sex: char, lacking: &'static str| {
        // The long recordings are the full-band ones, whose sibilants the short ones lack. Unmarked voices serve both.
        let share =
            |voice: &Recording| (Frames::new(&voice.clip).hops() / if voice.sex.is_some() { 2 } else { 4 }).max(300);
        let is_there = voices().any(|voice| voice.sex == Some(sex));
        let power = pooled(voices().filter(|voice| is_there && voice.sex.is_none_or(|own| own == sex)), share);
        let atoms = (!power.is_empty()).then(|| atoms(&power, SPEECH_ATOMS, 16_000, &mut fastrand::Rng::with_seed(1)));
        count();
        atoms.ok_or(TrainError::Lacking(lacking))
    };
    let (lower, higher) = rayon::join(|| speech('M', "speech marked M"), || speech('F', "speech marked F"));
    let kind_of =
        |noise: &Recording| KINDS.iter().position(|(_, words)| words.iter().any(|word| noise.path.contains(word)));
    let noise = |(kind, (name, _)): (usize, &(&str, _))| {
        let power = pooled(corpus.iter().filter(|noise| !noise.speech && kind_of(noise) == Some(kind)), |_| 3000);
        let dictionary = (!power.is_empty()).then(|| noise_dictionary(name, &power, &excerpts));
        count();
        dictionary
    };
    let noises: Vec<Dictionary> = KINDS.par_iter().enumerate().filter_map(noise).collect();
    let speech = [lower?, higher?];
    if noises.is_empty() {
        return Err(TrainError::Lacking("noise whose name says what kind it is, such as rain or wind"));
    }
    Ok((Dictionaries { speech, noises }, excerpts))
}
