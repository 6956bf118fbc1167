//! Which macros become Rust constants, and what they are called.

use super::docs;
use crate::base::Set;
use crate::ir::{Module, Number};

pub struct Constant {
    pub name: String,
    pub doc: String,
    pub value: Number,
}

/// One that differs between the CUDA architectures is there for each that has it, as in `TILE_SM_90A`.
pub fn of(module: &Module) -> Vec<Constant> {
    let plain = |(name, value): &(String, Number)| Constant {
        name: name.clone(),
        doc: format!("The macro {}.", docs::escape(name)),
        value: *value,
    };
    let mut all: Vec<_> = module.constants.iter().map(plain).collect();
    let mut dependent = module.dependent_constants();
    dependent.sort_by_key(|&(name, ..)| name);
    let mut taken: Set<_> = module.constants.iter().map(|(name, _)| name.clone()).collect();
    for (name, architecture, value) in dependent {
        let doc = format!("The macro {} for `sm_{architecture}`.", docs::escape(name));
        let mut name = format!("{name}_SM_{}", architecture.to_string().to_uppercase());
        // The source may have a macro of that very name.
        while !taken.insert(name.clone()) {
            name.push('_');
        }
        all.push(Constant { name, doc, value });
    }
    all
}
