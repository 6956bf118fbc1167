//! Reading a module of OpenCL C or CUDA C++: drives the preprocessor, cuts its tokens into declarations, and hands
//! those that matter to the parser.

mod assembly;
mod body;
mod brace;
mod doc;
mod functions;
mod inactive;
mod instances;
mod merge;
mod replay;
mod split;

use std::sync::Arc;

use self::replay::{Recording, RecordingStart};
use self::split::Pending;
use crate::base::{Diagnostic, Filter, Loader, Map, SourceFile, hash};
use crate::front::c::program::Planner;
use crate::front::c::setup::{Setup, setup};
use crate::front::c::{
    Assumption, Data, Environment, FileId, Head, Parser, Preprocessor, Symbol, Target, Token, preprocess, symbol,
};
use crate::front::{CommandLine, Define, Job, Settings};
use crate::ir::{Compiled, Kernel, Module, Number, Template};

type Outcome<T> = Result<T, Diagnostic>;

/// Reads modules of one language, and keeps what later ones can reuse.
pub struct Reader<'a> {
    preprocessor: Preprocessor<'a>,
    env: Environment,
    planner: Planner,
    predefined: Arc<SourceFile>,
    defines: &'a [Define],
    /// By command line and architecture.
    setups: Map<(CommandLine, Vec<String>), Setup>,
    forced_includes: Arc<SourceFile>,
    recordings: Map<u64, Recording>,
    recording: Option<RecordingStart>,

    pending: Pending,
    /// The namespaces and `extern "C"` blocks that are open.
    blocks: Vec<Block>,
    kernels: Vec<Found>,
    data: Vec<Data>,
    /// The Asm4GCN blocks, each with its condition if it is inactive.
    assembly: Vec<(Token, Option<String>)>,
    /// While they are being collected.
    functions: Option<Vec<crate::ir::Function>>,
}

#[derive(Clone, Copy)]
struct Block {
    brace: Token,
    scope: Symbol,
    is_c: bool,
    /// Whether it is, or is inside, an unnamed namespace.
    is_internal: bool,
}

/// One declaration of a kernel.
#[derive(Clone)]
struct Found {
    kernel: Kernel,
    /// How many skipped branches it stands in.
    depth: usize,
    /// For an inactive kernel whose signature needs another reading of the module: what to assume in that.
    assumptions: Option<Vec<Assumption>>,
}

impl<'a> Reader<'a> {
    pub fn new(target: Target, settings: &'a Settings, loader: &'a dyn Loader) -> Self {
        Self {
            defines: &settings.defines,
            setups: Map::default(),
            forced_includes: loader.forced_includes(),
            preprocessor: Preprocessor::new(target, loader),
            env: Environment::default(),
            planner: Planner::default(),
            predefined: SourceFile::in_memory("<built-in>", preprocess::predefined(target)),
            recordings: Map::default(),
            recording: None,
            pending: Pending::default(),
            blocks: Vec::new(),
            kernels: Vec::new(),
            data: Vec::new(),
            assembly: Vec::new(),
            functions: None,
        }
    }

    /// `wanted` picks the constants. The faults that did not stop the reading are added to `out`.
    pub fn module(&mut self, job: &Job, wanted: Option<&Filter>, out: &mut Vec<Diagnostic>) -> Outcome<Module> {
        let Setup { default_defines, options, .. } = self.setup(job)?;
        let files = self.read(job, None)?;
        let (prelude, mut text) = self.planner.plan(&mut self.preprocessor, &default_defines, files)?;
        if let Some(appendix) = &job.appendix {
            text = text.followed_by(format!("\n#line 1 \"{}\"\n{}", appendix.key, appendix.text));
        }
        let constants = wanted.map(|filter| self.constants(&|name| filter.accepts(name))).unwrap_or_default();
        let gcn_blocks = self.gcn_blocks(out);
        out.append(&mut self.preprocessor.warnings);
        let (variables, textures) = merge::data(std::mem::take(&mut self.data));
        let mut kernels = merge::kernels(std::mem::take(&mut self.kernels), self.preprocessor.target);
        self.settle_inactive(job, &mut kernels);

        Ok(Module {
            file: job.file.clone(),
            language: self.preprocessor.target.dialect.language,
            variant: job.variant.clone(),
            hash: options.iter().fold(hash::mix(prelude.hash, text.hash), |hash, option| hash::mix_str(hash, option)),
            options,
            prelude,
            text,
            kernels: kernels.into_iter().map(|found| found.kernel).collect(),
            variables,
            textures,
            constants,
            targets: Vec::new(),
            compiled: Compiled::default(),
            pipelines: Vec::new(),
            gcn_blocks,
        })
    }

