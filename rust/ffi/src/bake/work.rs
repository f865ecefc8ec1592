//! Each kind of job. A function here copies its arguments, and returns what is to be done with them later.

use std::path::PathBuf;

use engine::files::{self, ExistingRig, RigJob, SkinJob, WeightSource};

use super::{
    export, face,
    input::{self, Model},
    motion, output, remesh,
    space::Space,
};
use crate::{
    jobs::Work,
    memory,
    options::{SinewPreviewOptions, SinewRigOptions, SinewSkinOptions},
    results::Output,
    status::{Failure, Result, SinewStatus},
    types::{SinewFiles, SinewMesh},
};

pub(super) unsafe fn rig(space: Space, mesh: *const SinewMesh, source: *const SinewRigOptions) -> Result<Work> {
    let Model { mesh, skeleton, skin } = unsafe { input::model(space, mesh) }?;
    let (mut options, existing) = unsafe { input::rig_options(space, source) }?;
    if !unsafe { memory::read_or_default(source) }?.steps.is_null() {
        return Err(Failure::argument("only a job on a file or a folder takes SinewRigOptions.steps"));
    }
    let kept = match (existing, skeleton, skin) {
        (ExistingRig::Keep, Some(skeleton), Some(skin)) => Some((skeleton, skin)),
        (ExistingRig::Keep, Some(_), None) => return Err(Failure::argument("a rig that is kept has to have weights")),
        (ExistingRig::Refuse, Some(_), _) => {
            let message = "the mesh already has joints: set existing_rig to replace or keep them, or start a skin job";
            return Err(Failure::new(SinewStatus::AlreadyRigged, message));
        }
        (_, skeleton, skin) => {
            options.previous = skeleton.zip(skin);
            None
        }
    };
    Ok(Box::new(move |progress| {
        let rig = match &kept {
            Some((skeleton, skin)) => engine::extend_rig(&mesh, skeleton, skin, &options, progress),
            None => engine::rig(&mesh, &options, progress),
        }?;
        let reported = output::rig_report(space.inverse(), rig.report)?;
        Ok(output::with_rig(reported, space.inverse(), Some(&rig.skeleton), rig.skin))
    }))
}

pub(super) unsafe fn skin(space: Space, mesh: *const SinewMesh, options: *const SinewSkinOptions) -> Result<Work> {
    let Model { mesh, skeleton, skin } = unsafe { input::model(space, mesh) }?;
    let skeleton = skeleton.ok_or_else(|| Failure::argument("the mesh has no joints to be weighted to"))?;
    let mut options = unsafe { input::skin_options(space, options) }?;
    options.previous = skin;
    Ok(Box::new(move |progress| {
        let (skin, report) = engine::skin_with_report(&mesh, &skeleton, &options, progress)?;
        Ok(output::with_rig(output::skin_report(&report)?, space.inverse(), Some(&skeleton), skin))
    }))
}

pub(super) unsafe fn transfer(
    space: Space,
    source: *const SinewMesh,
    target: *const SinewMesh,
    options: *const SinewSkinOptions,
) -> Result<Work> {
    let (source, target) = unsafe { (input::model(space, source)?, input::model(space, target)?.mesh) };
    let skin = source.skin.ok_or_else(|| Failure::argument("the source has no weights to copy"))?;
    let options = unsafe { input::skin_options(space, options) }?;
    Ok(Box::new(move |progress| {
        let skin = engine::transfer(&source.mesh, &skin, &target, &options, progress)?;
        Ok(output::with_rig(Output::default(), space.inverse(), source.skeleton.as_ref(), skin))
    }))
}

pub(super) unsafe fn check(space: Space, mesh: *const SinewMesh) -> Result<Work> {
    let Model { mesh, skeleton, skin } = unsafe { input::model(space, mesh) }?;
    Ok(Box::new(move |progress| {
        output::check_report(space.inverse(), engine::check(&mesh, skeleton.as_ref().zip(skin.as_ref()), progress)?)
    }))
}

pub(super) unsafe fn preview(
    space: Space,
    mesh: *const SinewMesh,
    options: *const SinewPreviewOptions,
) -> Result<Work> {
    let Model { mesh, skeleton, skin } = unsafe { input::model(space, mesh) }?;
    let (options, frame) = unsafe { input::preview_options(space, options) }?;
    Ok(Box::new(move |progress| {
        let rig = skeleton.as_ref().map(|skeleton| (skeleton, skin.as_ref()));
        Ok(output::picture(&engine::preview(&mesh, rig, frame, &options, progress)?))
    }))
}

