//! How many invocations a dispatch has.

use alloc::format;
use alloc::string::String;

use crate::launch::count::Count;

/// The invocations of a dispatch, which are rounded up to whole work-groups. A `u32`, a `usize` or an `i32` converts into
/// one, and so does an array of up to three, or a tuple of two or three. An empty range does nothing.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Range {
    counts: [i128; 3],
    is_of_groups: bool,
}

impl Range {
    /// This many invocations in all.
    pub fn new(counts: impl Into<Self>) -> Self {
        counts.into()
    }

    /// This many work-groups, whatever their size.
    pub fn groups(counts: impl Into<Self>) -> Self {
        Self { is_of_groups: true, ..counts.into() }
    }

    /// The work-groups along each axis, or `None` if there are none. The error is the cause.
    #[inline]
    pub(crate) fn to_groups(self, size: [Option<u32>; 3], limits: [u32; 3]) -> Result<Option<[u32; 3]>, String> {
        if self.counts.into_iter().min() == Some(0) {
            return Ok(None);
        }
        let mut groups = [0; 3];
        for (axis, name) in ['x', 'y', 'z'].into_iter().enumerate() {
            let (count, limit) = (self.counts[axis], limits[axis]);
            let count = u64::try_from(count).map_err(|_| format!("the range along {name} is {count}"))?;
            let wanted = match size[axis].filter(|&size| size > 0) {
                _ if self.is_of_groups || count <= 1 => count,
                Some(size) => count.div_ceil(size.into()),
                None => return Err(format!("its work-group size along {name} is not known; give `Range::groups`")),
            };
            groups[axis] = u32::try_from(wanted).ok().filter(|&wanted| wanted <= limit).ok_or_else(|| {
                format!("the range takes {wanted} work-groups along {name}, and the device allows {limit}")
            })?;
        }
        Ok(Some(groups))
    }
}

impl<X: Count> From<X> for Range {
    fn from(x: X) -> Self {
        (x, 1, 1).into()
    }
}

impl<T: Count> From<[T; 1]> for Range {
    fn from([x]: [T; 1]) -> Self {
        x.into()
    }
}

impl<T: Count> From<[T; 2]> for Range {
    fn from([x, y]: [T; 2]) -> Self {
        (x, y, 1).into()
    }
}

impl<T: Count> From<[T; 3]> for Range {
    fn from([x, y, z]: [T; 3]) -> Self {
        (x, y, z).into()
    }
}

impl<X: Count, Y: Count> From<(X, Y)> for Range {
    fn from((x, y): (X, Y)) -> Self {
        (x, y, 1).into()
    }
}

impl<X: Count, Y: Count, Z: Count> From<(X, Y, Z)> for Range {
    fn from((x, y, z): (X, Y, Z)) -> Self {
        Self { counts: [x.widen(), y.widen(), z.widen()], is_of_groups: false }
    }
}
