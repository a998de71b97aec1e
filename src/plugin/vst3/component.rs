//! nice-plug's VST3 object, with the answers mended that hosts would trip over. Each mend says why.
//!
//! Every method runs on the thread that VST3 gives it. None adds an allocation or a lock to the framework's.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use nice_plug::wrapper::vst3::Wrapper;
use nice_plug::wrapper::vst3::vst3::Class;
use nice_plug::wrapper::vst3::vst3::Steinberg::Vst::*;
use nice_plug::wrapper::vst3::vst3::Steinberg::{
    FIDString, FUnknown, IBStream, IPlugView, IPluginBaseTrait, TBool, TUID, int32, kInvalidArgument, kResultOk,
    tresult, uint32,
};

use super::edits::Edits;
use super::twins;
use crate::plugin::Quietude;

/// One instance, as a VST3 host holds it.
pub(super) struct Component {
    inner: Wrapper<Quietude>,
    /// The twin that has the window.
    front: Wrapper<Quietude>,
    /// The speakers that the host asked for, of the input and of the output.
    speakers: [AtomicU64; 2],
    is_processing: AtomicBool,
    edits: Edits,
}

impl Class for Component {
    type Interfaces = (IComponent, IEditController, IAudioProcessor, IProcessContextRequirements);
}

impl Component {
    pub fn new() -> Self {
        let [inner, front] = twins::create();
        // SAFETY: the indices are in range, and all zeros is a valid `ParameterInfo` for the framework to fill.
        let edits = Edits::new(unsafe {
            (0..inner.getParameterCount()).map(|index| {
                let mut info: ParameterInfo = std::mem::zeroed();
                inner.getParameterInfo(index, &mut info);
                info.id
            })
        });
        Self {
            inner,
            front,
            speakers: [SpeakerArr::kStereo; 2].map(AtomicU64::new),
            is_processing: AtomicBool::new(false),
            edits,
        }
    }
}

impl Drop for Component {
    /// Deactivating empties the framework's queue, which must not outlive the instance: see [`super::notices`].
    fn drop(&mut self) {
        // SAFETY: the host has released its last reference, so nothing else is calling.
        unsafe {
            self.inner.setActive(0);
            self.front.setActive(0);
        }
    }
}

/// Hands methods of one interface to the framework unchanged.
macro_rules! forward {
    ($interface:ident: $(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)+) => {$(
        unsafe fn $name(&self, $($argument: $type),*) -> $result {
            // SAFETY: the host's promises for this method go with the call.
            unsafe { $interface::$name(&self.inner, $($argument),*) }
        }
    )+};
}

impl IPluginBaseTrait for Component {
    forward! { IPluginBaseTrait:
        fn initialize(context: *mut FUnknown) -> tresult;
        fn terminate() -> tresult;
    }
}

impl IComponentTrait for Component {
    forward! { IComponentTrait:
        fn getControllerClassId(class: *mut TUID) -> tresult;
        fn setIoMode(mode: IoMode) -> tresult;
        fn getBusCount(media: MediaType, direction: BusDirection) -> int32;
        fn getBusInfo(media: MediaType, direction: BusDirection, index: int32, info: *mut BusInfo) -> tresult;
        fn getRoutingInfo(input: *mut RoutingInfo, output: *mut RoutingInfo) -> tresult;
        fn activateBus(media: MediaType, direction: BusDirection, index: int32, on: TBool) -> tresult;
        fn setActive(on: TBool) -> tresult;
        fn getState(state: *mut IBStream) -> tresult;
    }

    unsafe fn setState(&self, state: *mut IBStream) -> tresult {
        self.edits.expire();
        // SAFETY: the host's promises go with the call.
        unsafe { IComponentTrait::setState(&self.inner, state) }
    }
}

impl IEditControllerTrait for Component {
    forward! { IEditControllerTrait:
        fn setComponentState(state: *mut IBStream) -> tresult;
        fn setState(state: *mut IBStream) -> tresult;
        fn getState(state: *mut IBStream) -> tresult;
        fn getParameterCount() -> int32;
        fn getParamStringByValue(id: ParamID, value: ParamValue, text: *mut String128) -> tresult;
        fn getParamValueByString(id: ParamID, text: *mut TChar, value: *mut ParamValue) -> tresult;
        fn normalizedParamToPlain(id: ParamID, value: ParamValue) -> ParamValue;
        fn plainParamToNormalized(id: ParamID, value: ParamValue) -> ParamValue;
    }

