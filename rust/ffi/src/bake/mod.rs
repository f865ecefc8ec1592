//! The jobs themselves: from the caller's structs to the Rust API, and back.

mod clips;
mod codes;
mod collision;
mod copies;
mod export;
mod face;
mod folder;
mod humanoid;
mod input;
mod motion;
mod output;
mod remesh;
mod runner;
mod space;
mod work;

use std::sync::Arc;

pub(crate) use self::humanoid::t_pose;
use self::{runner::Runner, space::Space};
use crate::{
    context::SinewContextOptions,
    jobs::{Job, Work},
    start::Request,
    status::Result,
};

/// The part of a context that runs jobs.
pub(crate) struct Workshop {
    space: Space,
    runner: Runner,
}

impl Workshop {
    pub(crate) fn open(options: &SinewContextOptions) -> Result<Self> {
        Ok(Self { space: Space::new(options)?, runner: Runner::start(options.threads as usize)? })
    }

    /// Checks and copies a request's arguments.
    pub(crate) unsafe fn prepare(&self, request: Request) -> Result<Work> {
        let space = self.space;
        unsafe {
            match request {
                Request::Rig(mesh, options) => work::rig(space, mesh, options),
                Request::Skin(mesh, options) => work::skin(space, mesh, options),
                Request::Transfer(source, target, options) => work::transfer(space, source, target, options),
                Request::Check(mesh) => work::check(space, mesh),
                Request::Preview(mesh, options) => work::preview(space, mesh, options),
                Request::Face(request) => face::prepare(space, request),
                Request::Remesh(request) => remesh::prepare(space, request),
                Request::Bake(mesh, options) => collision::bake(space, mesh, options),
                Request::Untangle(mesh, clips, count, options) => {
                    collision::untangle(space, mesh, clips, count, options)
                }
                Request::Motion(mesh, request) => motion::prepare(space, mesh, request),
                Request::RigFile(files, options) => work::rig_file(files, options),
                Request::RigFolder(files, options, own) => folder::rig(files, options, own),
                Request::SkinFile(files, options) => work::skin_file(files, options),
                Request::ExportFile(files, options) => export::file(files, options),
                Request::CheckFile(files) => work::check_file(files),
                Request::PreviewFile(files, options) => work::preview_file(files, options),
            }
        }
    }

    pub(crate) fn submit(&self, job: Arc<Job>) -> Result<()> {
        self.runner.submit(job)
    }

    /// Returns once every thread has ended. The jobs have been cancelled.
    pub(crate) fn close(&self) {
        self.runner.stop();
    }
}
