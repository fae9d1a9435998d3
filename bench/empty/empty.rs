//! An empty region inside another.

fn main() {
    for _ in 0..15 {
        let _outer = perfregion::region("outer");
        let _empty = perfregion::region("empty");
    }
}
