//! Random expressions against an evaluation of their trees, and random words against panics.

use super::threads;
use crate::support::{Random, Tree};

/// C's binary operators, each with how tightly it binds.
const BINARY: [(&str, u8); 18] = [
    ("||", 1),
    ("&&", 2),
    ("|", 3),
    ("^", 4),
    ("&", 5),
    ("==", 6),
    ("!=", 6),
    ("<", 7),
    ("<=", 7),
    (">", 7),
    (">=", 7),
    ("<<", 8),
    (">>", 8),
    ("+", 9),
    ("-", 9),
    ("*", 10),
    ("/", 10),
    ("%", 10),
];
const TIGHTEST: u8 = 11;

struct Expression {
    text: String,
    binds: u8,
    /// `None` if it is undefined.
    value: Option<i128>,
}

impl Expression {
    fn new(random: &mut Random, depth: usize) -> Self {
        if depth == 0 {
            let leaves = [
                ("0", 0),
                ("1", 1),
                ("3u", 3),
                ("010", 8),
                ("0b101", 5),
                ("MINUS", -7),
                ("0xffffffffffffffff", u64::MAX.into()),
            ];
            let (text, value) = random.pick(&leaves);
            return Self { text: text.into(), binds: TIGHTEST, value: Some(value) };
        }
        let [a, b, c] = [(); 3].map(|()| {
            let depth = random.below(depth);
            Self::new(random, depth)
        });
        let (text, binds, value) = match random.below(8) {
            0 => {
                let operator = random.pick(&["-", "+", "!", "~"]);
                let value = a.value.and_then(|a| match operator {
                    "-" => a.checked_neg(),
                    "+" => Some(a),
                    "!" => Some((a == 0).into()),
                    _ => Some(!a),
                });
                (format!("{operator} {}", a.operand(TIGHTEST)), TIGHTEST, value)
            }
            1 => {
                let value = a.value.and_then(|a| if a != 0 { b.value } else { c.value });
                (format!("{} ? {} : {}", a.operand(1), b.text, c.text), 0, value)
            }
            2 => {
                let function = random.pick(&["min", "max", "ceil_div"]);
                (format!("{function}({}, {})", a.text, b.text), TIGHTEST, apply(function, a.value, b.value))
            }
            _ => {
                let (operator, binds) = random.pick(&BINARY);
                // Comparisons cannot be chained.
                let left = a.operand(binds + u8::from(matches!(binds, 6 | 7)));
                (format!("{left} {operator} {}", b.operand(binds + 1)), binds, apply(operator, a.value, b.value))
            }
        };
        Self { text, binds, value }
    }

    fn operand(&self, least: u8) -> String {
        if self.binds < least { format!("({})", self.text) } else { self.text.clone() }
    }
}

fn apply(operator: &str, a: Option<i128>, b: Option<i128>) -> Option<i128> {
    let a = a?;
    match operator {
        "&&" if a == 0 => return Some(0),
        "||" if a != 0 => return Some(1),
        _ => {}
    }
    let b = b?;
    Some(match operator {
        "&&" | "||" => (b != 0).into(),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        "<=" => (a <= b).into(),
        ">" => (a > b).into(),
        ">=" => (a >= b).into(),
        "<<" | ">>" if b < 0 => return None,
        "<<" => (0..b.min(200)).try_fold(a, |a, _| a.checked_mul(2))?,
        ">>" => (0..b.min(200)).fold(a, |a, _| a.div_euclid(2)),
        "+" => a.checked_add(b)?,
        "-" => a.checked_sub(b)?,
        "*" => a.checked_mul(b)?,
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "min" => a.min(b),
        "max" => a.max(b),
        _ if b > 0 => -(-a).div_euclid(b),
        _ => -a.checked_div_euclid(-b)?,
    })
}

#[test]
fn expressions_have_the_values_of_their_trees() {
    let mut random = Random(18);
    let all = Vec::from_iter((0..3000).map(|_| Expression::new(&mut random, 4)));
    let (defined, undefined): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.value.is_some());
    let tree = |all: &[&Expression]| {
        let kernel = |(index, it): (usize, &&Expression)| {
            let expected = it.value.unwrap_or(0);
            format!("/// @threads ({}) == {expected} ? 1 : -1\nkernel void k{index}() {{}}\n", it.text)
        };
        Tree::new(&[("a.cl", &format!("#define MINUS -7\n{}", String::from_iter(all.iter().enumerate().map(kernel))))])
    };
    assert!(defined.len() > 2000 && undefined.len() > 100);
    let sound = tree(&defined);
    assert_eq!(threads(&sound.builder().contracts()).iter().filter(|it| it.ends_with("-1")).count(), defined.len());
    for expression in &undefined[..100] {
        let faulty = tree(&[expression]);
        let error = faulty.error(&faulty.builder().contracts());
        assert!(["divides by zero", "beyond 128 bits", "by a negative"].iter().any(|it| error.contains(it)), "{error}");
    }
}

#[test]
fn any_words_give_a_contract_or_an_error_at_a_line() {
    let words = "@threads @length @requires @nullable @write_only @work_group @shared_bytes @checks_bounds @ @é n x s tile \
        N F E :: a::b ::N . [ ] ( ) , = ? : - ! << 0 1 0x 99999999999999999999999999999999999999999 min length width \
        __LINE__ __COUNTER__ _Pragma __has_include defined $ \" ' \\ é \u{2028} \n/// \r\n///";
    let (words, mut random, mut errors) = (Vec::from_iter(words.split(' ')), Random(5), 0);
    for _ in 0..500 {
        let soup =
            String::from_iter((0..random.below(8)).flat_map(|_| [random.pick(&words), random.pick(&[" ", " ", ""])]));
        let start = random.pick(&["@requires", "@length tile =", "@requires s", "@nullable"]);
        let text = format!(
            "#define N 4\n#define F(x) x\n#define E F(\nstruct S {{ int n[2]; }};\n\
             /// @threads n @length x = n @shared_bytes 1 {start} {soup} \n///\n\
             __global__ void k(int n, int* x, S s) {{ extern __shared__ int tile[]; }}"
        );
        let tree = Tree::new(&[("a.cu", &text)]);
        match tree.builder().contracts().cuda_launchers().read() {
            Ok(catalog) => assert!(catalog.to_json().contains("checks_bounds"), "{text}"),
            Err(error) => {
                assert!(tree.holds_the_places_of(&error) && error.to_string().contains("contract"), "{text}\n{error}");
                errors += 1;
            }
        }
    }
    assert!((100..500).contains(&errors));
}
