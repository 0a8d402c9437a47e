//! Spreads jobs over threads while they are still being produced.

use std::cmp::Reverse;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, PoisonError};
use std::{mem, panic, thread};

use rustix::thread::{sched_getaffinity, sched_setaffinity};

use crate::llvm::current_core;

/// Starting a thread takes about as long as compiling this many instructions.
const WORTH_A_THREAD: usize = 150;
/// Small jobs travel in batches of this many instructions.
const BATCH_SIZE: usize = 100;
const STACK_BYTES: usize = 16 << 20;

/// A job or its result, with the place that it has among the others.
struct Numbered<T> {
    place: usize,
    item: T,
}

type Batch<J> = Vec<Numbered<J>>;

/// `work(make(place))` for each place of `sizes`, on up to `threads` threads, or one a core for 0. The calling thread is
/// one of them, and makes all jobs: the largest first, so that no thread is left with a long one at the end.
pub fn map<J: Send, R: Send>(
    sizes: &[usize],
    threads: usize,
    mut make: impl FnMut(usize) -> J,
    work: impl Fn(J) -> R + Sync,
) -> Vec<R> {
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by_key(|&place| Reverse(sizes[place]));
    let jobs = order.into_iter().map(|place| Numbered { place, item: make(place) });
    let mut results = match helper_count(sizes, threads) {
        0 => jobs.map(|job| job.map(&work)).collect(),
        helpers => map_with_helpers(jobs, sizes, helpers, &work),
    };
    results.sort_unstable_by_key(|result| result.place);
    results.into_iter().map(|result| result.item).collect()
}

impl<T> Numbered<T> {
    fn map<U>(self, change: impl Fn(T) -> U) -> Numbered<U> {
        Numbered { place: self.place, item: change(self.item) }
    }
}

/// The largest job takes its time whatever happens, so only the others can pay for threads. Each further one costs as much
/// to start and saves less, so the best number grows as the root of the work.
fn helper_count(sizes: &[usize], threads: usize) -> usize {
    let others = sizes.iter().sum::<usize>() - sizes.iter().max().unwrap_or(&0);
    let useful = (others / WORTH_A_THREAD).isqrt().min(sizes.len().saturating_sub(1));
    match (useful, threads) {
        (0, _) => 0,
        (_, 0) => sched_getaffinity(None).map_or(0, |cores| useful.min(cores.count() as usize - 1)),
        _ => useful.min(threads - 1),
    }
}

fn map_with_helpers<J: Send, R: Send>(
    jobs: impl Iterator<Item = Numbered<J>>,
    sizes: &[usize],
    helper_count: usize,
    work: &(impl Fn(J) -> R + Sync),
) -> Vec<Numbered<R>> {
    let (sender, receiver) = mpsc::channel();
    let queue = Mutex::new(receiver);
    let own_core = current_core();
    let help = || {
        if let Some(core) = own_core {
            keep_off_core(core);
        }
        drain(&queue, work)
    };
    thread::scope(|scope| {
        let start_helper = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, help).ok();
        // Where no thread can be had, this one does the work.
        let helpers: Vec<_> = (0..helper_count).map_while(start_helper).collect();
        thread::yield_now();

        let mut batch = Batch::new();
        let mut batch_size = 0;
        for job in jobs {
            batch_size += sizes[job.place];
            batch.push(job);
            if batch_size >= BATCH_SIZE {
                _ = sender.send(mem::take(&mut batch));
                batch_size = 0;
            }
        }
        _ = sender.send(batch);
        drop(sender);

        let mut results = drain(&queue, work);
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
        }
        results
    })
}

/// Linux may leave a new thread on its parent's core for milliseconds, which is all the time that we take. So the parent
/// yields, and the thread moves itself. That fails, harmlessly, if there is no other core.
fn keep_off_core(core: usize) {
    if let Ok(mut cores) = sched_getaffinity(None) {
        cores.unset(core);
        _ = sched_setaffinity(None, &cores);
    }
}

/// Does the jobs of one batch after another, until no more will come.
fn drain<J, R>(queue: &Mutex<Receiver<Batch<J>>>, work: impl Fn(J) -> R) -> Vec<Numbered<R>> {
    let mut results = Vec::new();
    while let Some(batch) = next_batch(queue) {
        results.extend(batch.into_iter().map(|job| job.map(&work)));
    }
    results
}

/// Holds the lock only while it waits.
fn next_batch<J>(queue: &Mutex<Receiver<Batch<J>>>) -> Option<Batch<J>> {
    queue.lock().unwrap_or_else(PoisonError::into_inner).recv().ok()
}
