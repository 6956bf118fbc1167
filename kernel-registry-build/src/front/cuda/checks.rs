//! C++ that compiles only if the CUDA compiler sees the signatures and layouts that the reader saw.
//!
//! It follows the program, for nvcc and for NVRTC. The checks of kernel number `n` are compiled only if
//! `KERNEL_REGISTRY_KERNEL_n` is defined, since an architecture need not have every kernel. A parameter's type is
//! deduced from the kernel and a member's from its struct, so that private and unnamed types need no name here.

use std::fmt::Write;
use std::sync::Arc;

use super::address::{self, Address, Names, is_built_in};
use super::architectures;
use crate::base::{Map, Set};
use crate::front::c::quote;
use crate::ir::{Architecture, Arg, Field, HostFunction, Kernel, Module, Passing, Shape, Type};

/// NVRTC has no `offsetof`, but its front end folds an address with `__INTADDR__`.
const TRAITS: &str = "\
#ifdef __CUDACC_RTC__
#define KERNEL_REGISTRY_OFFSET(member) __INTADDR__(&((T*)0)->member)
#else
#define KERNEL_REGISTRY_OFFSET(member) __builtin_offsetof(T, member)
#endif
template <class A, class B> struct same { static constexpr bool ok = false; };
template <class A> struct same<A, A> { static constexpr bool ok = true; };
template <class T> struct bare { typedef T type; static constexpr bool is_const = false; };
template <class T> struct bare<const T> : bare<T> { static constexpr bool is_const = true; };
template <class T> struct bare<volatile T> : bare<T> {};
template <class T> struct bare<const volatile T> : bare<const T> {};
template <class T> struct inner { typedef void type; static constexpr bool is_pointer = false; };
template <class T> struct inner<T*> { typedef T type; static constexpr bool is_pointer = true; };
template <class T> struct inner<T* __restrict__> : inner<T*> {};
template <class T> struct inner<T&> : inner<T*> {};
template <class T> struct inner<T&&> : inner<T*> {};
template <class T, decltype(sizeof 0) N> struct inner<T[N]> : inner<void> { typedef T type; };
template <int N, class... A> struct nth { typedef void type; };
template <int N, class T, class... A> struct nth<N, T, A...> : nth<N - 1, A...> {};
template <class T, class... A> struct nth<0, T, A...> { typedef T type; };
template <class G> __device__ G* owner(char G::*);
template <class T, bool = __is_class(T) || __is_union(T)> struct own { static constexpr int alignment = sizeof(T); };
template <class T> struct own<T, true> { static constexpr int alignment = alignof(decltype(*owner((char T::*)0))); };
template <class F> struct pick;
template <class R, class... A> struct pick<R(A...)> {
    typedef R F(A...);
    static __device__ F* from(F*, int);
#if __cpp_noexcept_function_type
    static __device__ F* from(R (*)(A...) noexcept, int);
#endif
    template <class G> static __device__ G* from(G*, long);
};
template <class F> struct parameters;
template <class R, class... A> struct parameters<R (*)(A...)> {
    typedef R result;
    static constexpr int count = sizeof...(A);
    template <int N> using at = typename nth<N, A...>::type;
};
#if __cpp_noexcept_function_type
template <class R, class... A> struct parameters<R (*)(A...) noexcept> : parameters<R (*)(A...)> {};
#endif
";

/// The names that the checks declare. A source is free to have macros of these names, and many have `N` or `T`.
const OWN_NAMES: &str = "A B F G N R T alignment at bare count from inner is_const is_pointer nth ok own owner parameters pick result same type";

