//! The VST3 object through its own interfaces: the answers that we mend, and removal under load.
//! `tests/hosts/check_vst3.py` runs audio through the built bundle.

use nice_plug::prelude::Vst3Plugin;
use nice_plug::wrapper::vst3::vst3::Steinberg::Vst::*;
use nice_plug::wrapper::vst3::vst3::Steinberg::{IPluginFactoryTrait, kInvalidArgument, kResultFalse, kResultOk};
use nice_plug::wrapper::vst3::vst3::{ComPtr, Interface};
use quietude::plugin::Quietude;
use quietude::plugin::vst3::GetPluginFactory;

use crate::studio::{RATE, beside_others, keeping_panic_hook};

struct Instance {
    component: ComPtr<IComponent>,
    controller: ComPtr<IEditController>,
    processor: ComPtr<IAudioProcessor>,
}

impl Instance {
    fn new() -> Self {
        let (class, interface) = (Quietude::PLATFORM_VST3_CLASS_ID, IComponent::IID);
        let mut raw = std::ptr::null_mut();
        // SAFETY: both calls hand over one reference, to the interface that was asked for.
        let component = unsafe {
            let factory = ComPtr::from_raw(keeping_panic_hook(|| GetPluginFactory())).unwrap();
            assert_eq!(factory.createInstance(class.as_ptr().cast(), interface.as_ptr().cast(), &mut raw), kResultOk);
            ComPtr::from_raw(raw.cast::<IComponent>()).unwrap()
        };
        Self { controller: component.cast().unwrap(), processor: component.cast().unwrap(), component }
    }

    fn start(&self) {
        let mut setup =
            ProcessSetup { processMode: 0, symbolicSampleSize: 0, maxSamplesPerBlock: 512, sampleRate: RATE.into() };
        // SAFETY: this is the order that VST3 lays down.
        let results = unsafe {
            [self.processor.setupProcessing(&mut setup), self.component.setActive(1), self.processor.setProcessing(1)]
        };
        assert_eq!(results, [kResultOk; 3]);
    }

    fn parameter(&self, index: i32) -> Option<ParamID> {
        // SAFETY: all zeros is a valid `ParameterInfo`.
        unsafe {
            let mut info: ParameterInfo = std::mem::zeroed();
            (self.controller.getParameterInfo(index, &mut info) != kInvalidArgument).then_some(info.id)
        }
    }
}

#[test]
fn the_speakers_that_a_host_asks_for_are_the_ones_it_gets_back() {
    use SpeakerArr::*;
    let _claim = beside_others();
    let processor = Instance::new().processor;
    // SAFETY: each pointer is to one arrangement.
    let ask = |mut input, mut output| unsafe {
        let result = processor.setBusArrangements(&mut input, 1, &mut output, 1);
        processor.getBusArrangement(0, 0, &mut input);
        processor.getBusArrangement(1, 0, &mut output);
        (result, input, output)
    };
    for speakers in [kMono, kStereo, k30Cine, k40Music, kAmbi1stOrderACN, k50, k51, k61Cine, k70Music, k71Music] {
        assert_eq!(ask(speakers, speakers), (kResultOk, speakers, speakers));
    }
    assert_eq!(ask(kMono, kStereo), (kResultFalse, k71Music, k71Music));
}

#[test]
fn the_tail_and_an_edit_can_be_read_before_the_first_block() {
    let _claim = beside_others();
    let instance = Instance::new();
    instance.start();
    let lambda = instance.parameter(1).unwrap();
    // SAFETY: these may be called at any time, and all zeros is a block without audio or events.
    unsafe {
        assert_eq!(instance.processor.getTailSamples() as usize, quietude::engine::latency_samples(RATE));
        assert_eq!(instance.parameter(instance.controller.getParameterCount()), None);

        let before = instance.controller.getParamNormalized(lambda);
        instance.controller.setParamNormalized(lambda, 0.875);
        assert_eq!(instance.controller.getParamNormalized(lambda), 0.875);
        // From the next block on, the value is whatever the host sent with it: here, nothing.
        instance.processor.process(&mut std::mem::zeroed());
        assert_eq!(instance.controller.getParamNormalized(lambda), before);
    }
}

/// A failure here aborts the test program, as it would a host.
#[test]
fn instances_can_be_removed_straight_after_a_burst_of_changes_from_another_thread() {
    let _claim = beside_others();
    for _ in 0..50 {
        for instance in [Instance::new(), Instance::new()] {
            let lambda = instance.parameter(1).unwrap();
            // SAFETY: any value may be set.
            let set = |step: u16| unsafe { instance.controller.setParamNormalized(lambda, f64::from(step % 2)) };
            let results = std::thread::scope(|scope| scope.spawn(|| (0..2_000).map(set).collect::<Vec<_>>()).join());
            assert_eq!(results.unwrap(), [kResultOk; 2_000]);
        }
    }
}

/// A failure here aborts the test program, as it would a host. No window has the id 1, so each attempt is refused.
#[cfg(target_os = "linux")]
#[test]
fn the_window_can_be_attached_and_removed_during_automation() {
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    use nice_plug::wrapper::vst3::vst3::Steinberg::{IPlugViewTrait, kPlatformTypeX11EmbedWindowID};

    let _claim = beside_others();
    let (instance, is_done) = (Instance::new(), AtomicBool::new(false));
    let lambda = instance.parameter(1).unwrap();
    // SAFETY: any value may be set, and the view is used on the thread that made the instance.
    std::thread::scope(|scope| unsafe {
        scope.spawn(|| {
            for value in [0.0, 1.0].into_iter().cycle().take_while(|_| !is_done.load(Relaxed)) {
                instance.controller.setParamNormalized(lambda, value);
                std::thread::sleep(std::time::Duration::from_micros(20));
            }
            instance.controller.setParamNormalized(lambda, 0.25);
        });
        let view = ComPtr::from_raw(instance.controller.createView(ViewType::kEditor)).unwrap();
        for _ in 0..20 {
            view.attached(std::ptr::without_provenance_mut(1), kPlatformTypeX11EmbedWindowID);
            view.removed();
        }
        is_done.store(true, Relaxed);
    });
    // SAFETY: any parameter may be read.
    assert_eq!(unsafe { instance.controller.getParamNormalized(lambda) }, 0.25);
}
