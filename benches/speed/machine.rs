//! Clocks, memory gauges and the hardware's name. What a system cannot tell is NaN.

use std::fmt::Display;
use std::time::Instant;

use anyhow::Result;
use cpu_time::ProcessTime;

/// Disturbances only ever add time, so the least of this many runs is taken.
pub const RUNS: usize = 3;

pub fn description() -> String {
    let name = proc_field("cpuinfo", "model name").unwrap_or_else(|| std::env::consts::ARCH.into());
    let level = format!("{:?}", fearless_simd::Level::new());
    let level = level.split('(').next().unwrap_or_default().to_uppercase();
    let priority = if RealTime::ask().is_granted { "real-time" } else { "ordinary" };
    let machine = format!("{name}, {} cores, {level}, {}", cores(), std::env::consts::OS);
    format!("{machine}. Paced threads have {priority} priority. Figures that miss their target are bold.")
}

/// While this lives, the thread comes before all ordinary ones, like a DAW's audio thread, if the system allows it.
pub struct RealTime {
    is_granted: bool,
}

impl RealTime {
    pub fn ask() -> Self {
        Self { is_granted: set_real_time(true) }
    }
}

impl Drop for RealTime {
    fn drop(&mut self) {
        set_real_time(false);
    }
}

#[cfg(target_os = "linux")]
fn set_real_time(on: bool) -> bool {
    let policy = if on { libc::SCHED_FIFO } else { libc::SCHED_OTHER };
    // SAFETY: the call only reads the parameters, and 0 is this thread.
    unsafe { libc::sched_setscheduler(0, policy, &libc::sched_param { sched_priority: on.into() }) == 0 }
}

#[cfg(not(target_os = "linux"))]
fn set_real_time(_on: bool) -> bool {
    false
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn has_avx512() -> bool {
    format!("{:?}", fearless_simd::Level::new()).starts_with("Avx512")
}

/// The CPU time of all this process's threads while `work` runs.
pub fn cpu_s(work: impl FnOnce()) -> f64 {
    let start = ProcessTime::now();
    work();
    start.elapsed().as_secs_f64()
}

pub fn wall_s(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// The least of [`RUNS`] results.
pub fn least(mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    (0..RUNS).try_fold(f64::NAN, |least, _| Ok(least.min(measure()?)))
}

/// The value that this share of `values` does not exceed.
pub fn quantile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[((sorted.len() - 1) as f64 * share).ceil() as usize]
}

/// The CPU time of the child processes that have ended.
#[cfg(unix)]
pub fn children_cpu_s() -> f64 {
    // SAFETY: all zeros is a valid `rusage`, and the call only writes to it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + 1e-6 * time.tv_usec as f64).sum()
}

#[cfg(not(unix))]
pub fn children_cpu_s() -> f64 {
    f64::NAN
}

pub fn resident_mb() -> f64 {
    memory_mb("self", "VmRSS")
}

/// The most that a running process has had in memory.
pub fn peak_mb(process: u32) -> f64 {
    memory_mb(process, "VmHWM")
}

fn memory_mb(process: impl Display, field: &str) -> f64 {
    let text = proc_field(&format!("{process}/status"), field);
    text.and_then(|text| text.trim_end_matches(" kB").parse().ok()).map_or(f64::NAN, |kib: f64| kib * 1024e-6)
}

fn proc_field(file: &str, field: &str) -> Option<String> {
    let text = std::fs::read_to_string(format!("/proc/{file}")).ok()?;
    text.lines().find_map(|line| Some(line.strip_prefix(field)?.split_once(':')?.1.trim().to_owned()))
}
