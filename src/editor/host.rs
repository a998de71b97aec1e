//! Parameter changes, told to the host as complete gestures. Runs on the window's thread, and does not allocate.

use std::cell::Cell;
use std::sync::Arc;

use egui::{Pos2, Vec2};
use nice_plug::context::gui::GuiContext;
use nice_plug::params::internals::ParamPtr;
use nice_plug::prelude::{FloatParam, Param};

use crate::plugin::QuietudeParams;

/// A control that the pointer is holding.
#[derive(Clone, Copy)]
struct Grip {
    param: ParamPtr,
    pointer: Pos2,
    /// Normalised, and not snapped to the parameter's steps, so that slow movements add up. The parameter itself
    /// follows only when the host next processes audio.
    value: f32,
}

/// The parameters, and the host that hears of changes to them.
pub struct Host {
    pub params: Arc<QuietudeParams>,
    context: GuiContext,
    grip: Cell<Option<Grip>>,
}

impl Host {
    pub fn new(params: Arc<QuietudeParams>, context: GuiContext) -> Self {
        Self { params, context, grip: Cell::new(None) }
    }

    /// Sets `param` in a gesture of its own, after ending any drag.
    pub fn set<P: Param>(&self, param: &P, value: P::Plain) {
        self.release();
        let setter = self.context.param_setter();
        setter.begin_set_parameter(param);
        setter.set_parameter(param, value);
        setter.end_set_parameter(param);
    }

    /// Whether a drag of `param` is under way.
    pub fn holds(&self, param: &FloatParam) -> bool {
        self.grip_on(param).is_some()
    }

    /// Begins a drag of `param`. Touch automation holds from here, before any movement.
    pub fn grab(&self, param: &FloatParam, pointer: Pos2) {
        self.release();
        self.context.param_setter().begin_set_parameter(param);
        self.grip.set(Some(Grip { param: param.as_ptr(), pointer, value: param.unmodulated_normalized_value() }));
    }

    /// Follows the pointer. `per_point` is the normalised change for a point of movement along each axis.
    pub fn drag(&self, param: &FloatParam, pointer: Pos2, per_point: Vec2) {
        let Some(grip) = self.grip_on(param) else { return };
        let value = (grip.value + (pointer - grip.pointer).dot(per_point)).clamp(0.0, 1.0);
        self.grip.set(Some(Grip { pointer, value, ..grip }));
        if param.preview_plain(value) != param.preview_plain(grip.value) {
            self.context.param_setter().set_parameter(param, param.preview_plain(value));
        }
    }

    /// Ends the drag, if there is one.
    pub fn release(&self) {
        if let Some(grip) = self.grip.take() {
            // SAFETY: the pointer is to a field of `self.params`, which is alive.
            unsafe { self.context.raw_end_set_parameter(grip.param) };
        }
    }

    /// Tells the host that the project has changed, after a change to the kept profile.
    pub fn mark_dirty(&self) {
        self.params.mark_dirty(&self.context.param_setter());
    }

    fn grip_on(&self, param: &FloatParam) -> Option<Grip> {
        self.grip.get().filter(|grip| grip.param == param.as_ptr())
    }
}

impl Drop for Host {
    /// A window that closes in mid-drag must not leave the host writing automation.
    fn drop(&mut self) {
        self.release();
    }
}
