//! The `sinew` command. It parses, prints and leaves the work to the `sinew` crate.

mod args;
mod collision;
mod completions;
mod export;
mod face;
mod folder;
mod inspect;
mod lods;
mod models;
mod motion;
mod summary;
mod terminal;

use std::{error::Error, path::Path, process::ExitCode};

use args::{Cli, Command};
use clap::Parser;
use inspect::CheckArgs;
use serde::Serialize;
use sinew::{Progress, checks::Severity, files};

/// The other commands' reports carry versions of their own.
const PREVIEW_JSON_VERSION: u32 = 1;
const USAGE_ERROR: u8 = 2;

type Outcome = Result<(), Box<dyn Error>>;

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(help) if !help.use_stderr() => help.exit(),
        Err(error) => {
            error.to_string().lines().for_each(terminal::complain);
            return ExitCode::from(USAGE_ERROR);
        }
    };
    match run(&cli) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::complain(&format!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}

fn run(cli: &Cli) -> Outcome {
    match &cli.command {
        Command::Rig(args) if args.folder.applies_to(&args.job()?)? => args.folder.run(cli, args.job()?),
        Command::Rig(args) => {
            let report = work(cli, |progress| files::rig(&args.job()?, progress))?;
            warn(&args.common.input, &report.warnings);
            show(cli, &report, summary::rig(&args.common, &report))
        }
        Command::Skin(args) => {
            let report = work(cli, |progress| files::skin(&args.job(), progress))?;
            warn(&args.common.input, &report.warnings);
            show(cli, &report, summary::skin(&args.common, &report))
        }
        Command::Face(args) => {
            let report = work(cli, |progress| files::face(&args.job(), progress))?;
            warn(&args.input, &report.warnings);
            show(cli, &report, args.summary(&report))
        }
        Command::Lods(args) => {
            let report = work(cli, |progress| files::lods(&args.job()?, progress))?;
            warn(&args.input, &report.warnings);
            show(cli, &report, args.summary(&report))
        }
        Command::Bake(args) => {
            let report = work(cli, |progress| files::bake(&args.job(), progress))?;
            warn(&args.input, &report.warnings);
            show(cli, &report, args.summary(&report))
        }
        Command::Untangle(args) => untangle(cli, &args.job()),
        Command::Retarget(args) => {
            let job = args.job();
            let report = work(cli, |progress| files::retarget(&job, progress))?;
            warn(&job.files.input, &report.warnings);
            show(cli, &report, motion::summary(&job.files, &report))
        }
        Command::Follow(args) => {
            let job = args.job();
            let report = work(cli, |progress| files::follow(&job, progress))?;
            warn(&job.files.input, &report.warnings);
            show(cli, &report, motion::summary(&job.files, &report))
        }
        Command::Export(args) => {
            let report = work(cli, |progress| files::export(&args.job()?, progress))?;
            warn(&args.input, &report.warnings);
            show(cli, &report, args.summary(&report))
        }
        Command::Check(args) => check(cli, args),
        Command::Completions(args) => Ok(args.print()?),
        Command::Models(args) => {
            let (report, summary) = models::run(args, cli.quiet)?;
            show(cli, &report, summary)
        }
        Command::Preview(args) => {
            if let Some(job) = args.untangle_job() {
                return untangle(cli, &job);
            }
            warn(&args.input, &work(cli, |progress| args.draw(progress))?);
            let report =
                serde_json::json!({ "version": PREVIEW_JSON_VERSION, "output": args.output.to_string_lossy() });
            show(cli, &report, vec![format!("wrote {}", args.output.display())])
        }
    }
}

fn untangle(cli: &Cli, job: &files::UntangleJob) -> Outcome {
    let report = work(cli, |progress| files::untangle(job, progress))?;
    warn(&job.input, &report.warnings);
    show(cli, &report, collision::summary(job, &report))
}

fn check(cli: &Cli, args: &CheckArgs) -> Outcome {
    let report = work(cli, |progress| files::check_with_edits(&args.input, args.edits.as_ref(), progress))?;
    warn(&args.input, &report.warnings);
    show(cli, &report, summary::check(&args.input, &report))?;
    let failing = if args.strict { Severity::Warning } else { Severity::Error };
    let findings = report.rig.iter().flat_map(|rig| &rig.findings).chain(&report.mesh.findings);
    let findings = findings.chain(report.face.iter().flat_map(|face| &face.findings));
    match findings.filter(|finding| finding.severity >= failing).max_by_key(|finding| finding.severity) {
        Some(worst) => Err(format!("{}: {}", args.input.display(), worst.message).into()),
        None => Ok(()),
    }
}

fn work<T: Send>(cli: &Cli, job: impl FnOnce(&Progress) -> sinew::Result<T> + Send) -> sinew::Result<T> {
    terminal::with_progress(!cli.quiet, |progress| sinew::with_threads(cli.threads.unwrap_or(0), || job(progress)))
}

fn warn(input: &Path, warnings: &[String]) {
    for warning in warnings {
        terminal::complain(&format!("warning: {}: {warning}", input.display()));
    }
}

fn show(cli: &Cli, report: &impl Serialize, summary: Vec<String>) -> Outcome {
    if cli.json {
        terminal::print(serde_json::to_string_pretty(report)?.lines())?;
    } else if !cli.quiet {
        terminal::print(summary)?;
    }
    Ok(())
}
