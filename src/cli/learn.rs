//! `quietude learn`: makes a profile and dictionary from the user's recordings. Main thread and the rayon pool; it
//! allocates, but not more for longer recordings.

use anyhow::{Context, Result, ensure};

use super::args::Learn;
use super::console::{Console, count, name};
use super::guard::Guard;
use super::inputs::{self, Input, has_extension};
use super::inspect::describe_noise;
use super::staging::Staged;
use super::tuning::{ChannelList, chosen};
use crate::model::Profile;
use crate::train::ProfileMaker;

pub fn run(args: &Learn, console: &Console) -> Result<()> {
    let output = &args.output;
    ensure!(
        has_extension(output, &[Profile::EXTENSION]),
        "{}: the name must end in .{}",
        name(output),
        Profile::EXTENSION
    );
    let inputs = inputs::gather(&args.inputs, &[], console)?;
    let target = Guard::new(inputs.iter().map(|input| input.path.as_path()))
        .claim(output, "the profile")?
        .free_unless(args.force)?;
    // A profile of only some of the recordings would pass for one of all, so any bad file ends the run.
    let maker = listen(&inputs.iter().collect::<Vec<_>>(), args.channels.as_ref(), console, Err)?;
    let stem = output.file_stem().unwrap_or_default().to_string_lossy();
    let profile = maker.finish(args.name.as_deref().unwrap_or(&stem))?;
    Staged::create(&target)?.save(&profile.to_bytes())?;
    console.tell(format!(
        "Wrote {} from {}: {}",
        name(output),
        count(inputs.len(), "file"),
        describe_noise(&profile.noise)
    ));
    Ok(())
}

/// Plays each input to one learner. `on_error` decides whether a bad one ends that.
pub fn listen(
    inputs: &[&Input],
    channels: Option<&ChannelList>,
    console: &Console,
    on_error: impl Fn(anyhow::Error) -> Result<()>,
) -> Result<ProfileMaker> {
    let bar = console.bar("Learning", inputs.iter().map(|input| input.weight()).sum());
    let mut maker = ProfileMaker::new();
    for input in inputs {
        let heard = input.open().and_then(|file| Ok(maker.add(&chosen(&file, channels)?)?));
        heard.with_context(|| input.name()).or_else(&on_error)?;
        bar.inc(input.weight());
    }
    Ok(maker)
}
