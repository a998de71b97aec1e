//! Builds the release bundles and the command, and runs `benches/speed` on them.

use anyhow::{Context, Result, ensure};

pub fn run(arguments: &[String]) -> Result<()> {
    crate::bundle::release()?;
    let mut cargo = crate::cargo();
    cargo.args(["bench", "--package", "quietude", "--bench", "speed", "--"]).args(arguments);
    ensure!(cargo.status().context("cannot start cargo")?.success(), "the benchmark did not finish");
    Ok(())
}
