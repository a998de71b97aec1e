//! The few threads that do every instance's learning, oldest request first.
//!
//! [`Job::wake`] and [`Job::turns`] are for the audio thread: atomics and an unpark, with no lock and no allocation.
//! Everything else locks and allocates.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, JoinHandle};

use super::lock;

const MAX_THREADS: usize = 8;
/// The ticket of a task that has not asked for a turn. It sorts after every real one.
const NO_TICKET: u64 = u64::MAX;

/// Work that is done in turns.
pub trait Work: Send + 'static {
    /// Does one piece, and returns early once `cancel` is set. True asks for another turn.
    fn work(&mut self, cancel: &AtomicBool) -> bool;
}

/// The threads. They are joined when the last `Arc` and [`Job`] are dropped, so the library can then be unloaded.
pub struct Pool {
    board: Arc<Board>,
    threads: Vec<JoinHandle<()>>,
}

/// What the threads share. They do not hold the [`Pool`], so none of them can be the one that drops it.
struct Board {
    tasks: Mutex<Vec<Arc<Task>>>,
    next_ticket: AtomicU64,
    /// For each thread: it is about to park or has parked, and nobody has yet undertaken to unpark it.
    idle: Vec<AtomicBool>,
    closing: AtomicBool,
}

struct Task {
    /// Locked during a turn. `None` after a panic, or once the job is dropped.
    work: Mutex<Option<Box<dyn Work>>>,
    ticket: AtomicU64,
    running: AtomicBool,
    cancel: AtomicBool,
    turns: AtomicU64,
}

impl Pool {
    /// The name of each thread, as debuggers and profilers show it.
    pub const THREAD_NAME: &str = "quietude-learn";

    /// The pool that all instances share, with a thread for each core up to eight. It is started if nobody holds it.
    pub fn shared() -> std::io::Result<Arc<Self>> {
        static SHARED: Mutex<Weak<Pool>> = Mutex::new(Weak::new());
        let mut shared = lock(&SHARED);
        if let Some(pool) = shared.upgrade() {
            return Ok(pool);
        }
        let pool = Self::new(thread::available_parallelism().map_or(2, |cores| cores.get().min(MAX_THREADS)))?;
        *shared = Arc::downgrade(&pool);
        Ok(pool)
    }

    /// A pool of its own.
    pub fn new(threads: usize) -> std::io::Result<Arc<Self>> {
        let board = Arc::new(Board {
            tasks: Mutex::default(),
            next_ticket: AtomicU64::new(0),
            idle: (0..threads).map(|_| AtomicBool::new(false)).collect(),
            closing: AtomicBool::new(false),
        });
        let mut pool = Self { board, threads: Vec::new() };
        for index in 0..threads {
            let board = pool.board.clone();
            pool.threads.push(thread::Builder::new().name(Self::THREAD_NAME.into()).spawn(move || board.serve(index))?);
        }
        Ok(Arc::new(pool))
    }

    /// How many jobs can have a turn at once.
    pub fn threads(&self) -> usize {
        self.threads.len()
    }

    /// Adds work, which rests until it is woken.
    pub fn add(self: &Arc<Self>, work: impl Work) -> Job {
        let task = Arc::new(Task {
            work: Mutex::new(Some(Box::new(work))),
            ticket: AtomicU64::new(NO_TICKET),
            running: AtomicBool::new(false),
            cancel: AtomicBool::new(false),
            turns: AtomicU64::new(0),
        });
        lock(&self.board.tasks).push(task.clone());
        Job { task, pool: self.clone() }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.board.closing.store(true, SeqCst);
        for handle in self.threads.drain(..) {
            handle.thread().unpark();
            // A turn catches its own panics, so there is none to pass on.
            let _ = handle.join();
        }
    }
}

impl Board {
    fn serve(&self, index: usize) {
        while !self.closing.load(SeqCst) {
            if let Some(task) = self.claim() {
                if task.take_turn() {
                    self.queue(&task);
                }
                task.running.store(false, SeqCst);
            } else {
                // Look once more after raising the flag: a wake that this look misses sees the flag.
                self.idle[index].store(true, SeqCst);
                if oldest_request(&lock(&self.tasks)).is_none() {
                    thread::park();
                }
                self.idle[index].store(false, SeqCst);
            }
        }
    }

    fn claim(&self) -> Option<Arc<Task>> {
        let tasks = lock(&self.tasks);
        let task = oldest_request(&tasks)?;
        task.running.store(true, SeqCst);
        task.ticket.store(NO_TICKET, SeqCst);
        Some(task.clone())
    }

    /// A task that is already queued keeps its place.
    fn queue(&self, task: &Task) {
        task.ticket.fetch_min(self.next_ticket.fetch_add(1, SeqCst), SeqCst);
    }
}

fn oldest_request(tasks: &[Arc<Task>]) -> Option<&Arc<Task>> {
    let waiting = tasks.iter().filter(|task| !task.running.load(SeqCst) && task.ticket.load(SeqCst) != NO_TICKET);
    waiting.min_by_key(|task| task.ticket.load(SeqCst))
}

impl Task {
    fn take_turn(&self) -> bool {
        let mut slot = lock(&self.work);
        let Some(work) = slot.as_mut() else { return false };
        let more = catch_unwind(AssertUnwindSafe(|| work.work(&self.cancel))).unwrap_or_else(|_| {
            *slot = None;
            false
        });
        self.turns.fetch_add(1, SeqCst);
        more
    }
}

/// One instance's place in a [`Pool`]. Dropping it cancels the work, and returns once the work is dropped.
pub struct Job {
    task: Arc<Task>,
    pool: Arc<Pool>,
}

impl Job {
    /// Asks for a turn. One begins after this call, even if another is under way.
    pub fn wake(&self) {
        let Pool { board, threads } = &*self.pool;
        board.queue(&self.task);
        if let Some(index) = board.idle.iter().position(|idle| idle.swap(false, SeqCst)) {
            threads[index].thread().unpark();
        }
    }

    /// How many turns have ended.
    pub fn turns(&self) -> u64 {
        self.task.turns.load(SeqCst)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.task.cancel.store(true, SeqCst);
        lock(&self.pool.board.tasks).retain(|task| !Arc::ptr_eq(task, &self.task));
        *lock(&self.task.work) = None;
    }
}
