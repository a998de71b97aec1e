//! Fits a convolutive basis to band powers that have speech in them.

use ndarray::{aview_mut2, aview2};

use super::Window;
use crate::dsp::{BANDS, Bands, per_band};
use crate::math::{Bound, vectorised};
use crate::nmf::convolutive::{Placement, Speech, Target};

/// Cells this many times louder than the basis are speech.
const SPEECH_RATIO: f32 = 4.0;
const BISECTIONS: usize = 6;

/// The weighted `share` quantile of each band over `frames`, within about 1.5 dB, by bisection in all bands at once.
pub(super) fn quantile(window: Window, frames: &[usize], share: f32) -> Bands {
    let (mut low, mut high, mut total) = ([f32::MAX; BANDS], [1e-20; BANDS], [0.0; BANDS]);
    vectorised!({
        for &frame in frames {
            let (power, trust) = (&window.power[frame], &window.trust[frame]);
            for k in 0..BANDS {
                low[k] = low[k].at_most(power[k]);
                high[k] = high[k].at_least(power[k]);
                total[k] += trust[k];
            }
        }
    });
    low = per_band!(k => low[k].within(1e-9 * high[k], high[k]).at_least(1e-20));
    for _ in 0..BISECTIONS {
        let (middle, mut under) = (per_band!(k => low[k].sqrt() * high[k].sqrt()), [0.0; BANDS]);
        vectorised!({
            for &frame in frames {
                let (power, trust) = (&window.power[frame], &window.trust[frame]);
                for k in 0..BANDS {
                    under[k] += if power[k] <= middle[k] { trust[k] } else { 0.0 };
                }
            }
        });
        low = per_band!(k => if under[k] < share * total[k] { middle[k] } else { low[k] });
        high = per_band!(k => if under[k] < share * total[k] { high[k] } else { middle[k] });
    }
    high
}

/// Updates a basis of powers that starts near the noise, leaving out the cells that stand far above it.
pub(super) fn refine(basis: &mut [Bands], window: Window, placement: &impl Placement, iterations: usize) {
    let (observed, trust) = (aview2(window.power), Some(aview2(window.trust)));
    let target = Target { observed, trust, speech: Speech::Above(SPEECH_RATIO) };
    for _ in 0..iterations {
        target.update_basis(aview_mut2(basis), placement);
    }
}
