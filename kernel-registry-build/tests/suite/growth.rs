//! The outputs grow in step with the sources, whatever the kernels share.

use std::fs;

use serde_json::json;

use crate::consumer::{Consumer, INCLUDE};
use crate::support::{Tree, json};

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn long_condition(count: usize) -> String {
    format!("0{}", each(count, |at| format!(" || defined(FLAG_{at})")))
}

fn under_one_condition(count: usize) -> String {
    format!("#if {}\n{}#endif\n", long_condition(count), each(count, |at| format!("KERNEL void k{at}(int a) {{}}\n")))
}

fn under_one_comment(count: usize) -> String {
    let kernels = each(count, |at| format!(" KERNEL void c{at}(int a) {{}}"));
    format!("#define ALL{kernels}\n{}ALL\n", each(count, |at| format!("// Zeile {at} über alle Kernels.\n")))
}

fn under_overlapping_conditions(count: usize) -> String {
    let kernels = each(count, |at| format!("#ifdef OWN_{at}\nKERNEL void k{at}(int a) {{}}\n#endif\n"));
    format!("#if {}\n{kernels}#endif\n", long_condition(count))
}

fn in_the_branches_after_a_long_one(count: usize) -> String {
    let kernels = each(count, |at| format!("#if OWN == {at}\n#else\nKERNEL void k{at}(int a) {{}}\n#endif\n"));
    format!("#if !({})\n#else\n{kernels}#endif\n", long_condition(count))
}

fn blocks_under_one_condition(count: usize) -> String {
    format!(
        "#if {}\n{}#endif\n",
        long_condition(count),
        each(count, |at| format!("__asm4GCN b{at}(int) {{ s_endpgm }}\n"))
    )
}

/// The bytes of the registry, the JSON and the table.
fn sizes(tree: &Tree) -> [usize; 3] {
    let catalog = tree.builder().opencl_launchers().cuda_launchers().read().unwrap();
    let out = Tree::new(&[]);
    catalog.write(out.root()).unwrap();
    [fs::read(out.path("kernels.rs")).unwrap().len(), catalog.to_json().len(), catalog.to_string().len()]
}

#[track_caller]
fn assert_in_step(tree: impl Fn(usize) -> Tree) {
    let (small, large) = (sizes(&tree(100)), sizes(&tree(400)));
    assert!(small.iter().zip(large).all(|(&small, large)| small < large && large < 5 * small), "{small:?} {large:?}");
}

#[test]
fn a_long_condition_or_comment_is_not_written_for_each_kernel() {
    for text in [under_one_condition, under_one_comment, under_overlapping_conditions, in_the_branches_after_a_long_one]
    {
        for (name, keyword) in [("m.cl", "kernel"), ("m.cu", "__global__")] {
            assert_in_step(|count| Tree::new(&[(name, &text(count).replace("KERNEL", keyword))]));
        }
    }
    assert_in_step(|count| Tree::new(&[("m.cl", &blocks_under_one_condition(count))]));
}

#[test]
fn nor_for_each_module_that_includes_it() {
    assert_in_step(|count| {
        let header = format!("#if {0}\n// {0}\nkernel void k() {{}}\n#endif", long_condition(count));
        let tree = Tree::new(&[("h.h", &header)]);
        (0..count).for_each(|at| tree.write(&format!("m{at}.cl"), "#include \"h.h\""));
        tree
    });
}

#[test]
fn the_json_repeats_a_text_whole_until_its_allowance_is_spent() {
    let conditions = |text: String| {
        let tree = Tree::new(&[("m.cl", &text.replace("KERNEL", "kernel"))]);
        let kernels = json(&tree.builder())["modules"][0]["kernels"].take();
        [0, 9, 199].map(|index| kernels[index]["condition"].clone())
    };
    let ([first, tenth, last], whole) = (conditions(under_one_condition(200)), long_condition(200));
    assert_eq!([first, tenth], [json!(whole), json!(whole)]);
    assert_eq!(last, format!("{} ... {}", &whole[..120], &whole[whole.len() - 120..]));
    let [first, _, last] = conditions(under_overlapping_conditions(200));
    assert_eq!(first, format!("({whole}) && defined(OWN_0)"));
    assert!(last.as_str().is_some_and(|it| it.contains(" ... ") && it.ends_with("&& defined(OWN_199)")), "{last}");
}

#[test]
fn the_registry_gives_each_kernel_the_whole_text() {
    let main = format!(
        "{INCLUDE}fn main() {{ assert_eq!(kernels::m::K199.condition(), Some({:?})); assert_eq!(kernels::m::C199.doc().lines().count(), 200); }}",
        long_condition(200)
    );
    let source = (under_one_condition(200) + &under_one_comment(200)).replace("KERNEL", "kernel");
    Consumer::new("long_texts", 2024, "", ".dir(\"k\")", &[("k/m.cl", &source), ("src/main.rs", &main)])
        .succeed(&["run"]);
}
