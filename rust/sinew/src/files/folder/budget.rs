//! Runs tasks side by side, as far as threads and memory allow.
//!
//! A task starts when another ends, so no thread of the pool ever waits for memory. Threads that have no task of their
//! own help with the others'.

use std::sync::{Mutex, MutexGuard, PoisonError};

use sinew_core::{Mesh, Progress, Result};

use crate::files::RigJob;

const MIB: u64 = 1 << 20;

/// What reading a file of this length may take. Compressed meshes grow the most.
pub(super) fn to_read(file_bytes: u64) -> u64 {
    file_bytes.saturating_mul(16).saturating_add(32 * MIB)
}

/// What rigging and reviewing a mesh may take. `docs/folders.md` compares it with measurements.
pub(super) fn to_rig(job: &RigJob, mesh: &Mesh, file_bytes: u64) -> u64 {
    // A published network takes gigabytes, and one already keeps a GPU or the memory bus busy.
    if job.options.method.is_network() || job.options.skin_method.is_network() {
        return u64::MAX;
    }
    let for_each_vertex = 200 + 300 * (u64::from(job.face.is_some()) + u64::from(job.lods.is_some()));
    96 * MIB + 200 * mesh.triangles.len() as u64 + for_each_vertex * mesh.positions.len() as u64 + 6 * file_bytes
}

struct Queue<T> {
    /// Cheapest first.
    waiting: Vec<usize>,
    running: usize,
    free: u64,
    results: Vec<Option<T>>,
}

struct Crew<'a, T, F> {
    costs: Vec<u64>,
    queue: Mutex<Queue<T>>,
    progress: &'a Progress,
    stage: &'static str,
    task: F,
}

/// Each task's result, in order. The dearest start first, and one that costs over `memory` runs alone.
pub(super) fn run<T: Send>(
    costs: &[u64],
    memory: u64,
    (progress, stage): (&Progress, &'static str),
    task: impl Fn(usize, &Progress) -> T + Sync,
) -> Result<Vec<T>> {
    let mut waiting: Vec<usize> = (0..costs.len()).collect();
    waiting.sort_by_key(|&index| costs[index]);
    let free = memory.max(1);
    let queue = Mutex::new(Queue { waiting, running: 0, free, results: costs.iter().map(|_| None).collect() });
    let crew = Crew { costs: costs.iter().map(|&cost| cost.min(free)).collect(), queue, progress, stage, task };
    rayon::scope(|scope| crew.start(scope));
    progress.check()?;
    let results = std::mem::take(&mut crew.queue().results);
    Ok(results.into_iter().flatten().collect())
}

impl<T: Send, F: Fn(usize, &Progress) -> T + Sync> Crew<'_, T, F> {
    fn start<'s>(&'s self, scope: &rayon::Scope<'s>) {
        let mut queue = self.queue();
        let done = (self.costs.len() - queue.waiting.len() - queue.running) as f32 / self.costs.len().max(1) as f32;
        while self.progress.report(done, self.stage).is_ok() && queue.running < rayon::current_num_threads() {
            let fitting = queue.waiting.partition_point(|&index| self.costs[index] <= queue.free);
            let Some(place) = fitting.checked_sub(1) else { return };
            let index = queue.waiting.remove(place);
            (queue.running, queue.free) = (queue.running + 1, queue.free - self.costs[index]);
            scope.spawn(move |scope| {
                // The task can be cancelled, but only its end moves the bar.
                let result = (self.task)(index, &self.progress.span(0.0, 0.0));
                let mut queue = self.queue();
                queue.results[index] = Some(result);
                (queue.running, queue.free) = (queue.running - 1, queue.free + self.costs[index]);
                drop(queue);
                self.start(scope);
            });
        }
    }

    fn queue(&self) -> MutexGuard<'_, Queue<T>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::{
        sync::atomic::{AtomicU64, Ordering::SeqCst},
        time::{Duration, Instant},
    };

    use sinew_core::Error;

    use super::*;
    use crate::with_threads;

    #[test]
    fn what_runs_together_fits_and_what_never_fits_runs_alone() {
        let mut random = fastrand::Rng::with_seed(1);
        let costs: Vec<u64> = (0..200).map(|_| random.u64(1..130)).chain([u64::MAX]).collect();
        let held = AtomicU64::new(0);
        let task = |index: usize, _: &Progress| {
            let cost = costs[index].min(100);
            assert!(held.fetch_add(cost, SeqCst) + cost <= 100);
            std::thread::sleep(Duration::from_micros(100));
            held.fetch_sub(cost, SeqCst);
            index
        };
        let results = with_threads(6, || run(&costs, 100, (&Progress::default(), ""), task)).unwrap();
        assert_eq!(results, Vec::from_iter(0..costs.len()));
    }

    #[test]
    fn tasks_that_fit_run_side_by_side() {
        let (arrived, start) = (AtomicU64::new(0), Instant::now());
        let meet = |_, _: &Progress| {
            arrived.fetch_add(1, SeqCst);
            while arrived.load(SeqCst) < 3 && start.elapsed().as_secs() < 60 {
                std::thread::yield_now();
            }
            arrived.load(SeqCst)
        };
        assert_eq!(with_threads(3, || run(&[30; 3], 90, (&Progress::default(), ""), meet)).unwrap(), [3; 3]);
    }

    #[test]
    fn nothing_starts_after_a_cancel() {
        let started = AtomicU64::new(0);
        let cancel = |_, progress: &Progress| {
            started.fetch_add(1, SeqCst);
            progress.cancel();
        };
        let result = with_threads(2, || run(&[1; 9], 1, (&Progress::default(), ""), cancel));
        assert!(matches!(result, Err(Error::Cancelled)) && started.into_inner() == 1);
    }
}
