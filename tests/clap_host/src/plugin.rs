//! The main thread's side of a plugin: loading, parameters, state and activation. Allocates.

use std::ffi::CString;
use std::path::Path;

use clack_extensions::audio_ports_config::{AudioPortsConfigBuffer, PluginAudioPortsConfig};
use clack_extensions::latency::PluginLatency;
use clack_extensions::params::{ParamInfoBuffer, ParamInfoFlags, PluginParams};
use clack_extensions::render::{PluginRender, RenderMode};
use clack_extensions::state::PluginState;
use clack_host::entry::EntryDescriptor;
use clack_host::extensions::{Extension, PluginExtensionSide};
use clack_host::prelude::*;

use crate::{Audio, Change, Host};

/// A loaded library. It is unloaded when this and every plugin made from it are dropped.
#[derive(Clone)]
pub struct Bundle(PluginEntry);

impl Bundle {
    /// Loads a `.clap` bundle, or the library that one is made from.
    ///
    /// # Safety
    /// This runs the library's code, which must be a sound CLAP plugin.
    pub unsafe fn load(path: &Path) -> Self {
        // SAFETY: the caller vouches for the library.
        let entry = unsafe { PluginEntry::load(path) };
        Self(entry.unwrap_or_else(|error| panic!("{}: {error}", path.display())))
    }

    /// Uses a plugin that is linked into this program, and so shares its allocator.
    ///
    /// # Safety
    /// `entry` must belong to a sound CLAP plugin.
    pub unsafe fn linked(entry: &'static EntryDescriptor) -> Self {
        // SAFETY: the caller vouches for the entry.
        Self(unsafe { PluginEntry::load_from_raw(entry, c"linked.clap") }.expect("the entry initialises"))
    }

    /// A new, inactive instance of the bundle's first plugin.
    pub fn plugin(&self) -> Plugin {
        let factory = self.0.get_plugin_factory().expect("the bundle has a factory");
        let id = factory.plugin_descriptors().find_map(|plugin| plugin.id()).expect("the bundle has a plugin");
        let host = HostInfo::new("Quietude test host", "Quietude", "", "1").expect("the names hold no NUL");
        Plugin(PluginInstance::new(|_| Host, |_| (), &self.0, id, &host).expect("the plugin is created"))
    }
}

/// What a plugin says about one parameter.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// What the host stores with its automation.
    pub id: u32,
    /// The name that the host shows.
    pub name: String,
    /// Values run from 0 to this.
    pub max: f64,
    /// Whether the host may automate it.
    pub automatable: bool,
    /// Whether the host's bypass button drives it.
    pub bypass: bool,
}

/// One instance. Hand its [`Audio`] to [`Plugin::deactivate`], or drop that first.
pub struct Plugin(PluginInstance<Host>);

impl Plugin {
    fn extension<E: Extension<ExtensionSide = PluginExtensionSide>>(&self) -> E {
        self.0.plugin_shared_handle().get_extension().expect("the plugin has the extension")
    }

    /// The instance itself, for extensions that this host does not wrap.
    pub fn instance(&mut self) -> &mut PluginInstance<Host> {
        &mut self.0
    }

    /// Every parameter, in the plugin's order.
    pub fn parameters(&mut self) -> Vec<Parameter> {
        let params: PluginParams = self.extension();
        let handle = self.0.plugin_handle();
        let describe = |index| {
            let mut buffer = ParamInfoBuffer::new();
            let info = params.get_info(&handle, index, &mut buffer).expect("the parameter is described");
            Parameter {
                id: info.id.get(),
                name: String::from_utf8_lossy(info.name).into_owned(),
                max: info.max_value,
                automatable: info.flags.contains(ParamInfoFlags::IS_AUTOMATABLE),
                bypass: info.flags.contains(ParamInfoFlags::IS_BYPASS),
            }
        };
        (0..params.count(&handle)).map(describe).collect()
    }

