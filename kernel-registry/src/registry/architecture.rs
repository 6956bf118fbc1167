//! The GPUs that CUDA code is for.

use core::cmp::Ordering;
use core::fmt;

use super::record::record;

record! {
    /// A CUDA architecture, in its plain, `f` or `a` form. It displays as nvcc spells it after `sm_`: `80`, or `90a`.
    ///
    /// They are ordered by number, and then from the form that runs on the most devices to that which runs on one.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Architecture {
        /// The compute capability as one number, such as 90.
        number: u32,
        /// `'a'` for code that runs on this architecture alone, and `'f'` for code that runs in its family.
        suffix: Option<char>,
    }
}

impl Architecture {
    /// Whether a device of this compute capability, such as 86, can run its code.
    pub const fn runs_on(&self, device: u32) -> bool {
        match self.suffix {
            None => self.number <= device,
            Some('f') => self.number <= device && self.number / 10 == device / 10,
            Some(_) => self.number == device,
        }
    }
}

impl Ord for Architecture {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |it: &Self| (it.number, it.suffix == Some('a'), it.suffix);
        rank(self).cmp(&rank(other))
    }
}

impl PartialOrd for Architecture {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.number)?;
        self.suffix.iter().try_for_each(|suffix| write!(f, "{suffix}"))
    }
}
