//! Two of nice-plug's VST3 objects on one set of parameters: one for the audio and one for the window.
//!
//! On Linux the framework reports automation to the window from a thread of its own, which aborts the host if that
//! window is just opening or closing. So the object that is automated never has a window, and the editor finds
//! changed values by itself. Main thread; allocates.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use nice_plug::wrapper::vst3::Wrapper;

use crate::plugin::{Quietude, QuietudeParams};

thread_local! {
    /// The framework makes plugins with no arguments. A destructor here would keep the library from unloading.
    static SHARED: RefCell<ManuallyDrop<Option<Arc<QuietudeParams>>>> = const { RefCell::new(ManuallyDrop::new(None)) };
}

/// The parameters for a new plugin: its own, unless it is a twin.
pub fn params() -> Arc<QuietudeParams> {
    SHARED.with_borrow(|shared| Option::clone(shared)).unwrap_or_default()
}

pub(super) fn create() -> [Wrapper<Quietude>; 2] {
    SHARED.with_borrow_mut(|shared| **shared = Some(Arc::default()));
    let twins = [Wrapper::new(), Wrapper::new()];
    SHARED.with_borrow_mut(|shared| **shared = None);
    twins
}
