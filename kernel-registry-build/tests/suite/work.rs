//! Counts the instructions that reading takes, so that a test of complexity needs no clock.
//!
//! The calling test runs itself again under callgrind, which adds up all threads. A test can count only once.

use std::hint::black_box;
use std::{env, fs, process, thread};

use kernel_registry_build::Builder;
use serde_json::Value;

use crate::support::{Tree, run, tool};

/// The JSON of a tree's first module, or the message of its first error.
pub type Outcome = Result<Value, String>;

/// For four times the size, linear work grows 4 times and quadratic work 16 times.
const MOST_GROWTH: f64 = 5.5;

/// Asserts that each case takes work in proportion to its size, from a quarter of this size up to it.
/// Gives the outcomes at this size.
#[track_caller]
pub fn assert_linear(size: usize, builder: fn(&Tree) -> Builder, cases: impl Fn(usize) -> Vec<Tree>) -> Vec<Outcome> {
    // No reading costs less than one that is refused at once.
    let (least, small, large) = (Tree::new(&[("a.cl", "/*")]), cases(size / 4), cases(size));
    // The first reading also pays for what a process does only once.
    let builders: Vec<_> = [&least, &least].into_iter().chain(&small).chain(&large).map(builder).collect();
    let counts = instructions(&builders);
    let work: Vec<_> = counts[2..].iter().map(|count| count - counts[1]).collect();
    let growth: Vec<_> = work.iter().zip(&work[small.len()..]).map(|(small, large)| large / small).collect();
    assert!(growth.iter().all(|growth| (0.0..MOST_GROWTH).contains(growth)), "the cases' work grows by {growth:.1?}");
    large.iter().map(|tree| outcome(&builder(tree))).collect()
}

/// A tree for each text, with a file of this name.
pub fn trees(name: &str, texts: impl IntoIterator<Item = String>) -> Vec<Tree> {
    texts.into_iter().map(|text| Tree::new(&[(name, &text)])).collect()
}

fn outcome(builder: &Builder) -> Outcome {
    match builder.read() {
        Ok(catalog) => Ok(serde_json::from_str::<Value>(&catalog.to_json()).unwrap()["modules"][0].take()),
        Err(error) => Err(error.to_string().lines().next().unwrap().trim_start_matches("error: ").to_owned()),
    }
}

fn instructions(builders: &[Builder]) -> Vec<f64> {
    if env::var_os("COUNTING_WORK").is_some() {
        end_count();
        for builder in builders {
            black_box(builder.read().is_ok());
            end_count();
        }
        process::exit(0);
    }
    let folder = Tree::new(&[]);
    run(tool("VALGRIND", "valgrind")
        .args(["--tool=callgrind", "--dump-before=*work*end_count*", "--callgrind-out-file=count"])
        .arg(env::current_exe().unwrap())
        .args(["--include-ignored", "--exact", thread::current().name().unwrap()])
        .current_dir(folder.root())
        .env("TMPDIR", folder.root())
        .env("COUNTING_WORK", "1"));
    let count = |index: usize| {
        // The files are numbered from 1, and the first holds the test's own preparations.
        let dump = fs::read_to_string(folder.path(&format!("count.{}", index + 2))).unwrap();
        dump.lines().find_map(|line| line.strip_prefix("totals: ")).unwrap().parse().unwrap()
    };
    (0..builders.len()).map(count).collect()
}

/// Each call makes callgrind write its count to a new file, and begin again at zero.
#[inline(never)]
fn end_count() {
    black_box("end of a count");
}