/// Writes the checks, and gives each kernel the expression for its address.
pub fn write(module: &mut Module) -> String {
    let names = Names::of(module.kernels.iter());
    let (late, mut constants) = (late_macros(module), String::new());
    let (mut types, mut spelled, mut text) = (Types::default(), String::new(), String::new());
    let mut of_templates = Map::<_, Vec<_>>::default();
    for template in module.kernels.iter().filter(|kernel| kernel.is_generic() && kernel.is_active()) {
        of_templates.entry(template.name.clone()).or_default().extend_from_slice(&template.constants);
    }
    for (index, kernel) in module.kernels.iter_mut().enumerate() {
        if kernel.is_generic() || !kernel.is_defined || !is_expression(&kernel.name) {
            continue;
        }
        let file = quote(&format!("bindings of {}", kernel.name));
        let open = format!("#ifdef KERNEL_REGISTRY_KERNEL_{index}\n#line 1 {file}");
        let named = kernel.constants.iter().chain(of_templates.get(&kernel.name.template()).into_iter().flatten());
        constants
            .extend(named.filter_map(super::constants::of_contract).map(|check| format!("{open}\n{check}\n#endif\n")));
        let Address { declarations, pointer, ty, expression } = address::of(kernel, index, &names);
        let _ = writeln!(spelled, "{open}\n{declarations}\n#endif");
        let _ = writeln!(
            text,
            "{open}\n{pointer}\nnamespace kernel_registry_checks {{\ntypedef parameters< {ty}> kernel_{index};"
        );
        signature(kernel, &format!("kernel_{index}"), &mut types, &mut text);
        text += "}\n#endif\n";
        kernel.address = Some(expression);
    }
    text += "#ifdef KERNEL_REGISTRY_DATA\n#line 1 \"bindings\"\nnamespace kernel_registry_checks {\n";
    for variable in module.variables.iter().filter(|variable| variable.is_host_visible()) {
        // `decltype` takes a `__managed__` variable only in parentheses, which make a reference of it.
        let check = types.check(&variable.ty, &format!("inner<decltype((::{}))>::type", variable.name));
        text += &assertion(&check, &format!("the type of `{}`", variable.name));
    }
    format!("\n#ifdef __CUDA_ARCH__\n{constants}{}#endif\n", assemble(&late, &spelled, &types, &(text + "}\n#endif\n")))
}

/// The same for the host functions that get a declaration in Rust. They are there only in nvcc's pass for the host.
fn for_host(module: &Module, switches: &mut Vec<(String, String)>) -> String {
    let functions = Vec::from_iter(module.linked_functions().iter().filter(|it| it.head.incomplete.is_none()));
    let (mut types, mut spelled, mut text) = (Types::default(), String::new(), String::new());
    let names = Names::of(functions.iter().map(|function| &function.head));
    for (index, function) in functions.iter().enumerate() {
        let (HostFunction { head, result: Some(result), .. }, name) = (&***function, function.symbol()) else {
            continue;
        };
        let Address { declarations, pointer, ty, .. } = address::of_function(head, result, index, &names);
        let file = format!("bindings of {name}");
        let open = format!("#ifdef KERNEL_REGISTRY_HOST_{index}\n#line 1 {}", quote(&file));
        switches.push((file, format!("#define KERNEL_REGISTRY_HOST_{index}\n")));
        let _ = writeln!(spelled, "{open}\n{declarations}\n#endif");
        let _ = writeln!(
            text,
            "{open}\n{pointer}\nnamespace kernel_registry_checks {{\ntypedef parameters< {ty}> host_{index};"
        );
        signature(head, &format!("host_{index}"), &mut types, &mut text);
        let check = match result.ty.shape {
            Shape::Void => format!("same<host_{index}::result, void>::ok"),
            _ => argument(result, &format!("host_{index}::result"), &mut types),
        };
        text += &(assertion(&check, &format!("the result of `{name}`")) + "}\n#endif\n");
    }
    if text.is_empty() {
        return text;
    }
    format!("\n#ifndef __CUDA_ARCH__\n{}#endif\n", assemble(&late_macros(module), &spelled, &types, &text))
}

/// The names that the program defines as macros under any branch. The checks have the source's words as they were
/// after expansion, so such a macro must have come later. A word that the reader could not make out may need its macro.
fn late_macros(module: &Module) -> Set<String> {
    let program = module.program();
    let name = |line: &'_ str| {
        Some(words(line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("define")?).next()?.to_owned())
    };
    let mut names = Set::from_iter(program.lines().filter_map(name));
    for arg in module.kernels.iter().flat_map(|kernel| &kernel.args).filter(|arg| arg.payload().lacks_size()) {
        words(&arg.spelling).for_each(|word| _ = names.swap_remove(word));
    }
    names
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$')).filter(|word| !word.is_empty())
}

