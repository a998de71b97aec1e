//! The editor as the plugin framework sees it. Runs on the host's main thread and the window's, and allocates.
//!
//! nice-plug-egui fixes its size before any state is loaded, and never reports that its window has closed. So each
//! window gets a new one of its editors, at the saved size, whose contents are dropped with the window.

use std::error::Error;
use std::str::FromStr;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use atomic_float::AtomicF64;
use egui::Vec2;
use nice_plug::context::gui::GuiContext;
use nice_plug::editor::dpi::{LogicalSize, NativeSize};
use nice_plug::editor::{self, HostMethods, ParentWindowHandle, ResizeHint, SpawnedEditor};
use nice_plug_egui::baseview::{HandlerError, WindowSize};
use nice_plug_egui::{
    EguiEditorState, EguiNiceSettings, Frame, Key, KeyCapture, NiceEguiApp, RepaintNotifier, create_egui_editor,
};

use super::handle::{Handle, Link, wrap};
use super::profiles::Profiles;
use super::view::View;
use crate::plugin::QuietudeParams;

/// The keys that operate a focused control, by their W3C names. All others stay the host's shortcuts.
const CONTROL_KEYS: [&str; 7] = ["Tab", "Enter", "Escape", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"];

/// The editor of the plugin with these parameters. It does nothing until a host opens it.
pub fn create(params: Arc<QuietudeParams>) -> Editor {
    Editor(Arc::new(Shared { params, profiles: Arc::default(), scale: AtomicF64::new(1.0) }))
}

/// The plugin's editor.
pub struct Editor(Arc<Shared>);

/// What outlasts a window.
struct Shared {
    params: Arc<QuietudeParams>,
    profiles: Arc<Mutex<Profiles>>,
    /// Pixels per point, as last seen.
    scale: AtomicF64,
}

impl Shared {
    /// The saved size, within the limits.
    fn size(&self) -> LogicalSize<f32> {
        let saved = self.params.editor_size.get().map(|size| Vec2::from(size.map(|points| points as f32)));
        logical(saved.unwrap_or(View::USUAL).clamp(View::SMALLEST, View::LARGEST))
    }
}

fn logical(size: Vec2) -> LogicalSize<f32> {
    LogicalSize::new(size.x, size.y)
}

impl editor::Editor for Editor {
    type Handle = Handle;

    fn spawn(
        &self,
        parent: Option<ParentWindowHandle>,
        wait_for_parent: bool,
        fallback_scale: Option<f64>,
        context: GuiContext,
        host: Option<HostMethods>,
    ) -> Result<SpawnedEditor<Handle>, Box<dyn Error>> {
        let state = EguiEditorState::from_size(self.0.size(), 1.0);
        let settings = EguiNiceSettings::new().with_tile("Quietude").with_resize_hint(self.resize_hint());
        let link = Arc::<Link>::default();
        let app = App { shared: Arc::clone(&self.0), link: Arc::clone(&link), view: None };
        let editor = create_egui_editor(state, RepaintNotifier::new(), settings, app).ok_or("egui has no editor")?;
        let spawned = editor.spawn(parent, wait_for_parent, fallback_scale, context, host)?;
        self.0.scale.store(spawned.window.size().scale_factor, Ordering::Relaxed);
        Ok(wrap(spawned, link))
    }

    fn size(&self) -> NativeSize<u32> {
        NativeSize::from_size(self.0.size().into(), self.0.scale.load(Ordering::Relaxed))
    }

    fn resize_hint(&self) -> ResizeHint {
        ResizeHint::RESIZABLE.with_min_max_logical_size(Some(logical(View::SMALLEST)), Some(logical(View::LARGEST)))
    }
}

struct App {
    shared: Arc<Shared>,
    link: Arc<Link>,
    view: Option<View>,
}

impl NiceEguiApp for App {
    fn build(&mut self, ctx: egui::Context, host: GuiContext, _: &mut Frame) -> Result<(), HandlerError> {
        let view = self.view.insert(View::new(Arc::clone(&self.shared.params), host, &ctx)?);
        view.resume(Arc::clone(&self.shared.profiles));
        self.link.connect(view.switch());
        Ok(())
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut Frame) {
        if let Some(view) = &mut self.view {
            view.show(ui);
        }
        let typing = ui.ctx().text_edit_focused();
        frame.set_key_capture(if typing {
            KeyCapture::CaptureAll
        } else {
            KeyCapture::CaptureKeys(CONTROL_KEYS.into_iter().flat_map(Key::from_str).collect())
        });
    }

    fn resized(&mut self, size: WindowSize) {
        self.shared.scale.store(size.scale_factor, Ordering::Relaxed);
        self.shared.params.editor_size.set(size.logical.cast::<u32>().into());
    }
}
