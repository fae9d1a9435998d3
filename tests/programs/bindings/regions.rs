extern "C" {
    fn prepare_units(units: i32);
    fn perform_units();
}

#[inline(never)]
fn measure(name: &str, units: i32) {
    unsafe { prepare_units(units) };
    let mut region = perfregion::region(name);
    region.set_ops(16);
    unsafe { perform_units() };
}

fn main() {
    let text = "workshop";
    for _ in 0..3 {
        measure(&text[..4], 10);
        measure(text, 1);
    }
    measure(&format!("built {} ", text.len()), 2);
    measure(&"x".repeat(3000), 2);
    std::panic::set_hook(Box::new(|_| {}));
    let unwound = std::panic::catch_unwind(|| {
        let _region = perfregion::region("panics");
        panic!();
    });
    assert!(unwound.is_err());
}
