//! A job's life: waiting its turn, running, and finished.

use std::{
    ffi::c_char,
    sync::{Condvar, Mutex, OnceLock, PoisonError},
    time::Duration,
};

use sinew_core::{Error, Progress};

use crate::{
    handles::{self, lock},
    memory::{self, Growable},
    results::Output,
    status::{Failure, Result, SinewStatus, guard, status_of},
};

/// For `sinew_job_wait`: no time limit.
pub const SINEW_FOREVER: u32 = 0xFFFF_FFFF;

/// Work in the background, and then its result.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewJob {
    /// Opaque. Zero is null.
    pub id: u64,
}

/// How far a job is.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewProgress {
    /// `sizeof` this struct.
    pub size: usize,
    /// From 0 to 1. It never goes back, and is 1 once the job has worked.
    pub fraction: f32,
    /// What the job is doing, in a few words for a progress bar. Empty while it waits its turn.
    pub stage: [c_char; 60],
}

unsafe impl Growable for SinewProgress {
    const NAME: &'static str = "SinewProgress";
}

/// What a job does. It owns a copy of its input.
pub(crate) type Work = Box<dyn FnOnce(&Progress) -> Result<Output> + Send>;

pub(crate) struct Job {
    progress: Progress,
    /// Taken by whichever comes first: its turn, or its cancellation. Also the lock that `finished` waits with.
    work: Mutex<Option<Work>>,
    outcome: OnceLock<Result<Output>>,
    finished: Condvar,
}

impl Job {
    pub(crate) fn new(work: Work) -> Self {
        Self {
            progress: Progress::default(),
            work: Mutex::new(Some(work)),
            outcome: OnceLock::new(),
            finished: Condvar::new(),
        }
    }

    pub(crate) fn run(&self) {
        let work = lock(&self.work).take();
        if let Some(work) = work {
            self.finish(guard(|| work(&self.progress)));
        }
    }

    pub(crate) fn cancel(&self) {
        self.progress.cancel();
        let waiting = lock(&self.work).take();
        // Some stages are one long call into another library, which cannot be stopped.
        if waiting.is_some() || self.progress.is_abandoned() {
            self.finish(Err(Error::Cancelled.into()));
        }
    }

    fn finish(&self, outcome: Result<Output>) {
        let _waiters = lock(&self.work);
        self.outcome.get_or_init(|| outcome);
        self.finished.notify_all();
    }

    /// The result, or why there is none.
    pub(crate) fn output(&self) -> Result<&Output> {
        let outcome = self.outcome.get().ok_or_else(|| Failure::new(SinewStatus::Pending, ""))?;
        outcome.as_ref().map_err(Failure::clone)
    }
}

/// Returns `SINEW_STATUS_PENDING`, or how the job ended, without waiting. `progress` may be null; otherwise set its
/// size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_job_poll(job: SinewJob, progress: *mut SinewProgress) -> SinewStatus {
    handles::with_job(job, |job| {
        let outcome = job.output().map(|_| ());
        if !progress.is_null() {
            let (fraction, stage) = if outcome.is_ok() { (1.0, "done") } else { job.progress.current() };
            let mut own = SinewProgress { fraction, ..Growable::defaults() };
            let stage = memory::clipped(stage, own.stage.len() - 1);
            own.stage.iter_mut().zip(stage.bytes()).for_each(|(slot, byte)| *slot = byte as c_char);
            unsafe { memory::write(progress, memory::stated_size(progress)?, &own) }?;
        }
        outcome
    })
}

/// Returns how the job ended, or `SINEW_STATUS_PENDING` if it has not within the time.
#[unsafe(no_mangle)]
pub extern "C" fn sinew_job_wait(job: SinewJob, milliseconds: u32) -> SinewStatus {
    handles::with_job(job, |job| {
        let (held, pending) = (lock(&job.work), |_: &mut _| job.outcome.get().is_none());
        if milliseconds == SINEW_FOREVER {
            drop(job.finished.wait_while(held, pending).unwrap_or_else(PoisonError::into_inner));
        } else {
            let limit = Duration::from_millis(milliseconds.into());
            drop(job.finished.wait_timeout_while(held, limit, pending).unwrap_or_else(PoisonError::into_inner));
        }
        job.output().map(|_| ())
    })
}

/// Ends the job as `SINEW_STATUS_CANCELLED`, at once. One that has ended stays as it is, and one that has begun to write
/// files ends when it next can. The context's next job starts once this one's threads have noticed.
#[unsafe(no_mangle)]
pub extern "C" fn sinew_job_cancel(job: SinewJob) -> SinewStatus {
    handles::with_job(job, |job| {
        job.cancel();
        Ok(())
    })
}

/// Frees the job and its result. One that has not finished is cancelled, without waiting for it to stop.
#[unsafe(no_mangle)]
pub extern "C" fn sinew_job_destroy(job: SinewJob) -> SinewStatus {
    status_of(guard(|| handles::remove_job(job).map(|job| job.cancel())))
}

/// Why the job failed, in one line. Empty if it has not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_job_get_message(
    job: SinewJob,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> SinewStatus {
    handles::with_job(job, |job| {
        let message = job.output().err().map(|failure| failure.message).unwrap_or_default();
        unsafe { memory::put_text(buffer, capacity, length, &message) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_that_panics_fails() {
        let job = Job::new(Box::new(|_| panic!("broken")));
        job.run();
        assert_eq!(status_of(job.output()), SinewStatus::Internal);
    }

    #[test]
    fn a_running_job_ends_with_its_cancel_unless_it_is_writing() {
        for (is_writing, at_once, at_last) in
            [(false, SinewStatus::Cancelled, SinewStatus::Cancelled), (true, SinewStatus::Pending, SinewStatus::Ok)]
        {
            let gate = std::sync::Arc::new(std::sync::Barrier::new(2));
            let inner = gate.clone();
            let job = Job::new(Box::new(move |progress| {
                is_writing.then(|| progress.begin_writing()).transpose()?;
                inner.wait();
                inner.wait();
                assert!(progress.begin_writing().is_err());
                Ok(Output::default())
            }));
            let seen = std::thread::scope(|scope| {
                scope.spawn(|| job.run());
                gate.wait();
                job.cancel();
                let seen = status_of(job.output());
                gate.wait();
                seen
            });
            assert_eq!((seen, status_of(job.output())), (at_once, at_last));
        }
    }

    #[test]
    fn a_job_that_is_cancelled_before_its_turn_ends_at_once_and_never_runs() {
        let job = Job::new(Box::new(|_| Ok(Output::default())));
        assert_eq!(status_of(job.output()), SinewStatus::Pending);
        job.cancel();
        assert_eq!(status_of(job.output()), SinewStatus::Cancelled);
        job.run();
        assert_eq!(status_of(job.output()), SinewStatus::Cancelled);
    }
}
