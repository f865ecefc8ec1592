use std::{
    fmt,
    panic::Location,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use crate::{Error, Result};

/// [`Progress::tick`] checks once in this many steps.
const TICK_STEPS: usize = 1 << 12;

type Watcher = dyn Fn(&Progress, &'static Location<'static>) + Send + Sync;

#[derive(Default)]
struct Shared {
    cancelled: AtomicBool,
    writing: AtomicBool,
    state: Mutex<(f32, &'static str)>,
    watcher: Option<Box<Watcher>>,
}

impl fmt::Debug for Shared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shared").field("cancelled", &self.cancelled).field("state", &self.state).finish_non_exhaustive()
    }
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
    /// One that calls `watcher` before each check, on the thread that checks and with the check's place in the source.
    #[doc(hidden)]
    pub fn watched(watcher: impl Fn(&Self, &'static Location<'static>) + Send + Sync + 'static) -> Self {
        Self { shared: Arc::new(Shared { watcher: Some(Box::new(watcher)), ..Shared::default() }), ..Self::default() }
    }

    /// Runs work that can fail only by being cancelled, where nothing can cancel it.
    #[doc(hidden)]
    pub fn unstoppable<T>(work: impl FnOnce(&Self) -> Result<T>) -> T {
        work(&Self::default()).expect("nothing else holds its progress")
    }

    /// A view for one stage, whose 0 to 1 covers `from` to `to` of this one.
    #[must_use]
    pub fn span(&self, from: f32, to: f32) -> Self {
        Self { shared: self.shared.clone(), start: self.start + from * self.length, length: (to - from) * self.length }
    }

    /// Records how far the work is. The figure never goes back. Fails once the job is cancelled.
    #[track_caller]
    pub fn report(&self, fraction: f32, stage: &'static str) -> Result<()> {
        let mut state = self.shared.state.lock().unwrap_or_else(PoisonError::into_inner);
        *state = (state.0.max(self.start + fraction.clamp(0.0, 1.0) * self.length), stage);
        drop(state);
        self.check()
    }

    /// Fails once the job is cancelled. Cheap enough for inner loops.
    #[track_caller]
    pub fn check(&self) -> Result<()> {
        if let Some(watcher) = &self.shared.watcher {
            watcher(self, Location::caller());
        }
        if self.shared.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Checks now and then, in a loop whose steps take a few microseconds or less.
    #[inline]
    #[track_caller]
    #[doc(hidden)]
    pub fn tick(&self, step: usize) -> Result<()> {
        if step.is_multiple_of(TICK_STEPS) { self.check() } else { Ok(()) }
    }

    /// Maps many items with a quick function, and checks on the way.
    #[track_caller]
    #[doc(hidden)]
    pub fn map<T, U>(&self, items: impl IntoIterator<Item = T>, mut make: impl FnMut(T) -> U) -> Result<Vec<U>> {
        let mut items = items.into_iter().peekable();
        let mut made = Vec::with_capacity(items.size_hint().0);
        while items.peek().is_some() {
            self.check()?;
            made.extend(items.by_ref().take(TICK_STEPS).map(&mut make));
        }
        Ok(made)
    }

    /// Asks the job to stop at its next check.
    pub fn cancel(&self) {
        self.shared.cancelled.store(true, Ordering::SeqCst);
    }

    /// Comes before a job's first change to any file. Fails once the job is cancelled.
    #[track_caller]
    #[doc(hidden)]
    pub fn begin_writing(&self) -> Result<()> {
        self.shared.writing.store(true, Ordering::SeqCst);
        if self.shared.cancelled.load(Ordering::SeqCst) { Err(Error::Cancelled) } else { self.check() }
    }

    /// Whether the job is cancelled and will never change a file, so that nobody has to wait for it to notice.
    #[doc(hidden)]
    pub fn is_abandoned(&self) -> bool {
        self.shared.cancelled.load(Ordering::SeqCst) && !self.shared.writing.load(Ordering::SeqCst)
    }

    /// The fraction of the whole job that is done, and the current stage.
    pub fn current(&self) -> (f32, &'static str) {
        *self.shared.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
