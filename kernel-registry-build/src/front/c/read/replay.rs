//! Reading a shared header once: its whole effect is recorded, and replayed for each module with the same history.

use super::{Found, Reader};
use crate::base::Diagnostic;
use crate::front::c::{Changes, ComputedInclude, Data, Mark, Token};

pub struct Recording {
    changes: Changes,
    kernels: Vec<Found>,
    data: Vec<Data>,
    assembly: Vec<(Token, Option<String>)>,
    warnings: Vec<Diagnostic>,
    computed_includes: Vec<ComputedInclude>,
}

/// The history, and the length of everything, when a header began.
pub struct RecordingStart {
    history: u64,
    mark: Mark,
    kernels: usize,
    data: usize,
    assembly: usize,
    warnings: usize,
    computed_includes: usize,
}

impl Reader<'_> {
    pub(super) fn header_start(&mut self) {
        let preprocessor = &mut self.preprocessor;
        let history = preprocessor.history();
        let Some(recording) = self.recordings.get(&history) else {
            self.recording = Some(RecordingStart {
                history,
                mark: preprocessor.state.mark(),
                kernels: self.kernels.len(),
                data: self.data.len(),
                assembly: self.assembly.len(),
                warnings: preprocessor.warnings.len(),
                computed_includes: preprocessor.computed_includes.len(),
            });
            return;
        };
        let outermost = preprocessor.skip_header();
        preprocessor.state.replay(&recording.changes);
        preprocessor.resume_trace();
        preprocessor.warnings.extend_from_slice(&recording.warnings);
        let rebased = recording.computed_includes.iter().map(|include| ComputedInclude { outermost, ..*include });
        preprocessor.computed_includes.extend(rebased);
        self.kernels.extend_from_slice(&recording.kernels);
        self.data.extend_from_slice(&recording.data);
        self.assembly.extend_from_slice(&recording.assembly);
    }

    pub(super) fn header_end(&mut self) {
        let preprocessor = &mut self.preprocessor;
        let Some(start) = self.recording.take().filter(|_| self.pending.tokens.is_empty() && self.blocks.is_empty())
        else {
            return preprocessor.end_history();
        };
        let recording = Recording {
            changes: preprocessor.state.changes_since(start.mark),
            kernels: self.kernels[start.kernels..].to_vec(),
            data: self.data[start.data..].to_vec(),
            assembly: self.assembly[start.assembly..].to_vec(),
            warnings: preprocessor.warnings[start.warnings..].to_vec(),
            computed_includes: preprocessor.computed_includes[start.computed_includes..].to_vec(),
        };
        self.recordings.insert(start.history, recording);
    }
}
