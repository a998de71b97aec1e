//! `quietude denoise`: runs a plan's jobs, several at a time, and reports on them. It allocates, and starts one thread
//! for each file in flight; those only wait, while the rayon pool does the work.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};

use super::args::Denoise;
use super::console::{Console, count, list, name};
use super::job::Job;
use super::journal::{Journal, digest_of_bytes};
use super::learn;
use super::plan::{Plan, REPORT_ORIGIN};
use super::report::{Findings, Row, Status};
use super::staging::Staged;
use super::tuning::Recipe;

pub fn run(args: &Denoise, console: &Console) -> Result<()> {
    let mut recipe = args.tuning.recipe()?;
    let plan = Plan::new(args, &recipe, console)?;
    if args.dry_run {
        return describe(&plan, console);
    }
    // Begun now, so that a report that cannot be written is known before the work and not after it.
    let report =
        plan.report.as_ref().map(|(kind, target)| Staged::create(target).map(|staged| (kind, staged))).transpose()?;
    plan.nested_folders.iter().try_for_each(|folder| Journal::new(folder).append(""))?;
    if args.shared_profile && plan.jobs.iter().any(|job| job.kept.is_none()) {
        let inputs: Vec<_> = plan.jobs.iter().map(|job| &job.input).collect();
        // A file that cannot be read is reported when its own turn comes.
        let maker = learn::listen(&inputs, recipe.channels.as_ref(), console, |_| Ok(()))?;
        match maker.finish("Shared profile") {
            Ok(profile) => Arc::make_mut(&mut recipe.options.profile).merge(profile)?,
            Err(error) => console.warn(format!("there is no shared profile, so each file learns alone: {error}")),
        }
    }
    let rows = run_jobs(&plan, &recipe, console);
    if let Some((kind, staged)) = report {
        let bytes = kind.render(&rows)?;
        if let Some(journal) = &plan.journal {
            journal.record(REPORT_ORIGIN, digest_of_bytes(&bytes), &Findings::default())?;
        }
        staged.save(&bytes)?;
    }
    summarise(&rows, console);
    Ok(())
}

fn describe(plan: &Plan, console: &Console) -> Result<()> {
    for job in &plan.jobs {
        if let Some(Err(error)) = job.input.local_path().map(std::fs::metadata) {
            console.fail(&anyhow!(error).context(job.input.name()));
            continue;
        }
        for (_, target) in &job.outputs {
            let action = match (&job.kept, target.existed) {
                (Some(_), _) => "keep",
                (None, true) => "replace",
                (None, false) => "write",
            };
            list(format_args!("{action} {} from {}", name(&target.path), job.input.name()))?;
        }
    }
    Ok(())
}

/// Files are not themselves rayon tasks: a thread that waits steals more of those, and memory would have no bound.
fn run_jobs(plan: &Plan, recipe: &Recipe, console: &Console) -> Vec<Row> {
    let bar =
        console.bar("Denoising", plan.jobs.iter().filter(|job| job.kept.is_none()).map(|job| job.input.weight()).sum());
    let attempt = |job: &Job| {
        let run = || rayon::scope(|_| job.run(recipe, plan.journal.as_ref(), &bar));
        catch_unwind(AssertUnwindSafe(run))
            .unwrap_or_else(|_| Err(anyhow!("Quietude failed on this file; please report it")))
    };
    let rows: Vec<OnceLock<Row>> = plan.jobs.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for _ in 0..rayon::current_num_threads().min(plan.jobs.len()) {
            scope.spawn(|| {
                let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                for index in turns.take_while(|&index| index < rows.len()) {
                    rows[index].get_or_init(|| settle(&plan.jobs[index], attempt, console));
                }
            });
        }
    });
    rows.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// Runs a job unless its results are kept, and tells the user of any trouble at once.
fn settle(job: &Job, attempt: impl Fn(&Job) -> Result<Findings>, console: &Console) -> Row {
    let input = job.input.name();
    let (status, findings, error) = match job.kept.clone().ok_or_else(|| attempt(job)) {
        Ok(kept) => (Status::Kept, kept, None),
        Err(Ok(findings)) => {
            findings.warnings.iter().for_each(|warning| console.warn(format!("{input}: {warning}")));
            (Status::Done, findings, None)
        }
        Err(Err(error)) => {
            let message = format!("{error:#}");
            console.fail(&error.context(input.clone()));
            (Status::Failed, Findings::default(), Some(message))
        }
    };
    Row { input, output: name(&job.outputs[0].1.path), status, findings, error }
}

fn summarise(rows: &[Row], console: &Console) {
    if let [Row { status, output, findings, .. }] = rows {
        let measured = findings.noise_dbfs.zip(findings.reduction_db);
        let measured = measured.map(|(noise, reduction)| format!(": noise at {noise} dBFS, lowered by {reduction} dB"));
        match status {
            Status::Done => console.tell(format!("Wrote {output}{}", measured.unwrap_or_default())),
            Status::Kept => console.tell(format!("Kept {output}")),
            Status::Failed => {}
        }
        return;
    }
    let tally = |status| rows.iter().filter(|row| row.status == status).count();
    let others = [(Status::Kept, "kept from an earlier run"), (Status::Failed, "failed")];
    let others = others
        .iter()
        .filter(|(status, _)| tally(*status) > 0)
        .map(|(status, words)| format!(", {} {words}", tally(*status)));
    console.tell(format!("Denoised {}{}", count(tally(Status::Done), "file"), others.collect::<String>()));
}
