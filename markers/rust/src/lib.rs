//! Regions for perfregion. They measure nothing until `perfregion run` preloads its library.
//!
//! ```
//! # let keys = [1, 2, 3];
//! let mut probe = perfregion::region("probe");
//! let sum: u64 = keys.iter().sum();
//! probe.set_ops(keys.len() as u64);
//! drop(probe); // or at the end of the block
//! ```
#![no_std]

use core::marker::PhantomData;

/// The library's table, as perfregion.h describes it.
#[repr(C)]
struct Table {
    size: u64,
    begin: unsafe extern "C" fn(name: *const u8),
    end: unsafe extern "C" fn(name: *const u8, ops: u64),
    last: *const (),
    name: unsafe extern "C" fn(text: *const u8, length: u64, traits: u32) -> *const u8,
}

const SCOPED: u32 = 1;

/// Null without the library. Stable Rust has weak symbols only in assembly.
#[inline(always)]
#[allow(unused_mut, unused_assignments)]
fn library() -> *const Table {
    let mut table = core::ptr::null();
    // SAFETY: each loads one entry of the global offset table.
    #[cfg(all(target_os = "linux", target_arch = "x86_64", target_pointer_width = "64", not(miri)))]
    unsafe {
        core::arch::asm!(
            ".weak perfregion_abi_v1",
            "mov {0}, qword ptr [rip + perfregion_abi_v1@GOTPCREL]",
            out(reg) table,
            options(nostack, preserves_flags),
        );
    }
    #[cfg(all(target_os = "linux", target_arch = "aarch64", target_pointer_width = "64", not(miri)))]
    unsafe {
        core::arch::asm!(
            ".weak perfregion_abi_v1",
            "adrp {0}, :got:perfregion_abi_v1",
            "ldr {0}, [{0}, :got_lo12:perfregion_abi_v1]",
            out(reg) table,
            options(nostack, preserves_flags),
        );
    }
    table
}

/// A call of a region, which ends when this is dropped. It stays on its thread.
#[must_use = "the region ends when this is dropped: bind it, as in `let _probe = ...`"]
pub struct Region<'name> {
    name: *const u8,
    ops: u64,
    text: PhantomData<&'name str>,
}

/// Starts a call of the region `name`. Equal text is the same region.
#[inline(always)]
pub fn region(name: &str) -> Region<'_> {
    let table = library();
    let mut region = Region { name: core::ptr::null(), ops: 1, text: PhantomData };
    // SAFETY: the table lasts for ever, `size` tells which members it has, and the region borrows the text.
    unsafe {
        if !table.is_null() && (*table).size >= core::mem::size_of::<Table>() as u64 {
            region.name = ((*table).name)(name.as_ptr(), name.len() as u64, SCOPED);
            ((*table).begin)(region.name);
        }
    }
    region
}

impl Region<'_> {
    /// Says that this call does `ops` operations, and not one.
    #[inline(always)]
    pub fn set_ops(&mut self, ops: u64) {
        self.ops = ops;
    }
}

impl Drop for Region<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.name.is_null() {
            return;
        }
        // SAFETY: only the library makes names.
        unsafe { ((*library()).end)(self.name, self.ops) };
        // No tail call, which would put the caller's epilogue inside the region.
        core::sync::atomic::compiler_fence(core::sync::atomic::Ordering::SeqCst);
    }
}
