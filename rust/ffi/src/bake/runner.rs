//! A context's threads.
//!
//! Jobs run one at a time. In a shared pool, a thread that waits inside one job may pick up the whole of another,
//! and the first could then neither finish nor be cancelled until the second had.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    thread::{Builder, JoinHandle},
};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{
    handles::{lock, stale},
    jobs::Job,
    status::{Failure, Result, SinewStatus, guard},
};

/// What a main thread has, since the command line runs the same code there.
const STACK_BYTES: usize = 8 << 20;

#[derive(Default)]
struct Queue {
    waiting: VecDeque<Arc<Job>>,
    /// Whether one of the pool's threads is working through `waiting`.
    served: bool,
}

pub(super) struct Runner {
    queue: Arc<Mutex<Queue>>,
    /// `None` once stopped.
    pool: Mutex<Option<(ThreadPool, Vec<JoinHandle<()>>)>>,
}

impl Runner {
    /// Zero threads means one for each core.
    pub fn start(threads: usize) -> Result<Self> {
        // Counted here, as rayon would otherwise take the number from the host's environment.
        let threads = if threads > 0 { threads } else { std::thread::available_parallelism().map_or(1, usize::from) };
        let mut handles = Vec::new();
        let spawn = |worker: rayon::ThreadBuilder| {
            let builder = Builder::new().name(format!("sinew-{}", worker.index())).stack_size(STACK_BYTES);
            // Under the guard, a panic on any worker stays silent on its way to the job.
            let run = || {
                worker.run();
                Ok(())
            };
            handles.push(builder.spawn(|| drop(guard(run)))?);
            Ok(())
        };
        match ThreadPoolBuilder::new().num_threads(threads).spawn_handler(spawn).build() {
            Ok(pool) => Ok(Self { queue: Arc::default(), pool: Mutex::new(Some((pool, handles))) }),
            Err(cause) => {
                join(handles);
                Err(Failure::new(SinewStatus::Io, format!("cannot start threads: {cause}")))
            }
        }
    }

    pub fn submit(&self, job: Arc<Job>) -> Result<()> {
        let pool = lock(&self.pool);
        let (pool, _) = pool.as_ref().ok_or_else(stale)?;
        let mut queue = lock(&self.queue);
        queue.waiting.push_back(job);
        if !std::mem::replace(&mut queue.served, true) {
            let queue = self.queue.clone();
            pool.spawn(move || std::iter::from_fn(|| next(&queue)).for_each(|job| job.run()));
        }
        Ok(())
    }

    pub fn stop(&self) {
        let stopped = lock(&self.pool).take();
        if let Some((pool, handles)) = stopped {
            // The workers leave once what was spawned has returned.
            drop(pool);
            join(handles);
        }
    }
}

fn next(queue: &Mutex<Queue>) -> Option<Arc<Job>> {
    let mut queue = lock(queue);
    let job = queue.waiting.pop_front();
    queue.served = job.is_some();
    job
}

fn join(handles: Vec<JoinHandle<()>>) {
    handles.into_iter().for_each(|handle| drop(handle.join()));
}
