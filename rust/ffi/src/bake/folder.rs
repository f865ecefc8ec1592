//! The job on a folder.

use engine::files::{self, FolderJob, ModelFormat};

use super::{codes::decode, output, work};
use crate::{
    folder::SinewFolderOptions, jobs::Work, memory, options::SinewRigOptions, results::SinewSummary, status::Result,
    types::SinewFiles,
};

pub(super) unsafe fn rig(
    files: *const SinewFiles,
    options: *const SinewRigOptions,
    folder: *const SinewFolderOptions,
) -> Result<Work> {
    let mut job = FolderJob::new(unsafe { work::rig_job(files, options) }?);
    let folder = unsafe { memory::read_or_default(folder) }?;
    (job.format, job.force) = (decode(ModelFormat::ALL, folder.format, "format")?, folder.force != 0);
    if folder.memory > 0 {
        job.memory = folder.memory;
    }
    Ok(Box::new(move |progress| {
        let report = files::rig_folder(&job, progress)?;
        let unrigged = report.files.iter().filter_map(|own| Some(format!("{}: {}", own.input, own.error.as_ref()?)));
        let lines = report.warnings.iter().cloned().chain(unrigged);
        let warnings: Vec<String> = lines.map(|line| line.replace(char::is_control, " ")).collect();
        output::reported(&report, &warnings, SinewSummary::default())
    }))
}
