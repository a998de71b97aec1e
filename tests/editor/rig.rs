//! An editor without a window, and the mouse and keyboard to operate it.

use std::sync::{PoisonError, RwLock, RwLockReadGuard};
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Role, Vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};
use quietude::editor::View;
use quietude::engine::{Method, Settings};

use crate::studio::{RATE, Studio};

/// Tests in real windows share one pointer and count the process's threads, so each runs alone.
pub static TURN: RwLock<()> = RwLock::new(());

/// The harness leaves this much around what it draws.
pub const MARGIN: Vec2 = Vec2::splat(8.0);

/// Calls `done` until it says so. Only a failing test waits for long.
#[track_caller]
pub fn wait_for(what: &str, mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < Duration::from_secs(60), "still waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub struct Rig {
    /// Its state is `None` once the editor has closed.
    pub harness: Harness<'static, Option<View>>,
    pub studio: Studio,
    _turn: RwLockReadGuard<'static, ()>,
}

impl Rig {
    pub fn new() -> Self {
        Self::sized(View::USUAL)
    }

    pub fn sized(size: Vec2) -> Self {
        let _turn = TURN.read().unwrap_or_else(PoisonError::into_inner);
        let builder = Harness::builder().with_size(size + 2.0 * MARGIN).with_step_dt(0.02).with_max_steps(100);
        let show = |ui: &mut egui::Ui, view: &mut Option<View>| view.iter_mut().for_each(|view| view.show(ui));
        let mut rig = Self { harness: builder.build_ui_state(show, None), studio: Studio::new(), _turn };
        rig.open();
        rig
    }

    pub fn open(&mut self) {
        let view = View::new(self.studio.params.clone(), self.studio.host(), &self.harness.ctx).unwrap();
        *self.harness.state_mut() = Some(view);
        self.settle();
    }

    pub fn close(&mut self) {
        *self.harness.state_mut() = None;
    }

    /// Handles the queued input, and lets menus open.
    pub fn settle(&mut self) {
        self.harness.run_steps(4);
    }

    pub fn settings(&self) -> Settings {
        self.studio.params.settings()
    }

    /// The control called `name`, as opposed to any text that reads the same.
    pub fn control<'a>(&'a self, name: &'a str) -> Node<'a> {
        let mut named = self.harness.query_all_by_label(name);
        // The Repeating layer comes after the method of that name.
        named.rfind(|node| node.accesskit_node().role() != Role::Label).unwrap_or_else(|| panic!("no {name}"))
    }

    /// Where a control is in the editor's window.
    pub fn place_of(&self, name: &str) -> Rect {
        self.control(name).rect().translate(-MARGIN)
    }

    /// The file dialog's text field for the folder (0) or the file's name (1).
    pub fn field(&self, index: usize) -> Node<'_> {
        self.harness.get_all_by_role(Role::TextInput).nth(index).unwrap()
    }

    /// All the text on the screen, apart from that of controls.
    pub fn texts(&self) -> Vec<String> {
        self.harness.query_all_by_role(Role::Label).filter_map(|node| node.value()).collect()
    }

    /// Whether any text or name on the screen holds `text`.
    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    #[track_caller]
    pub fn wait_to_see(&mut self, text: &str) {
        wait_for(text, || {
            self.harness.step();
            self.shows(text)
        });
    }

    /// Clicks, long enough after any earlier click not to make a double one.
    pub fn click(&mut self, name: &str) {
        self.pause(1.0);
        self.control(name).click();
        self.settle();
    }

    pub fn choose(&mut self, method: Method) {
        self.harness.get_by_role_and_label(Role::RadioButton, method.name()).click();
        self.settle();
    }

    /// Moves egui's clock on.
    pub fn pause(&mut self, seconds: f64) {
        self.harness.input_mut().time = Some(self.harness.ctx.input(|input| input.time) + seconds);
        self.harness.step();
    }

    /// A point on a control that no other lies over.
    pub fn grip(&self, name: &str) -> Pos2 {
        self.control(name).rect().lerp_inside([0.5, 0.25])
    }

    /// Presses at `from` and moves by `movement` in small steps, without letting go.
    pub fn hold(&mut self, from: Pos2, movement: Vec2) {
        self.harness.hover_at(from);
        self.harness.drag_at(from);
        for step in 1..=5 {
            self.harness.hover_at(from + movement * step as f32 / 5.0);
        }
        self.settle();
    }

    pub fn drag(&mut self, name: &str, movement: Vec2) {
        self.drag_from(self.grip(name), movement);
    }

    pub fn drag_from(&mut self, from: Pos2, movement: Vec2) {
        self.pause(1.0);
        self.hold(from, movement);
        self.harness.drop_at(from + movement);
        self.settle();
    }

    pub fn double_click(&mut self, name: &str) {
        self.pause(1.0);
        let (pos, modifiers) = (self.grip(name), Modifiers::NONE);
        self.harness.hover_at(pos);
        for pressed in [true, false, true, false] {
            self.harness.event(Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers });
        }
        self.settle();
    }

    pub fn press(&mut self, key: Key) {
        self.harness.key_press(key);
        self.settle();
    }

    /// Types into whatever has the focus, and presses `key`.
    pub fn type_and(&mut self, text: &str, key: Key) {
        self.harness.event(Event::Text(text.into()));
        self.press(key);
    }

    /// Plays audio a little at a time, as a host does.
    pub fn play(&mut self, samples: &[f32]) {
        for block in samples.chunks(RATE as usize / 2) {
            self.studio.play(block);
            std::thread::sleep(Duration::from_millis(20));
        }
        self.settle();
    }
}
