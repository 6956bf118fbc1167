//! The record by which committed PTX is found to be older than its source.

use kernel_registry_build::{Variant, Warning};

use crate::support::Tree;

const SOURCE: &str = "#include \"parts/tile.h\"\nextern \"C\" __global__ void k() {}\n";
const HEADER: &str = "#define TILE 16\n";

/// Users have committed such lines. They must be read like this by every release, so never edit them.
const RECORD: &str =
    "// kernel-registry source v1 6841d68a78e76b9f m.cu\n// kernel-registry header v1 0e8d0e40a2afa600 tile.h\n";

fn committed(record: &str) -> Tree {
    let ptx = format!("{record}.version 8.0\n.target sm_80\n.entry k() {{}}\n");
    Tree::new(&[("m.cu", SOURCE), ("parts/tile.h", HEADER), ("m.ptx", &ptx)])
}

#[test]
fn a_record_of_version_1_tells_which_file_has_changed() {
    let tree = committed(&format!("// A licence.\n{RECORD}"));
    assert_eq!(tree.warnings(&tree.builder()), [""; 0]);
    for (path, text, line) in [("m.cu", SOURCE, 2), ("parts/tile.h", HEADER, 3)] {
        tree.write(path, format!("{text}// edited"));
        let [warning] = &tree.warnings(&tree.builder())[..] else { panic!("one warning is due") };
        let expected = format!("`{path}` has changed since `m.ptx` was made from it\n  --> m.ptx:{line}:1");
        assert!(warning.contains(&expected) && warning.contains("stale-ptx"), "{warning}");
        assert!(tree.error(&tree.builder().deny(Warning::All)).contains(&expected));
        let with_variant = tree.builder().variant("m.cu", Variant::new("v")).allow(Warning::DuplicateName);
        assert!(tree.warnings(&with_variant).concat().contains(&expected));
        tree.write(path, text);
    }
}

#[test]
fn line_ends_places_and_options_make_nothing_stale() {
    let ptx = format!("{RECORD}.version 8.0\n.target sm_80\n.entry k() {{}}\n");
    let files = [("else/where/renamed.cu", SOURCE), ("include/parts/tile.h", HEADER), ("else/where/renamed.ptx", &ptx)];
    let tree = Tree::new(&[]);
    files.iter().for_each(|(path, text)| tree.write(path, format!("\u{feff}{}", text.replace('\n', "\r\n"))));
    assert_eq!(tree.warnings(&tree.builder().include_dir(tree.path("include")).minify()), [""; 0]);
    assert_eq!(tree.warnings(&tree.builder().allow(Warning::MissingHeader)), [""; 0]);
    tree.write("include/parts/tile.h", "");
    assert_eq!(tree.warnings(&tree.builder().include_dir(tree.path("include"))).len(), 1);
}

#[test]
fn ptx_without_a_record_or_with_a_later_one_is_not_judged() {
    for record in [String::new(), RECORD.replace("v1", "v2"), RECORD.replace("v1", "v10")] {
        let tree = committed(&record);
        tree.write("m.cu", format!("{SOURCE}// edited"));
        assert_eq!(tree.warnings(&tree.builder()), [""; 0]);
    }
}

#[test]
#[cfg(feature = "nvcc")]
fn ptx_that_was_not_just_compiled_gets_no_record() {
    let catalog = committed("").builder().read().unwrap();
    assert!(catalog.ptx("m.cu").unwrap_err().to_string().contains("`m.cu` was not compiled to PTX"));
    assert!(catalog.ptx("n.cu").unwrap_err().to_string().contains("there is no module `n.cu`"));
}

#[test]
#[cfg(all(feature = "nvcc", target_os = "linux"))]
#[ignore = "needs nvcc"]
fn compiled_ptx_is_given_with_its_record() {
    let (tree, out) = (committed(""), Tree::new(&[]));
    let builder = tree.builder().out_dir(out.root()).nvcc(kernel_registry_build::Nvcc::ptx()).minify();
    let ptx = builder.read().unwrap().ptx("m.cu").unwrap();
    assert!(ptx.starts_with(RECORD) && ptx.contains(".entry k("), "{ptx}");
    // Nothing in it needs the feature `demangle`, or depends on where it was made.
    assert!(!ptx.contains("_Z") && tree.relative(&out.relative(&ptx)) == ptx, "{ptx}");
    let several = builder.cuda_architecture("80,90").read().unwrap().ptx("m.cu");
    assert!(several.unwrap_err().to_string().contains("several architectures"));
}
