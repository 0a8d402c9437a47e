//! Schedules the threads of one cluster, and lets them meet in warp operations and at barriers.

use std::collections::VecDeque;
use std::{mem, ptr};

use super::Machine;
use super::memory::shared_memory;
use super::segment::Segment;
use super::thread::{Running, State, Thread};
use crate::sim::code::{Barrier, Collective, Meeting, WARP_SIZE};
use crate::sim::{Error, ErrorKind, Program, Result};

/// How many instructions a thread executes before the next one's turn.
const THREAD_TURN: u64 = 2048;
const BARRIERS: usize = 16;

/// Sets of lanes are masks.
struct Warp {
    block: usize,
    /// The index of lane 0 among the threads of the cluster.
    first: usize,
    live: u32,
    /// The lanes that are neither running nor ready to.
    waiting: u32,
    /// Whether no lanes have met since the cluster's last turn.
    stalled: bool,
}

/// Those who have reached one of a block's barriers. It counts whole warps, however many of their lanes exist.
#[derive(Default)]
struct Arrivals {
    warps: usize,
    /// The number of warps that the barrier was told to wait for.
    expected: Option<usize>,
    waiters: Vec<usize>,
    threads: u64,
    votes: u64,
}

#[derive(Default)]
struct Block {
    live_warps: usize,
    barriers: [Arrivals; BARRIERS],
}

pub struct Cluster<'p> {
    program: &'p Program,
    threads: Vec<Thread<'p>>,
    warps: Vec<Warp>,
    blocks: Vec<Block>,
    shared: Vec<Segment<'p>>,
    ready: VecDeque<usize>,
    live: usize,
    /// The live threads that have yet to arrive at the cluster's barrier.
    unarrived: usize,
}

fn lanes(set: u32) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

impl<'p> Cluster<'p> {
    pub fn new(machine: &mut Machine<'p, '_>, origin: [u32; 3]) -> Result<Self> {
        let (program, shape) = (machine.program, machine.shape);
        let (size, count) = (shape.block_threads(), shape.cluster_threads());
        let (mut threads, mut warps, mut blocks, mut shared) =
            (Vec::with_capacity(count), Vec::new(), Vec::new(), Vec::new());
        for block in 0..shape.cluster_blocks() {
            shared.push(shared_memory(&program.image, shape.dynamic_shared));
            blocks.push(Block { live_warps: size.div_ceil(WARP_SIZE), ..Block::default() });
            warps.extend((0..size).step_by(WARP_SIZE).map(|start| {
                let live = u32::MAX >> WARP_SIZE.saturating_sub(size - start);
                Warp { block, first: block * size + start, live, waiting: 0, stalled: false }
            }));
            for index in 0..size {
                let mut thread = Thread::new(program, machine.kernel, shape.whereabouts(origin, block, index));
                let created = Running { machine, shared: &mut shared, thread: &mut thread }.create_locals();
                created.map_err(|error| thread.blame(program, error))?;
                threads.push(thread);
            }
        }
        Ok(Self { program, threads, warps, blocks, shared, ready: (0..count).collect(), live: count, unarrived: count })
    }

    /// Executes about `turn` instructions, and says whether all threads have exited.
    pub fn run(&mut self, machine: &mut Machine<'p, '_>, turn: u64) -> Result<bool> {
        let end = machine.steps.saturating_add(turn);
        while let Some(index) = self.ready.pop_front() {
            let thread = &mut self.threads[index];
            let state = Running { machine, shared: &mut self.shared, thread }.run(THREAD_TURN);
            self.stop(index, state.map_err(|error| self.blame(index, error))?)?;
            if machine.steps >= end && !self.ready.is_empty() {
                self.release_stalled_warps();
                return Ok(false);
            }
        }
        if self.live == 0 { Ok(true) } else { Err(self.deadlock()) }
    }

    fn blame(&self, index: usize, error: Error) -> Error {
        self.threads[index].blame(self.program, error)
    }

    fn undefined<T>(&self, index: usize, message: String) -> Result<T> {
        Err(self.blame(index, Error::new(ErrorKind::Undefined, message)))
    }

    /// The warp and the lane of a thread.
    fn seat(&self, index: usize) -> (usize, usize) {
        let at = &self.threads[index].whereabouts;
        let warps_per_block = self.warps.len() / self.blocks.len();
        (at.rank as usize * warps_per_block + at.index as usize / WARP_SIZE, at.index as usize % WARP_SIZE)
    }

