//! Rigging every model in a folder: see `docs/folders.md`.
//!
//! Each model goes through [`super::rig`], into a private folder. Whatever appears there is its output, so nothing here
//! knows what a job's options write.

mod budget;
mod cache;
mod fingerprint;
mod places;
mod report;
mod review;
mod sheet;
mod walk;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
};

use sinew_core::{Error, Progress, Result};
use sinew_formats::{Reader, write_atomically};

pub use self::report::{FolderCounts, FolderEntry, FolderFinding, FolderReport, FolderRig, FolderStatus};
use self::{
    cache::{Cache, Record},
    fingerprint::Settings,
    places::Places,
    walk::Model,
};
use super::{ExistingRig, ModelFormat, RigJob, finished};

/// The share of the progress bar that reading every model takes.
const SURVEYED: f32 = 0.1;

/// Rigging a folder and those below it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FolderJob {
    /// What is done to each model. Its `input` and `output` are the two folders, and it has no `preview`.
    pub template: RigJob,
    /// What is written.
    pub format: ModelFormat,
    /// The bytes that the models in hand may be estimated to need. One that needs more is rigged alone.
    pub memory: u64,
    /// Whether models that are up to date are rigged again.
    pub force: bool,
}

impl FolderJob {
    /// The default for [`Self::memory`].
    pub const DEFAULT_MEMORY: u64 = 4 << 30;
    /// The name of the JSON report in the output folder.
    pub const REPORT: &str = "sinew-report.json";
    /// The name of the contact sheet in the output folder.
    pub const SHEET: &str = "sinew-report.html";

    /// A job that writes GLB.
    pub fn new(template: RigJob) -> Self {
        Self { template, format: ModelFormat::Glb, memory: Self::DEFAULT_MEMORY, force: false }
    }
}

/// Rigs every model that is not up to date, and writes the report and the contact sheet.
///
/// A model that fails is an entry in the report, not an error. What was rigged before a cancel stays up to date.
pub fn rig_folder(job: &FolderJob, progress: &Progress) -> Result<FolderReport> {
    let RigJob { input, output, preview, .. } = &job.template;
    if preview.is_some() {
        let cause = format!("a folder takes no preview: its pictures go in {}", FolderJob::SHEET);
        return Err(Error::InvalidArgument(cause));
    }
    progress.report(0.0, "looking for models")?;
    job.template.validate()?;
    job.template.export.settings(job.format)?;
    let settings = Settings::of(&job.template, progress)?;
    let found = walk::find(input, output, job.format, progress)?;
    progress.begin_writing()?;
    let folder = Folder { job, settings, cache: Cache::open(output)? };

    let costs: Vec<u64> = found.models.iter().map(|model| budget::to_read(model.bytes)).collect();
    let surveys = budget::run(&costs, job.memory, (&progress.span(0.0, SURVEYED), "reading"), |index, progress| {
        contained(|| folder.survey(&found.models[index], progress))
    })?;
    let read = surveys.iter().flatten().flat_map(|survey| &survey.sources).chain(&folder.settings.files);
    let places = Places::new(output, &found, read);
    [FolderJob::REPORT, FolderJob::SHEET].iter().try_for_each(|name| places.check(Path::new(name)))?;

    let (mut results, mut stale) = (Vec::new(), Vec::new());
    for (model, survey) in found.models.iter().zip(surveys) {
        match survey {
            Err(error) => results.push((FolderEntry::refused(model, &error), None)),
            Ok(Survey { current: Some(record), .. }) if places.claim(model, &record.paths()).is_ok() => {
                results.push(record.into_result(model, FolderStatus::UpToDate));
            }
            Ok(survey) => stale.push((model, survey)),
        }
    }
    let costs: Vec<u64> = stale.iter().map(|(_, survey)| survey.memory).collect();
    let records = budget::run(&costs, job.memory, (&progress.span(SURVEYED, 1.0), "rigging"), |index, progress| {
        let (model, survey) = &stale[index];
        contained(|| folder.rig(model, survey, &places, progress))
    })?;
    results.extend(stale.iter().zip(records).map(|((model, _), record)| match record {
        Ok(record) => record.into_result(model, FolderStatus::Rigged),
        Err(error) => (FolderEntry::refused(model, &error), None),
    }));

    results.sort_by(|a, b| report::worst_first(&a.0, &b.0));
    let (files, pictures): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    let report = FolderReport::new(files, found.warnings);
    write_atomically(output.join(FolderJob::SHEET), sheet::html(&found.title, &report, &pictures).as_bytes())?;
    write_atomically(output.join(FolderJob::REPORT), &to_json(&report)?)?;
    finished(progress)?;
    Ok(report)
}

