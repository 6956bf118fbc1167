//! The declaration of a kernel, of a kernel template, or of an instance of one.

use std::rc::Rc;
use std::sync::Arc;

use super::arguments::Deduced;
use super::attributes::Attributes;
use super::instance::Actual;
use super::overloads::have_same_types;
use super::parameters::Parameters;
use super::parts::Parts;
use super::scope::Entity;
use super::template::{Form, Parameter, Template};
use super::ty::Ty;
use super::{Parser, tokens};
use crate::front::c::{Column, Keyword, Kind, Symbol, Token, symbol};
use crate::ir::{self, Arg, LaunchBounds, Name, Segment, Shape, TemplateArgument, Variable};

/// A kernel as far as its own tokens tell.
#[derive(Clone)]
pub struct Head {
    pub name: Name,
    pub name_token: Token,
    pub args: Vec<Arc<Arg>>,
    pub incomplete: Option<String>,
    pub linkage: Linkage,
    pub template: Option<ir::Template>,
    pub work_group_size: Option<[u32; 3]>,
    pub launch_bounds: Option<LaunchBounds>,
    pub shared: Vec<Arc<Variable>>,
    pub dynamic_shared: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Linkage {
    /// `Some(true)` for `extern "C"`, and `Some(false)` for `extern "C++"`.
    pub is_c: Option<bool>,
    pub is_static: bool,
}

/// What a kernel template keeps beside its tokens.
pub struct Generic {
    /// Its body, if that declares shared memory.
    pub(super) body: Vec<Token>,
    pub(super) dynamic_shared: bool,
    pub(super) is_defined: bool,
    args: Vec<Arc<Arg>>,
    /// An earlier template of the same name.
    pub(super) overload: Option<Rc<Template>>,
}

impl<'a> Parser<'a> {
    /// Reads a declaration that has the kernel keyword. `None` if no name can be made out.
    pub fn kernel(&mut self, body: Option<&[Token]>) -> Option<Head> {
        let mut before = self.tokens.iter().take_while(|token| token.keyword != Keyword::Kernel);
        let Some(template) = before.position(|token| token.keyword == Keyword::Template) else {
            let parts = self.parts()?;
            self.enter_qualifier(&parts)?;
            return Some(self.head(&parts, body.unwrap_or_default()));
        };
        self.take(template);
        let is_specialization = self.ahead(1).is(symbol::LESS) && self.ahead(2).is(symbol::GREATER);
        if is_specialization || !self.ahead(1).is(symbol::LESS) {
            return self.instance(is_specialization.then(|| body.unwrap_or_default()));
        }
        let parameters = self.template_parameters()?;
        self.generic(parameters, body)
    }

    /// Reads an explicit instantiation or specialisation, which need not repeat the kernel keyword.
    pub fn instance(&mut self, own_body: Option<&[Token]>) -> Option<Head> {
        self.consume_keyword(Keyword::Template).then_some(())?;
        self.angles();
        let parts = self.parts()?;
        self.enter_qualifier(&parts)?;
        let last = self.kernel_template(parts.name.symbol);
        (last.is_some() || parts.before.iter().any(|token| token.keyword == Keyword::Kernel)).then_some(())?;
        let own = self.head(&parts, own_body.unwrap_or_default());
        let (list, actual) =
            (parts.template_arguments.unwrap_or_default(), Vec::from_iter(own.args.iter().cloned().map(Some)));
        let with_own_types = |heads: Vec<Head>| heads.into_iter().find(|head| have_same_types(&head.args, &own.args));
        let deduced = |template: &Template| match &template.form {
            Form::Kernel(generic) => deduce(&generic.args, &own.args),
            _ => Vec::new(),
        };
        let exact = self.for_overloads(last.clone(), |parser, it| parser.instantiate_kernel(it, list, &deduced(it)));
        let head = with_own_types(exact).or_else(|| {
            let items = self.split_list(list).unwrap_or_else(|| vec![list]);
            let written = |item: &&[Token]| TemplateArgument::written(&tokens::spell(item, self.symbols, |_| false));
            let written = Vec::from_iter(items.iter().map(written));
            let segment = Segment { arguments: Some(written.clone()), ..Segment::new(own.name.identifier()) };
            let near = self.for_overloads(last, |parser, it| parser.approximate(it, list, &deduced(it), Some(&actual)));
            let head = with_own_types(near)
                .unwrap_or_else(|| Head { template: Some(ir::Template::Instance(written)), ..own.clone() });
            Some(Head { name: own.name.scope().member(segment), ..head })
        })?;
        Some(match own_body {
            Some(_) => Head { name: head.name, template: head.template, ..own },
            None => Head { name_token: own.name_token, ..head },
        })
    }

    /// Reads `ns::name<arguments>`, and makes that instance of each kernel template so called.
    pub fn named_instances(&mut self) -> Vec<Head> {
        self.instances_by(|parser, template, list| parser.instantiate_kernel(template, list, &[]))
    }

    /// The same where not all is understood. Each has the name of its template.
    pub fn approximate_instances(&mut self, actual: Actual<'_>) -> Vec<Head> {
        self.instances_by(|parser, template, list| parser.approximate(template, list, &[], actual))
    }

