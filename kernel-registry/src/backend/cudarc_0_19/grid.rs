//! How many threads a launch has.

use cudarc::driver::LaunchConfig;

/// A count in one, two or three dimensions: a `u32`, or an array of them.
#[derive(Clone, Copy, Debug)]
pub struct Dim([u32; 3]);

/// The blocks, threads and dynamic shared memory of a launch. `cudarc`'s `LaunchConfig` converts into one.
///
/// ```
/// # use kernel_registry::cuda::Grid;
/// let tiles = Grid::covering([1920, 1080], [16, 16]).shared::<f32>(16 * 16);
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Grid {
    pub(super) blocks: [u32; 3],
    pub(super) threads: [u32; 3],
    pub(super) shared_bytes: u32,
}

impl Grid {
    /// This many blocks, each of this many threads.
    pub fn new(blocks: impl Into<Dim>, threads: impl Into<Dim>) -> Self {
        Self { blocks: blocks.into().0, threads: threads.into().0, shared_bytes: 0 }
    }

    /// As many blocks of this many threads as it takes to have a thread for each element.
    pub fn covering(elements: impl Into<Dim>, threads: impl Into<Dim>) -> Self {
        let (elements, threads) = (elements.into().0, threads.into().0);
        Self::new([0, 1, 2].map(|axis| elements[axis].div_ceil(threads[axis].max(1))), threads)
    }

    /// Adds room for this many elements to each block's dynamic shared memory, after what it has and aligned for `T`.
    pub fn shared<T>(self, elements: usize) -> Self {
        let start = (self.shared_bytes as usize).checked_next_multiple_of(align_of::<T>());
        let end = start.and_then(|start| start.checked_add(elements.checked_mul(size_of::<T>())?)?.try_into().ok());
        // The driver refuses a size that is too large.
        Self { shared_bytes: end.unwrap_or(u32::MAX), ..self }
    }
}

impl From<LaunchConfig> for Grid {
    fn from(config: LaunchConfig) -> Self {
        Self { blocks: config.grid_dim.into(), threads: config.block_dim.into(), shared_bytes: config.shared_mem_bytes }
    }
}

impl From<u32> for Dim {
    fn from(x: u32) -> Self {
        Self([x, 1, 1])
    }
}

impl From<[u32; 2]> for Dim {
    fn from([x, y]: [u32; 2]) -> Self {
        Self([x, y, 1])
    }
}

impl From<[u32; 3]> for Dim {
    fn from(all: [u32; 3]) -> Self {
        Self(all)
    }
}