    unsafe fn setComponentHandler(&self, handler: *mut IComponentHandler) -> tresult {
        // SAFETY: each twin takes a reference of its own.
        unsafe {
            self.front.setComponentHandler(handler);
            self.inner.setComponentHandler(handler)
        }
    }

    unsafe fn createView(&self, name: FIDString) -> *mut IPlugView {
        // SAFETY: the host's promises go with the call.
        unsafe { self.front.createView(name) }
    }

    /// The framework aborts the host when asked for the parameter after the last.
    unsafe fn getParameterInfo(&self, index: int32, info: *mut ParameterInfo) -> tresult {
        // SAFETY: the host's promises go with the call.
        unsafe {
            if index < self.getParameterCount() { self.inner.getParameterInfo(index, info) } else { kInvalidArgument }
        }
    }

    unsafe fn getParamNormalized(&self, id: ParamID) -> ParamValue {
        // SAFETY: any id may be asked for.
        self.edits.get(id).unwrap_or_else(|| unsafe { self.inner.getParamNormalized(id) })
    }

    unsafe fn setParamNormalized(&self, id: ParamID, value: ParamValue) -> tresult {
        if self.is_processing.load(Relaxed) {
            self.edits.set(id, value);
        }
        // SAFETY: any id and value may be set.
        unsafe { self.inner.setParamNormalized(id, value) }
    }
}

impl IAudioProcessorTrait for Component {
    forward! { IAudioProcessorTrait:
        fn canProcessSampleSize(size: int32) -> tresult;
        fn getLatencySamples() -> uint32;
    }

    unsafe fn setBusArrangements(
        &self,
        inputs: *mut SpeakerArrangement,
        input_count: int32,
        outputs: *mut SpeakerArrangement,
        output_count: int32,
    ) -> tresult {
        // SAFETY: the framework only accepts one input and one output, through pointers that are not null.
        unsafe {
            let result = self.inner.setBusArrangements(inputs, input_count, outputs, output_count);
            if result == kResultOk {
                self.speakers[0].store(*inputs, Relaxed);
                self.speakers[1].store(*outputs, Relaxed);
            }
            result
        }
    }

    /// The framework keeps only a channel count, and makes speakers up from it. A host that asked for quad, 7.0 or 7.1
    /// would get other speakers back, and take that as a refusal.
    unsafe fn getBusArrangement(&self, direction: BusDirection, index: int32, out: *mut SpeakerArrangement) -> tresult {
        // SAFETY: the framework only succeeds after writing through `out`.
        unsafe {
            let result = self.inner.getBusArrangement(direction, index, out);
            if result == kResultOk {
                *out = self.speakers[usize::from(direction != BusDirections_::kInput as BusDirection)].load(Relaxed);
            }
            result
        }
    }

    /// The framework hands on the process mode of the call before, so once would mean "live" in a bounce and "offline"
    /// in the playback after it.
    unsafe fn setupProcessing(&self, setup: *mut ProcessSetup) -> tresult {
        // SAFETY: the host's promises go with the calls.
        unsafe {
            self.inner.setupProcessing(setup);
            self.inner.setupProcessing(setup)
        }
    }

    unsafe fn setProcessing(&self, on: TBool) -> tresult {
        self.is_processing.store(on != 0, Relaxed);
        self.edits.expire();
        // SAFETY: the host's promises go with the calls.
        unsafe {
            // While the audio runs, the window's edits must reach it through the host.
            self.front.setProcessing(on);
            self.inner.setProcessing(on)
        }
    }

    unsafe fn process(&self, data: *mut ProcessData) -> tresult {
        // SAFETY: the host's promises go with the call.
        let result = unsafe { self.inner.process(data) };
        self.edits.expire();
        result
    }

    /// The framework knows no tail until it has processed a block, and hosts ask before that.
    unsafe fn getTailSamples(&self) -> uint32 {
        // SAFETY: it may be asked at any time.
        unsafe { self.getLatencySamples() }
    }
}

impl IProcessContextRequirementsTrait for Component {
    forward! { IProcessContextRequirementsTrait:
        fn getProcessContextRequirements() -> uint32;
    }
}
