//! `sinew rig` on a folder.

use clap::Args;
use sinew::files::{self, FolderCounts, FolderJob, FolderReport, FolderStatus, ModelFormat, RigJob};

use crate::{
    Outcome,
    args::{Cli, named},
    show, terminal, warn, work,
};

/// The contact sheet has the rest.
const WORST_SHOWN: usize = 5;
const UNITS: [(&str, u32); 3] = [("m", 20), ("g", 30), ("t", 40)];

#[derive(Debug, Args)]
#[command(next_help_heading = "Folders")]
pub struct FolderArgs {
    /// What a folder's rigs are written as [default: glb]
    #[arg(long, ignore_case = true, value_parser = named(ModelFormat::ALL, ModelFormat::extension))]
    format: Option<ModelFormat>,
    /// The memory that the models in hand may need together, such as 800M or 16G [default: 4G]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<u64>,
    /// Also rig the models that are up to date
    #[arg(long)]
    force: bool,
}

impl FolderArgs {
    /// Whether the job is for a folder. These options on a file are a mistake.
    pub fn applies_to(&self, job: &RigJob) -> Result<bool, String> {
        let given = [("--format", self.format.is_some()), ("--memory", self.memory.is_some()), ("--force", self.force)];
        match given.into_iter().find(|&(_, is_given)| is_given) {
            Some((flag, _)) if !job.input.is_dir() => {
                Err(format!("{}: this is not a folder, and {flag} is for folders", job.input.display()))
            }
            _ => Ok(job.input.is_dir()),
        }
    }

    pub fn run(&self, cli: &Cli, template: RigJob) -> Outcome {
        let mut job = FolderJob::new(template);
        (job.format, job.force) = (self.format.unwrap_or_default(), self.force);
        job.memory = self.memory.unwrap_or(FolderJob::DEFAULT_MEMORY);
        let report = work(cli, |progress| files::rig_folder(&job, progress))?;
        let input = &job.template.input;
        warn(input, &report.warnings);
        for entry in &report.files {
            let path = input.join(&entry.input);
            match entry.status {
                FolderStatus::Rigged => warn(&path, &entry.warnings),
                FolderStatus::Failed => {
                    terminal::complain(&format!("error: {}: {}", path.display(), entry.error.as_deref().unwrap_or("")));
                }
                _ => warn(&path, entry.error.as_slice()),
            }
        }
        show(cli, &report, summary(&job.template, &report))?;
        match report.counts.failed {
            0 => Ok(()),
            failed => Err(format!("{}: {failed} of {} models failed", input.display(), report.files.len()).into()),
        }
    }
}

fn summary(job: &RigJob, report: &FolderReport) -> Vec<String> {
    let (input, FolderCounts { rigged, up_to_date, already_rigged, failed, .. }) = (job.input.display(), report.counts);
    let counts =
        format!("{input}: {rigged} rigged, {up_to_date} up to date, {already_rigged} had a rig, {failed} failed");
    let rigs = report.files.iter().filter_map(|entry| Some((&entry.input, entry.rig.as_ref()?)));
    let worst = rigs.take(WORST_SHOWN).map(|(name, rig)| {
        format!("  concern {:.2}  {name}: {}, confidence {:.2}", rig.concern, rig.plan, rig.confidence)
    });
    let [sheet, json] = [FolderJob::SHEET, FolderJob::REPORT].map(|name| job.output.join(name));
    [counts].into_iter().chain(worst).chain([format!("wrote {} and {}", sheet.display(), json.display())]).collect()
}

/// Bytes, from such as `800M`, `1.5 GB` or `2GiB`. All units are powers of 1,024.
fn size(text: &str) -> Result<u64, &'static str> {
    let text = text.to_ascii_lowercase();
    let text = text.strip_suffix("ib").or(text.strip_suffix('b')).unwrap_or(&text);
    let parse = |(unit, shift)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * (1_u64 << shift) as f64);
    let bytes = UNITS.into_iter().find_map(parse).filter(|bytes| bytes.is_finite() && *bytes >= 1.0);
    bytes.map(|bytes| bytes as u64).ok_or("give a number above zero and a unit, such as 800M or 16G")
}
