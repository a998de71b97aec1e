//! Denoises one file through the library, keeping its metadata:
//! `cargo run --release --example denoise -- examples/noisy.wav clean.wav`

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};

use quietude::Settings;
use quietude::audio_file::{AudioFile, Channels, Signal, Writer, split};
use quietude::render::Options;

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<_> = std::env::args_os().skip(1).collect();
    let [input, output] = &paths[..] else { return Err("give an input, and the name of a new WAV file".into()) };

    let file = AudioFile::open(input)?;
    let options = Options { settings: Settings { reduction_db: 18.0, ..Settings::default() }, ..Options::default() };
    let mut stream = BufWriter::new(File::create_new(output)?);
    let outputs = vec![(Signal::Voice, Writer::wav(&file, &mut stream)?)];
    let outcome = split(&Channels::all(&file), &options, outputs, &|_frames_done| {})?;
    stream.flush()?;

    if let Some(noise_dbfs) = outcome.summary.noise_dbfs {
        println!("The noise was at {noise_dbfs:.1} dBFS.");
    }
    Ok(())
}
