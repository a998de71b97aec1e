//! The CPU time of one frame of a busy editor, up to and including the triangles that the GPU is given.
//!
//! `cargo bench --bench editor`

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/editor/studio.rs"]
mod studio;

use std::time::Duration;

use cpu_time::{ProcessTime, ThreadTime};
use egui::{Context, Pos2, RawInput, Rect, Vec2};
use quietude::editor::View;
use quietude::engine::Method;
use studio::{RATE, Studio, scene};

const FRAMES: usize = 300;
const FRAMES_PER_SECOND: usize = 30;

fn main() {
    println!("| Method | Size | Median, ms | 99th percentile, ms | Feed thread, ms |\n|---|---|---|---|---|");
    for method in Method::ALL {
        for size in [View::USUAL, View::LARGEST] {
            let (mut costs, feed) = measure(method, size);
            costs.sort();
            let [median, worst, feed] =
                [costs[FRAMES / 2], costs[FRAMES * 99 / 100], feed].map(|cost| cost.as_secs_f64() * 1e3);
            println!("| {} | {} × {} | {median:.2} | {worst:.2} | {feed:.2} |", method.name(), size.x, size.y);
        }
    }
}

/// The cost of each frame on the window's thread, and the mean cost of a frame on the feed's.
fn measure(method: Method, size: Vec2) -> (Vec<Duration>, Duration) {
    let (mut studio, ctx, scene) = (Studio::new(), Context::default(), scene());
    let host = studio.host();
    host.param_setter().set_parameter(&studio.params.method, method);
    studio.play(&scene);
    let mut view = View::new(studio.params.clone(), host, &ctx).expect("a thread can be started");
    let mut frame = || {
        let start = ThreadTime::now();
        let input = RawInput { screen_rect: Some(Rect::from_min_size(Pos2::ZERO, size)), ..RawInput::default() };
        let mut output = ctx.run_ui(input, |ui| view.show(ui));
        std::hint::black_box(ctx.tessellate(std::mem::take(&mut output.shapes), 1.0));
        output.drop_without_applying_deltas();
        start.elapsed()
    };
    // The first frame loads the fonts.
    frame();

    let (process, thread) = (ProcessTime::now(), ThreadTime::now());
    let blocks = scene.chunks(RATE as usize / FRAMES_PER_SECOND).cycle().take(FRAMES);
    let costs = blocks.map(|block| {
        studio.play(block);
        std::thread::sleep(Duration::from_secs(1) / FRAMES_PER_SECOND as u32);
        frame()
    });
    (costs.collect(), process.elapsed().saturating_sub(thread.elapsed()) / FRAMES as u32)
}
