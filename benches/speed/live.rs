//! Playback paced by the clock, as a sound card would pace it. The threads have real-time priority where it is allowed.

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cpu_time::ThreadTime;
use quietude::worker::{Background, Pool};
use quietude::{Engine, Method, Remote, Settings};
use quietude_clap_host::Pass;

use crate::Bench;
use crate::machine::{RealTime, cores, cpu_s, quantile, wall_s};
use crate::material::{RATE, rotated, scene};
use crate::table::Target;

/// Played first, as fast as it goes, so that the learner works on a full history while the clock runs.
const WARM_S: usize = 12;
const PACED_S: usize = 8;
const INSTANCES: usize = 64;

fn seconds(samples: usize) -> f64 {
    samples as f64 / f64::from(RATE)
}

/// The blocks that fit in a span of seconds.
fn blocks(span_s: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let [first, end] = [span_s.start, span_s.end].map(|time_s| time_s * RATE as usize / size);
    (first..end).map(move |index| index * size..(index + 1) * size)
}

/// Processes each block of the paced part when it is due. Gives the percentage that ended after the next was due.
fn play(size: usize, mut process: impl FnMut(Range<usize>)) -> f64 {
    let _priority = RealTime::ask();
    let (mut due, mut count, mut late) = (Instant::now(), 0, 0);
    for block in blocks(WARM_S..WARM_S + PACED_S, size) {
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        process(block);
        due += Duration::from_secs_f64(seconds(size));
        count += 1;
        late += u32::from(Instant::now() > due);
    }
    100.0 * f64::from(late) / f64::from(count)
}

/// Lets the learners finish the warm-up's work, and the plugin see that the host is no longer bouncing.
fn settle() {
    std::thread::sleep(Duration::from_millis(1300));
}

pub fn callbacks(bench: &Bench) -> Result<()> {
    const SIZE: usize = 64;
    let (table, samples) = (&bench.table, scene(RATE, WARM_S + PACED_S));
    let times = table.each(|method| {
        let (mut plugin, mut clip, pass) = (bench.plugin(method), [samples.clone()], Pass::default());
        let mut audio = plugin.activate(RATE, 1).context("the plugin refuses mono")?;
        blocks(0..WARM_S, SIZE).for_each(|block| audio.process(&mut clip, block, &pass));
        settle();
        let (mut by_clock, mut by_cpu) = (Vec::new(), Vec::new());
        play(SIZE, |block| {
            let start = ThreadTime::now();
            let wall_s = wall_s(|| audio.process(&mut clip, block, &pass));
            by_cpu.push(start.elapsed().as_secs_f64());
            by_clock.push(wall_s);
        });
        plugin.deactivate(audio);
        Ok([by_clock, by_cpu])
    })?;

    table.heading("A live CLAP callback at blocks of 64, in percent of the block's time");
    for (name, clock, share, target) in [
        ("Median", 0, 0.5, Target::None),
        ("99th percentile", 0, 0.99, Target::None),
        ("99.9th percentile", 0, 0.999, Target::AtMost(15.0)),
        ("99.9th percentile of the thread's CPU time", 1, 0.999, Target::None),
        ("Slowest", 0, 1.0, Target::None),
    ] {
        table.row(name, times.iter().map(|times| 100.0 * quantile(&times[clock], share) / seconds(SIZE)), target);
    }
    Ok(())
}

/// The plugin's engine and scheduler without its wrapper, since a host cannot see late models.
struct Track {
    engine: Engine,
    background: Background,
    remote: Remote,
    settings: Settings,
    samples: Vec<f32>,
}

impl Track {
    fn new(method: Method, samples: Vec<f32>) -> Result<Self> {
        let (remote, settings) = (Remote::default(), Settings { method, ..Settings::DEFAULT });
        let (engine, learner) = Engine::new(RATE, 1, &remote)?;
        Ok(Self { engine, background: Background::new(&Pool::shared()?, learner, false), remote, settings, samples })
    }

    fn process(&mut self, block: Range<usize>) {
        self.background.begin_block(seconds(block.len()));
        let position = Some(block.start as i64);
        self.engine.process(&mut [&mut self.samples[block]], &self.settings, position, &mut self.background);
    }
}

/// Shares the tracks among one audio thread for each core, and gives the largest of their results.
fn on_each_core(tracks: &mut [Track], work: impl Fn(&mut [Track]) -> f64 + Sync) -> f64 {
    std::thread::scope(|scope| {
        let shares = tracks.chunks_mut(INSTANCES.div_ceil(cores()));
        let threads: Vec<_> = shares.map(|tracks| scope.spawn(|| work(tracks))).collect();
        threads.into_iter().map(|thread| thread.join().expect("the audio thread ends")).fold(0.0, f64::max)
    })
}

pub fn session(bench: &Bench) -> Result<()> {
    const SIZE: usize = 256;
    let (table, samples) = (&bench.table, scene(RATE, WARM_S + PACED_S));
    let results = table.each(|method| {
        let tracks = (0..INSTANCES).map(|index| Track::new(method, rotated(&samples, index)));
        let mut tracks = tracks.collect::<Result<Vec<_>>>()?;
        let late_models = |tracks: &[Track]| tracks.iter().map(|track| track.remote.learnt().late_models).sum::<u64>();
        on_each_core(&mut tracks, |tracks| {
            tracks.iter_mut().for_each(|track| blocks(0..WARM_S, SIZE).for_each(|block| track.process(block)));
            0.0
        });
        settle();
        let (late_before, mut late_percent) = (late_models(&tracks), 0.0);
        let live =
            |tracks: &mut [Track]| play(SIZE, |block| tracks.iter_mut().for_each(|one| one.process(block.clone())));
        let cpu_s = cpu_s(|| late_percent = on_each_core(&mut tracks, live));
        Ok([(late_models(&tracks) - late_before) as f64, late_percent, 100.0 * cpu_s / (PACED_S * cores()) as f64])
    })?;

    table.heading("64 live instances at blocks of 256");
    let rows = [
        ("Late models", Target::AtMost(0.0)),
        ("Percent of blocks that end after the next is due", Target::AtMost(0.0)),
        ("Percent of all cores' time", Target::AtMost(100.0)),
    ];
    for (index, (name, target)) in rows.into_iter().enumerate() {
        table.row(name, results.iter().map(|result| result[index]), target);
    }
    Ok(())
}
