// Prints a backtrace from inside two hooked calls, and then leaves them by a panic.
#[no_mangle]
#[inline(never)]
fn inner() {
    eprintln!("{}", std::backtrace::Backtrace::force_capture());
    if std::hint::black_box(true) {
        panic!("on purpose");
    }
}

#[no_mangle]
#[inline(never)]
fn outer() {
    inner();
    eprintln!("not reached");
}

fn main() {
    assert!(std::panic::catch_unwind(outer).is_err());
}
