//! The flags of nvcc and NVRTC that name architectures.

#[derive(Default)]
pub struct Named<'a> {
    /// That of the last `-arch`.
    pub main: Option<&'a str>,
    /// That of each `-gencode`.
    pub added: Vec<&'a str>,
    /// Whether `-code` says what to make of the main one.
    pub has_code: bool,
}

#[derive(Clone, Copy)]
enum Flag {
    Arch,
    Gencode,
    Code,
}

const SPELLINGS: [(&str, Flag); 6] = [
    ("-arch", Flag::Arch),
    ("--gpu-architecture", Flag::Arch),
    ("-gencode", Flag::Gencode),
    ("--generate-code", Flag::Gencode),
    ("-code", Flag::Code),
    ("--gpu-code", Flag::Code),
];

/// The argument after one of these is for another program.
const PASSING_ON: [&str; 10] = [
    "-Xcompiler",
    "--compiler-options",
    "-Xptxas",
    "--ptxas-options",
    "-Xlinker",
    "--linker-options",
    "-Xnvlink",
    "--nvlink-options",
    "-Xarchive",
    "--archive-options",
];

impl<'a> Named<'a> {
    pub fn by(flags: &'a [String]) -> Self {
        split(flags).0
    }
}

/// The flags that name no architecture.
pub fn others(flags: &[String]) -> Vec<String> {
    split(flags).1.into_iter().cloned().collect()
}

fn split(flags: &[String]) -> (Named<'_>, Vec<&String>) {
    let (mut named, mut others, mut rest) = (Named::default(), Vec::new(), flags.iter());
    while let Some(flag) = rest.next() {
        let (name, value) = flag.split_once(['=', ' ']).map_or((&**flag, None), |(name, value)| (name, Some(value)));
        let Some((_, kind)) = SPELLINGS.iter().find(|(spelling, _)| *spelling == name) else {
            others.push(flag);
            others.extend(PASSING_ON.contains(&&**flag).then(|| rest.next()).flatten());
            continue;
        };
        let value = value.or_else(|| rest.next().map(String::as_str)).unwrap_or_default().trim();
        match kind {
            Flag::Arch => named.main = Some(value),
            Flag::Gencode => {
                let mut parts = value.split(',').map(|part| part.trim_matches(['"', '\\']));
                let architecture = parts.find_map(|part| part.strip_prefix("arch="));
                named.added.push(architecture.map_or(value, |name| name.trim_matches(['"', '\\'])));
            }
            Flag::Code => named.has_code = true,
        }
    }
    (named, others)
}
