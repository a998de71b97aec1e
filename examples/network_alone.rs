//! Auto without its learner, for the ablation in `bench/`: every WAV file of a folder, at the largest reduction.
//!
//! `cargo run --release --example network_alone -- INPUT_FOLDER OUTPUT_FOLDER [--stream]`. Files are mono, 32-bit float.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use quietude::Settings;
use quietude::engine::MAX_REDUCTION_DB;
use quietude::model::Library;
use quietude::render::{Clip, Options, denoise_with};
use quietude::train::blank_rules;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (input, output, stream) = match &arguments[..] {
        [input, output] => (input, Path::new(output), false),
        [input, output, flag] if flag == "--stream" => (input, Path::new(output), true),
        _ => return Err("usage: network_alone INPUT_FOLDER OUTPUT_FOLDER [--stream]".into()),
    };
    let library = Arc::new(Library { rules: blank_rules(), ..Library::clone(&Library::shipped()) });
    let settings = Settings { reduction_db: MAX_REDUCTION_DB, ..Settings::DEFAULT };
    let options = Options { settings, stream, ..Options::default() };

    // A new folder cannot hold anything that would be overwritten.
    std::fs::create_dir(output)?;
    for entry in std::fs::read_dir(input)? {
        let entry = entry?;
        let reader = hound::WavReader::open(entry.path())?;
        let spec = reader.spec();
        if spec.channels != 1 {
            return Err(format!("{} is not mono", entry.path().display()).into());
        }
        let noisy = Clip { rate: spec.sample_rate, channels: vec![reader.into_samples().collect::<Result<_, _>>()?] };
        let mut writer = hound::WavWriter::create(output.join(entry.file_name()), spec)?;
        for &sample in &denoise_with(&library, &noisy, &options)?.channels[0] {
            writer.write_sample(sample)?;
        }
        writer.finalize()?;
    }
    Ok(())
}
