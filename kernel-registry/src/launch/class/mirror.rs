//! A few bytes that the host and the device each have a copy of.

use alloc::vec::Vec;

use super::driver::Driver;

#[derive(Debug)]
pub struct Mirror<D: Driver> {
    memory: Option<D::Memory>,
    /// What the device has. `None` from an upload to the next download, since kernels run between them.
    known: Option<Vec<u8>>,
}

impl<D: Driver> Mirror<D> {
    pub fn new() -> Self {
        Self { memory: None, known: None }
    }

    pub fn memory(&self) -> Option<&D::Memory> {
        self.memory.as_ref()
    }

    /// Each call must have as many bytes, and a queue of the same context.
    pub fn upload(&mut self, queue: &D::Queue, bytes: &[u8]) -> Result<(), D::Error> {
        if bytes.is_empty() || self.known.take().is_some_and(|known| known == bytes) {
            return Ok(());
        }
        let memory = match &mut self.memory {
            Some(memory) => memory,
            none => none.insert(D::allocate(queue, bytes.len())?),
        };
        D::write(queue, memory, bytes)
    }

    pub fn download(&mut self, queue: &D::Queue, bytes: &mut [u8]) -> Result<(), D::Error> {
        self.memory.iter().try_for_each(|memory| D::read(queue, memory, bytes))?;
        self.known = Some(bytes.into());
        Ok(())
    }
}
