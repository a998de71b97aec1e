//! The VST3 and CLAP plugin: what a host calls, and the exported entry points.
//!
//! `process` and `reset` run on the audio thread and do not allocate. The rest runs on the main thread.

mod choices;
pub mod params;
mod running;
mod state;
mod timeline;
pub mod vst3;

use std::sync::Arc;

use nice_plug::prelude::*;
pub use params::{EditorSize, QuietudeParams, Solo};
use running::Running;
use vst3::{notices, twins};

use crate::engine::{RATES, latency_samples};
use crate::worker::Pool;

/// One instance of the plugin.
pub struct Quietude {
    params: Arc<QuietudeParams>,
    /// `None` while inactive, and at a rate outside [`RATES`], where audio passes through.
    running: Option<Running>,
    latency_samples: u32,
    /// Taken at the first activation, so that a scan starts no thread, and held until the instance is dropped.
    pool: Option<Arc<Pool>>,
    executor: Option<AsyncExecutor<Self>>,
    /// Set at activation, which a CLAP deactivation always follows.
    is_clap: bool,
}

impl Default for Quietude {
    fn default() -> Self {
        Self { params: twins::params(), running: None, latency_samples: 0, pool: None, executor: None, is_clap: false }
    }
}

const fn layout(channels: u32, name: &'static str) -> AudioIOLayout {
    assert!(channels as usize <= running::MAX_CHANNELS);
    AudioIOLayout {
        main_input_channels: NonZeroU32::new(channels),
        main_output_channels: NonZeroU32::new(channels),
        names: PortNames { layout: Some(name), ..PortNames::const_default() },
        ..AudioIOLayout::const_default()
    }
}

impl Plugin for Quietude {
    const NAME: &'static str = "Quietude";
    const VENDOR: &'static str = "Quietude";
    const URL: &'static str = env!("CARGO_PKG_HOMEPAGE");
    const EMAIL: &'static str = "";
    const VERSION: &'static str = env!("CARGO_PKG_VERSION");

    /// The first is the default. A CLAP host stores a layout's place in this list, so new ones go at the end.
    const AUDIO_IO_LAYOUTS: &'static [AudioIOLayout] = &[
        layout(2, "Stereo"),
        layout(1, "Mono"),
        layout(3, "3 channels"),
        layout(4, "4 channels"),
        layout(5, "5 channels"),
        layout(6, "6 channels (5.1)"),
        layout(7, "7 channels"),
        layout(8, "8 channels (7.1)"),
    ];

    /// Blocks are split at each automation point, so the hop that first sees it does not depend on the block size.
    const SAMPLE_ACCURATE_AUTOMATION: bool = true;

    type Editor = crate::editor::Editor;
    type SysExMessage = ();
    type BackgroundTask = notices::Marker;

    fn params(&self) -> Arc<dyn Params> {
        self.params.clone()
    }

    fn task_executor(&mut self) -> TaskExecutor<Self> {
        Box::new(notices::Marker::reach)
    }

    fn editor(&mut self, executor: AsyncExecutor<Self>) -> Option<Self::Editor> {
        self.executor = Some(executor);
        Some(crate::editor::create(self.params.clone()))
    }

    fn filter_state(state: &mut PluginState) {
        state::sanitise(state);
    }

    fn activate(
        &mut self,
        layout: &AudioIOLayout,
        config: &BufferConfig,
        context: &mut impl ActivateContext<Self>,
    ) -> bool {
        self.is_clap = context.plugin_api() == PluginApi::Clap;
        self.running = None;
        self.latency_samples = 0;

        let rate = config.sample_rate.round() as u32;
        if RATES.contains(&rate) {
            let Ok(pool) = Pool::shared() else { return false };
            let pool = self.pool.insert(pool);
            let channels = layout.main_output_channels.map_or(0, |channels| channels.get() as usize);
            let offline = config.process_mode == ProcessMode::Offline;
            let Ok(running) = Running::new(rate, channels, offline, &self.params.remote, pool) else { return false };
            self.running = Some(running);
            self.latency_samples = latency_samples(rate) as u32;
        }
        context.set_latency_samples(self.latency_samples);
        true
    }

    fn reset(&mut self) {
        if let Some(running) = &mut self.running {
            running.reset();
        }
    }

    fn process(
        &mut self,
        buffer: &mut Buffer,
        _aux: &mut AuxiliaryBuffers,
        context: &mut impl ProcessContext<Self>,
    ) -> ProcessStatus {
        if let Some(running) = &mut self.running {
            let transport = context.transport();
            let position = transport.pos_samples().filter(|_| transport.playing);
            running.process(buffer.as_slice(), &self.params.settings(), position);
        }
        // `Normal` would let a CLAP host put us to sleep in a pause, and waking resets what was learnt.
        ProcessStatus::Tail(self.latency_samples)
    }

    fn deactivate(&mut self) {
        self.running = None;
        if let Some(executor) = self.executor.as_ref().filter(|_| !self.is_clap && notices::ARE_QUEUED) {
            notices::drain(executor);
        }
    }
}

impl ClapPlugin for Quietude {
    const CLAP_ID: &'static str = "org.quietude.quietude";
    const CLAP_DESCRIPTION: Option<&'static str> = Some("Takes unknown background noise out of dialogue");
    const CLAP_MANUAL_URL: Option<&'static str> = None;
    const CLAP_SUPPORT_URL: Option<&'static str> = None;
    const CLAP_FEATURES: &'static [ClapFeature] = &[
        ClapFeature::AudioEffect,
        ClapFeature::Restoration,
        ClapFeature::Mono,
        ClapFeature::Stereo,
        ClapFeature::Surround,
    ];

    fn remote_controls(&self, context: &mut impl RemoteControlsContext) {
        let params = &self.params;
        context.add_section("Quietude", |section| {
            section.add_page("Main", |page| {
                page.add_param(&params.reduction);
                page.add_param(&params.lambda);
                page.add_param(&params.method);
                page.add_param(&params.listen);
                page.add_param(&params.learn);
                page.add_param(&params.link);
                page.add_param(&params.solo);
            });
            section.add_page("Bands and layers", |page| {
                params.bands.iter().chain(&params.layers).for_each(|param| page.add_param(param));
            });
        });
    }
}

impl Vst3Plugin for Quietude {
    const VST3_CLASS_ID: [u8; 16] = *b"QuietudeDenoiser";
    const VST3_SUBCATEGORIES: &'static [Vst3SubCategory] = &[Vst3SubCategory::Fx, Vst3SubCategory::Restoration];
}

/// The symbol that CLAP hosts look up.
#[allow(missing_docs, clippy::undocumented_unsafe_blocks)]
pub mod exports {
    use super::Quietude;

    nice_plug::nice_export_clap!(Quietude);
}