    fn wake(&mut self, index: usize) {
        let (warp, lane) = self.seat(index);
        self.warps[warp].waiting &= !(1 << lane);
        self.threads[index].state = State::Ready;
        self.ready.push_back(index);
    }

    /// Deals with a thread whose turn has ended, and with all that were waiting for it.
    fn stop(&mut self, index: usize, state: State<'p>) -> Result<()> {
        let (warp, lane) = self.seat(index);
        self.threads[index].state = state;
        self.warps[warp].waiting |= 1 << lane;
        match state {
            State::Ready | State::Barrier(_) => self.wake(index),
            State::Gathering(_) => {}
            State::Collective(_) => self.meet_by_mask(warp, lane)?,
            State::ClusterWait if self.threads[index].has_arrived => {}
            State::ClusterWait => self.wake(index),
            State::ClusterArrive => {
                self.wake(index);
                self.arrive_in_cluster(index);
            }
            State::Exited => {
                self.live -= 1;
                self.arrive_in_cluster(index);
                self.leave_warp(warp, lane)?;
            }
        }
        let Warp { live, waiting, .. } = self.warps[warp];
        if live != 0 && live == waiting && !self.meet_by_convergence(warp) {
            self.arrive_in_block(warp)?;
        }
        Ok(())
    }

    fn leave_warp(&mut self, warp: usize, lane: usize) -> Result<()> {
        let it = &mut self.warps[warp];
        it.live &= !(1 << lane);
        it.waiting &= it.live;
        let Warp { block, live, waiting, .. } = *it;
        if live == 0 {
            self.blocks[block].live_warps -= 1;
            (0..BARRIERS).for_each(|id| self.open_barrier(block, id));
        }
        lanes(waiting).try_for_each(|lane| self.meet_by_mask(warp, lane))
    }

    /// The operation with a member mask that a thread waits at, and that mask.
    fn masked_collective(&self, index: usize) -> Option<(&'p Collective, u32)> {
        let thread = &self.threads[index];
        let State::Collective(collective) = thread.state else { return None };
        Some((collective, thread.frame.slots[collective.members?] as u32))
    }

    /// Completes the operation that `lane` waits at, if all live lanes in its member mask have come to one like it.
    fn meet_by_mask(&mut self, warp: usize, lane: usize) -> Result<()> {
        let Warp { first, live, waiting, .. } = self.warps[warp];
        let Some((collective, mask)) = self.masked_collective(first + lane) else { return Ok(()) };
        if mask >> lane & 1 == 0 {
            return self.undefined(first + lane, format!("lane {lane} is not in its own member mask, {mask:#010x}"));
        }
        let agrees = |lane: usize| {
            self.masked_collective(first + lane)
                .is_some_and(|(it, other)| other == mask && it.spelling == collective.spelling)
        };
        if mask & live & !waiting == 0 && lanes(mask & live).all(agrees) {
            self.meet(warp, mask & live);
        }
        Ok(())
    }

    /// Completes an operation without a member mask, for the lanes that wait at it. Those that are furthest behind go
    /// first, so that they can catch up with the others.
    fn meet_by_convergence(&mut self, warp: usize) -> bool {
        let Warp { first, waiting, .. } = self.warps[warp];
        let position = |lane: usize| {
            let thread = &self.threads[first + lane];
            let State::Collective(collective @ Collective { members: None, .. }) = thread.state else { return None };
            Some((std::cmp::Reverse(thread.callers.len()), thread.frame.current().line, collective))
        };
        let last = lanes(waiting).filter_map(position).min_by_key(|&(depth, line, _)| (depth, line));
        let Some((.., collective)) = last else { return false };
        let members = lanes(waiting).filter(|&lane| position(lane).is_some_and(|(.., it)| ptr::eq(it, collective)));
        self.meet(warp, members.map(|lane| 1 << lane).sum());
        true
    }

    /// Lanes wait for the rest of their warp to converge, but not for ever: it may be waiting for them.
    fn release_stalled_warps(&mut self) {
        for warp in 0..self.warps.len() {
            if mem::replace(&mut self.warps[warp].stalled, true) {
                self.meet_by_convergence(warp);
            }
        }
    }

    fn meet(&mut self, warp: usize, members: u32) {
        self.warps[warp].stalled = false;
        let first = self.warps[warp].first;
        let mut meeting = Meeting { members, values: [0; WARP_SIZE] };
        for lane in lanes(members) {
            if let Thread { state: State::Collective(collective), frame, .. } = &self.threads[first + lane] {
                meeting.values[lane] = frame.slots[collective.value];
            }
        }
        for lane in lanes(members) {
            if let Thread { state: State::Collective(collective), frame, .. } = &mut self.threads[first + lane] {
                (collective.finish)(&meeting, lane, &mut frame.slots);
            }
            self.wake(first + lane);
        }
    }

