//! An object of a class as the host's compiler made it. `build/classes/host.cpp` is the other side.

use std::ffi::{CString, c_char, c_void};
use std::{ptr, slice};

use bytemuck::Pod;

#[repr(C)]
struct Bytes {
    start: *mut u8,
    size: usize,
}

unsafe extern "C" {
    fn host_new(class: *const c_char) -> *mut c_void;
    fn host_delete(host: *mut c_void);
    fn host_member(host: *mut c_void, name: *const c_char, size: Option<&usize>) -> Bytes;
    fn host_call(host: *mut c_void, name: *const c_char, arguments: *const *const c_void);
}

/// `call!(host.Method(x.as_ptr(), n))`. The arguments must have the types of the parameters.
macro_rules! call {
    ($host:ident.$method:ident($($argument:expr),*)) => {
        $host.call(stringify!($method), &[$(std::ptr::from_ref(&$argument).cast()),*])
    };
}
pub(crate) use call;

pub struct Host(*mut c_void);

impl Host {
    pub fn new(class: &str) -> Self {
        let host = unsafe { host_new(CString::new(class).unwrap().as_ptr()) };
        assert!(!host.is_null(), "the host has no class `{class}`");
        Self(host)
    }

    pub unsafe fn call(&mut self, method: &str, arguments: &[*const c_void]) {
        unsafe { host_call(self.0, CString::new(method).unwrap().as_ptr(), arguments.as_ptr()) }
    }

    pub fn get<T: Pod>(&self, member: &str) -> T {
        bytemuck::pod_read_unaligned(self.bytes(member))
    }

    pub fn set<T: Pod>(&mut self, member: &str, value: T) {
        self.assign(member, &[value]);
    }

    pub fn read<T: Pod>(&self, container: &str) -> Vec<T> {
        self.bytes(container).chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    }

    pub fn assign<T: Pod>(&mut self, container: &str, values: &[T]) {
        let bytes = self.member(container, Some(&size_of_val(values)));
        assert_eq!(bytes.size, size_of_val(values), "`{container}` has another size on the host");
        unsafe { ptr::copy_nonoverlapping(values.as_ptr().cast(), bytes.start, bytes.size) };
    }

    fn bytes(&self, member: &str) -> &[u8] {
        let bytes = self.member(member, None);
        unsafe { slice::from_raw_parts(bytes.start, bytes.size) }
    }

    fn member(&self, name: &str, size: Option<&usize>) -> Bytes {
        unsafe { host_member(self.0, CString::new(name).unwrap().as_ptr(), size) }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        unsafe { host_delete(self.0) }
    }
}
