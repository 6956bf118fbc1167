//! Random structs, unions and enums that a compiler accepts.

use std::fmt::Write;

use crate::support::Random;

pub struct Generator {
    random: Random,
    is_cuda: bool,
    pub source: String,
    pub records: Vec<Record>,
    /// Types that a member may have, and whether they may be the elements of an array.
    types: Vec<(String, bool)>,
    members: usize,
    /// Whether to keep this record clear of what nvcc and GCC pack differently, as real code does.
    is_plain: bool,
}

pub struct Record {
    pub name: String,
    /// The members that are no bit-fields, those of anonymous members included.
    pub fields: Vec<String>,
    pub text: String,
    may_be_base: bool,
}

const OPENCL_TYPES: &str = "char uchar short ushort int uint long ulong float double size_t char2 uchar3 short3 \
    ushort8 int2 float3 float4 long3 double2 uchar16 float16";
const CUDA_TYPES: &str = "char char bool short short int int unsigned long float double size_t void* char2 uchar3 \
    char4 short3 ushort4 int2 float3 float4 longlong3 double2 dim3 __half __half2 uint8_t int64_t";
const COMMON_PRELUDE: &str = "
enum { ONE = 1, TWO, FIVE = ONE + TWO * 2 };
typedef int wide_int __attribute__((aligned(16)));
typedef double narrow_double __attribute__((aligned(2)));
typedef short triple[3];
#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define PACK(...) PRAGMA(pack(__VA_ARGS__))
";
const CUDA_PRELUDE: &str = "
#include <cstdint>
#include <cuda_fp16.h>
constexpr int kThree = 3;
constexpr int half_up(int n) { return (n + 1) / 2; }
template <class T, int N = 2> struct Several { T items[N]; char tail; };
template <class A, class B> struct Both : Several<A, 1> { B second; };
";

impl Generator {
    pub fn new(seed: u64, is_cuda: bool) -> Self {
        let names = if is_cuda { CUDA_TYPES } else { OPENCL_TYPES };
        let mut types: Vec<_> = names.split(' ').map(|name| (name.to_owned(), true)).collect();
        types.extend([("wide_int".into(), false), ("narrow_double".into(), true), ("triple".into(), true)]);
        let source = [COMMON_PRELUDE, if is_cuda { CUDA_PRELUDE } else { "" }].concat();
        Self { random: Random(seed), is_cuda, source, records: Vec::new(), types, members: 0, is_plain: false }
    }

    pub fn add_enum(&mut self) {
        let name = format!("E{}", self.types.len());
        let value = self.random.pick(&["0", "-1", "200", "-200", "70000", "0x80000000", "0x100000000", "FIVE << 5"]);
        let body = format!("{{ {name}_a, {name}_b = {value} }}");
        let text = match self.random.below(if self.is_cuda { 5 } else { 3 }) {
            0 => format!("typedef enum __attribute__((packed)) {body} {name};"),
            1 | 2 => format!("typedef enum {body} {name};"),
            3 => format!("enum class {name} {{ a, b }};"),
            _ => format!("enum {name} : {} {{ {name}_a }};", self.random.pick(&["char", "uint16_t", "long long"])),
        };
        writeln!(self.source, "{text}").unwrap();
        self.types.push((name, true));
    }