    /// The barrier instruction that a thread's warp has yet to gather at, and the number of the barrier.
    fn gathering(&self, index: usize) -> Option<(&'p Barrier, usize)> {
        let thread = &self.threads[index];
        let State::Gathering(barrier) = thread.state else { return None };
        Some((barrier, thread.frame.slots[barrier.id] as usize))
    }

    /// Counts a warp in at a barrier, if all of its live lanes have reached that barrier.
    fn arrive_in_block(&mut self, warp: usize) -> Result<()> {
        let Warp { block, first, live, .. } = self.warps[warp];
        let leader = first + live.trailing_zeros() as usize;
        let Some((barrier, id)) = self.gathering(leader) else { return Ok(()) };
        let gathered = |lane| self.gathering(first + lane).filter(|it| it.1 == id).map(|it| (first + lane, it.0));
        let Some(gathered) = lanes(live).map(gathered).collect::<Option<Vec<_>>>() else { return Ok(()) };

        if let Some(&(index, _)) =
            gathered.iter().find(|(_, it)| (it.aligned || barrier.aligned) && !ptr::eq(*it, barrier))
        {
            let line = self.threads[leader].frame.current().line;
            return self
                .undefined(index, format!("other lanes of the warp reached this aligned barrier on line {line}"));
        }
        let count = barrier.count.map(|count| self.threads[leader].frame.slots[count] as usize);
        if id >= BARRIERS {
            return self
                .undefined(leader, format!("there is no barrier {id}: they are numbered from 0 to {}", BARRIERS - 1));
        }
        if let Some(count) = count.filter(|count| !count.is_multiple_of(WARP_SIZE)) {
            return self
                .undefined(leader, format!("a barrier's thread count must be a multiple of {WARP_SIZE}, not {count}"));
        }

        for (index, barrier) in gathered {
            let arrivals = &mut self.blocks[block].barriers[id];
            arrivals.threads += 1;
            arrivals.votes += self.threads[index].frame.slots[barrier.vote];
            if barrier.waits {
                arrivals.waiters.push(index);
                self.threads[index].state = State::Barrier(barrier);
            } else {
                self.wake(index);
            }
        }
        let arrivals = &mut self.blocks[block].barriers[id];
        arrivals.warps += 1;
        arrivals.expected = count.filter(|&count| count != 0).map(|count| count / WARP_SIZE);
        self.open_barrier(block, id);
        Ok(())
    }

    /// Lets the threads at a barrier go on, if enough warps have arrived.
    fn open_barrier(&mut self, block: usize, id: usize) {
        let Block { live_warps, barriers } = &mut self.blocks[block];
        if barriers[id].warps < barriers[id].expected.unwrap_or(*live_warps) {
            return;
        }
        let Arrivals { waiters, threads, votes, .. } = mem::take(&mut barriers[id]);
        for index in waiters {
            if let Thread { state: State::Barrier(barrier), frame, .. } = &mut self.threads[index] {
                frame.slots[barrier.result] = (barrier.reduce)(votes, threads);
            }
            self.wake(index);
        }
    }

    /// Counts a thread in at the cluster's barrier. Exiting counts as arriving.
    fn arrive_in_cluster(&mut self, index: usize) {
        if !mem::replace(&mut self.threads[index].has_arrived, true) {
            self.unarrived -= 1;
        }
        if self.unarrived == 0 {
            self.unarrived = self.live;
            for index in 0..self.threads.len() {
                self.threads[index].has_arrived = false;
                if matches!(self.threads[index].state, State::ClusterWait) {
                    self.wake(index);
                }
            }
        }
    }

    fn deadlock(&self) -> Error {
        let mut stuck = (0..).zip(&self.threads).filter(|(_, thread)| !matches!(thread.state, State::Exited));
        let (index, line) = stuck.next().map_or((0, 0), |(index, thread)| (index, thread.frame.current().line));
        let mut message = format!("deadlock: {} threads are waiting, and none can go on", self.live);
        if let Some((_, other)) = stuck.find(|(_, thread)| thread.frame.current().line != line) {
            let ([x, y, z], line) = (other.whereabouts.thread, other.frame.current().line);
            message += &format!("; thread ({x},{y},{z}) waits on line {line}");
        }
        self.blame(index, Error::new(ErrorKind::Deadlock, message))
    }
}
