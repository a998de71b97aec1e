//! The pool by itself, with stand-ins for learners.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use quietude::engine::Scheduler;
use quietude::worker::{Background, Job, Pool, Work};

use crate::studio::beside_others;

struct Stand<F>(F);

impl<F: FnMut(&AtomicBool) -> bool + Send + 'static> Work for Stand<F> {
    fn work(&mut self, cancel: &AtomicBool) -> bool {
        (self.0)(cancel)
    }
}

fn add(pool: &Arc<Pool>, work: impl FnMut(&AtomicBool) -> bool + Send + 'static) -> Job {
    pool.add(Stand(work))
}

/// The limit only turns a hang into a failure.
fn next<T>(receiver: &Receiver<T>) -> T {
    receiver.recv_timeout(Duration::from_secs(60)).expect("the pool got to it")
}

/// Keeps one of the pool's threads busy until the job is dropped.
pub fn occupy(pool: &Arc<Pool>) -> Job {
    let (started, has_started) = channel();
    let job = add(pool, move |cancel| {
        started.send(()).unwrap();
        while !cancel.load(Ordering::SeqCst) {
            std::thread::sleep(Duration::from_millis(1));
        }
        false
    });
    job.wake();
    next(&has_started);
    job
}

#[test]
fn no_wake_is_lost() {
    let _claim = beside_others();
    let pool = Pool::new(2).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let (ran, has_run) = channel();
                let job = add(&pool, move |_| ran.send(()).is_err());
                for _ in 0..2_000 {
                    job.wake();
                    next(&has_run);
                }
            });
        }
    });
}

#[test]
fn turns_go_to_the_oldest_request_and_a_busy_job_does_not_starve_the_rest() {
    let _claim = beside_others();
    let pool = Pool::new(1).unwrap();
    let blocker = occupy(&pool);
    let (ran, has_run) = channel();
    let jobs = [('a', 1), ('b', 3), ('c', 1)].map(|(name, mut turns)| {
        let ran = ran.clone();
        add(&pool, move |_| {
            ran.send(name).unwrap();
            turns -= 1;
            turns > 0
        })
    });
    [1, 2, 0, 1].into_iter().for_each(|index| jobs[index].wake());
    drop(blocker);
    assert_eq!((0..5).map(|_| next(&has_run)).collect::<String>(), "bcabb");
}

#[test]
fn a_job_that_panics_is_dropped_and_its_thread_goes_on() {
    let _claim = beside_others();
    let pool = Pool::new(1).unwrap();
    let (ran, has_run) = channel();
    let jobs = [
        add(&pool, |_| std::panic::resume_unwind(Box::new("a planted fault"))),
        add(&pool, move |_| ran.send(()).is_err()),
    ];
    jobs.iter().for_each(Job::wake);
    next(&has_run);
    assert_eq!(jobs[0].turns(), 1);
}

#[test]
fn only_an_offline_or_far_ahead_host_waits() {
    let _claim = beside_others();
    let pool = Pool::new(1).unwrap();
    let scheduler = |offline| Background::new(&pool, Stand(|_: &AtomicBool| false), offline);
    assert!(scheduler(true).wait());

    let mut live = scheduler(false);
    live.begin_block(0.2);
    assert!(!live.wait());
    live.begin_block(60.0);
    assert!(live.wait());
    live.reset();
    assert!(!live.wait());
}
