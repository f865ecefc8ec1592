//! Takes the place of `bake` in the small library, which starts no thread and no job.

use std::sync::Arc;

use crate::{
    context::SinewContextOptions,
    jobs::{Job, Work},
    start::Request,
    status::{Failure, Result, SinewStatus},
};

pub(crate) struct Workshop;

fn unsupported<T>() -> Result<T> {
    Err(Failure::new(SinewStatus::Unsupported, "this library was built without the bake feature"))
}

impl Workshop {
    pub(crate) fn open(_: &SinewContextOptions) -> Result<Self> {
        Ok(Self)
    }

    pub(crate) unsafe fn prepare(&self, _: Request) -> Result<Work> {
        unsupported()
    }

    pub(crate) fn submit(&self, _: Arc<Job>) -> Result<()> {
        unsupported()
    }

    pub(crate) fn close(&self) {}
}
