//! What the host holds while a window is open. Runs on the host's main thread, and waits when the window closes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use nice_plug::editor::dpi::NativeSize;
use nice_plug::editor::{EditorHandle, ParentWindowHandle, SpawnedEditor};
use nice_plug_egui::{EguiEditorHandle, baseview};

use super::feed::Switch;

/// What a window tells the host's side about itself once it is built, which on Windows can be well after it is asked for.
#[derive(Default)]
pub(super) struct Link {
    feed: OnceLock<Switch>,
    /// The window's thread in `/proc`, where it stays exactly as long as it runs. Only on Linux does it have its own.
    thread_entry: OnceLock<PathBuf>,
}

impl Link {
    /// Call it on the window's thread.
    pub(super) fn connect(&self, feed: Switch) {
        self.feed.get_or_init(|| feed);
        if cfg!(target_os = "linux")
            && let Ok(entry) = Path::new("/proc/thread-self").canonicalize()
        {
            self.thread_entry.get_or_init(|| entry);
        }
    }

    fn set_shown(&self, shown: bool) {
        if let Some(feed) = self.feed.get() {
            feed.set(shown);
        }
    }
}

/// An open window. Once it has been dropped, its threads are gone and the plugin can be unloaded.
pub struct Window {
    native: baseview::Window,
    /// Dropped after `native`, which tells the thread to stop.
    _joiner: Joiner,
}

/// Waits for the window's thread when dropped. baseview 0.4 usually fails to join it under X11.
struct Joiner(Arc<Link>);

impl Drop for Joiner {
    fn drop(&mut self) {
        // The thread may be inside a call to the host, which may be waiting for us.
        let deadline = Instant::now() + Duration::from_secs(5);
        while self.0.thread_entry.get().is_some_and(|entry| entry.exists()) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

/// egui's open window as ours.
pub(super) fn wrap(spawned: SpawnedEditor<EguiEditorHandle>, link: Arc<Link>) -> SpawnedEditor<Handle> {
    let window = Window { native: spawned.window, _joiner: Joiner(Arc::clone(&link)) };
    SpawnedEditor { handle: Handle { egui: spawned.handle, link }, window }
}

/// The host's controls for an open window. It is egui's, except that a hidden window stops its feed.
pub struct Handle {
    egui: EguiEditorHandle,
    link: Arc<Link>,
}

impl EditorHandle for Handle {
    type Window = Window;
    type Error = baseview::Error;

    fn show(&self, window: &Window) -> Result<(), Self::Error> {
        self.link.set_shown(true);
        self.egui.show(&window.native)
    }

    fn hide(&self, window: &Window) -> Result<(), Self::Error> {
        self.link.set_shown(false);
        self.egui.hide(&window.native)
    }

    fn run_until_closed(window: Window) -> Result<(), Self::Error> {
        EguiEditorHandle::run_until_closed(window.native)
    }

    fn set_parent(&self, parent: ParentWindowHandle, window: &Window) -> Result<(), Self::Error> {
        self.egui.set_parent(parent, &window.native)
    }

    fn set_size(&self, size: NativeSize<u32>, window: &Window) -> Result<(), Self::Error> {
        self.egui.set_size(size, &window.native)
    }

    fn adjust_size(&self, size: NativeSize<u32>, window: &Window) -> Option<NativeSize<u32>> {
        self.egui.adjust_size(size, &window.native)
    }

    fn set_fallback_scale_factor(&self, scale: f64, window: &Window) -> Result<(), Self::Error> {
        self.egui.set_fallback_scale_factor(scale, &window.native)
    }

    fn host_main_thread_callback(&self, window: &Window) {
        self.egui.host_main_thread_callback(&window.native);
    }

    fn state_changed(&self) {
        self.egui.state_changed();
    }

    fn param_value_changed(&self, id: &str, value: f32) {
        self.egui.param_value_changed(id, value);
    }

    fn param_modulation_changed(&self, id: &str, offset: f32) {
        self.egui.param_modulation_changed(id, offset);
    }
}
