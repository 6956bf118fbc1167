//! The tables and every lookup in them.
//!
//! This text is compiled twice: in `kernel-registry-build` over owned data, and in each module that it emits over
//! static data. So it uses only `core`, and only syntax that editions 2018 and later share.

use super::{List, Origin, Text};

/// Names and aliases in byte order, each with the position of what it names.
pub(crate) type Names = List<(Text, usize)>;

/// A `pub fn` for each `name: Type = value;`.
macro_rules! getters {
    ($this:ident; $($(#[$doc:meta])+ $name:ident: $ty:ty = $value:expr;)+) => {
        $($(#[$doc])+ pub fn $name(&$this) -> $ty { $value })+
    };
}

/// The instructions and operand kinds of one version of SPIR-V.
#[derive(Clone, Debug)]
pub struct Grammar {
    pub(crate) origin: Origin,
    pub(crate) instructions: List<Instruction>,
    pub(crate) instruction_names: Names,
    pub(crate) kinds: List<OperandKind>,
}

impl Grammar {
    getters! { self;
        /// Every instruction, once each, in order of opcode.
        instructions: &[Instruction] = &self.instructions;
        /// Every operand kind, in order of index, which is the order of the grammar file.
        operand_kinds: &[OperandKind] = &self.kinds;
    }

    /// The instruction with this opcode.
    pub fn instruction(&self, opcode: u16) -> Option<&Instruction> {
        self.instructions.get(self.instructions.binary_search_by_key(&opcode, Instruction::opcode).ok()?)
    }

    /// The instruction with this name or alias, such as `OpIAdd`.
    pub fn instruction_named(&self, name_or_alias: &str) -> Option<&Instruction> {
        self.instructions.get(position(&self.instruction_names, name_or_alias)?)
    }

    /// The operand kind with this index.
    pub fn operand_kind(&self, index: u8) -> Option<&OperandKind> {
        self.kinds.get(usize::from(index))
    }

    /// The operand kind with this name, such as `StorageClass`.
    pub fn operand_kind_named(&self, name: &str) -> Option<&OperandKind> {
        self.kinds.iter().find(|kind| kind.name() == name)
    }

    /// The kind of the value that an `Id…` kind refers to: `Scope` for `IdScope`, and none for `IdRef`.
    pub fn underlying_kind(&self, kind: &OperandKind) -> Option<&OperandKind> {
        self.operand_kind_named(kind.name().strip_prefix("Id")?)
    }

    /// An enumerant and its kind, by the kind's name joined to the enumerant's name or alias: `ScopeDevice`.
    ///
    /// If the text can be split in two ways, the kind that is declared first wins.
    pub fn qualified_enumerant(&self, joined: &str) -> Option<(&OperandKind, &Enumerant)> {
        self.kinds.iter().find_map(|kind| Some((kind, kind.enumerant_named(joined.strip_prefix(kind.name())?)?)))
    }

    /// The capability with this value.
    pub fn capability(&self, value: u32) -> Option<&Enumerant> {
        self.operand_kind_named("Capability")?.enumerant(value)
    }

    /// The capability with this name or alias, such as `Shader`.
    pub fn capability_named(&self, name_or_alias: &str) -> Option<&Enumerant> {
        self.operand_kind_named("Capability")?.enumerant_named(name_or_alias)
    }
}

/// One opcode. Its operands are logical ones, with the result type and result id: a string or a pair counts as one.
#[derive(Clone, Debug)]
pub struct Instruction {
    pub(crate) name: Text,
    pub(crate) aliases: List<Text>,
    pub(crate) opcode: u16,
    pub(crate) class: Class,
    pub(crate) operands: List<Operand>,
    pub(crate) result_type: Option<usize>,
    pub(crate) result_id: Option<usize>,
    pub(crate) is_unbounded: bool,
    pub(crate) capabilities: List<Text>,
}

impl Instruction {
    getters! { self;
        /// The name that the grammar declares first for this opcode.
        name: &str = &self.name;
        /// Its other names, in the order of the grammar file.
        aliases: impl ExactSizeIterator<Item = &str> = self.aliases.iter().map(|alias| &**alias);
        /// The number in the low half of the instruction's first word.
        opcode: u16 = self.opcode;
        /// The class that the grammar gives it.
        class: Class = self.class;
        /// Its operands, in order.
        operands: &[Operand] = &self.operands;
        /// Where the result type is among the operands.
        result_type_index: Option<usize> = self.result_type;
        /// Where the result id is among the operands.
        result_id_index: Option<usize> = self.result_id;
        /// The number of required operands.
        min_operands: usize = self.operands.iter().filter(|operand| operand.quantifier == Quantifier::One).count();
        /// The most operands it takes. `None` if one repeats, or is of a kind whose enumerants take parameters.
        max_operands: Option<usize> = (!self.is_unbounded).then_some(self.operands.len());
        /// The first-declared names of the capabilities that enable it. Any one of them is enough.
        capabilities: impl ExactSizeIterator<Item = &str> = self.capabilities.iter().map(|name| &**name);
    }
}

/// The part of the specification that an instruction belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Class {
    /// `Type-Declaration`.
    TypeDeclaration,
    /// `Constant-Creation`.
    ConstantCreation,
    /// `Debug`.
    Debug,
    /// Any other class, and every instruction of a grammar without classes.
    Other,
}

/// An operand of an instruction, or a parameter of an enumerant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub(crate) kind: u8,
    pub(crate) quantifier: Quantifier,
}

impl Operand {
    getters! { self;
        /// The index of its kind, for [`Grammar::operand_kind`].
        kind: u8 = self.kind;
        /// How often it occurs.
        quantifier: Quantifier = self.quantifier;
    }
}

/// How often an operand occurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quantifier {
    /// Exactly once.
    One,
    /// `?`: once or not at all.
    Optional,
    /// `*`: any number of times, none included.
    Repeated,
}

/// What an operand can be: an id, a literal, a pair or an enumeration.
#[derive(Clone, Debug)]
pub struct OperandKind {
    pub(crate) name: Text,
    pub(crate) index: u8,
    pub(crate) category: Category,
    pub(crate) bases: List<u8>,
    pub(crate) enumerants: List<Enumerant>,
    pub(crate) enumerant_names: Names,
}

impl OperandKind {
    getters! { self;
        /// Its name, such as `StorageClass`.
        name: &str = &self.name;
        /// Its position in the grammar file. Unlike an opcode, this differs between versions of the grammar.
        index: u8 = self.index;
        /// How it is encoded.
        category: Category = self.category;
        /// The indices of the kinds that a composite is made of.
        bases: &[u8] = &self.bases;
        /// Every enumerant, once each, in order of value.
        enumerants: &[Enumerant] = &self.enumerants;
    }

    /// The enumerant with exactly this value. A mask of several bits is looked up a bit at a time.
    pub fn enumerant(&self, value: u32) -> Option<&Enumerant> {
        self.enumerants.get(self.enumerants.binary_search_by_key(&value, Enumerant::value).ok()?)
    }

    /// The enumerant with this name or alias.
    pub fn enumerant_named(&self, name_or_alias: &str) -> Option<&Enumerant> {
        self.enumerants.get(position(&self.enumerant_names, name_or_alias)?)
    }
}

/// How an operand kind is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Category {
    /// A mask of enumerants, followed by their parameters from the lowest bit up.
    BitEnum,
    /// One enumerant, followed by its parameters.
    ValueEnum,
    /// An id.
    Id,
    /// A number or a string.
    Literal,
    /// One operand of each of its [bases](OperandKind::bases).
    Composite,
    /// The grammar gives no category, or none of the above.
    Other,
}

