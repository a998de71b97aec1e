//! Draws two spectrograms, one above the other, on one scale of time and level. It uses the rayon pool; its time and
//! memory do not depend on the files' lengths.

use std::io;

use anyhow::Result;
use font8x8::legacy::BASIC_LEGACY;
use rayon::prelude::*;

use crate::dsp::{Analyser, BANDS, Bands, FULL_SCALE_POWER, band_centre_hz};
use crate::render::Source;

const COLUMNS: usize = 1200;
const ROWS: usize = BANDS * 3 / 2;
const LEFT: usize = 64;
const TITLE: usize = 24;
const PANEL: usize = TITLE + ROWS;
const WIDTH: usize = LEFT + COLUMNS + 88;
const HEIGHT: usize = 2 * PANEL + 28;
const GLYPH: usize = 8;
/// The level drawn as black. Full scale is white.
const FLOOR_DB: f32 = -110.0;
/// A column of a long file is the mean of this many windows spread over it.
const MOST_WINDOWS: u64 = 8;

type Colour = [u8; 3];
const INK: Colour = [220; 3];
const PAPER: Colour = [24; 3];

/// The bytes of a PNG file.
pub fn compare(before: &dyn Source, after: &dyn Source) -> Result<Vec<u8>> {
    let seconds = [before, after].map(|source| source.frames() as f64 / f64::from(source.rate()));
    let seconds = seconds[0].max(seconds[1]).max(0.1);
    let nyquist_hz = before.rate().max(after.rate()) as f32 / 2.0;
    let bands = (0..BANDS).take_while(|&band| band_centre_hz(band) <= nyquist_hz).count();

    let mut canvas = Canvas(vec![PAPER; WIDTH * HEIGHT]);
    for (top, title, source) in [(TITLE, "Before", before), (PANEL + TITLE, "After", after)] {
        canvas.text(LEFT, top - 2 * GLYPH + 2, title);
        for (column, power) in spectrogram(source, seconds)?.iter().enumerate() {
            for row in 0..ROWS {
                let db = 10.0 * (power[row * bands / ROWS] / FULL_SCALE_POWER).log10();
                canvas.fill(LEFT + column, top + ROWS - 1 - row, (1, 1), shade(db));
            }
        }
        for khz in [1, 2, 3, 4, 8, 16] {
            if let Some(band) = (0..bands).find(|&band| band_centre_hz(band) >= khz as f32 * 1000.0) {
                let y = top + ROWS - 1 - band * ROWS / bands;
                canvas.fill(LEFT - 4, y, (4, 1), INK);
                canvas.text(GLYPH, y - GLYPH / 2, &format!("{khz:>2} kHz"));
            }
        }
    }
    canvas.time_axis(seconds);
    canvas.legend();
    canvas.into_png()
}

/// The channels' mean power in each column.
fn spectrogram(source: &dyn Source, seconds: f64) -> io::Result<Vec<Bands>> {
    let column_frames = seconds * f64::from(source.rate()) / COLUMNS as f64;
    let column_power = |analyser: &mut Analyser, column: usize| {
        let len = analyser.window_samples();
        let windows = ((2.0 * column_frames) as u64 / len as u64).clamp(1, MOST_WINDOWS);
        let mut mean = [0.0; BANDS];
        for window in 0..windows {
            let centre = (column as f64 + (window as f64 + 0.5) / windows as f64) * column_frames;
            for channel in read_padded(source, centre as i64 - len as i64 / 2, len)? {
                let power = analyser.band_power(&channel);
                mean.iter_mut()
                    .zip(power)
                    .for_each(|(mean, power)| *mean += power / (windows as usize * source.channels()) as f32);
            }
        }
        Ok(mean)
    };
    (0..COLUMNS).into_par_iter().map_init(|| Analyser::new(source.rate()), column_power).collect()
}

/// Reads `len` frames, with silence where they lie outside the source.
fn read_padded(source: &dyn Source, start: i64, len: usize) -> io::Result<Vec<Vec<f32>>> {
    let [first, end] = [start, start + len as i64].map(|frame| frame.clamp(0, source.frames() as i64));
    let mut channels = vec![vec![0.0; len]; source.channels()];
    if first < end {
        let inside = (first - start) as usize..(end - start) as usize;
        source.read(
            first as u64,
            &mut channels.iter_mut().map(|channel| &mut channel[inside.clone()]).collect::<Vec<_>>(),
        )?;
    }
    Ok(channels)
}

/// Lightness rises steadily with level, so the picture also reads in grey.
fn shade(db: f32) -> Colour {
    const STOPS: [[f32; 3]; 6] =
        [[0., 0., 0.], [36., 20., 96.], [140., 36., 124.], [232., 96., 60.], [252., 208., 84.], [255., 255., 255.]];
    let position = (1.0 - db / FLOOR_DB).clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
    let below = (position as usize).min(STOPS.len() - 2);
    std::array::from_fn(|c| {
        (STOPS[below][c] + (position - below as f32) * (STOPS[below + 1][c] - STOPS[below][c])) as u8
    })
}

struct Canvas(Vec<Colour>);

impl Canvas {
    fn fill(&mut self, x: usize, y: usize, (width, height): (usize, usize), colour: Colour) {
        for row in self.0.chunks_exact_mut(WIDTH).skip(y).take(height) {
            row[x.min(WIDTH)..(x + width).min(WIDTH)].fill(colour);
        }
    }

    fn text(&mut self, x: usize, y: usize, ascii: &str) {
        for (index, letter) in ascii.bytes().enumerate() {
            for (row, bits) in BASIC_LEGACY[usize::from(letter)].into_iter().enumerate() {
                for bit in (0..GLYPH).filter(|bit| bits >> bit & 1 == 1) {
                    self.fill(x + index * GLYPH + bit, y + row, (1, 1), INK);
                }
            }
        }
    }

    fn time_axis(&mut self, seconds: f64) {
        let steps_ms =
            [20, 50, 100, 200, 500].into_iter().chain([1, 2, 5, 10, 30, 60, 120, 300, 600, 1800].map(|s| s * 1000));
        let step_ms =
            steps_ms.chain((1..).map(|hours| hours * 3_600_000)).find(|&ms: &u64| ms as f64 >= seconds * 1000.0 / 14.0);
        let step_ms = step_ms.expect("the steps have no end");
        for ms in (0..=(seconds * 1000.0) as u64).step_by(step_ms as usize) {
            let x = LEFT + (ms as f64 / 1000.0 / seconds * (COLUMNS - 1) as f64) as usize;
            let label =
                if step_ms < 60_000 { format!("{} s", ms as f64 / 1000.0) } else { format!("{} min", ms / 60_000) };
            self.fill(x, 2 * PANEL, (1, 4), INK);
            self.text(x - label.len() * GLYPH / 2, 2 * PANEL + GLYPH + 2, &label);
        }
    }

    fn legend(&mut self) {
        let x = LEFT + COLUMNS + 12;
        for row in 0..ROWS {
            self.fill(x, TITLE + row, (12, 1), shade(FLOOR_DB * row as f32 / ROWS as f32));
        }
        for db in (0..=-FLOOR_DB as usize).step_by(20) {
            self.text(x + 16, TITLE + db * ROWS / -FLOOR_DB as usize - GLYPH / 2, &format!("{} dB", -(db as i32)));
        }
    }

    fn into_png(self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, WIDTH as u32, HEIGHT as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.0.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}
