//! Reading a module of OpenCL C or CUDA C++: drives the preprocessor, cuts its tokens into declarations, and hands
//! those that matter to the parser.

mod assembly;
mod blocks;
mod body;
mod brace;
mod contract;
mod doc;
mod doubt;
mod functions;
mod host;
mod inactive;
mod instances;
mod kernel;
mod merge;
mod pasted;
mod readings;
mod replay;
mod settled;
mod split;

use std::rc::Rc;
use std::sync::Arc;

pub use self::instances::Scope;
use self::pasted::Piece;
use self::readings::Readings;
use self::replay::{Recording, RecordingStart};
use self::settled::Settled;
use self::split::Pending;
use crate::base::{Diagnostic, Filter, Loader, Map, SourceFile, hash};
use crate::front::c::preprocess::Switch;
use crate::front::c::program::Planner;
use crate::front::c::setup::{Setup, setup};
use crate::front::c::{
    Data, Depends, Environment, FileId, Head, Parser, Preprocessor, Scenario, Symbol, Target, Token, preprocess, symbol,
};
use crate::front::{CommandLine, Define, Job, Settings};
use crate::ir::{Compiled, Function, Kernel, Module, Shape, Template};

type Outcome<T> = Result<T, Diagnostic>;

/// Reads modules of one language, and keeps what later ones can reuse.
pub struct Reader<'a> {
    preprocessor: Preprocessor<'a>,
    env: Environment,
    planner: Planner,
    predefined: Arc<SourceFile>,
    defines: &'a [Define],
    contract_names: Option<&'a [String]>,
    /// By command line and architecture.
    setups: Map<(CommandLine, Vec<String>), Setup>,
    forced_includes: Arc<SourceFile>,
    recordings: Map<u64, Recording>,
    recording: Option<RecordingStart>,

    pending: Pending,
    /// The position at which the declaration before it began.
    previous: Option<u32>,
    /// The namespaces and `extern "C"` blocks that are open.
    blocks: Vec<Block>,
    kernels: Vec<Found>,
    data: Vec<Data>,
    /// The Asm4GCN blocks, each with its condition if it is inactive.
    assembly: Vec<(Token, Option<String>)>,
    /// While they are being collected.
    functions: Option<Vec<Function>>,
    /// That of the job. All jobs of a reader agree in it, since a recording has host functions or has not.
    is_for_host: bool,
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
    /// For an inactive kernel whose signature might be another: what switches it on, and whether it is known to need
    /// a reading under that.
    switch: Option<(Rc<Switch>, bool)>,
    pieces: Vec<Piece>,
    trace: Trace,
}

/// What a traced reading tells of a kernel.
#[derive(Clone, Default)]
struct Trace {
    head: Depends,
    body: Depends,
    /// The choices that put it in the reading.
    around: Depends,
    /// What its head and the conditionals around it depend on.
    version: Depends,
    branches: Vec<u32>,
    settled: Settled,
    /// Those of its arguments, with the macros that stand for types left unexpanded.
    spellings: Vec<String>,
}

impl<'a> Reader<'a> {
    pub fn new(target: Target, settings: &'a Settings, loader: &'a dyn Loader) -> Self {
        Self {
            defines: &settings.defines,
            contract_names: settings.contract_names.as_deref(),
            setups: Map::default(),
            forced_includes: loader.forced_includes(),
            preprocessor: Preprocessor::new(target, loader),
            env: Environment::default(),
            planner: Planner::default(),
            predefined: SourceFile::in_memory("<built-in>", preprocess::predefined(target)),
            recordings: Map::default(),
            recording: None,
            pending: Pending::default(),
            previous: None,
            blocks: Vec::new(),
            kernels: Vec::new(),
            data: Vec::new(),
            assembly: Vec::new(),
            functions: None,
            is_for_host: false,
        }
    }