struct Folder<'a> {
    job: &'a FolderJob,
    settings: Settings,
    cache: Cache,
}

/// What reading a model has shown.
struct Survey {
    /// The other files that its rig depends on.
    sources: Vec<PathBuf>,
    fingerprint: String,
    memory: u64,
    /// The last run's record, if that is up to date.
    current: Option<Record>,
}

impl Folder<'_> {
    /// A model is read on every run, since only that shows a texture which was missing and has now come.
    fn survey(&self, model: &Model, progress: &Progress) -> Result<Survey> {
        let document = Reader::new(progress).without_takes().document(&model.path)?;
        if let (Some(rig), ExistingRig::Refuse) = (&document.rig, self.job.template.existing) {
            let joints = rig.skeleton.joints.len();
            return Err(Error::AlreadyRigged(format!("it has a rig of {joints} joints: use --replace or --keep-rig")));
        }
        let sources: Vec<PathBuf> = document.sources.iter().chain(&model.edits).cloned().collect();
        let (fingerprint, bytes) = self.settings.fingerprint(&model.path, &sources, progress)?;
        let memory = budget::to_rig(&self.job.template, &document.mesh, bytes);
        let is_current = |record: &Record| record.fingerprint == fingerprint && self.cache.is_intact(record, progress);
        let current = self.cache.record(model).filter(|record| !self.job.force && is_current(record));
        Ok(Survey { sources, fingerprint, memory, current })
    }

    fn rig(&self, model: &Model, survey: &Survey, places: &Places, progress: &Progress) -> Result<Record> {
        places.check(&model.output)?;
        let stage = self.cache.stage(model)?;
        let mut job = self.job.template.clone();
        (job.input, job.output) = (model.path.clone(), stage.path_of(&model.output));
        job.edits = model.edits.clone().or(job.edits);
        // The stage's path would mean nothing to the user.
        let [staged, named] = [&job.output, &model.output].map(|path| path.display().to_string());
        let unstaged = |error: Error| super::reworded(error.to_string().replace(&staged, &named), error);
        let (mut report, doubts) = super::rig::rig_with_doubts(&job, progress).map_err(unstaged)?;
        let (rig, picture) = review::review(&job.output, (&report, doubts), progress)?;
        report.warnings.splice(0..0, model.clash.clone());

        let outputs = stage.written(progress)?;
        let record = Record::new(survey.fingerprint.clone(), outputs, rig, report.warnings, picture);
        places.claim(model, &record.paths())?;
        let earlier = self.cache.record(model);
        // The record goes first. It holds the outputs' hashes, so it is not believed until they are all in place.
        self.cache.keep(model, &record)?;
        stage.deliver()?;
        for left in earlier.iter().flat_map(|earlier| &earlier.outputs) {
            if !record.outputs.iter().any(|own| own.path == left.path) && places.is_free(Path::new(&left.path)) {
                self.cache.remove_if_unchanged(left, progress);
            }
        }
        Ok(record)
    }
}

/// A fault in Sinew that one model brings out must not cost the others their rigs.
fn contained<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Error::Unsupported("it brought out a fault in Sinew: please report it".into())))
}

fn to_json(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec_pretty(value).map_err(|cause| Error::Io(cause.to_string()))
}

/// Names the path, and what could not be done with it.
fn cannot(verb: &str, path: &Path) -> impl Fn(std::io::Error) -> Error + use<> {
    let start = format!("{}: cannot be {verb}", path.display());
    move |cause| Error::Io(format!("{start}: {cause}"))
}

/// A relative path as reports give it, with forward slashes on every system.
fn slashed(path: &Path) -> String {
    path.iter().map(|step| step.to_string_lossy()).collect::<Vec<_>>().join("/")
}
