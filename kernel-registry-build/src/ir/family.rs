//! Kernels that differ only in types.

use std::sync::Arc;

use super::{KernelId, Type};

pub struct Family {
    /// What its kernels' names have in common, as words with `_` between them.
    pub name: String,
    /// For each argument, the type parameter that its payload is, unless that is the same in all members.
    pub parameters: Vec<Option<usize>>,
    /// At least two, in the model's order. All are of one file.
    pub members: Vec<Member>,
}

pub struct Member {
    pub id: KernelId,
    pub types: Vec<Arc<Type>>,
}

impl Family {
    /// The module that has all its members. `None` if they are of several variants.
    pub fn module(&self) -> Option<usize> {
        Some(self.members[0].id.module).filter(|&first| self.members.iter().all(|it| it.id.module == first))
    }
}
