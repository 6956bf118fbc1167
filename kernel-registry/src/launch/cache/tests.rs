//! What only the store's own types can show. `launch-tests` and `cuda-tests` have the cache on real compilers.

use core::time::Duration;
use std::fs::{self, File};
use std::path::Path;
use std::time::SystemTime;
use std::vec::Vec;

use super::{Key, Store, includes, name, parts};

fn store(folder: &Path, limit: u64) -> Store {
    Store { folder: folder.into(), limit }
}

fn age(path: impl AsRef<Path>, seconds: u64) {
    let file = File::options().write(true).open(path).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
}

#[test]
fn every_cut_and_every_changed_bit_is_found() {
    let (folder, key) = (tempfile::tempdir().unwrap(), Key::new("test"));
    let (store, path) = (store(folder.path(), 1000), folder.path().join(name::entry(&key.hash())));
    store.write(&key, b"code");
    assert_eq!(store.read(&key).unwrap(), b"code");
    let sound = fs::read(&path).unwrap();
    let flipped = |bit: usize| {
        let mut bytes = sound.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    };
    let cuts = (0..sound.len()).map(|length| sound[..length].into());
    for bytes in cuts.chain((0..8 * sound.len()).map(flipped)).chain([[&sound[..], b"\0"].concat()]) {
        fs::write(&path, bytes).unwrap();
        assert_eq!(store.read(&key), None);
    }
}

#[test]
fn an_entry_of_another_release_is_not_found_even_under_our_name() {
    let folder = tempfile::tempdir().unwrap();
    let (ours, theirs) = (Key::new("test"), Key::of_release("kernel-registry 0.0.1, format 1").with("test"));
    let (store, path) = (store(folder.path(), 1000), |key: &Key| folder.path().join(name::entry(&key.hash())));
    store.write(&theirs, b"code");
    assert_eq!(store.read(&ours), None);
    fs::rename(path(&theirs), path(&ours)).unwrap();
    assert_eq!(store.read(&ours), None);
}

#[test]
fn the_parts_of_a_key_do_not_run_together() {
    let key = || Key::new("test");
    assert_ne!(key().with("ab").with("c").hash(), key().with("a").with("bc").hash());
    assert_ne!(key().with_all(["a", "b"]).with_all(["c"]).hash(), key().with_all(["a"]).with_all(["b", "c"]).hash());
    assert_eq!(parts::split(&[0xff; 9]), None);
}

#[test]
fn the_entry_that_was_used_longest_ago_goes_first() {
    let folder = tempfile::tempdir().unwrap();
    let (store, keys) = (store(folder.path(), 300), ["read", "unread", "new", "huge"].map(Key::new));
    for (key, seconds) in keys.iter().zip([20, 10]) {
        store.write(key, &[0; 100]);
        age(folder.path().join(name::entry(&key.hash())), seconds);
    }
    store.read(&keys[0]).unwrap();
    store.write(&keys[2], &[0; 100]);
    store.write(&keys[3], &[0; 300]);
    assert_eq!(keys.map(|key| store.read(&key).is_some()), [true, false, true, false]);
}

#[test]
fn a_draft_goes_once_it_is_old_or_its_entry_is_there() {
    let (folder, [written, other]) = (tempfile::tempdir().unwrap(), ["written", "other"].map(Key::new));
    let drafts = [&written, &other, &other].map(|key| folder.path().join(name::draft(&key.hash())));
    drafts.iter().for_each(|draft| fs::write(draft, "half").unwrap());
    age(&drafts[2], 100);
    store(folder.path(), 1000).write(&written, b"code");
    assert_eq!(drafts.map(|draft| draft.exists()), [false, true, false]);
}

#[test]
fn each_spelling_of_an_include_is_found() {
    let source = "\u{feff}#include <a>\n  #  include\"b\"\n/* x */ #include_next <c>\n# /* x\n */ import \"d\"\n\
        %:inc\\\nlude <e>\r??=embed <f>\n#if __has_include ( <g> )\n#include NAME\n\
        // #include <no>\nint include, included; // to include <no>\n#ifdef __has_include\n";
    let files = includes::mentions(&includes::spliced(source)).into_iter().map(|it| it.file.unwrap_or("?".into()));
    assert_eq!(Vec::from_iter(files).concat(), "abcdefg?");
}
