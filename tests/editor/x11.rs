//! A host's window under X11: it embeds a plugin's editor, moves the real pointer, and takes pictures.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use clack_extensions::gui::{GuiApiType, GuiConfiguration, GuiSize, PluginGui, Window};
use egui::{Pos2, Vec2};
use quietude_clap_host::Plugin;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    ConfigureWindowAux, ConnectionExt, CreateGCAux, CreateWindowAux, ImageFormat, Rectangle, SubwindowMode, WindowClass,
};
use x11rb::rust_connection::RustConnection;

/// An open editor, at the top left of the screen. The host's window goes with its connection.
pub struct Frame {
    connection: RustConnection,
    window: u32,
    gui: PluginGui,
    /// In pixels.
    pub size: Vec2,
}

impl Frame {
    pub fn open(plugin: &mut Plugin, scale: f64) -> Self {
        let (connection, screen) = x11rb::connect(None).expect("a display; run under xvfb-run");
        let screen = &connection.setup().roots[screen];
        assert!(screen.width_in_pixels >= 1920 && screen.height_in_pixels >= 1200, "the screen must be 1920x1200x24");
        let window = connection.generate_id().unwrap();
        let (class, options) = (WindowClass::INPUT_OUTPUT, CreateWindowAux::new());
        connection.create_window(0, window, screen.root, 0, 0, 1, 1, 0, class, 0, &options).unwrap();
        connection.map_window(window).unwrap().check().unwrap();

        let gui: PluginGui = plugin.instance().plugin_shared_handle().get_extension().expect("an editor");
        let handle = plugin.instance().plugin_handle();
        gui.create(&handle, GuiConfiguration { api_type: GuiApiType::X11, is_floating: false }).unwrap();
        gui.set_scale(&handle, scale).unwrap();
        // SAFETY: the window lives until `close` has destroyed the editor.
        unsafe { gui.set_parent(&handle, Window::from_x11_handle(window.into())) }.unwrap();
        let mut frame = Self { connection, window, gui, size: Vec2::ZERO };
        frame.fit(plugin);
        frame.show(plugin, true);
        frame
    }

    pub fn close(self, plugin: &mut Plugin) {
        self.gui.destroy(&plugin.instance().plugin_handle());
    }

    pub fn show(&self, plugin: &mut Plugin, shown: bool) {
        let handle = plugin.instance().plugin_handle();
        if shown { self.gui.show(&handle) } else { self.gui.hide(&handle) }.unwrap();
    }

    /// Resizes as a host's own frame does, to the nearest size that the editor accepts.
    pub fn resize(&mut self, plugin: &mut Plugin, size: Vec2) {
        let handle = plugin.instance().plugin_handle();
        let size = self.gui.adjust_size(&handle, GuiSize { width: size.x as u32, height: size.y as u32 }).unwrap();
        self.gui.set_size(&handle, size).unwrap();
        self.fit(plugin);
    }

    /// Takes the size that the editor reports.
    pub fn fit(&mut self, plugin: &mut Plugin) {
        plugin.instance().call_on_main_thread_callback();
        let GuiSize { width, height } = self.gui.get_size(&plugin.instance().plugin_handle()).unwrap();
        let size = ConfigureWindowAux::new().width(width).height(height);
        self.connection.configure_window(self.window, &size).unwrap().check().unwrap();
        self.size = Vec2::new(width as f32, height as f32);
    }

    /// Red, green and blue for each pixel, row by row.
    pub fn pixels(&self) -> Vec<[u8; 3]> {
        let (width, height) = (self.size.x as u16, self.size.y as u16);
        let image = self.connection.get_image(ImageFormat::Z_PIXMAP, self.window, 0, 0, width, height, !0).unwrap();
        image.reply().unwrap().data.chunks(4).map(|pixel| [pixel[2], pixel[1], pixel[0]]).collect()
    }

    /// Whether the editor has drawn itself as far as its last pixel.
    pub fn is_drawn(&self) -> bool {
        let pixels = self.pixels();
        pixels[0] != [0; 3] && pixels.last() == pixels.first()
    }

    /// Blackens the first pixel, until the editor next draws.
    pub fn smudge(&self) {
        let pen = self.connection.generate_id().unwrap();
        let options = CreateGCAux::new().foreground(0).subwindow_mode(SubwindowMode::INCLUDE_INFERIORS);
        self.connection.create_gc(pen, self.window, &options).unwrap();
        let pixel = Rectangle { x: 0, y: 0, width: 1, height: 1 };
        self.connection.poly_fill_rectangle(self.window, pen, &[pixel]).unwrap().check().unwrap();
    }

    /// Saves a picture as `target/tmp/editor/NAME.png`, and returns its pixels.
    pub fn capture(&self, name: &str) -> Vec<[u8; 3]> {
        let pixels = self.pixels();
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("editor");
        fs::create_dir_all(&folder).unwrap();
        let file = File::create(folder.join(name).with_extension("png")).unwrap();
        let mut encoder = png::Encoder::new(file, self.size.x as u32, self.size.y as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
        pixels
    }
}

/// Moves the pointer to `place`, then does `actions` in xdotool's words.
pub fn mouse(place: Pos2, actions: &str) {
    let words = format!("mousemove {:.0} {:.0} {actions}", place.x, place.y);
    assert!(Command::new("xdotool").args(words.split_whitespace()).status().expect("xdotool is installed").success());
}