    /// `wanted` picks the constants. The faults that did not stop the reading are added to `out`.
    pub fn module(&mut self, job: &Job, wanted: Option<&Filter>, out: &mut Vec<Diagnostic>) -> Outcome<Module> {
        let Setup { default_defines, options, .. } = self.setup(job)?;
        let files = self.read(job, &Scenario { reports_branches: true, ..Scenario::default() })?;
        let (doubts, makers) = (self.preprocessor.doubtful_scenario(), self.preprocessor.missed_makers());
        let (prelude, mut text) = self.planner.plan(&mut self.preprocessor, &default_defines, files)?;
        if let Some(appendix) = &job.appendix {
            text = text.followed_by(format!("\n#line 1 \"{}\"\n{}", appendix.key, appendix.text));
        }
        let gcn_blocks = self.gcn_blocks(out);
        out.append(&mut self.preprocessor.warnings);
        let has_libraries = self.preprocessor.has_unread_header();
        let (mut reading, mut readings) = (self.reading(wanted), Readings::new(job, wanted));
        if let Some(scenario) = doubts {
            self.settle_doubts(&scenario, &mut reading, &mut readings, out);
        }
        self.add_missed_kernels(makers, &mut reading.kernels, &mut readings, out);
        self.settle_inactive(&mut reading.kernels, &mut readings);
        self.forget_pasted_names(&mut reading.kernels, has_libraries);

        Ok(Module {
            file: job.file.clone(),
            language: self.preprocessor.target.dialect.language,
            variant: job.variant.clone(),
            hash: options.iter().fold(hash::mix(prelude.hash, text.hash), |hash, option| hash::mix_str(hash, option)),
            options,
            prelude,
            text,
            kernels: reading.kernels.into_iter().map(|found| found.kernel).collect(),
            variables: reading.variables.into_iter().map(|(variable, _)| variable).collect(),
            textures: reading.textures,
            host_functions: reading.host_functions.into_iter().map(|(function, _)| function).collect(),
            constants: reading.constants.into_iter().map(|(name, (value, _))| (name, value)).collect(),
            targets: Vec::new(),
            compiled: Compiled::default(),
            pipelines: Vec::new(),
            chains: Vec::new(),
            classes: Vec::new(),
            gcn_blocks,
        })
    }

    /// Whether the last module ran out of tokens that macros may make.
    pub fn is_exhausted(&self) -> bool {
        self.preprocessor.is_exhausted()
    }

    /// Fills `kernels` and `data`, and gives the files of the forced includes and of the module.
    fn read(&mut self, job: &Job, scenario: &Scenario) -> Outcome<[FileId; 2]> {
        let setup = self.setup(job)?;
        self.preprocessor.begin_module(scenario);
        self.env.begin_module();
        self.is_for_host = job.is_for_host;
        if self.functions.is_some() {
            // The recording of a header does not have its functions.
            self.preprocessor.end_history();
        }
        (self.pending, self.previous, self.recording) = Default::default();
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

    fn block(&self) -> Block {
        let global = Block { brace: Token::END, scope: symbol::EMPTY, is_c: false, is_internal: false };
        self.blocks.last().copied().unwrap_or(global)
    }

    fn parser<'p>(&'p mut self, tokens: &'p [Token]) -> Parser<'p> {
        let scope = self.block().scope;
        Parser::new(tokens, &mut self.preprocessor, &mut self.env, scope)
    }

    fn add_kernel(
        &mut self,
        mut head: Head,
        declaration: &[Token],
        macros: &[u32],
        is_defined: bool,
        condition: Option<String>,
    ) -> &mut Found {
        let block = self.block();
        let is_external = !head.linkage.is_static && !block.is_internal;
        let is_c = head.linkage.is_c.unwrap_or(block.is_c) && is_external && head.template.is_none();
        let is_unmangled = is_c || !self.preprocessor.target.is_cpp();
        if matches!(head.template, Some(Template::Instance(_))) {
            head.args.iter_mut().for_each(|arg| *arg = instances::concrete(arg));
        }
        let symbol = is_unmangled.then(|| head.name_token.spelling(&self.preprocessor.symbols).to_owned());
        let doc = self.doc(declaration);
        let macro_comment = self.macro_comment(&doc, macros);
        let kernel = Kernel {
            constants: self.constants_for(macro_comment.as_ref().map_or(&doc, |(text, _)| text)),
            doc,
            macro_comment,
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
        let depth = self.preprocessor.exploration_depth();
        self.kernels.push(Found { kernel, depth, switch: None, pieces: Vec::new(), trace: Trace::default() });
        self.kernels.last_mut().expect("one was just pushed")
    }

    /// Gives the kernels from this index on the structs that were defined after them.
    fn complete_types(&mut self, first: usize) {
        for Found { kernel, trace, .. } in &mut self.kernels[first..] {
            for (at, arg) in kernel.args.iter_mut().enumerate() {
                if let Shape::Incomplete(key) = arg.payload().shape {
                    let depends = self.preprocessor.name_depends(Symbol(key));
                    trace.head = self.preprocessor.both(trace.head, depends);
                    if let Some(is_settled) = trace.settled.args.get_mut(at) {
                        *is_settled &= depends == Depends::NONE;
                    }
                    if let Some(ty) = self.env.completed(arg.payload(), &self.preprocessor.state) {
                        *arg = arg.with_payload(ty);
                    }
                }
            }
        }
    }
}
