//! Loop kernels and stages, and the control functions that call them.
//!
//! `in` and `out` have `n + 8` elements, and so have the containers that are indexed by thread.

use super::Writer;
use super::integer::{ALL, INT, LONG, NUMBERS, UINT, ULONG};
use super::scope::{Access, Place, Reduction, Role, Scope};

/// The names of a class's loop kernels, with the arguments that may give their sizes.
const KERNELS: [(&str, &[&str]); 2] = [
    ("kernel1D_Row", &["n", "n / 2", "int(n) - 2", "n + 3", "m_cells.size() - 8"]),
    ("kernel2D_Grid", &["n / 3, 3", "2, n / 2", "n % 5, n / 7"]),
];

impl Writer {
    /// `Run`, and all that it calls. `class` is what any method may read.
    pub fn chain(&mut self, class: &Scope) -> String {
        let mut text = self.loop_kernel(class, 0) + &self.loop_kernel(class, 1);
        let mut scope = Scope { role: Role::Control, exits: vec!["return"], ..self.enter(class) };
        scope.arrays.clear();
        scope.pairs.clear();
        scope.functions.retain(|function| function.is_pure());
        self.add_reduced(&mut scope);
        for (name, integer) in [("m_hash", ULONG), ("m_found.size()", ULONG), ("n", UINT)] {
            scope.add(name, integer, Access::Read);
        }
        text += "void Run(const unsigned* in, unsigned n, uint64_t* out) {\nuint64_t h = n;\n";
        text += "kernel1D_Row(n, in, h, out);\n";
        self.launches_left = 0;
        text += &self.statements(&mut scope, 2);
        // Until the loops hold some of the calls.
        text += &loop {
            self.launches_left = 3;
            let loops = self.repetition(&scope) + &self.compound(&scope);
            if self.launches_left < 2 {
                break loops;
            }
        };
        text + "kernel2D_Grid(n / 4, 4, in, h, out);\n}\n\n"
    }

    pub fn launch(&mut self, scope: &Scope) -> Option<String> {
        self.launches_left = self.launches_left.checked_sub(1)?;
        let (name, sizes) = self.random.pick(&KERNELS);
        let (sizes, source) = (self.random.pick(sizes), self.random.pick(&["in", "in + 1", "in + n % 3"]));
        Some(format!("{name}({sizes}, {source}, h ^ {}, out);\n", self.value(scope)))
    }

    fn add_reduced(&self, scope: &mut Scope) {
        scope.add("m_sum", self.reduced[0], Access::Read);
        scope.add("m_extreme", self.reduced[1], Access::Read);
    }

    fn loop_kernel(&mut self, class: &Scope, which: usize) -> String {
        let (argument, counter) = (self.random.pick(NUMBERS), self.random.pick(&[INT, INT, LONG]));
        let (sizes, loops) = if which == 0 {
            let (start, counter) = (self.random.below(2), self.random.pick(&[counter, UINT, ULONG]));
            // A negative count would be a huge one for an unsigned counter.
            let bound = if counter.is_signed { "count".into() } else { format!("{counter}(std::max(count, 0))") };
            ("int count", format!("for ({counter} i = {start}; i < {bound}; i++) {{\n"))
        } else {
            let loops = format!("for ({counter} y = 0; y < height; y++)\nfor (int x = 0; x < width; ++x) {{\n");
            ("int height, int width", loops + "const unsigned i = y * width + x;\n")
        };
        let name = KERNELS[which].0;
        let mut text = format!("void {name}({sizes}, const unsigned* in, {argument} seed, uint64_t* out) {{\n");

        let mut outer = self.enter(class);
        outer
            .scalars
            .iter_mut()
            .filter(|place| place.text.starts_with("m_"))
            .for_each(|place| place.access = Access::Write);
        outer.add("seed", argument, Access::Read);
        text += "uint64_t h = Entry(seed) + seed;\n";
        text += &self.statements(&mut outer, 2);
        // Pointers and references, whose names begin with `r`, are not valid from one launch to the next.
        outer.scalars.retain(|place| !place.text.trim_start_matches("(*").starts_with('r'));
        outer.arrays.retain(|(place, _)| !place.text.starts_with('r'));
        text += &format!("m_real = {};\n", self.random.below(9));
        // Only the kernel that pushes may clear, or little would be left to compare.
        let clear = if which == 0 { self.random.pick(&["m_found.clear();\n", "m_found.resize(0);\n"]) } else { "" };
        for reset in ["m_sum = 1;\n", "m_extreme = 100;\n", clear] {
            text += if self.random.one_in(2) { reset } else { "" };
        }
        let local = Place::new("total", self.random.pick(NUMBERS), Access::Read);
        text += &format!("{} total = 3;\n", local.integer);

        let (sum, extreme) = (
            Place::new("m_sum", self.reduced[0], Access::Read),
            Place::new("m_extreme", self.reduced[1], Access::Read),
        );
        let mut reductions = vec![
            self.random.pick(&[Reduction::Sum, Reduction::Min, Reduction::Max] as &[fn(_) -> _])(local.clone()),
            Reduction::Sum(sum),
            self.random.pick(&[Reduction::Min, Reduction::Max] as &[fn(_) -> _])(extreme),
            Reduction::Real,
            Reduction::Lanes,
        ];
        reductions.retain(|_| !self.random.one_in(3 - which));
        text += &loops;
        text += &self.loop_body(&outer, reductions, which == 0);

        self.add_reduced(&mut outer);
        outer.scalars.push(local);
        text += &self.statements(&mut outer, 2);
        text + "m_hash = m_hash * 33 + h + total + m_sum + m_extreme + m_lanes.y + m_found.size();\n\
                m_hash += uint64_t(m_first) + m_second + m_pair.b;\n}\n\n"
    }

