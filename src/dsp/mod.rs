//! The STFT, the band grid, and measures of one frame. Constructors allocate; nothing else does.

mod bands;
mod running;
mod stft;
mod voicing;

pub(crate) use bands::per_band;
pub use bands::{
    BANDS, Bands, COARSE_BANDS, Coarse, FULL_SCALE_POWER, band_centre_hz, band_widths, bands_at, blur, coarsen,
    floored, mean_square, smooth,
};
pub use running::RunningWeight;
pub use stft::{
    Analyser, HOPS_PER_SECOND, HOPS_PER_WINDOW, Spectrum, Synthesiser, hop_samples, sanitise, slack_samples,
};
pub use voicing::{Combs, Voicing};
