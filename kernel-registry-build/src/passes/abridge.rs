//! Keeping the outputs in proportion to the sources, when many kernels stand under one long comment or condition.
//!
//! The registry holds each distinct text once. So equal texts cost it nothing, and are only marked for the outputs that
//! would repeat them. Texts that merely overlap, as the conditions inside one long `#if` do, have to be cut.

use crate::base::{Map, Set, hash, limits};
use crate::ir::{Model, Repeats, abridged};

pub fn abridge(model: &mut Model) {
    let files = model.modules.iter().map(|module| &module.file).chain(model.headers.iter().map(|(_, file)| file));
    let sizes: Map<_, _> = files.map(|file| (file.hash, file.text.len())).collect();
    let allowance = limits::REPEATED_TEXT + limits::REPEATS_PER_SOURCE_BYTE * sizes.values().sum::<usize>();
    let mut texts = Texts { seen: Set::default(), for_new: allowance, for_repeats: allowance };
    for module in &mut model.modules {
        for kernel in &mut module.kernels {
            let doc = texts.add(&mut kernel.doc);
            kernel.repeats = Repeats { doc, condition: kernel.condition.as_mut().is_some_and(|text| texts.add(text)) };
        }
        for text in module.gcn_blocks.iter_mut().filter_map(|block| block.condition.as_mut()) {
            if texts.add(text) {
                *text = abridged(text).into_owned();
            }
        }
    }
}

/// The long texts so far, and the bytes that are left.
struct Texts {
    seen: Set<u64>,
    for_new: usize,
    for_repeats: usize,
}

impl Texts {
    /// Cuts a new text for which there is no room, and tells whether it is a repeat for which there is none.
    fn add(&mut self, text: &mut String) -> bool {
        if text.len() <= limits::SHORT_TEXT {
            return false;
        }
        let spend = |left: &mut usize| left.checked_sub(text.len()).map(|rest| *left = rest).is_some();
        let key = hash::mix_str(0, text);
        if self.seen.contains(&key) {
            return !spend(&mut self.for_repeats);
        }
        if spend(&mut self.for_new) {
            self.seen.insert(key);
        } else {
            *text = abridged(text).into_owned();
        }
        false
    }
}
