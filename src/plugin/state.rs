//! What a project stores, and how any stored text becomes a valid state. Never on the audio thread; allocates.
//!
//! A load replaces everything: what is missing or unreadable takes its default, never the value from before the load.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use nice_plug::plugin::ParamValue;
use nice_plug::prelude::{Param, ParamPtr, Params, PluginState};

use super::params::QuietudeParams;
use crate::engine::Remote;
use crate::model::Profile;
use crate::worker::lock;

/// Raised when a stored value changes its meaning. Adding a parameter or a field does not.
pub const FORMAT: u32 = 1;
const FORMAT_KEY: &str = "format";
/// A profile file, which carries its own version, in base64. Absent when nothing is kept.
const PROFILE_KEY: &str = "profile";
/// `[width, height]` as JSON. Absent until the editor has been sized.
const EDITOR_SIZE_KEY: &str = "editor_size";

/// Leaves exactly one value of the right type and range for each parameter. The framework checks neither.
pub(super) fn sanitise(state: &mut PluginState) {
    let scratch = QuietudeParams::default();
    let clean = |(id, param, _): (String, ParamPtr, String)| {
        // SAFETY: `param` points into `scratch`, which is alive and has not moved.
        let value = unsafe { valid_value(param, state.params.get(&id)) };
        (id, value)
    };
    state.params = scratch.param_map().into_iter().map(clean).collect();
}

/// # Safety
/// `param` must point to a live parameter that is at its default, and that nothing else uses.
unsafe fn valid_value(param: ParamPtr, saved: Option<&ParamValue>) -> ParamValue {
    // SAFETY: the caller's promise.
    unsafe {
        match (param, saved) {
            (ParamPtr::FloatParam(param), Some(&ParamValue::F32(value))) if value.is_finite() => {
                ParamValue::F32(value.clamp((*param).preview_plain(0.0), (*param).preview_plain(1.0)))
            }
            (ParamPtr::FloatParam(param), _) => ParamValue::F32((*param).value()),
            (ParamPtr::IntParam(param), Some(&ParamValue::I32(value))) => {
                ParamValue::I32(value.clamp((*param).preview_plain(0.0), (*param).preview_plain(1.0)))
            }
            (ParamPtr::IntParam(param), _) => ParamValue::I32((*param).value()),
            (ParamPtr::BoolParam(_), Some(&ParamValue::Bool(value))) => ParamValue::Bool(value),
            (ParamPtr::BoolParam(param), _) => ParamValue::Bool((*param).value()),
            (ParamPtr::EnumParam(param), saved) => {
                if let Some(ParamValue::String(id)) = saved {
                    (*param).set_from_id(id);
                }
                ParamValue::I32((*param).unmodulated_plain_value())
            }
        }
    }
}

pub(super) fn save_fields(params: &QuietudeParams) -> BTreeMap<String, String> {
    let fields = [
        (FORMAT_KEY, Some(FORMAT.to_string())),
        (PROFILE_KEY, params.saved_profile.save(&params.remote)),
        (EDITOR_SIZE_KEY, params.editor_size.get().map(|[width, height]| format!("[{width},{height}]"))),
    ];
    fields.into_iter().filter_map(|(key, text)| Some((key.to_owned(), text?))).collect()
}

pub(super) fn load_fields(params: &QuietudeParams, fields: &BTreeMap<String, String>) {
    params.saved_profile.load(&params.remote, fields.get(PROFILE_KEY).map(String::as_str));
    let size = fields.get(EDITOR_SIZE_KEY).and_then(|text| serde_json::from_str::<[u32; 2]>(text).ok());
    *lock(&params.editor_size.0) = size.filter(|size| size.iter().all(|side| (1..=EditorSize::MAX).contains(side)));
}

/// The editor's width and height in logical points.
#[derive(Debug, Default)]
pub struct EditorSize(Mutex<Option<[u32; 2]>>);

impl EditorSize {
    /// Larger than any screen. A saved side beyond it is damage.
    const MAX: u32 = 16_384;

    /// The saved size, which the editor still fits to its own limits. `None` in a new instance.
    pub fn get(&self) -> Option<[u32; 2]> {
        *lock(&self.0)
    }

    /// Remembers a size for the next save.
    pub fn set(&self, size: [u32; 2]) {
        *lock(&self.0) = Some(size);
    }
}

/// Moves the kept profile between a [`Remote`] and a project.
///
/// A profile that cannot be read, say from a later release, is written back as it came until the user replaces it.
#[derive(Default)]
pub(super) struct SavedProfile(Mutex<Option<Unreadable>>);

struct Unreadable {
    text: String,
    error: String,
    /// The empty profile that the engine got instead. While it is still the kept one, the user has replaced nothing.
    stand_in: Arc<Profile>,
}

impl SavedProfile {
    /// Leaves room for a later release's larger profiles, without holding on to any amount of rubbish.
    const MAX_UNREADABLE_BYTES: usize = 4 * Profile::MAX_BYTES;

    fn load(&self, remote: &Remote, text: Option<&str>) {
        let (profile, unreadable) = match text.map(decode).transpose() {
            Ok(profile) => (Arc::new(profile.unwrap_or_default()), None),
            Err(error) => {
                let stand_in = Arc::<Profile>::default();
                let text = text.filter(|text| text.len() <= Self::MAX_UNREADABLE_BYTES).unwrap_or_default().to_owned();
                (stand_in.clone(), Some(Unreadable { text, error, stand_in }))
            }
        };
        let mut slot = lock(&self.0);
        *slot = unreadable;
        remote.set_profile(profile);
    }

    fn save(&self, remote: &Remote) -> Option<String> {
        self.unreadable(remote, |unreadable| unreadable.text.clone()).or_else(|| {
            let profile = remote.profile();
            (!profile.is_empty()).then(|| BASE64_STANDARD.encode(profile.to_bytes()))
        })
    }

    pub(super) fn error(&self, remote: &Remote) -> Option<String> {
        self.unreadable(remote, |unreadable| format!("This project's profile could not be read: {}", unreadable.error))
    }

    fn unreadable(&self, remote: &Remote, read: impl FnOnce(&Unreadable) -> String) -> Option<String> {
        lock(&self.0).as_ref().filter(|unreadable| Arc::ptr_eq(&unreadable.stand_in, &remote.profile())).map(read)
    }
}

fn decode(text: &str) -> Result<Profile, String> {
    let bytes = BASE64_STANDARD.decode(text).map_err(|_| "it is damaged".to_owned())?;
    Profile::from_bytes(&bytes).map_err(|error| error.to_string())
}
