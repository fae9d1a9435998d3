//! cargo build --release && perfregion run target/release/sorting

fn measure(name: &str, mut keys: Vec<u64>, sort: fn(&mut [u64])) -> u64 {
    let mut region = perfregion::region(name);
    region.set_ops(keys.len() as u64);
    sort(&mut keys);
    drop(region);
    keys[keys.len() / 2]
}

fn main() {
    let keys: Vec<u64> = (0..1_000_000u64).map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15)).collect();
    println!("{}", measure("stable", keys.clone(), <[u64]>::sort));
    println!("{}", measure("unstable", keys, <[u64]>::sort_unstable));
}