    fn loop_body(&mut self, outer: &Scope, reductions: Vec<Reduction>, pushes: bool) -> String {
        let mut scope = Scope { hash: "g".into(), exits: vec!["continue"], ..outer.frozen() };
        if !reductions.is_empty() {
            scope.role = Role::Loop(reductions.clone());
        }
        self.calls_left = 3;
        self.add_thread(&mut scope, "i");
        let mut text = String::from("uint64_t g = h + in[i];\n") + &self.statements(&mut scope, 6);
        reductions.iter().for_each(|reduction| text += &self.reduce(&scope, reduction));
        if pushes {
            let (condition, value) = (self.condition(&scope), self.value(&scope));
            text += &format!("if (!{condition} == (in[i] % 3 == 0)) m_found.push_back({value});\n");
        }
        text + "m_cells[i] ^= g >> 3;\nm_pairs[i].stir(g);\nout[i] = out[i] * 33 + g;\n}\n"
    }

    /// What a thread has to itself, and its input.
    fn add_thread(&self, scope: &mut Scope, id: &str) {
        scope.add_array("in", UINT, Access::Read, 5);
        scope.add_pair(&format!("m_pairs[{id}]"), self.pair, Access::Write);
        scope.add(format!("m_cells[{id}]"), self.cell, Access::Write);
        scope.add(format!("unsigned({id})"), UINT, Access::Read);
        scope.add(format!("in[{id}]"), UINT, Access::Read);
    }

    /// `Trace`, and its two stages.
    pub fn stages(&mut self, class: &Scope) -> String {
        let ([a, b], pair) = ([(); 2].map(|()| self.random.pick(&ALL)), self.pair_type());
        let mut text = String::new();
        for stage in ["First", "Second"] {
            let mut scope = self.enter(class);
            self.add_thread(&mut scope, "tid");
            scope.add_pair("pair", self.pair, Access::Write);
            scope.add("a", a, Access::Write);
            scope.add("(*b)", b, Access::Write);
            text += &format!(
                "bool kernel_{stage}(unsigned tid, const unsigned* in, {a}& a, {b}* b, {pair}& pair, uint64_t* out) {{\n"
            );
            text += "uint64_t h = in[tid];\n";
            text += &self.statements(&mut scope, 4);
            text += &format!("if ({}) m_found.push_back(h);\n", self.condition(&scope));
            text += "a ^= h & 77;\nout[tid] = out[tid] * 33 + h + *b + pair.a;\nreturn (h + in[tid]) % 5 != 0;\n}\n\n";
        }
        let [first, second, third] =
            [(); 3].map(|()| format!("kernel_{}(tid, in, a, &b, pair, out)", self.random.pick(&["First", "Second"])));
        let (bound, exit) = (self.random.pick(&["rounds", "2"]), self.random.pick(&["break", "break", "return"]));
        text + &format!(
            "void Trace(unsigned tid, const unsigned* in, int rounds, uint64_t* out) {{\n\
             {a} a = tid;\n{b} b = {};\n{pair} pair(tid, 5);\nif (!{first}) return;\n\
             for (int i = 0; i < {bound}; i++) {{\nif (!{second}) {exit};\n}}\n{third};\n}}\n\n",
            self.random.below(100)
        )
    }
}