    fn instances_by(&mut self, make: impl Fn(&mut Self, &Template, &[Token]) -> Option<Head>) -> Vec<Head> {
        let name = self.take(self.tokens.iter().position(|token| token.is(symbol::LESS)).unwrap_or(0));
        let entity = self.on(name).and_then(|mut parser| parser.name());
        let (Some(Entity::Template(template)), Some(list)) = (entity, self.angles()) else { return Vec::new() };
        self.for_overloads(Some(template).filter(|_| self.tokens.is_empty()), |parser, it| make(parser, it, list))
    }

    fn kernel_template(&self, name: Symbol) -> Option<Rc<Template>> {
        match self.look_up(Column::Name, name)? {
            Entity::Template(template) if matches!(template.form, Form::Kernel(_)) => Some(template),
            _ => None,
        }
    }

    fn instantiate_kernel(&mut self, template: &Template, list: &[Token], deduced: &Deduced) -> Option<Head> {
        let Form::Kernel(generic) = &template.form else { return None };
        let arguments = self.template_arguments(template, list, deduced)?;
        self.are_told_by_name(template, list, &arguments).then_some(())?;
        let scope = self.instance_key(template, &arguments);
        self.enter_instance(template.scope, scope, &template.parameters, &arguments);
        let mut parser = self.within(scope, &template.tokens)?;
        let parts = parser.parts()?;
        let head = parser.head(&parts, &generic.body);
        let describe = |(parameter, argument)| self.describe_argument(parameter, Some(argument), &[], scope);
        let described = template.parameters.iter().zip(&arguments).map(describe).collect();
        let name = self.name_of(scope);
        Some(Head {
            name,
            template: Some(ir::Template::Instance(described)),
            dynamic_shared: generic.dynamic_shared,
            ..head
        })
    }

    fn generic(&mut self, parameters: Vec<Parameter>, body: Option<&[Token]>) -> Option<Head> {
        let (is_defined, body) = (body.is_some(), body.unwrap_or_default());
        let parts = self.parts()?;
        self.enter_qualifier(&parts)?;
        let (name, scope, mark) = (parts.name.symbol, self.scope, self.state.mark());
        self.scope = self.hidden_scope(scope, "<>");
        self.bind_unknown(&parameters);
        let mut head = self.head(&parts, body);
        self.state.roll_back(mark);
        self.scope = scope;
        head.name = self.qualified_name(name);
        head.template = Some(ir::Template::Generic(self.describe(&parameters)));

        let body = if head.shared.is_empty() { Vec::new() } else { body.to_vec() };
        let overload = self.kernel_template(name).filter(|overload| overload.scope == scope);
        let generic =
            Generic { body, dynamic_shared: head.dynamic_shared, is_defined, args: head.args.clone(), overload };
        let (parameters, tokens, form) = (parameters.into(), self.tokens.into(), Form::Kernel(Rc::new(generic)));
        let template = Template { name, scope, parameters, tokens, form, partials: Vec::new() };
        self.bind(name, Entity::Template(Rc::new(template)));
        Some(head)
    }

    pub(super) fn enter_qualifier(&mut self, parts: &Parts<'a>) -> Option<()> {
        if !parts.qualifier.is_empty() {
            self.scope = self.on(parts.qualifier)?.namespace_name();
        }
        Some(())
    }

    pub(super) fn head(&mut self, parts: &Parts<'a>, body: &[Token]) -> Head {
        let mut attributes = Attributes::default();
        let mut linkage = Linkage::default();
        for around in [parts.before, parts.after] {
            let Some(mut parser) = self.on(around) else { continue };
            while !parser.tokens.is_empty() {
                if !parser.attributes(&mut attributes) {
                    let (token, next) = (parser.advance(), parser.peek());
                    linkage.is_static |= matches!(token.keyword, Keyword::Static);
                    if matches!((token.keyword, next.kind), (Keyword::Extern, Kind::String)) {
                        linkage.is_c = Some(next.is(symbol::C_LINKAGE));
                    }
                }
            }
        }
        let Parameters { args, incomplete } = self.parameters(parts.parameters);
        let (shared, dynamic_shared) = self.shared_memory(body);
        Head {
            name: self.qualified_name(parts.name.symbol),
            name_token: parts.name,
            args,
            incomplete,
            linkage,
            template: None,
            work_group_size: attributes.work_group_size,
            launch_bounds: attributes.launch_bounds,
            shared,
            dynamic_shared,
        }
    }
}

/// The template parameters that stand as `T` or `T*` among the generic arguments, with the actual types.
fn deduce(generic: &[Arc<Arg>], actual: &[Arc<Arg>]) -> Vec<(String, Ty)> {
    let pairs = generic.iter().zip(actual).filter(|(generic, _)| matches!(generic.payload().shape, Shape::Unknown));
    let pairs = pairs.filter(|(generic, actual)| generic.written.has_more() || !actual.written.has_more());
    let deduced = pairs.map(|(generic, actual)| {
        let is_pointer = matches!(generic.ty.shape, Shape::Pointer(_));
        let mut ty = Ty::new(if is_pointer { actual.payload() } else { &actual.ty }.clone());
        let qualifiers = if is_pointer { &mut ty.qualifiers } else { &mut ty.pointee };
        qualifiers.is_const = actual.points_to_const() && !generic.points_to_const();
        (generic.payload().name.clone(), ty)
    });
    deduced.collect()
}
