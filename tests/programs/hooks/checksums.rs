// 25 calls of a function in a module, one of which panics.
mod digest {
    #[inline(never)]
    pub fn checksum(bytes: &[u8]) -> u64 {
        assert!(bytes.len() != 13);
        bytes.iter().fold(7, |sum, &byte| sum.wrapping_mul(31) + u64::from(byte) % 2)
    }
}

fn main() {
    std::panic::set_hook(Box::new(|_| println!("panicked")));
    for size in 0..25 {
        let bytes = vec![size; usize::from(size)];
        println!("{:?}", std::panic::catch_unwind(|| digest::checksum(&bytes)).ok());
    }
}
