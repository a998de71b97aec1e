//! Denoises one input into its outputs, none of which gets its name until all are whole. It blocks the calling thread,
//! uses the rayon pool and allocates.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use indicatif::ProgressBar;

use super::console::count;
use super::guard::Target;
use super::inputs::{Input, is_dash, is_flac};
use super::journal::{Digest, Journal, combine, digest_of_bytes, digest_of_file};
use super::report::Findings;
use super::staging::Staged;
use super::stream::Stream;
use super::tuning::{Recipe, chosen};
use crate::audio_file::{AudioFile, Outcome, Signal, Writer, split};
use crate::render::Source;

pub struct Job {
    pub input: Input,
    /// The main output comes first.
    pub outputs: Vec<(Signal, Target)>,
    /// Stands for the program, the settings and the audio, if the run keeps a journal.
    pub origin: Option<Digest>,
    /// What an earlier run found, if its results are kept.
    pub kept: Option<Findings>,
}

impl Job {
    /// What the journal knows one of the outputs by.
    pub fn origin_of(&self, signal: Signal) -> Option<Digest> {
        Some(combine(&[self.origin?, digest_of_bytes(format!("{signal:?}").as_bytes())]))
    }

    /// Advances `bar` by the input's weight, however it ends.
    pub fn run(&self, recipe: &Recipe, journal: Option<&Journal>, bar: &ProgressBar) -> Result<Findings> {
        let shown = AtomicU64::new(0);
        let show = |share: f64| {
            let weight = (share * self.input.weight() as f64) as u64;
            bar.inc(weight.saturating_sub(shown.fetch_max(weight, Ordering::Relaxed)));
        };
        let result = self.write_outputs(recipe, journal, &show);
        show(1.0);
        result
    }

    fn write_outputs(
        &self,
        recipe: &Recipe,
        journal: Option<&Journal>,
        show: &(dyn Fn(f64) + Sync),
    ) -> Result<Findings> {
        let file = self.input.open()?;
        let source = chosen(&file, recipe.channels.as_ref())?;
        let (piped, named): (Vec<_>, Vec<_>) = self.outputs.iter().partition(|(_, target)| is_dash(&target.path));
        let mut staged = named.iter().map(|(_, target)| Staged::create(target)).collect::<Result<Vec<_>>>()?;
        let mut stdout = Stream::new(io::stdout(), "standard output".into());

        let mut writers = Vec::new();
        for ((signal, target), Staged { stream, .. }) in named.iter().zip(&mut staged) {
            let writer = if is_flac(&target.path) { Writer::flac(&file, stream) } else { Writer::wav(&file, stream) };
            writers.push((*signal, writer?));
        }
        if let Some((signal, _)) = piped.first() {
            writers.push((*signal, Writer::wav(&file, &mut stdout)?));
        }
        let mut losses: Vec<_> = writers.iter().flat_map(|(_, writer)| writer.losses()).collect();
        losses.sort_unstable();
        losses.dedup();
        let outcome =
            split(&source, &recipe.options_for(&file), writers, &|frames| show(frames as f64 / file.frames() as f64))?;
        stdout.flush()?;

        let findings = findings(&file, outcome, &losses);
        for ((signal, _), staged) in named.iter().zip(&mut staged) {
            let written = staged.sync()?;
            if let (Some(journal), Some(origin)) = (journal, self.origin_of(*signal)) {
                journal.record(origin, digest_of_file(written)?, &findings)?;
            }
        }
        staged.into_iter().try_for_each(Staged::publish)?;
        Ok(findings)
    }
}

fn findings(file: &AudioFile, outcome: Outcome, losses: &[&str]) -> Findings {
    let Outcome { summary, clipped_samples, unusable_samples } = outcome;
    let mut warnings: Vec<_> = file.notes().iter().cloned().chain(losses.iter().map(|loss| loss.to_string())).collect();
    if unusable_samples > 0 {
        warnings.push(format!("took {} of NaN or infinity as silence", count(unusable_samples, "sample")));
    }
    if clipped_samples > 0 {
        warnings.push(format!("clipped {} at full scale", count(clipped_samples, "sample")));
    }
    let decibels = |db: f32| (f64::from(db) * 10.0).round() / 10.0;
    let seconds = |s: f64| (s * 1000.0).round() / 1000.0;
    Findings {
        duration_s: Some(seconds(file.seconds())),
        rate_hz: Some(file.rate()),
        channels: Some(file.channels()),
        noise_dbfs: summary.noise_dbfs.map(decibels),
        reduction_db: summary.reduction_db.map(decibels),
        periods_s: summary.periods_s.into_iter().map(f64::from).map(seconds).collect(),
        dictionary: summary.dictionary,
        risky_moments_s: summary.risky_moments_s.into_iter().map(seconds).collect(),
        clipped_samples: Some(clipped_samples),
        warnings,
    }
}
