//! Spreads jobs over threads while they are still being produced.

use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

/// Starting a thread takes about as long as compiling this many instructions.
const WORTH_A_THREAD: usize = 1000;
/// Small jobs travel in batches of this many instructions.
const BATCH: usize = 300;
const STACK_BYTES: usize = 16 << 20;

/// `jobs.map(work)` on up to `threads` threads, or one a core for 0. The calling thread is one of them.
pub fn map<J: Send, R: Send>(
    jobs: impl ExactSizeIterator<Item = J>,
    threads: usize,
    size: impl Fn(&J) -> usize,
    work: impl Fn(J) -> R + Sync,
) -> Vec<R> {
    if threads == 1 {
        return jobs.map(work).collect();
    }
    let (sender, receiver) = mpsc::channel::<Vec<(usize, J)>>();
    let receiver = Mutex::new(receiver);
    let drain = || {
        let next = || receiver.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
        std::iter::from_fn(next).flatten().map(|(index, job)| (index, work(job))).collect::<Vec<_>>()
    };
    let cores = std::cell::LazyCell::new(|| thread::available_parallelism().map_or(1, usize::from));
    let mut results = thread::scope(|scope| {
        let (count, mut helpers, mut batch) = (jobs.len(), Vec::new(), Vec::new());
        let (mut produced, mut sent) = (0, 0);
        for (index, job) in jobs.enumerate() {
            produced += size(&job);
            batch.push((index, job));
            let is_last = index + 1 == count;
            if is_last || produced >= sent + BATCH {
                _ = sender.send(std::mem::take(&mut batch));
                sent = produced;
            }
            let running = helpers.len() + 1;
            if !is_last && produced >= WORTH_A_THREAD * running && running < if threads == 0 { *cores } else { threads }
            {
                // Where no thread can be had, this one does the work.
                helpers.extend(thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drain));
            }
        }
        drop(sender);
        let mut results = drain();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
