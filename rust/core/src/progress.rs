use std::sync::{
    Arc, Mutex, PoisonError,
    atomic::{AtomicBool, Ordering},
};

use crate::{Error, Result};

#[derive(Debug, Default)]
struct Shared {
    cancelled: AtomicBool,
    state: Mutex<(f32, &'static str)>,
}

/// Carries progress out of a job and cancellation into it. Clones share one state.
#[derive(Clone, Debug)]
pub struct Progress {
    shared: Arc<Shared>,
    start: f32,
    length: f32,
}

impl Default for Progress {
    fn default() -> Self {
        Self { shared: Arc::default(), start: 0.0, length: 1.0 }
    }
}

impl Progress {
    /// A view for one stage, whose 0 to 1 covers `from` to `to` of this one.
    #[must_use]
    pub fn span(&self, from: f32, to: f32) -> Self {
        Self { shared: self.shared.clone(), start: self.start + from * self.length, length: (to - from) * self.length }
    }

    /// Records how far the work is. The figure never goes back. Fails once the job is cancelled.
    pub fn report(&self, fraction: f32, stage: &'static str) -> Result<()> {
        let mut state = self.shared.state.lock().unwrap_or_else(PoisonError::into_inner);
        *state = (state.0.max(self.start + fraction.clamp(0.0, 1.0) * self.length), stage);
        self.check()
    }

    /// Fails once the job is cancelled. Cheap enough for inner loops.
    pub fn check(&self) -> Result<()> {
        if self.shared.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Asks the job to stop at its next check.
    pub fn cancel(&self) {
        self.shared.cancelled.store(true, Ordering::Relaxed);
    }

    /// The fraction of the whole job that is done, and the current stage.
    pub fn current(&self) -> (f32, &'static str) {
        *self.shared.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
