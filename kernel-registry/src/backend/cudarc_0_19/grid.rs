//! How many threads a launch has.

use cudarc::driver::LaunchConfig;

use crate::launch::contract::Work;
use crate::launch::count::Count;

/// A count in one, two or three dimensions: a `u32`, a `usize` or an `i32`, a tuple of them, or an array of `u32`.
///
/// Outside an array, a literal without a suffix is an `i32`. A count that is negative, or too large for the driver, fails the launch.
#[derive(Clone, Copy, Debug)]
pub struct Dim([i128; 3]);

/// The blocks, threads and dynamic shared memory of a launch. `cudarc`'s `LaunchConfig` converts into one.
///
/// A launch without blocks does nothing.
///
/// ```
/// # use kernel_registry::cuda::Grid;
/// # let rows = [[0.0; 8]; 100];
/// let tiles = Grid::covering([1920, 1080], [16, 16]).shared::<f32>(16 * 16);
/// let by_row = Grid::new((rows.len(), 2), 32);
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Grid {
    blocks: Dim,
    threads: Dim,
    shared_bytes: u32,
}

impl Grid {
    /// This many blocks, each of this many threads.
    pub fn new(blocks: impl Into<Dim>, threads: impl Into<Dim>) -> Self {
        Self { blocks: blocks.into(), threads: threads.into(), shared_bytes: 0 }
    }

    /// As many blocks of this many threads as it takes to have a thread for each element.
    pub fn covering(elements: impl Into<Dim>, threads: impl Into<Dim>) -> Self {
        let (elements, threads) = (elements.into(), threads.into());
        let blocks = |axis: usize| match (u64::try_from(elements.0[axis]), u64::try_from(threads.0[axis])) {
            (Ok(elements), Ok(threads)) => elements.div_ceil(threads.max(1)).into(),
            // A negative count is kept for the launch to report, and not rounded up to an empty grid.
            _ => elements.0[axis].min(1),
        };
        Self::new(Dim([0, 1, 2].map(blocks)), threads)
    }

    /// Adds room for this many elements to each block's dynamic shared memory, after what it has and aligned for `T`.
    pub fn shared<T>(self, elements: usize) -> Self {
        let start = (self.shared_bytes as usize).checked_next_multiple_of(align_of::<T>());
        let end = start.and_then(|start| start.checked_add(elements.checked_mul(size_of::<T>())?)?.try_into().ok());
        // The driver refuses a size that is too large.
        Self { shared_bytes: end.unwrap_or(u32::MAX), ..self }
    }

    /// Where nothing sets the size of a block, it is the usual one or, to fit the threads exactly, a smaller one.
    pub(super) fn of(
        Work { threads, axes, work_group, may_round_up, shared_bytes }: Work,
        most_threads: usize,
    ) -> Self {
        let mut room = USUAL_THREADS.min(most_threads).max(1);
        let block = work_group.unwrap_or_else(|| {
            core::array::from_fn(|axis| {
                let most = room.min(WIDEST[axes - 1][axis]);
                let size = if may_round_up { most } else { smooth_divisor(threads[axis], most) };
                room /= size;
                size
            })
        });
        let dim = |counts: [usize; 3]| Dim(counts.map(Count::widen));
        Self::covering(dim(threads), dim(block)).shared::<u8>(shared_bytes.try_into().unwrap_or(usize::MAX))
    }

    /// As the driver takes it, or `None` if it has no blocks. The error is a count that the driver cannot be given.
    pub(super) fn config(&self) -> Result<Option<LaunchConfig>, i128> {
        let (blocks, threads) = (self.blocks.narrow()?, self.threads.narrow()?);
        let (grid_dim, block_dim) = (blocks.into(), threads.into());
        Ok((!blocks.contains(&0)).then_some(LaunchConfig { grid_dim, block_dim, shared_mem_bytes: self.shared_bytes }))
    }
}

/// Every kernel has the registers for as many.
const USUAL_THREADS: usize = 256;
/// The most threads along each axis of such a block, for one, two and three axes.
const WIDEST: [[usize; 3]; 3] = [[256, 1, 1], [32, 256, 1], [32, 4, 64]];

/// A large divisor up to `most` that is quick to find.
fn smooth_divisor(number: usize, most: usize) -> usize {
    let mut divisor = 1;
    for prime in [2, 3, 5, 7, 11, 13] {
        while divisor * prime <= most && number.is_multiple_of(divisor * prime) {
            divisor *= prime;
        }
    }
    divisor
}

impl From<LaunchConfig> for Grid {
    fn from(config: LaunchConfig) -> Self {
        Self { shared_bytes: config.shared_mem_bytes, ..Self::new(config.grid_dim, config.block_dim) }
    }
}

impl Dim {
    fn narrow(self) -> Result<[u32; 3], i128> {
        let [x, y, z] = self.0.map(|count| u32::try_from(count).map_err(|_| count));
        Ok([x?, y?, z?])
    }
}

impl<X: Count> From<X> for Dim {
    fn from(x: X) -> Self {
        (x, 1, 1).into()
    }
}

// With one element type, rustc can infer it in `[width as _, height as _]`.
impl From<[u32; 2]> for Dim {
    fn from([x, y]: [u32; 2]) -> Self {
        (x, y, 1).into()
    }
}

impl From<[u32; 3]> for Dim {
    fn from([x, y, z]: [u32; 3]) -> Self {
        (x, y, z).into()
    }
}

impl<X: Count, Y: Count> From<(X, Y)> for Dim {
    fn from((x, y): (X, Y)) -> Self {
        (x, y, 1).into()
    }
}

impl<X: Count, Y: Count, Z: Count> From<(X, Y, Z)> for Dim {
    fn from((x, y, z): (X, Y, Z)) -> Self {
        Self([x.widen(), y.widen(), z.widen()])
    }
}