    fn id(&mut self, name: &str) -> ClapId {
        let found = self.parameters().into_iter().find(|parameter| parameter.name == name);
        ClapId::new(found.unwrap_or_else(|| panic!("no parameter is named {name}")).id)
    }

    /// The value that typing `text` into a parameter gives, if the plugin accepts it.
    pub fn parse(&mut self, name: &str, text: &str) -> Option<f64> {
        let (params, id) = (self.extension::<PluginParams>(), self.id(name));
        params.text_to_value(&self.0.plugin_handle(), id, &CString::new(text).ok()?)
    }

    /// A parameter's value as the host would show it.
    pub fn text(&mut self, name: &str) -> String {
        let (params, id) = (self.extension::<PluginParams>(), self.id(name));
        let handle = self.0.plugin_handle();
        let value = params.get_value(&handle, id).expect("the parameter has a value");
        let mut buffer = [0; 128];
        let text = params.value_to_text(&handle, id, value, &mut buffer).expect("the value has a text");
        String::from_utf8_lossy(text).into_owned()
    }

    /// An automation point that sets a parameter to a typed value.
    pub fn change(&mut self, at_sample: usize, name: &str, text: &str) -> Change {
        let value = self.parse(name, text).unwrap_or_else(|| panic!("{name} does not take {text}"));
        Change { at_sample, id: self.id(name).get(), value }
    }

    /// Sets a parameter to a typed value, while the plugin is inactive.
    pub fn set(&mut self, name: &str, text: &str) {
        let events = [self.change(0, name, text).event(0)];
        let params: PluginParams = self.extension();
        let mut handle = self.0.inactive_plugin_handle().expect("the plugin is inactive");
        params.flush(&mut handle, &InputEvents::from_buffer(&events), &mut OutputEvents::void());
    }

    /// The state that a project would hold.
    pub fn save(&mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.extension::<PluginState>().save(&self.0.plugin_handle(), &mut bytes).expect("the state is saved");
        bytes
    }

    /// Loads a state, and says whether the plugin took it.
    #[must_use]
    pub fn load(&mut self, mut bytes: &[u8]) -> bool {
        self.extension::<PluginState>().load(&self.0.plugin_handle(), &mut bytes).is_ok()
    }

    /// Announces an offline render, or its end. It counts from the next activation.
    pub fn set_offline(&mut self, offline: bool) {
        let mode = if offline { RenderMode::Offline } else { RenderMode::Realtime };
        self.extension::<PluginRender>().set(&self.0.plugin_handle(), mode).expect("the mode is accepted");
    }

    /// The reported latency in samples, while active.
    pub fn latency(&mut self) -> usize {
        self.extension::<PluginLatency>().get(&self.0.plugin_handle()) as usize
    }

    /// Activates the plugin and starts processing. `None` if it refuses the rate or the channel count.
    pub fn activate(&mut self, rate: u32, channels: usize) -> Option<Audio> {
        let layouts: PluginAudioPortsConfig = self.extension();
        let handle = self.0.plugin_handle();
        let layout = (0..layouts.count(&handle)).find_map(|index| {
            let mut buffer = AudioPortsConfigBuffer::new();
            let layout = layouts.get(&handle, index, &mut buffer)?;
            (layout.main_output?.channel_count as usize == channels).then_some(layout.id)
        })?;
        layouts.select(&handle, layout).ok()?;
        let configuration = PluginAudioConfiguration {
            sample_rate: rate.into(),
            min_frames_count: 1,
            max_frames_count: Audio::MAX_BLOCK as u32,
        };
        let processor = self.0.activate(|_, _| (), configuration).ok()?;
        Some(Audio::new(processor.start_processing().expect("processing starts"), rate, channels))
    }

    /// Stops processing and deactivates the plugin.
    pub fn deactivate(&mut self, audio: Audio) {
        self.0.deactivate(audio.stop());
        self.0.call_on_main_thread_callback();
    }
}
