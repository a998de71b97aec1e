//! What a CLAP instance costs to make, to keep and to load. It runs first, while the plugin has unpacked nothing and
//! the heap has no freed memory that would hide growth.

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use quietude::Method;
use quietude::render::Clip;
use quietude::train::ProfileMaker;
use quietude_clap_host::{Audio, Pass, Plugin};

use crate::Bench;
use crate::machine::{quantile, resident_mb, wall_s};
use crate::material::{RATE, scene};
use crate::table::Target;

const COUNT: usize = 4;
/// Long enough to fill the learner's history and to find the patterns.
const PLAYED_S: usize = 20;

struct Instance {
    /// Declared first, because it must be dropped before its plugin.
    audio: Audio,
    plugin: Plugin,
    ready_ms: f64,
}

impl Instance {
    fn new(bench: &Bench, method: Method) -> Result<Self> {
        let start = std::time::Instant::now();
        let mut plugin = bench.plugin(method);
        plugin.set_offline(true);
        let audio = plugin.activate(RATE, 1).context("the plugin refuses mono")?;
        Ok(Self { audio, plugin, ready_ms: 1e3 * start.elapsed().as_secs_f64() })
    }
}

pub fn run(bench: &Bench) -> Result<()> {
    let (table, samples) = (&bench.table, scene(RATE, PLAYED_S));
    let (mut clip, mut alive) = ([samples.clone()], Vec::new());
    let mut add = |method, count| {
        let before_mb = resident_mb();
        let mut ready_ms = Vec::new();
        for _ in 0..count {
            let mut instance = Instance::new(bench, method)?;
            clip[0].copy_from_slice(&samples);
            instance.audio.run(&mut clip, &Pass::default());
            ready_ms.push(instance.ready_ms);
            alive.push(instance);
        }
        Ok((quantile(&ready_ms, 0.5), (resident_mb() - before_mb) / count as f64))
    };

    table.heading("A CLAP instance");
    let (first_ms, first_mb) = add(Method::Auto, 1)?;
    table.single("First in a process: ms to create and activate", first_ms, Target::AtMost(20.0));
    table.single("First in a process: MB, with the shared models and code", first_mb, Target::None);
    let further = table.each(|method| add(method, COUNT))?;
    table.row("Each further one: ms to create and activate", further.iter().map(|one| one.0), Target::AtMost(20.0));
    table.row("Each further one: MB after 20 s of audio", further.iter().map(|one| one.1), Target::AtMost(10.0));

    let plain = bench.clap.plugin().save();
    for (name, state) in [("parameters only", plain.clone()), ("with a profile", with_profile(&plain, samples)?)] {
        let mut times_ms = Vec::new();
        for Instance { plugin, .. } in &mut alive {
            let mut is_loaded = false;
            times_ms.push(1e3 * wall_s(|| is_loaded = plugin.load(&state)));
            ensure!(is_loaded, "the plugin refuses a state {name}");
        }
        let name = format!("ms to load a state, {name} ({} kB)", state.len().div_ceil(1000));
        table.single(&name, quantile(&times_ms, 0.5), Target::None);
    }
    Ok(())
}

/// A CLAP state is its JSON's length in 8 bytes, and then the JSON.
fn with_profile(state: &[u8], noisy: Vec<f32>) -> Result<Vec<u8>> {
    let mut maker = ProfileMaker::new();
    maker.add(&Clip { rate: RATE, channels: vec![noisy] })?;
    let mut json: serde_json::Value = serde_json::from_slice(&state[8..])?;
    json["fields"]["profile"] = BASE64_STANDARD.encode(maker.finish("Scene")?.to_bytes()).into();
    let json = serde_json::to_vec(&json)?;
    Ok([&(json.len() as u64).to_le_bytes()[..], &json].concat())
}
