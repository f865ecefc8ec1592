//! The export job.

use engine::{
    files::{self, ExportJob, ExportOptions},
    formats::{Toon, VrmMeta, VrmVersion},
};

use super::{codes::decode, output, work::Paths};
use crate::{
    export::SinewExportOptions,
    jobs::Work,
    memory,
    results::SinewSummary,
    status::{Failure, Result},
    types::SinewFiles,
};

const VERSIONS: [Option<VrmVersion>; 3] = [None, Some(VrmVersion::Zero), Some(VrmVersion::One)];

pub(super) unsafe fn options(source: *const SinewExportOptions) -> Result<ExportOptions> {
    let source = unsafe { memory::read_or_default(source) }?;
    if source.reserved != 0 {
        return Err(Failure::argument("SinewExportOptions.reserved has to be zero"));
    }
    let (mut options, mut toon) = (ExportOptions::default(), Toon::default());
    (toon.enabled, toon.shade, toon.outline) = (source.no_toon == 0, source.shade, source.outline);
    toon.validate()?;
    options.toon = (toon != Toon::default()).then_some(toon);
    options.vrm_version = decode(&VERSIONS, source.vrm_version, "vrm_version")?;
    options.height = (source.height != 0.0).then_some(source.height);
    options.thumbnail = unsafe { memory::read_text(source.thumbnail, "thumbnail") }?.map(Into::into);
    if let Some(meta) = unsafe { memory::read_text(source.meta, "meta") }? {
        options.meta = VrmMeta::from_json(&meta)?;
    }
    Ok(options)
}

pub(super) unsafe fn file(files: *const SinewFiles, source: *const SinewExportOptions) -> Result<Work> {
    let mut paths = unsafe { Paths::read(files) }?;
    let mut job = ExportJob::new(paths.require("input")?, paths.require("output")?);
    paths.refuse_the_rest()?;
    job.options = unsafe { options(source) }?;
    Ok(Box::new(move |progress| {
        let report = files::export(&job, progress)?;
        output::reported(
            &report,
            &report.warnings,
            SinewSummary { joint_count: report.joints, ..SinewSummary::default() },
        )
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::Growable;

    #[test]
    fn the_defaults_are_those_of_the_rust_api() {
        let (own, toon) = (SinewExportOptions::defaults(), Toon::default());
        assert_eq!((own.no_toon == 0, own.shade, own.outline), (toon.enabled, toon.shade, toon.outline));
    }
}
