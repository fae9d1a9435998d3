// An async function is made 5 times, and each future is polled once.
use std::future::Future;
use std::hint::black_box;
use std::sync::Arc;
use std::task::{Context, Wake, Waker};

struct Idle;
impl Wake for Idle {
    fn wake(self: Arc<Self>) {}
}

async fn job(n: u64) -> u64 {
    black_box(n) + 1
}

fn ordinary(n: u64) -> u64 {
    let twice = |x: u64| black_box(x) * 2;
    twice(n)
}

fn main() {
    let waker = Waker::from(Arc::new(Idle));
    for n in 0..5 {
        let mut future = Box::pin(job(ordinary(n)));
        let poll = future.as_mut().poll(&mut Context::from_waker(&waker));
        assert!(poll.is_ready());
    }
}
