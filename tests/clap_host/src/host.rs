//! What the plugin can ask of this host. Any thread; no allocation.

use clack_extensions::gui::{GuiSize, HostGui, HostGuiImpl};
use clack_host::prelude::*;

/// A host that allows an editor to do what it asks, and acts on no request by itself.
pub struct Host;

impl HostHandlers for Host {
    type Shared<'a> = Self;
    type MainThread<'a> = ();
    type AudioProcessor<'a> = ();

    fn declare_extensions(builder: &mut HostExtensions<Self>, _shared: &Self) {
        builder.register::<HostGui>();
    }
}

impl SharedHandler<'_> for Host {
    fn request_restart(&self) {}

    fn request_process(&self) {}

    fn request_callback(&self) {}
}

impl HostGuiImpl for Host {
    fn resize_hints_changed(&self) {}

    fn request_resize(&self, _size: GuiSize) -> Result<(), HostError> {
        Ok(())
    }

    fn request_show(&self) -> Result<(), HostError> {
        Ok(())
    }

    fn request_hide(&self) -> Result<(), HostError> {
        Ok(())
    }

    fn closed(&self, _was_destroyed: bool) {}
}
