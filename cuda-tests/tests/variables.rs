//! Which of a module's variables the host may write.

#![cfg(target_os = "linux")]

mod driver;

use cuda_tests::kernels::recorded::variables::{MODULE, data};
use driver::Driver;
use kernel_registry::cuda::{ErrorKind, Program, Symbol};

/// Whether the value that is read can be written back.
fn is_writable<T: Copy>(driver: &Driver, program: &Program, symbol: &Symbol<T>) -> bool {
    let (stream, name) = (driver.context.default_stream(), symbol.variable().name());
    let outcome = program.write(&stream, symbol, &program.read(&stream, symbol).unwrap());
    match &outcome {
        Ok(()) => assert_eq!(driver.take(), [format!("write {}", &"0001020304050607"[..2 * size_of::<T>()])]),
        Err(error) => {
            assert!(error.to_string().contains(&format!("`{name}` cannot be written: it is `const`")), "{error}");
            assert!(error.kind() == ErrorKind::Launch && driver.take().is_empty());
        }
    }
    outcome.is_ok()
}

#[test]
fn a_const_variable_can_only_be_read() {
    let narrow = ["SIZES_after", "SIZES_known", "SIZES_aliased", "SIZES_plain"].map(|name| (name, "4"));
    let wide =
        ["SIZES_table", "SIZES_pinned", "SIZES_nowhere", "SIZES_watched", "SIZES_pointer"].map(|name| (name, "8"));
    let Some(driver) = Driver::start(&[&narrow[..], &wide].concat()) else { return };
    let program = driver.load(&MODULE);
    assert!(!is_writable(&driver, &program, &data::TABLE));
    assert!(!is_writable(&driver, &program, &data::AFTER));
    assert!(!is_writable(&driver, &program, &data::KNOWN));
    assert!(!is_writable(&driver, &program, &data::ALIASED));
    assert!(!is_writable(&driver, &program, &data::PINNED));
    assert!(!is_writable(&driver, &program, &data::NOWHERE));

    assert!(is_writable(&driver, &program, &data::PLAIN));
    assert!(is_writable(&driver, &program, &data::WATCHED));
    assert!(is_writable(&driver, &program, &data::POINTER));
}