/// A spelling may need a macro that is given only at run time, so those of our own names go after the spellings.
fn assemble(late: &Set<String>, spelled: &str, Types { text: types, .. }: &Types, checks: &str) -> String {
    fn undefine<'a>(names: impl Iterator<Item = &'a str>) -> String {
        Set::from_iter(names).into_iter().flat_map(|name| ["#undef ", name, "\n"]).collect()
    }
    // The compiler's own words may be defined for other compilers, in a branch that is not taken.
    let is_late = |word: &&str| late.contains(*word) && !word.starts_with("__") && *word != "defined";
    let late = undefine([spelled, TRAITS, types, checks].into_iter().flat_map(words).filter(is_late));
    let own = undefine(OWN_NAMES.split(' '));
    format!(
        "{late}{spelled}{own}#line 1 \"bindings\"\nnamespace kernel_registry_checks {{\n{TRAITS}{types}}}\n{checks}"
    )
}

/// The definitions that switch each kernel's checks on, after the file name that their errors have, and the checks.
/// An instance that the build script asks for is switched on with those. `keeps` also makes nvcc emit `static` kernels
/// and instances.
#[cfg_attr(not(feature = "nvcc"), expect(dead_code))]
pub fn for_nvcc(module: &Module, keeps: bool, all: &[Architecture]) -> (Vec<(String, String)>, String) {
    let mut text = String::from(if keeps { "\n#define KERNEL_REGISTRY_KEEP\n" } else { "\n" });
    let mut switches = Vec::new();
    for (index, kernel) in module.kernels.iter().enumerate().filter(|(_, kernel)| !kernel.targets.is_empty()) {
        let tests: Vec<_> = kernel.targets.iter().map(|it| architectures::test(it.architecture, all)).collect();
        let switch = format!("#if {}\n#define KERNEL_REGISTRY_KERNEL_{index}\n#endif\n", tests.join(" || "));
        match kernel.is_requested {
            true => text += &switch,
            false => switches.push((format!("bindings of {}", kernel.name), switch)),
        }
    }
    // With several architectures, the variables are those of all of them together.
    if all.len() == 1 {
        text += "#define KERNEL_REGISTRY_DATA\n";
    }
    text += module.compiled.checks.as_ref().map_or("", |checks| &checks.text);
    text += &for_host(module, &mut switches);
    (switches, text)
}

/// Whether a name from a source or a build script can stand in C++ as one operand, and do nothing else there.
pub fn is_expression(name: &str) -> bool {
    let is_balanced = name.matches('(').count() == name.matches(')').count();
    is_balanced
        && !name.contains("/*")
        && !name.contains("//")
        && name.chars().all(|c| c.is_alphanumeric() || "_$:<>,*&()[]+-/ ".contains(c))
}

fn signature(kernel: &Kernel, parameters: &str, types: &mut Types, text: &mut String) {
    if kernel.incomplete.is_some() {
        return;
    }
    let (name, count) = (&kernel.name, kernel.args.len());
    *text += &assertion(&format!("{parameters}::count == {count}"), &format!("the number of arguments of `{name}`"));
    for (index, arg) in kernel.args.iter().enumerate().filter(|(_, arg)| !arg.ty.lacks_size()) {
        let check = argument(arg, &format!("{parameters}::at<{index}>"), types);
        *text += &assertion(&check, &format!("argument {index} of `{name}`, `{}`", arg.declaration));
    }
}

/// A condition that holds if the compiler's type `ty` is that of the argument.
fn argument(arg: &Arg, ty: &str, types: &mut Types) -> String {
    let Passing::Pointer { is_const, .. } = arg.passing else { return types.check(&arg.ty, ty) };
    let pointee = format!("inner<{ty}>::type");
    let check = types.check(arg.payload(), &pointee);
    format!("inner<{ty}>::is_pointer && bare<{pointee}>::is_const == {is_const} && {check}")
}

