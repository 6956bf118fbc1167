//! Whether one kernel can be launched in place of another.

use alloc::format;
use alloc::string::String;
use core::ptr;

use crate::Kernel;

/// The error is the cause, for a message about `other`.
pub fn check(own: &Kernel, other: &Kernel) -> Result<(), String> {
    // A registry has each argument once, so equal ones have one address.
    let addresses = |kernel: &Kernel| kernel.bound_args().iter().map(|&arg| ptr::from_ref(arg));
    let is_known = other.has_complete_args() || other.details().presumed.is_some();
    if is_known && addresses(own).eq(addresses(other)) {
        return Ok(());
    }
    Err(format!("its parameters are not those of `{}`", own.name()))
}
