//! The one async task that owns a phone's state: that of each task on it, and what its driver was last told.
//!
//! It never waits. A change is a plain function of `&mut` state, made in the order sent, and talking to the driver
//! is left to a child task. So a phone that hangs delays no change, and the mailbox does not grow.

use std::collections::HashMap;

use futures_util::future::BoxFuture;
use phonegate_history::TaskId;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

use crate::task::state::TaskState;

/// What a driver was last told.
#[derive(Clone, Copy, Default)]
pub(crate) struct DriverTold {
    pub task: Option<TaskId>,
    pub working: bool,
}

type CatchUp = Box<dyn FnOnce(DriverTold) -> BoxFuture<'static, DriverTold> + Send>;

enum Message {
    Begin(TaskId, Box<TaskState>),
    Change(TaskId, Box<dyn FnOnce(&mut TaskState) + Send>),
    Forget(TaskId),
    CatchUp(CatchUp, oneshot::Sender<()>),
}

pub(crate) struct Mailbox(mpsc::UnboundedSender<Message>);

impl Mailbox {
    /// The owner ends when this is dropped.
    pub fn start() -> Self {
        let (sender, messages) = mpsc::unbounded_channel();
        tokio::spawn(Owner::default().run(messages));
        Self(sender)
    }

    fn send(&self, message: Message) {
        // It fails only as the runtime ends.
        let _ = self.0.send(message);
    }

    pub fn begin(&self, task: TaskId, state: TaskState) {
        self.send(Message::Begin(task, Box::new(state)));
    }

    pub fn forget(&self, task: TaskId) {
        self.send(Message::Forget(task));
    }

    /// The change is made even if the future is dropped, or never awaited.
    pub fn ask<T: Send + 'static, Change>(
        &self,
        task: TaskId,
        change: Change,
    ) -> impl Future<Output = T> + use<T, Change>
    where
        Change: FnOnce(&mut TaskState) -> T + Send + 'static,
    {
        let (sender, answer) = oneshot::channel();
        let change = move |state: &mut TaskState| drop(sender.send(change(state)));
        self.send(Message::Change(task, Box::new(change)));
        async {
            match answer.await {
                Ok(answer) => answer,
                Err(_) => std::future::pending().await,
            }
        }
    }

    /// Runs `catch_up` once the driver is free. Those who ask meanwhile share one run, which is not cut off.
    pub fn catch_up(
        &self,
        catch_up: impl FnOnce(DriverTold) -> BoxFuture<'static, DriverTold> + Send + 'static,
    ) -> oneshot::Receiver<()> {
        let (sender, done) = oneshot::channel();
        self.send(Message::CatchUp(Box::new(catch_up), sender));
        done
    }
}

#[derive(Default)]
struct Owner {
    /// A task that has ended stays for as long as its last call or picture needs it.
    tasks: HashMap<TaskId, Box<TaskState>>,
    told: DriverTold,
    /// At most one. It also holds those who wait for it.
    telling: JoinSet<(DriverTold, Vec<oneshot::Sender<()>>)>,
    next_catch_up: Option<CatchUp>,
    waiting: Vec<oneshot::Sender<()>>,
}

impl Owner {
    async fn run(mut self, mut messages: mpsc::UnboundedReceiver<Message>) {
        loop {
            tokio::select! {
                message = messages.recv() => match message {
                    Some(message) => self.handle(message),
                    None => return,
                },
                Some(ended) = self.telling.join_next() => self.told = ended.map_or(self.told, |(told, _waiting)| told),
            }
            if let Some(catch_up) = self.next_catch_up.take_if(|_| self.telling.is_empty()) {
                let (telling, waiting) = (catch_up(self.told), std::mem::take(&mut self.waiting));
                self.telling.spawn(async { (telling.await, waiting) });
            }
        }
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::Begin(task, state) => drop(self.tasks.insert(task, state)),
            Message::Change(task, change) => {
                if let Some(state) = self.tasks.get_mut(&task) {
                    change(state);
                }
            }
            Message::Forget(task) => drop(self.tasks.remove(&task)),
            Message::CatchUp(catch_up, done) => {
                self.next_catch_up = Some(catch_up);
                self.waiting.retain(|waiting| !waiting.is_closed());
                self.waiting.push(done);
            }
        }
    }
}