    pub fn add_record(&mut self) {
        let name = format!("R{}", self.records.len());
        let keyword = if self.one_in(7) { "union" } else { "struct" };
        let is_class = self.is_cuda && keyword == "struct";
        let attribute = self.attribute();
        let declared = self.one_in(6).then(|| self.attribute());
        let has_pragma = self.one_in(8);
        self.is_plain = self.is_cuda
            && (has_pragma
                || attribute.contains("packed")
                || declared.as_ref().is_some_and(|it| it.contains("packed")))
            && !self.one_in(6);
        let bases = if is_class && !self.is_plain && self.one_in(3) { self.bases() } else { String::new() };
        let (mut body, mut fields) = (String::new(), Vec::new());
        let count = if is_class && self.one_in(8) { 0 } else { 1 + self.random.below(4) };
        for _ in 0..count {
            body += &self.member(&mut fields, is_class);
        }
        // Only such a class may go without a tag.
        let is_plain_data = !(is_class && self.one_in(3));
        if !is_plain_data {
            body += &self.class_extra().replace("Self", &name);
        }
        let (before, after) = if self.one_in(2) { (&*attribute, "") } else { ("", &*attribute) };
        let mut may_be_base = is_class;
        let mut text = if let Some(declared) = declared {
            let definition = format!("{keyword} {before} {name}{bases} {{ {body}}} {after};");
            format!("{keyword} {declared} {name}; {definition} typedef {keyword} {name} {name};")
        } else if bases.is_empty() && is_plain_data && self.one_in(6) {
            let outer = self.attribute();
            (may_be_base, fields) = (false, vec!["inner".to_owned()]);
            let definition = format!("{keyword} {before} {{ {body}}} {after}");
            let typedef = match self.random.below(4) {
                0 => format!("{outer} typedef {definition} {name}_t;"),
                1 => format!("typedef {outer} {definition} {name}_t;"),
                2 => format!("typedef {definition} {name}_t {outer};"),
                _ => format!("typedef {outer} {definition} {name}_t {};", self.attribute()),
            };
            // A typedef's alignment shows in a member.
            format!("{typedef} typedef struct {{ char first; {name}_t inner; }} {name};")
        } else if self.is_cuda {
            format!("{keyword} {before} {name}{bases} {{ {body}}} {after};")
        } else {
            format!("typedef {keyword} {before} {{ {body}}} {after} {name};")
        };
        if has_pragma {
            text = self.with_pack(&text, &name);
        }
        writeln!(self.source, "{text}").unwrap();
        self.records.push(Record { name, fields, text, may_be_base });
    }

    /// A pragma that is not followed, and so leaves no later layout known.
    pub fn add_unfollowed_pragma(&mut self) {
        let pragma =
            self.random.pick(&["options align=packed", "align=packed", "ms_struct on", "options align=natural"]);
        writeln!(self.source, "#pragma {pragma}").unwrap();
    }

    fn attribute(&mut self) -> String {
        let list = match self.random.below(60) {
            0..10 => "packed".to_owned(),
            10..15 => format!("aligned({})", self.alignment()),
            15..20 => format!("packed, aligned({})", self.alignment()),
            20 => format!("aligned({}), aligned({})", self.alignment(), self.alignment()),
            21 if self.one_in(3) => "ms_struct".to_owned(),
            _ => return String::new(),
        };
        format!("__attribute__(({list}))")
    }

    /// The pragmas stand alone, come from a macro, or stand in the body of a function.
    fn with_pack(&mut self, text: &str, name: &str) -> String {
        let pack = 1 << self.random.below(5);
        let mut pragma = |operands: &str, place: &str| {
            let pragma = match self.random.below(3) {
                0 => format!("PACK({operands})"),
                _ => format!("\n#pragma pack({operands})\n"),
            };
            if self.one_in(3) { format!("void {place}_{name}(void) {{ {pragma} }}") } else { pragma }
        };
        format!("{} {text} {}", pragma(&format!("push, {pack}"), "before"), pragma("pop", "after"))
    }

    fn bases(&mut self) -> String {
        let mut bases = Vec::new();
        for _ in 0..1 + self.random.below(2) {
            let base = self.earlier_record().filter(|record| record.may_be_base).map(|record| record.name.clone());
            bases.extend(base.filter(|base| !bases.contains(base)));
        }
        if bases.is_empty() { String::new() } else { format!(" : {}", bases.join(", ")) }
    }

