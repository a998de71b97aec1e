//! The thread that reads the engine's telemetry and the parameters while a window is open, and asks for a repaint
//! only when there is something new to see. It allocates.

use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use egui::Context;

use super::scope::{Column, Levels, Scope, Spectrum};
use crate::engine::Learnt;
use crate::plugin::QuietudeParams;
use crate::worker::lock;

/// The time between pictures while audio plays.
const PERIOD: Duration = Duration::from_millis(33);
/// With no frame for this long, the host has stopped. It is longer than any block.
const STOPPED: Duration = Duration::from_millis(500);

enum Order {
    Show(bool),
    Stop,
}

/// What there is to draw.
pub struct Reading {
    /// The spectrogram's new columns, oldest first.
    pub columns: VecDeque<Column>,
    pub spectrum: Spectrum,
    pub levels: Levels,
}

/// Puts the feed to sleep while its window is hidden. It may outlive the feed.
pub struct Switch(Sender<Order>);

impl Switch {
    pub fn set(&self, shown: bool) {
        // A feed that has gone has nothing to switch.
        let _ = self.0.send(Order::Show(shown));
    }
}

/// The running thread. Dropping it stops the engine's frames and joins the thread.
pub struct Feed {
    scope: Arc<Mutex<Scope>>,
    orders: Sender<Order>,
    thread: Option<JoinHandle<()>>,
}

impl Feed {
    pub fn start(params: Arc<QuietudeParams>, ctx: Context) -> io::Result<Self> {
        let scope = Arc::<Mutex<Scope>>::default();
        let (orders, inbox) = mpsc::channel();
        // Frames left over from the last window are stale.
        params.remote.drain(|_| {});
        params.remote.watch(true);
        let reader = Reader { params, scope: Arc::clone(&scope), ctx };
        let thread = thread::Builder::new().name("quietude-feed".into()).spawn(move || reader.run(&inbox))?;
        Ok(Self { scope, orders, thread: Some(thread) })
    }

    pub fn switch(&self) -> Switch {
        Switch(self.orders.clone())
    }

    pub fn read(&self) -> Reading {
        let mut scope = lock(&self.scope);
        Reading { columns: std::mem::take(&mut scope.columns), spectrum: scope.spectrum.clone(), levels: scope.levels }
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        // Either fails only if the thread has panicked, and so has gone already.
        let _ = self.orders.send(Order::Stop);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

struct Reader {
    params: Arc<QuietudeParams>,
    scope: Arc<Mutex<Scope>>,
    ctx: Context,
}

impl Reader {
    fn run(&self, inbox: &Receiver<Order>) {
        let (mut shown, mut heard_at, mut learnt) = (true, Instant::now(), self.params.remote.learnt());
        let read_stored =
            || (self.params.settings(), self.params.profile_error(), Arc::as_ptr(&self.params.remote.profile()));
        let mut stored = read_stored();
        loop {
            match inbox.recv_timeout(if shown { PERIOD } else { Duration::MAX }) {
                Ok(Order::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                Ok(Order::Show(now)) => {
                    shown = now;
                    self.params.remote.watch(shown);
                }
                Err(RecvTimeoutError::Timeout) => {
                    let before = std::mem::replace(&mut learnt, self.params.remote.learnt());
                    let was_stored = std::mem::replace(&mut stored, read_stored());
                    if self.listen(&mut heard_at) || was_stored != stored || looks_different(&before, &learnt) {
                        wake(&self.ctx);
                    }
                }
            }
        }
    }

    /// Takes in the waiting frames, and says whether anything visible changed.
    fn listen(&self, heard_at: &mut Instant) -> bool {
        let mut scope = lock(&self.scope);
        let mut changed = false;
        self.params.remote.drain(|frame| {
            changed |= scope.push(frame);
            *heard_at = Instant::now();
        });
        changed || (heard_at.elapsed() > STOPPED && scope.rest())
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.params.remote.watch(false);
    }
}

/// Asks for one frame, from any thread. With no delay, egui would draw two.
pub fn wake(ctx: &Context) {
    ctx.request_repaint_after(Duration::from_nanos(1));
}

fn looks_different(a: &Learnt, b: &Learnt) -> bool {
    let same_noise = Arc::ptr_eq(&a.noise, &b.noise) || a.noise == b.noise;
    !same_noise || (a.status, a.method, &a.dictionaries) != (b.status, b.method, &b.dictionaries)
}