fn assertion(condition: &str, what: &str) -> String {
    let message = quote(&format!("kernel-registry: the Rust bindings are wrong about {what}"));
    format!("static_assert({condition}, {message});\n")
}

/// A template for each type, which takes the compiler's type and asserts that it is this one.
#[derive(Default)]
struct Types {
    text: String,
    numbers: Map<Arc<Type>, usize>,
    fields: usize,
}

impl Types {
    /// A condition that holds if the compiler's type `actual` is `ty`.
    fn check(&mut self, ty: &Arc<Type>, actual: &str) -> String {
        match ty.layout {
            None => "true".into(),
            _ if is_built_in(ty) => format!("same<typename bare<{actual}>::type, {}>::ok", ty.name),
            _ => format!("type_{}<typename bare<{actual}>::type>::ok", self.template(ty)),
        }
    }

    fn template(&mut self, ty: &Arc<Type>) -> usize {
        if let Some(&number) = self.numbers.get(ty) {
            return number;
        }
        let (size, align) = ty.layout.map_or((0, 0), |layout| (layout.size, layout.align));
        // A typedef may change the alignment. nvcc's `T` has that of whichever name came to the template first.
        let what = format!("the size or alignment of `{}`", ty.name);
        let is_aligned = format!("(alignof(T) <= {align} || own<T>::alignment <= {align})");
        let mut body = assertion(&format!("sizeof(T) == {size} && {is_aligned}"), &what);
        let mut conditions = vec!["true".to_owned()];
        match &ty.shape {
            Shape::Array(_, Some(0)) => body.clear(),
            Shape::Array(element, _) => {
                // A typedef may align an array beyond its elements.
                body = assertion(&format!("sizeof(T) == {size}"), &format!("the size of `{}`", ty.name));
                conditions.push(self.check(element, "typename inner<T>::type"));
            }
            Shape::Record(record) => self.fields(ty, &record.fields, 0, record.is_pod == Some(true), &mut conditions),
            // The toolkit's types are named only here, where the header that has them is sure to have been read.
            Shape::Scalar(_) | Shape::Vector(..) => conditions.push(format!("same<T, ::{}>::ok", ty.name)),
            _ => {}
        }
        let number = self.numbers.len();
        self.numbers.insert(ty.clone(), number);
        let all = conditions.join(" && ");
        let _ = writeln!(
            self.text,
            "template <class T> struct type_{number} {{\n{body}static constexpr bool ok = {all};\n}};"
        );
        number
    }

    /// A private member or a reference has no pointer to it, and passes. A POD has neither.
    fn fields(&mut self, owner: &Type, fields: &[Field], base: u64, is_public: bool, conditions: &mut Vec<String>) {
        for field in fields {
            let (name, offset) = (&field.name, base + field.offset.unwrap_or(0));
            match &field.ty.shape {
                Shape::Record(inner) if name.is_empty() && field.ty.own_name().is_none() => {
                    self.fields(owner, &inner.fields, offset, is_public, conditions);
                }
                // A base's members may be hidden by others, and its size shows in the offsets that follow.
                Shape::Array(_, Some(0)) => {}
                _ if name.is_empty() => {}
                _ => {
                    let check = self.check(&field.ty, &format!("decltype(T::{name})"));
                    let number = self.fields;
                    self.fields += 1;
                    let what = format!("the member `{name}` of `{}`", owner.name);
                    let body = assertion(&format!("KERNEL_REGISTRY_OFFSET({name}) == {offset} && {check}"), &what);
                    let _ = writeln!(
                        self.text,
                        "template <class T, class = void> struct field_{number} {{ static constexpr bool ok = {}; }};\n\
                         template <class T> struct field_{number}<T, decltype(void(&T::{name}))> {{\n{body}static constexpr bool ok = true;\n}};",
                        !is_public
                    );
                    conditions.push(format!("field_{number}<T>::ok"));
                }
            }
        }
    }
}
