//! Collecting the host's functions that have C linkage, in a reading that is asked for them.

use std::sync::Arc;

use super::Reader;
use crate::front::c::declarations::HostHead;
use crate::front::c::{Data, Token};
use crate::ir::{HostFunction, Kernel};

impl Reader<'_> {
    /// At the `;` of a declaration that is no kernel's.
    pub(super) fn host_prototype(&mut self) {
        let (tokens, is_c) = (self.pending.tokens.clone(), self.block().is_c);
        self.parser(&tokens).host_prototype(is_c);
    }

    /// At the `{` of a function that is neither a kernel nor a method.
    pub(super) fn host_function(&mut self) -> Option<()> {
        let (head, block): (Vec<Token>, _) = (self.pending.tokens.clone(), self.block());
        (self.preprocessor.exploration_depth() == 0).then_some(())?;
        let HostHead { name, name_token, args, incomplete, result } = self.parser(&head).host_function(block.is_c)?;
        if self.preprocessor.is_traced {
            let depends = self.preprocessor.take_depends();
            self.preprocessor.declare(name_token.symbol, depends);
        }
        let (symbol, span) = (name.identifier().to_owned(), self.preprocessor.span(name_token));
        let doc = self.doc(&head);
        let head = Kernel { doc, incomplete, ..Kernel::new(name, Some(symbol), span, args) };
        self.data.push(Data::HostFunction(Arc::new(HostFunction { head, result, has_namesake: false })));
        Some(())
    }
}
