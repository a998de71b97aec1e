//! The VST3 entry points and factory. They stand in for nice-plug's so that hosts get a [`Component`].
//! Main thread; allocates.

#![allow(non_snake_case, reason = "VST3 fixes these names")]

mod component;
mod edits;
pub(super) mod notices;
pub(super) mod twins;

use std::ffi::c_void;

use component::Component;
use nice_plug::wrapper::vst3::vst3::Steinberg::*;
use nice_plug::wrapper::vst3::vst3::{Class, ComWrapper};
use nice_plug::wrapper::vst3::{PluginInfo, Vst3Plugin};

use super::Quietude;

struct Factory(PluginInfo);

impl Class for Factory {
    type Interfaces = (IPluginFactory3,);
}

/// Gives the host a description of class `index`, of which there is one.
///
/// # Safety
/// `out` must be null or writable.
unsafe fn describe<T>(index: int32, out: *mut T, description: T) -> tresult {
    if index != 0 || out.is_null() {
        return kInvalidArgument;
    }
    // SAFETY: the caller's promise.
    unsafe { out.write(description) };
    kResultOk
}

impl IPluginFactoryTrait for Factory {
    unsafe fn getFactoryInfo(&self, info: *mut PFactoryInfo) -> tresult {
        // SAFETY: the host passes room for the answer.
        unsafe { describe(0, info, self.0.create_factory_info()) }
    }

    unsafe fn countClasses(&self) -> int32 {
        1
    }

    unsafe fn getClassInfo(&self, index: int32, info: *mut PClassInfo) -> tresult {
        // SAFETY: the host passes room for the answer.
        unsafe { describe(index, info, self.0.create_class_info()) }
    }

    unsafe fn createInstance(&self, class: FIDString, interface: FIDString, out: *mut *mut c_void) -> tresult {
        // SAFETY: an id is 16 bytes.
        let is_ours = unsafe { class.cast::<[u8; 16]>().as_ref() } == Some(&Quietude::PLATFORM_VST3_CLASS_ID);
        if !is_ours || interface.is_null() || out.is_null() {
            return kInvalidArgument;
        }
        let Some(instance) = ComWrapper::new(Component::new()).to_com_ptr::<FUnknown>() else { return kNoInterface };
        // SAFETY: `instance` is alive, and the query takes a reference of its own for the host.
        unsafe { ((*(*instance.as_ptr()).vtbl).queryInterface)(instance.as_ptr(), interface.cast(), out) }
    }
}

impl IPluginFactory2Trait for Factory {
    unsafe fn getClassInfo2(&self, index: int32, info: *mut PClassInfo2) -> tresult {
        // SAFETY: the host passes room for the answer.
        unsafe { describe(index, info, self.0.create_class_info_2()) }
    }
}

impl IPluginFactory3Trait for Factory {
    unsafe fn getClassInfoUnicode(&self, index: int32, info: *mut PClassInfoW) -> tresult {
        // SAFETY: the host passes room for the answer.
        unsafe { describe(index, info, self.0.create_class_info_unicode()) }
    }

    unsafe fn setHostContext(&self, _context: *mut FUnknown) -> tresult {
        kResultOk
    }
}

/// The factory, with one reference that the host releases.
#[unsafe(no_mangle)]
pub extern "system" fn GetPluginFactory() -> *mut IPluginFactory {
    nice_plug::wrapper::setup_logger::<Quietude>();
    let factory = ComWrapper::new(Factory(PluginInfo::for_plugin::<Quietude>()));
    factory.to_com_ptr().map_or(std::ptr::null_mut(), |factory| factory.into_raw())
}

/// Hosts require this call when they load the library. There is nothing to set up.
#[cfg_attr(windows, unsafe(export_name = "InitDll"))]
#[cfg_attr(target_os = "macos", unsafe(export_name = "bundleEntry"))]
#[cfg_attr(all(unix, not(target_os = "macos")), unsafe(export_name = "ModuleEntry"))]
extern "system" fn enter(#[cfg(unix)] _library: *mut c_void) -> bool {
    true
}

/// And this one before they unload it. Every thread has ended with the last instance.
#[cfg_attr(windows, unsafe(export_name = "ExitDll"))]
#[cfg_attr(target_os = "macos", unsafe(export_name = "bundleExit"))]
#[cfg_attr(all(unix, not(target_os = "macos")), unsafe(export_name = "ModuleExit"))]
extern "system" fn exit() -> bool {
    true
}