    /// Whether the last module ran out of tokens that macros may make.
    pub fn is_exhausted(&self) -> bool {
        self.preprocessor.is_exhausted()
    }

    /// Fills `kernels` and `data`, and gives the files of the forced includes and of the module.
    fn read(&mut self, job: &Job, assumptions: Option<&[Assumption]>) -> Outcome<[FileId; 2]> {
        let setup = self.setup(job)?;
        self.preprocessor.begin_module(assumptions);
        self.env.begin_module();
        if self.functions.is_some() {
            // The recording of a header does not have its functions.
            self.preprocessor.end_history();
        }
        (self.pending, self.recording) = Default::default();
        self.blocks.clear();
        self.kernels.clear();
        self.data.clear();
        self.assembly.clear();
        self.read_file(&self.predefined.clone())?;
        self.read_file(&setup.defines)?;
        let files = [self.read_file(&self.forced_includes.clone())?, self.read_file(&job.file)?];
        self.end_of_module();
        if let Some(appendix) = &job.appendix {
            self.blocks.clear();
            self.read_file(appendix)?;
        }
        self.complete_types(0);
        Ok(files)
    }

    fn setup(&mut self, job: &Job) -> Outcome<Setup> {
        let key = (job.command_line.clone(), job.predefined.clone());
        if let Some(known) = self.setups.get(&key) {
            return Ok(known.clone());
        }
        let setup = setup(self.defines, job, self.preprocessor.target.dialect)?;
        Ok(self.setups.entry(key).or_insert(setup).clone())
    }

    fn read_file(&mut self, source: &Arc<SourceFile>) -> Outcome<FileId> {
        let id = self.preprocessor.files.add(source, &mut self.preprocessor.symbols)?;
        self.preprocessor.begin_file(id);
        self.declarations();
        self.preprocessor.error.take().map_or(Ok(id), Err)
    }

    fn constants(&mut self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<(String, Number)> {
        // The predefined macros are the first text that is lexed.
        let values = self.preprocessor.macro_values(self.predefined.text.len() as u32, is_wanted);
        let mut constants = Vec::new();
        for (name, tokens) in values {
            let number = self.parser(&tokens).number();
            constants.extend(number.map(|number| (self.preprocessor.symbols.text(name).to_owned(), number)));
        }
        constants.sort_by(|(a, _), (b, _)| a.cmp(b));
        constants
    }

    fn block(&self) -> Block {
        let global = Block { brace: Token::END, scope: symbol::EMPTY, is_c: false, is_internal: false };
        self.blocks.last().copied().unwrap_or(global)
    }

    fn parser<'p>(&'p mut self, tokens: &'p [Token]) -> Parser<'p> {
        let scope = self.block().scope;
        Parser::new(tokens, &mut self.preprocessor, &mut self.env, scope)
    }

    fn add_kernel(&mut self, mut head: Head, declaration: &[Token], is_defined: bool, condition: Option<String>) {
        let block = self.block();
        let is_external = !head.linkage.is_static && !block.is_internal;
        let is_c = head.linkage.is_c.unwrap_or(block.is_c) && is_external && head.template.is_none();
        let is_unmangled = is_c || !self.preprocessor.target.is_cpp();
        if head.template == Some(Template::Instance) {
            head.args.iter_mut().for_each(|arg| *arg = instances::concrete(arg));
        }
        let symbol = is_unmangled.then(|| head.name_token.spelling(&self.preprocessor.symbols).to_owned());
        let kernel = Kernel {
            doc: doc::above(declaration, &self.preprocessor.files),
            incomplete: head.incomplete,
            condition,
            is_defined,
            is_external,
            template: head.template,
            work_group_size: head.work_group_size,
            launch_bounds: head.launch_bounds,
            shared: head.shared,
            dynamic_shared: head.dynamic_shared,
            ..Kernel::new(head.name, symbol, self.preprocessor.span(head.name_token), head.args)
        };
        self.kernels.push(Found { kernel, depth: self.preprocessor.exploration_depth(), assumptions: None });
    }

    /// Gives the kernels from this index on the structs that were defined after them.
    fn complete_types(&mut self, first: usize) {
        for arg in self.kernels[first..].iter_mut().flat_map(|found| &mut found.kernel.args) {
            if let Some(defined) = self.env.completed(arg.payload(), &self.preprocessor.state) {
                *arg = arg.with_payload(defined);
            }
        }
    }
}
