//! How many work-items a launch has, and what it waits for.

use opencl3::types::cl_event;

use super::work_groups::WorkGroups;
use crate::launch::contract::Work;

/// A size or an offset in one, two or three dimensions: a `usize`, or an array of them.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    values: [usize; 3],
    dimensions: usize,
}

/// The work-items of a launch. A bare global size, such as `n` or `[width, height]`, converts into one.
///
/// ```
/// # use kernel_registry::opencl::Range;
/// let tiles = Range::new([1920, 1080]).local([16, 8]).offset([0, 8]);
/// std::thread::spawn(move || tiles);
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Range<'a> {
    global: Extent,
    local: Option<Extent>,
    offset: Option<Extent>,
    is_rounded_up: bool,
    pub(super) wait_list: &'a [cl_event],
}

// SAFETY: an event's handle belongs to no thread, and a range only reads its list.
unsafe impl Send for Range<'_> {}
// SAFETY: the same.
unsafe impl Sync for Range<'_> {}

/// A range as the driver takes it.
#[derive(Clone, Copy)]
pub(super) struct Sizes {
    pub dimensions: usize,
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
    pub offset: Option<[usize; 3]>,
}

impl Range<'_> {
    /// This many work-items in all.
    pub fn new(global: impl Into<Extent>) -> Self {
        Self { global: global.into(), local: None, offset: None, is_rounded_up: false, wait_list: &[] }
    }

    /// Sets the size of a work-group. By default it is the kernel's `reqd_work_group_size`, or the driver's choice.
    pub fn local(self, size: impl Into<Extent>) -> Self {
        Self { local: Some(size.into()), ..self }
    }

    /// Sets the first global id.
    pub fn offset(self, offset: impl Into<Extent>) -> Self {
        Self { offset: Some(offset.into()), ..self }
    }

    /// Makes the launch wait for these events: `.after(&[upload.get()])`.
    pub fn after(self, wait_list: &[cl_event]) -> Range<'_> {
        Range {
            global: self.global,
            local: self.local,
            offset: self.offset,
            is_rounded_up: self.is_rounded_up,
            wait_list,
        }
    }

    /// Rounds the global size up to whole work-groups, so the kernel must check its bounds. If neither the range nor the
    /// kernel sets their size, it is the most up to 256 that the kernel's limit and preferred multiple allow, along x.
    pub fn round_up(self) -> Self {
        Self { is_rounded_up: true, ..self }
    }

    #[inline]
    pub(super) fn sizes(&self, groups: &WorkGroups) -> Sizes {
        let extents = [Some(self.global), self.local, self.offset];
        let global = self.global.filled(1);
        // An empty range has no work-groups, so theirs may be empty too.
        let given = self.local.map(|size| size.filled(1)).filter(|size| !size.contains(&0) || !global.contains(&0));
        // Some drivers compare only the axes that they are given, and would run work-groups of another shape.
        let least = groups.required.map_or(1, dimensions);
        let mut sizes = Sizes {
            dimensions: extents.iter().flatten().map(|extent| extent.dimensions).fold(least, usize::max),
            global,
            local: given.or(groups.required),
            offset: self.offset.map(|offset| offset.filled(0)),
        };
        if self.is_rounded_up {
            sizes.round_up(groups);
        }
        sizes
    }
}

impl Sizes {
    #[inline(always)]
    pub fn of(work: &Work, groups: &WorkGroups) -> Self {
        let dimensions = work.work_group.map_or(1, dimensions).max(work.axes);
        let mut sizes = Self { dimensions, global: work.threads, local: work.work_group, offset: None };
        if work.may_round_up {
            sizes.round_up(groups);
        }
        sizes
    }

    #[inline]
    fn round_up(&mut self, groups: &WorkGroups) {
        let local = self.local.get_or_insert_with(|| [groups.usual_size(), 1, 1]);
        for (global, &local) in self.global.iter_mut().zip(&*local).take(self.dimensions) {
            // The driver refuses what cannot be rounded.
            *global = global.checked_next_multiple_of(local).unwrap_or(*global);
        }
    }
}

/// The fewest that give a work-group this size.
fn dimensions([_, y, z]: [usize; 3]) -> usize {
    if z > 1 { 3 } else { y.clamp(1, 2) }
}

impl Extent {
    /// All three dimensions, with `rest` for those that were not given.
    #[inline]
    fn filled(self, rest: usize) -> [usize; 3] {
        core::array::from_fn(|axis| if axis < self.dimensions { self.values[axis] } else { rest })
    }
}

macro_rules! extents {
    ($($ty:ty, $pattern:pat => $values:expr, $dimensions:literal;)*) => {$(
        impl From<$ty> for Extent {
            fn from($pattern: $ty) -> Self {
                Self { values: $values, dimensions: $dimensions }
            }
        }

        impl From<$ty> for Range<'_> {
            fn from(global: $ty) -> Self {
                Self::new(global)
            }
        }
    )*};
}

extents! {
    usize, x => [x, 0, 0], 1;
    [usize; 1], [x] => [x, 0, 0], 1;
    [usize; 2], [x, y] => [x, y, 0], 2;
    [usize; 3], all => all, 3;
}
