//! The audio thread's side of a plugin: single blocks, and whole passes over a clip.

use std::ops::Range;

use clack_extensions::tail::{PluginTail, TailLength};
use clack_host::events::EventFlags;
use clack_host::events::event_types::{ParamValueEvent, TransportEvent, TransportFlags};
use clack_host::prelude::*;
use clack_host::utils::{BeatTime, SecondsTime};

use crate::Host;

/// One automation point.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    /// Where it applies, counted from the start of the clip.
    pub at_sample: usize,
    /// The parameter.
    pub id: u32,
    /// From 0 to the parameter's maximum.
    pub value: f64,
}

impl Change {
    pub(crate) fn event(&self, block_start: usize) -> ParamValueEvent {
        ParamValueEvent::new((self.at_sample - block_start) as u32, ClapId::new(self.id), Pckn::match_all(), self.value)
    }
}

/// How a clip is played.
#[derive(Clone, Copy, Debug)]
pub struct Pass<'a> {
    /// Block sizes, used in turn and then again from the first. At least one must be above 0.
    pub blocks: &'a [usize],
    /// Automation, in order of time.
    pub changes: &'a [Change],
    /// Where the clip starts on the timeline, in samples. `None` is a host without a transport.
    pub position: Option<i64>,
}

impl Default for Pass<'_> {
    fn default() -> Self {
        Self { blocks: &[512], changes: &[], position: Some(0) }
    }
}

/// An active plugin's processor, with the buffers that a host keeps for it.
pub struct Audio {
    processor: StartedPluginAudioProcessor<Host>,
    rate: u32,
    /// One block of input for each channel, since the clip itself receives the output.
    input: Vec<Vec<f32>>,
    input_ports: AudioPorts,
    output_ports: AudioPorts,
    events: Vec<ParamValueEvent>,
}

impl Audio {
    /// The largest block that the plugin is told to expect.
    pub const MAX_BLOCK: usize = 16_384;
    /// More automation points than this in one block make the host allocate.
    const EVENT_CAPACITY: usize = 1024;

    pub(crate) fn new(processor: StartedPluginAudioProcessor<Host>, rate: u32, channels: usize) -> Self {
        Self {
            processor,
            rate,
            input: vec![vec![0.0; Self::MAX_BLOCK]; channels],
            input_ports: AudioPorts::with_capacity(channels, 1),
            output_ports: AudioPorts::with_capacity(channels, 1),
            events: Vec::with_capacity(Self::EVENT_CAPACITY),
        }
    }

    pub(crate) fn stop(self) -> StoppedPluginAudioProcessor<Host> {
        self.processor.stop_processing()
    }

    /// What a host calls before a bounce.
    pub fn reset(&mut self) {
        self.processor.reset();
    }

    /// The reported tail in samples. `None` if it is endless.
    pub fn tail(&mut self) -> Option<usize> {
        let handle = self.processor.plugin_handle();
        match handle.get_extension::<PluginTail>().expect("the plugin reports a tail").get(&handle) {
            TailLength::Finite(samples) => Some(samples as usize),
            TailLength::Infinite => None,
        }
    }

    /// Processes one block of `clip` in place, with the automation and transport of `pass`.
    pub fn process(&mut self, clip: &mut [Vec<f32>], block: Range<usize>, pass: &Pass) {
        let first_from = |sample| pass.changes.partition_point(|change| change.at_sample < sample);
        let changes = &pass.changes[first_from(block.start)..first_from(block.end)];
        self.events.clear();
        self.events.extend(changes.iter().map(|change| change.event(block.start)));
        let transport = pass.position.map(|start| playing_at((start + block.start as i64) as f64 / self.rate as f64));

        let inputs = self.input.iter_mut().zip(&*clip).map(|(input, channel)| {
            let input = &mut input[..block.len()];
            input.copy_from_slice(&channel[block.clone()]);
            InputChannel::variable(input)
        });
        let channels = AudioPortBufferType::f32_input_only(inputs);
        let inputs = self.input_ports.with_input_buffers([AudioPortBuffer { channels, latency: 0 }]);
        let channels = AudioPortBufferType::f32_output_only(clip.iter_mut().map(|channel| &mut channel[block.clone()]));
        let mut outputs = self.output_ports.with_output_buffers([AudioPortBuffer { channels, latency: 0 }]);
        let events = InputEvents::from_buffer(&self.events);
        self.processor
            .process(&inputs, &mut outputs, &events, &mut OutputEvents::void(), None, transport.as_ref())
            .expect("the block is processed");
    }

    /// Processes all of `clip` in place, as fast as the plugin goes. Latency is not compensated.
    pub fn run(&mut self, clip: &mut [Vec<f32>], pass: &Pass) {
        let frames = clip[0].len();
        let mut start = 0;
        for size in pass.blocks.iter().cycle() {
            if start == frames {
                break;
            }
            let end = frames.min(start + size);
            self.process(clip, start..end, pass);
            start = end;
        }
    }
}

fn playing_at(seconds: f64) -> TransportEvent {
    TransportEvent {
        header: EventHeader::new_core(0, EventFlags::empty()),
        flags: TransportFlags::IS_PLAYING | TransportFlags::HAS_SECONDS_TIMELINE,
        song_pos_seconds: SecondsTime::from_float(seconds),
        song_pos_beats: BeatTime::default(),
        tempo: 0.0,
        tempo_inc: 0.0,
        loop_start_beats: BeatTime::default(),
        loop_end_beats: BeatTime::default(),
        loop_start_seconds: SecondsTime::default(),
        loop_end_seconds: SecondsTime::default(),
        bar_start: BeatTime::default(),
        bar_number: 0,
        time_signature_numerator: 0,
        time_signature_denominator: 0,
    }
}