/// One value of an enumeration, or one bit of a mask.
#[derive(Clone, Debug)]
pub struct Enumerant {
    pub(crate) name: Text,
    pub(crate) aliases: List<Text>,
    pub(crate) value: u32,
    pub(crate) parameters: List<Operand>,
    pub(crate) capabilities: List<Text>,
}

impl Enumerant {
    getters! { self;
        /// The name that the grammar declares first for this value. It need not be an identifier: `1D`.
        name: &str = &self.name;
        /// Its other names, in the order of the grammar file.
        aliases: impl ExactSizeIterator<Item = &str> = self.aliases.iter().map(|alias| &**alias);
        /// Its value. In a mask this is the mask, not the number of the bit.
        value: u32 = self.value;
        /// The operands that it adds to an instruction.
        parameters: &[Operand] = &self.parameters;
        /// The first-declared names of the capabilities that enable it. Any one of them is enough.
        ///
        /// For a capability, these are the ones that it implicitly declares.
        capabilities: impl ExactSizeIterator<Item = &str> = self.capabilities.iter().map(|name| &**name);
    }
}

fn position(names: &[(Text, usize)], wanted: &str) -> Option<usize> {
    names.binary_search_by(|(name, _)| (**name).cmp(wanted)).ok().map(|found| names[found].1)
}
