mod engine {
    #[inline(never)]
    pub fn step(x: usize) -> usize {
        std::hint::black_box(x) * 3 + 1
    }
}

fn main() {
    println!("{}", engine::step(std::env::args().count()));
}
