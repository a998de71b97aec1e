//! The same audio through each way into Quietude, and through its peers.

use anyhow::Result;
use quietude::{Engine, Method, Remote, Settings};

use crate::Bench;
use crate::command::{MODES, denoise};
use crate::machine::{cpu_s, has_avx512, least};
use crate::material::{RATE, scene, write};
use crate::outside::Outside;
use crate::streams::{BLOCK, Stream};
use crate::table::{Target, ratios};

const LENGTH_S: usize = 30;
const MS_PER_AUDIO_S: f64 = 1e3 / LENGTH_S as f64;

pub fn run(bench: &Bench) -> Result<()> {
    let (table, samples) = (&bench.table, scene(RATE, LENGTH_S));
    let (file, empty) = (bench.path("scene.wav"), bench.path("empty.wav"));
    write(&file, &samples, 0.0, LENGTH_S as f64)?;
    write(&empty, &samples, 0.0, 0.001)?;
    let outside = Outside::install(&bench.target);
    let in_python = |arguments: &[&str]| anyhow::Ok(outside.python_cpu_s(&file, arguments)? * MS_PER_AUDIO_S);

    table.heading("CPU ms for each second of audio: 48 kHz, mono");
    let peer_ms = in_python(&["deepfilternet3"])?;
    table.single("DeepFilterNet3", peer_ms, Target::None);
    table.single("RNNoise, in pyrnnoise's portable build", in_python(&["rnnoise"])?, Target::None);
    let light_s = outside.nnnoiseless_cpu_s(&file)? - outside.nnnoiseless_cpu_s(&empty)?;
    table.single("The 2018 RNNoise, as the nnnoiseless command", light_s * MS_PER_AUDIO_S, Target::None);

    let mut paths = Vec::new();
    let mut measure = |name: String, cost_ms: &dyn Fn(Method) -> Result<f64>| {
        let costs_ms = table.each(cost_ms)?;
        table.row(&name, costs_ms.clone(), Target::None);
        paths.push((name, costs_ms));
        anyhow::Ok(())
    };
    let stream = Stream::mono(RATE, samples.clone());
    measure("Library".into(), &|method| least(|| in_library(&samples, method)))?;
    measure("CLAP".into(), &|method| least(|| stream.cost_ms(bench, method)))?;
    let vst3 = bench.vst3.to_string_lossy();
    measure("VST3".into(), &|method| in_python(&[method.id(), "--vst3", &vst3]))?;
    for (name, mode) in MODES {
        measure(format!("Command, {name}"), &|method| {
            let cpu_s = |file| least(|| Ok(denoise(bench, file, method, mode, 1)?.cpu_s));
            Ok((cpu_s(&file)? - cpu_s(&empty)?) * MS_PER_AUDIO_S)
        })?;
    }

    let ((_, whole), streaming) = (&paths[paths.len() - 1], &paths[..paths.len() - 1]);
    table.row("Whole file over `--stream`", ratios(whole, &streaming[streaming.len() - 1].1), Target::AtMost(2.5));
    table.heading("Times less CPU than DeepFilterNet3");
    let target = if has_avx512() { Target::AtLeastByMethod(4.0, 10.0) } else { Target::AtLeastByMethod(3.0, 8.0) };
    for (name, costs_ms) in streaming {
        table.row(name, costs_ms.iter().map(|cost_ms| peer_ms / cost_ms), target);
    }
    Ok(())
}

fn in_library(samples: &[f32], method: Method) -> Result<f64> {
    let (mut engine, mut learner) = Engine::new(RATE, 1, &Remote::default())?;
    let (mut samples, settings) = (samples.to_vec(), Settings { method, ..Settings::DEFAULT });
    let process = |block: &mut [f32]| engine.process(&mut [block], &settings, None, &mut learner);
    Ok(cpu_s(|| samples.chunks_mut(BLOCK).for_each(process)) * MS_PER_AUDIO_S)
}
