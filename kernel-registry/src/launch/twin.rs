//! Whether one kernel can be launched in place of another.

use alloc::format;
use alloc::string::String;
use core::ptr;

use crate::{Arg, Kernel};

/// The error is the cause, for a message about `other`.
pub fn check(own: &Kernel, other: &Kernel) -> Result<(), String> {
    let (ours, theirs) = (own.bound_args(), other.bound_args());
    // A registry has each argument once, so equal ones have one address.
    let same = ours.iter().zip(theirs).take_while(|&(&ours, &theirs)| ptr::eq(ours, theirs)).count();
    let show = |args: &[&Arg]| args.get(same).map(|arg| format!("`{arg}`"));
    let number = same + 1;
    let difference = match (show(theirs), show(ours)) {
        _ if !other.has_complete_args() && other.details().presumed.is_none() => "not all of them are known".into(),
        (None, None) => return Ok(()),
        (Some(here), Some(there)) if here == there => {
            format!("parameter {number} is written {here} in both, and means something else in each")
        }
        (here, there) => {
            let [here, there] = [here, there].map(|it| it.unwrap_or_else(|| "missing".into()));
            format!("parameter {number} is {here} here, and {there} there")
        }
    };
    Err(format!("its parameters are not those of `{}`: {difference}", own.name()))
}