/// The fields of a `SinewFiles` that are set and have not been taken.
pub(super) struct Paths(Vec<(&'static str, String)>);

impl Paths {
    pub unsafe fn read(files: *const SinewFiles) -> Result<Self> {
        let files = unsafe { memory::read(files) }?;
        let mut set = Vec::new();
        for (field, text) in [
            ("input", files.input),
            ("output", files.output),
            ("preview", files.preview),
            ("edits", files.edits),
            ("skeleton", files.skeleton),
            ("weights_from_file", files.weights_from_file),
            ("weights_from_part", files.weights_from_part),
            ("prefix", files.prefix),
        ] {
            set.extend(unsafe { memory::read_text(text, field) }?.map(|text| (field, text)));
        }
        Ok(Self(set))
    }

    pub fn take<T: From<String>>(&mut self, field: &str) -> Option<T> {
        self.0.iter().position(|(name, _)| *name == field).map(|place| self.0.remove(place).1.into())
    }

    pub fn require(&mut self, field: &str) -> Result<PathBuf> {
        self.take(field)
            .ok_or_else(|| Failure::new(SinewStatus::NullPointer, format!("SinewFiles.{field} is null or empty")))
    }

    pub fn refuse_the_rest(self) -> Result<()> {
        self.0
            .first()
            .map_or(Ok(()), |(field, _)| Err(Failure::argument(format!("this job has no use for SinewFiles.{field}"))))
    }
}

pub(super) unsafe fn rig_job(files: *const SinewFiles, options: *const SinewRigOptions) -> Result<RigJob> {
    let mut paths = unsafe { Paths::read(files) }?;
    let mut job = RigJob::new(paths.require("input")?, paths.require("output")?);
    (job.preview, job.edits, job.skeleton) = (paths.take("preview"), paths.take("edits"), paths.take("skeleton"));
    job.prefix = paths.take("prefix");
    (job.options, job.existing) = unsafe { input::rig_options(Space::UNCHANGED, options) }?;
    paths.refuse_the_rest()?;
    unsafe {
        let steps = memory::read_or_default(memory::read_or_default(options)?.steps)?;
        job.face = (!steps.face.is_null()).then(|| face::file_options(steps.face)).transpose()?;
        job.lods = (!steps.lods.is_null()).then(|| remesh::lod_options(steps.lods)).transpose()?;
        let (gaits, None) = motion::gait_options(Space::UNCHANGED, steps.gaits)? else {
            return Err(Failure::argument("a rig's gaits take its own up and forward"));
        };
        job.gaits = (!steps.gaits.is_null()).then_some(gaits);
        (job.open, job.export) = (steps.open_face != 0, export::options(steps.vrm)?);
    }
    Ok(job)
}

pub(super) unsafe fn rig_file(files: *const SinewFiles, options: *const SinewRigOptions) -> Result<Work> {
    let job = unsafe { rig_job(files, options) }?;
    Ok(Box::new(move |progress| output::rig_report(Space::UNCHANGED, files::rig(&job, progress)?)))
}

pub(super) unsafe fn skin_file(files: *const SinewFiles, options: *const SinewSkinOptions) -> Result<Work> {
    let mut paths = unsafe { Paths::read(files) }?;
    let mut job = SkinJob::new(paths.require("input")?, paths.require("output")?);
    (job.preview, job.edits) = (paths.take("preview"), paths.take("edits"));
    let source = paths.take("weights_from_file").map(WeightSource::File);
    job.source = source.or_else(|| paths.take("weights_from_part").map(WeightSource::Part)).unwrap_or_default();
    job.options = unsafe { input::skin_options(Space::UNCHANGED, options) }?;
    paths.refuse_the_rest()?;
    Ok(Box::new(move |progress| output::skin_report(&files::skin(&job, progress)?)))
}

pub(super) unsafe fn check_file(files: *const SinewFiles) -> Result<Work> {
    let mut paths = unsafe { Paths::read(files) }?;
    let (input, edits) = (paths.require("input")?, paths.take("edits"));
    paths.refuse_the_rest()?;
    Ok(Box::new(move |progress| {
        output::check_report(Space::UNCHANGED, files::check_with_edits(&input, edits.as_ref(), progress)?)
    }))
}

pub(super) unsafe fn preview_file(files: *const SinewFiles, options: *const SinewPreviewOptions) -> Result<Work> {
    let mut paths = unsafe { Paths::read(files) }?;
    let (input, picture) = (paths.require("input")?, paths.require("output")?);
    let (options, None) = (unsafe { input::preview_options(Space::UNCHANGED, options) })? else {
        return Err(Failure::argument("a preview of a file takes neither up nor forward"));
    };
    paths.refuse_the_rest()?;
    Ok(Box::new(move |progress| {
        files::preview(&input, &picture, &options, progress)?;
        Ok(Output::default())
    }))
}
