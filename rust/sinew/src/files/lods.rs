//! Levels of detail, each in a file of its own.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sinew_core::{Frame, Progress, Result};
use sinew_formats::Document;

use super::{Outputs, about, finished, model::Loaded, read_for};
use crate::{LodOptions, LodReport, Model, Remeshed};

/// Making one file's levels of detail.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LodJob {
    /// The character, with or without a rig.
    pub input: PathBuf,
    /// The file for the full mesh. The levels go beside it, as [`level_path`] names them.
    pub output: PathBuf,
    /// The levels.
    pub options: LodOptions,
}

impl LodJob {
    /// A job from its fields.
    pub fn new(input: impl Into<PathBuf>, output: impl Into<PathBuf>, options: LodOptions) -> Self {
        Self { input: input.into(), output: output.into(), options }
    }
}

/// Where a level goes, counting from 1: `hero_LOD1.glb` for `hero.glb`.
pub fn level_path(output: &Path, level: usize) -> PathBuf {
    let mut name = output.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_LOD{level}"));
    output
        .extension()
        .into_iter()
        .for_each(|extension| [".".as_ref(), extension].into_iter().for_each(|own| name.push(own)));
    output.with_file_name(name)
}

/// Writes a file's levels of detail, and its full mesh.
pub fn lods(job: &LodJob, progress: &Progress) -> Result<LodReport> {
    job.options.validate()?;
    let (outputs, mut levels) =
        (Outputs::new(Some(&job.output), None), LevelFiles::new(&job.output, Some(&job.options)));
    let document = read_for(&outputs, &job.input, progress)?;
    levels.check(document.sources.iter().chain([&job.input]), None)?;
    let (full, mut report) =
        levels.make(&document, None, &job.options, &progress.span(0.1, 0.95)).map_err(about(&job.input))?;
    let full = full.map_or_else(|| document.with_morphs(&[]), Ok).map_err(about(&job.input))?;
    report.warnings.extend(levels.beside(outputs).write_model(&full, &[], &progress.span(0.95, 0.95))?);
    report.warnings.splice(0..0, document.warnings);
    finished(progress).map(|()| report)
}

/// The files of a job's levels, and their bytes once they are made.
pub(super) struct LevelFiles {
    paths: Vec<PathBuf>,
    /// Where one more would go.
    next: PathBuf,
    models: Vec<Vec<u8>>,
}

impl LevelFiles {
    pub fn new(output: &Path, options: Option<&LodOptions>) -> Self {
        let count = options.map_or(0, |options| options.levels.len());
        Self {
            paths: (1..=count).map(|level| level_path(output, level)).collect(),
            next: level_path(output, count + 1),
            models: Vec::new(),
        }
    }

    pub fn check<'p>(&self, inputs: impl Iterator<Item = &'p PathBuf> + Clone, picture: Option<&Path>) -> Result<()> {
        self.paths.iter().try_for_each(|path| Outputs::new(Some(path), picture).check(inputs.clone()))
    }

    /// Also gives the full mesh, if its head has been split off.
    pub fn make(
        &mut self,
        document: &Document,
        frame: Option<Frame>,
        options: &LodOptions,
        progress: &Progress,
    ) -> Result<(Option<Vec<u8>>, LodReport)> {
        let loaded = Loaded::new(document)?;
        let mut made = crate::lods(
            &Model { frame: frame.or(loaded.model().frame), ..loaded.model() },
            options,
            &progress.span(0.0, 0.9),
        )?;
        progress.report(0.9, "writing")?;
        let write =
            |own: &Remeshed| progress.check().and_then(|()| document.with_copy(&own.copy, own.skin.as_ref(), &[]));
        self.models = made.levels.par_iter().map(write).collect::<Result<_>>()?;
        for (level, path) in made.report.levels.iter_mut().zip(&self.paths) {
            level.file = Some(path.to_string_lossy().into());
        }
        let stale = self.next.file_name().filter(|_| self.next.exists()).map(|name| name.to_string_lossy());
        made.report
            .warnings
            .extend(stale.map(|name| format!("{name} is not one of these levels, and is left as it was")));
        Ok((made.split.as_ref().map(write).transpose()?, made.report))
    }

    /// The outputs with the levels among them.
    pub fn beside<'a>(&'a self, mut outputs: Outputs<'a>) -> Outputs<'a> {
        outputs.levels.extend(self.paths.iter().zip(&self.models).map(|(path, model)| (&**path, &**model)));
        outputs
    }
}
