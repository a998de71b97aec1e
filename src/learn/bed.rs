//! Steady noise, the case of a basis one frame long, and the memory of steady noises that have been.

use std::ops::Range;

use super::robust::{quantile, refine};
use super::{HISTORY_FRAMES, Window};
use crate::dsp::{BANDS, Bands, Combs, floored, per_band, smooth};
use crate::math::{Bound, ln, sum};
use crate::model::MAX_BEDS;
use crate::nmf::convolutive::Placement;

/// A bed with harmonics this clear may be a held vowel, so it must last most of the history.
const VOICED: f32 = 0.45;
/// Beds further apart than this are different noises.
const DIFFERENT: f32 = 0.1;

struct Always;

impl Placement for Always {
    fn slices(&self, _: usize) -> impl Iterator<Item = (usize, f32)> {
        std::iter::once((0, 1.0))
    }
}

/// The power of the steady noise under any speech, or nothing if the window is silent.
pub fn steady_power(window: Window) -> Option<Bands> {
    let sounding: Vec<usize> = window.sounding().collect();
    let frames: Vec<usize> = sounding.iter().copied().step_by(sounding.len().div_ceil(120).max(1)).collect();
    if frames.is_empty() {
        return None;
    }
    // A fifth of Gaussian noise lies under 0.22 of its mean power.
    let low = quantile(window, &frames, 0.2);
    let mut basis = [per_band!(k => 2.0 * low[k])];
    refine(&mut basis, window, &Always, 2);
    Some(floored(&basis[0]))
}

/// The steady power in the `focus` frames, unless what is new there could be a voice.
pub(super) fn present_power(window: Window, focus: Range<usize>) -> Option<Bands> {
    let is_all = focus.len() == window.len();
    let recent = steady_power(window.part(focus))?;
    if is_all || Combs::shared().measure(&recent, &[0.0; BANDS]).strength < VOICED {
        return Some(recent);
    }
    let lasting = if window.sounding().count() > HISTORY_FRAMES * 3 / 4 {
        // What lasts most of a full history is no voice, whatever the guide says.
        let even: Vec<Bands> = window.power.iter().map(|power| Window::trust_in(power, None)).collect();
        steady_power(Window { trust: &even, ..window })?
    } else {
        steady_power(window)?
    };
    Some(per_band!(k => recent[k].at_most(lasting[k])))
}

/// The mean square of the differences in log power beyond what two estimates of one noise show.
fn distance(a: &Bands, b: &Bands) -> f32 {
    let (a, b) = (smooth(a), smooth(b));
    sum(&per_band!(k => (2.0 * ln((a[k] + 1e-12) / (b[k] + 1e-12)).abs() - 0.8).within(0.0, 3.0).powi(2)))
        / BANDS as f32
}

/// The present bed's magnitudes, followed by the known beds that differ from it. The oldest give way.
pub(super) fn remember(present: &Bands, known: &[Bands]) -> Vec<Bands> {
    let present = per_band!(k => present[k].sqrt());
    let others = known.iter().filter(|bed| distance(bed, &present) > DIFFERENT).copied();
    std::iter::once(present).chain(others).take(MAX_BEDS).collect()
}