    fn member(&mut self, fields: &mut Vec<String>, is_in_class: bool) -> String {
        self.members += 1;
        let name = format!("m{}", self.members);
        // OpenCL C has no bit-fields.
        if self.is_cuda && self.one_in(6) {
            return self.bit_fields(&name);
        }
        if self.one_in(10) {
            let keyword = self.random.pick(&["struct", "union"]);
            let [first, second] = [(); 2].map(|()| self.random.pick(&["char", "short", "float4", "double"]));
            fields.extend([format!("{name}a"), format!("{name}b")]);
            return format!("{keyword} {{ {first} {name}a; {second} {name}b[3]; }}; ");
        }
        fields.push(name.clone());
        if is_in_class && self.one_in(12) {
            return format!("{} {name}{}; ", self.random.pick(&["char", "int"]), self.random.pick(&[" = 1", "{2}"]));
        }
        let (ty, may_be_element) = self.member_type();
        let mut extents = String::new();
        while may_be_element && extents.matches('[').count() < 2 && self.one_in(4) {
            write!(extents, "[{}]", self.bound()).unwrap();
        }
        match self.random.below(24) {
            _ if self.is_plain => format!("{ty} {name}{extents}; "),
            0 => format!("{ty} {name}{extents} __attribute__((packed)); "),
            1 => format!("{ty} {name}{extents} __attribute__((aligned({}))); ", self.alignment()),
            2 => format!("__attribute__((aligned({}))) {ty} {name}{extents}; ", self.alignment()),
            3 if self.is_cuda => format!("alignas({}) short {name}{extents}; ", self.random.pick(&["8", "float4"])),
            _ => format!("{ty} {name}{extents}; "),
        }
    }

    fn bit_fields(&mut self, name: &str) -> String {
        let mut text = String::new();
        for index in 0..1 + self.random.below(3) {
            let (ty, bits) = self.random.pick(&[("char", 8), ("unsigned short", 16), ("int", 32), ("uint64_t", 64)]);
            let width = 1 + self.random.below(bits);
            match self.random.below(10) {
                0 if index > 0 && !self.is_plain => write!(text, "{ty} : 0; "),
                1 if index > 0 && !self.is_plain => write!(text, "{ty} : {width}; "),
                _ => write!(text, "{ty} {name}_{index} : {width}; "),
            }
            .unwrap();
        }
        text
    }

    fn member_type(&mut self) -> (String, bool) {
        if !self.is_plain
            && self.one_in(5)
            && let Some(record) = self.earlier_record()
        {
            return (record.name.clone(), true);
        }
        if self.is_cuda && !self.is_plain && self.one_in(12) {
            let [first, second] = [(); 2].map(|()| self.random.pick(&["char", "short", "double", "float3"]));
            let instance = match self.random.below(3) {
                0 => format!("Several<{first}>"),
                1 => format!("Several<Several<{first}, {}>>", self.bound()),
                _ => format!("Both<{first}, {second}>"),
            };
            return (instance, true);
        }
        self.types[self.random.below(self.types.len())].clone()
    }

    /// One of the first few, so that sizes stay small and one unknown record does not spread to all.
    fn earlier_record(&mut self) -> Option<&Record> {
        self.records.get(self.random.below(self.records.len().clamp(1, 60)))
    }

    fn class_extra(&mut self) -> &'static str {
        self.random.pick(&[
            "__host__ __device__ Self(); ",
            "Self(); explicit Self(int); ",
            "Self& operator=(const Self&); ",
            "template <class T = int> Self(T = 0); ",
            "__device__ int get(int i = 0) const { return i < 3 ? 1 : 2; } ",
            "static constexpr int kCount = 4; static int shared; ",
            "bool operator<(const Self&) const { return false; } operator int() const { return 0; } ",
            "using Index = long; enum Kind { A, B }; struct Inner { double d; }; ",
            "template <class T> T as() const { return T(); } friend void touch(Self&) {} ",
            "virtual void run() {} ",
            "private: char hidden; ",
        ])
    }

    fn bound(&mut self) -> &'static str {
        if self.is_cuda && self.one_in(3) {
            return self.random.pick(&["kThree", "half_up(FIVE)", "alignof(short)", "static_cast<int>(TWO)"]);
        }
        self.random.pick(&["1", "2", "3", "FIVE", "TWO + 1", "sizeof(triple) / 2", "(1 << 2) - 1", "(ONE ? 3 : 9)"])
    }

    fn alignment(&mut self) -> usize {
        1 << self.random.below(7)
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.random.below(count) == 0
    }
}
