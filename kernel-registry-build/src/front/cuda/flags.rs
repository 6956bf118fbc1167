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

impl<'a> Named<'a> {
    pub fn by(flags: &'a [String]) -> Self {
        let (mut named, mut rest) = (Self::default(), flags.iter());
        while let Some(flag) = rest.next() {
            let (name, value) =
                flag.split_once(['=', ' ']).map_or((&**flag, None), |(name, value)| (name, Some(value)));
            let Some((_, kind)) = SPELLINGS.iter().find(|(spelling, _)| *spelling == name) else { continue };
            let value = value.or_else(|| rest.next().map(String::as_str)).unwrap_or_default().trim();
            match kind {
                Flag::Arch => named.main = Some(value.trim_matches('"')),
                Flag::Gencode => {
                    let mut parts = value.split(',').map(|part| part.trim_matches(['"', '\\']));
                    let architecture = parts.find_map(|part| part.strip_prefix("arch="));
                    named.added.push(architecture.map_or(value, |name| name.trim_matches(['"', '\\'])));
                }
                Flag::Code => named.has_code = true,
            }
        }
        named
    }
}
