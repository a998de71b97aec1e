//! Bounces through the CLAP plugin, in each format and with each kind of signal.

use anyhow::{Context, Result};
use quietude::Method;
use quietude_clap_host::Pass;

use crate::Bench;
use crate::machine::{RUNS, cpu_s};
use crate::material::{RATE, decaying, rotated, scene};
use crate::table::{Target, ratios};

pub const BLOCK: usize = 1024;
const LENGTH_S: usize = 20;

#[derive(Clone)]
pub struct Stream {
    rate: u32,
    channels: Vec<Vec<f32>>,
    link: bool,
    block: usize,
}

impl Stream {
    pub fn mono(rate: u32, samples: Vec<f32>) -> Self {
        Self { rate, channels: vec![samples], link: true, block: BLOCK }
    }

    /// CPU milliseconds for each second of audio. The bounce is announced, so no learning is skipped.
    pub fn cost_ms(&self, bench: &Bench, method: Method) -> Result<f64> {
        let (mut plugin, mut clip) = (bench.plugin(method), self.channels.clone());
        plugin.set("Link", if self.link { "On" } else { "Off" });
        plugin.set_offline(true);
        let mut audio = plugin.activate(self.rate, clip.len()).context("the plugin refuses the format")?;
        let cpu_s = cpu_s(|| audio.run(&mut clip, &Pass { blocks: &[self.block], ..Pass::default() }));
        plugin.deactivate(audio);
        Ok(1e3 * cpu_s * f64::from(self.rate) / clip[0].len() as f64)
    }
}

pub fn run(bench: &Bench) -> Result<()> {
    let samples = scene(RATE, LENGTH_S);
    let usual = Stream::mono(RATE, samples.clone());
    let at = |rate| Stream::mono(rate, scene(rate, LENGTH_S));
    let tracks = |count| (0..count).map(|index| rotated(&samples, index)).collect::<Vec<_>>();
    let both = |track: &Vec<f32>| track.iter().zip(&samples).map(|(own, shared)| 0.3 * own + 0.7 * shared).collect();
    let cases = [
        ("16 kHz", at(16_000), Target::None),
        ("44.1 kHz", at(44_100), Target::None),
        ("96 kHz", at(96_000), Target::None),
        ("192 kHz", at(192_000), Target::AtMost(2.0)),
        ("Linked stereo", Stream { channels: tracks(2).iter().map(both).collect(), ..usual }, Target::AtMost(1.3)),
        ("8 independent channels", Stream { channels: tracks(8), link: false, ..usual }, Target::None),
        ("Blocks of 32", Stream { block: 32, ..usual.clone() }, Target::AtMost(1.1)),
        ("Silence", Stream::mono(RATE, vec![0.0; samples.len()]), Target::AtMost(1.0)),
        ("Decaying tails", Stream::mono(RATE, decaying(&samples)), Target::None),
    ];

    // Every case has its turn in each run, so that a slow spell of the machine does not fall on one of them.
    let streams = || cases.iter().map(|case| &case.1).chain([&usual]);
    let mut costs_ms = vec![vec![f64::NAN; bench.table.methods.len()]; streams().count()];
    for _ in 0..RUNS {
        for (stream, costs_ms) in streams().zip(&mut costs_ms) {
            for (&method, cost_ms) in bench.table.methods.iter().zip(costs_ms) {
                *cost_ms = cost_ms.min(stream.cost_ms(bench, method)?);
            }
        }
    }
    bench.table.heading("CPU in CLAP, over that for speech at 48 kHz in mono and blocks of 1024");
    for ((name, _, target), costs) in cases.iter().zip(&costs_ms) {
        bench.table.row(name, ratios(costs, &costs_ms[cases.len()]), *target);
    }
    Ok(())
}
