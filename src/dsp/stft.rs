//! Overlap-add STFT sized in time: a 10 ms hop and a sine window of four hops, at any rate.

use std::f64::consts::PI;
use std::sync::Arc;

use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use super::bands::{BANDS, Bands, EDGES, REFERENCE_WINDOW, SINGLE_BINS, band_widths, centre_bin};
use crate::math::vectorised;

/// Frames in a second, at rates that 100 divides.
pub const HOPS_PER_SECOND: usize = 100;
/// The window's length.
pub const HOPS_PER_WINDOW: usize = 4;

/// The bins of one frame, from 0 Hz to the Nyquist frequency.
pub type Spectrum = Vec<Complex32>;

/// Samples from one frame to the next.
pub fn hop_samples(rate: u32) -> usize {
    rate as usize / HOPS_PER_SECOND
}

/// NaN, infinity and values beyond +200 dBFS become silence; every other sample is kept exactly.
#[inline(always)]
pub fn sanitise(sample: f32) -> f32 {
    if sample.abs() < 1e10 { sample } else { 0.0 }
}

/// The first samples of each window, to which its own frame adds nothing. The audio thread works while they play.
pub fn slack_samples(hop: usize) -> usize {
    hop * 2 / 5
}

fn sine(n: usize, length: usize) -> f64 {
    (PI * n as f64 / length as f64).sin()
}

/// The sine window, faded in after the slack, and scaled so that overlap-add undoes the analysis.
fn synthesis_taper(hop: usize) -> Arc<[f32]> {
    let (length, slack) = (hop * HOPS_PER_WINDOW, slack_samples(hop));
    let faded = |n: usize| sine(n, length) * (n.saturating_sub(slack) as f64 / slack.max(1) as f64).min(1.0);
    let overlap = |n: usize| (n % hop..length).step_by(hop).map(|n| faded(n) * sine(n, length)).sum::<f64>();
    (0..length).map(|n| (faded(n) / overlap(n) / f64::from(REFERENCE_WINDOW)) as f32).collect()
}

/// Turns windows of samples into spectra and band powers.
#[derive(Clone)]
pub struct Analyser {
    fft: Arc<dyn RealToComplex<f32>>,
    /// Scaled so that a sound has the same spectrum at every rate.
    taper: Arc<[f32]>,
    frame: Vec<f32>,
    scratch: Spectrum,
    own_spectrum: Spectrum,
    /// Held so that the table is built here, and not on the audio thread.
    widths: &'static Bands,
}

impl Analyser {
    /// An analyser for a rate of at least 100 Hz.
    pub fn new(rate: u32) -> Self {
        let length = hop_samples(rate) * HOPS_PER_WINDOW;
        let fft = RealFftPlanner::new().plan_fft_forward(length);
        Self {
            taper: (0..length)
                .map(|n| (sine(n, length) * f64::from(REFERENCE_WINDOW) / length as f64) as f32)
                .collect(),
            frame: fft.make_input_vec(),
            scratch: fft.make_scratch_vec(),
            own_spectrum: fft.make_output_vec(),
            widths: band_widths(),
            fft,
        }
    }

    /// Samples from one frame to the next.
    pub fn hop_samples(&self) -> usize {
        self.frame.len() / HOPS_PER_WINDOW
    }

    /// Samples in a frame.
    pub fn window_samples(&self) -> usize {
        self.frame.len()
    }

    /// A buffer for [`Self::analyse`].
    pub fn make_spectrum(&self) -> Spectrum {
        self.fft.make_output_vec()
    }

    /// Transforms the window of sanitised samples that `window` starts with.
    pub fn transform(&mut self, window: &[f32], spectrum: &mut Spectrum) {
        vectorised!({
            for ((out, &sample), taper) in self.frame.iter_mut().zip(window).zip(self.taper.iter()) {
                // Below -240 dBFS a sample's square would be denormal, and slow.
                *out = if sample.abs() > 1e-12 { sample } else { 0.0 } * taper;
            }
        });
        // The only error is a buffer of the wrong length, and these came from the plan.
        let _ = self.fft.process_with_scratch(&mut self.frame, spectrum, &mut self.scratch);
    }

    /// Transforms a window, and gives the mean power of each band's bins.
    pub fn analyse(&mut self, window: &[f32], spectrum: &mut Spectrum) -> Bands {
        self.transform(window, spectrum);
        let mut bins = [0.0; REFERENCE_WINDOW as usize / 2 + 1];
        vectorised!({
            for (power, bin) in bins.iter_mut().zip(spectrum.iter()) {
                *power = bin.re * bin.re + bin.im * bin.im;
            }
        });
        let (mut power, edges, widths) = ([0.0; BANDS], &*EDGES, self.widths);
        power[..SINGLE_BINS].copy_from_slice(&bins[..SINGLE_BINS]);
        for band in SINGLE_BINS..BANDS {
            power[band] = bins[edges[band]..edges[band + 1]].iter().sum::<f32>() / widths[band];
        }
        power
    }

    /// The band powers of one window, where its spectrum is not needed.
    pub fn band_power(&mut self, window: &[f32]) -> Bands {
        let mut spectrum = std::mem::take(&mut self.own_spectrum);
        let power = self.analyse(window, &mut spectrum);
        self.own_spectrum = spectrum;
        power
    }
}

/// Weights spectra and adds them back into samples.
#[derive(Clone)]
pub struct Synthesiser {
    fft: Arc<dyn ComplexToReal<f32>>,
    taper: Arc<[f32]>,
    /// For each bin from the last single one to the last band's centre: the band below it, and how far it is towards the next.
    between: Arc<[(u8, f32)]>,
    bin_weights: Vec<f32>,
    weighted: Spectrum,
    frame: Vec<f32>,
    scratch: Spectrum,
}

impl Synthesiser {
    /// The inverse of an [`Analyser`] of the same rate.
    pub fn new(rate: u32) -> Self {
        let length = hop_samples(rate) * HOPS_PER_WINDOW;
        let fft = RealFftPlanner::new().plan_fft_inverse(length);
        let between = (SINGLE_BINS - 1..BANDS - 1).flat_map(|band| {
            let (low, high) = (centre_bin(band), centre_bin(band + 1));
            (low.ceil() as usize..high.ceil() as usize).map(move |bin| (band as u8, (bin as f32 - low) / (high - low)))
        });
        Self {
            taper: synthesis_taper(hop_samples(rate)),
            between: between.collect(),
            bin_weights: vec![0.0; length / 2 + 1],
            weighted: fft.make_input_vec(),
            frame: fft.make_output_vec(),
            scratch: fft.make_scratch_vec(),
            fft,
        }
    }

    /// Adds one window of `spectrum`, weighted by band, to `sum`. Weights are linear between band centres, and
    /// bins above the grid take the top one. Zero weights add exactly nothing.
    pub fn add(&mut self, spectrum: &Spectrum, weights: &Bands, sum: &mut [f32]) {
        if weights.iter().all(|&weight| weight == 0.0) {
            return;
        }
        self.bin_weights.fill(weights[BANDS - 1]);
        self.bin_weights.iter_mut().zip(&weights[..SINGLE_BINS]).for_each(|(bin, band)| *bin = *band);
        for (weight, &(band, part)) in self.bin_weights.iter_mut().skip(SINGLE_BINS - 1).zip(self.between.iter()) {
            let (low, high) = (weights[usize::from(band)], weights[usize::from(band.wrapping_add(1))]);
            *weight = low + part * (high - low);
        }
        vectorised!({
            for ((out, bin), weight) in self.weighted.iter_mut().zip(spectrum).zip(&self.bin_weights) {
                *out = Complex32::new(bin.re * weight, bin.im * weight);
            }
        });
        // The buffers came from the plan, and real weights keep the first and last bins real.
        let _ = self.fft.process_with_scratch(&mut self.weighted, &mut self.frame, &mut self.scratch);
        vectorised!({
            for ((sum, sample), taper) in sum.iter_mut().zip(&self.frame).zip(self.taper.iter()) {
                *sum += sample * taper;
            }
        });
    }
}
